"""The hard pair, and the divergence between its two functions."""

import numpy as np

from verify import Figure, Series
from verify.models.optimization import HardPair, kl_at, largest_kl


def figure_2() -> Figure:
    x = np.linspace(0, 6, 121)
    f0, h1, h2 = 0.5 * (x - 3) ** 2, 0.2 * (x - 2.5) ** 2, 0.2 * (x - 3.5) ** 2
    return Figure(
        "Figure 2 with either sign of c2",
        "x",
        "value",
        [
            Series("f1, c2 = +1.6", x.tolist(), np.maximum(f0, h1 + 1.6).tolist()),
            Series("f2, c2 = +1.6", x.tolist(), np.maximum(f0, h2 + 1.6).tolist()),
            Series("f0", x.tolist(), f0.tolist(), "dashed"),
            Series(
                "max(h1, h2), c2 = -1.6", x.tolist(), (np.maximum(h1, h2) - 1.6).tolist(), "dashed"
            ),
        ],
        "With -1.6 neither h reaches f0, so both functions are f0.",
    )


def mended_pair(kappa: float, eps: float) -> Figure:
    pair = HardPair(kappa=float(kappa), eps=float(eps))
    x = (0.5 + float(eps) * np.linspace(-6, 6, 121)).tolist()
    return Figure(
        "The hard pair",
        "x",
        "value",
        [Series(f"f{i}", x, list(map(f.value, x))) for i, f in enumerate(pair.functions, 1)],
        f"kappa = {pair.kappa:g}, eps = {pair.eps:g}. Beyond the outer kinks the two are the same.",
    )


def kl_against_eps() -> Figure:
    sizes = [10 ** (-k / 2) for k in range(4, 11)]
    series = [
        Series(
            label,
            sizes,
            [
                float(largest_kl(HardPair(kappa=2, eps=eps, near_root=root), 1, 0.05))
                for eps in sizes
            ],
        )
        for label, root in (
            ("near root at eps_adv = 0.1, as printed", 0.1),
            ("near root at 2*eps", None),
        )
    ]
    return Figure(
        "As printed, the largest KL does not fall with eps",
        "eps",
        "largest KL",
        series,
        "kappa = 2 and sigma = 1. The proof needs a slope of 2.",
        log_x=True,
        log_y=True,
    )


def kl_along_the_pair() -> Figure:
    eps, positions = 0.01, np.linspace(0.005, 4.995, 250).tolist()
    series = []
    for kappa in (1.5, 2, 3):
        pair = HardPair(kappa=kappa, eps=eps)
        largest = float(largest_kl(pair, 1))
        shares = [float(kl_at(pair, 1, eps * y)) / largest for y in positions]
        series.append(Series(f"kappa = {kappa}", positions, shares))
    return Figure(
        "Where a query tells the two functions apart",
        "distance from x0, in units of eps",
        "KL, as a share of its largest value",
        series,
        "It jumps at each kink, and is 0 beyond the far one.",
    )
