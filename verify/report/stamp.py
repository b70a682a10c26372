"""Telling whether a page belongs to a `results.json`."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from html import unescape
from pathlib import Path

from verify.claims.result import Results
from verify.decoding import plain_text
from verify.report.console import one_line
from verify.report.files import RESULTS_NAME, read_text

_STAMP = re.compile(r"<!-- results (\S+) page (\S+) -->\n?\Z")
_TITLE = re.compile("<title>(Verification report|Interrupted run)")
_ROW = re.compile(r'<tr data-verdict="(\w+)" data-words="([^"]*)"><td><a [^>]*>([^<]*)</a>')


@dataclass(frozen=True)
class PageCheck:
    """Why a page is not that of its results, or else what of it had to be taken on trust."""

    failure: str = ""
    trusted: str = ""


def stamped(page: str, checksum: str) -> str:
    """The page with a last line that holds the checksums of the results and of the page itself."""
    page = page.rstrip("\n") + "\n"
    return f"{page}<!-- results {checksum} page {_digest(page)} -->\n"


def maker_mark() -> str:
    """A comment that changes with the code and the templates that draw the page."""
    here, total = Path(__file__).parent, hashlib.sha256()
    for path in sorted(here.rglob("*")):
        if path.suffix in (".py", ".html", ".css", ".js"):
            total.update(path.read_bytes().replace(b"\r", b""))
    return f"<!-- drawn by {total.hexdigest()[:16]} -->"


def still_current(path: Path, checksum: str) -> str | None:
    """The page that is there, if drawing the results of this checksum again would give the same."""
    try:
        page = path.read_bytes().decode()
    except (OSError, UnicodeError):
        return None
    body = _STAMP.sub("", page)
    is_same = body.endswith(maker_mark() + "\n") and stamped(body, checksum) == page
    return page if is_same else None


def check_page(
    path: Path, results: Results | None, stored_checksum: str, *, is_due: bool
) -> PageCheck:
    """A page may be missing. Unless it `is_due` to be a report, it may also be something else.

    An audit's page has no `results`, and always a stamp.
    """
    if not path.exists():
        return PageCheck()
    page = plain_text(read_text(path))
    stamp = _STAMP.search(page)
    if not (is_due or stamp or _TITLE.search(page)):
        return PageCheck()
    if stamp is None and results and _shows(page, results):
        return PageCheck(trusted=f"{path.name}, which has no stamp, beyond its list of verdicts")
    if stamp is None:
        cause = "it shows other claims, verdicts or settings"
    elif stamp[1] != stored_checksum:
        cause = "it was made from other results"
    elif stamp[2] != _digest(page[: stamp.start()]):
        cause = "it was changed after it was written"
    else:
        return PageCheck()
    name = RESULTS_NAME if results else path.with_suffix(".json").name
    return PageCheck(
        f"{path} does not belong to its {name}: {cause}. Get the original, or run again."
    )


def _shows(page: str, results: Results) -> bool:
    """For the pages of release 0.1.0, which has no stamps."""
    if results.unfinished:
        listed = re.findall(r"^(?:<pre>)?(\S+) +(\w+)  ", unescape(page), re.MULTILINE)
        return listed == [(claim.id, claim.verdict) for claim in results.claims]
    rows = [(verdict, _words(words), _words(id)) for verdict, words, id in _ROW.findall(page)]
    due = [
        (str(claim.verdict), one_line(f"{claim.wording.statement} {claim.notes.where}"), claim.id)
        for claim in results.claims
    ]
    return rows == due and f"Seed {results.seed}, {results.effort} effort" in page


def _words(markup: str) -> str:
    return one_line(unescape(markup))


def _digest(page: str) -> str:
    """The same whichever line ends a checkout has given the file."""
    return "sha256:" + hashlib.sha256(plain_text(page).encode(errors="replace")).hexdigest()
