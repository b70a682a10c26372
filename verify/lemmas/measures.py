"""What a change of measure needs: the ratio of two laws, and a bound on a product of ratios."""

from verify.claims.paper import Paper

paper = Paper("Change of measure")

paper.claim(
    "product-of-bounded",
    "0 <= prod(r[i], i, m, n) and prod(r[i], i, m, n) <= exp(sum(w[i], i, m, n))",
    given="m, n integer; m <= n + 1; 0 <= r[i] <= exp(w[i]) for i in m..n",
    by=[
        "prod(r[i], i, m, k) >= 0 for k in m - 1..n",
        "prod(r[i], i, m, k) <= exp(sum(w[i], i, m, k)) for k in m - 1..n",
    ],
    title="Bounds on factors multiply",
)
paper.claim(
    "bounded-ratios",
    "E[X*prod(R[i], i, m, n)] <= exp(sum(w[i], i, m, n))*E[X]",
    given="m, n integer; m <= n + 1; X, R random; X >= 0; 0 <= R[i] <= exp(w[i]) for i in m..n",
    by=[
        "product-of-bounded with r = R",
        "X*prod(R[i], i, m, n) <= exp(sum(w[i], i, m, n))*X",
    ],
    title="A change of measure by bounded ratios",
)
paper.claim(
    "equal-ratios",
    "P(Y <= t) == E[R*ind(X <= t)] for all t",
    given="X, Y, Q, R random; R == Q; P(Y <= t) == E[Q*ind(X <= t)] for all t",
    by=["E[R*ind(X <= t)] == E[Q*ind(X <= t)] for all t"],
    title="A ratio of laws may be rewritten",
)
paper.claim(
    "ratio-of-coins",
    "P(Y <= t) == E[R*ind(X <= t)] for all t",
    given="X, Y, R random; X == 0 or X == 1; Y == 0 or Y == 1; E[R] == 1; E[R*X] == E[Y]",
    by=[
        "P(Y <= t) == ind(t >= 0) - ind(0 <= t < 1)*E[Y] for all t",
        "E[R*ind(X <= t)] == ind(t >= 0)*E[R] - ind(0 <= t < 1)*E[R*X] for all t",
    ],
    title="The ratio of the laws of two coins",
)
