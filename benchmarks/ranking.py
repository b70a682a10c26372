"""The largest one-comparison change, beside one solve per change, and a large case.

python benchmarks/ranking.py
"""

from __future__ import annotations

import os
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import TypeVar

# One core, since idle BLAS threads would count as CPU time.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from verify.models import ranking

T = TypeVar("T")


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result, and the least CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def one_solve_per_change(data: ranking.Comparisons) -> float:
    """The baseline: four entries of the dense system change, and LAPACK solves it again."""
    balance = ranking.transition_matrix(data).toarray().T - np.eye(data.items)
    system, ones = balance + 1, np.ones(data.items)
    law = np.linalg.solve(system, ones)
    largest = 0.0
    for edge, step in zip(*data.neighbours(), strict=True):
        pair = data.edges[edge]
        corner = np.ix_(pair, pair)
        before = system[corner]
        system[corner] += step / (data.d * data.totals[edge]) * np.array([[-1], [1]])
        largest = max(largest, np.abs(np.linalg.solve(system, ones) - law).max())
        system[corner] = before
    return float(largest)


def draw(items: int, edges: int) -> ranking.Comparisons:
    rng = np.random.default_rng(0)
    graph = ranking.random_graph(items, edges, rng)
    return ranking.bradley_terry(rng.uniform(1, 4, items), graph, 20, rng)


def main() -> None:
    for edges in (1500, 4500):
        data = draw(300, edges)
        fast, fast_seconds = timed(partial(ranking.largest_change, data), repeats=5)
        plain, plain_seconds = timed(partial(one_solve_per_change, data))
        print(
            f"300 items, {edges:,} edges: {fast_seconds * 1e3:.1f} ms against "
            f"{plain_seconds:.1f} s, {plain_seconds / fast_seconds:.0f}x (target 100x); "
            f"relative difference {abs(fast.size / plain - 1):.1e}"
        )
    data = draw(2000, 100_000)
    print("2,000 items, 100,000 edges:")
    jobs: dict[str, Callable[[], object]] = {
        "stationary law": partial(ranking.stationary_law, data),
        "ergodicity coefficient": partial(ranking.ergodicity_coefficient, data),
        "largest change, sup norm": partial(ranking.largest_change, data),
        "largest change, l1 norm": partial(ranking.largest_change, data, "l1"),
    }
    for name, job in jobs.items():
        _, seconds = timed(job)
        tracemalloc.start()
        job()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        print(f"  {name}: {seconds:.2f} s, {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
