"""Claims, evidence and results as plain data, and the one rule that gives a verdict."""
