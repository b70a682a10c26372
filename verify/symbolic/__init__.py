"""Derivations: densities, tails, moments, divergences and calculus."""
