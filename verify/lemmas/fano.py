"""Fano's inequality in its sharp and conditional forms, and a member drawn at random."""

from verify.claims.paper import Paper

paper = Paper("Guessing")

UNIFORM = "N integer; N >= 1; X random; X in 1..N; P(X == j) == 1/N for j in 1..N"
# R takes one of N values where W is 1, and is otherwise fixed.
SWITCH = "N integer; N >= 1; W, R random; W in 0..1; R in 1..N; W == 0 implies R == 1"
GUESS = "N integer; N >= 2; X, Y random; X in 1..N; Y in 1..N"
# Y guesses X, of which Z alone tells nothing.
GUESSED = f"{UNIFORM}; Y, Z random; X, Z independent; P(X != Y) <= delta"
LEARNT = "information(X, Y given Z) >= entropy(X) - entropy(X given Y)"

H_OF_Q = "-xlogy(q, q) - xlogy(1 - q, 1 - q)"
H_OF_DELTA = "-delta*log(delta) - (1 - delta)*log(1 - delta)"

paper.claim(
    "uniform-chances",
    "P(X == j) == 1/N for j in 1..N",
    given="N integer; N >= 1; X random; X ~ DiscreteUniform(1, N)",
    title="The chances of a uniform variable",
)
paper.claim(
    "uniform-entropy",
    "entropy(X) == log(N)",
    given=UNIFORM,
    title="The entropy of a uniform variable",
)
paper.claim(
    "binary-entropy",
    f"entropy(W) == {H_OF_Q}",
    given="W random; W in 0..1; q = E[W]",
    by=["P(W == 1) == q", "P(W == 0) == 1 - q"],
    title="The entropy of a variable with two values",
)
paper.claim(
    "entropy-tangent",
    f"{H_OF_Q} <= -q*log(delta) - (1 - q)*log(1 - delta)",
    given="0 <= q <= 1; 0 < delta < 1",
    title="Binary entropy lies below its tangents",
)
paper.claim(
    "fano-increasing",
    f"{H_OF_Q} + q*log(N - 1) <= {H_OF_DELTA} + delta*log(N - 1)",
    given="N >= 2; 0 <= q <= delta; 0 < delta <= 1 - 1/N",
    by=["delta < 1", "entropy-tangent", "log(delta) <= log(1 - delta) + log(N - 1)"],
)
paper.claim(
    "wrong-guess",
    "entropy(X given Y, ind(X != Y)) <= P(X != Y)*log(N)",
    given="N integer; N >= 1; X, Y random; X in 1..N",
)
paper.claim(
    "entropy-of-a-switch",
    "entropy(R given W) <= E[W]*log(N)",
    given=SWITCH,
    by=[
        "ind(R != 1 - W) == W",
        "P(R != 1 - W) == E[W]",
        "ind(R != 1 - W) determined by W",
        "entropy(R given W) <= entropy(R given 1 - W, ind(R != 1 - W))",
        "wrong-guess with X = R, Y = 1 - W",
    ],
)
paper.claim(
    "entropy-by-a-switch",
    "entropy(X given Y) <= entropy(W) + E[W]*log(N)",
    given=f"{SWITCH}; X, Y random; X integer; X determined by joint(R, Y, W)",
    by=["entropy-of-a-switch"],
)
# R is the place of X among the values other than Y.
paper.claim(
    "other-values",
    "entropy(X given Y) <= entropy(W) + P(X != Y)*log(N - 1)",
    given=f"{GUESS}; W = ind(X != Y); R = if(X != Y, X - ind(X > Y), 1)",
    by=[
        "1 <= R <= N - 1",
        "X == if(W == 0, Y, R + ind(R >= Y))",
        "X determined by joint(R, Y, W)",
        "entropy-by-a-switch with W = W, R = R, N = N - 1",
    ],
)
paper.claim(
    "fano-sharp",
    f"entropy(X given Y) <= {H_OF_Q} + q*log(N - 1)",
    given=f"{GUESS}; q = P(X != Y)",
    by=["other-values", "binary-entropy with W = ind(X != Y)"],
    title="Fano's inequality, in its sharp form",
)
paper.claim(
    "fano-conditional",
    "information(X, Y given Z) >= (1 - delta)*log(N) - log(2)",
    given=GUESSED,
    by=["uniform-entropy", "fano", LEARNT],
    title="Fano's inequality for a uniform variable, given a third",
)
paper.claim(
    "fano-conditional-sharp",
    f"information(X, Y given Z) >= log(N) - ({H_OF_DELTA}) - delta*log(N - 1)",
    given=f"{GUESSED}; N >= 2; Y in 1..N; 0 < delta <= 1 - 1/N",
    by=[
        LEARNT,
        "P(X != Y) >= 0",
        "uniform-entropy",
        "fano-sharp",
        "fano-increasing with q = P(X != Y)",
    ],
    title="The sharp form for a uniform variable, given a third",
)
paper.claim(
    "fano-two-points",
    f"information(X, Y given Z) >= log(2) - ({H_OF_DELTA})",
    given="X, Y, Z random; X in 1..2; Y in 1..2; P(X == j) == 1/2 for j in 1..2; "
    "X, Z independent; P(X != Y) <= delta; 0 < delta <= 1/2",
    by=["fano-conditional-sharp with N = 2"],
    title="Fano's inequality for two equally likely values",
)
paper.claim(
    "entropy-where-in-doubt",
    "entropy(Y given H) <= E[W]*log(2)",
    given="Y, W, H random; Y in 0..1; W in 0..1; W determined by H; (1 - W)*Y determined by H",
    by=[
        "1 <= 1 + W*Y <= 2",
        "Y == (1 - W)*Y + (1 + W*Y) - 1",
        "Y determined by joint(1 + W*Y, H)",
        "entropy(Y given H) <= entropy(1 + W*Y given W)",
        "entropy-of-a-switch with R = 1 + W*Y, N = 2",
    ],
    title="A bit that is known except where W is 1",
)

paper.claim(
    "random-index",
    "E[Z[J]] == sum(P(J == t)*E[Z[t]], t, 1, n)",
    given="n integer; J, Z random; J in 1..n; (J, Z[t] independent) for t in 1..n",
    by=[
        "Z[J] == sum(ind(J == t)*Z[t], t, 1, n)",
        "E[ind(J == t)*Z[t]] == P(J == t)*E[Z[t]] for t in 1..n",
        "E[Z[J]] == sum(E[ind(J == t)*Z[t]], t, 1, n)",
    ],
    title="The mean of a member that is drawn independently",
)
paper.claim(
    "uniform-index",
    "n*E[Z[J]] == sum(E[Z[t]], t, 1, n)",
    given="n integer; n >= 1; J, Z random; J in 1..n; P(J == t) == 1/n for t in 1..n; "
    "(J, Z[t] independent) for t in 1..n",
    by=["random-index", "sum(P(J == t)*E[Z[t]], t, 1, n) == sum(E[Z[t]], t, 1, n)/n"],
    title="The mean of a member that is drawn uniformly",
)
