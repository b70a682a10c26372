"""Averaged stochastic gradient descent, against its explicit bound D*G/sqrt(T).

The start is within D of a minimiser, gradient estimates have size at most G, and the step is
D/(G*sqrt(T)). The steps of the proof are proved, and the theorem is tested on a real run.
"""

import math

import numpy as np
from numpy.typing import NDArray

from verify import Paper

paper = Paper("Averaged stochastic gradient descent")

paper.claim(
    "sgd.one-step",
    "g*(x - m) <= ((x - m)^2 - (x - eta*g - m)^2)/(2*eta) + eta*G^2/2",
    given="eta > 0; G > 0; -G <= g <= G",
    title="One step pays for its regret with progress towards the minimiser m",
)

paper.claim(
    "sgd.step-size",
    "D^2/(2*eta*T) + eta*G^2/2 == D*G/sqrt(T)",
    given="D > 0; G > 0; T >= 1; eta = D/(G*sqrt(T))",
    title="The summed bound, at the chosen step size",
)


@paper.sampler(within=(0, 0.5))
def gap(T: int, rng: np.random.Generator, size: int) -> NDArray[np.float64]:
    """The excess of f(x) = |x|/2 on [-1, 1] at the average of T iterates, started at 1.

    The gradient estimate is the sign of x, flipped one time in four, so D = G = 1.
    """
    x, total = np.ones(size), np.zeros(size)
    for _ in range(T):
        total += x
        gradient = np.sign(x) * np.where(rng.random(size) < 0.25, -1, 1)
        x = np.clip(x - gradient / math.sqrt(T), -1, 1)
    return np.abs(total / T) / 2


paper.claim(
    "sgd.bound",
    "E[gap(T)] <= 1/sqrt(T)",
    given="T integer; T >= 1",
    at={"T": [16, 64, 256]},
    uses=["sgd.one-step", "sgd.step-size"],
    title="The explicit bound, with D = G = 1",
)

paper.claim(
    "sgd.fast-rate",
    "E[gap(T)] <= 1/T",
    given="T integer; T >= 1",
    at={"T": [16, 64, 256]},
    expect="refuted",
    mended_by="sgd.bound",
    consequence="false statement",
    title="The bound 1/T in its place",
    finding="The average converges more slowly than 1/T here, where f is not strongly convex.",
)
