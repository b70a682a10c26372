"""Instances of a general statement, read from text: `{"n": "2", "a[1]": "0", "x": "(1, 0)"}`.

A key with letters for its indices or its argument is a rule for all that are not listed, as in
`{"a[i]": "1/i", "x[t + 1]": "x[t]/2", "f(u, v)": "u^2 + v^2", "grad(f, (u, v))": "(2*u, 2*v)"}`.
A list gives the chances of the outcomes, a random variable's value at each, or the weights of a
law: `{"P(outcome)": "[1/3, 2/3]", "X[1]": "[2, -1]", "p": "[1/2, 1/2]"}`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from verify.errors import InputError
from verify.language.builder import Reading, Vocabulary
from verify.language.general import GeneralBuilder
from verify.language.printing import to_text
from verify.language.sizes import limit_powers, limit_size
from verify.language.syntax import NAME, Source
from verify.terms import tree
from verify.terms.logic import unknowns
from verify.terms.sequent import Assertion
from verify.terms.sorts import is_vector
from verify.terms.tree import Expr, Sort

Coordinates: TypeAlias = tuple[Expr, ...]
Value: TypeAlias = Expr | Coordinates

CHANCES = "P(outcome)"
OUTCOME = "the outcome"  # As a bound variable. No statement can have this name.

_HEAD = rf"(?P<name>{NAME})\s*(?:\[(?P<indices>[^\]]+)\])?\s*"
_KEY = re.compile(rf"{_HEAD}(?P<point>\(.+\))?")
_GRADIENT = re.compile(rf"grad\(\s*{_HEAD},(?P<point>.+)\)")
_INDEX = re.compile(rf"(-?[0-9]{{1,18}})|({NAME})(?:\s*\+\s*([0-9]{{1,3}}))?")
_FRACTION = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,3999}|\.[0-9]{1,4000})?")


class Index(NamedTuple):
    """`letter + shift`, or with no letter, the number `shift`."""

    letter: str | None
    shift: int


@dataclass(frozen=True)
class Entry:
    """One item of an instance. A function's has a `point`: numbers, or a letter for each."""

    name: str
    indices: tuple[Index, ...]
    point: Coordinates | None
    is_gradient: bool
    value: Value

    @property
    def letters(self) -> list[str]:
        return [index.letter for index in self.indices if index.letter]

    @property
    def is_formula(self) -> bool:
        """Whether it gives a function at every point."""
        return any(isinstance(one, tree.Name) for one in self.point or ())


def read_entries(assertion: Assertion, instance: Mapping[str, str]) -> list[Entry]:
    """Raises `InputError` at a key or a value that does not fit the statement's names."""
    formulas = assertion.whole or assertion.formula, assertion.formula, *assertion.hypotheses
    known = unknowns(*formulas)
    for node in (node for formula in formulas for node in tree.walk(formula)):
        if isinstance(node, tree.Quantifier) and node.sort is Sort.VECTOR:
            name = choice_key(assertion, node.variable)
            known[name] = tree.Unknown(name, Sort.VECTOR)
    count, found = len(read_chances(instance)), []
    for key, text in instance.items():
        unknown = known.get(name_in(key))
        if isinstance(unknown, tree.Random) or (unknown and unknown.sort is Sort.LAW):
            texts = list_items(text) or [text] * count
            if len(texts) != count and unknown.sort is not Sort.LAW:
                raise InputError(f"{key} is {text}. Give one value for each chance in {CHANCES}.")
            read = {one: _entry(key, one, assertion, known) for one in dict.fromkeys(texts)}
            found += _spread(key, [read[one] for one in texts])
        elif key != CHANCES:
            found.append(_entry(key, text, assertion, known))
    return found


def read_chances(instance: Mapping[str, str]) -> list[Expr]:
    text = instance.get(CHANCES, "[1]")
    chances = [_term(one, Reading(Vocabulary())) for one in list_items(text)]
    if not (chances and all(map(tree.is_constant, chances))):
        raise InputError(f"{CHANCES} is {text}. Give a list of numbers, such as [1/3, 2/3].")
    return chances


def name_in(key: str) -> str:
    found = key != CHANCES and _KEY.fullmatch(key.strip())
    return found["name"] if found else ""


def list_items(text: str) -> list[str]:
    """There are none unless the text is a list."""
    return [one.strip() for one in _parts(text, "[")]


def _spread(key: str, column: list[Entry]) -> list[Entry]:
    """With one more index, which counts the outcomes, or a law's points, from 1."""
    head, value = column[0], column[-1].value
    if not head.letters:
        places = enumerate(column, 1)
        return [replace(one, indices=(*one.indices, Index(None, k))) for k, one in places]
    for k, one in enumerate(column, 1):
        if one.value != column[-1].value:
            if isinstance(one.value, tuple) or isinstance(value, tuple):
                raise InputError(f"{key} is a rule for vectors. Give one value for all outcomes.")
            is_here = tree.Relation("==", tree.Name(OUTCOME), tree.number(k))
            value = tree.Conditional(is_here, one.value, value)
    return [replace(head, indices=(*head.indices, Index(OUTCOME, 0)), value=value)]


def choice_key(assertion: Assertion, variable: str) -> str:
    """The key of a bound variable's value, such as the u at which `for all u` fails."""
    return tree.fresh(variable, assertion.variables)


def key_text(
    name: str, indices: Sequence[object], point: Value | None = None, is_gradient: bool = False
) -> str:
    head = f"{name}[{', '.join(map(str, indices))}]" if indices else name
    if point is None:
        return head
    if is_gradient:
        return f"grad({head}, {value_text(point)})"
    return head + value_text(point if isinstance(point, tuple) else (point,))


def value_text(value: Value) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(value_text, value))})"
    if isinstance(value, tree.Number) and value.value.denominator < 10 and abs(value.value) < 1e9:
        return str(value.value)
    return to_text(value)


def _entry(key: str, text: str, assertion: Assertion, known: Mapping[str, tree.Unknown]) -> Entry:
    is_gradient = (found := _GRADIENT.fullmatch(key.strip())) is not None
    if not (found := found or _KEY.fullmatch(key.strip())):
        raise InputError(f"`{key}` is not understood. Write it as n, a[1], f(0) or grad(f, 0).")
    name = found["name"]
    unknown = known.get(name, tree.Unknown(name, Sort.REAL))
    indices = tuple(_index(key, one) for one in (found["indices"] or "").split(",") if one)
    if len(indices) != len(unknown.indices):
        raise InputError(f"In `{key}`, give {name} as many indices as the statement does.")
    if (unknown.sort in (Sort.FUNCTION, Sort.FIELD)) != bool(found["point"]):
        raise InputError(f"In `{key}`, {name} must have an argument just if it is a function.")
    letters = [index.letter for index in indices if index.letter]
    point = found["point"] and tuple(
        _term(one, Reading(Vocabulary())) for one in _parts(found["point"]) or [found["point"]]
    )
    places = [one.name for one in point or () if isinstance(one, tree.Name)]
    is_mixed = 0 < len(letters) < len(indices) or (point and letters and not places)
    if point and len(places) < len(point) and any(map(tree.free_names, point)):
        is_mixed = True
    if is_mixed or len({*letters, *places}) < len(letters) + len(places):
        raise InputError(f"In `{key}`, give numbers alone, or for a rule, distinct letters alone.")
    reading = _reading(assertion, known, letters, places)
    is_of_vector = unknown.sort is (Sort.FIELD if is_gradient else Sort.VECTOR)
    value = _value(key, text, reading, is_of_vector)
    entry = Entry(name, indices, point or None, is_gradient, value)
    parts = value if isinstance(value, tuple) else (value,)
    if not (letters or places) and not all(map(tree.is_constant, parts)):
        raise InputError(f"{key} is {text}. Give a number, such as 1/3 or sqrt(2).")
    if point and not all(map(tree.is_elementary, (*point, *parts))):
        raise InputError(f"{key} is {text}. Give a formula in its coordinates and in numbers.")
    return entry


def _index(key: str, text: str) -> Index:
    if not (found := _INDEX.fullmatch(text.strip())):
        raise InputError(f"In `{key}`, an index must be a whole number, a letter, or as in t + 1.")
    return Index(found[2], int(found[1] or found[3] or 0))


def _reading(
    assertion: Assertion, known: Mapping[str, tree.Unknown], letters: list[str], places: list[str]
) -> Reading:
    def named(*sorts: Sort) -> set[str]:
        return {name for name, one in known.items() if one.sort in sorts} - {*letters, *places}

    return Reading(
        Vocabulary(),
        integers=assertion.integers.union(letters, named(Sort.WHOLE)).difference(places),
        vectors=frozenset(named(Sort.VECTOR)),
        functions={name: {"smooth"} for name in named(Sort.FUNCTION, Sort.FIELD)},
        fields=named(Sort.FIELD),
        indices={name: len(known[name].indices) for name in named(*Sort)},
    )


def _value(key: str, text: str, reading: Reading, is_of_vector: bool) -> Value:
    parts = [_term(one, reading) for one in (is_of_vector and _parts(text)) or [text]]
    if is_of_vector and len(parts) == 1 and (is_vector(parts[0]) or not _parts(text)):
        if is_vector(parts[0]) or parts[0] == tree.ZERO:
            return parts[0]
        raise InputError(f"{key} is a vector. Give its coordinates in brackets, as in (1, 0).")
    if any(map(is_vector, parts)):
        raise InputError(f"{key} is {text}, which has a vector where a number is needed.")
    return tuple(parts) if is_of_vector else parts[0]


def _term(text: str, reading: Reading) -> Expr:
    if _FRACTION.fullmatch(text := text.strip()):
        return tree.Number(Fraction(text))
    source = Source(text)
    term = GeneralBuilder(source, reading).expression(source.parse("formula"))
    limit_powers(limit_size(term))
    return term


def _parts(text: str, bracket: str = "(") -> list[str]:
    """What stands between the commas, if one pair of brackets holds the whole text."""
    text, depth, cuts = text.strip(), 0, [0]
    for place, character in enumerate(text):
        depth += (character in "([⟨") - (character in ")]⟩")
        if (character == "," and depth == 1) or depth == 0:
            cuts.append(place)
        if depth == 0:
            break
    if not text.startswith(bracket) or cuts[-1] != len(text) - 1:
        return []
    return [text[start + 1 : end] for start, end in pairwise(cuts)]
