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
from .algorithm import K_SET, NEIGHBOURS, NOISE, NOISY, reports
from .neighbours import AUDITED, LOSS

PROOF = "Supplement, proof of Theorem 2.1"
SIZES = "m, k integer; 1 <= k < m; s > 0; eps > 0"
TIED = {"pair": "tied", "m": 2, "k": 1, "s": 1, "eps": 1}

paper.claim(
    "topk.pure.inclusion",
    "y_i + (g_i - 2*s) <= y_j + g_j",
    given="s > 0; |x_i - y_i| <= s; |x_j - y_j| <= s; x_i + g_i <= x_j + g_j",
    title="Lowering the noise of S by 2s keeps S ahead on the neighbouring input",
    where=PROOF,
    note="x and y are neighbours and g is the noise. Item i is in S and item j is not.",
)

paper.claim(
    "topk.pure.density-ratio",
    "g((z - 2*s)/lambda) >= exp(-2*s/lambda)*g(z/lambda)",
    given="s > 0; lambda > 0",
    title="Each lowered coordinate costs a factor of at most exp(2s/λ) in density",
    where=PROOF,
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
    where=PROOF,
    finding="""The display integrates over the region moved by +2·1_S, and for m = 2, k = 1, λ = 1
    and x = x′ = 0 it reads 1/2 ≥ 0.8647. With −2·1_S, as in the inclusion stated just before it,
    the step holds and the rest of the proof is unchanged.""",
    draws=100_000,
)

# Noise lies in the region of y moved by -2s·1_S just if, raised by 2s on S, it lies in that region.
MOVED = f"{NOISE}; {K_SET}; {NEIGHBOURS}; {NOISY}; U[i] = Y[i] + 2*s*S[i]"
# S starts level with the rest, and falls behind by 2s.
FALLING = {"S[i]": "ind(i <= k)", "x[i]": 0, "y[i]": "s*(2*ind(i <= k) - 1)"}
INSTANCES = [
    {**FALLING, "m": 2, "k": 1, "s": 1, "eps": 1},
    {**FALLING, "m": 5, "k": 2, "s": 3, "eps": 2},
]

paper.claim(
    "topk.pure.shift.mended",
    f"P({reports('X')}) >= P({reports('U')})",
    given=MOVED,
    at=[
        {**FALLING, "m": 2, "k": 1, "s": 1, "lambda": 1},
        {**FALLING, "y[i]": "0.9*s*(1 - 2*ind(i <= k))", "m": 5, "k": 2, "s": 1, "lambda": 4},
    ],
    measured_by="P(reports_first(m, k, lambda) == 1)",
    uses="topk.pure.inclusion",
    title="The same step, with the region moved by −2·1_S",
    where=PROOF,
    draws=20_000,
)

paper.claim(
    "topk.pure.change-of-measure",
    f"P({reports('Y')}) <= exp(2*k*s/lambda)*P({reports('U')})",
    given=MOVED,
    uses="topk.pure.density-ratio",
    title="Moving the region costs a factor of at most exp(2ks/λ) in mass",
    where=PROOF,
)

paper.claim(
    "topk.pure.set",
    f"P({reports('X')}) <= exp(eps)*P({reports('Y')})",
    given=f"{NOISE}; {K_SET}; {NEIGHBOURS}; {NOISY}; eps > 0; lambda >= 2*k*s/eps",
    by=[
        "topk.pure.shift.mended with x = y, y = x",
        "topk.pure.change-of-measure with x = y, y = x",
        "exp(2*k*s/lambda) <= exp(eps)",
    ],
    at=[{**one, "lambda": "2*k*s/eps"} for one in INSTANCES],
    measured_by=["region_mass(m, k, 0, 0, lambda)", "P(reports_first(m, k, lambda) == 1)"],
    uses=["topk.pure.inclusion", "topk.pure.shift", "topk.pure.change-of-measure"],
    theorem="Theorem 2.1, for the set",
    title="The reported set is ε-private at scale 2ks/ε",
    where="Theorem 2.1, for the set alone",
    note="S is any set of k items, and x and y are any neighbours.",
    draws=20_000,
)

paper.claim(
    "topk.pure.with-values",
    f"{LOSS} <= eps",
    given=f"{SIZES}; lambda = 2*k*s/eps",
    at={**TIED, "queries": "any", "output": "fresh-values"},
    measured_by=AUDITED,
    uses="topk.pure.set",
    expect="refuted",
    consequence="false statement",
    mended_by="topk.pure.with-values.mended",
    theorem="Theorem 2.1",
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

# W is the fresh noise. With a basis b, F(...) > 0 is any event of the values that S releases.
FRESH = "W[i] ~ Laplace(0, lambda) for i in 1..m; b vector; F function"
VALUES_X, VALUES_Y = (f"F(sum(ind(S[i] == 1)*({x}[i] + W[i])*b[i], i, 1, m)) > 0" for x in "xy")
# The instances ask whether the released values have a negative sum.
LOW_TOTAL = {"b[i]": "(1, 0)", "F(u, v)": "-u"}
WHOLE_X, WHOLE_Y = f"P({reports('X')} and {VALUES_X})", f"P({reports('Y')} and {VALUES_Y})"


@paper.sampler(within=(0, 1))
def releases_low(m: int, k: int, scale: float, rng: Generator, size: int) -> NDArray[np.bool_]:
    """1 if a run on m values of 0 reports the first k items, with values of a negative sum."""
    indices, values = topk.release(np.zeros(m), k, scale, rng, size, "fresh-values")
    return np.asarray((indices.max(axis=1) < k) & (np.asarray(values).sum(axis=1) < 0))


with paper.given(f"{NOISE}; {FRESH}; {K_SET}; {NEIGHBOURS}; {NOISY}"):
    paper.claim(
        "topk.pure.with-values.fresh",
        f"{WHOLE_X} == P({reports('X')})*P({VALUES_X})",
        by=[
            "V[1..m], W[1..m] independent",
            f"ind({reports('X')}), ind({VALUES_X}) independent",
            f"E[ind({reports('X')})*ind({VALUES_X})] == P({reports('X')})*P({VALUES_X})",
        ],
        title="The values' noise is independent of the set",
        where="Theorem 2.1, mended",
    )
    paper.claim(
        "topk.pure.with-values.shift",
        f"P({VALUES_X}) <= exp(k*s/lambda)*P({VALUES_Y})",
        by=["|ind(S[i] == 1)*(x[i] - y[i])| <= s*S[i] for i in 1..m"],
        uses="topk.pure.density-ratio",
        title="The k fresh values cost s/λ each",
        where="Theorem 2.1, mended",
    )
    paper.claim(
        "topk.pure.with-values.mended",
        f"{WHOLE_X} <= exp(eps)*{WHOLE_Y}",
        given="eps > 0; lambda >= 3*k*s/eps",
        by=[
            "topk.pure.set with eps = 2*eps/3",
            "topk.pure.with-values.shift",
            "exp(k*s/lambda) <= exp(eps/3)",
            f"P({VALUES_X}) <= exp(eps/3)*P({VALUES_Y})",
            "topk.pure.with-values.fresh",
            "topk.pure.with-values.fresh with x = y, y = x",
        ],
        at=[{**one, **LOW_TOTAL, "lambda": "3*k*s/eps"} for one in INSTANCES],
        measured_by="P(releases_low(m, k, lambda) == 1)",
        draws=20_000,
        uses=["topk.pure.set", "topk.pure.with-values.fresh", "topk.pure.with-values.shift"],
        theorem="Theorem 2.1, mended",
        title="Algorithm 1's whole output is ε-private at scale 3ks/ε",
        where="Theorem 2.1, mended",
        note="""With b a basis, F(…) > 0 is any event of the k released values. Any event of the
        whole output is a disjoint union of these over the sets S, and their bounds add up.""",
    )
