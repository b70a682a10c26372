"""The findings, sorted into kinds with the gravest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from verify.claims.result import ClaimResult, Verdict
from verify.report.standing import is_failed_reading

_KINDS = {
    "false statement": ("False statements", "The result fails as it is stated."),
    "reconstructed statement": (
        "False statements, as reconstructed",
        "The wording that was checked is a reconstruction. Compare it with the paper's own.",
    ),
    "false step": (
        "False steps",
        "A step of a proof fails. That alone does not make the theorem false.",
    ),
    "reconstructed step": (
        "False steps, as reconstructed",
        "A step fails in the reading that was checked, which is a reconstruction.",
    ),
    "misprint": ("Misprints", "What is printed fails, and what is evidently meant does not."),
    "transcription": (
        "Possibly the transcription's fault",
        "The copy that was checked may differ from the paper here.",
    ),
    "error": ("Claims that could not be checked", "Each is ill-posed, or its code failed."),
    "cited": ("Cited results", "Taken on trust. No counterexample was found."),
    "undecided": ("Open claims", "Neither proved nor refuted."),
}
_ERRORS = {
    "false statement": "false statement", "reconstructed statement": "false statement",
    "false step": "false step", "reconstructed step": "false step", "misprint": "misprint",
}  # fmt: skip


@dataclass(frozen=True)
class Group:
    kind: str
    heading: str
    meaning: str
    claims: list[ClaimResult]


def findings(claims: Sequence[ClaimResult]) -> list[Group]:
    steps = {step for claim in claims for step in claim.steps}
    kinds = [_kind(claim, claim.id in steps) for claim in claims]
    return [
        Group(
            kind, *words, [claim for claim, own in zip(claims, kinds, strict=True) if own == kind]
        )
        for kind, words in _KINDS.items()
        if kind in kinds
    ]


def errors_in(paper: str, groups: Sequence[Group]) -> Counter[str]:
    """How many of each kind. What may be the transcription's fault is not the paper's error."""
    kinds = (group.kind for group in groups for claim in group.claims if claim.paper == paper)
    return Counter(_ERRORS[kind] for kind in kinds if kind in _ERRORS)


def sentences(claim: ClaimResult) -> str:
    if claim.verdict is not Verdict.REFUTED:
        return claim.reason
    # The author's words describe the claim at its own instances, not at moved ones.
    if claim.notes.finding and not claim.pinned:
        return claim.notes.finding
    if claim.links:
        return claim.reason
    return f"The statement {claim.wording.statement} does not hold. {claim.reason}"


def _kind(claim: ClaimResult, is_step: bool) -> str | None:
    if claim.wording.cited and claim.verdict is Verdict.UNDECIDED:
        return "cited"
    if claim.verdict is not Verdict.REFUTED:
        return claim.verdict if claim.verdict in _KINDS else None
    if is_failed_reading(claim):
        return None
    notes = claim.notes
    kind = notes.consequence or ("false step" if is_step else "false statement")
    if notes.caveat == "transcription":
        return "transcription"
    if notes.caveat == "reconstruction" and kind.startswith("false "):
        return kind.replace("false", "reconstructed")
    return kind
