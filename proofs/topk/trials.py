"""The independent trials of Lemma 4.5: m chances q_i that sum to `total`, in a few shapes."""

from fractions import Fraction
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from verify import InputError
from verify.models import poisson_binomial

from . import paper, reproductions


def chances(shape: str, m: int, total: float | Fraction) -> tuple[Fraction, ...]:
    """The chances are in proportion to their shape's weights."""
    weights = {
        "equal": [1] * m,
        "ramp": list(range(1, m + 1)),
        "two-group": [3 if trial < m // 4 else 1 for trial in range(m)],
        "lopsided": [10] + [1] * (m - 1),
    }
    if shape not in weights:
        raise InputError(f"shape is {shape!r}. Choose from {', '.join(weights)}.")
    unit = Fraction(str(total)) / sum(weights[shape])
    return tuple(weight * unit for weight in weights[shape])


@cache
def float_chances(shape: str, m: int, total: float) -> NDArray[np.float64]:
    return np.array(chances(shape, m, total), dtype=np.float64)


@paper.exact
def sum_variance(shape: str, m: int, total: Fraction) -> Fraction:
    """σ², the variance of the number of successes."""
    return sum((q * (1 - q) for q in chances(shape, m, total)), Fraction(0))


@paper.exact
def largest_step(shape: str, m: int, total: Fraction) -> Fraction:
    """The least a with |Z_i − q_i| ≤ a for every trial."""
    return max(max(q, 1 - q) for q in chances(shape, m, total))


@paper.exact(within=(0, 1), reproduce=reproductions.at_most)
def at_most(shape: str, m: int, total: Fraction, k: Fraction) -> Fraction:
    """The chance of at most k successes."""
    return poisson_binomial.at_most(chances(shape, m, total), k)


@paper.exact(within=(0, 1))
def more_than(shape: str, m: int, total: Fraction, k: Fraction) -> Fraction:
    """The chance of more than k successes."""
    return 1 - at_most(shape, m, total, k)


@paper.sampler(within=(0, "m"))
def successes(shape: str, m: int, total: float, rng: Generator, size: int) -> NDArray[np.int64]:
    """The number of successes in one run of the trials."""
    return poisson_binomial.sample(float_chances(shape, m, total), rng, size)


@paper.sampler(within=(0, "m"), max_weight="exp(k - total)*(total/k)^k")
def tilted_successes(
    shape: str, m: int, total: float, k: int, rng: Generator, size: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The same by importance sampling: every trial's odds are cut by k/total, to reach the tail."""
    q, cut = float_chances(shape, m, total), k / total
    norms = 1 - q + q * cut
    drawn = poisson_binomial.sample(q * cut / norms, rng, size)
    return drawn, np.exp(np.log(norms).sum() - drawn * np.log(cut))
