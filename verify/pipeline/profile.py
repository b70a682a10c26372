"""Both sides of an elementary relation along one variable, through a witness or a probed point."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from itertools import takewhile

from verify.claims.evidence import Figure, Series, allowed_side
from verify.claims.instances import describe, numbers_of, read_value
from verify.intervals.enclosure import DomainError, enclose
from verify.kernel.points import contains, exact_value
from verify.terms import tree
from verify.terms.sequent import Sequent

_POINTS = 61
_ZOOMS = 3
_UNSEEN = 0.01  # Of the height of a plot.


def profile(
    problem: Sequent, through: Mapping[str, str], is_witness: bool, link: int | None = None
) -> Figure | None:
    """`link` is its number in a chain."""
    point = numbers_of({name: read_value(name, through[name]) for name in problem.variables})
    relation = tree.quantity_side(problem.relation)
    movable = sorted(tree.free_names(relation) - problem.domain.integers)
    # A variable on the quantity's side shows more than one that only moves the bound.
    for name in sorted(movable, key=lambda name: name not in tree.free_names(relation.left)):
        centre = exact_value(point[name])
        if centre is None or not abs(centre) < 10**100:
            continue
        others = {other: value for other, value in point.items() if other != name}
        line = Sequent(relation, problem.domain).substituted(others)
        rows = _along(line, name, centre)
        if len(rows) < _POINTS // 3:
            continue
        xs, quantity, bound = ([row[column] for row in rows] for column in range(3))
        names = ("left side", "right side")[:: 1 if relation is problem.relation else -1]
        side = allowed_side(relation.operator)
        series = [
            Series(f"bound ({names[1]})" if side else names[1], xs, bound, "dashed", allowed=side),
            Series(f"exact ({names[0]})", xs, quantity),
        ]
        fixed = describe({other: through[other] for other in others})
        caption = f"With {fixed}." if fixed else ""
        if is_witness and (marked := _row(line, name, centre)):
            series.append(Series("witness", [marked[0]], [marked[1]], "points"))
            if 0 < (gap := abs(marked[1] - marked[2])) < _UNSEEN * _height(rows):
                caption += f" At the witness the sides differ by {gap:.2g}, too little to see."
        title = f"The two sides{f' of link {link}' if link else ''} along {name}"
        return Figure(title, name, names[0], series, caption.strip())
    return None


def _height(rows: list[tuple[float, float, float]]) -> float:
    values = [value for row in rows for value in row[1:]]
    return max(values) - min(values)


def _along(line: Sequent, name: str, centre: Fraction) -> list[tuple[float, float, float]]:
    reach = max(abs(centre) / 2, Fraction(1))
    low, high = centre - reach, centre + reach
    for _ in range(_ZOOMS):
        step = (high - low) / (_POINTS - 1)
        spots = [low + index * step for index in range(_POINTS)]
        # Only the stretch round the centre, so that no line is drawn across a gap in the domain.
        inside = [
            spot
            for side in ([s for s in spots if s < centre][::-1], [s for s in spots if s >= centre])
            for spot in takewhile(lambda spot: contains(line.domain, {name: spot}), side)
        ]
        if len(inside) >= _POINTS * 3 // 4:
            break
        low, high = min([centre, *inside]) - step, max([centre, *inside]) + step
    return [row for spot in sorted({centre, *inside}) if (row := _row(line, name, spot))]


def _row(line: Sequent, name: str, spot: Fraction) -> tuple[float, float, float] | None:
    relation = tree.substitute(line.relation, {name: tree.Number(spot)})
    try:
        left, right = (float(enclose(side, {}, 128).lo) for side in (relation.left, relation.right))
    except DomainError:
        return None
    return (float(spot), left, right) if abs(left) + abs(right) < 1e200 else None
