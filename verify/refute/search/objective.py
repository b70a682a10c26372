"""How near each point is to being a counterexample: in floats, and in Arb where floats fail."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from flint import arb, ctx

from verify.intervals.rational import bits
from verify.intervals.tails import by_tails
from verify.refute.search.space import Points, Space, ordered_sides
from verify.refute.search.tape import Array, Tape
from verify.terms.shapes import summands
from verify.terms.tree import Binary, Number, walk

YARDSTICKS = 3
OUTSIDE = 1e200

_PRECISIONS = (160, 640, 2560)


@dataclass(frozen=True)
class Reading:
    """`log_gap` is nan unless the relation clearly holds. `tight` marks sides that look equal.

    `log_sizes` holds what the gap may be compared with: 1, the smaller side, and the terms that
    work against the claim. `crowding` is very negative next to a landmark.
    """

    log_gap: Array
    log_sizes: Array
    crowding: Array
    miss: Array
    violated: Array
    tight: Array
    blurred: Array

    def score(self, yardstick: Array | int, repulsion: Array | float = 0.0) -> Array:
        """Lower is nearer to a violation. Repulsion keeps a search off the obvious tight points."""
        size = self.log_sizes[yardstick, np.arange(len(self.miss))]
        score = self.log_gap - np.where(np.isfinite(size), size, 0) - repulsion * self.crowding
        score = np.where(self.miss > 0, OUTSIDE * (1e-9 + self.miss), score)
        return np.where(np.isnan(score), np.inf, score)


@dataclass(frozen=True)
class Measure:
    """One point in Arb. `margin` is negative where the relation fails."""

    margin: arb
    sides: list[arb]
    terms: list[arb]


class Objective:
    """`work` counts the operations done in Arb, weighted by their precision."""

    def __init__(self, space: Space) -> None:
        self.space, self.operator, self.work = space, space.relation.operator, 0
        greater, smaller = map(by_tails, ordered_sides(space.relation))
        gap = by_tails(Binary("-", greater, smaller))
        terms = (term if sign > 0 else -term for term, sign in summands(gap))
        self._tape = Tape([gap, greater, smaller, *terms])
        longest = max(
            (bits(node.value) for node in walk(gap) if isinstance(node, Number)), default=0
        )
        self._precisions = [*_PRECISIONS, *[min(3 * longest, 30_000)] * (longest > 1000)]

    def _margin(self, gap: Array) -> Array:
        return -abs(gap) if self.operator == "==" else abs(gap) if self.operator == "!=" else gap

    def read(self, points: Points) -> Reading:
        count = len(points)
        values, offsets = self.space.floats(points)
        miss, unclear = self.space.conditions.floats(values, count)
        (gap, error), *rest = self._tape.floats(values)
        margin, inside = self._margin(gap + np.zeros(count)), (miss == 0) & ~unclear
        greater, smaller, *terms = (value for value, _ in rest)
        sizes = np.ones((YARDSTICKS, count))
        sizes[1] = np.minimum(abs(greater), abs(smaller))
        sizes[2] = sum(np.maximum(-term, 0) for term in terms)
        crowding = np.zeros(count)
        for offset in offsets:
            nearest = np.fmin.reduce(np.where(offset == 0, np.inf, abs(offset)))
            crowding -= np.log1p(1 / np.maximum(nearest, 1e-300))
        return Reading(
            log_gap=np.where(inside & (margin > error), np.log(margin), np.nan),
            log_sizes=np.log(sizes),
            crowding=crowding,
            miss=miss,
            violated=inside & (margin < -error),
            tight=inside & (abs(margin) <= 100 * error) & np.isfinite(error),
            blurred=(miss == 0) & (unclear | ~(abs(margin) > 1e5 * error)),
        )

    def sharpen(self, points: Points, reading: Reading, columns: Array) -> None:
        """Overwrite `columns` of a reading with what Arb finds."""
        for column in columns:
            found = self.measure(lambda column=column: self.space.balls(points, column))  # type: ignore[misc]
            reading.violated[column] = found is not None and found.margin < 0
            reading.log_gap[column] = math.nan if found is None else _log(found.margin)
            if found is not None:
                against = sum((-term for term in found.terms if term < 0), arb(0))
                reading.log_sizes[1, column] = min(_log(abs(side)) for side in found.sides)
                reading.log_sizes[2, column] = _log(against)

    def measure(self, locate: Callable[[], dict[str, arb]]) -> Measure | None:
        """The point that `locate` gives at the working precision; None if outside or undefined."""
        found = None
        for precision in self._precisions:
            self.work += (len(self._tape) + 20) * precision // _PRECISIONS[0]
            with ctx.workprec(precision):
                values = locate()
                inside = self.space.conditions.balls(values)
                if inside is None:
                    continue
                if not inside:
                    return None
                gap, greater, smaller, *terms = self._tape.balls(values)
            if gap.is_finite():
                found = Measure(self._margin(gap), [greater, smaller], terms)
                if gap.rel_accuracy_bits() > 30:
                    break
        return found


def _log(value: arb) -> float:
    return min(max(float(value.log().mid()), -1e150), 1e150) if value > 0 else math.nan
