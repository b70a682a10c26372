"""Means of sums and products, of independent variables and of martingale differences."""

from verify.claims.paper import Paper

paper = Paper("Sums and products")

RANGE = "m, n integer; m <= n + 1"
INDEPENDENT = f"{RANGE}; X random; X[i] independent for i in m..n"
# H[t] is all that is known before step t.
ADAPTED = f"{RANGE}; X, H random; X[i] determined by H[t] for t in m..n for i in m..t - 1"
SQUARES = "X vector; norm(X[i])^2 integrable for i in m..n"
SO_FAR = "for k in m - 1..n"

paper.claim(
    "square-of-sum",
    "norm(sum(X[i], i, m, n))^2 integrable",
    given=f"{RANGE}; X random; {SQUARES}",
    by=[f"norm(sum(X[i], i, m, k))^2 integrable {SO_FAR}"],
    title="A sum of variables with second moments",
)
paper.claim(
    "covariance-of-sums",
    "E[dot(S, T)] == dot(E[S], E[T]) + sum(E[dot(X[i], Y[i])] - dot(E[X[i]], E[Y[i]]), i, m, n)",
    given=f"{RANGE}; X, Y random; joint(X[i], Y[i]) independent for i in m..n; {SQUARES}; "
    "Y vector; norm(Y[i])^2 integrable for i in m..n; "
    "S = sum(X[i], i, m, n); T = sum(Y[i], i, m, n)",
    by=[
        "E[dot(sum(X[i], i, m, k), sum(Y[i], i, m, k))] "
        "== dot(sum(E[X[i]], i, m, k), sum(E[Y[i]], i, m, k)) "
        f"+ sum(E[dot(X[i], Y[i])] - dot(E[X[i]], E[Y[i]]), i, m, k) {SO_FAR}"
    ],
    title="The covariance of sums of independent pairs",
)
paper.claim(
    "variance-of-sum",
    "Var[sum(X[i], i, m, n)] == sum(Var[X[i]], i, m, n)",
    given=INDEPENDENT,
    title="Bienaymé's identity",
)
paper.claim(
    "orthogonal-increments",
    "E[norm(sum(X[i], i, m, n))^2] == sum(E[norm(X[i])^2], i, m, n)",
    given=f"{ADAPTED}; X vector; E[X[t] given H[t]] == 0 for t in m..n",
    by=[f"E[norm(sum(X[i], i, m, k))^2] == sum(E[norm(X[i])^2], i, m, k) {SO_FAR}"],
    title="Martingale differences are orthogonal",
)
paper.claim(
    "product-of-independent",
    "prod(X[i], i, m, n) integrable",
    given=f"{INDEPENDENT}; X[i] integrable for i in m..n",
    by=[f"prod(X[i], i, m, k) integrable {SO_FAR}"],
    title="A product of independent integrable variables",
)
paper.claim(
    "mean-of-product",
    "E[prod(X[i], i, m, n)] == prod(E[X[i]], i, m, n)",
    given=INDEPENDENT,
    by=[f"E[prod(X[i], i, m, k)] == prod(E[X[i]], i, m, k) {SO_FAR}"],
    title="The mean of a product of independent variables",
)
paper.claim(
    "constant-product",
    "prod(c, i, m, n) == c^(n - m + 1)",
    given=RANGE,
    by=[f"prod(c, i, m, k) == c^(k - m + 1) {SO_FAR}"],
    title="A product of equal factors",
)
EVERY = "X[i] > 0 for i in m..{}"
paper.claim(
    "last-condition",
    f"ind({EVERY.format('k')}) == ind({EVERY.format('k - 1')})*ind(X[k] > 0)",
    given="m, k integer; m <= k",
    by=[
        f"X[k] > 0 implies ind({EVERY.format('k')}) == ind({EVERY.format('k - 1')})",
        f"X[k] <= 0 implies ind({EVERY.format('k')}) == 0",
    ],
    title="The indicator of an intersection, with its last event apart",
)
paper.claim(
    "conditions-as-factors",
    f"ind({EVERY.format('n')}) == prod(ind(X[i] > 0), i, m, n)",
    given=RANGE,
    by=[
        "last-condition",
        f"ind({EVERY.format('k')}) == ind({EVERY.format('k - 1')})*ind(X[k] > 0) for k in m..n",
        f"ind({EVERY.format('k')}) == prod(ind(X[i] > 0), i, m, k) {SO_FAR}",
    ],
    title="The indicator of an intersection is a product",
)
for name, sign in (("intersection", "=="), ("unlikely-intersection", "<=")):
    paper.claim(
        name,
        f"P({EVERY.format('n')}) {sign} prod(c[i], i, m, n)",
        given=f"{INDEPENDENT}; X[i] == ind(X[i] > 0) for i in m..n; "
        f"E[X[i]] {sign} c[i] for i in m..n",
        by=[
            "conditions-as-factors with X[i] = X[i]",
            f"P({EVERY.format('n')}) == E[prod(ind(X[i] > 0), i, m, n)]",
            "P(X[i] > 0) == E[X[i]] for i in m..n",
            f"0 <= P(X[i] > 0) {sign} c[i] for i in m..n",
            f"prod(P(X[i] > 0), i, m, n) {sign} prod(c[i], i, m, n)",
        ],
        title=f"{'The' if sign == '==' else 'A bound on the'} chance of several independent events",
    )
paper.claim(
    "exponential-of-sum",
    "exp(c + sum(X[i], i, m, n)) integrable",
    given=f"{INDEPENDENT}; exp(X[i]) integrable for i in m..n",
    by=[f"exp(c + sum(X[i], i, m, k)) integrable {SO_FAR}"],
    title="The exponential of a sum of independent variables",
)
paper.claim(
    "mgf-of-sum",
    "E[exp(c + sum(X[i], i, m, n))] == exp(c)*prod(E[exp(X[i])], i, m, n)",
    given=INDEPENDENT,
    by=[f"E[exp(c + sum(X[i], i, m, k))] == exp(c)*prod(E[exp(X[i])], i, m, k) {SO_FAR}"],
    title="Moment generating functions of independent variables multiply",
)

TAIL = "P(sum(X[i], i, m, n) >= c) <= exp(sum(w[i], i, m, n) - s*c)"
TILT = [
    f"E[exp(s*sum(X[i], i, m, k))] <= exp(sum(w[i], i, m, k)) {SO_FAR}",
    "E[exp(s*sum(X[i], i, m, n))] <= exp(sum(w[i], i, m, n))",
    "chernoff with X = sum(X[i], i, m, n), t = c",
]
paper.claim(
    "chernoff-sum",
    TAIL,
    given=f"{INDEPENDENT}; s >= 0; E[exp(s*X[i])] <= exp(w[i]) for i in m..n",
    by=TILT,
    title="Chernoff's method for a sum of independent variables",
)
paper.claim(
    "chernoff-martingale",
    TAIL,
    given=f"{ADAPTED}; s >= 0; E[exp(s*X[t]) given H[t]] <= exp(w[t]) for t in m..n",
    by=TILT,
    title="Chernoff's method for a martingale",
)

MGF = "E[exp(c + s*sum(X[i], i, m, {0}))] <= exp(c + sum(w[i], i, m, {0}))"
paper.claim(
    "independent-mgf",
    MGF.format("n"),
    given=f"{INDEPENDENT}; E[exp(s*X[i])] <= exp(w[i]) for i in m..n",
    by=[f"{MGF.format('k')} {SO_FAR}"],
    title="The exponential mean of a sum of independent variables",
)
paper.claim(
    "martingale-mgf",
    MGF.format("n"),
    given=f"{ADAPTED}; E[exp(s*X[t]) given H[t]] <= exp(w[t]) for t in m..n",
    by=[f"{MGF.format('k')} {SO_FAR}"],
    title="The exponential mean of a martingale",
)
