"""The protocols that stand beside the lower bounds. Each works out its own number of queries."""

from __future__ import annotations

import math
from bisect import bisect_left
from functools import cache
from itertools import accumulate, count
from statistics import NormalDist

from numpy.random import Generator

from verify.models.optimization.descent import ask_replicas, find_cell
from verify.models.optimization.oracles import Ask
from verify.models.optimization.setting import Setting, require

MOST_ROUNDS = 20_000
MOST_QUERIES = 10**9


def bisection(ask: Ask, setting: Setting, rng: Generator) -> float:
    """Plain bisection, with no privacy: replicated bisection with a single cell."""
    return replicated_bisection(ask, Setting(eps=setting.eps, delta_adv=1), rng)


def replicated_bisection(ask: Ask, setting: Setting, rng: Generator) -> float:
    """For exact signs: find the cell, then bisect at the same offset in every cell."""
    setting = setting.tiled()
    own = find_cell(ask, setting, 1)
    low, width = 0.0, setting.delta_adv
    while width / 2 >= setting.eps:
        width /= 2
        if ask_replicas(ask, setting, low + width, own) < 0:
            low += width
    return own * setting.delta_adv + low + width / 2


def noisy_replicated_bisection(
    ask: Ask,
    setting: Setting,
    rng: Generator,
    *,
    votes: int | None = None,
    rounds: int | None = None,
) -> float:
    """For noisy signs: vote on the cell, then query the posterior's median in every cell.

    By default each stage is given half of delta.
    """
    setting = setting.tiled()
    width, p, allowed = setting.delta_adv, setting.p, setting.delta / 2
    # A miss needs a wrong majority beside x*, on one side or the other, or else many more lies.
    votes = votes or _votes(p, allowed / 3)
    tally = list(accumulate((ask.mean(x, votes) for x in setting.replicas(0)[1:]), initial=0.0))
    own = tally.index(min(tally))  # The most likely cell
    edges, masses = [0.0, width], [1.0]
    for _ in range(rounds or _rounds(p, width / (2 * setting.eps), allowed)):
        split = _split_at_median(edges, masses)
        left = 2 * p if ask_replicas(ask, setting, edges[split], own) > 0 else 2 * (1 - p)
        masses = [m * left for m in masses[:split]] + [m * (2 - left) for m in masses[split:]]
    return own * width + edges[_split_at_median(edges, masses)]


def _split_at_median(edges: list[float], masses: list[float]) -> int:
    """Cut a piecewise constant density at its median, and return the new edge's index."""
    below = list(accumulate(masses))
    piece = bisect_left(below, below[-1] / 2)
    right = min(below[piece] - below[-1] / 2, masses[piece])
    length = edges[piece + 1] - edges[piece]
    edges.insert(piece + 1, edges[piece + 1] - length * right / masses[piece])
    masses[piece : piece + 1] = [masses[piece] - right, right]
    return piece + 1


def _at_most(hits: float, trials: int, p: float) -> float:
    from scipy.special import bdtr

    require(trials <= MOST_ROUNDS, f"p further from 1/2: {MOST_ROUNDS} rounds do not suffice", p=p)
    return 0.0 if hits < 0 else float(bdtr(min(math.floor(hits), trials), trials, p))


@cache
def _votes(p: float, allowed: float) -> int:
    """The fewest votes whose majority is wrong with chance at most `allowed`."""
    return next(n for n in count(1, 2) if _at_most(n / 2, n, p) <= allowed)


@cache
def _rounds(p: float, growth: float, allowed: float) -> int:
    """Enough rounds for the posterior density at x* to grow by `growth`, but for `allowed`.

    A true answer multiplies that density by 2p, and a false one by 2(1 - p).
    """

    def true_answers_needed(n: int) -> float:
        return (math.log(growth) - n * math.log(2 * (1 - p))) / math.log(p / (1 - p))

    return next(n for n in count(1) if _at_most(true_answers_needed(n), n, p) <= allowed)


def pair_test(ask: Ask, setting: Setting, rng: Generator) -> float:
    """For a default `HardPair` centred in an unknown cell: query every centre equally often.

    The centre with the least gradient is the pair's, and that gradient's sign tells the two
    functions apart. The queries do not depend on the function at all.
    """
    setting = setting.tiled()
    require(setting.kappa > 1, "kappa > 1", kappa=setting.kappa)
    require(
        9 * setting.eps <= setting.delta_adv,
        "9*eps <= delta_adv, so that the pair fits in a cell",
        eps=setting.eps,
        delta_adv=setting.delta_adv,
    )
    signal = setting.kappa / 2 * setting.eps ** (setting.kappa - 1)
    contrast = setting.kappa * setting.delta_adv ** (setting.kappa - 1) - signal
    quantile = NormalDist().inv_cdf
    # The most noise that the means may keep: for the sign, and for the choice of centre.
    allowed = min(
        signal / -quantile(setting.delta / 2),
        contrast / 2 / -quantile(setting.delta / 2 / setting.S),
    )
    times = max(1, math.ceil((setting.sigma / allowed) ** 2))
    require(
        times * setting.S <= MOST_QUERIES,
        f"a larger eps or a smaller sigma: this test would take over {MOST_QUERIES:.0e} queries",
        eps=setting.eps,
        sigma=setting.sigma,
    )
    means = {x: ask.mean(x, times) for x in setting.replicas(setting.delta_adv / 2)}
    centre = min(means, key=lambda x: abs(means[x]))
    return centre - math.copysign(setting.eps, means[centre])
