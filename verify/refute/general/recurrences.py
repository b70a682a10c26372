"""The rules that hypotheses suggest for the members of a family that an instance does not list."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

from verify.kernel.instances.unrolling import whole_value
from verify.language.instances import key_text
from verify.refute.general.algebra import solutions, tidy
from verify.terms import shapes, tree
from verify.terms.sorts import FUNCTION_SORTS, is_vector
from verify.terms.tree import Expr, Formula, Relation, Sort

_LATEST = tree.Name("the latest member")


@dataclass(frozen=True)
class Recurrence:
    """`name[letters] = body` from the time `lower` on, with `shift` added to the letter `time`."""

    name: str
    letters: tuple[str, ...]
    time: str
    shift: int
    lower: Expr
    body: Expr
    operator: tree.Comparison  # How the hypothesis compares the member with the body, roughly.

    @property
    def key(self) -> str:
        shifted = f"{self.time} + {self.shift}" if self.shift else self.time
        return key_text(self.name, [shifted if one == self.time else one for one in self.letters])

    @property
    def place(self) -> int:
        return self.letters.index(self.time)


def is_endless(node: tree.Node) -> bool:
    """Whether it runs over the whole numbers from some point up."""
    if isinstance(node, tree.Quantifier):
        return node.sort is Sort.WHOLE and node.upper == tree.INFINITY
    return isinstance(node, tree.Accumulation) and node.upper == tree.INFINITY


def ways_to_continue(hypotheses: Iterable[Formula]) -> list[dict[str, Recurrence]]:
    """Each is a choice of recurrences. The families that it leaves out end in a constant."""
    found = [one for hypothesis in hypotheses for one in suggested(hypothesis)]
    equations: dict[str, Recurrence] = {}
    for options in found:
        free = (one for one in options if one.operator == "==" and one.name not in equations)
        if chosen := next(free, None):
            equations[chosen.name] = chosen
    bounds: dict[str, list[Recurrence]] = {}
    for options in found:
        # Only the latest member of all is bounded by the others, or rules would go in a circle.
        for one in (one for one in options[:1] if one.name not in equations):
            bounds.setdefault(one.name, []).append(one)
    lone = {name: _meeting(ones) for name, ones in bounds.items() if len(ones) == 1}
    moving = {name: _meeting(ones) for name, ones in bounds.items()}
    ways = [{**equations, **more} for more in (lone, {}, moving)]
    ways = [{name: one for name, one in way.items() if _moves(one)} for way in [*ways, {}]]
    return [way for place, way in enumerate(ways) if way not in ways[:place]]


def _moves(rule: Recurrence) -> bool:
    """A bound that is the same for ever is better met by a constant that the search chooses."""
    return rule.operator == "==" or rule.time in tree.free_names(rule.body)


def _meeting(bounds: list[Recurrence]) -> Recurrence:
    """The bound that moves, or if that is strict, a value that keeps off it."""
    first, *others = sorted(bounds, key=lambda one: not _moves(one))
    if first.operator not in ("<", ">"):
        return first
    facing = [one for one in others if one.operator[0] != first.operator[0]]
    if facing and (not tree.free_names(facing[0].body) or facing[0].shift == first.shift):
        other = tree.substitute(facing[0].body, {facing[0].time: tree.Name(first.time)})
        return replace(first, body=tidy((first.body + other) / 2))
    return replace(first, body=first.body + 1 if first.operator == ">" else first.body - 1)


def suggested(
    formula: Formula, around: tuple[tree.Quantifier, ...] = (), only_endless: bool = True
) -> Iterator[list[Recurrence]]:
    """For each comparison under a range, its solutions for the latest member of each family."""
    for part in shapes.conjuncts(formula):
        if isinstance(part, tree.Quantifier) and part.kind == "all":
            yield from suggested(part.body, (*around, part), only_endless)
        elif isinstance(part, Relation) and part.operator != "!=":
            clocks = [one for one in around if is_endless(one) or not only_endless]
            letters = {one.variable for one in around if one.sort is Sort.WHOLE}
            options = [one for clock in clocks[:1] for one in _solved(part, clock, letters)]
            yield sorted(options, key=lambda one: -one.shift)


def _solved(relation: Relation, clock: tree.Quantifier, letters: set[str]) -> Iterator[Recurrence]:
    time, latest = clock.variable, dict[str, tuple[int, tree.Unknown]]()
    for node in tree.walk(relation):
        if isinstance(node, tree.Unknown) and node.sort not in FUNCTION_SORTS:
            for index in node.indices:
                shift = _shift(index, time)
                if shift is not None and shift > latest.get(node.name, (-1, node))[0]:
                    latest[node.name] = shift, node
    for name, (shift, member) in latest.items():
        own = [
            time if _shift(i, time) is not None else getattr(i, "name", "") for i in member.indices
        ]
        if not set(own) <= letters or len(set(own)) < len(own):
            continue
        left, right = (_marked(side, member) for side in (relation.left, relation.right))
        is_left = _LATEST.name in tree.free_names(left)
        operator = relation.operator if is_left else tree.FLIPPED[relation.operator]
        for body in solutions(left, right, _LATEST.name)[:1]:
            is_closed = not (tree.free_names(body) & letters) - set(own)
            is_linear = is_vector(relation.left) or is_vector(relation.right)
            if not (is_closed and (is_linear or member.sort is not Sort.VECTOR)):
                continue
            rule = Recurrence(name, tuple(own), time, shift, clock.lower, body, operator)
            if rule.place and not shift:  # Only a shift shows that time is not the first index.
                body = tree.substitute(body, {time: tree.Name(time) + 1})
                rule = replace(rule, shift=1, lower=clock.lower - 1, body=body)
            yield rule


def _shift(index: Expr, time: str) -> int | None:
    line = shapes.line(index, time)
    return whole_value(line[1]) if line and whole_value(line[0]) == 1 else None


def _marked(node: tree.N, member: tree.Unknown) -> tree.N:
    if node == member:
        return cast(tree.N, _LATEST)
    return tree.map_children(node, lambda child: _marked(child, member))
