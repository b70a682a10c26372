"""Validating stored results. No stored code is run, and only format 1 needs a search."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

from verify.claims import chains
from verify.claims.bounds import disjoint, ends, shown
from verify.claims.claim import Claim
from verify.claims.evidence import Bounds, Estimate, Evidence, Measurement, Method, Outcome, Witness
from verify.claims.faults import ClaimFault, Declined, brief_message
from verify.claims.instances import Instance, describe, numbers_of, read_value
from verify.claims.links import judge_links
from verify.claims.result import ClaimResult, Results, Verdict
from verify.claims.verdict import deciding_routes, is_asymptotic, judge
from verify.claims.wording import as_parsed
from verify.empirical.confidence import at_level
from verify.errors import InputError
from verify.intervals.interval import REALS, Interval
from verify.kernel import orders
from verify.kernel.points import check_witness, contains
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import check_certificate
from verify.kernel.values import check_derived_witness
from verify.language.parser import parse_expression
from verify.language.printing import to_text
from verify.limits import OutOfTime, alarm
from verify.pipeline import exact, histogram
from verify.pipeline.assertions import as_assertion, pinned_assertion
from verify.pipeline.cases import Case, has_python, pinned_problem, require_inside
from verify.pipeline.laws import is_large_enough, possible_clashes
from verify.pipeline.ranges import UNIT
from verify.pipeline.reading import Reading, allows_a_tie
from verify.pipeline.summaries import collect
from verify.pipeline.values import Values
from verify.terms import tree
from verify.terms.sequent import Sequent

# Library versions may round a confidence limit differently in its last digits.
_LIMIT_TOLERANCE = 1e-7
_SECONDS_PER_CLAIM = 300
_LAWS_FIT = "that the laws in `given` can hold beyond the smallest sizes"
_KINDS: dict[type, tuple[str, ...]] = {
    tree.Probability: ("proportion", "bounded-mean"),
    tree.Moment: ("bounded-mean", "asymptotic-mean"),
    tree.Divergence: ("bounded-mean", "asymptotic-mean"),
    tree.External: ("privacy-loss",),
}


class _Mismatch(Exception):
    """What is stored does not bear out what is said of it."""


@dataclass
class Recheck:
    """`confirmed` counts what was validated, by kind. `trusted` lists what could not be."""

    id: str
    verdict: Verdict
    confirmed: dict[str, int] = field(default_factory=dict)
    trusted: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def confirm(self, kind: str) -> None:
        self.confirmed[kind] = self.confirmed.get(kind, 0) + 1

    def trust(self, what: str) -> None:
        if what not in self.trusted:
            self.trusted.append(what)


def overspent(results: Results) -> bool:
    shares = [claim.error_budget for claim in results.claims]
    is_within = sum(shares) <= results.error_budget * (1 + 1e-9) and results.error_budget < 1
    return not (is_within and all(share >= 0 for share in shares))


def recheck_claims(claims: Iterable[ClaimResult]) -> Iterator[Recheck]:
    """In their order, so that a proof can use only what was confirmed before it."""
    confirmed: dict[str, ClaimResult] = {}
    for claim in claims:
        yield (report := recheck_claim(claim, confirmed))
        if not report.failures:
            confirmed[claim.id] = claim


def recheck_claim(
    claim: ClaimResult, confirmed: Mapping[str, ClaimResult] | None = None
) -> Recheck:
    report = Recheck(claim.id, claim.verdict)
    try:
        with alarm(_SECONDS_PER_CLAIM):
            _Rechecker(claim, report, confirmed or {}).run()
    except OutOfTime:
        report.failures.append(f"Rechecking did not end within {_SECONDS_PER_CLAIM} s.")
    except (_Mismatch, CertificateError, ClaimFault, InputError) as error:
        report.failures.append(str(error))
    except Exception as error:  # The file is not trusted, so anything may be wrong with it.
        report.failures.append(f"The stored evidence is malformed. {brief_message(error)}")
    return report


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise _Mismatch(otherwise)


def _read(point: dict[str, str]) -> Instance:
    return {name: read_value(name, text) for name, text in point.items()}


def _checked_witness(problem: Sequent, point: dict[str, str], certificate: Any) -> Witness | None:
    if tree.is_elementary(problem.relation):
        return check_witness(problem, point)
    if certificate is not None:
        return check_derived_witness(problem, point, certificate.get("derivation"))
    from verify.pipeline.upgrading import witness_again

    return witness_again(problem, point)


class _Rechecker:
    def __init__(
        self, claim: ClaimResult, report: Recheck, confirmed: Mapping[str, ClaimResult]
    ) -> None:
        self.claim = claim
        self.confirmed = confirmed
        self.report = report
        self.statement = as_parsed(claim.wording)
        self.stated = Claim(claim.id, claim.wording, self.statement)
        self.values = Values()
        self.kinds: Mapping[tree.Expr, tuple[str, ...]] = {}

    def run(self) -> None:
        claim = self.claim
        self._pinned()
        if claim.verdict is not Verdict.ERROR and any(possible_clashes(self.statement)):
            self.report.trust(_LAWS_FIT)
        for evidence in claim.evidence:
            _require(0 <= evidence.part < len(self.statement.parts), "Evidence for no part.")
            _require(
                evidence.outcome is Outcome.PROOF or not evidence.lemmas, "Only a proof has lemmas."
            )
            self._evidence(evidence)
        alphas = [
            estimate.alpha
            for evidence in claim.evidence
            for one in evidence.measurements
            for estimate in one.estimates
        ]
        _require(
            sum(alphas) <= claim.error_budget * (1 + 1e-9),
            "Its intervals together spend more than its share of the error budget.",
        )
        lemmas = chains.granted(chains.lemmas_of(claim, self.confirmed))
        self._chain(lemmas)
        judgement = judge(claim.evidence, len(self.statement.parts), bool(claim.pinned), lemmas)
        _require(
            judgement.verdict is claim.verdict,
            f"The evidence gives the verdict {judgement.verdict}, and not {claim.verdict}.",
        )
        _require(judgement.witness == claim.witness, "The witness is not that of the evidence.")
        links = judge_links(claim.evidence, len(self.statement.parts), bool(claim.pinned), lemmas)
        _require(
            not claim.links
            or [(one.verdict, one.witness) for one in claim.links]
            == [(one.verdict, one.witness) for one in links],
            "The verdicts of the links are not those of the evidence.",
        )
        for route in deciding_routes(claim.evidence, claim.verdict):
            self.report.trust(f"that {route} equals the left side")

    def _chain(self, granted: Mapping[str, list[str]]) -> None:
        """Its lemmas say what the proof took them to say, and stand as the result says they do."""
        claim = self.claim
        used = {name for evidence in claim.evidence for name in evidence.lemmas}
        for name in sorted(used - granted.keys() - set(claim.follows_from)):
            if name not in self.confirmed:
                cause = "is missing, comes after it, or failed its own recheck"
            elif name not in chains.lemmas_of(claim, self.confirmed):
                cause = "does not say what the proof takes it to say"
            else:
                cause = f"is {self.confirmed[name].verdict}"
            raise _Mismatch(f"Its proof uses {name}, which {cause}.")
        due = chains.settled(replace(claim, assumes=[], follows_from=[]), self.confirmed)
        _require(
            (due.assumes, due.follows_from) == (claim.assumes, claim.follows_from),
            f"It assumes [{', '.join(due.assumes)}] and follows from "
            f"[{', '.join(due.follows_from)}], which is not what is stored.",
        )
        unlisted = sorted(set(due.trusts) - set(claim.trusts))
        _require(not unlisted, f"Its lemmas also trust {', '.join(unlisted)}.")
        for name in claim.assumes:
            self.report.trust(f"{name}, which is cited")
        if claim.wording.cited and claim.verdict is Verdict.UNDECIDED:
            self.report.trust("the cited result itself")

    def _is_general(self, evidence: Evidence) -> bool:
        """Whether the general engines gave it, as they may for a comparison of numbers too."""
        if self.statement.is_general:
            return True
        if evidence.outcome is Outcome.PROOF:
            return "steps" in (evidence.certificate or {})
        is_searched = evidence.outcome is Outcome.VIOLATED and evidence.method is Method.CERTIFIED
        return is_searched and not tree.is_elementary(self.statement.parts[evidence.part])

    def _general(self, evidence: Evidence) -> None:
        from verify.pipeline.general_recheck import confirmed_kinds

        pinned, part = _read(self.claim.pinned), self.statement.assertions[evidence.part]
        is_sliced = not (self.statement.is_general or self.claim.wording.by)
        if is_sliced and evidence.outcome is Outcome.PROOF:
            part = as_assertion(pinned_problem(self.statement.problems[evidence.part], pinned))
        elif evidence.outcome is Outcome.PROOF:
            part = pinned_assertion(part, pinned)
        for kind in confirmed_kinds(self.claim, part, evidence):
            self.report.confirm(kind)
        if evidence.outcome is Outcome.PROOF and evidence.certificate:
            member = evidence.certificate.get("member") or {}
            if not is_large_enough(part, member.get("point", {})):
                self.report.trust(_LAWS_FIT)
        if evidence.outcome is Outcome.FAULT:
            self.report.trust("the cause of the error")

    def _drawn(self, evidence: Evidence) -> None:
        """A general statement at instances with laws or samplers, or one of its routes."""
        from verify.pipeline.drawn.restoring import restored

        for one in evidence.measurements:
            case, stored, self.kinds, is_shown = restored(self.stated, evidence, one)
            self._sides(case, stored)
            if not is_shown:
                self.report.trust("that the simulated instances meet the hypotheses")
        again = collect(evidence.method, evidence.measurements, [], False)
        if evidence.outcome is Outcome.FAULT:
            self.report.trust("the cause of the error")
        elif evidence.outcome is not Outcome.INCONCLUSIVE or again.outcome is Outcome.VIOLATED:
            _require(
                evidence.measurements
                and (evidence.outcome, evidence.witness) == (again.outcome, again.witness),
                f"Its measurements do not give the outcome {evidence.outcome}, or that witness.",
            )
        if evidence.outcome is Outcome.VIOLATED:
            self.report.confirm("witness")

    def _pinned(self) -> None:
        """The values that were set are a part of the domain, and all the evidence lies there."""
        stated, pinned = self.stated, _read(self.claim.pinned)
        for name in sorted(set(pinned) - set(stated.variables)):
            raise _Mismatch(f"{name} is set, and is not a variable of the statement.")
        require_inside(stated, pinned)
        for evidence in self.claim.evidence if pinned else ():
            points = [one.at for one in evidence.measurements]
            for point in points + ([evidence.witness.point] if evidence.witness else []):
                _require(
                    _read({name: point[name] for name in pinned if name in point}) == pinned,
                    f"The point ({describe(point)}) does not have the values that were set.",
                )

    def _alone(self, formula: tree.Formula, evidence: Evidence) -> None:
        """Evidence about one formula, under the statement's hypotheses."""
        alone = copy(self)
        alone.statement = self.statement.alone(formula)
        alone._evidence(replace(evidence, part=0))

    def _order(self, order: tree.Order, evidence: Evidence) -> None:
        stored, witness = evidence.certificate or {}, evidence.witness
        _require(not evidence.measurements, "`<~` cannot be measured at an instance.")
        if evidence.outcome is Outcome.PROOF:
            halves = orders.with_constant(order, Fraction(stored["constant"]))
            for half, certificate in zip(halves, stored["halves"], strict=True):
                self._alone(half, replace(evidence, certificate=certificate))
        elif evidence.outcome is Outcome.VIOLATED and witness and "limit" in stored:
            path = {name: parse_expression(text) for name, text in witness.point.items()}
            order, domain = orders.in_numbers(self.statement.assertions[evidence.part])
            check_certificate(
                orders.unbounded(order, domain, path, stored["sign"]), stored["limit"]
            )
            self.report.confirm("witness")
        else:
            self._alone(orders.at_each_point(order), evidence)

    def _evidence(self, evidence: Evidence) -> None:
        if self.statement.has_order:
            formula = self.statement.parts[evidence.part]
            (self._order if isinstance(formula, tree.Order) else self._alone)(formula, evidence)  # type: ignore[arg-type]
            return
        is_written_out = any("instance" not in one.derivations for one in evidence.measurements)
        if self.statement.is_general and (is_written_out or evidence.route):
            self._drawn(evidence)
            return
        if self._is_general(evidence):
            self._general(evidence)
            return
        problem = self.statement.problems[evidence.part]
        if evidence.route is not None:
            route = self.statement.routes[self.claim.wording.measured_by.index(evidence.route)]
            problem = replace(problem, relation=replace(problem.relation, left=route))
        for one in evidence.measurements:
            self._measurement(problem, one)
        outcomes = [one.outcome for one in evidence.measurements]
        match evidence.outcome:
            case Outcome.PROOF:
                _require(evidence.route is None, "A proof is not of the statement itself.")
                self._proof(pinned_problem(problem, _read(self.claim.pinned)), evidence)
            case Outcome.HELD:
                _require(set(outcomes) == {Outcome.HELD}, "It did not hold at every instance.")
            case Outcome.VIOLATED:
                self._witness(problem, evidence)
            case Outcome.FAULT:
                self.report.trust("the cause of the error")
        is_hidden = Outcome.VIOLATED in outcomes and evidence.outcome is not Outcome.VIOLATED
        _require(not is_hidden, "A stored measurement violates the claim.")

    def _proof(self, problem: Sequent, evidence: Evidence) -> None:
        _require(evidence.certificate is not None, "A proof has no certificate.")
        assert evidence.certificate is not None
        certificate = evidence.certificate
        if certificate.get("format") == 1:
            from verify.pipeline.upgrading import upgraded

            certificate = upgraded(problem, certificate)
        theorem = check_certificate(problem, certificate)
        _require(theorem.has_member, "No point is stored that satisfies the hypotheses.")
        # Whether z3 is needed may change from one release to the next.
        unlisted = set(theorem.trusts) - {"z3"} - (set(evidence.trusts) & set(self.claim.trusts))
        _require(
            not unlisted or certificate is not evidence.certificate,
            f"The proof also trusts {', '.join(sorted(unlisted))}.",
        )
        self.report.confirm("certificate")

    def _witness(self, problem: Sequent, evidence: Evidence) -> None:
        witness = evidence.witness
        _require(witness is not None, "A refutation has no witness.")
        assert witness is not None
        untrue = f"The statement is not shown false at the witness ({describe(witness.point)})."
        if evidence.measurements:
            found = [one for one in evidence.measurements if one.at == witness.point]
            _require(any(one.outcome is Outcome.VIOLATED for one in found), untrue)
            sides: tuple[Bounds | None, ...] = found[0].left, found[0].right
        else:
            point = {name: witness.point[name] for name in problem.variables}
            checked = _checked_witness(problem, point, evidence.certificate)
            _require(checked, untrue)
            assert checked is not None
            sides = checked.left, checked.right
        for stored, side in zip((witness.left, witness.right), sides, strict=True):
            is_right = not stored or (side and not disjoint(stored, side))
            _require(is_right, "A side of the witness is wrong.")
        self.report.confirm("witness")

    def _case(self, problem: Sequent, point: dict[str, str], is_bin: bool = False) -> Case:
        case = Case(problem.relation, _read(point))
        domain, variable = problem.domain, (is_bin and histogram.density_variable(case)) or ""
        _require(
            set(problem.variables) <= set(point) <= set(self.stated.variables),
            f"The point ({describe(point)}) does not give each variable of the statement a value.",
        )
        require_inside(self.stated, {k: v for k, v in case.instance.items() if k != variable})
        if is_bin:
            low, high = histogram.bin_ends(point[variable])
            _require(low < high, "A bin is empty.")
            _require(histogram.covers(domain, case, low, high), "A bin lies outside `given`.")
            others = [one for one in domain.conditions if variable not in tree.free_names(one)]
            case, domain = (
                histogram.bin_case(case, low, high),
                replace(domain, conditions=tuple(others)),
            )
        inside = contains(domain, numbers_of(case.instance))
        _require(inside, f"The point ({describe(point)}) is outside `given`.")
        return case.unrolled()

    def _measurement(self, problem: Sequent, stored: Measurement) -> None:
        case = self._case(problem, stored.at, stored.is_bin)
        _require(
            to_text(case.relation) == stored.relation, "A measurement is of another statement."
        )
        self._sides(case, stored)

    def _sides(self, case: Case, stored: Measurement) -> None:
        self.values = Values()
        self.values.stored = {
            case.closed(term): stored.derivations[to_text(term)]
            for term in case.terms
            if to_text(term) in stored.derivations
        }
        estimates = {estimate.term: estimate for estimate in stored.estimates}
        found = {
            term: self._estimate(term, estimates[to_text(term)])
            for term in case.terms
            if to_text(term) in estimates
        }
        _require(len(found) == len(stored.estimates), "An estimate is of no term of the statement.")
        needs_truth = stored.outcome is Outcome.VIOLATED or (
            stored.outcome is Outcome.HELD and stored.resolution is None
        )
        for precision in exact.PRECISIONS:
            known = {
                term: self._value(case, term, stored.values[to_text(term)], precision)
                for term in case.terms
                if term not in found
            }
            reading = Reading(case, known, found, partial(_widest_range, case))
            truth = case.truth(reading.intervals, max(precision, 512))
            if truth is not None or found or not needs_truth:
                break
        if stored.outcome is Outcome.VIOLATED:
            is_shown = truth is False and not is_asymptotic(stored)
            _require(is_shown, f"The stored values show no violation{case.where}.")
        elif stored.outcome is Outcome.HELD:
            _require(truth is not False, f"The stored values violate the claim{case.where}.")
            is_shown = reading.outcome is Outcome.HELD if found else truth or self._ties(case)
            _require(is_shown, f"The stored values are too weak to support the claim{case.where}.")
        else:
            self._undecisive(case, stored, truth)
        _require(
            stored.seen is None or (reading.seen and not disjoint(stored.seen, reading.seen)),
            f"The range of the draws is not that of their statistics{case.where}.",
        )
        sides = case.sides(reading.intervals, 512)
        for side, value in zip((stored.left, stored.right), sides, strict=True):
            _require(not disjoint(side, value.bounds(60)), f"A stored side is wrong{case.where}.")
        self.report.confirm("instance")

    def _undecisive(self, case: Case, stored: Measurement, truth: bool | None) -> None:
        """A label that decides nothing must not hide a violation."""
        if truth is None and not stored.estimates and not has_python(case.relation):
            with suppress(Declined):
                truth = exact.measure(case, self.values).outcome is not Outcome.VIOLATED
        cannot_refute = is_asymptotic(stored) and stored.outcome is Outcome.INCONCLUSIVE
        _require(
            truth is not False or cannot_refute,
            f"The stored values violate the claim{case.where}, and are labelled {stored.outcome}.",
        )
        _require(
            stored.outcome is Outcome.INCONCLUSIVE
            or (stored.outcome is Outcome.CONSISTENT and stored.estimates),
            f"The measurement{case.where} cannot have the outcome {stored.outcome}.",
        )

    def _ties(self, case: Case) -> bool:
        if not has_python(case.relation):
            with suppress(Declined):
                return exact.measure(case, self.values).outcome is Outcome.HELD
        self.report.trust("how closely the two sides agree at a tie")
        return allows_a_tie(case.relation)

    def _estimate(self, term: tree.Expr, estimate: Estimate) -> Estimate:
        _require(
            estimate.kind in self.kinds.get(term, _KINDS.get(type(term), ())),
            f"{estimate.term} cannot have an estimate of the kind {estimate.kind}.",
        )
        _require(
            0 < estimate.alpha < 1
            and estimate.draws > 0
            and estimate.statistics.get("deviation", 0) >= 0
            and estimate.statistics.get("unclear", 0) >= 0,
            f"The statistics of {estimate.term} are impossible.",
        )
        again = at_level(estimate, estimate.alpha)
        for stored, fresh in zip(ends(estimate.bounds), ends(again), strict=True):
            _require(
                stored == fresh
                or abs(float(stored - fresh)) <= _LIMIT_TOLERANCE * abs(float(fresh)),
                f"The statistics of {estimate.term} give {shown(again)}, "
                f"and not {shown(estimate.bounds)}.",
            )
        self.report.confirm("confidence bound")
        self.report.trust("the draws behind the stored statistics")
        return replace(estimate, bounds=again)

    def _value(self, case: Case, term: tree.Expr, stored: Bounds, precision: int) -> Interval:
        value = Interval.from_bounds(stored)
        if has_python(term):
            called = {node.function for node in tree.walk(term) if isinstance(node, tree.External)}
            for signature in self.claim.wording.quantities:
                if signature.partition("(")[0] in called:
                    self.report.trust(f"the values of {signature}, which Python code computed")
            return value
        try:
            fresh = self.values.of(case, term, precision)
        except Declined:
            self.report.trust(f"the values of {to_text(term)}")
            return value
        _require(
            fresh.overlaps(value),
            f"{to_text(term)} is {shown(fresh.bounds())}{case.where}, not {shown(stored)}.",
        )
        return fresh  # The stored one may be narrower than any computation shows.


def _widest_range(case: Case) -> Interval:
    """The quantity's range as far as the statement shows it: a sampler's own is not stored."""
    side = tree.quantity_side(case.relation).left
    ranges = {
        term: UNIT if isinstance(term, tree.Probability) else REALS for term in tree.terms(side)
    }
    return case.enclose(side, ranges)
