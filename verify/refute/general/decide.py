"""Finding an instance that meets a statement's hypotheses, or one at which the statement fails."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verify.claims.evidence import Evidence, Method, Outcome, Witness
from verify.claims.extent import NARROW_THE_RANGE
from verify.claims.instances import describe
from verify.claims.result import Effort
from verify.kernel.general.definedness import assumed_finite
from verify.kernel.models import INVALID_LAW
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import check_assertion
from verify.language.instances import CHANCES, OUTCOME, choice_key, list_items
from verify.language.printing import to_text
from verify.library import LAWS
from verify.refute import decide as scalar
from verify.refute.general.newton import Persistence
from verify.refute.general.plans import Outline, Plan
from verify.refute.general.search import Round, Search
from verify.refute.general.spaces.search import SpaceSearch, without_drawn, without_freed
from verify.refute.general.writing import Checked
from verify.terms import chance, tree
from verify.terms.logic import negated
from verify.terms.sequent import Assertion
from verify.terms.tree import ZERO, Relation, is_elementary

_ROUNDS = (
    Round(110_000, 1_200, 2, Persistence(120, 8, 10, (0.05, 1e-3))),
    Round(900_000, 8_000, 4, Persistence(300, 16, 22, (0.05, 1e-2, 1e-3, 1e-4))),
    Round(2_600_000, 30_000, 6, Persistence(300, 16, 28, (0.05, 1e-2, 1e-3, 1e-5))),
    Round(5_000_000, 60_000, 8, Persistence(600, 32, 50, (0.05, 1e-2, 1e-4, 1e-6))),
)
_LONGEST_PLACE = 120
_MEMBER = Round(2_500_000, 30_000, 0, Persistence(120, 8, 25, (0.05, 1e-2, 1e-4, 1e-8)))


def find_fault(assertion: Assertion, rounds: range) -> Evidence | None:
    """A checked instance at which the statement is false or undefined. Round 0 is a glance."""
    started, outline = time.monotonic(), Outline(assertion, with_claim=True)
    for number in rounds:
        search = _search(outline, _ROUNDS[min(number, len(_ROUNDS) - 1)], number)
        if found := next(search.faults(), None):
            return replace(evidence_of(assertion, found), seconds=time.monotonic() - started)
    return None


def member_of(assertion: Assertion) -> dict[str, Any] | Evidence:
    """What a certificate stores as its "member", or else evidence that ends the matter."""
    left, drawn = without_drawn(assertion)
    outline, extra = Outline(left, with_claim=False), {"drawn": drawn} if drawn else {}

    def first(
        outline: Outline, extra: dict[str, list[str]], plans: Iterator[Plan], number: int
    ) -> Checked | None:
        budget = _MEMBER if number else replace(_MEMBER, work=_MEMBER.work // 10)
        search = _search(outline, budget, number)
        search.certifier.assertion, search.certifier.extra = assertion, extra
        return next(search.members(plans), None)

    found = first(outline, extra, outline.plans(), 0)
    if found is None and (freed := without_freed(assertion)):
        # With fewer hypotheses, and far fewer outcomes.
        outline, extra = Outline(freed[0], with_claim=False), {"freed": freed[1]}
        found = first(outline, extra, outline.plans(), 0)
    if found is None:
        point = scalar.member_of(outline.numbers)
        if isinstance(point, Evidence) and point.outcome is Outcome.FAULT:
            return scalar.contradiction(assertion.hypotheses, assertion.integers)
        plans = outline.plans(fixed=None if isinstance(point, Evidence) else point.stored["point"])
        found = first(outline, extra, plans, 1)
    if found is None and _is_contradictory(assertion):
        return scalar.contradiction(assertion.hypotheses, assertion.integers)
    if found is None:
        return Evidence(
            Method.CERTIFIED,
            Outcome.INCONCLUSIVE,
            "No instance was found that satisfies the hypotheses, which may be contradictory. "
            + _obstacle(assertion),
        )
    return {"point": found.point, **found.certificate}


def _obstacle(assertion: Assertion) -> str:
    finite = set[str]().union(*map(tree.free_names, assumed_finite(assertion)))
    for stated in (law for one in assertion.hypotheses for law in chance.laws_stated(one)):
        law, name = stated.law, stated.variable.name
        if isinstance(law, tree.Law) and not LAWS[law.family].all_moments and name in finite:
            return (
                f"A mean that names {name} is assumed finite, and {to_text(law)} has heavy tails. "
                "Check that this mean exists."
            )
    return "If a range in them ends at inf, end it where the statement stops needing it."


def _search(outline: Outline, budget: Round, number: int) -> Search:
    return (SpaceSearch if outline.has_chance else Search)(outline, budget, number)


def _is_contradictory(assertion: Assertion) -> bool:
    """Whether something false is proved from them, or the opposite of one from the others."""
    from verify.prove.general import find_proof

    hypotheses = assertion.hypotheses
    denials = [replace(assertion, formula=Relation("<", ZERO, ZERO))]
    for place, one in list(enumerate(hypotheses))[::-1]:
        if isinstance(one, Relation) and not is_elementary(one) and len(denials) < 3:
            others = hypotheses[:place] + hypotheses[place + 1 :]
            denials.append(replace(assertion, formula=negated(one), hypotheses=others))
    for denial in denials:
        with suppress(CertificateError):
            check_assertion(denial, find_proof(denial, effort=Effort.QUICK).certificate)
            return True
    return False


def evidence_of(assertion: Assertion, found: Checked) -> Evidence:
    """For an instance at which the statement is false or undefined."""
    finding = found.finding
    assert finding is not None
    where = {choice_key(assertion, name): value for name, value in finding.where.items()}
    outcome = where.pop(OUTCOME, None)
    point = found.point | where
    place = f"at {describe(point)}" if point else "as it stands"
    if CHANCES in point and len(place) > _LONGEST_PLACE and finding.truth is not None:
        numbers = describe({key: text for key, text in point.items() if not list_items(text)})
        place = f"at {numbers}, " * bool(numbers) + f"on {len(list_items(point[CHANCES]))} outcomes"
    place += f", in outcome {outcome}" if outcome and CHANCES in point else ""
    if finding.truth is None:
        advice = NARROW_THE_RANGE
        term, _, cause = finding.cause.partition(": ")
        advice = "Add that to `given`." if term == INVALID_LAW else advice
        return Evidence(Method.CERTIFIED, Outcome.FAULT, f"{term} {place}: {cause}. {advice}")
    # A hypothesis may need the value that the instance gives already, and a proof no other.
    stored = found.point if "proofs" in found.certificate else point | found.point
    witness = Witness(stored, finding.left, finding.right)
    return Evidence(
        Method.CERTIFIED, Outcome.VIOLATED, f"False {place}.",
        witness=witness, certificate=found.certificate or None,
    )  # fmt: skip
