"""Building elements. Whatever is not itself an element is escaped."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from markupsafe import Markup, escape

from verify.report.console import printable

_GREEK = "[Α-Ωα-ω]"
_INDEX = rf"(?<={_GREEK})_([A-Za-z0-9]+)|(?<=(?<![\w./])[A-Za-z1])_([A-Za-z0-9])(?![\w/]|\.\w)"
_POWER = rf"\^(?:\((?=[^()]*{_GREEK})([^()<>]+)\)|({_GREEK}))"
_LIKE_LATIN = "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο"
_SPELLINGS = {"eps": "epsilon", "lam": "lamda", "lambda": "lamda"}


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
    """Text, with `code` set as such, and the index of a lone letter or a Greek power in place."""
    pieces = re.split("`([^`]+)`", str(text(words)))
    return Markup(
        "".join(f"<code>{one}</code>" if k % 2 else _set(one) for k, one in enumerate(pieces))
    )


def _set(words: str) -> str:
    lowered = re.sub(_INDEX, lambda found: f"<sub>{found[1] or found[2]}</sub>", words)
    return re.sub(_POWER, r"<sup>\1\2</sup>", lowered)


@cache
def greek(word: str) -> str:
    """The letter that `word` spells, unless it would pass for a Latin one, as Eta's would."""
    spelt = _SPELLINGS.get(word.lower(), word).upper()
    try:
        case = "SMALL" if word.islower() else "CAPITAL"
        letter = unicodedata.lookup(f"GREEK {case} LETTER {spelt}")
    except KeyError:
        return word
    return word if letter in _LIKE_LATIN else letter


def lettered(words: str) -> str:
    """Plain text, with each name that spells a Greek letter as that letter."""
    return re.sub(r"(?<![^\W_])[A-Za-z]{2,}(?![^\W\d_])", lambda name: greek(name[0]), words)


def with_signs(words: str) -> str:
    return words.replace(" <= ", " ≤ ").replace(" >= ", " ≥ ").replace(" == ", " = ")


def letter_and_index(name: str) -> tuple[str, str]:
    """As for x_1, x1 and eps_adv. Any other name has no index."""
    parts = re.fullmatch(r"([^\W\d_]+)_?(\d+)|([^\W_]+)_(\w+)", name)
    base, index = (parts[1] or parts[3], parts[2] or parts[4]) if parts else (name, "")
    if index and (len(greek(base)) == 1 or base == "log"):
        return greek(base), greek(index)
    return greek(name), ""


def _short(value: object) -> object:
    return f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else value
