"""Both sides of a case, exactly or in rigorous enclosures."""

from __future__ import annotations

from collections.abc import Mapping

from flint import ctx

from verify.certify.interval import Interval
from verify.checking.cases import Case
from verify.checking.ranges import is_vacuous
from verify.checking.values import PRECISION, Values
from verify.claims.evidence import Measurement, Outcome
from verify.claims.faults import Declined
from verify.language import tree
from verify.language.printing import to_text

_HIGHER_PRECISION = 512
# Sides whose enclosures overlap count as equal only when those are this narrow.
_AGREEMENT_BITS = 50
_ZERO_BITS = 400


def measure(case: Case, values: Values) -> Measurement:
    precision = PRECISION
    known = {term: values.of(case, term, precision) for term in case.terms}
    truth = case.truth(known, precision)
    if truth is None or not all(map(_is_sharp, case.sides(known, precision))):
        precision = _HIGHER_PRECISION
        known = {term: _refined(case, term, known[term], values) for term in case.terms}
        truth = case.truth(known, precision)
    left, right = case.sides(known, precision)
    tight = left.overlaps(right)
    with ctx.workprec(precision):
        gap = left - right
        size = abs(left).hull(abs(right)).hi
        agree = gap.is_finite and (
            (gap.hi - gap.lo) * 2**_AGREEMENT_BITS <= size or size * 2**_ZERO_BITS <= 1
        )
    if truth is not None:
        outcome = Outcome.HELD if truth else Outcome.VIOLATED
    elif agree and case.relation.operator in ("<=", ">=", "=="):
        outcome = Outcome.HELD
    else:
        outcome = Outcome.INCONCLUSIVE
    digits = _digits_needed(case, known, truth)
    return Measurement(
        case.at,
        to_text(case.relation),
        outcome,
        left.bounds(digits),
        right.bounds(digits),
        {to_text(term): value.bounds(digits) for term, value in known.items()},
        resolution=abs(gap).bounds(2).hi if truth is None else None,
        tight=tight,
        vacuous=is_vacuous(case, known, values),
    )


def _refined(case: Case, term: tree.Expr, rough: Interval, values: Values) -> Interval:
    if rough.value is not None:
        return rough
    try:
        return values.of(case, term, _HIGHER_PRECISION)
    except Declined:
        return rough


def _is_sharp(side: Interval) -> bool:
    """Cancellation can leave a side decided, but too wide to show."""
    with ctx.workprec(PRECISION):
        return side.is_finite and bool((side.hi - side.lo) * 2**20 <= abs(side).hi)


def _digits_needed(case: Case, known: Mapping[tree.Expr, Interval], truth: bool | None) -> int:
    """Enough for the stored values to give the same answer when they are rechecked."""
    for digits in (17, 40, 160) if truth is not None and known else ():
        stored = {term: Interval.from_bounds(value.bounds(digits)) for term, value in known.items()}
        if case.truth(stored, _HIGHER_PRECISION) == truth:
            return digits
    return 17
