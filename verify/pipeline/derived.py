"""Decides a relation that has probabilities, moments, divergences or calculus in it."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

from verify.claims.bounds import shown
from verify.claims.evidence import Evidence, Method, Outcome
from verify.claims.extent import NARROW_THE_RANGE, TRY_INSTANCES
from verify.claims.instances import describe
from verify.claims.result import Effort
from verify.intervals.enclosure import Undefined
from verify.kernel import context as contexts
from verify.kernel.points import holds_given, read_point, write_point
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import FORMAT, check_certificate
from verify.language.printing import to_text
from verify.prove.calculus import values
from verify.prove.calculus.attempts import PLAIN, Data, Tactics
from verify.prove.calculus.cases import Case, explore
from verify.prove.calculus.closing import close, close_as_empty
from verify.prove.calculus.margins import margin_at
from verify.prove.calculus.search import Derived
from verify.prove.calculus.signals import NoMethod
from verify.prove.calculus.tails import tactics_for
from verify.prove.explanation import derivation_of, evidence_of
from verify.refute.climbing import Point, climb
from verify.refute.counterexample import domain_points, find_counterexample, find_member
from verify.refute.decide import PROOF_STEPS, member_of
from verify.refute.definedness import find_flaw
from verify.terms import tree
from verify.terms.sequent import Domain, Sequent

_FIRST_STEPS = 300
_SECOND_STEPS = 1500
_STEPS = {
    Effort.QUICK: (_FIRST_STEPS,),
    Effort.STANDARD: (_FIRST_STEPS, _SECOND_STEPS, PROOF_STEPS),
    Effort.DEEP: (_FIRST_STEPS, _SECOND_STEPS, 10 * PROOF_STEPS),
}
_POINTS = 3
_FIRST_CLIMBS, _CLIMBS = 12, 40
_THOROUGH = Tactics(thorough=True)


def derive_and_decide(problem: Sequent, effort: Effort = Effort.STANDARD) -> Evidence:
    """Budgets are in steps. The caller sets the clock, and `OutOfTime` passes through."""
    started = time.monotonic()
    return replace(_decide(problem, effort), seconds=time.monotonic() - started)


def _decide(problem: Sequent, effort: Effort) -> Evidence:
    member = member_of(replace(problem.domain, laws={}))
    if isinstance(member, Evidence):
        return replace(member, method=Method.SYMBOLIC)
    proof: Data = {}
    certificate = {"format": FORMAT, "member": member.stored, "proof": proof}
    domain = replace(problem.domain, laws={})
    whole = Case(Sequent(problem.relation, domain), domain, (), proof)
    decision = _Decision(problem, whole, PLAIN, effort)
    if (found := decision.run()) is not None:
        return found
    try:
        return evidence_of(check_certificate(problem, certificate), certificate)
    except CertificateError as error:
        return _open(f"A derivation was found, but the kernel did not accept it: {error}.")


class _Decision:
    def __init__(self, problem: Sequent, whole: Case, tactics: Tactics, effort: Effort) -> None:
        self.problem, self.whole, self.effort = problem, whole, effort
        self.open = list(explore(whole, tactics))
        self.is_hopeless = False  # What is left is false, though the statement may be true.

    def run(self) -> Evidence | None:
        """None once every case is proved."""
        # No enclosure proves an equation, and a sharper one is dearer than a formula.
        is_tie = self.problem.relation.operator == "==" and self.is_a_tie()
        if is_tie and ((found := self.retry(self.whole, _THOROUGH, self.open)) or not self.open):
            return found
        if not self.problem.variables and (found := self.fault_at({}) or self.refuted_at({})):
            return found
        if found := self.glance():
            return found
        is_derived = not any(isinstance(case.derived, NoMethod) for case in self.open)
        if not is_derived:
            for place, tactics in enumerate(tactics_for(self.problem.relation)):
                if found := self.retry(self.whole, tactics, self.open):
                    return found
                if place == 0 and self.open and (found := self.climbed(_FIRST_CLIMBS)):
                    return found
        elif found := self.search(with_violations=True):
            return found
        inexact = [case for case in self.open if case.is_inexact and not is_tie]
        if inexact and (found := self.climbed(_CLIMBS)):
            return found
        for case in inexact:
            if found := self.retry(case, _THOROUGH, [case]):
                return found
            if case in self.open:
                break
        if not is_derived and (found := self.search(with_violations=True)):
            return found
        return self.undecided() if self.open else None

    def is_a_tie(self) -> bool:
        """Whether it compares two numbers whose enclosures overlap."""
        match self.open:
            case [Case(derived=Derived(result=result)) as case] if case.is_inexact:
                is_closed = tree.free_names(result) <= case.constants.keys()
                return is_closed and holds_given(result, case.constants) is None
        return False

    def glance(self) -> Evidence | None:
        """Drop the cases that are plainly true or empty, and look for a plain fault."""
        self.open = [case for case in self.open if not close(case, 0)]
        for case in self.open:
            is_undefined = isinstance(case.derived, contexts.Undefined)
            for point in self.members(case.domain) if is_undefined else ():
                if found := self.fault_at(point):
                    return found
        self.open = [
            case
            for case in self.open
            if next(self.members(case.domain, thorough=False), None) is not None
            or not close_as_empty(case, _FIRST_STEPS)
        ]
        return self.flaw(False) or self.violation(False)

    def search(self, with_violations: bool) -> Evidence | None:
        """Prove the cases, if each has been derived. Cheap searches go before dear ones."""
        for steps in _STEPS[self.effort]:
            is_provable = not self.is_hopeless and all(case.elementary() for case in self.open)
            while is_provable and self.open and close(self.open[0], steps):
                self.open.pop(0)
            is_due = with_violations and steps == min(_STEPS[self.effort][-1], _SECOND_STEPS)
            if is_due and (found := self.flaw(True) or self.violation(True)):
                return found
        return None

    def retry(self, case: Case, tactics: Tactics, covered: list[Case]) -> Evidence | None:
        """Derive a case in another way. If that leads to a proof, `covered` are closed."""
        if self.effort == Effort.QUICK or not covered:
            return None
        again = _Decision(self.problem, replace(case, step={}), tactics, self.effort)
        if [one.derived for one in again.open] == [one.derived for one in covered]:
            return None
        if found := again.glance() or again.search(with_violations=False):
            return found
        if not again.open:
            case.step.clear()
            case.step |= again.whole.step
            self.open = [one for one in self.open if one not in covered]
        return None

    def climbed(self, tries: int) -> Evidence | None:
        """Where a term has no formula, by its values at a few dozen points."""
        if self.effort == Effort.QUICK or not self.problem.variables:
            return None

        def margin(point: Point) -> float | None:
            return margin_at(self.problem, write_point(point))

        point = climb(self.problem, margin, tries)
        return self.refuted_at(write_point(point)) if point else None

    def left(self) -> Iterator[tuple[Case, Sequent]]:
        """What is left of each open case, with all the variables that the statement has."""
        for case in self.open:
            if found := case.elementary():
                known = found[0].domain.conditions[len(case.problem.domain.conditions) :]
                domain = replace(case.domain, conditions=(*case.domain.conditions, *known))
                yield case, Sequent(found[0].relation, domain)

    def complete(self, point: Mapping[str, str]) -> dict[str, str]:
        """A value for each variable of the problem, and no other. One not named is unrestricted."""
        return {name: point.get(name, "1") for name in self.problem.variables}

    def members(self, domain: Domain, thorough: bool = True) -> Iterator[dict[str, str]]:
        points = domain_points(Sequent(tree.Relation("<", tree.ONE, tree.ZERO), domain), _POINTS)
        yield from (self.complete(write_point(point)) for point in points)
        if thorough and not points and (found := find_member(domain, thorough=True)) is not None:
            yield self.complete(found)

    def fault_at(self, point: Mapping[str, str]) -> Evidence | None:
        try:
            values.truth_at(self.problem, point)
        except Undefined as error:
            place = f" at {describe(point)}" if point else ""
            numbers = read_point(point) or {}
            parts = tree.walk(self.problem.relation)
            term = next((one for one in parts if tree.substitute(one, numbers) == error.term), None)
            summary = f"{to_text(term or error.term)} is undefined{place}: {error.cause}."
            return Evidence(Method.SYMBOLIC, Outcome.FAULT, f"{summary} {NARROW_THE_RANGE}")
        return None

    def flaw(self, thorough: bool) -> Evidence | None:
        for _, left in self.left():
            flaw = find_flaw(left, range(thorough, thorough + 1))
            if flaw and flaw.point is not None:
                if found := self.fault_at(self.complete(flaw.point)):
                    return found
            elif flaw and flaw.term in set(tree.walk(self.problem.relation)):
                return Evidence(Method.SYMBOLIC, Outcome.FAULT, f"{flaw.description}.")
        return None

    def violation(self, thorough: bool) -> Evidence | None:
        if thorough and self.effort == Effort.QUICK:
            return None
        for _, left in self.left():
            if (witness := find_counterexample(left, thorough)) is None:
                continue
            self.is_hopeless = True
            found = self.refuted_at(self.complete(witness.point))
            if found := found or next(
                filter(None, map(self.refuted_at, self.members(left.domain))), None
            ):
                return found
        return None

    def refuted_at(self, point: dict[str, str]) -> Evidence | None:
        if (found := values.witness_at(self.problem, point)) is None:
            return None
        witness, derivation = found
        return Evidence(
            Method.SYMBOLIC,
            Outcome.VIOLATED,
            f"False {f'at {describe(point)}' if point else 'as it stands'}.",
            steps=derivation_of(self.problem, point, derivation),
            certificate={"format": FORMAT, "derivation": derivation},
            witness=witness,
        )

    def undecided(self) -> Evidence:
        case = next((one for one in self.open if not one.elementary()), self.open[0])
        where = f" where {' and '.join(map(to_text, case.branches))}" if case.branches else ""
        if isinstance(stop := case.derived, contexts.Undefined | NoMethod):
            term = to_text(stop.term or self.problem.relation)
            if isinstance(stop, NoMethod):
                advice = f" {TRY_INSTANCES}" if self.problem.variables else ""
                cause = stop.told(self.problem.relation, *self.problem.domain.conditions)
                return _open(f"No formula was derived for {term}{where}: {cause}.{advice}")
            return _open(f"{term} may be undefined{where}: {stop.cause}. Narrow the range.")
        assert stop is not None
        known = "".join(f", with {to_text(bound)}" for bound in stop.bounds)
        for name in sorted(tree.free_names(stop.result) & case.constants.keys()):
            value = shown(case.constants[name].bounds())
            known += f", where {name} is an integral or a sum known only to be about {value}"
        return _open(
            f"It comes down to {to_text(stop.result)[:2000]}{where}{known}, for which no proof and "
            "no counterexample were found. Try --effort deep, a narrower range, or smaller steps."
        )


def _open(summary: str) -> Evidence:
    return Evidence(Method.SYMBOLIC, Outcome.INCONCLUSIVE, summary)
