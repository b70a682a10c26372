"""Derivations: densities, tails, moments, divergences and calculus."""

from verify.symbolic.enclosures import enclose_term
from verify.symbolic.failures import NoMethod

__all__ = ["NoMethod", "enclose_term"]
