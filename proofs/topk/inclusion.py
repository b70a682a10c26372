"""The search behind Lemma 4.4: two groups of inclusion chances, moved so as to differ most."""

from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Group(NamedTuple):
    """`size` items of chance q. `move`, from -1 to 1, is the share of the allowed change."""

    size: int
    q: Fraction
    move: Fraction

    def moved(self, tau: Fraction) -> Fraction:
        return self.q + self.move * tau * self.q * (1 - self.q)


@cache
def worst_groups(m: int, k: int, eps: float, tau: float) -> list[Group]:
    """The two groups with the largest excess that differential evolution finds, in floats."""
    from scipy.optimize import differential_evolution
    from scipy.special import expit, gammaln, logsumexp

    taken = np.arange(k + 1.0)[:, None]
    counts = np.stack([taken, k - taken])

    def decode(points: Floats) -> tuple[Floats, Floats, Floats]:
        share, mass, surplus, *moves = points
        first = np.clip(np.round(m * expit(share)), 1, m - 1)
        sizes = np.stack([first, m - first])
        means = k * surplus * np.stack([expit(share + mass), expit(-share - mass)])
        return sizes, np.clip(means / sizes, 1e-9, 1 - 1e-9), np.clip(moves, -1, 1)

    def minus_log_excess(points: Floats) -> Floats:
        sizes, q, moves = (part[:, None] for part in decode(points))
        ways = gammaln(sizes + 1) - gammaln(counts + 1) - gammaln(sizes - counts + 1)
        own, other = (
            (counts * np.log(chance) + (sizes - counts) * np.log1p(-chance)).sum(axis=0)
            for chance in (q, q + moves * tau * q * (1 - q))
        )
        # The floor keeps the objective finite where there is no excess.
        gain = np.log(np.maximum(-np.expm1(np.minimum(eps + other - own, 0)), 1e-200))
        return np.asarray(-logsumexp(ways.sum(axis=0) + own + gain, axis=0))

    best = differential_evolution(
        minus_log_excess,
        [(-8, 8), (-8, 8), (0.2, 3), (-1.5, 1.5), (-1.5, 1.5)],
        maxiter=60,
        tol=0,
        polish=False,
        seed=0,
        vectorized=True,
        updating="deferred",
    )
    return [
        Group(int(size), Fraction(f"{q:.9f}"), Fraction(f"{move:.3f}"))
        for size, q, move in zip(*decode(best.x), strict=True)
    ]
