"""From a claim to its evidence: which engines run, and on what."""

from verify.checking.cases import validate
from verify.checking.conclusion import check_claim, time_limit

__all__ = ["check_claim", "time_limit", "validate"]
