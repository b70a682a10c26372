"""Theorem 2 (B.1). Private search with exact signs takes about log2(eps_adv/eps)/delta_adv queries.

The learner is any at all. Its coins are U, it asks at X[t] and is told Y[t], which is 1 for the
sign +1, and it ends with the estimate X_hat.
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

from . import paper
from .figures_lower_bounds import bisection_over_eps, bisection_over_level
from .grid import every_run, exact_queries, exact_runs, grid_games
from .lemma_1_sampling import IN_BALL, PRIVATE, QUERIES_IN_BALL
from .theorem_2_a_packing import ACCURATE, DECODED, GRID

NATURE = f"{GRID}; K, U random; K integer; M ~ DiscreteUniform(1, N); U, joint(K, M) independent"
QUERIES = "T integer; T >= 1; X random; X[t] determined by joint(U, Y[1..t - 1]) for t in 1..T"
ESTIMATE = "X_hat random; X_hat determined by joint(U, Y[1..T])"
ADVERSARY = f"J ~ DiscreteUniform(1, T); {PRIVATE}"
EXACT_SIGNS = "Y random; Y integer; Y[t] == ind(X[t] >= x_star) for t in 1..T"

LEARNT = ["uniform-chances with X = M, N = N", "sco.bisection.learnt with X_hat = X_hat"]
NEEDED = "((1 - delta)*log(eps_adv/eps) - log(2))"
IN_ITS_BALL = "sco.bisection.within with k = K, m = M"
FEW_IN_THE_BALL = [
    "uniform-chances with X = J, N = T",
    IN_ITS_BALL,
    "sco.sampling.ball-centre with x_star = x_star",
]

# Replicated bisection has no coins. With cells nearly as small as the balls, it is near the bound.
RUNS = {"T": exact_queries, "U": 0, "K, M, X, Y, X_hat": exact_runs}
TWO_CELLS = {**RUNS, "eps_adv": 0.24, "delta_adv": 0.5}
CLOSE = {**TWO_CELLS, "eps": 3e-7, "delta": 0.01}
USUAL = {**RUNS, "eps": 1e-4, "eps_adv": 0.04, "delta": 0.05, "delta_adv": 0.1}

SURPRISE = "entropy(Y[t] given Y[1..t - 1], K, U)"

paper.claim(
    "sco.bisection.answers",
    f"information(M, Z given K) <= sum({SURPRISE}, t, 1, T)",
    given="T, N integer; T >= 1; K, M, U, Y, Z random; M in 1..N; Y integer; "
    "U, joint(K, M) independent; Z determined by joint(K, U, Y[1..T])",
    by=[
        "information(M, Z given K) <= information(M, Y[1..T] given K, U)",
        f"information(M, Y[1..T] given K, U) <= sum({SURPRISE}, t, 1, T)",
    ],
    title="A learner learns no more than the entropy of the answers",
    where="Eqs. (27) and (28)",
    note="The paper's learner has no coins here. Those of any other are among what is given.",
)

SEARCH = (
    "eps_adv > 0; K, U, x_star random; |x_star - (2*K - 1)*eps_adv| <= eps_adv; "
    f"{EXACT_SIGNS}; {QUERIES}"
)
PAST = "joint(Y[1..s - 1], K, U)"

paper.claim(
    "sco.bisection.bit",
    f"entropy(Y[s] given {PAST}) <= log(2)*P({IN_BALL.format('s')})",
    given=f"{SEARCH}; s in 1..T; W = ind({IN_BALL.format('s')})",
    by=[
        "0 <= Y[s] <= 1",
        "(1 - W)*Y[s] == ind(X[s] >= 2*K*eps_adv)",
        f"X[s] determined by {PAST}",
        f"(1 - W)*Y[s] determined by {PAST}",
        f"entropy-where-in-doubt with Y = Y[s], W = W, H = {PAST}",
    ],
    title="A sign inside the ball holds at most one bit, and one outside holds none",
    where="Eqs. (29) to (31)",
    note="Eq. (31) counts in bits, so eq. (26) is read in bits too.",
)

paper.claim(
    "sco.bisection.bits",
    f"sum({SURPRISE}, t, 1, T) <= log(2)*{QUERIES_IN_BALL}",
    given=SEARCH,
    by="sco.bisection.bit with s = j for j in 1..T",
    title="The answers hold at most one bit for each query in the ball",
    where="Eq. (31), summed",
)

with paper.given(f"{NATURE}; {EXACT_SIGNS}; {QUERIES}; {ESTIMATE}"):
    paper.claim(
        "sco.bisection.entropy",
        f"information(M, M_hat given K) <= log(2)*{QUERIES_IN_BALL}",
        given=DECODED,
        at={**TWO_CELLS, "eps": 0.06},
        draws=2048,
        by=[
            IN_ITS_BALL,
            "0 <= Y[t] <= 1 for t in 1..T",
            "sco.bisection.bits with x_star = x_star",
            "sco.bisection.answers with Z = M_hat, N = N",
        ],
        uses=["sco.bisection.answers", "sco.bisection.bit"],
        title="A learner learns at most one bit for each query in the ball",
        where="Eqs. (27) to (31)",
    )
    paper.claim(
        "sco.bisection.in-ball",
        f"{QUERIES_IN_BALL} >= (1 - delta)*log2(eps_adv/eps) - 1",
        given=ACCURATE,
        at=CLOSE,
        draws=512,
        by=[
            "log2(eps_adv/eps)*log(2) == log(eps_adv/eps)",
            *LEARNT,
            "sco.bisection.entropy with X_hat = X_hat",
            f"log(2)*{QUERIES_IN_BALL} >= {NEEDED}",
        ],
        uses=["sco.bisection.learnt", "sco.bisection.entropy"],
        title="An accurate learner makes about log₂(ε_adv/ε) queries in the ball",
        where="Eqs. (26) and (31)",
    )
    paper.claim(
        "sco.bisection",
        "T >= ((1 - delta)*log2(eps_adv/eps) - 1)/delta_adv",
        given=f"{ACCURATE}; {ADVERSARY}",
        at=[USUAL, CLOSE],
        draws=256,
        by=["sco.bisection.in-ball", *FEW_IN_THE_BALL],
        uses=["sco.sampling.ball-centre", "sco.bisection.in-ball"],
        figure=[bisection_over_eps, bisection_over_level],
        theorem="Theorem 2",
        caveat="reconstruction",
        title="Exact signs need T ≥ ((1 − δ)·log₂(ε_adv/ε) − 1)/δ_adv queries",
        where="Theorem 2",
        note="""It holds for every learner that makes T queries. Accuracy and privacy are needed
        only on average over the grid, and privacy only against the adversary of eq. (4). The
        logarithm is to base 2, since eq. (31) counts in bits, and δ ≤ 1/2.""",
    )


@paper.exact(within=(0, None))
def bisection_queries(eps: Fraction, delta_adv: Fraction) -> int:
    """The queries that replicated bisection makes, whatever x* is."""
    return exact_queries(eps, delta_adv)


paper.claim(
    "sco.bisection.attained",
    "bisection_queries(eps, delta_adv) <= (log2(eps_adv/eps) + 3)/delta_adv",
    given="1e-12 <= eps <= eps_adv; 2*eps_adv < delta_adv <= 4*eps_adv; 1/100 <= delta_adv <= 1; "
    "floor(1/delta_adv) == 1/delta_adv",
    at={"eps": [1e-4, 1e-6, 1e-10], "eps_adv": 0.04, "delta_adv": [0.1, 0.125]},
    title="Replicated bisection comes within 4/δ_adv queries of the bound at δ = 0",
    where="Beside Theorem 2",
)


@paper.sampler(within=(0, 1))
def bisection_error(eps: float, delta_adv: float, rng: Generator, size: int) -> Floats:
    """The error of replicated bisection."""
    setting = Setting(eps=eps, delta_adv=delta_adv)
    return play(replicated_bisection, exact_sign, setting, rng=rng, runs=size).errors


paper.claim(
    "sco.bisection.accurate",
    "P(bisection_error(eps, delta_adv) >= eps) <= delta",
    given="1e-12 <= eps <= 1; 1/100 <= delta_adv <= 1; 0 < delta <= 1/2",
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
    given="1/1000 <= 2*eps <= eps_adv; 2*(eps_adv + eps) < delta_adv; 1/20 <= delta_adv <= 1;"
    " floor(1/delta_adv) == 1/delta_adv; floor(delta_adv/(2*eps)) == delta_adv/(2*eps)",
    at={"eps": "1/320", "eps_adv": 0.04, "delta_adv": [0.1, 0.25]},
    measured_by="P(last_guess_error(eps, eps_adv, delta_adv) <= eps_adv)",
    draws=1024,
    title="Replicated bisection holds every adversary to δ_adv",
    where="Beside Theorem 2",
)
