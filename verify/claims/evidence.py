"""What the engines found, as plain data that is stored in `results.json` as it stands.

Numbers that matter are strings, so that none is rounded or too small for a float. Mathematics is
text in the statement language.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from verify.intervals.stored import Bounds as Bounds
from verify.intervals.stored import Witness as Witness

# Each side of a measurement whose formula is not one comparison of numbers.
UNBOUNDED = Bounds("-inf", "inf")


class Method(StrEnum):
    SYMBOLIC = "symbolic"
    CERTIFIED = "certified"
    EXACT = "exact"
    SIMULATION = "simulation"


class Outcome(StrEnum):
    PROOF = "proof"  # True on the whole domain.
    HELD = "held"  # True at every instance measured.
    VIOLATED = "violated"  # False, with a witness.
    CONSISTENT = "consistent"  # Draws that agree with a proof or exact value, but do not decide.
    INCONCLUSIVE = "inconclusive"
    FAULT = "fault"  # The claim is ill-posed, or the author's code failed.


@dataclass(frozen=True)
class Step:
    """One line of a derivation or a proof. `depth` nests it under the line before."""

    text: str
    formula: str | None = None
    depth: int = 0


@dataclass(frozen=True)
class Estimate:
    """A confidence interval for one term, with the statistics that determine it.

    `alpha` is the chance that the interval misses. An `asymptotic-mean` cannot refute.
    """

    term: str
    kind: Literal["proportion", "bounded-mean", "asymptotic-mean", "privacy-loss", "information"]
    draws: int
    alpha: float
    statistics: dict[str, float]
    bounds: Bounds
    description: str = ""


@dataclass(frozen=True)
class Measurement:
    """Both sides of `relation` at one instance.

    `values` encloses each term that is not elementary, by the term's text, and `derivations` has
    the kernel's steps to it.
    `resolution` is the smallest violation that would have been seen. `tight` says that the sides
    could not be told apart, and `vacuous` that any value of the quantity would have passed.
    With `is_bin` the relation is a density's, averaged over one bin of a histogram.
    Where draws bound nothing, as when all are equal, `seen` is where they put the left side.
    `tested` has the hypotheses that the instance passed tests of, but is not shown to meet, and
    `untested` those that could not be tested. With either, a violation is no counterexample.
    """

    at: dict[str, str]
    relation: str
    outcome: Outcome
    left: Bounds
    right: Bounds
    values: dict[str, Bounds] = field(default_factory=dict)
    estimates: list[Estimate] = field(default_factory=list)
    resolution: str | None = None
    tight: bool = False
    vacuous: bool = False
    is_bin: bool = False
    seen: Bounds | None = None
    derivations: dict[str, dict[str, Any]] = field(default_factory=dict)
    tested: list[str] = field(default_factory=list)
    untested: list[str] = field(default_factory=list)

    @property
    def doubts(self) -> list[str]:
        return [*self.tested, *self.untested]


@dataclass(frozen=True)
class Series:
    """One data set of a figure. `lower` and `upper` draw an interval round each `y`.

    For a bound, `allowed` is the side of it on which the quantity may lie.
    """

    label: str
    x: list[float]
    y: list[float]
    style: Literal["line", "dashed", "points", "bars"] = "line"
    lower: list[float] | None = None
    upper: list[float] | None = None
    allowed: Literal["below", "above"] | None = None


def allowed_side(operator: str) -> Literal["below", "above"] | None:
    """Of the right side, for the left."""
    return "below" if "<" in operator else "above" if ">" in operator else None


@dataclass(frozen=True)
class Figure:
    """A plot as data. It illustrates a claim and has no say in the verdict."""

    title: str
    x_label: str
    y_label: str
    series: list[Series]
    caption: str = ""
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Evidence:
    """What one method found about one part of a statement (`a <= b <= c` has two).

    `summary` is a sentence for people; when the outcome is inconclusive it says why, and what to
    try. `route` is the expression that stood in for the left side, if one did. `probed` marks
    instances that the engine chose and the author did not: they can refute, but never support.
    `skipped` lists the author's instances that an inconclusive method did not measure.
    `trusts` names the oracles and the library's axioms that a proof rests on, and `lemmas` the
    claims that it takes as given: it proves nothing unless they hold.
    """

    method: Method
    outcome: Outcome
    summary: str
    part: int = 0
    route: str | None = None
    probed: bool = False
    steps: list[Step] = field(default_factory=list)
    certificate: dict[str, Any] | None = None
    witness: Witness | None = None
    measurements: list[Measurement] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    seconds: float = 0.0
    skipped: list[dict[str, str]] = field(default_factory=list)
    trusts: list[str] = field(default_factory=list)
    lemmas: list[str] = field(default_factory=list)
