"""Evidence from what was stored, once the kernel has checked it against the claim as it is now."""

from __future__ import annotations

import struct
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verify.claims.claim import Claim
from verify.claims.evidence import Evidence, Method, Outcome
from verify.claims.result import Verdict
from verify.claims.stored import Stored
from verify.kernel.solver import sparing
from verify.kernel.theorem import check_assertion, check_certificate
from verify.pipeline.assertions import as_assertion, own_values
from verify.pipeline.laws import is_large_enough
from verify.terms.sequent import Assertion

_DIGEST = struct.Struct(">I")


def recalled(
    claim: Claim, part: int, stored: Stored | None, *, searched: bool = False
) -> Evidence | None:
    """None leaves it to the searches. `searched` says that this run tries small instances too."""
    if stored is None:
        return None
    started = time.monotonic()
    try:
        with sparing({digest for (digest,) in _DIGEST.iter_unpack(stored.fruitless)}):
            found = _recalled(claim, part, stored, searched)
    except Exception:  # The file is not trusted, so anything may be wrong with it.
        return None
    return found and replace(found, part=part, seconds=round(time.monotonic() - started, 3))


def with_fruitless(claim: Claim, stored: Stored) -> Stored:
    """Checks its proofs once, to learn which questions later checks need not put to z3."""
    fruitless: set[int] = set()
    with suppress(Exception), sparing(fruitless):  # The digests are only a saving.
        for part in stored.proofs:
            _recalled(claim, part, stored, searched=False)
        return replace(stored, fruitless=b"".join(map(_DIGEST.pack, sorted(fruitless))))
    return stored


def fault_at(part: Assertion, point: dict[str, str]) -> Evidence | None:
    from verify.refute.general import evaluate
    from verify.refute.general.decide import evidence_of

    checked = evaluate(part, own_values(part, point))
    return evidence_of(part, checked) if checked.finding and not checked.finding.truth else None


def _recalled(claim: Claim, part: int, stored: Stored, searched: bool) -> Evidence | None:
    if part in stored.proofs and not claim.wording.cited:
        return _proof(claim, part, stored.proofs[part], searched)
    if part in stored.witnesses:
        return fault_at(claim.statement.assertions[part], stored.witnesses[part])
    if part in stored.unproved and stored.searched and claim.notes.expect is Verdict.UNDECIDED:
        return Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, stored.unproved[part])
    return None


def _proof(claim: Claim, part: int, certificate: dict[str, Any], searched: bool) -> Evidence | None:
    statement = claim.statement
    if "steps" not in certificate:
        from verify.prove.explanation import evidence_of

        return evidence_of(check_certificate(statement.problems[part], certificate), certificate)
    from verify.pipeline.general import lemmas_in, proof_evidence, shorthand_of

    is_whole = statement.is_general or claim.hints
    goal = statement.assertions[part] if is_whole else as_assertion(statement.problems[part])
    theorem = check_assertion(goal, certificate, lemmas_in(claim.hints))
    if not is_large_enough(goal, certificate.get("member", {}).get("point", {})):
        return None
    return proof_evidence(theorem, certificate, searched, shorthand_of(claim))
