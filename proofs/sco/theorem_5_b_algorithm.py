"""Theorem 5 (B.4). One phase of Algorithm 1 gives Algorithm 2 one gradient at its iterate x.

There are S = 1/delta_adv cells. Line 6 queries the offset of x in each cell s, and is told Y[s].
Line 8 records the answer g from the cell that holds x. H is the past.
"""

from . import paper

# The paper's J(x, delta_adv), and the query of line 6.
paper.define("cell_of(x, S) = max(1, min(floor(x*S) + 1, S))")
paper.define("replica(s, x, S) = (s - 1)/S + (x - (cell_of(x, S) - 1)/S)")

WHERE = "Algorithm 1, lines 6 to 8"

paper.claim(
    "sco.protocol.accuracy.replica",
    "(s - 1)/S <= replica(s, x, S) <= s/S and replica(cell_of(x, S), x, S) == x",
    given="S integer; s in 1..S; 0 <= x <= 1",
    at={"S": 10, "s": 4, "x": [0, 0.37, 1]},
    title="When 1/δ_adv is whole, a phase queries each cell, and one query is the iterate itself",
    where=WHERE,
)

paper.claim(
    "sco.protocol.accuracy.picked",
    "a[j] == sum(ind(j == s)*a[s], s, 1, S)",
    given="S integer; j in 1..S",
    title="Just one answer of a phase is recorded",
    where=WHERE,
)

PHASE = "S integer; g, Y, H random; |Y[s]| <= W for s in 1..S"

paper.claim(
    "sco.protocol.accuracy.unbiased",
    "|g| <= W and E[g given H] == m[J]",
    given=f"{PHASE}; m, J random; J in 1..S; J determined by H; g == Y[J];"
    " E[Y[s] given H] == m[s] for s in 1..S",
    by=[
        "|g| <= W",
        "sco.protocol.accuracy.picked with a = Y, j = J",
        "sco.protocol.accuracy.picked with a = m, j = J",
        "E[ind(J == s)*Y[s] given H] == ind(J == s)*m[s] for s in 1..S",
        "E[g given H] == sum(E[ind(J == s)*Y[s] given H], s, 1, S)",
        "sum(E[ind(J == s)*Y[s] given H], s, 1, S) == sum(ind(J == s)*m[s], s, 1, S)",
    ],
    title="An answer that the past picks keeps its bound and its mean",
    where=WHERE,
)

paper.claim(
    "sco.protocol.accuracy.recorded",
    "|g| <= W and E[g given H] == grad(f, x)",
    given=f"{PHASE}; S >= 1; f convex; x random; x determined by H; g == Y[cell_of(x, S)];"
    " E[Y[s] given H] == grad(f, replica(s, x, S)) for s in 1..S",
    by=[
        "1 <= cell_of(x, S) <= S",
        "sco.protocol.accuracy.unbiased with J = cell_of(x, S), m[s] = grad(f, replica(s, x, S))",
    ],
    title="The recorded answer is a bounded, unbiased gradient at the iterate",
    where=WHERE,
)

# Phase t of epoch n has the iterate x[n, t].
EACH_PHASE = "for n in 1..N for t in 1..L[n]"
PAST = "x[n, 1..t], g[n, 1..t - 1]"
PHASES = (
    f"Y random; |Y[n, t, s]| <= W {EACH_PHASE} for s in 1..S;"
    f" E[Y[n, t, s] given {PAST}] == grad(f, replica(s, x[n, t], S)) {EACH_PHASE} for s in 1..S;"
    f" g[n, t] == Y[n, t, cell_of(x[n, t], S)] {EACH_PHASE}"
)

with paper.given(f"S, N, L integer; S >= 1; f convex; x, g random; {PHASES}"):
    paper.claim(
        "sco.protocol.accuracy.bounded",
        f"|g[n, t]| <= W {EACH_PHASE}",
        by=f"1 <= cell_of(x[n, t], S) <= S {EACH_PHASE}",
        title="So the phases give Algorithm 2 gradients that are bounded",
        where=WHERE,
    )
    paper.claim(
        "sco.protocol.accuracy.oracle",
        f"E[g[n, t] given {PAST}] == grad(f, x[n, t]) {EACH_PHASE}",
        by="sco.protocol.accuracy.recorded with g = g[n, t], x = x[n, t], Y[s] = Y[n, t, s],"
        f" H = joint({PAST}) {EACH_PHASE}",
        title="And they are unbiased, as its analysis needs",
        where=WHERE,
    )
