"""The geometry of Theorem 2.2's proof: a reported set is cut off at its last member, the pivot.

A family of sets is a list A[1], ..., A[N]. Nothing here is random.
"""

from . import paper
from .algorithm import K_SET, reports

WHERE = "Main text, proof of Theorem 2.2"
FAMILY = """k, N integer; 1 <= k <= m; N >= 0; A[r, i] in 0..1 for r in 1..N for i in 1..m;
    sum(A[r, i], i, 1, m) == k for r in 1..N"""
NO_REPEATS = "(r == t or sum(|A[r, i] - A[t, i]|, i, 1, m) > 0) for r in 1..N for t in 1..N"


def reports_one(values: str) -> str:
    """The event that the reported set is in the family."""
    return f"({reports(values, 'A[r, {}]')} for some r in 1..N)"


def in_family(member: str) -> str:
    """The event that the set with this i-th entry is in the family."""
    return f"(({member} == A[r, i] for i in 1..m) for some r in 1..N)"


def cut(values: str, j: str = "j") -> str:
    """The i-th entry of the set of the items whose value is at most that of j."""
    return f"ind({values}[i] <= {values}[{j}])"


def size(j: str) -> str:
    return f"sum({cut('X', j)}, i, 1, m)"


HAS_A_LAST = "(S[j] == 1 and ((S[i] == 0 or X[i] <= X[j]) for i in 1..m)) for some j in 1..m"

paper.claim(
    "topk.approx.pivot.last",
    HAS_A_LAST,
    given=f"m integer; {K_SET}; top = max(S[i]*exp(X[i]) for i in 1..m)",
    by=[
        "positive-term with b = S, m = 1, n = m",
        "top > 0",
        "S[j]*exp(X[j]) == top for some j in 1..m",
    ],
    title="A set of k ≥ 1 items has a last member",
    where=WHERE,
)

paper.claim(
    "topk.approx.pivot.cut",
    f"{reports('X')} implies (({cut('X')} == S[i] for i in 1..m) for some j in 1..m)",
    given=f"m integer; {K_SET}",
    by="topk.approx.pivot.last with S = S",
    title="A reported set is cut off at its last member",
    where=WHERE,
)

with paper.given(f"m integer; {FAMILY}"):
    paper.claim(
        "topk.approx.pivot.some",
        f"ind({reports_one('X')}) <= ind({in_family(cut('X'))} for some j in 1..m)",
        by=["topk.approx.pivot.cut with S[i] = A[l, i] for l in 1..N"],
        title="If the reported set is in the family, then so is some cut",
        where=WHERE,
    )
    paper.claim(
        "topk.approx.pivot.reported",
        f"ind({in_family(cut('X'))}) <= ind({reports_one('X')})",
        given="j in 1..m",
        title="A cut that is in the family is the reported set",
        where=WHERE,
    )
    paper.claim(
        "topk.approx.pivot.size",
        f"ind({in_family(cut('X'))}) <= ind({size('j')} == k)",
        given="j in 1..m",
        by=f"(({cut('X')} == A[r, i] for i in 1..m) implies "
        f"{size('j')} == sum(A[r, i], i, 1, m)) for r in 1..N",
        title="A cut that is in the family has k items",
        where=WHERE,
    )

paper.claim(
    "topk.approx.pivot.grows",
    f"X[j] < X[l] implies {size('j')} + 1 <= {size('l')}",
    given="m integer; j, l in 1..m",
    by=f"X[j] < X[l] implies ({cut('X')} + ind(i == l) <= {cut('X', 'l')} for i in 1..m)",
    title="A cut at a larger value has more items",
    where=WHERE,
)

with paper.given(f"m integer; {FAMILY}"):
    paper.claim(
        "topk.approx.pivot.exclusive",
        f"j == l or ind({in_family(cut('X'))}) <= 0 or ind({in_family(cut('X', 'l'))}) <= 0",
        given="j, l in 1..m; j == l or X[j] != X[l]",
        by=[
            "topk.approx.pivot.size with X = X",
            "topk.approx.pivot.size with j = l",
            "topk.approx.pivot.grows with X = X",
            "topk.approx.pivot.grows with j = l, l = j",
        ],
        title="Without a tie, two cuts cannot both be in the family",
        where=WHERE,
    )
    paper.claim(
        "topk.approx.pivot.once",
        f"sum(ind({in_family(cut('X'))}), j, 1, m) <= ind({reports_one('X')})",
        given="(j == l or X[j] != X[l]) for j in 1..m for l in 1..m",
        by=[
            "topk.approx.pivot.reported with j = a for a in 1..m",
            "topk.approx.pivot.exclusive with j = a, l = b for a in 1..m for b in 1..m",
            f"exclusive-terms with b[j] = ind({in_family(cut('X'))}), "
            f"c = ind({reports_one('X')}), m = 1, n = m",
        ],
        title="Without ties, the reported set has just one pivot",
        where=WHERE,
    )

WITH_PIVOT = f"if(i == j, 1, {cut('X')})"

paper.claim(
    "topk.approx.pivot.same",
    f"ind({in_family(WITH_PIVOT)}) == ind({in_family(cut('X'))})",
    given="m, N, j integer",
    by=f"{WITH_PIVOT} == {cut('X')} for i in 1..m",
    title="A cut holds its own pivot",
    where=WHERE,
)

TWO_SETS = f"m integer; {K_SET}; T[i] in 0..1 for i in 1..m; sum(T[i], i, 1, m) == k"

AT_MOST_ONE = f"ind({reports('X')}) + ind({reports('X', 'T[{}]')}) <= 1"
BOTH = f"({reports('X')} and {reports('X', 'T[{}]')})"

paper.claim(
    "topk.approx.one-set.member",
    f"{BOTH} implies (S[l] <= T[l] or sum(T[i], i, 1, m) + 1 <= sum(S[i], i, 1, m))",
    given="m integer; l in 1..m; S[i] in 0..1 for i in 1..m; T[i] in 0..1 for i in 1..m",
    by=[
        f"({BOTH} and S[l] > T[l]) implies (T[i] + ind(i == l) <= S[i] for i in 1..m)",
        f"({BOTH} and S[l] > T[l]) implies sum(T[i], i, 1, m) + 1 <= sum(S[i], i, 1, m)",
        f"{BOTH} implies (S[l] > T[l] implies sum(T[i], i, 1, m) + 1 <= sum(S[i], i, 1, m))",
    ],
    title="A reported set is larger than any other that lacks one of its members",
    where=WHERE,
)

paper.claim(
    "topk.approx.one-set.two",
    f"sum(|S[i] - T[i]|, i, 1, m) <= 0 or {AT_MOST_ONE}",
    given=TWO_SETS,
    by=[
        "topk.approx.one-set.member with l = a for a in 1..m",
        f"{BOTH} implies (|S[i] - T[i]| <= T[i] - S[i] for i in 1..m)",
        f"{BOTH} implies sum(|S[i] - T[i]|, i, 1, m) <= sum(T[i] - S[i], i, 1, m)",
        f"sum(|S[i] - T[i]|, i, 1, m) > 0 implies {AT_MOST_ONE}",
    ],
    title="Two different sets are not both reported",
    where=WHERE,
)

paper.claim(
    "topk.approx.one-set",
    f"sum(ind({reports('X', 'A[r, {}]')}), r, 1, N) <= ind({reports_one('X')})",
    given=f"m integer; {FAMILY}; {NO_REPEATS}",
    by=[
        f"ind({reports('X', 'A[t, {}]')}) <= ind({reports_one('X')}) for t in 1..N",
        "topk.approx.one-set.two with S[i] = A[a, i], T[i] = A[b, i] for a in 1..N for b in 1..N",
        f"exclusive-terms with b[r] = ind({reports('X', 'A[r, {}]')}), "
        f"c = ind({reports_one('X')}), m = 1, n = N",
    ],
    title="At most one set of the family is reported",
    where=WHERE,
)
