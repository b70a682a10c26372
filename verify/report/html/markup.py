"""Building elements. Whatever is not itself an element is escaped."""

from __future__ import annotations

import re

from markupsafe import Markup, escape

from verify.report.console import printable

_GREEK = "[Α-Ωα-ω]"


def element(name: str, /, *content: object, **attributes: object) -> Markup:
    """In an attribute's name `_` stands for `-`, and one at the end is dropped."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{text(_short(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{listed}>{''.join(map(text, content))}</{name}>")


def text(value: object) -> Markup:
    return value if isinstance(value, Markup) else escape(printable(str(value)))


def prose(words: str) -> Markup:
    """Text, with an index or a power lowered or raised where it belongs to a Greek formula."""
    shown = re.sub(rf"(?<={_GREEK})_([A-Za-z0-9]+)", r"<sub>\1</sub>", str(text(words)))
    powers = rf"\^(?:\((?=[^()]*{_GREEK})([^()<>]+)\)|({_GREEK}))"
    return Markup(re.sub(powers, r"<sup>\1\2</sup>", shown))


def _short(value: object) -> object:
    return f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else value
