"""Theorem 2 (B.1). Private search with exact signs takes about log2(eps_adv/eps)/delta_adv queries.

The hypotheses are the functions |x - alpha|, with alpha in a packing of [0, 1].
"""

from collections import defaultdict
from fractions import Fraction

from numpy.random import Generator

from verify.models.optimization import (
    Floats,
    Setting,
    exact_sign,
    last_phase,
    play,
    replicated_bisection,
)

from . import ON_OUR_PROTOCOLS, paper, reproductions
from .figures_lower_bounds import bisection_over_eps, bisection_over_level, queries_used
from .grid import every_run, grid_games
from .searches import SIMULATED_INFORMATION

LEVELS = "0 < eps <= eps_adv; 2*eps_adv < delta_adv <= 1"


def largest_packing(eps: Fraction) -> list[Fraction]:
    """Taking the leftmost point that fits is optimal on a line."""
    points = [Fraction(0)]
    while points[-1] + 2 * eps <= 1:
        points.append(points[-1] + 2 * eps)
    return points


@paper.exact(within=(1, None), reproduce=reproductions.packing)
def packing(eps: Fraction) -> int:
    """The most points of [0, 1] that are 2*eps apart."""
    return len(largest_packing(eps))


paper.claim(
    "sco.packing",
    "packing(eps) >= 1/eps",
    given="1/100000 <= eps <= 1/2",
    at={"eps": [0.1, 0.03, 0.01]},
    expect="refuted",
    consequence="misprint",
    mended_by="sco.packing.mended",
    title="A 2ε-packing of [0, 1] has at least 1/ε points",
    where="Theorem 2, after eq. (25)",
    finding="""A 2ε-packing of [0, 1] has at most ⌊1/(2ε)⌋ + 1 points, about half the number stated.
    The same factor 2 is in the number of balls, and cancels in the ratio that the proof uses.""",
)

paper.claim(
    "sco.packing.mended",
    "packing(eps) >= 1/(2*eps)",
    given="1/100000 <= eps <= 1/2",
    at={"eps": [0.25, 0.1, 0.03, 0.01]},
    title="It has at least 1/(2ε)",
    where="Theorem 2, mended",
)


@paper.exact(within=(0, None), reproduce=reproductions.packed_in_ball)
def packed_in_ball(eps: Fraction, eps_adv: Fraction, k: int) -> int:
    """The hypotheses in the k-th closed ball, when both packings are as large as can be."""
    return sum(abs(x - 2 * (k - 1) * eps_adv) <= eps_adv for x in largest_packing(eps))


@paper.exact(within=(0, None))
def midpoints_in_ball(eps: Fraction, eps_adv: Fraction, k: int) -> int:
    """The same when hypotheses and centres are the midpoints of steps of 2*eps and 2*eps_adv."""
    midpoints = [x + eps for x in largest_packing(eps) if x + 2 * eps <= 1]
    return sum(abs(x - (2 * k - 1) * eps_adv) <= eps_adv for x in midpoints)


BALLS = "1/100000 <= eps <= eps_adv; k integer; 1 <= k <= 1/(2*eps_adv)"

paper.claim(
    "sco.packing.per-ball",
    "packed_in_ball(eps, eps_adv, k) == eps_adv/eps",
    given=BALLS,
    at={"eps": 0.01, "eps_adv": 0.1, "k": [1, 2]},
    expect="refuted",
    consequence="false step",
    mended_by="sco.packing.per-ball.mended",
    title="Every ball holds exactly ε_adv/ε hypotheses",
    where="Theorem 2, after eq. (26)",
    finding="""With the largest packings for ε = 0.01 and ε_adv = 0.1, a ball holds 6 or 11
    hypotheses, not 10. Grids of midpoints give the stated count whenever the ratio is whole.""",
)

paper.claim(
    "sco.packing.per-ball.mended",
    "midpoints_in_ball(eps, eps_adv, k) == eps_adv/eps",
    given=f"{BALLS}; floor(eps_adv/eps) == eps_adv/eps",
    at={"eps": [0.01, 0.025], "eps_adv": 0.1, "k": [1, 3, 5]},
    title="On grids of midpoints, it does",
    where="Theorem 2, mended",
)

paper.claim(
    "sco.bisection.entropy",
    "learnt(N, T, p, strategy) <= log(2)*queries_in_ball(N, T, p, strategy)",
    given="N integer; N >= 2; T integer; T >= 1; 1/2 < p <= 1",
    at={"N": [5, 11], "T": [3, 6], "p": 1, "strategy": ["median", "decoys"]},
    measured_by=SIMULATED_INFORMATION,
    draws=20_000,
    title="A sign inside the ball tells at most one bit, and one outside tells nothing",
    where="Eqs. (27) to (31)",
    note="Eq. (31) counts in bits, so eq. (26) is read in bits too.",
)


@paper.exact(within=(0, None))
def bisection_queries(eps: Fraction, delta_adv: Fraction) -> int:
    """The queries that replicated bisection makes, counted in a run. They do not depend on x*."""
    setting = Setting(eps=float(eps), delta_adv=float(delta_adv))
    return queries_used(replicated_bisection, exact_sign, setting)


paper.claim(
    "sco.bisection",
    "bisection_queries(eps, delta_adv) >= ((1 - delta)*log2(eps_adv/eps) - 1)/delta_adv",
    given=f"{LEVELS}; 0 < delta <= 1/2",
    at={"eps": [1e-4, 1e-3, 1e-6], "eps_adv": 0.04, "delta": 0.05, "delta_adv": [0.1, 0.25]},
    uses=[
        "sco.sampling",
        "sco.fano",
        "sco.packing",
        "sco.packing.mended",
        "sco.packing.per-ball",
        "sco.sampling.ball-centre",
        "sco.fano.averaged",
        "sco.packing.per-ball.mended",
        "sco.bisection.entropy",
        "sco.bisection.accurate",
        "sco.bisection.private",
    ],
    figure=[bisection_over_eps, bisection_over_level],
    title="The lower bound for exact signs",
    where="Theorem 2",
    unchecked=ON_OUR_PROTOCOLS,
)


@paper.sampler(within=(0, 1))
def bisection_error(eps: float, delta_adv: float, rng: Generator, size: int) -> Floats:
    """The error of replicated bisection."""
    setting = Setting(eps=eps, delta_adv=delta_adv)
    return play(replicated_bisection, exact_sign, setting, rng=rng, runs=size).errors


paper.claim(
    "sco.bisection.accurate",
    "P(bisection_error(eps, delta_adv) >= eps) <= delta",
    given="eps > 0; 0 < delta_adv <= 1; 0 < delta <= 1/2",
    at={"eps": 1e-4, "delta": 0.05, "delta_adv": [0.1, 0.25]},
    draws=600,
    title="Replicated bisection is accurate, so the bound applies to it",
    where="Beside Theorem 2",
)


@paper.exact(within=(0, 1))
def best_chance(eps: Fraction, eps_adv: Fraction, delta_adv: Fraction) -> Fraction:
    """The best adversary's chance against replicated bisection, with x* on a grid of midpoints.

    For each transcript it takes the guess that is near the most hypotheses which produce it.
    """
    runs = every_run(eps, delta_adv)
    suspects = defaultdict(list)
    for x, queries in runs.items():
        suspects[tuple(queries)].append(x)
    won = sum(
        max(sum(left <= x <= left + 2 * eps_adv for x in group) for left in group)
        for group in suspects.values()
    )
    return Fraction(won, len(runs))


@paper.sampler(within=(0, 1))
def last_guess_error(
    eps: float, eps_adv: float, delta_adv: float, rng: Generator, size: int
) -> Floats:
    """The error of a last-phase guess, which is a best one here."""
    return grid_games(last_phase, eps, eps_adv, delta_adv, rng, size)


paper.claim(
    "sco.bisection.private",
    "best_chance(eps, eps_adv, delta_adv) <= delta_adv",
    given="0 < 2*eps <= eps_adv; 2*(eps_adv + eps) < delta_adv <= 1;"
    " floor(1/delta_adv) == 1/delta_adv; floor(delta_adv/(2*eps)) == delta_adv/(2*eps)",
    at={"eps": "1/320", "eps_adv": 0.04, "delta_adv": [0.1, 0.25]},
    measured_by="P(last_guess_error(eps, eps_adv, delta_adv) <= eps_adv)",
    draws=1500,
    title="Replicated bisection holds every adversary to δ_adv",
    where="Beside Theorem 2",
)
