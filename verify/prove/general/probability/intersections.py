"""The chance that every member of an independent family does something is a product."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from verify.prove.general import monomials, ranges
from verify.prove.general.occurrences import summand
from verify.prove.general.pages import DIRECT, Page
from verify.prove.general.probability import moves
from verify.prove.general.probability.bounds import shown_sign
from verify.terms import chance, logic, tree
from verify.terms.tree import ONE, ZERO, Expr, Formula, Quantifier, Relation, Template

_LEVEL = DIRECT + 1


def add_products(page: Page, goal: Formula) -> bool:
    """Where the goal has a product or a power, whose factors those chances may be."""
    factors = list(dict.fromkeys(_factors(goal)))
    if not (factors and moves.knows(page, tree.Independent)):
        return False
    events = (one for mean in moves.means(goal) for one in _intersections(page, mean))
    return any([_add_product(page, *one, factors) for one in events])  # noqa: C419


def _factors(goal: Formula) -> Iterator[Template]:
    for node in tree.walk(goal):
        match node:
            case tree.Binary("^", base, exponent) if tree.free_names(exponent):
                yield Template((tree.fresh("i", tree.free_names(base)),), base)
            case tree.Fold("prod") if not tree.is_random(node):
                yield summand(node)


def _intersections(page: Page, mean: Expr) -> Iterator[tuple[Expr, Quantifier]]:
    """The indicator of the event or of its opposite, with that as an event about every index."""
    if not (isinstance(mean, tree.Expectation) and mean.given == tree.NOTHING):
        return
    term = mean.operand
    event = tree.children(term)[0] if chance.is_indicator(term) else None
    if isinstance(event, Relation) and event.operator not in ("==", "!="):
        event = _of_an_extreme(page, event)
    if isinstance(event, Quantifier) and chance.is_countable(event):
        every = event if event.kind == "all" else logic.negated(event)
        if isinstance(every, Quantifier) and tree.INFINITY not in tree.walk(every):
            yield (term if event.kind == "all" else ONE - term), every


def _of_an_extreme(page: Page, event: Relation) -> Quantifier | None:
    core, size, rest = monomials.as_a_line(ranges.oriented(event))
    if not (
        isinstance(core, tree.Fold) and core.kind != "prod" and (sign := shown_sign(page, size))
    ):
        return None
    each = Relation(">=" if "=" in event.operator else ">", size * core.body + rest, ZERO)
    every = Quantifier("all", each, core.variable, tree.Sort.WHOLE, core.lower, core.upper)
    return every if (sign > 0) == (core.kind == "min") else replace(every, kind="some")


def _add_product(page: Page, term: Expr, every: Quantifier, factors: list[Template]) -> bool:
    index = tree.Name(page.new_name("i", every))
    member = tree.indicator(tree.substitute(every.body, {every.variable: index}))
    happens = logic.over_range(Relation(">", member, ZERO), index.name, every.lower, every.upper)
    if not moves.averaged(page, term - tree.indicator(happens), "==", _LEVEL):
        return False
    ranges.add_count(page, every.lower, every.upper)
    span: dict[str, Expr | Template] = {"m": every.lower, "n": every.upper}
    for factor, name in product(factors, ("intersection", "unlikely-intersection")):
        if moves.by_lemma(page, name, _LEVEL, X=Template((index.name,), member), c=factor, **span):
            if tree.free_names(factor.body).isdisjoint(factor.parameters):
                moves.by_lemma(page, "constant-product", c=factor.body, **span)
            return True
    return False
