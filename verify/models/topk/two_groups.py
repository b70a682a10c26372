"""The whole law of the reported set when the items take two values.

Sets that take j items from the first group are equally likely, and their integrands differ only by
the j-th power of one ratio. So one set of Gauss-Legendre nodes serves every j. Outside the two
values the integrand is a polynomial, and the rule is exact. Between them its error is bounded.
"""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, repeat
from operator import mul
from typing import NamedTuple

from flint import arb, arb_mat, ctx

from verify.models.balls import ACCURACY, PRECISION, Ball, ball
from verify.models.topk.enclosure import counted, set_probability


class _Node(NamedTuple):
    """A weight in t, and each group's distribution function and its log-derivative there."""

    weight: Ball
    first: Ball
    second: Ball
    first_rise: Ball
    second_rise: Ball


def possible_counts(first: int, second: int, k: int) -> range:
    return range(max(0, k - second), min(first, k) + 1)


@lru_cache(maxsize=64)
def two_group_probabilities(first: int, second: int, gap: Fraction, k: int) -> tuple[Ball, ...]:
    """The chance of one set for each of `possible_counts`, with the second group `gap` higher."""
    if gap < 0:
        return two_group_probabilities(second, first, -gap, k)[::-1]
    counts = possible_counts(first, second, k)
    m = first + second
    if gap == 0 or k == m:
        with ctx.workprec(PRECISION):
            return (1 / arb(math.comb(m, k)),) * len(counts)
    middle = _nodes_needed(m, k, gap)
    if middle > 2 * m:
        centres = (Fraction(0), gap)
        return tuple(
            set_probability(
                counted(centres, (j, k - j)), counted(centres, (first - j, second - k + j))
            )
            for j in counts
        )
    with ctx.workprec(PRECISION):
        error = arb(0, _error_bound(m, k, ball(gap), middle).upper())
        sums = _quadrature(_nodes(m, ball(gap), middle), first, second, k)
        return tuple(value + error for value in sums)


def _nodes_needed(m: int, k: int, gap: Fraction) -> int:
    """Enough to put the error below the least likely set, whose chance is over 2^-m exp(-k gap)."""
    width = max(float(min(gap, Fraction(10**30))), 1e-30)
    return 2 + math.ceil((1.6 * m + k * width + ACCURACY) / (2 * math.log1p(4 / width)))


def _error_bound(m: int, k: int, gap: Ball, nodes: int) -> Ball:
    """Gauss's error for a function that is analytic in a Bernstein ellipse.

    Trefethen, Approximation Theory and Approximation Practice, Theorem 19.3. This ellipse keeps
    Re t within 1 of [0, gap], where the integrand is k products of m factors below 1 + e/2.
    """
    rho = 1 + 4 / gap
    largest = k * (1 + arb.const_e() / 2) ** m
    return gap / 2 * 64 * largest / (15 * (rho**2 - 1) * rho ** (2 * nodes - 2))


def _nodes(m: int, gap: Ball, middle: int) -> list[_Node]:
    nodes, one, decay = [], arb(1), (-gap).exp()
    for position, weight in _unit_rule(m // 2 + 1):
        # The nearer group's tail is the variable on each side, and dt = d tail / tail.
        near = position / 2
        far = near * decay
        nodes.append(_Node(weight / position, near, far, one, one))
        nodes.append(
            _Node(weight / position, 1 - far, 1 - near, far / (1 - far), near / (1 - near))
        )
    for position, weight in _unit_rule(middle):
        tail = (-gap * position).exp() / 2
        second = (gap * (position - 1)).exp() / 2
        nodes.append(_Node(weight * gap, 1 - tail, second, tail / (1 - tail), one))
    return nodes


@lru_cache(maxsize=16)
def _unit_rule(n: int) -> list[tuple[Ball, Ball]]:
    """Gauss-Legendre nodes and weights on [0, 1]."""
    roots = [arb.legendre_p_root(n, index, weight=True) for index in range((n + 1) // 2)]
    roots += [(-root, weight) for root, weight in roots[: n // 2]]
    return [((1 + root) / 2, weight / 2) for root, weight in roots]


def _quadrature(nodes: list[_Node], first: int, second: int, k: int) -> list[Ball]:
    """Writing j = j0 + stride row + column turns the sums for every j into two matrix products."""
    counts = possible_counts(first, second, k)
    least, stride = counts[0], math.isqrt(len(counts)) + 1
    steps, from_first, from_second = [], [], []
    for node in nodes:
        first_above, second_above = 1 - node.first, 1 - node.second
        ratio = node.first * second_above / (node.second * first_above)
        start = node.weight * node.first**least * node.second ** (k - least)
        start *= first_above ** (first - least) * second_above ** (second - k + least)
        strides = list(accumulate(repeat(ratio**stride, stride - 1), mul, initial=start))
        steps.append(list(accumulate(repeat(ratio, stride - 1), mul, initial=arb(1))))
        from_first.append([value * node.first_rise for value in strides])
        from_second.append([value * node.second_rise for value in strides])
    powers = arb_mat(steps)
    # The largest noisy value inside the set comes from the first group or from the second.
    by_first = (arb_mat(from_first).transpose() * powers).entries()
    by_second = (arb_mat(from_second).transpose() * powers).entries()
    return [j * by_first[j - least] + (k - j) * by_second[j - least] for j in counts]
