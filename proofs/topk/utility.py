"""Theorem 2.3: how often the mechanism reports the true set.

The simulations have equal gaps. Widening any gap only helps, so these are the hardest inputs whose
least gap is Delta.
"""

from fractions import Fraction

import numpy as np
from flint import arb
from numpy.random import Generator
from numpy.typing import NDArray

from verify import Figure, Series
from verify.models import topk

from . import paper
from .algorithm import NOISE
from .density import TWO_DRAWS

paper.define("recovery_bound(m, Delta, lambda) = 1 - (m - 1)*overtaking(Delta, lambda)")


@paper.exact(within=(0, 1))
def recovery(m: int, k: int, gap: Fraction, scale: Fraction) -> arb:
    """The chance of reporting the true k smallest of m equally spaced values."""
    # Items over 50 places from the boundary are left out, and a union bound covers their swaps.
    near = range(max(k - 50, 0), min(k + 50, m))
    among_near = topk.selection_probability([i * gap for i in near], range(k - near[0]), scale)
    far_swap = topk.selection_probability([0, 51 * gap], [1], scale)
    far_pairs = k * (m - k) - (k - near[0]) * (near.stop - k)
    return among_near.union(among_near - far_pairs * far_swap)


@paper.sampler(within=(0, 1))
def recovered(
    m: int, k: int, gap: float, scale: float, rng: Generator, size: int
) -> NDArray[np.bool_]:
    """1 if a run of the mechanism reports the true set."""
    return np.asarray(topk.sample(gap * np.arange(m), k, scale, rng, size).max(axis=1) < k)


@paper.exact(within=(0, 1))
def order_kept(m: int, gap: Fraction, scale: Fraction) -> arb:
    """The chance that noise leaves m equally spaced values in their order."""
    return topk.ordered_probability([i * gap for i in range(m)], range(m), scale)


@paper.sampler(within=(0, 1))
def kept_order(m: int, gap: float, scale: float, rng: Generator, size: int) -> NDArray[np.bool_]:
    """1 if a run of the mechanism leaves every value in its place."""
    ranking = topk.release(gap * np.arange(m), m, scale, rng, size, "ordered").indices
    return np.asarray((ranking == np.arange(m)).all(axis=1))


def failure_against_m() -> Figure:
    sizes = [2, 4, 10, 30, 100, 300, 1000]
    gap = 8

    def failure(m: int) -> float:
        return float(
            -np.expm1(topk.log_selection_probability(gap * np.arange(m), range(m // 2), 1))
        )

    return Figure(
        "The bound pays for every gap, the mechanism for one",
        "number of items m",
        "chance of a wrong set",
        [
            Series("Theorem 2.3", [*sizes], [(m - 1) * failure(2) for m in sizes], "dashed"),
            Series("exact", [*sizes], [failure(m) for m in sizes]),
        ],
        caption=f"Gaps of {gap}λ and k = m/2. Only swaps across the k-th place change the set.",
        log_x=True,
        log_y=True,
    )


# The items are numbered in the order of their values, so the true set is 1..k.
SORTED = f"{NOISE}; Delta >= 0; x[i + 1] - x[i] >= Delta for i in 1..m - 1; X[i] = x[i] + V[i]"
TRUE_SET = "X[i] < X[j] for i in 1..k for j in k + 1..m"
ORDER = "X[i] < X[i + 1] for i in 1..m - 1"
SMALL_NOISE = "V[i] - V[i + 1] < Delta for i in 1..m - 1"

EVEN = {"x[i]": "i*Delta"}
INSTANCES = [
    {**EVEN, "m": 3, "k": 1, "Delta": 4, "lambda": 2},
    {**EVEN, "m": 10, "k": 3, "Delta": 3, "lambda": 1},
    {**EVEN, "m": 10, "k": 3, "Delta": 6, "lambda": 1},
]
PAIR = {**EVEN, "m": 2, "k": 1, "Delta": 1, "lambda": 1}
PROOF = "Supplement, proof of Theorem 2.3"

paper.claim(
    "topk.utility.sorted",
    f"ind({TRUE_SET}) >= ind({ORDER})",
    given="m, k integer; 1 <= k < m",
    by=[f"({ORDER}) implies ((X[i] <= X[k] for i in 1..k) and (X[k] < X[j] for j in k + 1..m))"],
    title="Of values in order, the first k are the smallest",
    where=PROOF,
)

paper.claim(
    "topk.utility.order",
    f"P({TRUE_SET}) >= P({ORDER})",
    given=f"{SORTED}; k in 1..m - 1",
    by=["topk.utility.sorted with X = X"],
    at=INSTANCES[1],
    measured_by="P(recovered(m, k, Delta, lambda) == 1)",
    title="Keeping the whole order is one way to keep the set",
    where=PROOF,
    draws=10_000,
)

paper.claim(
    "topk.utility.least-gap",
    f"P({ORDER}) >= P({SMALL_NOISE})",
    given=SORTED,
    title="Every gap may be replaced by the least",
    where=PROOF,
)

paper.claim(
    "topk.utility.bonferroni",
    "P(B[i] > 0 for i in 1..n) >= 1 - sum(1 - P(B[i] > 0), i, 1, n)",
    given="n integer; n >= 0; B random",
    by=[
        "P(B[i] > 0 for i in 1..n) >= 1 - sum(P(B[i] <= 0), i, 1, n)",
        "P(B[i] <= 0) == 1 - P(B[i] > 0) for i in 1..n",
        "sum(P(B[i] <= 0), i, 1, n) == sum(1 - P(B[i] > 0), i, 1, n)",
    ],
    title="Bonferroni's inequality, for any events",
    where=PROOF,
)

paper.claim(
    "topk.utility.pair",
    "1 - P(V[j] - V[j + 1] < Delta) == overtaking(Delta, lambda)",
    given=f"{NOISE}; j in 1..m - 1; Delta >= 0",
    by=[
        "topk.noise.cdf with j = j + 1",
        "P(V[j + 1] <= u - Delta) == G((u - Delta)/lambda) for all u",
        "P(V[j + 1] <= V[j] - Delta) == E[G((V[j] - Delta)/lambda)]",
        "P(V[j + 1] <= V[j] - Delta) == overtaking(Delta, lambda)",
        "ind(V[j] - V[j + 1] < Delta) + ind(V[j + 1] <= V[j] - Delta) == 1",
        "P(V[j] - V[j + 1] < Delta) + P(V[j + 1] <= V[j] - Delta) == 1",
    ],
    uses="topk.density.tail",
    title="The chance that one consecutive pair is reversed",
    where=PROOF,
)

paper.claim(
    "topk.utility.union",
    f"P({SMALL_NOISE}) >= recovery_bound(m, Delta, lambda)",
    given=f"{NOISE}; m >= 2; Delta >= 0",
    by=[
        "topk.utility.bonferroni with n = m - 1, B[i] = Delta - V[i] + V[i + 1]",
        "topk.utility.pair with j = l for l in 1..m - 1",
        "sum(1 - P(V[i] - V[i + 1] < Delta), i, 1, m - 1) == (m - 1)*overtaking(Delta, lambda)",
    ],
    at=[{"m": 3, "Delta": 3, "lambda": 1}, {"m": 10, "Delta": 6, "lambda": 1}],
    measured_by=["order_kept(m, Delta, lambda)", "P(kept_order(m, Delta, lambda) == 1)"],
    uses=["topk.utility.bonferroni", "topk.utility.pair"],
    title="The union bound over the m − 1 consecutive pairs",
    where=PROOF,
    draws=10_000,
)

STEPS = ["topk.utility.order", "topk.utility.least-gap", "topk.utility.union"]

paper.claim(
    "topk.utility",
    f"P({TRUE_SET}) >= recovery_bound(m, Delta, lambda)",
    given=f"{SORTED}; k in 1..m - 1",
    by=STEPS,
    at=[PAIR, *INSTANCES],
    measured_by=["recovery(m, k, Delta, lambda)", "P(recovered(m, k, Delta, lambda) == 1)"],
    uses=STEPS,
    theorem="Theorem 2.3",
    title="The true set is reported with high probability",
    where="Theorem 2.3",
    note="The items are numbered in the order of their values, and no gap is below Δ.",
    figure=failure_against_m,
    draws=40_000,
)

paper.claim(
    "topk.utility.sharp",
    "P(X < Y + Delta) == recovery_bound(2, Delta, lambda)",
    given=f"Delta >= 0; {TWO_DRAWS}",
    title="With two items, the bound is the exact chance",
    where="Beside Theorem 2.3",
)

paper.claim(
    "topk.utility.tie",
    "recovery_bound(m, 0, lambda) <= 0",
    given="m integer; m >= 3; lambda > 0",
    title="From three items on, one tie leaves the theorem with nothing to say",
    where="Theorem 2.3",
)

WIDE_GAPS = "m integer; lambda > 0; Delta >= 20*lambda"

paper.claim(
    "topk.utility.remark",
    "recovery_bound(m, Delta, lambda) > 0.99",
    given=f"{WIDE_GAPS}; 2 <= m <= 8*10^6",
    at={"m": 8 * 10**6, "Delta": 20, "lambda": 1},
    expect="refuted",
    consequence="misprint",
    caveat="transcription",
    mended_by="topk.utility.remark.mended",
    title="Gaps of 20λ put the bound above 0.99 for up to eight million items",
    where="Main text, remark on Theorem 2.3",
    finding="""At Δ = 20λ and m = 8·10⁶ the bound of Theorem 2.3 is 0.9093, not above 0.99. The
    remark holds up to m = 882,119, so 8·10⁵ may have been meant; the theorem is unaffected.""",
)

paper.claim(
    "topk.utility.remark.mended",
    "recovery_bound(m, Delta, lambda) > 0.99",
    given=f"{WIDE_GAPS}; 2 <= m <= 882119",
    at={"m": 882119, "Delta": 20, "lambda": 1},
    title="Gaps of 20λ put the bound above 0.99 for up to 882,119 items",
    where="Main text, remark on Theorem 2.3",
)
