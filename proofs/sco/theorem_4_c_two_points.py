"""Theorem 4 (B.3), third part. What two functions that differ only near x0 force on a learner.

Nature draws a ball K with centre theta[K], and then M, one of two functions centred in it. Their
minimisers are eps either way along the unit vector u. The learner is that of Lemma 3, and Z is its
estimate. Here the two functions are arbitrary, with values F1, F2 and gradients G1, G2 at a query.
"""

from . import paper
from .lemma_3_information import learner
from .lemma_3_oracles import ANSWERS, gaussian_oracle

NATURE = (
    "T, S integer; T >= 1; K, M, Coins random; K in 1..S; M in 1..2;"
    " P(M == m) == 1/2 for m in 1..2; K, M, Coins independent; theta, u vector; norm(u) == 1"
)
LEARNER = f"{learner(ANSWERS, 'Coins')}; X, Z vector"
# The adversary of eq. (4) draws a query X[J], and guesses the centre C[J] of the ball it lies in.
# There is such a guess whenever the balls are disjoint.
ADVERSARY = (
    "C, J random; C vector; C[t] determined by X[t] for t in 1..T;"
    " (norm(X[t] - theta[k]) < eps_adv implies C[t] == theta[k]) for k in 1..S for t in 1..T;"
    " J in 1..T; P(J == t) == 1/T for t in 1..T; J, joint(X[1..T], K, M) independent"
)


def minimiser(eps: str = "eps") -> str:
    return f"(theta[K] + (2*M - 3)*{eps}*u)"


def private(eps: str = "eps") -> str:
    return f"0 < delta_adv <= 1; P(norm(C[J] - {minimiser(eps)}) <= eps_adv) <= delta_adv"


def oracle(values: tuple[str, str], gradients: tuple[str, str]) -> str:
    return gaussian_oracle(*("if(M == 1, {}, {})".format(*two) for two in (values, gradients)))


ACCURATE = f"0 < delta <= 1/2; P(norm(Z - {minimiser()}) >= eps) <= delta"
IN_J = "norm(X[t] - theta[K]) < radius"
QUERIES_IN_J = f"sum(P({IN_J}), t, 1, T)"
TWO_FUNCTIONS = (
    f"{NATURE}; {oracle(('F1[t]', 'F2[t]'), ('G1[t]', 'G2[t]'))}; {LEARNER};"
    " F1, F2, G1, G2 random; G1, G2 vector;"
    " F2[t] determined by joint(K, X[t]) for t in 1..T;"
    " G2[t] determined by joint(K, X[t]) for t in 1..T; most >= 0;"
    " gaussian_kl((F1[t] - F2[t])^2 + norm(G1[t] - G2[t])^2, sigma)"
    f" <= most*ind({IN_J}) for t in 1..T"
)
DECISION = "1 + ind(dot(Z - theta[K], u) > 0)"

paper.claim(
    "sco.convex-lower.information",
    f"information(M, {DECISION} given K) <= most*{QUERIES_IN_J}",
    given=TWO_FUNCTIONS,
    by=[
        f"sco.information.gaussian with N = 2, U = Coins, Z = {DECISION},"
        f" W[t] = most*ind({IN_J}),"
        " F[t] = if(M == 1, F1[t], F2[t]), G[t] = if(M == 1, G1[t], G2[t]), F0 = F2, G0 = G2"
    ],
    title="Information is at most the largest KL on J, for each query in J",
    where="The display before eq. (37)",
)

paper.claim(
    "sco.convex-lower.decoder",
    "m != 1 + ind(dot(y, u) > 0) implies norm(y - (2*m - 3)*eps*u) >= eps",
    given="m in 1..2; eps > 0; y, u vector; norm(u) == 1",
    by=[
        "norm(y - (2*m - 3)*eps*u)^2 == norm(y)^2 - 2*(2*m - 3)*eps*dot(y, u) + eps^2",
        "m != 1 + ind(dot(y, u) > 0) implies (2*m - 3)*dot(y, u) <= 0",
    ],
    title="An estimate on the wrong side of x₀ is at least ε from x*",
    where="Eq. (10), for the pair",
)

paper.claim(
    "sco.convex-lower.needed",
    f"information(M, {DECISION} given K) >= log(2) - h(delta)",
    given=f"{NATURE}; Z random; Z vector; eps > 0; {ACCURATE}",
    by=[
        "sco.convex-lower.decoder with m = M, y = Z - theta[K]",
        f"P(M != {DECISION}) <= P(norm(Z - {minimiser()}) >= eps)",
        f"fano-two-points with X = M, Y = {DECISION}, Z = K",
    ],
    uses=["sco.fano.two-points"],
    title="An accurate estimate carries log 2 − h(δ)",
    where="Eq. (35)",
)

paper.claim(
    "sco.convex-lower.share",
    f"{QUERIES_IN_J} <= delta_adv*T",
    given=f"{NATURE}; X random; X vector; 0 < eps <= eps_adv; radius <= eps_adv;"
    f" {ADVERSARY}; {private()}",
    by=[
        f"({IN_J} implies C[t] == theta[K]) for t in 1..T",
        f"({IN_J} implies norm(C[t] - {minimiser()}) <= eps_adv) for t in 1..T",
        f"P({IN_J}) <= P(norm(C[t] - {minimiser()}) <= eps_adv) for t in 1..T",
        f"sco.sampling with X = C, x_star = {minimiser()}",
    ],
    title="At most a share δ_adv of a private learner's queries lie in J",
    where="After eq. (37)",
)

paper.claim(
    "sco.convex-lower.two-points",
    "log(2) - h(delta) <= most*delta_adv*T",
    given=f"{TWO_FUNCTIONS}; 0 < eps <= eps_adv; radius <= eps_adv; {ADVERSARY}; {ACCURATE};"
    f" {private()}",
    by=[
        "sco.convex-lower.information",
        "sco.convex-lower.needed",
        "sco.convex-lower.share",
        f"most*{QUERIES_IN_J} <= most*delta_adv*T",
    ],
    title="Any two such functions give a lower bound",
    where="Eq. (37), with eq. (9)",
)
