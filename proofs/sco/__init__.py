"""Tang, Ho and Liu, "Optimal Query Complexity of Secure Stochastic Convex Optimization".

A learner queries an oracle to find the minimiser x* of f. An adversary sees the queries and never
the answers. Accuracy is P(error >= eps) <= delta. Privacy is P(adversary's error <= eps_adv) <=
delta_adv for every adversary, with x* uniform. Logarithms are natural.
"""

from verify import Paper

paper = Paper(
    "Optimal Query Complexity of Secure Stochastic Convex Optimization",
    citation="Tang, Ho and Liu, NeurIPS 2020",
    note="""Only the appendix was read, in a machine transcription. The main text was not seen, so
    the statements are reconstructed from the proofs, and may differ from those that the authors
    make. Algorithm 2 is read as keeping its state between calls, with G = W and T₁ = ⌈2C₀⌉.
    Gaussian noise has no bound W, so λκ + 3σ stands in for it.""",
)

# Binary entropy
paper.define("h(q) = -q*log(q) - (1 - q)*log(1 - q)")
