"""Theorem 3.5's sensitivity: one changed comparison moves π by at most 2/(dL(1 − ρ)).

The supplement goes from the move of P to this by Lemma 3.3, which the paper cites. It is proved
here: x = π′ − π sums to zero and equals xP + π′(P′ − P), and P shrinks such an x. `pi` is a
constant of the language, so the stationary laws are score and score'.
"""

from . import paper, ranking_walks  # noqa: F401
from .ranking_data import instance
from .ranking_matrix import NEIGHBOURS, OF_NEIGHBOURS

paper.define("ranking_sensitivity(d, L, rho) = 2/(d*L*(1 - rho))")


def stationary(p: str, P: str) -> str:
    return f"""{p}[i] >= 0 for i in 1..m; sum({p}[i], i, 1, m) == 1;
    sum({p}[i]*{P}[i, j], i, 1, m) == {p}[j] for j in 1..m"""


# τ₁(P), half the largest distance between two rows, is at most ρ.
ERGODIC = "sum(|P[i, l] - P[j, l]|, l, 1, m)/2 <= rho for i in 1..m for j in 1..m"
LAWS = stationary("score", "P") + "; " + stationary("score'", "P'")
THEOREM = f"{NEIGHBOURS}; {LAWS}; {ERGODIC}; rho < 1"
MOVE, IMAGE = "sum(|score'[j] - score[j]|, j, 1, m)", "sum(x[i]*P[i, l], i, 1, m)"
NAMES = ("pair", "triangle", "star", "league")
EXAMPLES = [instance(name, "data", *OF_NEIGHBOURS, "score", "score'", "rho") for name in NAMES]

paper.claim(
    "topk.ranking.contraction",
    f"sum(|{IMAGE}|, l, 1, m) <= rho*sum(|x[i]|, i, 1, m)",
    given=f"m integer; m >= 1; {ERGODIC}; sum(x[i], i, 1, m) == 0",
    at=[instance(name, "data", "m", "P", "x", "rho") for name in NAMES],
    measured_by="sum(|x[i]|, i, 1, m)*E[step_gap(data)]",
    by=[
        f"signs-as-weights with x[l] = {IMAGE}, m = 1, n = m",
        f"dobrushin-weighted with Q = P, s[l] = sign({IMAGE}), r = rho, m = 1, n = m",
    ],
    title="One step of the walk shrinks a vector that sums to 0 by the factor ρ",
    where="Lemma 3.3, the standard proof",
    draws=20_000,
)

paper.claim(
    "topk.ranking.perturbation",
    f"{MOVE} <= gap/(1 - rho)",
    given=f"""m integer; m >= 1; {LAWS}; {ERGODIC}; rho < 1;
    sum(|P'[i, j] - P[i, j]|, j, 1, m) <= gap for i in 1..m;
    x[i] = score'[i] - score[i]; D[i, j] = P'[i, j] - P[i, j]""",
    at=[
        instance(name, "data", "m", "P", "P'", "score", "score'", "rho") | {"gap": gap}
        for name, gap in (("star", "2/9"), ("league", "1/20"))
    ],
    measured_by="2*E[law_gap(data)]",
    by=[
        "topk.ranking.contraction with x = x",
        "mixture-of-rows with x = score', Q = D, b = gap, m = 1, n = m",
        f"|x[l]| <= |{IMAGE}| + |sum(score'[i]*D[i, l], i, 1, m)| for l in 1..m",
    ],
    theorem="Lemma 3.3",
    caveat="reconstruction",
    title="The stationary law moves by at most ‖P′ − P‖∞/(1 − τ₁)",
    where="Lemma 3.3",
    note="The paper cites this lemma. It is stated here as the proof of Theorem 3.5 uses it.",
    draws=20_000,
)

paper.claim(
    "topk.ranking.sensitivity",
    f"{MOVE} <= ranking_sensitivity(d, L, rho)",
    given=THEOREM,
    at=EXAMPLES,
    measured_by="2*E[law_gap(data)]",
    by=[
        "topk.ranking.matrix.rows with r = i for i in 1..m",
        "topk.ranking.perturbation with gap = 2/(d*L)",
    ],
    uses=["topk.ranking.matrix", "topk.ranking.perturbation"],
    theorem="Theorem 3.5, sensitivity",
    title="One changed comparison moves the stationary law by at most 2/(dL(1 − ρ))",
    where="Theorem 3.5",
    note="""w[i, j] counts j's wins over i, and is 0 off the edges, so the graph is any. The bound
    is in ℓ₁, which bounds the sup norm that Algorithm 1 needs.""",
    draws=20_000,
)

paper.claim(
    "topk.ranking.sharp",
    f"{MOVE} == ranking_sensitivity(d, L, rho)",
    given=f"""{NEIGHBOURS}; {LAWS}; m == 2; a == 1; b == 2; d >= 1; w[1, 2] + w[2, 1] == L;
    rho == (|P[1, 1] - P[2, 1]| + |P[1, 2] - P[2, 2]|)/2""",
    at=EXAMPLES[0],
    measured_by="2*E[law_gap(data)]",
    title="On two items the move equals the sensitivity, with ρ = τ₁",
    where="Beside Theorem 3.5",
    draws=20_000,
)

paper.claim(
    "topk.ranking.half",
    "max(|score'[j] - score[j]| for j in 1..m) <= ranking_sensitivity(d, L, rho)/2",
    given=THEOREM,
    at=EXAMPLES,
    measured_by="E[score_gap(data)]",
    by=[
        "topk.ranking.sensitivity with rho = rho",
        "balanced-terms with x[j] = score'[j] - score[j], m = 1, n = m, c = i for i in 1..m",
    ],
    uses="topk.ranking.sensitivity",
    title="In the sup norm, half of the sensitivity suffices",
    where="Beside Theorem 3.5",
    note="π′ − π sums to zero, so no entry exceeds half of its ℓ₁ norm.",
    draws=20_000,
)

paper.claim(
    "topk.ranking.sensitivity.drawn",
    "drawn_move(graph, m, d, L, rho) <= ranking_sensitivity(d, L, rho)",
    given="m, d, L integer; 2 <= m <= 12; m - 1 <= d <= 100; 1 <= L <= 1000; 0 <= rho < 1",
    at=[
        {"graph": "complete", "m": 3, "d": 2, "L": 2, "rho": 0.5},
        {"graph": "star", "m": 4, "d": 3, "L": 3, "rho": "2/3"},
        {"graph": "random", "m": 12, "d": 11, "L": 20, "rho": 0.9},
    ],
    uses="topk.ranking.sensitivity",
    title="No Bradley-Terry draw breaks the sensitivity",
    where="Beside Theorem 3.5",
    note="Floats pick the draw that moves most, and its move is then computed exactly.",
)
