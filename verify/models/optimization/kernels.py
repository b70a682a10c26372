"""The inner loops of Epoch-GD on lam*|x - x*|^kappa. `scale` is lam*kappa."""

from __future__ import annotations

import math

import numpy as np

from verify.models.compiled import kernel
from verify.models.optimization.functions import Floats

_LOG_2 = math.log(2)
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
# Adding this rounds a small float to a whole number, and leaves that number in the low bits.
_ROUNDER = 1.5 * 2.0**52
_ATANH = tuple(2 / (2 * k + 1) / _LOG_2 for k in reversed(range(10)))
_EXP2 = tuple(_LOG_2**k / math.factorial(k) for k in reversed(range(13)))


@kernel
def slope(away: float, kappa: float) -> float:
    """sign(away) * |away|^(kappa - 1)."""
    if kappa == 2:
        return away
    if kappa == 3:
        return away * abs(away)
    if kappa == 1.5:
        return math.copysign(math.sqrt(abs(away)), away)
    return math.copysign(abs(away) ** (kappa - 1), away)


@kernel
def slopes(x: Floats, minimisers: Floats, kappa: float, out: Floats) -> None:
    """`slope` for many runs. Each case is a loop of plain arithmetic, which is vectorised."""
    if kappa == 2:
        for i in range(len(x)):
            out[i] = x[i] - minimisers[i]
    elif kappa == 3:
        for i in range(len(x)):
            out[i] = slope(x[i] - minimisers[i], 3.0)
    elif kappa == 1.5:
        for i in range(len(x)):
            out[i] = slope(x[i] - minimisers[i], 1.5)
    else:
        # A call of pow would take most of the time, so log2 and exp2 are summed as series.
        for i in range(len(x)):
            bits = np.float64(abs(x[i] - minimisers[i])).view(np.int64)
            exponent = (bits - _ROOT_HALF_BITS) >> 52
            mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
            ratio = (mantissa - 1) / (mantissa + 1)
            series = 0.0
            for coefficient in _ATANH:
                series = series * (ratio * ratio) + coefficient
            out[i] = max((kappa - 1) * (np.int32(exponent) + ratio * series), -1022.0)
        for i in range(len(x)):
            rounded = np.float64(out[i] + _ROUNDER)
            rest = out[i] - (rounded - _ROUNDER)
            series = 0.0
            for coefficient in _EXP2:
                series = series * rest + coefficient
            whole = np.int64((rounded.view(np.int64) + 1023) << 52).view(np.float64)
            away = x[i] - minimisers[i]
            out[i] = math.copysign(series * whole, away) if away != 0 else 0.0


@kernel
def sweep(
    x: Floats,
    total: Floats,
    low: Floats,
    high: Floats,
    minimisers: Floats,
    noise: Floats,
    step: float,
    scale: float,
    kappa: float,
) -> None:
    """Advance many runs within one epoch, by one step for each row of `noise`."""
    pull = np.empty(len(x))
    for row in range(len(noise)):
        slopes(x, minimisers, kappa, pull)
        for i in range(len(x)):
            total[i] += x[i]
            moved = x[i] - step * (scale * pull[i] + noise[row, i])
            moved = moved if moved > low[i] else low[i]
            x[i] = moved if moved < high[i] else high[i]


@kernel
def walk(
    state: tuple[float, float, float, int, int],
    epoch: tuple[int, float, float, float],
    covered: float,
    function: tuple[float, float, float],
    noise: Floats,
    path: Floats,
) -> tuple[int, tuple[float, float, float, int, int]]:
    """Advance one run until its epoch has all its gradients, or the noise is used up.

    Writes the iterates to `path`, and returns how many there were and the new state.
    """
    x, newest, total, terms, missing = state
    length, step, low, high = epoch
    minimiser, scale, kappa = function
    done = 0
    while done < len(noise) and missing > 0:
        x -= step * newest
        x = x if x > low else low
        x = x if x < high else high
        if terms < length:
            total += x
            terms += 1
        if x <= covered:
            newest = scale * slope(x - minimiser, kappa) + noise[done]
            missing -= 1
        path[done] = x
        done += 1
    return done, (x, newest, total, terms, missing)


@kernel
def to_offsets(path: Floats, cells: int, width: float, covered: float) -> None:
    """Replace each iterate by its offset in its cell, or from the end of the last."""
    for phase in range(len(path)):
        cell = cells if path[phase] > covered else min(np.floor(path[phase] / width), cells - 1)
        path[phase] -= cell * width


@kernel
def replicate(offsets: Floats, cells: int, width: float, out: Floats) -> None:
    for phase in range(len(offsets)):
        for cell in range(cells):
            out[phase * cells + cell] = cell * width + offsets[phase]
