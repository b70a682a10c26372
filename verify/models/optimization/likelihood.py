"""The likelihood of Algorithm 1's offsets, by a forward filter over the iterate's hidden cell.

Given x*, the iterate is a Markov chain: a gradient step, Gaussian noise, and a projection onto
[0, 1]. A phase shows its offset within its cell, and hides which cell that is.
"""

from __future__ import annotations

import math

import numpy as np

from verify.models.compiled import kernel
from verify.models.optimization.functions import Floats
from verify.models.optimization.setting import ROUNDING, Setting

# The true candidate ever falls this far behind a given rival with chance at most exp(-HOPELESS).
HOPELESS = 10.0
# The candidates are estimates, so the filter allows for some noise even when there is none.
LEAST_SIGMA = 1e-3
# Keeps the filter alive on queries that Algorithm 1 could not have made.
SURPRISE = 1e-30


def log_likelihoods(offsets: Floats, candidates: Floats, step: float, setting: Setting) -> Floats:
    """Each candidate's log-likelihood up to a shared constant, or -inf once it is hopeless."""
    spread = step * max(setting.sigma, LEAST_SIGMA)
    pull = step * setting.lam * setting.kappa
    return _filter(offsets, candidates, setting.x1, setting.delta_adv, pull, setting.kappa, spread)


@kernel
def _filter(
    offsets: Floats,
    candidates: Floats,
    x1: float,
    width: float,
    pull: float,
    kappa: float,
    spread: float,
) -> Floats:
    S = len(candidates)
    scores = np.zeros(S)
    beliefs = np.zeros((S, S))
    beliefs[:, 0] = 1.0
    arriving = np.zeros(S)
    previous = x1  # Read as an offset from cell 0, which holds all the belief at first.
    for offset in offsets:
        best, alive = -math.inf, 0
        for k in range(S):
            if scores[k] == -math.inf:
                continue
            arriving[:] = SURPRISE
            for cell in range(S):
                if beliefs[k, cell] > 1e-9:
                    x = cell * width + previous
                    away = x - candidates[k]
                    size = abs(away) if kappa == 2 else abs(away) ** (kappa - 1)
                    mean = x - pull * math.copysign(size, away)
                    _spread_out(beliefs[k, cell], mean, spread, offset, width, arriving)
            total = 0.0
            for cell in range(S):
                total += arriving[cell]
            for cell in range(S):
                beliefs[k, cell] = arriving[cell] / total
            scores[k] += math.log(total)
            best = max(best, scores[k])
        for k in range(S):
            if scores[k] < best - HOPELESS:
                scores[k] = -math.inf
            else:
                alive += 1
        if alive == 1:
            break
        previous = offset
    return scores


@kernel
def _spread_out(
    weight: float, mean: float, spread: float, offset: float, width: float, arriving: Floats
) -> None:
    """Add, for each cell, the weight of landing at `offset` in it from Normal(mean, spread)."""
    last = len(arriving) - 1
    if offset == 0:
        arriving[0] += weight * math.erfc(mean / spread / math.sqrt(2))
    elif offset > width - ROUNDING:
        arriving[last] += weight * math.erfc((1 - mean) / spread / math.sqrt(2))
    else:
        # On a lattice, the ratio of neighbouring Gaussian densities is a geometric sequence.
        nearest = int(min(max((mean - offset) / width + 0.5, 0.0), float(last)))
        z, stride = (nearest * width + offset - mean) / spread, width / spread
        peak, decay = weight * math.exp(-z * z / 2), math.exp(-stride * stride)
        arriving[nearest] += peak
        for direction in (-1, 1):
            density, ratio = peak, math.exp(-direction * z * stride - stride * stride / 2)
            cell = nearest + direction
            while 0 <= cell <= last and density > SURPRISE:
                density *= ratio
                ratio *= decay
                arriving[cell] += density
                cell += direction
