"""Theorem 4 (B.3), last part. The lower bound for convex functions, from the mended pair.

Eq. (35) asks for log 2 - h(delta) of information. A query in the ball gives at most the mended KL
bound, one outside gives none, and by Lemma 1 at most a share delta_adv of them are in the ball.
"""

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

from . import ON_OUR_PROTOCOLS, paper
from . import theorem_4_b_divergence as divergence
from .figures_lower_bounds import convex_over_eps, convex_over_level, queries_used

THEOREM = "1 < kappa <= 3; sigma > 0; 0 < delta <= 1/2; 0 < delta_adv <= 1"
POINT_ERROR = f"{THEOREM}; 0 < 4.5*eps <= eps_adv; 2*(eps_adv + eps) < delta_adv"
INSTANCES = [
    {"kappa": kappa, "sigma": sigma, "eps": 0.005, "eps_adv": 0.04, "delta": 0.05, "delta_adv": 0.1}
    for kappa, sigma in ((1.5, 0.2), (2, 0.02), (3, 0.0002))
]
PRINTED_STEPS = [
    "sco.sampling",
    "sco.information.uniform",
    "sco.pair.near-root",
    "sco.pair.ball",
    "sco.kl-order",
]
SOUND_STEPS = [
    "sco.sampling.ball-centre",
    "sco.fano.two-points",
    "sco.information",
    "sco.pair.agree",
    "sco.pair.convex.any-dimension",
    "sco.pair.minimisers.any-dimension",
    "sco.pair.ball.mended",
    "sco.kl-order.mended",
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
    "sco.convex-lower",
    "pair_queries(kappa, sigma, eps, delta, delta_adv)"
    f" >= (log(2) - h(delta))/(delta_adv*({divergence.MENDED_KL}))",
    given=POINT_ERROR,
    at=[
        {**one, "eps": [0.005, 0.001], "delta": [0.05, 0.2], "delta_adv": [0.1, 0.25]}
        for one in INSTANCES
    ],
    uses=[*PRINTED_STEPS, *SOUND_STEPS, "sco.convex-lower.accurate", "sco.convex-lower.private"],
    figure=[convex_over_eps, convex_over_level],
    title="The lower bound for convex functions, in point error",
    where="Theorem 4, with the mended pair",
    note="The printed proof fails at its KL bound. The theorem is not refuted.",
    unchecked=ON_OUR_PROTOCOLS,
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
    given=POINT_ERROR,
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
    given=POINT_ERROR,
    at=INSTANCES[0],
    measured_by="P(pair_guess_error(kappa, sigma, eps, eps_adv, delta, delta_adv) <= eps_adv)",
    draws=1000,
    title="The test holds every adversary to δ_adv",
    where="Beside Theorem 4",
    note="Its queries are the same for every function, so an adversary can only guess blindly.",
)

paper.claim(
    "sco.jensen",
    "lam*error^kappa >= (lam*error)^kappa",
    given="lam > 0; kappa > 1; error > 0",
    at={"lam": 2, "kappa": 2, "error": 1},
    expect="refuted",
    consequence="misprint",
    mended_by="sco.jensen.mended",
    title="Jensen's inequality with λ inside the power",
    where="Eq. (38), for an error that is constant",
    finding="""Eq. (38) raises λ to the power κ along with the mean error, and for λ = 2, κ = 2 and
    an error of 1 it reads 2 ≥ 4. It holds with λ outside the power.""",
)

paper.claim(
    "sco.jensen.mended",
    "E[lam*X^kappa] >= lam*E[X]^kappa",
    given="lam > 0; kappa > 1; X ~ Uniform(0, 1)",
    at={"lam": 2, "kappa": [1.5, 2, 3]},
    title="Jensen's inequality with λ outside, for a uniform error",
    where="Eq. (38), mended",
)

paper.claim(
    "sco.markov",
    "P(X >= eps) >= E[X]/eps",
    given="0 < eps <= 1; X ~ Uniform(0, 1)",
    at={"eps": 0.75},
    expect="refuted",
    consequence="false step",
    caveat="reconstruction",
    mended_by="sco.convex-lower.growth",
    title="Markov's inequality turns a large mean error into a likely one",
    where="After eq. (38)",
    finding="""The last step needs a lower bound on the chance of a large error from one on its
    mean, and Markov's inequality runs the other way. No mean is needed, because a small function
    error forces a small point error.""",
)

paper.claim(
    "sco.convex-lower.growth",
    "distance < (eps/lam)^(1/kappa)",
    given="lam > 0; kappa > 1; distance > 0; lam*distance^kappa < eps",
    at={"lam": 0.5, "kappa": [1.5, 2, 3], "distance": 0.05, "eps": 0.006},
    title="A function error below ε gives a point error below (ε/λ)^(1/κ)",
    where="After eq. (38), mended",
)

paper.claim(
    "sco.convex-lower.function-error",
    "pair_queries(kappa, sigma, (eps/lam)^(1/kappa), delta, delta_adv)"
    " >= sigma^2*(log(2) - h(delta))"
    "/(delta_adv*kl_constant(kappa, far(kappa))*(eps/lam)^((2*kappa - 2)/kappa))",
    given=f"{THEOREM}; lam = 1/2; eps > 0; 4.5*(eps/lam)^(1/kappa) <= eps_adv;"
    " 2*(eps_adv + (eps/lam)^(1/kappa)) < delta_adv",
    at=[
        {**one, "eps": eps, "delta_adv": [0.1, 0.25]}
        for one, eps in zip(INSTANCES, (1e-4, 1e-5, 5e-8), strict=True)
    ],
    uses=["sco.convex-lower", "sco.jensen", "sco.markov", "sco.convex-lower.growth"],
    title="The lower bound for convex functions, in function error",
    where="Theorem 4, with the mended pair",
    note="""The pair grows at least as h_i does, so λ is c₁. The test answers with a minimiser, so
    its function error is 0 whenever it is right.""",
    unchecked=ON_OUR_PROTOCOLS,
)
