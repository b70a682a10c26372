"""Terms and names as a reader would write them. No verdict rests on this."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from verify.claims.evidence import Step
from verify.intervals.rational import operate
from verify.terms import tree
from verify.terms.tree import ONE, ZERO, Binary, Expr, Negative, Number

_NAME = re.compile(r"(?<![\w'])[^\W\d]\w*'*")
_FOR_INDICES, _FOR_NUMBERS = "ijlrkms", "xyuvwzst"
_LONGEST_NUMBER = 1000


@tree.remembered
def tidy(node: tree.N) -> tree.N:
    """Without the zeros, ones and double signs that substitution leaves. It is equal if defined."""
    node = tree.map_children(node, tidy)
    is_operation = isinstance(node, Binary | Negative | tree.Call)
    return cast(tree.N, _tidied(cast(Expr, node))) if is_operation else node


def _tidied(term: Expr) -> Expr:
    value = operate(term)
    if value is not None and max(abs(value.numerator), value.denominator) < _LONGEST_NUMBER:
        return Number(value)
    match term:
        case Binary("+" | "-", kept, tree.ZERO) | Binary("+", tree.ZERO, kept):
            return kept
        case Binary("*" | "/" | "^", kept, tree.ONE) | Binary("*", tree.ONE, kept):
            return kept
        case Binary("*" | "/", tree.ZERO, _) | Binary("*", _, tree.ZERO):
            return ZERO
        case Binary("^", tree.ONE, _):
            return ONE
        case Binary("-", tree.ZERO, operand):
            return _tidied(Negative(operand))
        case Binary("+" | "-" as last, Binary("+" | "-" as first, kept, Number(a)), Number(b)) if (
            first != last and a == b
        ):
            return kept
        case Binary("*", Number(size), operand) if size == -1:
            return _tidied(Negative(operand))
        case Binary("*", left, Negative(right)) if (opposite := _opposite(left)) is not None:
            return _tidied(Binary("*", opposite, right))
        case Negative(operand) if (opposite := _opposite(operand)) is not None:
            return opposite
        case Binary("+" | "-" as sign, left, right) if (opposite := _opposite(right)) is not None:
            return _tidied(Binary("-" if sign == "+" else "+", left, opposite))
        case Binary("+", left, right) if (opposite := _opposite(left)) is not None:
            return Binary("-", right, opposite)
    return term


def _opposite(term: Expr) -> Expr | None:
    """Its negative, if that has fewer minus signs."""
    match term:
        case Negative(operand):
            return operand
        case Number(value) if value < 0:
            return Number(-value)
        case Binary("*" | "/" as sign, left, right) if (opposite := _opposite(left)) is not None:
            return _tidied(Binary(sign, opposite, right))
        case Binary("*", left, Negative(right)):
            return _tidied(Binary("*", left, right))
        case Binary("-", left, right) if (opposite := _opposite(left)) is not None:
            return Binary("+", opposite, right)
    return None


def with_plain_names(steps: Sequence[Step], own: Iterable[str]) -> list[Step]:
    """A name that the kernel made, such as `u_`, becomes a letter that is free.

    `own` are the statement's names.
    """
    texts = [text for step in steps for text in (step.text, step.formula) if text]
    used = dict.fromkeys(name for text in texts for name in _NAME.findall(text))
    taken, renamed = {*used, *(own := set(own))}, {}
    for name in (one for one in used if one.endswith("_") and one not in own):
        stem = name.rstrip("_") or "x"
        letters = _FOR_INDICES if stem in "ijk" else _FOR_NUMBERS
        options = [stem, *letters, *(stem + "'" * count for count in range(1, len(taken) + 2))]
        renamed[name] = next(one for one in options if one not in taken)
        taken.add(renamed[name])

    def plain(text: str) -> str:
        return _NAME.sub(lambda name: renamed.get(name[0], name[0]), text) if renamed else text

    return [
        replace(step, text=plain(step.text), formula=step.formula and plain(step.formula))
        for step in steps
    ]
