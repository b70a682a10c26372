"""Beside Theorem 4. A protocol that is accurate and private on the pair, and as quick in order."""

import math
from fractions import Fraction

from numpy.random import Generator

from verify.models.optimization import (
    Floats,
    Function,
    Games,
    HardPair,
    Setting,
    gaussian_noise,
    pair_test,
    play,
    proportional,
)

from . import paper
from .figures_lower_bounds import queries_used

# The test uses ceil(1/delta_adv) cells. The other limits keep its runs short.
SETTING = (
    "1.5 <= kappa <= 3; 0.001 <= delta <= 1/2; 0.05 <= delta_adv <= 1; 0.001 <= eps;"
    " 4.5*eps <= eps_adv; 2*(eps_adv + eps) < 1/ceil(1/delta_adv); 0 < sigma <= 40*eps^(kappa - 1)"
)
INSTANCES = [
    {"kappa": kappa, "sigma": sigma, "eps": 0.005, "eps_adv": 0.04, "delta": 0.05, "delta_adv": 0.1}
    for kappa, sigma in ((1.5, 0.2), (2, 0.02), (3, 0.0002))
]


@paper.exact(within=(0, None))
def pair_queries(
    kappa: Fraction, sigma: Fraction, eps: Fraction, delta: Fraction, delta_adv: Fraction
) -> int:
    """The queries of a test that asks equally often at every cell's centre, counted in a run."""
    setting = Setting(
        kappa=float(kappa),
        sigma=float(sigma),
        eps=float(eps),
        delta=float(delta),
        delta_adv=float(delta_adv),
    )
    return queries_used(pair_test, gaussian_noise, setting)


paper.claim(
    "sco.convex-lower.attained",
    "pair_queries(kappa, sigma, eps, delta, delta_adv)"
    " <= S*(1 + 8*sigma^2*log(S/delta)/(kappa^2*eps^(2*kappa - 2)))",
    given=f"{SETTING}; S = ceil(1/delta_adv)",
    at=[{**one, "delta": [0.05, 0.2]} for one in INSTANCES],
    uses=["sco.convex-lower.accurate", "sco.convex-lower.private"],
    title="The test needs only a logarithm more than the bound, so its order is right",
    where="Beside Theorem 4",
    note="""The gradient at the centre has the size κε^(κ − 1)/2, and the normal quantile that the
    test needs is at most √(2 log(S/δ)).""",
)


def games_on_pairs(setting: Setting, rng: Generator, size: int, watched: bool) -> Games:
    """Nature draws a cell, and then one of the two functions centred in it."""
    width, S = setting.tiled().delta_adv, setting.tiled().S

    def member(minimiser: float) -> Function:
        centre = (minimiser // width + 0.5) * width
        pair = HardPair(kappa=setting.kappa, eps=setting.eps, centre=centre)
        return pair.functions[minimiser > centre]

    x = (rng.integers(S, size=size) + 0.5) * width + rng.choice([-1, 1], size) * setting.eps
    adversaries = [proportional] if watched else []
    return play(
        pair_test,
        gaussian_noise,
        setting,
        adversaries,
        rng=rng,
        runs=size,
        minimisers=x,
        family=member,
    )


@paper.sampler(within=(0, 1))
def pair_error(
    kappa: float,
    sigma: float,
    eps: float,
    delta: float,
    delta_adv: float,
    rng: Generator,
    size: int,
) -> Floats:
    """That test's error on the pair, with the real Gaussian oracle."""
    setting = Setting(kappa=kappa, sigma=sigma, eps=eps, delta=delta, delta_adv=delta_adv)
    return games_on_pairs(setting, rng, size, watched=False).errors


@paper.sampler(within=(0, 1))
def pair_guess_error(
    kappa: float,
    sigma: float,
    eps: float,
    eps_adv: float,
    delta: float,
    delta_adv: float,
    rng: Generator,
    size: int,
) -> Floats:
    """The error of an adversary who guesses one of that test's queries."""
    setting = Setting(
        kappa=kappa, sigma=sigma, eps=eps, eps_adv=eps_adv, delta=delta, delta_adv=delta_adv
    )
    return games_on_pairs(setting, rng, size, watched=True).errors_of(0)


paper.claim(
    "sco.convex-lower.accurate",
    "P(pair_error(kappa, sigma, eps, delta, delta_adv) >= eps) <= delta",
    given=SETTING,
    at=[{**one, "delta": 0.2} for one in INSTANCES],
    draws=4096,
    quick=1,
    title="The test is accurate, so the bound applies to it",
    where="Beside Theorem 4",
)


@paper.exact(within=(0, 1))
def blind_chance(eps: Fraction, eps_adv: Fraction, delta_adv: Fraction) -> Fraction:
    """The largest share of the 2*S minimisers that one guess can be near."""
    S = math.ceil(1 / delta_adv)
    points = [Fraction(2 * cell + 1, 2 * S) + side * eps for cell in range(S) for side in (-1, 1)]
    return Fraction(max(sum(a <= x <= a + 2 * eps_adv for x in points) for a in points), 2 * S)


paper.claim(
    "sco.convex-lower.private",
    "blind_chance(eps, eps_adv, delta_adv) <= delta_adv",
    given=SETTING,
    at=INSTANCES[0],
    measured_by="P(pair_guess_error(kappa, sigma, eps, eps_adv, delta, delta_adv) <= eps_adv)",
    draws=1000,
    title="The test holds every adversary to δ_adv",
    where="Beside Theorem 4",
    note="Its queries are the same for every function, so an adversary can only guess blindly.",
)
