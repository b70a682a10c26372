"""The operations that depend on a sign or can be undefined, and substitution."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction

from verify.symbolic import forms
from verify.symbolic.balls import constant_floor
from verify.symbolic.context import SIGNS, Context
from verify.symbolic.factoring import factor, prime_powers, tidy
from verify.symbolic.failures import NoMethod, NoValue
from verify.symbolic.forms import ONE, ZERO, Atom, Form, Rational, apply, lift, of, product, total

RANDOM = "~"  # Begins the name of a random variable that has no value yet.
_LIKELY_FLOORS = (0, -1, 1, -2)
_LARGEST_FACTORIAL = 3000
_LONGEST_FALLING_PRODUCT = 12


def random_names(form: Form) -> list[str]:
    return sorted(name for name in form.names if name.startswith(RANDOM))


def divide(context: Context, top: Form, bottom: Form) -> Form:
    if context.is_zero(bottom):
        raise NoValue("it divides by zero")
    return top / bottom


def log(context: Context, form: Form) -> Form:
    """The sum of the logarithms of the factors."""
    if not context.holds(form, ">"):
        raise NoValue("the logarithm's argument is not positive")
    return log_of_size(context, form)


def log_of_size(context: Context, form: Form) -> Form:
    """log|form|, for a form that is not zero."""
    unit, factors = factor(form)
    if not unit:
        raise NoValue("the logarithm's argument is zero")
    [(monomial, size)] = unit.terms.items()
    logs = [apply("log", lift(prime)) * count for prime, count in prime_powers(abs(size))]
    signed: list[tuple[Form, Rational]] = list(factors)
    for atom, count in monomial:
        if atom.kind == "exp":
            logs.append(atom.argument)
        elif atom.kind == "root":
            logs.append(log_of_size(context, atom.argument) * count)
        elif atom.kind != "alternating":
            signed.append((of(atom), count))
    for part, count in signed:
        if not (sign := context.sign(part)):
            raise NoValue("the logarithm's argument is zero")
        logs.append(apply("log", part * sign) * count)
    return total(logs)


def power(context: Context, base: Form, exponent: Form | Rational) -> Form:
    exponent = lift(exponent)
    whole = exponent.whole
    if whole is not None and forms.is_expandable(base, whole):
        return base**whole if whole >= 0 else divide(context, ONE, base) ** -whole
    sign = context.sign(base)
    if not sign:
        if (side := context.sign(exponent)) < 0:
            raise NoValue("it raises zero to a negative power")
        return ZERO if side else ONE
    if sign < 0:
        exponent = whole_number(context, exponent, "the power of a negative number")
    size = forms.exp(exponent * log_of_size(context, base))
    return size if sign > 0 else size * alternating(context, exponent)


def alternating(context: Context, exponent: Form) -> Form:
    if not context.is_whole(exponent):
        return forms.alternating(exponent)
    odd = [forms.single(monomial) for monomial, size in exponent.ordered if size % 2]
    return product(map(forms.alternating, odd))


def whole_number(context: Context, form: Form, what: str) -> Form:
    """`form`, written so that it is seen to be whole."""
    below = floor(context, form)
    if context.holds(form - below, ">"):
        raise NoValue(f"{what} is not a whole number")
    return below


def floor(context: Context, form: Form) -> Form:
    form = tidy(form)
    whole = total(part for part in form.summands() if context.is_whole(part))
    whole += (form - whole).terms.get((), Fraction(0)) // 1
    rest = form - whole
    if not rest.names:
        return whole + constant_floor(rest)
    owner = context.owner(rest)
    if owner.cells and not owner.cells[-1].whole:
        from verify.symbolic.limits import floor_in_cell

        if (found := floor_in_cell(owner, rest)) is not None:
            return whole + found
    for level in _LIKELY_FLOORS if not owner.cells else (0,):
        if -1 not in context.possible(rest - level) and context.possible(rest - level - 1) == {-1}:
            return whole + level
    return whole + apply("floor", rest)


def factorial(context: Context, form: Form) -> Form:
    """The factorial of a whole number that is not negative. Nearby ones share an atom."""
    whole = form.whole
    if whole is not None:
        if whole < 0:
            raise NoMethod("a factorial of a negative number arose")
        return (
            lift(math.factorial(whole)) if whole <= _LARGEST_FACTORIAL else apply("factorial", form)
        )
    shift = int(form.terms.get((), 0))
    base = form - shift
    if not context.owner(form).cells and 0 < abs(shift) <= _LONGEST_FALLING_PRODUCT:
        if shift < 0:
            return apply("factorial", base) / product(base - k for k in range(-shift))
        if -1 not in context.possible(base):
            return apply("factorial", base) * product(base + k + 1 for k in range(shift))
    return apply("factorial", form)


def normal_cdf(context: Context, form: Form) -> Form:
    """A number is put in the lower tail, where nothing cancels."""
    form = tidy(form)
    signs = context.possible(form) if not form.names else None
    if signs == SIGNS[">"]:
        return 1 - apply("Phi", -form)
    return apply("Phi", form) if signs == SIGNS["<"] else forms.normal_cdf(form)


def substitute(context: Context, form: Form, values: Mapping[str, Form]) -> Form:
    """`form` at `values`. Raises `NoValue` unless every atom is defined there."""
    return _Substitution(values, context).visit(form)


def normalise(context: Context, form: Form) -> Form:
    """`form`, with each log(u) read as log|u|. Raises `NoValue` unless every atom is defined."""
    unchanged = {name: forms.variable(name) for name in form.names}
    return _Substitution(unchanged, context, by_size=True).visit(form)


def compose(form: Form, name: str, value: Form, positive: str = "") -> Form:
    """`form` at a `value` where the caller knows it to be defined. `positive` names a variable."""
    return _Substitution({name: value}, None, positive=positive).visit(form)


def replace(form: Form, atom: Atom, value: Form) -> Form:
    """`form` with `value` in the place of `atom`, where the caller knows it to be defined."""
    return _Substitution({}, None, {atom: value}).visit(form)


class _Substitution:
    def __init__(
        self,
        values: Mapping[str, Form],
        context: Context | None,
        atoms: Mapping[Atom, Form] | None = None,
        by_size: bool = False,
        positive: str = "",
    ) -> None:
        self.values, self.context, self.by_size, self.positive = values, context, by_size, positive
        self.done: dict[tuple[Atom, Rational], Form] = {(a, 1): v for a, v in (atoms or {}).items()}
        self.names = frozenset(values).union(*(atom.names for atom in atoms or {}))

    def visit(self, form: Form) -> Form:
        if self.names.isdisjoint(form.names):
            return form
        groups = form.collect(lambda atom: not self.names.isdisjoint(atom.names))
        return total(product(map(self.raised, key)) * size for key, size in groups.items())

    def raised(self, part: tuple[Atom, Rational]) -> Form:
        if part not in self.done:
            atom, count = part
            if atom.kind == "root":
                self.done[part] = self.root(self.visit(atom.argument), count)
            elif count == 1:
                self.done[part] = self.atom(atom)
            elif count < 0:
                self.done[part] = self.inverse(self.raised((atom, 1))) ** int(-count)
            else:
                self.done[part] = self.raised((atom, 1)) ** int(count)
        return self.done[part]

    def inverse(self, form: Form) -> Form:
        return divide(self.context, ONE, form) if self.context else form**-1

    def root(self, base: Form, count: Rational) -> Form:
        if self.context:
            return power(self.context, base, count)
        return forms.exp(self.log(base) * count)

    def log(self, form: Form) -> Form:
        if self.context:
            return (log_of_size if self.by_size else log)(self.context, form)
        if form.atom and form.atom.kind == "exp":
            return form.atom.argument
        counts = [
            sum(k for atom, k in key if atom.kind == "variable" and atom.label == self.positive)
            for key in form.terms
        ]
        count, here = int(max(counts, default=0)), forms.variable(self.positive)
        rest = form * here**-count
        return apply("log", here) * count + (ZERO if rest == ONE else apply("log", rest))

    def atom(self, atom: Atom) -> Form:
        if atom.kind == "variable":
            return self.values.get(atom.label, of(atom))
        arguments = tuple(map(self.visit, atom.arguments))
        first, context = arguments[0], self.context
        match atom.kind:
            case "exp":
                return forms.exp(first)
            case "inverse":
                return self.inverse(first)
            case "log":
                return self.log(first)
            case "Phi":
                plain = context and not random_names(first)
                return normal_cdf(context, first) if context and plain else forms.normal_cdf(first)
            case "alternating":
                return alternating(context, first) if context else forms.alternating(first)
            case "floor" if context:
                return floor(context, first)
            case "factorial" if context:
                return factorial(context, first)
            case "deferred":
                arguments = tuple(map(tidy, arguments))
                if context and not any(map(random_names, arguments)):
                    resolved: Form = atom.payload.resolve(context, arguments)
                    return resolved
        return of(Atom(atom.kind, arguments, atom.label, atom.payload))
