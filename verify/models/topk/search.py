"""A search for the neighbouring inputs that the mechanism tells apart best."""

import math
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from verify.models.balls import Number
from verify.models.topk.inputs import (
    Floats,
    Output,
    failure_chance,
    output_mode,
    positive_fraction,
    whole_number,
)
from verify.models.topk.privacy import privacy_epsilon
from verify.models.topk.probability import log_probability_of_groups
from verify.models.topk.two_groups import possible_counts

_FINEST = 64  # Gaps are searched in steps of scale / _FINEST.
_STARTING_GAPS = (-8, -2, 0, 2, 8, 40)  # In scales.


class WorstPair(NamedTuple):
    """The worst pair that was found. Another may be worse, so this never shows a scale is safe."""

    x: list[Fraction]
    x2: list[Fraction]
    epsilon_lower: float


def worst_pair(
    m: int,
    k: int,
    scale: Number,
    *,
    delta: Number = 0,
    sensitivity: Number = 1,
    monotone: bool = False,
    output: str = Output.SET,
) -> WorstPair:
    """A rigorous lower bound on the mechanism's epsilon at `delta`, and the pair that gives it.

    It tries inputs with two groups of equal values. One group rises by the sensitivity, and the
    other falls by it, or stays if the queries are `monotone`. Candidates are compared in floats on
    what the set reveals. The best is then evaluated in ball arithmetic for `output`.
    """
    m = whole_number(m, "m", 2)
    k = whole_number(k, "k", 1, m)
    unit, rise = positive_fraction(scale, "scale"), positive_fraction(sensitivity, "sensitivity")
    allowed, mode = failure_chance(delta), output_mode(output)
    fall = Fraction(0) if monotone else rise
    half_move = (rise + fall) / 2

    @cache
    def score(candidate: tuple[int, int]) -> float:
        rising, steps = candidate
        laws = [
            _log_law(rising, m - rising, steps / _FINEST + float(move / unit), k)
            for move in (-half_move, half_move)
        ]
        return max(_epsilon(*laws, allowed), _epsilon(*laws[::-1], allowed))

    sizes = {min(max(size, 1), m - 1) for size in (k, m - k, m // 8, m // 2, m - m // 8)}
    best = max(product(sorted(sizes), [gap * _FINEST for gap in _STARTING_GAPS]), key=score)
    size_step, gap_step = max(m // 8, 1), _FINEST
    for _ in range(40):
        moves = [(0, 0), (size_step, 0), (-size_step, 0), (0, gap_step), (0, -gap_step)]
        near = [(best[0] + sized, best[1] + gapped) for sized, gapped in moves]
        better = max((other for other in near if 0 < other[0] < m), key=score)
        if score(better) > score(best) * (1 + 1e-6):
            best = better
        elif gap_step == 1:
            break
        else:
            size_step, gap_step = max(size_step // 2, 1), gap_step // 2

    rising, start = best[0], unit * best[1] / _FINEST - half_move
    x = [start] * rising + [Fraction(0)] * (m - rising)
    x2 = [start + rise] * rising + [-fall] * (m - rising)
    found = float(privacy_epsilon(x, x2, k, unit, allowed, mode).lower())
    return WorstPair(x, x2, max(math.nextafter(found, -math.inf), 0.0))


def _log_law(first: int, second: int, height: float, k: int) -> Floats:
    """log P(j of the set come from the first group), when that lies `height` above the second."""
    centres = np.array([height, 0.0])
    order = np.argsort(centres)
    sizes = np.array([first, second], dtype=np.float64)[order]
    law = []
    for j in possible_counts(first, second, k):
        inside = np.array([j, k - j], dtype=np.float64)[order]
        one_set = log_probability_of_groups(centres[order], inside, sizes - inside, 1.0)
        law.append(one_set + math.log(math.comb(first, j) * math.comb(second, k - j)))
    return np.array(law)


def _epsilon(law: Floats, other: Floats, delta: Fraction) -> float:
    """The largest log (P(E) - delta) / P'(E). The best events take outcomes by likelihood ratio."""
    order = np.argsort(other - law)
    mass, other_mass = np.logaddexp.accumulate(law[order]), np.logaddexp.accumulate(other[order])
    log_delta = math.log(delta.numerator) - math.log(delta.denominator) if delta else -math.inf
    enough = mass > log_delta
    epsilons = (mass - other_mass)[enough] + np.log(-np.expm1(log_delta - mass[enough]))
    return float(epsilons.max(initial=-math.inf))
