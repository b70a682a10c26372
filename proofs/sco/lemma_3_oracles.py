"""Lemma 3 for the three oracles, in the forms that Theorems 2 to 4 use."""

from . import paper
from .lemma_3_information import NATURE, ONE_ANSWER, learner
from .transcripts import bisection, exact_bisection, signed_descent

# Signs. The minimiser A lies in the ball from Lo to Hi.

BALL = (
    "A, Lo, Hi random; A determined by joint(K, M); Lo determined by K; Hi determined by K;"
    " Lo <= A <= Hi"
)
IN_BALL = "P(Lo <= X[t] < Hi)"
AT_THE_QUERY = "with x = X[t], a = A, l = Lo, r = Hi for t in 1..T"
EITHER_END = "(ind(x >= l) + ind(x >= r))/2"


def noisy(sign: str) -> str:
    return f"Bernoulli(1 - p + (2*p - 1)*{sign})"


SEARCH = {"T": 4, "N": 4, "Lo": "(K - 1)/2", "Hi": "K/2"}
RUN = "K, M, U, A, X, Y, Z"
EXACT = f"{NATURE}; {BALL}; Y[t] ~ Bernoulli(ind(X[t] >= A)) for t in 1..T; {learner()}"
NOISY = (
    f"1/2 < p < 1; {NATURE}; {BALL}; Y[t] ~ {noisy('ind(X[t] >= A)')} for t in 1..T; {learner()}"
)

paper.claim(
    "sco.information.exact-sign.kl",
    f"KL(Bernoulli(ind(x >= a)), Bernoulli({EITHER_END})) == log(2)*ind(l <= x < r)",
    given="l <= a <= r",
    title="An exact sign differs from a fair coin by log 2, and only in the ball",
    where="Beside Lemma 3",
)

paper.claim(
    "sco.information.exact-sign",
    f"information(M, Z given K) <= log(2)*sum({IN_BALL}, t, 1, T)",
    given=EXACT,
    at={**SEARCH, "T": 3, "N": 8, RUN: exact_bisection},
    by=[
        f"sco.information.exact-sign.kl {AT_THE_QUERY}",
        f"{ONE_ANSWER} <= log(2)*{IN_BALL} for t in 1..T",
        "sco.information.chain",
    ],
    title="Exact signs tell at most log 2 for each query in the ball",
    where="Lemma 3, for the oracle of Theorem 2",
)

paper.claim(
    "sco.information.noisy-sign.kl",
    f"KL({noisy('ind(x >= a)')}, {noisy('ind(x >= r)')}) <= c(p)*ind(l <= x < r)",
    given="1/2 < p < 1; l <= a <= r",
    uses=["sco.c-of-p"],
    title="Two minimisers' noisy signs differ by at most c(p), and only in the ball",
    where="Eq. (32), and before eq. (33)",
)

paper.claim(
    "sco.information.noisy-sign",
    f"information(M, Z given K) <= c(p)*sum({IN_BALL}, t, 1, T)",
    given=NOISY,
    at={**SEARCH, "p": 0.75, RUN: bisection},
    by=[
        f"sco.information.noisy-sign.kl {AT_THE_QUERY}",
        f"{ONE_ANSWER} <= c(p)*{IN_BALL} for t in 1..T",
        "sco.information.chain",
    ],
    uses=["sco.information", "sco.information.noisy-sign.kl"],
    title="Noisy signs tell at most c(p) for each query in the ball",
    where="Eq. (33)",
)

paper.claim(
    "sco.information.capacity.kl",
    f"KL({noisy('ind(x >= a)')}, {noisy(EITHER_END)}) == (log(2) - h(p))*ind(l <= x < r)",
    given="1/2 < p < 1; l <= a <= r",
    title="A noisy sign differs from a fair coin by the capacity",
    where="Beside Lemma 3",
)

paper.claim(
    "sco.information.capacity",
    f"information(M, Z given K) <= (log(2) - h(p))*sum({IN_BALL}, t, 1, T)",
    given=NOISY,
    at={**SEARCH, "p": 0.9, RUN: bisection},
    by=[
        f"sco.information.capacity.kl {AT_THE_QUERY}",
        f"{ONE_ANSWER} <= (log(2) - h(p))*{IN_BALL} for t in 1..T",
        "sco.information.chain",
    ],
    title="Noisy signs tell at most the capacity for each query in the ball",
    where="Beside Lemma 3",
)

# Gaussian noise. An answer is the gradient's d coordinates in a basis b, and then the value.

BASIS = "d integer; d >= 1; b, v vector; sum(dot(v, b[j])^2, j, 1, d) == norm(v)^2 for all v"
ANSWERS = "Y[1..{}, 1..d + 1]"
PAST = f"K, U, {ANSWERS.format('t - 1')}"


def coordinate(value: str, gradient: str) -> str:
    return f"if(j <= d, dot({gradient}, b[j]), {value})"


def gaussian_oracle(value: str, gradient: str) -> str:
    return (
        f"sigma > 0; {BASIS};"
        f" Y[t, j] ~ Normal({coordinate(value, gradient)}, sigma) for t in 1..T for j in 1..d + 1"
    )


# F and G are the true value and gradient at the query. F0 and G0 are those of any one function
# of the ball, and W bounds the KL between the two.
TRUE, OTHER = coordinate("F[t]", "G[t]"), coordinate("F0[t]", "G0[t]")
GAUSSIAN = (
    f"{NATURE}; {gaussian_oracle('F[t]', 'G[t]')}; {learner(ANSWERS)};"
    " F, G, F0, G0, W random; X, G, G0 vector;"
    " F0[t] determined by joint(K, X[t]) for t in 1..T;"
    " G0[t] determined by joint(K, X[t]) for t in 1..T;"
    " ((F[t] - F0[t])^2 + norm(G[t] - G0[t])^2)/(2*sigma^2) <= W[t] for t in 1..T"
)

paper.claim(
    "sco.information.gaussian.coordinates",
    f"sum(({coordinate('f', 'g')} - {coordinate('f0', 'g0')})^2, j, 1, d + 1)"
    " == (f - f0)^2 + norm(g - g0)^2",
    given=f"{BASIS}; g, g0 vector",
    by=[
        "one-more-term with n = d, a[j] = dot(g - g0, b[j])^2, x = (f - f0)^2",
        "sum(dot(g - g0, b[j])^2, j, 1, d) == norm(g - g0)^2",
    ],
    title="The coordinates' KLs add up to that of the value and the gradient",
    where="After eq. (36)",
)

paper.claim(
    "sco.information.gaussian.answer",
    f"information(M, Y[t, 1..d + 1] given {PAST}) <= E[W[t]] for t in 1..T",
    given=GAUSSIAN,
    by=[
        "sco.information.gaussian.coordinates with f = F[t], g = G[t], f0 = F0[t], g0 = G0[t]"
        " for t in 1..T",
        f"gaussian-coordinates with n = d + 1, s = sigma, H = joint({PAST}), Y[j] = Y[t, j],"
        f" A[j] = {TRUE}, B[j] = {OTHER}, D[j] = ({TRUE} - {OTHER})^2/(2*sigma^2), C = W[t]"
        " for t in 1..T",
    ],
    title="One Gaussian answer tells at most the mean KL",
    where="After eq. (36)",
)

paper.claim(
    "sco.information.gaussian",
    "information(M, Z given K) <= sum(E[W[t]], t, 1, T)",
    given=GAUSSIAN,
    at={
        "T": 3,
        "N": 2,
        "d": 1,
        "sigma": 0.5,
        "b[j]": "(j/d)",
        "K": "1",
        "U": "0",
        "W[t]": "((F[t] - F0[t])^2 + norm(G[t] - G0[t])^2)/(2*sigma^2)",
        "M, X, Y, Z, F, G, F0, G0": signed_descent,
    },
    by=["sco.information.gaussian.answer", "transcript-information with Y[t] = Y[t, 1..d + 1]"],
    title="Gaussian answers tell at most the sum of the mean KLs, in any dimension",
    where="Lemma 3, for the oracle of Theorem 4",
)
