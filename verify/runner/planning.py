"""A run's options, and the jobs that they make of the selected claims."""

from __future__ import annotations

import difflib
import shlex
from dataclasses import dataclass, field, replace

from verify.claims.result import Effort
from verify.claims.settings import Settings
from verify.errors import InputError
from verify.runner.catalog import Catalog
from verify.runner.entries import Entry
from verify.runner.jobs import Job
from verify.runner.structure import lemmas_of, steps_of


@dataclass(frozen=True)
class Options:
    """In `settings`, the error budget is the whole run's. Without `jobs`, no process is started.

    With `store`, what the searches find is written beside the claim files.
    """

    settings: Settings = field(default_factory=Settings)
    jobs: int | None = None
    scheduler: str | None = None
    store: bool = False


def plan(catalog: Catalog, settings: Settings) -> list[Job]:
    """The selected claims, and then the steps that they rest on."""
    _require_known_names(catalog, settings)
    jobs = {entry.id: job_for(entry, catalog, settings) for entry in catalog.selected}
    steps = steps_of(jobs, catalog.entries)
    # A proof needs the whole of a lemma, whatever values are set.
    for id in sorted(lemmas_of([*jobs, *steps], catalog.entries)):
        jobs[id] = job_for(catalog.entries[id], catalog, replace(settings, pinned={}))
    for id in steps:
        if id not in jobs:
            jobs[id] = job_for(catalog.entries[id], catalog, settings)
            try:
                if jobs[id].settings.pinned:
                    jobs[id].validate()
            except InputError:  # The values that were set may lie outside a step's domain.
                jobs[id] = job_for(catalog.entries[id], catalog, replace(settings, pinned={}))
    return list(jobs.values())


def job_for(entry: Entry, catalog: Catalog, settings: Settings) -> Job:
    names = entry.claim.variables
    own = replace(settings, pinned={k: v for k, v in sorted(settings.pinned.items()) if k in names})
    can_be_probed = bool(entry.claim.quantities) and not entry.claim.statement.is_general
    own = replace(own, probe=own.probe and can_be_probed)
    # Shared among all that were loaded, so that a claim run alone makes the same draws.
    share = settings.error_budget / len(catalog.entries)
    replay = _replay([*catalog.reachable, entry.id], own) if entry.roots else ""
    stored = None if own.pinned else catalog.certificates.of(entry.claim, settings.effort)
    is_quick = settings.effort is Effort.QUICK and not own.probe
    alone = is_quick and stored is not None and stored.agreed == entry.hash
    return Job(entry, replace(own, error_budget=share, stored=stored, proofs_alone=alone), replay)


def _replay(targets: list[str], settings: Settings) -> str:
    flags = ["--seed", str(settings.seed)]
    if settings.effort != Effort.STANDARD:
        flags += ["--effort", settings.effort]
    for name, value in settings.pinned.items():
        flags += ["--set", f"{name}={value}"]
    if settings.error_budget != Settings.error_budget:
        flags += ["--error-budget", repr(settings.error_budget)]
    if settings.timeout is not None:
        flags += ["--timeout", repr(settings.timeout).removesuffix(".0")]
    flags += ["--probe"] * settings.probe
    dashed = any(target.startswith("-") for target in targets)
    return shlex.join(["verify", "run", *([*flags, "--", *targets] if dashed else targets + flags)])


def _require_known_names(catalog: Catalog, settings: Settings) -> None:
    if not settings.pinned:
        return
    known = sorted({name for entry in catalog.selected for name in entry.claim.variables})
    for name, value in settings.pinned.items():
        if name not in known:
            if any(name in entry.claim.statement.variables for entry in catalog.selected):
                raise InputError(
                    f"--set {name}={value}: {name} is a family, a vector or a function, and only a "
                    "single number can be set. Name an instance with `at`."
                )
            nearest = known if len(known) <= 12 else difflib.get_close_matches(name, known, 5, 0)
            hint = f"You can set {', '.join(nearest)}." if known else "They have no variables."
            raise InputError(
                f"--set {name}={value}: no selected claim has a variable {name}. {hint}"
            )
