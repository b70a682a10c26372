"""Derivations: densities, tails, moments, divergences and calculus.

docs/probability.md says what can be derived, and what each result rests on.
"""

from verify.symbolic.decision import derive_and_decide
from verify.symbolic.enclosures import enclose_term
from verify.symbolic.failures import NoMethod
from verify.symbolic.instances import check_witness
from verify.symbolic.rechecking import recheck

__all__ = ["NoMethod", "check_witness", "derive_and_decide", "enclose_term", "recheck"]
