"""Definite integrals: split at the kinks, then a checked antiderivative on each piece."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from verify.symbolic import balls, forms, operations
from verify.symbolic.antiderivatives import antiderivative
from verify.symbolic.context import Cell, Context, each_cell
from verify.symbolic.cubature import cubature
from verify.symbolic.derivatives import differentiate
from verify.symbolic.factoring import is_zero, tidy
from verify.symbolic.failures import NoMethod, NoValue
from verify.symbolic.forms import (
    EULER,
    HALF,
    PI,
    ZERO,
    Atom,
    Form,
    Monomial,
    exp,
    linear,
    total,
    variable,
)
from verify.symbolic.limits import Infinite, limit_at
from verify.symbolic.quadrature import quadrature
from verify.symbolic.writing import show, show_range

Body = Callable[[Context, Form], Form]

_DIVERGES = "the integral diverges"


def integrate(context: Context, name: str, lo: Form | None, hi: Form | None, body: Body) -> Form:
    """The integral of `body` from `lo` up to `hi`. Single points do not count."""
    if lo is not None and hi is not None and context.possible(hi - lo) == {0}:
        return ZERO
    cell = Cell(context.fresh(name), lo, hi)
    return tidy(total(each_cell(context, cell, lambda inner: _of_body(inner, body))))


def is_numerical(context: Context, form: Form) -> bool:
    """Whether `form`, on the innermost cell, may be enclosed."""
    cell = context.cells[-1]
    ends = (end.names for end in (cell.lo, cell.hi) if end is not None)
    return not form.names.union(*ends) - {cell.name}


def diverges(context: Context, form: Form, point: Form | None, side: int) -> bool:
    """Whether `form` is at least of the order of 1/(d*log(d)) at a distance d from an end."""
    name = context.cells[-1].name
    gap = variable(name) * -side if point is None else (variable(name) - point) * side
    distance = gap * forms.apply("log", gap)
    try:
        value = limit_at(context.outer, form * distance, name, point, side)
        return isinstance(value, Infinite) or not context.is_zero(value)
    except (NoMethod, NoValue):
        return False


def _diverges_at_an_end(context: Context, form: Form) -> bool:
    cell = context.cells[-1]
    return diverges(context, form, cell.lo, 1) or diverges(context, form, cell.hi, -1)


def _of_body(context: Context, body: Body) -> Form:
    """If an integral inside has no closed form, the two are enclosed as one double integral."""
    cell = context.cells[-1]
    try:
        form = body(context, variable(cell.name))
    except NoMethod:
        if context.outer.cells or not is_numerical(context, ZERO):
            raise
        context.postponed = {}
        form = body(context, variable(cell.name))
    try:
        return _with_postponed(context, form) if context.postponed else _piece(context, form)
    except NoMethod:
        postponed, outer = context.outer.postponed, context.cells[0]
        names = form.names.union(*(end.names for end in (cell.lo, cell.hi) if end is not None))
        if postponed is None or names - {outer.name, cell.name}:
            raise
        atom = Atom("postponed", (variable(outer.name),), str(len(postponed)))
        postponed[atom] = cell, form
        return forms.of(atom)


def _with_postponed(context: Context, form: Form) -> Form:
    parts, postponed = [], context.postponed or {}
    for monomial, size in form.collect(lambda atom: atom.kind == "postponed").items():
        atom = forms.single(monomial).atom
        if any(inner.kind == "postponed" for inner in size.walk()) or (monomial and not atom):
            raise NoMethod("an integral inside it has no closed form")
        if atom is None:
            parts.append(_piece(context, size))
        elif is_numerical(context, size):
            cell, inner = postponed[atom]
            parts.append(balls.enclosed(cubature(inner * size, context.cells[-1], cell)))
        else:
            raise NoMethod("an integral inside it has no closed form")
    return total(parts)


def _piece(context: Context, form: Form) -> Form:
    form = tidy(form)
    if not form:
        return ZERO
    context.outer.pieces.append((context.cells[-1], form))
    for atom in form.walk():
        if atom.kind == "floor" and (line := linear(atom.argument, context.cells[-1].name)):
            return _stair_by_stair(context, form, atom, line)
    may_enclose = is_numerical(context, form)
    attempts = [_closed_form, *[_enclosure] * may_enclose]
    if context.case.numerical and may_enclose and not _diverges_at_an_end(context, form):
        attempts.reverse()
    failure = None
    for attempt in attempts:
        try:
            return attempt(context, form)
        except NoMethod as error:
            failure = error
        if _diverges_at_an_end(context, form):
            raise NoValue(_DIVERGES)
    raise failure or NoMethod("it has no closed form")


def _stair_by_stair(context: Context, form: Form, stair: Atom, line: tuple[Form, Form]) -> Form:
    """The sum, over the values of a floor, of the integral where it has that value."""
    from verify.symbolic.sums import add_up

    cell, outer, (intercept, slope) = context.cells[-1], context.outer, line
    for end, side in ((cell.lo, 1), (cell.hi, -1)):
        far = form * variable(cell.name) ** 2
        if end is None and limit_at(outer, far, cell.name, None, side) != ZERO:
            raise NoMethod("it has endless steps, and was not shown to converge")
    ends = [
        None if end is None else operations.floor(outer, intercept + slope * end)
        for end in (cell.lo, cell.hi)
    ]
    first, last = ends[:: context.sign(slope) or 1]

    def step(at: Context, level: Form) -> Form:
        def part(inner: Context, x: Form) -> Form:
            rise = intercept + slope * x - level
            if inner.holds(rise, "<") or inner.holds(rise - 1, ">="):
                return ZERO
            return operations.substitute(
                inner, operations.replace(form, stair, level), {cell.name: x}
            )

        return integrate(at, cell.name, cell.lo, cell.hi, part)

    return add_up(outer, context.fresh("k"), first, last, step)


def _enclosure(context: Context, form: Form) -> Form:
    cell = context.cells[-1]
    return balls.enclosed(quadrature(form, cell.name, cell.lo, cell.hi, context.case.precision))


def _closed_form(context: Context, form: Form) -> Form:
    cell, outer = context.cells[-1], context.outer
    standard = total(
        forms.single(monomial) * size
        for monomial, size in forms.separate(form, cell.name).items()
        if cell.lo is None and cell.hi is None and _gumbel_moment(context, monomial) is not None
    )
    guess, rest = antiderivative(context, form - standard, cell.name)
    rest += standard
    by_rule = _on_whole_line(context, rest) if rest else ZERO
    try:
        # Every atom is defined on the open cell, so the antiderivative is smooth there.
        found = operations.normalise(context, guess)
        gap = differentiate(found, cell.name) + rest - form
        if not is_zero(gap) and not _vanishes(context, gap):
            raise NoMethod("no antiderivative of it passed its check")
    except NoValue:
        raise NoMethod("no antiderivative of it passed its check") from None
    start, end = (
        limit_at(outer, found, cell.name, point, side)
        for point, side in ((cell.lo, 1), (cell.hi, -1))
    )
    if isinstance(start, Infinite) or isinstance(end, Infinite):
        raise NoValue(_DIVERGES)
    if outer.is_noting:
        where = show_range(cell.name, cell.lo, cell.hi)
        shown = show(form), show(tidy(found))
        if rest:
            outer.note(f"For {where}, integrate by a standard integral", shown[0])
        elif all(shown):
            text = f"For {where}, an antiderivative, checked by differentiating it"
            outer.note(text, f"diff({shown[1]}, {cell.name}) == {shown[0]}")
    return end - start + by_rule


def _vanishes(context: Context, gap: Form) -> bool:
    gap = operations.normalise(context, gap)
    sizes = forms.separate(gap, context.cells[-1].name).values()
    return is_zero(gap) or all(context.possible(size) == {0} for size in sizes)


def _on_whole_line(context: Context, form: Form) -> Form:
    cell = context.cells[-1]
    parts = []
    for monomial, size in forms.separate(form, cell.name).items():
        found = (rule(context, monomial) for rule in (_normal_against_cdf, _gumbel_moment))
        value = next((one for one in found if one is not None), None)
        if value is None or cell.lo is not None or cell.hi is not None:
            raise NoMethod(f"no antiderivative of {show(form) or 'a piece of it'} was found")
        parts.append(value * size)
    return total(parts)


def _normal_against_cdf(context: Context, monomial: Monomial) -> Form | None:
    """E[Phi(a + b*Z)] = Phi(a / sqrt(1 + b^2)) for a standard normal Z."""
    name, atoms = context.cells[-1].name, {atom.kind: atom for atom, k in monomial if k == 1}
    if len(monomial) != 2 or set(atoms) != {"Phi", "exp"}:
        return None
    line, bell = linear(atoms["Phi"].argument, name), forms.polynomial(atoms["exp"].argument, name)
    if not line or not bell or len(bell) != 3 or context.sign(bell[2]) >= 0:
        return None
    variance = (-bell[2] * 2) ** -1
    mean = bell[1] * variance
    mass = operations.power(context, variance * PI * 2, HALF) * exp(bell[0] + mean * bell[1] / 2)
    spread = operations.power(context, tidy(1 + line[1] * line[1] * variance), HALF)
    return mass * operations.normal_cdf(context, (line[0] + line[1] * mean) / spread)


def _gumbel_moment(context: Context, monomial: Monomial) -> Form | None:
    """x^k * exp(m*a*x - c*exp(a*x)) is the gamma function's k-th derivative at m, for k = 1, 2."""
    name = context.cells[-1].name
    k = sum(count for atom, count in monomial if atom.kind == "variable")
    others = [atom for atom, _ in monomial if atom.kind != "variable"]
    if k not in (1, 2) or [atom.kind for atom in others] != ["exp"]:
        return None
    groups = forms.separate(others[0].argument, name)
    slope = groups.pop(next(iter(variable(name).terms)), None)
    inner = forms.single(next(iter(groups))).atom if len(groups) == 1 else None
    line = linear(inner.argument, name) if inner and inner.kind == "exp" else None
    if slope is None or not line or line[0] or not (direction := context.sign(line[1])):
        return None
    [size], rate = groups.values(), line[1]
    m = tidy(slope / rate).whole
    if m is None or not 0 < m < 100 or context.sign(size) >= 0:
        return None
    mean = sum(Fraction(1, j) for j in range(1, m)) - EULER - operations.log(context, -size)
    variance = PI * PI / 6 - sum(Fraction(1, j * j) for j in range(1, m))
    moment = mean if k == 1 else mean * mean + variance
    return moment * math.factorial(m - 1) * direction / ((-size) ** m * rate ** int(k + 1))
