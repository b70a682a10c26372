"""Theorem 5 (B.4), accuracy. Algorithm 1 runs Epoch-GD on one query in every S.

Here S = floor(1/delta_adv). After the last full epoch the error is at most the next radius, with
probability 1 - delta. The instances are long enough for that radius to be under half a cell.
"""

from numpy.random import Generator

from verify.models.optimization import Floats, Setting, bounded_noise, play, replicated_epoch_gd

from . import paper
from .constants import ONE_EPOCH, RANGES
from .figures_protocol import error_against_budget
from .players import NOISES, named
from .theorem_5_b_algorithm import PHASES
from .theorem_5_b_epochs import FUNCTION, GROWTH, OUTPUT, epochs

ALGORITHM = (
    f"{RANGES}; K = floor(T/floor(1/delta_adv)); {ONE_EPOCH}; W = lam*kappa + 3*sigma;"
    " n = epochs(K, delta) + 1"
)
WHOLE_CELLS = f"{ALGORITHM}; floor(1/delta_adv) == 1/delta_adv"
USUAL = {"lam": 1, "sigma": 0.1, "delta": 0.05, "delta_adv": 0.1, "noise": "gaussian"}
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


STEP, RADIUS = "eta({}, kappa, lam, W)", "R({}, kappa, lam, W)"
S_N, R_N = STEP.format("n"), RADIUS.format("n")
CONSTANTS = "kappa > 1; lam > 0; W > 0"
SOME = {"kappa": [1.5, 2, 3], "lam": 0.5, "W": 2.3}

paper.claim(
    "sco.protocol.accuracy.schedule",
    f"{S_N} > 0 and {R_N} > 0 and lam*{R_N}^kappa == C2(kappa, W)*{S_N}"
    f" and lam*{RADIUS.format('n + 1')}^kappa == {S_N}*W^2",
    given=f"{CONSTANTS}; n integer; n >= 1",
    at={**SOME, "n": [1, 6]},
    title="Each epoch ends with the function error that the next radius needs",
    where="Algorithm 2, lines 14 and 15",
)

paper.claim(
    "sco.protocol.accuracy.balanced",
    f"2*L*({S_N}*W)^2 == first*{R_N}^2 and L >= 1",
    given=f"{CONSTANTS}; n integer; n >= 1; first >= 1; L == first*2^(n - 1)",
    at={**SOME, "n": 6, "first": 400, "L": 12_800},
    title="Epochs that double in length keep that balance",
    where="Algorithm 2, line 14",
)

paper.claim(
    "sco.protocol.accuracy.start",
    f"W <= lam*{RADIUS.format(1)}^(kappa - 1)",
    given=CONSTANTS,
    at=SOME,
    title="The first radius is as large as the function allows the error to be",
    where="Algorithm 2, line 2",
)

paper.claim(
    "sco.protocol.accuracy.count",
    "0 <= floor(log2(K/first + 1)) <= 2*floor(log(K) + 1)",
    given="K >= 1; first >= 1",
    at={"K": 100_000, "first": 3157},
    by=["log2(K/first + 1) <= log2(K + 1)", "log2(K + 1) <= 2*log(K) + 1"],
    title="There are at most 2⌊log K + 1⌋ epochs",
    where="Theorem 5, the choice of C₀",
)

paper.claim(
    "sco.protocol.accuracy.share",
    "first >= 36 and N*exp(-first/288) <= delta",
    given="M >= 1; 0 <= N <= 2*M; 0 < delta <= 1/2; first >= 576*log(M/delta)",
    at={"M": 12, "N": 5, "delta": 0.05, "first": 3157},
    by=["exp(-first/288) <= (delta/M)^2"],
    title="Each fails with chance at most (δ/⌊log K + 1⌋)²",
    where="Theorem 5, the choice of C₀",
)

paper.claim(
    "sco.protocol.accuracy.union",
    "N >= 0 and T1(K, delta) >= 36 and N*exp(-T1(K, delta)/288) <= delta",
    given="K >= 1; 0 < delta <= 1/2; N == epochs(K, delta); M = floor(log(K) + 1)",
    at={"K": 100_000, "delta": 0.05, "N": 5},
    by=[
        "M >= 1",
        "T1(K, delta) >= 576*log(M/delta)",
        "log(M/delta) >= 1/2",
        "sco.protocol.accuracy.count with first = T1(K, delta), K = K",
        "sco.protocol.accuracy.share with first = T1(K, delta), M = M, N = N",
    ],
    title="C₀ is large enough for a union bound over the epochs",
    where="Theorem 5, the choice of C₀",
    note="""With natural logarithms there can be more epochs than ⌊log K + 1⌋. Each fails with at
    most the square of the chance that C₀ allows it, which covers that.""",
)


@paper.sampler(within=(0, 1))
def error_at(
    z: float,
    T: int,
    kappa: float,
    lam: float,
    W: float,
    delta: float,
    S: int,
    rng: Generator,
    size: int,
) -> Floats:
    """Algorithm 1's error on lam*|x - z|^kappa from 1/2, with noise of at most sqrt(3)/10."""
    setting = Setting(T=T, kappa=kappa, lam=lam, W=W, sigma=0.1, delta=delta, delta_adv=1 / S)
    return play(
        replicated_epoch_gd, bounded_noise, setting, rng=rng, runs=size, minimisers=z
    ).errors


REAL_ERROR = "error_at(z, T, kappa, lam, W, delta, S)"
# The radii are 0.035 and 0.080, so that even the centre of the right cell is too far off.
POWER = {"lam": 1, "delta": 0.2, "x1": 0.5, "f(v)": "lam*|v - z|^kappa"}
REAL_RUNS = [
    {**POWER, "kappa": 1.5, "W": 1.5, "z": 0.301, "S": 10, "T": 6_300_000, "N": 8},
    {**POWER, "kappa": 2, "W": 1.8, "z": 0.201, "S": 5, "T": 12_800_000, "N": 10},
]
for run in REAL_RUNS:
    run["L[n]"] = "T1(floor(T/S), delta)*2^(n - 1)"

# Algorithm 1: the epochs of Algorithm 2, with a phase of S queries for each step.
THEOREM = (
    "T, S, N, L integer; T >= S >= 1; K = floor(T/S); 0 < delta <= 1/2; N == epochs(K, delta);"
    f" L[n] == T1(K, delta)*2^(n - 1) for n in 1..N; {FUNCTION}; {GROWTH};"
    f" {epochs(S_N, R_N)}; {PHASES}"
)
PROOF = [
    "sco.protocol.accuracy.bounded with N = N",
    "sco.protocol.accuracy.oracle with N = N",
    "sco.protocol.accuracy.union with K = K, N = N",
    "sco.protocol.accuracy.start",
    "sco.protocol.accuracy.schedule with n = n for n in 1..N + 1",
    "sco.protocol.accuracy.balanced with n = n, L = L[n], first = T1(K, delta) for n in 1..N",
]
AS_PRINTED = f"s[n] = {S_N}, r[n] = {R_N}, T1 = T1(K, delta)"
PRINTED = ["sco.protocol.coverage", "sco.protocol.accuracy.replica", "sco.protocol.accuracy.epoch"]
BOUNDED = """z is x*, and Y[n, t, s] is the answer from cell s in phase t of epoch n. The paper
gives the order, and cites the analysis of Epoch-GD; here that is proved, with the radius written
out. It needs S = 1/δ_adv to be whole, and answers bounded by W, which Gaussian ones are not."""

paper.claim(
    "sco.protocol.accuracy",
    f"P(|{OUTPUT} - z| > {RADIUS.format('N + 1')}) <= delta",
    given=THEOREM,
    at=REAL_RUNS,
    measured_by=f"P({REAL_ERROR} > {RADIUS.format('N + 1')})",
    draws=128,
    quick=1,
    by=[*PROOF, f"sco.epochs.point-error with {AS_PRINTED}"],
    uses=[*PRINTED, "sco.protocol.accuracy.rate"],
    theorem="Theorem 5, accuracy, for whole 1/δ_adv",
    caveat="reconstruction",
    title="Algorithm 1 is accurate when 1/δ_adv is whole",
    where="Theorem 5, point error",
    note=BOUNDED,
)

paper.claim(
    "sco.protocol.accuracy.function-error",
    f"P(f({OUTPUT}) - f(z) > lam*{RADIUS.format('N + 1')}^kappa) <= delta",
    given=THEOREM,
    at=REAL_RUNS[0],
    measured_by=f"P(lam*{REAL_ERROR}^kappa > lam*{RADIUS.format('N + 1')}^kappa)",
    draws=128,
    by=[*PROOF, f"sco.epochs.function-error with {AS_PRINTED}"],
    uses=PRINTED,
    theorem="Theorem 5, accuracy, for whole 1/δ_adv",
    caveat="reconstruction",
    title="The same in function error, where λR^κ is C₂η",
    where="Theorem 5, function error",
    note=BOUNDED,
)

paper.claim(
    "sco.protocol.accuracy.budget",
    "K + 1 <= first*2^(N + 1)",
    given="K >= 1; first >= 1; N integer; N == floor(log2(K/first + 1))",
    at={"K": 100_000, "first": 3157, "N": 5},
    title="One more epoch would not fit in the budget",
    where="Algorithm 2, line 3",
)

ORDER = "2^(kappa/(kappa - 1))*first*W^2/(lam^2*delta_adv*eps^(2*kappa - 2))"

paper.claim(
    "sco.protocol.accuracy.cost",
    f"first*2^n/delta_adv == {ORDER}",
    given=f"{CONSTANTS}; n integer; n >= 1; delta_adv > 0; eps = {R_N}",
    at={**SOME, "n": 6, "first": 3157, "delta_adv": 0.1},
    title="The cost of n epochs, in terms of the radius",
    where="Theorem 5, the proof's last sentence",
)

paper.claim(
    "sco.protocol.accuracy.matches",
    f"T <= {ORDER}",
    given=f"{CONSTANTS}; T, S, N integer; T >= S >= 1; delta_adv = 1/S; K = floor(T/S); first >= 1;"
    f" N >= 0; N == floor(log2(K/first + 1)); eps = {RADIUS.format('N + 1')}",
    at={**SOME, "T": 10**6, "S": 10, "first": 3157, "N": 5},
    by=[
        "sco.protocol.accuracy.budget with K = K",
        "T <= first*2^(N + 1)/delta_adv",
        "sco.protocol.accuracy.cost with n = N + 1, delta_adv = delta_adv",
    ],
    uses="sco.protocol.accuracy.rate",
    title="The queries spent on an error ε have Theorem 4's order, 1/(δ_adv ε^(2κ − 2))",
    where="Theorem 5, the proof's last sentence",
    note="`first` is T₁, which grows as log log K. W stands where Theorem 4 has σ.",
)

paper.claim(
    "sco.protocol.accuracy.gaussian",
    f"P({ERROR} > R(n, kappa, lam, W)) <= delta",
    given=WHOLE_CELLS,
    at={**USUAL, "kappa": 1.5, "T": 7_400_000, "delta": 0.1},
    draws=1024,
    figure=error_against_budget,
    title="The radius also holds under Gaussian noise, with λκ + 3σ for W",
    where="Beside Theorem 5",
    note="The radius here is 0.05, half a cell.",
)

paper.claim(
    "sco.protocol.accuracy.any-level",
    f"P({ERROR} > R(n, kappa, lam, W)) <= delta",
    given=ALGORITHM,
    at={**USUAL, "kappa": 2, "T": 900_000, "delta_adv": 0.3},
    draws=1024,
    uses="sco.protocol.coverage",
    expect="refuted",
    consequence="misreading",
    caveat="reconstruction",
    mended_by="sco.protocol.accuracy.any-level.mended",
    title="Algorithm 1 is accurate at every level",
    where="Theorem 5",
    finding="""Read literally at δ_adv = 0.3, Algorithm 1 records no gradient in (0.9, 1], so an
    iterate that steps there repeats its last step and stays at 1. This is the gap of
    sco.protocol.coverage again: the guarantee holds when 1/δ_adv is whole.""",
)

paper.claim(
    "sco.protocol.accuracy.any-level.mended",
    "P(point_error(noise, T, kappa, lam, sigma, delta, 1/S) > R(n, kappa, lam, W)) <= delta",
    given=f"{RANGES}; S = ceil(1/delta_adv); K = floor(T/S); {ONE_EPOCH};"
    " W = lam*kappa + 3*sigma; n = epochs(K, delta) + 1",
    at={**USUAL, "kappa": 2, "T": 900_000, "delta_adv": 0.3},
    draws=1024,
    uses="sco.protocol.coverage.mended",
    title="With ⌈1/δ_adv⌉ cells, it is",
    where="Theorem 5, mended",
)
