"""Statements about families, vectors and functions, and proofs in steps: the order of the work."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from verify.claims.claim import Claim
from verify.claims.evidence import Evidence, Method, Outcome
from verify.claims.hints import Hint, Use
from verify.claims.result import Effort
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import Theorem, check_assertion
from verify.language.printing import to_text
from verify.limits import OutOfTime, alarm
from verify.pipeline.assertions import is_finite
from verify.pipeline.divergent import divergent_mean
from verify.pipeline.laws import is_large_enough, least_sizes
from verify.prove.general import Attempt, find_proof, for_part
from verify.prove.general.explanation import explained
from verify.prove.shorthand import Shorthand, defined_in
from verify.refute.general import find_fault, member_of
from verify.terms.sequent import Assertion

_GLANCE, _CLOSER = range(1), range(1, 2)
_DEEPER = {Effort.QUICK: range(0), Effort.STANDARD: range(2, 3), Effort.DEEP: range(2, 12)}
# A backstop, so that a proof that is not found leaves time to look for a counterexample.
_PROOF_SHARE = 0.7
_LATE = "The search for a proof ran out of time: give it hints, or a longer --timeout."
_UNREFUTED = "The hypotheses can be met, and no counterexample was found."


@dataclass
class Decision:
    """Decides each of the `parts` of `whole`. Each gets its verdict, even if another is false.

    It `searches` for counterexamples and `proves`, unless it is told to do only one of the two.
    What was `found` before is stored evidence, and a proof among it gets the first search too.
    """

    whole: Assertion
    parts: Sequence[Assertion]
    hints: Sequence[Hint]
    effort: Effort
    deadline: float
    searches: bool = True
    proves: bool = True
    found: dict[int, list[Evidence]] = field(default_factory=dict)
    only_glances: bool = False
    defined: Callable[[], Sequence[Shorthand]] = tuple
    _looked_at: set[int] = field(default_factory=set)

    @property
    def evidence(self) -> list[Evidence]:
        """All so far, so that a time limit loses only what was under way."""
        return [replace(one, part=part) for part in sorted(self.found) for one in self.found[part]]

    def run(self) -> None:
        proved = [part for part, found in self.found.items() if found[0].outcome is Outcome.PROOF]
        self._search(_GLANCE, sorted({*self._open(), *proved}))
        if self.only_glances:
            return
        members = dict(self._members())
        for part in () if self.proves else list(members):
            self._note(part, Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, _UNREFUTED))
            del members[part]
        if members and not self._is_false():
            self._prove(self.whole, members)
        # Lemmas may be false, so a proof that uses them is no reason to stop looking.
        doubted = [part for part in self.found if self._is_doubted(part)]
        self._look_closer(sorted({*self._open(), *doubted}), members)
        for part in members if len(self.parts) > 1 else ():
            if part in self._open():
                self._prove(self.parts[part], {part: members[part]})
        self._search(_DEEPER[self.effort], self._open())

    def _open(self) -> list[int]:
        return [
            part
            for part in range(len(self.parts))
            if all(one.outcome is Outcome.INCONCLUSIVE for one in self.found.get(part, ()))
        ]

    def _is_false(self) -> bool:
        return any(one.outcome in (Outcome.VIOLATED, Outcome.FAULT) for one in self.evidence)

    def _is_doubted(self, part: int) -> bool:
        first = self.found[part][0]
        return first.outcome is Outcome.PROOF and (bool(first.lemmas) or self.effort is Effort.DEEP)

    def _note(self, part: int, evidence: Evidence) -> None:
        kept = [one for one in self.found.get(part, ()) if one.outcome is not Outcome.INCONCLUSIVE]
        self.found[part] = [*kept, evidence]

    def _search(self, rounds: range, parts: list[int]) -> None:
        for part in parts if self.searches else ():
            if fault := find_fault(self.parts[part], rounds):
                self._note(part, fault)

    def _look_closer(self, parts: list[int], members: dict[int, dict[str, Any]]) -> bool:
        """Once for each part. Returns whether one of them is false or undefined."""
        for part in [one for one in parts if self.searches and one not in self._looked_at]:
            fault = find_fault(self.parts[part], _CLOSER)
            if not fault and part in members and part in self._open():
                fault = divergent_mean(self.parts[part], members[part]["point"])
            if fault:
                self._note(part, fault)
            self._looked_at.add(part)
        return not set(parts) <= set(self._open())

    def _members(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for part in self._open():
            if isinstance(member := _large_member(self.parts[part]), Evidence):
                self._note(part, member)
            else:
                yield part, member

    def _proof_seconds(self) -> float:
        return _PROOF_SHARE * (self.deadline - time.monotonic())

    def _prove(self, goal: Assertion, members: dict[int, dict[str, Any]]) -> None:
        started = time.monotonic()
        try:
            with alarm(self._proof_seconds()):
                is_refuted = partial(self._look_closer, list(members), members)
                attempt = find_proof(goal, self.hints, self.effort, is_refuted)
        except OutOfTime as error:
            left = getattr(error, "__notes__", [])[:1]
            attempt = Attempt(None, " ".join([_LATE, *left]))
        for part in [one for one in members if one in self._open()]:
            found = self._checked(attempt, goal, self.parts[part], members[part])
            self._note(part, replace(found, seconds=round(time.monotonic() - started, 3)))
            started = time.monotonic()

    def _checked(
        self, attempt: Attempt, goal: Assertion, part: Assertion, member: dict[str, Any]
    ) -> Evidence:
        if (certificate := attempt.certificate) is None:
            return Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, attempt.left)
        if goal != part:
            certificate = for_part(certificate, goal, part)
        certificate = {**certificate, "member": member}
        try:
            theorem = check_assertion(part, certificate, lemmas_in(self.hints))
        except CertificateError as error:
            summary = f"The kernel refused the proof that was found: {error}."
            return Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, summary)
        return proof_evidence(theorem, certificate, self.searches, self.defined())


def _large_member(part: Assertion) -> dict[str, Any] | Evidence:
    member = member_of(part)
    if isinstance(member, Evidence) or is_large_enough(part, member["point"]):
        return member
    sizes = least_sizes(part)
    member = member_of(replace(part, hypotheses=part.hypotheses + sizes))
    if not isinstance(member, Evidence):
        return member
    summary = (
        "The hypotheses were met only at the smallest sizes, and not with "
        f"{' and '.join(map(to_text, sizes))}. One may clash with the laws: each is drawn "
        "independently of all that is declared before it, but for its parameters."
    )
    return Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, summary)


def lemmas_in(hints: Sequence[Hint]) -> dict[str, Assertion]:
    return {hint.name: hint.lemma for hint in hints if isinstance(hint, Use)}


def shorthand_of(claim: Claim) -> list[Shorthand]:
    """The names that its proof is told in: those that it and its lemmas define."""
    lemmas = claim.wording.lemmas.values()
    return defined_in(claim.statement, (text for one in lemmas for text in one.definitions))


def proof_evidence(
    theorem: Theorem[Assertion],
    certificate: dict[str, Any],
    searched: bool,
    defined: Sequence[Shorthand] = (),
) -> Evidence:
    if not theorem.has_member:
        raise ValueError("a proof needs an instance that satisfies its hypotheses")
    holds = f"Follows from {', '.join(theorem.lemmas)}" if theorem.lemmas else "Holds"
    summary = f"{holds} on the whole domain; the kernel accepted the certificate."
    if searched and is_finite(theorem.sequent):
        summary += " No small instance disagrees."
    return Evidence(
        Method.CERTIFIED, Outcome.PROOF, summary, steps=explained(theorem, defined),
        certificate=certificate, trusts=list(theorem.trusts), lemmas=list(theorem.lemmas),
    )  # fmt: skip
