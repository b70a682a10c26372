"""How often the one-shot mechanism finds the true top k of a user's counts."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from verify.apps.guarantees import Guarantee, Request, guarantees
from verify.apps.reading.counts import Counts
from verify.empirical.chunks import stream
from verify.models import topk

NOTICE = (
    "This analyses your data and is not a private release: it shows true counts, and the samplers "
    "use floats."
)

_MOST_RUNS = 20_000
_FEWEST_RUNS = 10
_SELECTED_PER_SCALE = 1_000_000
# An item this many scales behind is selected with a chance below 1e-30, so it is not simulated.
_OUT_OF_REACH = 80
# The curve runs at least this factor to each side of the requested ε.
_REACH = 30


@dataclass(frozen=True)
class Item:
    label: str
    count: float


@dataclass(frozen=True)
class Utility:
    """What one noise scale gives. If counts tie at place k, any of the tied items is right.

    `bound` is Theorem 2.3's lower bound on `exact`, the chance of a wholly right set, and
    `simulated` is how often that happened. `recall` is the mean share of the set that is right.
    """

    scale: float
    bound: float
    exact: float
    log_exact: float
    simulated: float
    recall: float
    recall_standard_error: float
    runs: int


@dataclass(frozen=True)
class Offer:
    guarantee: Guarantee
    utility: Utility | None


@dataclass(frozen=True, kw_only=True)
class SelectionAnalysis:
    """`curve` holds other scales, largest first. `tied` items share the count at place k.

    `recommended` names the guarantee that needs the least noise.
    """

    format: int = 1
    seed: int
    request: Request
    items: int
    least_gap: float
    boundary_gap: float
    tied: int
    noise: str = "Laplace"
    recommended: str
    guarantees: list[Offer]
    top: list[Item]
    curve: list[Utility]
    notes: list[str]
    notice: str = NOTICE


def analyse_selection(counts: Counts, request: Request, seed: int) -> SelectionAnalysis:
    offered = guarantees(request, len(counts.values))
    # The mechanism takes the smallest values.
    values = np.array(counts.values) * (1 if request.smallest else -1)
    order = np.argsort(values, kind="stable")
    values, k = values[order], request.k
    with np.errstate(over="ignore"):
        gaps = np.diff(values)
    least_gap, boundary_gap = float(gaps.min()), float(gaps[k - 1])
    scales = _scales(offered, request.epsilon, boundary_gap, len(values))
    measured = {scale: _utility(values, k, scale, least_gap, seed) for scale in scales}
    return SelectionAnalysis(
        seed=seed,
        request=request,
        items=len(values),
        least_gap=least_gap,
        boundary_gap=boundary_gap,
        tied=int(np.count_nonzero(values == values[k])) if boundary_gap == 0 else 0,
        recommended=least_noise(offered).name,
        guarantees=[Offer(one, measured[one.scale] if one.scale else None) for one in offered],
        top=[Item(counts.labels[index], counts.values[index]) for index in order[:k]],
        curve=list(measured.values()),
        notes=counts.notes,
    )


def least_noise(offered: Iterable[Guarantee]) -> Guarantee:
    """Of two that differ only by rounding, the first."""
    return min(offered, key=lambda one: float(f"{one.scale or math.inf:.13g}"))


def _scales(offered: list[Guarantee], epsilon: float, gap: float, items: int) -> list[float]:
    """Utility depends on the scale alone, so one grid serves the curves of all guarantees."""
    own = [one.scale for one in offered if one.scale]
    ends = [
        one.scale * epsilon / one.largest_epsilon
        for one in offered
        if one.scale and one.largest_epsilon and epsilon < one.largest_epsilon
    ]
    # Go on to where the true set comes out, unless that is absurdly far.
    low = max(min(min(own) / _REACH, gap / 10 or math.inf), min(own) / 1e5)
    grid = np.geomspace(low, max(own) * _REACH, 48 if items <= 100_000 else 16)
    return sorted({*own, *ends, *grid.tolist()}, reverse=True)


def recovery_bound(items: int, least_gap: float, scale: float) -> float:
    """Theorem 2.3: 1 - (m - 1)(2λ + Δ) exp(-Δ/λ) / (4λ), or 0 if that is negative."""
    ratio = min(least_gap / scale, 1e6)
    return max(0.0, 1 - (items - 1) * (2 + ratio) * math.exp(-ratio) / 4)


def _utility(
    ascending: NDArray[np.float64], k: int, scale: float, least_gap: float, seed: int
) -> Utility:
    # Items before `sure` are in every right set, and those up to `possible` share the other places.
    sure = int(np.searchsorted(ascending, ascending[k - 1], "left"))
    possible = int(np.searchsorted(ascending, ascending[k - 1], "right"))
    log_sets = math.lgamma(possible - sure + 1) - math.lgamma(k - sure + 1)
    log_sets -= math.lgamma(possible - k + 1)
    log_exact = min(0.0, log_sets + topk.log_selection_probability(ascending, np.arange(k), scale))

    runs = min(max(_SELECTED_PER_SCALE // k, _FEWEST_RUNS), _MOST_RUNS)
    near = np.searchsorted(ascending, ascending[k] + _OUT_OF_REACH * scale, "right")
    chosen = topk.sample(ascending[:near], k, scale, stream(seed, "topk", scale), runs)
    from_tie = ((chosen >= sure) & (chosen < possible)).sum(axis=1)
    right = (chosen < sure).sum(axis=1) + np.minimum(from_tie, k - sure)
    return Utility(
        scale=scale,
        bound=recovery_bound(len(ascending), least_gap, scale),
        exact=math.exp(log_exact),
        log_exact=log_exact,
        simulated=float(np.mean(right == k)),
        recall=float(right.mean() / k),
        recall_standard_error=float(right.std(ddof=1) / k / math.sqrt(runs)),
        runs=runs,
    )
