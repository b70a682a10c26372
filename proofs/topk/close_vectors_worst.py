"""Lemma 4.4 on the worst family of k-sets, which is too large to list.

That family holds the sets on which P_q exceeds exp(eps) P_q', so the lemma says that their total
excess is at most delta/m. With two groups of equal chances, that is a sum over how many of the k
items come from the first group.
"""

from fractions import Fraction
from math import comb

import numpy as np
from flint import arb
from numpy.random import Generator
from numpy.typing import NDArray

from . import paper
from .inclusion import worst_groups


def binomial(size: int, q: Fraction, count: int) -> arb:
    chance = arb(q.numerator) / q.denominator
    return comb(size, count) * chance**count * (1 - chance) ** (size - count)


@paper.exact(within=(0, 1))
def excess(m: int, k: int, eps: Fraction, tau: Fraction) -> arb:
    """The largest P_q − exp(ε) P_q′ over families of k-sets, for the worst two groups found."""
    one, two = worst_groups(m, k, float(eps), float(tau))
    factor, total = (arb(eps.numerator) / eps.denominator).exp(), arb(0)
    for j in range(max(0, k - two.size), min(k, one.size) + 1):
        own = binomial(one.size, one.q, j) * binomial(two.size, two.q, k - j)
        other = binomial(one.size, one.moved(tau), j) * binomial(two.size, two.moved(tau), k - j)
        total += (own - factor * other).max(0)
    return total


@paper.sampler(within=(0, 1))
def excess_share(
    m: int, k: int, eps: float, tau: float, rng: Generator, size: int
) -> NDArray[np.float64]:
    """(1 − exp(ε) P_q′(S)/P_q(S))₊ for a set S drawn from q, or 0 if it is not a k-set."""
    included, log_ratio = np.zeros(size), np.zeros(size)
    for group in worst_groups(m, k, eps, tau):
        q, moved = float(group.q), float(group.moved(Fraction(tau)))
        count = rng.binomial(group.size, q, size)
        included += count
        log_ratio += count * np.log(moved / q) + (group.size - count) * np.log(
            (1 - moved) / (1 - q)
        )
    return np.where(included == k, -np.expm1(np.minimum(eps + log_ratio, 0)), 0.0)


paper.claim(
    "topk.close-vectors.worst-family",
    "excess(m, k, eps, tau) <= delta/m",
    given="""m, k integer; 0 < eps <= 0.2; 0 < delta <= 0.05; 3.9^2*log(m/delta) <= k < m;
    k <= 1000; m <= 10000; tau = floor(10^9*eps/(1.95*sqrt(k*log(m/delta))))/10^9""",
    at=[
        {"m": 400, "k": 137, "eps": 0.2, "delta": 0.05},
        {"m": 1000, "k": 151, "eps": 0.2, "delta": 0.05},
        {"m": 10_000, "k": 186, "eps": 0.2, "delta": 0.05},
        {"m": 10_000, "k": 186, "eps": 0.01, "delta": 0.05},
        {"m": 10_000, "k": 351, "eps": 0.2, "delta": 1e-6},
    ],
    measured_by="E[excess_share(m, k, eps, tau)]",
    uses="topk.close-vectors",
    quick=2,
    title="The worst family of k-sets keeps within the lemma's δ/m",
    where="Beside Lemma 4.4",
    note="""q′ may differ from q by τ·q(1 − q) in each item. At each instance a search picks the
    sizes, chances and moves of two groups, and their excess is then summed in ball arithmetic. Each
    k is the least that the lemma allows, where the search finds the most.""",
    unchecked="Vectors with three or more distinct chances.",
    draws=200_000,
)
