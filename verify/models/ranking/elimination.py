"""Gaussian elimination on I - P that never subtracts (Grassmann, Taksar and Heyman), in blocks.

Each pivot is a sum of the chances of leaving a state, not one minus the chance of staying. So
every result is accurate relative to its own size, however slowly the walk mixes.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular

from verify.errors import InputError
from verify.models.ranking.data import Floats, Integers

# The most items for which a few dense matrices are held: 200 MB each.
DENSE_LIMIT = 5000

_BLOCK = 64
_SMALLEST_PIVOT = 1e-290
# Rounding errors grow with the time to reach the root, so a light root is replaced.
_LIGHT_ROOT = 1e-2


@dataclass(frozen=True)
class Elimination:
    """The LU factors of I - P with the states in `order`, whose last is the root."""

    order: Integers
    factors: Floats
    law: Floats

    def visits(self) -> Floats:
        """The expected visits to state b from state a before the root is reached, at [a, b]."""
        others = self.order[:-1]
        inner = self.factors[:-1, :-1]
        work, _ = lapack.dgetri_lwork(len(inner))
        inverse, _ = lapack.dgetri(inner, np.arange(len(inner)), lwork=int(work))
        visits = np.zeros_like(self.factors)
        visits[np.ix_(others, others)] = inverse
        return visits


def eliminate(rates: sparse.csr_array, closed: Integers) -> Elimination:
    """Factorise the walk with these off-diagonal `rates`, whose one closed class is `closed`."""
    lead = (rates.sum(axis=0) - rates.sum(axis=1))[closed]
    root = int(closed[lead.argmax()])
    found = _eliminate_towards(rates, root)
    if found.law[root] < _LIGHT_ROOT * found.law.max():
        found = _eliminate_towards(rates, int(found.law.argmax()))
    if found.factors.diagonal()[:-1].min() <= _SMALLEST_PIVOT:
        raise InputError(
            "The walk crosses between two groups of items with a chance below "
            f"{_SMALLEST_PIVOT:g}, which floats cannot hold. Add comparisons between distant items."
        )
    return found


def _eliminate_towards(rates: sparse.csr_array, root: int) -> Elimination:
    size = rates.shape[0]
    order = np.arange(size, dtype=np.int64)
    order[[root, -1]] = order[[-1, root]]
    flows = rates.toarray()
    flows[[root, -1]] = flows[[-1, root]]
    flows[:, [root, -1]] = flows[:, [-1, root]]
    for start in range(0, size - 1, _BLOCK):
        _eliminate_block(flows, start, min(start + _BLOCK, size - 1))
    law = np.zeros(size)
    law[-1] = 1
    for state in range(size - 2, -1, -1):
        law[state] = law[state + 1 :] @ flows[state + 1 :, state]
        if law[state] > 1:
            law /= law[state]
    return Elimination(order, np.negative(flows, out=flows), law[order] / law.sum())


def _eliminate_block(flows: Floats, start: int, end: int) -> None:
    """Reroute the flow through states `start` to `end`, leaving minus their LU factors in place."""
    own, rest = slice(start, end), slice(end, None)
    block = np.column_stack([flows[own, own], flows[own, rest].sum(axis=1)])
    for k in range(end - start):
        onward, inward = block[k, k + 1 :], block[k + 1 :, k]
        pivot = max(onward.sum(), _SMALLEST_PIVOT)
        inward /= pivot
        block[k + 1 :, k + 1 :] += inward[:, None] * onward
        block[k, k] = -pivot
    flows[own, own] = block[:, :-1]
    factors = -block[:, :-1]
    flows[own, rest] = solve_triangular(
        factors, flows[own, rest], lower=True, unit_diagonal=True, check_finite=False
    )
    flows[rest, own] = solve_triangular(factors, flows[rest, own].T, "T", check_finite=False).T
    flows[rest, rest] += flows[rest, own] @ flows[own, rest]
