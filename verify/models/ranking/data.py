"""Pairwise comparisons on a graph, and Bradley-Terry draws of them."""

from __future__ import annotations

import copy
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verify.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]


class Comparisons:
    """On edge `e = (i, j)`, item `j` won `wins[e]` of the `totals[e]` comparisons.

    `totals` is the paper's L, one number or one for each edge. `d` divides every transition
    probability; it is at least the largest degree, which is its default.
    """

    def __init__(
        self, items: int, edges: ArrayLike, wins: ArrayLike, totals: ArrayLike, d: int | None = None
    ) -> None:
        self.items = items
        self.edges = _checked_edges(items, edges)
        self.wins = _per_edge("wins", wins, len(self.edges))
        self.totals = _checked_totals(totals, len(self.edges))
        wrong = np.flatnonzero((self.wins < 0) | (self.wins > self.totals))
        if wrong.size:
            edge = wrong[0]
            raise InputError(
                f"Edge {edge} has {self.wins[edge]} wins in {self.totals[edge]} comparisons. "
                "Wins must lie between 0 and the number of comparisons."
            )
        degree = int(np.bincount(self.edges.ravel()).max())
        if d is not None and d < degree:
            raise InputError(
                f"d = {d} is below the largest degree, so P could have a negative diagonal. "
                f"Use d >= {degree}."
            )
        self.d = degree if d is None else d

    def neighbours(self) -> tuple[Integers, Integers]:
        """The `edge` and `step` of every way to change one comparison, as two arrays."""
        up, down = np.flatnonzero(self.wins < self.totals), np.flatnonzero(self.wins > 0)
        return np.concatenate([up, down]), np.repeat([1, -1], [up.size, down.size])

    def changed(self, edge: int, step: int) -> Comparisons:
        """The neighbouring data, in which `wins[edge]` has moved by `step`, 1 or -1."""
        if step not in (1, -1) or not 0 <= self.wins[edge] + step <= self.totals[edge]:
            raise InputError(
                f"Edge {edge} has {self.wins[edge]} wins in {self.totals[edge]} comparisons, and "
                f"one changed comparison cannot move that by {step}. Take a step of neighbours()."
            )
        other = copy.copy(self)
        other.wins = self.wins.copy()
        other.wins[edge] += step
        return other


def bradley_terry(
    strengths: ArrayLike,
    edges: ArrayLike,
    totals: ArrayLike,
    rng: np.random.Generator,
    d: int | None = None,
) -> Comparisons:
    """Independent comparisons, in which j beats i with probability w_j / (w_i + w_j)."""
    from scipy.special import expit  # Slow to import, and few callers come here.

    weights = np.asarray(strengths, dtype=float)
    if weights.ndim != 1 or not np.all(np.isfinite(weights) & (weights > 0)):
        raise InputError(f"Strengths are {weights}. Give one positive, finite number per item.")
    pairs = _checked_edges(weights.size, edges)
    counts = _checked_totals(totals, len(pairs))
    first, second = np.log(weights)[pairs.T]
    return Comparisons(weights.size, pairs, rng.binomial(counts, expit(second - first)), counts, d)


def _whole(name: str, values: ArrayLike) -> Integers:
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        real = array.astype(float)
        if not np.all(np.isfinite(real) & (real == np.round(real))):
            raise InputError(f"{name} is {array}. It must hold whole numbers.")
    return array.astype(np.int64)


def _per_edge(name: str, values: ArrayLike, count: int) -> Integers:
    array = _whole(name, values)
    if array.shape not in ((), (count,)):
        raise InputError(f"{name} has shape {array.shape}. Give one number, or one per edge.")
    return np.full(count, array, dtype=np.int64)


def _checked_totals(totals: ArrayLike, count: int) -> Integers:
    array = _per_edge("totals", totals, count)
    if array.min() < 1:
        raise InputError(f"An edge has {array.min()} comparisons. Each needs at least one.")
    return array


def _checked_edges(items: int, edges: ArrayLike) -> Integers:
    pairs = _whole("edges", edges)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not pairs.size:
        raise InputError(f"edges has shape {pairs.shape}. Give at least one pair (i, j).")
    low, high = pairs.min(axis=1), pairs.max(axis=1)
    wrong = np.flatnonzero((low < 0) | (high >= items) | (low == high))
    if wrong.size:
        raise InputError(
            f"Edge {pairs[wrong[0]].tolist()} must join two different items from 0 to {items - 1}."
        )
    keys = np.sort(low * items + high)
    repeated = keys[1:][keys[1:] == keys[:-1]]
    if repeated.size:
        raise InputError(
            f"Edge {divmod(int(repeated[0]), items)} appears twice. List it once, with the sums."
        )
    return pairs
