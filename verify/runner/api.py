"""Running claims from Python, and lending workers to an audit."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from verify.claims.instances import read_value
from verify.claims.result import Effort, Results
from verify.claims.settings import Settings
from verify.empirical.chunks import ChunkMap, in_process
from verify.errors import InputError
from verify.language.printing import to_text
from verify.report.console import say
from verify.report.files import ensure_report_writable
from verify.report.folder import update_report
from verify.runner.catalog import Target
from verify.runner.cluster import ClusterWorkers
from verify.runner.local import LocalWorkers, default_jobs
from verify.runner.planning import Options
from verify.runner.roots import root_of
from verify.runner.session import run_session
from verify.runner.sharing import SharedMap
from verify.runner.tasks import Lender, Task
from verify.runner.workspace import workspace


def run(
    *targets: Target,
    seed: int = 0,
    effort: str = "standard",
    set: Mapping[str, object] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    error_budget: float = Settings.error_budget,
    out: str | os.PathLike[str] | None = None,
    probe: bool = False,
) -> Results:
    """Check claims as `verify run` does, and return the results.

    A target is a `Paper`, a claim file, a folder, an id or a glob. With no paper and no path, ids
    and globs refer to the bundled claims. The claims run in this process unless `jobs` or
    `scheduler` is given, and a report is written only if `out` is.
    """
    _require(
        "seed", seed, isinstance(seed, numbers.Integral) and seed >= 0, "a whole number from 0"
    )
    _require("effort", effort, effort in list(Effort), "'quick', 'standard' or 'deep'")
    _require("set", set, isinstance(set, Mapping | None), 'a dict such as {"n": 100}')
    _require("jobs", jobs, jobs is None or (isinstance(jobs, int) and jobs > 0), "1 or more")
    _require("timeout", timeout, timeout is None or _below(timeout, math.inf), "positive seconds")
    _require("error_budget", error_budget, _below(error_budget, 1), "a chance between 0 and 1")
    pinned = {name: _as_text(name, value) for name, value in (set or {}).items()}
    settings = Settings(
        int(seed), Effort(effort), float(error_budget), pinned, timeout, bool(probe)
    )
    if out is not None:
        ensure_report_writable(Path(out))
    done = run_session(targets, Options(settings, jobs, scheduler))
    if out is not None:
        for notice in update_report(Path(out), done.results, done.inventory):
            say(notice, stderr=True)
    return done.results


@contextmanager
def chunk_map(
    jobs: int | None = None, scheduler: str | None = None, files: Sequence[Path] = ()
) -> Iterator[ChunkMap]:
    """A map whose work may come from `files`. This process counts as one of the `jobs`."""
    roots = tuple(root_of(file) for file in files)
    workers: LocalWorkers | ClusterWorkers
    if scheduler is not None:
        workspace.use(roots)
        workers = ClusterWorkers(
            scheduler, {root: workspace.loaded[root].sources for root in roots}
        )
    elif helpers := (jobs or default_jobs()) - 1:
        workers = LocalWorkers(helpers)
    else:
        yield in_process
        return
    writes = any(found.wrote for root, found in workspace.loaded.items() if root in roots)
    with closing(workers):
        yield SharedMap(Lender(workers, Task(roots, b"", None, loads_alone=writes)))


def _as_text(name: str, value: object) -> str:
    read = value if isinstance(value, str) else read_value(name, value)
    return read if isinstance(read, str) else to_text(read)


def _below(value: object, limit: float) -> bool:
    return isinstance(value, int | float) and 0 < value < limit


def _require(name: str, value: object, holds: bool, wanted: str) -> None:
    if not holds:
        raise InputError(f"{name} is {value!r}. Give {wanted}.")
