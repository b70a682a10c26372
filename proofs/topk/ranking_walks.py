"""The quantities of Theorem 3.5, measured by running the walk, and on fresh comparisons."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from verify.models import ranking
from verify.models.ranking import exact

from . import paper
from .ranking_data import draw, example, gap_of_long_walks, shift, walk


@paper.sampler(within=(-1, 1))
def law_gap(data: str, rng: Generator, size: int) -> NDArray[Any]:
    """How much more often a long walk ends at an item that gains, once the comparison changes."""
    pair = example(data)
    return gap_of_long_walks(pair, np.array(shift(pair)) > 0, rng, size)


@paper.sampler(within=(-1, 1))
def score_gap(data: str, rng: Generator, size: int) -> NDArray[Any]:
    """How much more or less often a long walk ends at the item that moves most."""
    pair = example(data)
    x = np.array(shift(pair), dtype=float)
    return gap_of_long_walks(
        pair, np.sign(x) * (np.arange(len(x)) == np.abs(x).argmax()), rng, size
    )


@paper.sampler(within=(-1, 1))
def step_gap(data: str, rng: Generator, size: int) -> NDArray[Any]:
    """How much more often one step from the positive part of x = π′ − π ends where xP > 0 than one
    from its negative part."""
    before, _ = pair = example(data)
    x = np.array(shift(pair), dtype=float)
    gains = x @ ranking.transition_matrix(before) > 0
    starts = [rng.choice(len(x), size, p=part / part.sum()) for part in (x.clip(0), (-x).clip(0))]
    positive, negative = (1.0 * gains[walk(before, start, 1, rng)] for start in starts)
    return np.asarray(positive - negative)


@paper.exact(within=(0, 2))
def drawn_move(graph: str, m: int, d: int, L: int, rho: Fraction) -> Fraction:
    """The largest ‖π′ − π‖₁ over those of 100 Bradley-Terry draws that have τ₁ ≤ ρ, and all their
    neighbours. It is 0 if none has."""
    rng = np.random.default_rng(0)
    drawn = (draw(graph, m, d, L, rng) for _ in range(100))
    allowed = [data for data in drawn if exact.ergodicity_coefficient(data) <= rho]
    if not allowed:
        return Fraction(0)
    worst = max(allowed, key=lambda data: ranking.largest_change(data, "l1").size)
    return exact.largest_change(worst, "l1")
