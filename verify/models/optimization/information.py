"""What a short adaptive search learns, computed exactly by listing every sequence of answers."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, product
from typing import TypeAlias

import numpy as np
from flint import arb, ctx
from numpy.random import Generator

from verify.models.optimization.enclosures import PRECISION, ball
from verify.models.optimization.functions import Floats, Power
from verify.models.optimization.oracles import exact_sign, noisy_sign
from verify.models.optimization.setting import Setting, require, require_count

MOST_OUTCOMES = 200_000

Answers: TypeAlias = tuple[int, ...]
Strategy: TypeAlias = Callable[[Sequence[Fraction], Sequence[Fraction], Answers], Fraction]


def median_gap(
    points: Sequence[Fraction], posterior: Sequence[Fraction], answers: Answers
) -> Fraction:
    """Query the gap that splits the posterior most evenly."""
    below = list(accumulate(posterior))
    gap = min(range(len(points) - 1), key=lambda i: abs(2 * below[i] - 1))
    return (points[gap] + points[gap + 1]) / 2


class Experiment:
    """x* is uniform on `points`, and T signs are asked for, each right with probability p.

    `strategy(points, posterior, answers)` chooses the next query. The learner's decision is the
    point that is most probable at the end. Results are fractions or Arb enclosures, in nats.
    """

    def __init__(
        self, points: Iterable[Fraction], p: Fraction | int, T: int, strategy: Strategy = median_gap
    ) -> None:
        self.points, self.p = sorted(map(Fraction, points)), Fraction(p)
        N = len(self.points)
        require(len(set(self.points)) == N >= 2, "two or more distinct points", points=N)
        require(Fraction(1, 2) < self.p <= 1, "1/2 < p <= 1", p=p)
        require_count(1, T=T)
        listable = T < 64 and N * 2**T <= MOST_OUTCOMES
        require(listable, f"N * 2^T <= {MOST_OUTCOMES}, to list every outcome", N=N, T=T)
        # Each possible history's query, and its joint probability with each point.
        self._asked: dict[Answers, tuple[Fraction, list[Fraction]]] = {}
        level: dict[Answers, list[Fraction]] = {(): [Fraction(1, N)] * N}
        for _ in range(int(T)):
            following = {}
            for answers, joint in level.items():
                chance = sum(joint)
                x = Fraction(strategy(self.points, [w / chance for w in joint], answers))
                self._asked[answers] = x, joint
                for sign in (-1, 1):
                    laws = (self._law(x, point)[sign] for point in self.points)
                    after = [w * law for w, law in zip(joint, laws, strict=True)]
                    if any(after):
                        following[(*answers, sign)] = after
            level = following
        self._ends = level
        self._doubts: dict[bool, dict[Answers, float]] = {}

    def error(self) -> Fraction:
        """The chance of a wrong decision."""
        return Fraction(1 - sum(max(joint) for joint in self._ends.values()))

    def information(self, *, of_decision: bool = False) -> arb:
        """The mutual information of x* and the transcript, or of x* and the decision."""
        N = len(self.points)
        with ctx.workprec(PRECISION):
            total = arb(0)
            for joint in self._seen(of_decision).values():
                chance = sum(joint)
                total += sum(ball(w) * ball(w * N / chance).log() for w in joint if w)
            return total

    def queries_within(self, low: Fraction, high: Fraction) -> Fraction:
        """The expected number of queries in [low, high]."""
        return Fraction(sum(sum(w) for x, w in self._asked.values() if low <= x <= high))

    def largest_kl(self, where: Callable[[Fraction], bool]) -> arb:
        """The largest KL between two points' answers, at any query made that `where` accepts."""
        with ctx.workprec(PRECISION):
            largest = arb(0)
            for x in {x for x, _ in self._asked.values() if where(x)}:
                for _, _, divergence in self._divergences(x):
                    largest = largest.max(divergence)
            return largest

    def kl_sum(self, *, independent: bool = False) -> arb:
        """Eq. (23): the sum over time of the mean KL between the answers under M and under M'.

        M' is a fresh uniform draw. With `independent`, M is taken to be one too, as in eq. (24).
        """
        N = len(self.points)
        weights: dict[Fraction, list[Fraction]] = defaultdict(lambda: [Fraction(0)] * N)
        for x, joint in self._asked.values():
            added = [sum(joint, Fraction(0)) / N] * N if independent else joint
            weights[x] = [a + b for a, b in zip(weights[x], added, strict=True)]
        with ctx.workprec(PRECISION):
            terms = (
                ball(weights[x][m] / N) * kl for x in weights for m, _, kl in self._divergences(x)
            )
            return sum(terms, arb(0))

    def doubt(self, rng: Generator, size: int, *, of_decision: bool = False) -> Floats:
        """The posterior's entropy over log N, for `size` transcripts from the real oracle.

        The information is log N * (1 - its mean).
        """
        if of_decision not in self._doubts:
            self._doubts[of_decision] = self._entropies(of_decision)
        doubts = self._doubts[of_decision]
        drawn = [(doubts[answers], count) for _, answers, count in self.simulate(rng, size)]
        values, counts = zip(*drawn, strict=True)
        return rng.permutation(np.repeat(values, counts))

    def decision(self, answers: Answers) -> int:
        joint = self._ends[answers]
        return joint.index(max(joint))

    def simulate(self, rng: Generator, size: int) -> Iterator[tuple[int, Answers, int]]:
        """Run the real oracle `size` times: each x* (by index), its answers, and their count."""
        oracle = exact_sign if self.p == 1 else noisy_sign
        setting = Setting() if self.p == 1 else Setting(p=float(self.p))
        N = len(self.points)
        truths = rng.integers(N, size=size)
        histories: list[Answers] = [()]
        at = np.zeros(size, dtype=np.intp)
        while histories[0] not in self._ends:
            above = np.empty(size, dtype=np.intp)
            queries = sorted({self._asked[answers][0] for answers in histories})
            place = {x: i for i, x in enumerate(queries)}
            # Runs that put the same query to the same function share one call of the oracle.
            groups = np.array([place[self._asked[answers][0]] for answers in histories])[at] * N
            groups += truths
            for group in np.flatnonzero(np.bincount(groups)).tolist():
                runs = np.flatnonzero(groups == group)
                x, f = queries[group // N], Power(self.points[group % N])
                above[runs] = oracle(f, x, setting, rng, len(runs)).gradient > 0
            reached, at = np.unique(2 * at + above, return_inverse=True)
            histories = [(*histories[i // 2], 2 * (i % 2) - 1) for i in reached.tolist()]
        outcomes, counts = np.unique(at * N + truths, return_counts=True)
        for outcome, count in zip(outcomes.tolist(), counts.tolist(), strict=True):
            yield outcome % N, histories[outcome // N], count

    def _entropies(self, of_decision: bool) -> dict[Answers, float]:
        found = {}
        for seen, joint in self._seen(of_decision).items():
            posterior = np.array([float(w) for w in joint if w])
            posterior /= posterior.sum()
            found[seen] = min(abs(float(posterior @ np.log(posterior))) / math.log(len(joint)), 1)
        return {end: found[self.decision(end) if of_decision else end] for end in self._ends}

    def _law(self, x: Fraction, point: Fraction) -> dict[int, Fraction]:
        truth = -1 if x < point else 1
        return {truth: self.p, -truth: 1 - self.p}

    def _divergences(self, x: Fraction) -> Iterator[tuple[int, int, arb]]:
        require(self.p < 1, "p < 1: between exact signs the KL is infinite", p=self.p)
        laws = [self._law(x, point) for point in self.points]
        for (m, law), (n, other) in product(enumerate(laws), repeat=2):
            if law != other:
                yield m, n, sum(ball(law[y]) * ball(law[y] / other[y]).log() for y in law)

    def _seen(self, of_decision: bool) -> dict[Hashable, list[Fraction]]:
        """The joint law of what is observed and of x*."""
        merged: dict[Hashable, list[Fraction]] = {}
        for answers, joint in self._ends.items():
            seen = self.decision(answers) if of_decision else answers
            before = merged.get(seen, [Fraction(0)] * len(joint))
            merged[seen] = [a + b for a, b in zip(before, joint, strict=True)]
        return merged
