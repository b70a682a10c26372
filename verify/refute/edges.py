"""Points of a domain that an author would not think to list: its corners, and awkward values.

Each variable is low, high or in between. The rows of those choices cover every pair of them as
early as they can, since a fault seldom needs more than two variables to go wrong together.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import cached_property
from random import Random

from verify.intervals.enclosure import DomainError
from verify.kernel.points import contains, enclose_constant, exact_value, reduce_constant
from verify.refute.search.numbers import simplest_between
from verify.terms import tree
from verify.terms.sequent import Domain

Point = dict[str, tree.Expr]

# Where there is no edge to reach, a value moves by this factor: code has a cost, and n = 10^9 or
# eps = 1e-9 would only run out of time.
_REAL_FACTOR, _WHOLE_FACTOR = 4, 2
_FAR = 2**12
_HALVINGS = 24
_INSIDE_AN_OPEN_EDGE = Fraction(1, 50)
_ROWS_COMPARED = 20


class Level(Enum):
    LOW = -1
    BETWEEN = 0
    HIGH = 1


def edge_points(
    domain: Domain, starts: Sequence[Point], movable: Sequence[str], rng: Random
) -> Iterator[Point]:
    """Without end, and with repeats. Each is certainly in the domain, as each start must be."""
    walker = _Walker(domain, tuple(movable), rng)
    for start, row in zip(itertools.cycle(starts), _rows(walker.free, rng)):
        yield walker.visit(start, row)


def _rows(names: Sequence[str], rng: Random) -> Iterator[dict[str, Level]]:
    yield from (dict.fromkeys(names, level) for level in (Level.HIGH, Level.LOW))
    covered: set[object] = set()

    def pairs(row: Mapping[str, Level]) -> set[object]:
        return set(itertools.combinations_with_replacement(row.items(), 2))

    while True:
        rows = [{name: rng.choice(list(Level)) for name in names} for _ in range(_ROWS_COMPARED)]
        best = max(rows, key=lambda row: len(pairs(row) - covered))
        covered = covered | pairs(best) if pairs(best) - covered else set()
        yield best


@dataclass(frozen=True)
class _Walker:
    domain: Domain
    movable: tuple[str, ...]
    rng: Random

    @cached_property
    def defined(self) -> dict[str, tree.Expr]:
        """A variable that an equation gives follows the others."""
        found: dict[str, tree.Expr] = {}
        for one in self.domain.conditions:
            for side, value in ((one.left, one.right), (one.right, one.left)):
                if one.operator == "==" and isinstance(side, tree.Name) and side.name not in found:
                    value = tree.substitute(value, found)
                    if side.name in self.movable and side.name not in tree.free_names(value):
                        solved = {side.name: value}
                        found = {k: tree.substitute(v, solved) for k, v in found.items()} | solved
                        break
        return found

    @cached_property
    def free(self) -> list[str]:
        return [name for name in self.movable if name not in self.defined]

    def visit(self, start: Point, row: Mapping[str, Level]) -> Point:
        """The second round takes up the room that one variable's move has made for another."""
        order, point = self.rng.sample(self.free, len(self.free)), start
        for name in order * 2:
            origin = _fraction(start[name])
            if row[name] is Level.BETWEEN:
                value = self._between(point, name, origin)
            else:
                value = self._edge(point, name, origin, row[name].value)
            point = self._moved(point, name, value) or point
        return point

    def _moved(self, point: Point, name: str, value: Fraction) -> Point | None:
        moved = {**point, name: tree.Number(value)}
        with suppress(DomainError):
            for other, formula in self.defined.items():
                if not tree.is_elementary(closed := tree.substitute(formula, moved)):
                    return None
                moved[other] = reduce_constant(closed)
            return moved if contains(self.domain, moved) else None
        return None

    def _between(self, point: Point, name: str, origin: Fraction) -> Fraction:
        low, high = (self._edge(point, name, origin, direction) for direction in (-1, 1))
        value = low + (high - low) * Fraction(self.rng.randint(5, 95), 100)
        return Fraction(round(value)) if name in self.domain.integers else _short(value, high - low)

    def _edge(self, point: Point, name: str, origin: Fraction, direction: int) -> Fraction:
        is_whole, here = name in self.domain.integers, _fraction(point[name])
        factor = _WHOLE_FACTOR if is_whole else _REAL_FACTOR
        size = abs(origin) or 1
        inside, outside = here, here + direction * size
        while self._moved(point, name, outside):
            if abs(outside - here) > _FAR * size:
                return origin + direction * size * (factor - 1)
            inside, outside = outside, outside + (outside - here)
        for _ in range(_HALVINGS):
            middle = Fraction((inside + outside) // 2) if is_whole else (inside + outside) / 2
            if middle in (inside, outside):
                break
            is_inside = self._moved(point, name, middle)
            inside, outside = (middle, outside) if is_inside else (inside, middle)
        edge = inside if is_whole else simplest_between(*sorted((inside, outside)))
        if self._moved(point, name, edge):
            return edge
        if edge == 0:
            return direction * max(direction * origin / factor, direction * here)
        gap = min(abs(edge), abs(edge - origin) or abs(edge)) * _INSIDE_AN_OPEN_EDGE
        near = _short(edge - direction * gap, gap * 10)
        return near if direction * (near - here) > 0 else here


def _fraction(value: tree.Expr) -> Fraction:
    exact = exact_value(value)
    return Fraction(f"{float(enclose_constant(value).lo):.6g}") if exact is None else exact


def _short(value: Fraction, scale: Fraction) -> Fraction:
    """A decimal within a hundredth of `scale`, so that a witness is easy to read."""
    unit = Fraction(1)
    while scale and unit * 50 > scale:
        unit /= 10
    return round(value / unit) * unit if scale else value
