"""The check that an operation on random variables is defined with probability 1."""

from __future__ import annotations

from collections.abc import Mapping

from verify.symbolic.context import Cell, Context, each_cell
from verify.symbolic.failures import NoValue
from verify.symbolic.forms import Form, variable
from verify.symbolic.laws import Distribution, Finite
from verify.symbolic.operations import random_names, substitute


def require_defined(context: Context, form: Form, laws: Mapping[str, Distribution]) -> None:
    """Visit every cell of the joint support. `form` may have cancelled out of the expectation."""
    names = random_names(form)
    if not names:
        return
    name = max(names, key=lambda one: isinstance(law := laws[one], Finite) or law.whole)
    law = laws[name]

    def visit(inner: Context, value: Form) -> None:
        require_defined(inner, substitute(inner, form, {name: value}), laws)

    def visit_cell(inner: Context) -> None:
        cell = inner.cells[-1]
        if cell.whole and cell.lo is not None and cell.lo == cell.hi:
            visit(context, cell.lo)
        else:
            visit(inner, variable(cell.name))

    if isinstance(law, Finite):
        for value, mass in law.masses:
            try:
                visit(context, value)
            except NoValue:
                if not context.is_zero(mass):
                    raise
        return
    for piece in law.pieces:
        each_cell(context, Cell(context.fresh("x"), piece.lo, piece.hi, law.whole), visit_cell)
