"""Rigorous enclosures, the counterexample search, the prover and its checker."""
