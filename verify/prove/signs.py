"""Why a goal that the kernel closed by algebra holds: its values, or its factors and their signs.

This is worked out again for the reader, and no verdict rests on it.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from typing import cast

from verify.claims.bounds import shown_apart
from verify.claims.evidence import Step
from verify.intervals.enclosure import DomainError, enclose
from verify.kernel.functions import refining
from verify.kernel.goals import Goal
from verify.kernel.ratios import Ratio, monomials
from verify.kernel.scope import Scope
from verify.kernel.solver import SIGNS
from verify.language.printing import to_text
from verify.library import FUNCTIONS
from verify.prove.legibility import tidy
from verify.terms import shapes, tree
from verify.terms.tree import ZERO, Expr, Relation

_LONGEST = 240
_MOST_HYPOTHESES = 8
_OPERATORS = {signs: operator for operator, signs in SIGNS.items()}
_BOUNDED = {"floor": "the integer part", "abs": "absolute values, maxima and minima"}


def as_comparison(goal: Goal) -> Relation:
    """With what is subtracted on the right."""
    operator, whole = goal.operator or "==", goal.expression
    if isinstance(whole, tree.Binary) and whole.operator == "-":
        is_two_sided = all(sign > 0 for _, sign in shapes.summands(whole.left))
        if is_two_sided or len(list(shapes.summands(whole.right))) > 1:
            return tidy(Relation(operator, whole.left, whole.right))
    parts = list(shapes.summands(tidy(whole)))
    left, right = ([part for part, sign in parts if sign * side > 0] for side in (1, -1))
    return Relation(operator, shapes.total(left), shapes.total(right))


def in_numbers(relation: Relation) -> str | None:
    """The values of both sides, if they have no variable and differ."""
    if tree.free_names(relation) or not tree.is_elementary(relation):
        return None
    with suppress(DomainError):
        sides = (enclose(side, {}, 256).bounds() for side in (relation.left, relation.right))
        left, right = shown_apart(*sides)
        if left != right:
            return f"the left side is {left} and the right side is {right}"
    return None


def by_algebra(goal: Goal, depth: int) -> tuple[str, list[Step]]:
    """A reason, and the lines that bear it out."""
    relation = as_comparison(goal)
    if goal.operator != "==" and (values := in_numbers(relation)):
        return values, []

    def attempt(units: dict[str, Fraction]) -> tuple[str, list[Step]]:
        scope = Scope(goal.hypotheses, goal.integers, units, thorough=False)
        return _reason(scope, goal, relation, depth)

    with suppress(Exception):  # A proof stands even if its reasons cannot be set out.
        return refining(attempt)
    return _from_hypotheses(goal, "", depth)


def _reason(scope: Scope, goal: Goal, relation: Relation, depth: int) -> tuple[str, list[Step]]:
    gap = scope.value(goal.expression)
    if goal.operator == "==" and gap:
        return _from_hypotheses(goal, "", depth)
    if not gap:
        forms = {to_text(relation.left), to_text(relation.right)}
        common = to_text(_factored(scope, scope.value(relation.left))[0])
        if len(common) > _LONGEST or common in forms:
            return "multiplied out, the sides are the same", []
        return "the sides are equal", [Step("Each simplifies to", common, depth)]
    if gap.constant is not None:
        return f"the difference of the sides simplifies to {to_text(tree.number(gap.constant))}", []
    product, factors = _factored(scope, gap)
    signs = {
        term: _OPERATORS.get(scope.possible(value))
        for term, value, power in factors
        if power % 2 or goal.operator != ">="
    }
    kinds = dict.fromkeys(_BOUNDED.get(scope.atoms[index].kind) for index in sorted(gap.generators))
    means = " and ".join(filter(None, kinds))
    is_plain = all(sign not in (None, "!=") for sign in signs.values())
    if len(to_text(product)) > _LONGEST or (len(factors) == 1 and (means or not is_plain)):
        return _from_hypotheses(goal, means, depth)
    lines = []
    plain = tidy(relation.left - relation.right)
    if to_text(product) != to_text(plain):
        lines.append(Step("The difference of the sides is", to_text(product), depth))
    is_one_sum = len(factors) == 1 and len(factors[0][1].top) > 1 and factors[0][2] % 2
    if is_one_sum or not is_plain:
        reason, given = _from_hypotheses(goal, means, depth)
        return reason, lines + given
    if signs:
        listed = (Relation(sign or "==", term, ZERO) for term, sign in signs.items())
        lines.append(Step("On the domain,", to_text(shapes.joined("and", list(listed))), depth))
    if any(len({size > 0 for size, _ in monomials(value.top)}) > 1 for _, value, _ in factors):
        lines += _from_hypotheses(goal, means, depth)[1] if signs else []
    return "the signs of the factors give this" if signs else "a square is not negative", lines


def _factored(scope: Scope, value: Ratio) -> tuple[Expr, list[tuple[Expr, Ratio, int]]]:
    """As a product, and each factor with its value and its power. Factors are turned positive."""
    if value.constant is not None:
        return tree.number(value.constant), []
    size, found = scope.factors(value)
    factors = []
    for polynomial, power in found:
        factor = Ratio(polynomial)
        if power % 2 and 1 not in scope.possible(factor):
            factor, size = -factor, -size
        factors.append((_term(scope, factor), factor, power))
    if size < 0 and len(factors) == 1 and factors[0][2] == 1:
        factors, size = [(_term(scope, -factors[0][1]), -factors[0][1], 1)], -size
    above, below = (
        shapes.product([tree.number(scale), *(f ** abs(k) for f, _, k in factors if k * side > 0)])
        for scale, side in ((size.numerator, 1), (size.denominator, -1))
    )
    return tidy(above / below), factors


def _term(scope: Scope, value: Ratio) -> Expr:
    return cast(Expr, tidy(_familiar(scope.term(value))))


def _familiar(node: tree.Node) -> tree.Node:
    """Powers, roots and ceilings, which the normal form writes in other ways."""
    node = tree.map_children(node, _familiar)
    match tidy(node) if isinstance(node, tree.Call) else node:
        case tree.Call("exp", (tree.Binary("*", power, tree.Call("log", (base,))),)):
            return base**power
        case tree.Call("exp", (tree.Binary("/", tree.Call("log", (base,)), root),)):
            return base ** (tree.ONE / root)
        case tree.Binary("^", base, tree.Number(half)) if half == Fraction(1, 2):
            return tree.Call("sqrt", (base,))
        case tree.Call("floor", (inner,)) if to_text(inner).startswith("-"):
            for name in (one.name for one in FUNCTIONS.values() if one.definition == "-floor(-x)"):
                return -tree.Call(name, (tidy(-inner),))
    return node


def _from_hypotheses(goal: Goal, means: str, depth: int) -> tuple[str, list[Step]]:
    """Those that shared variables link to the goal."""
    names, linked = tree.free_names(goal.expression), list[Relation]()
    while more := [h for h in goal.hypotheses if h not in linked and tree.free_names(h) & names]:
        linked += more
        names = names.union(*map(tree.free_names, more))
    text = to_text(tidy(shapes.joined("and", linked))) if linked else ""
    bounds = f"the bounds that define {means}" if means else "the signs of its terms"
    if not linked:
        return f"this follows from {bounds}", []
    is_short = len(linked) <= _MOST_HYPOTHESES and len(text) <= _LONGEST
    return f"this follows from the hypotheses and {bounds}", [
        Step("The hypotheses say that", text, depth)
    ] * is_short
