"""One run, from targets to results."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Protocol

from verify.claims.chains import settled
from verify.claims.result import ClaimResult, Results, Verdict
from verify.empirical.chunks import in_process
from verify.report.files import wrap
from verify.report.merging import Inventory, LoadedClaim
from verify.runner.catalog import Catalog, Target, load_catalog, safe_to_preload
from verify.runner.cluster import ClusterWorkers
from verify.runner.jobs import Job
from verify.runner.journal import Journal
from verify.runner.local import LocalWorkers
from verify.runner.planning import Options, plan
from verify.runner.roots import Root
from verify.runner.sources import run_versions
from verify.runner.structure import lemmas_of, steps_of
from verify.runner.tasks import Preload, Running, Workers

_WAKE_SECONDS = 0.1
# The first worker imports these while this process loads the claims.
_ENGINES = (
    "verify.pipeline.conclusion",
    "verify.prove.elementary",
    "verify.pipeline.simulation",
    "verify.pipeline.derived",
)


class Observer(Protocol):
    def start(self, selected: Sequence[str], total: int) -> None:
        """`total` also counts the steps that are checked for the sake of the selected claims."""

    def finish(self, result: ClaimResult, *, resumed: bool) -> None: ...


@dataclass(frozen=True)
class Run:
    """The results of the selected claims, and what else a stored report needs to know."""

    results: Results
    inventory: Inventory


class Interrupted(KeyboardInterrupt):
    def __init__(self, run: Run) -> None:
        self.run = run


def run_session(
    targets: Sequence[Target],
    options: Options,
    observer: Observer | None = None,
    journal: Journal | None = None,
    workers: Workers | None = None,
) -> Run:
    """Raises `Interrupted`, with the claims that had finished, on Ctrl-C.

    `workers` that the caller has started are left for it to close.
    """
    session = _Session(options, observer, journal)
    try:
        with ExitStack() as cleanup:
            session.run(targets, cleanup, workers)
    except KeyboardInterrupt:
        if not session.finished:
            raise
        raise Interrupted(Run(session.results(), session.inventory())) from None
    return Run(session.results(), session.inventory())


def warm_workers(jobs: int, roots: Sequence[Root] = ()) -> LocalWorkers:
    workers = LocalWorkers(jobs)
    workers.warm_up(Preload(_ENGINES, tuple(roots)))
    return workers


class _Session:
    def __init__(
        self, options: Options, observer: Observer | None, journal: Journal | None
    ) -> None:
        self._options, self._observer, self._journal = options, observer, journal
        self._started, self._versions = time.monotonic(), run_versions()
        self.finished: dict[str, ClaimResult] = {}
        self._held: list[tuple[ClaimResult, bool]] = []

    def run(self, targets: Sequence[Target], cleanup: ExitStack, workers: Workers | None) -> None:
        options = self._options
        if workers is None and options.jobs is not None and options.scheduler is None:
            # A resumed run may need no worker, and one that warms up would only slow the loading.
            if self._journal and self._journal.has_results:
                started = LocalWorkers(options.jobs)
            else:
                started = warm_workers(options.jobs, safe_to_preload(targets))
            workers = cleanup.enter_context(closing(started))
        self._catalog = catalog = load_catalog(targets)
        cleanup.callback(catalog.workspace.leave)
        jobs = plan(catalog, options.settings)
        recalled = [self._journal.recall(job) if self._journal else None for job in jobs]
        waiting = [job for job, earlier in zip(jobs, recalled, strict=True) if earlier is None]
        if options.scheduler is not None and waiting:
            sources = {root: found.sources for root, found in catalog.workspace.loaded.items()}
            workers = cleanup.enter_context(closing(ClusterWorkers(options.scheduler, sources)))
        results = _on_workers(waiting, workers) if workers else _here(waiting, catalog)
        # The workers are already under way, but no result is taken until every claim is valid.
        for entry in catalog.entries.values():
            entry.hash  # noqa: B018 (computed now, before a file can be edited)
        for job in waiting:
            job.validate()
        if self._observer:
            self._observer.start(self._reported(), len(jobs))
        for earlier in recalled:
            if earlier is not None:
                self._take(earlier, resumed=True)
        for result in results:
            self._take(result, resumed=False)
        if options.store:
            catalog.certificates.write(catalog.entries, self.finished, options.settings.effort)

    def _take(self, result: ClaimResult, *, resumed: bool) -> None:
        """A claim is held back until those that its hints name have their verdicts."""
        if self._journal and not resumed:
            self._journal.record(result)
        self._held.append((result, resumed))
        while ready := [
            one for one in self._held if one[0].wording.lemmas.keys() <= self.finished.keys()
        ]:
            self._held = [one for one in self._held if one not in ready]
            for held, was_resumed in ready:
                self.finished[held.id] = settled(held, self.finished)
                if self._observer:
                    self._observer.finish(self.finished[held.id], resumed=was_resumed)

    def _reported(self) -> list[str]:
        """The selected claims with their lemmas, without which no one could recheck them."""
        ids = {entry.id for entry in self._catalog.selected}
        ids |= lemmas_of(ids, self._catalog.entries)
        return [id for id in self._catalog.entries if id in ids]

    def results(self) -> Results:
        catalog, settings, finished = self._catalog, self._options.settings, self.finished
        refuted = {id for id, result in finished.items() if result.verdict == Verdict.REFUTED}
        ids = self._reported()
        needed = dict.fromkeys([*ids, *steps_of(ids, catalog.entries)])
        claims = []
        for id in filter(finished.__contains__, ids):
            steps = steps_of([id], catalog.entries) if refuted else []
            claims.append(
                replace(finished[id], rests_on_refuted=[s for s in steps if s in refuted])
            )
        results = wrap(
            claims,
            seed=settings.seed,
            effort=settings.effort,
            error_budget=settings.error_budget,
            papers=catalog.papers,
            unfinished=[id for id in needed if id not in finished],
            seconds=time.monotonic() - self._started,
        )
        return replace(results, versions=self._versions)

    def inventory(self) -> Inventory:
        entries = self._catalog.entries
        claims = {
            id: LoadedClaim(
                entry.claim.paper,
                entry.source,
                entry.claim.wording.statement,
                entry.hash,
                entry.claim.notes,
                steps_of([id], entries),
            )
            for id, entry in entries.items()
        }
        packages = [root.shown for root in self._catalog.workspace.loaded if root.is_package]
        return Inventory(claims, [*self._catalog.paths, *packages], frozenset(self.finished))


def _here(jobs: Sequence[Job], catalog: Catalog) -> Iterator[ClaimResult]:
    for job in jobs:
        catalog.workspace.use(job.entry.roots)
        yield job.run_here(in_process)


def _on_workers(jobs: Sequence[Job], workers: Workers) -> Iterator[ClaimResult]:
    """Submits the jobs at once, and yields their results as they come."""
    running = Running(workers)
    for index, job in enumerate(jobs):
        running.submit(index, job.task())

    def results() -> Iterator[ClaimResult]:
        while running:
            # A wait with no limit would miss a Ctrl-C that another thread received.
            for index, outcome in running.collect(_WAKE_SECONDS):
                yield jobs[index].result_of(outcome)

    return results()
