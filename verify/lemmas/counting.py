"""Sums of indicators: what counts the members of a set, or the events that happen."""

from verify.claims.paper import Paper

paper = Paper("Counting")

SUM = "sum(b[i], i, m, n)"

paper.claim(
    "positive-term",
    "b[i] > 0 for some i in m..n",
    given=f"m, n integer; {SUM} > 0",
    by=[f"(b[i] <= 0 for i in m..n) implies {SUM} <= 0"],
    title="A positive sum has a positive term",
)
paper.claim(
    "exclusive-terms",
    f"{SUM} <= c",
    given="m, n integer; c >= 0; b[i] <= c for i in m..n; "
    "(i == j or b[i] <= 0 or b[j] <= 0) for i in m..n for j in m..n",
    by=[
        "(b[j] > 0 implies (b[i] <= ind(i == j)*c for i in m..n)) for j in m..n",
        f"(b[j] > 0 implies {SUM} <= c) for j in m..n",
        f"{SUM} > c implies (b[j] <= 0 for j in m..n)",
        f"{SUM} > c implies {SUM} <= 0",
    ],
    title="A sum in which at most one term is positive",
)
paper.claim(
    "one-gap",
    f"sum(a[i], i, m, n) + b[j] - a[j] <= {SUM}",
    given="m, n integer; j in m..n; a[i] <= b[i] for i in m..n",
    by=["a[i] + ind(i == j)*(b[j] - a[j]) <= b[i] for i in m..n"],
    title="Two sums differ by at least as much as two of their terms, if all are in order",
)
