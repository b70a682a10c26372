"""The regret of Exp3, for any number of arms and rounds, and any losses that are fixed in advance.

Arm j loses l[t, j] in round t. The learner draws A[t] with the chances p[t], sees that arm's loss
alone, and estimates each loss by y[t, j]. S[t, j] adds up the estimates before round t.
"""

from verify import Paper

paper = Paper("The regret of Exp3")

ARMS = "k integer; k >= 1; eta > 0"
ROUNDS = f"{ARMS}; n integer; n >= 1; u in 1..k"
EACH = "for t in 1..n for j in 1..k"
WEIGHTS = (
    "W[t] = sum(exp(-eta*S[t, i]), i, 1, k); S[1, j] == 0 for j in 1..k; "
    f"p[t, j] == exp(-eta*S[t, j])/W[t] {EACH}; S[t + 1, j] == S[t, j] + y[t, j] {EACH}"
)

paper.claim(
    "lem:parabola",
    "p*exp(-eta*y) <= p - eta*p*y + eta^2*y/2",
    given="eta > 0; p >= 0; y >= 0; p*y <= 1",
    by=["exp(-eta*y) <= 1 - eta*y + (eta*y)^2/2"],
    title="What one arm's weight becomes",
)
paper.claim(
    "lem:potential",
    "log(V) <= log(W) - eta*sum(p[j]*y[j], j, 1, k) + eta^2*sum(y[j], j, 1, k)/2",
    given=f"{ARMS}; W > 0; V > 0; V == W*sum(p[j]*exp(-eta*y[j]), j, 1, k); "
    "sum(p[j], j, 1, k) == 1; (p[j] >= 0 and y[j] >= 0 and p[j]*y[j] <= 1) for j in 1..k",
    by=[
        "lem:parabola with p = p[j], y = y[j] for j in 1..k",
        "sum(p[j]*exp(-eta*y[j]), j, 1, k) "
        "<= 1 - eta*sum(p[j]*y[j], j, 1, k) + eta^2*sum(y[j], j, 1, k)/2",
        "log(V) - log(W) <= V/W - 1",
    ],
    title="The total weight falls with the learner's loss",
)
paper.claim(
    "lem:telescope",
    "sum(a[t], t, 1, n) - c <= d/eta + eta/2*sum(b[t], t, 1, n)",
    given="n integer; n >= 1; eta > 0; L[1] - L[n + 1] <= d + eta*c; "
    "L[t + 1] <= L[t] - eta*a[t] + eta^2*b[t]/2 for t in 1..n",
    by=["L[n + 1] <= L[1] - eta*sum(a[t], t, 1, n) + eta^2*sum(b[t], t, 1, n)/2"],
    title="The falls add up",
)
with paper.given(f"{ROUNDS}; {WEIGHTS}"):
    paper.claim(
        "lem:chances",
        "(p[t, j] > 0 for j in 1..k) and sum(p[t, j], j, 1, k) == 1",
        given="t in 1..n",
        title="The weights give a law",
    )
    paper.claim(
        "lem:update",
        "W[t + 1] == W[t]*sum(p[t, j]*exp(-eta*y[t, j]), j, 1, k)",
        given="t in 1..n",
        by=["exp(-eta*S[t + 1, j]) == W[t]*p[t, j]*exp(-eta*y[t, j]) for j in 1..k"],
        title="The total weight after a round",
    )
    paper.claim(
        "lem:best-arm",
        "log(W[1]) - log(W[n + 1]) <= log(k) + eta*sum(y[t, u], t, 1, n)",
        by=[
            "W[1] == k",
            "S[n + 1, u] == sum(y[t, u], t, 1, n)",
            "exp(-eta*S[n + 1, u]) <= W[n + 1]",
        ],
        title="The total weight is at least that of one arm",
    )
    paper.claim(
        "lem:hedge",
        "sum(sum(p[t, j]*y[t, j], j, 1, k), t, 1, n) - sum(y[t, u], t, 1, n) "
        "<= log(k)/eta + eta/2*sum(sum(y[t, j], j, 1, k), t, 1, n)",
        given=f"y[t, j] >= 0 {EACH}; p[t, j]*y[t, j] <= 1 {EACH}",
        by=[
            "W[t] > 0 for t in 1..n + 1",
            "lem:chances with t = t for t in 1..n",
            "lem:update with t = t for t in 1..n",
            "lem:potential with W = W[t], V = W[t + 1], p[j] = p[t, j], y[j] = y[t, j] "
            "for t in 1..n",
            "lem:best-arm with u = u",
            "lem:telescope with L[t] = log(W[t]), a[t] = sum(p[t, j]*y[t, j], j, 1, k), "
            "b[t] = sum(y[t, j], j, 1, k), c = sum(y[t, u], t, 1, n), d = log(k)",
        ],
        title="Exponential weights against the estimates, whatever they are",
    )

DRAWN = "A random; A in 1..k; Q, H random; Q > 0; Q determined by H; P(A == j given H) == Q"
with paper.given(f"j, k integer; {DRAWN}; Y random; Y == ind(A == j)*c/Q"):
    paper.claim(
        "lem:finite",
        "Y integrable",
        by=["ind(A == j)/Q integrable"],
        title="An estimate has a mean",
    )
    paper.claim(
        "lem:unbiased",
        "E[Y] == c",
        by=["ind(A == j)/Q integrable", "E[ind(A == j)/Q] == 1"],
        title="An estimate is unbiased",
    )

EXP3 = (
    f"{ROUNDS}; 0 <= l[t, j] <= 1 {EACH}; A[t] ~ Categorical(p[t], k) for t in 1..n; "
    f"p, y, S random; {WEIGHTS}; y[t, j] == ind(A[t] == j)*l[t, j]/p[t, j] {EACH}"
)
ESTIMATE = (
    "j = j, A = A[t], Q = p[t, j], H = joint(A[1..t - 1], p[t, 1..k]), Y = y[t, j], c = l[t, j]"
)
CHANCES = "lem:chances with t = t, S = S for t in 1..n"
REGRET = "E[sum(l[t, A[t]], t, 1, n)] - sum(l[t, u], t, 1, n)"
paper.claim(
    "lem:played",
    "sum(p[j]*y[j], j, 1, k) == l[a] and (0 <= y[j] and p[j]*y[j] <= 1 for j in 1..k)",
    given="k integer; a in 1..k; "
    "(p[j] > 0 and 0 <= l[j] <= 1 and y[j] == ind(a == j)*l[j]/p[j]) for j in 1..k",
    by=["p[j]*y[j] == ind(a == j)*l[j] for j in 1..k"],
    title="Under the learner's own chances, the estimates average to its loss",
)
paper.claim(
    "lem:path",
    "sum(l[t, A[t]], t, 1, n) - sum(y[t, u], t, 1, n) "
    "<= log(k)/eta + eta/2*sum(sum(y[t, j], j, 1, k), t, 1, n)",
    given=f"{ROUNDS}; {WEIGHTS}; A integer; 1 <= A[t] <= k for t in 1..n; "
    f"0 <= l[t, j] <= 1 {EACH}; y[t, j] == ind(A[t] == j)*l[t, j]/p[t, j] {EACH}",
    by=[
        f"p[t, j] > 0 {EACH}",
        "lem:played with a = A[t], p[j] = p[t, j], y[j] = y[t, j], l[j] = l[t, j] for t in 1..n",
        "sum(sum(p[t, j]*y[t, j], j, 1, k), t, 1, n) == sum(l[t, A[t]], t, 1, n)",
        "lem:hedge with u = u",
    ],
    title="The regret against the estimates, whichever arms are drawn",
)
paper.claim(
    "lem:average",
    "E[R] - sum(l[t, u], t, 1, n) <= d + eta*n*k/2",
    given=f"{ROUNDS}; R, y random; l[t, j] <= 1 {EACH}; E[y[t, j]] == l[t, j] {EACH}; "
    "R - sum(y[t, u], t, 1, n) <= d + eta/2*sum(sum(y[t, j], j, 1, k), t, 1, n)",
    by=[
        "E[R] - sum(E[y[t, u]], t, 1, n) <= d + eta/2*sum(sum(E[y[t, j]], j, 1, k), t, 1, n)",
        f"E[y[t, j]] <= 1 {EACH}",
        "sum(E[y[t, j]], j, 1, k) <= k for t in 1..n",
        "sum(E[y[t, u]], t, 1, n) == sum(l[t, u], t, 1, n)",
        "sum(sum(E[y[t, j]], j, 1, k), t, 1, n) <= n*k",
    ],
    title="The mean of that bound",
)
paper.claim(
    "thm:regret",
    f"{REGRET} <= log(k)/eta + eta*n*k/2",
    given=EXP3,
    by=[
        CHANCES,
        f"lem:finite with {ESTIMATE} {EACH}",
        f"lem:unbiased with {ESTIMATE} {EACH}",
        "lem:path with A = A",
        "lem:average with R = sum(l[t, A[t]], t, 1, n), d = log(k)/eta",
    ],
    at={"n": 6, "k": 2, "u": 1, "eta": 0.5, "l[t, j]": "ind(j > 1)"},
    draws=2048,
    title="The regret against any arm u, at any rate",
)
paper.claim(
    "cor:tuned",
    f"{REGRET} <= sqrt(2*n*k*log(k))",
    given=f"{EXP3}; eta == sqrt(2*log(k)/(n*k))",
    by=[CHANCES, "log(k)/eta + eta*n*k/2 == sqrt(2*n*k*log(k))", "thm:regret with u = u"],
    title="The regret at the best rate",
)
