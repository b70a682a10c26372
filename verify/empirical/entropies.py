"""Confidence bounds on the entropy of a variable with few values, given anything at all.

Let L = -log p(value | given), whose mean is that entropy. The mean of L over the draws is at least
the entropy of their own frequencies, which are the likeliest law. It is at most the length per draw
of any code, and log(1/alpha)/draws more, by Markov's inequality for the likelihood ratio; the code
here is that of Krichevsky and Trofimov. And with K values, L is at most log(K) plus an exponential
variable in law, which bounds how far that mean strays.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.empirical.sources import Floats

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Cells:
    """How often each row occurred. It has digests of the value, the other and the condition."""

    draws: int
    rows: Any
    counts: Any

    @staticmethod
    def of(groups: Sequence[Sequence[Floats]], draws: int) -> Cells:
        import numpy as np

        return _merged(np.array([_digest(one, draws) for one in groups]), np.ones(draws), draws)

    def __add__(self, other: Cells) -> Cells:
        import numpy as np

        rows, counts = np.hstack([self.rows, other.rows]), np.hstack([self.counts, other.counts])
        return _merged(rows, counts, self.draws + other.draws)

    def statistics(self, levels: int) -> dict[str, float]:
        """In nats for each draw: before the other is known, and after."""
        found = {"levels": float(levels)}
        for when, known in (("before", [2]), ("after", [1, 2])):
            cells, contexts = (
                _merged(self.rows[rows], self.counts, self.draws).counts
                for rows in ([0, *known], known)
            )
            own = _summed(contexts, _times_log) - _summed(cells, _times_log)
            coded = _summed(contexts, lambda n: _log_rising(levels / 2, n))
            coded -= _summed(cells, lambda n: _log_rising(1 / 2, n))
            found |= {f"least {when}": own / self.draws, f"coded {when}": coded / self.draws}
        return found


def information_bounds(
    draws: int, statistics: Mapping[str, float], alpha: float
) -> tuple[float, float]:
    """An entropy is the information of a variable with itself, and leaves nothing `after`."""
    before, after = (_entropy(draws, statistics, when, alpha / 2) for when in ("before", "after"))
    after = (0.0, 0.0) if statistics.get("itself") else after
    return max(0.0, before[0] - after[1]), before[1] - after[0]


def _entropy(
    draws: int, statistics: Mapping[str, float], when: str, alpha: float
) -> tuple[float, float]:
    most, budget = math.log(statistics["levels"]), math.log(3 / alpha) / draws
    above = min(
        (math.exp(tilt * most) / (1 - tilt) - 1 - tilt * (most + 1) + budget) / tilt
        for tilt in (0.8**power for power in range(1, 50))
    )
    below = math.sqrt(2 * ((most + 1) ** 2 + 1) * budget)
    low = statistics[f"least {when}"] - above - _ROUNDING
    high = min(statistics[f"coded {when}"] + budget + below, most) + _ROUNDING
    return max(0.0, low), high


def _times_log(count: float) -> float:
    return count * math.log(count)


def _log_rising(start: float, count: float) -> float:
    return math.lgamma(start + count) - math.lgamma(start)


def _summed(counts: Any, function: Any) -> float:
    import numpy as np

    return math.fsum(
        times * function(count)
        for count, times in zip(*np.unique(counts, return_counts=True), strict=True)
    )


def _digest(columns: Sequence[Floats], draws: int) -> Any:
    """64 bits for each row, mixed as in SplitMix64."""
    import numpy as np

    found = np.zeros(draws, dtype=np.uint64)
    for column in columns:
        found = found + (column + 0.0).view(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            found = (found ^ (found >> np.uint64(shift))) * np.uint64(factor)
    return found


def _merged(rows: Any, counts: Any, draws: int) -> Cells:
    import numpy as np

    order = np.lexsort(rows)
    rows = rows[:, order]
    starts = np.flatnonzero(np.concatenate([[True], (rows[:, 1:] != rows[:, :-1]).any(axis=0)]))
    return Cells(draws, rows[:, starts], np.add.reduceat(counts[order], starts))
