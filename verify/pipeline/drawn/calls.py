"""The calls of an instance's samplers: their arguments, and the columns that they return."""

from __future__ import annotations

import itertools
import math
from contextlib import suppress
from fractions import Fraction
from typing import Any, cast

import numpy as np
from flint import arb

from verify.claims.claim import Claim
from verify.claims.faults import ClaimFault, Declined
from verify.empirical.arrays import as_float
from verify.empirical.joint import Column, IndexedFormula, JointSource
from verify.intervals.interval import Interval
from verify.kernel.points import exact_value
from verify.language.instances import key_text
from verify.language.printing import to_text
from verify.pipeline.drawn.columns import Columns
from verify.pipeline.drawn.ground import Value
from verify.pipeline.drawn.unrolling import Unroller
from verify.pipeline.experiments import float_ends
from verify.pipeline.supply import AnyLaw, Supply
from verify.pipeline.values import stated_range
from verify.terms import tree
from verify.terms.tree import Expr


class Calls:
    """A sampler returns whole families, or under a key such as X[i], one member at each call."""

    def __init__(self, claim: Claim, supply: Supply, unroller: Unroller, columns: Columns) -> None:
        self.claim, self.supply, self.unroller, self.columns = claim, supply, unroller, columns
        self.sources: dict[str, JointSource] = {}
        self._by_member: set[str] = set()

    def member(self, name: str, indices: tuple[int, ...]) -> Value | None:
        """None if it lies outside what its sampler returns."""
        sampled, label = self.supply.sampled[name], key_text(name, indices)
        place = tuple(index - start for index, start in zip(indices, sampled.starts, strict=True))
        if (source := self._of_family(name)) is None:
            source, place = self._of_member(name, indices), ()
        shape = source.shapes[name]
        if not all(0 <= at < count for at, count in zip(place, shape, strict=False)):
            return None
        call, within = source.call, Interval(arb(source.low), arb(source.high))

        def column(label: str, place: tuple[int, ...]) -> Expr:
            return self.columns.sampled(label, Column(call, name, place), call, within)

        if not sampled.is_vector:
            return column(label, place)
        return tuple(column(f"{label}({k + 1})", (*place, k)) for k in range(shape[-1]))

    def shape(self, name: str) -> tuple[int, ...]:
        source = self._of_family(name) or self._of_member(name, self.supply.sampled[name].starts)
        return source.shapes[name]

    def as_float(self, name: str, value: Expr) -> float:
        value = self.columns.design.named(value, ())
        if tree.free_names(value) or not math.isfinite(found := as_float(value)):
            raise ClaimFault(f"{name} is {to_text(value)[:80]}, which is no number for floats.")
        return found

    def _of_family(self, name: str) -> JointSource | None:
        sampled = self.supply.sampled[name]
        if sampled.sampler not in self.claim.quantities:
            raise Declined(f"The code of {sampled.sampler} is not at hand.")
        quantity = self.claim.quantities[sampled.sampler]
        axes = {
            other: len(one.starts) + one.is_vector
            for other, one in self.supply.sampled.items()
            if one.key == sampled.key
        }
        if not sampled.letters:
            return self._source(name, sampled.key, axes, {})
        if name not in self._by_member and set(sampled.letters).isdisjoint(quantity.parameters):
            with suppress(ClaimFault):
                return self._source(name, sampled.key, axes, {})
        self._by_member.add(name)
        return None

    def _of_member(self, name: str, indices: tuple[int, ...]) -> JointSource:
        sampled = self.supply.sampled[name]
        letters = dict(zip(sampled.letters, indices, strict=True))
        return self._source(name, key_text(name, indices), {name: int(sampled.is_vector)}, letters)

    def _source(
        self, name: str, key: str, axes: dict[str, int], letters: dict[str, int]
    ) -> JointSource:
        quantity = self.claim.quantities[self.supply.sampled[name].sampler]
        if (call := f"{quantity.signature} for {key}") not in self.sources:
            arguments = {
                one: letters[one] if one in letters else self._argument(one, quantity.name)
                for one in quantity.parameters
            }
            for array in (one for one in arguments.values() if isinstance(one, np.ndarray)):
                array.setflags(write=False)  # Or one run could change the next.
            numbers = {
                one: Interval.exact(Fraction(value))
                for one, value in arguments.items()
                if isinstance(value, int | float)
            }
            self.sources[call] = JointSource(
                call, quantity.function, arguments, quantity.batched,
                *float_ends(stated_range(quantity, numbers)), None, axes,
            ).with_shapes()  # fmt: skip
        return self.sources[call]

    def _argument(self, name: str, sampler: str) -> Any:
        """What a sampler gets for a parameter."""
        supply = self.supply
        if name in supply.labels:
            return supply.labels[name]
        rules = supply.rules.get(name, [])
        has_law = any(isinstance(rule.body, AnyLaw) for rule in rules)
        if (
            supply.is_random(name)
            or name in supply.sampled
            or (has_law and not supply.is_constant(name))
        ):
            raise ClaimFault(
                f"The sampler {sampler} takes {name}, which is random. Draw {name} inside it, "
                "and return it too."
            )
        if formula := next((rule for rule in rules if rule.letters), None):
            if len(rules) > 1 or isinstance(formula.body, tuple | AnyLaw):
                raise ClaimFault(f"{sampler} takes {name}. Give it by one formula, or by a list.")
            bound = {one: tree.Name(one) - shift for one, shift in formula.indices if one}
            return IndexedFormula(tuple(bound), self.unroller.number(formula.body, bound))
        listed = [
            [int(cast(tree.Number, index).value) for _, index in rule.indices]
            for rule in rules
            if rule.indices
        ]
        if not listed:
            return self._as_python(name, self.unroller.value(cast(Expr, supply.parsed(name)), {}))
        spans = [range(min(axis), max(axis) + 1) for axis in zip(*listed, strict=True)]
        members = (self.unroller.member(name, key) for key in itertools.product(*spans))
        found = np.array([self._as_python(name, one) for one in members])
        return found.reshape(*map(len, spans), *found.shape[1:])

    def _as_python(self, name: str, value: Value) -> Any:
        if isinstance(value, tuple):
            return np.array([self.as_float(name, one) for one in value])
        exact = exact_value(value) if tree.is_constant(value) else None
        is_whole = exact is not None and exact.denominator == 1
        return int(exact or 0) if is_whole else self.as_float(name, value)
