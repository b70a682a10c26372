"""The ranges and the means that the hypotheses state, which the simulation then relies on."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from verify.claims.faults import Declined
from verify.intervals.interval import REALS, Interval
from verify.pipeline.drawn import ground
from verify.pipeline.drawn.clauses import Clause, clauses
from verify.pipeline.drawn.unrolling import has_means
from verify.pipeline.drawn.world import MOST_MISSED, Missing, World
from verify.terms import tree
from verify.terms.tree import Expr, Formula, Relation


def assume_ranges(world: World, hypotheses: Sequence[Formula]) -> None:
    """Note the ranges and the means that they state. A random index needs its range first."""
    pending = list(hypotheses)
    for _ in range(2):
        declined = []
        for hypothesis in pending:
            try:
                if _may_bound(hypothesis):
                    _assume_each(world, hypothesis)
            except Missing:
                continue
            except Declined:
                declined.append(hypothesis)
        pending = declined


def _assume_each(world: World, hypothesis: Formula) -> None:
    missed = 0
    for clause in clauses(world, Clause(hypothesis, {})):
        try:
            _assume(world, clause)
        except Missing:
            if (missed := missed + 1) == MOST_MISSED:
                return


def _may_bound(hypothesis: Formula) -> bool:
    nodes = list(tree.walk(hypothesis))
    return (
        any(isinstance(one, tree.Random) for one in nodes)
        and any(isinstance(one, Relation) for one in nodes)
        and not any(isinstance(one, tree.Distributed) for one in nodes)
    )


def _assume(world: World, clause: Clause) -> None:
    formula, bound = clause.formula, clause.bound
    if clause.guards:
        return
    if isinstance(formula, tree.Connective) and not has_means(formula):
        options = [
            one for one in formula.parts if isinstance(one, Relation) and one.operator == "=="
        ]
        if len(options) == len(formula.parts) and len({one.left for one in options}) == 1:
            term = world.value(options[0].left, bound)
            if not isinstance(term, tuple):
                reaches = (world.range_of(world.number(one.right, bound)) for one in options)
                world.columns.assume(term, reduce(Interval.hull, reaches))
    if not isinstance(formula, Relation) or formula.operator == "!=":
        return
    for side, operator, other in (
        (formula.left, formula.operator, formula.right),
        (formula.right, tree.FLIPPED[formula.operator], formula.left),
    ):
        if isinstance(side, tree.Expectation) and operator == "==" and not _has_chance(other):
            values = world.value(side.operand, bound), world.value(other, bound)
            ground.coordinatewise(world.averager.stated.setdefault, *values)
        elif (
            tree.is_random(side)
            and not has_means(formula)
            and (isinstance(side, tree.Random) or not tree.is_random(other))
        ):
            limit, term = world.value(other, bound), world.value(side, bound)
            if isinstance(limit, tuple) or isinstance(term, tuple):
                continue
            reach = world.range_of(limit)
            within = Interval(
                REALS.lo if "<" in operator else reach.lo, REALS.hi if ">" in operator else reach.hi
            )
            world.columns.assume(term, within)
            if isinstance(side, tree.Norm) and ">" not in operator:
                size = abs(reach)
                for one in world.variables(side.operand, bound):
                    world.columns.assume(one, size.hull(-size))


def _has_chance(term: Expr) -> bool:
    return tree.is_random(term) or has_means(term)
