"""c(p) (B.2): how far apart the noisy sign's laws can be under two minimisers."""

import numpy as np
from numpy.random import Generator

from verify.models.optimization import Floats, Power, Setting, noisy_sign

from . import paper

paper.define("c(p) = (2*p - 1)*log(p/(1 - p))")


@paper.sampler(within=("-log(p/(1 - p))", "log(p/(1 - p))"))
def sign_evidence(p: float, rng: Generator, size: int) -> Floats:
    """The log-likelihood ratio of a real answer at 1/2, for x* = 1/4 against x* = 3/4."""
    signs = noisy_sign(Power(0.25), 0.5, Setting(p=p), rng, size).gradient
    return np.log(np.where(signs > 0, p, 1 - p) / np.where(signs > 0, 1 - p, p))


paper.claim(
    "sco.c-of-p",
    "KL(Bernoulli(p), Bernoulli(1 - p)) == c(p)",
    given="1/2 < p < 1",
    at={"p": [0.7, 0.75, 0.9]},
    measured_by="E[sign_evidence(p)]",
    draws=300_000,
    title="The KL between the noisy sign's two laws is c(p)",
    where="Theorem 3, before eq. (33)",
    note="""This is the KL when the query lies between the two minimisers. Otherwise it is 0, so
    inside the ball c(p) is an upper bound.""",
)

paper.claim(
    "sco.c-of-p.capacity",
    "c(p) >= 4*(log(2) - h(p))",
    given="1/2 < p < 1",
    at={"p": [0.7, 0.75, 0.9]},
    measured_by="E[sign_evidence(p)]",
    draws=300_000,
    title="c(p) is at least four times the channel's capacity",
    where="Beside Theorem 3",
    note="A sign tells at most log 2 − h(p), so the capacity makes Theorem 3 four times stronger.",
)
