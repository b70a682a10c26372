"""Reading the stored ends of intervals."""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from verify.claims.evidence import Bounds

_DIGITS = 120
_EXPONENT_LENGTH = 17  # Decimal holds little more.


def ends(bounds: Bounds) -> tuple[Decimal, Decimal]:
    """Both ends, rounded outwards. Text that is no number gives NaN."""
    return _read(bounds.lo, ROUND_FLOOR), _read(bounds.hi, ROUND_CEILING)


def disjoint(first: Bounds, second: Bounds) -> bool:
    (first_lo, first_hi), (second_lo, second_hi) = ends(first), ends(second)
    return first_hi < second_lo or second_hi < first_lo


def context(digits: int, rounding: str | None = None) -> Context:
    """Decimal arithmetic with the widest range of exponents, which never raises."""
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, traps=[])


def short(value: Decimal, digits: int = 6, rounding: str | None = None) -> str:
    if value.is_infinite():
        return "-inf" if value < 0 else "inf"
    rounded = context(digits, rounding).normalize(value)
    if rounded.is_zero():
        return "0"
    return f"{rounded:f}" if -5 < rounded.adjusted() < 9 else f"{rounded:e}".replace("e+", "e")


def shown(bounds: Bounds, digits: int = 6) -> str:
    """One number where the ends agree to `digits`, and otherwise the interval."""
    single = _end(bounds.lo, digits, ROUND_FLOOR, None)
    if single == _end(bounds.hi, digits, ROUND_CEILING, None):
        return single
    lo = _end(bounds.lo, digits, ROUND_FLOOR, ROUND_FLOOR)
    return f"[{lo}, {_end(bounds.hi, digits, ROUND_CEILING, ROUND_CEILING)}]"


def _end(text: str, digits: int, outwards: str, rounding: str | None) -> str:
    mantissa, _, exponent = text.partition("e")
    if len(exponent) > _EXPONENT_LENGTH:
        return f"{short(_read(mantissa, outwards), digits, rounding)}e{exponent.lstrip('+')}"
    return short(_read(text, outwards), digits, rounding)


def shown_apart(left: Bounds, right: Bounds) -> tuple[str, str]:
    """Both sides, with enough digits to tell them apart where they differ."""
    for digits in range(6, 60, 3):
        texts = shown(left, digits), shown(right, digits)
        if texts[0] != texts[1] or not disjoint(left, right):
            break
    return texts


def _read(text: str, rounding: str) -> Decimal:
    rounded = context(_DIGITS, rounding)
    if "/" not in text:
        return rounded.create_decimal(text)
    exact = context(len(text))
    numerator, _, denominator = text.partition("/")
    return rounded.divide(exact.create_decimal(numerator), exact.create_decimal(denominator))
