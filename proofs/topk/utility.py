"""Theorem 2.3: how often the mechanism reports the true set.

The instances have equal gaps. Widening any gap only helps, so these are the hardest inputs whose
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
from .density import NOISE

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


SPACED = "m, k integer; 1 <= k < m; Delta >= 0; lambda > 0"
INSTANCES = [
    {"m": 3, "k": 1, "Delta": 4, "lambda": 2},
    {"m": 10, "k": 3, "Delta": 3, "lambda": 1},
    {"m": 10, "k": 3, "Delta": 6, "lambda": 1},
]
PAIR = {"m": 2, "k": 1, "Delta": 1, "lambda": 1}

paper.claim(
    "topk.utility",
    "recovery(m, k, Delta, lambda) >= recovery_bound(m, Delta, lambda)",
    given=SPACED,
    at=[PAIR, *INSTANCES, {"m": 30, "k": 10, "Delta": 5, "lambda": 1}],
    measured_by="P(recovered(m, k, Delta, lambda) == 1)",
    uses=["topk.utility.order", "topk.utility.least-gap", "topk.utility.union"],
    title="The true set is reported with high probability",
    where="Theorem 2.3",
    note="Δ is the least gap between consecutive values. The bound is an equality at m = 2.",
    figure=failure_against_m,
    draws=200_000,
)

paper.claim(
    "topk.utility.order",
    "recovery(m, k, Delta, lambda) >= order_kept(m, Delta, lambda)",
    given=SPACED,
    at=INSTANCES,
    measured_by="P(recovered(m, k, Delta, lambda) == 1)",
    title="Keeping the whole order is one way to keep the set",
    where="Supplement, proof of Theorem 2.3",
    draws=100_000,
)

paper.claim(
    "topk.utility.least-gap",
    "P(X - Y <= gap) >= P(X - Y <= Delta)",
    given=f"0 <= Delta <= gap; {NOISE}",
    at={"Delta": 1, "gap": [1.5, 3], "lambda": 1},
    uses="topk.density.tail",
    title="Every gap may be replaced by the least",
    where="Supplement, proof of Theorem 2.3",
)

paper.claim(
    "topk.utility.union",
    "order_kept(m, Delta, lambda) >= recovery_bound(m, Delta, lambda)",
    given="m integer; m >= 2; Delta >= 0; lambda > 0",
    at={"m": [3, 10], "Delta": [3, 6], "lambda": 1},
    measured_by="P(kept_order(m, Delta, lambda) == 1)",
    uses="topk.density.tail",
    title="The union bound over the m − 1 consecutive pairs",
    where="Supplement, proof of Theorem 2.3",
    draws=100_000,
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
