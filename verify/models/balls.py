"""From a caller's numbers to exact fractions, and from fractions to Arb balls."""

import numbers
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from verify.errors import InputError

Ball: TypeAlias = Any  # flint.arb
Number: TypeAlias = int | float | Fraction

ACCURACY = 128
PRECISION = ACCURACY + 64


def fraction(value: Any, name: str) -> Fraction:
    """A float stands for the decimal that it prints as, so 0.1 is 1/10."""
    if isinstance(value, Fraction) and isinstance(value.numerator, int):
        return value
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real | Decimal) and Decimal(str(value)).is_finite():
        return Fraction(str(value))
    raise InputError(f"{name} is {value!r}. It must be a finite integer, fraction or float.")


def fractions(values: Iterable[Number], name: str) -> list[Fraction]:
    if not isinstance(values, Iterable):
        raise InputError(f"{name} is {values!r}. Pass a list with one number for each item.")
    return [fraction(value, f"{name}[{index}]") for index, value in enumerate(values)]


def ball(value: Fraction) -> Ball:
    return arb(fmpq(value.numerator, value.denominator))


def sharpen(enclose: Callable[[], Ball]) -> Ball:
    """Enclose a number that is not 0, raising the precision until cancellation has been outrun."""
    precision = PRECISION
    while True:
        with ctx.workprec(precision):
            enclosure = enclose()
        if enclosure.rel_accuracy_bits() >= ACCURACY or precision > 2**16:
            return enclosure
        precision *= 2
