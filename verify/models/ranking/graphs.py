"""Comparison graphs, as arrays of edges."""

from __future__ import annotations

import numpy as np

from verify.errors import InputError
from verify.models.ranking.data import Integers


def complete_graph(items: int) -> Integers:
    """Every pair of items."""
    return np.column_stack(np.triu_indices(items, 1)).astype(np.int64)


def cycle_graph(items: int) -> Integers:
    """The edges (i, i + 1), and the one from the last item back to the first."""
    if items < 3:
        raise InputError(f"A cycle cannot have {items} items. Use at least 3.")
    first = np.arange(items, dtype=np.int64)
    return np.column_stack([first, np.roll(first, -1)])


def random_graph(items: int, edges: int, rng: np.random.Generator) -> Integers:
    """A uniformly random graph with that many edges. It need not be connected."""
    pairs = items * (items - 1) // 2
    if not 1 <= edges <= pairs:
        raise InputError(f"{items} items cannot have {edges} edges. Use 1 to {pairs}.")
    chosen = np.sort(rng.choice(pairs, edges, replace=False))
    # Pair number j(j - 1)/2 + i is (i, j), for i < j.
    starts = np.cumsum(np.arange(items))
    second = np.searchsorted(starts, chosen, side="right")
    return np.column_stack([chosen - starts[second - 1], second]).astype(np.int64)
