"""Drawing a figure as small inline SVG that takes its colours from the page."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from markupsafe import Markup

from verify.claims.evidence import Figure, Series
from verify.report.html.axes import Axis
from verify.report.html.looks import COLOURS, looks, palette
from verify.report.html.marks import Canvas, is_band, x_extent
from verify.report.html.markup import element, lettered, prose

_WIDTH = 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 388, 8, 208
_LINE, _LETTER = 17, 7
# Where marks coincide, both show: dashes lie over a line, and a diamond under other markers.
_LAYERS = ("bars", "line", "dashed", "points")
LONGEST_Y_LABEL = 30
Slots = Mapping[str, Sequence[str]]


def draw_together(figures: Sequence[Figure]) -> list[Markup]:
    """A label has one colour in all of them."""
    colours = palette(one for figure in figures for one in figure.series)
    return [draw(figure, colours=colours) for figure in figures]


def draw(
    figure: Figure, slots: Slots | None = None, colours: Mapping[str, int] | None = None
) -> Markup:
    """With `slots`, x counts instances from 0, and each parameter has a line of values below."""
    series = [one for one in figure.series if one.x]
    if colours is None or len(colours) > COLOURS:
        colours = palette(series)
    ys = [y for one in series for y in (*one.y, *(one.lower or ()), *(one.upper or ()))]
    bars = [one for one in series if one.style == "bars"]
    ys += [0.0] * (bool(bars) and not figure.log_y)
    up = Axis.covering(ys, figure.log_y, _BOTTOM, _TOP)
    if slots is None:
        xs = [x for one in series for x in x_extent(one)]
        across = Axis.covering(xs, figure.log_x, _LEFT, _RIGHT)
        below, lines = list(_level(figure, across)), 2
    else:
        across = Axis(-0.5, max(map(len, slots.values())) - 0.5, False, _LEFT, _RIGHT)
        below, lines = _slots(slots)
    # The picture grows to the left for what is written there.
    y_label = textwrap.wrap(lettered(figure.y_label), LONGEST_Y_LABEL + 2)
    ticks = _LETTER * max(map(len, up.ticks().values()), default=0) + _LINE * len(y_label)
    names = (_LETTER + 1) * max((len(lettered(name)) for name in slots or ()), default=0)
    left = min(0, _LEFT - 5 - max(ticks, names))
    canvas, drawn, keys = Canvas(across, up, bars, slots is not None), [], list[Markup]()
    for one, look in zip(series, looks(series, colours), strict=True):
        classes = f"c{look.colour} {one.style} {look.variant}".strip()
        group = element("g", *canvas.marks(one, look.variant), class_=classes)
        drawn.append((_LAYERS.index(one.style), look.variant != "diamond", group))
        keys += _keys(one, classes)
    picture = element(
        "svg",
        *_upright(y_label, up, left),
        *below,
        *(group for *_, group in sorted(drawn, key=lambda one: one[:2])),
        viewBox=f"{left} 0 {_WIDTH - left} {_BOTTOM + 8 + _LINE * lines}",
        role="img",
        aria_label=figure.title,
    )
    title = element("b", prose(figure.title.rstrip(".")), ".")
    caption = element("figcaption", title, " ", prose(figure.caption))
    return element("figure", picture, element("ul", *keys, class_="legend"), caption, class_="plot")


def fits(values: Sequence[str]) -> bool:
    """Whether each can be written whole under its slot."""
    return all(len(lines) <= 3 and max(map(len, lines)) <= room for lines, room, _ in _runs(values))


def _keys(series: Series, classes: str) -> Iterator[Markup]:
    if series.label:
        sample = element("i", class_=classes + " band" * is_band(series))
        yield element("li", sample, prose(series.label))
    if series.allowed:
        yield element("li", element("i", class_="allowed"), f"allowed: {series.allowed} it")


def _upright(label: list[str], up: Axis, left: int) -> Iterator[Markup]:
    ticks = up.ticks()
    yield element(
        "path", d="".join(f"M{_LEFT} {up.place(y):.0f}H{_RIGHT}" for y in ticks), class_="grid"
    )
    for y, value in ticks.items():
        yield element("text", value, x=_LEFT - 5, y=round(up.place(y)) + 4, class_="end")
    if up.has_zero:
        yield element("path", d=f"M{_LEFT - 14} {up.gap:.0f}l12-4m-12 8l12-4", class_="axis")
    for line, words in enumerate(label):
        turned = f"translate({left + 11 + line * _LINE} {(_TOP + _BOTTOM) // 2})rotate(-90)"
        yield element("text", words, transform=turned)


def _level(figure: Figure, across: Axis) -> Iterator[Markup]:
    ticks = {round(across.place(x)): label for x, label in across.ticks().items()}
    stubs = "".join(f"M{x} {_BOTTOM}v4" for x in ticks)
    while any(b - a < (len(ticks[a] + ticks[b]) / 2 + 2) * _LETTER for a, b in pairwise(ticks)):
        ticks = dict(list(ticks.items())[::2])
    yield element("path", d=f"M{_LEFT} {_BOTTOM}H{_RIGHT}{stubs}", class_="axis")
    for x, label in ticks.items():
        yield element("text", label, x=x, y=_BOTTOM + _LINE)
    yield element(
        "text", lettered(figure.x_label), x=(_LEFT + _RIGHT) // 2, y=_BOTTOM + 2 * _LINE + 2
    )


def _slots(slots: Slots) -> tuple[list[Markup], int]:
    """What is written under the axis, and how many lines it takes."""
    parts, rules, used = [], f"M{_LEFT} {_BOTTOM}H{_RIGHT}", 0
    for name, values in slots.items():
        y, left, runs = _BOTTOM + (used + 1) * _LINE, float(_LEFT), list(_runs(values))
        height = max(len(lines) for lines, _, _ in runs)
        parts.append(element("text", lettered(name), x=_LEFT - 5, y=y, class_="end"))
        for lines, _, width in runs:
            x = round(left + width / 2)
            parts += [element("text", one, x=x, y=y + k * _LINE) for k, one in enumerate(lines)]
            rules += f"M{left:.0f} {y - 11}v{height * _LINE - 4}" * bool(name)
            left += width
        used += height
    return [*parts, element("path", d=rules, class_="axis")], used


def _runs(values: Sequence[str]) -> Iterator[tuple[list[str], int, float]]:
    """Neighbours that share a value share its label: its lines, their room, and its width."""
    for value, run in groupby(values):
        width = (_RIGHT - _LEFT) * len(list(run)) / len(values)
        room, lines = int(width / _LETTER), [""]
        for word in re.split(r"(?<=[ _])|(?<=[a-z]{2}-)", value):
            if lines[-1] and len(lines[-1] + word) > room:
                lines.append("")
            lines[-1] += word
        yield lines, room, width
