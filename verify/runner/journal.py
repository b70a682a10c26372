"""What `--resume` goes on from: the last report, and a journal of claims finished since."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from verify.claims.evidence import Method
from verify.claims.result import ClaimResult, Verdict
from verify.errors import InputError
from verify.report.files import RESULTS_NAME, plain, read_results, write_error, write_files
from verify.report.lock import locked
from verify.runner.jobs import NOT_CHECKED, Job
from verify.runner.sources import run_versions


@dataclass(frozen=True)
class _Line:
    versions: dict[str, str]
    result: ClaimResult


class Journal:
    """The runs into one folder share it. A run's lines outlive it only if it wrote no report."""

    def __init__(self, folder: Path, *, resume: bool) -> None:
        self._path = folder / ".journal.jsonl"
        self._versions = run_versions()
        self._replays: dict[str, str] = {}
        self._earlier: dict[tuple[str, str], ClaimResult] = {}
        for line in self._read() if resume else []:
            if line.versions == self._versions:
                self._earlier[line.result.hash, line.result.replay] = line.result

    @property
    def has_results(self) -> bool:
        return bool(self._earlier)

    def recall(self, job: Job) -> ClaimResult | None:
        """An earlier result of the same claim, code and settings. An error may not recur."""
        self._replays[job.entry.id] = job.replay
        earlier = self._earlier.get((job.entry.hash, job.replay))
        if earlier is None or self._may_change(earlier):
            return None
        drew = any(evidence.method == Method.SIMULATION for evidence in earlier.evidence)
        if drew and earlier.error_budget != job.settings.error_budget:
            return None
        # The author's notes also reach the list of what was not checked.
        return job.stamped(earlier) if earlier.notes == job.entry.claim.notes else None

    def _may_change(self, earlier: ClaimResult) -> bool:
        return earlier.verdict == Verdict.ERROR

    def record(self, result: ClaimResult) -> None:
        line = msgspec.json.encode(plain(_Line(self._versions, result)))
        try:
            with locked(self._path.parent), self._path.open("ab") as file:
                file.write(b"\n" + line)  # The newline comes first, in case the last was cut short.
        except OSError as error:
            raise write_error(self._path.parent, error) from None

    def discard(self, checked: Collection[str]) -> None:
        """Forget the claims that this run has `checked`, and keep the lines of any other run."""
        with suppress(OSError, InputError), locked(self._path.parent):
            done = {replay for id, replay in self._replays.items() if id in checked}
            others = [text for text, line in self._lines() if line.result.replay not in done]
            if others:
                write_files({self._path: b"\n".join(others)})
            else:
                self._path.unlink()

    def _read(self) -> list[_Line]:
        lines = []
        with suppress(InputError):
            report = read_results(self._path.with_name(RESULTS_NAME))
            lines += [_Line(report.origin_of(one.id).versions, one) for one in report.claims]
        with suppress(OSError):
            lines += [line for _, line in self._lines()]
        return lines

    def _lines(self) -> Iterator[tuple[bytes, _Line]]:
        for text in self._path.read_bytes().splitlines():
            try:
                line = msgspec.json.decode(text, type=_Line, strict=False)
            except (msgspec.MsgspecError, UnicodeError):
                continue
            yield text, line


class Memory(Journal):
    """For one run after another: it recalls all that it has recorded, so an undo costs nothing."""

    def record(self, result: ClaimResult) -> None:
        super().record(result)
        self._earlier[result.hash, result.replay] = result

    def _may_change(self, earlier: ClaimResult) -> bool:
        """An ill-posed statement stays so. A failure of Python or of a process may not."""
        is_own = earlier.scope != NOT_CHECKED and not earlier.wording.quantities
        return super()._may_change(earlier) and not is_own
