"""The chance that the mechanism reports a given set, in floats and in log space.

With F(t) the chance that every noisy value inside the set is below t, and R(t) the chance that
every other one is above t, the probability is the integral of F'(t) R(t). Both factors are
log-concave, so the mass lies in one window, which is integrated from kink to kink.

Evaluating log F directly costs m. But an item above t adds a term linear in t, and an item below
t adds log(1 - w/2) = -sum (w/2)^n / n with w = exp(x_i - t). Tables of the running sums of these
powers make each evaluation cost the same whatever m is. R is F seen in a mirror.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verify.models.compiled import kernel
from verify.models.topk.inputs import Floats, distinct_indices, finite_values, positive_number

_POWERS = 52  # (w/2)^n is below a float's resolution from here on.
_BLOCK = 16  # Items between two rows of the table of powers.
_REACH = 56.0  # An item this many scales from t adds a linear term or nothing.
_NEGLIGIBLE = 1e-17
_LOG_2 = math.log(2)
# Two Gauss-Legendre rules end to end: three nodes for a sliver between kinks, ten otherwise.
_NODES, _WEIGHTS = np.hstack([np.polynomial.legendre.leggauss(n) for n in (3, 10)])


class _Side(NamedTuple):
    """The items of one factor. Row i of the last two describes the items from i on."""

    centres: Floats
    counts: Floats
    powers: Floats
    count_above: Floats
    distance_above: Floats


def log_selection_probability(x: ArrayLike, subset: Iterable[int], scale: float) -> float:
    """log P(the noisy values of `subset` are the smallest), in O(m log m) time and O(m) memory.

    >>> round(math.exp(log_selection_probability([2, 2, 2, 2, 2], [1, 3], 1.0)), 12)
    0.1
    """
    values = finite_values(x)
    inside = np.zeros(len(values), dtype=bool)
    inside[distinct_indices(subset, len(values))] = True
    distinct, group = np.unique(values, return_inverse=True)
    return log_probability_of_groups(
        distinct,
        np.bincount(group, weights=inside).astype(np.float64),
        np.bincount(group, weights=~inside).astype(np.float64),
        positive_number(scale, "scale"),
    )


def log_probability_of_groups(
    ascending: Floats, inside: Floats, outside: Floats, scale: float
) -> float:
    """The same for one set that takes `inside[i]` and leaves `outside[i]` items at each value."""
    if not outside.any():
        return 0.0
    # The integrand peaks within reach of the k-th smallest value, so measure from there.
    kth = ascending[np.searchsorted(np.cumsum(inside + outside), inside.sum())]
    with np.errstate(over="ignore"):
        centres = (ascending / 2 - kth / 2) / scale * 2
    chosen, left_out = inside > 0, outside > 0
    if centres[chosen][-1] == math.inf or centres[left_out][0] == -math.inf:
        return -math.inf
    centres = np.clip(centres, -1e308, 1e308)
    below = _side(centres[chosen], inside[chosen])
    above = _side(-centres[left_out][::-1], outside[left_out][::-1].copy())
    return min(_log_integral(below, above, centres), 0.0)


def _side(centres: Floats, counts: Floats) -> _Side:
    side = _Side(
        centres,
        counts,
        np.zeros((len(centres) // _BLOCK + 1, _POWERS)),
        np.zeros(len(centres) + 1),
        np.zeros(len(centres) + 1),
    )
    _fill_tables(side)
    return side


@kernel
def _fill_tables(side: _Side) -> None:
    centres, counts, powers, count_above, distance_above = side
    # Row b sums (w/2)^n over the first b blocks, with t at the last of their items.
    for row in range(1, len(powers)):
        end = row * _BLOCK
        for item in range(end - _BLOCK, end):
            ratio = math.exp(centres[item] - centres[end - 1]) / 2
            term = counts[item]
            for n in range(_POWERS):
                term *= ratio
                if term < 1e-22:
                    break
                powers[row, n] += term
        if row > 1:
            step = centres[end - 1] - centres[end - 1 - _BLOCK]
            for n in range(_POWERS):
                powers[row, n] += powers[row - 1, n] * math.exp(-(n + 1) * step)
    total = lost = 0.0
    for item in range(len(centres) - 1, -1, -1):
        count_above[item] = count_above[item + 1] + counts[item]
        if item + 1 < len(centres):
            # Compensated, because the sum can be large and only its absolute error counts.
            term = count_above[item + 1] * (centres[item + 1] - centres[item]) - lost
            grown = total + term
            lost = (grown - total) - term if grown < math.inf else 0.0
            total = grown
        distance_above[item] = total


@kernel
def _count_below(ascending: Floats, t: float) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < t:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _log_all_below(side: _Side, t: float) -> tuple[float, float]:
    """log F(t) and its derivative."""
    centres, counts, powers, count_above, distance_above = side
    passed = _count_below(centres, t)
    row = passed // _BLOCK
    value = slope = 0.0
    for item in range(row * _BLOCK, passed):
        tail = math.exp(centres[item] - t) / 2
        value += counts[item] * math.log1p(-tail)
        slope += counts[item] * tail / (1 - tail)
    if row > 0:
        ratio = math.exp(centres[row * _BLOCK - 1] - t)
        power = 1.0
        for n in range(_POWERS):
            power *= ratio
            term = powers[row, n] * power
            if term < 1e-22:
                break
            value -= term / (n + 1)
            slope += term
    if passed < len(centres):
        value -= distance_above[passed] + count_above[passed] * (centres[passed] - t + _LOG_2)
        slope += count_above[passed]
    return value, slope


@kernel
def _height(below: _Side, above: _Side, t: float) -> tuple[float, float, float, float]:
    """log F R, its derivative, log F, and its derivative."""
    log_f, rise = _log_all_below(below, t)
    log_r, fall = _log_all_below(above, -t)
    return log_f + log_r, rise - fall, log_f, rise


@kernel
def _log_integral(below: _Side, above: _Side, kinks: Floats) -> float:
    low, high = -_REACH, _REACH
    for _ in range(30):
        mode = (low + high) / 2
        if _height(below, above, mode)[1] > 1e-6:
            low = mode
        else:
            high = mode
    peak = _height(below, above, mode)[0]
    if peak < -1e14:
        return peak  # Rounding in the logarithm is as large as anything the integral would add.

    total = 0.0
    for direction in (-1.0, 1.0):
        t, width = mode, 1.0
        height, slope, log_f, rise = _height(below, above, t)
        while True:
            passed = _count_below(kinks, t)
            behind = kinks[passed - 1] if passed > 0 else -math.inf
            passed += int(passed < len(kinks) and kinks[passed] == t and direction > 0)
            ahead = kinks[passed] if passed < len(kinks) else math.inf
            width = min(2 * width, 1.0)
            if direction > 0 and passed > 0 and t - kinks[passed - 1] > _REACH:
                width = max(width, min(ahead - _REACH - t, 1e15))  # A straight stretch.

            # Ten nodes are exact to rounding on a panel where the logarithm moves by under 3.
            start = height
            while True:
                end = min(t + width, ahead) if direction > 0 else max(t - width, behind)
                height, slope, log_f, rise = _height(below, above, end)
                if start - height <= 3 - 1e-14 * peak:
                    break
                width /= 2
            if end == t:
                break
            half = (end - t) / 2
            sliver = abs(half) * (1 + abs(slope) + math.sqrt(rise)) < 0.005
            for node in range(0 if sliver else 3, 3 if sliver else len(_NODES)):
                level, _, _, hazard = _height(below, above, t + half * (1 + _NODES[node]))
                total += abs(half) * _WEIGHTS[node] * hazard * math.exp(level - peak)
            t = end

            # What lies further out is bounded by concavity, and on the right by (1 - F) R.
            rest = math.inf
            if slope * direction < 0:
                steepest = rise if direction > 0 else below.count_above[0]
                rest = steepest * math.exp(height - peak) / abs(slope)
            if direction > 0 and log_f > -1:
                rest = min(rest, -log_f * math.exp(height - log_f - peak))
            if not rest > _NEGLIGIBLE * total:
                break
    return peak + math.log(total)
