"""Short searches within one ball, small enough for their information to be computed exactly.

The ball is [2/5, 3/5] and holds N evenly spaced hypotheses. The learner asks for T signs, each
right with probability p, and then names the most probable hypothesis.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb
from numpy.random import Generator

from verify.models.optimization import Experiment, Floats, median_gap

from . import paper
from .players import named

BALL = Fraction(2, 5), Fraction(3, 5)
SEARCH = "N integer; 2 <= N <= 12; T integer; 1 <= T <= 8; 1/2 < p < 1"


def with_decoys(
    points: Sequence[Fraction], posterior: Sequence[Fraction], answers: tuple[int, ...]
) -> Fraction:
    """Every other query is outside the ball, on the side that the last answer pointed to."""
    if len(answers) % 2:
        return Fraction(1, 10) if answers[-1] > 0 else Fraction(9, 10)
    return median_gap(points, posterior, answers)


@lru_cache(maxsize=64)
def search(N: int, T: int, p: Fraction | float, strategy: str = "median") -> Experiment:
    low, high = BALL
    points = [low + (high - low) * Fraction(2 * i + 1, 2 * N) for i in range(N)]
    chosen = named({"median": median_gap, "decoys": with_decoys}, strategy)
    return Experiment(points, Fraction(p).limit_denominator(10**12), T, chosen)


@paper.exact(within=(0, "log(N)"))
def learnt(N: int, T: int, p: Fraction, strategy: str) -> arb:
    """I(M; queries and answers), by listing every sequence of answers."""
    return search(N, T, p, strategy).information()


@paper.sampler(within=(0, 1))
def doubt(N: int, T: int, p: float, strategy: str, rng: Generator, size: int) -> Floats:
    """The posterior's entropy over log N, after a transcript from the real oracle."""
    return search(N, T, p, strategy).doubt(rng, size)


@paper.exact(within=(0, "T"))
def queries_in_ball(N: int, T: int, p: Fraction, strategy: str) -> Fraction:
    """The sum over t of P(X_t is in the ball)."""
    return search(N, T, p, strategy).queries_within(*BALL)


SIMULATED_INFORMATION = "log(N)*(1 - E[doubt(N, T, p, strategy)])"


def decisions(N: int, T: int, p: float, q: float, rng: Generator, size: int) -> dict[str, Any]:
    """Searches in two balls, whose signs are right with chance p in one and q in the other.

    err[m] is the distance from the decision M_hat to point m, in units of half the points' spacing.
    """
    K, found = rng.integers(2, size=size) + 1, np.empty((size, 2), dtype=int)
    for ball, chance in enumerate((p, q), 1):
        one, count = search(N, T, chance), int(np.sum(ball == K))
        runs = list(one.simulate(rng, count)) if count else []
        pairs = np.reshape([(m, one.decision(answers)) for m, answers, _ in runs], (-1, 2))
        found[ball == K] = rng.permutation(np.repeat(pairs, [n for *_, n in runs], axis=0))
    M, M_hat = found.T + 1
    return {"K": K, "M": M, "M_hat": M_hat, "err": 2 * abs(M_hat[:, None] - np.arange(1, N + 1))}
