"""Putting a run into a report's folder, without destroying what the run did not redo."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from verify.claims.result import Results
from verify.errors import InputError
from verify.report.files import (
    PAGE_NAME,
    RESULTS_NAME,
    as_text,
    read_results,
    with_checksum,
    write_files,
)
from verify.report.interim import render_interim
from verify.report.lock import locked
from verify.report.merging import Inventory, Merged, merge
from verify.report.stamp import maker_mark, stamped, still_current

PREVIOUS_NAMES = {RESULTS_NAME: "results.previous.json", PAGE_NAME: "index.previous.html"}
_MOST_LISTED = 8


def update_report(folder: Path, run: Results, inventory: Inventory) -> list[str]:
    """Write `results.json` and `index.html`, and say what became of the report that was there."""
    with locked(folder):
        merged, why_replaced = _merged(folder, run, inventory)
        contents: dict[Path, str | bytes] = {}
        notices = list(_notices(merged, run))
        if why_replaced:
            contents |= _previous_files(folder)
            copy = folder / PREVIOUS_NAMES[RESULTS_NAME]
            page = PREVIOUS_NAMES[PAGE_NAME]
            with_page = f", with {page}" if folder / page in contents else ""
            notices.append(f"{why_replaced} The previous report is kept as {copy}{with_page}.")
        document = with_checksum(merged.results)
        contents[folder / RESULTS_NAME] = as_text(document)
        contents[folder / PAGE_NAME] = _page(folder / PAGE_NAME, merged, document["checksum"])
        write_files(contents)
        if why_replaced and not with_page:  # It is the page of a report before that one.
            (folder / page).unlink(missing_ok=True)
    return notices


def _merged(folder: Path, run: Results, inventory: Inventory) -> tuple[Merged, str]:
    """What the folder is to hold, and why its report must be kept aside, if it must."""
    alone = Merged(run, [], [])
    if not (folder / RESULTS_NAME).exists():
        return alone, ""
    try:
        stored = read_results(folder)
    except InputError:
        # To merge an edited file would be to vouch for it with a fresh checksum.
        return alone, f"The {RESULTS_NAME} there was changed, or is not one that this verify reads."
    merged = merge(stored, run, inventory)
    if merged is None:
        return alone, "This run replaces a report of other claims."
    if merged.lost:
        return merged, f"The report no longer has the earlier result of {_listed(merged.lost)}."
    return merged, ""


def _previous_files(folder: Path) -> dict[Path, bytes]:
    try:
        return {
            folder / previous: (folder / name).read_bytes()
            for name, previous in PREVIOUS_NAMES.items()
            if (folder / name).exists()
        }
    except OSError as error:
        raise InputError(
            f"Cannot keep a copy of {error.filename}: {error.strerror}. "
            "Move it, or choose another folder with --out."
        ) from None


def _page(path: Path, merged: Merged, checksum: str) -> str:
    if merged.results.unfinished and not merged.kept:
        return stamped(render_interim(merged.results), checksum)
    if page := still_current(path, checksum):
        return page
    from verify.report.html import render

    return stamped(render(merged.results) + maker_mark(), checksum)


def _notices(merged: Merged, run: Results) -> Iterator[str]:
    results = merged.results
    if merged.kept:
        yield (
            f"The report keeps the earlier results of {len(merged.kept)} of its "
            f"{len(results.claims)} claims."
        )
    if results.outdated:
        yield f"Changed since last checked, and marked as outdated: {_listed(results.outdated)}."
    if results.error_budget != run.error_budget:
        yield f"With those kept, the report's error budget is {results.error_budget:.3g}."


def _listed(ids: Sequence[str]) -> str:
    more = len(ids) - _MOST_LISTED
    return ", ".join(ids[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
