"""Closed intervals of reals with exact ends, which may be infinite.

Arb's balls are poor when wide, so Arb is called only at the ends. Arithmetic rounds outwards at
the working precision, which `flint.ctx.workprec` sets for a block.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx

from verify.intervals import decimals
from verify.intervals.stored import Bounds
from verify.terms.tree import Comparison

DEFAULT_PRECISION = 256

_INF, _MINUS_INF, _ZERO = arb.pos_inf(), arb.neg_inf(), arb(0)
# Arb gives up on exp far beyond this, unless the precision is high.
_FAR = arb(2**60)


def _down(value: arb) -> arb:
    return value.lower() if value.is_finite() else _MINUS_INF


def _up(value: arb) -> arb:
    return value.upper() if value.is_finite() else _INF


def _negated(point: arb) -> arb:
    return point.neg(exact=True)


@dataclass(frozen=True, slots=True, eq=False)
class Interval:
    """The reals from `lo` to `hi`. The ends are exact, so comparing them is always decided.

    `value` is set when the interval is known to stand for that one rational number.
    """

    lo: arb
    hi: arb
    value: Fraction | None = None

    @classmethod
    def exact(cls, value: Fraction | int, precision: int = DEFAULT_PRECISION) -> Interval:
        value = Fraction(value)
        with ctx.workprec(precision):
            near = decimals.ball(value)
            if near.is_exact():
                return cls(near, near, value)
            return cls(near.lower(), near.upper(), value)

    @classmethod
    def from_ball(cls, ball: arb) -> Interval:
        """A ball that is not finite says nothing, and gives the whole line."""
        if ball.is_finite() and ball.is_exact():
            return cls(ball, ball)
        with ctx.workprec(max(DEFAULT_PRECISION, ctx.prec, ball.bits() + 32)):
            return cls(_down(ball), _up(ball))

    @classmethod
    def between(
        cls, lo: Fraction | float, hi: Fraction | float, precision: int = DEFAULT_PRECISION
    ) -> Interval:
        if not lo <= hi or lo == math.inf or hi == -math.inf:
            raise ValueError(f"no real number lies between {lo} and {hi}")
        if lo == hi:
            return cls.exact(Fraction(lo), precision)
        return cls(
            _MINUS_INF if lo == -math.inf else cls.exact(Fraction(lo), precision).lo,
            _INF if hi == math.inf else cls.exact(Fraction(hi), precision).hi,
        )

    @classmethod
    def from_bounds(cls, bounds: Bounds) -> Interval:
        with ctx.workprec(max(DEFAULT_PRECISION, 4 * len(bounds.lo), 4 * len(bounds.hi))):
            lo, hi = decimals.read(bounds.lo), decimals.read(bounds.hi)
            if isinstance(lo, Fraction) and isinstance(hi, Fraction):
                return cls.between(lo, hi, ctx.prec)
            lo, hi = (decimals.ball(end) if isinstance(end, Fraction) else end for end in (lo, hi))
            if lo > hi:
                raise ValueError(f"no real number lies between {bounds.lo} and {bounds.hi}")
            return cls(_down(lo), _up(hi))

    def bounds(self, digits: int = 17) -> Bounds:
        """The ends as text, rounded outwards. A short exact value stays exact."""
        if self.value is not None and (text := decimals.write_exact(self.value, digits)):
            return Bounds(text, text)
        return Bounds(
            decimals.write_rounded(self.lo, digits, up=False),
            decimals.write_rounded(self.hi, digits, up=True),
        )

    @property
    def ball(self) -> arb:
        return self.lo.union(self.hi) if self.is_finite else arb.nan()

    def __repr__(self) -> str:
        bounds = self.bounds()
        return f"Interval({bounds.lo}, {bounds.hi})"

    @property
    def is_point(self) -> bool:
        return bool(self.lo == self.hi)

    @property
    def is_finite(self) -> bool:
        return bool(self.lo.is_finite() and self.hi.is_finite())

    @property
    def sign(self) -> int | None:
        """The sign that every member has, if they share one."""
        if self.lo > 0:
            return 1
        if self.hi < 0:
            return -1
        return 0 if self.is_point else None

    def compare(self, operator: Comparison, other: Interval) -> bool | None:
        """Whether the comparison holds of all pairs of members, or of none. Otherwise None."""
        if self.value is not None and other.value is not None:
            below, above = self.value < other.value, self.value > other.value
            at_most, at_least = not above, not below
        else:
            below, above = self.hi < other.lo, self.lo > other.hi
            at_most, at_least = self.hi <= other.lo, self.lo >= other.hi
        always, never = {
            "<": (below, at_least),
            "<=": (at_most, above),
            ">": (above, at_most),
            ">=": (at_least, below),
            "==": (at_most and at_least, below or above),
            "!=": (below or above, at_most and at_least),
        }[operator]
        return True if always else False if never else None

    def overlaps(self, other: Interval) -> bool:
        return self.compare("==", other) is not False

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.lo, other.lo), max(self.hi, other.hi))

    def intersection(self, other: Interval) -> Interval | None:
        lo, hi = max(self.lo, other.lo), min(self.hi, other.hi)
        return Interval(lo, hi) if lo <= hi else None

    def minimum(self, other: Interval) -> Interval:
        return Interval(min(self.lo, other.lo), min(self.hi, other.hi))

    def maximum(self, other: Interval) -> Interval:
        return Interval(max(self.lo, other.lo), max(self.hi, other.hi))

    def __neg__(self) -> Interval:
        return Interval(_negated(self.hi), _negated(self.lo))

    def __abs__(self) -> Interval:
        if self.lo >= 0:
            return self
        return -self if self.hi <= 0 else Interval(_ZERO, max(_negated(self.lo), self.hi))

    def __add__(self, other: Interval) -> Interval:
        return Interval(_down(self.lo + other.lo), _up(self.hi + other.hi))

    def __sub__(self, other: Interval) -> Interval:
        return Interval(_down(self.lo - other.hi), _up(self.hi - other.lo))

    def __mul__(self, other: Interval) -> Interval:
        if self.lo > 0 and other.lo > 0:
            return Interval(_down(self.lo * other.lo), _up(self.hi * other.hi))
        corners = [_product(a, b) for a in (self.lo, self.hi) for b in (other.lo, other.hi)]
        return Interval(min(lo for lo, _ in corners), max(hi for _, hi in corners))

    def __truediv__(self, other: Interval) -> Interval:
        """Encloses the quotients by the members of `other` that are not zero."""
        if other.lo > 0 and other.is_point:
            return Interval(_down(self.lo / other.lo), _up(self.hi / other.lo))
        if other.lo >= 0:
            lo = _down(1 / other.hi) if other.hi.is_finite() else _ZERO
            return self * Interval(lo, _up(1 / other.lo))
        return -(self / -other) if other.hi <= 0 else self * REALS

    def whole_power(self, exponent: int) -> Interval:
        if exponent <= 0:
            return ONE / self.whole_power(-exponent) if exponent else ONE
        if exponent % 2:
            return self.increasing(lambda end: end**exponent, _MINUS_INF, _INF)
        return abs(self).increasing(lambda end: end**exponent, _ZERO, _INF)

    def exp(self) -> Interval:
        found = self.increasing(arb.exp, _ZERO, _INF)
        return Interval(_FAR.exp().lower(), found.hi) if self.lo > _FAR > found.lo else found

    def log(self) -> Interval:
        """Encloses the logarithms of the positive members."""
        return self.increasing(arb.log, _MINUS_INF, _INF)

    def sqrt(self) -> Interval:
        """Encloses the roots of the members that are not negative."""
        return self.increasing(arb.sqrt, _ZERO, _INF)

    def floor(self) -> Interval:
        return self.increasing(arb.floor, _MINUS_INF, _INF)

    def ceil(self) -> Interval:
        return self.increasing(arb.ceil, _MINUS_INF, _INF)

    def increasing(self, function: Callable[[arb], arb], least: arb, most: arb) -> Interval:
        """The image under an increasing function whose values lie from `least` to `most`."""
        low = function(self.lo) if self.lo.is_finite() else self.lo
        high = low if self.is_point else function(self.hi) if self.hi.is_finite() else self.hi
        return Interval(max(_down(low), least), min(_up(high), most))


def _product(a: arb, b: arb) -> tuple[arb, arb]:
    """Bounds on a product of two ends. An infinite end is not a member, so 0 * inf is 0."""
    if a.is_zero() or b.is_zero():
        return _ZERO, _ZERO
    product = a * b
    if product.is_finite():
        return product.lower(), product.upper()
    end = _INF if (a > 0) == (b > 0) else _MINUS_INF
    return end, end


ZERO, ONE = Interval.exact(0), Interval.exact(1)
REALS = Interval(_MINUS_INF, _INF)
