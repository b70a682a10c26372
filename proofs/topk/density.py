"""Lemma 2.1 of the supplement: the difference of two Laplace variables."""

from . import paper

paper.define("overtaking(Delta, lambda) = (2*lambda + Delta)*exp(-Delta/lambda)/(4*lambda)")

NOISE = "lambda > 0; X, Y ~ Laplace(0, lambda)"

paper.claim(
    "topk.density",
    "density(X - Y, z) == (lambda + |z|)*exp(-|z|/lambda)/(4*lambda^2)",
    given=NOISE,
    at={"lambda": 2, "z": [-3, 0, 1]},
    title="The density of a difference of Laplace variables",
    where="Supplement, Lemma 2.1",
)

paper.claim(
    "topk.density.mass",
    "integral((lambda + |z|)*exp(-|z|/lambda)/(4*lambda^2), z, -inf, inf) == 1",
    given="lambda > 0",
    title="The lemma's density has mass 1",
    where="Supplement, Lemma 2.1",
)

paper.claim(
    "topk.density.variance",
    "Var[X - Y] == 4*lambda^2",
    given=NOISE,
    title="The difference has variance 4λ²",
    where="Supplement, Lemma 2.1",
)

paper.claim(
    "topk.density.tail",
    "P(X - Y <= -Delta) == overtaking(Delta, lambda)",
    given=f"Delta >= 0; {NOISE}",
    at={"lambda": 2, "Delta": [0, 1, 4, 10]},
    uses="topk.density",
    title="The chance that noise reverses a gap of Δ",
    where="Supplement, proof of Theorem 2.3",
)
