"""The comparisons of numbers that a general statement makes at an instance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import cast

from verify.claims.evidence import Measurement, Outcome
from verify.claims.faults import Declined
from verify.claims.instances import Instance
from verify.intervals.interval import Interval
from verify.kernel.instances.unrolling import FALSE, TRUE
from verify.language.compounds import is_supremum
from verify.language.instances import choice_key
from verify.language.printing import to_text
from verify.pipeline.drawn.clauses import Clause, is_conditioned
from verify.pipeline.drawn.unrolling import Bound, has_means, is_endless, shown
from verify.pipeline.drawn.world import World
from verify.pipeline.supply import PLACE
from verify.terms import chance, tree
from verify.terms.tree import ONE, ZERO, Expr, Formula, Relation

_MOST_COMPARISONS = 200
# An almost-sure formula that no draw breaks has held once a failure this likely would have shown.
_RARE = 0.01


@dataclass(frozen=True)
class Comparison:
    """One comparison of numbers that a part of the statement asks for, with stand-ins for means.

    `is_weaker` says that it only follows from what is asked. `indices` are the bound variables'.
    `is_sure` says that its left side is the chance that an almost-sure formula fails.
    """

    text: str
    relation: Relation
    indices: Instance
    is_weaker: bool = False
    excess: Clause | None = None
    is_sure: bool = False

    def at(self, instance: Instance) -> Instance:
        return {**instance, **self.indices}


def comparisons(world: World, part: int, route: Expr | None = None) -> list[Comparison]:
    """Nothing inside a mean is read, so this needs none of the author's code."""
    statement = world.claim.statement
    formula = statement.parts[part]
    if route is not None:
        formula = replace(cast(Relation, formula), left=route)
    found = []
    for one in _comparisons(world, formula, {}):
        indices = {choice_key(statement.assertion, k): v for k, v in one.indices.items()}
        found.append(replace(one, indices=indices))
        if len(found) > _MOST_COMPARISONS:
            raise Declined(f"It makes over {_MOST_COMPARISONS} comparisons. Use smaller sizes.")
    return found or [Comparison(to_text(formula), TRUE, {})]


def _comparisons(world: World, formula: Formula, bound: Bound) -> Iterator[Comparison]:
    indices, text = cast(Instance, dict(bound)), shown(formula, bound)
    opened = chance.opened(formula)
    if tree.is_random(opened) and not isinstance(formula, tree.Surely) and not has_means(opened):
        formula = tree.Surely(opened)
    match formula:
        case tree.Quantifier("all", body) if chance.is_countable(formula):
            if is_endless(formula):
                raise Declined(f"{text} has no end, and cannot be simulated.")
            for _, inner in world.indices(formula, bound):
                yield from _comparisons(world, body, inner)
        case tree.Connective("and", parts):
            last = 0
            for one in parts:
                before, last = last, last + 1
                for found in _comparisons(world, one, bound):
                    place = before + int(cast(tree.Number, found.indices.get(PLACE, ONE)).value)
                    last = max(last, place)
                    yield replace(found, indices={**found.indices, PLACE: tree.number(place)})
        case tree.Implication(premise, conclusion) if not chance.has_chance(premise) and (
            truth := world.event(premise, bound)
        ) in (TRUE, FALSE):
            yield from _comparisons(world, conclusion, bound) if truth == TRUE else ()
        case tree.Surely(Relation(operator, left, right) as body) if is_conditioned(body):
            gap = tree.External(f"the mean of {shown(left - right, bound)}", ())
            weak = cast(tree.Comparison, {"<": "<=", ">": ">="}.get(operator, operator))
            yield Comparison(text, Relation(weak, gap, ZERO), indices, True, Clause(body, bound))
        case Relation(operator, left, right) if not any(
            isinstance(side, tuple)
            for side in (world.value(left, bound), world.value(right, bound))
        ):
            sides = world.number(left, bound), world.number(right, bound)
            yield Comparison(text, Relation(operator, *sides), indices)
        case _:
            event = world.event(formula, bound)
            is_one = isinstance(formula, tree.Surely) and isinstance(event, Relation)
            relation = (
                cast(Relation, event) if is_one else Relation("==", tree.indicator(event), ONE)
            )
            yield Comparison(text, relation, indices, is_sure=is_one)


def exact_means(world: World, found: Sequence[Comparison], has_route: bool) -> dict[Expr, Interval]:
    """Those of the bound that named laws give. The quantity itself is always simulated."""
    sides = (tree.quantity_side(one.relation).left for one in found)
    simulated = set() if has_route else {term for side in sides for term in tree.terms(side)}
    case, known = world.columns.case, {}
    for term in dict.fromkeys(term for one in found for term in tree.terms(one.relation)):
        if term in world.means and term not in simulated and (value := world.averager.exact(term)):
            inner = {one: world.columns.values.of(case, one) for one in tree.terms(value)}
            known[term] = case.enclose(value, inner)
        elif isinstance(term, tree.Divergence) and (term not in simulated or is_supremum(term)):
            with suppress(Declined):
                known[term] = world.columns.values.of(case, term)
    return known


def outcome_of(comparison: Comparison, found: Measurement) -> Outcome:
    if comparison.is_weaker and found.outcome is Outcome.HELD:
        return Outcome.CONSISTENT
    if comparison.is_sure and len(found.estimates) == 1:
        counts = found.estimates[0].statistics
        if not (counts["hits"] or counts.get("unclear")) and float(found.left.hi) <= _RARE:
            return Outcome.HELD
        if counts.get("unclear") and found.outcome is Outcome.CONSISTENT:
            return Outcome.INCONCLUSIVE
    return found.outcome
