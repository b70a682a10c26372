"""Hoeffding's, Bernstein's and Chernoff's bounds against the exact tail of a binomial.

The tails are exact sums, so the bounds are tested far beyond what a simulation could see.
"""

from verify import Paper

paper = Paper("Concentration of a binomial")

BINOMIAL = "n integer; n >= 1; 0 < p < 1; t > 0; S ~ Binomial(n, p)"
INSTANCES = {"n": 1000, "p": [0.1, 0.5], "t": [10, 40, 200]}

paper.define("h(u) = (1 + u)*log(1 + u) - u")

paper.claim(
    "hoeffding",
    "P(S - n*p >= t) <= exp(-2*t^2/n)",
    given=BINOMIAL,
    at=INSTANCES,
    title="Hoeffding's bound, which uses the range alone",
)

paper.claim(
    "chernoff",
    "P(S - n*p >= t) <= exp(-n*p*h(t/(n*p)))",
    given=BINOMIAL,
    at=INSTANCES,
    title="Chernoff's bound, which uses the mean",
)

paper.claim(
    "bernstein.step",
    "h(u) >= u^2/(2 + 2*u/3)",
    given="u >= 0",
    title="The step from Bennett's exponent to Bernstein's",
)

paper.claim(
    "bernstein",
    "P(S - n*p >= t) <= exp(-t^2/(2*n*p*(1 - p) + 2*t/3))",
    given=BINOMIAL,
    at=INSTANCES,
    uses=["bernstein.step"],
    title="Bernstein's bound, which uses the variance",
)

paper.claim(
    "bernstein.variance-only",
    "P(S - n*p >= t) <= exp(-t^2/(2*n*p*(1 - p)))",
    given=BINOMIAL,
    at=INSTANCES,
    expect="refuted",
    mended_by="bernstein",
    consequence="false statement",
    title="Bernstein's bound without its term in t",
    finding="For small p the upper tail is heavier than a normal one. The term 2t/3 is needed.",
)
