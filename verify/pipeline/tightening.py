"""Could the check have failed? The slack of a claim, and the least change that is refuted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from fractions import Fraction
from typing import TypeGuard, cast

from verify.claims.bounds import context, ends, short
from verify.claims.evidence import Evidence, Measurement, Outcome
from verify.claims.faults import Declined
from verify.claims.instances import read_value
from verify.claims.result import Effort, Tightening
from verify.claims.stored import Stored
from verify.claims.verdict import is_asymptotic
from verify.errors import InputError
from verify.kernel.reading import CertificateError
from verify.language.printing import quantifiers, to_text
from verify.pipeline.assertions import pinned_assertion
from verify.pipeline.cases import pinned_problem
from verify.pipeline.gathering import Gathering
from verify.pipeline.ranges import trivial_quantity
from verify.pipeline.recalling import fault_at
from verify.refute.decide import find_counterexample
from verify.terms import tree
from verify.terms.sequent import Assertion

_LEAST = Decimal("1e-12")
_MOST = Decimal("1e300")
_SEARCHED = ("1e-9", "1e-3", "0.01", "0.03", "0.1", "0.2", "0.5", "0.9")
_SEARCHED_IN_GENERAL = ("0.01", "0.5", "0.9")
_QUICK_DRAWS = 32
_THRESHOLD_CUTS = ("0.5", "0.8", "0.9", "0.97", "0.99", "0.999", "0.9999", "0.999999")


def slack(evidence: list[Evidence], parts: tuple[tree.Formula, ...]) -> str | None:
    """The least gap between the sides of an inequality, by the best method at each instance."""
    gaps: dict[object, Decimal] = {}
    for item in evidence:
        if not isinstance(relation := parts[item.part], tree.Relation):
            continue
        operator = relation.operator
        for one in item.measurements:
            if one.outcome is Outcome.HELD and operator not in ("==", "!="):
                lower, upper = (one.left, one.right) if "<" in operator else (one.right, one.left)
                gap = context(60, ROUND_FLOOR).subtract(ends(upper)[0], ends(lower)[1])
                key = (item.part, *one.at.items())
                if gap.is_finite():
                    gaps[key] = max(gap, gaps.get(key, Decimal(0)))
    return short(min(gaps.values()), 3, ROUND_FLOOR) if gaps else None


def smallest_refuted(run: Gathering, written: tuple[tree.Relation, ...]) -> Tightening | None:
    """`written` has the relations with their definitions' names, to show the changed statement."""
    found = []
    for part, shown in enumerate(written):
        here = list(_from_measurements(run, part, shown))
        least = min((Decimal(one.amount) for one in here), default=_MOST)
        if least > Decimal(_SEARCHED[0]) and (not here or run.settings.effort is not Effort.QUICK):
            here += _from_search(run, part, shown, least)
        found += here or _from_threshold(run, part, run.claim.statement.relations[part], shown)
    return min(found, key=lambda one: Decimal(one.amount), default=None)


def refuted_in_general(run: Gathering, written: tuple[tree.Formula, ...]) -> Tightening | None:
    """For a general statement: the least change that fails at a named or a small instance."""
    found: list[Tightening] = []
    for index, (part, shown) in enumerate(
        zip(run.claim.statement.assertions, written, strict=False)
    ):
        if isinstance(part.formula, tree.Relation) and isinstance(shown, tree.Relation):
            found += _from_measurements(run, index, shown)
            for route in (
                run.claim.statement.routes if not tree.is_general(part.formula.right) else ()
            ):
                real = replace(part.formula, left=route)
                found = found or _from_threshold(run, index, real, replace(shown, left=route))
        stated = quantifiers(part.formula)[0]
        if run.settings.effort is Effort.QUICK or not (
            _is_bound(stated) and _is_bound(quantifiers(shown)[0])
        ):
            continue
        relative = tree.quantity_side(stated).right != tree.ZERO
        least = min((Decimal(one.amount) for one in found), default=_MOST)
        for amount in (one for one in map(Decimal, _SEARCHED_IN_GENERAL) if one < least):
            changed = replace(
                part, formula=_tightened_within(part.formula, stated, amount, relative)
            )
            fault = _fault(pinned_assertion(changed, run.pinned), amount, run.settings.stored)
            if fault and fault.witness:
                text = to_text(_tightened_within(shown, stated, amount, relative))
                found.append(Tightening(short(amount), relative, text, fault.witness.point))
                break
    return min(found, key=lambda one: Decimal(one.amount), default=None)


def _fault(changed: Assertion, amount: Decimal, stored: Stored | None) -> Evidence | None:
    from verify.refute.general import find_fault

    if stored and stored.searched:
        if stored.tightening is None or stored.tightening[0] != short(amount):
            return None
        with suppress(CertificateError, InputError):
            return fault_at(changed, stored.tightening[1])
    return find_fault(changed, range(1))


def _is_bound(formula: tree.Formula) -> TypeGuard[tree.Relation]:
    return isinstance(formula, tree.Relation) and formula.operator not in ("==", "!=")


def _tightened_within(
    formula: tree.Formula, stated: tree.Relation, amount: Decimal, relative: bool
) -> tree.Formula:
    if isinstance(formula, tree.Quantifier):
        return replace(formula, body=_tightened_within(formula.body, stated, amount, relative))
    assert isinstance(formula, tree.Relation)
    return _tightened(formula, stated, amount, relative)


def _tightened(
    relation: tree.Relation,
    stated: tree.Relation,
    amount: Decimal,
    relative: bool,
    negative: bool | None = None,
) -> tree.Relation:
    """Move the bound towards the quantity. `negative` is the bound's sign, where it is known.

    `stated` tells which side is the bound, since a definition's name looks like a quantity.
    """
    if tree.quantity_side(stated) is not stated:
        relation = tree.Relation(tree.FLIPPED[relation.operator], relation.right, relation.left)
    bound, size = relation.right, tree.Number(Fraction(amount))
    towards: tree.Operator = "-" if "<" in relation.operator else "+"
    if not relative:
        return replace(relation, right=tree.Binary(towards, bound, size))
    if negative is None:
        step = tree.Binary("*", size, tree.Call("abs", (bound,)))
        return replace(relation, right=tree.Binary(towards, bound, step))
    factor = tree.Binary("-" if (towards == "-") != negative else "+", tree.number(1), size)
    return replace(relation, right=tree.Binary("*", factor, bound))


def _from_measurements(run: Gathering, part: int, shown: tree.Relation) -> Iterator[Tightening]:
    stated = cast(tree.Relation, run.claim.statement.parts[part])
    oriented = tree.quantity_side(stated)
    bounds = [
        ends(one.right if oriented is stated or one.is_bin else one.left)
        for item in run.evidence
        for one in item.measurements
        if item.part == part
    ]
    signs = {high < 0 for _, high in bounds}
    negative = signs.pop() if len(signs) == 1 else None
    for item in run.evidence:
        for one in item.measurements if item.part == part else ():
            if one.outcome is not Outcome.HELD or one.vacuous or is_asymptotic(one):
                continue
            is_flipped = oriented is not stated and not one.is_bin
            limit = None if one.is_bin else _limit(run, stated, one)
            with localcontext(context(60)):
                move = _least_move(oriented.operator, one, is_flipped, limit)
            if move is not None:
                amount, relative = move
                text = to_text(_tightened(shown, stated, amount, relative, negative))
                yield Tightening(short(amount, 40), relative, text, one.at)


def _limit(
    run: Gathering, stated: tree.Relation, one: Measurement
) -> tuple[Decimal, Decimal] | None:
    """The range beyond which a bound is false whatever the quantity, so that it tests nothing."""
    if one.tight and not one.estimates:
        return None
    if run.claim.statement.is_general:
        return _plain_range(tree.quantity_side(stated).left, one)
    case = run.case(stated, {name: read_value(name, text) for name, text in one.at.items()})
    try:
        return ends(trivial_quantity(case.unrolled(), run.values).bounds())
    except Declined:
        return None


def _plain_range(quantity: tree.Expr, one: Measurement) -> tuple[Decimal, Decimal] | None:
    """A chance lies in [0, 1]. What else was seen above 0 is taken never to go below it."""
    if min(ends(one.left)[0], ends(one.right)[0]) < 0:
        return None
    is_chance = isinstance(quantity, tree.Probability) or (
        isinstance(quantity, tree.Expectation) and isinstance(quantity.operand, tree.Conditional)
    )
    return Decimal(0), Decimal(1 if is_chance else "inf")


def _least_move(
    operator: str, one: Measurement, is_flipped: bool, limit: tuple[Decimal, Decimal] | None
) -> tuple[Decimal, bool] | None:
    quantity, bound = map(ends, (one.right, one.left) if is_flipped else (one.left, one.right))
    if "<" in operator:
        gap, room = bound[1] - quantity[0], limit and bound[1] - limit[0]
    else:
        gap, room = quantity[1] - bound[0], limit and limit[1] - bound[0]
    relative = bound[0] > 0 or bound[1] < 0
    unit = min(map(abs, bound)) if relative else Decimal(1)
    needed = max(gap / unit, _LEAST)
    if operator == "!=" or not needed < _MOST:
        return None
    for digits in (2, 4, 8, 14):
        amount = context(digits, ROUND_CEILING).plus(needed * (1 + Decimal("1e-15")))
        amount = _LEAST if gap / unit < _LEAST / 2 else amount
        if room is None or amount * unit < room:
            return amount, relative
    return None


def _from_search(
    run: Gathering, part: int, shown: tree.Relation, least: Decimal
) -> list[Tightening]:
    """Bisect for the least listed change at which the search finds a witness."""
    problem = pinned_problem(run.claim.statement.problems[part], run.pinned)
    if not tree.is_elementary(problem.relation) or problem.relation.operator == "!=":
        return []
    stated = run.claim.statement.relations[part]
    relative = tree.quantity_side(stated).right != tree.number(0)
    amounts = [amount for amount in map(Decimal, _SEARCHED) if amount < least]
    found: list[Tightening] = []
    middle = 0  # Most bounds in a proof are tight, so try the least change first.
    while amounts:
        amount = amounts[middle]
        moved = _tightened(stated, stated, amount, relative)
        changed = replace(run.claim.statement.problems[part], relation=moved)
        witness = find_counterexample(pinned_problem(changed, run.pinned), thorough=False)
        if witness is None:
            amounts = amounts[middle + 1 :]
        else:
            text = to_text(_tightened(shown, stated, amount, relative))
            found, amounts = (
                [Tightening(short(amount), relative, text, witness.point)],
                amounts[:middle],
            )
        middle = len(amounts) // 2
    return found


def _from_threshold(
    run: Gathering, part: int, stated: tree.Relation, shown: tree.Relation
) -> list[Tightening]:
    """For `P(error >= radius) <= delta`, where the event never happens: move the radius."""
    cuts = [Decimal(cut) for cut in _THRESHOLD_CUTS]
    if _with_threshold(stated, cuts[0]) is None:
        return []
    for instance in run.instances:
        cases = [run.case(_with_threshold(stated, cut) or stated, instance) for cut in cuts]
        drawn = [
            estimate.draws
            for item in run.evidence
            for one in item.measurements
            if item.part == part and one.at == cases[0].at and not one.vacuous
            for estimate in one.estimates
        ]
        if not drawn:
            continue
        # These draws decide no verdict, so their independence needs no second screening.
        simulator = replace(
            run.simulator("tightened"),
            draws=min(max(drawn), _QUICK_DRAWS)
            if run.settings.effort is Effort.QUICK
            else max(drawn),
            effort=Effort.STANDARD,
            screened={True, False},
        )
        measured, _ = simulator.measure(cases, True, run.deadline)
        for cut, one in zip(cuts, measured, strict=True):
            if one.outcome is Outcome.VIOLATED:
                text = to_text(_with_threshold(shown, cut) or _with_threshold(stated, cut) or shown)
                return [Tightening(short(cut), True, text, one.at)]
    return []


def _is_negated(expr: tree.Expr) -> bool:
    if isinstance(expr, tree.Binary) and expr.operator in ("*", "/"):
        return _is_negated(expr.left) != _is_negated(expr.right)
    return isinstance(expr, tree.Negative)


def _with_threshold(relation: tree.Relation, cut: Decimal) -> tree.Relation | None:
    relation = tree.quantity_side(relation)
    chance = relation.left
    if not (isinstance(chance, tree.Probability) and isinstance(chance.event, tree.Relation)):
        return None
    event = tree.quantity_side(chance.event)
    if {event.operator, relation.operator} & {"==", "!="}:
        return None
    # A ceiling on the chance is tightened by a likelier event, and a floor by a rarer one.
    is_lowered = ("<" in relation.operator) == (">" in event.operator)
    is_lowered = is_lowered != _is_negated(event.right)
    kept = tree.Number(1 - Fraction(cut))
    moved = (
        tree.Binary("*", kept, event.right) if is_lowered else tree.Binary("/", event.right, kept)
    )
    return replace(relation, left=replace(chance, event=replace(event, right=moved)))
