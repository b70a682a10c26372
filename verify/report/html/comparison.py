"""A bound beside the exact value and the simulated interval, at each instance: the table's data."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from verify.claims.bounds import context, ends, shown
from verify.claims.evidence import UNBOUNDED, Bounds, Estimate, Evidence, Measurement, Method
from verify.claims.instances import describe
from verify.report.html.markup import lettered
from verify.terms import tree

Row = dict[str, Measurement]
# In letters, of which a printed page holds about this many. A column has a gap of `_GAP`.
_TABLE_WIDTH, _GAP, _LONGEST_CELL = 110, 3, 24


@dataclass
class Comparison:
    """The measurements of one part of a statement, by instance and then by method.

    `written` is `relation` before its definitions were expanded. `link` is its number in a chain.
    """

    relation: tree.Relation
    written: tree.Relation
    link: int | None = None
    rows: dict[str, Row] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    is_only_probed: bool = True

    def add(self, evidence: Evidence) -> None:
        measured = [one for one in evidence.measurements if not (one.is_bin or is_bare(one))]
        if not measured:
            return
        self.is_only_probed &= evidence.probed and evidence.method is not Method.SIMULATION
        kinds = {estimate.kind for one in measured for estimate in one.estimates}
        name = "simulated" if evidence.method is Method.SIMULATION else "exact"
        name = "audited" if "privacy-loss" in kinds else name
        name += " (asymptotic)" * ("asymptotic-mean" in kinds)
        name += f": {evidence.route}" if evidence.route else ""
        if name not in self.columns:
            self.columns.append(name)
        for one in measured:
            self.rows.setdefault(describe(one.at), {})[name] = one

    @cached_property
    def is_flipped(self) -> bool:
        return tree.quantity_side(self.relation) is not self.relation

    @property
    def is_identity(self) -> bool:
        return self.relation.operator == "=="

    @property
    def bound_name(self) -> str:
        return "claimed" if self.is_identity else "bound"

    @property
    def adds_to_figures(self) -> bool:
        """Whether its plot says more than a claim's own figures and its table already do."""
        is_plain = self.columns == ["exact"] and (self.is_identity or len(self.rows) == 1)
        return not (is_plain or self.is_only_probed)

    @property
    def points(self) -> list[dict[str, str]]:
        return [point_of(row) for row in self.rows.values()]

    @cached_property
    def varying(self) -> list[str]:
        points = self.points
        names = dict.fromkeys(name for point in points for name in point)
        return [name for name in names if len({point.get(name) for point in points}) > 1]

    @property
    def fixed(self) -> dict[str, str]:
        varying = self.varying
        return {name: value for name, value in self.points[0].items() if name not in varying}

    @cached_property
    def tabled(self) -> list[str]:
        """The parameters that get a column: no array, and the shortest while there is room."""
        rows, widths = self.rows.values(), {}
        for name in self.varying:
            values = [point.get(name, "") for point in self.points]
            if not any(value.startswith("[") for value in values):
                widths[name] = max(len(lettered(name)), *map(len, values))
        room = _TABLE_WIDTH - max(len(shown(self.bound(row))) for row in rows) - 2 * _GAP
        for name in self.columns:
            cells = [shown(self.quantity(row[name]), 4) for row in rows if name in row]
            room -= max(12, *map(len, cells)) + _GAP
        kept = set()
        for name in sorted(widths, key=widths.__getitem__):
            room -= widths[name] + _GAP
            if room >= 0 and widths[name] <= _LONGEST_CELL:
                kept.add(name)
        return [name for name in widths if name in kept]

    def untabled(self, row: Row) -> dict[str, str]:
        listed = set(self.varying) - set(self.tabled)
        return {name: value for name, value in point_of(row).items() if name in listed}

    def quantity(self, measurement: Measurement) -> Bounds:
        return measurement.right if self.is_flipped else measurement.left

    def own_bound(self, measurement: Measurement) -> Bounds:
        return measurement.left if self.is_flipped else measurement.right

    def bound(self, row: Row) -> Bounds:
        """The narrowest, since each simulation of a bound has an interval of its own."""
        bounds = list(dict.fromkeys(map(self.own_bound, row.values())))
        return min(bounds, key=_width) if len(bounds) > 1 else bounds[0]

    def other_bound(self, row: Row, column: str) -> Bounds | None:
        """What this column was judged against, if that is not the row's bound."""
        own = self.own_bound(row[column])
        return own if row[column].estimates and shown(own, 4) != shown(self.bound(row), 4) else None

    def estimate(self, measurement: Measurement) -> Estimate | None:
        """That of the quantity, where it is one simulated term."""
        estimates = measurement.estimates
        quantity = shown(self.quantity(measurement)) if estimates else ""
        return next((one for one in estimates if shown(one.bounds) == quantity), None)

    def draws_only_the_bound(self, measurement: Measurement) -> bool:
        sides = self.quantity(measurement), self.own_bound(measurement)
        return [shown(side, 4).startswith("[") for side in sides] == [False, True]

    def label(self, column: str) -> str:
        """The method alone, numbered where several routes use it."""
        method = column.partition(":")[0]
        alike = [name for name in self.columns if name.partition(":")[0] == method]
        return f"{method} {alike.index(column) + 1}" if len(alike) > 1 else method

    def keyed(self, column: str) -> str:
        """The label, and the route that its number stands for."""
        method, _, route = column.partition(": ")
        if (label := self.label(column)) == method:
            return label
        return f"{label}: `{route}`" if route else f"{label}: as stated"

    @property
    def key(self) -> list[str]:
        return [self.keyed(name) for name in self.columns if self.keyed(name) != self.label(name)]


def point_of(row: Row) -> dict[str, str]:
    return next(iter(row.values())).at


def is_bare(measurement: Measurement) -> bool:
    """Whether it says only that a formula held or failed, with no two sides."""
    return measurement.left == UNBOUNDED == measurement.right


def _width(bounds: Bounds) -> Decimal:
    low, high = ends(bounds)
    width = context(6).subtract(high, low)
    return Decimal("inf") if width.is_nan() else width
