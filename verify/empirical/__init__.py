"""Confidence bounds, sequential simulation and the privacy auditor."""
