"""Limits, by continuity where that serves and otherwise by leading terms.

Each function here is built from exp, log, Phi and arithmetic, so it is eventually monotone, and
L'Hopital's rule may be read in both directions. A leading term is c*exp(G), with c constant and
G the growth.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from verify.symbolic import forms, operations
from verify.symbolic.balls import constant_floor
from verify.symbolic.context import Cell, Context
from verify.symbolic.derivatives import differentiate
from verify.symbolic.factoring import is_zero, over_denominator, tidy
from verify.symbolic.failures import NoMethod, NoValue
from verify.symbolic.forms import (
    HALF,
    ONE,
    PI,
    ZERO,
    Atom,
    Form,
    Monomial,
    apply,
    exp,
    lift,
    separate,
    single,
    total,
    variable,
)

_MOST_STEPS = 4000
_MOST_CANCELLATIONS = 12
_MOST_STAIRS = 200


@dataclass(frozen=True)
class Infinite:
    sign: int


def limit_at(
    context: Context, form: Form, name: str, point: Form | None, side: int
) -> Form | Infinite:
    """The limit as `name` falls to `point` (side 1) or rises to it (side -1).

    With no point, `name` goes to the infinity that lies opposite `side`. The caller knows that
    `form` is defined on the way. `context` does not bind `name`.
    """
    if name not in form.names:
        return form
    if point is not None and not _has_steps(form, name):
        try:
            return operations.substitute(context, form, {name: point})
        except NoValue:
            pass
    return _Asymptotics(context, name).limit(_at_infinity(form, name, point, side), outermost=True)


def eventual_sign(context: Context, form: Form) -> int:
    """The sign of `form` on the germ that `context` binds last."""
    cell = context.cells[-1]
    point, side = (cell.lo, 1) if cell.lo is not None else (cell.hi, -1)
    if point is not None:
        value = limit_at(context.outer, form, cell.name, point, side)
        if sign := value.sign if isinstance(value, Infinite) else context.sign(value):
            return sign
    far = _at_infinity(form, cell.name, point, side)
    lead = _Asymptotics(context.outer, cell.name).lead(far)
    return context.sign(lead[0]) if lead else 0


def floor_in_cell(context: Context, form: Form) -> Form | None:
    """The one value of floor(form) on a real cell, which is cut at each step if they are few."""
    cell = context.cells[-1]
    ends = [(cell.lo, 1), (cell.hi, -1)]
    if cell.germ:
        point, side = ends[cell.lo is None]
        value = limit_at(context.outer, form, cell.name, point, side)
        if isinstance(value, Infinite):
            return None
        below = operations.floor(context.outer, value)
        return below - 1 if context.holds(form - below, "<") else below
    values = [limit_at(context.outer, form, cell.name, point, side) for point, side in ends]
    if not (isinstance(values[0], Form) and isinstance(values[1], Form)):
        return None
    rise = tidy(values[1] - values[0])
    if any(1 in context.possible(rise * side - _MOST_STAIRS) for side in (-1, 1)):
        return None
    stairs = 0 if rise.names else constant_floor(rise)
    guess = operations.floor(context.outer, values[0]) + stairs // 2
    for _ in range(_MOST_STAIRS):
        if context.holds(form - guess, "<"):
            guess -= 1
        elif context.holds(form - guess - 1, ">="):
            guess += 1
        else:
            return guess
    return None


def _has_steps(form: Form, name: str) -> bool:
    return any(atom.kind in ("floor", "alternating") and name in atom.names for atom in form.walk())


def _at_infinity(form: Form, name: str, point: Form | None, side: int) -> Form:
    far = variable(name)
    value = far * -side if point is None else point + far**-1 * side
    return operations.compose(form, name, value, positive=name)


class _Asymptotics:
    """Behaviour as `name` grows without bound."""

    def __init__(self, context: Context, name: str) -> None:
        self.context = context.within(Cell(name, germ=True))
        self.name = name
        self.steps = self.cancellations = 0
        self.leads: dict[Atom, tuple[Form, Form] | None] = {}

    def limit(self, form: Form, outermost: bool = False) -> Form | Infinite:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise NoMethod("its limit was not found")
        groups = separate(form, self.name)
        finite = groups.pop((), ZERO)
        if all(self._depth(single(monomial).atom) is not None for monomial in groups):
            for monomial in sorted(groups, key=lambda key: self._depth(single(key).atom) or 0):
                if sign := self.context.sign(groups[monomial]):
                    return Infinite(sign)
            return finite
        growing, swinging = [], []
        for monomial, size in groups.items():
            steady = tuple(part for part in monomial if part[0].kind != "alternating")
            lead = self._of_monomial(steady)
            trend = self.limit(lead[1]) if lead else Infinite(-1)
            if lead is None or trend == Infinite(-1):
                continue
            if steady != monomial:
                swinging.append((set(monomial) - set(steady), size))
            elif isinstance(trend, Infinite):
                growing.append(single(monomial) * size)
            else:
                finite += size * lead[0] * exp(trend)
        if swinging := [(atoms, size) for atoms, size in swinging if self.context.sign(size)]:
            plain = {(Atom("alternating", (variable(self.name),)), 1)}
            if outermost and len(swinging) == 1 and swinging[0][0] == plain:
                raise NoValue("it oscillates and has no limit")
            raise NoMethod("its limit was not found")
        lead = self.lead(total(growing))
        trend = self.limit(lead[1]) if lead else Infinite(-1)
        if lead is None or trend == Infinite(-1):
            return tidy(finite)
        if isinstance(trend, Infinite):
            return Infinite(self.context.sign(lead[0]))
        return tidy(finite + lead[0] * exp(trend))

    def lead(self, form: Form) -> tuple[Form, Form] | None:
        """The coefficient, which is not zero, and the growth. None if `form` is eventually zero."""
        if is_zero(form):
            return None
        best: list[tuple[Form, Form]] = []
        growth = ZERO
        for monomial, size in separate(form, self.name).items():
            if (lead := self._of_monomial(monomial)) is None:
                continue
            gap = self.limit(lead[1] - growth) if best else Infinite(1)
            if gap == Infinite(1):
                best, growth = [(size * lead[0], single(monomial) * size)], lead[1]
            elif isinstance(gap, Form):
                best.append((size * lead[0] * exp(gap), single(monomial) * size))
        if not best:
            return None
        coefficient = tidy(total(size for size, _ in best))
        if self.context.sign(coefficient):
            return coefficient, growth
        if len(best) == 1:
            return self.lead(form - best[0][1])
        return self._after_cancellation(form, growth)

    def _after_cancellation(self, form: Form, growth: Form) -> tuple[Form, Form] | None:
        numerator, below = over_denominator(form)
        if any(self.name in part.names for part in below):
            lead = self.lead(numerator)
            for part, power in below.items():
                under = self.lead(part)
                if lead is None or under is None:
                    return None
                lead = lead[0] / under[0] ** power, lead[1] - under[1] * power
            return lead
        divisor, is_factor = self._divisor(form)
        if is_factor:
            lead, common = self.lead(tidy(form / divisor)), self.lead(divisor)
            return lead and common and (lead[0] * common[0], lead[1] + common[1])
        self.cancellations += 1
        if self.cancellations > _MOST_CANCELLATIONS:
            raise NoMethod("too many of its terms cancel to find its limit")
        try:
            return self._by_derivative(form, growth, divisor)
        finally:
            self.cancellations -= 1

    def _divisor(self, form: Form) -> tuple[Form, bool]:
        """What to divide by so that a derivative simplifies, and whether it is a common factor."""
        atoms = [atom for atom in form.atoms if self.name in atom.names and atom.arguments]
        if not atoms:
            raise NoMethod("its limit was not found")
        top = max(atoms, key=lambda atom: len(atom.key))
        groups: dict[Monomial, Form] = {}
        for monomial, size in separate(form, self.name).items():
            key = tuple(
                part for part in monomial if part[0] == top or part[0].kind == top.kind == "exp"
            )
            rest = tuple(part for part in monomial if part not in key)
            groups[key] = groups.get(key, ZERO) + single(rest) * size
        if len(groups) == 1 and next(iter(groups)):
            return single(next(iter(groups))), True
        if top.kind in ("log", "Phi"):
            return groups[max(groups, key=lambda key: key[0][1] if key else 0)], False
        simplest = min(groups, key=lambda key: len(forms.monomial_key(key)))
        return single(simplest) * groups[simplest], False

    def _by_derivative(self, form: Form, growth: Form, divisor: Form) -> tuple[Form, Form] | None:
        """A ratio is the integral of its derivative, if that diverges or the ratio tends to 0."""
        if (below := self.lead(divisor)) is None:
            divisor, below = exp(growth), (ONE, growth)
        vanishes = self.limit(growth - below[1]) != Infinite(1)
        lead = self.lead(tidy(differentiate(form / divisor, self.name)))
        found = lead and self._integral(*lead)
        if vanishes or (found and self.limit(found[1]) == Infinite(1)):
            return found and (found[0] * below[0], found[1] + below[1])
        return self._by_derivative(form, growth, exp(growth))

    def _integral(self, size: Form, growth: Form) -> tuple[Form, Form]:
        here, rate = variable(self.name), differentiate(growth, self.name)
        order = self.limit(rate * here)
        if isinstance(order, Infinite):
            steep = self._nonzero_lead(rate)
            return size / steep[0], growth - steep[1]
        if not self.context.sign(order + 1):
            raise NoMethod("its limit was not found")
        return size / (order + 1), growth + apply("log", here)

    def _nonzero_lead(self, form: Form) -> tuple[Form, Form]:
        if (lead := self.lead(form)) is None:
            raise NoMethod("its limit was not found")
        return lead

    def _of_monomial(self, monomial: Monomial) -> tuple[Form, Form] | None:
        size, growth = ONE, ZERO
        for atom, power in monomial:
            if atom not in self.leads:
                self.leads[atom] = self._of_atom(atom)
            if (lead := self.leads[atom]) is None:
                return None
            size *= operations.power(self.context, lead[0], power)
            growth += lead[1] * power
        return size, growth

    def _depth(self, atom: Atom | None) -> int | None:
        """How many logarithms of the variable `atom` is, if that is all it is."""
        if atom is not None and atom.kind == "log":
            inner = self._depth(atom.argument.atom)
            return None if inner is None else inner + 1
        return 0 if atom is not None and atom.kind == "variable" else None

    def _of_atom(self, atom: Atom) -> tuple[Form, Form] | None:
        if self._depth(atom) is not None:
            return ONE, apply("log", forms.of(atom))
        inner = atom.argument
        match atom.kind:
            case "exp":
                return ONE, inner
            case "root":
                return self._nonzero_lead(inner)
            case "inverse":
                size, growth = self._nonzero_lead(inner)
                return size**-1, -growth
            case "log":
                size, growth = self._nonzero_lead(inner)
                trend = self.limit(growth)
                if isinstance(trend, Infinite):
                    return self.lead(growth)
                value = operations.log(self.context, size) + trend
                return (value, ZERO) if self.context.sign(value) else self.lead(inner - 1)
        end = self.limit(inner)
        if atom.kind == "Phi":
            if end == Infinite(-1):
                size, growth = self._nonzero_lead(-inner)
                return forms.normal_density(ZERO) / size, -inner * inner / 2 - growth
            return ONE if isinstance(end, Infinite) else operations.normal_cdf(
                self.context, end
            ), ZERO
        if atom.kind == "floor" and isinstance(end, Infinite):
            return self.lead(inner)
        if atom.kind == "factorial" and end == Infinite(1):  # Stirling's formula
            size = forms.root(lift(2), HALF) * forms.root(PI, HALF)
            return size, (inner + Fraction(1, 2)) * apply("log", inner) - inner
        raise NoMethod("its limit was not found")
