"""Instances of a general statement: that one meets the hypotheses, and what is true there.

Nothing here searches. A hypothesis over infinitely many indices or points becomes goals about
numbers, for which a certificate `{"proofs": [...], "invariants": {...}}` holds what algebra lacks.
If only the hypotheses matter, its `"drawn"` names variables whose stated laws need no check, and
its `"freed"` families whose independence needs none.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from verify.errors import InputError
from verify.intervals.enclosure import DomainError
from verify.intervals.stored import Bounds, Witness
from verify.kernel import reading
from verify.kernel.general.definedness import demands, finite_divergences
from verify.kernel.instances.drawn import hypotheses_left
from verify.kernel.instances.freed import without_independence
from verify.kernel.instances.outcomes import at_each_outcome
from verify.kernel.instances.premises import Premises, Proofs
from verify.kernel.instances.spaces import Space
from verify.kernel.instances.truth import Truth
from verify.kernel.instances.unrolling import FALSE, TRUE, Bound, Endless, UndefinedAt
from verify.kernel.points import enclose_constant, told_apart
from verify.kernel.reading import CertificateError, need
from verify.language.instances import (
    Entry,
    Value,
    choice_key,
    list_items,
    name_in,
    read_chances,
    read_entries,
    value_text,
)
from verify.language.printing import to_text
from verify.terms import logic, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Formula, Relation, Sort

INVALID_LAW = "A stated law is undefined"


@dataclass(frozen=True)
class Finding:
    """The statement at an instance. With `truth` None it is undefined, and `cause` says how.

    `comparison` is the one whose sides are given, and `where` has the bound variables round it.
    """

    truth: bool | None
    left: Bounds | None = None
    right: Bounds | None = None
    comparison: Relation | None = None
    where: dict[str, str] = field(default_factory=dict)
    cause: str = ""


def require_model(assertion: Assertion, member: object) -> None:
    """`member` is a certificate with the instance under "point". It meets every hypothesis."""
    data = reading.typed(member, dict)
    require_hypotheses(assertion, reading.typed(data.get("point"), dict), data)


def require_hypotheses(
    assertion: Assertion,
    point: Mapping[str, str],
    certificate: object,
    proofs: Proofs | None = None,
) -> None:
    with _declining():
        data = reading.typed(certificate, dict)
        drawn, freed = (
            {reading.typed(name, str) for name in reading.typed(data.get(key, []), list)}
            for key in ("drawn", "freed")
        )
        need(not (drawn and freed), "an instance has drawn variables or freed ones, not both")
        left = hypotheses_left(assertion, drawn) if drawn else assertion.hypotheses
        left = without_independence(assertion, freed) if freed else left
        _model(assertion, left, point, certificate, proofs)


def check_counterexample(
    assertion: Assertion, point: Mapping[str, str], certificate: object | None
) -> Witness | None:
    """The witness, if `point` meets every hypothesis, and the statement is false there."""
    try:
        found = examine(assertion, point, certificate)
    except CertificateError:
        return None
    return Witness(dict(point), found.left, found.right) if found.truth is False else None


def examine(
    assertion: Assertion,
    point: Mapping[str, str],
    certificate: object | None = None,
    proofs: Proofs | None = None,
    only_faults: bool = False,
) -> Finding:
    """Raises `CertificateError` unless the hypotheses hold and the statement's truth is shown.

    A search passes `proofs`, to be asked for each one that is needed.
    """
    with _declining():
        data = {} if certificate is None else certificate
        truth = _model(assertion, assertion.hypotheses, point, data, proofs)
        count = len(read_chances(point))
        formula = at_each_outcome(assertion.formula, count)
        try:
            for demand in demands(assertion):
                if found := _failure(truth, at_each_outcome(demand, count), {}):
                    cause = f"{INVALID_LAW}: it needs {to_text(demand)}"
                    return Finding(None, where=found.where, cause=cause)
                truth.show(at_each_outcome(demand, count), {}, True)
            if found := _failure(truth, formula, {}):
                return found
            need(not only_faults, "the statement is not shown to fail")
            truth.show(formula, {}, True)
            return _sides(truth, formula, {}, True)
        except UndefinedAt as error:
            return Finding(None, where=_written(error.bound), cause=str(error))


@contextmanager
def _declining() -> Iterator[None]:
    try:
        yield
    except (InputError, DomainError) as error:
        raise CertificateError(str(error)) from None
    except RecursionError:
        raise CertificateError("a rule goes in a circle, or too deep") from None


def _model(
    assertion: Assertion,
    hypotheses: Sequence[Formula],
    point: Mapping[str, str],
    certificate: object,
    proofs: Proofs | None,
) -> Truth:
    data = reading.typed(certificate, dict)
    need(all(type(one) is str for item in point.items() for one in item), "expected text")
    known = logic.unknowns(
        assertion.whole or assertion.formula, assertion.formula, *assertion.hypotheses
    )
    sorts = dict.fromkeys(assertion.variables, Sort.REAL)
    sorts |= dict.fromkeys(assertion.integers & sorts.keys(), Sort.WHOLE)
    sorts |= {name: one.sort for name, one in known.items()}
    entries = read_entries(assertion, point)
    stored = reading.typed(data.get("proofs", []), list)
    invariants = {
        name: [_limit(one) for one in reading.typed(limits, list)]
        for name, limits in reading.typed(data.get("invariants", {}), dict).items()
    }
    own = [entry for entry in entries if entry.name in sorts]
    premises = Premises(proofs or (lambda _: stored))
    laws = [text for key, text in point.items() if sorts.get(name_in(key)) is Sort.LAW]
    instance = Space(own, sorts, _dimension(entries, sorts), premises, invariants)
    instance.set_space(
        read_chances(point),
        max((len(list_items(text)) for text in laws), default=1),
        (name for name, one in known.items() if isinstance(one, tree.Random)),
    )
    instance.require_chances()
    instance.read_functions(own)
    chosen = {one.name: instance.evaluated(one, ()) for one in entries if one.name not in sorts}
    truth = Truth(instance, lambda variable: chosen.get(choice_key(assertion, variable)))
    count = len(instance.chances)
    for hypothesis in hypotheses:
        try:
            truth.show(at_each_outcome(hypothesis, count), {}, True)
        except (CertificateError, DomainError) as error:
            complaint = f"`{to_text(hypothesis)}` is not shown to hold at the instance: {error}"
            raise CertificateError(complaint) from None
    for condition in finite_divergences(assertion):
        truth.show(at_each_outcome(condition, count), {}, True)
    instance.require_interpolation()
    return truth


def _limit(data: object) -> tuple[tree.Comparison, tree.Expr]:
    sign, text = reading.row(data, 2)
    limit = reading.expression(text)
    return reading.comparison(sign), limit


def _dimension(entries: list[Entry], sorts: Mapping[str, Sort]) -> int:
    sizes = {len(entry.value) for entry in entries if isinstance(entry.value, tuple)}
    for entry in entries:
        if entry.point and sorts[entry.name] is Sort.FIELD:
            sizes.add(len(entry.point))
        elif entry.point:
            need(len(entry.point) == 1, f"{entry.name} takes one number")
    need(len(sizes) <= 1, "the vectors have different numbers of coordinates")
    return max(sizes, default=1)


def _failure(truth: Truth, formula: Formula, bound: Bound) -> Finding | None:
    """A part of the formula that must hold and is false. The others may be anything."""
    parts: Iterator[tuple[Formula, Bound]]
    match formula:
        case tree.Quantifier("all", body):
            parts = ((body, one) for one in truth.values(formula, bound))
        case tree.Connective("and", members):
            parts = ((one, bound) for one in members)
        case tree.Implication(premise, conclusion):
            parts = iter([(conclusion, bound)] * _is(truth, premise, bound, True))
        case _:
            is_false = _is(truth, formula, bound, False)
            return _sides(truth, formula, bound, False) if is_false else None
    found = [_failure(truth, *part) for part in parts]  # All, so that one undefined comes first.
    return next(filter(None, found), None)


def _is(truth: Truth, formula: Formula, bound: Bound, value: bool) -> bool:
    with suppress(CertificateError):
        with suppress(Endless):
            if (event := truth.instance.event(formula, bound)) in (TRUE, FALSE):
                return (event == TRUE) == value
        truth.show(formula, bound, value)
        return True
    return False


def _sides(truth: Truth, formula: Formula, bound: Bound, value: bool) -> Finding:
    if isinstance(formula, Relation):
        a, b = (truth.instance.term(side, bound) for side in (formula.left, formula.right))
        if not (isinstance(a, tuple) or isinstance(b, tuple) or tree.free_names(a - b)):
            left, right = told_apart(enclose_constant(a, 320), enclose_constant(b, 320))
            return Finding(value, left, right, formula, _written(bound))
    return Finding(value, where=_written(bound))


def _written(bound: Mapping[str, Value]) -> dict[str, str]:
    return {name: value_text(value) for name, value in bound.items()}
