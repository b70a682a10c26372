"""The certificates that `--store` keeps beside a claim file, so that later runs only check them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import msgspec

from verify.claims.claim import Claim
from verify.claims.result import ClaimResult, Effort
from verify.claims.stored import Stored, subject_of, worth_storing
from verify.report.files import write_files
from verify.runner.entries import Entry


class Certificates:
    """A file that cannot be read counts as empty, since the searches can find it all again."""

    def __init__(self) -> None:
        self._files: dict[Path, dict[str, Stored]] = {}

    def of(self, claim: Claim, effort: Effort) -> Stored | None:
        stored = self._read(_path(claim)).get(claim.id) if claim.file else None
        if stored is None or stored.subject != subject_of(claim.wording):
            return None
        return replace(stored, searched=False) if effort is Effort.DEEP else stored

    def write(
        self, entries: Mapping[str, Entry], results: Mapping[str, ClaimResult], effort: Effort
    ) -> None:
        """For each file of which a claim has a result. Its other claims keep what is current."""
        by_file: dict[Path, list[Claim]] = defaultdict(list)
        for entry in entries.values():
            by_file[_path(entry.claim)].append(entry.claim)
        contents: dict[Path, str | bytes] = {}
        for path, claims in by_file.items():
            if results.keys().isdisjoint(claim.id for claim in claims):
                continue
            lines = [
                msgspec.json.encode({claim.id: stored})[1:-1]
                for claim in claims
                if (stored := self._newest(claim, results.get(claim.id), effort))
            ]
            if lines or path.exists():
                contents[path] = b"{\n" + b",\n".join(lines) + b"\n}\n"
        write_files(contents)

    def _newest(self, claim: Claim, result: ClaimResult | None, effort: Effort) -> Stored | None:
        from verify.pipeline.recalling import with_fruitless

        earlier = self.of(claim, Effort.STANDARD)
        if result is None or claim.statement.has_order or (earlier and effort is Effort.QUICK):
            return earlier
        found = worth_storing(result, effort, claim.statement.is_general)
        return with_fruitless(claim, found) if found else earlier

    def _read(self, path: Path) -> dict[str, Stored]:
        if path not in self._files:
            try:
                self._files[path] = msgspec.json.decode(path.read_bytes(), type=dict[str, Stored])
            except (OSError, msgspec.MsgspecError, UnicodeError, RecursionError):
                self._files[path] = {}
        return self._files[path]


def _path(claim: Claim) -> Path:
    file = Path(claim.file)
    return file.parent / "certificates" / f"{file.stem}.json"
