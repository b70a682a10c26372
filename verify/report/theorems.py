"""How each numbered result of a paper stands: its statement, its printed proof, its checked one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from verify.claims.evidence import Outcome
from verify.claims.extent import counted
from verify.claims.result import ClaimResult, Results, Verdict
from verify.report.standing import is_failed_reading, is_false

_MENDED = re.compile(r",\s*mended$", re.IGNORECASE)
_WEAKEST_FIRST = (
    Verdict.REFUTED, Verdict.ERROR, Verdict.UNDECIDED, Verdict.SUPPORTED, Verdict.PROVED,
)  # fmt: skip


class Label(NamedTuple):
    """A few words, and the verdict whose colour they take."""

    words: str
    verdict: Verdict


@dataclass(frozen=True)
class NumberedResult:
    """`statements` state it, and `mends` state it with a change.

    `unchecked` has the ids of those that the run left out, and `claims` every claim of the run.
    """

    paper: str
    name: str
    statements: list[ClaimResult]
    mends: list[ClaimResult]
    unchecked: list[str]
    claims: Mapping[str, ClaimResult] = field(repr=False)

    @property
    def parts(self) -> list[ClaimResult]:
        return [*self.statements, *self.mends]

    @property
    def labels(self) -> list[Label]:
        """Of the statement and then of the mend. Each is as weak as its weakest part."""
        found = [label_of(_weakest(self.statements), stated=True)] if self.statements else []
        if self.mends:
            words, verdict = label_of(_weakest(self.mends), stated=True)
            found.append(Label(f"mended: {words}", verdict))
        if self.unchecked and not any(map(is_false, self.statements)):
            return [Label("not all checked", Verdict.UNDECIDED)]
        return found

    @property
    def is_reconstructed(self) -> bool:
        return any(one.notes.caveat == "reconstruction" for one in self.parts)

    def is_other(self, claim: ClaimResult) -> bool:
        """Whether it states another result, whose proof is no part of this one's."""
        return states_other(claim, self.name)

    @cached_property
    def printed(self) -> list[ClaimResult]:
        """The steps of the printed proof, down to the other results that it uses."""
        return self._below(self.printed_steps, self.as_printed)

    @property
    def as_printed(self) -> list[ClaimResult]:
        """The parts that the paper proves. A mend stands in for a statement that has no claim."""
        return self.statements or self.mends

    def printed_steps(self, claim: ClaimResult) -> Sequence[str]:
        return () if self.is_other(claim) or is_failed_reading(claim) else claim.notes.uses

    @property
    def false_steps(self) -> list[ClaimResult]:
        return [one for one in self.printed if is_false(one)]

    @cached_property
    def flawed_results(self) -> list[str]:
        """The other results that its printed proof uses, and under which a step is false."""

        def below(claim: ClaimResult) -> Sequence[str]:
            return () if is_failed_reading(claim) else claim.notes.uses

        if any(map(is_false, self.statements)):  # They would pass for the cause of that.
            return []
        others = filter(self.is_other, self.printed)
        flawed = (one for one in others if any(map(is_false, self._below(below, [one]))))
        return list(dict.fromkeys(result_name(one.notes.theorem) for one in flawed))

    @property
    def printed_label(self) -> Label | None:
        """None if no step is listed. It speaks of the listed steps, and not of how they join."""
        steps = [one for one in self.printed if not is_failed_reading(one)]
        if false := self.false_steps:
            slips = sum(one.notes.consequence == "misprint" for one in false)
            kinds = ((len(false) - slips, "false step"), (slips, "misprint"))
            return Label(", ".join(counted(*kind) for kind in kinds if kind[0]), Verdict.REFUTED)
        if any(map(is_false, self.statements)):
            return Label("cannot hold", Verdict.REFUTED)
        named = (id for one in (*self.as_printed, *steps) for id in self.printed_steps(one))
        if any(id not in self.claims for id in named):
            return Label("not all in this report", Verdict.UNDECIDED)
        if not steps:
            return None
        if unsettled := sum(not one and not one.wording.cited for one in steps):
            return Label(f"{unsettled} of {len(steps)} steps open", Verdict.UNDECIDED)
        own = "own " * bool(self.flawed_results)
        if all(one.verdict is Verdict.PROVED for one in steps):
            return Label(f"{own}steps proved", Verdict.PROVED)
        return Label(f"{own}steps hold", Verdict.SUPPORTED)

    @cached_property
    def open_links(self) -> list[ClaimResult]:
        """The unproved claims under it that no accepted proof derives from others."""

        def needed(claim: ClaimResult) -> list[str]:
            return [] if claim.verdict is Verdict.PROVED else checked_steps(claim)

        unproved = [one for one in self.parts if not is_false(one)]
        reached = {one.id: one for one in (*unproved, *self._below(needed, unproved))}
        return [
            one
            for one in reached.values()
            if one.verdict is not Verdict.PROVED and not one.wording.cited and not has_proof(one)
        ]

    @property
    def open_parts(self) -> list[ClaimResult]:
        """The open links that are its own statements."""
        return [one for one in self.parts if any(one is link for link in self.open_links)]

    @property
    def open_steps(self) -> list[ClaimResult]:
        return [one for one in self.open_links if all(one is not part for part in self.parts)]

    def _below(
        self, steps_of: Callable[[ClaimResult], Iterable[str]], roots: Sequence[ClaimResult]
    ) -> list[ClaimResult]:
        pending, found = list(roots), dict[str, ClaimResult]()
        for claim in pending:
            for id in steps_of(claim):
                if id in self.claims and id not in found:
                    found[id] = self.claims[id]
                    pending.append(found[id])
        own = {one.id for one in self.parts}
        return [one for id, one in found.items() if id not in own]


def numbered_results(results: Results) -> list[NumberedResult]:
    """By paper, with the theorems first and each kind in the order of its numbers."""
    claims = {claim.id: claim for claim in results.claims}
    declared = {paper.title: paper.theorems for paper in results.papers}
    groups: dict[str, dict[str, list[ClaimResult]]] = {one.paper: {} for one in results.claims}
    for claim in results.claims:
        if claim.notes.theorem and not is_failed_reading(claim):
            groups[claim.paper].setdefault(result_name(claim.notes.theorem), []).append(claim)
    found = []
    for paper, named in groups.items():
        for name in sorted(named, key=_order):
            repairs = [one.notes.mended_by for one in named[name] if is_false(one)]
            mends = {one.id: one for one in named[name] if _MENDED.search(one.notes.theorem)}
            mends |= {id: claims[id] for id in repairs if id is not None and id in claims}
            statements = [one for one in named[name] if one.id not in mends]
            unchecked = [
                id
                for id, theorem in declared.get(paper, {}).items()
                if theorem == name and id not in claims
            ]
            found.append(
                NumberedResult(paper, name, statements, list(mends.values()), unchecked, claims)
            )
    return found


def result_name(theorem: str) -> str:
    return _MENDED.sub("", theorem)


def states_other(claim: ClaimResult, name: str) -> bool:
    """Whether it states a numbered result, and not the one of this name."""
    return bool(claim.notes.theorem) and result_name(claim.notes.theorem) != name


def has_proof(claim: ClaimResult) -> bool:
    """Whether the kernel accepted a proof of every part, be it from steps that are open."""
    proved = {one.part for one in claim.evidence if one.outcome is Outcome.PROOF}
    return len(proved) >= max(1, len(claim.links))


def checked_steps(claim: ClaimResult) -> list[str]:
    """The claims that its accepted proof uses. Without one, those that its hints name."""
    if not has_proof(claim):
        return list(claim.wording.lemmas)
    used = {name for one in claim.evidence for name in one.lemmas}
    return [name for name in claim.wording.lemmas if name in used]


def label_of(claim: ClaimResult, *, stated: bool = False) -> Label:
    """With `stated`, as a statement of a numbered result."""
    notes, verdict = claim.notes, claim.verdict
    if is_failed_reading(claim):
        return Label("reading fails", Verdict.UNDECIDED)
    if claim.wording.cited and verdict is Verdict.UNDECIDED:
        return Label("cited", verdict)
    if claim.is_conditional:
        return Label("proved from cited results", verdict)
    if stated and verdict is Verdict.REFUTED:
        how = {None: "stated", "reconstruction": "reconstructed", "transcription": "transcribed"}
        is_slip = notes.consequence == "misprint" and not notes.caveat
        return Label("misprinted" if is_slip else f"false as {how[notes.caveat]}", verdict)
    return Label(str(verdict), verdict)


def _weakest(claims: Sequence[ClaimResult]) -> ClaimResult:
    return min(claims, key=lambda one: (_WEAKEST_FIRST.index(one.verdict), not one.assumes))


def _order(name: str) -> tuple[bool, bool, list[str]]:
    padded = [piece.zfill(9) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]
    return not name.startswith("Theorem"), not name.startswith("Lemma"), padded
