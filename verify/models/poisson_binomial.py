"""The number of successes in independent trials whose chances are q_1, ..., q_n.

Each tail is a sum of coefficients of prod (1 - q_i + q_i z). Nothing is subtracted, so a tail keeps
its relative accuracy however small it is.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import zip_longest
from typing import Any

import numpy as np
from flint import arb, arb_poly, ctx, fmpz_poly
from numpy.typing import NDArray

from verify.errors import InputError
from verify.models.balls import PRECISION, Ball, Number, fraction, fractions

__all__ = ["at_least", "at_most", "log_at_least", "log_at_most", "sample"]


def at_most(q: Iterable[Number], k: Number) -> Fraction:
    """P(successes <= k), exactly.

    >>> at_most([0.6, 0.6], 1)
    Fraction(16, 25)
    """
    return _exact_tail(*_successes(q, k))


def at_least(q: Iterable[Number], k: Number) -> Fraction:
    """P(successes >= k), exactly."""
    return _exact_tail(*_failures(q, k))


def log_at_most(q: Iterable[Number], k: Number) -> Ball:
    """An enclosure of log P(successes <= k). Far cheaper than the fraction when n is large."""
    return _log_tail(*_successes(q, k))


def log_at_least(q: Iterable[Number], k: Number) -> Ball:
    """An enclosure of log P(successes >= k)."""
    return _log_tail(*_failures(q, k))


def sample(q: Iterable[Number], rng: np.random.Generator, size: int) -> NDArray[np.int64]:
    """The number of successes in each of `size` runs."""
    if not isinstance(size, int | np.integer) or size < 0:
        raise InputError(f"size is {size!r}. It must be a whole number of at least 0.")
    successes = np.zeros(size, dtype=np.int64)
    is_floats = isinstance(q, np.ndarray) and q.dtype.kind == "f" and q.ndim == 1
    chances = np.asarray(q if is_floats else fractions(q, "q"), dtype=np.float64)
    for chance, trials in zip(*np.unique(chances, return_counts=True), strict=True):
        _require_chance(chance)
        successes += (
            rng.random(size) < chance if trials == 1 else rng.binomial(trials, chance, size)
        )
    return successes


def _trials(q: Iterable[Number]) -> Counter[Fraction]:
    trials = Counter(fractions(q, "q"))
    for chance in trials:
        _require_chance(chance)
    return trials


def _require_chance(chance: Number) -> None:
    if not 0 <= chance <= 1:
        raise InputError(f"q holds {chance}. Every chance must lie between 0 and 1.")


def _successes(q: Iterable[Number], k: Number) -> tuple[Counter[Fraction], int]:
    return _trials(q), math.floor(fraction(k, "k"))


def _failures(q: Iterable[Number], k: Number) -> tuple[Counter[Fraction], int]:
    mirrored = Counter({1 - chance: count for chance, count in _trials(q).items()})
    return mirrored, mirrored.total() - math.ceil(fraction(k, "k"))


def _exact_tail(trials: Counter[Fraction], k: int) -> Fraction:
    denominator = math.prod(chance.denominator**count for chance, count in trials.items())
    return Fraction(int(_numerator(trials, k, fmpz_poly)), denominator)


def _log_tail(trials: Counter[Fraction], k: int) -> Ball:
    with ctx.workprec(PRECISION):
        numerator = arb(_numerator(trials, k, arb_poly))
        if numerator.is_zero():
            return arb.neg_inf()
        return numerator.log() - sum(
            count * arb(chance.denominator).log() for chance, count in trials.items()
        )


def _numerator(trials: Counter[Fraction], k: int, polynomial: Callable[[list[int]], Any]) -> Any:
    """The coefficients up to z^k of prod (d - n + n z), summed, where each chance is n / d."""
    if k < 0:
        return 0
    length = min(k, trials.total()) + 1
    factors = [polynomial([1])]
    for chance, count in trials.items():
        square = polynomial([chance.denominator - chance.numerator, chance.numerator])
        for bit in range(count.bit_length()):
            if bit:
                square = (square * square).truncate(length)
            if count >> bit & 1:
                factors.append(square)
    # Multiplying in pairs keeps the factors of equal size, where fast multiplication pays.
    while len(factors) > 1:
        factors = [
            (left * right).truncate(length)
            for left, right in zip_longest(factors[::2], factors[1::2], fillvalue=polynomial([1]))
        ]
    return sum(factors[0].coeffs())
