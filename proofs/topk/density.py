"""Lemma 2.1 of the supplement: the difference of two Laplace variables."""

from fractions import Fraction
from functools import cache
from typing import Any

import sympy

from . import paper

paper.define("difference_density(z, lambda) = (lambda + |z|)*exp(-|z|/lambda)/(4*lambda^2)")
paper.define("overtaking(Delta, lambda) = (2*lambda + Delta)*exp(-Delta/lambda)/(4*lambda)")

TWO_DRAWS = "lambda > 0; X, Y ~ Laplace(0, lambda)"
DISTANCE, SCALE = sympy.symbols("z lambda", positive=True)


@cache
def convolution() -> Any:
    """The density of X - Y at z > 0, split at the kinks x = 0 and x = z. It is even in z."""
    x, z = sympy.Symbol("x", real=True), DISTANCE
    pieces = [(-x, z - x, -sympy.oo, 0), (x, z - x, 0, z), (x, x - z, z, sympy.oo)]
    return sum(
        sympy.integrate(sympy.exp(sympy.expand(-(abs_x + abs_y) / SCALE)), (x, start, stop))
        for abs_x, abs_y, start, stop in pieces
    ) / (4 * SCALE**2)


@cache
def convolution_tail() -> Any:
    t = sympy.Symbol("t", positive=True)
    return sympy.integrate(convolution().subs(DISTANCE, t).expand(), (t, DISTANCE, sympy.oo))


@paper.exact
def sympy_density(z: Fraction, scale: Fraction) -> Any:
    """The convolution of the two Laplace densities, as SymPy integrates it."""
    return convolution().subs({DISTANCE: abs(z), SCALE: scale})


@paper.exact
def sympy_tail(Delta: Fraction, scale: Fraction) -> Any:
    """SymPy's integral of that convolution beyond Δ."""
    return convolution_tail().subs({DISTANCE: Delta, SCALE: scale})


paper.claim(
    "topk.density",
    "density(X - Y, z) == difference_density(z, lambda)",
    given=TWO_DRAWS,
    at={"lambda": 2, "z": [-3, 0, 1]},
    measured_by="sympy_density(z, lambda)",
    theorem="Lemma 2.1 of the supplement",
    title="The density of a difference of Laplace variables",
    where="Supplement, Lemma 2.1",
)

paper.claim(
    "topk.density.mass",
    "integral(difference_density(z, lambda), z, -inf, inf) == 1",
    given="lambda > 0",
    title="The lemma's density has mass 1",
    where="Supplement, Lemma 2.1",
)

paper.claim(
    "topk.density.variance",
    "Var[X - Y] == 4*lambda^2",
    given=TWO_DRAWS,
    title="The difference has variance 4λ²",
    where="Supplement, Lemma 2.1",
)

paper.claim(
    "topk.density.integral",
    "integral(difference_density(z, lambda), z, -inf, -Delta) == overtaking(Delta, lambda)",
    given="Delta >= 0; lambda > 0",
    uses="topk.density",
    title="The lemma's density, integrated up to −Δ",
    where="Supplement, proof of Theorem 2.3",
)

paper.claim(
    "topk.density.tail",
    "P(X - Y <= -Delta) == overtaking(Delta, lambda)",
    given=f"Delta >= 0; {TWO_DRAWS}",
    at={"lambda": 2, "Delta": [0, 1, 4, 10]},
    measured_by="sympy_tail(Delta, lambda)",
    uses="topk.density.integral",
    title="The chance that noise reverses a gap of Δ",
    where="Supplement, proof of Theorem 2.3",
)
