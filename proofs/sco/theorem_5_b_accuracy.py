"""Theorem 5 (B.4), accuracy. Algorithm 1 runs Epoch-GD on one query in every S.

Here S = floor(1/delta_adv). After the last full epoch the error is at most the next radius, with
probability 1 - delta. The instances are long enough for a blind guess to fail that test.
"""

from numpy.random import Generator

from verify.models.optimization import Floats, Setting, play, replicated_epoch_gd

from . import paper
from .constants import RANGES
from .figures_protocol import error_against_budget
from .players import NOISES, named

ALGORITHM = (
    f"{RANGES}; K = floor(T/floor(1/delta_adv)); W = lam*kappa + 3*sigma; n = epochs(K, delta) + 1"
)
WHOLE_CELLS = f"{ALGORITHM}; floor(1/delta_adv) == 1/delta_adv"
USUAL = {"lam": 1, "sigma": 0.1, "delta": 0.05, "delta_adv": 0.1, "noise": "gaussian"}
LONG_ENOUGH = [
    {**USUAL, "kappa": 1.5, "T": 2_100_000},
    {**USUAL, "kappa": 2, "T": 4_200_000},
    {**USUAL, "kappa": 3, "T": 15_000_000, "delta": 0.1},
]
ERROR = "point_error(noise, T, kappa, lam, sigma, delta, delta_adv)"

paper.claim(
    "sco.protocol.coverage",
    "1/floor(1/delta_adv) <= delta_adv",
    given="0 < delta_adv <= 1",
    at={"delta_adv": 0.3},
    expect="refuted",
    consequence="false step",
    mended_by="sco.protocol.coverage.mended",
    title="For every level, 1/S ≤ δ_adv and the S cells cover [0, 1]",
    where="Algorithm 1, lines 1 and 2",
    note="The two are one condition: Sδ_adv ≥ 1.",
    finding="""When 1/δ_adv is not whole, S = ⌊1/δ_adv⌋ cells of width δ_adv fall short: at 0.3 the
    ceiling 1/S is 1/3, and (0.9, 1] is never queried. Taking ⌈1/δ_adv⌉ cells of equal width mends
    both.""",
)

paper.claim(
    "sco.protocol.coverage.mended",
    "1/ceil(1/delta_adv) <= delta_adv",
    given="0 < delta_adv <= 1",
    at={"delta_adv": [0.3, 0.25, 0.07]},
    title="With S = ⌈1/δ_adv⌉ cells of width 1/S, both hold",
    where="Algorithm 1, mended",
)

paper.claim(
    "sco.protocol.accuracy.epoch",
    "log(R(n, kappa, lam, W)) == log(eta(n, kappa, lam, W)*W*2^(n/2))",
    given="kappa > 1; lam > 0; W > 0; n integer; n >= 1",
    at={"kappa": [1.5, 2, 3], "lam": 0.5, "W": 2.3, "n": [1, 6]},
    title="C₁ and C₂ balance each epoch's radius against its step size and length",
    where="Algorithm 2, lines 2, 14 and 15",
    note="This is what the analysis of Epoch-GD needs to pass from one epoch's bound to the next.",
)

paper.claim(
    "sco.protocol.accuracy.rate",
    "R(n, kappa, lam, W) == (2^(kappa/(kappa - 1))*W^2/(lam^2*2^n))^(1/(2*kappa - 2))",
    given="kappa > 1; lam > 0; W > 0; n integer; n >= 1",
    at={"kappa": [1.5, 2, 3], "lam": 0.5, "W": 2.3, "n": [1, 6]},
    title="The radius falls as the budget to the power −1/(2κ − 2)",
    where="Theorem 5",
    note="After the last full epoch, 2^n exceeds K/T1.",
)


@paper.sampler(within=(0, 1))
def point_error(
    noise: str,
    T: int,
    kappa: float,
    lam: float,
    sigma: float,
    delta: float,
    delta_adv: float,
    rng: Generator,
    size: int,
) -> Floats:
    """Algorithm 1's error on lam*|x - x*|^kappa, with x* uniform."""
    setting = Setting(T=T, kappa=kappa, lam=lam, sigma=sigma, delta=delta, delta_adv=delta_adv)
    return play(replicated_epoch_gd, named(NOISES, noise), setting, rng=rng, runs=size).errors


paper.claim(
    "sco.protocol.accuracy",
    f"P({ERROR} > R(n, kappa, lam, W)) <= delta",
    given=WHOLE_CELLS,
    at=LONG_ENOUGH,
    draws=1024,
    uses=["sco.protocol.accuracy.epoch", "sco.protocol.accuracy.rate"],
    figure=error_against_budget,
    quick=1,
    title="Algorithm 1 is accurate when 1/δ_adv is whole",
    where="Theorem 5, point error",
    unchecked="""The analysis of Epoch-GD that the paper cites is not re-derived. A radius of 1/2 or
    more, as at T = 10⁶ for κ = 2 and 3, is met by a blind guess and tests nothing.""",
)

paper.claim(
    "sco.protocol.accuracy.function-error",
    f"P(lam*{ERROR}^kappa > C2(kappa, W)*eta(n, kappa, lam, W)) <= delta",
    given=WHOLE_CELLS,
    at=[
        {**USUAL, "noise": "bounded", "delta": 0.1, "T": 4_200_000, "kappa": kappa, "sigma": sigma}
        for kappa, sigma in ((1.5, 0.5), (2, 0.1))
    ],
    draws=1024,
    uses="sco.protocol.accuracy.epoch",
    quick=1,
    title="The same in function error, with bounded noise",
    where="Theorem 5, function error",
)

paper.claim(
    "sco.protocol.accuracy.any-level",
    f"P({ERROR} > R(n, kappa, lam, W)) <= delta",
    given=ALGORITHM,
    at={**USUAL, "kappa": 2, "T": 900_000, "delta_adv": 0.3},
    draws=1024,
    uses="sco.protocol.coverage",
    expect="refuted",
    consequence="false statement",
    caveat="reconstruction",
    mended_by="sco.protocol.accuracy.any-level.mended",
    title="Algorithm 1 is accurate at every level",
    where="Theorem 5",
    finding="""Read literally at δ_adv = 0.3, Algorithm 1 records no gradient in (0.9, 1], so an
    iterate that steps there repeats its last step and stays at 1. The guarantee holds when 1/δ_adv
    is whole, and at every level with ⌈1/δ_adv⌉ cells.""",
)

paper.claim(
    "sco.protocol.accuracy.any-level.mended",
    "P(point_error(noise, T, kappa, lam, sigma, delta, 1/S) > R(n, kappa, lam, W)) <= delta",
    given=f"{RANGES}; S = ceil(1/delta_adv); W = lam*kappa + 3*sigma;"
    " n = epochs(floor(T/S), delta) + 1",
    at={**USUAL, "kappa": 2, "T": 900_000, "delta_adv": 0.3},
    draws=1024,
    uses="sco.protocol.coverage.mended",
    title="With ⌈1/δ_adv⌉ cells, it is",
    where="Theorem 5, mended",
)
