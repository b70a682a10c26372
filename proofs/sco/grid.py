"""Replicated bisection with x* uniform on the midpoints of steps of 2*eps."""

from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from verify import InputError
from verify.models.optimization import (
    Adversary,
    Floats,
    Setting,
    exact_sign,
    play,
    replicated_bisection,
    transcript,
)

SMALLEST_EPS = Fraction(1, 20_000)


@lru_cache(maxsize=8)
def every_run(eps: Fraction, delta_adv: Fraction) -> dict[Fraction, list[Fraction]]:
    """The queries made for each hypothesis. The exact sign leaves nothing to chance."""
    if eps < SMALLEST_EPS:
        raise InputError(
            f"eps = {eps} has too many hypotheses to list. Keep eps >= {SMALLEST_EPS}."
        )
    setting = Setting(eps=float(eps), delta_adv=float(delta_adv))
    rng = np.random.default_rng(0)
    return {
        x: list(
            map(Fraction, transcript(replicated_bisection, exact_sign, setting, float(x), rng=rng))
        )
        for x in ((2 * i + 1) * eps for i in range(1 // (2 * eps)))
    }


def grid_games(
    adversary: Adversary, eps: float, eps_adv: float, delta_adv: float, rng: Generator, size: int
) -> Floats:
    """The adversary's errors in `size` real runs."""
    setting = Setting(eps=eps, eps_adv=eps_adv, delta_adv=delta_adv)
    x = (2 * rng.integers(int(1 / (2 * eps) + 1e-9), size=size) + 1) * eps
    games = play(
        replicated_bisection, exact_sign, setting, [adversary], rng=rng, runs=size, minimisers=x
    )
    return games.errors_of(0)
