"""A statement at an instance that its author gives, which may leave out what the hypotheses fix."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from verify.kernel.derivative import derivative
from verify.kernel.functions import refining
from verify.kernel.reading import CertificateError
from verify.kernel.scope import Scope
from verify.language.instances import Entry, key_text, read_entries, value_text
from verify.language.printing import to_text
from verify.refute.general.algebra import tidy
from verify.refute.general.newton import Meter
from verify.refute.general.recurrences import suggested
from verify.refute.general.writing import Certifier, Checked
from verify.terms import logic, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Expr, Sort

_WORK = 2_000_000


def evaluate(assertion: Assertion, instance: Mapping[str, str]) -> Checked:
    """The statement's truth and sides there, with the instance as the kernel accepted it.

    Raises `InputError` at a key or a value that cannot be read, and `CertificateError`, which says
    why, if a hypothesis is not shown to hold or the truth is not shown.
    """
    certifier, entries = Certifier(assertion, Meter(_WORK)), read_entries(assertion, instance)
    if not (implied := dict(_implied(assertion, entries))):
        return certifier.check(dict(instance), "truth")
    with suppress(CertificateError):
        return certifier.check(dict(instance), "truth")
    return certifier.check({**instance, **implied}, "truth")


def _implied(assertion: Assertion, entries: list[Entry]) -> Iterator[tuple[str, str]]:
    """Starting values, recurrences, and the gradients of formulas."""
    given = {(one.name, tuple(i.shift for i in one.indices)) for one in entries if not one.letters}
    ruled = {one.name for one in entries if one.letters}
    for hypothesis in assertion.hypotheses:
        match hypothesis:
            case tree.Relation("==", tree.Unknown(name, _, indices), tree.Number() as value):
                key = tuple(int(one.value) for one in indices if isinstance(one, tree.Number))
                if len(key) == len(indices) and name not in ruled and (name, key) not in given:
                    yield key_text(name, key), value_text(value)
        for options in suggested(hypothesis, only_endless=False):
            free = (one for one in options if one.operator == "==" and one.name not in ruled)
            if rule := next(free, None):
                ruled.add(rule.name)
                yield rule.key, to_text(rule.body)
    yield from gradients(assertion, entries)


def gradients(assertion: Assertion, entries: list[Entry]) -> Iterator[tuple[str, str]]:
    """Of the functions whose formulas are differentiable, unless they are given."""
    known = logic.unknowns(assertion.formula, *assertion.hypotheses)
    graded = {(one.name, one.indices) for one in entries if one.is_gradient and one.is_formula}
    for entry in entries:
        if entry.is_formula and entry.point and (entry.name, entry.indices) not in graded:
            with suppress(CertificateError):
                slopes = tuple(_slope(entry, place) for place in entry.point)
                is_field = known[entry.name].sort is Sort.FIELD
                point, slope = (entry.point, slopes) if is_field else (entry.point[0], slopes[0])
                letters = [index.letter or index.shift for index in entry.indices]
                yield key_text(entry.name, letters, point, True), value_text(slope)


def _slope(entry: Entry, place: Expr) -> Expr:
    def taken(scope: Scope) -> Expr:
        assert not isinstance(entry.value, tuple)
        return scope.term(derivative(scope, scope.value(entry.value), to_text(place)))

    return tidy(refining(lambda units: taken(Scope((), frozenset(), units))))
