"""Checking a certificate against its statement, which alone makes a theorem."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import InitVar, dataclass
from typing import Generic, TypeVar

from verify.kernel import reading, trust
from verify.kernel.general.definedness import finite_divergences
from verify.kernel.general.rules import Checker
from verify.kernel.general.states import Branch, Deduction, opening
from verify.kernel.goals import Goal, Inference, Task
from verify.kernel.models import require_model
from verify.kernel.points import require_member
from verify.kernel.reading import CertificateError, need
from verify.kernel.steps import check_tasks
from verify.terms.sequent import Assertion, Sequent
from verify.terms.tree import FLIPPED, Comparison, is_elementary

FORMAT = 2

_KERNEL = object()
_Proved = TypeVar("_Proved", Sequent, Assertion)


@dataclass(frozen=True)
class Theorem(Generic[_Proved]):
    """The sequent's relation is defined and true on its whole domain.

    `has_member` says that the domain was shown not to be empty, and `trusts` names the oracles and
    the axioms of the library that the proof called on. It holds if the `lemmas` that it names do.
    """

    maker: InitVar[object]
    sequent: _Proved
    has_member: bool
    trusts: tuple[str, ...]
    inferences: tuple[Inference, ...]
    deductions: tuple[Deduction, ...] = ()
    lemmas: tuple[str, ...] = ()

    def __post_init__(self, maker: object) -> None:
        if maker is not _KERNEL:
            raise TypeError("only check_certificate and check_assertion make a Theorem")


def check_certificate(problem: Sequent, certificate: object) -> Theorem[Sequent]:
    """Raises `CertificateError` unless the certificate proves the sequent."""
    with trust.noting() as trusted:
        inferences = _check(problem, problem.relation.operator, certificate)
    if (member := reading.typed(certificate, dict).get("member")) is not None:
        require_member(problem.domain, member)
    has_member = member is not None or not problem.domain.conditions
    return Theorem(_KERNEL, problem, has_member, tuple(sorted(trusted)), tuple(inferences))


def check_assertion(
    assertion: Assertion, certificate: object, lemmas: Mapping[str, Assertion] | None = None
) -> Theorem[Assertion]:
    """The same for any formula. The proof may use `lemmas`, which the caller must vouch for."""
    document = reading.typed(certificate, dict)
    need(reading.typed(document.get("format"), int) == FORMAT, "unknown format")
    checker = Checker(lemmas or {}, check_tasks)
    with trust.noting() as trusted:
        try:
            checker.close(
                Branch(opening(assertion), reading.typed(document.get("steps"), list), "")
            )
        except RecursionError:
            raise CertificateError("the proof is nested too deeply") from None
    if (member := document.get("member")) is not None:
        require_model(assertion, member)
    has_member = member is not None or not (assertion.hypotheses or finite_divergences(assertion))
    return Theorem(
        _KERNEL, assertion, has_member, tuple(sorted(trusted)), (),
        tuple(checker.deductions), tuple(sorted(checker.assumed)),
    )  # fmt: skip


def check_definedness(problem: Sequent, certificate: object) -> list[Inference]:
    """The same, for the claim that both sides are defined."""
    return _check(problem, None, certificate)


def _check(problem: Sequent, operator: Comparison | None, certificate: object) -> list[Inference]:
    domain, left, right = problem.domain, problem.relation.left, problem.relation.right
    need(all(map(is_elementary, domain.conditions)), "a hypothesis is not elementary")
    if operator in ("<", "<="):
        operator, left, right = FLIPPED[operator], right, left
    document = reading.typed(certificate, dict)
    # Format 1 has the same rules, but for `derive`.
    need(reading.typed(document.get("format"), int) in (1, FORMAT), "unknown format")
    goal = Goal(domain.conditions, domain.integers, left - right, operator)
    return check_tasks([Task(goal, document.get("proof"), "")])
