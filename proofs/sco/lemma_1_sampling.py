"""Lemma 1 (A.1). An adversary can copy a random query, so few queries may lie near x*.

X[1..T] are the queries of any protocol. Privacy bounds the chance of every adversary, and is
assumed here only of the one that the proof uses, who looks at a query X[J] drawn at random.
"""

from fractions import Fraction

from numpy.random import Generator

from verify.models.optimization import (
    Floats,
    Setting,
    exact_sign,
    play,
    proportional,
    replicated_bisection,
)

from . import paper, reproductions
from .grid import exact_queries, private_queries, watched, watched_in_balls, watched_on_grid

QUERIES = "T integer; T >= 1; X, x_star random"
# J is uniform, and is independent of the queries and of the variable that fills the gap.
DRAW = "J random; J in 1..T; P(J == t) == 1/T for t in 1..T; J, joint(X[1..T], {}) independent"
NEAR = "sum(P(norm(X[t] - x_star) <= eps_adv), t, 1, T)"

# Replicated bisection comes close to what privacy allows.
BISECTION: dict[str, object] = {
    "eps": 0.05,
    "eps_adv": 0.22,
    "delta_adv": 0.5,
    "T": exact_queries,
    "J": "DiscreteUniform(1, T)",
}


@paper.sampler(within=(0, 1))
def copied_error(eps: float, delta_adv: float, rng: Generator, size: int) -> Floats:
    """The error of an adversary who guesses one of replicated bisection's queries at random."""
    setting = Setting(eps=eps, eps_adv=delta_adv / 4, delta_adv=delta_adv)
    games = play(replicated_bisection, exact_sign, setting, [proportional], rng=rng, runs=size)
    return games.errors_of(0)


paper.claim(
    "sco.sampling.lipschitz",
    "f(x) - f(x_star) <= eps_adv",
    given="x, x_star vector; L > 0; f lipschitz(L); norm(x - x_star) <= eps_adv/L",
    title="A guess within ε_adv/L of x* has a function error of at most ε_adv",
    where="Eq. (8), and the display for the adversary of eq. (4)",
)

with paper.given(f"{QUERIES}; X, x_star vector; {DRAW.format('x_star')}"):
    paper.claim(
        "sco.sampling.copy",
        f"P(norm(X[J] - x_star) <= eps_adv) == {NEAR}/T",
        at={**BISECTION, "X, x_star": watched},
        measured_by="P(copied_error(eps, delta_adv) <= eps_adv)",
        draws=2048,
        by="uniform-index with Z[t] = ind(norm(X[t] - x_star) <= eps_adv), n = T",
        title="The chance that a random query is near x* is the mean over the queries",
        where="Eq. (8)",
    )
    paper.claim(
        "sco.sampling",
        f"{NEAR}/delta_adv <= T",
        given="0 < delta_adv <= 1; P(norm(X[J] - x_star) <= eps_adv) <= delta_adv",
        at={**BISECTION, "X, x_star": watched},
        draws=4096,
        by="sco.sampling.copy",
        uses=["sco.sampling.lipschitz", "sco.sampling.copy", "sco.sampling.ball-equality"],
        theorem="Lemma 1",
        caveat="reconstruction",
        title="A private learner spends at most a share δ_adv of its queries near x*",
        where="Lemma 1, eq. (9)",
        note="""It holds for any protocol and oracle, in any dimension. The chances are averaged
        over the balls, where the paper conditions on one.""",
    )
    paper.claim(
        "sco.sampling.function-error",
        "sum(P(norm(X[t] - x_star) <= eps_adv/L), t, 1, T)/delta_adv <= T",
        given="N integer; M random; M in 1..N; L > 0; f[m] lipschitz(L) for m in 1..N; "
        "0 < delta_adv <= 1; P(f[M](X[J]) - f[M](x_star) <= eps_adv) <= delta_adv",
        at={
            **BISECTION,
            "N": 10,
            "L": 2,
            "eps_adv": 0.42,
            "f[m](u)": "L*abs(u - (2*m - 1)/(2*N))",
            "X, x_star, M": watched_on_grid,
        },
        draws=1024,
        by=[
            "norm(X[J] - x_star) <= eps_adv/L implies f[M](X[J]) - f[M](x_star) <= eps_adv",
            "P(norm(X[J] - x_star) <= eps_adv/L) <= P(f[M](X[J]) - f[M](x_star) <= eps_adv)",
            "sco.sampling with eps_adv = eps_adv/L",
        ],
        uses=["sco.sampling.lipschitz", "sco.sampling.copy", "sco.sampling.ball-equality"],
        theorem="Lemma 1",
        caveat="reconstruction",
        title="The same for function error, with the radius ε_adv/L",
        where="Lemma 1, eq. (9)",
    )

# On the line, ball k has the centre (2*k - 1)*eps_adv. The adversary of eq. (4) draws a ball in
# proportion to its queries, as the ball of X[J] is drawn, and guesses its centre.
paper.define("centre(x, eps_adv) = (2*floor(x/(2*eps_adv)) + 1)*eps_adv")

IN_BALL = "2*(K - 1)*eps_adv <= X[{}] < 2*K*eps_adv"
QUERIES_IN_BALL = f"sum(P({IN_BALL.format('t')}), t, 1, T)"
PRIVATE = "0 < delta_adv <= 1; P(|centre(X[J], eps_adv) - x_star| <= eps_adv) <= delta_adv"

paper.claim(
    "sco.sampling.ball-centre",
    f"{QUERIES_IN_BALL}/delta_adv <= T",
    given=f"{QUERIES}; eps_adv > 0; K random; K integer; |x_star - (2*K - 1)*eps_adv| <= eps_adv; "
    f"{DRAW.format('K')}; {PRIVATE}",
    at={**BISECTION, "T": private_queries, "X, x_star, K": watched_in_balls},
    draws=2048,
    by=[
        f"{IN_BALL.format('J')} implies centre(X[J], eps_adv) == (2*K - 1)*eps_adv",
        f"P({IN_BALL.format('J')}) <= P(|centre(X[J], eps_adv) - x_star| <= eps_adv)",
        f"uniform-index with Z[t] = ind({IN_BALL.format('t')}), n = T",
    ],
    theorem="Lemma 1",
    caveat="reconstruction",
    title="The same holds for fixed balls, on average over them",
    where="Lemma 1, for the adversary of eq. (4)",
    note="K is the ball that holds x*.",
)

# x* is uniform on four points, and two balls of radius 1/4 hold two of them each.
POINTS = [Fraction(i, 8) for i in (1, 3, 5, 7)]
RADIUS = Fraction(1, 4)


@paper.exact(within=(0, 1), reproduce=reproductions.near_minimiser)
def near_minimiser(query: Fraction) -> Fraction:
    """P(|query - x*| <= 1/4), with x* uniform on {1, 3, 5, 7}/8."""
    return Fraction(sum(abs(query - x) <= RADIUS for x in POINTS), len(POINTS))


@paper.exact(within=(0, 1), reproduce=reproductions.in_ball)
def in_ball(query: Fraction, k: int) -> int:
    """P(query is in ball k | x* is in ball k), for the balls of radius 1/4 round 1/4 and 3/4."""
    return int(abs(query - (2 * k - 1) * RADIUS) <= RADIUS)


paper.claim(
    "sco.sampling.ball-equality",
    "near_minimiser(query) == in_ball(query, k)",
    given="0 <= query <= 1; k integer; 1 <= k <= 2",
    at={"query": "1/16", "k": [1, 2]},
    expect="refuted",
    consequence="false step",
    mended_by="sco.sampling.ball-centre",
    title="The ball round x* can be swapped for a fixed ball",
    where="Lemma 1, the display after eq. (9)",
    finding="""The proof equates the chance that a query is near x* with the chance that it lies in
    one fixed ball, but for a query at 1/16 these are 1/4 and either 1 or 0. The lemma's second
    argument, averaged over the balls, gives what the later proofs need.""",
)
