"""Results as lines of text: one line for a claim, a run's summary, and a claim in full."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

from verify.claims.bounds import shown, shown_apart
from verify.claims.evidence import UNBOUNDED, Bounds, Evidence, Measurement, Step
from verify.claims.instances import describe
from verify.claims.result import ClaimResult, Link, PaperSummary, Results, Verdict
from verify.claims.verdict import is_asymptotic
from verify.language.instances import CHANCES
from verify.report.console import Part, one_line, printable, say, unstyled
from verify.report.places import failures
from verify.report.standing import Standing, is_failed_reading, remark, standing
from verify.report.theorems import NumberedResult, numbered_results
from verify.report.witness_tables import witness_text

Line: TypeAlias = list[Part]

STYLES = {
    Verdict.PROVED: "bold green",
    Verdict.SUPPORTED: "green",
    Verdict.REFUTED: "bold red",
    Verdict.UNDECIDED: "yellow",
    Verdict.ERROR: "bold magenta",
}
_LABEL_WIDTH = 13
_WIDEST_LINE = 110


def print_lines(lines: list[Line]) -> None:
    for line in lines:
        say(*line)


def as_text(lines: list[Line]) -> str:
    return "\n".join(map(unstyled, lines))


def claim_in_brief(claim: ClaimResult, id_width: int = 0, *, resumed: bool = False) -> list[Line]:
    """The id, verdict, scope and time, with more below only if the claim needs attention."""
    reading = "a reading, not the paper's" * is_failed_reading(claim)
    notes = [note for note in (reading, remark(claim), *claim.flags, "resumed" * resumed) if note]
    scope = one_line(claim.scope) + (f" ({', '.join(notes)})" if notes else "")
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDEST_LINE
    scope_width = max(0, min(columns, _WIDEST_LINE) - max(id_width, len(claim.id)) - 23)
    verdict = f"{claim.verdict}, " if claim.is_conditional else f"{claim.verdict:<11}"
    lines: list[Line] = [
        [
            one_line(claim.id).ljust(id_width) + "  ",
            (verdict, STYLES[claim.verdict]),
            f"{scope.ljust(scope_width + 11 - len(verdict))}  ",
            (f"{claim.seconds:5.1f} s", "dim"),
        ]
    ]
    details = [f"warning: {warning}" for warning in claim.warnings]
    if standing(claim) != Standing.AS_EXPECTED and not claim.unfilled:
        details.insert(0, claim.reason)
        if claim.witness:
            details.insert(1, f"witness: {describe(claim.witness)}")
    if claim.typed or standing(claim) != Standing.AS_EXPECTED:
        lines += [["    link ", *_link(number, link)] for number, link in enumerate(claim.links, 1)]
    return lines + [[line] for detail in details for line in _wrapped(detail, "    ", "    ")]


def paper_warnings(papers: Sequence[PaperSummary]) -> list[Line]:
    warnings = [warning for paper in papers for warning in paper.warnings]
    return [line for warning in warnings for line in _field("", f"warning: {warning}")]


def paper_notices(papers: Sequence[PaperSummary]) -> list[Line]:
    gaps = [f"No claim yet in {p.title}: {', '.join(p.unclaimed)}" for p in papers if p.unclaimed]
    return paper_warnings(papers) + [line for gap in gaps for line in _field("", gap)]


def summary(results: Results) -> list[Line]:
    lines: list[Line] = []
    readings = {claim.id for claim in results.claims if is_failed_reading(claim)}
    numbered = numbered_results(results)
    tabled = {result.paper for result in numbered}
    for claim in results.claims:
        steps = [id for id in claim.rests_on_refuted if id not in readings]
        is_settled = claim.verdict in (Verdict.PROVED, Verdict.REFUTED) or claim.notes.theorem
        if steps and not (is_settled and claim.paper in tabled):
            lines += _field("", f"{claim.id} rests on a refuted step: {', '.join(steps)}")
    lines += paper_notices(results.papers)
    lines += [[failure] for claim in results.claims for failure in failures(claim)]
    lines += [[]] * bool(lines and numbered) + _theorems(numbered)

    counted = [claim for claim in results.claims if claim.id not in readings]
    counts = Counter(claim.verdict for claim in counted)
    expected = Counter(c.verdict for c in counted if c.verdict == c.notes.expect)
    total = len(results.claims)
    tally: Line = [(f"{total} claim{'' if total == 1 else 's'} in {results.seconds:.1f} s", "bold")]
    for place, verdict in enumerate(verdict for verdict in Verdict if counts[verdict]):
        tally += [", " if place else ": ", (f"{counts[verdict]} {verdict}", STYLES[verdict])]
        if expected[verdict]:
            some = "" if expected[verdict] == counts[verdict] else f"{expected[verdict]} "
            tally.append(f" ({some}as expected)")
    if readings:
        words = "reading that fails" if len(readings) == 1 else "readings that fail"
        tally += [", " if counted else ": ", f"{len(readings)} {words}"]
    lines = [*([[], *lines] if lines else []), [], tally]
    if surprises := [c.id for c in results.claims if standing(c) != Standing.AS_EXPECTED]:
        lines += _field("", f"To look at: {', '.join(surprises)}")
    return lines


def _theorems(numbered: Sequence[NumberedResult]) -> list[Line]:
    """A line for each, and below it the false steps of its printed proof and its open links."""
    verdicts = ["; ".join(label.words for label in one.labels) for one in numbered]
    name_width = max((len(one_line(one.name)) for one in numbered), default=0) + 2
    width, lines, paper = max(map(len, verdicts), default=0), list[Line](), None
    for result, verdict in zip(numbered, verdicts, strict=True):
        if result.paper != paper:
            lines.append([(one_line(paper := result.paper), "bold")])
        printed = result.printed_label
        remarks = [f"printed proof: {printed.words}"] if printed else []
        remarks += ["wording reconstructed"] * result.is_reconstructed
        lines.append(
            [
                "  " + one_line(result.name).ljust(name_width),
                (verdict, STYLES[result.labels[0].verdict]),
                (" " * (width + 2 - len(verdict)) + "; ".join(remarks)).rstrip(),
            ]
        )
        margin = " " * (name_width + 4)
        for words, ids in (
            ("false", [one.id for one in result.false_steps]),
            ("a step fails under", result.flawed_results),
            ("open", [one.id for one in result.open_links]),
            ("not run", result.unchecked),
        ):
            text = f"{words}: {', '.join(ids)}"
            lines += [[(line, "dim")] for line in _wrapped(text, margin, margin + "  ") if ids]
    return lines


def claim_in_full(claim: ClaimResult, *, steps: bool = True) -> list[Line]:
    notes, wording = claim.notes, claim.wording
    tight, typed = claim.tightening, claim.typed
    fields: list[tuple[str, str | None]] = [
        ("Paper", ", ".join(part for part in (claim.paper, notes.where) if part)),
        ("States", notes.theorem),
        ("LaTeX", f"{typed.source}\n{typed.latex}".strip() if typed else ""),
        ("Statement", wording.statement),
        ("Given", wording.given),
        ("Where", "\n".join(wording.definitions)),
        ("Quantities", "\n".join(f"{k}: {v}" if v else k for k, v in wording.quantities.items())),
        ("Variables", "\n".join(f"{name}: {span}" for name, span in claim.variables.items())),
        ("Convention", claim.convention),
        ("Set", describe(claim.pinned)),
        ("Cited from", wording.cited),
        ("By", "\n".join(wording.by)),
        ("Uses", ", ".join(notes.uses)),
        ("Note", notes.note),
    ]
    findings: list[tuple[str, str | None]] = [
        ("Reason", "" if claim.reason in (one.summary for one in claim.evidence) else claim.reason),
        ("Witness", witness_text(claim)),
        ("Assumes", ", ".join(claim.assumes)),
        ("Follows from", ", ".join(claim.follows_from)),
        ("Finding", notes.finding if claim.verdict == notes.expect else ""),
        ("Mended by", notes.mended_by),
        ("Counts as", "a reading that fails, not the paper's error" * is_failed_reading(claim)),
        ("Caveat", notes.caveat),
        ("Rests on", ", ".join(f"{step} (refuted)" for step in claim.rests_on_refuted)),
        ("Trusts", ", ".join(claim.trusts)),
        ("Flags", ", ".join(claim.flags)),
        ("Slack", claim.slack and _number(claim.slack)),
        ("Too tight", f"{tight.statement}, at {describe(tight.point)}" if tight else ""),
        ("Not checked", "\n".join(claim.not_checked)),
        ("Warning", "\n".join(claim.warnings)),
        ("Source", claim.source),
    ]
    title = f"  {one_line(notes.title)}" if notes.title else ""
    lines: list[Line] = [[(one_line(claim.id), "bold"), title]]
    lines += [line for label, text in fields if text for line in _field(label, text)]
    for evidence in claim.evidence:
        lines += [[], *_evidence(evidence, steps=steps)]
    scope = ", ".join(part for part in (one_line(claim.scope), remark(claim)) if part)
    verdict = (str(claim.verdict), STYLES[claim.verdict])
    gap = ", " if claim.is_conditional else "  "
    lines += [[], [("Verdict".ljust(_LABEL_WIDTH), "dim"), verdict, gap + scope]]
    for number, link in enumerate(claim.links, 1):
        lines.append([("Links".ljust(_LABEL_WIDTH) if number == 1 else " " * _LABEL_WIDTH, "dim")])
        lines[-1] += _link(number, link)
    lines += [line for label, text in findings if text for line in _field(label, text)]
    if claim.replay:  # Not wrapped, so that it can be copied.
        lines.append([("Replay".ljust(_LABEL_WIDTH), "dim"), claim.replay])
    return lines


def _link(number: int, link: Link) -> Line:
    verdict = (f"{link.verdict:<9}", STYLES[link.verdict])
    return [f"{number}  ", verdict, f"  {one_line(link.statement)}"]


def _evidence(evidence: Evidence, *, steps: bool) -> list[Line]:
    route = f" (by {evidence.route})" if evidence.route else ""
    lines = _field(evidence.method, f"{evidence.outcome}{route}: {evidence.summary}")
    margin = " " * _LABEL_WIDTH
    details = [_step(step) for step in evidence.steps] if steps else []
    details += [(0, _measurement(measurement)) for measurement in evidence.measurements]
    if (witness := evidence.witness) and witness.left and witness.right:
        sides = _sides(witness.left, witness.right)
        point = "" if CHANCES in witness.point else describe(witness.point)  # It has a table.
        if not evidence.measurements:
            details.append((0, f"{point or 'values'}: {sides}"))
    for depth, text in details:
        indent = margin + "  " * depth
        lines += [[line] for line in _wrapped(text, f"{indent}- ", f"{indent}  ")]
    return lines


def _step(step: Step) -> tuple[int, str]:
    return step.depth, "\n".join(part for part in (step.text, step.formula) if part)


def _measurement(measured: Measurement) -> str:
    has_sides = measured.values or measured.estimates or measured.left != UNBOUNDED
    parts = [_sides(measured.left, measured.right)] if has_sides else []
    if draws := sum(estimate.draws for estimate in measured.estimates):
        parts.append(f"{draws:,} draws")
    if is_asymptotic(measured):
        parts.append("asymptotic")
    if measured.resolution:
        parts.append(f"would see a violation of {_number(measured.resolution)}")
    parts += ["tight"] * measured.tight + ["vacuous"] * measured.vacuous
    place = f" at {describe(measured.at)}" if measured.at else ""
    return f"{measured.outcome}{place}" + f": {', '.join(parts)}" * bool(parts)


def _sides(left: Bounds, right: Bounds) -> str:
    return "left {}, right {}".format(*shown_apart(left, right))


def _number(text: str) -> str:
    return shown(Bounds(text, text), digits=3)


def _field(label: str, text: str) -> list[Line]:
    width = _LABEL_WIDTH if label else 0
    first, *rest = _wrapped(text, " " * width, " " * (width or 2))
    lines: list[Line] = [[(label.ljust(width), "dim"), first[width:]]]
    lines += [[line] for line in rest]
    return lines


def _wrapped(text: str, first: str, later: str) -> list[str]:
    """Indent every line, so that none can pass for a verdict. Only a terminal gets wrapping."""
    lines: list[str] = []
    for paragraph in printable(text).split("\n"):
        indent = later if lines else first
        if sys.stdout.isatty() and paragraph.strip():
            lines += textwrap.wrap(
                paragraph,
                max(shutil.get_terminal_size().columns, len(later) + 20),
                initial_indent=indent,
                subsequent_indent=later,
                break_long_words=False,
                break_on_hyphens=False,
            )
        else:
            lines.append(indent + paragraph)
    return lines
