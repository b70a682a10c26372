"""Theorem 3.5, end to end: Algorithm 1 on −π, with Theorem 2.2's scale, is (ε, δ)-private."""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from numpy.random import Generator
from numpy.typing import NDArray

from verify.models import ranking, topk

from . import paper, ranking_sensitivity  # noqa: F401
from .ranking_data import edges, worst_pair


@paper.exact(within=(0, None))
def ranking_epsilon(
    graph: str, m: int, d: int, L: int, rho: Fraction, k: int, scale: Fraction, delta: Fraction
) -> arb:
    """The least ε that the released set and scores meet at δ, where a score moves most."""
    laws = map(ranking.exact.stationary_law, worst_pair("sup", graph, m, d, L, rho))
    x, x2 = ([-score for score in law] for law in laws)
    return topk.privacy_epsilon(x, x2, k, scale, delta, "fresh-values")


def neighbouring_wins(graph: str, m: int, d: int, L: int, rho: float) -> list[tuple[Any, Any]]:
    data, other = worst_pair("sup", graph, m, d, L, rho)
    return [(data.wins, other.wins)]


@paper.mechanism(pairs=neighbouring_wins, delta="delta")
def audited_ranking_epsilon(
    wins: NDArray[Any],
    graph: str,
    m: int,
    d: int,
    L: int,
    rho: float,
    k: int,
    scale: float,
    delta: float,
    rng: Generator,
    size: int,
) -> NDArray[Any]:
    """The same ε, as the auditor finds it in runs from the comparisons to the release."""
    law = ranking.stationary_law(ranking.Comparisons(m, edges(graph, m), wins, L, d))
    indices, values = topk.release(-law, k, scale, rng, size, "fresh-values")
    assert values is not None
    # The theorem is about real numbers, so drop the last bits, where floats leak on their own.
    return np.hstack([indices, np.round(values / scale, 6)])


paper.claim(
    "topk.ranking.private",
    "ranking_epsilon(graph, m, d, L, rho, k, lambda, delta) <= eps",
    given="m, d, L, k integer; 1 <= k < m <= 6; d >= m - 1; L >= 1; 1 - 1/d <= rho < 1;"
    "0 < eps <= 0.2; 0 < delta <= 0.05;"
    "lambda = ceil(100*approx_scale(ranking_sensitivity(d, L, rho), k, m, eps, delta))/100",
    at=[
        {"graph": "complete", "m": 2, "d": 1, "L": 5, "rho": 0, "k": 1, "eps": 0.2, "delta": 1e-4},
        {
            "graph": "complete",
            "m": 6,
            "d": 5,
            "L": 8,
            "rho": 0.8,
            "k": 2,
            "eps": 0.2,
            "delta": 1e-6,
        },
    ],
    measured_by="audited_ranking_epsilon(graph, m, d, L, rho, k, lambda, delta)",
    uses=["topk.ranking.sensitivity", "topk.approx"],
    theorem="Theorem 3.5, privacy",
    caveat="reconstruction",
    title="The private ranking is (ε, δ)-private",
    where="Theorem 3.5",
    note="It has no proof here, since the scores are released too, and Theorem 2.2 with the values "
    "is only supported. "
    "That the private ranking runs Algorithm 1 on −π is inferred. The scale is rounded up to "
    "two decimals, which keeps the computation exact. The data are every possible set on two "
    "items, and five Bradley-Terry draws on six, each with all its neighbours.",
    unchecked="More than six items, and graphs that are not complete. On a complete one, τ₁ is at "
    "most 1 − 1/d whatever the data.",
    draws=20_000,
)
