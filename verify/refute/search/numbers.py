"""Short exact numbers near a given one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from flint import fmpz

from verify.language.sizes import MAX_POWER_DIGITS
from verify.refute.search.solving import TWO, apply, combine
from verify.terms.tree import ONE, Binary, Constant, Expr, Number, number

# Larger powers of ten are kept as powers.
LONGEST_DECADE = 2500


def simplest_between(lo: Fraction, hi: Fraction) -> Fraction:
    """The fraction with the least denominator from `lo` to `hi`."""
    if lo <= 0:
        return Fraction(0) if hi >= 0 else -simplest_between(-hi, -lo)
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while math.ceil(lo) > hi:
        whole = math.floor(lo)
        top, bottom, last_top, last_bottom = (
            whole * top + last_top, whole * bottom + last_bottom, top, bottom,
        )  # fmt: skip
        lo, hi = 1 / (hi - whole), 1 / (lo - whole)
    return Fraction(math.ceil(lo) * top + last_top, math.ceil(lo) * bottom + last_bottom)


def decade_of(value: Fraction) -> float:
    return math.log10(abs(value.numerator)) - math.log10(value.denominator)


def digits_in(value: Fraction) -> float:
    """The length of a number as a fraction, or as a decimal with an exponent if that is less."""
    if not value:
        return 0.0
    top, bottom = abs(value.numerator), value.denominator
    scale = 10 ** bottom.bit_length()
    length = math.log10(top * bottom)
    if scale % bottom == 0:
        significant = str(fmpz(top * scale // bottom)).rstrip("0")
        length = min(length, len(significant) + math.log2(1 + abs(decade_of(value))))
    return length + 0.2 * (value < 0)


def roundings(value: Fraction, most_digits: int) -> Iterator[Fraction]:
    """`value` rounded both ways to one digit, then to two, and so on; the nearer first."""
    for digits in range(most_digits if value else 0):
        unit = Fraction(10) ** (math.floor(decade_of(value)) - digits)
        ends = math.floor(value / unit) * unit, math.ceil(value / unit) * unit
        yield from sorted(ends, key=lambda end: abs(end - value))


def power_of_ten(side: float, decade: float, digits: int = 17) -> Expr:
    """About side * 10^decade, with a mantissa of `digits` digits."""
    whole = math.floor(decade)
    mantissa = int(side) * round(Fraction(10 ** float(decade - whole)), digits - 1)
    if abs(whole) <= LONGEST_DECADE:
        return Number(mantissa * Fraction(10) ** whole)
    if abs(whole) >= MAX_POWER_DIGITS - 2:
        return combine(number(int(side)), "*", apply("exp", number(round(decade * math.log(10)))))
    return combine(Number(mantissa), "*", Binary("^", number(10), number(whole)))


def _multiple(unit: Expr, size: float) -> tuple[Callable[[float], float], Callable[[Expr], Expr]]:
    return lambda x: x / size, lambda ratio: combine(ratio, "*", unit)


# Each pair maps a number to what may be a short fraction, and that fraction back.
_DISGUISES: list[tuple[Callable[[float], float], Callable[[Expr], Expr]]] = [
    (lambda x: x * x, lambda ratio: apply("sqrt", ratio)),
    (math.log, lambda ratio: apply("exp", ratio)),
    (math.exp, lambda ratio: apply("log", ratio)),
    (lambda x: x**3, lambda ratio: combine(ratio, "^", Number(Fraction(1, 3)))),
    (lambda x: x**4, lambda ratio: combine(ratio, "^", Number(Fraction(1, 4)))),
    (lambda x: math.log(1 + x), lambda ratio: combine(apply("exp", ratio), "-", ONE)),
    (lambda x: math.log(1 - x), lambda ratio: combine(ONE, "-", apply("exp", ratio))),
    (lambda x: math.exp(1 / x), lambda ratio: combine(ONE, "/", apply("log", ratio))),
    (
        lambda x: math.log(1 / x - 1),
        lambda ratio: combine(ONE, "/", combine(ONE, "+", apply("exp", ratio))),
    ),
    (
        lambda x: x - 1 / x,
        lambda r: combine(
            combine(r, "+", apply("sqrt", combine(combine(r, "^", TWO), "+", number(4)))), "/", TWO
        ),
    ),
    _multiple(Constant("e"), math.e),
    _multiple(apply("exp", number(-1)), 1 / math.e),
    _multiple(Constant("pi"), math.pi),
    *(_multiple(apply("log", number(n)), math.log(n)) for n in (2, 3, 5)),
]


def recognise(value: float, tolerance: float, units: Mapping[Expr, float]) -> tuple[float, Expr]:
    """The simplest closed expression within `tolerance` of `value`, and its length in bits.

    Short multiples of `units` are among those tried.
    """
    disguises = _DISGUISES + [_multiple(unit, size) for unit, size in units.items()]
    ends = abs(value) - tolerance, abs(value) + tolerance
    plain = simplest_between(*map(Fraction, ends))
    cost: float = _length(plain)
    best: Expr = Number(plain)
    for forward, back in disguises if cost > 6 else []:
        try:
            lo, hi = sorted(Fraction(forward(end)) for end in ends)
        except (ValueError, ArithmeticError):
            continue
        ratio = simplest_between(lo, hi)
        if ratio and _length(ratio) + 5 < cost:
            cost, best = _length(ratio) + 5, back(Number(ratio))
    return cost, best if value > 0 else combine(number(0), "-", best)


def _length(value: Fraction) -> float:
    return math.log2(1 + abs(value.numerator) * value.denominator)
