"""What `--resume` goes on from: the last report, and a journal of claims finished since."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from verify.claims.evidence import Method
from verify.claims.result import ClaimResult, Verdict
from verify.errors import InputError
from verify.report.files import RESULTS_NAME, plain, read_results, write_error
from verify.runner.jobs import Job
from verify.runner.sources import run_versions


@dataclass(frozen=True)
class _Line:
    versions: dict[str, str]
    result: ClaimResult


class Journal:
    """It outlives a run only if that run was killed, or could not write its report."""

    def __init__(self, folder: Path, *, resume: bool) -> None:
        self._path = folder / ".journal.jsonl"
        self._versions = run_versions()
        self._earlier: dict[tuple[str, str], ClaimResult] = {}
        for line in self._read() if resume else []:
            if line.versions == self._versions:
                self._earlier[line.result.hash, line.result.replay] = line.result

    def recall(self, job: Job) -> ClaimResult | None:
        """An earlier result of the same claim, code and settings. An error may not recur."""
        earlier = self._earlier.get((job.entry.hash, job.replay))
        if earlier is None or earlier.verdict == Verdict.ERROR:
            return None
        drew = any(evidence.method == Method.SIMULATION for evidence in earlier.evidence)
        if drew and earlier.error_budget != job.settings.error_budget:
            return None
        # The author's notes also reach the list of what was not checked.
        return job.stamped(earlier) if earlier.notes == job.entry.claim.notes else None

    def record(self, result: ClaimResult) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                # The newline comes first, in case the last line was cut short.
                file.write(b"\n" + msgspec.json.encode(plain(_Line(self._versions, result))))
        except OSError as error:
            raise write_error(self._path.parent, error) from None

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _read(self) -> list[_Line]:
        lines = []
        with suppress(InputError):
            report = read_results(self._path.with_name(RESULTS_NAME))
            lines += [_Line(report.versions, claim) for claim in report.claims]
        with suppress(OSError):
            for text in self._path.read_bytes().splitlines():
                with suppress(msgspec.MsgspecError, UnicodeError):
                    lines.append(msgspec.json.decode(text, type=_Line, strict=False))
        return lines
