"""Confidence intervals as pure functions of stored statistics, which anyone can recompute."""

from __future__ import annotations

import math
from collections.abc import Mapping
from statistics import NormalDist

from verify.claims.evidence import Bounds, Estimate
from verify.empirical.binomial import lower_limit, upper_limit
from verify.empirical.entropies import information_bounds
from verify.empirical.loss_bounds import loss_bounds

# Covers the rounding of a sum of floats, relative to the size of its terms.
_ROUNDING = 1e-13
# The normal limit is far off while one draw carries more than this share of the variance.
_DOMINANT_SHARE = 0.05


def interval(kind: str, draws: int, statistics: Mapping[str, float], alpha: float) -> Bounds:
    """An interval that misses with chance at most `alpha`, for a fixed number of draws."""
    if kind == "privacy-loss":
        return loss_bounds(dict(statistics), alpha)
    if kind == "proportion":
        # A draw that floats cannot place on either side of the event counts both ways.
        hits, unclear = int(statistics["hits"]), int(statistics.get("unclear", 0))
        lo, hi = lower_limit(hits, draws, alpha / 2), upper_limit(hits + unclear, draws, alpha / 2)
    elif kind == "information":
        lo, hi = information_bounds(draws, statistics, alpha)
    elif kind == "bounded-mean":
        lo, hi = _bounded_mean(draws, alpha, **statistics)
    else:
        lo, hi = _asymptotic_mean(draws, alpha, statistics)
    return Bounds(repr(float(lo)), repr(float(hi)))


def at_level(estimate: Estimate, alpha: float) -> Bounds:
    return interval(estimate.kind, estimate.draws, estimate.statistics, alpha)


def likely(estimate: Estimate, alpha: float) -> Bounds:
    """Where the draws point. A wide stated range does not blur it, so it has no guarantee."""
    if estimate.kind != "bounded-mean":
        return at_level(estimate, alpha)
    found = estimate.statistics
    radius = _normal_radius(estimate.draws, alpha, found["deviation"])
    radius += _ROUNDING * max(abs(found["low"]), abs(found["high"]))
    return Bounds(repr(found["mean"] - radius), repr(found["mean"] + radius))


def scatter(estimate: Estimate) -> Bounds:
    """A mean give or take one deviation, or a chance give or take its distance from 0 or 1."""
    found = estimate.statistics
    if estimate.kind in ("privacy-loss", "information"):
        return estimate.bounds
    if estimate.kind == "proportion":
        centre = found["hits"] / estimate.draws
        radius = min(centre, 1 - centre)
    else:
        centre, radius = found["mean"], found["deviation"]
    return Bounds(repr(centre - radius), repr(centre + radius))


def seen(estimate: Estimate) -> Bounds:
    """The interval or, where draws give none, their range. That has no guarantee.

    It is widened by what an outcome of ordinary size could add, were it too rare to have come up.
    """
    found = estimate.statistics
    if estimate.kind != "asymptotic-mean" or estimate.bounds.hi != "inf":
        return estimate.bounds
    unseen = -math.log(estimate.alpha) / estimate.draws
    radius = found.get("farthest", 0.0) + unseen * (abs(found["mean"]) or 1.0)
    return Bounds(repr(found["mean"] - radius), repr(found["mean"] + radius))


def is_heavy_tailed(draws: int, statistics: Mapping[str, float]) -> bool:
    limit = statistics.get("deviation", 0.0) * math.sqrt(_DOMINANT_SHARE * (draws - 1))
    return statistics.get("farthest", 0.0) > limit


def _bounded_mean(
    draws: int,
    alpha: float,
    mean: float,
    deviation: float,
    low: float,
    high: float,
    unclear: float = 0.0,
) -> tuple[float, float]:
    """The tighter, on each side, of two bounds that get a quarter of `alpha` each.

    They are the empirical Bernstein bound (Maurer and Pontil 2009, Theorem 4) and Hoeffding's
    bound in its relative-entropy form (Hoeffding 1963, Theorem 1).
    """
    width = high - low
    if width == 0 or draws < 2 or unclear:
        return low, high
    log_term = math.log(8 / alpha)
    radius = deviation * math.sqrt(2 * log_term / draws) + 7 * width * log_term / (3 * (draws - 1))
    share = min(max((mean - low) / width, 0.0), 1.0)
    budget = math.log(4 / alpha) / draws
    lo = max(mean - radius, low + width * _entropy_limit(share, budget, 0.0))
    hi = min(mean + radius, low + width * _entropy_limit(share, budget, 1.0))
    rounding = _ROUNDING * max(abs(low), abs(high))
    return max(low, lo - rounding), min(high, hi + rounding)


def _entropy_limit(share: float, budget: float, far: float) -> float:
    """The mean on the side of `far` beyond which KL(share, mean) exceeds `budget`."""
    near = share
    for _ in range(100):
        middle = (near + far) / 2
        if middle in (near, far):
            break
        divergence = share * math.log(share / middle) if share else 0.0
        if share < 1:
            divergence += (1 - share) * (math.log1p(-share) - math.log1p(-middle))
        near, far = (near, middle) if divergence > budget * (1 + 1e-6) else (middle, far)
    return far


def _asymptotic_mean(
    draws: int, alpha: float, statistics: Mapping[str, float]
) -> tuple[float, float]:
    mean, deviation = statistics["mean"], statistics["deviation"]
    if deviation <= _ROUNDING * abs(mean) or is_heavy_tailed(draws, statistics):
        return -math.inf, math.inf  # Such draws say nothing of how far a rare one may lie.
    radius = _normal_radius(draws, alpha, deviation) + _ROUNDING * abs(mean)
    return mean - radius, mean + radius


def _normal_radius(draws: int, alpha: float, deviation: float) -> float:
    return -NormalDist().inv_cdf(alpha / 2) * deviation / math.sqrt(draws)
