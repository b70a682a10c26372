"""Draws that are made from other draws: by a law with random parameters, or by a formula."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from verify.claims.faults import ClaimFault, Declined
from verify.empirical.arrays import outcomes, rough_values, values_of
from verify.empirical.sources import Floats, held, sampler_of
from verify.language import declared
from verify.language.printing import to_text
from verify.library import LAWS
from verify.terms import shapes, tree

# Two draws that agree to this many digits should be as rare as that suggests.
_CLOSE, _MOST_CLOSE = 1e-9, 1e-3


@dataclass(frozen=True)
class DependentSource:
    """The names in `law` are those of other sources."""

    law: tree.AnyLaw
    max_weight: None = None

    def draw_given(
        self, known: Mapping[str, Floats], rng: np.random.Generator, size: int
    ) -> Floats:
        return _drawn(self.law, known, rng, size)


@dataclass(frozen=True)
class CategoricalSource:
    """The place of each chance, from 1."""

    chances: tuple[tree.Expr, ...]
    max_weight: None = None

    def draw_given(
        self, known: Mapping[str, Floats], rng: np.random.Generator, size: int
    ) -> Floats:
        chances = np.array([np.broadcast_to(rough_values(c, known), size) for c in self.chances])
        totals = np.cumsum(chances, axis=0)
        if not (
            len(chances) and chances.min() >= -_CLOSE and np.allclose(totals[-1], 1, 0, _CLOSE)
        ):
            raise ClaimFault("The chances of a Categorical law are negative, or do not sum to 1.")
        found: Floats = 1.0 + (totals[:-1] <= rng.random(size)).sum(axis=0)
        return found


@dataclass(frozen=True)
class FormulaSource:
    """A formula in other sources, in floats alone."""

    formula: tree.Expr
    max_weight: None = None

    def draw_given(self, known: Mapping[str, Floats], size: int) -> Floats:
        values: Floats = np.broadcast_to(rough_values(self.formula, known), size)
        return values if np.isfinite(values).all() else values_of(self.formula, known, size)


def _drawn(
    law: tree.AnyLaw, known: Mapping[str, Floats], rng: np.random.Generator, size: int
) -> Floats:
    for need, cause in declared.needs(law):
        if not outcomes(need, known, size)[0].all():
            raise Declined(f"{to_text(law)} cannot be simulated, since at some draws {cause}.")
    if isinstance(law, tree.Mixture):
        first, second = (_drawn(one, known, rng, size) for one in (law.first, law.second))
        return np.where(rng.random(size) < values_of(law.weight, known, size), first, second)
    assert isinstance(law, tree.Law)
    parameters = [values_of(one, known, size) for one in law.arguments]
    finite = (end for end in declared.support(law) if not shapes.infinity_sign(end))
    sampler, ends = sampler_of(law.family, parameters), [values_of(e, known, size) for e in finite]
    try:
        values, others = (held(law.family, sampler(rng, size, *parameters), ends) for _ in range(2))
    except ValueError:  # Rounding has made a parameter invalid.
        raise Declined(f"{to_text(law)} is beyond the range of floats at some draws.") from None
    are_close = np.abs(values - others) <= _CLOSE * np.abs(values)
    if not LAWS[law.family].discrete and are_close.mean() > _MOST_CLOSE:
        raise Declined(f"This {law.family} law is too narrow for floats to simulate.")
    return values
