"""Checking one claim: its settings, the call that a worker makes, and what a failure means."""

from __future__ import annotations

import os
import pickle
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import msgspec

from verify.claims.claim import Claim
from verify.claims.evidence import Evidence, Method, Outcome
from verify.claims.links import with_source
from verify.claims.result import ClaimResult
from verify.claims.settings import Settings
from verify.claims.verdict import judge
from verify.empirical.chunks import ChunkMap
from verify.errors import InputError
from verify.report.files import plain
from verify.runner.entries import Entry
from verify.runner.roots import Root
from verify.runner.tasks import Failure, Task
from verify.runner.workspace import workspace

NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class Job:
    entry: Entry
    settings: Settings
    replay: str

    @property
    def time_limit(self) -> float:
        from verify.pipeline.conclusion import time_limit

        return time_limit(self.entry.claim, self.settings)

    def validate(self) -> None:
        from verify.pipeline.cases import validate, validate_statement

        try:
            if self.settings.proofs_alone:  # Its instances are not used.
                validate_statement(self.entry.claim)
            else:
                validate(self.entry.claim, self.settings.pinned)
        except InputError as error:
            named = str(error).startswith(self.entry.id)
            place = f"{self.entry.source}: " + ("" if named else f"{self.entry.id}: ")
            raise InputError(f"{place}{error}") from None

    def task(self) -> Task:
        entry, claim = self.entry, self.entry.claim
        # One that is read from LaTeX and calls no Python spares the worker reading the paper.
        roots = () if claim.typed and not (claim.quantities or claim.figures) else entry.roots
        try:
            call = cloudpickle.dumps(
                _Check(entry.id if roots else claim, self.settings, _stated(claim))
            )
        except Exception as error:
            raise InputError(
                f"{entry.id} cannot be sent to another process ({error}). "
                "Leave out `jobs`, or put the claim in a file."
            ) from None
        writes = bool(roots and entry.loaded and entry.loaded.wrote)
        # The claim's own alarm ends it more helpfully, so that has time to ring first.
        return Task(roots, call, 1.1 * self.time_limit + 2, loads_alone=writes)

    def run_here(self, map_chunks: ChunkMap) -> ClaimResult:
        return self.stamped(_checked(self.entry.claim, self.settings, map_chunks, self.entry.roots))

    def result_of(self, outcome: bytes | Failure) -> ClaimResult:
        if isinstance(outcome, Failure):
            return self.stamped(self._failed(outcome))
        return self.stamped(pickle.loads(outcome))

    def stamped(self, result: ClaimResult) -> ClaimResult:
        return replace(
            with_source(result, self.entry.typed),
            hash=self.entry.hash,
            source=self.entry.source,
            replay=self.replay,
            error_budget=self.settings.error_budget,
            notes=self.entry.claim.notes,
            paper=self.entry.claim.paper,
            rests_on_refuted=[],
        )

    def _failed(self, failure: Failure) -> ClaimResult:
        entry, claim = self.entry, self.entry.claim
        own = [f"{entry.show(file)}:{n}" for file, n in failure.frames if entry.is_authors(file)]
        outcome, place = Outcome.FAULT, own[0] if own else entry.source
        late = f"the time limit of {self.time_limit:g} s"
        if failure.kind == "crashed":
            summary = f"{place}: the process that was checking this claim {failure.detail}."
        elif failure.kind == "raised":
            summary = f"{place}: {failure.detail}"
        elif own:
            summary = f"{place}: still running after {late}. Mend the hang, or raise --timeout."
        else:
            outcome, summary = Outcome.INCONCLUSIVE, f"Stopped at {late}. Try a larger --timeout."
        simulates = any(quantity.kind != "exact" for quantity in claim.quantities.values())
        evidence = [Evidence(Method.SIMULATION if simulates else Method.EXACT, outcome, summary)]
        judgement = judge(evidence)
        return ClaimResult(
            id=claim.id,
            verdict=judgement.verdict,
            witness=None,
            evidence=evidence,
            scope=NOT_CHECKED,
            reason=judgement.reason,
            wording=claim.wording,
            pinned=self.settings.pinned,
            seconds=failure.seconds,
        )


@dataclass(frozen=True)
class _Check:
    """A claim travels as its id where the worker loads its file itself."""

    claim: Claim | str
    settings: Settings
    stated: object

    def __call__(self, map_chunks: ChunkMap) -> ClaimResult:
        if not isinstance(self.claim, str):
            return _checked(self.claim, self.settings, map_chunks, ())
        (root,) = workspace.roots
        claim = workspace.loaded[root].claims.get(self.claim)
        if claim is None or _stated(claim) != self.stated:
            raise InputError("the file made other claims when it was loaded again. Was it edited?")
        return _checked(claim, self.settings, map_chunks, (root,))


def _stated(claim: Claim) -> object:
    """What an edit between two loads could change."""
    return claim.wording.statement, claim.wording.given


def _checked(
    claim: Claim, settings: Settings, map_chunks: ChunkMap, roots: tuple[Root, ...]
) -> ClaimResult:
    """The result as `results.json` will hold it, which names no folder of this machine."""
    from verify.pipeline.conclusion import check_claim

    content = plain(check_claim(claim, settings, map_chunks))
    for root in roots:
        if root.folder != root.folder.parent:
            shown = "" if root.shown == "." else f"{root.shown}/"
            content = _replaced(content, f"{root.folder}{os.sep}", shown)
    return msgspec.convert(content, ClaimResult, strict=False)


def _replaced(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, old, new) for item in value]
    return value.replace(old, new) if isinstance(value, str) else value
