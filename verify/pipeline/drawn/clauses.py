"""A hypothesis, taken apart into what it says of single members."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from verify.claims.faults import Declined
from verify.kernel.instances.unrolling import FALSE, TRUE
from verify.language.parser import parse_statement
from verify.library import FACTS
from verify.pipeline.drawn.ground import Value
from verify.pipeline.drawn.unrolling import Bound, has_means, is_endless, shown
from verify.pipeline.drawn.world import World
from verify.terms import chance, shapes, tree
from verify.terms.tree import Event, Formula, Quantifier, Sort

_POINTS = tuple(map(Fraction, ("1/3", "-2", "1", "0", "7/2", "-1/20")))
_LEAST_REACH = 4


@dataclass(frozen=True)
class Clause:
    """`formula` holds wherever the `guards` do. Unless it `is_whole`, it is one of a sample."""

    formula: Formula
    bound: Bound
    guards: tuple[Event, ...] = ()
    is_whole: bool = True

    @property
    def text(self) -> str:
        return shown(self.formula, self.bound)


def clauses(world: World, clause: Clause) -> Iterator[Clause]:
    formula, bound = clause.formula, clause.bound

    def inner(body: Formula, bound: Bound, guard: Event = TRUE, whole: bool = True) -> Clause:
        guards = (*clause.guards, *[guard] * (guard != TRUE))
        return Clause(body, bound, guards, clause.is_whole and whole)

    match formula:
        case tree.Surely(body):
            parts = [inner(body, bound)]
        case tree.Connective("and", members):
            parts = [inner(one, bound) for one in members]
        case tree.Implication(premise, conclusion) if not has_means(premise):
            guard = world.event(premise, bound)
            parts = [] if guard == FALSE else [inner(conclusion, bound, guard)]
        case Quantifier("all", body) if formula.sort is not Sort.WHOLE:
            points = _points(world, formula.sort is Sort.VECTOR)
            parts = [inner(body, {**bound, formula.variable: u}, whole=False) for u in points]
        case Quantifier("all", body):
            each = world.indices(_cut(world, formula), bound)
            parts = [inner(body, b, is_in, not is_endless(formula)) for is_in, b in each]
        case tree.Property():
            parts = [inner(*one, whole=False) for one in _consequences(world, formula, bound)]
        case tree.Relation("<=" | "<", tree.Call("abs", (gap,)), limit) if is_conditioned(gap):
            parts = [inner(replace(formula, left=one, right=limit), bound) for one in (gap, -gap)]
        case _:
            yield clause
            return
    for part in parts:
        yield from clauses(world, part)


def is_conditioned(node: tree.Node) -> bool:
    """Whether it has a conditional mean outside every other mean."""
    if isinstance(node, tree.Expectation | tree.Information):
        return isinstance(node, tree.Expectation) and node.given != tree.NOTHING
    return any(map(is_conditioned, tree.children(node)))


def _cut(world: World, quantifier: Quantifier) -> Quantifier:
    """An endless range, as far as any member has been used."""
    used = [index for _, indices in world.members for index in indices]
    lower, upper = quantifier.lower, quantifier.upper
    if shapes.infinity_sign(lower):
        lower = tree.number(min([0, *used]))
    if shapes.infinity_sign(upper):
        upper = tree.number(world.reach or max([_LEAST_REACH, *used]))
    return replace(quantifier, lower=lower, upper=upper)


def _points(world: World, are_vectors: bool) -> list[Value]:
    numbers = [tree.Number(one) for one in _POINTS]
    if not are_vectors:
        return list(numbers)
    count, axes = len(numbers), range(world.dimension())
    return [tuple(numbers[(k + axis * (k + 1)) % count] for axis in axes) for k in range(count)]


def _consequences(
    world: World, stated: tree.Property, bound: Bound
) -> Iterator[tuple[Formula, Bound]]:
    """What the library says of the class, at some pairs of points."""
    fact, general = _defining_fact(stated.kind)
    if fact is None or general is None:
        raise Declined(f"No test of `{stated.kind}` is known.")
    indices = tuple(world.number(one, bound) for one in stated.function.indices)
    formula = tree.substitute(
        fact, {general.function.name: replace(stated.function, indices=indices)}
    )
    values = {
        name.name: world.number(argument, bound)
        for name, argument in zip(general.arguments, stated.arguments, strict=True)
        if isinstance(name, tree.Name)
    }
    points = _points(world, stated.function.sort is Sort.FIELD)
    for x, y in zip(points, [*points[1:], points[0]], strict=True):
        yield from ((formula, {**values, "x": a, "y": b}) for a, b in ((x, y), (y, x)))


@cache
def _defining_fact(kind: str) -> tuple[Formula | None, tree.Property | None]:
    for fact in FACTS.values():
        if fact.given.rpartition("; ")[2].partition("(")[0] == f"f {kind}":
            whole = parse_statement(fact.statement, fact.given).assertion
            match whole.hypotheses:
                case (tree.Property() as general,) if not chance.has_chance(whole.formula):
                    return whole.formula, general
    return None, None
