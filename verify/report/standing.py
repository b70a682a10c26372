"""How a verdict compares with what its author expected."""

from __future__ import annotations

from enum import Enum, auto

from verify.claims.result import ClaimResult, Verdict


class Standing(Enum):
    AS_EXPECTED = auto()
    UNEXPECTED = auto()
    UNDECIDED = auto()
    ERROR = auto()


def standing(claim: ClaimResult) -> Standing:
    if claim.is_as_expected:
        return Standing.AS_EXPECTED
    if claim.verdict == Verdict.ERROR:
        return Standing.ERROR
    if Verdict.REFUTED in (claim.verdict, claim.notes.expect):
        return Standing.UNEXPECTED
    return Standing.UNDECIDED


def remark(claim: ClaimResult) -> str:
    """A few words on the expectation, if there was one."""
    expected = claim.notes.expect
    if expected is None or (claim.wording.cited and claim.verdict == expected):
        return ""
    if claim.wording.cited and expected is Verdict.UNDECIDED:
        return "cited"
    return "as expected" if claim.verdict == expected else f"expected {expected}"


def is_failed_reading(claim: ClaimResult) -> bool:
    """A way to read the paper that is false. The paper does not say it, so it is not its error."""
    return claim.verdict is Verdict.REFUTED and claim.notes.consequence == "misreading"


def is_false(claim: ClaimResult) -> bool:
    """Refuted, and said by the paper."""
    return claim.verdict is Verdict.REFUTED and not is_failed_reading(claim)
