"""The classical noise scale of the Gaussian mechanism: right for epsilon < 1, wrong for large ones.

A query of sensitivity 1 is released with normal noise of standard deviation s. The output is
Normal(1, s) on one input and Normal(0, s) on its neighbour. The event that tells them apart best,
at a given epsilon, is that the output exceeds eps*s^2 + 1/2.
"""

import math

import numpy as np
from numpy.typing import NDArray

from verify import Paper

paper = Paper("The classical Gaussian mechanism")

paper.define("classical(eps, delta) = sqrt(2*log(1.25/delta))/eps")
paper.define("least_delta(eps, s) = Phi(1/(2*s) - eps*s) - exp(eps)*Phi(-1/(2*s) - eps*s)")

paper.claim(
    "gaussian.profile",
    "P(X > eps*s^2 + 1/2) - exp(eps)*P(Y > eps*s^2 + 1/2) == least_delta(eps, s)",
    given="eps > 0; s > 0; X ~ Normal(1, s); Y ~ Normal(0, s)",
    at={"eps": [0.5, 1], "s": [1, 2]},
    title="The least delta that noise of scale s achieves",
)

paper.claim(
    "gaussian.small-epsilon",
    "least_delta(eps, classical(eps, delta)) <= delta",
    given="0 < eps < 1; 0 < delta < 1",
    at={"eps": [0.01, 0.5, 0.99], "delta": [1e-2, 1e-5, 1e-20]},
    uses=["gaussian.profile"],
    title="The classical scale is enough for epsilon below 1",
)

paper.claim(
    "gaussian.any-epsilon",
    "least_delta(eps, classical(eps, delta)) <= delta",
    given="eps > 0; 0 < delta < 1",
    at={"eps": [1, 8, 9], "delta": 1e-5},
    uses=["gaussian.profile"],
    expect="refuted",
    mended_by="gaussian.small-epsilon",
    consequence="misreading",
    title="The same scale for every epsilon",
    finding="The classical scale is stated for epsilon below 1. It is too small for large epsilon.",
)


def release(x: float, rng: np.random.Generator, size: int) -> NDArray[np.float64]:
    """The mechanism as it might be shipped, for epsilon 1/2 and delta 1e-5."""
    return rng.normal(x, math.sqrt(2 * math.log(1.25 / 1e-5)) / 0.5, size)


paper.audit(
    "gaussian.implementation",
    release,
    epsilon=0.5,
    delta=1e-5,
    pairs=[(0.0, 1.0)],
    uses=["gaussian.small-epsilon"],
    title="The code, tested as a black box",
)
