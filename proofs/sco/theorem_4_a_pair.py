"""Theorem 4 (B.3), first part. Two convex functions that differ only near their minimisers.

f_i = max{f0, h_i}, with f0 = c0*||x - x0||^kappa and h_i = c1*||x - x0 +/- eps*u||^kappa + c2 for a
unit vector u (eq. 34). Beyond Figure 2, c0 = 1 and c1 = 1/2, and c2 puts the near root at 2*eps.
"""

from fractions import Fraction

import sympy
from flint import arb

from verify.models.optimization import HardPair, kl_at

from . import paper, reproductions
from .figures_pair import figure_2, mended_pair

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
    consequence="misreading",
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
    consequence="misreading",
    mended_by="sco.pair.agree",
    title="The functions agree outside J, whichever root defines it",
    where="After eq. (34), with Figure 2's constants and c₂ = +1.6",
    finding="""The text takes x' to be one of the solutions of f₀ = h₂, and with the farther one the
    functions do agree outside J. With the nearer one they do not: at x = 5.5 they are 17/5 and
    25/8.""",
)

# In any dimension, y is x - x0, and m = -/+ eps*u is where h_i is least. The oracle's gradient is
# that of the larger piece, and at a kink that of f0.
paper.define("lift(kappa, eps) = (2*eps)^kappa - eps^kappa/2")
paper.define("steep(y, kappa) = norm(y)^kappa")
paper.define("steep_gradient(y, kappa) = if(norm(y) > 0, kappa*norm(y)^(kappa - 2), 0)*y")
paper.define("shallow(y, m, kappa, eps) = steep(y - m, kappa)/2 + lift(kappa, eps)")
paper.define("pair_value(y, m, kappa, eps) = max(steep(y, kappa), shallow(y, m, kappa, eps))")
paper.define(
    "pair_gradient(y, m, kappa, eps) = if(shallow(y, m, kappa, eps) > steep(y, kappa),"
    " steep_gradient(y - m, kappa)/2, steep_gradient(y, kappa))"
)

F, G = "pair_value({}, m, kappa, eps)", "pair_gradient({}, m, kappa, eps)"
F_Y, G_Y = F.format("y"), G.format("y")
PIECES = "a = steep(y, kappa), b = shallow(y, m, kappa, eps), v = steep_gradient(y, kappa)"
H_GRADIENT = "steep_gradient(y - m, kappa)/2"
PAIR = "kappa > 1; eps > 0"
MEMBER = "y, m vector; norm(m) == eps"
# f0 is at least h_i at the distance r*eps from x0, on the far side. J ends at the least such r.
FAR_ROOT = f"{PAIR}; r > 0; 2*r^kappa >= (r + 1)^kappa + 2^(kappa + 1) - 1"
SHAPES = {"kappa": [1.5, 2, 3], "eps": 0.05}
POINTS = [
    {**SHAPES, "m": "(0.03, 0.04)", "y": "(-0.1, -0.05)"},
    {**SHAPES, "m": "(0, 0.03, 0.04)", "y": "(0.1, 0.1, 0)"},
]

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
    "sco.pair.subgradient",
    f"{F.format('z')} >= {F_Y} + dot({G_Y}, z - y)",
    given=f"{PAIR}; y, z, m vector",
    at={**POINTS[0], "z": "(-0.11, -0.05)"},
    by=[
        "norm-power-tangent with p = kappa",
        "norm-power-tangent with p = kappa, y = y - m, z = z - m",
        f"maximum-tangent with {PIECES}, w = {H_GRADIENT}, d = z - y,"
        " A = steep(z, kappa), B = shallow(z, m, kappa, eps)",
    ],
    title="The oracle's gradient is a subgradient of f_i, kinks included",
    where="After eq. (34)",
)

paper.claim(
    "sco.pair.convex.any-dimension",
    f"{F.format('x')} <= t*{F_Y} + (1 - t)*{F.format('z')}",
    given=f"{PAIR}; y, z, m vector; 0 <= t <= 1; x = t*y + (1 - t)*z",
    at={**POINTS[0], "z": "(0.2, 0.1)", "t": 0.25},
    by=[
        "sco.pair.subgradient with y = x, z = y",
        "sco.pair.subgradient with y = x",
        f"tangent-chord with a = {F.format('x')}, A = {F_Y}, B = {F.format('z')},"
        f" g = {G.format('x')}",
    ],
    uses="sco.pair.convex",
    title="Both functions are convex, in any dimension",
    where="After eq. (34)",
)

paper.claim(
    "sco.pair.minimisers",
    "lift(kappa, eps) > eps^kappa",
    given=PAIR,
    at=SHAPES,
    title="Each h_i is above f₀ at its own minimiser, which therefore minimises f_i",
    where="After eq. (34)",
    note="The left side is c₂, the least value of h_i, and the right side is f₀ at that point.",
)

paper.claim(
    "sco.pair.growth",
    f"{F_Y} - {F.format('m')} >= norm(y - m)^kappa/2",
    given=f"{PAIR}; {MEMBER}",
    at=POINTS,
    by=[
        "sco.pair.minimisers",
        f"{F.format('m')} == lift(kappa, eps)",
        f"{F_Y} >= shallow(y, m, kappa, eps)",
    ],
    title="Each function grows from its minimiser with λ = c₁",
    where="After eq. (34)",
)

paper.claim(
    "sco.pair.minimisers.any-dimension",
    f"{F_Y} > {F.format('m')}",
    given=f"{PAIR}; {MEMBER}; norm(y - m) > 0",
    at=POINTS,
    by=["norm(y - m)^kappa > 0", "sco.pair.growth"],
    uses="sco.pair.minimisers",
    title="The only minimisers are x₀ ∓ εu, which are 2ε apart, in any dimension",
    where="After eq. (34)",
)

paper.claim(
    "sco.pair.centre",
    f"{F.format('0*m')} == (2*eps)^kappa and {G.format('0*m')} == -kappa/2*eps^(kappa - 2)*m",
    given=f"{PAIR}; m vector; norm(m) == eps",
    at={**SHAPES, "m": "(0.03, 0.04)"},
    title="At x₀ the two values are equal, and the two gradients are opposite",
    where="After eq. (34)",
)

paper.claim(
    "sco.pair.far-root.scaled",
    "(t*(r + 1)*eps)^kappa/2 + lift(kappa, eps) <= (t*r*eps)^kappa",
    given=f"{FAR_ROOT}; t >= 1",
    at={"kappa": 2, "eps": 0.05, "r": 4, "t": [1, 2]},
    title="Stretching the far root by t multiplies all but c₂ by t^κ",
    where="Before eq. (36), mended",
)

paper.claim(
    "sco.pair.far-root",
    "b^kappa/2 + lift(kappa, eps) <= a^kappa",
    given=f"{FAR_ROOT}; a >= r*eps; 0 <= b <= a + eps",
    at={"kappa": 2, "eps": 0.05, "r": 4, "a": 0.2, "b": 0.25},
    by=[
        "sco.pair.far-root.scaled with t = a/(r*eps)",
        "power-increasing with a = b, b = a/(r*eps)*(r + 1)*eps, p = kappa",
    ],
    title="Beyond the far root, h_i stays below f₀",
    where="Before eq. (36), mended",
    note="a is a point's distance from x₀, and b its distance from the minimiser.",
)

paper.claim(
    "sco.pair.agree.any-dimension",
    f"{F_Y} == steep(y, kappa) and {G_Y} == steep_gradient(y, kappa)",
    given=f"{FAR_ROOT}; {MEMBER}; norm(y) >= r*eps",
    at={**SHAPES, "r": 4.5, "m": "(0.03, 0.04)", "y": "(-0.135, -0.18)"},
    by=[
        "triangle with x = y, y = -m",
        "sco.pair.far-root with a = norm(y), b = norm(y - m)",
        f"maximum-first with {PIECES}, w = {H_GRADIENT}",
    ],
    figure=mended_pair,
    title="Outside J both functions have the value and the gradient of f₀, in any dimension",
    where="Eq. (36)",
)

paper.claim(
    "sco.pair.far-root.bounded",
    "2*4.5^kappa >= 5.5^kappa + 2^(kappa + 1) - 1",
    given="1 < kappa <= 3",
    at={"kappa": [1.5, 2, 3]},
    title="With the near root at 2ε, the far root is within 4.5ε",
    where="Theorem 4, mended",
)

paper.claim(
    "sco.pair.far-root.any-kappa",
    "2*(6*kappa)^kappa >= (6*kappa + 1)^kappa + 2^(kappa + 1) - 1",
    given="kappa > 1",
    at={"kappa": [1.5, 4, 10]},
    by=["(6*kappa + 1)^kappa <= 1.2*(6*kappa)^kappa", "(6*kappa)^kappa >= 3*2^kappa"],
    title="For every κ, the far root is within 6κε",
    where="Theorem 4, mended",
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
