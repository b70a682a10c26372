"""Zeros that have no closed form, certified by a change of sign on a segment of the domain."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from verify.claims.instances import describe
from verify.intervals.enclosure import DomainError, enclose
from verify.intervals.interval import Interval
from verify.kernel.points import has_zero, write_point
from verify.refute.counterexample import search_rounds
from verify.refute.search.numbers import simplest_between
from verify.terms.sequent import Domain, Sequent
from verify.terms.tree import ZERO, Number, Relation, free_names

PRECISION = 1200


class Segment(NamedTuple):
    """From `point` until one variable has another value."""

    point: dict[str, str]
    until: dict[str, str]

    @property
    def stored(self) -> dict[str, dict[str, str]]:
        """As a certificate's `member`."""
        return {"point": self.point, "until": self.until} if self.until else {"point": self.point}

    def __str__(self) -> str:
        [(name, end)] = self.until.items()
        fixed = {other: value for other, value in self.point.items() if other != name}
        others = f", with {describe(fixed)}" if fixed else ""
        return f"at some {name} between {self.point[name]} and {end}{others}"


def implicit_member(domain: Domain) -> Segment | None:
    """Where a domain with one equation, such as x^5 - x == 1, certainly has a point."""
    equations = [condition for condition in domain.conditions if condition.operator == "=="]
    if len(equations) != 1:
        return None
    (equation,) = equations
    others = tuple(condition for condition in domain.conditions if condition != equation)
    need = Sequent(
        Relation("!=", equation.left - equation.right, ZERO), Domain(others, domain.integers)
    )
    for search in search_rounds(need, range(2)):
        if witness := search.run():
            return Segment(witness.point, {})
        if found := next(
            filter(None, (certify_zero(need, x) for x in search.near_misses[:6])), None
        ):
            return found
    return None


def holds_on_box(
    relation: Relation, box: dict[str, Interval], *, where_defined: bool
) -> bool | None:
    try:
        left, right = (
            enclose(side, box, PRECISION, where_defined=where_defined)
            for side in (relation.left, relation.right)
        )
    except DomainError:
        return None
    return left.compare(relation.operator, right)


def certify_zero(need: Sequent, near: dict[str, float]) -> Segment | None:
    """A segment of the domain on which the left side is continuous and changes sign."""
    expr = need.relation.left
    if set(near) != set(need.variables) or not all(abs(x) < 1e300 for x in near.values()):
        return None
    for width in (Fraction(1, 10**3), Fraction(1, 10**6), Fraction(1, 10**10)):
        for name in sorted(free_names(expr) - need.domain.integers):
            fixed = {
                other: Number(_between(value, -width / 1000, width / 1000))
                for other, value in near.items()
                if other != name
            }
            ends = [
                _between(near[name], *span) for span in ((-width, -width / 2), (width / 2, width))
            ]
            point, end = {**fixed, name: Number(min(ends))}, Number(max(ends))
            if has_zero(expr, need.domain, point, name, end):
                return Segment(write_point(point), write_point({name: end}))
    return None


def _between(value: float, lo: Fraction, hi: Fraction) -> Fraction:
    if value.is_integer() and lo < 0 < hi:
        return Fraction(value)
    return simplest_between(*sorted(Fraction(value) * (1 + share) for share in (lo, hi)))
