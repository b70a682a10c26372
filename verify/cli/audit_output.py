"""An audit's result on the terminal, and as JSON, a page and JUnit XML."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verify.claims.evidence import Evidence
from verify.claims.result import ClaimResult, Verdict, Wording
from verify.cli.output import print_json
from verify.errors import InputError
from verify.privacy.auditor.record import to_record
from verify.privacy.auditor.result import AuditResult, facts, headline
from verify.report import files
from verify.report.console import say


@dataclass(frozen=True)
class Summary:
    """Plain data, since it comes back from the process that ran the user's code."""

    subject: str
    verdict: Verdict
    headline: str
    facts: list[tuple[str, str]]
    text: str
    evidence: list[Evidence]
    record: dict[str, Any]


def summarise(subject: str, found: AuditResult) -> Summary:
    record = files.plain(to_record(subject, found))
    record["checksum"] = files.checksum(record)
    text = str(found).partition("\n")[2]
    return Summary(
        subject, found.verdict, headline(found), facts(found), text, found.evidence, record
    )


def check_destinations(out: Path | None, junit: Path | None, read: Sequence[Path]) -> None:
    written = [*(_paths(out) if out else ()), *filter(None, [junit])]
    for path in written:
        if sum(path.resolve() == other.resolve() for other in (*read, *written)) > 1:
            raise InputError(f"The results would replace {path}. Change --out or --junit.")
    files.ensure_writable(*written)


def present(summary: Summary, out: Path | None, junit: Path | None, *, as_json: bool) -> None:
    contents: dict[Path, str] = {}
    if out is not None:
        record, page = _paths(out)
        contents |= {record: files.to_json(summary.record), page: _page(summary)}
    if junit is not None:
        contents[junit] = _junit(summary)
    files.write_files(contents)
    if as_json:
        print_json(summary.record)
        return
    from verify.report.terminal import STYLES

    verdict = summary.verdict
    say((verdict.value, STYLES[verdict]), f"  {summary.subject} at {summary.headline}")
    for line in summary.text.splitlines():
        say(line)
    if out is not None:
        say(f"  {'page':<9}{_paths(out)[1]}")


def _paths(folder: Path) -> tuple[Path, Path]:
    return folder / files.AUDIT_NAME, (folder / files.AUDIT_NAME).with_suffix(".html")


def _page(summary: Summary) -> str:
    from verify.report.html.page import render_audit
    from verify.report.stamp import stamped

    figures = summary.evidence[0].figures
    page = render_audit(summary.subject, summary.verdict, summary.headline, summary.facts, figures)
    return stamped(page, files.checksum(files.plain(summary.record)))


def _junit(summary: Summary) -> str:
    from verify.report.junit import to_junit

    record = summary.record
    claim = ClaimResult(
        summary.subject,
        summary.verdict,
        record["claims"][0]["witness"],
        summary.evidence,
        scope=f"{summary.headline}. {record['reason']}",
        reason=record["reason"],
        wording=Wording(
            f"loss() <= {record['claimed']!r}", quantities={"loss()": summary.headline}
        ),
        paper="audit",
        error_budget=record["error_budget"],
        seconds=record["seconds"],
    )
    return to_junit(files.wrap([claim], seed=record["seed"], error_budget=record["error_budget"]))
