"""Theorem 5 (B.4), the analysis of Epoch-GD that the paper cites, for a bounded oracle.

z is the minimiser. An epoch takes L steps of size s from x[1], and stays within r of it. g[t] is
the noisy gradient at x[t].
"""

from . import paper

paper.define("clip(y, low, high) = min(max(y, low), high)")

FUNCTION = "W > 0; 0 <= z <= 1; f convex; 0 <= v <= 1 implies |grad(f, v)| <= W for all v"
GROWTH = "kappa > 1; lam > 0; 0 <= v <= 1 implies f(v) - f(z) >= lam*|v - z|^kappa for all v"
STEPS = (
    "L integer; L >= 1; s > 0; r > 0;"
    " x[t + 1] == clip(x[t] - s*g[t], max(0, x[1] - r), min(1, x[1] + r)) for t in 1..L"
)
PATH = f"{STEPS}; 0 <= x[1] <= 1; W > 0; 0 <= z <= 1; |g[t]| <= W for t in 1..L"
EPOCH = (
    f"{STEPS}; x, g random; 0 <= x[1] <= 1; {FUNCTION}; |g[t]| <= W for t in 1..L;"
    " E[g[t] given x[1..t], g[1..t - 1]] == grad(f, x[t]) for t in 1..L"
)
BALANCED = "T1 >= 36; 2*L*(s*W)^2 == T1*r^2"
MEAN = "sum(x[t], t, 1, L)/L"
GAP = f"f({MEAN}) - f(z)"
NOISE = "sum((x[t] - z)*(grad(f, x[t]) - g[t]), t, 1, L)"
NEAR = "ind(|x[1] - z| <= r)"
ONE = "One epoch of Algorithm 2"

paper.claim(
    "sco.epoch.step",
    "g*(x - z) <= ((x - z)^2 - (y - z)^2)/(2*s) + s*W^2/2",
    given="low <= z <= high; s > 0; |g| <= W; y == clip(x - s*g, low, high)",
    by=["(y - z)^2 <= (x - s*g - z)^2", "g^2 <= W^2"],
    title="A projected step pays for its regret with progress towards z",
    where=ONE,
)

paper.claim(
    "sco.epoch.regret",
    "sum(g[t]*(x[t] - z), t, 1, L) <= r^2/(2*s) + L*s*W^2/2",
    given=f"{PATH}; |x[1] - z| <= r",
    by=[
        "sco.epoch.step with g = g[t], x = x[t], y = x[t + 1], low = max(0, x[1] - r),"
        " high = min(1, x[1] + r) for t in 1..L",
        "sum(g[t]*(x[t] - z), t, 1, L) <= ((x[1] - z)^2 - (x[L + 1] - z)^2)/(2*s) + L*s*W^2/2",
        "(x[1] - z)^2 <= r^2",
    ],
    title="The progress telescopes, if the epoch starts within r of z",
    where=ONE,
)

paper.claim(
    "sco.epoch.average",
    f"L*({GAP}) <= sum(grad(f, x[t])*(x[t] - z), t, 1, L)",
    given="L integer; L >= 1; f convex",
    by=[
        f"f({MEAN}) <= sum(f(x[t]), t, 1, L)/L",
        "sum(f(x[t]) - f(z), t, 1, L) <= sum(grad(f, x[t])*(x[t] - z), t, 1, L)",
    ],
    title="By convexity, the mean iterate's error is at most the mean regret",
    where=ONE,
)

paper.claim(
    "sco.epoch.path",
    f"|x[1] - z| <= r implies L*({GAP}) <= {NOISE} + 19/36*L*s*W^2",
    given=f"{PATH}; f convex; {BALANCED}",
    by=[
        "sco.epoch.regret with r = r, g = g, x = x, z = z",
        "sco.epoch.average with L = L, x = x, z = z",
        "r^2/(2*s) <= L*s*W^2/36",
    ],
    title="But for the noise, the error is at most 19/36 of sW²",
    where=ONE,
)

paper.claim(
    "sco.epoch.near",
    "0 <= x[t] <= 1 and |x[t] - x[1]| <= r for t in 1..L",
    given=f"{STEPS}; x, g random; 0 <= x[1] <= 1",
    title="The iterates stay in [0, 1], and within r of the first",
    where=ONE,
)

paper.claim(
    "sco.epoch.martingale",
    "P(sum(u[t]*(m[t] - g[t]), t, 1, L) >= c) <= exp(-c^2/(2*L*(2*W*B)^2))",
    given="L integer; L >= 1; W, B > 0; c >= 0; u, m, g, H random; |u[t]| <= B for t in 1..L;"
    " |g[t]| <= W for t in 1..L; |m[t]| <= W for t in 1..L;"
    " E[g[t] given H[t]] == m[t] for t in 1..L;"
    " u[i] determined by H[t] for t in 1..L for i in 1..t;"
    " m[i] determined by H[t] for t in 1..L for i in 1..t;"
    " g[i] determined by H[t] for t in 1..L for i in 1..t - 1",
    by=[
        "-2*W*B <= u[t]*(m[t] - g[t]) <= 2*W*B for t in 1..L",
        "E[u[t]*(m[t] - g[t]) given H[t]] <= 0 for t in 1..L",
        "azuma with X[i] = u[i]*(m[i] - g[i]), m = 1, n = L, a[i] = -2*W*B, b[i] = 2*W*B,"
        " u[i] = 0, t = c, v = L*(4*W*B)^2",
    ],
    title="Azuma's inequality for bounded noise, with weights that the past decides",
    where=ONE,
)

paper.claim(
    "sco.epoch.noise",
    f"P({NEAR}*{NOISE} >= c) <= exp(-c^2/(2*L*(4*W*r)^2))",
    given=f"{EPOCH}; c >= 0",
    by=[
        "sco.epoch.near with L = L",
        f"|{NEAR}*(x[t] - z)| <= 2*r for t in 1..L",
        "|grad(f, x[t])| <= W for t in 1..L",
        f"sco.epoch.martingale with u[t] = {NEAR}*(x[t] - z), m[t] = grad(f, x[t]),"
        " H[t] = joint(x[1..t], g[1..t - 1]), B = 2*r",
    ],
    title="The noise seldom adds up to much",
    where=ONE,
)

paper.claim(
    "sco.epoch.failure",
    "P(A <= r and G > b) <= P(ind(A <= r)*N >= 17/36*L*b)",
    given="A, G, N random; L > 0; A <= r implies L*G <= N + 19/36*L*b",
    title="An epoch that starts well fails only by its noise",
    where=ONE,
)

paper.claim(
    "sco.epoch",
    f"P(|x[1] - z| <= r and {GAP} > s*W^2) <= exp(-T1/288)",
    given=f"{EPOCH}; {BALANCED}",
    by=[
        "sco.epoch.path with x = x, g = g",
        f"sco.epoch.failure with A = |x[1] - z|, G = {GAP}, N = {NOISE}, b = s*W^2",
        "sco.epoch.noise with c = 17/36*L*s*W^2",
        "exp-increasing with x = -(17/36*L*s*W^2)^2/(2*L*(4*W*r)^2), y = -T1/288",
    ],
    title="One epoch's bound, with high probability",
    where=ONE,
)

paper.claim(
    "sco.epoch.radius",
    "P(D <= lam*r^kappa and G > b) <= P(A <= r and G > b) and P(A > r) <= P(D > lam*r^kappa)",
    given="kappa > 1; lam > 0; r > 0; A, D, G random; A >= 0; D >= lam*A^kappa",
    by=["A > r implies D > lam*r^kappa"],
    title="A function error of λr^κ allows a point error of r",
    where=ONE,
)

paper.claim(
    "sco.epoch.progress",
    f"P(f(x[1]) - f(z) <= lam*r^kappa and {GAP} > s*W^2) <= exp(-T1/288)",
    given=f"{EPOCH}; {BALANCED}; {GROWTH}",
    by=[
        "f(x[1]) - f(z) >= lam*|x[1] - z|^kappa",
        f"sco.epoch.radius with A = |x[1] - z|, D = f(x[1]) - f(z), G = {GAP}, b = s*W^2",
        "sco.epoch with L = L",
    ],
    title="The same, from one function error to the next",
    where=ONE,
)

paper.claim(
    "sco.epoch.inside",
    f"0 <= x[1] <= 1 implies 0 <= {MEAN} <= 1",
    given=STEPS,
    by=[
        "0 <= x[1] <= 1 implies (0 <= x[t] <= 1 for t in 1..L)",
        "0 <= x[1] <= 1 implies 0 <= sum(x[t], t, 1, L) <= L",
    ],
    title="The next epoch starts in [0, 1]",
    where=ONE,
)


def epochs(step: str, radius: str) -> str:
    """N epochs of Algorithm 2 from x1, of which epoch n has L[n] steps."""
    return (
        "x, g random; 0 <= x1 <= 1; x[1, 1] == x1;"
        f" x[n, t + 1] == clip(x[n, t] - {step}*g[n, t], max(0, x[n, 1] - {radius}),"
        f" min(1, x[n, 1] + {radius})) for n in 1..N for t in 1..L[n];"
        " x[n + 1, 1] == sum(x[n, t], t, 1, L[n])/L[n] for n in 1..N"
    )


ORACLE = (
    "|g[n, t]| <= W for n in 1..N for t in 1..L[n];"
    " E[g[n, t] given x[n, 1..t], g[n, 1..t - 1]] == grad(f, x[n, t])"
    " for n in 1..N for t in 1..L[n]"
)
ANY_SCHEDULE = (
    "N, L integer; N >= 0; L[n] >= 1 for n in 1..N; s[n] > 0 for n in 1..N;"
    f" r[n] > 0 for n in 1..N + 1; {epochs('s[n]', 'r[n]')}"
)
EACH = "x[t] = x[n, t], g[t] = g[n, t], L = L[n], s = s[n], r = r[n] for n in 1..N"
OUTPUT = "x[N + 1, 1]"
ALL = "The epochs of Algorithm 2"

paper.claim(
    "sco.epochs.inside",
    "0 <= x[n, 1] <= 1 for n in 1..N + 1",
    given=ANY_SCHEDULE,
    by=[f"sco.epoch.inside with {EACH}"],
    title="Every epoch starts in [0, 1]",
    where=ALL,
)

paper.claim(
    "sco.epochs.first.sizes",
    "gap <= lam*r^kappa",
    given="kappa > 1; lam > 0; r > 0; d >= 0; lam*d^kappa <= gap <= W*d; W <= lam*r^(kappa - 1)",
    by=["d > 0 implies d^(kappa - 1) <= r^(kappa - 1)", "d <= r"],
    title="An error that grows as λd^κ with a slope of at most W cannot be large",
    where=ALL,
)

paper.claim(
    "sco.epochs.first",
    "f(x1) - f(z) <= lam*r^kappa",
    given=f"{FUNCTION}; {GROWTH}; 0 <= x1 <= 1; r > 0; W <= lam*r^(kappa - 1)",
    by=[
        "f(x1) - f(z) <= W*|x1 - z|",
        "sco.epochs.first.sizes with gap = f(x1) - f(z), d = |x1 - z|",
    ],
    title="The first epoch starts well from any point",
    where=ALL,
)

paper.claim(
    "sco.epochs.union",
    "P(D[N + 1] > b[N + 1]) <= N*p",
    given="N integer; N >= 0; D random; D[1] <= b[1];"
    " P(D[n] <= b[n] and D[n + 1] > b[n + 1]) <= p for n in 1..N",
    by=[
        "P(D[n + 1] > b[n + 1]) <= P(D[n] > b[n]) + P(D[n] <= b[n] and D[n + 1] > b[n + 1])"
        " for n in 1..N",
        "P(D[1] > b[1]) == 0",
        "P(D[n + 1] > b[n + 1]) <= n*p for n in 0..N",
    ],
    title="By induction, the chances of a first failure add up",
    where=ALL,
)

paper.claim(
    "sco.epochs.link",
    "P(D <= a and f(Y) - f(z) > b) <= P(D <= a and f(M) - f(z) > c)",
    given="D, M, Y random; f function; Y == M; b == c",
    title="One epoch's end is the next one's start",
    where=ALL,
)

SCHEDULE = (
    f"{ANY_SCHEDULE}; {FUNCTION}; {GROWTH}; {ORACLE}; T1 >= 36; W <= lam*r[1]^(kappa - 1);"
    " 2*L[n]*(s[n]*W)^2 == T1*r[n]^2 for n in 1..N; lam*r[n + 1]^kappa == s[n]*W^2 for n in 1..N"
)

paper.claim(
    "sco.epochs.function-error",
    f"P(f({OUTPUT}) - f(z) > lam*r[N + 1]^kappa) <= N*exp(-T1/288)",
    given=SCHEDULE,
    by=[
        "sco.epochs.inside with N = N",
        "sco.epochs.first with r = r[1]",
        "f(x[1, 1]) - f(z) <= lam*r[1]^kappa",
        f"sco.epoch.progress with {EACH}",
        "sco.epochs.link with D = f(x[n, 1]) - f(z), a = lam*r[n]^kappa, Y = x[n + 1, 1],"
        " M = sum(x[n, t], t, 1, L[n])/L[n], b = lam*r[n + 1]^kappa, c = s[n]*W^2 for n in 1..N",
        "sco.epochs.union with D[n] = f(x[n, 1]) - f(z), b[n] = lam*r[n]^kappa, p = exp(-T1/288)",
    ],
    title="Epoch-GD's function error, for any schedule that is balanced",
    where=ALL,
)

paper.claim(
    "sco.epochs.point-error",
    f"P(|{OUTPUT} - z| > r[N + 1]) <= N*exp(-T1/288)",
    given=SCHEDULE,
    by=[
        "sco.epochs.inside with N = N",
        f"f({OUTPUT}) - f(z) >= lam*|{OUTPUT} - z|^kappa",
        f"sco.epoch.radius with A = |{OUTPUT} - z|, D = f({OUTPUT}) - f(z), r = r[N + 1],"
        f" G = {OUTPUT}, b = 0",
        "sco.epochs.function-error with N = N",
    ],
    title="Its point error",
    where=ALL,
)
