"""Theorem 3.5, first step: one changed comparison moves P by 2/(dL) in the row-sum norm.

Item j beat item i in w[i, j] comparisons. Off the edges w is 0, so any graph is some w. In the
neighbouring data w', one comparison that a won against b is won by b.
"""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from verify.models import ranking

from . import paper
from .ranking_data import draw, example, instance, walk


def transitions(P: str, w: str) -> str:
    return f"""{P}[i, j] == {w}[i, j]/(d*L) + ind(i == j)*(1 - sum({w}[i, l], l, 1, m)/(d*L))
    for i in 1..m for j in 1..m"""


WALK = f"m integer; a in 1..m; b in 1..m; a != b; d > 0; L > 0; {transitions('P', 'w')}"
NEIGHBOURS = f"""{WALK}; w'[i, j] = w[i, j] + ind(i == a)*ind(j == b) - ind(i == b)*ind(j == a);
    {transitions("P'", "w'")}"""
OF_NEIGHBOURS = ("m", "d", "L", "a", "b", "w", "P", "P'")
WHERE = "Proof of Theorem 3.5"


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


@paper.sampler(within=(-1, 1))
def row_gap(data: str, a: int, b: int, rng: Generator, size: int) -> NDArray[Any]:
    """How much more often one step from a than one from b ends where a's row is the larger."""
    comparisons, _ = example(data)
    rows = ranking.transition_matrix(comparisons).toarray()
    ends = (walk(comparisons, np.full(size, item - 1), 1, rng) for item in (a, b))
    first, second = (1.0 * (rows[a - 1] > rows[b - 1])[end] for end in ends)
    return np.asarray(first - second)


with paper.given(NEIGHBOURS):
    paper.claim(
        "topk.ranking.matrix.entries",
        "|P'[r, c] - P[r, c]| == (ind(r == a) + ind(r == b))*(ind(c == a) + ind(c == b))/(d*L)",
        given="r in 1..m; c in 1..m",
        title="Four entries of P change, each by 1/(dL)",
        where=WHERE,
    )

    paper.claim(
        "topk.ranking.matrix.rows",
        "sum(|P'[r, j] - P[r, j]|, j, 1, m) == 2/(d*L)*ind(r == a or r == b)",
        given="r in 1..m",
        by="topk.ranking.matrix.entries with c = j for j in 1..m",
        uses="topk.ranking.matrix.entries",
        title="Two rows of P change, each by 2/(dL)",
        where=WHERE,
    )

    paper.claim(
        "topk.ranking.matrix",
        "max(sum(|P'[i, j] - P[i, j]|, j, 1, m) for i in 1..m) == 2/(d*L)",
        at=[
            instance("triangle", *OF_NEIGHBOURS) | {"graph": "complete"},
            instance("ring", *OF_NEIGHBOURS) | {"graph": "cycle"},
        ],
        measured_by="E[drawn_matrix_move(graph, m, d, L)]",
        by=[
            "topk.ranking.matrix.rows with r = i for i in 1..m",
            "sum(|P'[a, j] - P[a, j]|, j, 1, m) == 2/(d*L)",
            "sum(|P'[i, j] - P[i, j]|, j, 1, m) <= 2/(d*L) for i in 1..m",
        ],
        uses="topk.ranking.matrix.rows",
        title="One changed comparison moves the transition matrix by 2/(dL)",
        where=WHERE,
        draws=5_000,
    )

paper.claim(
    "topk.ranking.diameter",
    "sum(|P[a, l] - P[b, l]|, l, 1, m)/2 == 1",
    given=f"""{WALK}; P[a, l] >= 0 for l in 1..m; P[b, l] >= 0 for l in 1..m;
    w[a, b] == 0; w[b, a] == 0; w[a, l]*w[b, l] == 0 for l in 1..m""",
    at=instance("ring", "data", "m", "d", "L", "w", "P") | {"a": 1, "b": 4},
    measured_by="E[row_gap(data, a, b)]",
    by=[
        "sum(P[a, l], l, 1, m) == 1",
        "sum(P[b, l], l, 1, m) == 1",
        "P[a, l]*P[b, l] == 0 for l in 1..m",
        "|P[a, l] - P[b, l]| == P[a, l] + P[b, l] for l in 1..m",
    ],
    title="Two items three edges apart make τ₁ equal to 1, so no ρ < 1 exists",
    where="Beside Theorem 3.5",
    note="""It is enough that a and b never met, and that no item beat both. The theorem is not
    false on such graphs: it says nothing about them.""",
    draws=20_000,
)
