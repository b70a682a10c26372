"""Theorem 4 (B.3), second part. How much one Gaussian answer tells the two functions apart."""

from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import sympy
from flint import arb
from numpy.random import Generator

from verify.models.optimization import (
    Floats,
    Function,
    HardPair,
    Power,
    Setting,
    gaussian_noise,
    kl_at,
    largest_kl,
)

from . import paper
from .figures_pair import kl_against_eps, kl_along_the_pair
from .theorem_4_a_pair import F_Y, FAR_ROOT, G_Y, MEMBER, PIECES


def log_ratio(
    first: Function, second: Function, x: Floats, sigma: float, rng: Generator, size: int
) -> Floats:
    """log(density under `first` / density under `second`) of real answers about `first` at x."""
    gradient, value = gaussian_noise(first, x, Setting(sigma=sigma), rng, size)
    near, far = (
        (value - f.value(x)) ** 2 + np.sum((gradient - f.gradient(x)) ** 2, axis=1)
        for f in (first, second)
    )
    return np.asarray((far - near) / (2 * sigma**2))


@paper.sampler
def gaussian_evidence(
    v1: float, g1: float, v2: float, g2: float, sigma: float, rng: Generator, size: int
) -> Floats:
    """The log-likelihood ratio of a real answer, for parabolas with these values and gradients."""
    first, second = (
        Power(np.array([-g / 2]), 2, floor=v - g**2 / 4) for v, g in ((v1, g1), (v2, g2))
    )
    return log_ratio(first, second, np.zeros(1), sigma, rng, size)


GAP, SIGMA = sympy.Symbol("gap", real=True), sympy.Symbol("sigma", positive=True)


@cache
def divergence_of_one_coordinate() -> Any:
    """The integral that defines the KL between two normal laws whose means are GAP apart."""
    y = sympy.Symbol("y", real=True)
    own, other = (-((y - mean) ** 2) / (2 * SIGMA**2) for mean in (0, GAP))
    density = sympy.exp(own) / (SIGMA * sympy.sqrt(2 * sympy.pi))
    return sympy.integrate((density * (own - other).expand()).expand(), (y, -sympy.oo, sympy.oo))


@paper.exact
def sympy_kl(gap: Fraction, sigma: Fraction) -> Any:
    """The KL of one coordinate of the answer, as SymPy integrates it."""
    return divergence_of_one_coordinate().subs({GAP: gap, SIGMA: sigma})


paper.define("gaussian_kl(square, sigma) = square/(2*sigma^2)")

paper.claim(
    "sco.gaussian-kl",
    "KL(Normal(v1, sigma), Normal(v2, sigma)) + KL(Normal(g1, sigma), Normal(g2, sigma))"
    " == gaussian_kl((v1 - v2)^2 + (g1 - g2)^2, sigma)",
    given="sigma > 0",
    at={"v1": 0.3, "v2": 0.1, "g1": 1, "g2": [0.5, -0.5], "sigma": [0.2, 0.5]},
    measured_by=[
        "sympy_kl(v2 - v1, sigma) + sympy_kl(g2 - g1, sigma)",
        "E[gaussian_evidence(v1, g1, v2, g2, sigma)]",
    ],
    draws=100_000,
    title="The Gaussian oracle's KL",
    where="Theorem 4, after eq. (36)",
    note="""v1, v2 are the two values at the query and g1, g2 the gradients. Every coordinate has
    its own noise, so each further dimension adds a term like the second.""",
)


paper.define("log_normal(y, a, sigma) = -(y - a)^2/(2*sigma^2) - log(sigma*sqrt(2*pi))")

paper.claim(
    "sco.gaussian-kl.any-dimension",
    "E[sum(log_normal(Y[i], a[i], sigma) - log_normal(Y[i], b[i], sigma), i, 0, d)]"
    " == gaussian_kl(sum((a[i] - b[i])^2, i, 0, d), sigma)",
    given="sigma > 0; d integer; d >= 1; Y[i] ~ Normal(a[i], sigma) for i in 0..d",
    title="The same with d coordinates of the gradient",
    where="Theorem 4, after eq. (36)",
    note="a[0] and b[0] are the two values, and the other members are the gradients.",
)


def evidence_at(pair: HardPair, x: Floats, sigma: float, rng: Generator, size: int) -> Floats:
    return log_ratio(*pair.functions, np.atleast_1d(x), sigma, rng, size)


@paper.sampler
def printed_evidence(
    y: float, kappa: float, eps: float, eps_adv: float, sigma: float, rng: Generator, size: int
) -> Floats:
    """The log-likelihood ratio of a real answer at x0 + y, with the near root at eps_adv."""
    pair = HardPair(kappa=kappa, eps=eps, near_root=eps_adv)
    return evidence_at(pair, pair.on_diagonal(y), sigma, rng, size)


# With c0 = 1 and c1 = 1/2, at distance y from x0. The paper's c2 makes h2 meet f0 at eps_adv.
paper.define("outer(y, kappa) = y^kappa")
paper.define(
    "inner(y, kappa, eps, eps_adv) = (y + eps)^kappa/2 + eps_adv^kappa - (eps_adv - eps)^kappa/2"
)
# Just past that root f2 is already f0, while f1 is still h1.
paper.define(
    "kl_between_kinks(kappa, eps, eps_adv, sigma) = gaussian_kl("
    "(inner(eps_adv + eps, kappa, eps, eps_adv) - outer(eps_adv + eps, kappa))^2"
    " + diff(inner(y, kappa, eps, eps_adv) - outer(y, kappa), y, eps_adv + eps)^2"
    ", sigma)"
)

paper.define("rise(y, kappa, eps) = (y + eps)^kappa/2 - (y - eps)^kappa/2")

paper.claim(
    "sco.kl-order.display",
    "rise(y, kappa, eps)^2 + diff(rise(y, kappa, eps), y)^2"
    " == (((y + eps)^kappa - (y - eps)^kappa)^2"
    " + kappa^2*((y + eps)^(kappa - 1) - (y - eps)^(kappa - 1))^2)/4",
    given="kappa > 1; 0 < eps < y",
    at={"kappa": [1.5, 2, 3], "eps": 0.01, "y": 0.05},
    title="The display is exact where f₁ is h₁ and f₂ is h₂",
    where="The display before eq. (37)",
    note="""The left side compares h₁ with h₂ at x₀ + y. The display is read with x − x₀ where the
    transcription has x₀. It does not cover the points at which just one function is f₀.""",
)

PRINTED = "kappa > 1; 0 < eps_adv <= 1/2; sigma > 0"

paper.claim(
    "sco.kl-order",
    "limit(kl_between_kinks(kappa, eps, eps_adv, sigma), eps, 0) == 0",
    given=PRINTED,
    at={"kappa": [2, 1.5, 3], "eps_adv": 0.1, "sigma": 1},
    uses=["sco.gaussian-kl", "sco.kl-order.display", "sco.kl-order.between-kinks"],
    expect="refuted",
    consequence="false step",
    mended_by="sco.kl-order.mended",
    figure=kl_against_eps,
    title="At a fixed ε_adv, the largest KL over J is O(ε^(2κ − 2))",
    where="Before eq. (37)",
    note="That order would send the KL to 0 at every point of J, and so at x₀ + ε_adv + ε.",
    finding="""The bound compares h₁ with h₂, but between the two kinks f₁ is h₁ and f₂ is f₀, and
    there the KL tends to (κ(c₀ − c₁)ε_adv^(κ − 1))²/(2σ²) as ε tends to 0. The stated order, and
    with it the theorem, is restored by a c₂ of order ε^κ.""",
)

paper.claim(
    "sco.kl-order.between-kinks",
    "printed_kl(eps_adv + eps, kappa, eps, eps_adv, sigma)"
    " == kl_between_kinks(kappa, eps, eps_adv, sigma)",
    given=f"{PRINTED}; 0 < eps <= eps_adv/10",
    at={"kappa": [1.5, 2, 3], "eps": [0.01, 1e-6], "eps_adv": 0.1, "sigma": 0.01},
    measured_by="E[printed_evidence(eps_adv + eps, kappa, eps, eps_adv, sigma)]",
    draws=20_000,
    title="The point x₀ + ε_adv + ε does lie between the kinks",
    where="Before eq. (37)",
    note="The left side takes the maxima of eq. (34), and the right side compares h₁ with f₀.",
)

paper.claim(
    "sco.kl-order.limit",
    "limit(kl_between_kinks(kappa, eps, eps_adv, sigma), eps, 0)"
    " == (kappa*eps_adv^(kappa - 1)/2)^2/(2*sigma^2)",
    given=PRINTED,
    at={"kappa": [1.5, 2, 3], "eps_adv": 0.1, "sigma": 1},
    title="The KL there has a positive limit",
    where="Before eq. (37)",
)


@paper.sampler
def pair_evidence(
    along: float, square: float, kappa: float, eps: float, sigma: float, rng: Generator, size: int
) -> Floats:
    """The same for the mended pair in 5 dimensions, at a y with this dot(y, u) and norm(y)^2."""
    pair = HardPair(kappa=kappa, eps=eps, d=5)
    across = np.sqrt(max(square - along**2, 0) / 2) * np.array([1, -1, 0, 0, 0])
    return evidence_at(pair, pair.on_diagonal(along) + across, sigma, rng, size)


paper.define(
    "pair_kl(y, u, kappa, eps, sigma) = gaussian_kl("
    "(pair_value(y, -eps*u, kappa, eps) - pair_value(y, eps*u, kappa, eps))^2"
    " + norm(pair_gradient(y, -eps*u, kappa, eps) - pair_gradient(y, eps*u, kappa, eps))^2, sigma)"
)
paper.define("kl_constant(kappa, r) = (2*kappa^2 + r^2/200)*r^(2*kappa - 2)")

KL = "pair_kl(y, u, kappa, eps, sigma)"
BOUND = "kl_constant(kappa, {})*eps^(2*kappa - 2)/sigma^2"
MENDED_KL = BOUND.format("4.5")
QUERY = "sigma > 0; y, u vector; norm(u) == 1"
EVIDENCE = "pair_evidence(dot(y, u), norm(y)^2, kappa, eps, sigma)"
ANSWERS = f"E[{EVIDENCE}]"
# The largest value and the largest gradient that either function has on J.
HIGHEST, STEEPEST = "(r*eps)^kappa", "kappa*(r*eps)^(kappa - 1)"
SIDES = ("-eps*u", "eps*u")
BOTH_ANSWERS = ", ".join(
    f"{a} = pair_value(y, {m}, kappa, eps), {v} = pair_gradient(y, {m}, kappa, eps)"
    for a, v, m in zip("ab", "vw", SIDES, strict=True)
)
AT = {"eps": 0.1, "sigma": 0.04, "u": "(1, 0)"}
# Near where the KL is largest for each kappa, and off the axis.
WORST = [
    {**AT, "kappa": kappa, "y": y}
    for kappa, y in ((1.5, "(0, 0)"), (2, "(0.399, 0)"), (3, "(0.447, 0)"), (2, "(0.2, 0.2)"))
]

paper.claim(
    "sco.kl-order.slopes",
    f"kappa*a^(kappa - 1) <= {STEEPEST} and kappa*b^(kappa - 1) <= 2*{STEEPEST}",
    given=f"{FAR_ROOT}; 0 <= a <= r*eps; 0 <= b <= a + eps",
    at={"kappa": [1.5, 2, 3], "eps": 0.1, "r": 4.5, "a": 0.45, "b": 0.55},
    by=[
        "power-increasing with b = r*eps, p = kappa - 1",
        "power-increasing with a = b, b = (r + 1)*eps, p = kappa - 1",
        "((r + 1)*eps)^(kappa - 1) <= 2*(r*eps)^(kappa - 1)",
    ],
    title="On J, neither piece is steeper than f₀ is at its edge",
    where="Before eq. (37), mended",
    note="a is a point's distance from x₀, and b its distance from the minimiser.",
)

paper.claim(
    "sco.kl-order.on-j",
    f"0 <= {F_Y} <= {HIGHEST} and norm({G_Y}) <= {STEEPEST}",
    given=f"{FAR_ROOT}; {MEMBER}; norm(y) <= r*eps",
    at={"kappa": [1.5, 2, 3], "eps": 0.1, "r": 4.5, "m": "(0.1, 0)", "y": "(-0.45, 0)"},
    by=[
        "triangle with x = y, y = -m",
        "power-increasing with a = norm(y), b = r*eps, p = kappa",
        "sco.pair.far-root with a = r*eps, b = norm(y - m)",
        "sco.kl-order.slopes with a = norm(y), b = norm(y - m)",
        "norm-power-gradient with p = kappa",
        "norm-power-gradient with p = kappa, y = y - m",
        f"maximum-size with {PIECES}, w = steep_gradient(y - m, kappa), c = 1/2,"
        f" V = {HIGHEST}, G = {STEEPEST}",
    ],
    title="On J, the values and the gradients are at most those of f₀ at its edge",
    where="Before eq. (37), mended",
    note="Since r may be as large as the domain, this is also the paper's Lipschitz step.",
)

paper.claim(
    "sco.kl-order.constant",
    f"gaussian_kl(({HIGHEST})^2 + (2*{STEEPEST})^2, sigma) <= {BOUND.format('r')}",
    given="kappa > 1; 0 < eps <= 1/10; r > 0; sigma > 0",
    at={"kappa": [1.5, 2, 3], "eps": [0.1, 0.01], "r": 4.5, "sigma": 1},
    title="The constant is what those two bounds give",
    where="Before eq. (37), mended",
)

paper.claim(
    "sco.kl-order.constant.exact",
    f"gaussian_kl(({HIGHEST})^2 + (2*{STEEPEST})^2, sigma) == {BOUND.format('r')}",
    given="kappa > 1; eps = 1/10; r > 0; sigma > 0",
    at={"kappa": [1.5, 2, 3], "r": 4.5, "sigma": 1},
    title="It has no margin: at ε = 1/10 the two sides are equal",
    where="Beside the mended KL bound",
)

paper.claim(
    "sco.kl-order.gaps",
    "gaussian_kl((a - b)^2 + norm(v - w)^2, sigma) <= gaussian_kl(V^2 + (2*G)^2, sigma)",
    given="sigma > 0; v, w vector; 0 <= a <= V; 0 <= b <= V; norm(v) <= G; norm(w) <= G",
    by=["(a - b)^2 <= V^2", "norm(v - w)^2 <= (2*G)^2"],
    title="Two answers with bounded values and gradients are hard to tell apart",
    where="Before eq. (37), mended",
)

paper.claim(
    "sco.kl-order.inside",
    f"{KL} <= {BOUND.format('r')}",
    given=f"{FAR_ROOT}; eps <= 1/10; {QUERY}; norm(y) <= r*eps",
    by=[
        "norm-scaled with a = eps, x = u",
        *(f"sco.kl-order.on-j with m = {m}" for m in SIDES),
        f"sco.kl-order.gaps with {BOTH_ANSWERS}, V = {HIGHEST}, G = {STEEPEST}",
        "sco.kl-order.constant",
    ],
    title="The KL of a query in J",
    where="Before eq. (37), mended",
)

paper.claim(
    "sco.kl-order.no-gap",
    "gaussian_kl((a - b)^2 + norm(v - w)^2, sigma) == 0",
    given="sigma > 0; v, w, g vector; a == f; b == f; v == g; w == g",
    title="Two answers with one value and one gradient have one law",
    where="Eq. (36)",
)

paper.claim(
    "sco.kl-order.outside",
    f"{KL} == 0",
    given=f"{FAR_ROOT}; {QUERY}; norm(y) >= r*eps",
    by=[
        "norm-scaled with a = eps, x = u",
        *(f"sco.pair.agree.any-dimension with m = {m}" for m in SIDES),
        f"sco.kl-order.no-gap with {BOTH_ANSWERS}, f = steep(y, kappa),"
        " g = steep_gradient(y, kappa)",
    ],
    title="A query outside J carries no information",
    where="Eq. (36)",
)

paper.claim(
    "sco.pair.ball.mended",
    f"{KL} == 0",
    given=f"1 < kappa <= 3; 0 < 4.5*eps <= eps_adv; {QUERY}; norm(y) >= eps_adv",
    at={**AT, "kappa": [1.5, 2, 3], "eps_adv": 0.45, "y": ["(0.46, 0)", "(-0.36, 0.28)"]},
    measured_by=f"P({EVIDENCE} != 0)",
    draws=2000,
    by=["sco.pair.far-root.bounded", "sco.kl-order.outside with r = 4.5"],
    title="With the near root at 2ε, J fits in the ball once ε_adv ≥ 4.5ε",
    where="Theorem 4, mended",
    note="The KL is 0 just if no real answer favours either function, which is what is simulated.",
)

paper.claim(
    "sco.kl-order.cases",
    "kl <= B*ind(a < b)",
    given="a <= b implies kl <= B; a >= b implies kl == 0",
    title="A bound inside J and none outside it, as one bound",
    where="Before eq. (37), mended",
)

paper.claim(
    "sco.kl-order.mended",
    f"{KL} <= {BOUND.format('r')}*ind(norm(y) < r*eps)",
    given=f"{FAR_ROOT}; eps <= 1/10; {QUERY}",
    at=[{**one, "r": 4.5} for one in WORST],
    measured_by=ANSWERS,
    draws=20_000,
    by=[
        "sco.kl-order.inside",
        "sco.kl-order.outside",
        f"sco.kl-order.cases with kl = {KL}, B = {BOUND.format('r')}, a = norm(y), b = r*eps",
    ],
    uses="sco.gaussian-kl",
    figure=kl_along_the_pair,
    title="With the near root at 2ε, the KL has the stated order, in any dimension",
    where="Before eq. (37), mended with c₂ = c₀(2ε)^κ − c₁ε^κ",
    note="""The paper's c₂ depends on ε_adv, and it gives no constant. Here c₀ = 1, c₁ = 1/2 and
    ε ≤ 1/10. The condition on r says that J lies within rε of x₀: 4.5 will do up to κ = 3, and 6κ
    always.""",
)

paper.claim(
    "sco.kl-order.mended.ball",
    f"{KL} <= {MENDED_KL}*ind(norm(y) < 4.5*eps)",
    given=f"1 < kappa <= 3; 0 < eps <= 1/10; {QUERY}",
    by=[
        "sco.pair.far-root.bounded",
        "sco.kl-order.mended with r = 4.5",
    ],
    title="Only a query within 4.5ε of x₀ is informative, and by at most that much",
    where="Eqs. (36) and (37), mended",
)

paper.claim(
    "sco.kl-order.mended.centre",
    f"{KL} == kappa^2/2*eps^(2*kappa - 2)/sigma^2",
    given=f"kappa > 1; eps > 0; {QUERY}; y = 0*u",
    at={**AT, "kappa": [1.5, 2, 3], "sigma": 0.004},
    measured_by=ANSWERS,
    draws=20_000,
    by=[
        "norm-scaled with a = eps, x = u",
        *(f"sco.pair.centre with m = {m}" for m in SIDES),
    ],
    title="The order is sharp: this is the exact KL of a query at x₀",
    where="Beside the mended KL bound",
)


@paper.exact(within=(0, None))
def kl_along(along: Fraction, kappa: Fraction, eps: Fraction, sigma: Fraction) -> arb:
    """The KL of the simulated pair, at a point `along` the diagonal from x0."""
    return kl_at(HardPair(kappa=kappa, eps=eps), sigma, along)


@paper.exact(within=(0, None))
def worst_kl(kappa: Fraction, eps: Fraction, sigma: Fraction) -> arb:
    """The largest KL on the line, kinks included, enclosed by branch and bound."""
    return largest_kl(HardPair(kappa=kappa, eps=eps), sigma)


SIMULATED = "1.1 <= kappa <= 3; 0 < eps <= 1/10; sigma > 0"

paper.claim(
    "sco.kl-order.mended.oracle",
    f"kl_along(along, kappa, eps, sigma) <= {MENDED_KL}",
    given=SIMULATED,
    at=[
        {"along": along, "kappa": kappa, "eps": 0.1, "sigma": 0.04}
        for kappa, along in ((1.5, 0), (2, 0.399), (3, 0.447))
    ],
    measured_by="E[pair_evidence(along, along^2, kappa, eps, sigma)]",
    draws=20_000,
    title="Real answers near the worst point have the KL of the formula",
    where="Beside the mended KL bound",
)

paper.claim(
    "sco.kl-order.mended.slack",
    f"{MENDED_KL} <= 66*worst_kl(kappa, eps, sigma)",
    given=SIMULATED,
    at={"kappa": [1.5, 2, 3], "eps": [0.1, 1e-4], "sigma": 1},
    title="The derived constant is at most 66 times the best one",
    where="Beside the mended KL bound",
    note="""For κ = 1.5, 2 and 3 it is 20.7, 164 and 7,423. The best ones are about 1.125, 4.5 and
    113.6, since the two gradients are never as far apart as their sizes allow.""",
)
