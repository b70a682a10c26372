"""Densities at a point, divergences, limits and derivatives, each from its definition."""

from __future__ import annotations

from verify.symbolic import operations
from verify.symbolic.context import Cell, Context
from verify.symbolic.convolution import over
from verify.symbolic.derivatives import differentiate
from verify.symbolic.factoring import tidy
from verify.symbolic.failures import NoValue
from verify.symbolic.forms import ONE, ZERO, Form, variable
from verify.symbolic.integrals import Body
from verify.symbolic.laws import ARGUMENT, Distribution, Finite, Spread, weight_at
from verify.symbolic.limits import Infinite, limit_at
from verify.symbolic.writing import show


def density_at(context: Context, law: Spread, point: Form) -> Form:
    """Where the density jumps, it takes the larger of its two limits."""
    best = ZERO
    for piece in law.pieces:
        above = 1 if piece.lo is None else context.sign(point - piece.lo)
        below = 1 if piece.hi is None or above < 0 else context.sign(piece.hi - point)
        if above > 0 and below > 0:
            return piece.at(context, point)
        if above >= 0 and below >= 0 and (above or below):
            name = context.fresh("w")
            weight = operations.compose(piece.weight, ARGUMENT, variable(name))
            value = limit_at(context, weight, name, point, 1 if below else -1)
            if isinstance(value, Infinite):
                raise NoValue("the density is infinite there")
            best = value if not best or context.sign(value - best, "either") > 0 else best
    return best


def kullback_leibler(context: Context, left: Distribution, right: Distribution) -> Form:
    """The expectation under `left` of the logarithm of the ratio of the two weights."""

    def log_ratio(inner: Context, point: Form) -> Form:
        above, below = _weights(inner, left, right, point)
        if inner.is_zero(above):
            return ZERO
        if inner.is_zero(below):
            raise NoValue("it is infinite, as the second law gives no weight to part of the first")
        return operations.log(inner, tidy(above / below))

    return over(context, left, "x", log_ratio)


def total_variation(context: Context, left: Distribution, right: Distribution) -> Form:
    """The weight that `left` has in excess of `right`."""

    def excess(inner: Context, point: Form) -> Form:
        above, below = _weights(inner, left, right, point)
        return tidy(1 - below / above) if inner.sign(above - below, "negative") > 0 else ZERO

    return over(context, left, "x", excess)


def limit(context: Context, name: str, point: Form | Infinite, body: Body, whole: bool) -> Form:
    """Two-sided, unless `body` is defined on one side only."""
    name = context.fresh(name)
    if isinstance(point, Infinite):
        far = context.within(Cell(name, whole=whole, germ=True))
        near = body(far, variable(name) * point.sign)
        _note_germ(context, f"For large {name}", near)
        return _finite(limit_at(context, near, name, None, -1), "the limit is infinite")
    values = [
        _finite(limit_at(context, near, name, point, side), "the limit is infinite")
        for side, near in _germs(context, name, point, body)
    ]
    return _agreed(context, values, "the limits from the left and from the right differ")


def derivative(context: Context, name: str, point: Form, body: Body) -> Form:
    """A function that is continuous at a point has as its derivative the limit of its slope."""
    name = context.fresh(name)
    value = body(context, point)
    slopes = []
    for side, near in _germs(context, name, point, body):
        reached = limit_at(context, near, name, point, side)
        if isinstance(reached, Infinite) or not context.is_zero(reached - value):
            raise NoValue("the function jumps there, so it has no derivative")
        slope = limit_at(context, tidy(differentiate(near, name)), name, point, side)
        slopes.append(_finite(slope, "the slope is infinite"))
    return _agreed(context, slopes, "the slopes on the left and on the right differ")


def require_defined_near(context: Context, name: str, point: Form, body: Body) -> None:
    """Raises `NoValue` unless `body` is defined at `point`, or just to one side of it."""
    try:
        body(context, point)
    except NoValue:
        _germs(context, context.fresh(name), point, body)


def _weights(
    context: Context, left: Distribution, right: Distribution, point: Form
) -> tuple[Form, Form]:
    """A discrete law and a continuous one give no weight to each other's values."""
    kinds = {isinstance(law, Finite) or law.whole for law in (left, right)}
    if len(kinds) > 1:
        return weight_at(context, left, point) and ONE, ZERO
    return weight_at(context, left, point), weight_at(context, right, point)


def _germs(context: Context, name: str, point: Form, body: Body) -> list[tuple[int, Form]]:
    found, failure = [], None
    for side, cell in ((1, Cell(name, lo=point, germ=True)), (-1, Cell(name, hi=point, germ=True))):
        try:
            found.append((side, body(context.within(cell), variable(name))))
        except NoValue as error:
            failure = error
    if failure and not found:
        raise failure
    is_alike = len(found) == 2 and found[0][1] == found[1][1]
    for side, near in found if context.is_noting else ():
        where = "near" if is_alike else "just above" if side > 0 else "just below"
        _note_germ(context, f"For {name} {where} {show(point)}", near)
    return found


def _note_germ(context: Context, where: str, form: Form) -> None:
    if context.is_noting:
        context.note(f"{where}, the function is", show(tidy(form)))


def _finite(value: Form | Infinite, cause: str) -> Form:
    if isinstance(value, Infinite):
        raise NoValue(cause)
    return value


def _agreed(context: Context, values: list[Form], cause: str) -> Form:
    if not context.is_zero(values[0] - values[-1]):
        raise NoValue(cause)
    return tidy(values[0])
