"""Laws whose parameters may depend on a variable that is not yet drawn.

A draw is independent of the earlier ones given its parameters, so none of those can follow it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from verify.language.printing import to_text
from verify.pipeline.laws.members import Clash, Place, Reader, equal, later, subject
from verify.terms import tree
from verify.terms.tree import Formula, Node, Random

# Definitions that use one another can be followed in very many orders. The shortest come first.
_MOST_USES = 200


class _Use(NamedTuple):
    """`through` has the definitions that lead to the variable from a law's parameters."""

    variable: Random
    place: Place
    through: tuple[Formula, ...] = ()


def uses_before_drawing(reader: Reader) -> Iterator[Clash]:
    for position, clause in enumerate(reader.laws):
        stated, here = reader.law(clause)
        for use in islice(_uses(reader, stated.law, here), _MOST_USES):
            for other in reader.laws[position:]:
                if subject(other).name != use.variable.name:
                    continue
                drawn, there = reader.law(other)
                both = use.place.meeting(use.variable, there, drawn.variable)
                ways: list[list[Formula]] = [[]]
                if other is clause:
                    ways = [equal(here.running, there.running), *later(here, there)]
                for way in ways:
                    yield reader.clash(both.where(way), _complaint(clause, use, other))


def _uses(reader: Reader, law: Node, place: Place) -> Iterator[_Use]:
    waiting = deque(_read(reader, law, place, ()))
    while waiting:
        yield (use := waiting.popleft())
        for clause in reader.statement.assumptions:
            if clause in use.through or use.variable.name not in tree.free_names(clause):
                continue
            for variable, there, source in _definitions(reader, clause):
                if variable.name == use.variable.name:
                    both = use.place.meeting(use.variable, there, variable)
                    waiting += _read(reader, source, both, (*use.through, clause))


def _read(reader: Reader, term: Node, place: Place, through: tuple[Formula, ...]) -> list[_Use]:
    return [_Use(*one, through) for one in dict.fromkeys(reader.read_by(term, place))]


def _definitions(reader: Reader, clause: Formula) -> Iterator[tuple[Random, Place, Node]]:
    """Each variable that the clause makes a function of a term."""
    for part, place in reader.parts(clause, Place()):
        match part:
            case tree.Determined(term, given):
                yield from ((*one, given) for one in reader.read_by(term, place))
            case tree.Relation("==", left, right):
                for side, source in ((left, right), (right, left)):
                    if isinstance(side, Random):
                        yield side, place, source


def _complaint(clause: Formula, use: _Use, other: Formula) -> str:
    own, needed = to_text(subject(clause)), subject(other)
    way = " and ".join(f"`{to_text(one)}`" for one in use.through)
    through = f", through {way}" if way else ""
    if other is clause:
        return (
            f"The law of {own} may use {needed.name} before it is drawn{through}. "
            "A range is drawn from its lower end, and a law may use only what was drawn before."
        )
    return (
        f"The law of {own} may use {to_text(needed)} before it is drawn{through}. "
        f"State the law of {to_text(needed)} first."
    )
