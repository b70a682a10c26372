"""Theorem 3.5, first step: one changed comparison moves P by 2/(dL) in the row-sum norm."""

from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from numpy.random import Generator
from numpy.typing import NDArray

from verify.models import ranking
from verify.models.ranking import exact

from . import paper
from .ranking_data import data_sets, draw, neighbours


@paper.formula
def matrix_move(d: Any, L: Any) -> Any:
    """‖P′ − P‖∞ when j's wins over i rise by one. Only the rows of i and j hold those wins. Their
    entries for all other items are a/d and b/d in sum."""
    wins, a, b = sympy.symbols("wins a b", real=True)

    def rows(wins: Any) -> list[list[Any]]:
        y_ij, y_ji = wins / L, (L - wins) / L
        return [
            [1 - (y_ij + a) / d, y_ij / d, a / d],
            [y_ji / d, 1 - (y_ji + b) / d, b / d],
        ]

    change = (sympy.Matrix(rows(wins + 1)) - sympy.Matrix(rows(wins))).expand()
    return sympy.Max(*(sum(map(abs, row)) for row in change.tolist()))


@paper.exact(within=(0, 2))
def real_matrix_move(graph: str, m: int, d: int, L: int) -> Fraction:
    """The largest ‖P′ − P‖∞ between whole matrices, over test data and all their neighbours."""
    pairs = [(data, other) for data in data_sets(graph, m, d, L) for other in neighbours(data)]
    changes = [
        np.diff(np.array([*map(exact.transition_matrix, pair)]), axis=0)[0] for pair in pairs
    ]
    return Fraction(max(np.abs(change).sum(axis=1).max() for change in changes))


@paper.sampler(within=(0, "2/d"))
def drawn_matrix_move(
    graph: str, m: int, d: int, L: int, rng: Generator, size: int
) -> NDArray[Any]:
    """‖P′ − P‖∞ for fresh Bradley-Terry data, with a random comparison reversed."""
    data = draw(graph, m, d, L, rng, copies=size)
    per_copy, wins = len(data.edges) // size, data.wins.copy()
    edge = per_copy * np.arange(size) + rng.integers(per_copy, size=size)
    wins[edge] += np.where(rng.integers(L, size=size) < wins[edge], -1, 1)
    other = ranking.Comparisons(data.items, data.edges, wins, L, d)
    change = ranking.transition_matrix(other) - ranking.transition_matrix(data)
    return np.asarray(abs(change).sum(axis=1).reshape(size, m).max(axis=1))


paper.claim(
    "topk.ranking.matrix",
    "matrix_move(d, L) == 2/(d*L)",
    given="d, L integer; d >= 1; L >= 1",
    at=[
        {"graph": "complete", "m": 3, "d": 2, "L": 2},
        {"graph": "cycle", "m": 6, "d": 3, "L": 5},
    ],
    measured_by=["real_matrix_move(graph, m, d, L)", "E[drawn_matrix_move(graph, m, d, L)]"],
    title="One changed comparison moves the transition matrix by 2/(dL)",
    where="Proof of Theorem 3.5",
    draws=20_000,
)
