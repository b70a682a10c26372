"""From a stand-in to the statistic whose draws estimate it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import cast

from verify.claims.faults import Declined
from verify.empirical.experiment import Term
from verify.language import compounds
from verify.language.printing import to_text
from verify.library import FUNCTIONS, LAWS
from verify.pipeline.drawn import ground
from verify.pipeline.drawn.averaging import is_conditional
from verify.pipeline.drawn.ground import is_function_of
from verify.pipeline.drawn.piloting import at_likely_centres
from verify.pipeline.drawn.unrolling import Bound, Mean
from verify.pipeline.drawn.world import World
from verify.pipeline.experiments import float_ends
from verify.terms import chance, tree
from verify.terms.tree import ZERO, Event, Expr

_MOST_LEVELS = 2**16


def estimand(world: World, stand_in: Expr) -> Term:
    text, mean = cast(tree.External, stand_in).function, world.means[stand_in]
    node, design = mean.node, world.columns.design
    if isinstance(node, tree.Information):
        return _information(world, text, node, mean.bound)
    if is_conditional(mean):
        raise Declined(
            f"{text} is simulated only where it is compared, as in E[X given Y] <= c, and not "
            "inside another term."
        )
    if isinstance(node, tree.Surely):
        holds = world.averager.settled(world.event(node.body, mean.bound))
        _note_edges(world, text, holds)
        return Term(text, "fails", design.named(holds, ()), 0.0, 1.0)
    if pair := chance.as_covariance(node):
        operand = world.averager.settled(world.number(pair[0], mean.bound))
        form = ground.linear(operand)
        if not any(form.values()) and all(map(world.is_defined, form)):
            operand = ZERO  # A covariance needs Var[X - Y], and X may be Y.
        spread = mean_of(world, text, operand)
        width = spread.high - spread.low
        return Term(text, "Var", spread.operand, 0.0, width * width / 2 * (1 + 1e-12))
    try:
        operand = world.averager.operand(mean)
    except Declined:
        if not chance.is_indicator(node.operand):
            raise
        event = world.event(cast(tree.Conditional, node.operand).condition, mean.bound)
        events = (design.named(one, ()) for one in at_likely_centres(world, event))
        world.approximations[f"the means inside {text}, which were estimated"] = None
        return Term(text, "between", tree.Connective("or", tuple(events)), 0.0, 1.0)
    if isinstance(operand, tree.Conditional) and chance.is_indicator(operand):
        _note_edges(world, text, operand)
        return Term(text, "P", design.named(operand.condition, ()), 0.0, 1.0)
    return mean_of(world, text, operand)


def mean_of(world: World, text: str, operand: Expr) -> Term:
    columns = world.columns
    _note_edges(world, text, operand)
    low, high = float_ends(columns.range_of(operand))
    for name in (
        sorted(columns.roots([operand]) & columns.laws.keys()) if math.isinf(high - low) else ()
    ):
        for _, law in compounds.components(columns.laws[name]):
            if law.family in LAWS and not LAWS[law.family].all_moments:
                raise Declined(
                    f"{text} may be infinite under {to_text(law)}, which no sample shows."
                )
    return Term(text, "E", columns.design.named(operand, ()), low, high)


def _note_edges(world: World, text: str, operand: tree.Node) -> None:
    """A mean that is only enclosed stands in as a number, perhaps on an atom's wrong side."""
    columns = world.columns

    def is_enclosed(term: Expr) -> bool:
        return not tree.free_names(term) and (
            isinstance(term, tree.Functional)
            and columns.values.of(columns.case, term).value is None
        )

    for node in tree.walk(operand) if any(map(is_enclosed, tree.terms(operand))) else ():
        is_jump = isinstance(node, tree.Call) and not FUNCTIONS[node.function].continuous
        is_edge = is_jump or isinstance(node, tree.Relation)
        if is_edge and any(map(is_enclosed, tree.terms(node))):
            fixed = tree.replace_terms(node, dict.fromkeys(tree.terms(node), ZERO))
            if columns.may_tie(fixed):
                world.approximations[f"the means inside {text}, to rounding"] = None


class Excess:
    """The left side less the right, in which means that are given the same `given` stand linearly.

    With their operands in their places, it has the same mean on each event of `given`.
    """

    def __init__(
        self, world: World, relation: tree.Relation, bound: Bound, guards: Sequence[Event] = ()
    ) -> None:
        self.world, self.guard = world, ground.joined("and", guards)
        gap = world.value(relation.left - relation.right, bound)
        self.parts = ground.coordinates(gap)
        self.means: dict[Expr, Mean] = {
            term: world.means[term]
            for part in self.parts
            for term in tree.terms(part)
            if term in world.means and is_conditional(world.means[term])
        }
        conditions = {
            tuple(world.variables(cast(tree.Expectation, one.node).given, one.bound))
            for one in self.means.values()
        }
        self.given = [world.averager.settled(one) for one in max(conditions, key=len, default=())]
        is_linear = all(map(self._is_linear, self.parts)) and is_function_of(self.guard, self.given)
        if len(conditions) > 1 or not is_linear or relation.operator == "!=":
            raise Declined(
                f"{to_text(relation)} is not linear in means with one condition, so it cannot "
                "be simulated."
            )

    def operands(self) -> list[Expr]:
        settled = self.world.averager.settled
        inner = {term: self.world.averager.operand(mean) for term, mean in self.means.items()}
        return [self._guarded(settled(tree.replace_terms(part, inner))) for part in self.parts]

    def exact(self) -> list[Expr] | None:
        """Its mean given all the draws on which `given` depends, if the laws give that."""
        if not all(is_function_of(part, self.given) for part in self.parts):
            return None
        kept = self.world.columns.roots(self.given)
        settled, found = self.world.averager.settled, {}
        for term, mean in self.means.items():
            value = self.world.averager.averaged(self.world.averager.operand(mean), kept)
            if value is None:
                return None
            found[term] = value
        return [settled(tree.replace_terms(part, found)) for part in self.parts]

    def _guarded(self, term: Expr) -> Expr:
        return cast(Expr, ground.chosen(self.guard, term, ZERO))

    def _is_linear(self, term: tree.Node) -> bool:
        def is_factor(part: tree.Node) -> bool:
            return self.means.keys().isdisjoint(tree.terms(part)) and is_function_of(
                part, self.given
            )

        match term:
            case _ if term in self.means or self.means.keys().isdisjoint(tree.terms(term)):
                return True
            case tree.Negative() | tree.Binary("+" | "-"):
                return all(map(self._is_linear, tree.children(term)))
            case tree.Binary("*" | "/", left, right) if is_factor(right):
                return self._is_linear(left)
            case tree.Binary("*", left, right):
                return is_factor(left) and self._is_linear(right)
            case tree.Conditional(condition, then, otherwise):
                return is_factor(condition) and self._is_linear(then) and self._is_linear(otherwise)
        return False


def _information(world: World, text: str, node: tree.Information, bound: Bound) -> Term:
    left, right, given = (
        [world.averager.settled(one) for one in world.variables(side, bound)]
        for side in (node.left, node.right, node.given)
    )
    sides = [
        (_levels(world, side, written), side, other)
        for side, written, other in ((left, node.left, right), (right, node.right, left))
    ]
    levels, few, other = min(sides, key=lambda one: one[0])
    if levels > _MOST_LEVELS:
        raise Declined(
            f"{text} is simulated only if one side has few values. Give it a range in `given`, "
            "as in `M in 1..N`."
        )
    if not all(isinstance(one, tree.Name) or world.columns.is_whole(one) for one in other + given):
        world.approximations[f"the variables of {text}, to rounding"] = None
    named = world.columns.design.named
    groups = tuple(tree.Joint(tuple(named(one, ()) for one in g)) for g in (few, other, given))
    kind = "entropy" if few == other else "information"
    return Term(
        text, kind, tree.Joint(groups), 0.0, math.log(levels) + 1e-9, (tree.number(int(levels)),)
    )


def _levels(world: World, side: list[Expr], written: Expr) -> float:
    """How many values it may take."""
    variables = [one for one in tree.walk(written) if isinstance(one, tree.Random)]
    is_bare = all(
        isinstance(one, tree.Joint | tree.Slice | tree.Random) or not tree.is_random(one)
        for one in tree.walk(written)
    )
    is_declared = is_bare and all(one.sort is tree.Sort.WHOLE for one in variables)
    count = 1.0
    for term in (one for one in side if tree.free_names(one)):
        low, high = float_ends(world.range_of(term))
        if not (math.isfinite(high - low) and (is_declared or world.columns.is_whole(term))):
            return math.inf
        count *= math.floor(high) - math.ceil(low) + 1
    return count
