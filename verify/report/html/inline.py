"""Formulas as running text. It parses nothing, wraps anywhere, and is a tenth of MathML's size.

So it suits the thousands of lines of proofs. Every bracket and sign of the text stays, but for
brackets that raising or lowering replaces.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from itertools import pairwise
from typing import TypeAlias

from markupsafe import Markup

from verify.library import FUNCTIONS
from verify.report.console import printable
from verify.report.html.markup import greek, letter_and_index

_TOKEN = re.compile(r"\d+(?:\.\d+)?(?:e-?\d+)?|[^\W\d]\w*'*|[<>=!]=|<~|\.\.|\s+|.")
_SIGNS = {
    "<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "<~": "≲", "-": "−", "*": "·", "~": "∼",
    "..": "…", "inf": "∞", "implies": "⟹", "iff": "⟺",
}  # fmt: skip
_CLOSING = {"(": ")", "[": "]"}
_FENCES = {"norm": "‖‖", "dot": "⟨⟩"} | {
    name: one.fences for name, one in FUNCTIONS.items() if one.fences
}
_RANGING = {"sum": "∑", "prod": "∏", "integral": "∫"}
_MEANS = {"E": "𝔼", "Var": "Var", "Cov": "Cov"}
_DEEPEST = 60


@dataclass(frozen=True)
class _Group:
    opening: str
    items: list[_Item]

    @property
    def arguments(self) -> list[list[_Item]]:
        found: list[list[_Item]] = [[]]
        for item in self.items:
            if item == ",":
                found.append([])
            elif found[-1] or item != " ":
                found[-1].append(item)
        return found


_Item: TypeAlias = str | _Group


@lru_cache(maxsize=1 << 14)
def inline(formula: str) -> Markup:
    tokens = _TOKEN.findall(printable(formula))
    items = _nested(tokens)
    shown = escape(printable(formula)) if items is None else _Setter(_names(tokens)).row(items)
    return Markup(f'<span class="f">{shown}</span>')


def italic(formula: str) -> Markup:
    """With its letters slanted, to stand beside MathML."""
    letter = r'(?<![^\W\d])([A-Za-zα-ω])(?![^\W\d]|")'
    return Markup(re.sub(letter, r"<i>\1</i>", str(inline(formula))))


def _nested(tokens: list[str]) -> list[_Item] | None:
    stack = [_Group("", [])]
    for token in tokens:
        if token in _CLOSING:
            stack[-1].items.append(group := _Group(token, []))
            stack.append(group)
        elif token == _CLOSING.get(stack[-1].opening):
            stack.pop()
        else:
            stack[-1].items.append(token)
        if len(stack) > _DEEPEST:
            return None
    return stack[0].items if len(stack) == 1 else None


def _names(tokens: list[str]) -> dict[str, str]:
    """Names that would be set alike, as eps and epsilon or x_1 and x[1], stay as they are."""
    families = {name for name, after in pairwise(tokens) if after == "["}
    shown = {}
    for name in {token for token in tokens if token.rstrip("'").isidentifier()}:
        plain = name.rstrip("'")
        letter, index = letter_and_index(plain)
        is_clear = index and name not in families and letter not in map(greek, families)
        text = f"{letter}<sub>{index}</sub>" if is_clear else greek(plain)
        shown[name] = text + "′" * (len(name) - len(plain))
    counts = Counter(shown.values())
    return {name: text for name, text in shown.items() if counts[text] == 1}


@dataclass(frozen=True)
class _Setter:
    names: Mapping[str, str]

    def row(self, items: list[_Item]) -> str:
        return "".join(self._pieces(items))

    def _pieces(self, items: list[_Item]) -> Iterator[str]:
        at = 0
        while at < len(items):
            item, after = items[at], items[at + 1 : at + 2]
            if item == "^" and after:
                end = _end_of_exponent(items, at + 1)
                raised = items[at + 1 : end]
                if len(raised) == 1 and isinstance(raised[0], _Group):
                    raised = raised[0].items
                yield f"<sup>{self.row(raised)}</sup>"
                at = end - 1
            elif isinstance(item, _Group):
                yield item.opening + self.row(item.items) + _CLOSING[item.opening]
            elif item[0].isalpha() and after and isinstance(after[0], _Group):
                yield self._applied(item, after[0], items[at + 2 : at + 3] == ["^"])
                at += 1
            else:
                yield _SIGNS.get(item) or self.names.get(item) or escape(item)
            at += 1

    def _applied(self, name: str, group: _Group, is_raised: bool) -> str:
        parts = [self.row(argument) for argument in group.arguments]
        inner, head = ", ".join(parts), self.names.get(name) or escape(name)
        if group.opening == "[":
            return f"{_MEANS[name]}[{inner}]" if name in _MEANS else f"{head}<sub>{inner}</sub>"
        match name, parts:
            case _ if name in _FENCES:
                inner = f"({inner})" if name == "abs" and "|" in inner else inner
                return _FENCES[name][0] + inner + _FENCES[name][1]
            case "ind", _:
                return f"𝟙{{{inner}}}"
            case "P", _:
                return f"ℙ({inner})"
            case "grad", [function, point]:
                return f"∇{function}({point})"
            case "sqrt", _:
                shown = f"√({inner})"
            case "diff", [body, variable]:
                shown = f"∂<sub>{variable}</sub>[{body}]"
            case "limit", [body, variable, point]:
                shown = f"lim<sub>{variable}→{point}</sub>[{body}]"
            case "integral", [body, variable, lower, upper]:
                shown = f"∫<sub>{lower}</sub><sup>{upper}</sup>[{body}] d{variable}"
            case _, [body, variable, lower, upper] if name in _RANGING:
                shown = f"{_RANGING[name]}<sub>{variable}={lower}…{upper}</sub>[{body}]"
            case _:
                symbol = FUNCTIONS[name].symbol if name in FUNCTIONS else None
                return f"{escape(greek(symbol)) if symbol else head}({inner})"
        return f"({shown})" if is_raised else shown


def _end_of_exponent(items: list[_Item], at: int) -> int:
    """An exponent is a signed atom, with its indices, its arguments and its own exponent."""
    while True:
        while items[at : at + 1] in ([" "], ["-"]):
            at += 1
        at += 1
        while at < len(items) and isinstance(items[at], _Group):
            at += 1
        if items[at : at + 1] != ["^"]:
            return at
        at += 1
