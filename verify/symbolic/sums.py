"""Sums: by a checked telescoping, by a few stated rules, or term by term."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise

from verify.symbolic import forms
from verify.symbolic.antiderivatives import partial_fractions
from verify.symbolic.context import Cell, Context, each_cell
from verify.symbolic.factoring import is_zero, tidy
from verify.symbolic.failures import NoMethod, NoValue
from verify.symbolic.forms import (
    ONE,
    PI,
    ZERO,
    Form,
    Monomial,
    exp,
    lift,
    linear,
    product,
    separate,
    single,
    total,
    variable,
)
from verify.symbolic.integrals import Body, diverges, is_numerical
from verify.symbolic.limits import Infinite, limit_at
from verify.symbolic.operations import compose, factorial, power, substitute
from verify.symbolic.series import series
from verify.symbolic.writing import show, show_range

_FEW_TERMS = 8
_MOST_WRITTEN_OUT = 200
_MOST_STEPS = 400
_LONGEST_SHIFT = 8
_ZETA = {2: Fraction(1, 6), 4: Fraction(1, 90), 6: Fraction(1, 945)}
_DIVERGES = "the sum diverges"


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
            raise NoValue(_DIVERGES)
    raise failure or NoMethod("it has no closed form")


def _enclosure(context: Context, form: Form) -> Form:
    cell = context.cells[-1]
    lo, hi = (cell.lo or ZERO).whole, None if cell.hi is None else cell.hi.whole
    if lo is None or (hi is None and cell.hi is not None):
        raise NoMethod("its ends are not known")
    return series(form, cell.name, lo, hi, context.case.precision)


def _closed_form(context: Context, form: Form) -> Form:
    name = context.cells[-1].name
    groups = form.collect(lambda atom: atom.kind == "factorial" and name in atom.names)
    plain = groups.pop((), ZERO)
    parts = [
        _with_factorials(context, factorials, monomial) * size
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
    by_rule = _zeta(context, rest) if rest else ZERO
    if not is_zero(_shifted(partial, name, 1) - partial + rest - form):
        raise NoMethod("no closed form of the sum passed its check")
    try:
        if any(atom.kind in ("inverse", "log", "root") for atom in partial.walk()):
            substitute(context, partial, {name: variable(name)})
        start = substitute(outer, partial, {name: lo})
        end = None if cell.hi is None else substitute(outer, partial, {name: cell.hi + 1})
    except NoValue:
        raise NoMethod("no closed form of the sum passed its check") from None
    last = limit_at(outer, partial, name, None, -1) if end is None else end
    if isinstance(last, Infinite):
        raise NoValue(_DIVERGES)
    if outer.is_noting and partial:
        text = f"For {show_range(name, lo, cell.hi, '<=')}, each term is F({name} + 1) - F({name}), with F"
        outer.note(text, show(tidy(partial)))
    return last - start + by_rule


def _antidifference(context: Context, form: Form) -> tuple[Form, Form]:
    """A guess at F and r with F(k+1) - F(k) + r = `form`."""
    name = context.cells[-1].name
    found = ZERO
    for _ in range(_MOST_STEPS):
        groups = {m: size for m, part in separate(form, name).items() if (size := tidy(part))}
        form = total(single(monomial) * size for monomial, size in groups.items())
        for monomial in sorted(groups, key=lambda key: -_degree(key)):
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


def _degree(monomial: Monomial) -> int:
    return int(sum(count for atom, count in monomial if atom.kind == "variable"))


def _is_rational(monomial: Monomial) -> bool:
    return all(atom.kind in ("variable", "inverse") for atom, _ in monomial)


def _ratio(monomial: Monomial, name: str) -> Form | None:
    """r, if `monomial` is k^n * r^k."""
    ratio = ONE
    for atom, count in monomial:
        line = linear(atom.argument, name) if atom.arguments else None
        if line and atom.kind == "exp":
            ratio *= exp(line[1])
        elif line and atom.kind == "alternating" and line[1].whole is not None:
            ratio *= forms.alternating(line[1])
        elif atom.kind != "variable" or count < 0:
            return None
    return ratio


def _geometric(context: Context, monomial: Monomial) -> Form | None:
    """The leading term of the antidifference of k^n * r^k."""
    name = context.cells[-1].name
    if (ratio := _ratio(monomial, name)) is None:
        return None
    if not context.is_zero(ratio - 1):
        return single(monomial) / (ratio - 1)
    return single(monomial) * variable(name) / (_degree(monomial) + 1) if ratio == ONE else None


def _neighbour(monomial: Monomial, others: list[Monomial], name: str) -> Form | None:
    """The sum of the terms in between, if `monomial` is another of the terms a few steps on."""
    for by in range(1, _LONGEST_SHIFT + 1):
        earlier = separate(_shifted(single(monomial), name, -by), name)
        if len(earlier) == 1 and next(iter(earlier)) in set(others) - {monomial}:
            return total(_shifted(single(monomial), name, -k) for k in range(1, by + 1))
    return None


def _zeta(context: Context, form: Form) -> Form:
    """The sums of 1/k^2, 1/k^4 and 1/k^6."""
    cell, parts = context.cells[-1], []
    for monomial, size in separate(form, cell.name).items():
        atom, count = monomial[0] if len(monomial) == 1 else (None, 0)
        line = linear(atom.argument, cell.name) if atom and atom.kind == "inverse" else None
        order, offset = (count, line[0]) if line and line[1] == ONE else (-count, ZERO)
        first = ((cell.lo or ZERO) + offset).whole
        is_power = atom and (atom.kind == "variable" or (line and line[1] == ONE))
        if not (is_power and order in _ZETA and cell.hi is None and first and 0 < first < 1000):
            raise NoMethod(f"no closed form for the sum of {show(form) or 'its terms'} was found")
        head = sum(Fraction(1, k ** int(order)) for k in range(1, first))
        parts.append((PI ** int(order) * _ZETA[int(order)] - head) * size)
    context.outer.note("Use Euler's values of the zeta function")
    return total(parts)


def _with_factorials(context: Context, factorials: Monomial, monomial: Monomial) -> Form:
    """k^n * r^k over (k - a)!, over (k - a)!(b - k)!, or over two such pairs."""
    cell, outer = context.cells[-1], context.outer
    name, here = cell.name, variable(cell.name)
    lines = [linear(atom.argument, name) for atom, count in factorials for _ in range(int(-count))]
    starts = [-line[0] for line in lines if line and line[1] == ONE]
    ends = [line[0] for line in lines if line and line[1] == -ONE]
    term = single(factorials) * single(monomial)
    rest = single(monomial)
    while len(starts) == 1 and len(absorbed := tidy(rest * (here - starts[0] + 1)).terms) <= 2:
        if not any(atom.kind == "inverse" for atom in rest.atoms) or not absorbed:
            break
        rest, starts = tidy(rest * (here - starts[0] + 1)), [starts[0] - 1]
    is_known = len(starts) + len(ends) == len(lines) and all(k < 0 for _, k in factorials)
    groups = separate(rest, name)
    ratios = [_ratio(key, name) for key in groups]
    if is_known and rest == ONE and len(starts) == len(ends) == 2:
        return _vandermonde(context, starts, ends)
    if not is_known or None in ratios or len(starts) != 1 or len(ends) > 1:
        raise NoMethod("the sum has no closed form")
    start, end = starts[0], ends[0] if ends else None
    lo = cell.lo or ZERO
    head = (lo - start).whole
    tail = 0 if end is None else None if cell.hi is None else (end - cell.hi).whole
    if head is None or tail is None or (end is None and cell.hi is not None):
        raise NoMethod("a part of an exponential or binomial series has no closed form")
    if min(head, tail) < 0 or head + tail > (_FEW_TERMS if not term.names - {name} else 64):
        raise NoMethod("a part of an exponential or binomial series has no closed form")

    def at(k: Form) -> Form:
        below = [factorial(outer, k - start), *(factorial(outer, last - k) for last in ends)]
        return substitute(outer, rest, {name: k}) / product(below)

    whole = total(
        _full_series(outer, key, name, ratio or ONE, start, end) * size
        for (key, size), ratio in zip(groups.items(), ratios, strict=True)
    )
    outer.note("Sum by the " + ("exponential series" if end is None else "binomial theorem"))
    left_out = [start + k for k in range(head)] + [last - k for last in ends for k in range(tail)]
    return whole - total(map(at, left_out))


def _full_series(
    context: Context, monomial: Monomial, name: str, ratio: Form, start: Form, end: Form | None
) -> Form:
    """k^n is a combination of the falling powers of k - start, each of which shifts the series."""
    degree = _degree(monomial)
    first = substitute(context, single(monomial) * variable(name) ** -degree, {name: start})
    differences, parts = [(start + j) ** degree for j in range(degree + 1)], []
    for m in range(degree + 1):
        size = differences[0] / factorial(context, lift(m)) * ratio**m
        differences = [b - a for a, b in pairwise(differences)]
        if end is None:
            parts.append(size * exp(ratio))
        elif context.is_zero(ratio + 1):
            parts.append(size if context.is_zero(end - start - m) else ZERO)
        else:
            n = end - start
            falling = product(n - j for j in range(m)) / factorial(context, n)
            parts.append(size * falling * power(context, tidy(ratio + 1), n - m))
    return total(parts) * first


def _vandermonde(context: Context, starts: list[Form], ends: list[Form]) -> Form:
    cell, outer = context.cells[-1], context.outer
    if cell.lo not in starts or cell.hi not in ends:
        raise NoMethod("the sum has no closed form")
    below = product(factorial(outer, end - start) for start in starts for end in ends)
    outer.note("Sum by Vandermonde's identity")
    return factorial(outer, total(ends) - total(starts)) / below
