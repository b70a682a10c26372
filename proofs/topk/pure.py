"""Theorem 2.1: noise of scale 2ks/eps gives pure differential privacy.

The proof couples the noise on two neighbouring inputs. Lowering the noise of a set S by 2s carries
every draw that reports S on one input to a draw that reports S on the other.
"""

from fractions import Fraction

import numpy as np
from flint import arb
from numpy.random import Generator
from numpy.typing import NDArray

from verify.models import topk

from . import paper, reproductions
from .neighbours import AUDITED, LOSS

SIZES = "m, k integer; 1 <= k < m; s > 0; eps > 0"
HARD_PAIRS = [
    {"pair": "tied", "m": 2, "k": 1, "s": 1, "eps": 1},
    {"pair": "staircase", "m": 5, "k": 2, "s": 3, "eps": 2},
    {"pair": "far", "m": 5, "k": 2, "s": 1, "eps": 1},
]

paper.claim(
    "topk.pure.set",
    f"{LOSS} <= eps",
    given=f"{SIZES}; lambda = 2*k*s/eps",
    at=[{**pair, "queries": "any", "output": "set"} for pair in HARD_PAIRS],
    measured_by=AUDITED,
    uses=["topk.pure.inclusion", "topk.pure.density-ratio", "topk.pure.shift.mended"],
    title="The reported set is ε-private at scale 2ks/ε",
    where="Theorem 2.1, for the set alone",
    draws=200_000,
)

paper.claim(
    "topk.pure.inclusion",
    "y_i + (g_i - 2*s) <= y_j + g_j",
    given="s > 0; |x_i - y_i| <= s; |x_j - y_j| <= s; x_i + g_i <= x_j + g_j",
    title="Lowering the noise of S by 2s keeps S ahead on the neighbouring input",
    where="Supplement, proof of Theorem 2.1",
    note="x and y are neighbours and g is the noise. Item i is in S and item j is not.",
)

paper.claim(
    "topk.pure.density-ratio",
    "g((z - 2*s)/lambda) >= exp(-2*s/lambda)*g(z/lambda)",
    given="s > 0; lambda > 0",
    title="Each lowered coordinate costs a factor of at most exp(2s/λ) in density",
    where="Supplement, proof of Theorem 2.1",
    note="With k such coordinates and λ = 2ks/ε, the factors multiply to exp(ε).",
)


@paper.exact(within=(0, 1), reproduce=reproductions.region_mass)
def region_mass(m: int, k: int, height: Fraction, move: Fraction, scale: Fraction) -> arb:
    """The mass of the noise that reports S on the input height·1_S, once moved by move·1_S."""
    return topk.selection_probability([height - move] * k + [0] * (m - k), range(k), scale)


@paper.sampler(within=(0, 1))
def reports_first(m: int, k: int, scale: float, rng: Generator, size: int) -> NDArray[np.bool_]:
    """1 if a run on m tied values reports S, the first k items."""
    return np.asarray(topk.sample(np.zeros(m), k, scale, rng, size).max(axis=1) < k)


# With s = 1 the input 0 has a neighbour on which S stands anywhere from -2 to 2 above the rest.
SHIFTED = "m, k integer; 1 <= k < m; lambda > 0; -2 <= height <= 2"

paper.claim(
    "topk.pure.shift",
    "region_mass(m, k, 0, 0, lambda) >= region_mass(m, k, height, 2, lambda)",
    given=SHIFTED,
    at={"m": 2, "k": 1, "height": 0, "lambda": 1},
    measured_by="P(reports_first(m, k, lambda) == 1)",
    expect="refuted",
    consequence="misprint",
    mended_by="topk.pure.shift.mended",
    title="The displayed step, with the region moved by +2·1_S",
    where="Supplement, proof of Theorem 2.1",
    finding="""The display integrates over the region moved by +2·1_S, and for m = 2, k = 1, λ = 1
    and x = x′ = 0 it reads 1/2 ≥ 0.8647. With −2·1_S, as in the inclusion stated just before it,
    the step holds and the rest of the proof is unchanged.""",
    draws=100_000,
)

paper.claim(
    "topk.pure.shift.mended",
    "region_mass(m, k, 0, 0, lambda) >= region_mass(m, k, height, -2, lambda)",
    given=SHIFTED,
    at=[
        {"m": 2, "k": 1, "height": 0, "lambda": 1},
        {"m": 5, "k": 2, "height": -1.9, "lambda": 4},
    ],
    measured_by="P(reports_first(m, k, lambda) == 1)",
    uses="topk.pure.inclusion",
    title="The same step, with the region moved by −2·1_S",
    where="Supplement, proof of Theorem 2.1",
    draws=100_000,
)

paper.claim(
    "topk.pure.with-values",
    f"{LOSS} <= eps",
    given=f"{SIZES}; lambda = 2*k*s/eps",
    at={**HARD_PAIRS[0], "queries": "any", "output": "fresh-values"},
    measured_by=AUDITED,
    uses="topk.pure.set",
    expect="refuted",
    consequence="false statement",
    mended_by="topk.pure.with-values.mended",
    title="Algorithm 1's whole output is ε-private at scale 2ks/ε",
    where="Theorem 2.1",
    finding="""The proof covers the reported set but not the noisy values that Algorithm 1 also
    releases: for m = 2, k = 1, ε = 1, x = (0, 0) and x′ = (1, −1), the event that the first index
    is chosen with a value of at most 0 has privacy loss 3/2 + log(2/3) = 1.0945. The theorem holds
    for the set alone, and for the whole output at scale 3ks/ε.""",
    draws=2_000_000,
)

paper.claim(
    "topk.pure.with-values.event",
    "log(P(X <= Y)*P(Z <= 0)/(P(1 + X <= Y - 1)*P(1 + Z <= 0))) == 3/2 + log(2/3)",
    given="X, Y, Z ~ Laplace(0, 2)",
    uses="topk.density.tail",
    title="The loss of the counterexample's event, in closed form",
    where="Theorem 2.1",
    note="X and Y are the noise that selects, and Z is the fresh noise on the released value.",
)

paper.claim(
    "topk.pure.with-values.mended",
    f"{LOSS} <= eps",
    given=f"{SIZES}; lambda = 3*k*s/eps",
    at=[{**pair, "queries": "any", "output": "fresh-values"} for pair in HARD_PAIRS],
    measured_by=AUDITED,
    uses=["topk.pure.set", "topk.pure.density-ratio"],
    title="Algorithm 1's whole output is ε-private at scale 3ks/ε",
    where="Theorem 2.1, mended",
    note="The set costs 2ks/λ, and the k fresh values cost s/λ each.",
    draws=200_000,
)
