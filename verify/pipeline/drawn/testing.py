"""The test of each kind of hypothesis, on one batch of draws."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, cast

import numpy as np

from verify.claims.bounds import shown as shown_bounds
from verify.claims.faults import Declined
from verify.empirical import screening
from verify.empirical.arrays import rough_error, rough_values
from verify.empirical.chunks import stream
from verify.empirical.experiment import AnySource, Experiment, Term, draw_from
from verify.empirical.sources import Floats
from verify.intervals.interval import Interval
from verify.language.printing import to_text
from verify.pipeline.cases import Case
from verify.terms import tree
from verify.terms.tree import Expr


@dataclass
class Batch:
    """The draws on which the hypotheses are tested, and the level of each test."""

    experiment: Experiment
    values: dict[str, Floats]
    count: int
    alpha: float
    _computed: dict[Expr, Floats] = field(default_factory=dict)

    def of(self, terms: Sequence[Expr]) -> list[Floats]:
        for term in (one for one in terms if one not in self._computed):
            self._computed[term] = np.broadcast_to(rough_values(term, self.values), self.count)
        return [self._computed[term] for term in terms]

    def rejects(self, log_chance: float) -> bool:
        return log_chance < math.log(self.alpha)


# It says how the draws contradict the hypothesis, if they do. It may raise `Declined`.
Test: TypeAlias = Callable[[Batch], str | None]


def values_text(found: Mapping[Expr, Interval]) -> str:
    def one(term: Expr, value: Interval) -> str:
        text = shown_bounds(value.bounds())
        return (
            f"{cast(tree.External, term).function} {'lies in' if text[0] == '[' else 'is'} {text}"
        )

    return ", and ".join(one(*pair) for pair in list(found.items())[:3])


def means(
    case: Case, known: Mapping[Expr, Interval], terms: Mapping[Expr, Term], batch: Batch
) -> str | None:
    estimates = {
        stand_in: batch.experiment.estimate(
            term, batch.values, batch.count, batch.alpha / len(terms)
        )
        for stand_in, term in terms.items()
    }
    found = {stand_in: Interval.from_bounds(one.bounds) for stand_in, one in estimates.items()}
    if case.truth({**known, **found}) is not False:
        return None
    is_asymptotic = any(one.kind == "asymptotic-mean" for one in estimates.values())
    return values_text(found) + ", by the normal limit" * is_asymptotic


def conditional(term: Term, operator: str, given: list[Expr], batch: Batch) -> str | None:
    operand = cast(Expr, term.operand)
    [values], slack = batch.of([operand]), rough_error(operand, batch.values)
    if not np.isfinite(values).all():
        raise Declined("It is beyond floats.")
    for low, high in screening.conditional_means(
        values, batch.of(given), (term.low, term.high), batch.alpha
    ):
        if (low > slack and ">" not in operator) or (high < -slack and "<" not in operator):
            return (
                f"the sides of `{term.text}` differ by {low:.3g} to {high:.3g} in the mean"
                + ", on an event of what is given" * bool(given)
                + ", by the normal limit" * bool(np.isinf(term.high - term.low))
            )
    return None


def determined(text: str, terms: list[Expr], given: list[Expr], batch: Batch) -> str | None:
    if (found := screening.is_determined(batch.of(terms), batch.of(given))) is None:
        raise Declined("No two draws agree on what is given.")
    return None if found else f"two runs that agree on what is given differ, against `{text}`"


def independent(parts: list[list[Expr]], batch: Batch) -> str | None:
    log_chance, worst = screening.independent([batch.of(part) for part in parts])
    name = ", ".join(to_text(one)[:60] for one in parts[worst][:3])
    return f"{name} depends on those before it" if batch.rejects(log_chance) else None


def alike(text: str, pair: tuple[Expr, Expr], batch: Batch) -> str | None:
    (first, second), half = batch.of(pair), batch.count // 2
    # Rounded, so that two ways to compute one atom do not count as two values.
    first, second = (one.astype(np.float32).astype(np.float64) for one in (first, second))
    is_rejected = batch.rejects(screening.one_law(first[:half], second[half : 2 * half]))
    return f"the two of `{text}` have different laws" if is_rejected else None


def _twin(source: AnySource, batch: Batch, *key: object) -> Floats:
    experiment = batch.experiment
    rng = stream(experiment.seed, experiment.key, "twin", *key)
    return draw_from(source, batch.values, rng, batch.count)


def law(label: str, drawn: Expr, source: AnySource, given: list[Expr], batch: Batch) -> str | None:
    [values] = batch.of([drawn])
    twins = _twin(source, batch, label, 0), _twin(source, batch, label, 1)
    if not batch.rejects(screening.stated_law(values, twins, batch.of(given))):
        return None
    if batch.rejects(screening.stated_law(values, twins, [])):
        return (
            f"{label} has the mean {values.mean():.3g} and the deviation {values.std():.3g}, and "
            f"lies otherwise than draws from that law, with {twins[0].mean():.3g} and "
            f"{twins[0].std():.3g}"
        )
    return f"{label} does not have that law given the variables that are declared before it"


def laws(rows: list[tuple[Expr, AnySource]], batch: Batch) -> str | None:
    pairs = [
        (batch.of([drawn])[0], _twin(source, batch, "pooled", place))
        for place, (drawn, source) in enumerate(rows)
    ]
    found = "its members together lie otherwise than draws from that law do"
    return found if batch.rejects(screening.stated_laws(pairs)) else None
