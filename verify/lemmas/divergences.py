"""Arbitrary laws: the ranges of the divergences, and the inequalities between them.

Each tangent is linear in means of the densities, so it is proved at each point. The lemma after it
takes the tangent that is best.
"""

from verify.claims.paper import Paper

paper = Paper("Divergences")

LAWS = "p, q law"
THREE = "p, q, r law"
MOMENT = "exp((a - 1)*Renyi(p, q, a))"

for name, statement, title in [
    ("kl-range", "KL(p, q) >= 0", "Gibbs' inequality"),
    ("tv-range", "0 <= TV(p, q) <= 1", "The range of total variation"),
    ("hellinger-range", "0 <= Hellinger2(p, q) <= 1", "The range of Hellinger's distance"),
    ("chi-square-range", "Chi2(p, q) >= 0", "Chi-square is not negative"),
    ("hockey-stick-range", "0 <= HockeyStick(p, q, eps) <= 1", "The range of the hockey stick"),
    ("max-divergence-range", "Renyi(p, q, inf) >= 0", "The largest log ratio is not negative"),
    ("tv-symmetric", "TV(p, q) == TV(q, p)", "Total variation is symmetric"),
    ("hellinger-symmetric", "Hellinger2(p, q) == Hellinger2(q, p)", "So is Hellinger's distance"),
    ("hellinger-below-tv", "Hellinger2(p, q) <= TV(p, q)", "Le Cam's lower inequality"),
    ("kl-below-max", "KL(p, q) <= Renyi(p, q, inf)", "KL is at most the largest log ratio"),
]:
    paper.claim(name, statement, given=LAWS, title=title)

paper.claim(
    "renyi-range",
    "Renyi(p, q, a) >= 0",
    given=f"{LAWS}; a > 0; a != 1",
    by=["(a - 1)*" + MOMENT + " >= a - 1"],
    title="Rényi's divergence is not negative",
)
paper.claim(
    "tv-triangle",
    "TV(p, q) <= TV(p, r) + TV(r, q)",
    given=THREE,
    title="The triangle inequality",
)

paper.claim(
    "hockey-stick-triangle",
    "HockeyStick(p, r, c) <= HockeyStick(p, q, a) + exp(a)*HockeyStick(q, r, b)",
    given=f"{THREE}; a + b <= c",
    title="The triangle inequality behind group privacy",
)

paper.claim(
    "pinsker-tangent",
    "KL(p, q) >= 4*t*TV(p, q) - 2*t^2",
    given=LAWS,
    title="A tangent to Pinsker's inequality",
)
paper.claim(
    "pinsker",
    "TV(p, q) <= sqrt(KL(p, q)/2)",
    given=LAWS,
    by=["pinsker-tangent with t = TV(p, q)"],
    title="Pinsker's inequality",
)
paper.claim(
    "le-cam-tangent",
    "2*u*v*(1 - Hellinger2(p, q)) <= u^2*(1 - TV(p, q)) + v^2*(1 + TV(p, q))",
    given=f"{LAWS}; u >= 0; v >= 0",
    title="A tangent to Le Cam's inequality",
)
paper.claim(
    "le-cam",
    "TV(p, q)^2 <= 1 - (1 - Hellinger2(p, q))^2",
    given=LAWS,
    by=["le-cam-tangent with u = 1 + TV(p, q), v = 1 - Hellinger2(p, q)"],
    title="Le Cam's inequality",
)
paper.claim(
    "affinity-tangent",
    "1 - Hellinger2(p, q) >= exp(-t/2)*(1 - (KL(p, q) - t)/2)",
    given=LAWS,
    title="A tangent to the bound on the affinity",
)
paper.claim(
    "hellinger-below-kl",
    "1 - Hellinger2(p, q) >= exp(-KL(p, q)/2)",
    given=LAWS,
    by=["affinity-tangent with t = KL(p, q)"],
    title="KL bounds the affinity",
)
paper.claim(
    "bretagnolle-huber",
    "TV(p, q)^2 <= 1 - exp(-KL(p, q))",
    given=LAWS,
    by=["0 <= Hellinger2(p, q)", "le-cam", "hellinger-below-kl"],
    title="The Bretagnolle-Huber inequality",
)
paper.claim(
    "chi-square-tangent",
    "1 + Chi2(p, q) >= exp(t)*(1 + KL(p, q) - t)",
    given=LAWS,
    title="A tangent to the bound on KL by chi-square",
)
paper.claim(
    "kl-below-chi-square",
    "KL(p, q) <= log(1 + Chi2(p, q))",
    given=LAWS,
    by=["chi-square-tangent with t = KL(p, q)"],
    title="Chi-square bounds KL",
)
paper.claim(
    "tv-chi-square-tangent",
    "Chi2(p, q) >= 4*t*TV(p, q) - t^2",
    given=LAWS,
    title="A tangent to the bound on total variation by chi-square",
)
paper.claim(
    "tv-below-chi-square",
    "4*TV(p, q)^2 <= Chi2(p, q)",
    given=LAWS,
    by=["tv-chi-square-tangent with t = 2*TV(p, q)"],
    title="Chi-square bounds total variation",
)

paper.claim(
    "renyi-kl-tangent",
    f"{MOMENT} >= exp((a - 1)*t)*(1 + (a - 1)*(KL(p, q) - t))",
    given=f"{LAWS}; a > 0; a != 1",
    title="A tangent to the comparison of Rényi's divergence with KL",
)
paper.claim(
    "kl-below-renyi",
    "KL(p, q) <= Renyi(p, q, a)",
    given=f"{LAWS}; a > 1",
    by=["renyi-kl-tangent with t = KL(p, q)"],
    title="KL is at most Rényi's divergence of an order above 1",
)
paper.claim(
    "renyi-below-kl",
    "Renyi(p, q, a) <= KL(p, q)",
    given=f"{LAWS}; 0 < a < 1",
    by=["renyi-kl-tangent with t = KL(p, q)"],
    title="KL is at least Rényi's divergence of an order below 1",
)
paper.claim(
    "renyi-max-moment",
    f"(a - 1)*{MOMENT} <= (a - 1)*exp((a - 1)*t)",
    given=f"{LAWS}; a > 0; a != 1; Renyi(p, q, inf) <= t",
    by=[f"a > 1 implies {MOMENT} <= exp((a - 1)*t)", f"a < 1 implies {MOMENT} >= exp((a - 1)*t)"],
    title="A bound on the log ratio bounds its exponential moments",
)
paper.claim(
    "renyi-below-max",
    "Renyi(p, q, a) <= Renyi(p, q, inf)",
    given=f"{LAWS}; a > 0; a != 1",
    by=["renyi-max-moment with t = Renyi(p, q, inf)"],
    title="Rényi's divergence is at most the largest log ratio",
)
paper.claim(
    "renyi-order-tangent",
    f"(exp((1 - a)*t)*{MOMENT} - 1)/(a - 1) "
    "<= (exp((1 - b)*t)*exp((b - 1)*Renyi(p, q, b)) - 1)/(b - 1)",
    given=f"{LAWS}; 0 < a < b; a != 1; b != 1",
    by=["(exp((a - 1)*(u - t)) - 1)/(a - 1) <= (exp((b - 1)*(u - t)) - 1)/(b - 1) for all u"],
    title="A tangent to the comparison of two orders",
)
paper.claim(
    "renyi-monotone",
    "Renyi(p, q, a) <= Renyi(p, q, b)",
    given=f"{LAWS}; 0 < a < b; a != 1; b != 1",
    by=[
        "renyi-order-tangent with t = Renyi(p, q, a)",
        "exp((1 - a)*Renyi(p, q, a))*exp((a - 1)*Renyi(p, q, a)) == 1",
        "(exp((b - 1)*(Renyi(p, q, b) - Renyi(p, q, a))) - 1)/(b - 1) >= 0",
    ],
    title="Rényi's divergence grows with its order",
)
paper.claim(
    "renyi-to-approximate",
    "HockeyStick(p, q, eps) <= exp((a - 1)*(Renyi(p, q, a) - eps))",
    given=f"{LAWS}; a > 1",
    by=[f"HockeyStick(p, q, eps) <= exp((1 - a)*eps)*{MOMENT}"],
    title="From Rényi privacy to approximate privacy",
)
paper.claim(
    "renyi-chi-square",
    "Renyi(p, q, 2) == log(1 + Chi2(p, q))",
    given=LAWS,
    by=["exp(Renyi(p, q, 2)) == 1 + Chi2(p, q)"],
    title="Rényi's divergence of order 2",
)
paper.claim(
    "renyi-hellinger",
    "exp(-Renyi(p, q, 1/2)/2) == 1 - Hellinger2(p, q)",
    given=LAWS,
    title="Rényi's divergence of order 1/2",
)
paper.claim(
    "pure-to-approximate",
    "HockeyStick(p, q, eps) == 0",
    given=f"{LAWS}; Renyi(p, q, inf) <= eps",
    title="From pure privacy to approximate privacy",
)


def part(p: str, q: str) -> str:
    """What two densities add to KL at a point."""
    return f"if({p} > 0, {p}*log({p}/{q}), 0)"


MIXED = (
    "0 <= w <= 1; X, Y, U, V >= 0; Y > 0 or X == 0; V > 0 or U == 0; B > 0 or A == 0; "
    "A == w*X + (1 - w)*U; B == w*Y + (1 - w)*V"
)
AVERAGE = f"w*{part('X', 'Y')} + (1 - w)*{part('U', 'V')}"
TANGENT = f"A*(1 + log(t)) - t*B <= {AVERAGE}"
paper.claim(
    "kl-tangent",
    f"{part('x', 'y')} >= x*(1 + log(t)) - t*y",
    given="x, y >= 0; y > 0 or x == 0; t > 0",
    title="A tangent to the integrand of KL",
)
paper.claim(
    "mixed-tangents",
    "A*s - t*B <= w*x + (1 - w)*u",
    given="0 <= w <= 1; A == w*X + (1 - w)*U; B == w*Y + (1 - w)*V; x >= X*s - t*Y; u >= U*s - t*V",
    title="A mixture of two bounds by one tangent",
)
paper.claim(
    "log-sum-tangent",
    TANGENT,
    given=f"{MIXED}; t > 0",
    by=[
        "kl-tangent with x = X, y = Y",
        "kl-tangent with x = U, y = V",
        f"mixed-tangents with s = 1 + log(t), x = {part('X', 'Y')}, u = {part('U', 'V')}",
    ],
    title="A tangent to the log-sum inequality",
)
paper.claim(
    "best-tangent",
    f"{part('A', 'B')} <= z",
    given="A, B >= 0; B > 0 or A == 0; A*(1 + log(t)) - t*B <= z for all t > 0",
    by=[
        "A > 0 implies A*log(A/B) <= z",
        "z < 0 implies A*(1 + log(-z/(B + 1))) + z/(B + 1)*B <= z",
        "A == 0 implies 0 <= z",
    ],
    title="The integrand of KL is the largest of its tangents",
)
paper.claim(
    "log-sum",
    f"{part('A', 'B')} <= {AVERAGE}",
    given=MIXED,
    by=["log-sum-tangent", f"{TANGENT} for all t > 0", f"best-tangent with z = {AVERAGE}"],
    title="The log-sum inequality for two terms",
)
paper.claim(
    "mean-log-sum",
    f"E[{part('A', 'B')}] <= w*E[{part('X', 'Y')}] + (1 - w)*E[{part('U', 'V')}]",
    given=f"A, B, X, Y, U, V random; {MIXED}",
    by=["log-sum with A = A, B = B, X = X, Y = Y, U = U, V = V"],
    title="The log-sum inequality, averaged",
)
paper.claim(
    "kl-convex",
    "KL(Mixture(w, p, r), Mixture(w, q, s)) <= w*KL(p, q) + (1 - w)*KL(r, s)",
    given="p, q, r, s law; 0 <= w <= 1",
    by=["mean-log-sum with X = p, Y = q, U = r, V = s, A = Mixture(w, p, r), B = Mixture(w, q, s)"],
    title="KL is jointly convex",
)
