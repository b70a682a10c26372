"""Entropy and information. The search finds each of these from the axioms, in any such form."""

from verify.claims.paper import Paper

paper = Paper("Information")

WHOLE = "X, Y random; X, Y integer"

paper.claim(
    "entropy-chain-rule",
    "entropy(X, Y) == entropy(X) + entropy(Y given X)",
    given=WHOLE,
    title="The chain rule for entropy",
)
paper.claim(
    "information-chain-rule",
    "information(X, Y[1..n]) == sum(information(X, Y[i] given Y[1..i - 1]), i, 1, n)",
    given="n integer; n >= 0; X, Y random",
    title="The chain rule for information",
)
paper.claim(
    "data-processing",
    "information(X, Z) <= information(X, Y)",
    given="X, Y, Z random; information(X, Z given Y) == 0",
    title="Data processing along a Markov chain",
)
paper.claim(
    "fano",
    "entropy(X given Y) <= log(2) + P(X != Y)*log(N)",
    given="N integer; N >= 1; X, Y random; X in 1..N",
    title="Fano's inequality",
)

RANGED = "X, Y random; a <= X <= b"
paper.claim(
    "covariance-tangent",
    "s*Cov[X, Y] <= information(X, Y) + s^2*(b - a)^2*Var[Y]/8",
    given=RANGED,
    title="A tangent to the bound on a covariance by information",
)
paper.claim(
    "covariance-by-information",
    "Cov[X, Y]^2 <= (b - a)^2*v*information(X, Y)/2",
    given=f"{RANGED}; a < b; v > 0; Var[Y] <= v",
    by=["covariance-tangent with s = 4*Cov[X, Y]/((b - a)^2*v)"],
    title="Variables that share little information have a small covariance",
)
