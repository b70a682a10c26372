"""Simulating cases, and when to stop."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from flint import arb, ctx

from verify.certify.interval import Interval
from verify.checking.cases import Case
from verify.checking.experiments import Design, is_random
from verify.checking.privacy import audit_term, is_loss
from verify.checking.ranges import is_vacuous, trivial_quantity
from verify.checking.values import Values
from verify.claims.evidence import Estimate, Measurement, Outcome
from verify.claims.result import Effort
from verify.empirical import confidence
from verify.empirical.chunks import ChunkMap
from verify.language import tree
from verify.language.printing import to_text

# At standard effort, enough to refute a bound that is 5% too good on an event of chance 0.01.
_TO_DECIDE = {Effort.QUICK: 2**20, Effort.STANDARD: 2**23, Effort.DEEP: 2**27}
_TO_CROSS_CHECK = 2**16
_TO_AUDIT = 10**6
_ONE_AT_A_TIME = 16  # Such code gets this many times fewer draws, unless they decide the claim.
_BEFORE_ASYMPTOTICS = 2**12
# A bound that the draws cannot tell from the quantity has held once a violation of this relative
# size would have been seen, and the sampling stops early at the finer one.
_COARSEST, _FINEST = 0.1, 0.02
# ... unless the draws lean against it at this level.
_LEANING = 1e-4


@dataclass(frozen=True)
class Simulator:
    """`alpha` is for each call of `measure`. `draws` is the author's cap, if there is one."""

    values: Values
    seed: int
    key: str
    effort: Effort
    alpha: float
    draws: int | None
    map_chunks: ChunkMap

    def measure(
        self, cases: Sequence[Case], cross_check: bool, deadline: float
    ) -> tuple[list[Measurement], bool]:
        """Measure cases of one instance on shared draws. Also says whether the clock cut it short.

        A `cross_check` stands beside an exact value, so it uses a fixed number of draws.
        """
        first = cases[0]
        terms = list(dict.fromkeys(term for case in cases for term in case.terms))
        random = [term for term in terms if is_random(term)]
        losses = [term for term in terms if is_loss(first, term)]
        known = {term: self.values.of(first, term) for term in terms if term not in random + losses}
        key = f"{self.key}{first.where}"
        share = self.alpha / (len(losses) + bool(random))
        audits = {
            term: audit_term(
                first, term, self.values, self._to_audit(first, cross_check), share,
                (self.seed, key), self.map_chunks,
            )
            for term in losses
        }  # fmt: skip
        if not random:
            return [self._read(case, known, audits, cross_check) for case in cases], False
        experiment = Design(first, self.values).experiment(random, self.seed, key)
        most = self._to_cross_check(first) if cross_check else self._to_decide()
        started = time.monotonic()
        for look in experiment.looks(most, share, self.map_chunks):
            drawn, now = look[0].draws, time.monotonic()
            # The next look takes as long as all the earlier ones.
            out_of_time = drawn < most and now + (now - started) > deadline
            if cross_check and drawn < most and not out_of_time:
                continue
            estimates = audits | dict(zip(random, look, strict=True))
            settled = all(self._is_settled(case, known, estimates) for case in cases)
            if out_of_time or (settled and not cross_check):
                break
        measured = [self._read(case, known, estimates, cross_check) for case in cases]
        return measured, out_of_time and (cross_check or not settled)

    def _to_decide(self) -> int:
        if self.draws is None:
            return _TO_DECIDE[self.effort]
        return self.draws * (16 if self.effort is Effort.DEEP else 1)

    def _to_cross_check(self, case: Case) -> int:
        return self._scaled(case, _TO_CROSS_CHECK * (1 if case.uses("sampler") else 4))

    def _to_audit(self, case: Case, cross_check: bool) -> int:
        if self.draws is not None and not cross_check:
            return self._to_decide()
        return self._scaled(case, _TO_AUDIT)

    def _scaled(self, case: Case, default: int) -> int:
        called = [
            case.quantities[node.function]
            for node in tree.walk(case.relation)
            if isinstance(node, tree.External)
        ]
        slow = any(one.kind != "exact" and not one.batched for one in called)
        standard = self.draws or default // (_ONE_AT_A_TIME if slow else 1)
        factor = {Effort.QUICK: 1 / 8, Effort.STANDARD: 1, Effort.DEEP: 16}[self.effort]
        return max(int(standard * factor), min(standard, 256))

    def _is_settled(
        self, case: Case, known: Mapping[tree.Expr, Interval], found: Mapping[tree.Expr, Estimate]
    ) -> bool:
        if _is_premature(case, found):
            return False
        intervals = _intervals(known, found)
        if case.truth(intervals) is not None:
            return True
        return self._is_resolved(case, intervals, _FINEST) and not _leans(case, known, found)

    def _is_resolved(
        self, case: Case, intervals: Mapping[tree.Expr, Interval], share: float
    ) -> bool:
        """Whether the uncertainty is small beside the bound, and beside its room to be wrong."""
        relation = tree.quantity_side(case.relation)
        quantity, bound = (
            case.enclose(side, intervals) for side in (relation.left, relation.right)
        )
        if relation.operator == "!=" or not (quantity.is_finite and bound.is_finite):
            return False
        trivial = trivial_quantity(case, self.values)
        with ctx.workprec(128):
            middle = (bound.lo + bound.hi) / 2
            scales = [abs(middle - end) for end in (trivial.lo, trivial.hi) if end.is_finite()]
            if not bound.overlaps(Interval.exact(0)):
                scales.append(abs(middle))
            return all(_width(quantity, bound) <= share * scale for scale in scales)

    def _read(
        self,
        case: Case,
        known: Mapping[tree.Expr, Interval],
        found: Mapping[tree.Expr, Estimate],
        cross_check: bool,
    ) -> Measurement:
        intervals = _intervals(known, found)
        estimates = [found[term] for term in case.terms if term in found]
        kinds = {estimate.kind for estimate in estimates}
        left, right = case.sides(intervals)
        truth = case.truth(intervals)
        if _is_premature(case, found) or (truth is False and "asymptotic-mean" in kinds):
            outcome = Outcome.INCONCLUSIVE
        elif truth is not None:
            outcome = Outcome.HELD if truth else Outcome.VIOLATED
        elif kinds == {"privacy-loss"}:
            # An audit bounds a loss only from below, so it can support only a ceiling on it.
            floors = {
                term: Interval(one.lo, one.lo) for term, one in intervals.items() if term in found
            }
            is_ceiling = case.relation.operator != "==" and case.truth({**intervals, **floors})
            outcome = Outcome.HELD if is_ceiling else Outcome.INCONCLUSIVE
        elif self._is_resolved(case, intervals, _COARSEST) and not _leans(case, known, found):
            outcome = Outcome.HELD
        else:
            outcome = Outcome.INCONCLUSIVE
        if cross_check and outcome is Outcome.INCONCLUSIVE and truth is not False:
            outcome = Outcome.CONSISTENT
        width = Interval.from_ball(_width(left, right))
        return Measurement(
            case.at,
            to_text(case.relation),
            outcome,
            left.bounds(),
            right.bounds(),
            {to_text(term): known[term].bounds(40) for term in case.terms if term in known},
            estimates,
            resolution=width.bounds(2).hi if width.is_finite else None,
            tight=truth is None and "privacy-loss" not in kinds,
            vacuous=is_vacuous(case, intervals, self.values),
        )


def _width(left: Interval, right: Interval) -> arb:
    with ctx.workprec(128):
        return (left.hi - left.lo) + (right.hi - right.lo)


def _intervals(
    known: Mapping[tree.Expr, Interval], found: Mapping[tree.Expr, Estimate]
) -> dict[tree.Expr, Interval]:
    return {**known, **{term: Interval.from_bounds(one.bounds) for term, one in found.items()}}


def _is_premature(case: Case, found: Mapping[tree.Expr, Estimate]) -> bool:
    return any(
        found[term].kind == "asymptotic-mean" and found[term].draws < _BEFORE_ASYMPTOTICS
        for term in case.terms
        if term in found
    )


def _leans(
    case: Case, known: Mapping[tree.Expr, Interval], found: Mapping[tree.Expr, Estimate]
) -> bool:
    loose = {
        term: Interval.from_bounds(confidence.at_level(found[term], _LEANING))
        for term in case.terms
        if term in found
    }
    return case.truth({**known, **loose}) is False
