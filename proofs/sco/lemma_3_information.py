"""Lemma 3 (A.3). Each query yields no more information than the answers' laws differ by.

Nature draws a ball K, and a hypothesis M in it. The learner's coins are U, so each query X[t] is a
function of U and of the answers before it. Z is whatever it concludes. The answer Y[t] has a law
that depends on the hypothesis and the query.
"""

from fractions import Fraction

from flint import arb

from verify.models.optimization import Experiment

from . import paper, reproductions
from .searches import SEARCH, search
from .transcripts import bisection_on_a_line

NATURE = "T, N integer; T >= 1; K, M, U random; M in 1..N; U, joint(K, M) independent"


def learner(answers: str = "Y[1..{}]", coins: str = "U") -> str:
    return (
        f"X, Z random; X[t] determined by joint({coins}, {answers.format('t - 1')}) for t in 1..T;"
        f" Z determined by joint(K, {coins}, {answers.format('T')})"
    )


ANY_ORACLE = f"{NATURE}; p law; Y[t] ~ p[K, M, X[t]] for t in 1..T; {learner()}; X vector"
ONE_ANSWER = "information(M, Y[t] given K, U, Y[1..t - 1])"
IN_BALL = "norm(X[t] - theta[K]) <= eps_adv"

paper.claim(
    "sco.information.processing",
    "information(M, Z given K) <= information(M, joint(X[1..T], Y[1..T]) given K)",
    given="T integer; T >= 1; K, M, X, Y, Z random; Z determined by joint(K, X[1..T], Y[1..T])",
    title="The transcript tells at least as much as the decision",
    where="Eq. (11)",
)

paper.claim(
    "sco.information.chain",
    f"information(M, Z given K) <= sum({ONE_ANSWER}, t, 1, T)",
    given=f"{NATURE}; Y, Z random; Z determined by joint(K, U, Y[1..T])",
    by=["transcript-information"],
    title="The answers tell all, one by one, and the queries nothing",
    where="Eqs. (12) to (14)",
)

paper.claim(
    "sco.information.radius",
    f"{ONE_ANSWER} <= E[KL(p[K, M, X[t]], q[K, X[t]])] for t in 1..T",
    given=f"{ANY_ORACLE}; q law",
    title="An answer tells at most the mean KL of its law from any other",
    where="Eqs. (15) to (22)",
)

paper.claim(
    "sco.information.kl-sum",
    "information(M, Z given K) <= sum(E[KL(p[K, M, X[t]], p[K, M', X[t]])], t, 1, T)",
    given=f"M' random; {ANY_ORACLE}; M', U, joint(K, M) independent",
    by=[
        "information(M, Y[t] given K, U, M', Y[1..t - 1])"
        " <= E[KL(p[K, M, X[t]], p[K, M', X[t]])] for t in 1..T",
        "transcript-information with U = joint(U, M')",
    ],
    uses=["sco.information.chain", "sco.information.radius"],
    title="Information is at most the sum of the mean KLs",
    where="Eq. (23)",
)

paper.claim(
    "sco.information",
    f"information(M, Z given K) <= sum(inside*P({IN_BALL}) + outside*(1 - P({IN_BALL})), t, 1, T)",
    given=f"{ANY_ORACLE}; S integer; K in 1..S; theta vector;"
    f" KL(p[K, m, X[t]], p[K, n, X[t]]) <= if({IN_BALL}, inside, outside)"
    " for m in 1..N for n in 1..N for t in 1..T",
    at={
        "T": 3,
        "N": 4,
        "S": 2,
        "eps_adv": 0.25,
        "inside": "c(3/4)",
        "outside": 0,
        "theta[k]": "((k - 1/2)/2)",
        "p[k, m, x]": "Bernoulli(1/4 + ind(x >= (k - 1 + (m - 1/2)/N)/2)/2)",
        "K, M, U, X, Y, Z": bisection_on_a_line,
        "chance": 0.75,
    },
    draws=2**19,
    by=[
        f"KL(p[K, M, X[t]], p[K, 1, X[t]]) <= if({IN_BALL}, inside, outside) for t in 1..T",
        f"{ONE_ANSWER} <= inside*P({IN_BALL}) + outside*(1 - P({IN_BALL})) for t in 1..T",
        "sco.information.chain",
    ],
    uses=[
        "sco.information.processing",
        "sco.information.independence",
        "sco.information.kl-sum",
        "sco.information.uniform",
    ],
    theorem="Lemma 3, mended",
    caveat="reconstruction",
    title="Information is at most the largest KL per query, inside and outside the ball",
    where="Lemma 3, with the largest pairwise KL in place of the mean",
    note="""It holds for every oracle and every adaptive, randomised strategy, in any dimension.
    `inside` and `outside` bound the pairwise KLs, which the paper averages. Both sides are averaged
    over the balls, where the paper conditions on one.""",
)

# The printed steps that fail, on searches small enough to list every sequence of answers.


@paper.exact(within=(0, None), reproduce=reproductions.kl_sum)
def kl_sum(N: int, T: int, p: Fraction, strategy: str, independent: int) -> arb:
    """The sum over t of the mean KL between the answers under M and under a fresh copy M'.

    If `independent` is 1, M is taken to be uniform whatever the query.
    """
    return search(N, T, p, strategy).kl_sum(independent=bool(independent))


paper.define("eq23(N, T, p, strategy) = kl_sum(N, T, p, strategy, 0)")
paper.define("eq24(N, T, p, strategy) = kl_sum(N, T, p, strategy, 1)")


@paper.exact(within=(0, "log(2)"), reproduce=reproductions.first_answer)
def first_answer(query: Fraction) -> arb:
    """I(M; Y_1 | X_1) for one exact sign, with M uniform on {1/4, 3/4}."""
    return Experiment([Fraction(1, 4), Fraction(3, 4)], 1, 1, lambda *_: query).information()


paper.claim(
    "sco.information.independence",
    "first_answer(query) == 0",
    given="0 <= query <= 1",
    at={"query": 0.5},
    expect="refuted",
    consequence="misprint",
    mended_by="sco.information.kl-sum",
    title="An answer is independent of M, given the past and its query",
    where="Lemma 3, the sentence before eq. (17)",
    finding="""The text says that Y_t and M are independent given the past and X_t, but one exact
    sign at 1/2 tells 1/4 from 3/4 and carries log 2. The remark is not used: eq. (17) holds without
    it.""",
)

paper.claim(
    "sco.information.uniform",
    "eq24(N, T, p, strategy) == eq23(N, T, p, strategy)",
    given=SEARCH,
    at={"N": 4, "T": 2, "p": 0.75, "strategy": "median"},
    expect="refuted",
    consequence="false step",
    mended_by="sco.information",
    title="M is still uniform once the query is known",
    where="Eq. (24)",
    finding="""Eq. (24) averages over a uniform M, but an adaptive query depends on M, and for two
    steps among four points it gives 7c(p)/8 where eq. (23) gives 15c(p)/16. The largest pairwise KL
    bounds both, and is what the theorems use.""",
)
