"""The marks of one series. Where its y is NaN, a series has only the interval."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup

from verify.claims.evidence import Series
from verify.report.html.axes import Axis
from verify.report.html.looks import SHAPES
from verify.report.html.markup import element

_MAX_MARKS = 2500
_SPECK = "m-2.5 0l2.5-2.5 2.5 2.5-2.5 2.5z"
_HALF_SLOT = 0.42


def is_band(series: Series) -> bool:
    """Whether it is a bound that is known, somewhere, only to lie in an interval."""
    is_open = series.style == "dashed" and any(map(math.isnan, series.y))
    return is_open and bool(series.lower and series.upper)


def x_extent(series: Series) -> tuple[float, float]:
    half = _bar_width(series) / 2 if series.style == "bars" else 0.0
    return min(series.x) - half, max(series.x) + half


def _bar_width(series: Series) -> float:
    return min((b - a for a, b in pairwise(sorted(set(series.x)))), default=1.0)


@dataclass(frozen=True)
class Canvas:
    """The series in `bars` stand side by side. If `has_slots`, x counts instances."""

    across: Axis
    up: Axis
    bars: list[Series]
    has_slots: bool

    def marks(self, series: Series, shape: str) -> Iterator[Markup]:
        xs, half = series.x, _bar_width(series) * 0.46 / max(1, len(self.bars))
        if series.style == "bars":
            xs = [x + half * (2 * self.bars.index(series) + 1 - len(self.bars)) for x in xs]
        kept = range(0, len(xs), math.ceil(len(xs) / _MAX_MARKS))
        if is_band(series) or (self.has_slots and series.style == "dashed"):
            yield from self._bound(series, kept)
            return
        valued = [(xs[i], series.y[i]) for i in kept if not math.isnan(series.y[i])]
        spots = [self._spot(x, y) for x, y in valued]
        if series.allowed and len(spots) > 1:
            yield _path(self._shade(valued, series), "allowed")
        ranges = []
        if series.lower and series.upper:
            ranges = [(xs[i], series.lower[i], series.upper[i], series.y[i]) for i in kept]
        yield _path("".join(self._whisker(*one[:3]) for one in ranges), "whisker")
        if series.style == "bars":
            yield _path("".join(self._bar(x - half, x + half, y) for x, y in valued), "mark")
        elif series.style == "points" or len(spots) == 1:
            outline = _SPECK if len(spots) > 60 else SHAPES.get(shape, SHAPES["diamond"])
            yield _path("".join(f"M{at}{outline}" for at in dict.fromkeys(spots)), "dots")
            middles = (self._middle(x, low, high) for x, low, high, y in ranges if math.isnan(y))
            yield _path("".join(f"M{at}{outline}" for at in middles), "hollow")
        elif spots:
            yield _path("M" + " ".join(spots), "mark")

    def _bound(self, series: Series, kept: range) -> Iterator[Markup]:
        """A level across each slot, or one line. The shading starts at a band's safe end."""
        lower, upper = series.lower or series.y, series.upper or series.y
        runs = [[(series.x[i], i) for i in kept]]
        if self.has_slots:
            runs = [[(x - _HALF_SLOT, i), (x + _HALF_SLOT, i)] for x, i in runs[0]]
        shade = band = edges = ""
        for run in runs:
            low, high = ([(x, ends[i]) for x, i in run] for ends in (lower, upper))
            if series.allowed:
                shade += self._shade(low if series.allowed == "below" else high, series)
            if (edge := self._line(low)) != (other := self._line(high)):
                band += self._line(low + high[::-1]) + "z"
                edge += other
            edges += edge
        yield from (_path(shade, "allowed"), _path(band, "band"), _path(edges, "mark"))

    def _shade(self, line: list[tuple[float, float]], series: Series) -> str:
        edge = self.up.start if series.allowed == "below" else self.up.stop
        return f"{self._line(line)}V{edge}H{self.across.place(line[0][0]):.1f}z"

    def _bar(self, left: float, right: float, y: float) -> str:
        up = self.up
        floor = up.place(0) if up.has_zero or not up.log else up.start
        return (
            f"M{self.across.place(left):.1f} {floor:.0f}V{up.place(y):.1f}"
            f"H{self.across.place(right):.1f}V{floor:.0f}z"
        )

    def _whisker(self, x: float, low: float, high: float) -> str:
        """An infinite end has no cap."""
        if low == high:
            return ""
        first, last = ("h-3h6h-3" * math.isfinite(end) for end in (low, high))
        return f"M{self._spot(x, low)}{first}V{self.up.place(high):.1f}{last}"

    def _middle(self, x: float, low: float, high: float) -> str:
        return f"{self.across.place(x):.1f} {(self.up.place(low) + self.up.place(high)) / 2:.1f}"

    def _line(self, points: list[tuple[float, float]]) -> str:
        return "M" + " ".join(self._spot(x, y) for x, y in points)

    def _spot(self, x: float, y: float) -> str:
        return f"{self.across.place(x):.1f} {self.up.place(y):.1f}"


def _path(outline: str, kind: str) -> Markup:
    return element("path", d=outline.replace(".0 ", " "), class_=kind) if outline else Markup()
