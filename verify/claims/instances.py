"""The points at which a claim is tested."""

from __future__ import annotations

import itertools
import math
import numbers
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from verify.errors import InputError, StatementError
from verify.language.instances import list_items
from verify.language.parser import parse_expression
from verify.language.printing import to_text
from verify.language.sizes import MAX_DIGITS
from verify.terms import tree

MAX_INSTANCES = 10_000
_LONG_FLOAT = 15
_SIMPLE = 10**5
_SLICE = re.compile(r"\s*([^\[\],]+?)\s*\[([^\]]*\.\.[^\]]*)\]\s*")
_FIRST = re.compile(r"\s*(-?[0-9]{1,18})\s*(\.\.(.*))?")

# A value is a closed expression, or a label that only Python quantities receive.
Instance: TypeAlias = dict[str, tree.Expr | str]
At: TypeAlias = Mapping[str, object] | Iterable[Mapping[str, object]]


Naming: TypeAlias = Callable[[Callable[..., Any]], str]


def read_instances(
    at: At | None, name_of: Naming | None = None, vectors: Container[str] = ()
) -> list[Instance]:
    """Cross the lists within each dict. A sampler becomes the text that `name_of` gives it."""
    if at is None:
        return []
    tables = list(at) if isinstance(at, Iterable) and not isinstance(at, Mapping) else [at]
    instances: list[Instance] = []
    for table in tables:
        if not isinstance(table, Mapping) or not all(isinstance(name, str) for name in table):
            raise InputError(
                f'`at` is {at!r}. Give a dict such as {{"n": [10, 100]}}, or a list of such dicts.'
            )
        columns = [
            _column(name, values, name_of, subject(name) in vectors)
            for name, values in table.items()
        ]
        if len(instances) + math.prod(map(len, columns)) > MAX_INSTANCES:
            raise InputError(f"`at` names more than {MAX_INSTANCES:,} instances. Use fewer values.")
        instances += [dict(zip(table, row, strict=True)) for row in itertools.product(*columns)]
    return distinct(instances)


def distinct(instances: Iterable[Instance]) -> list[Instance]:
    return list({frozenset(instance.items()): instance for instance in instances}.values())


def read_value(name: str, value: object) -> tree.Expr | str:
    """A float stands for the decimal that prints it, so 0.1 is 1/10, or for 1/3 and the like."""
    if isinstance(value, numbers.Rational):
        return _storable(name, Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, float) and math.isfinite(value):
        return tree.Number(_meant(float(value)))
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        return tree.Number(Fraction(str(value)))
    if not isinstance(value, str):
        raise InputError(
            f"{name} is {value!r}. Give a finite number, text such as '1/3', or a label."
        )
    try:
        expression = parse_expression(value)
    except StatementError:
        return value
    return expression if tree.is_constant(expression) else value


def _meant(value: float) -> Fraction:
    """Nobody types 0.3333333333333333: a float that prints long was computed, as 1/3 or 2**-70."""
    if len(Decimal(repr(value)).normalize().as_tuple().digits) >= _LONG_FLOAT:
        for simple in (Fraction(value), Fraction(value).limit_denominator(_SIMPLE)):
            if float(simple) == value and abs(simple.numerator) <= _SIMPLE:
                return simple
    return Fraction(repr(value))


def _storable(name: str, value: Fraction) -> tree.Number:
    """Results hold a value as text, which must parse again."""
    if max(abs(value.numerator), value.denominator) >= 10**MAX_DIGITS:
        try:
            parse_expression(to_text(tree.Number(value)))
        except StatementError:
            raise InputError(
                f"{name} has more than {MAX_DIGITS:,} digits. Give it as text, such as '2^4000'."
            ) from None
    return tree.Number(value)


def numbers_of(instance: Instance) -> dict[str, tree.Expr]:
    return {name: value for name, value in instance.items() if not isinstance(value, str)}


def as_text(instance: Instance) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else to_text(value)
        for name, value in instance.items()
    }


def describe(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def in_lines(point: Mapping[str, str]) -> list[str]:
    """The single numbers together, and then a line for each family and function."""
    groups: dict[str, dict[str, str]] = {}
    for key, value in point.items():
        groups.setdefault("" if subject(key) == key else subject(key), {})[key] = value
    return [describe(groups[name]) for name in sorted(groups, key=bool)]


def subject(key: str) -> str:
    """The variable to which `a[1]`, `f(u)` or `grad(f, 0)` gives a value."""
    return re.split(r"[\[(,]", key.strip().removeprefix("grad("))[0].strip()


def listed_singly(point: Mapping[str, str]) -> dict[str, str]:
    """With an item for each member in place of a slice with its list, `"a[1..n]": "[3, 5]"`."""
    found: dict[str, str] = {}
    for key, text in point.items():
        if (sliced := _SLICE.fullmatch(key)) is None:
            found[key] = text
            continue
        for indices, item in _members(key, sliced[2].split(","), text, point):
            found[f"{sliced[1]}[{', '.join(map(str, indices))}]"] = item
    return found


def _members(
    key: str, spans: list[str], text: str, point: Mapping[str, str]
) -> Iterator[tuple[tuple[int, ...], str]]:
    if not spans:
        yield (), text
        return
    span = _FIRST.fullmatch(spans[0])
    items = list_items(text) if span and span[2] else [text]
    if not (span and items):
        raise InputError(
            f"{key} is {text[:60]}. A slice starts at a whole number, and takes a list, with a "
            'list inside for each further slice: "a[1..n]": [3, 5].'
        )
    first, end = int(span[1]), (span[3] or "").strip()
    last = point.get(end, end)
    if re.fullmatch(r"-?[0-9]{1,18}", last) and int(last) - first + 1 != len(items):
        raise InputError(
            f"{key} has {int(last) - first + 1} members there, and its list has {len(items)}."
        )
    for index, item in enumerate(items, first):
        yield from (((index, *rest), one) for rest, one in _members(key, spans[1:], item, point))


def _listed(name: str, values: Any, depth: int) -> str:
    """A list for each slice of the key. What lies deeper is a vector."""
    if isinstance(values, str):
        return values
    if not isinstance(values, Iterable):
        return as_text({name: read_value(name, values)})[name]
    items = ", ".join(_listed(name, one, depth - 1) for one in values)
    return f"[{items}]" if depth > 0 else f"({items})"


def _column(
    name: str, values: object, name_of: Naming | None, is_vector: bool
) -> list[tree.Expr | str]:
    def read(value: object) -> tree.Expr | str:
        if is_vector and isinstance(value, str | tuple):  # As a number, (1) would be 1.
            return _listed(name, value, 0)
        return name_of(value) if name_of and callable(value) else read_value(name, value)

    if isinstance(values, str) or not isinstance(values, Iterable):
        return [read(values)]
    if (
        is_vector
        and isinstance(values, tuple)
        and not _SLICE.fullmatch(name)
        and all(isinstance(one, numbers.Real) for one in values)
    ):
        return [read(values)]
    if _SLICE.fullmatch(name) and not any(map(callable, values := list(values))):
        return [_listed(name, values, name.count(".."))]
    # A set has no order of its own, and results must not depend on one.
    ordered = sorted(values, key=str) if isinstance(values, set | frozenset) else values
    column = [read(value) for value in itertools.islice(ordered, MAX_INSTANCES + 1)]
    if not column:
        raise InputError(f"`at` gives {name} an empty list. Give it at least one value.")
    return column
