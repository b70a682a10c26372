"""Expectations of forms in independent random variables, one variable at a time."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from flint import arb, ctx

from verify.symbolic import balls, forms
from verify.symbolic.context import Cell, Context, each_cell
from verify.symbolic.convolution import convolution, is_continuous, over, spread_of
from verify.symbolic.deferred import absolute, indicator, is_indicator
from verify.symbolic.derivatives import differentiate
from verify.symbolic.factoring import tidy
from verify.symbolic.failures import NoMethod, NoValue
from verify.symbolic.forms import ONE, ZERO, Atom, Form, lift, of, product, single, total, variable
from verify.symbolic.integrals import Body
from verify.symbolic.laws import ARGUMENT, Distribution, Finite, Piece, Spread
from verify.symbolic.limits import limit_at
from verify.symbolic.operations import RANDOM, compose, random_names, replace, substitute
from verify.symbolic.series import weighted
from verify.symbolic.writing import show

Laws = Mapping[str, Distribution]

_MOST_VALUES = 20_000
_MOST_BITS_ONE_BY_ONE = 96


def expect(context: Context, form: Form, laws: Laws) -> Form:
    """Raises `NoValue` if `form` is not integrable."""
    names = random_names(form)
    if len(names) <= 1:
        return _iterated(context, form, laws) if names else form
    groups = form.collect(lambda atom: bool(random_names(of(atom))))
    try:
        parts = (_of_product(context, single(key), laws) * size for key, size in groups.items())
        return tidy(total(parts))
    except NoValue:
        # One term's infinity may cancel another's, or be multiplied by zero.
        _iterated(context, absolute(context, form), laws, plainly=True)
        return _iterated(context, form, laws, plainly=True)


def density_of(context: Context, form: Form, laws: Laws) -> Spread:
    """The law of `form`. Raises `NoValue` if it has an atom."""
    form, laws = _merged(context, form, laws)
    names = random_names(form)
    continuous = [name for name in names if is_continuous(laws[name])]
    if not continuous:
        raise NoValue("it has atoms, and so no density")
    if form == variable(names[0]) and isinstance(law := laws[names[0]], Spread):
        return law
    return _by_distribution_function(context, form, laws)


def _by_distribution_function(context: Context, form: Form, laws: Laws) -> Spread:
    name = context.fresh("w")

    def cumulative(inner: Context) -> tuple[Cell, Form]:
        return inner.cells[-1], expect(inner, indicator(inner, form - variable(name), "<="), laws)

    parts = each_cell(context, Cell(name), cumulative)
    for (left, below), (right, above) in pairwise(parts):
        before = limit_at(context, below, name, left.hi, -1)
        after = limit_at(context, above, name, right.lo, 1)
        if not (isinstance(before, Form) and isinstance(after, Form)):
            raise NoMethod("its distribution function was not found")
        if not context.is_zero(after - before):
            raise NoValue("it has an atom, and so no density")
    slopes = [(cell, tidy(differentiate(value, name))) for cell, value in parts]
    return spread_of(context, slopes, False, "Differentiate the distribution function: the density")


def _factors(term: Form) -> list[Form]:
    """The factors of one product, with an exponential of a sum taken apart."""
    [monomial] = term.terms
    found = []
    for atom, count in monomial:
        if atom.kind == "exp":
            found += [forms.exp(part) for part in atom.argument.summands()]
        else:
            found.append(of(atom, count))
    return found


def _of_product(context: Context, term: Form, laws: Laws) -> Form:
    """Factors that share no variable are independent."""
    blocks: list[Form] = []
    for factor in _factors(term):
        names = set(random_names(factor))
        linked = [block for block in blocks if names.intersection(block.names)]
        blocks = [*(block for block in blocks if block not in linked), product([factor, *linked])]
    parts = []
    for block in blocks:
        merged, known = _merged(context, block, laws)
        if len(random_names(merged)) > 1 and not _is_tame(merged) and not _is_signed(merged):
            _iterated(context, absolute(context, merged), known, plainly=True)
        parts.append(_iterated(context, merged, known))
    return product(parts)


def _is_tame(form: Form) -> bool:
    """Whether `form` grows no faster than a polynomial, which every law here can integrate."""
    return all(
        is_indicator(atom)
        or (atom.kind in ("variable", "Phi") and count > 0)
        or (
            atom.label in ("abs", "min", "max", "floor", "ceil")
            and all(map(_is_tame, atom.arguments))
        )
        for monomial in form.terms
        for atom, count in monomial
        if random_names(of(atom))
    )


def _is_signed(form: Form) -> bool:
    """Whether `form` keeps one sign, so that the order of integration is free (Tonelli)."""
    return len(form.terms) == 1 and all(
        atom.kind in ("exp", "Phi") or is_indicator(atom) or atom.label == "abs" or count % 2 == 0
        for monomial in form.terms
        for atom, count in monomial
        if random_names(of(atom))
    )


def _iterated(context: Context, form: Form, laws: Laws, plainly: bool = False) -> Form:
    """Integrate over one variable, outermost. `plainly` takes no product or sum apart."""
    names = random_names(form)
    if not names:
        return form

    def rank(name: str) -> tuple[int, int]:
        law = laws[name]
        kind = 2 if isinstance(law, Finite) else int(law.whole)
        return kind, sum(name in atom.names for atom in form.atoms)

    name = max(names, key=rank)
    law = laws[name]

    def body(inner: Context, value: Form) -> Form:
        rest = substitute(inner, form, {name: value})
        return _iterated(inner, rest, laws, True) if plainly else expect(inner, rest, laws)

    label = name.removeprefix(RANDOM).lower() if name[1:].isidentifier() else "w"
    try:
        return over(context, law, label, body)
    except NoMethod:
        if isinstance(law, Finite) or not law.whole or context.cells:
            raise
        ends = [end for piece in law.pieces for end in (piece.lo, piece.hi) if end is not None]
        free = form.names.union(*(piece.weight.names for piece in law.pieces)) - {*names, ARGUMENT}
        if free or any(end.whole is None for end in ends):
            raise
        # The result is an enclosure whatever the inner sums are, and exact ones are slow.
        exact_sums, context.case.exact_sums = context.case.exact_sums, False
        try:
            return total(_one_by_one(context, piece, form, body) for piece in law.pieces)
        finally:
            context.case.exact_sums = exact_sums


def _one_by_one(context: Context, piece: Piece, form: Form, body: Body) -> Form:
    """Enclose an expectation by taking each likely value of a discrete variable in turn."""
    lo, hi = (piece.lo or ZERO).whole or 0, None if piece.hi is None else piece.hi.whole
    groups = form.collect(lambda atom: bool(random_names(of(atom))))
    is_bounded = all(is_indicator(atom) for key in groups for atom, _ in key)
    weights = weighted(piece.weight, ARGUMENT)
    if len(weights) != 1 or not (is_bounded or (hi is not None and hi - lo < _MOST_VALUES)):
        raise NoMethod("it has no closed form, and too many values to take one by one")
    [(weight, scale)] = weights.items()
    bits = min(context.case.precision, _MOST_BITS_ONE_BY_ONE)
    with ctx.workprec(bits + 128):
        most = sum((abs(balls.value(size)) for size in groups.values()), arb(0))
        mode, result = weight.mode(lo, hi), arb(0)
        for first, side, end in ((mode, 1, hi), (mode - 1, -1, lo)):
            if weight.outlasts(first, side, end, _MOST_VALUES):
                raise NoMethod("it has no closed form, and too many values to take one by one")
            for k, mass, change in weight.walk(first, side, end) if first >= lo else ():
                result += mass * balls.sharp_value(body(context, lift(k)), bits)
                left = mass * most * change / (1 - change)
                if is_bounded and change < 1 and left <= abs(result) * arb(2) ** -bits:
                    result += left * arb(0, 1)
                    break
                if abs(k - mode) > _MOST_VALUES:
                    raise NoMethod("it has no closed form, and too many values to take one by one")
        return balls.enclosed(result) * scale


def _merged(context: Context, form: Form, laws: Laws) -> tuple[Form, Laws]:
    """Put one new variable in the place of each sum or maximum of variables found nowhere else."""
    while len(names := random_names(form)) > 1:
        pairs = ((a, b) for index, a in enumerate(names) for b in names[index + 1 :])
        found = next(filter(None, (_merge_sum(context, form, laws, *pair) for pair in pairs)), None)
        if not (found := found or _merge_extreme(context, form, laws)):
            break
        form, laws = found
    return form, laws


def _merge_sum(
    context: Context, form: Form, laws: Laws, first: str, second: str
) -> tuple[Form, Laws] | None:
    left, right = laws[first], laws[second]
    if type(left) is not type(right) or is_continuous(left) != is_continuous(right):
        return None
    for part in (form, *(argument for atom in form.walk() for argument in atom.arguments)):
        a, b = forms.linear(part, first), forms.linear(part, second)
        if a and b and not random_names(a[1]) and not random_names(b[1]):
            break
    else:
        return None
    if context.is_zero(a[1]) or context.is_zero(b[1]):
        return None
    ratio = tidy(b[1] / a[1])
    shown = "" if ratio in (ONE, -ONE) else f"({show(ratio)})*"
    name = f"{first} {'-' if ratio == -ONE else '+'} {shown}{_bracketed(second)}"
    changed = tidy(compose(form, first, variable(name) - ratio * variable(second)))
    if second in changed.names:
        return None
    try:
        return changed, {**laws, name: convolution(context, left, right, ratio, name[1:])}
    except NoMethod:
        return None


def _bracketed(name: str) -> str:
    return name[1:] if name[1:].isidentifier() else f"({name[1:]})"


def _merge_extreme(context: Context, form: Form, laws: Laws) -> tuple[Form, Laws] | None:
    for atom in form.walk():
        names = random_names(of(atom))
        if (
            atom.kind != "deferred"
            or atom.label not in ("min", "max")
            or not _is_mergeable(atom, laws)
        ):
            continue
        name = f"{RANDOM}{atom.label}({', '.join(name[1:] for name in names)})"
        changed = replace(form, atom, variable(name))
        if changed.names.isdisjoint(names):
            try:
                return changed, {**laws, name: _by_distribution_function(context, of(atom), laws)}
            except (NoMethod, NoValue):
                continue
    return None


def _is_mergeable(atom: Atom, laws: Laws) -> bool:
    return all(
        _is_tame(part) and any(is_continuous(laws[name]) for name in random_names(part))
        for part in atom.arguments
    )
