"""Exact quotients of polynomials over the rationals, in numbered generators."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb, prod
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from verify.kernel.reading import need

Polynomial: TypeAlias = Any  # flint.fmpq_mpoly
Monomial: TypeAlias = tuple[tuple[int, int], ...]  # Generators, with their exponents.

CAPACITY = 64
_MAX_PRODUCTS = 400_000
_MAX_DEGREE = 2_000
_MAX_BITS = 200_000
_MAX_REMEMBERED = 20_000
_MAX_REMEMBERED_TERMS = 60
_MAX_RECENT = 4_000

_RING = fmpq_mpoly_ctx.get(("g", CAPACITY), "lex")
# Later generators lead in the monomial order, so that `p % (r^k - a)` removes powers of a root r.
GENERATORS: tuple[Polynomial, ...] = tuple(reversed(_RING.gens()))
_UNIT = _RING.constant(1)
_POINT = [fmpq(index**3 + 2) for index in range(CAPACITY)]
# By `id`, which no other object can take while the polynomial is held here.
_RECENT: dict[int, tuple[Polynomial, _Shape]] = {}


class _Shape:
    """What is worked out about a polynomial. FLINT's own have no hash."""

    def __init__(self, polynomial: Polynomial) -> None:
        self.polynomial = polynomial

    def __hash__(self) -> int:
        value = self.polynomial(*_POINT)
        return hash((int(value.p), int(value.q)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Shape) and self.polynomial == other.polynomial

    @cached_property
    def text(self) -> str:
        return str(self.polynomial)

    @cached_property
    def monic_text(self) -> str:
        return text(self.polynomial / self.polynomial.leading_coefficient())

    @cached_property
    def generators(self) -> list[int]:
        degrees = reversed(self.polynomial.degrees())
        return [index for index, degree in enumerate(degrees) if degree > 0]

    @cached_property
    def monomials(self) -> list[tuple[Fraction, dict[int, int]]]:
        used = self.generators
        return [
            (fraction(size), {i: int(powers[-1 - i]) for i in used if powers[-1 - i]})
            for powers, size in self.polynomial.terms()
        ]

    @cached_property
    def factored(self) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
        if len(self.polynomial) == 1:
            [(size, powers)] = self.monomials
            return size, [(GENERATORS[index], k) for index, k in powers.items()]
        size, factors = self.polynomial.factor()
        return fraction(size), [(factor, int(k)) for factor, k in factors]


@lru_cache(maxsize=_MAX_REMEMBERED)
def _first_alike(shape: _Shape) -> _Shape:
    return shape


def _shape(polynomial: Polynomial) -> _Shape:
    if (recent := _RECENT.get(id(polynomial))) is None:
        if len(_RECENT) > _MAX_RECENT:
            _RECENT.clear()
        shape = _Shape(polynomial)
        if len(polynomial) > _MAX_REMEMBERED_TERMS:
            return shape
        recent = _RECENT[id(polynomial)] = polynomial, _first_alike(shape)
    return recent[1]


def text(polynomial: Polynomial) -> str:
    """It determines the polynomial. Use it for `str`, each call of which leaks in python-flint."""
    return _shape(polynomial).text


def monic_text(polynomial: Polynomial) -> str:
    """The same for all its multiples. It must not be zero."""
    return _shape(polynomial).monic_text


def monomials(polynomial: Polynomial) -> list[tuple[Fraction, dict[int, int]]]:
    """Each term's coefficient, and its exponents by generator. Shared, and never changed."""
    return _shape(polynomial).monomials


def generators(polynomial: Polynomial) -> list[int]:
    return [] if polynomial.is_constant() else _shape(polynomial).generators


def factored(polynomial: Polynomial) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
    """A rational number, and irreducible polynomials with their exponents."""
    return _shape(polynomial).factored


def grouped(polynomial: Polynomial, chosen: Collection[int]) -> dict[Monomial, Ratio]:
    """The coefficient of each product of the chosen generators."""
    groups: dict[Monomial, Polynomial] = {}
    for size, powers in monomials(polynomial):
        head = tuple(part for part in powers.items() if part[0] in chosen)
        rest = single(tuple(part for part in powers.items() if part[0] not in chosen)).top
        groups[head] = rest * fmpq(size.numerator, size.denominator) + groups.get(head, 0)
    return {head: Ratio(size) for head, size in groups.items()}


@lru_cache(maxsize=_MAX_REMEMBERED)
def single(monomial: Monomial) -> Ratio:
    return Ratio(prod((GENERATORS[index] ** k for index, k in monomial), start=_UNIT))


def partial(polynomial: Polynomial, index: int) -> Polynomial:
    return polynomial.derivative(CAPACITY - 1 - index)


def fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    if left is _UNIT or right is _UNIT:
        return right if left is _UNIT else left
    need(len(left) * len(right) <= _MAX_PRODUCTS, "an expression is too large to expand")
    return left * right


class Ratio:
    """In lowest terms, with a monic denominator, so that equal ratios are equal term by term."""

    __slots__ = ("_generators", "_key", "bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial = _UNIT) -> None:
        if bottom is not _UNIT:
            need(not bottom.is_zero(), "division by zero")
            common = bottom.leading_coefficient()
            if not (bottom.is_constant() or top.is_constant()) or top.is_zero():
                degree = max(top.total_degree(), bottom.total_degree())
                need(degree <= _MAX_DEGREE, "a degree is too high")
                common *= top.gcd(bottom)
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, _UNIT if bottom.is_one() else bottom
        self._generators: set[int] | None = None
        self._key: str | None = None

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(value: Fraction | int) -> Ratio:
        return Ratio(_RING.constant(fmpq(value.numerator, value.denominator)))

    @property
    def constant(self) -> Fraction | None:
        if self.bottom is _UNIT and self.top.is_constant():
            return Fraction(0) if self.top.is_zero() else fraction(self.top.leading_coefficient())
        return None

    @property
    def generators(self) -> set[int]:
        if self._generators is None:
            self._generators = {*generators(self.top), *generators(self.bottom)}
        return self._generators

    @property
    def key(self) -> str:
        if self._key is None:
            self._key = f"({text(self.top)})/({text(self.bottom)})"
        return self._key

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and self.top == other.top and self.bottom == other.bottom

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __neg__(self) -> Ratio:
        negated = Ratio(-self.top)
        negated.bottom = self.bottom
        return negated

    def __add__(self, other: Ratio) -> Ratio:
        if not (self and other):
            return self or other
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        top = _times(self.top, other.bottom) + _times(other.top, self.bottom)
        return Ratio(top, _times(self.bottom, other.bottom))

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio(_times(self.top, other.top), _times(self.bottom, other.bottom))

    def __truediv__(self, other: Ratio) -> Ratio:
        return Ratio(_times(self.top, other.bottom), _times(self.bottom, other.top))

    def __pow__(self, exponent: int) -> Ratio:
        if exponent == 1:
            return self
        need(self.can_expand(exponent), "a power is too large to expand")
        top, bottom = (self.top, self.bottom) if exponent >= 0 else (self.bottom, self.top)
        return Ratio(top ** abs(exponent), bottom ** abs(exponent))

    def replacing(self, generator: Polynomial, image: Polynomial) -> Ratio:
        images = [image if g == generator else g for g in reversed(GENERATORS)]
        return Ratio(self.top.compose(*images), self.bottom.compose(*images))

    def can_expand(self, exponent: int) -> bool:
        k = abs(exponent)
        return k <= 1 or all(
            k * max((c.height_bits() for c in part.coeffs()), default=1) <= _MAX_BITS
            and k * part.total_degree() <= (_MAX_DEGREE if len(part) == 1 else 400)
            and comb(len(part) + k - 1, k) <= _MAX_PRODUCTS
            for part in (self.top, self.bottom)
        )


ZERO, ONE, TWO = Ratio.of(0), Ratio.of(1), Ratio.of(2)
