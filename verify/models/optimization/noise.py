"""Gradient noise for the compiled protocols, where drawing it is most of the work.

NumPy calls its bit generator through a pointer for every draw. Here the same generator, SFC64,
is inlined into a ziggurat (Marsaglia and Tsang, 2000), which is several times faster.
"""

from __future__ import annotations

import math
from functools import cache
from itertools import product

import numpy as np
from numpy.random import SFC64, Generator
from numpy.typing import NDArray

from verify.models.compiled import kernel
from verify.models.optimization.functions import Floats
from verify.models.optimization.oracles import BOUNDED_WIDTH

LAYERS = 1024
# Where the tail must begin for LAYERS strips of equal area to end exactly at the mode.
TAIL = 4.038849846109504
_UNIT = 2.0**-53


@cache
def ziggurat() -> tuple[Floats, Floats]:
    """Each strip's width, from the base up, and exp(-x^2/2) there."""
    height = math.exp(-(TAIL**2) / 2)
    area = TAIL * height + math.sqrt(math.pi / 2) * math.erfc(TAIL / math.sqrt(2))
    widths = [area / height, TAIL]
    while len(widths) < LAYERS:
        height += area / widths[-1]
        widths.append(math.sqrt(-2 * math.log(height)))
    edges = np.array([*widths, 0.0])
    return edges, np.exp(-(edges**2) / 2)


class Noise:
    """A stream of Gaussian or bounded noise with standard deviation sigma, seeded from `rng`."""

    def __init__(self, sigma: float, rng: Generator, *, bounded: bool = False) -> None:
        self.sigma = sigma
        self.bounded = bounded
        self._state = SFC64(rng.integers(2**63, size=4)).state["state"]["state"].copy()

    def fill(self, out: Floats) -> None:
        if self.bounded:
            _fill_uniform(out, BOUNDED_WIDTH * self.sigma, self._state)
        else:
            _fill_normal(out, self.sigma, self._state, *ziggurat())

    def means(self, out: Floats, count: int) -> None:
        """Fill `out` with means of `count` draws each."""
        if not self.bounded:
            self.fill(out)
            out /= math.sqrt(count)
            return
        block = np.empty(1 << 15)
        out[:] = 0
        for i, done in product(range(len(out)), range(0, count, len(block))):
            part = block[: count - done]
            self.fill(part)
            out[i] += part.sum() / count


_State = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


@kernel
def _next(state: _State) -> tuple[np.int64, _State]:
    a, b, c, counter = state
    bits = a + b + counter
    turned = (c << np.uint64(24)) | (c >> np.uint64(40))
    following = b ^ (b >> np.uint64(11)), c + (c << np.uint64(3)), turned + bits
    return np.int64(bits), (following[0], following[1], following[2], counter + np.uint64(1))


@kernel
def _positive(bits: np.int64) -> float:
    """Uniform on (0, 1]."""
    return float((bits & (2**53 - 1)) + 1) * _UNIT


@kernel
def _fill_uniform(out: Floats, width: float, stored: NDArray[np.uint64]) -> None:
    state = (stored[0], stored[1], stored[2], stored[3])
    for i in range(len(out)):
        bits, state = _next(state)
        out[i] = (bits >> 10) * _UNIT * width
    stored[0], stored[1], stored[2], stored[3] = state


@kernel
def _fill_normal(
    out: Floats, sigma: float, stored: NDArray[np.uint64], edges: Floats, heights: Floats
) -> None:
    state = (stored[0], stored[1], stored[2], stored[3])
    for i in range(len(out)):
        while True:
            bits, state = _next(state)
            layer = bits & (LAYERS - 1)
            x = (bits >> 10) * _UNIT * edges[layer]
            if abs(x) < edges[layer + 1]:
                break
            bits, state = _next(state)
            if layer > 0:
                y = heights[layer] + _positive(bits) * (heights[layer + 1] - heights[layer])
                if y < math.exp(-x * x / 2):
                    break
                continue
            while True:
                beyond = -math.log(_positive(bits)) / TAIL
                bits, state = _next(state)
                if -2 * math.log(_positive(bits)) > beyond * beyond:
                    break
                bits, state = _next(state)
            x = math.copysign(TAIL + beyond, x)
            break
        out[i] = sigma * x
    stored[0], stored[1], stored[2], stored[3] = state
