"""Building terms in which every name is one column of draws, with their constants worked out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, TypeAlias, cast

from verify.claims.faults import ClaimFault
from verify.intervals.rational import operate
from verify.kernel.instances.unrolling import FALSE, TRUE
from verify.terms import logic, tree
from verify.terms.tree import ONE, ZERO, Event, Expr, Number

Value: TypeAlias = Expr | tuple[Expr, ...]  # A number, or a vector's coordinates.
Linear: TypeAlias = dict[Expr, Fraction]  # The coefficient of each term. A constant's term is 1.


def folded(term: Expr) -> Expr:
    """With its last operation done, if that is on numbers."""
    match term:
        case tree.Binary("+", Number(0), kept) | tree.Binary("*", Number(1), kept):
            return kept
        case tree.Binary("+" | "-", kept, Number(0)) | tree.Binary("*" | "/", kept, Number(1)):
            return kept
    return term if (value := operate(term)) is None else Number(value)


def coordinates(value: Value) -> tuple[Expr, ...]:
    return value if isinstance(value, tuple) else (value,)


def coordinatewise(operation: Callable[..., Expr], *values: Value) -> Value:
    """A number stands at each coordinate, as a factor or as the zero vector."""
    counts = {len(one) for one in values if isinstance(one, tuple)}
    if not counts:
        return operation(*values)
    if len(counts) > 1:
        raise ClaimFault(
            f"The instance has vectors of {min(counts)} and of {max(counts)} coordinates. "
            "Give all of them the same number."
        )
    rows = (one if isinstance(one, tuple) else (one,) * max(counts) for one in values)
    return tuple(map(operation, *rows))


def balanced(operation: Callable[[Expr, Expr], Expr], parts: Sequence[Expr]) -> Expr:
    """In halves, so that a long range makes no deep tree."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return folded(operation(balanced(operation, parts[:half]), balanced(operation, parts[half:])))


def total(*parts: Expr) -> Expr:
    return balanced(lambda a, b: a + b, parts) if parts else ZERO


def chosen(condition: Event, then: Value, otherwise: Value) -> Value:
    if condition in (TRUE, FALSE):
        return then if condition == TRUE else otherwise
    return coordinatewise(lambda a, b: tree.Conditional(condition, a, b), then, otherwise)


def joined(operator: Literal["and", "or"], events: Iterable[Event]) -> Event:
    neutral, decisive = (TRUE, FALSE) if operator == "and" else (FALSE, TRUE)
    parts = tuple(one for one in events if one != neutral)
    if decisive in parts:
        return decisive
    return tree.Connective(operator, parts) if len(parts) > 1 else (*parts, neutral)[0]


def opposite(event: Event) -> Event:
    return cast(Event, logic.negated(event))


def linear(term: Expr) -> Linear:
    """Terms that cancel are kept, with the coefficient 0."""
    found: Linear = {}
    pending = [(term, Fraction(1))]
    while pending:
        part, factor = pending.pop()
        match part:
            case Number(value):
                found[ONE] = found.get(ONE, 0) + factor * value
            case tree.Negative(inner):
                pending.append((inner, -factor))
            case tree.Binary("+" | "-", left, right):
                pending += [(right, factor if part.operator == "+" else -factor), (left, factor)]
            case tree.Binary("*", Number(value), inner) | tree.Binary("*", inner, Number(value)):
                pending.append((inner, factor * value))
            case tree.Binary("/", inner, Number(value)) if value:
                pending.append((inner, factor / value))
            case _:
                found[part] = found.get(part, 0) + factor
    return found


def combined(form: Linear) -> Expr:
    return total(*(folded(Number(factor) * term) for term, factor in form.items() if factor))


def replaced(node: tree.N, values: Mapping[Expr, Expr]) -> tree.N:
    """With each of these subterms swapped, the outermost first."""
    if isinstance(node, Number):
        return node
    if node in values:
        return cast(tree.N, values[cast(Expr, node)])
    return tree.map_children(node, lambda child: replaced(child, values))


def is_function_of(node: tree.Node, given: Sequence[Expr]) -> bool:
    """Whether it is written in those terms, or in what one of them is a shift or a multiple of."""
    if not tree.free_names(node):
        return True
    known = dict.fromkeys(given, cast(Expr, ZERO))
    for part in given:
        varying = [one for one, by in linear(part).items() if by and tree.free_names(one)]
        known |= dict.fromkeys(varying, ZERO) if len(varying) == 1 else {}
    return not tree.free_names(replaced(node, known))
