"""Laws whose parameters, or what is declared before them, may depend on what is not yet drawn.

Given its parameters, a draw is independent of all that came before, so none of that can follow it.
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
    """`through` has the definitions that lead to the variable from `start`."""

    variable: Random
    place: Place
    start: Random
    through: tuple[Formula, ...] = ()


def uses_before_drawing(reader: Reader) -> Iterator[Clash]:
    with_laws = {subject(clause).name for clause in reader.laws}
    for position, clause in enumerate(reader.laws):
        stated, here = reader.law(clause)
        parameters = dict.fromkeys(reader.read_by(stated.law, here))
        declared = [
            one for one in reader.read_by(stated.given, here) if one[0].name not in with_laws
        ]
        starts = [_Use(one, place, one) for one, place in (*declared, *parameters)]
        for use in islice(_uses(reader, starts), _MOST_USES):
            is_early = any(use.start.name == one.name for one, _ in declared)
            for other in reader.laws[position:]:
                if subject(other).name != use.variable.name:
                    continue
                drawn, there = reader.law(other)
                both = use.place.meeting(use.variable, there, drawn.variable)
                ways: list[list[Formula]] = [[]]
                if other is clause:
                    ways = [equal(here.running, there.running), *later(here, there)]
                for way in ways:
                    yield Clash(
                        reader.absence(both.where(way)), _complaint(clause, use, other, is_early)
                    )


def _uses(reader: Reader, starts: list[_Use]) -> Iterator[_Use]:
    waiting = deque(starts)
    while waiting:
        yield (use := waiting.popleft())
        for clause in reader.hypotheses:
            if clause in use.through or use.variable.name not in tree.free_names(clause):
                continue
            for variable, there, source in _definitions(reader, clause):
                if variable.name == use.variable.name:
                    both = use.place.meeting(use.variable, there, variable)
                    read = dict.fromkeys(reader.read_by(source, both))
                    waiting += (_Use(*one, use.start, (*use.through, clause)) for one in read)


def _definitions(reader: Reader, clause: Formula) -> Iterator[tuple[Random, Place, Node]]:
    """Each variable that the clause makes a function of a term."""
    for part, place in reader.parts(clause, Place()):
        match part:
            case tree.Determined(term, given):
                yield from ((*one, given) for one in reader.read_by(term, place))
            case tree.Relation("==", Random() as left, Random() as right) if (
                left.name == right.name
            ):
                yield left, place, right
            case tree.Relation("==", left, right):
                for side, source in ((left, right), (right, left)):
                    if isinstance(side, Random):
                        yield side, place, source


def _complaint(clause: Formula, use: _Use, other: Formula, is_early: bool) -> str:
    own, needed = to_text(subject(clause)), subject(other)
    way = " and ".join(f"`{to_text(one)}`" for one in use.through)
    through = f", through {way}" if way else ""
    if is_early:
        early = use.start.name
        return (
            f"{own} is drawn independently of {early}, which is declared before it, and yet "
            f"{early} may use {needed.name} before it is drawn{through}. "
            f"Declare `{early} random` after the law of {to_text(needed)}."
        )
    if other is clause:
        advice = "A law may use only what was drawn before"
        advice += ", and a range is drawn from its lower end." if needed.indices else "."
        return f"The law of {own} may use {needed.name} before it is drawn{through}. {advice}"
    advice = f"State the law of {to_text(needed)} first."
    if needed.indices and needed.name != subject(clause).name:
        advice += (
            " If the two take turns, state one of them with `determined by` in place of a law."
        )
    return f"The law of {own} may use {to_text(needed)} before it is drawn{through}. {advice}"
