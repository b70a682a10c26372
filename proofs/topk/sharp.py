"""The worst privacy loss of each output mode. This sharpens Theorem 2.1 and is not in the paper.

To approach it, put the reported items far above the rest, and then widen the gap.
"""

from fractions import Fraction

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from verify import Figure, Series
from verify.models import topk

from . import density, paper  # noqa: F401
from .neighbours import AUDITED, LOSS


@paper.exact
def worst_loss(queries: str, output: str, m: int, k: int) -> int:
    """In units of s/λ: 2 min(k, m−k) for the set, k more with fresh values, 2 min(k, ⌊m/2⌋) for
    the ordered list, and m with the same noisy values. Monotone queries drop each factor 2."""
    sides = 1 if queries == "monotone" else 2
    return {
        "set": sides * min(k, m - k),
        "fresh-values": sides * min(k, m - k) + k,
        "ordered": sides * min(k, m // 2),
        "same-values": m,
    }[output]


def loss_against_gap() -> Figure:
    m, k, gaps = 5, 2, [Fraction(step, 2) for step in range(-2, 17)]

    def curve(output: str) -> Series:
        pairs = [([gap] * k + [0] * (m - k), [gap + 1] * k + [-1] * (m - k)) for gap in gaps]
        losses = [float(topk.privacy_loss(*pair, k, 1, output)) for pair in pairs]
        return Series(output, [float(gap) for gap in gaps], losses)

    return Figure(
        "The loss as k items move above the rest",
        "height of the k items, in units of λ",
        "privacy loss, in units of s/λ",
        [
            curve("set"),
            curve("fresh-values"),
            Series("Theorem 2.1: 2k", [float(gaps[0]), float(gaps[-1])], [2 * k] * 2, "dashed"),
        ],
        caption=f"m = {m}, k = {k} and s = λ. The neighbour widens the gap by 2s.",
    )


SIZES = "m, k integer; 1 <= k < m; s > 0; lambda > 0"
TABLE = {
    "queries": ["any", "monotone"],
    "output": ["set", "fresh-values", "ordered", "same-values"],
    "s": 1,
    "lambda": 2,
}

paper.claim(
    "topk.pure.sharp",
    f"{LOSS} <= worst_loss(queries, output, m, k)*s/lambda",
    given=SIZES,
    at={**TABLE, "pair": ["tied", "far"], "m": 5, "k": 4},
    measured_by=AUDITED,
    uses=["topk.pure.set", "topk.pure.sharp.approached"],
    title="The worst loss of each output mode",
    where="Beyond Theorem 2.1",
    figure=loss_against_gap,
    draws=20_000,
)

paper.claim(
    "topk.pure.sharp.approached",
    f"{LOSS} >= 0.9999*worst_loss(queries, output, m, k)*s/lambda",
    given=f"{SIZES}; mod(m, 2) == 1",
    at={**TABLE, "pair": "far", "m": 5, "k": [2, 4]},
    title="If m is odd, a gap of 40λ comes within 0.01% of each worst loss",
    where="Beyond Theorem 2.1",
    unchecked="""The outcomes that show this loss are too rare for a simulation to meet. A gap of λ
    is simulated in topk.pure.sharp.sampled.""",
)

paper.claim(
    "topk.pure.sharp.approached.even",
    f"{LOSS} >= 0.975*worst_loss(queries, output, m, k)*s/lambda",
    given=SIZES,
    at={**TABLE, "pair": "far", "m": 2, "k": 1},
    title="For any m, it comes within 2.5%",
    where="Beyond Theorem 2.1",
    note="Where the two groups have one size, the shortfall falls only as one over the gap.",
)


@paper.sampler(within=(0, 1))
def wins_from(gap: float, scale: float, rng: Generator, size: int) -> NDArray[np.bool_]:
    """1 if a run with k = 1 reports the item that starts a gap above the two others."""
    return np.asarray(topk.sample([gap, 0, 0], 1, scale, rng, size)[:, 0] == 0)


paper.claim(
    "topk.pure.sharp.sampled",
    "P(wins_from(lambda, lambda) == 1) "
    ">= exp(0.75*2*s/lambda)*P(wins_from(lambda + 2*s, lambda) == 1)",
    given="0 < lambda <= 2*s <= 2*lambda",
    at={"s": 1, "lambda": [1, 2]},
    title="At a gap of λ, runs on three items show three quarters of the worst loss",
    where="Beyond Theorem 2.1",
    draws=400_000,
)

paper.claim(
    "topk.pure.sharp.limit",
    "limit(log(overtaking(Delta, lambda)/overtaking(Delta + 2*s, lambda)), Delta, inf) "
    "== 2*s/lambda",
    given="s > 0; lambda > 0",
    uses="topk.density.tail",
    title="With two items, the loss tends to Theorem 2.1's bound as their gap grows",
    where="Beyond Theorem 2.1",
)
