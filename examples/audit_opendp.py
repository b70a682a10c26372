"""Audit two of OpenDP's mechanisms at the loss that their own privacy maps state.

Needs the `libraries` extra. Run this file, or:

    verify audit examples/audit_opendp.py:laplace --epsilon 1 --pairs '[[0, 1]]' --draws 20000

OpenDP draws from the operating system, so no seed repeats its results.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import opendp.prelude as dp

from verify import audit

SCORES = [0, 0, 0, 0]


@cache
def laplace_measurement() -> Any:
    dp.enable_features("contrib")
    space = dp.atom_domain(T=float, nan=False), dp.absolute_distance(T=float)
    return dp.m.make_laplace(*space, scale=1.0)


@cache
def top_two_measurement() -> Any:
    dp.enable_features("contrib")
    space = dp.vector_domain(dp.atom_domain(T=int)), dp.linf_distance(T=int)
    return dp.m.make_noisy_top_k(*space, dp.max_divergence(), k=2, scale=4.0)


def laplace(x: float) -> float:
    return float(laplace_measurement()(float(x)))


def top_two(scores: Sequence[int]) -> list[int]:
    return list(top_two_measurement()([int(score) for score in scores]))


def main(draws: int = 50_000) -> None:
    print(audit(laplace, pairs=[(0, 1)], epsilon=laplace_measurement().map(1.0), draws=draws))
    stated = top_two_measurement().map(1)
    print(audit(top_two, base=SCORES, neighbours="every", epsilon=stated, draws=draws))


if __name__ == "__main__":
    main()
