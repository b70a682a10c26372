"""The search for a point of the domain at which the statement, as written, is undefined."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product
from typing import TypeAlias

from flint import arb

from verify.claims.instances import describe
from verify.intervals.enclosure import DomainError, enclose
from verify.intervals.interval import REALS, Interval
from verify.intervals.rational import fold
from verify.kernel.points import (
    contains,
    read_point,
    why_undefined,
)
from verify.language import declared
from verify.language.printing import to_text
from verify.library import FUNCTIONS
from verify.refute.counterexample import search_rounds
from verify.refute.crossing import PRECISION, certify_zero, holds_on_box
from verify.refute.search.solving import apply
from verify.refute.search.space import ordered_sides
from verify.refute.search.tape import Tape
from verify.terms.sequent import Domain, Sequent
from verify.terms.shapes import comparisons, conjuncts
from verify.terms.sorts import Sort
from verify.terms.tree import (
    FLIPPED,
    NEGATED,
    ZERO,
    Binary,
    Call,
    Conditional,
    Event,
    Expr,
    Name,
    Negative,
    Node,
    Number,
    Relation,
    children,
    is_elementary,
)

_MOST_SEARCHES = 24
_MOST_WAYS = 4
_HAIR = Interval.exact(Fraction(1, 2**1000))
_VAST = Interval.exact(2**40).exp()

_Path: TypeAlias = tuple[Relation, ...]


@dataclass(frozen=True)
class Flaw:
    """`point` is None when the bad point is only known to lie between two others."""

    description: str
    point: dict[str, str] | None
    term: Expr


def find_flaw(problem: Sequent, rounds: range) -> Flaw | None:
    box = _inner_box(problem)
    doubtful = (
        (need, term)
        for need, term in _requirements(problem, box)
        if not (_plainly_true(need.relation, box) or _restates_a_condition(need))
    )
    for need, term in islice(doubtful, _MOST_SEARCHES):
        for search in search_rounds(need, rounds):
            witness = search.run()
            if witness and (flaw := _flaw_at(problem, witness.point)):
                return flaw
            for near in search.near_misses[:6] if need.relation.operator == "!=" else []:
                if place := certify_zero(need, near):
                    zero = to_text(need.relation.left)
                    return Flaw(
                        f"{to_text(term)} is undefined {place}, where {zero} is 0", None, term
                    )
    return None


def _requirements(problem: Sequent, box: dict[str, Interval]) -> list[tuple[Sequent, Expr]]:
    """What each partial operation needs, inner ones first, with the operation."""
    domain = problem.domain
    needs: dict[tuple[Relation, ...], tuple[Sequent, Expr]] = {}

    for term, path in reversed(list(_reached(problem.relation, ()))):
        for relation, *unless in _needs(term, domain.sorts, box):
            narrowed = Domain((*domain.conditions, *path, *unless), domain.integers)
            needs.setdefault((relation, *path, *unless), (Sequent(relation, narrowed), term))
    return list(needs.values())


def _reached(node: Node, path: _Path) -> Iterator[tuple[Binary | Call, _Path]]:
    """Each operation, with comparisons under which it is in the branch taken."""
    if isinstance(node, Binary | Call):
        yield node, path
    if isinstance(node, Conditional):
        yield from _reached(node.condition, path)
        for branch, truth in ((node.then, True), (node.otherwise, False)):
            for way in _ways(node.condition, truth)[: max(1, _MOST_WAYS - len(path))]:
                yield from _reached(branch, (*path, *way))
    else:
        for child in children(node):
            yield from _reached(child, path)


def _ways(formula: Event, truth: bool) -> list[_Path]:
    """Some lists of comparisons, each of which gives the formula that truth."""
    if isinstance(formula, Relation):
        return [(formula if truth else opposite(formula),)]
    parts = [_ways(part, truth) for part in formula.parts]
    if (formula.operator == "or") == truth:
        return [way for ways in parts for way in ways]
    return [sum(ways, ()) for ways in islice(product(*parts), _MOST_WAYS)]


def opposite(relation: Relation) -> Relation:
    return replace(relation, operator=NEGATED[relation.operator])


def _needs(
    term: Binary | Call, sorts: Mapping[str, Sort], box: dict[str, Interval]
) -> Iterator[_Path]:
    """A comparison with 0 that must hold, and then those under which it must."""
    match term:
        case Call():
            for part in (one for need, _ in declared.needs(term) for one in conjuncts(need)):
                *others, last = options = list(map(_against_zero, comparisons(part)))
                if not any(_plainly_true(option, box) for option in options):
                    yield last, *map(opposite, others)
                    for factor in _factors(last.left) if last.operator == ">" else ():
                        if factor != last.left:
                            yield Relation("!=", factor, ZERO), *map(opposite, others)
        case Binary("/", _, divisor):
            for factor in _factors(divisor):
                yield (Relation("!=", factor, ZERO),)
        case Binary("^", base, exponent):
            if declared.sort(fold(exponent), sorts) is not Sort.WHOLE:
                fractional = Relation("!=", Call("floor", (exponent,)), exponent)
                yield Relation(">=", base, ZERO), fractional
            if not _plainly_true(Relation(">=", exponent, ZERO), box):
                for factor in _factors(base):
                    yield Relation("!=", factor, ZERO), Relation("<", exponent, ZERO)


def _against_zero(relation: Relation) -> Relation:
    greater, smaller = ordered_sides(relation)
    gap = greater if smaller == ZERO else greater - smaller
    sign = relation.operator
    return Relation(FLIPPED[sign] if "<" in sign else sign, gap, ZERO)


def _factors(expr: Expr) -> Iterator[Expr]:
    """Expressions whose zeros are zeros of `expr`, wherever that is defined."""
    match expr:
        case Binary("*", left, right):
            yield from _factors(left)
            yield from _factors(right)
        case Binary("^", base, Number(value)) if value > 0:
            yield from _factors(base)
        case Negative(inner) | Binary("/", inner, _):
            yield from _factors(inner)
        case Call(name, (inner,)) if FUNCTIONS[name].monotone and apply(name, ZERO) == ZERO:
            yield from _factors(inner)
        case _:
            yield expr


def _inner_box(problem: Sequent) -> dict[str, Interval]:
    """A box round all but a hair of the domain. It spares searches, and proves nothing."""
    box = dict.fromkeys(problem.variables, _VAST.hull(-_VAST))
    for condition in problem.domain.conditions * 2:
        left, operator, right = condition.left, condition.operator, condition.right
        for side, sign, other in ((left, operator, right), (right, FLIPPED[operator], left)):
            if not isinstance(side, Name) or sign == "!=":
                continue
            try:
                limit = enclose(other, box, PRECISION, where_defined=True)
            except DomainError:
                continue
            if sign in ("<", ">"):
                moved = Binary("-" if sign == "<" else "+", Name("limit"), Name("hair"))
                limit = enclose(moved, {"limit": limit, "hair": _HAIR}, PRECISION)
            allowed = Interval(
                REALS.lo if "<" in sign else limit.lo, REALS.hi if ">" in sign else limit.hi
            )
            box[side.name] = box[side.name].intersection(allowed) or box[side.name]
    return box


def _plainly_true(relation: Relation, box: dict[str, Interval]) -> bool:
    """For a relation whose right side is zero."""
    if holds_on_box(relation, box, where_defined=True):
        return True
    match relation.left:
        case _ if relation.operator == "==":
            return False
        case Call() as call:
            if {relation, replace(relation, operator=">")} & set(declared.facts(call)):
                return True
            written = declared.written_out(call)
            return written is not None and _plainly_true(Relation(">", written, ZERO), box)
        case Binary("+" | "*" | "/", left, right):
            return all(_plainly_true(Relation(">", part, ZERO), box) for part in (left, right))
        case Binary("^", inner, _):
            return _plainly_true(Relation(">", inner, ZERO), box)
    return False


def _restates_a_condition(need: Sequent) -> bool:
    """Whether the need looks like a positive multiple of a hypothesis, as 1 - a - b > 0 may."""
    trials = [
        {name: arb(2 + place + row).sqrt() / scale for place, name in enumerate(need.variables)}
        for row, scale in enumerate((7, 11, -3, 0.013))
    ]
    for condition in need.domain.conditions:
        if condition.operator in ("==", "!=") or not is_elementary(condition):
            continue
        if need.relation.operator == "==":
            break
        if "=" in condition.operator and need.relation.operator != ">=":
            continue
        ratio = Tape([Binary("/", need.relation.left, Binary("-", *ordered_sides(condition)))])
        first, *rest = (ratio.balls(trial)[0] for trial in trials)
        if first > 0 and all(other > 0 and first.overlaps(other) for other in rest):
            return True
    return False


def _flaw_at(problem: Sequent, partial: dict[str, str]) -> Flaw | None:
    point = dict.fromkeys(problem.variables, "1") | partial
    values = read_point(point)
    if values is None or not contains(problem.domain, values):
        return None
    for side in (problem.relation.left, problem.relation.right):
        if error := why_undefined(side, values):
            place = f" at {describe(point)}" if point else ""
            return Flaw(
                f"{to_text(error.term)} is undefined{place}: {error.cause}", point, error.term
            )
    return None
