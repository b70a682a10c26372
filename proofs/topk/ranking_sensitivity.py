"""Theorem 3.5's sensitivity: one changed comparison moves π by at most 2/(dL(1 − ρ)).

The supplement goes from the move of P to this in one line. The steps between are the usual
perturbation argument: x = π′ − π sums to zero and equals xP + π′(P′ − P), and P shrinks such an x.
"""

from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from numpy.random import Generator
from numpy.typing import NDArray

from verify import InputError
from verify.models import ranking
from verify.models.ranking import exact

from . import paper
from .ranking_data import data_sets, draw, gap_of_long_walks, length, shift, walk, worst_pair

paper.define("ranking_sensitivity(d, L, rho) = 2/(d*L*(1 - rho))")

DOMAIN = "m, d, L integer; m >= 2; d >= 1; L >= 1; 0 <= rho < 1"
GRAPHS = [
    {"graph": "complete", "m": 2, "d": 2, "L": 2, "rho": 0.5},
    {"graph": "complete", "m": 3, "d": 2, "L": 2, "rho": 0.5},
    {"graph": "star", "m": 4, "d": 3, "L": 3, "rho": 0.8},
    {"graph": "complete", "m": 6, "d": 5, "L": 8, "rho": 0.7},
]
DATA = (
    "The data are every possible set on the graphs with up to four items, and five Bradley-Terry "
    "draws on the others, each with all its neighbours."
)


@paper.exact(within=(0, 2))
def law_move(graph: str, m: int, d: int, L: int, rho: Fraction) -> Fraction:
    """The largest ‖π′ − π‖₁, over test data with τ₁ ≤ ρ and all their neighbours."""
    return length(shift(worst_pair("l1", graph, m, d, L, rho)), "l1")


@paper.exact(within=(0, 1))
def score_move(graph: str, m: int, d: int, L: int, rho: Fraction) -> Fraction:
    """The largest change of one entry of π, over test data with τ₁ ≤ ρ and all their neighbours."""
    return length(shift(worst_pair("sup", graph, m, d, L, rho)), "sup")


@paper.sampler(within=(-1, 1))
def law_gap(
    graph: str, m: int, d: int, L: int, rho: float, rng: Generator, size: int
) -> NDArray[Any]:
    """How much more often a long walk ends at an item that gains, once the comparison changes."""
    pair = worst_pair("l1", graph, m, d, L, rho)
    return gap_of_long_walks(pair, np.array(shift(pair)) > 0, rng, size)


@paper.sampler(within=(-1, 1))
def score_gap(
    graph: str, m: int, d: int, L: int, rho: float, rng: Generator, size: int
) -> NDArray[Any]:
    """How much more or less often a long walk ends at the item that moves most."""
    pair = worst_pair("sup", graph, m, d, L, rho)
    x = np.array(shift(pair), dtype=float)
    return gap_of_long_walks(pair, np.sign(x) * (np.arange(m) == np.abs(x).argmax()), rng, size)


@paper.exact(within=(0, 1))
def shrinkage(graph: str, m: int, d: int, L: int, rho: Fraction) -> Fraction:
    """‖xP‖₁ / ‖x‖₁ for x = π′ − π, on the neighbours that move π most."""
    x, moved = before_and_after_one_step(graph, m, d, L, rho)
    return length(moved, "l1") / length(x, "l1")


def before_and_after_one_step(
    graph: str, m: int, d: int, L: int, rho: Fraction | float
) -> tuple[list[Fraction], list[Fraction]]:
    pair = worst_pair("l1", graph, m, d, L, rho)
    x = shift(pair)
    return x, list(np.array(x) @ np.array(exact.transition_matrix(pair[0])))


@paper.sampler(within=(-1, 1))
def step_gap(
    graph: str, m: int, d: int, L: int, rho: float, rng: Generator, size: int
) -> NDArray[Any]:
    """How much more often one step from x's positive part ends where xP > 0 than one from its
    negative part."""
    data, _ = worst_pair("l1", graph, m, d, L, rho)
    x, moved = np.array(before_and_after_one_step(graph, m, d, L, rho), dtype=float)
    starts = [rng.choice(m, size, p=part / part.sum()) for part in (x.clip(0), (-x).clip(0))]
    positive, negative = (1.0 * (moved > 0)[walk(data, start, 1, rng)] for start in starts)
    return np.asarray(positive - negative)


@paper.sampler(within=(0, 2))
def drawn_law_move(graph: str, m: int, d: int, L: int, rho: float, rng: Generator) -> float:
    """The largest ‖π′ − π‖₁ over all neighbours of fresh Bradley-Terry data with τ₁ ≤ ρ."""
    for _ in range(100):
        data = draw(graph, m, d, L, rng)
        if ranking.ergodicity_coefficient(data) <= rho:
            return ranking.largest_change(data, "l1").size
    raise InputError(f"None of 100 draws on this graph has τ₁ ≤ {rho}. Raise rho.")


@paper.formula
def two_item_ratio(d: Any, L: Any) -> Any:
    """‖π′ − π‖₁ (1 − τ₁) on two items, with π solved from the balance equation."""
    wins, p = sympy.symbols("wins p", real=True)

    def law_and_tau(wins: Any) -> tuple[Any, Any]:
        forth, back = wins / (d * L), (L - wins) / (d * L)
        [first] = sympy.solve(p * forth - (1 - p) * back, p)
        difference = (sympy.Matrix([1 - forth, forth]) - sympy.Matrix([back, 1 - back])).expand()
        return sympy.Matrix([first, 1 - first]), sum(map(abs, difference)) / 2

    (law, tau), (other, _) = law_and_tau(wins), law_and_tau(wins + 1)
    return sum(map(abs, (other - law).expand())) * (1 - tau)


@paper.exact(within=(0, 1))
def cycle_tau(m: int, d: int, L: int) -> Fraction:
    """The least τ₁ over test data on a cycle."""
    return min(map(exact.ergodicity_coefficient, data_sets("cycle", m, d, L)))


paper.claim(
    "topk.ranking.contraction",
    "shrinkage(graph, m, d, L, rho) <= rho",
    given=DOMAIN,
    at=GRAPHS,
    measured_by="E[step_gap(graph, m, d, L, rho)]",
    title="One step of the walk shrinks π′ − π by the factor ρ",
    where="Theorem 3.5, a step that the proof leaves implicit",
    note=DATA,
    draws=40_000,
)

paper.claim(
    "topk.ranking.perturbation",
    "x <= ranking_sensitivity(d, L, rho)",
    given="d >= 1; L >= 1; 0 <= rho < 1; x >= 0; x <= rho*x + 2/(d*L)",
    uses=["topk.ranking.matrix", "topk.ranking.contraction"],
    title="A move x of at most ρx + 2/(dL) is at most 2/(dL(1 − ρ))",
    where="Theorem 3.5, a step that the proof leaves implicit",
)

paper.claim(
    "topk.ranking.sensitivity",
    "law_move(graph, m, d, L, rho) <= ranking_sensitivity(d, L, rho)",
    given=DOMAIN,
    at=GRAPHS,
    measured_by="2*E[law_gap(graph, m, d, L, rho)]",
    uses=["topk.ranking.perturbation"],
    title="One changed comparison moves the stationary law by at most 2/(dL(1 − ρ))",
    where="Theorem 3.5",
    note=f"This is checked in ℓ₁, which bounds the sup norm that Algorithm 1 needs. {DATA}",
    draws=40_000,
)

paper.claim(
    "topk.ranking.sensitivity.drawn",
    "P(drawn_law_move(graph, m, d, L, rho) > ranking_sensitivity(d, L, rho)) <= 0.1",
    given=DOMAIN,
    at={"graph": "random", "m": 12, "d": 11, "L": 20, "rho": 0.9},
    uses=["topk.ranking.sensitivity"],
    title="Fresh Bradley-Terry data on a random graph keep within the sensitivity",
    where="Theorem 3.5",
    note="The theorem makes this chance 0. Draws can only show that it is small, and how far the "
    "threshold can fall before it is not.",
    draws=400,
)

paper.claim(
    "topk.ranking.sharp",
    "two_item_ratio(d, L) == 2/(d*L)",
    given="d >= 1; L >= 1",
    title="On two items the ℓ₁ move equals the sensitivity, with ρ = τ₁",
    where="Theorem 3.5; not in the paper",
)

paper.claim(
    "topk.ranking.half",
    "score_move(graph, m, d, L, rho) <= ranking_sensitivity(d, L, rho)/2",
    given=DOMAIN,
    at=GRAPHS,
    measured_by="E[score_gap(graph, m, d, L, rho)]",
    uses=["topk.ranking.sensitivity"],
    title="In the sup norm, half of the sensitivity suffices",
    where="Theorem 3.5, sharpened",
    note=f"π′ − π sums to zero, so no entry exceeds half of its ℓ₁ norm. {DATA}",
    draws=40_000,
)

paper.claim(
    "topk.ranking.diameter",
    "cycle_tau(m, d, L) == 1",
    given="m, d, L integer; m >= 6; d >= 2; L >= 1",
    at=[{"m": 6, "d": 2, "L": 1}, {"m": 9, "d": 4, "L": 20}],
    title="On a cycle of six or more items τ₁ is 1, so no ρ < 1 exists",
    where="Theorem 3.5's assumption",
    note="In any graph, two items three edges apart have rows of P that do not overlap. The "
    "theorem is not false on such graphs: it says nothing about them.",
)
