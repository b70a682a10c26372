"""The transition matrix of the walk, its closed classes and its ergodicity coefficient."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from verify.errors import InputError
from verify.models.ranking.data import Comparisons, Integers

# From this share of non-zero entries on, comparing whole rows beats following the non-zeros.
_DENSE_SHARE = 0.2


def arcs(data: Comparisons) -> tuple[Integers, Integers, Integers, Integers]:
    """Each edge in both directions: loser, winner, such results, and comparisons on the edge."""
    first, second = data.edges.T
    return (
        np.concatenate([first, second]),
        np.concatenate([second, first]),
        np.concatenate([data.wins, data.totals - data.wins]),
        np.concatenate([data.totals, data.totals]),
    )


def moves(data: Comparisons) -> sparse.csr_array:
    """P without its diagonal, and without stored zeros."""
    loser, winner, results, totals = arcs(data)
    seen = results > 0
    chances = results[seen] / totals[seen] / data.d
    return sparse.csr_array((chances, (loser[seen], winner[seen])), (data.items, data.items))


def transition_matrix(data: Comparisons) -> sparse.csr_array:
    """P_ij = y_ij / d, where y_ij is the share of their comparisons that j won. Rows sum to 1."""
    _, winner, results, totals = arcs(data)
    # Summing what an item won, not subtracting what it lost, keeps a zero diagonal exactly zero.
    idle = data.d - np.bincount(winner, minlength=data.items)
    stay = (idle + np.bincount(winner, results / totals, data.items)) / data.d
    return sparse.csr_array(moves(data) + sparse.diags_array(stay))


def closed_classes(data: Comparisons) -> list[Integers]:
    """The smallest groups of items that never lost to an item outside the group.

    The stationary law is unique exactly when there is one. Items in none of them score 0.
    """
    return closed_classes_of(moves(data))


def closed_classes_of(rates: sparse.csr_array) -> list[Integers]:
    count, group = connected_components(rates, connection="strong")
    source = np.repeat(group, np.diff(rates.indptr))
    closed = np.ones(count, dtype=bool)
    closed[source[source != group[rates.indices]]] = False
    members = np.flatnonzero(closed[group])
    members = members[np.argsort(group[members], kind="stable")]
    classes = np.split(members, np.flatnonzero(np.diff(group[members])) + 1)
    return sorted(classes, key=lambda items: int(items[0]))


def only_closed_class(rates: sparse.csr_array) -> Integers:
    classes = closed_classes_of(rates)
    if len(classes) > 1:
        raise InputError(
            f"The stationary law is not unique: {len(classes)} groups of items never lost to an "
            f"outsider, such as those of items {classes[0][0]} and {classes[1][0]}. Add "
            "comparisons between them, or rank each group on its own."
        )
    return classes[0]


def ergodicity_coefficient(data: Comparisons) -> float:
    """τ₁(P), half the largest ℓ₁ distance between two rows. It is 1.0 only if it is exactly 1."""
    return 1 - least_overlap(data)[0]


def least_overlap(data: Comparisons) -> tuple[float, int, int]:
    """The least value of Σ_k min(P_ak, P_bk), which is 1 - τ₁, with its rows a and b."""
    matrix = transition_matrix(data)
    if matrix.nnz >= _DENSE_SHARE * data.items**2:
        return _least_dense_overlap(matrix)
    columns = matrix.tocsc()
    least = (np.inf, 0, 0)
    # Rows with few entries come first: they are the likeliest to end the search with a zero.
    for a in np.argsort(np.diff(matrix.indptr), kind="stable"):
        row = slice(matrix.indptr[a], matrix.indptr[a + 1])
        shared = columns[:, matrix.indices[row]]
        own = np.repeat(matrix.data[row], np.diff(shared.indptr))
        overlaps = np.bincount(shared.indices, np.minimum(shared.data, own), data.items)
        overlaps[a] = np.inf
        b = int(overlaps.argmin())
        least = min(least, (float(overlaps[b]), int(a), b))
        if least[0] == 0:
            break
    return least


def _least_dense_overlap(matrix: sparse.csr_array) -> tuple[float, int, int]:
    from scipy.spatial.distance import cdist  # Slow to import, and few callers come here.

    rows = matrix.toarray()
    furthest = (-1.0, 0, 1)
    for start in range(0, len(rows) - 1, 32):
        distances = cdist(rows[start + 1 :], rows[start : start + 32], "cityblock")
        np.fill_diagonal(distances[:, 1:], -1)
        b, a = np.unravel_index(distances.argmax(), distances.shape)
        furthest = max(furthest, (float(distances[b, a]), start + int(a), start + 1 + int(b)))
    _, first, second = furthest
    return min(float(np.minimum(rows[first], rows[second]).sum()), 1.0), first, second
