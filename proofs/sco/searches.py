"""Short searches within one ball, small enough for their information to be computed exactly.

The ball is [2/5, 3/5] and holds N evenly spaced hypotheses. The learner asks for T signs, each
right with probability p, and then names the most probable hypothesis.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from flint import arb
from numpy.random import Generator

from verify.models.optimization import Experiment, Floats, median_gap

from . import paper
from .players import named

BALL = Fraction(2, 5), Fraction(3, 5)
SEARCH = "N integer; N >= 2; T integer; T >= 1; 1/2 < p < 1"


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
