"""Building elements. Whatever is not itself an element is escaped."""

from __future__ import annotations

from markupsafe import Markup, escape

from verify.report.console import printable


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


def _short(value: object) -> object:
    return f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else value
