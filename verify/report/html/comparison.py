"""The table and the plot that set a bound beside the exact value and the simulated interval."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

from markupsafe import Markup

from verify.claims.bounds import context, ends, shown
from verify.claims.evidence import Bounds, Evidence, Figure, Measurement, Method, Series
from verify.claims.instances import describe
from verify.report.html.plot import draw

_MAX_TICKS = 12


@dataclass
class Comparison:
    """The measurements of one part of a statement, by instance and then by method."""

    is_flipped: bool
    is_identity: bool
    rows: dict[str, dict[str, Measurement]] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    is_only_probed: bool = True

    def add(self, evidence: Evidence) -> None:
        measured = [one for one in evidence.measurements if not one.is_bin]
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

    @property
    def varying(self) -> list[str]:
        points = self.points
        return [name for name in points[0] if len({point.get(name) for point in points}) > 1]

    @property
    def fixed(self) -> dict[str, str]:
        varying = self.varying
        return {name: value for name, value in self.points[0].items() if name not in varying}

    def quantity(self, measurement: Measurement) -> Bounds:
        return measurement.right if self.is_flipped else measurement.left

    def bound(self, row: dict[str, Measurement]) -> Bounds:
        first = next(iter(row.values()))
        return first.left if self.is_flipped else first.right

    def plot(self) -> Markup:
        rows = list(self.rows.values())
        xs, x_label, ticks = self._positions()
        cells = [self.bound(row) for row in rows]
        cells += [self.quantity(one) for row in rows for one in row.values()]
        scale, y_label, log_y = _scale([end for cell in cells for end in ends(cell)])
        bounds = {x: self.bound(row) for x, row in zip(xs, rows, strict=True)}
        series = [_series(self.bound_name, bounds, scale, ticks is None, {})]
        for name in self.columns:
            column = {
                x: self.quantity(row[name]) for x, row in zip(xs, rows, strict=True) if name in row
            }
            seen = {
                x: frequency
                for x, row in zip(xs, rows, strict=True)
                if name in row and (frequency := self._observed(row[name])) is not None
            }
            series.append(_series(self.label(name), column, scale, False, seen))
        log_x = ticks is None and min(xs) > 0 and max(xs) > 30 * min(xs)
        title = "The two sides" if self.is_identity else "The bound and the quantity"
        is_audited = any(name.startswith("audited") for name in self.columns)
        caption = "The audit's figure is a lower limit." if is_audited else ""
        return draw(Figure(title, x_label, y_label, series, caption, log_x, log_y), ticks)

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

    def _positions(self) -> tuple[list[float], str, dict[float, str] | None]:
        """Against the one number that varies, if there is one, and otherwise by row."""
        varying, points = self.varying, self.points
        if len(varying) == 1:
            texts = [point[varying[0]] for point in points]
            xs = [float(ends(Bounds(text, text))[0]) for text in texts]
            if all(abs(x) < 1e200 for x in xs) and len(set(xs)) == len(xs):
                return xs, varying[0], None
        numbers = range(1, len(points) + 1)
        ticks = {float(row): str(row) for row in numbers[:: len(points) // _MAX_TICKS + 1]}
        return [float(row) for row in numbers], "row of the table", ticks


def _scale(values: list[Decimal]) -> tuple[Callable[[Decimal], float], str, bool]:
    finite = [value for value in values if value.is_finite()]
    sizes = [value.adjusted() for value in finite if value]
    is_positive = bool(sizes) and min(finite) >= 0
    if is_positive and max(map(abs, sizes)) > 280:
        return lambda value: float(context(20).log10(value)), "log₁₀ of the value", False
    return float, "value", is_positive and max(sizes) - min(sizes) >= 3


def _series(
    label: str,
    cells: dict[float, Bounds],
    scale: Callable[[Decimal], float],
    joined: bool,
    seen: dict[float, Decimal],
) -> Series:
    rows = []
    for x, cell in sorted(cells.items()):
        finite = [end for end in map(scale, ends(cell)) if abs(end) < 1e290]
        if finite:
            centre = scale(seen[x]) if x in seen else (finite[0] + finite[-1]) / 2
            rows.append((x, max(centre, finite[0]), finite[0], finite[-1]))
    xs, ys, lower, upper = ([row[column] for row in rows] for column in range(4))
    if any(high - low > 1e-6 * abs(high) for low, high in zip(lower, upper, strict=True)):
        return Series(label, xs, ys, "dashed" if joined else "points", lower, upper)
    return Series(label, xs, ys, "dashed" if joined else "points")
