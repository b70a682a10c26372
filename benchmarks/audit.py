"""The auditor on the benchmark of StatDP (Ding et al., 2018) and DP-Sniper (Bichsel et al., 2021).

    python benchmarks/audit.py [ROW ...] [--seeds N] [--draws N] [--events] [--growth]

Each figure is the median over the seeds of the 90% lower bound. `attainable` is the true loss on
the row's pairs. `peer` is the best of DP-Sniper, DP-Opt and StatDP within 10 million draws, and
`published` the best in the logs of DP-Sniper's authors, who used about a billion.
"""

from __future__ import annotations

import argparse
import math
import os
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from statistics import mean, median
from typing import Any

# One core, since idle BLAS threads would count as CPU time.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from verify import audit

Array = NDArray[Any]
Mechanism = Callable[[Array, Generator, int], Array]
STOPPED = -1000.0


def noisy(scale: float, then: Callable[[Array], Array] = np.asarray, copies: int = 1) -> Mechanism:
    return lambda x, rng, size: then(x + rng.laplace(0, scale, (size, len(x) * copies)))


def exponential(mean: float, then: Callable[[Array], Array]) -> Mechanism:
    return lambda x, rng, size: then(x + rng.exponential(mean, (size, len(x))))


def sparse_vector(
    threshold_scale: float,
    query_scale: float,
    threshold: float,
    cutoff: float,
    release: Callable[[Array, Array, Generator], Array] | None = None,
    no: float = 0.0,
) -> Mechanism:
    """A yes is 1, or what `release` makes of the input and the noisy queries."""

    def mechanism(x: Array, rng: Generator, size: int) -> Array:
        queries = x + rng.laplace(0, query_scale, (size, len(x)))
        yes = queries >= threshold + rng.laplace(0, threshold_scale, (size, 1))
        answers = np.where(yes, release(x, queries, rng) if release else 1.0, no)
        if cutoff < len(x):
            answers[yes.cumsum(axis=1, dtype=np.int8) - yes >= cutoff] = STOPPED
        return answers

    return mechanism


def fresh_noise(x: Array, queries: Array, rng: Generator) -> Array:
    return np.asarray(x + rng.laplace(0, 60, queries.shape))


def top_two(values: Array) -> Array:
    return np.sort(np.argpartition(values, -2, axis=1)[:, -2:], axis=1)


@dataclass(frozen=True)
class Row:
    mechanism: Mechanism
    length: int
    every: bool
    attainable: float
    peer: float | None
    published: float | None

    def pairs(self) -> list[tuple[Array, Array]]:
        ones = np.ones(self.length)
        first, front = np.arange(self.length) == 0, np.arange(self.length) < self.length // 2
        others = [ones - first, ones + first]
        if not self.every:
            return [(ones, other) for other in others]
        others += [2.0 * first, 2.0 * ~first, 2.0 * front, 2 * ones, 0 * ones]
        return [*((ones, other) for other in others), (1.0 * front, 1.0 * ~front)]


ROWS = {
    "Laplace": Row(noisy(10), 1, False, 0.1, 0.0972, 0.0998),
    "NoisyHist2": Row(noisy(0.1), 5, False, 10, 9.74, 10.0),
    "NoisyMax1": Row(noisy(20, lambda y: y.argmax(axis=1)), 5, True, 0.0946, 0.0918, 0.0925),
    "NoisyMax3": Row(noisy(20, lambda y: y.max(axis=1)), 5, True, 0.25, 0.2262, 0.2488),
    "SVT1": Row(sparse_vector(20, 40, 0.5, 1), 10, True, 0.0885, 0.0410, 0.0858),
    "SVT5": Row(sparse_vector(20, 0, 1, math.inf), 10, True, math.inf, 9.69, 14.31),
    "SVT6": Row(sparse_vector(20, 20, 1, math.inf), 10, True, 0.42, 0.1893, 0.3220),
    "Top2of5": Row(noisy(40, top_two), 5, True, 0.0781, 0.0517, None),
    "PrefixSum": Row(noisy(10, lambda y: y.cumsum(axis=1)), 10, True, 1, 0.3661, 0.5774),
    "NoisyHist1": Row(noisy(10), 5, False, 0.1, None, 0.0994),
    "NoisyMax2": Row(exponential(20, lambda y: y.argmax(axis=1)), 5, True, 0.1, None, 0.0997),
    "NoisyMax4": Row(exponential(20, lambda y: y.max(axis=1)), 5, True, math.inf, None, 0.3534),
    "SVT3": Row(
        sparse_vector(20, 20, 1, 1, lambda x, queries, rng: queries, no=-2000.0),
        *(10, True, 0.5, None, 0.1822),
    ),
    "SVT4": Row(sparse_vector(40, 40 / 3, 1, 1), 10, True, 0.1725, None, 0.1719),
    "LaplaceParallel": Row(noisy(200, copies=20), 1, False, 0.1, None, 0.0350),
    "NumericalSVT": Row(sparse_vector(30, 120, 1, 2, fresh_noise), 10, True, 0.0805, None, 0.0345),
}


def measure(row: Row, seed: int, draws: int, show_event: bool) -> tuple[float, float]:
    started = time.process_time()
    found = audit(row.mechanism, pairs=row.pairs(), epsilon=0.1, draws=draws, seed=seed)
    seconds = time.process_time() - started
    if show_event:
        print(found)
    return found.epsilon_lower, seconds


def print_growth(name: str) -> None:
    for draws in (10**6, 10**7, 10**8):
        _, seconds = measure(ROWS[name], 0, draws, show_event=False)
        tracemalloc.start()
        measure(ROWS[name], 0, draws, show_event=False)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"{name:16}{draws:>12,} draws {seconds:6.1f} CPU s {megabytes:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--draws", type=lambda text: int(float(text)), default=10**7)
    parser.add_argument("--events", action="store_true", help="print each audit's result")
    parser.add_argument("--growth", action="store_true", help="time and peak memory by draws")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    if arguments.growth:
        for name in arguments.rows or ["Laplace"]:
            print_growth(name)
        return
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    titles = ("bound", "attainable", "peer", "published", "CPU s")
    print(f"{'':16}{''.join(f'{title:>11}' for title in titles)}  each seed")
    bounds = {}
    for name in arguments.rows or ROWS:
        row = ROWS[name]
        runs = [measure(row, seed, arguments.draws, arguments.events) for seed in seeds]
        bounds[name] = median(bound for bound, _ in runs)
        figures = (bounds[name], row.attainable, row.peer, row.published)
        cells = "".join(f"{'' if figure is None else f'{figure:.4f}':>11}" for figure in figures)
        each = " ".join(f"{bound:.4f}" for bound, _ in runs)
        print(f"{name:16}{cells}{median(s for _, s in runs):11.1f}  {each}", flush=True)
    to_peer = {name: bound / peer for name, bound in bounds.items() if (peer := ROWS[name].peer)}
    if to_peer:
        beaten = sum(ratio > 1 for ratio in to_peer.values())
        print(
            f"Beats the peer on {beaten} of {len(to_peer)}; at worst {min(to_peer.values()):.1%}."
        )
    if finite := [name for name in to_peer if math.isfinite(ROWS[name].attainable)]:
        share = mean(bounds[name] / ROWS[name].attainable for name in finite)
        print(f"Reaches {share:.1%} of the attainable loss, over {len(finite)} finite peer rows.")


if __name__ == "__main__":
    main()
