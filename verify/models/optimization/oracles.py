"""Oracles. Each gives one answer about `f` at `x`, or arrays of `size` independent answers."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from verify.models.optimization.functions import Function, Point
from verify.models.optimization.setting import Setting, require

# Uniform noise on this many sigmas either way has standard deviation sigma.
BOUNDED_WIDTH = math.sqrt(3)


class Answer(NamedTuple):
    """A sign oracle puts -1 or +1 in `gradient`, and gives no `value`."""

    gradient: Any
    value: Any = None


Oracle: TypeAlias = Callable[[Function, Point, Setting, Generator, int | None], Answer]


def exact_sign(
    f: Function, x: Point, setting: Setting, rng: Generator, size: int | None = None
) -> Answer:
    """-1 left of the minimiser, and +1 from it on."""
    sign = -1 if x < f.minimiser else 1
    return Answer(sign if size is None else np.full(size, sign))


def noisy_sign(
    f: Function, x: Point, setting: Setting, rng: Generator, size: int | None = None
) -> Answer:
    """The exact sign with probability p, and its opposite otherwise."""
    truthful = rng.random(size) < setting.p
    return Answer(exact_sign(f, x, setting, rng).gradient * (2 * truthful - 1))


def gaussian_noise(
    f: Function, x: Point, setting: Setting, rng: Generator, size: int | None = None
) -> Answer:
    """The value and each coordinate of the gradient, with independent Normal(0, sigma) noise."""
    return _with_noise(f, x, size, lambda shape: rng.normal(0, setting.sigma, shape))


def bounded_noise(
    f: Function, x: Point, setting: Setting, rng: Generator, size: int | None = None
) -> Answer:
    """The same with uniform noise of standard deviation sigma."""
    width = BOUNDED_WIDTH * setting.sigma
    return _with_noise(f, x, size, lambda shape: rng.uniform(-width, width, shape))


def _with_noise(f: Function, x: Point, size: int | None, noise: Callable[[Any], Any]) -> Answer:
    coordinates = x.shape if isinstance(x, np.ndarray) else ()
    shape = coordinates if size is None else (size, *coordinates)
    return Answer(f.gradient(x) + noise(shape or None), f.value(x) + noise(size))


class Ask:
    """A protocol's line to the oracle. `ask(x)` is one query, and `ask.mean(x, n)` is n of them."""

    def __init__(self, answer: Callable[[float, int | None], Answer]) -> None:
        self._answer = answer

    def __call__(self, x: float) -> Answer:
        return self._answer(x, None)

    def mean(self, x: float, times: int) -> float:
        """The mean gradient, or mean sign, of `times` queries at `x`."""
        require(times >= 1, "times >= 1", times=times)
        block = 1 << 16
        sizes = (min(block, times - done) for done in range(0, times, block))
        return sum(float(self._answer(x, size).gradient.sum()) for size in sizes) / times
