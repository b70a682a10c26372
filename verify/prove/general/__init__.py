"""The search for proofs about families, vectors and functions. It is not trusted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from verify.claims.hints import Hint, Induct, Show, Use
from verify.claims.result import Effort
from verify.kernel.general.definedness import conditions, guarded
from verify.kernel.general.states import opening
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import FORMAT
from verify.language.printing import quantifiers
from verify.limits import OutOfTime
from verify.prove.general import indexwise, induction, lemmas
from verify.prove.general.information import named_laws
from verify.prove.general.information.goals import quantities
from verify.prove.general.information.search import InformationSearch
from verify.prove.general.information.transfer import in_densities
from verify.prove.general.pages import Page, Proof, step_of
from verify.prove.general.probability import hints as hints_of_chance
from verify.prove.general.probability.concentration import NEAR_MISSES
from verify.prove.general.probability.laws import add_laws
from verify.prove.general.probability.measures import add_reweighed
from verify.prove.general.probability.search import ChanceSearch
from verify.prove.general.search import Exhausted, Search
from verify.prove.general.setting import shown
from verify.prove.general.writing import as_json, text
from verify.terms import chance, shapes, tree
from verify.terms.sequent import Assertion
from verify.terms.sorts import is_vector
from verify.terms.tree import Formula

__all__ = ["Attempt", "find_proof", "for_part"]

# For the statement, and as much again for each formula among the hints.
_BUDGETS = {Effort.QUICK: 1500, Effort.STANDARD: 1500, Effort.DEEP: 30_000}
# The depth of the tactics, and the steps of each call of the prover for numbers.
_ROUNDS = ((0, 60), (1, 800), (2, 800), (3, 800), (2, 3000), (4, 800), (3, 6000))
_MANY_STEPS = 6
_BEFORE_A_PAUSE = 200


@dataclass(frozen=True)
class Attempt:
    """A certificate for `check_assertion`, but for its member; or else a sentence that shows the
    goal that is left.
    """

    certificate: dict[str, Any] | None
    left: str = ""


def find_proof(
    assertion: Assertion,
    hints: Sequence[Hint] = (),
    effort: Effort = Effort.STANDARD,
    is_refuted: Callable[[], bool] | None = None,
) -> Attempt:
    """The same input gives the same answer. `is_refuted` is asked once, if a proof comes slowly."""
    is_of_chance = chance.has_chance(assertion.formula, *assertion.hypotheses)
    kind = ChanceSearch if is_of_chance else Search
    steps = (hint.formula for hint in hints if isinstance(hint, Show))
    used = (hint.lemma.formula for hint in hints if isinstance(hint, Use))
    stated = assertion.formula, *assertion.hypotheses, *steps, *used
    is_of_information = quantities(*stated) or named_laws.divergences(assertion.formula)
    kind = InformationSearch if is_of_information else kind
    search = kind([hint.variable for hint in hints if isinstance(hint, Induct)])
    page, notes = Page(search, opening(assertion)), list[str]()
    if is_of_chance:
        search.budget, search.steps = _BUDGETS[effort], _ROUNDS[1][1]
        with suppress(Exhausted):
            add_laws(page)
    for place, hint in enumerate(hints):
        search.budget, search.steps = _BUDGETS[effort], _ROUNDS[1][1]
        if isinstance(hint, Show):
            claim = shapes.joined("and", guarded(hint.formula))
            with suppress(Exhausted):
                add_reweighed(page, hint.formula)
            if (proof := _proved(page.beside(claim), search, hint.formula)) is None:
                left = _left(search, hint.formula)
                return Attempt(None, " ".join([f"A hint was not proved. {left}", *notes]))
            page.have(claim, proof)
        elif isinstance(hint, Use) and hint.ranges:
            with suppress(Exhausted, CertificateError):
                for missing in indexwise.apply(page, hint)[:1]:
                    notes.append(f"{hint.name} would apply if {shown(missing)} were shown.")
        elif isinstance(hint, Use) and hints_of_chance.is_at_an_outcome(hint):
            with suppress(Exhausted, CertificateError):
                hints_of_chance.apply(page, hint)
        elif isinstance(hint, Use):
            later = (one.formula for one in hints[place:] if isinstance(one, Show))
            with suppress(Exhausted, CertificateError):
                for missing in (lemmas.apply(page, in_densities(page, hint), *later) or [])[:1]:
                    notes.append(f"{hint.name} would apply if {shown(missing)} were shown.")
    search.budget = _BUDGETS[effort]
    search.pause = (search.budget - _BEFORE_A_PAUSE, is_refuted) if is_refuted else None
    with suppress(Exhausted):
        add_reweighed(page, assertion.formula)
    if (proof := _proved(page, search, assertion.formula)) is None:
        notes += search.memory.get(NEAR_MISSES, {}).values()
        return Attempt(None, " ".join([_left(search, assertion.formula), *notes]))
    return Attempt({"format": FORMAT, "steps": as_json(proof.steps)})


def for_part(certificate: dict[str, Any], whole: Assertion, part: Assertion) -> dict[str, Any]:
    """From a proof of an `and`, one of a part of it, under the same hypotheses."""
    if whole == part:
        return certificate
    claim = text(opening(whole).goal)
    first = {"rule": "have", "formula": claim, "proof": certificate["steps"], "as": "whole"}
    return {**certificate, "steps": [first, {"rule": "evident"}]}


def _proved(page: Page, search: Search, formula: Formula) -> Proof | None:
    """At a time limit, the goal that is left goes with the exception, as a note."""
    try:
        return _in_rounds(page, search)
    except OutOfTime as error:
        error.add_note(_left(search, formula))
        raise


def _in_rounds(page: Page, search: Search) -> Proof | None:
    with suppress(Exhausted, RecursionError):
        if (short := _from_the_last_step(page)) is not None:
            search.steps = _ROUNDS[1][1]
            if proof := short.finish(0):
                return proof
        if (plain := _without_geometry(page)) is not None:
            search.steps = _ROUNDS[0][1]
            if proof := plain.finish(0) or plain.finish(1):
                return proof
        for number, (level, search.steps) in enumerate(_ROUNDS):
            if proof := page.finish(level):
                return proof
            if number == 1 and induction.add_signs(page) and (proof := page.finish(level)):
                return proof
    return None


def _from_the_last_step(page: Page) -> Page | None:
    """Late in a long proof, a goal often follows from the last step, and the others drown it."""
    known = page.state.known
    steps = list(dict.fromkeys(step_of(label) for label in known if label[0] == "k"))
    if len(steps) < _MANY_STEPS:
        return None
    short = page.copy()
    short.passing |= {
        label
        for label, one in known.items()
        if tree.is_general(one) and step_of(label) != steps[-1] and not _is_a_guard(one)
    }
    return short


def _is_a_guard(formula: Formula) -> bool:
    return getattr(quantifiers(formula)[0], "operator", "") == "!="


def _without_geometry(page: Page) -> Page | None:
    """Once hints have drawn what they need from classes of functions and from equations of
    vectors, the rest of a proof is often about sums alone, and those facts only slow it down.
    """

    def is_geometric(part: tree.Node) -> bool:
        is_of_vectors = isinstance(part, tree.Relation) and is_vector(shapes.difference(part))
        return is_of_vectors or isinstance(part, tree.Property)

    known = page.state.known
    costly = {label for label, one in known.items() if any(map(is_geometric, tree.walk(one)))}
    if not costly or all(label.startswith(("h", "f")) for label in known):
        return None
    plain = page.copy()
    plain.passing |= costly
    return plain


def _left(search: Search, formula: Formula) -> str:
    """The first goal that the search did not close."""
    for condition in conditions(formula):
        if not search.has_proved(condition):
            return f"It was not shown to be defined. The goal that is left: {shown(condition)}."
    parts = [one for one in shapes.conjuncts(formula) if not search.has_proved(one)] or [formula]
    if (step := search.stuck_step) is not None:
        return f"An induction has its base. The goal that is left is its step: {shown(step)}."
    return f"The goal that is left: {shown(parts[0])}."
