"""A picture of which results rest on which: each result on the left, its steps to the right."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from markupsafe import Markup

from verify.claims.result import ClaimResult
from verify.report.html.markup import element

_ROW, _BOX, _GAP, _LETTER = 41, 34, 36, 6.7
_LONGEST = 40


def draw_dependencies(claims: Sequence[ClaimResult], anchors: Mapping[str, str]) -> list[Markup]:
    """One picture for each connected group of claims."""
    by_id = {claim.id: claim for claim in claims}
    uses = {claim.id: [step for step in claim.notes.uses if step in by_id] for claim in claims}
    try:
        steps_first = list(TopologicalSorter(uses).static_order())
    except CycleError:
        return []
    column = dict.fromkeys(uses, 0)
    for result in reversed(steps_first):
        for step in uses[result]:
            column[step] = max(column[step], column[result] + 1)
    groups = sorted((group for group in _groups(uses) if len(group) > 1), key=len, reverse=True)
    return [_draw(group, uses, column, by_id, anchors) for group in groups]


def _groups(uses: Mapping[str, list[str]]) -> Iterator[list[str]]:
    group_of = {name: {name} for name in uses}
    for result, steps in uses.items():
        for step in steps:
            merged = group_of[result] | group_of[step]
            group_of.update(dict.fromkeys(merged, merged))
    seen: set[str] = set()
    for name in uses:
        if name not in seen:
            seen |= group_of[name]
            yield [member for member in uses if member in group_of[name]]


def _rows(
    group: list[str], uses: Mapping[str, list[str]], column: Mapping[str, int]
) -> dict[str, int]:
    """Each box level with its first step, and clear of the links that skip its column."""
    rows: dict[str, int] = {}
    free = dict.fromkeys(column.values(), 0)
    pending = [(name, 0, 0) for name in reversed(group) if column[name] == 0]
    while pending:
        name, at_least, entered = pending.pop()
        if name in rows:
            continue
        crossed = range(entered, column[name] + 1)
        below = [column[step] for step in uses[name] if step not in rows]
        rows[name] = max(at_least, *(free[one] for one in (*crossed, *below[:1])))
        free.update(dict.fromkeys(crossed, rows[name] + 1))
        pending += [(step, rows[name], column[name] + 1) for step in reversed(uses[name])]
    return rows


def _draw(
    group: list[str],
    uses: Mapping[str, list[str]],
    column: Mapping[str, int],
    by_id: Mapping[str, ClaimResult],
    anchors: Mapping[str, str],
) -> Markup:
    rows = _rows(group, uses, column)
    labels = {name: name if len(name) <= _LONGEST else "…" + name[1 - _LONGEST :] for name in group}
    widths = [
        16 + _LETTER * max(10, *(len(labels[name]) for name in group if column[name] == index))
        for index in range(max(column[name] for name in group) + 1)
    ]
    lefts = [1 + sum(widths[:index]) + _GAP * index for index in range(len(widths))]
    links, boxes = [], []
    for name in group:
        x, y, width = lefts[column[name]], 1 + rows[name] * _ROW, widths[column[name]]
        for step in uses[name]:
            level, start = 1 + rows[step] * _ROW + _BOX // 2, x + width
            curve = (
                f"M{start:.0f} {y + _BOX // 2}c{_GAP // 2} 0 {_GAP // 2} {level - y - _BOX // 2} "
            )
            curve += f"{_GAP} {level - y - _BOX // 2}H{lefts[column[step]]:.0f}"
            links.append(element("path", d=curve, class_=f"link {by_id[step].verdict}"))
        verdict = by_id[name].verdict
        boxes.append(
            element(
                "a",
                element("rect", x=x, y=y, width=width, height=_BOX, rx=4),
                element("text", labels[name], x=x + 8, y=y + 14, class_="id"),
                element("text", verdict, x=x + 8, y=y + 28, class_="word"),
                href=f"#{anchors[name]}",
                class_=verdict,
            )
        )
    width, height = round(lefts[-1] + widths[-1]) + 2, (max(rows.values()) + 1) * _ROW
    size = f"width:{width}px;min-width:{min(width, round(width * 0.72))}px"
    return element(
        "svg", *links, *boxes, viewBox=f"0 0 {width} {height}", style=size, class_="graph"
    )
