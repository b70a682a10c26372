"""One random variable or two: which means exist, and the classical inequalities between them."""

from verify.claims.paper import Paper

paper = Paper("Moments")

BELOW_THE_MEAN = "X, Y, Z random; X >= 0; Y >= 0; Z^2 <= X*Y"

paper.claim("exp-increasing", "exp(x) <= exp(y)", given="x <= y", title="The exponential increases")
paper.claim(
    "exp-below",
    "a*exp(x) <= 1",
    given="a > 0; x <= -log(a)",
    title="A bound on an exponent by a logarithm",
)
paper.claim("exp-tangent", "1 + x <= exp(x)", title="The exponential lies above its tangent")
paper.claim(
    "bounded-factor",
    "Y*X integrable",
    given="X, Y random; X integrable; a <= Y <= b",
    by=["|X| integrable", "|Y*X| <= (|a| + |b|)*|X|"],
    title="A bounded multiple of an integrable variable",
)
for kind, word in (("max", "larger"), ("min", "smaller")):
    paper.claim(
        f"{kind}-of-two",
        f"{kind}(X, Y) integrable",
        given="X, Y random; X integrable; Y integrable",
        by=["|X| + |Y| integrable", f"|{kind}(X, Y)| <= |X| + |Y|"],
        title=f"The {word} of two integrable variables",
    )
paper.claim(
    "bounded-exponential",
    "exp(s*X + c) integrable",
    given="X random; a <= X <= b",
    title="The exponential of a bounded variable",
)
paper.claim(
    "shifted-exponential",
    "exp(X + c) integrable",
    given="X random; exp(X) integrable",
    by=["exp(X + c) == exp(c)*exp(X)"],
    title="A constant in the exponent keeps the mean finite",
)
paper.claim(
    "shifted-mgf",
    "E[exp(X + c)] <= exp(w + c)",
    given="X random; E[exp(X)] <= exp(w)",
    by=["E[exp(X + c)] == exp(c)*E[exp(X)]"],
    title="A constant in the exponent moves the bound",
)
paper.claim(
    "square-integrable",
    "X integrable",
    given="X random; X vector; norm(X)^2 integrable",
    by=["norm(X) <= 1 + norm(X)^2"],
    title="A variable with a second moment has a mean",
)
paper.claim(
    "product-integrable",
    "dot(X, Y) integrable",
    given="X, Y random; X, Y vector; norm(X)^2 integrable; norm(Y)^2 integrable",
    by=["-norm(X)^2 - norm(Y)^2 <= dot(X, Y) <= norm(X)^2 + norm(Y)^2"],
    title="A product of variables with second moments has a mean",
)
paper.claim(
    "positive-mean",
    "E[X] > 0",
    given="X random; X > 0",
    title="A positive variable has a positive mean",
)
paper.claim(
    "finitely-many-values",
    "f[A] integrable",
    given="m, n integer; A random; A in m..n",
    by=["f[A] == sum(f[j]*ind(A == j), j, m, n)"],
    title="A variable with finitely many values has a mean",
)
paper.claim(
    "mean-by-values",
    "E[f[A]] == sum(f[j]*P(A == j), j, m, n)",
    given="m, n integer; A random; A in m..n",
    by=["f[A] == sum(f[j]*ind(A == j), j, m, n)"],
    title="The mean of a function of a discrete variable",
)
paper.claim("markov", "t*P(X >= t) <= E[X]", given="X random; X >= 0", title="Markov's inequality")
paper.claim(
    "second-moment",
    "t^2*P(|X| >= t) <= E[X^2]",
    given="X random; t >= 0",
    title="Markov's inequality for the square",
)
paper.claim(
    "chebyshev",
    "P(|X - E[X]| >= t) <= Var[X]/t^2",
    given="X random; t > 0",
    by=["second-moment with X = X - E[X]"],
    title="Chebyshev's inequality",
)
paper.claim(
    "shifted-square",
    "(t + u)^2*P(X - E[X] >= t) <= E[(X - E[X] + u)^2]",
    given="X random; t >= 0; u >= 0",
    title="Markov's inequality for a shifted square",
)
paper.claim(
    "cantelli",
    "P(X - E[X] >= t) <= Var[X]/(Var[X] + t^2)",
    given="X random; t > 0",
    by=["Var[X] >= 0", "shifted-square with u = Var[X]/t"],
    title="Cantelli's inequality",
)
paper.claim(
    "chernoff",
    "P(X >= t) <= exp(-s*t)*E[exp(s*X)]",
    given="X random; s >= 0",
    title="Chernoff's method",
)
paper.claim(
    "jensen",
    "f(E[X]) <= E[f(X)]",
    given="X random; X vector; f convex",
    title="Jensen's inequality",
)
paper.claim(
    "weighted-means",
    "2*u*E[Z] <= u^2*E[X] + E[Y]",
    given=BELOW_THE_MEAN,
    title="The inequality of the means, for means",
)
paper.claim(
    "geometric-mean",
    "E[Z]^2 <= E[X]*E[Y]",
    given=BELOW_THE_MEAN,
    by=[
        "E[X] >= 0",
        "E[Y] >= 0",
        "weighted-means with u = E[Z]/E[X]",
        "weighted-means with u = (E[Y] + 1)/E[Z]",
        "E[X] > 0 implies E[Z]^2 <= E[X]*E[Y]",
        "E[X] == 0 and E[Z] != 0 implies E[Z]^2 <= E[X]*E[Y]",
    ],
    title="The Cauchy-Schwarz inequality for a geometric mean",
)
paper.claim(
    "cauchy-schwarz",
    "E[X*Y]^2 <= E[X^2]*E[Y^2]",
    given="X, Y random",
    by=["geometric-mean with X = X^2, Y = Y^2, Z = X*Y"],
    title="The Cauchy-Schwarz inequality",
)
paper.claim(
    "union-bound",
    "P(X[i] > 0 for some i in m..n) <= sum(P(X[i] > 0), i, m, n)",
    given="m, n integer; X random",
    title="The union bound",
)
paper.claim(
    "max-integrable",
    "max(X[i] for i in m..n) integrable",
    given="m, n integer; m <= n; X random; X[i] integrable for i in m..n",
    by=["|max(X[i] for i in m..n)| <= sum(|X[i]|, i, m, n)"],
    title="A maximum of integrable variables",
)
paper.claim(
    "min-integrable",
    "min(X[i] for i in m..n) integrable",
    given="m, n integer; m <= n; X random; X[i] integrable for i in m..n",
    by=["|min(X[i] for i in m..n)| <= sum(|X[i]|, i, m, n)"],
    title="A minimum of integrable variables",
)
