"""The rate of averaged stochastic gradient descent, and the tail bound of advanced composition.

Both are proved for every law of the noise and any number of steps, and simulated with one law.
`z` is any point.
"""

from verify import Paper

paper = Paper("Stochastic gradients and advanced composition")

STEPS = "n integer; n >= 1; eta > 0"
UPDATE = f"{STEPS}; x, g random; x, g, z vector; x[t + 1] == x[t] - eta*g[t] for t in 1..n"
METHOD = (
    f"{UPDATE}; y vector; x[1] == y; f convex; "
    "E[g[t] given x[1..t]] == grad(f, x[t]) for t in 1..n; E[norm(g[t])^2] <= B^2 for t in 1..n"
)
DISTANCE = "D[t] = E[norm(x[t] - z)^2]"
SQUARES = "norm(x[t])^2 integrable for t in 1..n + 1"
BOUND = "norm(y - z)^2/(2*eta*n) + eta*B^2/2"

paper.claim(
    "lem:telescope",
    "sum(r[t], t, 1, n)/n <= d[1]/(2*eta*n) + eta*B^2/2",
    given=f"{STEPS}; d[n + 1] >= 0; 2*eta*r[t] <= d[t] - d[t + 1] + eta^2*B^2 for t in 1..n",
    by=["2*eta*sum(r[t], t, 1, n) <= d[1] - d[n + 1] + n*eta^2*B^2"],
    title="Progress that telescopes",
)
paper.claim(
    "lem:expand",
    "D[t + 1] == E[norm(x[t] - eta*g[t] - z)^2] for t in 1..n",
    given=f"{UPDATE}; {DISTANCE}",
    title="The distance after a step",
)
with paper.given(METHOD):
    paper.claim("lem:squares", SQUARES, title="Each iterate has a second moment")
    paper.claim(
        "lem:unbiased",
        "E[f(x[t])] - f(z) <= E[dot(x[t] - z, g[t])] for t in 1..n",
        by=[
            "lem:squares",
            "E[f(x[t])] - f(z) <= E[dot(x[t] - z, grad(f, x[t]))] for t in 1..n",
            "E[dot(x[t] - z, g[t])] == E[dot(x[t] - z, grad(f, x[t]))] for t in 1..n",
        ],
        title="In the mean, the estimate points away from z as a subgradient does",
    )
    paper.claim(
        "lem:step",
        "2*eta*(E[f(x[t])] - f(z)) <= D[t] - D[t + 1] + eta^2*B^2 for t in 1..n",
        given=DISTANCE,
        by=["lem:squares", "lem:expand", "lem:unbiased"],
        title="One step pays for its regret with progress towards z",
    )
    paper.claim(
        "lem:regret",
        f"sum(E[f(x[t])] - f(z), t, 1, n)/n <= {BOUND}",
        given=DISTANCE,
        by=[
            "lem:squares",
            "D[1] == norm(y - z)^2",
            "D[n + 1] >= 0",
            "lem:step",
            "lem:telescope with r[t] = E[f(x[t])] - f(z), d[t] = D[t]",
        ],
        title="The mean regret of a step",
    )
paper.claim(
    "lem:average",
    "E[f(sum(x[t], t, 1, n)/n)] <= sum(E[f(x[t])], t, 1, n)/n",
    given="n integer; n >= 1; x random; x vector; f convex",
    title="The average is no worse than the iterates",
)
paper.claim(
    "thm:sgd",
    f"E[f(sum(x[t], t, 1, n)/n)] - f(z) <= {BOUND}",
    given=f"{METHOD}; f(x[t]) integrable for t in 1..n",
    by=["lem:regret", "lem:average"],
    at={
        "n": 16, "eta": 0.125, "B": 2, "y": "(1, 0)", "z": "(0, 0)", "f(u, v)": "(u^2 + v^2)/2",
        "noise[t]": "(Rademacher(), Uniform(-1, 1))", "g[t]": "x[t] + noise[t]",
    },
    title="The average of the iterates converges as 1/sqrt(n), at the best step",
)  # fmt: skip

paper.claim(
    "thm:composition",
    "P(sum(L[i], i, 1, k) > eps*sqrt(2*k*log(1/delta)) + k*eps*(exp(eps) - 1)) <= delta",
    given="k integer; k >= 1; eps > 0; 0 < delta < 1; L random; |L[i]| <= eps for i in 1..k; "
    "E[L[i] given L[1..i - 1]] <= eps*(exp(eps) - 1) for i in 1..k",
    # The losses of randomised response
    at={
        "k": 30, "eps": 0.1, "delta": 0.2,
        "truthful[i]": "Bernoulli(1/(1 + exp(-eps)))", "L[i]": "eps*(2*truthful[i] - 1)",
    },
    title="The privacy losses of k adaptive steps seldom add up to much",
)  # fmt: skip
