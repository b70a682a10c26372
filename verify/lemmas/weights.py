"""Weighted sums, and what a matrix does to them. Nothing here is random."""

from verify.claims.paper import Paper

paper = Paper("Weighted sums")

RANGE = "m, n integer"
IMAGE = "sum(x[i]*Q[i, l], i, m, n)"
SIZE = "sum(|x[i]|, i, m, n)"
BALANCED = f"{RANGE}; m <= n; sum(x[i], i, m, n) == 0"
CLOSE_ROWS = "sum(|Q[i, l] - Q[j, l]|, l, m, n) <= 2*r for i in m..n for j in m..n"

paper.claim(
    "bounded-terms",
    "|sum(x[i], i, m, n)| <= sum(b[i], i, m, n)",
    given=f"{RANGE}; |x[i]| <= b[i] for i in m..n",
    title="The triangle inequality for a sum",
)
paper.claim(
    "bounded-weights",
    f"sum(s[i]*x[i], i, m, n) <= {SIZE}",
    given=f"{RANGE}; |s[i]| <= 1 for i in m..n",
    title="Hölder's inequality for bounded weights",
)
paper.claim(
    "signs-as-weights",
    f"{SIZE} == sum(sign(x[i])*x[i], i, m, n)",
    given=RANGE,
    title="Signs attain Hölder's inequality",
)
paper.claim(
    "oscillation",
    f"sum(x[i]*f[i], i, m, n) <= r*{SIZE}",
    given=f"{BALANCED}; f[i] - f[j] <= 2*r for i in m..n for j in m..n; "
    "c = min(f[j] for j in m..n) + r",
    by=["|f[i] - c| <= r for i in m..n", "x[i]*(f[i] - c) <= r*|x[i]| for i in m..n"],
    title="Terms that sum to 0 feel only the spread of their weights",
)
paper.claim(
    "balanced-terms",
    f"2*|x[c]| <= {SIZE}",
    given=f"{BALANCED}; c in m..n",
    by=[
        "oscillation with f[i] = ind(i == c), r = 1/2",
        "oscillation with f[i] = -ind(i == c), r = 1/2",
    ],
    title="Of terms that sum to 0, none has more than half of the total size",
)
paper.claim(
    "dobrushin-weighted",
    f"sum(s[l]*{IMAGE}, l, m, n) <= r*{SIZE}",
    given=f"{BALANCED}; {CLOSE_ROWS}; |s[l]| <= 1 for l in m..n",
    by=[
        "bounded-weights with x[l] = Q[i, l] - Q[j, l] for i in m..n for j in m..n",
        "oscillation with f[i] = sum(s[l]*Q[i, l], l, m, n)",
    ],
    title="Dobrushin's contraction, against bounded weights",
)
paper.claim(
    "mixture-of-rows",
    f"sum(|{IMAGE}|, l, m, n) <= b",
    given=f"{RANGE}; x[i] >= 0 for i in m..n; sum(x[i], i, m, n) == 1; "
    "sum(|Q[i, l]|, l, m, n) <= b for i in m..n",
    title="A mixture of rows is no longer than the longest",
)
paper.claim(
    "product-by-logarithms",
    "prod(x[i], i, m, n) == exp(sum(log(x[i]), i, m, n))",
    given=f"{RANGE}; m <= n; x[i] > 0 for i in m..n",
    title="A product of positive numbers is the exponential of a sum",
)
