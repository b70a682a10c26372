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
from .theorem_4_a_pair import PAIR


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


paper.claim(
    "sco.gaussian-kl",
    "KL(Normal(v1, sigma), Normal(v2, sigma)) + KL(Normal(g1, sigma), Normal(g2, sigma))"
    " == ((v1 - v2)^2 + (g1 - g2)^2)/(2*sigma^2)",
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


@paper.exact(within=(0, None))
def pair_kl(along: Fraction, kappa: Fraction, eps: Fraction, sigma: Fraction) -> arb:
    """That formula for the pair, at a point `along` the diagonal from x0."""
    return kl_at(HardPair(kappa=kappa, eps=eps), sigma, along)


@paper.sampler
def pair_evidence(
    along: float, kappa: float, eps: float, sigma: float, d: int, rng: Generator, size: int
) -> Floats:
    """The log-likelihood ratio of a real answer there, in d dimensions."""
    pair = HardPair(kappa=kappa, eps=eps, d=d)
    return log_ratio(*pair.functions, np.atleast_1d(pair.on_diagonal(along)), sigma, rng, size)


# With c0 = 1 and c1 = 1/2, at distance y from x0. The paper's c2 makes h2 meet f0 at eps_adv.
paper.define("outer(y, kappa) = y^kappa")
paper.define(
    "inner(y, kappa, eps, eps_adv) = (y + eps)^kappa/2 + eps_adv^kappa - (eps_adv - eps)^kappa/2"
)
# Just past that root f2 is already f0, while f1 is still h1.
paper.define(
    "kl_between_kinks(kappa, eps, eps_adv, sigma) = ("
    "(inner(eps_adv + eps, kappa, eps, eps_adv) - outer(eps_adv + eps, kappa))^2"
    " + diff(inner(y, kappa, eps, eps_adv) - outer(y, kappa), y, eps_adv + eps)^2"
    ")/(2*sigma^2)"
)

PRINTED = "kappa > 1; 0 < eps_adv <= 1/2; sigma > 0"

paper.claim(
    "sco.kl-order",
    "limit(kl_between_kinks(kappa, eps, eps_adv, sigma), eps, 0) == 0",
    given=PRINTED,
    at={"kappa": [2, 1.5, 3], "eps_adv": 0.1, "sigma": 1},
    uses=["sco.gaussian-kl", "sco.kl-order.between-kinks"],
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
    at={"kappa": [1.5, 2, 3], "eps": [0.01, 1e-6], "eps_adv": 0.1, "sigma": 1},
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

# The gradients are farthest apart at x0 or at the far kink. The 2% covers the gap in the values.
paper.define(
    "kl_constant(kappa, r) = 1.02*kappa^2/2 * max(1, r^(kappa - 1) - (r + 1)^(kappa - 1)/2)^2"
)
MENDED_KL = "kl_constant(kappa, far(kappa))*eps^(2*kappa - 2)/sigma^2"


@paper.exact(within=(0, None))
def worst_kl(kappa: Fraction, eps: Fraction, sigma: Fraction, d: int) -> arb:
    """The largest KL over all points, kinks included, enclosed by branch and bound."""
    return largest_kl(HardPair(kappa=kappa, eps=eps, d=d), sigma, 5e-4 if d == 1 else 1.5e-2)


paper.claim(
    "sco.kl-order.mended",
    f"worst_kl(kappa, eps, sigma, d) <= {MENDED_KL}",
    given=f"{PAIR}; sigma > 0",
    at=[
        {"kappa": [1.5, 2, 3], "eps": [0.1, 1e-3, 1e-6], "sigma": 1, "d": 1},
        {"kappa": [1.5, 2, 3], "eps": 0.1, "sigma": 1, "d": [2, 5]},
    ],
    uses=["sco.gaussian-kl", "sco.kl-order.mended.oracle"],
    figure=kl_along_the_pair,
    quick=3,
    title="With the near root at 2ε, the largest KL has the stated order",
    where="Before eq. (37), mended with c₂ = c₀(2ε)^κ − c₁ε^κ",
    note="""Without its 2% margin the constant is 1.125, 4.5 and 113.62 for κ = 1.5, 2 and 3. The
    pair scales with ε, and the KL over ε^(2κ − 2) grows with it, so the instances at ε = 0.1 cover
    every smaller ε.""",
)

paper.claim(
    "sco.kl-order.mended.oracle",
    f"pair_kl(along, kappa, eps, sigma) <= {MENDED_KL}",
    given=f"{PAIR}; sigma > 0",
    at=[
        {"along": along, "kappa": kappa, "eps": 0.1, "sigma": 0.04, "d": [1, 2, 5]}
        for kappa, along in ((1.5, 0), (2, 0.399), (3, 0.447))
    ],
    measured_by="E[pair_evidence(along, kappa, eps, sigma, d)]",
    draws=50_000,
    title="Real answers near the worst point come close to that bound",
    where="Before eq. (37), mended",
)
