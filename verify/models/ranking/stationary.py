"""The stationary law of the walk, in floats."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import gmres, spsolve

from verify.models.ranking.chain import moves, only_closed_class
from verify.models.ranking.data import Comparisons, Floats
from verify.models.ranking.elimination import DENSE_LIMIT, eliminate


def stationary_law(data: Comparisons) -> Floats:
    """The law π with πP = π. Raises `InputError` if there is more than one.

    Items outside the closed class get exactly 0. Up to 5,000 items in it, each entry is accurate
    relative to its own size. Beyond that a sparse solver gives a small residual.
    """
    rates = moves(data)
    closed = only_closed_class(rates)
    law = np.zeros(data.items)
    law[closed] = irreducible_law(rates if closed.size == data.items else rates[closed][:, closed])
    return law


def irreducible_law(rates: sparse.csr_array) -> Floats:
    size = rates.shape[0]
    if size == 1:
        return np.ones(1)
    if size > DENSE_LIMIT:
        return sparse_law(rates)
    return eliminate(rates, np.arange(size)).law


def sparse_law(rates: sparse.csr_array) -> Floats:
    """Solve for the flow out of each state, with that of a much-visited state fixed at 1."""
    leaving = rates.sum(axis=1)
    jumps = sparse.csr_array((sparse.diags_array(1 / leaving) @ rates).T)
    flow = np.ones(len(leaving))
    for _ in range(50):
        flow = (flow + jumps @ flow) / 2
    root = int(flow.argmax())
    others = np.delete(np.arange(len(flow)), root)
    system = sparse.eye_array(len(others)) - jumps[others][:, others]
    inflow = jumps[:, [root]].toarray().ravel()[others]
    guess = flow[others] / flow[root]
    solved, failed = gmres(system, inflow, guess, rtol=1e-12, restart=60, maxiter=20)
    # A walk that mixes too slowly to iterate has narrow cuts, so its factors stay sparse.
    flow[others] = spsolve(system.tocsc(), inflow) if failed else solved
    flow[root] = 1
    law: Floats = np.maximum(flow, 0) / leaving
    return law / float(law.sum())
