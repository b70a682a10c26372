"""The labels of a LaTeX source, set against a paper's claims."""

from __future__ import annotations

from pathlib import Path

from verify.claims.paper import Paper
from verify.claims.result import PaperSummary
from verify.errors import InputError
from verify.latex.draft import UNLABELLED
from verify.latex.labelled import label_of, nearest_label


def summarise(paper: Paper) -> PaperSummary:
    try:
        document = paper.source.document if paper.source else None
    except InputError as error:
        raise InputError(f"{Path(paper.file).name}:{paper.line}: {error}") from None
    theorems = {
        claim.id: claim.notes.theorem
        for claim in paper.claims
        if claim.notes.theorem and claim.notes.consequence != "misreading"
    }
    if document is None:
        return PaperSummary(paper.title, paper.citation, paper.note, theorems=theorems)
    covered, warnings = set(), list(document.warnings)
    for claim in paper.claims:
        if label := label_of(claim.id, document.labels):
            covered.add(label)
        elif not claim.id.startswith(UNLABELLED):
            hint = nearest_label(claim.id, document)
            warnings.append(f"The id {claim.id} matches no label in {document.main.name}.{hint}")
    unclaimed = [
        result.label or f"an unlabelled {result.name} at {result.place}"
        for result in document.results
        if covered.isdisjoint(result.inner_labels)
    ]
    return PaperSummary(paper.title, paper.citation, paper.note, unclaimed, warnings, theorems)
