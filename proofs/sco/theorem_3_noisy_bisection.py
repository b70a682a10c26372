"""Theorem 3 (B.2). With signs that are right with probability p, the bound is divided by c(p)."""

from fractions import Fraction

from numpy.random import Generator

from verify.models.optimization import (
    Floats,
    Setting,
    last_phase,
    noisy_replicated_bisection,
    noisy_sign,
    play,
)

from . import ON_OUR_PROTOCOLS, paper
from .figures_lower_bounds import noisy_over_eps, noisy_over_level, queries_used
from .searches import SEARCH, SIMULATED_INFORMATION

THEOREM = "0 < eps <= eps_adv; 2*eps_adv < delta_adv <= 1; 0 < delta <= 1/2; 1/2 < p < 1"
INSTANCE = {"eps": 1e-4, "eps_adv": 0.04, "delta": 0.05, "delta_adv": 0.1, "p": 0.9}
INSTANCES: list[dict[str, object]] = [
    {**INSTANCE, "eps": [1e-4, 1e-6], "delta_adv": [0.1, 0.25], "p": [0.75, 0.6, 0.9]},
    {**INSTANCE, "delta": 0.2},
    {**INSTANCE, "delta_adv": 0.49},
]


paper.claim(
    "sco.c-of-p.information",
    "learnt(N, T, p, strategy) <= c(p)*queries_in_ball(N, T, p, strategy)",
    given=SEARCH,
    at={"N": 8, "T": 6, "p": [0.6, 0.75], "strategy": ["median", "decoys"]},
    measured_by=SIMULATED_INFORMATION,
    draws=20_000,
    uses=["sco.c-of-p", "sco.information"],
    title="A noisy sign inside the ball tells at most c(p)",
    where="Eqs. (32) and (33)",
)

paper.claim(
    "sco.c-of-p.capacity.information",
    "learnt(N, T, p, strategy) <= (log(2) - h(p))*queries_in_ball(N, T, p, strategy)",
    given=SEARCH,
    at={"N": 8, "T": 6, "p": [0.6, 0.75], "strategy": ["median", "decoys"]},
    measured_by=SIMULATED_INFORMATION,
    draws=20_000,
    title="A noisy sign inside the ball tells at most the capacity",
    where="Beside eq. (33)",
)


@paper.exact(within=(0, None))
def noisy_queries(eps: Fraction, delta: Fraction, delta_adv: Fraction, p: Fraction) -> int:
    """The queries that noisy replicated bisection makes, counted in a run. It never varies."""
    setting = Setting(eps=float(eps), delta=float(delta), delta_adv=float(delta_adv), p=float(p))
    return queries_used(noisy_replicated_bisection, noisy_sign, setting)


paper.claim(
    "sco.noisy-bisection",
    "noisy_queries(eps, delta, delta_adv, p)"
    " >= ((1 - delta)*log(eps_adv/eps) - log(2))/(delta_adv*c(p))",
    given=THEOREM,
    at=INSTANCES,
    uses=[
        "sco.sampling",
        "sco.fano",
        "sco.information.uniform",
        "sco.packing.per-ball",
        "sco.packing.per-ball.mended",
        "sco.sampling.ball-centre",
        "sco.fano.averaged",
        "sco.c-of-p.information",
        "sco.noisy-bisection.accurate",
        "sco.noisy-bisection.private",
    ],
    figure=[noisy_over_eps, noisy_over_level],
    title="The lower bound for noisy signs",
    where="Theorem 3",
    unchecked=ON_OUR_PROTOCOLS,
)

paper.claim(
    "sco.noisy-bisection.capacity",
    "noisy_queries(eps, delta, delta_adv, p)"
    " >= ((1 - delta)*log(eps_adv/eps) - log(2))/(delta_adv*(log(2) - h(p)))",
    given=THEOREM,
    at=INSTANCES,
    uses=["sco.sampling.ball-centre", "sco.fano.averaged", "sco.c-of-p.capacity.information"],
    title="The same bound with the capacity in place of c(p)",
    where="Theorem 3, strengthened",
    unchecked=ON_OUR_PROTOCOLS,
)


@paper.sampler(within=(0, 1))
def noisy_error(
    eps: float, delta: float, delta_adv: float, p: float, rng: Generator, size: int
) -> Floats:
    """The error of noisy replicated bisection."""
    setting = Setting(eps=eps, delta=delta, delta_adv=delta_adv, p=p)
    return play(noisy_replicated_bisection, noisy_sign, setting, rng=rng, runs=size).errors


@paper.sampler(within=(0, 1))
def noisy_guess_error(
    eps: float, eps_adv: float, delta: float, delta_adv: float, p: float, rng: Generator, size: int
) -> Floats:
    """The error of a last-phase guess against noisy replicated bisection."""
    setting = Setting(eps=eps, eps_adv=eps_adv, delta=delta, delta_adv=delta_adv, p=p)
    games = play(noisy_replicated_bisection, noisy_sign, setting, [last_phase], rng=rng, runs=size)
    return games.errors_of(0)


paper.claim(
    "sco.noisy-bisection.accurate",
    "P(noisy_error(eps, delta, delta_adv, p) >= eps) <= delta",
    given=THEOREM,
    at={**INSTANCE, "delta": 0.2},
    draws=4096,
    title="Noisy replicated bisection is accurate, so the bound applies to it",
    where="Beside Theorem 3",
)

paper.claim(
    "sco.noisy-bisection.private",
    "P(noisy_guess_error(eps, eps_adv, delta, delta_adv, p) <= eps_adv) <= delta_adv",
    given=THEOREM,
    at={**INSTANCE, "delta_adv": 0.49},
    draws=2000,
    title="Noisy replicated bisection holds a last-phase guess to δ_adv",
    where="Beside Theorem 3",
    note="""The guess wins with chance 1/⌈1/δ_adv⌉. Where that equals δ_adv, telling the two apart
    takes far more runs, so the instance has a gap between them.""",
)
