"""Theorem 3 (B.2). With signs that are right with probability p, the bound is divided by c(p).

The hypotheses, the learner and the adversary are those of Theorem 2.
"""

from numpy.random import Generator

from verify.models.optimization import (
    Floats,
    Setting,
    last_phase,
    noisy_replicated_bisection,
    noisy_sign,
    play,
)

from . import lemma_3_oracles, paper
from .figures_lower_bounds import noisy_over_eps, noisy_over_level
from .grid import noisy_queries, noisy_runs
from .lemma_1_sampling import QUERIES_IN_BALL
from .searches import SEARCH, SIMULATED_INFORMATION
from .theorem_2_a_packing import ACCURATE
from .theorem_2_bisection import (
    ADVERSARY,
    ESTIMATE,
    FEW_IN_THE_BALL,
    IN_ITS_BALL,
    LEARNT,
    NATURE,
    NEEDED,
    QUERIES,
)

NOISY_SIGNS = f"1/2 < p < 1; Y[t] ~ {lemma_3_oracles.noisy('ind(X[t] >= x_star)')} for t in 1..T"
ON_THE_GRID = (
    "with A = x_star, Lo = 2*(K - 1)*eps_adv, Hi = 2*K*eps_adv, N = N, "
    "Z = nearest(X_hat, K, N, eps, eps_adv)"
)
RUNS = {"T": noisy_queries, "U": 0, "K, M, X, Y, X_hat": noisy_runs}
RUN = {**RUNS, "eps": 0.001, "eps_adv": 0.24, "delta": 0.2, "delta_adv": 0.5, "p": 0.9}

with paper.given(f"{NATURE}; {NOISY_SIGNS}; {QUERIES}; {ESTIMATE}; {ACCURATE}"):
    paper.claim(
        "sco.noisy-bisection.in-ball",
        f"c(p)*{QUERIES_IN_BALL} >= {NEEDED}",
        by=[IN_ITS_BALL, *LEARNT, f"sco.information.noisy-sign {ON_THE_GRID}"],
        uses=["sco.bisection.learnt", "sco.information.noisy-sign", "sco.c-of-p.information"],
        title="An accurate learner makes about log(ε_adv/ε)/c(p) queries in the ball",
        where="Eqs. (26) and (33)",
    )
    paper.claim(
        "sco.noisy-bisection",
        f"T >= {NEEDED}/(delta_adv*c(p))",
        given=ADVERSARY,
        at=RUN,
        draws=256,
        by=["c(p) > 0", "sco.noisy-bisection.in-ball", *FEW_IN_THE_BALL],
        uses=["sco.sampling.ball-centre", "sco.noisy-bisection.in-ball"],
        figure=[noisy_over_eps, noisy_over_level],
        theorem="Theorem 3",
        caveat="reconstruction",
        title="Noisy signs need of order log(ε_adv/ε)/(δ_adv·c(p)) queries",
        where="Theorem 3",
        note="""It holds for every learner that makes T queries, as Theorem 2 does. The simulated
        protocol makes about 13 times the bound, and sco.noisy-bisection.capacity is closer.""",
    )
    paper.claim(
        "sco.noisy-bisection.capacity.in-ball",
        f"(log(2) - h(p))*{QUERIES_IN_BALL} >= {NEEDED}",
        at=RUN,
        draws=256,
        by=[IN_ITS_BALL, *LEARNT, f"sco.information.capacity {ON_THE_GRID}"],
        title="The same number of queries in the ball, with the capacity in place of c(p)",
        where="Beside Theorem 3",
    )
    paper.claim(
        "sco.noisy-bisection.capacity",
        f"T >= {NEEDED}/(delta_adv*(log(2) - h(p)))",
        given=ADVERSARY,
        at=RUN,
        draws=256,
        by=["log(2) - h(p) > 0", "sco.noisy-bisection.capacity.in-ball", *FEW_IN_THE_BALL],
        title="The same bound with the capacity in place of c(p)",
        where="Beside Theorem 3",
    )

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


PROTOCOL = (
    "1e-6 <= eps <= eps_adv; 1/10 <= delta_adv <= 1; 2*eps_adv < 1/ceil(1/delta_adv); "
    "1/100 <= delta <= 1/2; 3/4 <= p < 1"
)
INSTANCE = {"eps": 1e-4, "eps_adv": 0.04, "delta": 0.05, "delta_adv": 0.1, "p": 0.9}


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
    given=PROTOCOL,
    at={**INSTANCE, "delta": 0.2},
    draws=4096,
    title="Noisy replicated bisection is accurate, so the bound applies to it",
    where="Beside Theorem 3",
)

paper.claim(
    "sco.noisy-bisection.private",
    "P(noisy_guess_error(eps, eps_adv, delta, delta_adv, p) <= eps_adv) <= delta_adv",
    given=PROTOCOL,
    at={**INSTANCE, "delta_adv": 0.49},
    draws=2000,
    title="Noisy replicated bisection holds a last-phase guess to δ_adv",
    where="Beside Theorem 3",
    note="""The guess wins with chance 1/⌈1/δ_adv⌉. Where that equals δ_adv, telling the two apart
    takes far more runs, so the instance has a gap between them.""",
)
