"""Theorem 2.2 on one hard pair of inputs, at sizes that no listed family of sets can reach.

The pair starts from m tied values, and raises half of them by s while the others fall by s.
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


EPSILON = "least_epsilon(output, m, k, s, lambda, delta) <= eps"
AUDITED = "audited_epsilon(output, m, k, s, lambda, delta)"
ROUNDED_UP = """m, k integer; 1 <= k < m; s > 0; 0 < eps <= 0.2; 0 < delta <= 0.05;
    lambda = ceil(approx_scale(s, k, m, eps, delta))"""
SMALL = {"m": 2, "k": 1, "s": 1, "eps": 0.2, "delta": 0.0001}

paper.claim(
    "topk.approx.split-tie",
    EPSILON,
    given=ROUNDED_UP,
    at=[{**SMALL, "output": "set"}, {**SMALL, "output": "set", "m": 1000, "k": 332, "delta": 1e-6}],
    measured_by=AUDITED,
    quick=1,
    title="The least ε of the reported set, on a tie that is split in two",
    where="Beside Theorem 2.2",
    note="The scale is rounded up to a whole number, which keeps the computation exact.",
    figure=epsilon_against_k,
    draws=20_000,
)

paper.claim(
    "topk.approx.with-values",
    EPSILON,
    given=ROUNDED_UP,
    at=[
        {**SMALL, "output": "fresh-values"},
        {**SMALL, "output": "fresh-values", "m": 100, "k": 50},
    ],
    measured_by=AUDITED,
    quick=1,
    theorem="Theorem 2.2, with the values",
    title="Algorithm 1's whole output is (ε, δ)-private at the same scale",
    where="Theorem 2.2",
    note="The scale is rounded up to a whole number, which keeps the computation exact.",
    unchecked="""Other pairs of inputs. The printed proof covers the set alone, and spends nearly
    all of ε on it.""",
    draws=20_000,
)
