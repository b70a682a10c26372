"""The places where a statement is likely to change: edges, kinks, diagonals and plain numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from verify.library import FUNCTIONS
from verify.refute.search.solving import is_small, solve
from verify.refute.search.tape import Tape
from verify.terms.tree import (
    ONE,
    ZERO,
    Binary,
    Call,
    Expr,
    Name,
    Number,
    Relation,
    free_names,
    walk,
)

_MOST_LANDMARKS = 14
_MOST_EQUATIONS = 60
_EDGE_WEIGHT = 3.0


def find_landmarks(
    relation: Relation, conditions: Sequence[Relation], order: Sequence[str]
) -> list[dict[Expr, float]]:
    """For each variable, weighted expressions in the variables before it. The first is zero."""
    edges = [(condition.left, condition.right) for condition in conditions]
    features = list(dict.fromkeys(_features(relation)))[:_MOST_EQUATIONS]
    found = []
    for place in reversed(range(len(order))):
        name, earlier = order[place], order[:place]
        own_edges = _solutions(edges, name, earlier)
        # Where two edges of a later variable meet, an earlier variable has an edge.
        edges += list(combinations(own_edges[:4], 2))
        weights = dict.fromkeys([ZERO, *own_edges], _EDGE_WEIGHT)
        plain: list[Expr] = [*map(Name, earlier[-3:]), ONE, Number(Fraction(1, 2))]
        for landmark in plain + _solutions(features, name, earlier):
            if len(weights) < _MOST_LANDMARKS:
                weights.setdefault(landmark, 2.0 if isinstance(landmark, Name) else 1.0)
        found.append(weights)
    return found[::-1]


def _features(relation: Relation) -> Iterator[tuple[Expr, Expr]]:
    for node in walk(relation):
        match node:
            case Call(name, (argument,)):
                for point in (*FUNCTIONS[name].special, "0"):
                    yield argument, Number(Fraction(point))
            case Call(_, arguments):
                yield from combinations(arguments[:4], 2)
            case Binary("/", _, argument) | Binary("^", argument, _):
                yield argument, ZERO
            case Binary("-", left, right) | Relation(_, left, right):
                yield left, right


def _solutions(
    equations: Sequence[tuple[Expr, Expr]], name: str, earlier: Sequence[str]
) -> list[Expr]:
    known = {name, *earlier}
    found = dict.fromkeys(
        solution
        for left, right in equations
        if free_names(left) | free_names(right) <= known
        for solution in solve(left, right, name)
    )
    return [solution for solution in found if is_small(solution) and _may_exist(solution)]


def _may_exist(expr: Expr) -> bool:
    if free_names(expr):
        return not any(node == Call("log", (ZERO,)) or _by_zero(node) for node in walk(expr))
    return bool(Tape([expr]).balls({})[0].is_finite())


def _by_zero(node: object) -> bool:
    return isinstance(node, Binary) and node.operator == "/" and node.right == ZERO
