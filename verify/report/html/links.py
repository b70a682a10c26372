"""Claims as the paper names them: links, badges, and trees of what rests on what."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from verify.claims.result import ClaimResult
from verify.report.html.markup import element, lettered, prose, with_signs
from verify.report.standing import is_false
from verify.report.theorems import (
    Label,
    NumberedResult,
    checked_steps,
    has_proof,
    label_of,
    result_name,
    states_other,
)

_SECTIONS = (
    "top",
    "findings",
    "readings",
    "claims",
    "method",
    "search",
    "count",
    "filtered",
    "packed",
)
_DEEPEST = 12


@dataclass
class Links:
    claims: dict[str, ClaimResult]
    anchors: dict[object, str] = field(default_factory=dict)
    _taken: set[str] = field(default_factory=lambda: set(_SECTIONS))

    def __post_init__(self) -> None:
        for id in self.claims:
            self.anchor(id)

    def anchor(self, name: str, within: str | None = None) -> str:
        """That of a claim's id, or of a heading `within` a paper."""
        key = name if within is None else (within, name)
        if key not in self.anchors:
            anchor = re.sub(r"[^A-Za-z0-9.:_-]", "-", name) or "paper"
            while anchor in self._taken:
                anchor += "_"
            self._taken.add(anchor)
            self.anchors[key] = anchor
        return self.anchors[key]

    def by_id(self, id: str) -> Markup:
        if id not in self.claims:
            return element("code", id)
        return element("a", id, class_="id", href=f"#{self.anchor(id)}")

    def brief(self, id: str) -> Markup:
        """For the middle of a sentence."""
        if (claim := self.claims.get(id)) is None or not (claim.notes.theorem or claim.notes.title):
            return self.by_id(id)
        words = claim.notes.theorem or f"“{claim.notes.title}”"
        return element("a", prose(words), href=f"#{self.anchor(id)}")

    def full(self, id: str) -> Markup:
        """Its place in the paper, and its title."""
        if (claim := self.claims.get(id)) is None:
            return self.by_id(id)
        place = element("small", prose(where)) if (where := place_of(claim)) else Markup()
        title = element("a", prose(claim.notes.title or id), href=f"#{self.anchor(id)}")
        return Markup(" ").join(filter(None, (title, place)))

    def within(self, sentence: str, ids: Iterable[str], letters: bool = False) -> Markup:
        """With each of these ids, where it stands as a word, put as the paper names it.

        With `letters`, the names of Greek letters are symbols.
        """
        names = "|".join(map(re.escape, sorted(ids, key=len, reverse=True)))
        sentence = with_signs(sentence)
        pieces = (
            re.split(rf"(?<![^ ])({names})(?=[,.;:]?(?: |$))", sentence) if names else [sentence]
        )
        return Markup().join(
            self.brief(piece) if place % 2 else prose(lettered(piece) if letters else piece)
            for place, piece in enumerate(pieces)
        )

    def false_steps(self, claim: ClaimResult) -> tuple[list[str], list[str]]:
        """Those of its own proof, and then those in the proofs of the other results that it uses.

        Its own are in its printed proof, or its checked proof needs them. No reading is one.
        """
        name = result_name(claim.notes.theorem)
        own = self._false_below(claim, lambda step: not states_other(step, name))
        return own, [id for id in self._false_below(claim, lambda _: True) if id not in own]

    def _false_below(self, claim: ClaimResult, is_open: Callable[[ClaimResult], bool]) -> list[str]:
        reached = [*claim.notes.uses, *claim.follows_from]
        for id in reached:
            below = self.claims[id].notes.uses if id in self.claims else claim.rests_on_refuted
            if id not in self.claims or is_open(self.claims[id]):
                reached += [step for step in below if step not in reached]
        refuted = (id for id in claim.rests_on_refuted if id in reached)
        return [id for id in refuted if id not in self.claims or is_false(self.claims[id])]

    def printed_tree(self, result: NumberedResult) -> Markup:
        roots = [one for one in result.as_printed if one.notes.uses]
        return self._tree(roots, result.printed_steps)

    def checked_tree(self, result: NumberedResult) -> Markup:
        def steps(claim: ClaimResult) -> Sequence[str]:
            return () if result.is_other(claim) and has_proof(claim) else checked_steps(claim)

        roots = [one for one in result.parts if checked_steps(one)]
        return self._tree(roots, steps, {one.id for one in result.open_links})

    def tree(self, roots: Sequence[ClaimResult]) -> Markup:
        return self._tree(roots, lambda claim: claim.steps)

    def _tree(
        self,
        roots: Sequence[ClaimResult],
        steps_of: Callable[[ClaimResult], Sequence[str]],
        open_links: Iterable[str] = (),
    ) -> Markup:
        """A step that recurs is opened once. What lies too deep starts a tree of its own."""
        opened, pending = set[str](), list(roots)

        def item(id: str, depth: int) -> Markup:
            if (claim := self.claims.get(id)) is None:
                return element("li", self.by_id(id), " ", element("small", "(not in this report)"))
            parts = [badge(label_of(claim)), " ", self.full(claim.id)]
            if claim.id in open_links:
                parts += [" ", element("b", "open link", class_="open")]
            below = steps_of(claim)
            if below and claim.id in opened:
                parts += [" ", element("small", "(steps above)")]
            elif below and depth >= _DEEPEST:
                pending.append(claim)
                parts += [" ", element("small", "(steps below)")]
            elif below:
                opened.add(claim.id)
                parts.append(element("ul", *(item(one, depth + 1) for one in below)))
            return element("li", *parts)

        items = [item(root.id, 0) for root in pending if root.id not in opened]
        return element("ul", *items, class_="tree") if items else Markup()


def badge(label: Label) -> Markup:
    return element("span", label.words, class_=f"badge {label.verdict}")


def place_of(claim: ClaimResult) -> str:
    theorem, where = claim.notes.theorem, claim.notes.where
    if where in theorem:
        return theorem
    return where if theorem.partition(",")[0] in where else f"{theorem}; {where}"
