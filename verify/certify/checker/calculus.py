"""Derivatives, continuity and one-sided limits, on normal forms."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from verify.certify.checker.ratios import ONE, TWO, ZERO, Polynomial, Ratio, monomials, partial
from verify.certify.checker.reading import CertificateError, need
from verify.certify.checker.scope import Scope
from verify.certify.checker.solver import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from verify.language.tree import Binary, Call, Constant, Expr, Name, free_names, walk


def _index(scope: Scope, variable: str) -> int:
    (index,) = scope.value(Name(variable)).generators
    return index


def require_continuous(scope: Scope, node: Expr, variable: str) -> None:
    """A defined expression can jump only at a floor, a ceiling or 0^0."""
    scope.value(node)
    for part in walk(node):
        match part:
            case Call("floor" | "ceil", _):
                need(variable not in free_names(part), "floor and ceil are not continuous")
            case Binary("^", base, exponent) if variable in free_names(exponent):
                scope.require(scope.value(base), POSITIVE, "a power is not shown to be continuous")


def derivative(scope: Scope, value: Ratio, variable: str) -> Ratio:
    """The derivative, shown to exist. The domain must be open in `variable`."""
    index, total = _index(scope, variable), ZERO
    for inner in sorted(value.generators):
        if index in scope.atoms[inner].support:
            by_atom = Ratio(partial(value.top, inner)) - value * Ratio(partial(value.bottom, inner))
            total += by_atom * _slope(scope, inner, variable)
    return scope.reduced(total / Ratio(value.bottom))


def _slope(scope: Scope, index: int, variable: str) -> Ratio:
    atom = scope.atoms[index]
    if atom.kind == "variable":
        return ONE
    u = atom.arguments[0]
    inner = derivative(scope, u, variable)
    match atom.kind:
        case "exp":
            return atom.value * inner
        case "log":
            return inner / u
        case "root":
            scope.require(u, NONZERO, "a root is not shown to be differentiable")
            return atom.value * inner / (atom.arguments[1] * u)
        case "erfc":
            root_pi = scope.value(Call("sqrt", (Constant("pi"),)))
            return -TWO * scope.exp(scope.reduced(-u * u)) * inner / root_pi
        case "power" if _index(scope, variable) not in scope.support(atom.arguments[1]):
            scope.require(u, POSITIVE, "a power is not shown to be differentiable")
            return atom.arguments[1] * atom.value * inner / u
    raise CertificateError(f"{atom.kind} is not shown to be differentiable")


class _Leading(NamedTuple):
    """`(coefficient + o(1)) * (1/t)^a * log(1/t)^b` as t falls to 0. The coefficient may be 0."""

    coefficient: Ratio
    a: Fraction = Fraction(0)
    b: Fraction = Fraction(0)

    @property
    def order(self) -> tuple[Fraction, Fraction]:
        return self.a, self.b


_BOUNDED = (Fraction(0), Fraction(0))
_NEGLIGIBLE = _Leading(ZERO, Fraction(-1000))
_LHOPITAL_DEPTH = 4


class Limits:
    """Limits as a variable t falls to 0. All small positive t must lie in the domain."""

    def __init__(self, scope: Scope, variable: str) -> None:
        self._scope, self._variable, self._index = scope, variable, _index(scope, variable)

    def limit(self, value: Ratio) -> Ratio:
        for depth in range(_LHOPITAL_DEPTH + 1):
            try:
                term = self._of_ratio(value, depth)
            except CertificateError:
                continue
            if term.order <= _BOUNDED:
                return term.coefficient if term.order == _BOUNDED else ZERO
        raise CertificateError("a limit could not be found")

    def _of_ratio(self, value: Ratio, depth: int) -> _Leading:
        top, bottom = self._of_sum(value.top, depth), self._of_sum(value.bottom, depth)
        self._scope.require(bottom.coefficient, NONZERO, "an indeterminate quotient")
        return _Leading(top.coefficient / bottom.coefficient, top.a - bottom.a, top.b - bottom.b)

    def _of_sum(self, polynomial: Polynomial, depth: int) -> _Leading:
        terms = [_NEGLIGIBLE]
        for number, powers in monomials(polynomial):
            term = _Leading(Ratio.of(number))
            for index, k in powers.items():
                c, a, b = self._of_atom(index, depth)
                term = _Leading(term.coefficient * c**k, term.a + k * a, term.b + k * b)
            terms.append(term)
        order = max(term.order for term in terms)
        total = sum((term.coefficient for term in terms if term.order == order), ZERO)
        total = self._scope.reduced(total)
        if depth and total.constant == 0 and _NEGLIGIBLE.order < order <= _BOUNDED:
            # The sum tends to 0, so it is the integral of its derivative from 0.
            slope = derivative(self._scope, Ratio(polynomial), self._variable)
            c, a, b = self._of_ratio(slope, depth - 1)
            if a < 1:
                return _Leading(c / Ratio.of(1 - a), a - 1, b)
        return _Leading(total, *order)

    def _of_atom(self, index: int, depth: int) -> _Leading:
        scope, atom = self._scope, self._scope.atoms[index]
        if self._index not in atom.support:
            return _Leading(atom.value)
        if atom.kind == "variable":
            return _Leading(ONE, Fraction(-1))
        inner = self._of_ratio(atom.arguments[0], depth)
        c, a, b = inner
        c = scope.reduced(c)
        if atom.kind == "root":
            scope.require(c, NONNEGATIVE, "an indeterminate root")
            share = 1 / (atom.arguments[1].constant or Fraction(0))
            return _Leading(scope.root(c, share), a * share, b * share)
        if atom.kind == "log":
            scope.require(c, POSITIVE, "an indeterminate logarithm")
            if inner.order == _BOUNDED:
                return _Leading(scope.log(c))
            return _Leading(Ratio.of(a), Fraction(0), Fraction(1))
        need(atom.kind in ("exp", "erfc"), f"no rule for the limit of {atom.kind}")
        if inner.order <= _BOUNDED:
            function = scope.exp if atom.kind == "exp" else scope.erfc
            return _Leading(function(c if inner.order == _BOUNDED else ZERO))
        scope.require(c, NEGATIVE if atom.kind == "exp" else POSITIVE, "a term does not decay")
        return _NEGLIGIBLE if a > 0 else _Leading(ZERO)
