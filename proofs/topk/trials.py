"""The independent trials of Lemmas 4.4 and 4.5, and a few shapes for their m chances q_i."""

from fractions import Fraction
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from verify import InputError
from verify.models import poisson_binomial

from . import paper, reproductions


def coins(name: str, chance: str) -> str:
    """Independent variables that are 1 with the given chances, and otherwise 0."""
    return f"""{name} random; {name}[i] independent for i in 1..m;
    {name}[i] == 0 or {name}[i] == 1 for i in 1..m; E[{name}[i]] == {chance}[i] for i in 1..m"""


TRIALS = f"m integer; m >= 1; {coins('Z', 'q')}; total = sum(q[i], i, 1, m)"
SUCCESSES = "sum(Z[i], i, 1, m)"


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


def instance(shape: str, m: int, mean: float, **others: object) -> dict[str, object]:
    """Trials of one shape that expect `mean` successes, as the values for a claim's `at`."""
    q = chances(shape, m, mean)
    listed = {"q[i]": q[0]} if len(set(q)) == 1 else {"q[1..m]": q}
    return {"shape": shape, "m": m, "mean": mean, **listed, **others}


@cache
def float_chances(shape: str, m: int, total: float) -> NDArray[np.float64]:
    return np.array(chances(shape, m, total), dtype=np.float64)


@paper.exact(within=(0, 1), reproduce=reproductions.at_most)
def at_most(shape: str, m: int, total: Fraction, k: Fraction) -> Fraction:
    """The chance of at most k successes."""
    return poisson_binomial.at_most(chances(shape, m, total), k)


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
