"""Applying a lemma that a hint names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from verify.claims.hints import Use, body_of
from verify.kernel.general import lemmas
from verify.kernel.general.canonical import canonical
from verify.kernel.general.definedness import guarded
from verify.kernel.general.leaves import is_open
from verify.kernel.reading import CertificateError
from verify.prove.general.matching import Values, matches
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page
from verify.prove.general.powers import has_real_power
from verify.terms import chance, logic, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import Expr, Formula, Implication, Quantifier, Sort, Template

_MOST_MATCHES = 4
_EVERYWHERE = (-tree.INFINITY, tree.INFINITY)


def apply(page: Page, hint: Use, *later: Formula) -> list[Formula] | None:
    """Make instances of the lemma known. If there is none, the hypotheses that are missing.

    A variable with no value is tried as the one of the same name, as whatever makes a part of the
    lemma look like a part of the goal, and as a variable of a quantifier.
    """
    if later and _restated(page, hint, later[0]):
        return None
    missing, is_applied = list[Formula](), False
    targets = [page.state.goal, *later]
    matched = islice(matches(hint.lemma, hint.values, targets), _MOST_MATCHES)
    bodies = [body_of(one) for one in hint.values.values()]
    is_dear = has_real_power(hint.lemma.formula, hint.lemma.integers) or any(
        has_real_power(body, page.state.integers) for body in bodies
    )
    namesakes = whole_namesakes(page, hint)
    for values in ({**namesakes, **one} for one in chain([hint.values], matched)):
        lacking = list[Formula]()
        for general in _generalisations(page, hint, values):
            if any(tree.free_names(one).isdisjoint(general) for one in lacking if _is_a_case(one)):
                continue  # The wider form would lack the same.
            with suppress(CertificateError):
                count, lacking = len(page.state.known), _instance(page, hint, values, general)
                missing = missing or lacking
                is_applied |= not lacking and len(page.state.known) > count
                # With real powers, an instance as it is written is the only one worth its cost.
                is_as_written = not general and values == hint.values
                if (
                    is_dear
                    and is_as_written
                    and len(lacking) <= 1
                    and all(map(_is_a_case, lacking))
                ):
                    return lacking or None
                # A wider form would bring premises about laws, which are dear to try again.
                if not (general or lacking) and chance.has_chance(page.state.goal):
                    if hint.values:
                        return None
                    break
    return None if is_applied else missing


def _restated(page: Page, hint: Use, wanted: Formula) -> bool:
    """The next hint may be the lemma itself, said of all values of some of its variables."""
    body = wanted
    while isinstance(body, Quantifier) and body.kind == "all":
        body = body.body
    body = body.conclusion if isinstance(body, Implication) and body != hint.lemma.formula else body
    if not isinstance(wanted, Quantifier) or hint.values or body != hint.lemma.formula:
        return False
    of_numbers = _is_of_numbers(page, hint, {})
    for part in guarded(wanted):
        inner, values = page.beside(part), dict[str, Expr | Template]()
        while isinstance(goal := inner.state.goal, Quantifier) and goal.kind == "all":
            values[goal.variable] = inner.fix()
        if isinstance(goal, Implication) and not isinstance(hint.lemma.formula, Implication):
            inner.assume()
        inner.apply(hint.source, hint.lemma, of_numbers, values, DIRECT)
        if proof := inner.finish(EVIDENT):
            page.have(part, proof)
    return page.find(wanted) is not None


def whole_namesakes(page: Page, hint: Use) -> Values:
    """For the lemma's real variables that are whole here."""
    return random_namesakes(
        page, hint, lambda mine, theirs: mine.sort is Sort.WHOLE and theirs.sort is Sort.REAL
    )


def random_namesakes(
    page: Page, hint: Use, is_wanted: Callable[[tree.Random, tree.Unknown], bool]
) -> Values:
    """A random variable may be another term than the lemma's variable of the same name."""
    ours = logic.unknowns(page.state.goal, *page.state.known.values())
    found: Values = {}
    for name, theirs in logic.unknowns(hint.lemma.formula, *hint.lemma.hypotheses).items():
        mine = ours.get(name)
        if (
            isinstance(mine, tree.Random)
            and len(mine.indices) == len(theirs.indices)
            and is_wanted(mine, theirs)
        ):
            letters = tuple(f"{name}_{place}" for place in range(len(mine.indices)))
            member = replace(mine, indices=tuple(map(tree.Name, letters)))
            found[name] = Template(letters, member) if letters else member
    return found


def _generalisations(page: Page, hint: Use, values: Values) -> Iterator[dict[str, Sort]]:
    """Sets of the lemma's variables to quantify over: those that the statement lacks, then more."""
    lemma, unknowns = hint.lemma, logic.unknowns(hint.lemma.formula, *hint.lemma.hypotheses)
    free: dict[str, Sort] = {}
    for name in sorted(tree.free_names(lemma.formula) - values.keys()):
        if name not in unknowns:
            free[name] = Sort.WHOLE if name in lemma.integers else Sort.REAL
        elif unknowns[name].sort is Sort.VECTOR and not unknowns[name].indices:
            free[name] = Sort.VECTOR
    ours = logic.unknowns(page.state.goal, *page.state.known.values())
    absent = {
        name: sort
        for name, sort in free.items()
        if name not in page.state.names or (name in ours and bool(ours[name].indices))
    }
    yield absent
    # What a recurrence or a class of functions is stated in must stay as it is.
    fixed = [one for one in lemma.hypotheses if not is_open(one)]
    held = set[str]().union(*map(tree.free_names, fixed))
    wider = absent | {name: sort for name, sort in free.items() if name not in held}
    if wider != absent:
        yield wider
    if counts := {name: sort for name, sort in free.items() if sort is Sort.WHOLE and name in held}:
        yield absent | counts


def at_values(page: Page, hint: Use, values: Values) -> tuple[list[Formula], list[Formula]]:
    """Make one instance known. Returns the hypotheses that are missing, and what it says."""
    of_numbers = _is_of_numbers(page, hint, values)
    formula = lemmas.instance(hint.lemma, of_numbers, values, page.state.integers)
    premises = shapes.conjuncts(formula.premise) if hint.lemma.hypotheses else ()  # type: ignore[union-attr]
    if not (lacking := _lacking(page, premises)):
        found = page.apply(hint.source, hint.lemma, of_numbers, values, DIRECT)
        return [], list((found or {}).values())
    if values == hint.values and len(lacking) == 1 and _is_a_case(lacking[0]):
        claim = Implication(lacking[0], formula.conclusion)  # type: ignore[union-attr]
        inner = page.beside(claim)
        inner.assume()
        inner.apply(hint.source, hint.lemma, of_numbers, values, DIRECT)
        if proof := inner.finish(EVIDENT):
            page.have(claim, proof)
    return lacking, []


def _is_a_case(premise: Formula) -> bool:
    """Whether a proof can take cases on it, so that the lemma serves in one of them."""
    is_inequality = isinstance(premise, tree.Relation) and premise.operator in (
        "<",
        "<=",
        ">",
        ">=",
    )
    return is_inequality and not tree.is_random(premise)


def _lacking(page: Page, premises: Iterable[Formula]) -> list[Formula]:
    """Only as many as tell that the lemma is of no use."""
    found: list[Formula] = []
    for one in premises:
        if not page.show(one, LIGHT) and not page.show(one, 1):
            found.append(one)
            if len(found) > 1 or not _is_a_case(one):
                break
    return found


def _instance(page: Page, hint: Use, given: Values, general: dict[str, Sort]) -> list[Formula]:
    if not general:
        return at_values(page, hint, given)[0]
    taken = page.state.names.union(*(tree.free_names(body_of(one)) for one in given.values()))
    names = {name: tree.fresh(name, taken) for name in general}
    values = {**given, **{name: tree.variable(names[name], general[name]) for name in general}}
    of_numbers = _is_of_numbers(page, hint, given)
    whole = page.state.integers | {names[name] for name in general if general[name] is Sort.WHOLE}
    formula = lemmas.instance(hint.lemma, of_numbers, values, whole)
    source = hint.source
    premises = list(shapes.conjuncts(formula.premise)) if hint.lemma.hypotheses else []  # type: ignore[union-attr]
    own = [one for one in premises if tree.free_names(one) & set(names.values())]
    if lacking := _lacking(page, (one for one in premises if one not in own)):
        return lacking
    claim = formula.conclusion if premises else formula  # type: ignore[union-attr]
    claim = Implication(shapes.joined("and", own), claim) if own else claim
    for name in reversed(general):
        claim = Quantifier("all", claim, names[name], general[name], *_EVERYWHERE)
    inner = page.beside(claim)
    fixed = {names[name]: inner.fix() for name in general}
    if own:
        inner.assume()
    inner.apply(
        source,
        hint.lemma,
        of_numbers,
        {**given, **{name: fixed[names[name]] for name in general}},
        DIRECT,
    )
    if proof := inner.finish(EVIDENT):
        page.have(claim, proof)
    return []


def _is_of_numbers(page: Page, hint: Use, values: Mapping[str, Expr | Template]) -> bool:
    """Whether a lemma about vectors is wanted of numbers."""
    theirs = logic.unknowns(hint.lemma.formula, *hint.lemma.hypotheses)
    bodies = (
        body_of(value)
        for name, value in values.items()
        if name in theirs and theirs[name].sort is Sort.VECTOR
    )
    ours = logic.unknowns(page.state.goal, *page.state.known.values()).values()
    is_plain = all(one.sort not in (Sort.VECTOR, Sort.FIELD) for one in ours)
    return is_plain or any(not is_vector(body) and canonical(body) != tree.ZERO for body in bodies)
