"""Simulating cases, and when to stop."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from verify.claims.evidence import Estimate, Measurement, Outcome
from verify.claims.result import Effort
from verify.empirical.chunks import ChunkMap
from verify.empirical.experiment import Experiment
from verify.intervals.interval import Interval
from verify.language.printing import to_text
from verify.pipeline.cases import Case
from verify.pipeline.experiments import Design, is_random
from verify.pipeline.privacy import assess_ceiling, audit_term, is_loss
from verify.pipeline.ranges import is_vacuous, trivial_quantity
from verify.pipeline.reading import Reading, width
from verify.pipeline.values import Values
from verify.terms import tree

# At standard effort, enough to refute a bound that is 5% too good on an event of chance 0.01.
_TO_DECIDE = {Effort.QUICK: 2**20, Effort.STANDARD: 2**23, Effort.DEEP: 2**27}
_TO_CROSS_CHECK = 2**16
QUICK_CROSS_CHECKS = 2  # At quick effort, only so many instances are simulated beside a proof.
_TO_AUDIT = 10**6
# A draw that costs more numbers than these is made fewer times in proportion.
_WIDTH_TO_DECIDE, _WIDTH_TO_CROSS_CHECK, _LEAST = 8, 64, 2**12
_ONE_AT_A_TIME = 16  # Such code gets this many times fewer draws, unless they decide the claim.
# Further draws that test a batch's independence: the most before supporting, and the fewest and
# most before refuting.
_TO_TRUST, _TO_ACCUSE = 2**10, (2**8, 2**12)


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
    # Independence belongs to the code, so it is tested once for each of those two purposes.
    screened: set[bool] = field(default_factory=set)
    width: int = 1  # About how many numbers one draw costs.
    is_compared: bool = False  # With another route, so that it must not stop at a few draws.

    def measure(
        self, cases: Sequence[Case], cross_check: bool, deadline: float
    ) -> tuple[list[Measurement], bool]:
        """Measure cases of one instance on shared draws. Also says whether the clock cut it short.

        A `cross_check` stands beside an exact value, so it uses a fixed number of draws.
        """
        first = cases[0]
        terms = list(dict.fromkeys(term for case in cases for term in case.terms))
        random = [term for term in terms if self.is_simulated(term)]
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
            readings = [self._reading(case, known, audits) for case in cases]
            return [self._measurement(reading, cross_check) for reading in readings], False
        experiment = self.experiment(first, random, key)
        most = self.to_cross_check(first) if cross_check else self._to_decide()
        least = most if cross_check else min(most, self.to_cross_check(first)) * self.is_compared
        started = time.monotonic()
        for look in experiment.looks(most, share, self.map_chunks):
            drawn, now = look[0].draws, time.monotonic()
            # The next look takes as long as all the earlier ones.
            out_of_time = drawn < most and now + (now - started) > deadline
            if drawn < least and not out_of_time:
                continue
            estimates = audits | dict(zip(random, look, strict=True))
            readings = [self._reading(case, known, estimates) for case in cases]
            settled = all(reading.is_settled for reading in readings)
            if out_of_time or (settled and not cross_check):
                break
        measured = [self._measurement(reading, cross_check) for reading in readings]
        accuses = any(one.outcome is Outcome.VIOLATED for one in measured)
        is_hurried = cross_check or out_of_time or self.effort is Effort.QUICK
        if accuses not in self.screened and (accuses or not is_hurried):
            self.screened.add(accuses)
            experiment.require_unshared_draws(
                min(max(drawn, _TO_ACCUSE[0]), _TO_ACCUSE[1], most)
                if accuses
                else min(max(drawn // 4, 64), _TO_TRUST)
            )
        return measured, out_of_time and (cross_check or not settled)

    def is_simulated(self, term: tree.Expr) -> bool:
        return is_random(term)

    def experiment(self, case: Case, terms: Sequence[tree.Expr], key: str) -> Experiment:
        return Design(case, self.values).experiment(terms, self.seed, key)

    def _to_decide(self) -> int:
        if self.draws is None:
            return _TO_DECIDE[self.effort] // max(1, self.width // _WIDTH_TO_DECIDE)
        return self.draws * (16 if self.effort is Effort.DEEP else 1)

    def to_cross_check(self, case: Case) -> int:
        usual = _TO_CROSS_CHECK * (1 if case.uses("sampler") else 4)
        return self._scaled(case, max(_LEAST, usual // max(1, self.width // _WIDTH_TO_CROSS_CHECK)))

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

    def _reading(
        self, case: Case, known: Mapping[tree.Expr, Interval], found: Mapping[tree.Expr, Estimate]
    ) -> Reading:
        own = {term: found[term] for term in case.terms if term in found}
        return Reading(case, known, own, partial(trivial_quantity, case, self.values))

    def _measurement(self, reading: Reading, cross_check: bool) -> Measurement:
        case, known, outcome = reading.case, reading.known, reading.outcome
        if cross_check and outcome is Outcome.INCONCLUSIVE and reading.truth is not False:
            outcome = Outcome.CONSISTENT
        left, right = case.sides(reading.intervals)
        unseen = Interval.from_ball(width(left, right))
        measured = Measurement(
            case.at,
            to_text(case.relation),
            outcome,
            left.bounds(),
            right.bounds(),
            {to_text(term): known[term].bounds(40) for term in case.terms if term in known},
            list(reading.found.values()),
            resolution=unseen.bounds(2).hi if unseen.is_finite else None,
            tight=reading.truth is None and "privacy-loss" not in reading.kinds,
            vacuous=is_vacuous(case, reading.intervals, self.values),
            seen=reading.seen,
            derivations=self.values.derivations(
                case, [term for term in case.terms if term in known]
            ),
        )
        assessed = assess_ceiling(measured) if outcome is Outcome.HELD else None
        if assessed and assessed.outcome is Outcome.INCONCLUSIVE:
            return replace(
                measured, outcome=Outcome.CONSISTENT if cross_check else assessed.outcome
            )
        return measured
