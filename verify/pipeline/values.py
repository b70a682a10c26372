"""Exact values and rigorous enclosures of the terms of a case."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping
from copy import copy
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from verify.claims.bounds import shown
from verify.claims.claim import Quantity
from verify.claims.faults import ClaimFault, Declined, authors_code, place_of
from verify.claims.instances import Instance, as_text, numbers_of
from verify.errors import StatementError
from verify.intervals import decimals
from verify.intervals.enclosure import DomainError, Undefined
from verify.intervals.interval import REALS, Interval
from verify.kernel.points import enclose_constant
from verify.kernel.values import check_value
from verify.language.printing import to_text
from verify.pipeline.cases import Case, has_python
from verify.terms import tree

PRECISION = 128


class Values:
    """Computes each term of one claim once. A `stored` derivation is checked, and not sought."""

    def __init__(self) -> None:
        self.stored: dict[tree.Expr, object] = {}
        self._derivations: dict[tree.Expr, dict[str, Any]] = {}
        self._known: dict[object, Interval | Declined] = {}
        self._given: Mapping[tree.Expr, Interval] = {}

    def knowing(self, given: Mapping[tree.Expr, Interval]) -> Values:
        """The same, with these values for some terms."""
        other = copy(self)
        other._given = given
        return other

    def of(self, case: Case, term: tree.Expr, precision: int = PRECISION) -> Interval:
        """Raises `Declined` where there is no exact method."""
        if term in self._given:
            return self._given[term]
        names = tree.free_names(term)
        key = (term, precision, frozenset((name, case.instance.get(name)) for name in names))
        if key not in self._known:
            try:
                self._known[key] = self._compute(case, term, precision)
            except Declined as declined:
                self._known[key] = declined
        if isinstance(found := self._known[key], Declined):
            raise found
        return found

    def arguments(
        self, case: Case, call: tree.External, precision: int = PRECISION
    ) -> dict[str, Interval | str]:
        found: dict[str, Interval | str] = {}
        parameters = case.quantities[call.function].parameters
        for name, argument in zip(parameters, call.arguments, strict=True):
            label = case.instance.get(argument.name) if isinstance(argument, tree.Name) else None
            if isinstance(label, str):
                found[name] = label
            else:
                inner = {term: self.of(case, term, precision) for term in tree.terms(argument)}
                found[name] = case.enclose(argument, inner, precision)
        return found

    def _compute(self, case: Case, term: tree.Expr, precision: int) -> Interval:
        if case.uses("sampler", term) or case.uses("mechanism", term):
            raise Declined(_why_not_simulated(term))
        if isinstance(term, tree.External):
            quantity = case.quantities[term.function]
            return _call(quantity, self.arguments(case, term, precision), precision)
        closed = case.closed(self._without_python(case, term))
        try:
            if closed in self.stored:
                return check_value(closed, self.stored[closed])
            return self._derived(closed, precision)
        except Undefined as error:
            raise ClaimFault(f"{to_text(term)} is undefined{case.where}. {error}") from None
        except DomainError as error:
            raise Declined(str(error)) from None

    def _derived(self, closed: tree.Expr, precision: int) -> Interval:
        try:
            from verify.prove.calculus.signals import NoMethod
            from verify.prove.calculus.values import value_of
        except ImportError:
            raise Declined("The search for derivations is not installed.") from None
        try:
            value, derivation = value_of(closed, precision)
        except NoMethod as error:
            raise Declined(str(error)) from None
        if derivation["precision"] >= self._derivations.get(closed, derivation)["precision"]:
            self._derivations[closed] = derivation
        return value

    def derivations(self, case: Case, terms: Iterable[tree.Expr]) -> dict[str, dict[str, Any]]:
        """The sharpest found for each term, to be stored beside its value."""
        closed = {to_text(term): case.closed(term) for term in terms}
        return {
            text: self._derivations[one] for text, one in closed.items() if one in self._derivations
        }

    def _without_python(self, case: Case, node: tree.N) -> tree.N:
        if not has_python(node):
            return node
        if isinstance(node, tree.Binder):
            raise Declined(f"{to_text(node)} holds a Python quantity, which has no formula.")
        if not isinstance(node, tree.External):
            return tree.map_children(node, lambda child: self._without_python(case, child))
        value = self.of(case, node).value
        if value is None:
            raise Declined(f"{to_text(node)} must be rational to stand inside another term.")
        return tree.Number(value)  # type: ignore[return-value]


def _why_not_simulated(term: tree.Expr) -> str:
    if isinstance(term, tree.Density):
        return (
            f"{to_text(term)} cannot be simulated at one point. Compare density(..., z) with a "
            "formula in a free z, which gets a histogram, or state the chance of an interval."
        )
    return f"{to_text(term)} can only be simulated, and not inside another term."


def call_text(quantity: Quantity, arguments: Mapping[str, Interval | str]) -> str:
    texts = (
        f"{name}={value if isinstance(value, str) else shown(value.bounds(), 15)}"
        for name, value in arguments.items()
    )
    return f"{quantity.name}({', '.join(texts)})"


def amount(expr: tree.Expr, arguments: Mapping[str, Interval | str]) -> Interval:
    """A formula in a quantity's parameters."""
    known: dict[tree.Expr, Interval] = {}
    calls: dict[str, tree.Expr] = {}
    for name in tree.free_names(expr):
        value = arguments[name]
        if isinstance(value, str):
            raise ClaimFault(f"{to_text(expr)} needs a number for {name}, which is {value!r}.")
        calls[name] = tree.External(name, ())
        known[calls[name]] = value
    expr = tree.substitute(expr, calls)
    return Case(tree.Relation("==", expr, expr), {}).enclose(expr, known)


def stated_range(quantity: Quantity, arguments: Mapping[str, Interval | str]) -> Interval:
    low, high = (REALS if end is None else amount(end, arguments) for end in quantity.within)
    if low.lo > high.hi:
        raise ClaimFault(f"The range `within` of {call_text(quantity, arguments)} is empty.")
    return Interval(low.lo, high.hi)


def as_floats(arguments: Mapping[str, Interval | str]) -> dict[str, int | float | str]:
    """What a sampler gets: whole numbers as int, and others as float."""
    found: dict[str, int | float | str] = {}
    for name, value in arguments.items():
        if isinstance(value, str):
            found[name] = value
        elif value.value is not None and value.value.denominator == 1:
            found[name] = int(value.value)
        else:
            found[name] = as_float(name, value)
    return found


def as_float(name: str, value: Interval) -> float:
    low, high = float(value.lo), float(value.hi)
    if math.isinf(low) or (low == 0 and value.sign):
        raise Declined(f"{name} is {shown(value.bounds())}, which no float can hold.")
    if not math.isclose(low, high, rel_tol=1e-13, abs_tol=1e-30):
        raise Declined(f"{name} lies in {shown(value.bounds())}, which is too wide to simulate.")
    return low


def instance_as_floats(instance: Instance) -> dict[str, int | float | str]:
    case = Case(tree.Relation("==", tree.number(0), tree.number(0)), instance)
    exact = {name: case.enclose(value, {}) for name, value in numbers_of(instance).items()}
    return as_floats({**as_text(instance), **exact})


def _call(quantity: Quantity, arguments: Mapping[str, Interval | str], precision: int) -> Interval:
    call = call_text(quantity, arguments)
    with ctx.workprec(precision):
        given = {name: _as_exact(value) for name, value in arguments.items()}
        with authors_code(quantity.function, call):
            returned = quantity.function(**given)
    value = _read(returned, precision)
    where = f"{call} at {place_of(quantity.function)}"
    if value is None:
        raise ClaimFault(
            f"{where} returned {repr(returned)[:80]}, which is not exact. Return an int, a "
            "Fraction, or a flint.arb that encloses the value; a float has an unknown error."
        )
    allowed = stated_range(quantity, arguments)
    inside = value.intersection(allowed)
    if inside is None:
        raise ClaimFault(
            f"{where} returned {shown(value.bounds())}, outside its stated range "
            f"{shown(allowed.bounds())}. Mend it, or widen `within`."
        )
    return inside if value.value is None else value


def _as_exact(value: Interval | str) -> int | Fraction | arb | str:
    if isinstance(value, str):
        return value
    if value.value is None:
        return value.lo.union(value.hi)
    return int(value.value) if value.value.denominator == 1 else value.value


def _read(returned: Any, precision: int) -> Interval | None:
    if isinstance(returned, arb):
        exact = decimals.to_fraction(returned) if returned.is_exact() else None
        return Interval.from_ball(returned) if exact is None else Interval.exact(exact, precision)
    if isinstance(returned, numbers.Rational | fmpq | fmpz):
        fraction = Fraction(int(returned.numerator), int(returned.denominator))
        return Interval.exact(fraction, precision)
    module = type(returned).__module__
    if module == "numpy" and returned.dtype == bool and returned.shape == ():
        return Interval.exact(int(returned))
    if module.startswith("sympy") and getattr(returned, "is_number", False):
        from verify.claims.algebra import from_sympy

        try:
            return enclose_constant(from_sympy(returned), precision)
        except (StatementError, DomainError):
            return None
    return None
