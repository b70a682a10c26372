"""Decides one elementary relation on its domain: by a checked proof or a checked witness."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace

from verify.claims.evidence import Evidence, Method, Outcome, Witness
from verify.claims.extent import NARROW_THE_RANGE
from verify.claims.instances import describe
from verify.claims.result import Effort
from verify.kernel.points import check_witness, holds
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import check_certificate
from verify.language.printing import to_text
from verify.prove import elementary as prover
from verify.prove.explanation import evidence_of
from verify.refute.counterexample import (
    domain_points,
    find_counterexample,
    find_member,
    first_witness,
)
from verify.refute.crossing import Segment, implicit_member
from verify.refute.definedness import Flaw, find_flaw, opposite
from verify.terms.sequent import Domain, Sequent
from verify.terms.tree import Formula, is_elementary

__all__ = ["PROOF_STEPS", "decide", "domain_points", "find_counterexample", "prove"]

PROOF_STEPS = prover.DEFAULT_STEPS
_FIRST_STEPS = 300
# The steps of the second try at a proof, and the last round of search.
_PLANS = {
    Effort.QUICK: (PROOF_STEPS // 4, 2),
    Effort.STANDARD: (PROOF_STEPS, 4),
    Effort.DEEP: (10 * PROOF_STEPS, 12),
}
_GLANCE, _CLOSER = range(1), range(1, 2)


def decide(problem: Sequent, effort: Effort = Effort.STANDARD) -> Evidence:
    """Budgets are in steps. The caller sets the clock, and `OutOfTime` passes through."""
    started = time.monotonic()
    return replace(_decide(problem, effort), seconds=time.monotonic() - started)


def prove(problem: Sequent, steps: int, member: Segment) -> Evidence | None:
    certificate = prover.find_certificate(problem, steps)
    if certificate is None:
        return None
    certificate["member"] = member.stored
    try:
        return evidence_of(check_certificate(problem, certificate), certificate)
    except CertificateError:
        return None


def _decide(problem: Sequent, effort: Effort) -> Evidence:
    if not all(map(is_elementary, (problem.relation, *problem.domain.conditions))):
        return _open("This method takes no probability, calculus or Python quantity.")
    last_steps, last_round = _PLANS[effort]
    if flaw := find_flaw(problem, _GLANCE):
        return _undefined(flaw)
    if witness := first_witness(problem, _GLANCE):
        flaw = find_flaw(problem, _CLOSER)
        return _undefined(flaw) if flaw else _violated(witness)
    if isinstance(member := member_of(problem.domain), Evidence):
        return member
    if proof := prove(problem, _FIRST_STEPS, member):
        return proof
    if flaw := find_flaw(problem, _CLOSER):
        return _undefined(flaw)
    if witness := first_witness(problem, range(1, 3)):
        return _violated(witness)
    if last_steps and (proof := prove(problem, last_steps, member)):
        return proof
    if witness := first_witness(problem, range(3, last_round + 1)) or _solved_witness(problem):
        return _violated(witness)
    return _give_up(problem, effort)


def _solved_witness(problem: Sequent) -> Witness | None:
    """Equations can leave a domain so thin that sampling misses it."""
    domain = problem.domain
    if all(condition.operator != "==" for condition in domain.conditions):
        return None
    from verify.refute.emptiness import ask_solver

    failing = Domain((*domain.conditions, opposite(problem.relation)), domain.integers)
    point = ask_solver(failing).member
    return None if point is None else check_witness(problem, point)


def _give_up(problem: Sequent, effort: Effort) -> Evidence:
    if prover.find_definedness(problem, _FIRST_STEPS) is None:
        return _open(
            "No counterexample was found, but it was not even shown that every logarithm, root "
            "and quotient is defined. Add what they need to the hypotheses."
        )
    if not problem.variables and holds(problem.relation) is None:
        return _open("The sides agree to thousands of digits, and were not shown to be equal.")
    deeper = "" if effort == Effort.DEEP else "--effort deep with a longer --timeout, "
    return _open(
        f"No proof and no counterexample were found. Try {deeper}a narrower range, "
        "a substitution that removes a variable, or smaller steps."
    )


def member_of(domain: Domain) -> Segment | Evidence:
    """A point of the domain, or else evidence that ends the matter."""
    if (
        point := find_member(domain)
        if domain.conditions
        else dict.fromkeys(sorted(domain.integers), "0")
    ) is not None:
        return Segment(point, {})
    from verify.refute.emptiness import examine

    answer = examine(domain)
    if answer.member is not None:
        return Segment(answer.member, {})
    if not answer.empty and (segment := implicit_member(domain)):
        return segment
    if not answer.empty and (point := find_member(domain, True)) is not None:
        return Segment(point, {})
    if answer.empty or _one_condition_is_excluded(domain, _FIRST_STEPS):
        return contradiction(domain.conditions, domain.integers)
    return _open(
        "No point was found that satisfies the hypotheses, which may be contradictory. "
        "Solve an equation among them for one variable, or give each variable a range."
    )


def contradiction(hypotheses: Iterable[Formula], integers: Iterable[str]) -> Evidence:
    whole = [f"{name} integer" for name in sorted(integers)]
    given = "; ".join([*whole, *map(to_text, hypotheses)])
    return Evidence(
        Method.CERTIFIED,
        Outcome.FAULT,
        f"The hypotheses are contradictory: nothing satisfies {given}. "
        "Anything would follow from them, so mend or drop one.",
    )


def _one_condition_is_excluded(domain: Domain, steps: int) -> bool:
    """Whether the other hypotheses are proved to imply the negation of one."""
    for condition in reversed(domain.conditions):
        others = tuple(other for other in domain.conditions if other != condition)
        if prover.find_certificate(
            Sequent(opposite(condition), Domain(others, domain.integers)), steps
        ):
            return True
    return False


def _undefined(flaw: Flaw) -> Evidence:
    return Evidence(Method.CERTIFIED, Outcome.FAULT, f"{flaw.description}. {NARROW_THE_RANGE}")


def _violated(witness: Witness) -> Evidence:
    place = f"at {describe(witness.point)}" if witness.point else "as it stands"
    return Evidence(Method.CERTIFIED, Outcome.VIOLATED, f"False {place}.", witness=witness)


def _open(summary: str) -> Evidence:
    return Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, summary)
