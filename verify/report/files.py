"""Results as JSON, and files that are written whole or not at all."""

from __future__ import annotations

import errno
import hashlib
import json
import math
import os
import platform
import secrets
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from verify.claims.result import FORMAT, ClaimResult, Effort, PaperSummary, Results
from verify.decoding import as_saved
from verify.errors import InputError
from verify.report.signals import deferred

RESULTS_NAME = "results.json"
PAGE_NAME = "index.html"
AUDIT_NAME = "audit.json"
_DISTRIBUTIONS = ("verify-bounds", "sympy", "python-flint", "z3-solver", "numpy", "scipy", "numba")


def version_of(distribution: str) -> str:
    from importlib import metadata

    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "unknown"


def versions() -> dict[str, str]:
    """The versions of everything that a verdict depends on."""
    return {"python": platform.python_version()} | {n: version_of(n) for n in _DISTRIBUTIONS}


def wrap(
    claims: Sequence[ClaimResult],
    *,
    seed: int = 0,
    effort: Effort = Effort.STANDARD,
    error_budget: float = 1e-6,
    papers: Sequence[PaperSummary] = (),
    unfinished: Sequence[str] = (),
    seconds: float | None = None,
) -> Results:
    """A whole run made of these claims."""
    return Results(
        seed=seed,
        effort=effort,
        error_budget=error_budget,
        versions=versions(),
        papers=list(papers),
        claims=list(claims),
        unfinished=list(unfinished),
        seconds=sum(claim.seconds for claim in claims) if seconds is None else seconds,
    )


def to_json(document: object, *, ascii_only: bool = False) -> str:
    """Strict JSON, in which a float that is not finite is a string. `Results` get a checksum."""
    content = with_checksum(document) if isinstance(document, Results) else plain(document)
    return as_text(content, ascii_only=ascii_only)


def with_checksum(results: Results) -> dict[str, Any]:
    content: dict[str, Any] = plain(results)
    return {"format": results.format, "checksum": checksum(content)} | content


def as_text(content: object, *, ascii_only: bool = False) -> str:
    """For what is `plain` already."""
    compact = json.dumps(content, ensure_ascii=ascii_only, allow_nan=False)
    return msgspec.json.format(compact, indent=1) + "\n"


def plain(document: object) -> Any:
    """`document` as the dicts, lists, strings and finite numbers that JSON can hold."""
    return _finite(msgspec.to_builtins(document, enc_hook=_foreign, str_keys=True))


def checksum(content: Mapping[str, Any]) -> str:
    """A digest of all but the durations, so that equal results have equal checksums.

    It shows an accidental change. Anyone can compute it again, so it is no signature.
    """
    kept = _without_durations({key: value for key, value in content.items() if key != "checksum"})
    canonical = json.dumps(kept, sort_keys=True, separators=(",", ":"))
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()


def read_results(path: Path, *, accept_changed: bool = False) -> Results:
    """The results in a file, or in a report's folder."""
    if path.is_dir():
        path /= RESULTS_NAME
    return _last_read(read_text(path), str(path), accept_changed)


@lru_cache(maxsize=1)
def _last_read(text: str, name: str, accept_changed: bool) -> Results:
    """A resumed run reads its report at the start, and again to merge with it."""
    return from_json(text, name, accept_changed=accept_changed)


def read_text(path: Path) -> str:
    """In whichever encoding the file has been saved, and with no character of its text lost."""
    try:
        return as_saved(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def from_json(
    text: str | bytes, name: str = "The file", *, accept_changed: bool = False
) -> Results:
    content = read_document(text, name, accept_changed=accept_changed)
    try:
        # Not strict, so that "inf" is read as a float where a float is due.
        return msgspec.convert(content, Results, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{name} does not follow format {content['format']}: {error}.") from None


def is_audit(content: Mapping[str, Any]) -> bool:
    return "epsilon_lower" in content and "counts" in content


def read_document(text: str | bytes, name: str, *, accept_changed: bool = False) -> dict[str, Any]:
    """The content of a `results.json` or an `audit.json`, if its format and checksum are right."""
    try:
        content = msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            f"{name} is truncated, or is not JSON ({error}). Get a whole copy, or run again."
        ) from None
    found = content.get("format") if isinstance(content, dict) else None
    if type(found) is not int or found < 1:
        raise InputError(f"{name} has no format number, so it is not a {RESULTS_NAME} of verify.")
    if found > FORMAT:
        raise InputError(
            f"{name} has format {found}, which is newer than this version of verify reads "
            f"(format {FORMAT}). Upgrade verify-bounds."
        )
    # The audits of release 0.1.0 have neither key.
    accept_changed |= is_audit(content) and not content.keys() & {"checksum", "definition"}
    if not accept_changed and "checksum" not in content:
        raise InputError(
            f"{name} has no checksum: it was changed, or is not the {RESULTS_NAME} of a run."
        )
    if not accept_changed and content.get("checksum") != checksum(content):
        raise InputError(
            f"{name} was changed after it was written: its checksum does not match its content. "
            "Get the original, or run again."
        )
    return dict(content)


def ensure_report_writable(folder: Path) -> None:
    """Fail now, and not after the run, if the report could not be written."""
    ensure_writable(folder / RESULTS_NAME, folder / PAGE_NAME)


def ensure_writable(*paths: Path) -> None:
    for path in paths:
        with _explained(path):
            # No folder is made: a refused run should leave none, and another run may be using it.
            target = path.resolve()
            nearest = next(filter(Path.exists, target.parents), target.parent)
            _stage(target if nearest == target.parent else nearest / ".probe", "\n").unlink()


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Replace these files. None is touched until all have been written in full beside them."""
    staged: dict[Path, Path] = {}
    try:
        for path, text in contents.items():
            with _explained(path):
                staged[path] = _stage(path, text)
        with deferred(signal.SIGINT):
            for path, draft in staged.items():
                with _explained(path):
                    draft.replace(path.resolve())
    finally:
        for draft in staged.values():
            draft.unlink(missing_ok=True)


def make_folder(folder: Path) -> None:
    with _explained(folder):
        _make_folder(folder.resolve())


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR)) from None


def _stage(path: Path, text: str | bytes) -> Path:
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise OSError(errno.EISDIR, "it exists and is not a regular file")
    _make_folder(path.parent)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(text if isinstance(text, bytes) else text.encode(errors="replace"))
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    return draft


def write_error(path: Path, error: OSError) -> InputError:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    fix = "Free some space, or choose another place" if full else "Choose another place"
    return InputError(f"Cannot write {path}: {error.strerror}. {fix}. Earlier files are intact.")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise write_error(path, error) from None


def _foreign(value: Any) -> Any:
    """NumPy's values become Python's, and exact numbers and paths their text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _finite(value: Any) -> Any:
    if type(value) is str and value.isascii():  # Nearly every value, so it is asked first.
        return value
    if isinstance(value, dict):
        return {_finite(key): _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="replace").decode()  # Lone surrogates are not UTF-8.
    return value


def _without_durations(value: Any) -> Any:
    if type(value) is str:
        return value
    if isinstance(value, dict):
        return {
            key: _without_durations(item)
            for key, item in value.items()
            if not (key == "seconds" and isinstance(item, int | float))
        }
    if isinstance(value, list):
        return [_without_durations(item) for item in value]
    # Tools that reformat JSON write 1.0 as 1.
    return float(value) if type(value) is int and abs(value) < 2**53 else value
