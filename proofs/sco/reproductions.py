"""The quantities of the refuted claims again, from their definitions, in mpmath alone.

Each function is printed in the report, in a script that a reader can run without `verify`.
"""

import mpmath
from mpmath import mpf


def near_minimiser(query: mpf) -> mpf:
    points = [mpmath.mpf(i) / 8 for i in (1, 3, 5, 7)]
    return mpmath.mpf(sum(abs(query - x) <= 0.25 for x in points)) / len(points)


def in_ball(query: mpf, k: int) -> int:
    centre = [0.25, 0.75][k - 1]
    return int(abs(query - centre) <= 0.25)


def failure_in_ball(K: int, k: int) -> int:
    fails = [True] + [False] * (K - 1)
    return int(fails[k - 1])


def failure_overall(K: int) -> mpf:
    fails = [True] + [False] * (K - 1)
    return mpmath.mpf(sum(fails)) / K


def first_answer(query: mpf) -> mpf:
    # The answer is a function of M, so the information is the answer's entropy.
    answers = [query < minimiser for minimiser in (0.25, 0.75)]
    chances = [mpmath.mpf(answers.count(answer)) / 2 for answer in set(answers)]
    return -sum(chance * mpmath.log(chance) for chance in chances)


def kl_sum(N: int, T: int, p: mpf, strategy: str, independent: int) -> mpf:
    kl = p * mpmath.log(p / (1 - p)) + (1 - p) * mpmath.log((1 - p) / p)
    total, histories = mpmath.mpf(0), [[mpmath.mpf(1) / N] * N]
    for t in range(T):
        if strategy == "decoys" and t % 2:
            continue  # A query outside the ball has the same law under every hypothesis.
        following = []
        for joint in histories:  # P(M = m and this history), for each m
            # The query has `cut` of the points on its left.
            cut = min(range(1, N), key=lambda i: abs(2 * sum(joint[:i]) - sum(joint)))
            weights = [sum(joint) / N] * N if independent else joint
            total += kl * sum(w * (N - cut if m < cut else cut) / N for m, w in enumerate(weights))
            for left in (p, 1 - p):
                following.append([w * (left if m < cut else 1 - left) for m, w in enumerate(joint)])
        histories = following
    return total


def packing(eps: mpf) -> int:
    # n points that are 2*eps apart span 2*eps*(n - 1). The 1e-30 absorbs the rounding of eps.
    return int(mpmath.floor(1 / (2 * eps) + 1e-30)) + 1


def packed_in_ball(eps: mpf, eps_adv: mpf, k: int) -> int:
    points = [2 * eps * i for i in range(int(1 / (2 * eps) + 1e-30) + 1)]
    return sum(abs(x - 2 * eps_adv * (k - 1)) <= eps_adv + 1e-30 for x in points)


def printed_kl(y: mpf, kappa: mpf, eps: mpf, eps_adv: mpf, sigma: mpf) -> mpf:
    c2 = eps_adv**kappa - (eps_adv - eps) ** kappa / 2

    def difference(x: mpf) -> mpf:
        f1, f2 = (max(abs(x) ** kappa, abs(x + s * eps) ** kappa / 2 + c2) for s in (1, -1))
        return f1 - f2

    return (difference(y) ** 2 + mpmath.diff(difference, y) ** 2) / (2 * sigma**2)
