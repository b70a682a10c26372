"""From results to the page. The templates escape everything that is not built here as markup."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from verify.claims.bounds import shown, shown_apart
from verify.claims.evidence import UNBOUNDED, Figure, Method, Outcome
from verify.claims.extent import counted
from verify.claims.instances import describe
from verify.claims.result import ClaimResult, PaperSummary, Results, Tightening, Verdict
from verify.report.html.claim_view import ClaimView, library_lemmas
from verify.report.html.findings import Group, errors_in, findings, sentences
from verify.report.html.inline import inline
from verify.report.html.links import Links, badge, place_of
from verify.report.html.markup import element, prose, text
from verify.report.html.outline import filed
from verify.report.html.packing import packed
from verify.report.html.plot import draw_together
from verify.report.reproduction import reproduction
from verify.report.standing import is_failed_reading, remark
from verify.report.theorems import (
    Label,
    NumberedResult,
    checked_steps,
    has_proof,
    label_of,
    numbered_results,
)
from verify.report.witness_tables import witness_shown

_MOST_STEPS = 120
_METHODS = {
    Method.SYMBOLIC: "Derivation",
    Method.CERTIFIED: "Prover",
    Method.EXACT: "Exact values",
    Method.SIMULATION: "Simulation",
}
_OUTCOMES = {
    Outcome.PROOF: ("proof", Verdict.PROVED),
    Outcome.HELD: ("held", Verdict.SUPPORTED),
    Outcome.VIOLATED: ("violated", Verdict.REFUTED),
    Outcome.CONSISTENT: ("consistent", Verdict.SUPPORTED),
    Outcome.INCONCLUSIVE: ("no decision", Verdict.UNDECIDED),
    Outcome.FAULT: ("fault", Verdict.ERROR),
}


@dataclass(frozen=True)
class _Chapter:
    """One paper. `roots` are the claims with steps that no result and no other claim rests on."""

    paper: PaperSummary
    results: list[NumberedResult]
    filed: dict[str | None, list[ClaimResult]]
    roots: list[ClaimResult]
    errors: Counter[str]
    doubted: int
    readings: int


def render(results: Results) -> str:
    claims, numbered = results.claims, numbered_results(results)
    known, groups = {paper.title: paper for paper in results.papers}, findings(claims)
    chapters = [
        _chapter(known.get(title) or PaperSummary(title), claims, numbered, groups)
        for title in dict.fromkeys(claim.paper for claim in claims)
    ]
    homes = {
        claim.id: name or ""
        for chapter in chapters
        for name, own in chapter.filed.items()
        for claim in own
    }
    page = _templates().get_template("page.html").render(
        results=results,
        chapters=chapters,
        homes=homes,
        kinds={claim.id: group for group in groups for claim in group.claims},
        cited={one.paper.title: one.paper.citation or one.paper.title for one in chapters},
        links=Links({claim.id: claim for claim in claims}),
        counts=Counter(claim.verdict for claim in claims if not is_failed_reading(claim)),
        findings=groups,
        readings=list(filter(is_failed_reading, claims)),
    )  # fmt: skip
    return packed(page)


def prepare(claim: ClaimResult) -> None:
    """Reads its formulas ahead of `render`, which can then use that work."""
    _templates().get_template("claim.html")
    ClaimView(claim).written  # noqa: B018
    for step in (step for one in claim.evidence for step in one.steps[:_MOST_STEPS]):
        inline(step.formula or "")


def _chapter(
    paper: PaperSummary,
    claims: Sequence[ClaimResult],
    numbered: Sequence[NumberedResult],
    groups: Sequence[Group],
) -> _Chapter:
    own = [claim for claim in claims if claim.paper == paper.title]
    results = [result for result in numbered if result.paper == paper.title]
    placed, used = filed(own, results), {step for claim in claims for step in claim.steps}
    roots = [one for one in placed.get(None, ()) if one.steps and one.id not in used]
    doubted = sum(one in own for g in groups if g.kind == "transcription" for one in g.claims)
    readings = sum(map(is_failed_reading, own))
    return _Chapter(
        paper, results, placed, roots, errors_in(paper.title, groups), doubted, readings
    )


def render_claim(claim: ClaimResult) -> str:
    """For a notebook."""
    template = _templates().get_template("alone.html")
    return _framed(template.render(claim=claim, links=Links({})), 460)


def render_audit(
    subject: str,
    verdict: Verdict,
    claim: str,
    facts: Sequence[tuple[str, str]],
    figures: Sequence[Figure],
) -> str:
    """The page of `verify audit`. `facts` are labelled paragraphs."""
    template = _templates().get_template("audit.html")
    return template.render(
        subject=subject, verdict=verdict, claim=claim, facts=facts, figures=figures
    )


def render_embedded(results: Results) -> str:
    """For a notebook."""
    return _framed(render(results), 720)


def render_document(title: str, blocks: Sequence[Markup]) -> str:
    """Another command's page, in the report's style."""
    return _templates().get_template("document.html").render(title=title, blocks=blocks)


def _framed(page: str, height: int) -> str:
    """A frame keeps the page's styles out of the notebook, and the notebook's out of the page."""
    size = f"width:100%;height:{height}px;border:0;resize:vertical"
    return str(element("iframe", srcdoc=page, style=size, title="verify"))


def _amount(tightening: Tightening) -> str:
    if not tightening.relative:
        return tightening.amount
    share = float(tightening.amount)
    if share >= 10:
        return f"{share:.3g} times its size"
    return f"{100 * share:.12g}%" if share >= 1e-4 else f"{tightening.amount} of its size"


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: Mapping[str, Any] = {
        "shown": shown,
        "describe": describe,
        "amount": _amount,
        "prose": prose,
        "inline": inline,
    }
    environment.filters.update(filters)
    environment.globals.update(
        view=ClaimView, sentences=sentences, remark=remark, reproduction=reproduction,
        draw_together=draw_together, shown_apart=shown_apart, methods=_METHODS, outcomes=_OUTCOMES,
        verdicts=list(Verdict), unbounded=UNBOUNDED, witness_shown=witness_shown, badge=badge,
        Label=Label, label_of=label_of, place_of=place_of, checked_steps=checked_steps,
        counted=counted, is_failed_reading=is_failed_reading, library_lemmas=library_lemmas,
        most_steps=_MOST_STEPS,
    )  # fmt: skip
    environment.tests.update(has_proof=has_proof)
    return environment
