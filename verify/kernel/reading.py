"""Reading certificates, which may come from anywhere: every field is checked, none is executed."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple, TypeVar, cast, get_args, get_origin, get_type_hints

from verify.errors import CertificateError as CertificateError
from verify.library import FUNCTIONS
from verify.terms import tree
from verify.terms.tree import (
    FLIPPED,
    Binary,
    Call,
    Comparison,
    Conditional,
    Connective,
    Constant,
    Event,
    Expr,
    Name,
    Negative,
    Node,
    Number,
    Relation,
)

_MAX_CHARACTERS = 200_000
_MAX_DEPTH = 250
_ARITY = {"neg": 1, "if": 3, **dict.fromkeys(["+", "-", "*", "/", "^", "and", "or", *FLIPPED], 2)}
_WITH_TOKENS = (*get_args(tree.Elementary), Relation, tree.External)
_CLASSES: dict[str, Any] = {one.__name__: one for one in get_args(Node) if one not in _WITH_TOKENS}
_NAME = re.compile(r"\S+")
_NUMBER = re.compile(r"-?[0-9]{1,2000}(/[1-9][0-9]{0,2000})?")

T = TypeVar("T")


def need(condition: bool, complaint: str) -> None:
    if not condition:
        raise CertificateError(complaint)


def typed(value: object, kind: type[T]) -> T:
    need(type(value) is kind, f"expected a {kind.__name__}, found a {type(value).__name__}")
    return cast(T, value)


def row(value: object, length: int) -> list[Any]:
    items = typed(value, list)
    need(len(items) == length, f"expected a list of {length}, found one of {len(items)}")
    return items


def name(value: object) -> str:
    text = typed(value, str)
    need(
        _NAME.fullmatch(text) is not None and text.isprintable(), "expected the name of a variable"
    )
    return text


def comparison(value: object) -> Comparison:
    need(typed(value, str) in FLIPPED, "expected a comparison")
    return cast(Comparison, value)


def relation(value: object) -> Relation:
    left, operator, right = row(value, 3)
    return Relation(comparison(operator), expression(left), expression(right))


def expression(value: object) -> Expr:
    """An elementary term."""
    need(tree.is_elementary(found := term(value)), "expected an elementary expression")
    need(tree.INFINITY not in tree.walk(found), "inf is not a number")
    return found


def term(value: object) -> Expr:
    need(
        isinstance(found := _read(typed(value, str)), tree.Expr), "expected exactly one expression"
    )
    return cast(Expr, found)


def law(value: object) -> Node:
    found = _read(typed(value, str))
    is_arbitrary = type(found) is tree.Unknown and found.sort is tree.Sort.LAW
    need(is_arbitrary or isinstance(found, tree.AnyLaw), "expected a law")
    return found


def term_or_law(value: object) -> Expr:
    is_law = isinstance(found := _read(typed(value, str)), tree.AnyLaw)
    return cast(Expr, found) if is_law else term(value)


def formula(value: object) -> tree.Formula:
    need(isinstance(found := _read(typed(value, str)), tree.Formula), "expected a formula")
    return cast(tree.Formula, found)


@lru_cache(maxsize=4096)
def _read(text: str) -> Node:
    """Postfix notation: `1 $x + log neg` is `-log(1 + x)`, and `$x 0 > 1 0 if` is `ind(x > 0)`.

    Any other node is its class with its plain fields: `$i Unknown:a:REAL:1` is `a[i]`.
    """
    need(len(text) <= _MAX_CHARACTERS, "an expression is too long")
    stack: list[_Subterm] = []
    for token in text.split():
        start = len(stack) - _arity(token)
        if start < 0:
            raise CertificateError(f"`{token}` lacks an operand")
        stack[start:] = [_applied(token, *stack[start:])]
    need(len(stack) == 1, "expected exactly one expression")
    return stack[0].node


@dataclass(frozen=True, eq=False)
class _Subterm:
    node: Node
    depth: int


@lru_cache(maxsize=1024)
def _arity(token: str) -> int:
    kind, *plain = token.split(":")
    if kind in _CLASSES:
        return sum(slot.count for slot in _slots(kind, plain))
    return len(FUNCTIONS[token].parameters) if token in FUNCTIONS else _ARITY.get(token, 0)


@lru_cache(maxsize=1 << 15)
def _applied(token: str, *operands: _Subterm) -> _Subterm:
    """A subterm that recurs is one object, so that what it remembers is worked out once."""
    depth = 1 + max((operand.depth for operand in operands), default=0)
    need(depth <= _MAX_DEPTH, "an expression is nested too deeply")
    parts, (kind, *plain) = [operand.node for operand in operands], token.split(":")
    if kind in _CLASSES:
        return _Subterm(_CLASSES[kind](*(s.filled(parts) for s in _slots(kind, plain))), depth)
    formulas = {"and": 2, "or": 2, "if": 1}.get(token, 0)
    fits = (isinstance(p, tree.Formula if k < formulas else Expr) for k, p in enumerate(parts))
    need(all(fits), f"`{token}` mixes sorts")
    return _Subterm(_node(token, parts), depth)


class _Slot(NamedTuple):
    """A field that holds `plain`, or else nodes of a `kind`: one, or a tuple."""

    plain: object = None
    kind: Any = None
    count: int = 0  # type: ignore[assignment]
    is_tuple: bool = False

    def filled(self, parts: list[Node]) -> object:
        taken = tuple(parts.pop(0) for _ in range(self.count))
        kind = tree.Formula if self.kind == Event else self.kind
        kind = tree.AnyLaw | tree.Unknown if kind == tree.AnyLaw else kind
        need(all(isinstance(part, kind) for part in taken), "an operand is of the wrong sort")
        return taken if self.is_tuple else taken[0] if taken else self.plain


def _slots(kind: str, plain: list[str]) -> list[_Slot]:
    slots, words = [], plain[::-1]
    for annotation in _fields(kind):
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin not in (tuple, Literal) and annotation not in (str, bool, tree.Sort):
            slots.append(_Slot(kind=annotation, count=1))
            continue
        need(bool(words), f"{kind} lacks a field")
        word = words.pop()
        if origin is tuple:
            need(word.isascii() and word.isdigit() and len(word) < 4, "expected a count")
            is_of_a_law = kind == "Unknown" and slots[-1].plain is tree.Sort.LAW
            member = arguments[0] | tree.AnyLaw if is_of_a_law else arguments[0]
            slots.append(_Slot(None, member, int(word), is_tuple=True))
        elif annotation is str:
            slots.append(_Slot(name(word)))
        else:
            choices = tree.Sort.__members__ if annotation is tree.Sort else {}
            known = {**choices, **{str(one): one for one in arguments}}
            known |= {"True": True, "False": False} if annotation is bool else {}
            need(word in known, f"{kind} has no such field")
            slots.append(_Slot(known[word]))
    return slots


@cache
def _fields(kind: str) -> list[Any]:
    hints = get_type_hints(_CLASSES[kind])
    return [hints[field] for field in _CLASSES[kind].__match_args__]


def _node(token: str, operands: list[Any]) -> Node:
    match token:
        case _ if token in FUNCTIONS:
            return Call(token, tuple(operands))
        case "neg":
            return Negative(*operands)
        case "if":
            return Conditional(*operands)
        case "and" | "or":
            return Connective(token, tuple(operands))
        case "+" | "-" | "*" | "/" | "^":
            return Binary(token, *operands)
        case "pi" | "e" | "inf":
            return Constant(token)
        case _ if token in FLIPPED:
            return Relation(token, *operands)
    if token.startswith("$"):
        return Name(name(token[1:]))
    need(_NUMBER.fullmatch(token) is not None, f"unknown token {token[:20]!r}")
    return Number(Fraction(token))
