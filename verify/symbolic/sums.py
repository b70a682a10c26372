"""Sums: by a checked telescoping, by a few stated rules, or term by term."""

from __future__ import annotations

from verify.symbolic.antiderivatives import partial_fractions
from verify.symbolic.context import Cell, Context, each_cell
from verify.symbolic.factoring import is_zero, tidy
from verify.symbolic.failures import NoMethod, NoValue
from verify.symbolic.forms import (
    ONE,
    ZERO,
    Form,
    Monomial,
    separate,
    single,
    total,
    variable,
)
from verify.symbolic.integrals import Body, diverges, is_numerical
from verify.symbolic.limits import Infinite, limit_at
from verify.symbolic.operations import compose, substitute
from verify.symbolic.series import series
from verify.symbolic.sum_rules import (
    DIVERGES,
    degree_of,
    ratio_of,
    standard_series,
    with_factorials,
)
from verify.symbolic.writing import show, show_range

_FEW_TERMS = 8
_MOST_WRITTEN_OUT = 200
_MOST_STEPS = 400
_HIGHEST_POWER = 24
_LONGEST_SHIFT = 8


def add_up(context: Context, name: str, lo: Form | None, hi: Form | None, body: Body) -> Form:
    """The sum of `body` over the whole numbers from `lo` to `hi`. An empty sum is zero."""
    if lo is None:
        below = add_up(context, name, -(hi or ZERO), None, lambda inner, k: body(inner, -k))
        return below if hi is not None else below + add_up(context, name, ONE, None, body)
    if hi is not None and context.holds(hi - lo, "<"):
        return ZERO
    cell = Cell(context.fresh(name), lo, hi, whole=True)
    return tidy(total(each_cell(context, cell, lambda inner: _piece(inner, body))))


def _piece(context: Context, body: Body) -> Form:
    cell, outer = context.cells[-1], context.outer
    lo = cell.lo or ZERO
    count = None if cell.hi is None else (cell.hi - lo + 1).whole
    if count is None and cell.hi is not None and outer.possible(cell.hi - lo) == {0}:
        count = 1
    if count is None or count > _FEW_TERMS:
        try:
            return _of_form(context, tidy(body(context, variable(cell.name))))
        except NoMethod:
            if count is None or count > _MOST_WRITTEN_OUT:
                raise
    outer.note(f"Add the terms for {show_range(cell.name, lo, cell.hi, '<=')} one by one")
    return total(body(outer, lo + k) for k in range(count))


def _of_form(context: Context, form: Form) -> Form:
    cell = context.cells[-1]
    if not form:
        return ZERO
    attempts = [_closed_form, *[_enclosure] * is_numerical(context, form)]
    failure = None
    for attempt in reversed(attempts) if context.case.numerical else attempts:
        try:
            return attempt(context, form)
        except NoMethod as error:
            failure = error
        if cell.hi is None and diverges(context, form, None, -1):
            raise NoValue(DIVERGES)
    raise failure or NoMethod("it has no closed form")


def _enclosure(context: Context, form: Form) -> Form:
    cell = context.cells[-1]
    lo, hi = (cell.lo or ZERO).whole, None if cell.hi is None else cell.hi.whole
    if lo is None or (hi is None and cell.hi is not None):
        raise NoMethod("its ends are not known")
    return series(form, cell.name, lo, hi, context.case.precision, context.case.exact_sums)


def _closed_form(context: Context, form: Form) -> Form:
    name = context.cells[-1].name
    groups = form.collect(lambda atom: atom.kind == "factorial" and name in atom.names)
    plain = groups.pop((), ZERO)
    parts = [
        with_factorials(context, factorials, monomial) * size
        for factorials, rest in groups.items()
        for monomial, size in separate(rest, name).items()
    ]
    return total([*parts, _telescoped(context, plain)] if plain else parts)


def _shifted(form: Form, name: str, by: int) -> Form:
    return compose(form, name, variable(name) + by)


def _telescoped(context: Context, form: Form) -> Form:
    cell, outer = context.cells[-1], context.outer
    name, lo = cell.name, cell.lo or ZERO
    partial, rest = _antidifference(context, form)
    by_rule = standard_series(context, rest)
    if not is_zero(_shifted(partial, name, 1) - partial + rest - form):
        raise NoMethod("no closed form of the sum passed its check")
    try:
        substitute(context, partial, {other: variable(other) for other in partial.names})
        start = substitute(outer, partial, {name: lo})
        end = None if cell.hi is None else substitute(outer, partial, {name: cell.hi + 1})
    except NoValue:
        raise NoMethod("no closed form of the sum passed its check") from None
    last = limit_at(outer, partial, name, None, -1) if end is None else end
    if isinstance(last, Infinite):
        raise NoValue(DIVERGES)
    if outer.is_noting and partial:
        where = show_range(name, lo, cell.hi, "<=")
        text = f"For {where}, each term is F({name} + 1) - F({name}), where F({name}) is"
        outer.note(text, show(tidy(partial)))
    return last - start + by_rule


def _antidifference(context: Context, form: Form) -> tuple[Form, Form]:
    """A guess at F and r with F(k+1) - F(k) + r = `form`."""
    name = context.cells[-1].name
    found = ZERO
    if any(abs(degree_of(monomial)) > _HIGHEST_POWER for monomial in separate(form, name)):
        raise NoMethod("the power in the sum is too high for a closed form")
    for _ in range(_MOST_STEPS):
        groups = {m: size for m, part in separate(form, name).items() if (size := tidy(part))}
        form = total(single(monomial) * size for monomial, size in groups.items())
        for monomial in sorted(groups, key=lambda key: -degree_of(key)):
            parts = partial_fractions(context, monomial, name) if _is_rational(monomial) else None
            if parts is not None:
                form += (parts - single(monomial)) * groups[monomial]
                break
            guess = _geometric(context, monomial) or _neighbour(monomial, list(groups), name)
            if guess:
                guess *= groups[monomial]
                found, form = found + guess, form - _shifted(guess, name, 1) + guess
                break
        else:
            break
    return found, form


def _is_rational(monomial: Monomial) -> bool:
    return all(atom.kind in ("variable", "inverse") for atom, _ in monomial)


def _geometric(context: Context, monomial: Monomial) -> Form | None:
    """The leading term of the antidifference of k^n * r^k."""
    name = context.cells[-1].name
    if (ratio := ratio_of(monomial, name)) is None:
        return None
    if not context.is_zero(ratio - 1):
        return single(monomial) / (ratio - 1)
    return single(monomial) * variable(name) / (degree_of(monomial) + 1) if ratio == ONE else None


def _neighbour(monomial: Monomial, others: list[Monomial], name: str) -> Form | None:
    """The sum of the terms in between, if `monomial` is another of the terms a few steps on."""
    for by in range(1, _LONGEST_SHIFT + 1):
        earlier = separate(_shifted(single(monomial), name, -by), name)
        if len(earlier) == 1 and next(iter(earlier)) in set(others) - {monomial}:
            return total(_shifted(single(monomial), name, -k) for k in range(1, by + 1))
    return None
