"""Drawing a figure as small inline SVG that takes its colours from the page."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from markupsafe import Markup

from verify.claims.evidence import Figure, Series
from verify.report.html.axes import Axis
from verify.report.html.markup import element, lettered, prose

_WIDTH = 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 388, 8, 208
_LINE, _LETTER = 17, 7
_COLOURS = 8
_MAX_MARKS = 2500
# The colour of a bound, of a simulation and of an exact value is the same in every plot.
_ROLES = ("bound|claimed|right side", "simulat|draws|audit", "exact|left side", "witness")
# Filled shapes, which every reader of a printed PDF shows. Each starts at its centre.
_DISC = "m-3.5 0a3.5 3.5 0 107 0 3.5 3.5 0 10-7 0"
_DIAMOND = "m-5 0l5-5 5 5-5 5z"
_SPECK = "m-2.5 0l2.5-2.5 2.5 2.5-2.5 2.5z"


def draw_together(figures: Sequence[Figure]) -> list[Markup]:
    """A label has one colour in all of them."""
    colours = _palette(one.label for figure in figures for one in figure.series)
    return [draw(figure, colours=colours) for figure in figures]


def draw(
    figure: Figure,
    slots: Mapping[str, Sequence[str]] | None = None,
    colours: Mapping[str, int] | None = None,
) -> Markup:
    """With `slots`, x counts instances from 0, and each parameter has a line of values below."""
    series = [one for one in figure.series if one.x]
    if colours is None or len(colours) > _COLOURS:
        colours = _palette(one.label for one in series)
    ys = [y for one in series for y in (*one.y, *(one.lower or ()), *(one.upper or ()))]
    bars = [one for one in series if one.style == "bars"]
    ys += [0.0] * (bool(bars) and not figure.log_y)
    up = Axis.covering(ys, figure.log_y, _BOTTOM, _TOP)
    if slots is None:
        xs = [x for one in series for x in _x_extent(one)]
        across = Axis.covering(xs, figure.log_x, _LEFT, _RIGHT)
    else:
        count = max(map(len, slots.values()), default=1)
        across = Axis(-0.5, count - 0.5, False, _LEFT, _RIGHT)
    parts = [*_upright(figure, up), *(_level(figure, across) if slots is None else _slots(slots))]
    keys = []
    for index, one in enumerate(series):
        classes = f"c{colours[one.label] if one.label else index % _COLOURS} {one.style}"
        if slots is not None and one.style == "dashed":
            marks = _levels(one, across, up)
        else:
            marks = _marks(one, across, up, bars, _DIAMOND if classes[1] in "02" else _DISC)
        parts.append(element("g", *marks, class_=classes))
        keys += [element("li", element("i", class_=classes), prose(one.label))] * bool(one.label)
        if one.allowed:
            keys.append(element("li", element("i", class_="allowed"), f"allowed: {one.allowed} it"))
    height = _BOTTOM + 8 + _LINE * (2 if slots is None else len(slots))
    picture = element(
        "svg", *parts, viewBox=f"0 0 {_WIDTH} {height}", role="img", aria_label=figure.title
    )
    title = element("b", prose(figure.title.rstrip(".")), ".")
    caption = element("figcaption", title, " ", prose(figure.caption))
    return element("figure", picture, element("ul", *keys, class_="legend"), caption, class_="plot")


def _palette(labels: Iterable[str]) -> dict[str, int]:
    names, colours = list(dict.fromkeys(labels)), dict[str, int]()
    for name in names:
        roles = (n for n, words in enumerate(_ROLES) if re.search(words, name, re.IGNORECASE))
        if (role := next(roles, None)) is not None and role not in colours.values():
            colours[name] = role
    # The colours that have no meaning go first.
    free = [n for n in (7, 6, 5, 4, 3, 1, 2, 0) if n not in colours.values()]
    others = [name for name in names if name not in colours]
    return colours | {name: free[place % len(free)] for place, name in enumerate(others)}


def _bar_width(series: Series) -> float:
    return min((b - a for a, b in pairwise(sorted(set(series.x)))), default=1.0)


def _x_extent(series: Series) -> tuple[float, float]:
    half = _bar_width(series) / 2 if series.style == "bars" else 0.0
    return min(series.x) - half, max(series.x) + half


def _upright(figure: Figure, up: Axis) -> Iterator[Markup]:
    ticks = up.ticks()
    yield element(
        "path", d="".join(f"M{_LEFT} {up.place(y):.0f}H{_RIGHT}" for y in ticks), class_="grid"
    )
    for y, label in ticks.items():
        yield element("text", label, x=_LEFT - 5, y=round(up.place(y)) + 4, class_="end")
    if up.has_zero:
        yield element("path", d=f"M{_LEFT - 14} {up.gap:.0f}l12-4m-12 8l12-4", class_="axis")
    turned = f"translate(11 {(_TOP + _BOTTOM) // 2})rotate(-90)"
    yield element("text", lettered(figure.y_label), transform=turned)


def _level(figure: Figure, across: Axis) -> Iterator[Markup]:
    ticks = {round(across.place(x)): label for x, label in across.ticks().items()}
    stubs = "".join(f"M{x} {_BOTTOM}v4" for x in ticks)
    yield element("path", d=f"M{_LEFT} {_BOTTOM}H{_RIGHT}{stubs}", class_="axis")
    for x, label in ticks.items():
        yield element("text", label, x=x, y=_BOTTOM + _LINE)
    yield element(
        "text", lettered(figure.x_label), x=(_LEFT + _RIGHT) // 2, y=_BOTTOM + 2 * _LINE + 2
    )


def _slots(slots: Mapping[str, Sequence[str]]) -> Iterator[Markup]:
    """Neighbours that share a value share its label."""
    rules = f"M{_LEFT} {_BOTTOM}H{_RIGHT}"
    for line, (name, values) in enumerate(slots.items(), 1):
        y, left, step = _BOTTOM + line * _LINE, float(_LEFT), (_RIGHT - _LEFT) / len(values)
        yield _fitted(lettered(name), _LEFT - 4, x=_LEFT - 5, y=y, class_="end")
        for value, run in groupby(values):
            width = step * len(list(run))
            yield _fitted(value, width, x=round(left + width / 2), y=y)
            rules += f"M{left:.0f} {y - 11}v13"
            left += width
    yield element("path", d=rules, class_="axis")


def _fitted(words: str, width: float, **attributes: object) -> Markup:
    room = max(2, int(width / _LETTER))
    if len(words) <= room:
        return element("text", words, **attributes)
    return element("text", words[: room - 1] + "…", element("title", words), **attributes)


def _levels(series: Series, across: Axis, up: Axis) -> Iterator[Markup]:
    """A bound at each instance, as a level across its slot."""
    spans = [
        (f"M{across.place(x - 0.42):.0f} {up.place(y):.1f}", f"{across.place(x + 0.42):.0f}", x)
        for x, y in zip(series.x, series.y, strict=True)
        if not math.isnan(y)
    ]
    if series.allowed:
        edge = _BOTTOM if series.allowed == "below" else _TOP
        shade = (f"{a}H{b}V{edge}H{across.place(x - 0.42):.0f}z" for a, b, x in spans)
        yield element("path", d="".join(shade), class_="allowed")
    yield element("path", d="".join(f"{a}H{b}" for a, b, _ in spans), class_="mark")
    yield from _whiskers(series, series.x, range(len(series.x)), across, up)


def _marks(
    series: Series, across: Axis, up: Axis, bars: list[Series], shape: str
) -> Iterator[Markup]:
    """The series in `bars` stand side by side. Where y is NaN, there is only the interval."""
    xs, half = series.x, _bar_width(series) * 0.46 / max(1, len(bars))
    if series.style == "bars":
        xs = [x + half * (2 * bars.index(series) + 1 - len(bars)) for x in xs]
    kept = range(0, len(xs), math.ceil(len(xs) / _MAX_MARKS))
    valued = [i for i in kept if not math.isnan(series.y[i])]
    spots = [f"{across.place(xs[i]):.1f} {up.place(series.y[i]):.1f}" for i in valued]
    if series.allowed and len(spots) > 1:
        edge = _BOTTOM if series.allowed == "below" else _TOP
        back = f"V{edge}H{across.place(xs[valued[0]]):.1f}z"
        yield element("path", d="M" + " ".join(spots) + back, class_="allowed")
    if series.style == "bars":
        floor = up.place(0) if up.has_zero or not up.log else _BOTTOM
        outline = "".join(
            f"M{across.place(xs[i] - half):.1f} {floor:.0f}V{up.place(series.y[i]):.1f}"
            f"H{across.place(xs[i] + half):.1f}V{floor:.0f}z"
            for i in valued
        )
        yield element("path", d=outline, class_="mark")
    elif series.style == "points" or len(spots) == 1:
        shape = _SPECK if len(spots) > 60 else shape
        yield element(
            "path", d="".join(f"M{at}{shape}" for at in dict.fromkeys(spots)), class_="dots"
        )
    elif spots:
        yield element("path", d="M" + " ".join(spots), class_="mark")
    yield from _whiskers(series, xs, kept, across, up)


def _whiskers(
    series: Series, xs: list[float], kept: range, across: Axis, up: Axis
) -> Iterator[Markup]:
    if series.lower and series.upper:
        whiskers = "".join(
            f"M{across.place(xs[i]) - 3:.1f} {up.place(series.lower[i]):.1f}h6h-3"
            f"V{up.place(series.upper[i]):.1f}h-3h6"
            for i in kept
        )
        yield element("path", d=whiskers, class_="whisker")
