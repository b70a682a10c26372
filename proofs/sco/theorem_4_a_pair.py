"""Theorem 4 (B.3), first part. Two convex functions that differ only near their minimisers.

f_i = max{f0, h_i}, with f0 = c0*||x - x0||^kappa and h_i = c1*||x - x0 +/- eps*u||^kappa + c2 for a
unit vector u (eq. 34). Beyond Figure 2, c0 = 1 and c1 = 1/2, and c2 puts the near root at 2*eps.
"""

from fractions import Fraction
from itertools import cycle

import numpy as np
import sympy
from flint import arb
from numpy.random import Generator

from verify.models.optimization import Floats, HardPair, far_root, kl_at

from . import paper, reproductions
from .figures_pair import figure_2, mended_pair

PAIR = "kappa > 1; 0 < eps <= 1/10; d integer; d >= 1"
PAIRS = {"kappa": [1.5, 2, 3], "eps": 0.05, "d": [1, 2, 5]}

# Figure 2: kappa = 2 and d = 1. The caption has c2 = -1.6.
paper.define("f0(x) = 0.5*(x - 3)^2")
paper.define("h1(x, c2) = 0.2*(x - 2.5)^2 + c2")
paper.define("h2(x, c2) = 0.2*(x - 3.5)^2 + c2")


@paper.formula
def highest_rise(c2: sympy.Expr) -> sympy.Expr:
    """The maximum of the concave h2 - f0, at its stationary point. h1 is its mirror image."""
    x = sympy.Symbol("x", real=True)
    rise = (x - sympy.Rational(7, 2)) ** 2 / 5 + c2 - (x - 3) ** 2 / 2
    (peak,) = sympy.solve(rise.diff(x), x)
    return rise.subs(x, peak)


paper.claim(
    "sco.pair.figure",
    "highest_rise(c2) > 0",
    given="-1.6 <= c2 <= 1.6",
    at={"c2": -1.6},
    expect="refuted",
    consequence="misprint",
    caveat="transcription",
    mended_by="sco.pair.figure.mended",
    figure=figure_2,
    title="Figure 2's constants give two different functions",
    where="Figure 2",
    finding="""With c₂ = −1.6, h₁ and h₂ stay at least 91/60 below f₀, so f₁ and f₂ are both f₀.
    With +1.6 they differ as intended, and the sign may have been changed in transcription.""",
)

paper.claim(
    "sco.pair.figure.mended",
    "max(f0(x), h1(x, 1.6)) > max(f0(x), h2(x, 1.6))",
    given="3 < x <= 5",
    at={"x": [3.5, 5]},
    title="With c₂ = +1.6 they differ",
    where="Figure 2, mended",
)

AGREE = "max(f0(x), h1(x, 1.6)) == max(f0(x), h2(x, 1.6))"

paper.claim(
    "sco.pair.roots",
    "h2((16 + side*sqrt(202))/6, 1.6) == f0((16 + side*sqrt(202))/6)",
    given="side^2 == 1",
    at={"side": [-1, 1]},
    title="f₀ meets h₂ twice, at distances √202/6 ∓ 1/3 from x₀",
    where="After eq. (34)",
)

paper.claim(
    "sco.pair.agree",
    AGREE,
    given="|x - 3| >= sqrt(202)/6 + 1/3",
    at={"x": [0, 0.29, 5.71, 6]},
    uses=["sco.pair.roots", "sco.pair.agree.any-dimension"],
    title="The functions agree outside J, when J reaches the far root",
    where="Before eq. (35), with Figure 2's constants and c₂ = +1.6",
)

paper.claim(
    "sco.pair.near-root",
    AGREE,
    given="|x - 3| >= sqrt(202)/6 - 1/3",
    at={"x": 5.5},
    uses="sco.pair.roots",
    expect="refuted",
    consequence="false step",
    mended_by="sco.pair.agree",
    title="The functions agree outside J, whichever root defines it",
    where="After eq. (34), with Figure 2's constants and c₂ = +1.6",
    finding="""The text lets x' be either solution of f₀ = h₂, but with the nearer one the functions
    still differ outside J: at x = 5.5 they are 17/5 and 25/8. Taking the farther one is enough.""",
)


def points_round(pair: HardPair, radii: Floats, rng: Generator) -> list[Floats]:
    directions = rng.normal(size=(len(radii), pair.d))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return list(pair.centre + radii[:, None] * directions)


@paper.sampler(within=(0, None))
def differ_at(kappa: float, eps: float, d: int, rng: Generator, size: int) -> Floats:
    """A random point's distance from x0 if f1 and f2 differ there, and otherwise 0."""
    pair = HardPair(kappa=kappa, eps=eps, d=d)
    f1, f2 = pair.functions
    radii = rng.uniform(2 * eps, 6 * eps, size)
    return np.where(
        [f1.value(x) != f2.value(x) for x in points_round(pair, radii, rng)], radii, 0.0
    )


@paper.sampler(within=(0, None))
def over_chord(kappa: float, eps: float, d: int, rng: Generator, size: int) -> Floats:
    """f1 or f2 at the middle of a random chord, over the chord's height there."""
    pair = HardPair(kappa=kappa, eps=eps, d=d)
    starts, ends = (points_round(pair, rng.uniform(0, 6 * eps, size), rng) for _ in range(2))
    chords = zip(cycle(pair.functions), starts, ends)
    return np.array([2 * f.value((x + y) / 2) / (f.value(x) + f.value(y)) for f, x, y in chords])


@paper.sampler(within=(0, None))
def over_rival(kappa: float, eps: float, d: int, rng: Generator, size: int) -> Floats:
    """f1 at x0 - eps*u, or f2 at x0 + eps*u, over the same function at a random point nearby."""
    pair = HardPair(kappa=kappa, eps=eps, d=d)
    least = [
        f.value(pair.on_diagonal(side * eps))
        for f, side in zip(pair.functions, (-1, 1), strict=True)
    ]
    points = points_round(pair, rng.uniform(0, 2 * eps, size), rng)
    return np.array([least[i % 2] / pair.functions[i % 2].value(x) for i, x in enumerate(points)])


@paper.exact(within=(0, None))
def far(kappa: Fraction) -> arb:
    """The radius of J in units of eps, with the near root at 2*eps."""
    return far_root(HardPair(kappa=kappa, eps=1))


SAMPLED = "A simulation cannot show that a chance is 0, so the bound is 1 in 50."

paper.claim(
    "sco.pair.agree.any-dimension",
    "P(differ_at(kappa, eps, d) > far(kappa)*eps) <= 1/50",
    given=PAIR,
    at=PAIRS,
    draws=1500,
    figure=mended_pair,
    title="They agree outside J in 1, 2 and 5 dimensions",
    where="Eq. (36)",
    note=SAMPLED,
)

paper.claim(
    "sco.pair.convex",
    "max(t*a1 + (1 - t)*a2, t*b1 + (1 - t)*b2) <= t*max(a1, b1) + (1 - t)*max(a2, b2)",
    given="0 <= t <= 1",
    at={"t": 0.25, "a1": 1, "a2": [0, 3], "b1": 0, "b2": 2},
    title="The maximum of two convex functions is convex",
    where="After eq. (34)",
    note="a1, a2 and b1, b2 are the two functions' values at the ends of a chord.",
)

paper.claim(
    "sco.pair.convex.any-dimension",
    "P(over_chord(kappa, eps, d) > 1) <= 1/50",
    given=PAIR,
    at=PAIRS,
    draws=1500,
    uses="sco.pair.convex",
    title="Both functions lie below their chords in 1, 2 and 5 dimensions",
    where="After eq. (34)",
    note=SAMPLED,
)

paper.claim(
    "sco.pair.minimisers",
    "(2*eps)^kappa - eps^kappa/2 > eps^kappa",
    given="kappa > 1; eps > 0",
    at={"kappa": [1.5, 2, 3], "eps": 0.05},
    title="Each h_i is above f₀ at its own minimiser, which therefore minimises f_i",
    where="After eq. (34)",
    note="The left side is c₂, the least value of h_i, and the right side is f₀ at that point.",
)

paper.claim(
    "sco.pair.minimisers.any-dimension",
    "P(over_rival(kappa, eps, d) > 1) <= 1/50",
    given=PAIR,
    at=PAIRS,
    draws=1500,
    uses="sco.pair.minimisers",
    title="The minimisers are 2ε apart in 1, 2 and 5 dimensions",
    where="After eq. (34)",
    note=SAMPLED,
)


@paper.exact(within=(0, None), reproduce=reproductions.printed_kl)
def printed_kl(
    y: Fraction, kappa: Fraction, eps: Fraction, eps_adv: Fraction, sigma: Fraction
) -> arb:
    """The KL of one query at x0 + y, with the near root at eps_adv, so that J contains the ball."""
    return kl_at(HardPair(kappa=kappa, eps=eps, near_root=eps_adv), sigma, y)


paper.claim(
    "sco.pair.ball",
    "printed_kl(y, kappa, eps, eps_adv, sigma) == 0",
    given="kappa > 1; 0 < eps < eps_adv < y; sigma > 0",
    at={"y": 0.11, "kappa": 2, "eps": 0.01, "eps_adv": 0.1, "sigma": 1},
    expect="refuted",
    consequence="false step",
    mended_by="sco.pair.ball.mended",
    title="Queries outside the ball carry no information when J contains the ball",
    where="Before eq. (36)",
    finding="""The proof chooses c₂ so that J contains the adversary's ball, and then counts only
    the queries in the ball, although those between the ball and the edge of J are informative. The
    inclusion is needed the other way round, which a smaller c₂ gives.""",
)

paper.claim(
    "sco.pair.ball.mended",
    "far(kappa)*eps <= eps_adv",
    given="1 < kappa <= 3; 0 < 4.5*eps <= eps_adv",
    at={"kappa": [1.5, 2, 3], "eps": 0.01, "eps_adv": 0.045},
    uses="sco.pair.agree.any-dimension",
    title="With the near root at 2ε, J fits in the ball once ε_adv ≥ 4.5ε",
    where="Theorem 4, mended",
)
