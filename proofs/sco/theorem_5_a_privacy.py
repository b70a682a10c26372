"""Theorem 5 (B.4), privacy. Each phase of Algorithm 1 is the same in every cell; the run is not.

The adversaries get the queries and the public parameters, which include kappa, lam and sigma.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from verify.models.optimization import (
    Adversary,
    Floats,
    Setting,
    gaussian_noise,
    maximum_likelihood,
    play,
    replicated_epoch_gd,
    transcripts,
)

from . import paper
from .constants import LEAK, ONE_EPOCH, RANGES
from .figures_protocol import guesses_against_truth, projections_against_truth
from .players import ADVERSARIES, named

POSTERIOR = "S integer; S >= 1; 0 < delta <= 1/2; eps > 0; 2*S*eps < 1"
PRIVATE = f"{RANGES}; K = floor(T/floor(1/delta_adv)); {ONE_EPOCH}; 0 < 2*eps_adv < delta_adv"
GAME = {
    "T": 10**6,
    "kappa": 2,
    "lam": 1,
    "sigma": 0.1,
    "delta": 0.05,
    "eps_adv": 0.04,
    "delta_adv": 0.1,
}
# Maximum likelihood, with f taken to be 1.5 times flatter or steeper than it is.
MISJUDGING: dict[str, Adversary] = {
    "too_flat": partial(maximum_likelihood, curvature=1 / 1.5),
    "too_steep": partial(maximum_likelihood, curvature=1.5),
}
EVERYONE: dict[str, Adversary] = {**ADVERSARIES, **MISJUDGING}
# These look only at the first epoch and at the last phase.
READ_AN_EXCERPT = {"maximum_likelihood", "count_projections", *MISJUDGING}
WINS = "P(guess_error(adversary, T, kappa, lam, sigma, delta, eps_adv, delta_adv) <= eps_adv)"

# The density of eq. (39), within eps of a last-phase query and elsewhere.
paper.define("on_replica(S, eps, delta) = (1 - delta)/(2*S*eps)")
paper.define("off_replica(S, eps, delta) = delta/(1 - 2*S*eps)")


@paper.sampler(within=(0, "1/(2*S)"))
def to_nearest_replica(S: int, rng: Generator, size: int) -> Floats:
    """The distance from a uniform point to the nearest of S evenly spaced queries."""
    return np.abs(rng.random(size) % (1 / S) - 0.5 / S)


paper.claim(
    "sco.posterior.mass",
    "S*integral(on_replica(S, eps, delta), x, -eps, eps)"
    " + S*integral(off_replica(S, eps, delta), x, eps, 1/S - eps) == 1",
    given=POSTERIOR,
    at={"S": [3, 10], "eps": 0.01, "delta": 0.05},
    measured_by="off_replica(S, eps, delta) + P(to_nearest_replica(S) <= eps)"
    "*(on_replica(S, eps, delta) - off_replica(S, eps, delta))",
    draws=200_000,
    title="The density of eq. (39) has mass 1",
    where="Eq. (39)",
)


@paper.sampler(within=(0, 1))
def to_first_replica(S: int, eps: float, delta: float, rng: Generator, size: int) -> Floats:
    """The distance from the first query of the last phase to a draw from eq. (39)."""
    near = rng.random(size) < 1 - delta
    away = np.where(near, rng.uniform(0, eps, size), rng.uniform(eps, 0.5 / S, size))
    return np.asarray(np.abs(rng.integers(S, size=size) / S + rng.choice([-1, 1], size) * away))


paper.claim(
    "sco.posterior.bound",
    "on_replica(S, eps, delta)*2*eps + off_replica(S, eps, delta)*(2*eps_adv - 2*eps) <= 1/S",
    given=f"{POSTERIOR}; eps <= eps_adv; 2*S*eps_adv <= 1",
    at=[
        {"S": 10, "eps": 0.001, "eps_adv": 0.04, "delta": 0.05},
        {"S": 3, "eps": 0.01, "eps_adv": 0.1, "delta": 0.05},
    ],
    measured_by="P(to_first_replica(S, eps, delta) <= eps_adv)",
    draws=200_000,
    uses="sco.posterior.mass",
    title="Under that density, a guess wins with chance at most 1/S",
    where="Eq. (40)",
)


@paper.sampler(within=(0, None))
def guess_error(
    adversary: str,
    T: int,
    kappa: float,
    lam: float,
    sigma: float,
    delta: float,
    eps_adv: float,
    delta_adv: float,
    rng: Generator,
    size: int,
) -> Floats:
    """An adversary's error against Algorithm 1, with x* uniform and Gaussian noise."""
    setting = Setting(
        T=T, kappa=kappa, lam=lam, sigma=sigma, delta=delta, eps_adv=eps_adv, delta_adv=delta_adv
    )
    against = [named(EVERYONE, adversary)]
    excerpt = adversary in READ_AN_EXCERPT and setting.covered == 1
    return play(
        replicated_epoch_gd, gaussian_noise, setting, against, rng=rng, runs=size, excerpt=excerpt
    ).errors_of(0)


paper.claim(
    "sco.protocol.privacy.one-replica",
    "sum(ind(|x + s*delta_adv - z| <= eps_adv), s, 1, S) <= 1",
    given="S integer; S >= 1; 0 < 2*eps_adv < delta_adv",
    at={"S": 10, "eps_adv": 0.04, "delta_adv": 0.1, "x": -0.07, "z": [0.47, 0.48]},
    by="sum(ind(|x + s*delta_adv - z| <= eps_adv), s, 1, k)"
    " <= ind(z - eps_adv <= x + k*delta_adv) for k in 0..S",
    title="At most one of a phase's S queries is within ε_adv of any point",
    where="Before eq. (40)",
)

paper.define("overlap(a, b, c, d) = max(0, min(b, d) - max(a, c))")
COVERED = "sum(overlap(a, a + 2*eps_adv, x + s*delta_adv - eps, x + s*delta_adv + eps), s, 1, {})"

paper.claim(
    "sco.posterior.measure",
    f"{COVERED.format('S')} <= 2*eps",
    given="S integer; S >= 1; 0 < 2*eps <= delta_adv; 0 < 2*eps_adv <= delta_adv",
    at={"S": 10, "eps": 0.02, "eps_adv": 0.04, "delta_adv": 0.1, "x": -0.07, "a": [0.3, 0.34]},
    by=f"{COVERED.format('k')} <= min(max(x + k*delta_adv + eps - a, 0), 2*eps) for k in 0..S",
    title="A guess's interval meets those round the last phase in a length of at most 2ε",
    where="Before eq. (40)",
    note="It may meet two of them, but then only in parts.",
)


@paper.sampler(within=(0, 1))
def copier_chance(
    adversary: str,
    T: int,
    kappa: float,
    lam: float,
    sigma: float,
    delta: float,
    eps_adv: float,
    delta_adv: float,
    rng: Generator,
    size: int,
) -> Floats:
    """The share of the queries that the adversary picks from which are near x*, in one run.

    That is its chance given the run, which has the same mean as its wins and far less variance.
    """
    setting = Setting(T=T, kappa=kappa, lam=lam, sigma=sigma, delta=delta, delta_adv=delta_adv)
    x = rng.random(size)
    if named({"proportional": False, "last_phase": True}, adversary) and setting.covered == 1:
        # The last phase queries the estimate's offset in every cell.
        games = play(replicated_epoch_gd, gaussian_noise, setting, rng=rng, runs=size, minimisers=x)
        offsets = (y - setting.cell_of(y) * delta_adv for y in games.estimates.tolist())
        pools = (np.array(setting.replicas(offset)) for offset in offsets)
    else:
        first = 0 if adversary == "proportional" else -setting.S
        runs = transcripts(replicated_epoch_gd, gaussian_noise, setting, x, rng=rng)
        pools = (queries[first:] for queries in runs)
    return np.array(
        [
            np.count_nonzero((z - eps_adv <= pool) & (pool <= z + eps_adv)) / len(pool)
            for z, pool in zip(x, pools, strict=True)
        ]
    )


paper.claim(
    "sco.protocol.privacy.naive",
    "E[copier_chance(adversary, T, kappa, lam, sigma, delta, eps_adv, delta_adv)]"
    " <= 1/floor(1/delta_adv)",
    given=PRIVATE,
    at=[
        {**GAME, "T": 32_000, "adversary": "proportional"},
        {**GAME, "T": 13_000, "delta_adv": 0.25, "adversary": "last_phase"},
    ],
    draws=8192,
    uses="sco.protocol.privacy.one-replica",
    quick=1,
    title="Proportional and last-phase guesses win at most 1/S",
    where="Theorem 5, for two adversaries",
)

paper.claim(
    "sco.protocol.privacy",
    f"{WINS} <= 1/floor(1/delta_adv)",
    given=PRIVATE,
    at={**GAME, "adversary": ["maximum_likelihood", "count_projections"]},
    draws=1024,
    uses=["sco.posterior.measure", "sco.posterior.bound"],
    theorem="Theorem 5, privacy",
    expect="refuted",
    consequence="false statement",
    caveat="reconstruction",
    mended_by="sco.two-stage.privacy",
    figure=guesses_against_truth,
    quick=1,
    title="Every adversary wins against Algorithm 1 with chance at most 1/S",
    where="Theorem 5, privacy",
    finding="""Each phase is symmetric across the cells but the sequence of offsets is not, so eq.
    (39) is not the posterior, and an adversary who sees only the queries and knows the shape of f,
    at least roughly, finds x* in 27% to over 99% of runs, by the setting, where the stated ceiling
    is 10%. Fixing the cell first, with queries that do not adapt, restores the ceiling up to the
    chance of a wrong cell.""",
)

paper.claim(
    "sco.protocol.privacy.leak",
    f"{WINS} > 0.9",
    given=f"{LEAK}; kappa == 2",
    at={**GAME, "adversary": ["maximum_likelihood", "count_projections"]},
    draws=2048,
    figure=projections_against_truth,
    quick=1,
    title="An adversary who sees only the queries wins over 90% of runs at κ = 2",
    where="Against Theorem 5, whose ceiling here is 10%",
    note="""The first epoch's steps are long, and the iterate is often projected onto 0 or 1. That
    shows as an offset of exactly 0 or δ_adv, and how often it happens depends on x*. The last phase
    leaves S candidates, and the first epoch tells which is right. The runs are fresh, and the
    interval is an exact binomial one.""",
    unchecked="This is their best case: they know κ, λ and σ, and so f up to translation.",
)

paper.claim(
    "sco.protocol.privacy.leak.range",
    f"{WINS} > 0.15",
    given=f"{LEAK}; 1.5 <= kappa <= 3",
    at=[
        {**GAME, "adversary": "count_projections", "kappa": [1.5, 3]},
        {**GAME, "adversary": ["too_flat", "too_steep"]},
    ],
    draws=1024,
    quick=1,
    title="At other κ, or with the curvature misjudged, the leak is smaller but remains",
    where="Against Theorem 5, whose ceiling here is 10%",
    note="""In 1,500 runs each, maximum likelihood won 46% at κ = 1.5, over 99% at κ = 2 and 59% at
    κ = 3. Taking f to be 1.5 times flatter than it is, it won 27%, 31% and 60%, and taking it to be
    1.5 times steeper, 46%, 45% and 60%.""",
)

paper.claim(
    "sco.protocol.privacy.function-error",
    "P((X - 1/2)^2 <= eps_adv) <= delta_adv",
    given="0 < 2*eps_adv < delta_adv <= 1; X ~ Uniform(0, 1)",
    at={"eps_adv": 0.04, "delta_adv": 0.1},
    expect="refuted",
    consequence="misreading",
    caveat="reconstruction",
    mended_by="sco.two-stage.privacy.function-error",
    title="Privacy carries over to function error whenever 2ε_adv < δ_adv",
    where="Theorem 5, the proof's second sentence",
    note="X is the minimiser of (x − X)², and the adversary always guesses 1/2.",
    finding="""For f = (x − x*)², a function error of 0.04 is a point error of 0.2, so always
    guessing 1/2 wins 40% of runs against a ceiling of 10%, whatever the protocol. The paper says
    only that the proof carries over similarly, and a guarantee in point error does carry over once
    2(ε_adv/λ)^(1/κ) < δ_adv.""",
)
