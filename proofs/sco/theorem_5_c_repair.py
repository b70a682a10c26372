"""A repair of Algorithm 1, which is not in the paper.

With S = ceil(1/delta_adv) cells, query each interior grid point K times, whatever the answers, to
find the cell. Then run replicated Epoch-GD inside that cell for K phases. If the cell is right, the
queries have the same law whichever cell it is, and a guess can be near only one of S candidates.
"""

from fractions import Fraction

import numpy as np
from flint import arb, fmpq
from numpy.random import Generator

from verify.models.optimization import (
    Floats,
    Setting,
    gaussian_noise,
    play,
    told_the_offset,
    transcript,
    two_stage,
)

from . import paper
from .constants import LEAK, ONE_EPOCH, RANGES
from .figures_protocol import cost_of_the_repair
from .players import ADVERSARIES, named

STAGES = f"{RANGES}; S = ceil(1/delta_adv); K = floor(T/(2*S - 1)); {ONE_EPOCH}"
RUN = {"T": 60_000, "kappa": 2, "lam": 1, "sigma": 0.1, "delta": 0.05, "delta_adv": 0.1}
GAME = {**RUN, "eps_adv": 0.04}
SHAPE = "It assumes that the shape of f says nothing about where its minimiser lies."


@paper.exact(within=(0, None))
def half_moment(m: Fraction) -> arb:
    """E[max(Z, 0)^m] for a standard normal Z: the integral of Phi(-t^(1/m)) over t > 0."""
    power = arb(fmpq(m.numerator, m.denominator))
    return 2 ** (power / 2 - 1) * ((power + 1) / 2).gamma() / arb.pi().sqrt()


# A grid point at distance t from x* gives the wrong sign with chance
# Phi(-lam*kappa*t^(kappa - 1)*sqrt(K)/sigma). Integrate over x*, and add the S - 1 points.
WRONG_CELL = "2*(S - 1)*(sigma/(lam*kappa*sqrt(K)))^(1/(kappa - 1))*half_moment(1/(kappa - 1))"


@paper.sampler(within=(0, "S"))
def cells_off(
    T: int, kappa: float, lam: float, sigma: float, delta: float, S: int, rng: Generator, size: int
) -> Floats:
    """How many cells lie between the repair's estimate and x*."""
    setting = Setting(T=T, kappa=kappa, lam=lam, sigma=sigma, delta=delta, delta_adv=1 / S)
    games = play(two_stage, gaussian_noise, setting, rng=rng, runs=size)
    return np.asarray(np.abs(np.floor(games.estimates * S) - np.floor(games.minimisers * S)))


paper.claim(
    "sco.two-stage.wrong-cell",
    f"P(cells_off(T, kappa, lam, sigma, delta, S) > 0) <= {WRONG_CELL}",
    given=STAGES,
    at={**RUN, "kappa": 3, "T": 31_000, "delta": 0.5},
    draws=2**17,
    title="The first stage rarely picks the wrong cell",
    where="The repair",
)


@paper.sampler(within=(0, 1))
def shift_shows(
    T: int, kappa: float, lam: float, sigma: float, delta: float, S: int, rng: Generator
) -> float:
    """The largest change in a query when x* moves to the same offset in another cell.

    Both runs get the same noise.
    """
    setting = Setting(T=T, kappa=kappa, lam=lam, sigma=sigma, delta=delta, delta_adv=1 / S)
    offset, seed = rng.random() / S, rng.integers(2**63)
    one, other = (
        transcript(
            two_stage, gaussian_noise, setting, cell / S + offset, rng=np.random.default_rng(seed)
        )
        for cell in rng.integers(S, size=2)
    )
    return float(np.abs(one - other).max())


paper.claim(
    "sco.two-stage.symmetry",
    f"P(shift_shows(T, kappa, lam, sigma, delta, S) > 10^-9) <= 2*{WRONG_CELL}",
    given=STAGES,
    at={**RUN, "kappa": 3},
    draws=2048,
    uses="sco.two-stage.wrong-cell",
    title="Moving x* by whole cells changes no query, unless a cell is picked wrongly",
    where="The repair",
    unchecked=SHAPE,
)


@paper.sampler(within=(0, None))
def repaired_guess_error(
    adversary: str,
    T: int,
    kappa: float,
    lam: float,
    sigma: float,
    delta: float,
    eps_adv: float,
    S: int,
    rng: Generator,
    size: int,
) -> Floats:
    """An adversary's error against the repair. `told_the_offset` also knows x* modulo 1/S."""
    setting = Setting(
        T=T, kappa=kappa, lam=lam, sigma=sigma, delta=delta, eps_adv=eps_adv, delta_adv=1 / S
    )
    if adversary != "told_the_offset":
        against = [named(ADVERSARIES, adversary)]
        return play(two_stage, gaussian_noise, setting, against, rng=rng, runs=size).errors_of(0)
    runs = (
        (x, transcript(two_stage, gaussian_noise, setting, x, rng=rng)) for x in rng.random(size)
    )
    return np.array(
        [abs(told_the_offset(queries, setting, x % (1 / S)) - x) for x, queries in runs]
    )


paper.claim(
    "sco.two-stage.privacy.at-the-leak",
    "P(repaired_guess_error(adversary, T, kappa, lam, sigma, delta, eps_adv, S) <= eps_adv) < 1/4",
    given=f"{LEAK}; kappa == 2; S = ceil(1/delta_adv)",
    at={**GAME, "T": 10**6, "adversary": ["maximum_likelihood", "count_projections"]},
    draws=1024,
    quick=1,
    title="The adversaries who won over 90% of runs win under 25% against the repair",
    where="The repair, in the setting of sco.protocol.privacy.leak",
    note="""The repair's bound here is 0.1016. This weaker one is what a few hundred runs can show
    with an exact interval.""",
)


@paper.sampler(within=(0, 1))
def repaired_error(
    place: str,
    T: int,
    kappa: float,
    lam: float,
    sigma: float,
    delta: float,
    S: int,
    W: float,
    rng: Generator,
    size: int,
) -> Floats:
    """The repair's error, with x* `anywhere` or at the `edge` of a cell."""
    setting = Setting(T=T, kappa=kappa, lam=lam, sigma=sigma, delta=delta, delta_adv=1 / S, W=W)
    places = {"anywhere": rng.random(size), "edge": rng.integers(S + 1, size=size) / S}
    x = named(places, place)
    return play(two_stage, gaussian_noise, setting, rng=rng, runs=size, minimisers=x).errors


# But for a chance delta, no mean of the first stage is off by more than this many sigmas, and then
# the chosen cell comes within `margin` of x*. Epoch-GD finds that cell's best point.
paper.define("stray(K, S, delta) = sqrt(2*log(2*S/delta)/K)")

paper.claim(
    "sco.two-stage.accuracy",
    "P(repaired_error(place, T, kappa, lam, sigma, delta, S, W)"
    " > margin + R(epochs(K, delta) + 1, kappa, lam, W)) <= 2*delta",
    given=f"{STAGES}; margin = (sigma*stray(K, S, delta)/(lam*kappa))^(1/(kappa - 1));"
    " W = lam*kappa*(1/S + margin)^(kappa - 1) + 3*sigma",
    at=[
        {**RUN, "kappa": kappa, "sigma": sigma, "T": T, "delta": 0.1, "place": ["anywhere", "edge"]}
        for kappa, sigma, T in ((1.5, 0.1, 4 * 10**6), (2, 0.02, 4 * 10**6), (3, 0.003, 8 * 10**6))
    ],
    draws=1024,
    uses=["sco.two-stage.accuracy.stray", "sco.protocol.accuracy.rate"],
    figure=cost_of_the_repair,
    quick=1,
    title="The repair keeps the rate K^(−1/(2κ − 2))",
    where="The repair",
    note="""Both terms have that order. W need only bound the gradient over the chosen cell, which
    brings the bound below the cell's width at these instances, so that both stages are tested.""",
)

paper.claim(
    "sco.two-stage.accuracy.stray",
    "(S - 1)*P(|Z| > sqrt(K)*stray(K, S, delta)) <= delta",
    given="S integer; S >= 2; K >= 1; 0 < delta <= 1/2; Z ~ Normal(0, 1)",
    at={"S": [4, 10], "K": 100_000, "delta": 0.05},
    title="All the first stage's means are close, but for a chance δ",
    where="The repair",
)
