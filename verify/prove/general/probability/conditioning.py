"""Jensen's inequality for a conditional mean, and goals that follow once it is averaged."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel.general.canonical import canonical, polynomial
from verify.prove.general import monomials
from verify.prove.general.pages import DIRECT, LIGHT, Page
from verify.prove.general.probability import moves
from verify.prove.general.probability.dependence import as_function
from verify.prove.general.variation import NotSmooth, variation
from verify.terms import shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import NOTHING, ONE, ZERO, Call, Expectation, Expr, Relation


def add_tangent(page: Page, gap: Expr) -> bool:
    """For a gap E[Y given H] - g(E[X given H]), where Y lies above each tangent to g at X."""
    for outer, inner in _pairs(gap):
        curve = canonical(outer - gap)
        with suppress(NotSmooth):
            slope = _slope(curve, inner)
            values = {"A": curve - slope * inner, "B": slope, "H": inner.given}
            if moves.by_lemma(
                page, "conditional-tangent", DIRECT + 1, X=inner.operand, Y=outer.operand, **values
            ):
                return True
    return False


def _pairs(gap: Expr) -> Iterator[tuple[Expectation, Expectation]]:
    found = [
        one for one in moves.means(gap) if isinstance(one, Expectation) and tree.is_random(one)
    ]
    if len(found) == 2 and found[0].given == found[1].given and not any(map(is_vector, found)):
        for outer, inner in (found, found[::-1]):
            if polynomial(gap).get(((outer, 1),)) == 1:
                yield outer, inner


def _slope(curve: Expr, point: Expr) -> Expr:
    """At a corner of `abs`, the slope on one side."""
    direction: dict[Expr, Expr] = {point: ONE}
    for node in reversed(list(tree.walk(curve))):
        if isinstance(node, Call) and node.function == "abs":
            side = tree.indicator(Relation(">=", node.arguments[0], ZERO)) * 2 - 1
            direction[node] = side * variation(node.arguments[0], direction)
    return variation(curve, direction)


def add_averaged(page: Page, gap: Expr, level: int) -> bool:
    """For a gap E[Y] - E[g(E[X given H])], from the same of the means given H."""
    groups = monomials.grouped(polynomial(gap), moves.has_mean)
    terms = {one: size for one, size in groups.items() if isinstance(one, Expectation)}
    inner = {mean for one in terms for mean in moves.means(one.operand) if tree.is_random(mean)}
    if len(terms) != 2 or len(inner) != 1 or not isinstance(mean := inner.pop(), Expectation):
        return False
    parts = []
    for one, size in terms.items():
        if one.given != NOTHING or is_vector(one):
            return False
        if tree.is_random(as_function(one.operand, mean).body):
            page.cite("total expectation", LIGHT, X=one.operand, H=mean.given)
            parts.append(size * Expectation(one.operand, mean.given))
        else:
            parts.append(size * one.operand)
    return moves.averaged(page, shapes.total(parts), ">=", level)
