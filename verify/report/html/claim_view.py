"""What the page shows of one claim."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from operator import eq

from markupsafe import Markup

from verify.claims.evidence import Evidence, Measurement, Method, Outcome, Step
from verify.claims.result import ClaimResult, Verdict
from verify.claims.wording import as_stored, as_written, vocabulary_of
from verify.errors import StatementError
from verify.language import shelf
from verify.language.builder import Vocabulary
from verify.language.parser import Statement, parse_formula
from verify.report.html.comparison import Comparison, is_bare
from verify.report.html.comparison_plots import plots_of
from verify.report.html.hypotheses import hypotheses
from verify.report.html.inline import inline
from verify.report.html.markup import element
from verify.report.html.mathml import typeset, typeset_text
from verify.report.html.plot import draw_together
from verify.terms import tree
from verify.terms.sequent import Domain


@dataclass(frozen=True)
class ClaimView:
    claim: ClaimResult

    @cached_property
    def written(self) -> Statement:
        """Empty if this version cannot read what an earlier one stored."""
        with suppress(StatementError):
            return as_written(self.claim.wording)
        return Statement((), Domain())

    @property
    def statement(self) -> Markup:
        text = self.claim.wording.statement
        if self.written.is_general and not self.written.has_order:
            return typeset(self.written.assertion.formula, large=True)
        return (
            typeset(self._parsed(text), large=True) if self.written.parts else element("code", text)
        )

    @cached_property
    def definitions(self) -> list[Markup]:
        found = []
        for definition in self.written.definitions:
            head, _, body = definition.source.text.partition("=")
            found.append(self.formula(f"{head} == {body}", large=True))
        return found

    @property
    def evidence(self) -> list[Evidence]:
        return sorted(self.claim.evidence, key=lambda one: one.outcome is not Outcome.PROOF)

    @property
    def hypotheses(self) -> list[Markup]:
        return hypotheses(self.claim.variables, self.claim.wording.given, self.written)

    @property
    def hints(self) -> list[tuple[str, Markup]]:
        """Each as the claim that it names, if it names one, and the rest."""
        wording, found = self.claim.wording, []
        for hint in wording.by:
            name = max(filter(hint.startswith, wording.lemmas), key=len, default="")
            if name and re.match(r"$|\s+with\b", rest := hint[len(name) :]):
                found.append((name, inline(rest) if rest else Markup()))
            elif entry := shelf.entries().get((words := hint.partition(" "))[0]):
                found.append(("", Markup("{} {}").format(entry["title"], inline(words[2]))))
            else:
                found.append(("", inline(hint)))
        return found

    @property
    def witnessed(self) -> Evidence | None:
        found = [one for one in self.claim.evidence if one.witness]
        exact_first = sorted(found, key=lambda one: one.method is Method.SIMULATION)
        return exact_first[0] if found and self.claim.verdict is Verdict.REFUTED else None

    @cached_property
    def comparisons(self) -> dict[int, Comparison]:
        """By the part of the statement."""
        found: dict[int, Comparison] = {}
        named = any(one.measurements and not one.probed for one in self.claim.evidence)
        for evidence in self.claim.evidence:
            is_shown = evidence.measurements and (
                not (named and evidence.probed) or evidence.witness
            )
            if is_shown and (relation := _relation(self._stored, evidence.part)):
                written = _relation(self.written, evidence.part) or relation
                link = evidence.part + 1 if len(self._stored.parts) > 1 else None
                found.setdefault(evidence.part, Comparison(relation, written, link)).add(evidence)
        return {part: found[part] for part in sorted(found) if found[part].rows}

    def shared_steps(self, evidence: Evidence) -> tuple[int, int]:
        """How many of its first steps an earlier part's proof has too, and which part that is."""
        earlier = [one for one in self.evidence if one.part < evidence.part]
        lengths = [(_common(one.steps, evidence.steps), one.part) for one in earlier]
        count, part = max(lengths, key=lambda pair: pair[0], default=(0, 0))
        return (count, part) if count > 2 else (0, 0)

    def untabled(self, evidence: Evidence) -> list[Measurement]:
        """The instances of a general statement that no table of values shows."""
        is_tabled = evidence.part in self.comparisons
        listed = evidence.measurements if self.written.is_general else []
        return [one for one in listed if is_bare(one) or not is_tabled]

    @property
    def plots(self) -> list[Markup]:
        own = [figure for evidence in self.claim.evidence for figure in evidence.figures]
        figures = draw_together([*self.claim.figures, *own])
        adding = [one for one in self.comparisons.values() if not figures or one.adds_to_figures]
        return figures + [plot for comparison in adding for plot in plots_of(comparison)]

    @cached_property
    def _stored(self) -> Statement:
        """With its definitions expanded, since one may hide which side is measured."""
        if self.written.definitions:
            with suppress(StatementError):
                return as_stored(self.claim.wording)
        return self.written

    def formula(self, text: str, large: bool = False) -> Markup:
        return typeset_text(text, self._vocabulary, large)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.claim.wording, self.written.definitions)

    def _parsed(self, formula: str) -> tree.Node:
        return parse_formula(formula, self._vocabulary, self.written.domain.laws)


def _relation(statement: Statement, part: int) -> tree.Relation | None:
    """The comparison that a part makes, under whatever quantifiers and premises."""
    formula = statement.parts[part] if part < len(statement.parts) else None
    while isinstance(formula, tree.Quantifier | tree.Implication):
        formula = formula.body if isinstance(formula, tree.Quantifier) else formula.conclusion
    return formula if isinstance(formula, tree.Relation) else None


def _common(first: list[Step], second: list[Step]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def library_lemmas(claims: Iterable[ClaimResult]) -> list[str]:
    """The titles of those that their certificates use."""
    names = _library_names([one.certificate for claim in claims for one in claim.evidence])
    return [shelf.entries().get(name, {}).get("title", name) for name in dict.fromkeys(names)]


def _library_names(data: object) -> Iterator[str]:
    if isinstance(data, dict):
        if isinstance(name := data.get("library"), str):
            yield name
        data = list(data.values())
    for item in data if isinstance(data, list) else ():
        yield from _library_names(item)
