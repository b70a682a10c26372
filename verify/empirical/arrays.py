"""Expressions and events evaluated on arrays of draws.

Floats do the bulk. Where rounding could decide a comparison, as at the boundary atom of
`S/n - p >= t/n`, the draw is judged again exactly.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.claims.faults import ClaimFault, Declined
from verify.empirical.atoms import DrawReader, Meant
from verify.empirical.sources import Floats
from verify.floats import on_arrays
from verify.intervals.enclosure import DomainError
from verify.kernel.points import enclose_constant, holds, why_undefined
from verify.language import declared
from verify.language.printing import to_text
from verify.library import FUNCTIONS
from verify.terms import tree

Flags: TypeAlias = NDArray[np.bool_]
_Draw: TypeAlias = tuple[tuple[str, Meant], ...]
_Point: TypeAlias = dict[str, Fraction]

_CLOSE = 1e-11
# How far a sampler's own arithmetic, such as k/n - p, may have moved a value.
_DRIFT = Fraction(1, 2**36)
# A few units in the last place.
_SPACING = Fraction(1, 2**50)
_MAX_EXACT_ROWS, _EXACT_WORK = 500, 8000
_MAX_LOST_ROWS, _MAX_EDGE_ROWS = 8, 32
_LARGEST_COUNT, _LARGEST_WHOLE = 2**36, 2**53
# A gap this large, beside the two sides and beside their size, comes from a jump.
_OF_THE_SIDES, _OF_THE_SIZE = 1e-6, 1e-14
_WEAK = ("<=", "==", ">=")
_COMPARE = {
    "<": np.less, "<=": np.less_equal, "==": np.equal,
    "!=": np.not_equal, ">=": np.greater_equal, ">": np.greater,
}  # fmt: skip


@dataclass(frozen=True)
class _Value:
    """`size` is what rounding errors are relative to; it is large after a cancellation."""

    value: Any
    size: Any


def values_of(expr: tree.Expr, draws: Mapping[str, Floats], count: int) -> Floats:
    with np.errstate(all="ignore"):
        found = _evaluate(expr, draws)
        values = np.array(np.broadcast_to(found.value, count), dtype=np.float64)
        spread = np.max(np.abs(values), where=np.isfinite(values), initial=0.0)
        doubtful = ~(np.broadcast_to(found.size, count) <= 1e3 * spread)
    if doubtful.any():
        values[doubtful] = _exactly(expr, draws, doubtful, _exact_value)
    if not np.isfinite(values).all():
        raise Declined(f"{to_text(expr)} is beyond the range or the precision of floats.")
    return values


def whole_values(expr: tree.Expr, draws: Mapping[str, Floats], count: int) -> Floats:
    """Of a term whose values are whole, with none of them off by one."""
    with np.errstate(all="ignore"):
        found = _evaluate(expr, draws)
    values = np.array(np.broadcast_to(found.value, count), dtype=np.float64)
    if (doubtful := ~(np.broadcast_to(found.size, count) < _LARGEST_COUNT)).any():
        values[doubtful] = _exactly(expr, draws, doubtful, _exact_value)
    if not (np.abs(values) < _LARGEST_WHOLE).all():
        raise Declined(f"Floats cannot tell the values of {to_text(expr)[:200]} apart.")
    return values


def rough_values(expr: tree.Expr, draws: Mapping[str, Floats]) -> Any:
    """In floats alone, with nothing judged again."""
    with np.errstate(all="ignore"):
        return _evaluate(expr, draws).value


def rough_error(expr: tree.Expr, draws: Mapping[str, Floats]) -> float:
    """How far rounding may have moved the values, apart from jumps."""
    with np.errstate(all="ignore"):
        size = np.asarray(_evaluate(expr, draws).size)
    return _CLOSE * float(np.max(size, where=np.isfinite(size), initial=0.0))


def unmet(hypothesis: tree.Event, draws: Mapping[str, Floats], count: int) -> Flags:
    """The draws at which it is undefined, or false by more than rounding can explain."""
    return _failing(hypothesis, draws, count, is_assumed=True)[0]


def failures(event: tree.Event, draws: Mapping[str, Floats], count: int) -> tuple[Flags, Flags]:
    """The draws at which `event` is false, and those at which it may be.

    Rounding excuses `<=` and `==`. It does not excuse a tie under `<` or `!=`, or a jump.
    """
    surely, possibly = _failing(event, draws, count, is_assumed=False)
    if (edge := possibly & ~surely).any():
        rows = {name: draws[name][edge] for name in tree.free_names(event)}
        does_hold, may_hold = outcomes(event, rows, int(edge.sum()), _MAX_EDGE_ROWS)
        surely[edge], possibly[edge] = ~may_hold, ~does_hold
    return surely, possibly


def _failing(
    event: tree.Event, draws: Mapping[str, Floats], count: int, is_assumed: bool
) -> tuple[Flags, Flags]:
    if isinstance(event, tree.Connective):
        join = np.logical_or if event.operator == "and" else np.logical_and
        parts = (_failing(part, draws, count, is_assumed) for part in event.parts)
        surely, possibly = zip(*parts, strict=True)
        return reduce(join, surely), reduce(join, possibly)
    with np.errstate(all="ignore"):
        left, right = _evaluate(event.left, draws), _evaluate(event.right, draws)
        truth, close = _compared(event, left, right, draws)
        fails = np.array(np.broadcast_to(~(truth | close), count))
        gap, size = np.abs(left.value - right.value), left.size + right.size
        if is_assumed and fails.any() and event.operator in _WEAK:
            # A sampler's own cancellation leaves an error of the size of its usual values.
            usual = np.quantile(np.where(np.isfinite(size), size, 0.0), 0.9)
            fails &= ~((gap > 0) & (gap <= _CLOSE * usual))
        edge = close
        if event.operator in _WEAK:
            is_wide = gap > _OF_THE_SIDES * (np.abs(left.value) + np.abs(right.value))
            edge = close & ~truth & is_wide & ((gap > _OF_THE_SIZE * size) | np.isinf(size))
    # Floats give no value where there is none, but also after an overflow.
    if (lost := np.broadcast_to(np.isnan(left.value) | np.isnan(right.value), count)).any():
        judge = _assumed_truth if is_assumed else _exact_truth
        fails[lost] = _exactly(event, draws, lost, judge, _MAX_LOST_ROWS) == 0
    return fails, fails | (edge & ~lost)


def outcomes(
    event: tree.Event, draws: Mapping[str, Floats], count: int, most: int = _MAX_EXACT_ROWS
) -> tuple[Flags, Flags]:
    """The draws at which `event` surely holds, and those at which it possibly does."""
    if isinstance(event, tree.Connective):
        join = np.logical_and if event.operator == "and" else np.logical_or
        surely, possibly = zip(
            *(outcomes(part, draws, count, most) for part in event.parts), strict=True
        )
        return reduce(join, surely), reduce(join, possibly)
    with np.errstate(all="ignore"):
        sure, close = (np.array(np.broadcast_to(one, count)) for one in _judged(event, draws))
    if not close.any():
        return sure, sure
    truth = _exactly(event, draws, close, _exact_truth, most)
    possible = sure.copy()
    sure[close], possible[close] = truth == 1, truth != 0
    return sure, possible


@lru_cache(maxsize=4096)
def as_float(expr: tree.Expr) -> float:
    try:
        return float(enclose_constant(expr).lo)
    except DomainError:
        return math.nan


def _evaluate(expr: tree.Expr, draws: Mapping[str, Floats]) -> _Value:
    if isinstance(expr, tree.Name):
        return _Value(draws[expr.name], np.abs(draws[expr.name]))
    if not tree.free_names(expr):
        return _Value(np.float64(as_float(expr)), np.float64(abs(as_float(expr))))
    if isinstance(expr, tree.Conditional):
        truth, close = _judged(expr.condition, draws)
        a, b = _evaluate(expr.then, draws), _evaluate(expr.otherwise, draws)
        size = np.where(close, np.inf, np.where(truth, a.size, b.size))
        return _Value(np.where(truth, a.value, b.value), size)
    parts = [_evaluate(child, draws) for child in tree.children(expr)]  # type: ignore[arg-type]
    first, last = parts[0], parts[-1]
    match expr:
        case tree.Negative():
            return _Value(-first.value, first.size)
        case tree.Binary("+"):
            return _Value(first.value + last.value, first.size + last.size)
        case tree.Binary("-"):
            return _Value(first.value - last.value, first.size + last.size)
        case tree.Binary("*"):
            return _Value(first.value * last.value, first.size * last.size)
        case tree.Binary("/"):
            return _Value(first.value / last.value, first.size * last.size / last.value**2)
        case tree.Binary():
            power = _applied(lambda base: np.power(base, last.value), first)
            if not tree.free_names(expr.right):
                return power
            by_exponent = _applied(partial(np.power, np.abs(first.value)), last)
            return _Value(power.value, power.size + by_exponent.size)
        case tree.Call("abs"):
            return _Value(np.abs(first.value), first.size)
        case tree.Call(name) if function := on_arrays(name):
            if FUNCTIONS[name].variadic:
                return reduce(partial(_applied, function), parts)
            return _where_allowed(expr, _applied(function, *parts), draws)
        case tree.Call() if written := declared.written_out(expr):
            return _where_allowed(expr, _evaluate(written, draws), draws)
    raise Declined(f"{to_text(expr)} cannot be simulated.")


def _where_allowed(call: tree.Call, found: _Value, draws: Mapping[str, Floats]) -> _Value:
    """Floats may give a value where there is none, as for the factorial of 1/2."""
    for need, _ in declared.needs(call):
        found = _Value(found.value, np.where(_judged(need, draws)[0], found.size, np.inf))
    return found


def _judged(event: tree.Event, draws: Mapping[str, Floats]) -> tuple[Any, Any]:
    """Where it holds in floats, and where rounding could have decided that."""
    if isinstance(event, tree.Connective):
        join = np.logical_and if event.operator == "and" else np.logical_or
        truths, doubts = zip(*(_judged(part, draws) for part in event.parts), strict=True)
        return reduce(join, truths), reduce(np.logical_or, doubts)
    return _compared(event, _evaluate(event.left, draws), _evaluate(event.right, draws), draws)


def _compared(
    relation: tree.Relation, left: _Value, right: _Value, draws: Mapping[str, Floats]
) -> tuple[Any, Any]:
    size = left.size + right.size
    close = ~(np.abs(left.value - right.value) > _CLOSE * size)
    if (ties := close & (left.value == right.value) & np.isfinite(size)).any():
        if _is_whole(relation.left, draws) and _is_whole(relation.right, draws):
            close = close & ~(ties & (size < _LARGEST_COUNT))
        else:
            close = close & ~(ties & _is_one_choice(relation, left.value, size, draws))
    return _COMPARE[relation.operator](left.value, right.value), close


def _is_whole(expr: tree.Node, draws: Mapping[str, Floats]) -> bool:
    """Whether it is arithmetic on counts, which floats do exactly."""
    match expr:
        case tree.Name(name):
            return bool(np.all(draws[name] == np.floor(draws[name])))
        case tree.Number(value):
            return value.denominator == 1
        case tree.Conditional(_, then, otherwise):
            return _is_whole(then, draws) and _is_whole(otherwise, draws)
        case tree.Negative() | tree.Binary("+" | "-" | "*") | tree.Call("abs" | "min" | "max"):
            return all(_is_whole(part, draws) for part in tree.children(expr))
    return False


def _is_one_choice(
    relation: tree.Relation, value: Any, size: Any, draws: Mapping[str, Floats]
) -> Any:
    """Where both sides chose one term, as X[M] and X[j] do at M = j, or copies of one draw."""
    mine, theirs = (set(_choices(side)) for side in (relation.left, relation.right))
    if len(mine) == len(theirs) == 1 and mine != theirs:
        return False
    computed, drawn, differs = np.int64(0), np.False_, np.False_
    for term in mine | theirs:
        found = _evaluate(term, draws)
        is_near = ~(np.abs(found.value - value) > _CLOSE * (found.size + size))
        if isinstance(term, tree.Name):
            drawn, differs = drawn | is_near, differs | (is_near & (found.value != value))
        else:
            computed = computed + is_near
    return (computed + drawn == 1) & ~differs


def _choices(expr: tree.Expr) -> list[tree.Expr]:
    match expr:
        case tree.Conditional(_, then, otherwise):
            return [*_choices(then), *_choices(otherwise)]
        case tree.Call("min" | "max", arguments):
            return [one for argument in arguments for one in _choices(argument)]
    return [expr]


def _applied(function: Callable[..., Any], *operands: _Value) -> _Value:
    """Nudging each operand shows how far its rounding can move the result, jumps included."""
    point, moved = [operand.value for operand in operands], 0.0
    value = function(*point)
    for place, operand in enumerate(operands):
        below, above = (
            function(*point[:place], operand.value + by * operand.size, *point[place + 1 :])
            for by in (-_CLOSE, _CLOSE)
        )
        moved = moved + np.abs(above - value) + np.abs(below - value)
    return _Value(value, np.abs(value) + moved / _CLOSE)


def _exactly(
    node: tree.N,
    draws: Mapping[str, Floats],
    chosen: Flags,
    judge: Callable[[tree.N, _Draw], float],
    most: int = _MAX_EXACT_ROWS,
) -> Floats:
    """`judge` at each chosen draw; NaN where there are too many distinct ones."""
    names = sorted(tree.free_names(node))
    columns = [draws[name][chosen] for name in names]
    key = np.zeros(int(chosen.sum()), dtype=np.int64)
    for column in columns:
        if column.min() != column.max():
            levels, level = np.unique(column, return_inverse=True)
            key = np.unique(key * len(levels) + level, return_inverse=True)[1]
    firsts = np.zeros(key.max() + 1, dtype=np.int64)
    firsts[key] = np.arange(len(key))
    answers = np.full(len(firsts), np.nan)
    readers = [DrawReader(draws[name]) for name in names]
    for index, row in enumerate(firsts[: min(most, 1 + _EXACT_WORK // max(1, len(names)) ** 2)]):
        meant = (read(float(column[row])) for read, column in zip(readers, columns, strict=True))
        answers[index] = judge(node, tuple(zip(names, meant, strict=True)))
    return answers[key]


def _at(expr: tree.Expr, point: Mapping[str, Fraction]) -> tree.Expr:
    if undefined := why_undefined(expr, point):
        where = ", ".join(f"{name} = {float(value):g}" for name, value in point.items())
        raise ClaimFault(f"{undefined} It happened at the draw {where}.")
    return tree.substitute(expr, {name: tree.Number(value) for name, value in point.items()})


def _points(draw: _Draw, drift: Fraction) -> list[_Point]:
    """The draw, and then with each value that is not an atom moved either way."""
    point = {name: meant.value for name, meant in draw}
    return [point] + [
        {**point, name: meant.value * (1 + sign * drift)}
        for name, meant in draw
        for sign in (-1, 1)
        if not meant.is_atom
    ]


def _jumps(node: tree.Node, points: list[_Point]) -> bool:
    """Whether a floor or a branch differs between the points, which then say nothing of it."""
    parts = tree.children(node)
    if isinstance(node, tree.Conditional):
        truths = {_holds_at(node.condition, point) for point in points}
        if truths not in ({True}, {False}):
            return True
        parts = node.condition, node.then if truths == {True} else node.otherwise
    elif isinstance(node, tree.Call) and not FUNCTIONS[node.function].continuous:
        first, *others = (_at(node, point) for point in points)
        if any(holds(tree.Relation("==", first, other)) is not True for other in others):
            return True
    return any(_jumps(part, points) for part in parts)


def _holds_at(event: tree.Event, point: _Point) -> bool | None:
    return holds(tree.substitute(event, {name: tree.Number(x) for name, x in point.items()}))


@lru_cache(maxsize=4096)
def _exact_value(expr: tree.Expr, draw: _Draw) -> float:
    points = _points(draw, _SPACING)
    value = as_float(_at(expr, points[0]))
    return math.nan if _jumps(expr, points) else value


@lru_cache(maxsize=4096)
def _exact_truth(relation: tree.Relation, draw: _Draw) -> float:
    """1 or 0, and NaN where the last digits of a draw would decide."""
    points = _points(draw, _DRIFT)
    sides = [(_at(relation.left, one), _at(relation.right, one)) for one in points]
    answers = {holds(tree.Relation(relation.operator, *pair)) for pair in sides}
    # An equation may hold between two of the points, and at none of them.
    is_crossed = relation.operator in ("==", "!=") and (
        len({holds(tree.Relation("<", *pair)) for pair in sides}) > 1
    )
    if is_crossed or answers not in ({True}, {False}) or _jumps(relation, points):
        return math.nan
    return float(answers == {True})


def _assumed_truth(relation: tree.Relation, draw: _Draw) -> float:
    try:
        return _exact_truth(relation, draw)
    except ClaimFault:
        return 0.0
