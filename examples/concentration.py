"""Hoeffding's, Chernoff's and Bernstein's bounds on the number of heads, for any number of coins.

Each is proved and also simulated. The last claim is refuted by the exact tail of a binomial.
"""

from verify import Paper

paper = Paper("Concentration of a binomial")

SIZES = "n integer; n >= 1; 0 < p < 1; t > 0"
COINS = f"{SIZES}; X[i] ~ Bernoulli(p) for i in 1..n; S = sum(X[i], i, 1, n)"
INSTANCES = {"n": 40, "p": [0.1, 0.5], "t": 5}

paper.define("h(u) = (1 + u)*log(1 + u) - u")

paper.claim(
    "hoeffding",
    "P(S - n*p >= t) <= exp(-2*t^2/n)",
    given=COINS,
    at=INSTANCES,
    title="Hoeffding's bound, which uses the range alone",
)

paper.claim(
    "chernoff",
    "P(S - n*p >= t) <= exp(-n*p*h(t/(n*p)))",
    given=COINS,
    at=INSTANCES,
    title="Chernoff's bound, which uses the mean",
)

paper.claim(
    "bernstein",
    "P(S - n*p >= t) <= exp(-t^2/(2*n*p*(1 - p) + 2*t/3))",
    given=COINS,
    at=INSTANCES,
    title="Bernstein's bound, which uses the variance",
)

paper.claim(
    "bernstein.variance-only",
    "P(S - n*p >= t) <= exp(-t^2/(2*n*p*(1 - p)))",
    given=f"{SIZES}; S ~ Binomial(n, p)",
    at={"n": 1000, "p": [0.1, 0.5], "t": [10, 40, 200]},
    expect="refuted",
    mended_by="bernstein",
    consequence="false statement",
    title="Bernstein's bound without its term in t",
    finding="For small p the upper tail is heavier than a normal one. The term 2t/3 is needed.",
)
