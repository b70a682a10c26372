"""Theorem 2.2: noise of scale 8 s sqrt(k log(m/delta))/eps gives (eps, delta)-privacy.

The instances start from m tied values, and raise half of them by s while the others fall by s.
"""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from numpy.random import Generator
from numpy.typing import NDArray

from verify import Figure, Series
from verify.models import topk

from . import paper


def split_tie(m: int, s: Any) -> list[tuple[list[Any], list[Any]]]:
    return [([0 * s] * m, [s if item < m // 2 else -s for item in range(m)])]


@paper.exact(within=(0, None))
def least_epsilon(
    output: str, m: int, k: int, s: Fraction, scale: Fraction, delta: Fraction
) -> arb:
    """The least ε for which (ε, δ)-privacy holds on a tie and the same tie split in two."""
    [(x, x2)] = split_tie(m, s)
    return topk.privacy_epsilon(x, x2, k, scale, delta, output)


@paper.mechanism(pairs=split_tie, delta="delta")
def audited_epsilon(
    x: list[float],
    output: str,
    m: int,
    k: int,
    s: float,
    scale: float,
    delta: float,
    rng: Generator,
    size: int,
) -> NDArray[Any]:
    """The same ε, as the auditor finds it in the votes that a run's items cast for the split."""
    indices, values = topk.release(x, k, scale, rng, size, output)
    sides = np.where(indices < m // 2, 1, -1)
    votes = [sides] if values is None else [sides, sides * np.sign(values)]
    return np.column_stack([vote.sum(axis=1) for vote in votes])


def epsilon_against_k() -> Figure:
    m, delta, eps, sizes = 200, 1e-6, 0.2, [1, 3, 10, 30, 100]
    [(x, x2)] = split_tie(m, 1)
    scales = [round(8 * np.sqrt(k * np.log(m / delta)) / eps) for k in sizes]
    found = [
        float(topk.privacy_epsilon(x, x2, k, scale, delta))
        for k, scale in zip(sizes, scales, strict=True)
    ]
    return Figure(
        "What Theorem 2.2's scale promises, and what one hard pair shows",
        "k",
        "ε",
        [
            Series("Theorem 2.2", [*sizes], [eps] * len(sizes), "dashed"),
            Series("exact, for the set on the split tie", [*sizes], found),
        ],
        caption=f"m = {m} and δ = {delta:g}. One pair bounds the worst case from below only, so "
        "the room between the curves does not show that a smaller scale is safe.",
        log_x=True,
        log_y=True,
    )


paper.claim(
    "topk.approx",
    "least_epsilon(output, m, k, s, lambda, delta) <= eps",
    given="m, k integer; 1 <= k < m; s > 0; 0 < eps <= 0.2; 0 < delta <= 0.05;"
    "lambda = ceil(approx_scale(s, k, m, eps, delta))",
    at=[
        {"output": output, "m": m, "k": k, "s": 1, "eps": 0.2, "delta": delta}
        for output, m, k, delta in [
            ("set", 2, 1, 0.0001),
            ("fresh-values", 2, 1, 0.0001),
            ("fresh-values", 100, 50, 0.0001),
            ("set", 1000, 332, 1e-6),
        ]
    ],
    measured_by="audited_epsilon(output, m, k, s, lambda, delta)",
    uses=["topk.cdf-ratio", "topk.close-vectors"],
    quick=2,
    title="The mechanism is (ε, δ)-private at scale 8s√(k log(m/δ))/ε",
    where="Theorem 2.2",
    note="The scale is rounded up to a whole number, which keeps the computation exact.",
    unchecked="The main text's reduction of the theorem to Lemmas 4.3 and 4.4 is not checked.",
    figure=epsilon_against_k,
    draws=20_000,
)

paper.claim(
    "topk.approx.crossover",
    "approx_scale(s, k, m, eps, delta) >= 2*k*s/eps",
    given="s > 0; eps > 0; m >= 2; 0 < delta <= 0.05; 1 <= k <= 16*log(m/delta)",
    title="Up to k = 16 log(m/δ), Theorem 2.1 asks for less noise than Theorem 2.2",
    where="Theorems 2.1 and 2.2",
)
