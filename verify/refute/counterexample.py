"""Finding points: where a relation fails, and where the hypotheses hold."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from verify.claims.evidence import Witness
from verify.kernel.points import contains, exact_value, read_point
from verify.refute.search import numbers, snapping
from verify.refute.search.rounds import CLOSE_LOOK, GLANCE, SECOND_LOOK, SearchRound
from verify.refute.search.sampling import Style, sample
from verify.refute.search.space import Points, Space
from verify.terms.sequent import Domain, Sequent
from verify.terms.tree import ONE, ZERO, Expr, Number, Relation, is_elementary

THOROUGH_ROUNDS = 4

_NEVER = Relation(">=", ZERO, ONE)


def search_rounds(problem: Sequent, rounds: range) -> Iterator[SearchRound]:
    """Round 0 is a glance and round 1 a second look. The rest look closely, each in its own way."""
    if all(map(is_elementary, (problem.relation, *problem.domain.conditions))):
        for number in rounds:
            yield SearchRound(problem, (GLANCE, SECOND_LOOK, CLOSE_LOOK)[min(number, 2)], number)


def first_witness(problem: Sequent, rounds: range) -> Witness | None:
    return next(filter(None, (search.run() for search in search_rounds(problem, rounds))), None)


def find_counterexample(problem: Sequent, thorough: bool = False) -> Witness | None:
    """A checked point of the domain at which the relation is defined and false."""
    return first_witness(problem, range(1 + THOROUGH_ROUNDS * thorough))


def find_member(domain: Domain, thorough: bool = False) -> dict[str, str] | None:
    """A checked point of the domain, which may be irrational or extreme."""
    witness = find_counterexample(Sequent(_NEVER, domain), thorough)
    return None if witness is None else witness.point


def domain_points(problem: Sequent, count: int) -> list[dict[str, Fraction]]:
    """Up to `count` varied, short, moderate points that are certainly inside the domain.

    The plainest interior point comes first. The relation only lends its variables.
    """
    domain = Domain(problem.domain.conditions, problem.domain.integers)
    if not all(map(is_elementary, domain.conditions)):
        return []
    found: list[dict[str, Fraction]] = []
    seen = set()
    for point in _candidates(domain, problem.variables, count):
        if len(found) == count:
            break
        if (key := tuple(sorted(point.items()))) not in seen:
            seen.add(key)
            if contains(domain, point):
                found.append(dict(key))
    return found


def _candidates(
    domain: Domain, names: tuple[str, ...], count: int
) -> Iterator[dict[str, Fraction]]:
    space = Space(Sequent(_NEVER, domain), names=names)
    if space.axes:
        styles = np.repeat([Style.PLAIN, Style.MODERATE], [300, 300 + 20 * count])
        with np.errstate(all="ignore"):
            points = sample(space, np.random.default_rng(0), styles)
            rows = _inside(space, points)
        for row in rows[: 40 + 20 * count]:
            for tolerance in (0.06, 1e-3, 1e-7):
                recipe: list[Expr] = [Number(_near(value, tolerance)) for value in row]
                point = _rational(snapping.realise(space, recipe))
                if point is not None and contains(domain, point):
                    yield point
                    break
    member = find_member(domain)
    values = None if member is None else read_point(member)
    if values is not None and (point := _rational(values)) is not None:
        yield dict.fromkeys(names, Fraction(1)) | point


def _inside(space: Space, points: Points) -> list[list[float]]:
    """The distinct points of the domain: the plainest one, then the rest in a random order."""
    values, _ = space.floats(points)
    miss, unclear = space.conditions.floats(values, len(points))
    table = np.array([value for value, _ in values.values()])
    on_edge = np.zeros(len(points))
    for gap, error in space.conditions.tape.floats(values):
        on_edge += abs(gap) <= error
    usable = np.flatnonzero((miss == 0) & ~unclear & (abs(table) < 1e300).all(axis=0))
    usable = np.random.default_rng(0).permutation(usable)
    rows = {tuple(map(float, table[:, column])): on_edge[column] for column in usable}
    if not rows:
        return []
    plainest = min(rows, key=lambda row: (rows[row], sum(map(_awkwardness, row))))
    return [list(plainest), *(list(row) for row in rows if row != plainest)]


def _awkwardness(value: float) -> float:
    near = _near(value, 1e-9)
    return math.log2(abs(near.numerator) * near.denominator or 8) + 2 * (value < 0)


def _near(value: float, tolerance: float) -> Fraction:
    if value.is_integer():
        return Fraction(value)
    slack = tolerance * abs(value)
    return numbers.simplest_between(Fraction(value - slack), Fraction(value + slack))


def _rational(point: dict[str, Expr]) -> dict[str, Fraction] | None:
    values = {name: exact_value(value) for name, value in point.items()}
    known = {name: value for name, value in values.items() if value is not None}
    return known if len(known) == len(values) else None
