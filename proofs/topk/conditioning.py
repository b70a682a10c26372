"""The step from Lemmas 4.3 and 4.4 to Theorem 2.2: hold the noise of the pivot j at u.

Each other item is then below the pivot independently. The pivot counts as included with chance 1,
so Lemma 4.4 applies at k on all m items, and not at k - 1.
"""

from . import cdf_ratio, close_vectors, paper  # noqa: F401
from .algorithm import NEIGHBOURS, NOISE, NOISY
from .pivot import FAMILY, WHERE, cut, in_family

TARGET = """m >= 2; 0 < eps <= 0.2; 0 < delta <= 0.05;
    lambda >= approx_scale(s, k, m, eps, delta)"""
LARGE_K = "k >= 3.9^2*log(m/delta)"
TAU = "eps/(1.95*sqrt(k*log(m/delta)))"


def included(x: str, u: str = "u") -> str:
    """1 if item i is in the cut at j, when the noise of j is u."""
    return f"if(i == j, 1, ind({x}[i] + V[i] <= {x}[j] + {u}))"


def chance(x: str) -> str:
    return f"if(i == j, 1, G(({x}[j] + u - {x}[i])/lambda))"


def is_close(first: str, second: str) -> str:
    return f"P({in_family(first)}) <= exp(eps)*P({in_family(second)}) + delta/m"


paper.claim(
    "topk.approx.factor",
    "2*a*exp(a) <= eps/(1.95*r)",
    given="0 < eps <= 0.2; r >= 14; s > 0; lambda >= 8*s*r/eps; 0 <= a <= 2*s/lambda",
    by=["a <= eps/(4*r)", "a <= 0.004", "exp(a) <= 1.005"],
    title="A move of 2s/λ is within Lemma 4.4's τ",
    where=WHERE,
    note="r is √(k log(m/δ)).",
)

paper.claim(
    "topk.approx.root",
    "sqrt(k*log(m/delta)) >= 14",
    given=f"m >= 2; 0 < delta <= 0.05; {LARGE_K}",
    by=["log(m/delta) >= 3.6", "k*log(m/delta) >= 196"],
    title="√(k log(m/δ)) is at least 14",
    where=WHERE,
)

paper.claim(
    "topk.approx.close",
    "|G(w) - G(z)| <= eps/(1.95*r)*G(z)*(1 - G(z))",
    given="0 < eps <= 0.2; r >= 14; s > 0; lambda >= 8*s*r/eps; |w - z| <= 2*s/lambda",
    by=[
        "topk.cdf-ratio with w = w, z = z",
        "topk.approx.factor with a = |w - z|",
        "G(z)*(1 - G(z)) >= 0",
    ],
    uses=["topk.cdf-ratio", "topk.approx.factor"],
    title="On neighbours, the inclusion chances are τ-close",
    where=WHERE,
)

paper.claim(
    "topk.approx.certain",
    "|if(i == j, 1, b) - q| <= tau*q*(1 - q)",
    given="i, j integer; |b - a| <= tau*a*(1 - a); q = if(i == j, 1, a)",
    title="The pivot's own chance is 1 on both inputs, which is τ-close too",
    where=WHERE,
)

with paper.given(f"{NOISE}; j in 1..m"):
    paper.claim(
        "topk.approx.trials",
        f"({included('x')} independent for i in 1..m) "
        f"and (E[{included('x')}] == {chance('x')} for i in 1..m)",
        by=["topk.noise.cdf with j = i, t = x[j] + u - x[i] for i in 1..m"],
        title="Given the pivot's noise, the items are included independently",
        where=WHERE,
    )

paper.claim(
    "topk.approx.chances",
    f"|{chance('y')} - {chance('x')}| <= {TAU}*{chance('x')}*(1 - {chance('x')})",
    given=f"""m, k integer; i, j in 1..m; lambda > 0; {NEIGHBOURS}; {TARGET}; {LARGE_K};
    z = (x[j] + u - x[i])/lambda; w = (y[j] + u - y[i])/lambda""",
    by=[
        "topk.approx.root with k = k",
        "|w - z| <= 2*s/lambda",
        "topk.approx.close with w = w, z = z, r = sqrt(k*log(m/delta))",
        f"topk.approx.certain with a = G(z), b = G(w), tau = {TAU}",
    ],
    title="Each item's chances meet Lemma 4.4's hypothesis",
    where=WHERE,
)

with paper.given(f"{NOISE}; {FAMILY}; {NEIGHBOURS}; {TARGET}; {LARGE_K}; j in 1..m"):
    paper.claim(
        "topk.approx.held",
        is_close(included("x"), included("y")),
        by=[
            "topk.approx.root with k = k",
            "topk.approx.trials with x = x",
            "topk.approx.trials with x = y",
            "topk.approx.chances with i = l for l in 1..m",
            f"topk.close-vectors with Z[i] = {included('x')}, Z'[i] = {included('y')}, "
            f"q[i] = {chance('x')}, q'[i] = {chance('y')}, tau = {TAU}",
        ],
        uses=["topk.approx.trials", "topk.approx.close", "topk.close-vectors"],
        title="Lemma 4.4, for one pivot and one value of its noise",
        where=WHERE,
    )
    paper.claim(
        "topk.approx.averaged",
        is_close(cut("X"), cut("Y")),
        given=NOISY,
        by=[
            "topk.approx.held with x = x",
            is_close(included("x", "V[j]"), included("y", "V[j]")),
            "topk.approx.pivot.same with X = X",
            "topk.approx.pivot.same with X = Y",
            f"P({in_family(included('x', 'V[j]'))}) == P({in_family(cut('X'))})",
            f"P({in_family(included('y', 'V[j]'))}) == P({in_family(cut('Y'))})",
        ],
        uses="topk.approx.held",
        title="The same, averaged over the pivot's noise",
        where=WHERE,
    )
