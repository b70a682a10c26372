"""Certain answers at one point: values, truth, membership of a domain, and witnesses.

Nothing here searches. Each answer is exact or rests on Arb, and None means "cannot tell".
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import cast

from flint import arb

from verify.errors import InputError
from verify.intervals import decimals
from verify.intervals.balls import Constants
from verify.intervals.enclosure import DomainError, MaybeUndefined, Undefined, enclose
from verify.intervals.interval import REALS, ZERO, Interval
from verify.intervals.rational import bits, fold
from verify.intervals.stored import Bounds, Witness
from verify.intervals.tails import by_tails
from verify.kernel import reading
from verify.kernel.functions import refining
from verify.kernel.reading import CertificateError, need
from verify.kernel.scope import Scope
from verify.language import declared
from verify.language.parser import parse_expression
from verify.language.printing import to_text
from verify.library import FUNCTIONS
from verify.terms.sequent import Domain, Sequent
from verify.terms.shapes import joined_truth
from verify.terms.tree import (
    Binary,
    Call,
    Conditional,
    Connective,
    Event,
    Expr,
    Number,
    Relation,
    children,
    free_names,
    is_elementary,
    map_children,
    substitute,
    walk,
)

Point = Mapping[str, Fraction | int | Expr]

_LOW_PRECISIONS = (96, 384)
_HIGH_PRECISIONS = (1536, 6144, 24576)
_SHORT_LADDER = (128, 1024, 8192)
_SEGMENT_PRECISION = 1200
_FRACTION = re.compile(r"-?\d{1,4000}(/[1-9]\d{0,3999}|\.\d{1,4000})?", re.ASCII)


@lru_cache(maxsize=4096)
def reduce_constant(expr: Expr) -> Expr:
    """An equal closed term in which each part that is seen to be rational is a number.

    Raises `DomainError` unless every operation is certainly defined.
    """
    if isinstance(expr, Conditional):
        if (truth := _strict_truth(expr.condition)) is not None:
            return reduce_constant(expr.then if truth else expr.otherwise)
    else:
        expr = fold(map_children(expr, lambda child: reduce_constant(cast(Expr, child))))
    if isinstance(expr, Number):
        return expr
    is_whole = isinstance(expr, Call) and FUNCTIONS[expr.function].whole
    try:
        found = _sharpest(expr, _SHORT_LADDER if is_whole else _SHORT_LADDER[:1])
    except MaybeUndefined:
        # No enclosure shows that cos(pi/2) is 0, as a pole of tan needs.
        for condition, cause in declared.needs(expr) if isinstance(expr, Call) else ():
            if _strict_truth(condition) is False:
                raise Undefined(expr, cause) from None
        raise
    if found.is_point and (value := decimals.to_fraction(found.lo)) is not None:
        return Number(value)
    with suppress(CertificateError):
        value = refining(lambda units: Scope((), frozenset(), units).value(expr)).constant
        return expr if value is None else Number(value)
    return expr


def _sharpest(expr: Expr, precisions: tuple[int, ...]) -> Interval:
    """The first enclosure that is a point, or else the last."""
    for precision in _SHORT_LADDER[:-1]:
        with suppress(MaybeUndefined):
            found = enclose(expr, {}, precision)
            if found.is_point or precision >= precisions[-1]:
                return found
    return enclose(expr, {}, _SHORT_LADDER[-1])


def exact_value(expr: Expr) -> Fraction | None:
    """The value of a closed expression, if it is defined and can be shown to be rational."""
    reduced = fold(expr)
    if not isinstance(reduced, Number):
        try:
            reduced = reduce_constant(reduced)
        except DomainError:
            return None
    return reduced.value if isinstance(reduced, Number) else None


def enclose_constant(expr: Expr, precision: int = 256) -> Interval:
    """`enclose` for a closed expression, exact where it can be. Raises `DomainError`."""
    folded = by_tails(fold(expr))
    try:
        return enclose(folded, {}, precision)
    except MaybeUndefined:
        reduced = reduce_constant(folded)
    for higher in _HIGH_PRECISIONS[:-1]:
        try:
            return enclose(reduced, {}, precision + higher)
        except MaybeUndefined:
            continue
    return enclose(reduced, {}, precision + _HIGH_PRECISIONS[-1])


def holds(relation: Event) -> bool | None:
    """Whether a closed relation is true. None if that cannot be told, or if it is undefined."""
    try:
        return _strict_truth(relation)
    except DomainError:
        return None


def _strict_truth(formula: Event) -> bool | None:
    """Raises `DomainError` unless every comparison is defined, even one that is not needed."""
    if isinstance(formula, Connective):
        return joined_truth(formula, [_strict_truth(part) for part in formula.parts])
    return _truth(formula)


def why_undefined(expr: Expr, point: Point) -> Undefined | None:
    """The innermost operation of `expr`, as written, that is certainly undefined at `point`."""
    values = _expressions(point)
    try:
        enclose_constant(substitute(expr, values))
    except MaybeUndefined:
        return None
    except Undefined as error:
        inner = (why_undefined(part, values) for part in _evaluated(expr, values))
        return next(filter(None, inner), None) or Undefined(expr, error.cause)
    return None


def _evaluated(node: Expr | Event, values: Mapping[str, Expr]) -> list[Expr]:
    """The terms right inside `node` whose values it needs."""
    if isinstance(node, Connective):
        return [term for part in node.parts for term in _evaluated(part, values)]
    if not isinstance(node, Conditional):
        return cast(list[Expr], list(children(node)))
    truth = holds(substitute(node.condition, values))
    taken = [] if truth is None else [node.then if truth else node.otherwise]
    return _evaluated(node.condition, values) + taken


def contains(domain: Domain, point: Point) -> bool | None:
    """Whether `point`, which gives each variable a value, satisfies every hypothesis."""
    values = _expressions(point)
    wholeness = [
        Relation("==", Call("floor", (values[name],)), values[name])
        for name in sorted(domain.integers & values.keys())
    ]
    certain = domain.integers <= values.keys()
    for condition in (*wholeness, *(substitute(part, values) for part in domain.conditions)):
        try:
            closed = is_elementary(condition) and not free_names(condition)
            answer = _truth(condition) if closed else None
        except DomainError as error:
            answer = False if isinstance(error, Undefined) else None
        if answer is False:
            return False
        certain = certain and answer is True
    return True if certain else None


def require_member(domain: Domain, member: object) -> None:
    """`point` lies in the domain. With `until`, some point on the way from it to there does."""
    data = reading.typed(member, dict)
    texts = [reading.typed(data.get(key, {}), dict) for key in ("point", "until")]
    need(
        all(type(text) is str for one in texts for text in one.values()), "expected values as text"
    )
    point, until = map(read_point, texts)
    if point is None or until is None:
        raise CertificateError("a value of the member is not a number")
    equations = [one for one in domain.conditions if one.operator == "=="]
    if until and len(until) == len(equations) == 1:
        others = Domain(
            tuple(one for one in domain.conditions if one not in equations), domain.integers
        )
        [(name, end)], gap = until.items(), equations[0].left - equations[0].right
        is_shown = has_zero(gap, others, point, name, end)
    else:
        is_shown = bool(contains(domain, point))
    need(is_shown, "the stored point is not in the domain, which may be empty")


def has_zero(expr: Expr, domain: Domain, point: Mapping[str, Expr], name: str, end: Expr) -> bool:
    """Whether `expr` is continuous and changes sign as `name` moves to `end`, inside the domain."""
    fixed = {other: value for other, value in point.items() if other != name}
    line, rest = substitute(expr, fixed), domain.substituted(fixed)
    if name not in point or name in domain.integers or not contains(domain, point):
        return False
    if (free_names(line) | rest.variables) - {name}:
        return False
    ends = [substitute(line, {name: value}) for value in (point[name], end)]
    box = {name: enclose_constant(point[name]).hull(enclose_constant(end))}

    def over(term: Expr) -> Interval:
        return enclose(term, box, _SEGMENT_PRECISION)

    def is_continuous(part: object) -> bool:
        match part:
            case Call(function) if not FUNCTIONS[function].continuous:
                return over(part).is_point
            case Binary("^", base, exponent) if free_names(exponent):
                return over(base).sign == 1
        return not isinstance(part, Conditional)

    try:
        over(line)
        return (
            bool(holds(Relation("<", ends[0] * ends[1], Number(Fraction(0)))))
            and all(
                over(one.left).compare(one.operator, over(one.right)) for one in rest.conditions
            )
            and all(map(is_continuous, walk(line)))
        )
    except DomainError:
        return False


def read_point(point: Mapping[str, str]) -> dict[str, Expr] | None:
    """The values of a stored point, if each is a closed expression that is defined."""
    values: dict[str, Expr] = {}
    for name, text in point.items():
        try:
            value = Number(Fraction(text)) if _FRACTION.fullmatch(text) else parse_expression(text)
            if free_names(value) or not is_elementary(value):
                return None
            enclose_constant(value)
        except (InputError, DomainError, TypeError):
            return None
        values[name] = value
    return values


def write_point(point: Point) -> dict[str, str]:
    """Each value as text: a short fraction, a decimal, or else an expression."""
    return {name: _write(value) for name, value in sorted(_expressions(point).items())}


def _write(value: Expr) -> str:
    if isinstance(value, Number) and value.value.denominator < 10 and bits(value.value) <= 40:
        return str(value.value)
    return to_text(value)


def check_witness(problem: Sequent, point: Mapping[str, str]) -> Witness | None:
    """The witness, with both sides, if `point` is in the domain and the relation fails there."""
    relation = at_member(problem, point)
    return witness_of(relation, point, {}) if relation and is_elementary(relation) else None


def at_member(problem: Sequent, point: Mapping[str, str]) -> Relation | None:
    """The relation at `point`, if that is certainly in the domain."""
    values = read_point(point)
    if values is None or set(values) != set(problem.variables):
        return None
    return substitute(problem.relation, values) if contains(problem.domain, values) else None


def witness_of(
    relation: Relation, point: Mapping[str, str], constants: Constants
) -> Witness | None:
    if holds_given(relation, constants) is not False:
        return None
    left, right = (sharp_value(side, constants, 210) for side in (relation.left, relation.right))
    return Witness(dict(point), *told_apart(left, right))


def told_apart(left: Interval, right: Interval) -> tuple[Bounds, Bounds]:
    """To enough digits to tell the sides apart, if a few dozen will do."""
    for digits in (17, 30, 60):
        bounds = left.bounds(digits), right.bounds(digits)
        if not Interval.overlaps(*map(Interval.from_bounds, bounds)):
            return bounds
    return left.bounds(), right.bounds()


def holds_given(relation: Relation, constants: Constants) -> bool | None:
    """`holds`, for a relation whose only names are those of `constants`."""
    if not free_names(relation):
        return holds(relation)
    try:
        gap = sharp_value(relation.left - relation.right, constants, 4)
    except DomainError:
        return None
    return gap.compare(relation.operator, ZERO)


def sharp_value(expr: Expr, constants: Constants, bits: int) -> Interval:
    """To about `bits` significant bits, unless it is zero or `constants` are too wide for that."""
    if not free_names(expr) and (exact := exact_value(expr)) is not None:
        return Interval.exact(exact, bits + 64)
    found = REALS
    for precision in (46, *_HIGH_PRECISIONS):
        previous = found
        if free_names(expr):
            found = enclose(fold(expr), constants, bits + precision + 64)
        else:
            found = enclose_constant(expr, bits + precision)
        width = found.hi - found.lo
        if found.is_finite and (
            width * 2**bits <= abs(found).lo or _is_stuck(previous, width, expr)
        ):
            break
    return found


def _is_stuck(previous: Interval, width: arb, expr: Expr) -> bool:
    return bool(free_names(expr) and 2 * width > previous.hi - previous.lo)


def _expressions(point: Point) -> dict[str, Expr]:
    return {
        name: Number(Fraction(value)) if isinstance(value, Fraction | int) else value
        for name, value in point.items()
    }


def _truth(relation: Relation) -> bool | None:
    left, right = by_tails(fold(relation.left)), by_tails(fold(relation.right))
    for precision in _LOW_PRECISIONS:
        try:
            sides = enclose(left, {}, precision), enclose(right, {}, precision)
        except MaybeUndefined:
            continue
        if (answer := sides[0].compare(relation.operator, sides[1])) is not None:
            return answer
    gap = reduce_constant(by_tails(Binary("-", left, right)))
    for precision in _HIGH_PRECISIONS:
        try:
            answer = enclose(gap, {}, precision).compare(relation.operator, ZERO)
        except MaybeUndefined:
            continue
        if answer is not None:
            return answer
    return None
