"""The quantities of Theorem 3.5, measured by running the walk, and on fresh comparisons."""

from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from verify import InputError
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


@cache
def closest_call(graph: str, m: int, d: int, L: int) -> ranking.Comparisons:
    """Of 100 Bradley-Terry draws, the one whose largest move times 1 − τ₁ is the largest."""
    rng = np.random.default_rng(0)
    drawn = [draw(graph, m, d, L, rng) for _ in range(100)]
    room = [(1 - ranking.ergodicity_coefficient(data), data) for data in drawn]
    calls = [
        (gap * ranking.largest_change(data, "l1").size, data) for gap, data in room if gap > 1e-9
    ]
    if not calls:
        raise InputError("None of 100 draws on this graph has τ₁ < 1. Choose a denser graph.")
    return max(calls, key=lambda call: call[0])[1]


@paper.exact(within=(0, 2))
def drawn_move(graph: str, m: int, d: int, L: int) -> Fraction:
    """The largest ‖π′ − π‖₁ over all neighbours of the closest call among 100 draws."""
    return exact.largest_change(closest_call(graph, m, d, L), "l1")


@paper.exact(within=(0, 1))
def drawn_tau(graph: str, m: int, d: int, L: int) -> Fraction:
    """τ₁ of that draw."""
    return exact.ergodicity_coefficient(closest_call(graph, m, d, L))
