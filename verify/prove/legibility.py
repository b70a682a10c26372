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
_CAPITALS = "ABCDFGJKLMNQRSUVW"
LONG_TERM, _OFTEN = 50, 3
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


def with_abbreviations(steps: Sequence[Step], terms: Iterable[str]) -> list[Step]:
    """A capital stands for each of these long terms that recurs: an atom, or one in brackets."""
    formulas, letters = [step.formula or "" for step in steps], list[str]()
    taken = {name for step in steps for name in _NAME.findall(f"{step.text} {step.formula}")}
    free = [letter for letter in _CAPITALS if letter not in taken]
    for term in sorted(set(terms), key=lambda term: (-len(term), term)):
        pattern = re.compile(r"(?<![\w'\]])" + re.escape(term))
        count = sum(len(pattern.findall(formula)) for formula in formulas)
        if len(term) >= LONG_TERM and count >= _OFTEN and len(letters) < len(free):
            letters.append(free[len(letters)])
            formulas = [term, *(pattern.sub(letters[-1], formula) for formula in formulas)]
    heads = [Step(f"Write {letter} for") for letter in reversed(letters)]
    return [
        replace(step, formula=formula or None)
        for step, formula in zip([*heads, *steps], formulas, strict=True)
    ]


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
