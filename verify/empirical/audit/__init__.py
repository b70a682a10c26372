"""A black-box auditor: lower confidence limits on the privacy loss of a real implementation."""

from verify.empirical.audit.api import audit
from verify.empirical.audit.bounds import loss_bounds
from verify.empirical.audit.experiment import estimate_loss
from verify.empirical.audit.pairs import build_pairs
from verify.empirical.audit.result import AuditResult

__all__ = ["AuditResult", "audit", "build_pairs", "estimate_loss", "loss_bounds"]
