"""Bennett's inequality, which the supplement quotes, derived from its hypotheses.

An exponential lies under a parabola, which bounds the exponential mean of each term. Those means
multiply, Markov's inequality bounds the tail at every tilt θ, and the best tilt gives the bound.
"""

from . import paper

paper.define("bennett(v, a, t) = exp(-v*h(a*t/v)/a^2)")
paper.define("cumulant(v, a, theta) = v*(exp(theta*a) - 1 - theta*a)/a^2")

WHERE = "Bennett's inequality, the standard proof"
CENTRED = """n integer; n >= 1; a > 0; t >= 0; Z random; Z[i] independent for i in 1..n;
    E[Z[i]] == 0 for i in 1..n; |Z[i]| <= a for i in 1..n"""
SUM, VARIANCE = "sum(Z[i], i, 1, n)", "sum(Var[Z[i]], i, 1, n)"

paper.claim(
    "topk.bennett.parabola",
    "exp(s*z) <= 1 + s*z + z^2*(exp(s) - 1 - s)",
    given="s >= 0; z <= 1",
    title="Below 1, an exponential lies under a parabola",
    where=WHERE,
)

paper.claim(
    "topk.bennett.one-term",
    "E[exp(theta*Z)] <= exp(cumulant(Var[Z], a, theta))",
    given="a > 0; theta >= 0; Z random; E[Z] == 0; |Z| <= a",
    by=[
        "topk.bennett.parabola with s = theta*a, z = Z/a",
        "E[exp(theta*Z)] <= 1 + cumulant(Var[Z], a, theta)",
        "exp-tangent with x = cumulant(Var[Z], a, theta)",
    ],
    title="The exponential mean of one term",
    where=WHERE,
)

paper.claim(
    "topk.bennett.markov",
    f"P({SUM} >= t) <= exp(cumulant(v, a, theta) - theta*t)",
    given=f"{CENTRED}; theta >= 0; {VARIANCE} <= v",
    by=[
        "topk.bennett.one-term with Z = Z[i] for i in 1..n",
        "chernoff-sum with X = Z, m = 1, s = theta, c = t, w[i] = cumulant(Var[Z[i]], a, theta)",
        "exp-tangent with x = theta*a",
        f"cumulant({VARIANCE}, a, theta) <= cumulant(v, a, theta)",
    ],
    title="Markov's inequality, at any tilt",
    where=WHERE,
)

paper.claim(
    "topk.bennett.chernoff",
    "exp(cumulant(v, a, theta) - theta*t) == bennett(v, a, t)",
    given="v > 0; a > 0; t >= 0; theta = log(1 + a*t/v)/a",
    title="The tilt log(1 + at/σ²)/a gives exactly Bennett's bound",
    where=WHERE,
)

paper.claim(
    "topk.bennett.best-tilt",
    "exp(cumulant(v, a, theta) - theta*t) >= bennett(v, a, t)",
    given="v > 0; a > 0; t >= 0",
    by="exp-tangent with x = theta*a - log(1 + a*t/v)",
    title="No other tilt gives less",
    where="Beside Bennett's inequality",
)

paper.claim(
    "topk.bennett.sharp",
    "P(X == n) >= bennett(v, 1, n - v)/(e*sqrt(n))",
    given="n integer; 0 < v <= n; X ~ Poisson(v)",
    at={"v": 1, "n": [1, 3]},
    title="A Poisson count comes within a factor e√n of Bennett's bound",
    where="Beside Bennett's inequality",
    note="Sums of many rare trials tend to this law, so the exponent cannot be improved.",
    draws=20_000,
)

paper.claim(
    "topk.bennett.any-variance",
    f"P({SUM} >= t) <= bennett(v, a, t)",
    given=f"{CENTRED}; v > 0; {VARIANCE} <= v",
    by=[
        "topk.bennett.markov with theta = log(1 + a*t/v)/a",
        "topk.bennett.chernoff with v = v",
    ],
    title="The bound holds with any v ≥ σ², and for the closed tail",
    where=WHERE,
)

paper.claim(
    "topk.bennett",
    f"P({SUM} > t) <= bennett(v, a, t)",
    given=f"{CENTRED}; v = {VARIANCE}; v > 0",
    at=[
        {"n": 5, "a": 0.99, "t": 0.01, "B[i]": "Bernoulli(0.99)", "Z[i]": "B[i] - 0.99"},
        {"n": 50, "a": 0.95, "t": [1, 4], "B[i]": "Bernoulli(0.05)", "Z[i]": "B[i] - 0.05"},
        {"n": 10, "a": 1, "t": 2, "Z[i]": "Uniform(-i/n, i/n)"},
    ],
    by=["topk.bennett.any-variance with v = v", f"P({SUM} > t) <= P({SUM} >= t)"],
    theorem="Bennett's inequality",
    title="The tail of a sum of bounded, centred, independent variables",
    where="Supplement, section 5",
    note="v is σ². The paper quotes the inequality without proof.",
    draws=40_000,
)
