"""Confidence bounds, sequential simulation, and tests of laws and of independence."""
