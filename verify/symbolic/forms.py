"""Expressions in an exact normal form: rational combinations of products of atoms.

Every rewriting here is an identity wherever its operands are defined. Whatever depends on a sign
is in `operations`. Two equal quantities may still have different forms, which loses a proof and
never makes one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeAlias

from verify.symbolic.failures import NoMethod

Kind: TypeAlias = Literal[
    "constant",  # pi or Euler's constant.
    "enclosed",  # A number known by an enclosure, of any sign.
    "variable",
    "root",  # Its positive argument, to a power between 0 and 1.
    "inverse",  # One over an irreducible sum.
    "log",
    "exp",  # At most one in a product, to the power 1.
    "Phi",
    "floor",
    "alternating",  # -1 to a whole power.
    "factorial",
    "postponed",  # An inner integral, left to be enclosed together with the outer one.
    "deferred",  # A piece of text that waits for the values of random variables.
]
Rational: TypeAlias = int | Fraction

_MOST_TERMS = 20_000
_LARGEST_EXPANDED_POWER = 64
_LARGEST_EXACT_BITS = 60_000


@dataclass(frozen=True, eq=False)
class Atom:
    kind: Kind
    arguments: tuple[Form, ...] = ()
    label: str = ""
    payload: Any = field(default=None, repr=False)

    @cached_property
    def key(self) -> str:
        return f"{self.label}:{self.kind}({','.join(part.key for part in self.arguments)})"

    @cached_property
    def names(self) -> frozenset[str]:
        if self.kind == "variable":
            return frozenset([self.label])
        return frozenset[str]().union(*(part.names for part in self.arguments))

    @property
    def argument(self) -> Form:
        return self.arguments[0]

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Atom) and self.key == other.key


Monomial: TypeAlias = tuple[tuple[Atom, Rational], ...]


class Form:
    """A sum of monomials with rational coefficients. Immutable."""

    def __init__(self, terms: Mapping[Monomial, Fraction]) -> None:
        self.terms = {monomial: size for monomial, size in terms.items() if size}
        if len(self.terms) > _MOST_TERMS:
            raise NoMethod("the expression grows too large")

    @cached_property
    def ordered(self) -> list[tuple[Monomial, Fraction]]:
        return sorted(self.terms.items(), key=lambda term: monomial_key(term[0]), reverse=True)

    @cached_property
    def key(self) -> str:
        return "+".join(
            f"{size.numerator:x}/{size.denominator:x}{monomial_key(monomial)}"
            for monomial, size in self.ordered
        )

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*(atom.names for atom in self.atoms))

    @cached_property
    def atoms(self) -> list[Atom]:
        """The outermost atoms, each once."""
        found = {atom for monomial in self.terms for atom, _ in monomial}
        return sorted(found, key=lambda atom: atom.key)

    @property
    def rational(self) -> Fraction | None:
        if not self.terms:
            return Fraction(0)
        return self.terms.get(()) if len(self.terms) == 1 else None

    @property
    def whole(self) -> int | None:
        value = self.rational
        return None if value is None or value.denominator != 1 else value.numerator

    @property
    def atom(self) -> Atom | None:
        """The atom that this form is, if it is one."""
        match self.ordered:
            case [(((atom, 1),), 1)]:
                return atom
        return None

    def walk(self) -> Iterator[Atom]:
        """The atoms at every depth, inner ones first."""
        for atom in self.atoms:
            for argument in atom.arguments:
                yield from argument.walk()
            yield atom

    def summands(self) -> list[Form]:
        return [Form({monomial: size}) for monomial, size in self.ordered]

    def collect(self, wanted: Callable[[Atom], bool]) -> dict[Monomial, Form]:
        """The coefficient of each product of wanted atoms."""
        groups: dict[Monomial, dict[Monomial, Fraction]] = {}
        for monomial, size in self.ordered:
            inside = tuple(part for part in monomial if wanted(part[0]))
            outside = tuple(part for part in monomial if not wanted(part[0]))
            groups.setdefault(inside, {})[outside] = size
        return {inside: Form(terms) for inside, terms in groups.items()}

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return f"Form({self.key})"

    def __add__(self, other: Form | Rational) -> Form:
        return total([self, lift(other)])

    __radd__ = __add__

    def __neg__(self) -> Form:
        return self * -1

    def __sub__(self, other: Form | Rational) -> Form:
        return self + -other

    def __rsub__(self, other: Rational) -> Form:
        return -self + other

    def __mul__(self, other: Form | Rational) -> Form:
        if not isinstance(other, Form):
            return Form({monomial: size * other for monomial, size in self.terms.items()})
        if len(self.terms) * len(other.terms) > 10 * _MOST_TERMS:
            raise NoMethod("the expression grows too large")
        terms: dict[Monomial, Fraction] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                for monomial, c in _times(left, right).terms.items():
                    terms[monomial] = terms.get(monomial, 0) + a * b * c
        return Form(terms)

    __rmul__ = __mul__

    def __truediv__(self, other: Form | Rational) -> Form:
        """The caller knows that `other` is not zero."""
        return self * (other**-1 if isinstance(other, Form) else 1 / Fraction(other))

    def __pow__(self, exponent: int) -> Form:
        if exponent < 0:
            from verify.symbolic.factoring import inverse

            return inverse(self) ** -exponent
        if exponent <= 1:
            return self if exponent else ONE
        if not is_expandable(self, exponent):
            raise NoMethod("a power is too large to multiply out")
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half


def monomial_key(monomial: Monomial) -> str:
    return "".join(f"*{atom.key}^{power}" for atom, power in monomial)


def lift(value: Form | Rational) -> Form:
    return value if isinstance(value, Form) else Form({(): Fraction(value)})


def single(monomial: Monomial) -> Form:
    return Form({monomial: Fraction(1)})


def of(atom: Atom, power: Rational = 1) -> Form:
    return single(((atom, power),))


def variable(name: str) -> Form:
    return of(Atom("variable", label=name))


def apply(kind: Kind, argument: Form, power: Rational = 1) -> Form:
    return of(Atom(kind, (argument,)), power)


def total(parts: Iterable[Form]) -> Form:
    terms: dict[Monomial, Fraction] = {}
    for part in parts:
        for monomial, size in part.terms.items():
            terms[monomial] = terms.get(monomial, 0) + size
    return Form(terms)


def product(parts: Iterable[Form]) -> Form:
    result = ONE
    for part in parts:
        result = result * part
    return result


ZERO, ONE, HALF = lift(0), lift(1), Fraction(1, 2)
PI = of(Atom("constant", label="pi"))
EULER = of(Atom("constant", label="euler_gamma"))


def is_expandable(base: Form, exponent: Rational) -> bool:
    size = abs(Fraction(exponent))
    if len(base.terms) > 1:
        return size <= _LARGEST_EXPANDED_POWER
    bits = sum(c.numerator.bit_length() + c.denominator.bit_length() for c in base.terms.values())
    return size * (bits - 2) <= _LARGEST_EXACT_BITS


def root(base: Form, exponent: Rational) -> Form:
    """A rational power of a positive `base`."""
    whole, part = divmod(Fraction(exponent), 1)
    return base**whole * apply("root", base, part) if part else base**whole


@lru_cache(maxsize=20_000)
def exp(argument: Form) -> Form:
    """A rational multiple of a logarithm comes out as a power."""
    if any(atom.kind == "inverse" for atom in argument.atoms):
        from verify.symbolic.factoring import tidy

        argument = tidy(argument)
    powers, kept = [], {}
    for monomial, size in argument.ordered:
        atom = single(monomial).atom
        if atom and atom.kind == "log" and is_expandable(atom.argument, size):
            powers.append(root(atom.argument, size))
        else:
            kept[monomial] = size
    return product([*powers, apply("exp", Form(kept))] if kept else powers)


def normal_cdf(argument: Form) -> Form:
    """Phi(u) and Phi(-u) share one atom."""
    if not argument:
        return lift(HALF)
    if argument.ordered[0][1] > 0:
        return 1 - apply("Phi", -argument)
    return apply("Phi", argument)


def normal_density(argument: Form) -> Form:
    return exp(-argument * argument / 2) * root(lift(2), -HALF) * root(PI, -HALF)


def alternating(exponent: Form) -> Form:
    """-1 to a whole power."""
    shift = exponent.terms.get((), Fraction(0)) // 1
    rest, sign = exponent - shift, -1 if shift % 2 else 1
    if rest and rest.ordered[0][1] < 0:
        rest = -rest
    return apply("alternating", rest) * sign if rest else lift(sign)


@lru_cache(maxsize=100_000)
def _times(left: Monomial, right: Monomial) -> Form:
    if not left or not right:
        return single(left or right)
    powers: dict[Atom, Rational] = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    spilled: list[Form] = []
    exponentials = [atom for atom in powers if atom.kind == "exp"]
    if len(exponentials) > 1 or any(powers[atom] > 1 for atom in exponentials):
        spilled.append(exp(total(atom.argument * powers.pop(atom) for atom in exponentials)))
    for atom, power in list(powers.items()):
        if atom.kind == "alternating":
            powers[atom] = power % 2
        elif atom.kind == "root" and power >= 1:
            powers[atom] = power - 1
            spilled.append(atom.argument)
    kept = sorted((part for part in powers.items() if part[1]), key=lambda part: part[0].key)
    return product([single(tuple(kept)), *spilled]) if spilled else single(tuple(kept))


def separate(form: Form, name: str) -> dict[Monomial, Form]:
    """The coefficient, free of `name`, of each product that depends on it."""
    groups: dict[Monomial, list[Form]] = {}
    for monomial, coefficient in form.collect(lambda atom: name in atom.names).items():
        parts = []
        for atom, power in monomial:
            if atom.kind == "exp":
                fixed = atom.argument.collect(lambda inner: name in inner.names).get(())
                if fixed:
                    coefficient = coefficient * exp(fixed)
                    atom = Atom("exp", (atom.argument - fixed,))
            parts.append((atom, power))
        parts.sort(key=lambda part: part[0].key)
        groups.setdefault(tuple(parts), []).append(coefficient)
    return {monomial: size for monomial, parts in groups.items() if (size := total(parts))}


def polynomial(form: Form, name: str) -> list[Form] | None:
    """The coefficients from the constant upwards, if `form` is a polynomial in `name`."""
    found: dict[int, Form] = {}
    for monomial, coefficient in form.collect(lambda atom: name in atom.names).items():
        match monomial:
            case ():
                found[0] = coefficient
            case ((Atom(kind="variable"), power),) if 0 < power <= 4 * _LARGEST_EXPANDED_POWER:
                found[int(power)] = coefficient
            case _:
                return None
    return [found.get(degree, ZERO) for degree in range(max(found, default=0) + 1)]


def linear(form: Form, name: str) -> tuple[Form, Form] | None:
    """The intercept and the slope, if `form` has degree exactly 1 in `name`."""
    coefficients = polynomial(form, name)
    return (coefficients[0], coefficients[1]) if coefficients and len(coefficients) == 2 else None
