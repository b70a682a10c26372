"""The results of a run: the content of `results.json`."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, TypeAlias

from verify.claims.evidence import Evidence, Figure

FORMAT = 1

Consequence: TypeAlias = Literal["false statement", "false step", "misprint", "misreading"]
Caveat: TypeAlias = Literal["transcription", "reconstruction"]
Flag: TypeAlias = Literal["vacuous", "unfalsifiable"]


class Verdict(StrEnum):
    PROVED = "proved"
    SUPPORTED = "supported"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    ERROR = "error"


class Effort(StrEnum):
    QUICK = "quick"
    STANDARD = "standard"
    DEEP = "deep"


@dataclass(frozen=True)
class Notes:
    """What the author says about a claim. None of it has a say in the verdict."""

    title: str = ""
    where: str = ""
    note: str = ""
    finding: str = ""
    unchecked: str = ""
    consequence: Consequence | None = None
    caveat: Caveat | None = None
    uses: tuple[str, ...] = ()
    expect: Verdict | None = None
    mended_by: str | None = None
    theorem: str = ""


@dataclass(frozen=True)
class Lemma:
    """What a claim said when a hint named it."""

    statement: str
    given: str = ""
    definitions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wording:
    """A statement as written, with all that is needed to parse it again without running code.

    `definitions` holds the functions that it uses, as `h(u) = ...`. `quantities` maps the
    signature of each Python quantity that it uses to that quantity's description, and
    `reproductions` maps its name to stand-alone source code, which is shown and never run.
    `by` has the hints, and `lemmas` the claims that they name. A result that is taken on trust has
    its source in `cited`.
    """

    statement: str
    given: str = ""
    definitions: tuple[str, ...] = ()
    quantities: dict[str, str] = field(default_factory=dict)
    measured_by: tuple[str, ...] = ()
    reproductions: dict[str, str] = field(default_factory=dict)
    by: tuple[str, ...] = ()
    lemmas: dict[str, Lemma] = field(default_factory=dict)
    cited: str = ""

    @property
    def as_lemma(self) -> Lemma:
        return Lemma(self.statement, self.given, self.definitions)


@dataclass(frozen=True)
class Typed:
    """The LaTeX that a statement was read from. `lines` has the line of each link's sign."""

    latex: str
    file: str = ""
    line: int = 0
    lines: tuple[int, ...] = ()

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}" if self.file else ""


@dataclass(frozen=True)
class Link:
    """One comparison of a chain, or one part of a conjunction. `source` is its place in LaTeX."""

    statement: str
    verdict: Verdict
    reason: str
    witness: dict[str, str] | None = None
    source: str = ""


@dataclass(frozen=True)
class Tightening:
    """The smallest change of the bound, among those tried, that the same checks refute."""

    amount: str
    relative: bool
    statement: str
    point: dict[str, str]


@dataclass(frozen=True)
class ClaimResult:
    """One claim's verdict, and everything that it rests on.

    `scope` says in a few words where the verdict applies, and `reason` why it was given.
    `variables` maps each variable to its range. `pinned` holds the values from `--set`.
    `slack` is the least gap between the two sides over the instances. `rests_on_refuted` lists the
    refuted claims that this one uses, directly or not. `source` is the claim's file and line,
    relative to what was run, and `replay` the command that runs this claim alone.
    `trusts` names the oracles and the library's axioms that its proof rests on, and `assumes` the
    cited results. `follows_from` names the steps that its proof needs and that are not proved.
    """

    id: str
    verdict: Verdict
    witness: dict[str, str] | None
    evidence: list[Evidence]
    scope: str
    reason: str
    wording: Wording
    notes: Notes = field(default_factory=Notes)
    paper: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    pinned: dict[str, str] = field(default_factory=dict)
    slack: str | None = None
    tightening: Tightening | None = None
    flags: list[Flag] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    rests_on_refuted: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    error_budget: float = 0.0
    hash: str = ""
    source: str = ""
    replay: str = ""
    seconds: float = 0.0
    trusts: list[str] = field(default_factory=list)
    assumes: list[str] = field(default_factory=list)
    follows_from: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)  # Only if the statement has several parts.
    typed: Typed | None = None
    unfilled: list[str] = field(default_factory=list)  # The clauses that kept it from a check.
    convention: str = ""  # What the statement assumes without saying so.

    def __bool__(self) -> bool:
        """True only if the statement held, so that `assert check(...)` can fail."""
        return self.verdict in (Verdict.PROVED, Verdict.SUPPORTED)

    @property
    def is_as_expected(self) -> bool:
        """A known open step that now holds is no failure; a known erratum that holds is one."""
        expected = self.notes.expect
        if self:
            return expected != Verdict.REFUTED
        return self.verdict == expected != Verdict.ERROR

    @property
    def steps(self) -> list[str]:
        """The claims that it names, in `uses` or in a hint."""
        return list(dict.fromkeys([*self.notes.uses, *self.wording.lemmas]))

    @property
    def is_conditional(self) -> bool:
        """Whether the verdict reads "proved, assuming ..."."""
        return self.verdict is Verdict.PROVED and bool(self.assumes)

    def __repr__(self) -> str:
        verdict = self.verdict + "," * self.is_conditional
        return f"<{self.id}: {verdict} {self.scope}. {self.reason}>"

    def _repr_html_(self) -> str:
        from verify.report.html import render_claim

        return render_claim(self)


@dataclass(frozen=True)
class PaperSummary:
    """`unclaimed` lists the results in the paper's LaTeX source that have no claim.

    `theorems` has the numbered result that each id states, also for claims that were not run.
    """

    title: str
    citation: str = ""
    note: str = ""
    unclaimed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    theorems: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class EarlierRun:
    """The settings that gave some of a report's `claims`, where they are not the last run's."""

    seed: int
    effort: Effort
    versions: dict[str, str]
    claims: list[str]


@dataclass(frozen=True, kw_only=True)
class Results:
    """A whole run, or a report that several have made.

    `unfinished` names the claims that an interruption left unchecked, and `outdated` those that
    their author has changed since they were checked.
    """

    format: int = FORMAT
    seed: int
    effort: Effort
    error_budget: float
    versions: dict[str, str]
    papers: list[PaperSummary]
    claims: list[ClaimResult]
    unfinished: list[str] = field(default_factory=list)
    earlier: list[EarlierRun] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    seconds: float = 0.0

    def __bool__(self) -> bool:
        """True only if every claim ended as expected, so that `assert run(...)` can fail."""
        is_whole = bool(self.claims) and not self.unfinished
        return is_whole and all(claim.is_as_expected for claim in self.claims)

    def origin_of(self, id: str) -> EarlierRun | Results:
        """What holds the seed, the effort and the versions that gave this claim's result."""
        return next((run for run in self.earlier if id in run.claims), self)

    def _repr_html_(self) -> str:
        from verify.report.html import render_embedded

        return render_embedded(self)
