"""The plots of a comparison: which instances go where, and what the labels and captions say."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal

from markupsafe import Markup

from verify.claims.bounds import context, ends
from verify.claims.evidence import Bounds, Figure, Measurement, Outcome, Series, allowed_side
from verify.language.printing import to_text
from verify.report.html.comparison import Comparison, Row
from verify.report.html.marks import is_band
from verify.report.html.markup import lettered, with_signs
from verify.report.html.plot import LONGEST_Y_LABEL, draw, fits
from verify.terms import tree

_SLOTS, _MOST_PLOTS, _MOST_LINES = 8, 3, 5
_FEWEST_ON_A_LINE = 5  # A line through fewer instances would suggest a shape that it has not.
_LONGEST_TITLE, _SHORT_VALUE = 120, 6
_KINDS = {"P(": "probability", "E[": "expectation", "information(": "information"}
_Cell = tuple[Bounds, Decimal | None]  # An interval, and the value seen in it if there is one.


def plots_of(comparison: Comparison) -> Iterator[Markup]:
    """Against the one number that varies, or else by instance with its values beneath it."""
    rows, names = list(comparison.rows.values()), comparison.varying
    xs = [_number(point.get(names[0], "")) for point in comparison.points] if names else []
    is_along_one = len(names) == 1 and all(abs(x) < 1e200 for x in xs) and len(set(xs)) == len(xs)
    if is_along_one and len(xs) >= _FEWEST_ON_A_LINE:
        is_log = min(xs) > 0 and max(xs) > 30 * min(xs)
        figure = _figure(comparison, dict(zip(xs, rows, strict=True)), 0.0)
        caption = f"Straight lines join the instances. {figure.caption}"
        yield draw(replace(figure, x_label=names[0], log_x=is_log, caption=caption))
    elif comparison.is_only_probed and not is_along_one:
        return  # The engine's own points follow no parameter.
    elif len(rows) > 1:
        yield from _by_instance(comparison)
    elif any(_has_range(one) for one in rows[0].values()):  # Else the table says all.
        yield draw(
            _figure(comparison, {0.0: rows[0]}, 0.8), {"": ["the one instance in the table"]}
        )


def _has_range(measurement: Measurement) -> bool:
    return any(estimate.kind != "privacy-loss" for estimate in measurement.estimates)


def _by_instance(comparison: Comparison) -> Iterator[Markup]:
    """Instances are numbered as in the table, which has what cannot be written under an axis."""
    rows, points = list(comparison.rows.values()), comparison.points
    values = {name: [_compact(at.get(name, "")) for at in points] for name in comparison.varying}
    # The last name changes most slowly, so long values come last and get the most room.
    is_long = {name: max(map(len, values[name])) > _SHORT_VALUE for name in values}
    names = sorted(values, key=lambda name: (is_long[name], -len(set(values[name]))))
    names = [name for name in names if not any(one.startswith("[") for one in values[name])]

    def order(place: int) -> list[tuple[bool, float, str]]:
        texts = [values[name][place] for name in reversed(names)]
        return [(False, x, "") if (x := _number(t)) == x else (True, 0, t) for t in texts]

    def is_sound(part: list[int]) -> bool:
        return all(one.outcome is not Outcome.VIOLATED for k in part for one in rows[k].values())

    places = sorted(range(len(rows)), key=order)
    size = math.ceil(len(rows) / math.ceil(len(rows) / _SLOTS))
    parts = [places[start : start + size] for start in range(0, len(rows), size)]
    chosen = sorted(parts, key=is_sound)[:_MOST_PLOTS]
    for part in (part for part in parts if part in chosen):
        lines = {name: [values[name][place] for place in part] for name in names}
        written = [name for name in names if fits(lines[name])]
        kept = sorted(written, key=lambda name: -len(set(lines[name])))[:_MOST_LINES]
        slots = {name: lines[name] for name in written if name in kept}
        if len(slots) < len(values):
            slots = {"row": [str(place + 1) for place in part]} | slots
        figure = _figure(comparison, {float(x): rows[place] for x, place in enumerate(part)}, 0.8)
        said = [f"{len(part)} of the {len(rows)} instances."] * (len(part) < len(rows))
        said += ["The table has the other parameters."] * (not values.keys() <= slots.keys())
        yield draw(replace(figure, caption=" ".join([*said, figure.caption])), slots)


def _compact(value: str) -> str:
    """The same number, with an exponent for its zeros."""
    is_round = re.fullmatch(r"-?(0\.0000+\d+|\d{1,9}00000+)", value)
    return (
        f"{context(len(value)).normalize(Decimal(value)):e}".replace("+", "") if is_round else value
    )


def _figure(comparison: Comparison, rows: dict[float, Row], room: float) -> Figure:
    """The methods share `room`, side by side."""
    bounds: dict[float, _Cell] = {x: (comparison.bound(row), None) for x, row in rows.items()}
    cells = [cell for cell, _ in bounds.values()]
    cells += [comparison.quantity(one) for row in rows.values() for one in row.values()]
    scale, prefix, log_y = _scale([end for cell in cells for end in ends(cell)])
    allowed = allowed_side(tree.quantity_side(comparison.relation).operator)
    bound = _series(comparison.bound_name, bounds, scale)
    series, count = [replace(bound, style="dashed", allowed=allowed)], len(comparison.columns)
    for place, name in enumerate(comparison.columns):
        shift = room / max(4, count) * (place - (count - 1) / 2)
        column = {x + shift: _cell(comparison, row[name]) for x, row in rows.items() if name in row}
        series.append(_series(comparison.keyed(name), column, scale))
    subject, y_label = _names(comparison)
    title = f"{subject} against {'its claimed value' if comparison.is_identity else 'its bound'}"
    title += f", in link {comparison.link}" if comparison.link else ""
    caption = " ".join(_remarks(series))
    return Figure(title, "", prefix + y_label, series, caption, log_y=log_y)


def _remarks(series: list[Series]) -> Iterator[str]:
    bound, *measured = series
    name = "bound" if bound.label == "bound" else "claimed value"
    if is_band(bound):
        yield f"The {name} is known only to lie in the orange band."
    if any(one.lower for one in measured):
        is_hollow = any(math.isnan(y) for one in measured for y in one.y)
        yield "Bars are confidence intervals or enclosures" + (
            "; a hollow mark is only a bar’s middle." if is_hollow else "."
        )
    if any(_reaches(one, bound) for one in measured):
        yield f"A bar that reaches the {'band' if is_band(bound) else name} shows no violation."
    if any(one.label.startswith("audited") and one.x for one in measured):
        yield "An audit gives only a lower limit."


def _reaches(series: Series, bound: Series) -> bool:
    """Whether one of its bars meets the bound of the same instance."""
    limits = list(zip(bound.x, bound.lower or bound.y, bound.upper or bound.y, strict=True))
    for x, low, high in zip(series.x, series.lower or (), series.upper or (), strict=False):
        _, least, most = min(limits, key=lambda one: abs(one[0] - x), default=(x, math.nan, 0))
        if low < high and low <= most and least <= high:
            return True
    return False


def _names(comparison: Comparison) -> tuple[str, str]:
    """The quantity, for a title and for an axis. One that is too long goes by its side."""
    written, side = comparison.written, "right side" if comparison.is_flipped else "left side"
    term = to_text(written.right if comparison.is_flipped else written.left)
    kind = next((kind for start, kind in _KINDS.items() if _is_one_term(term, start)), None)
    term = with_signs(lettered(term))
    subject = term if len(term) <= _LONGEST_TITLE else f"The {side}"
    return subject, term if len(term) <= LONGEST_Y_LABEL else kind or side


def _is_one_term(text: str, start: str) -> bool:
    """Whether the bracket that `start` opens closes only at the end."""
    depth = 1
    for letter in text[len(start) : -1]:
        if not (depth := depth + (letter in "([") - (letter in ")]")):
            return False
    return text.startswith(start)


def _cell(comparison: Comparison, measurement: Measurement) -> _Cell:
    quantity, estimate = comparison.quantity(measurement), comparison.estimate(measurement)
    if any(one.kind == "privacy-loss" for one in measurement.estimates):
        if ends(quantity)[1].is_infinite():
            return Bounds(quantity.lo, quantity.lo), None
    elif estimate and estimate.kind == "proportion":
        return quantity, Decimal(estimate.statistics["hits"] / estimate.draws)
    elif estimate and "mean" in estimate.statistics:
        return quantity, Decimal(estimate.statistics["mean"])
    return quantity, None


def _number(text: str) -> float:
    return float(ends(Bounds(text, text))[0])


def _scale(values: list[Decimal]) -> tuple[Callable[[Decimal], float], str, bool]:
    finite = [value for value in values if value.is_finite()]
    sizes = [value.adjusted() for value in finite if value]
    is_positive = bool(sizes) and min(finite) >= 0
    if is_positive and max(map(abs, sizes)) > 280:
        return lambda value: float(context(20).log10(value)), "log₁₀ of ", False
    return float, "", is_positive and max(sizes) - min(sizes) >= 3


def _series(label: str, cells: dict[float, _Cell], scale: Callable[[Decimal], float]) -> Series:
    """A midpoint is no value, unless the interval is too narrow to see."""
    rows, is_wide = [], False
    for x, (cell, seen) in sorted(cells.items()):
        low, high = map(scale, ends(cell))
        low, high = low if abs(low) < 1e290 else -math.inf, high if abs(high) < 1e290 else math.inf
        if math.isfinite(low) or math.isfinite(high):
            centre = low if high - low <= 1e-6 * abs(high) < math.inf else math.nan
            is_wide |= math.isnan(centre)
            if seen is not None:
                centre = y if abs(y := scale(seen)) < 1e290 else math.nan
            rows.append((x, centre, low, high))
    xs, ys, lower, upper = ([row[column] for row in rows] for column in range(4))
    return Series(label, xs, ys, "points", *((lower, upper) if is_wide else (None, None)))
