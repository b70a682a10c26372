"""The public parameters of a game: all that a protocol or an adversary knows in advance."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from numbers import Real

from verify.errors import InputError

# A float such as 1/49 stands for a level that tiles [0, 1], though its reciprocal is not whole.
ROUNDING = 1e-9


def require(holds: bool, condition: str, **values: object) -> None:
    """Raise an error that names `condition` and the values that break it, unless it holds."""
    if not holds:
        shown = ", ".join(f"{name} = {value}" for name, value in values.items())
        raise InputError(f"{shown}: outside the model's range. Choose values with {condition}.")


def require_finite(**values: object) -> None:
    for name, value in values.items():
        finite = isinstance(value, Real) and math.isfinite(value)
        require(finite, f"{name} a finite number", **{name: repr(value)})


def require_count(least: int, **values: object) -> None:
    require_finite(**values)
    for name, value in values.items():
        whole = isinstance(value, Real) and float(value).is_integer() and float(value) >= least
        require(whole, f"{name} a whole number, at least {least}", **{name: value})


@dataclass(frozen=True, kw_only=True)
class Setting:
    """The learner wants P(error >= eps) <= delta, and P(adversary's error <= eps_adv) <= delta_adv.

    The function grows like lam * |x - x*|^kappa on [0, 1]. `sigma` and `p` describe the oracle's
    noise. `T` is the budget of queries, `W` bounds the gradients, and `x1` is the first iterate.
    `T1` shortens Epoch-GD's first epoch for worked examples, and voids its guarantee.
    """

    T: int | None = None
    eps: float = 1e-4
    delta: float = 0.05
    eps_adv: float = 0.04
    delta_adv: float = 0.1
    kappa: float = 2.0
    lam: float = 1.0
    sigma: float = 0.1
    p: float = 0.75
    W: float | None = None
    x1: float = 0.5
    T1: int | None = None

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            if value is None and name in ("T", "W", "T1"):
                continue
            if name in ("T", "T1"):
                require_count(1, **{name: value})
                object.__setattr__(self, name, int(value))
            else:
                require_finite(**{name: value})
                object.__setattr__(self, name, float(value))
        require(self.eps > 0, "eps > 0", eps=self.eps)
        require(self.eps_adv > 0, "eps_adv > 0", eps_adv=self.eps_adv)
        require(0 < self.delta <= 0.5, "0 < delta <= 1/2", delta=self.delta)
        require(0 < self.delta_adv <= 1, "0 < delta_adv <= 1", delta_adv=self.delta_adv)
        require(self.kappa >= 1, "kappa > 1 (or 1, for |x - x*| itself)", kappa=self.kappa)
        require(self.lam > 0, "lam > 0", lam=self.lam)
        require(self.sigma >= 0, "sigma >= 0", sigma=self.sigma)
        require(0.5 < self.p < 1, "1/2 < p < 1 (the oracle exact_sign is p = 1)", p=self.p)
        require(self.gradient_bound > 0, "W > 0", W=self.W)
        require(0 <= self.x1 <= 1, "0 <= x1 <= 1", x1=self.x1)

    @property
    def S(self) -> int:
        """The number of cells, each of width delta_adv, that are queried in one phase."""
        return math.floor(1 / self.delta_adv + ROUNDING)

    @property
    def covered(self) -> float:
        """The right end of the last cell."""
        end = self.S * self.delta_adv
        return 1.0 if end > 1 - ROUNDING else end

    @property
    def gradient_bound(self) -> float:
        """W. Gaussian noise has no bound, so the default allows for three standard deviations."""
        return self.lam * self.kappa + 3 * self.sigma if self.W is None else self.W

    @property
    def budget(self) -> int:
        if self.T is None:
            raise InputError("This protocol spends a fixed budget. Give one: Setting(T=10**6).")
        return self.T

    def tiled(self) -> Setting:
        """The same setting with ceil(1/delta_adv) cells, which cover [0, 1] at every level."""
        return replace(self, delta_adv=1 / math.ceil(1 / self.delta_adv - ROUNDING))

    def cell_of(self, x: float) -> int:
        """The paper's J(x) - 1. The last cell is closed, and a point beyond it gets S."""
        return self.S if x > self.covered else min(int(x / self.delta_adv), self.S - 1)

    def replicas(self, offset: float) -> list[float]:
        """The point at `offset` in each cell."""
        return [cell * self.delta_adv + offset for cell in range(self.S)]

    def require_private_range(self) -> None:
        require(
            2 * self.eps_adv < self.delta_adv,
            "2*eps_adv < delta_adv, or else a blind guess already wins with chance delta_adv",
            eps_adv=self.eps_adv,
            delta_adv=self.delta_adv,
        )
