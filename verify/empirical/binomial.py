"""Exact one-sided confidence limits for a binomial proportion (Clopper and Pearson, 1934).

A library's quantile function can be far off for large samples, so it only proposes a limit. The
limit that is returned is one at which the forward tail was evaluated and found small enough.
"""

from __future__ import annotations

import math
from collections.abc import Callable

# The forward tail loses about one ulp for each draw, so it has to clear `alpha` by this share.
_TAIL_MARGIN = 1e-9
_TAIL_MARGIN_PER_DRAW = 1e-15
# A proposal is kept when its tail is this close to the target; otherwise it is needlessly loose.
_TIGHT = 1e-6
_SEARCH_STEPS = 200


def lower_limit(hits: int, draws: int, alpha: float) -> float:
    """A `p` with P(Binomial(draws, p) >= hits) <= alpha, just under the largest such `p`.

    >>> round(lower_limit(100, 100, 0.05), 5)
    0.97049
    """
    from scipy.special import betainc, betaincinv

    target = _target(hits, draws, alpha)
    if hits == 0:
        return 0.0
    a, b = float(hits), float(draws - hits + 1)
    proposal = float(betaincinv(a, b, target * (1 - _TIGHT / 100)))
    return _confirm(lambda p: float(betainc(a, b, p)), target, proposal, safe=0.0, unsafe=1.0)


def upper_limit(hits: int, draws: int, alpha: float) -> float:
    """A `p` with P(Binomial(draws, p) <= hits) <= alpha, just over the smallest such `p`.

    >>> round(upper_limit(0, 100, 0.05), 5)
    0.02951
    """
    from scipy.special import betaincc, betainccinv

    target = _target(hits, draws, alpha)
    if hits == draws:
        return 1.0
    a, b = float(hits + 1), float(draws - hits)
    proposal = float(betainccinv(a, b, target * (1 - _TIGHT / 100)))
    return _confirm(lambda p: float(betaincc(a, b, p)), target, proposal, safe=1.0, unsafe=0.0)


def _target(hits: int, draws: int, alpha: float) -> float:
    if not 0 <= hits <= draws:
        raise ValueError(f"{hits} hits in {draws} draws: hits must lie between 0 and draws")
    if not 0 < alpha < 1:
        raise ValueError(f"alpha is {alpha}, but must lie strictly between 0 and 1")
    return alpha * (1 - _TAIL_MARGIN - _TAIL_MARGIN_PER_DRAW * draws)


def _confirm(
    tail: Callable[[float], float], target: float, proposal: float, *, safe: float, unsafe: float
) -> float:
    """Bisect from `proposal`. `safe` only ever moves to a point whose tail is within `target`."""
    point = proposal if 0 < proposal < 1 else 0.5
    for _ in range(_SEARCH_STEPS):
        value = tail(point)
        if value <= target:
            safe = point
            if value >= target * (1 - _TIGHT):
                break
        else:  # A NaN lands here too.
            unsafe = point
        point = _between(safe, unsafe)
        if point in (safe, unsafe):
            break
    return safe


def _between(one: float, other: float) -> float:
    """The midpoint, taken on a log scale while the ends differ in magnitude."""
    lo, hi = sorted((one, other))
    if hi > 4 * lo:
        return math.sqrt(max(lo, math.ulp(0.0))) * math.sqrt(hi)
    return (lo + hi) / 2
