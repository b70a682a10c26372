"""The table and the plot that set a bound beside the exact value and the simulated interval."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from markupsafe import Markup

from verify.claims.bounds import context, ends, shown
from verify.claims.evidence import (
    UNBOUNDED,
    Bounds,
    Evidence,
    Figure,
    Measurement,
    Method,
    Series,
    allowed_side,
)
from verify.claims.instances import describe
from verify.language.printing import to_text
from verify.report.html.markup import lettered, with_signs
from verify.report.html.plot import draw
from verify.terms import tree

_SLOTS, _MOST_PLOTS, _MOST_LINES = 8, 3, 5
_LONGEST_LABEL = 30
_Row = dict[str, Measurement]


@dataclass
class Comparison:
    """The measurements of one part of a statement, by instance and then by method."""

    relation: tree.Relation
    rows: dict[str, dict[str, Measurement]] = field(default_factory=dict)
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
        return [next(iter(row.values())).at for row in self.rows.values()]

    @cached_property
    def varying(self) -> list[str]:
        points = self.points
        names = dict.fromkeys(name for point in points for name in point)
        return [name for name in names if len({point.get(name) for point in points}) > 1]

    @property
    def fixed(self) -> dict[str, str]:
        varying = self.varying
        return {name: value for name, value in self.points[0].items() if name not in varying}

    def quantity(self, measurement: Measurement) -> Bounds:
        return measurement.right if self.is_flipped else measurement.left

    def bound(self, row: dict[str, Measurement]) -> Bounds:
        first = next(iter(row.values()))
        return first.left if self.is_flipped else first.right

    def plots(self) -> Iterator[Markup]:
        """Against the one number that varies, or else by instance with its values beneath it."""
        rows, names = list(self.rows.values()), self.varying
        xs = [_number(point.get(names[0], "")) for point in self.points] if names else []
        if len(names) == 1 and all(abs(x) < 1e200 for x in xs) and len(set(xs)) == len(xs):
            is_log = min(xs) > 0 and max(xs) > 30 * min(xs)
            figure = self._figure(dict(zip(xs, rows, strict=True)), 0.0)
            yield draw(replace(figure, x_label=names[0], log_x=is_log))
        elif not self.is_only_probed:  # The engine's own points follow no parameter.
            yield from self._by_instance(rows)

    def _by_instance(self, rows: list[_Row]) -> Iterator[Markup]:
        def value(row: _Row, name: str) -> str:
            return next(iter(row.values())).at.get(name, "")

        def order(row: _Row) -> list[tuple[bool, float, str]]:
            texts = [value(row, name) for name in reversed(names)]
            return [(False, x, "") if (x := _number(t)) == x else (True, 0, t) for t in texts]

        names = sorted(self.varying, key=lambda name: -len({value(row, name) for row in rows}))
        rows = sorted(rows, key=order)
        size = math.ceil(len(rows) / math.ceil(len(rows) / _SLOTS))
        for start in range(0, len(rows), size)[:_MOST_PLOTS]:
            part = rows[start : start + size]
            slots = {name: [value(row, name) for row in part] for name in names[:_MOST_LINES]}
            figure = self._figure({float(x): row for x, row in enumerate(part)}, 0.2)
            if len(part) < len(rows):
                which = f"Instances {start + 1} to {start + len(part)} of {len(rows)}. "
                figure = replace(figure, caption=which + figure.caption)
            yield draw(figure, slots)

    def _figure(self, rows: dict[float, _Row], spread: float) -> Figure:
        """The methods stand `spread` apart."""
        cells = [self.bound(row) for row in rows.values()]
        cells += [self.quantity(one) for row in rows.values() for one in row.values()]
        scale, prefix, log_y = _scale([end for cell in cells for end in ends(cell)])
        oriented = tree.quantity_side(self.relation)
        bound = _series(self.bound_name, {x: (self.bound(r), None) for x, r in rows.items()}, scale)
        series = [replace(bound, style="dashed", allowed=allowed_side(oriented.operator))]
        for place, name in enumerate(self.columns):
            shift = spread * (place - (len(self.columns) - 1) / 2)
            column = {
                x + shift: (self.quantity(row[name]), self._observed(row[name]))
                for x, row in rows.items()
                if name in row
            }
            series.append(_series(self.label(name), column, scale))
        caption = ""
        if any(name.startswith("audited") for name in self.columns):
            caption = "The audit's figure is a lower limit."
        elif any(one.lower for one in series):
            caption = "Bars are confidence intervals or enclosures."
        title = "The two sides" if self.is_identity else "The quantity against its bound"
        against = f", by {lettered(', '.join(self.varying))}" * (0 < len(self.varying) <= 3)
        y_label = prefix + _abridged(to_text(oriented.left))
        return Figure(title + against, "", y_label, series, caption, log_y=log_y)

    def label(self, column: str) -> str:
        """The method alone, numbered where several routes use it."""
        method = column.partition(":")[0]
        alike = [name for name in self.columns if name.partition(":")[0] == method]
        return f"{method} {alike.index(column) + 1}" if len(alike) > 1 else method

    def _observed(self, measurement: Measurement) -> Decimal | None:
        """The frequency or mean itself, where the quantity is one simulated term."""
        for estimate in measurement.estimates:
            if shown(estimate.bounds) == shown(self.quantity(measurement)):
                counts = estimate.statistics
                if estimate.kind == "proportion":
                    return Decimal(counts["hits"] / estimate.draws)
                return Decimal(counts["mean"]) if "mean" in counts else None
        return None


def is_bare(measurement: Measurement) -> bool:
    """Whether it says only that a formula held or failed, with no two sides."""
    return measurement.left == UNBOUNDED == measurement.right


def _number(text: str) -> float:
    return float(ends(Bounds(text, text))[0])


def _abridged(term: str) -> str:
    """The innermost brackets lose their content until it fits on an axis."""
    term = with_signs(lettered(term))
    while len(term) > _LONGEST_LABEL:
        inner = max(re.findall(r"\((?!…\))(?:[^()]|\(…\))+\)", term), key=len, default=None)
        if inner is None:
            return term[: _LONGEST_LABEL - 1] + "…"
        term = term.replace(inner, "(…)")
    return term


def _scale(values: list[Decimal]) -> tuple[Callable[[Decimal], float], str, bool]:
    finite = [value for value in values if value.is_finite()]
    sizes = [value.adjusted() for value in finite if value]
    is_positive = bool(sizes) and min(finite) >= 0
    if is_positive and max(map(abs, sizes)) > 280:
        return lambda value: float(context(20).log10(value)), "log₁₀ of ", False
    return float, "", is_positive and max(sizes) - min(sizes) >= 3


def _series(
    label: str,
    cells: dict[float, tuple[Bounds, Decimal | None]],
    scale: Callable[[Decimal], float],
) -> Series:
    """Each cell has an interval, and the value seen in it if there is one. A midpoint is none."""
    rows, is_wide = [], False
    for x, (cell, seen) in sorted(cells.items()):
        if finite := [end for end in map(scale, ends(cell)) if abs(end) < 1e290]:
            low, high = finite[0], finite[-1]
            centre = low if high - low <= 1e-6 * abs(high) else math.nan
            is_wide |= math.isnan(centre)
            if seen is not None:
                centre = y if abs(y := scale(seen)) < 1e290 else math.nan
            rows.append((x, centre, low, high))
    xs, ys, lower, upper = ([row[column] for row in rows] for column in range(4))
    return Series(label, xs, ys, "points", *((lower, upper) if is_wide else (None, None)))
