"""The repair's privacy, against every adversary. It is not in the paper.

x* = X lies at the offset U in cell C of S, and the first stage picks cell D. Its queries are fixed.
Phase t of the second stage queries the offset step[t](Y[t]) in every cell, where step[t] is any
rule and the vector Y[t] lists the answers so far from cell D, one along each axis. An answer is
g(query - X) + Z[t]. The adversary's guess is any function of the offsets and of its own coins V.

Y' is the run that is told the right cell. It is defined beside Y, and restricts nothing.
"""

import numpy as np
from numpy.random import Generator

from verify.models.optimization import Floats, Setting, gaussian_noise, play, two_stage

from . import paper
from .figures_protocol import wins_before_and_after

CELL = "S integer; S >= 1; C random; C in 1..S; P(C == j) == 1/S for j in 1..S"
MINIMISER = "X = (C - 1 + U)/S"
PLAYERS = (
    "K integer; K >= 1; U, V, Z, Y, Y', D random; Y, Y', V, axis vector; g function;"
    " guess function; step[t] function for t in 1..K"
)
REAL = (
    "Y[1] == 0; Y[t + 1] == Y[t] + (g((D - 1)/S + step[t](Y[t]) - X) + Z[t])*axis[t] for t in 1..K"
)
TOLD = "Y'[1] == 0; Y'[t + 1] == Y'[t] + (g(step[t](Y'[t]) - U/S) + Z[t])*axis[t] for t in 1..K"
SEEN, SEEN_IF_TOLD = (f"V + sum(step[t]({y}[t])*axis[t], t, 1, K)" for y in ("Y", "Y'"))
GUESS, GUESS_IF_TOLD = f"guess({SEEN})", f"guess({SEEN_IF_TOLD})"
UNIFORM = "joint(U, Z[1..K], V), C independent"
GAME = f"{CELL}; {PLAYERS}; {MINIMISER}; {UNIFORM}; {REAL}; {TOLD}"
WHERE = "The repair"

paper.claim(
    "sco.two-stage.by-cells",
    "ind(|m - b| <= w) == sum(ind(m == j)*ind(|j - b| <= w), j, 1, S)",
    given="S, m integer; m in 1..S",
    at={"S": 3, "m": 2, "b": 2.25, "w": 0.4},
    title="A win is a win in just one cell",
    where=WHERE,
)

paper.claim(
    "sco.two-stage.blind",
    "P(|C - B| <= w) <= 1/S",
    given=f"{CELL}; B random; B, C independent; 0 < w < 1/2",
    by=[
        "sco.two-stage.by-cells with b = B, m = C",
        "sco.protocol.privacy.one-replica with x = 0, delta_adv = 1, z = B, eps_adv = w",
        "E[ind(C == j)*ind(|j - B| <= w)] == P(|j - B| <= w)/S for j in 1..S",
        "P(|C - B| <= w) == sum(E[ind(C == j)*ind(|j - B| <= w)], j, 1, S)",
        "sum(P(|j - B| <= w), j, 1, S) <= 1",
    ],
    title="A guess that is independent of the cell finds it with chance at most 1/S",
    where=WHERE,
)

paper.claim(
    "sco.two-stage.blind.offset",
    "P(|A - X| <= eps_adv) <= 1/S",
    given=f"{CELL}; A, U random; joint(A, U), C independent; {MINIMISER}; 0 < 2*eps_adv < 1/S",
    by=[
        "sco.two-stage.blind with B = S*A + 1 - U, w = S*eps_adv",
        "P(|A - X| <= eps_adv) <= P(|C - (S*A + 1 - U)| <= S*eps_adv)",
    ],
    title="Knowing the offset does not help",
    where=WHERE,
)

paper.claim(
    "sco.two-stage.told",
    "Y'[t] determined by joint(U, Z[1..K]) for t in 1..K + 1",
    given=f"S >= 1; {PLAYERS}; {TOLD}",
    by="induction on t",
    title="The run that is told the cell depends only on the offset and the noise",
    where=WHERE,
)

paper.claim(
    "sco.two-stage.told.independent",
    f"joint({GUESS_IF_TOLD}, U), C independent",
    given=f"S >= 1; C random; {PLAYERS}; {TOLD}; {UNIFORM}",
    by="sco.two-stage.told",
    title="So any guess from its queries is independent of the cell",
    where=WHERE,
)

paper.claim(
    "sco.two-stage.coupling",
    f"D == C implies {GUESS} == {GUESS_IF_TOLD}",
    given=f"S integer; S >= 1; C random; C integer; {PLAYERS}; {MINIMISER}; {REAL}; {TOLD}",
    by=[
        "D == C implies (Y[t] == Y'[t] for t in 1..K + 1)",
        f"D == C implies {SEEN} == {SEEN_IF_TOLD}",
    ],
    title="When the cell is right, the real run is that run",
    where=WHERE,
)

paper.claim(
    "sco.two-stage.coupling.chances",
    "P(|A - X| <= eps_adv) <= P(|A' - X| <= eps_adv) + P(D != C)",
    given="A, A', X, C, D random; D == C implies A == A'",
    title="Their chances of a win differ by at most that of a wrong cell",
    where=WHERE,
)


def real_cells(
    T: int, kappa: float, lam: float, sigma: float, delta: float, S: int, rng: Generator, size: int
) -> dict[str, Floats]:
    """The cell of a uniform x*, and the one that the repair picks."""
    setting = Setting(T=T, kappa=kappa, lam=lam, sigma=sigma, delta=delta, delta_adv=1 / S)
    games = play(two_stage, gaussian_noise, setting, rng=rng, runs=size)
    return {"C": np.floor(games.minimisers * S) + 1, "D": np.floor(games.estimates * S) + 1}


REAL_ERROR = "repaired_guess_error(adversary, T, kappa, lam, sigma, delta, {}, S)"
RUN = {"T": 60_000, "K": 3157, "S": 10, "lam": 1, "sigma": 0.1, "delta": 0.05, "C, D": real_cells}

paper.claim(
    "sco.two-stage.privacy",
    f"P(|{GUESS} - X| <= eps_adv) <= 1/S + P(D != C)",
    given=f"{GAME}; 0 < 2*eps_adv < 1/S",
    at=[
        {**RUN, "eps_adv": 0.04, "kappa": 2, "adversary": ["count_projections", "told_the_offset"]},
        {**RUN, "eps_adv": 0.04, "kappa": 3, "adversary": "told_the_offset"},
    ],
    measured_by=f"P({REAL_ERROR.format('eps_adv')} <= eps_adv)",
    draws=1024,
    by=[
        "sco.two-stage.coupling with C = C",
        "sco.two-stage.told.independent with C = C",
        f"sco.two-stage.blind.offset with A = {GUESS_IF_TOLD}",
        f"sco.two-stage.coupling.chances with A = {GUESS}, A' = {GUESS_IF_TOLD}, X = X, C = C",
    ],
    figure=wins_before_and_after,
    theorem="Theorem 5, privacy, mended",
    caveat="reconstruction",
    title="The repair holds every adversary to 1/S plus the chance of a wrong cell",
    where=WHERE,
    note="""The repair is not in the paper. x* is X, in cell C, and the first stage picks cell D.
    Y lists the second stage's answers, `step` is any rule for its next offset, and `guess` is any
    adversary, whose coins V may tell it the offset U and the noise Z. Y′ is the same run when told
    the right cell: the proof uses it, and since any run has one, defining it restricts nothing.""",
    unchecked="""It assumes that the gradient's shape g is the same wherever x* lies. That P(D ≠ C)
    is small is simulated in sco.two-stage.wrong-cell, and is not proved.""",
)

paper.claim(
    "sco.two-stage.privacy.distance",
    "lam*d^kappa <= eps_adv implies d <= r",
    given="d >= 0; kappa > 1; lam > 0; r > 0; lam*r^kappa == eps_adv",
    by="d > r implies d^kappa > r^kappa",
    title="The radius that a function error allows",
    where=WHERE,
)

paper.claim(
    "sco.two-stage.privacy.radius",
    "P(lam*|A - X|^kappa <= eps_adv) <= P(|A - X| <= r)",
    given="A, X random; kappa > 1; lam > 0; r > 0; lam*r^kappa == eps_adv",
    by="sco.two-stage.privacy.distance with d = |A - X|",
    title="A small function error needs a small point error",
    where=WHERE,
)

paper.claim(
    "sco.two-stage.privacy.function-error",
    f"P(lam*|{GUESS} - X|^kappa <= eps_adv) <= 1/S + P(D != C)",
    given=f"{GAME}; kappa > 1; lam > 0; 0 < 2*r < 1/S; eps_adv = lam*r^kappa",
    at={**RUN, "r": 0.04, "kappa": 2, "adversary": "last_phase"},
    measured_by=f"P(lam*{REAL_ERROR.format('r')}^kappa <= eps_adv)",
    draws=1024,
    by=[
        f"sco.two-stage.privacy.radius with A = {GUESS}, X = X, eps_adv = eps_adv",
        "sco.two-stage.privacy with eps_adv = r",
    ],
    title="The same in function error, once 2(ε_adv/λ)^(1/κ) < 1/S",
    where=WHERE,
    note="The function error is at least λ|guess − x*|^κ.",
)
