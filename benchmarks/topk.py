"""The top-k kernels beside their plain NumPy and SciPy versions, in CPU time on one core.

Run it as `python benchmarks/topk.py`.
"""

import math
import os
import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial

# One core, since idle BLAS threads would count as CPU time.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from numpy.typing import NDArray
from scipy import integrate

from verify.models import topk

Floats = NDArray[np.float64]

K = 50
RUNS = 4000
BATCH = 100  # Rows that stay in the cache, where the plain sampler is fastest.
INPUTS: dict[str, Callable[[int], Floats]] = {
    "tied": np.zeros,
    "spread": lambda m: np.arange(m) / 2,
    "far apart": lambda m: np.arange(m) / 0.01,
    "normal": lambda m: np.sort(np.random.default_rng(0).normal(size=m)),
}


def seconds(work: Callable[[], object], repeat: int = 3) -> float:
    return min(timeit.repeat(work, timer=time.process_time, repeat=repeat, number=1))


def plain_sample(x: Floats, rng: np.random.Generator) -> None:
    for _ in range(RUNS // BATCH):
        np.argpartition(x + rng.laplace(size=(BATCH, len(x))), K - 1, axis=1)[:, :K]


def plain_log_probability(x: Floats) -> float:
    """`quad` on the window that holds the mass, scaled by the peak, with a breakpoint per kink."""

    def log_cdf(z: Floats) -> Floats:
        return np.where(z < 0, z - math.log(2), np.log1p(-np.exp(-np.abs(z)) / 2))

    def log_integrand(t: float) -> float:
        z = t - x[:K]
        below = log_cdf(z)
        hazard = np.exp(-np.abs(z) - below).sum() / 2
        return float(below.sum() + log_cdf(x[K:] - t).sum() + np.log(hazard))

    grid = x[K - 1] + np.linspace(-32, 32, 65)
    heights = np.array([log_integrand(t) for t in grid])
    peak, window = heights.max(), grid[heights > heights.max() - 30]
    low, high = window[0] - 1, window[-1] + 1
    kinks = np.unique(x[(low < x) & (x < high)])
    mass, _ = integrate.quad(
        lambda t: math.exp(log_integrand(t) - peak),
        low,
        high,
        points=kinks,
        limit=len(kinks) + 100,
        epsabs=0,
        epsrel=1e-9,
    )
    return float(peak + math.log(mass))


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    rng = np.random.default_rng(0)
    print(f"m = 1,000 and k = {K}")
    for name, make in INPUTS.items():
        x = make(1000)
        fast = seconds(partial(topk.sample, x, K, 1.0, rng, RUNS)) / RUNS
        plain = seconds(partial(plain_sample, x, rng)) / RUNS
        print(f"  sample, {name}: {fast * 1e6:.2f} us a run, {plain / fast:.1f}x the plain version")
    for name, make in INPUTS.items():
        x = make(1000)
        exact = partial(topk.log_selection_probability, x, np.arange(K), 1.0)
        fast, plain = seconds(exact, 20), seconds(partial(plain_log_probability, x))
        print(
            f"  probability, {name}: {fast * 1e3:.2f} ms, {plain / fast:.1f}x quad; "
            f"the logs differ by {abs(exact() - plain_log_probability(x)):.0e}"
        )

    print("Growth, on normal values")
    for m in (10**4, 10**5, 10**6):
        x = INPUTS["normal"](m)
        exact = partial(topk.log_selection_probability, x, np.arange(m // 2), 1.0)
        draws = partial(topk.sample, x, K, 1.0, rng, RUNS)
        print(
            f"  m = {m:,}: probability (k = m/2) {seconds(exact):.3f} s in "
            f"{peak_megabytes(exact):.0f} MB; {RUNS:,} runs {seconds(draws):.3f} s"
        )


if __name__ == "__main__":
    main()
