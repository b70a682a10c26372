"""In words: where a verdict applies, and what it leaves out."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from verify.claims.claim import Claim
from verify.claims.evidence import Evidence, Method, Outcome
from verify.claims.instances import describe
from verify.claims.result import Verdict
from verify.claims.verdict import Judgement, deciding_routes, is_asymptotic

TRY_INSTANCES = "Name instances with `at`, where it can be enclosed and simulated."
NARROW_THE_RANGE = "Narrow the range in `given`, or rewrite the term."
_SCOPE_LENGTH = 36


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{('es' if noun.endswith('s') else 's') * (count != 1)}"


def without_spent_advice(claim: Claim, evidence: list[Evidence]) -> list[Evidence]:
    """An engine does not know whether the claim already names instances."""
    spent = f" {TRY_INSTANCES}" if claim.instances else ""
    return [replace(one, summary=one.summary.replace(spent, "")) for one in evidence]


def scope(
    judgement: Judgement, evidence: list[Evidence], pinned: dict[str, str], instances: str
) -> str:
    """`instances` counts those tried, in words, and is empty if there are none."""
    with_set = f" with {describe(pinned)}" if pinned else ""
    match judgement.verdict:
        case Verdict.PROVED if judgement.assumes:
            return f"assuming {', '.join(judgement.assumes)}"
        case Verdict.PROVED:
            return "on the whole domain"
        case Verdict.SUPPORTED if bins := _bins_alone(evidence):
            return f"in {counted(bins, 'bin')}{with_set}"
        case Verdict.SUPPORTED:
            return (f"at {instances}" if instances else "only") + with_set
        case Verdict.REFUTED:
            by_draws = all(
                item.method is Method.SIMULATION for item in evidence if item.witness is not None
            )
            where = f"at {_briefly(judgement.witness)}" if judgement.witness else "as stated"
            return ("by simulation " if by_draws else "") + where
        case Verdict.UNDECIDED if judgement.follows_from:
            return f"follows from {', '.join(judgement.follows_from)}{with_set}"
        case Verdict.UNDECIDED:
            return "neither proved nor refuted" + with_set
    return "not checked"


def _bins_alone(evidence: list[Evidence]) -> int:
    """How many bins held, where nothing but histograms did: those do not visit the named points."""
    held = [one for item in evidence for one in item.measurements if one.outcome is Outcome.HELD]
    is_proved = any(item.outcome is Outcome.PROOF for item in evidence)
    return len(held) if not is_proved and all(one.is_bin for one in held) else 0


def _briefly(point: dict[str, str]) -> str:
    """The witness is given in full elsewhere; a scope must fit on a line."""
    whole = describe(point)
    starts = (describe(dict(list(point.items())[:count])) for count in range(1, len(point)))
    fitting = list(takewhile(lambda start: len(start) + 2 <= _SCOPE_LENGTH, starts))
    return whole if len(whole) <= _SCOPE_LENGTH or not fitting else fitting[-1] + ", ..."


def not_checked(claim: Claim, judgement: Judgement, evidence: list[Evidence]) -> list[str]:
    verdict = judgement.verdict
    gaps = [claim.notes.unchecked] if claim.notes.unchecked else []
    measured = [one for item in evidence for one in item.measurements]
    if verdict is Verdict.SUPPORTED:
        gaps.append("Anything beyond the instances shown: there is no proof on the whole domain.")
    if verdict is Verdict.REFUTED:
        gaps.append("How much of the domain fails, beyond the witness and the instances shown.")
    if verdict is Verdict.SUPPORTED and _bins_alone(evidence):
        gaps.append("The density outside the bins, and its shape within each.")
    for route in deciding_routes(evidence, verdict):
        gaps.append(f"That {route} equals the left side, as `measured_by` asserts.")
    if any(one.max_weight is not None for one in claim.quantities.values()):
        gaps.append("That `max_weight` also bounds the weights of the draws that were not made.")
    if claim.quantities:
        names = ", ".join(claim.quantities)
        gaps.append(f"That the Python code of {names} does what its description says.")
    if untested := dict.fromkeys(text for one in measured for text in one.untested):
        gaps.append(f"That the simulated instances meet: {'; '.join(untested)}.")
    if any(map(is_asymptotic, measured)):
        gaps.append("The coverage of the asymptotic intervals, which rests on the normal limit.")
    if judgement.assumes and verdict in (Verdict.PROVED, Verdict.SUPPORTED):
        gaps.append(f"What is cited, and taken on trust: {', '.join(judgement.assumes)}.")
    if verdict is Verdict.PROVED and not gaps:
        gaps.append("That the statement, as parsed above, is the one in the paper.")
    return gaps
