"""The largest move of the stationary law when one comparison changes.

Giving j one more win over i adds δ·u·vᵀ to P, with δ = 1/(dL), u = e_i + e_j and v = e_j - e_i.
That has rank one, so with w the solution of w(I - P) = v that sums to zero,

    π' - π = δ (π·u) w / (1 - δ w·u).

One factorisation gives every w. Where the walk mixes so slowly that rounding blurs this formula,
the changes that may be the largest are solved afresh.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from verify.errors import InputError
from verify.models.ranking.chain import arcs, moves, only_closed_class
from verify.models.ranking.data import Comparisons, Floats, Integers
from verify.models.ranking.elimination import DENSE_LIMIT, Elimination, eliminate
from verify.models.ranking.stationary import stationary_law

Norm: TypeAlias = Literal["sup", "l1"]

_ROUNDING = 64 * float(np.finfo(float).eps)
_TOLERANCE = 1e-6
_CHUNK_ENTRIES = 2**16


@dataclass(frozen=True)
class Change:
    """`data.changed(edge, step)` moves the stationary law by `size`."""

    size: float
    edge: int
    step: int


def check_norm(norm: str) -> None:
    if norm not in ("sup", "l1"):
        raise InputError(f"The norm {norm!r} is unknown. Use 'sup' or 'l1'.")


def largest_change(data: Comparisons, norm: Norm = "sup") -> Change:
    """The changed comparison that moves π furthest, to within one part in a million.

    Raises `InputError` if π is not unique. A change between two items that score 0 leaves π
    stationary, and counts as no move; see `splitting_changes`.
    """
    check_norm(norm)
    if data.items > DENSE_LIMIT:
        raise InputError(
            f"The largest change needs a dense matrix, and {data.items:,} items are too many. "
            f"It is computed for up to {DENSE_LIMIT:,}."
        )
    rates = moves(data)
    closed = only_closed_class(rates)
    edges, steps = data.neighbours()
    matters = np.isin(data.edges[edges], closed).any(axis=1)
    edges, steps = edges[matters], steps[matters]
    solved = eliminate(rates, closed)
    floors, ceilings = _enclosures(data, solved, edges, steps, norm)
    best = Change(-1.0, 0, 0)
    for index in np.argsort(-ceilings, kind="stable"):
        if ceilings[index] <= best.size * (1 + _TOLERANCE):
            break
        edge, step = int(edges[index]), int(steps[index])
        if ceilings[index] <= floors[index] * (1 + _TOLERANCE):
            size = float(floors[index] + ceilings[index]) / 2
        else:
            size = float(_norms(stationary_law(data.changed(edge, step)) - solved.law, norm))
        if size > best.size:
            best = Change(size, edge, step)
    return best


def _norms(vectors: Floats, norm: Norm) -> Floats:
    sizes: Floats = np.abs(vectors).max(axis=-1) if norm == "sup" else np.abs(vectors).sum(axis=-1)
    return sizes


@np.errstate(all="ignore")
def _enclosures(
    data: Comparisons, solved: Elimination, edges: Integers, steps: Integers, norm: Norm
) -> tuple[Floats, Floats]:
    """Bounds on each size, allowing for rounding. They are close where it may be the largest."""
    i, j = data.edges[edges].T
    delta = steps / data.totals[edges] / data.d
    mass = solved.law[i] + solved.law[j]
    rows = solved.visits()
    times = rows.sum(axis=1)
    blur = _ROUNDING * (times[i] + times[j])
    divisor_blur = np.abs(delta) * (
        _ROUNDING * (rows[i, i] + rows[i, j] + rows[j, i] + rows[j, j]) + blur * mass
    )
    rows -= np.outer(times, solved.law)  # Now w = rows[j] - rows[i].
    divisor = 1 - delta * (rows[j, i] + rows[j, j] - rows[i, i] - rows[i, j])
    least_divisor = divisor - divisor_blur - _ROUNDING
    most_gain = np.where(least_divisor > 0, np.abs(delta) * mass / least_divisor, np.inf)
    least_gain = np.abs(delta) * mass / np.abs(divisor + divisor_blur + _ROUNDING)

    # The triangle inequality through a typical row rules out most edges without forming their w.
    reach = _norms(rows - solved.law @ rows, norm)
    ceilings: Floats = most_gain * (reach[i] + reach[j] + blur)
    ceilings[np.isnan(ceilings)] = np.inf
    floors = np.zeros_like(ceilings)
    order = np.argsort(-ceilings)
    floor, chunk = 0.0, max(1, _CHUNK_ENTRIES // data.items)
    for start in range(0, len(order), chunk):
        some = order[start : start + chunk]
        if ceilings[some[0]] < floor:
            break
        sizes = _norms(rows[j[some]] - rows[i[some]], norm)
        ceilings[some] = np.fmin(ceilings[some], most_gain[some] * (sizes + blur[some]))
        floors[some] = np.fmax(least_gain[some] * (sizes - blur[some]), 0)
        floor = max(floor, floors[some].max())
    return floors, ceilings


def splitting_changes(data: Comparisons) -> list[tuple[int, int]]:
    """The `(edge, step)` of each changed comparison after which π is no longer unique.

    Such a change takes away the one loss by which an item that scores 0 leads to the closed class.
    """
    rates = moves(data)
    closed = only_closed_class(rates)
    if closed.size == data.items:
        return []
    depth = dijkstra(rates.T, indices=closed, unweighted=True, min_only=True)
    loser, winner, results, _ = arcs(data)
    # A loss to an item that is no further from the closed class is a way there of its own.
    way = (results > 0) & (depth[winner] <= depth[loser])
    lone = way & (np.bincount(loser[way], minlength=data.items)[loser] == 1)
    found = []
    for arc in np.flatnonzero(lone & (results == 1) & (depth[winner] > 0)):
        if not _leads_to(rates, loser[arc], closed[0], without=winner[arc]):
            backwards, edge = divmod(int(arc), len(data.edges))
            found.append((edge, 1 if backwards else -1))
    return sorted(found)


def _leads_to(rates: sparse.csr_array, start: int, goal: int, without: int) -> bool:
    """Whether `start` reaches `goal` once its arc to `without` is gone."""
    cut = rates.copy()
    targets = cut.indices[cut.indptr[start] : cut.indptr[start + 1]]
    targets[targets == without] = start
    return goal in breadth_first_order(cut, start, return_predecessors=False)
