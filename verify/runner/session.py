"""One run, from targets to results."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Protocol

from verify.claims.result import ClaimResult, Results, Verdict
from verify.empirical.chunks import in_process
from verify.report.files import wrap
from verify.runner.catalog import Catalog, Target, load_catalog
from verify.runner.cluster import ClusterWorkers
from verify.runner.jobs import Job
from verify.runner.journal import Journal
from verify.runner.local import LocalWorkers
from verify.runner.planning import Options, plan
from verify.runner.sources import run_versions
from verify.runner.structure import steps_of
from verify.runner.tasks import Running, Workers

_WAKE_SECONDS = 0.1


class Observer(Protocol):
    def start(self, selected: Sequence[str], total: int) -> None:
        """`total` also counts the steps that are checked for the sake of the selected claims."""

    def finish(self, result: ClaimResult, *, resumed: bool) -> None: ...


class Interrupted(KeyboardInterrupt):
    def __init__(self, results: Results) -> None:
        self.results = results


def run_session(
    targets: Sequence[Target],
    options: Options,
    observer: Observer | None = None,
    journal: Journal | None = None,
) -> Results:
    """Raises `Interrupted`, with the claims that had finished, on Ctrl-C."""
    started = time.monotonic()
    catalog: Catalog | None = None
    finished: dict[str, ClaimResult] = {}
    try:
        with ExitStack() as cleanup:
            local = None
            if options.jobs is not None and options.scheduler is None:
                local = LocalWorkers(options.jobs, preload="verify.checking")
                cleanup.callback(local.close)
                local.warm_up(1)  # It starts while this process loads the claims.
            catalog = load_catalog(targets)
            cleanup.callback(catalog.workspace.leave)
            waiting = plan(catalog, options.settings)
            total = len(waiting)
            for job in waiting:
                if journal and (earlier := journal.recall(job)):
                    finished[earlier.id] = earlier
            waiting = [job for job in waiting if job.entry.id not in finished]
            workers: Workers | None = local
            if options.scheduler is not None:
                workers = cleanup.enter_context(closing(_cluster(options.scheduler, catalog)))
            if observer:
                observer.start([entry.id for entry in catalog.selected], total)
                for earlier in finished.values():
                    observer.finish(earlier, resumed=True)
            for result in _on_workers(waiting, workers) if workers else _here(waiting, catalog):
                finished[result.id] = result
                if journal:
                    journal.record(result)
                if observer:
                    observer.finish(result, resumed=False)
    except KeyboardInterrupt:
        if catalog is None:
            raise
        raise Interrupted(_assemble(catalog, options, finished, started)) from None
    return _assemble(catalog, options, finished, started)


def _cluster(address: str, catalog: Catalog) -> ClusterWorkers:
    loaded = catalog.workspace.loaded
    return ClusterWorkers(address, {root: found.sources for root, found in loaded.items()})


def _here(jobs: Sequence[Job], catalog: Catalog) -> Iterator[ClaimResult]:
    for job in jobs:
        catalog.workspace.use(job.entry.roots)
        yield job.run_here(in_process)


def _on_workers(jobs: Sequence[Job], workers: Workers) -> Iterator[ClaimResult]:
    running = Running(workers)
    for index, task in enumerate([job.task() for job in jobs]):
        running.submit(index, task)
    while running:
        # A wait with no limit would miss a Ctrl-C that another thread received.
        for index, outcome in running.collect(_WAKE_SECONDS):
            yield jobs[index].result_of(outcome)


def _assemble(
    catalog: Catalog, options: Options, finished: dict[str, ClaimResult], started: float
) -> Results:
    refuted = {id for id, result in finished.items() if result.verdict == Verdict.REFUTED}
    ids = [entry.id for entry in catalog.selected]
    needed = dict.fromkeys([*ids, *steps_of(ids, catalog.entries)])
    claims = []
    for id in filter(finished.__contains__, ids):
        steps = steps_of([id], catalog.entries) if refuted else []
        claims.append(replace(finished[id], rests_on_refuted=[s for s in steps if s in refuted]))
    results = wrap(
        claims,
        seed=options.settings.seed,
        effort=options.settings.effort,
        error_budget=options.settings.error_budget,
        papers=catalog.papers,
        unfinished=[id for id in needed if id not in finished],
        seconds=time.monotonic() - started,
    )
    return replace(results, versions=run_versions())
