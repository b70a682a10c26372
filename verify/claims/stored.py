"""What the searches found for a claim in an earlier run. None of it is trusted."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from verify.claims.evidence import Method, Outcome
from verify.claims.result import ClaimResult, Effort, Verdict, Wording


@dataclass(frozen=True)
class Stored:
    """Certificates, witnesses, and why no proof was found, each by the statement's part.

    The kernel checks the first two again. With `searched`, the long searches that found nothing
    need not be repeated, and `tightening` has the amount and the point of the one that was refuted.
    `agreed` is the claim's hash in a run where it was proved and all its instances agreed.
    `fruitless` has the digests of the questions that z3 was asked in vain as they were checked.
    """

    subject: str
    searched: bool = False
    proofs: dict[int, dict[str, Any]] = field(default_factory=dict)
    witnesses: dict[int, dict[str, str]] = field(default_factory=dict)
    unproved: dict[int, str] = field(default_factory=dict)
    tightening: tuple[str, dict[str, str]] | None = None
    agreed: str = ""
    fruitless: bytes = b""


def subject_of(wording: Wording) -> str:
    """Changes with anything that a search is told."""
    lemmas = {
        name: (one.statement, one.given, one.definitions) for name, one in wording.lemmas.items()
    }
    told = (wording.statement, wording.given, wording.definitions, wording.by, lemmas)
    return hashlib.sha256(json.dumps([told, bool(wording.cited)]).encode()).hexdigest()[:16]


def worth_storing(result: ClaimResult, effort: Effort, is_general: bool) -> Stored | None:
    if result.pinned or result.verdict is Verdict.ERROR:
        return None
    searches = [one for one in result.evidence if one.method in (Method.CERTIFIED, Method.SYMBOLIC)]
    proofs = {
        one.part: one.certificate
        for one in searches
        if one.outcome is Outcome.PROOF and one.certificate
    }
    witnesses = {one.part: one.witness.point for one in searches if one.witness and is_general}
    searched = effort is not Effort.QUICK
    is_known_to_be_open = searched and result.notes.expect is Verdict.UNDECIDED
    unproved = {
        one.part: one.summary
        for one in searches
        if one.outcome is Outcome.INCONCLUSIVE and is_known_to_be_open
        if one.part not in proofs | witnesses
    }
    if not (proofs or witnesses or unproved):
        return None
    moved = result.tightening if is_general else None
    tightening = (moved.amount, moved.point) if moved else None
    agreed = result.hash * (searched and result.verdict is Verdict.PROVED and not result.warnings)
    subject = subject_of(result.wording)
    return Stored(subject, searched, proofs, witnesses, unproved, tightening, agreed)
