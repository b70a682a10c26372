"""How a series looks. A method has one colour in every plot, and its routes differ by marker."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from verify.claims.evidence import Series

COLOURS = 8
# The first four colours, by the words of a label before any colon.
_ROLES = (
    "bound|claimed|right side|^(theorem|lemma) ",
    "simulat|draws|audit",
    "exact|left side",
    "witness",
)
_BOUND, _EXACT = 0, 2
# Filled shapes, which every reader of a printed PDF shows. Each starts at its centre.
SHAPES = {
    "disc": "m-3.5 0a3.5 3.5 0 107 0 3.5 3.5 0 10-7 0",
    "diamond": "m-5.5 0l5.5-5.5 5.5 5.5-5.5 5.5z",
    "square": "m-3.2-3.2h6.4v6.4h-6.4z",
    "wedge": "m-4.5-3h9l-4.5 8z",
    "cross": "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
    "floor": "m-4.5 0h9l-4.5-8z",  # It stands on a lower limit.
}
_SPARE = ("square", "wedge", "cross")


class Look(NamedTuple):
    """`variant` is the shape of a marker, or "dotted" for the second line of a colour."""

    colour: int
    variant: str


def palette(series: Iterable[Series]) -> dict[str, int]:
    styles, colours = {one.label: one.style for one in series}, dict[str, int]()
    for label, style in styles.items():
        if (role := _role(label)) is not None:
            alike = sum(styles[other] == style for other in colours if colours[other] == role)
            if alike <= {"points": len(_SPARE), "bars": 0}.get(style, 1):
                colours[label] = role
    # The colours that have no meaning go first.
    free = [n for n in (7, 6, 5, 4, 3, 1, 2, 0) if n not in colours.values()]
    others = [label for label in styles if label not in colours]
    return colours | {label: free[place % len(free)] for place, label in enumerate(others)}


def looks(series: Sequence[Series], colours: Mapping[str, int]) -> Iterator[Look]:
    used: list[tuple[int, str]] = []
    for index, one in enumerate(series):
        colour = colours[one.label] if one.label else index % COLOURS
        if one.style != "points":
            variant = "dotted" * ((colour, one.style) in used)
            used.append((colour, one.style))
        else:
            own = "diamond" if colour in (_BOUND, _EXACT) else "disc"
            choices = ["floor"] * one.label.startswith("audited") + [own, *_SPARE]
            variant = next((shape for shape in choices if (colour, shape) not in used), own)
            used.append((colour, variant))
        yield Look(colour, variant)


def _role(label: str) -> int | None:
    """The role that is named first, as in "exact (right side)"."""
    head = label.partition(":")[0]
    found = [re.search(words, head, re.IGNORECASE) for words in _ROLES]
    return min(((one.start(), n) for n, one in enumerate(found) if one), default=(0, None))[1]
