"""What is chosen on draws of its own, before the draws that judge it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import cast

import numpy as np

from verify.claims.faults import Declined
from verify.empirical import screening
from verify.empirical.arrays import Flags, rough_values
from verify.empirical.experiment import Experiment
from verify.empirical.sources import Floats
from verify.kernel.instances.unrolling import TRUE
from verify.pipeline.drawn import ground
from verify.pipeline.drawn.averaging import is_conditional
from verify.pipeline.drawn.world import World
from verify.pipeline.experiments import float_ends
from verify.terms import tree
from verify.terms.tree import Event, Expr, Relation

_TO_CENTRE, _TO_CHOOSE, _NUMBERS = 2**15, 2**11, 2**21
_MOST_CENTRES, _MOST_GIVEN = 2, 8
_MISSES = 1e-10


def at_likely_centres(world: World, event: Event) -> list[Event]:
    """The event at the ends and the middle of an interval for each mean that it holds.

    Means that are added, as in sum(X[i] - E[X[i]], i, 1, n), get one interval.
    """
    centres: dict[Expr, Expr] = {}

    def centred(node: tree.Node) -> tree.Node:
        if not any(term in world.means for term in tree.terms(node)):
            return node
        if isinstance(node, Relation):
            return Relation(node.operator, cast(Expr, centred(node.left - node.right)), tree.ZERO)
        if not isinstance(node, tree.Expr) or [*(form := ground.linear(node))] == [node]:
            if node not in world.means:
                return tree.map_children(node, centred)
            form = {node: Fraction(1)}
        means = {term: form.pop(term) for term in list(form) if term in world.means}
        if any(is_conditional(world.means[term]) for term in means):
            raise Declined("A conditional mean inside an event cannot be simulated.")
        parts = [tree.Number(by) * cast(Expr, centred(term)) for term, by in form.items()]
        if means:
            operands = (
                tree.Number(by) * world.averager.operand(world.means[term])
                for term, by in means.items()
            )
            name = tree.Name(f"centre {len(centres)}")
            parts.append(centres.setdefault(ground.total(*operands), name))
        return ground.total(*map(ground.folded, parts))

    written = cast(Event, centred(event))
    if len(centres) > _MOST_CENTRES:
        raise Declined("An event holds too many means whose values are not known.")
    choices = []
    for operand, values in zip(centres, _drawn(world, list(centres), _TO_CENTRE), strict=True):
        low, high = screening.mean_interval(values, float_ends(world.range_of(operand)), _MISSES)
        if not math.isfinite(high - low):
            raise Declined("An event holds a mean whose draws give it no interval.")
        choices.append([tree.Number(Fraction(one)) for one in (low, (low + high) / 2, high)])
    names = [cast(tree.Name, one).name for one in centres.values()]
    return [
        tree.substitute(written, dict(zip(names, row, strict=True)))
        for row in itertools.product(*choices)
    ]


def worst_event(world: World, excess: Expr, given: Sequence[Expr], operator: str) -> Event:
    """The event of `given` on which the mean of `excess` speaks most against `excess op 0`."""
    parts = [one for one in given if tree.free_names(one)]
    parts = parts[-_MOST_GIVEN:] + [ground.total(*parts)] * (len(parts) > 1)
    values, *columns = _drawn(world, [excess, *parts], _TO_CHOOSE)

    def against(candidate: tuple[Event, Flags]) -> float:
        inside = values[candidate[1]]
        score = float(inside.sum() / max(np.linalg.norm(inside), 1e-300))
        return score if "<" in operator else -score if ">" in operator else abs(score)

    events = (one for pair in zip(parts, columns, strict=True) for one in _bands(*pair))
    return max([(TRUE, np.ones(len(values), dtype=bool)), *events], key=against)[0]


def _bands(term: Expr, values: Floats) -> Iterator[tuple[Event, Flags]]:
    """Each is cut between two values that were drawn, so that no atom lies on its edge."""
    levels = np.unique(np.round(values, 6))
    places = np.searchsorted(levels, np.quantile(values, np.arange(1, 8) / 8) + 1e-6)
    above = np.unique(np.clip(places, 1, len(levels) - 1)) if len(levels) > 1 else places[:0]
    cuts = [Fraction(f"{(levels[k - 1] + levels[k]) / 2:.7f}") for k in above]
    for low, high in itertools.combinations([None, *cuts, None], 2):
        sides = [Relation(">", term, tree.Number(low))] if low is not None else []
        sides += [Relation("<", term, tree.Number(high))] if high is not None else []
        lower = -math.inf if low is None else float(low)
        upper = math.inf if high is None else float(high)
        yield ground.joined("and", sides), (values > lower) & (values < upper)


def _drawn(world: World, terms: list[Expr], usual: int) -> list[Floats]:
    columns, samplers = world.columns, tuple(world.samplers.values())
    terms = [columns.design.named(term, ()) for term in terms]
    usual //= 1 if all(one.batched for one in samplers) else 8
    count = max(64, min(world.claim.draws or usual, usual, _NUMBERS // (1 + len(columns.sources))))
    key = f"{world.claim.id}{columns.case.where}"
    values = Experiment(columns.sources, (), world.seed, key, samplers).draw(count, "pilot")[0]
    found = [np.broadcast_to(rough_values(term, values), count) for term in terms]
    if not np.isfinite(found).all():
        raise Declined("A term inside a mean is undefined at some draws, or beyond floats.")
    return found
