"""The constants of Algorithm 2 (B.4), for K gradients bounded by W."""

from . import paper

paper.define("T1(K, delta) = ceil(2*288*log(floor(log(K) + 1)/delta))")
paper.define("epochs(K, delta) = floor(log2(K/T1(K, delta) + 1))")
paper.define(
    "C1(kappa, lam, W)"
    " = W^((2 - kappa)/(kappa - 1))*2^(kappa/(2*(kappa - 1)^2))/lam^(1/(kappa - 1))"
)
paper.define("C2(kappa, W) = 2^(kappa/(2*kappa - 2))*W^2")

# The step size and the radius of epoch n.
paper.define("eta(n, kappa, lam, W) = C1(kappa, lam, W)*2^(-n*kappa/(2*kappa - 2))")
paper.define("R(n, kappa, lam, W) = (C2(kappa, W)*eta(n, kappa, lam, W)/lam)^(1/kappa)")

# Where the protocols are simulated. Nearer to kappa = 1, C1 does not fit a float.
RANGES = "kappa >= 1.1; lam > 0; sigma > 0; 0 < delta <= 1/2; 0 < delta_adv <= 1; T integer; T >= 1"
ONE_EPOCH = "K >= 1; K >= T1(K, delta)"
LEAK = "T == 10^6; lam == 1; sigma == 0.1; delta == 0.05; eps_adv == 0.04; delta_adv == 0.1"
