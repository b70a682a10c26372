"""The one-shot top-k paper, and the definitions that its results share."""

from verify import Paper

paper = Paper(
    "Oneshot Differentially Private Top-k Selection",
    citation="Qiao, Su and Zhang, ICML 2021",
    note="""Algorithm 1 adds Laplace noise of scale λ to each of m values. It releases the unordered
    set of the k smallest, and each member's value plus fresh noise. Neighbouring inputs differ by
    at most s in every coordinate. The paper was read in a machine transcription.""",
)

# Bennett's function, and the standard Laplace density and distribution function.
paper.define("h(u) = (1 + u)*log(1 + u) - u")
paper.define("g(z) = exp(-|z|)/2")
paper.define("G(z) = exp(min(z, 0))/2 + (1 - exp(-max(z, 0)))/2")

# Theorem 2.2's noise scale.
paper.define("approx_scale(s, k, m, eps, delta) = 8*s*sqrt(k*log(m/delta))/eps")
