"""A search for the neighbouring inputs that the mechanism tells apart best."""

import math
from collections.abc import Callable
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
_GAPS = (-40, -2, 0, 2, 40)  # Where the search starts, in scales.
_MOST_MOVES = 40


class WorstPair(NamedTuple):
    """The worst pair that was found. Another may be worse, so this never shows a scale is safe."""

    x: list[Fraction]
    x2: list[Fraction]
    epsilon_lower: float


class _Layout(NamedTuple):
    """Two groups, the rising one `steps` above the other. Any other items lie out of contention."""

    rising: int
    falling: int
    steps: int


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

    It tries inputs on which two groups of equal values compete. One rises by the sensitivity, and
    the other falls by it, or stays if the queries are `monotone`. Candidates are compared in floats
    on what the set reveals. The best is then evaluated in ball arithmetic for `output`.
    """
    m = whole_number(m, "m", 2)
    k = whole_number(k, "k", 1, m)
    unit, rise = positive_fraction(scale, "scale"), positive_fraction(sensitivity, "sensitivity")
    allowed, mode = failure_chance(delta), output_mode(output)
    fall = Fraction(0) if monotone else rise
    half_move = (rise + fall) / 2

    def places(contenders: int) -> int:
        """Items out of contention always lose, or always win if most items do."""
        return k if 2 * k <= m else k - (m - contenders)

    @cache
    def score(layout: _Layout) -> float:
        rising, falling, steps = layout
        contenders = rising + falling
        fits = contenders == m or (allowed > 0 and 0 < places(contenders) < contenders < m)
        if min(rising, falling) < 1 or not fits:
            return -math.inf
        before, after = (
            _log_law(rising, falling, steps / _FINEST + float(move / unit), places(contenders))
            for move in (-half_move, half_move)
        )
        return max(_epsilon(before, after, allowed), _epsilon(after, before, allowed))

    def certify(layout: _Layout) -> WorstPair:
        rising, falling, steps = layout
        start, idle = unit * steps / _FINEST - half_move, m - rising - falling
        x = [start] * rising + [Fraction(0)] * falling
        x2 = [start + rise] * rising + [-fall] * falling
        # By a union bound over pairs, items this far out change the outcome with a chance under
        # delta / 10^12. Allowing that much more delta makes the bound hold with them present.
        spent = allowed * (1 + Fraction(int(idle > 0), 10**12))
        scales = 2 * (m * m * allowed.denominator).bit_length() + 100
        distance = (abs(start) + rise + unit * scales) * (1 if 2 * k <= m else -1)
        found = privacy_epsilon(x, x2, places(m - idle), unit, spent, mode)
        lower = max(math.nextafter(float(found.lower()), -math.inf), 0.0)
        return WorstPair(x + [distance] * idle, x2 + [distance] * idle, lower)

    sizes = {min(k, m - 1), m - k, m // 2}
    starts = [_Layout(size, m - size, gap * _FINEST) for size in sorted(sizes) for gap in _GAPS]
    # Items tell most when each is chosen half the time, which may take fewer contenders.
    balanced = _Layout(min(k, m - k), min(k, m - k), 0)
    everyone = max(starts, key=score)
    best = _climb(max(everyone, balanced, key=score), score, max(m // 16, 1))
    # Values also reveal a move that the set does not: that of every item at once.
    finalists = [best] if mode is Output.SET else dict.fromkeys([best, everyone, _Layout(m, 0, 0)])
    return max(map(certify, finalists), key=lambda pair: pair.epsilon_lower)


def _climb(best: _Layout, score: Callable[[_Layout], float], size: int) -> _Layout:
    """Pattern search: take the first move that helps, and halve the moves when none does."""
    gap = _FINEST // 2
    for _ in range(_MOST_MOVES):
        moves = ((size, -size, 0), (size, size, 0), (0, 0, gap))
        near = (
            _Layout(*(at + sign * by for at, by in zip(best, move, strict=True)))
            for move, sign in product(moves, (1, -1))
        )
        better = next((other for other in near if score(other) > score(best) + 1e-9), None)
        if better is not None:
            best = better
        elif gap == 1:
            break
        else:
            size, gap = max(size // 2, 1), gap // 2
    return best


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
    return float(epsilons.max(initial=-1e300))
