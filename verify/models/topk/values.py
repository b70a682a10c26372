"""What the released values add to the privacy loss. Every length is in noise scales."""

import heapq
import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate, count, pairwise
from typing import NamedTuple

from flint import arb, arb_poly

from verify.models.balls import Ball, ball
from verify.models.topk.enclosure import Groups

_MOST_SPLITS = 400
_TOLERANCE = 1e-12
_REACH = 100  # This far below every value, a survival function is 1 to within exp(-100).


class Lattice(NamedTuple):
    """A loss that takes the values `(first + i) * step`, with its sums from each i upwards."""

    first: int
    step: Ball
    masses: list[Ball]
    mass_above: list[Ball]
    discounted_above: list[Ball]

    def excess(self, threshold: Ball) -> Ball:
        """E[(1 - exp(threshold - loss))_+]."""
        position = threshold / self.step - self.first
        start, sure = (
            min(max(int(end.unique_fmpz()), 0), len(self.masses))
            for end in (position.lower().floor(), position.upper().ceil())
        )
        total = self.mass_above[sure] - threshold.exp() * self.discounted_above[sure]
        for index in range(start, sure):
            gain = -(threshold - (self.first + index) * self.step).expm1()
            total += self.masses[index] * gain.max(0)
        return total


@lru_cache(maxsize=16)
def fresh_value_losses(shifts: Groups, cells: int) -> tuple[Lattice, Lattice]:
    """The loss of fresh Laplace values moved by `shifts`, rounded down and rounded up.

    The largest shift spans `cells` steps. Its two atoms lie on the lattice and are not rounded.
    """
    step = shifts[-1][0] / cells or Fraction(1)
    lattices = []
    for upwards in (False, True):
        law, first = arb_poly([1]), 0
        for shift, items in shifts:
            lowest, masses = _one_value(shift, step, upwards=upwards)
            law *= arb_poly(masses) ** items
            first += lowest * items
        lattices.append(_lattice(first, ball(step), law.coeffs()))
    return lattices[0], lattices[1]


def _one_value(shift: Fraction, step: Fraction, *, upwards: bool) -> tuple[int, list[Ball]]:
    """The loss lies in [-shift, shift], and P(loss <= l) = exp((l - shift)/2)/2 below the top."""
    rounded = math.ceil if upwards else math.floor
    lowest, highest = rounded(-shift / step), rounded(shift / step)
    cuts = [index * step for index in range(lowest + 1 - upwards, highest + 1 - upwards)]
    below = [arb(0), *(ball((cut - shift) / 2).exp() / 2 for cut in cuts), arb(1)]
    return lowest, [upper - lower for lower, upper in pairwise(below)]


def _lattice(first: int, step: Ball, masses: list[Ball]) -> Lattice:
    discounted = [mass * (-index * step).exp() for index, mass in enumerate(masses, first)]
    above = [list(accumulate(terms[::-1], initial=arb(0)))[::-1] for terms in (masses, discounted)]
    return Lattice(first, step, masses, *above)


class Member(NamedTuple):
    """`inside` reported items and `outside` others, which all move from `before` to `after`."""

    before: Fraction
    after: Fraction
    inside: int
    outside: int


def same_values_loss(members: Sequence[Member]) -> Ball:
    """The supremum of the log density ratio of one set with its own noisy values.

    Fix the largest released value t. The density is a product of Laplace densities inside the set
    and survival functions at t outside it. Each log ratio, at its best value up to t, is monotone
    in t. So the ends of a range of t bound the sum on it, and the best range is split further.
    """
    kinks = sorted({value for member in members for value in (member.before, member.after)})
    kinks.insert(0, kinks[0] - _REACH)
    best = None
    for top in (member for member in members if member.inside):
        loss = _largest_sum(members, top, kinks)
        best = loss if best is None else best.max(loss)
    return best


def _largest_sum(members: Sequence[Member], top: Member, kinks: list[Fraction]) -> Ball:
    @cache
    def parts(t: Fraction) -> tuple[Ball, Ball]:
        """The terms that rise with t and those that fall, when `top` has the largest value."""
        sums = [arb(0), arb(0)]
        for member in members:
            before, after, inside, outside = member
            at_t = abs(t - after) - abs(t - before)
            on_top = int(member is top)
            best_below = at_t if after < before else after - before
            released = on_top * at_t + (inside - on_top) * best_below
            hidden = _log_survival(t - before) - _log_survival(t - after)
            sums[after > before] += ball(released) + outside * hidden
        return sums[0], sums[1]

    ranges: list[tuple[float, int, Ball, Fraction, Fraction]] = []
    serial = count()

    def add(left: Fraction, right: Fraction) -> None:
        ceiling = parts(right)[0] + parts(left)[1]
        heapq.heappush(ranges, (-float(ceiling), next(serial), ceiling, left, right))

    # Above the last kink every term is constant, and below the first nearly so.
    reached: Ball = sum(parts(kinks[0]))
    beyond = reached + sum(member.outside for member in members) * arb(-_REACH).exp()
    for left, right in pairwise(kinks):
        add(left, right)
        reached = reached.max(sum(parts(right)))
    for _ in range(_MOST_SPLITS):
        if -ranges[0][0] - float(reached) < _TOLERANCE:
            break
        *_, left, right = heapq.heappop(ranges)
        middle = (left + right) / 2
        add(left, middle)
        add(middle, right)
        reached = reached.max(sum(parts(middle)))
    for _, _, ceiling, _, _ in ranges:
        beyond = beyond.max(ceiling)
    return reached.union(beyond)


def _log_survival(z: Fraction) -> Ball:
    return -ball(z) - arb.const_log2() if z >= 0 else (-ball(z).exp() / 2).log1p()
