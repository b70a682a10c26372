"""Bounds on a sum with no closed form, from the integral of its monotone terms."""

from __future__ import annotations

from verify.language import tree
from verify.symbolic import operations
from verify.symbolic.context import Cell, Context, Cut
from verify.symbolic.derivatives import differentiate
from verify.symbolic.evaluation import Scope, body_of, evaluate
from verify.symbolic.factoring import tidy
from verify.symbolic.failures import Stop
from verify.symbolic.forms import ZERO, Form, variable
from verify.symbolic.integrals import integrate
from verify.symbolic.limits import Infinite, limit_at


def bracket(context: Context, scope: Scope, term: tree.Expr) -> tuple[Form, Form] | None:
    """The sum lies between the integral plus its first term and the integral plus its last."""
    if not isinstance(term, tree.Accumulation) or term.kind != "sum":
        return None
    try:
        return _bracket(context, scope, term)
    except (Stop, Cut):
        return None


def _bracket(context: Context, scope: Scope, term: tree.Accumulation) -> tuple[Form, Form] | None:
    def end(node: tree.Expr) -> Form:
        return operations.whole_number(context, evaluate(context, scope, node), "an end")

    lo, hi = end(term.lower), None if term.upper == tree.Constant("inf") else end(term.upper)
    name, body = context.fresh(term.variable), body_of(scope, term)
    if hi is not None and context.holds(hi - lo, "<="):
        only = body(context, lo) if context.is_zero(hi - lo) else ZERO
        return only, only
    inner = context.within(Cell(name, lo, hi))
    form = tidy(body(inner, variable(name)))
    values = []
    for point, side in ((lo, 1), (hi, -1)):
        reached = limit_at(context, form, name, point, side)
        value = ZERO if point is None else body(context, point)
        if isinstance(reached, Infinite) or not context.is_zero(reached - value):
            return None
        values.append(value)
    least, most = values[:: inner.sign(tidy(differentiate(form, name)), "either")]
    area = integrate(context, term.variable, lo, hi, body)
    return tidy(area + least), tidy(area + most)
