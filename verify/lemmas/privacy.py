"""Differential privacy of a pair of laws. Randomised response is the worst case of each bound."""

from verify.claims.paper import Paper
from verify.lemmas.divergences import LAWS, MOMENT

paper = Paper("Privacy")

# The mean of exp(s*loss) for randomised response, whose loss is eps or -eps.
RESPONSE = "(exp(eps)*exp({0}*eps) + exp(-{0}*eps))/(1 + exp(eps))"
CHORD = (
    "exp({0}*u)*(exp(eps) - exp(-eps)) "
    "<= (exp(eps) - exp(-u))*exp({0}*eps) + (exp(-u) - exp(-eps))*exp(-{0}*eps)"
)

paper.claim(
    "response-drift",
    "(exp(eps) - 1)/(exp(eps) + 1) <= eps/2",
    given="eps >= 0",
    title="The mean loss of randomised response, over eps",
)
paper.claim(
    "response-mgf",
    f"{RESPONSE.format('s')} <= exp(s*(s + 1)*eps^2/2)",
    given="s >= 0; eps >= 0; d = (exp(eps) - 1)/(exp(eps) + 1)",
    by=[
        "two-point-mgf with p = exp(eps)/(1 + exp(eps)), x = 2*s*eps",
        f"{RESPONSE.format('s')} <= exp(s*eps*d + s^2*eps^2/2)",
        "response-drift",
        "exp-increasing with x = s*eps*d + s^2*eps^2/2, y = s*(s + 1)*eps^2/2",
    ],
    title="The exponential mean of the loss of randomised response",
)
paper.claim(
    "negative-power-tangent",
    "exp(s*v) >= exp(s*u)*(1 + s - s*exp(u - v))",
    given="s >= 0",
    by=["exp-tangent with x = u - v", "exp-tangent with x = s*(v - u)"],
    title="A negative power lies above its tangents",
)
paper.claim(
    "power-chord",
    CHORD.format("s"),
    given="s >= 0; -eps <= u <= eps",
    by=["negative-power-tangent with v = eps", "negative-power-tangent with v = -eps"],
    title="A negative power lies below its chords",
)
RATIO = "if(X > 0, X*(Y/X)^(1 - a), 0)"
LINE = (
    "((exp(eps)*X - Y)*exp((a - 1)*eps) + (Y - exp(-eps)*X)*exp((1 - a)*eps))"
    "/(exp(eps) - exp(-eps))"
)
CLOSE = "a > 1; eps > 0; X >= 0; X <= exp(eps)*Y; Y <= exp(eps)*X"
paper.claim(
    "ratio-chord",
    f"X > 0 implies X*(Y/X)^(1 - a) <= {LINE}",
    given=CLOSE,
    by=["power-chord with s = a - 1, u = -log(Y/X)"],
    title="A power of a bounded ratio lies below its chord",
)
paper.claim(
    "bounded-ratio",
    f"E[{RATIO}] <= {RESPONSE.format('(a - 1)')}",
    given=f"X, Y random; {CLOSE}; E[X] == 1; E[Y] == 1",
    by=["ratio-chord with X = X, Y = Y", f"{RATIO} <= {LINE}", f"E[{RATIO}] <= E[{LINE}]"],
    title="The moments of a bounded ratio of densities",
)
PURE = f"{LAWS}; eps > 0; Renyi(p, q, inf) <= eps; Renyi(q, p, inf) <= eps"
paper.claim(
    "pure-moment",
    f"{MOMENT} <= {RESPONSE.format('(a - 1)')}",
    given=f"{PURE}; a > 1",
    by=["bounded-ratio with X = p, Y = q"],
    title="Randomised response has the largest Rényi divergences under pure privacy",
)
paper.claim(
    "pure-to-concentrated",
    "Renyi(p, q, a) <= a*eps^2/2",
    given=f"{PURE}; a > 1",
    by=["pure-moment", "response-mgf with s = a - 1", f"{MOMENT} <= exp((a - 1)*a*eps^2/2)"],
    title="From pure privacy to concentrated privacy",
)

# X and Y are the densities of one step, and U and V those of the steps before it.
NONNEGATIVE = "; ".join(f"{one} >= 0" for one in "XYUV")
AFTER = "E[max(X*U - t*Y*V, 0)]"
LIKELY, UNLIKELY = "max(c*U - t*V, 0)", "max(U - t*c*V, 0)"
paper.claim(
    "positive-part",
    "max(x, 0) <= a*max(u, 0) + b*max(v, 0) + z",
    given="a, b, z >= 0; x <= a*u + b*v + z",
    title="The positive part is sublinear",
)
paper.claim(
    "step-by-parts",
    f"{AFTER} <= E[A]*E[{LIKELY}] + E[B]*E[{UNLIKELY}] + E[Z]*E[U]",
    given="X, Y, A, B, Z, U, V random; joint(A, B, Z), joint(U, V) independent; "
    "A, B, Z, U, V, t >= 0; X == c*A + B + Z; Y >= A + c*B",
    by=[
        "positive-part with x = X*U - t*Y*V, a = A, u = c*U - t*V, b = B, v = U - t*c*V, z = Z*U",
        f"{AFTER} <= E[A*{LIKELY}] + E[B*{UNLIKELY}] + E[Z*U]",
    ],
    title="A step that is split into the two answers of randomised response, and a rest",
)
paper.claim(
    "largest-rest",
    "x*a + y*b + z <= delta + (1 - delta)*(a + b)/(1 + c)",
    given="c > 1; c*x + y + z == 1; x + c*y + w == 1; z <= delta; w <= delta; "
    "c*b <= a; c*a - b <= c^2 - 1",
    title="The worst step has the largest rest that is allowed",
)
PARTS = (
    "Z = max(X - c*Y, 0); W = max(Y - c*X, 0); "
    "A = (c*(X - Z) - (Y - W))/(c^2 - 1); B = (c*(Y - W) - (X - Z))/(c^2 - 1)"
)
paper.claim(
    "composition-step",
    f"{AFTER} <= delta + (1 - delta)*(E[{LIKELY}] + E[{UNLIKELY}])/(1 + c)",
    given=f"X, Y, U, V random; joint(X, Y), joint(U, V) independent; {NONNEGATIVE}; c > 1; t >= 0; "
    f"E[X] == 1; E[Y] == 1; E[U] == 1; {PARTS}; E[Z] <= delta; E[W] <= delta",
    by=[
        f"c*E[{UNLIKELY}] <= E[{LIKELY}]",
        f"c*E[{LIKELY}] - E[{UNLIKELY}] <= (c^2 - 1)*E[U]",
        "step-by-parts with A = A, B = B, Z = Z",
        f"largest-rest with x = E[A], y = E[B], z = E[Z], w = E[W], a = E[{LIKELY}], "
        f"b = E[{UNLIKELY}]",
    ],
    title="One more step is no worse than randomised response that leaks with chance delta",
)
paper.claim(
    "random-walk",
    "h[n](u) <= n*delta + exp(n*w - s*u)",
    given="n integer; n >= 0; h function; c > 0; h[0](v) <= exp(-s*v) for all v; "
    "h[m](v) <= delta + (c*h[m - 1](v - eps) + h[m - 1](v + eps))/(1 + c) for m in 1..n for all v; "
    "(c*exp(s*eps) + exp(-s*eps))/(1 + c) <= exp(w)",
    by=["h[m](v) <= m*delta + exp(m*w - s*v) for m in 0..n for all v"],
    title="Chernoff's method for a random walk that leaks with chance delta",
)
EXCESS = "E[max({} - exp({})*{}, 0)]"
LOWER, HIGHER = (EXCESS.format("U", one, "V") for one in ("v - eps", "v + eps"))
PRIVATE = "E[{0}] == 1; E[{1}] == 1; " + "; ".join(
    f"{EXCESS.format(one, 'eps', other)} <= delta"
    for one, other in (("{0}", "{1}"), ("{1}", "{0}"))
)
paper.claim(
    "composition-walk",
    f"{EXCESS.format('R', 'v', 'S')} <= delta + (exp(eps)*{LOWER} + {HIGHER})/(1 + exp(eps))",
    given=f"X, Y, U, V, R, S random; joint(X, Y), joint(U, V) independent; {NONNEGATIVE}; "
    f"R == X*U; S == Y*V; eps > 0; E[U] == 1; V integrable; {PRIVATE.format('X', 'Y')}",
    by=[
        "delta >= 0",
        f"{EXCESS.format('R', 'v', 'S')} == E[max(X*U - exp(v)*Y*V, 0)]",
        f"E[max(exp(eps)*U - exp(v)*V, 0)] == exp(eps)*{LOWER}",
        f"E[max(U - exp(v)*exp(eps)*V, 0)] == {HIGHER}",
        "composition-step with c = exp(eps), t = exp(v)",
        f"{LOWER} >= 0 and {HIGHER} >= 0",
    ],
    title="One more step moves the loss up or down by eps",
)
DRAWS = "n integer; n >= 0; X, Y random; joint(X[i], Y[i]) independent for i in 1..n; eps > 0; " + (
    "; ".join(
        f"{one} for i in 1..n"
        for one in ["X[i] >= 0", "Y[i] >= 0", *PRIVATE.format("X[i]", "Y[i]").split("; ")]
    )
)
FIRST, SECOND = "prod(X[i], i, 1, {})", "prod(Y[i], i, 1, {})"


def after(steps: str, loss: str) -> str:
    """The least delta that goes with this loss, after so many steps."""
    return EXCESS.format(FIRST.format(steps), loss, SECOND.format(steps))


RECURRENCE = (
    f"{after('m', 'v')} <= delta + "
    f"(exp(eps)*{after('m - 1', 'v - eps')} + {after('m - 1', 'v + eps')})/(1 + exp(eps))"
)
paper.claim(
    "composition-recurrence",
    RECURRENCE,
    given=f"{DRAWS}; m in 1..n",
    by=[
        f"E[{FIRST.format('m - 1')}] == 1",
        f"composition-walk with X = X[m], Y = Y[m], U = {FIRST.format('m - 1')}, "
        f"V = {SECOND.format('m - 1')}, R = {FIRST.format('m')}, S = {SECOND.format('m')}",
    ],
    title="The recurrence for the delta of a composition",
)
paper.claim(
    "empty-composition",
    "max(1 - exp(v), 0) <= exp(-s*v)",
    given="s >= 0",
    title="The delta of no steps",
)
paper.claim(
    "composition-of-densities",
    f"{after('n', 'u')} <= n*delta + exp(n*s*(s + 1)*eps^2/2 - s*u)",
    given=f"{DRAWS}; s >= 0",
    by=[
        f"{FIRST.format('m')} integrable for m in 0..n",
        f"{SECOND.format('m')} integrable for m in 0..n",
        "response-mgf with s = s",
        f"{after('0', 'v')} <= exp(-s*v) for all v",
        "composition-recurrence",
        f"{RECURRENCE} for m in 1..n for all v",
        f"random-walk with h[m](v) = {after('m', 'v')}, c = exp(eps), w = s*(s + 1)*eps^2/2",
    ],
    title="The composition of private steps, which need not be alike",
)
COMPOSED = "HockeyStick(Copies(p, n), Copies(q, n), {})"
APPROXIMATE = (
    f"{LAWS}; n integer; n >= 1; eps > 0; "
    "HockeyStick(p, q, eps) <= delta; HockeyStick(q, p, eps) <= delta"
)
paper.claim(
    "composition-tilted",
    f"{COMPOSED.format('u')} <= n*delta + exp(n*s*(s + 1)*eps^2/2 - s*u)",
    given=f"{APPROXIMATE}; s >= 0",
    by=["composition-of-densities with X[i] = p, Y[i] = q"],
    title="The composition of approximate privacy, at any rate",
)
paper.claim(
    "advanced-composition",
    f"{COMPOSED.format('u')} <= n*delta + exp(-t^2/(2*n))",
    given=f"{APPROXIMATE}; t >= 0; u >= eps*t + n*eps^2/2",
    by=["composition-tilted with s = t/(n*eps)"],
    title="Advanced composition",
)

paper.claim(
    "plain-step",
    "E[max(R - c*t*S, 0)] <= E[max(X - c*Y, 0)] + E[max(U - t*V, 0)]",
    given=f"X, Y, U, V, R, S random; joint(X, Y), joint(U, V) independent; {NONNEGATIVE}; "
    "R == X*U; S == Y*V; c, t >= 0; E[X] == 1; E[U] == 1; Z = max(X - c*Y, 0)",
    by=[
        "positive-part with x = R - c*t*S, a = X, u = max(U - t*V, 0), b = 0, v = 0, z = Z*U",
        "E[max(R - c*t*S, 0)] <= E[X*max(U - t*V, 0)] + E[Z*U]",
    ],
    title="The deltas of two steps add up",
)
ONE_SIDED = "n integer; n >= 0; X, Y random; joint(X[i], Y[i]) independent for i in 1..n; " + (
    "; ".join(
        f"{one} for i in 1..n"
        for one in ("X[i] >= 0", "Y[i] >= 0", "E[X[i]] == 1", "Y[i] integrable")
    )
)
PLAIN = f"E[max({FIRST} - c^({{}})*{SECOND}, 0)]"
BEFORE, NOW = (PLAIN.format(one, one, one) for one in ("m - 1", "m"))
STEP = "E[max(X[m] - c*Y[m], 0)]"
paper.claim(
    "plain-recurrence",
    f"{NOW} <= {STEP} + {BEFORE}",
    given=f"{ONE_SIDED}; c > 0; m in 1..n",
    by=[
        f"E[{FIRST.format('m - 1')}] == 1",
        "c^m == c*c^(m - 1)",
        f"plain-step with X = X[m], Y = Y[m], U = {FIRST.format('m - 1')}, t = c^(m - 1), "
        f"V = {SECOND.format('m - 1')}, R = {FIRST.format('m')}, S = {SECOND.format('m')}",
    ],
    title="The recurrence behind basic composition",
)
paper.claim(
    "running-total",
    "a[n] <= n*delta",
    given="n integer; n >= 0; a[0] <= 0; a[m] <= b[m] + a[m - 1] for m in 1..n; "
    "b[m] <= delta for m in 1..n",
    title="Bounded steps add up",
)
paper.claim(
    "plain-composition",
    f"E[max({FIRST.format('n')} - t*{SECOND.format('n')}, 0)] <= n*delta",
    given=f"{ONE_SIDED}; c > 0; t >= c^n; {STEP} <= delta for m in 1..n",
    by=[
        f"{FIRST.format('m')} integrable for m in 0..n",
        f"{SECOND.format('m')} integrable for m in 0..n",
        "plain-recurrence",
        f"{NOW} <= {STEP} + {BEFORE} for m in 1..n",
        f"{PLAIN.format('0', '0', '0')} <= 0",
        f"running-total with a[m] = {NOW}, b[m] = {STEP}",
        f"{SECOND.format('n')} >= 0",
        f"E[max({FIRST.format('n')} - t*{SECOND.format('n')}, 0)] <= {PLAIN.format('n', 'n', 'n')}",
    ],
    title="Basic composition of densities",
)
paper.claim(
    "basic-composition",
    f"{COMPOSED.format('u')} <= n*HockeyStick(p, q, eps)",
    given=f"{LAWS}; n integer; n >= 0; u >= n*eps",
    by=[
        "plain-composition with X[i] = p, Y[i] = q, c = exp(eps), t = exp(u), "
        "delta = HockeyStick(p, q, eps)"
    ],
    title="Basic composition",
)
paper.claim(
    "tv-of-copies",
    "TV(Copies(p, n), Copies(q, n)) <= n*TV(p, q)",
    given=f"{LAWS}; n integer; n >= 0",
    by=["plain-composition with X[i] = p, Y[i] = q, c = 1, t = 1, delta = TV(p, q)"],
    title="Total variation is subadditive",
)
