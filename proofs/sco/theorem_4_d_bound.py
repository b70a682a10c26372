"""Theorem 4 (B.3), last part. The lower bound for convex functions, from the mended pair.

Eq. (35) asks for log 2 - h(delta) of information. A query in the ball gives at most the mended KL
bound, one outside gives none, and by Lemma 1 at most a share delta_adv of them are in the ball.
"""

from . import paper
from .figures_lower_bounds import convex_over_eps, convex_over_level
from .theorem_4_b_divergence import BOUND, MENDED_KL
from .theorem_4_c_two_points import (
    ACCURATE,
    ADVERSARY,
    LEARNER,
    NATURE,
    minimiser,
    oracle,
    private,
)
from .transcripts import centre_test

QUERY = "X[t] - theta[K]"


def on_the_pair(term: str, eps: str) -> tuple[str, str]:
    """The two functions' values or gradients at the query."""
    return f"{term}({QUERY}, -{eps}*u, kappa, {eps})", f"{term}({QUERY}, {eps}*u, kappa, {eps})"


def game(eps: str, r: str) -> str:
    """Any private protocol, with minimisers `eps` from the centre, and J within r*eps of it."""
    answers = oracle(on_the_pair("pair_value", eps), on_the_pair("pair_gradient", eps))
    return (
        f"kappa > 1; eps > 0; {eps} <= 1/10; {r}*{eps} <= eps_adv;"
        f" {NATURE}; {answers}; {LEARNER}; {ADVERSARY}; {private(eps)}"
    )


def on_the_test(kappa: float, sigma: float, eps: float) -> dict[str, object]:
    """One query at each centre of three balls in the plane, with minimisers 0.02 from them."""
    return {
        "kappa": kappa, "sigma": sigma, "eps": eps, "gap": 0.02, "eps_adv": 0.1,
        "delta": 0.1, "delta_adv": 0.4, "T": 3, "S": 3, "d": 2,
        "u": "(1/sqrt(2), 1/sqrt(2))", "b[1]": "(1, 0)", "b[2]": "(0, 1)",
        "theta[k]": "((k - 1/2)/S, (k - 1/2)/S)", "Coins": "0", "K, M, J, X, C, Y, Z": centre_test,
    }  # fmt: skip


F1, F2 = on_the_pair("pair_value", "eps")
G1, G2 = on_the_pair("pair_gradient", "eps")
THE_PAIR = f"F1[t] = {F1}, F2[t] = {F2}, G1[t] = {G1}, G2[t] = {G2}"
PRINTED = [
    "sco.sampling",
    "sco.pair.convex.any-dimension",
    "sco.pair.agree",
    "sco.convex-lower.needed",
    "sco.information",
    "sco.convex-lower.information",
    "sco.pair.ball",
    "sco.kl-order",
]

paper.claim(
    "sco.convex-lower.solved",
    "T >= I/(delta_adv*B)",
    given="B > 0; delta_adv > 0; I <= B*delta_adv*T",
    title="Solving for the number of queries",
    where="After eq. (37)",
)

paper.claim(
    "sco.convex-lower",
    f"T >= (log(2) - h(delta))/(delta_adv*({MENDED_KL}))",
    given=f"kappa <= 3; {game('eps', '4.5')}; {ACCURATE}",
    at=[on_the_test(1.5, 0.06, 0.02), on_the_test(3, 0.0003, 0.02)],
    draws=2000,
    by=[
        f"{MENDED_KL} > 0",
        f"sco.kl-order.mended.ball with y = {QUERY} for t in 1..T",
        f"sco.convex-lower.two-points with most = {MENDED_KL}, radius = 4.5*eps, {THE_PAIR}",
        f"sco.convex-lower.solved with I = log(2) - h(delta), B = {MENDED_KL}",
    ],
    uses=PRINTED,
    theorem="Theorem 4",
    caveat="reconstruction",
    figure=[convex_over_eps, convex_over_level],
    title="Point error ε needs of order σ²/(δ_adv·ε^(2κ − 2)) queries, up to κ = 3",
    where="Theorem 4, proved on a mended pair of functions",
    note="""It holds for every learner, in any dimension, and assumes privacy only against the
    adversary of eq. (4). The paper gives the order alone. The constant is derived here, for
    ε ≤ 1/10 and ε ≤ ε_adv/4.5, on a pair with λ = 1/2 and a smaller c₂ than the printed one. The
    simulated test makes hundreds of times more queries than the bound, or more: it shows that the
    hypotheses can be met, and does not test the constant.""",
)

ANY_KAPPA = BOUND.format("6*kappa")
WIDE_BALLS: dict[str, object] = {"gap": 0.01, "eps_adv": 0.22}

paper.claim(
    "sco.convex-lower.any-kappa",
    f"T >= (log(2) - h(delta))/(delta_adv*({ANY_KAPPA}))",
    given=f"{game('eps', '6*kappa')}; {ACCURATE}",
    at=on_the_test(3.5, 9e-6, 0.01) | WIDE_BALLS,
    draws=1000,
    by=[
        f"{ANY_KAPPA} > 0",
        "eps <= eps_adv",
        "sco.pair.far-root.any-kappa",
        f"sco.kl-order.mended with r = 6*kappa, y = {QUERY} for t in 1..T",
        f"sco.convex-lower.two-points with most = {ANY_KAPPA}, radius = 6*kappa*eps, {THE_PAIR}",
        f"sco.convex-lower.solved with I = log(2) - h(delta), B = {ANY_KAPPA}",
    ],
    uses=PRINTED,
    theorem="Theorem 4",
    caveat="reconstruction",
    title="The same for every κ > 1, once ε ≤ ε_adv/(6κ)",
    where="Theorem 4, proved on a mended pair of functions",
    note="The order is the same, and the constant is smaller.",
)

paper.claim(
    "sco.jensen",
    "lam*error^kappa >= (lam*error)^kappa",
    given="lam > 0; kappa > 1; error > 0",
    at={"lam": 2, "kappa": 2, "error": 1},
    expect="refuted",
    consequence="misprint",
    mended_by="sco.jensen.mended",
    title="Jensen's inequality with λ inside the power",
    where="Eq. (38), for an error that is constant",
    finding="""Eq. (38) raises λ to the power κ along with the mean error, and for λ = 2, κ = 2 and
    an error of 1 it reads 2 ≥ 4. It holds with λ outside the power.""",
)

paper.claim(
    "sco.jensen.mended",
    "lam*E[X^kappa] >= lam*E[X]^kappa",
    given="lam > 0; kappa > 1; X random; X >= 0",
    at={"lam": 2, "kappa": [1.5, 2, 3], "X": "Uniform(0, 1)"},
    by=[
        "E[X] >= 0",
        "power-tangent with a = E[X], b = X, p = kappa",
        "E[X^kappa - E[X]^kappa - kappa*E[X]^(kappa - 1)*(X - E[X])] >= 0",
    ],
    title="Jensen's inequality with λ outside, for any error",
    where="Eq. (38), mended",
)

paper.claim(
    "sco.markov",
    "P(X >= eps) >= E[X]/eps",
    given="0 < eps <= 1; X ~ Uniform(0, 1)",
    at={"eps": 0.75},
    expect="refuted",
    consequence="misreading",
    caveat="reconstruction",
    mended_by="sco.convex-lower.growth",
    title="Markov's inequality turns a large mean error into a likely one",
    where="After eq. (38)",
    finding="""The appendix only invokes Markov's inequality, and prints no formula. Read as this
    lower bound on the chance of a large error, it runs the wrong way. No mean is needed, because a
    small function error forces a small point error.""",
)

# The pair grows with lambda = 1/2, so a function error below eps is a point error below this.
GAP = "(2*eps)^(1/kappa)"


def function_error(y: str, m: str) -> str:
    return f"pair_value({y}, {m}, kappa, {GAP}) - pair_value({m}, {m}, kappa, {GAP})"


paper.claim(
    "sco.convex-lower.root",
    f"distance >= {GAP} implies error >= eps",
    given="kappa > 1; eps > 0; distance >= 0; error >= distance^kappa/2",
    title="Growth of order κ, solved for the distance",
    where="After eq. (38), mended",
)

SIDE = f"(2*m - 3)*{GAP}*u"

paper.claim(
    "sco.convex-lower.growth",
    f"norm(y - {SIDE}) >= {GAP} implies {function_error('y', SIDE)} >= eps",
    given="kappa > 1; eps > 0; m in 1..2; y, u vector; norm(u) == 1",
    by=[
        f"{GAP} > 0",
        "|2*m - 3| == 1",
        f"norm-scaled with a = (2*m - 3)*{GAP}, x = u",
        f"norm({SIDE}) == {GAP}",
        f"sco.pair.growth with m = {SIDE}, eps = {GAP}",
        f"sco.convex-lower.root with distance = norm(y - {SIDE}),"
        f" error = {function_error('y', SIDE)}",
    ],
    title="On the pair, a function error below ε gives a point error below (ε/λ)^(1/κ)",
    where="After eq. (38), mended",
)

paper.claim(
    "sco.convex-lower.point-error",
    "P(distance >= r) <= delta",
    given="distance, error random; distance >= r implies error >= eps; P(error >= eps) <= delta",
    title="So accuracy in function error is accuracy in point error",
    where="After eq. (38), mended",
)

ERROR = function_error("Z - theta[K]", f"(2*M - 3)*{GAP}*u")
IN_FUNCTION_ERROR = f"0 < delta <= 1/2; P({ERROR} >= eps) <= delta"
AT_LEAST = (
    "T >= sigma^2*(log(2) - h(delta))"
    "/(delta_adv*kl_constant(kappa, {})*(2*eps)^((2*kappa - 2)/kappa))"
)
TO_POINT_ERROR = [
    "sco.convex-lower.growth with m = M, y = Z - theta[K]",
    f"sco.convex-lower.point-error with distance = norm(Z - {minimiser(GAP)}), r = {GAP},"
    f" error = {ERROR}",
]

paper.claim(
    "sco.convex-lower.function-error",
    AT_LEAST.format("4.5"),
    given=f"kappa <= 3; {game(GAP, '4.5')}; {IN_FUNCTION_ERROR}",
    at=on_the_test(2, 0.01, 0.0002),
    draws=2000,
    by=[*TO_POINT_ERROR, f"sco.convex-lower with eps = {GAP}"],
    uses=["sco.convex-lower", "sco.jensen"],
    theorem="Theorem 4",
    caveat="reconstruction",
    title="Function error ε needs of order σ²/(δ_adv·ε^(2 − 2/κ)) queries, up to κ = 3",
    where="Theorem 4, proved on a mended pair of functions",
    note="""The pair has λ = 1/2, so the first form's limits on ε apply to (2ε)^(1/κ). Privacy is in
    point error, as there.""",
)

paper.claim(
    "sco.convex-lower.function-error.any-kappa",
    AT_LEAST.format("6*kappa"),
    given=f"{game(GAP, '6*kappa')}; {IN_FUNCTION_ERROR}",
    at=on_the_test(3.5, 9e-6, 5e-8) | WIDE_BALLS,
    draws=1000,
    by=[*TO_POINT_ERROR, f"sco.convex-lower.any-kappa with eps = {GAP}"],
    uses=["sco.convex-lower.any-kappa", "sco.jensen"],
    theorem="Theorem 4",
    caveat="reconstruction",
    title="The same for every κ > 1, once (2ε)^(1/κ) ≤ ε_adv/(6κ)",
    where="Theorem 4, proved on a mended pair of functions",
)
