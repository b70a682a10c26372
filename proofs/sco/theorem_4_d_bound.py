"""Theorem 4 (B.3), last part. The lower bound for convex functions, from the mended pair.

Eq. (35) asks for log 2 - h(delta) of information. A query in the ball gives at most the mended KL
bound, one outside gives none, and by Lemma 1 at most a share delta_adv of them are in the ball.
"""

from . import paper
from .figures_lower_bounds import convex_over_eps, convex_over_level
from .theorem_4_b_divergence import MENDED_KL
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


def game(eps: str) -> str:
    """Any private protocol, on the pair whose minimisers are `eps` from the centre."""
    answers = oracle(on_the_pair("pair_value", eps), on_the_pair("pair_gradient", eps))
    return (
        f"1 < kappa <= 3; eps > 0; {eps} <= 1/10; 4.5*{eps} <= eps_adv;"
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
    given=f"{game('eps')}; {ACCURATE}",
    at=[on_the_test(1.5, 0.06, 0.02), on_the_test(3, 0.0003, 0.02)],
    draws=2000,
    by=[
        f"{MENDED_KL} > 0",
        f"sco.kl-order.mended.ball with y = {QUERY} for t in 1..T",
        f"sco.convex-lower.two-points with most = {MENDED_KL}, radius = 4.5*eps,"
        f" F1[t] = {F1}, F2[t] = {F2}, G1[t] = {G1}, G2[t] = {G2}",
        f"sco.convex-lower.solved with I = log(2) - h(delta), B = {MENDED_KL}",
    ],
    uses=[
        "sco.sampling",
        "sco.convex-lower.needed",
        "sco.information",
        "sco.convex-lower.information",
        "sco.pair.ball",
        "sco.kl-order",
    ],
    theorem="Theorem 4, mended",
    caveat="reconstruction",
    figure=[convex_over_eps, convex_over_level],
    title="The lower bound for convex functions, in point error",
    where="Theorem 4, with the mended pair",
    note="""It holds for every learner, in any dimension, and assumes privacy only against the
    adversary of eq. (4). The printed proof fails at its KL bound; the theorem is not refuted.""",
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

paper.claim(
    "sco.convex-lower.function-error",
    "T >= sigma^2*(log(2) - h(delta))"
    "/(delta_adv*kl_constant(kappa, 4.5)*(2*eps)^((2*kappa - 2)/kappa))",
    given=f"{game(GAP)}; 0 < delta <= 1/2; P({ERROR} >= eps) <= delta",
    at=on_the_test(2, 0.01, 0.0002),
    draws=2000,
    by=[
        "sco.convex-lower.growth with m = M, y = Z - theta[K]",
        f"sco.convex-lower.point-error with distance = norm(Z - {minimiser(GAP)}), r = {GAP},"
        f" error = {ERROR}",
        f"sco.convex-lower with eps = {GAP}",
    ],
    uses=["sco.convex-lower", "sco.jensen"],
    theorem="Theorem 4, mended",
    caveat="reconstruction",
    title="The lower bound for convex functions, in function error",
    where="Theorem 4, with the mended pair",
    note="The pair has λ = 1/2. Privacy is in point error, as in the first form.",
)
