"""Epoch-GD beside NumPy across the runs, and its growth with T. One core, CPU time.

python benchmarks/optimization.py
"""

import os
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

# One core, since idle BLAS threads would count as CPU time.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from verify.models.optimization import Floats, Setting, epoch_gd, gaussian_noise, play, schedule

RUNS = 256
TARGET = 4


def with_numpy(setting: Setting) -> Floats:
    """The best plain version found: in place, with noise drawn in blocks and no needless power."""
    rng, kappa = np.random.default_rng(0), setting.kappa
    minimisers, x = rng.random(RUNS), np.full(RUNS, setting.x1)
    away, size = np.empty(RUNS), np.empty(RUNS)
    for epoch in schedule(setting, setting.budget).epochs:
        low, high = np.maximum(x - epoch.radius, 0), np.minimum(x + epoch.radius, 1)
        total, pull = np.zeros(RUNS), np.full(RUNS, epoch.step * setting.lam * kappa)
        for done in range(0, epoch.length, 128):
            block = rng.standard_normal((min(128, epoch.length - done), RUNS))
            block *= epoch.step * setting.sigma
            for noise in block:
                total += x
                np.subtract(x, minimisers, out=away)
                if kappa == 3:
                    away *= np.abs(away, out=size)
                elif kappa != 2:
                    np.abs(away, out=size)
                    size **= kappa - 1
                    np.copysign(size, away, out=away)
                away *= pull
                x -= away
                x -= noise
                np.minimum(np.maximum(x, low, out=x), high, out=x)
        x = total / epoch.length
    return np.asarray(np.abs(x - minimisers))


def compiled(setting: Setting) -> Floats:
    return play(epoch_gd, gaussian_noise, setting, rng=np.random.default_rng(0), runs=RUNS).errors


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def steps(setting: Setting) -> int:
    return sum(epoch.length for epoch in schedule(setting, setting.budget).epochs)


def main() -> None:
    compiled(Setting(T=4000))
    print(f"Epoch-GD, {RUNS} runs of T = 100,000 (target {TARGET}x)")
    for kappa in (1.5, 2, 3, 2.5):
        setting = Setting(T=100_000, kappa=kappa)
        plain, fast = (seconds(partial(run, setting)) for run in (with_numpy, compiled))
        errors = " and ".join(f"{np.median(run(setting)):.1e}" for run in (with_numpy, compiled))
        print(
            f"  kappa = {kappa:<4} NumPy {plain:.3f} s, compiled {fast:.3f} s: {plain / fast:.1f}x"
            f"  (median errors {errors})"
        )
    # Only full epochs are run, so fix their number to compare like with like.
    short, long = Setting(T=93_000, T1=3000), Setting(T=930_000, T1=30_000)
    times, peaks = (
        [measure(partial(compiled, setting)) for setting in (short, long)]
        for measure in (seconds, peak_bytes)
    )
    print(
        f"{steps(long) // steps(short)} times T: {times[1] / times[0]:.1f} times as long, "
        f"peak memory {peaks[0] / 1e3:.0f} kB and {peaks[1] / 1e3:.0f} kB"
    )


if __name__ == "__main__":
    main()
