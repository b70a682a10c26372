"""Algorithm 1 in symbols, and two facts about its noise.

A set of items is a family S that is 1 on its members and 0 elsewhere. V is the noise that selects.
"""

from . import paper

NOISE = "m integer; lambda > 0; V[i] ~ Laplace(0, lambda) for i in 1..m"
K_SET = "k integer; 1 <= k <= m; S[i] in 0..1 for i in 1..m; sum(S[i], i, 1, m) == k"
NEIGHBOURS = "s > 0; |x[i] - y[i]| <= s for i in 1..m"
NOISY = "X[i] = x[i] + V[i]; Y[i] = y[i] + V[i]"


def reports(values: str, S: str = "S[{}]") -> str:
    """The event that each member of the set has a smaller value than each item outside it."""
    is_ahead = f"{S.format('i')} <= {S.format('j')} or {values}[i] < {values}[j]"
    return f"(({is_ahead}) for i in 1..m for j in 1..m)"


with paper.given(f"{NOISE}; j in 1..m"):
    paper.claim(
        "topk.noise.cdf",
        "P(V[j] <= t) == G(t/lambda)",
        title="The distribution function of one item's noise",
        where="Algorithm 1",
    )
    paper.claim(
        "topk.noise.no-ties",
        "V[j] - V[l] != t",
        given="l in 1..m; l != j",
        by=["P(V[j] - u == t) == 0 for all u", "P(V[j] - V[l] == t) == 0"],
        title="Two noisy values are almost surely different",
        where="Algorithm 1",
    )
