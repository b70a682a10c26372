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
    """A known open step that now holds is no failure; a known erratum that holds is one."""
    verdict, expected = claim.verdict, claim.notes.expect
    if verdict == Verdict.ERROR:
        return Standing.ERROR
    if verdict == expected:
        return Standing.AS_EXPECTED
    if Verdict.REFUTED in (verdict, expected):
        return Standing.UNEXPECTED
    return Standing.UNDECIDED if verdict == Verdict.UNDECIDED else Standing.AS_EXPECTED


def remark(claim: ClaimResult) -> str:
    """A few words on the expectation, if there was one."""
    expected = claim.notes.expect
    if expected is None:
        return ""
    return "as expected" if claim.verdict == expected else f"expected {expected}"
