"""Lemma 1 (A.1). An adversary can copy a random query, so few queries may lie near x*.

The instances use replicated bisection, with x* uniform on the midpoints of steps of 2*eps.
"""

from fractions import Fraction

from numpy.random import Generator

from verify.models.optimization import Floats, ball_centre, proportional

from . import paper, reproductions
from .grid import every_run, grid_games

GRID = "0 < eps <= eps_adv; 2*eps_adv < delta_adv <= 1"


@paper.exact(within=(0, 1))
def share_near(eps: Fraction, eps_adv: Fraction, delta_adv: Fraction) -> Fraction:
    """(1/T) times the sum over t of P(|X_t - x*| <= eps_adv), over every hypothesis."""
    near = [abs(q - x) <= eps_adv for x, run in every_run(eps, delta_adv).items() for q in run]
    return Fraction(sum(near), len(near))


@paper.sampler(within=(0, 1))
def copied_error(eps: float, eps_adv: float, delta_adv: float, rng: Generator, size: int) -> Floats:
    """The error of an adversary who guesses one of the queries at random."""
    return grid_games(proportional, eps, eps_adv, delta_adv, rng, size)


paper.claim(
    "sco.sampling",
    "share_near(eps, eps_adv, delta_adv) <= delta_adv",
    given=GRID,
    at=[
        {"eps": 0.004, "eps_adv": 0.045, "delta_adv": 0.1},
        {"eps": 0.004, "eps_adv": 0.11, "delta_adv": 0.25},
    ],
    measured_by="P(copied_error(eps, eps_adv, delta_adv) <= eps_adv)",
    draws=1500,
    uses="sco.sampling.ball-equality",
    title="A private learner spends at most a share δ_adv of its queries near x*",
    where="Lemma 1, eq. (9)",
    note="Multiplied by T/δ_adv, this is T ≥ (1/δ_adv) * sum of P(X_t near x*).",
    unchecked="It is checked on replicated bisection, and not for every private protocol.",
)


@paper.exact(within=(0, 1))
def share_in_own_ball(eps: Fraction, eps_adv: Fraction, delta_adv: Fraction) -> Fraction:
    """The share of queries in the fixed ball that holds x*, averaged over the balls."""
    ball = 2 * eps_adv
    same = [q // ball == x // ball for x, run in every_run(eps, delta_adv).items() for q in run]
    return Fraction(sum(same), len(same))


@paper.sampler(within=(0, 1))
def centre_error(eps: float, eps_adv: float, delta_adv: float, rng: Generator, size: int) -> Floats:
    """The error of eq. (4)'s adversary, who draws a ball in proportion to its queries."""
    return grid_games(ball_centre, eps, eps_adv, delta_adv, rng, size)


paper.claim(
    "sco.sampling.ball-centre",
    "share_in_own_ball(eps, eps_adv, delta_adv) <= delta_adv",
    given=GRID,
    at={"eps": 0.004, "eps_adv": "3/64", "delta_adv": 0.125},
    measured_by="P(centre_error(eps, eps_adv, delta_adv) <= eps_adv)",
    draws=1500,
    title="The same holds for fixed balls, on average over them",
    where="Lemma 1, for the adversary of eq. (4)",
    unchecked="It is checked on replicated bisection, and not for every private protocol.",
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
