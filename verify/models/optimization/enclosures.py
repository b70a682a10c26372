"""Rigorous enclosures for the hard pair: where its functions differ, and by how much.

Lengths here are in units of eps. All three pieces are symmetric about the diagonal, so a point is
its position along the diagonal and its distance from it, and every d >= 2 is the same problem.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

from flint import arb, ctx, fmpq

from verify.models.optimization.functions import HardPair
from verify.models.optimization.setting import require

PRECISION = 128
MOST_BOXES = 200_000

Span: TypeAlias = tuple[float, float]


def ball(number: float | Fraction) -> arb:
    return arb(fmpq(*Fraction(number).as_integer_ratio()))


class _Piece(NamedTuple):
    value: arb
    along: arb
    across: arb


class _Shape:
    def __init__(self, pair: HardPair) -> None:
        self.kappa, self.eps = ball(pair.kappa), ball(pair.eps)
        self.c0, self.c1 = ball(pair.c0), ball(pair.c1)
        reach = ball(Fraction(pair.reach) / Fraction(pair.eps))
        self.c2 = self.c0 * reach**self.kappa - self.c1 * (reach - 1) ** self.kappa
        self.half, self.bend = self.kappa / 2, self.kappa / 2 - 1

    def excess(self, radius: arb) -> arb:
        """f0 less the most that h1 or h2 can be at this distance from x0.

        Divided by radius^kappa it increases, so it changes sign once.
        """
        return self.c0 * radius**self.kappa - self.c1 * (radius + 1) ** self.kappa - self.c2

    def beyond(self) -> float:
        """A power of two past which both functions are f0."""
        radius = 2.0
        while not self.excess(arb(radius)) > 0:
            radius *= 2
        return radius

    def piece(self, centre: int, along: tuple[arb, arb], across: tuple[arb, arb]) -> _Piece:
        """f0 (centre 0), h1 (-1) or h2 (1) and its gradient, over a box with across >= 0."""
        scale, floor = (self.c1, self.c2) if centre else (self.c0, 0)
        left, right = along[0] - centre, along[1] - centre
        nearest = left if left > 0 else right if right < 0 else arb(0)
        farthest = abs(left).max(abs(right))
        least = nearest * nearest + across[0] * across[0]
        most = (farthest * farthest + across[1] * across[1]).upper()
        if not least > 0:
            if most == 0:
                return _Piece(arb(floor), arb(0), arb(0))
            steepest = scale * self.kappa * most ** (self.half - 0.5)
            any_way = steepest.union(-steepest)
            return _Piece((scale * most**self.half).union(0) + floor, any_way, any_way)
        low, high = least**self.bend, most**self.bend
        factor = scale * self.kappa * low.union(high)
        return _Piece(
            scale * (low * least).union(high * most) + floor,
            factor * left.union(right),
            factor * across[0].union(across[1]),
        )

    def gaps(self, along: tuple[arb, arb], across: tuple[arb, arb]) -> list[arb]:
        """The squared distance between the answers, for each choice of pieces that can be active.

        A subgradient at a kink mixes two pieces' gradients, and is no farther than one of them.
        """
        f0 = self.piece(0, along, across)
        active = []
        for h in (self.piece(-1, along, across), self.piece(1, along, across)):
            active.append([h] if h.value > f0.value else [f0] if h.value < f0.value else [f0, h])
        found = []
        for a, b in product(*active):
            parts = self.eps * (a.value - b.value), a.along - b.along, a.across - b.across
            found.append(arb(0) if a is b else sum(part * part for part in parts))
        return found

    def kl(self, gap: arb, sigma: float | Fraction) -> arb:
        require(sigma > 0, "sigma > 0", sigma=sigma)
        return gap * self.eps ** (2 * self.kappa - 2) / (2 * ball(sigma) ** 2)


def far_root(pair: HardPair) -> arb:
    """The radius of J: the two functions agree farther than this from x0."""
    with ctx.workprec(PRECISION):
        shape = _Shape(pair)
        low, high = arb(1), arb(shape.beyond())
        for _ in range(80):
            # An uneven cut, because the root is often a round number.
            middle = ((low * 499 + high * 500) / 999).mid()
            excess = shape.excess(middle)
            if excess > 0:
                high = middle
            elif excess < 0:
                low = middle
        return low.union(high) * shape.eps


def kl_at(
    pair: HardPair, sigma: float | Fraction, along: float | Fraction, across: float | Fraction = 0
) -> arb:
    """The KL divergence between the Gaussian oracle's two laws at one point.

    The point lies `along` the diagonal from x0, and `across` away from it.
    """
    with ctx.workprec(PRECISION):
        shape = _Shape(pair)
        eps = Fraction(pair.eps)
        u, r = ball(Fraction(along) / eps), ball(abs(Fraction(across)) / eps)
        first, *others = shape.gaps((u, u), (r, r))
        for gap in others:
            first = first.union(gap)
        return shape.kl(first, sigma)


def largest_kl(pair: HardPair, sigma: float | Fraction, tolerance: float = 1e-2) -> arb:
    """The supremum of that divergence over all points and subgradients, to a relative tolerance."""
    require(tolerance > 0, "tolerance > 0", tolerance=tolerance)
    with ctx.workprec(PRECISION):
        return _Shape(pair).kl(_largest_gap(replace(pair, d=min(pair.d, 2)), tolerance), sigma)


@lru_cache(maxsize=64)
def _largest_gap(pair: HardPair, tolerance: float) -> arb:
    """Branch and bound over one quadrant. If the boxes run out, the enclosure is only wider."""
    shape = _Shape(pair)

    def ceiling(box: Sequence[Span]) -> float:
        gaps = shape.gaps(*((arb(low), arb(high)) for low, high in box))
        finite = all(gap.is_finite() for gap in gaps)
        return math.nextafter(max(float(g.upper()) for g in gaps), math.inf) if finite else math.inf

    def attained(box: Sequence[Span]) -> float:
        gaps = shape.gaps(*((arb((low + high) / 2),) * 2 for low, high in box))
        return math.nextafter(min(float(gap.lower()) for gap in gaps), -math.inf)

    side = shape.beyond()
    whole = [(0.0, side), (0.0, side if pair.d > 1 else 0.0)]
    pending, best = [(-ceiling(whole), whole)], 0.0
    for visited in range(MOST_BOXES):
        if -pending[0][0] <= best * (1 + tolerance):
            break
        _, box = heapq.heappop(pending)
        if visited < 256 or visited % 8 == 0:
            best = max(best, attained(box))
        axis = int(box[1][1] - box[1][0] > box[0][1] - box[0][0])
        low, high = box[axis]
        for half in ((low, (low + high) / 2), ((low + high) / 2, high)):
            part = [box[0], half] if axis else [half, box[1]]
            heapq.heappush(pending, (-ceiling(part), part))
    return arb(best).union(arb(-pending[0][0]))
