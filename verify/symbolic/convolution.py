"""Weighting by a law, and the law of a sum."""

from __future__ import annotations

from verify.symbolic.context import Cell, Context, each_cell
from verify.symbolic.factoring import tidy
from verify.symbolic.failures import NoMethod, NoValue
from verify.symbolic.forms import ONE, ZERO, Form, total, variable
from verify.symbolic.integrals import Body, integrate
from verify.symbolic.laws import ARGUMENT, Distribution, Finite, Piece, Spread, weight_at
from verify.symbolic.operations import compose
from verify.symbolic.sums import add_up
from verify.symbolic.writing import show, show_integrals, show_range

_MOST_SHOWN = 6


def over(context: Context, law: Distribution, name: str, body: Body) -> Form:
    """The sum or the integral of `body` over the support of `law`, weighted by it."""
    if isinstance(law, Finite):
        parts = [_weighted_value(context, value, mass, body) for value, mass in law.masses]
        for (value, _), part in zip(law.masses, parts, strict=True) if context.is_noting else ():
            if part and len(parts) <= _MOST_SHOWN:
                context.note(f"The value {name} = {show(value)} contributes", show(tidy(part)))
        return tidy(total(parts))
    parts = []
    for piece in law.pieces:

        def term(inner: Context, point: Form, piece: Piece = piece) -> Form:
            value = body(inner, point)
            return value and value * piece.at(inner, point)

        parts.append((add_up if law.whole else integrate)(context, name, piece.lo, piece.hi, term))
    return tidy(total(parts))


def _weighted_value(context: Context, value: Form, mass: Form, body: Body) -> Form:
    try:
        return mass and mass * body(context, value)
    except NoValue:
        if context.is_zero(mass):
            return ZERO
        raise


def is_continuous(law: Distribution) -> bool:
    return isinstance(law, Spread) and not law.whole


def convolution(
    context: Context, left: Distribution, right: Distribution, ratio: Form, text: str
) -> Distribution:
    """The law of a draw from `left` plus `ratio` times a draw from `right`."""
    if isinstance(left, Finite) and isinstance(right, Finite):
        masses: dict[Form, Form] = {}
        for a, p in left.masses:
            for b, q in right.masses:
                masses[a + ratio * b] = masses.get(a + ratio * b, ZERO) + p * q
        return Finite(tuple(masses.items()))
    whole = not is_continuous(left)
    if whole and ratio != ONE:
        raise NoMethod("the sum has no closed form")
    name = context.fresh("w")

    integrals: dict[Cell, dict[Cell, Form]] = {}

    def weight(inner: Context) -> tuple[Cell, Form]:
        def other(at: Context, y: Form) -> Form:
            return weight_at(at, left, variable(name) - ratio * y)

        value = over(inner, right, "y", other)
        integrals[inner.cells[-1]] = dict(inner.pieces)
        return inner.cells[-1], value

    parts = each_cell(context, Cell(name, whole=whole), weight)
    for cell, pieces in integrals.items() if context.is_noting else ():
        if pieces:
            where = show_range(name, cell.lo, cell.hi)
            context.note(f"For {where}, convolve, splitting at the kinks", show_integrals(pieces))
    what = "mass function" if whole else "density"
    return spread_of(context, parts, whole, f"The {what} of {text}")


def spread_of(context: Context, parts: list[tuple[Cell, Form]], whole: bool, text: str) -> Spread:
    pieces: list[Piece] = []
    for cell, value in parts:
        weight = tidy(compose(value, cell.name, variable(ARGUMENT)))
        if whole and pieces and pieces[-1].weight == weight:
            pieces[-1] = Piece(pieces[-1].lo, cell.hi, weight)
        else:
            pieces.append(Piece(cell.lo, cell.hi, weight))
        if value and context.is_noting:
            where = show_range(cell.name, cell.lo, cell.hi, "<=" if whole else "<")
            context.note(f"{text} at {cell.name}, for {where}", show(value))
    return Spread(tuple(piece for piece in pieces if piece.weight), whole)
