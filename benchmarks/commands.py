"""Wall time and peak memory of whole commands, and how they grow with the work.

    python benchmarks/commands.py [help] [check] [all] [release] [workers] [growth]

Run it on an otherwise idle machine. Memory is the largest sum, over a command's processes, of
their resident sizes, which counts shared libraries once for each.
"""

from __future__ import annotations

import json
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

VERIFY = (sys.executable, "-m", "verify")
TOP = Path(__file__).parents[1]
FIRST_RELEASE = "5e3e3b1"
HEAD = 'from verify import Paper\npaper = Paper("Growth")\n'
# The event is too rare for the claim to be decided, so every draw is made.
DRAWS = """
@paper.sampler(within=(0, 1))
def heads(rng, size):
    return (rng.random((size, 31)) < 0.5).all(axis=1)
paper.claim("rare", "P(heads() == 1) <= 2^-31", draws={size}, expect="undecided")
"""
CLAIMS = """
for k in range(1, {size} + 1):
    paper.claim(f"log.{{k}}", f"log(1 + {{k}}*x) <= {{k}}*x", given="x >= 0")
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    processor_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.megabytes:6.0f} MB"


def measure(*command: str, folder: Path, environment: Mapping[str, str] | None = None) -> Cost:
    started, used, peak = time.perf_counter(), used_by_children(), 0
    with subprocess.Popen(
        command, cwd=folder, env={**os.environ, **(environment or {})}, stdout=subprocess.DEVNULL
    ) as process:
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [watched, *watched.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
    if process.returncode != 0:
        print(f"  (exit code {process.returncode}: {' '.join(command[1:])})")
    return Cost(time.perf_counter() - started, peak / 1e6, used_by_children() - used)


def used_by_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def median_seconds(*command: str, folder: Path) -> float:
    """For short commands, which polling for memory would slow."""
    times = []
    for _ in range(9):
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def row(name: str, figure: object, target: str = "") -> None:
    print(f"{name:<38}{figure!s:<44}{target}", flush=True)


def start(folder: Path) -> None:
    row("--help", f"{median_seconds(*VERIFY, '--help', folder=folder):7.2f} s", "0.3 s")


def one_check(folder: Path) -> None:
    sympy = median_seconds(sys.executable, "-c", "import sympy", folder=folder)
    check = median_seconds(*VERIFY, "check", "log(1+x) <= x", "--given", "x > -1", folder=folder)
    row("import sympy", f"{sympy:7.2f} s")
    row("check", f"{check:7.2f} s, {check / sympy:.2f} times that", "2 times")


def bundled(folder: Path, *flags: str, source: Path = TOP) -> Cost:
    environment = {"NUMBA_CACHE_DIR": str(folder / "compiled"), "PYTHONPATH": str(source)}
    return measure(*VERIFY, "all", *flags, folder=folder, environment=environment)


@cache
def whole_run(folder: Path, source: Path = TOP) -> Cost:
    """On two workers, after a quick run has filled the cache of compiled code."""
    bundled(folder, "--effort", "quick", source=source)
    return bundled(folder, "--jobs", "2", source=source)


def whole(folder: Path) -> None:
    row("all", whole_run(folder), "2000 MB")
    for flags, target in (("--resume", "0.08 times"), ("--effort quick", "0.4 times")):
        cost = bundled(folder, "--jobs", "2", *flags.split())
        row(f"all {flags}", f"{cost}, {cost.seconds / whole_run(folder).seconds:.3f} times", target)


def release(folder: Path) -> None:
    (old := folder / "release").mkdir()
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=TOP)
    subprocess.run(["tar", "-x"], input=archive, cwd=old, check=True)
    then, now = whole_run(old, old), whole_run(folder)
    row(f"all at {FIRST_RELEASE}", then)
    row("all today", f"{now}, {now.seconds / then.seconds:.2f} times", "2 times")


def workers(folder: Path) -> None:
    (folder / "long.py").write_text(HEAD + DRAWS.format(size=10**8))
    long = [measure(*VERIFY, "run", "long.py", "--jobs", jobs, folder=folder) for jobs in "21"]
    for name, (two, one) in (
        ("all", (whole_run(folder), bundled(folder, "--jobs", "1"))),
        ("one simulation", long),
    ):
        row(f"{name}, one worker", one)
        speedup = f"{two}, {one.seconds / two.seconds:.2f} times as fast"
        row(f"{name}, two workers", speedup, "1.8 times")


def growth(folder: Path) -> None:
    for name, template, base in (("draws", DRAWS, 10**7), ("claims", CLAIMS, 30)):
        costs, checking = [], []
        for size in (base, 10 * base):
            (folder / "growth.py").write_text(HEAD + template.format(size=size))
            costs.append(measure(*VERIFY, "run", "growth.py", "--jobs", "1", folder=folder))
            claims = json.loads((folder / "reports" / "results.json").read_text())["claims"]
            checking.append(sum(claim["seconds"] for claim in claims))
            if name == "draws":
                made = claims[0]["evidence"][0]["measurements"][0]["estimates"][0]["draws"]
                assert made == size, f"The simulation stopped after {made} draws."
        small, large = costs
        row(f"{base:,} {name}", small)
        ratio = f"{large}, {large.processor_seconds / small.processor_seconds:.2f} times in CPU"
        row(f"{10 * base:,} {name}", ratio, "11 times, same memory")
        row("  without start-up and the report", f"{checking[1] / checking[0]:.2f} times")


def main() -> None:
    parts = {
        "help": start, "check": one_check, "all": whole, "release": release, "workers": workers,
        "growth": growth,
    }  # fmt: skip
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    row("Command", "Measured", "Target")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
