"""The functions to minimise. A point is a float, or an array of d coordinates."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.models.optimization.setting import require, require_count, require_finite

Floats: TypeAlias = NDArray[np.float64]
Point: TypeAlias = Any  # A float in one dimension and `Floats` in more, with the same arithmetic.


class Function(Protocol):
    @property
    def minimiser(self) -> Point: ...

    def value(self, x: Point) -> float: ...

    def gradient(self, x: Point) -> Point: ...


def _norm(x: Point) -> float:
    return math.hypot(*x) if isinstance(x, np.ndarray) else abs(x)


@dataclass(frozen=True)
class Power:
    """lam * ||x - minimiser||^kappa + floor. The defaults give |x - minimiser|."""

    minimiser: Point
    kappa: float = 1.0
    lam: float = 1.0
    floor: float = 0.0

    def __post_init__(self) -> None:
        require(self.kappa >= 1, "kappa >= 1, so that the function is convex", kappa=self.kappa)
        require(self.lam > 0, "lam > 0", lam=self.lam)

    def value(self, x: Point) -> float:
        return self.lam * math.pow(_norm(x - self.minimiser), self.kappa) + self.floor

    def gradient(self, x: Point) -> Point:
        away = x - self.minimiser
        distance = _norm(away)
        if distance == 0:
            return away
        return self.lam * self.kappa * distance ** (self.kappa - 1) * (away / distance)


@dataclass(frozen=True)
class Maximum:
    """max{outer, inner}, where `inner` is the larger at its own minimiser."""

    outer: Power
    inner: Power

    @property
    def minimiser(self) -> Point:
        return self.inner.minimiser

    def value(self, x: Point) -> float:
        return max(self.outer.value(x), self.inner.value(x))

    def gradient(self, x: Point) -> Point:
        larger = self.inner if self.inner.value(x) > self.outer.value(x) else self.outer
        return larger.gradient(x)


@dataclass(frozen=True, kw_only=True)
class HardPair:
    """The functions max{f0, h1} and max{f0, h2} of eq. (34), in d dimensions.

    f0 = c0*||x - x0||^kappa, and h1, h2 = c1*||x - (x0 -/+ eps*u)||^kappa + c2, where u is the unit
    diagonal and each coordinate of x0 is `centre`. c2 is such that h2 meets f0 at
    x0 + near_root*u. The paper takes near_root = eps_adv; the default is 2*eps.
    """

    kappa: float | Fraction
    eps: float | Fraction
    near_root: float | Fraction | None = None
    d: int = 1
    c0: float | Fraction = 1
    c1: float | Fraction = Fraction(1, 2)
    centre: float = 0.5

    def __post_init__(self) -> None:
        require_finite(kappa=self.kappa, eps=self.eps, c0=self.c0, c1=self.c1, centre=self.centre)
        require_finite(near_root=self.reach)
        require_count(1, d=self.d)
        require(self.kappa > 1, "kappa > 1", kappa=self.kappa)
        require(0 < self.c1 < self.c0, "0 < c1 < c0", c0=self.c0, c1=self.c1)
        require(
            0 < self.eps < self.reach, "0 < eps < near_root", eps=self.eps, near_root=self.reach
        )

    @property
    def reach(self) -> float | Fraction:
        return 2 * self.eps if self.near_root is None else self.near_root

    def on_diagonal(self, distance: float) -> Point:
        """x0 + distance*u."""
        coordinate = self.centre + distance / math.sqrt(self.d)
        return coordinate if self.d == 1 else np.full(int(self.d), coordinate)

    @cached_property
    def functions(self) -> tuple[Maximum, Maximum]:
        kappa, eps, c0, c1, reach = map(float, (self.kappa, self.eps, self.c0, self.c1, self.reach))
        c2 = c0 * reach**kappa - c1 * (reach - eps) ** kappa
        f0 = Power(self.on_diagonal(0), kappa, c0)
        h1, h2 = (Power(self.on_diagonal(side * eps), kappa, c1, c2) for side in (-1, 1))
        return Maximum(f0, h1), Maximum(f0, h2)
