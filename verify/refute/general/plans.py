"""The shapes of instance to try, from the smallest: sizes, a dimension, and kinds of function."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import cast

from verify.intervals.rational import fold
from verify.kernel.general.definedness import finite_divergences
from verify.kernel.points import exact_value, holds, read_point
from verify.language import declared
from verify.language.instances import choice_key
from verify.library import CLASSES, LAWS
from verify.refute.general.formulas import PLACES, SHAPES
from verify.refute.general.recurrences import Recurrence, is_endless, ways_to_continue
from verify.terms import chance, logic, tree
from verify.terms.sequent import Assertion, Domain
from verify.terms.sorts import FUNCTION_SORTS
from verify.terms.tree import Formula, Relation, Sort

POINTS = "points"

_SIZES = (0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 300, 1000, 4000)
_FRACTIONS = ("1", "1/2", "2", "0", "1/3", "3/2", "3", "1/4", "-1", "5/2", "1/10", "5", "10")
_MOST_SIZES = 1500
_LONG = 9
_TAILS = ("c", "c + b/2^i", "c + b*i", "c + b/i")


@dataclass(frozen=True)
class Plan:
    """With `is_uniform`, all the members of a family are equal.

    Members are listed up to `slack` beyond those that the statement names. In a family that has
    no recurrence, the rest follow `tail`, a formula in the index i with parameters b and c.
    """

    sizes: Mapping[str, Fraction]
    dimension: int = 1
    style: str = POINTS
    recurrences: Mapping[str, Recurrence] = field(default_factory=dict)
    slack: int = 0
    tail: str = _TAILS[0]
    is_uniform: bool = False

    def includes(self, other: Plan) -> bool:
        """Whether it is the same, but as large or larger in each way."""
        is_alike = (self.style, self.is_uniform) == (other.style, other.is_uniform)
        is_larger = all(self.sizes.get(name, 0) >= size for name, size in other.sizes.items())
        return is_alike and is_larger and self.dimension >= other.dimension


class Outline:
    """What the form of a statement says about its instances."""

    def __init__(self, assertion: Assertion, with_claim: bool) -> None:
        self.assertion, self.with_claim = assertion, with_claim
        formulas = [*assertion.hypotheses, *[assertion.formula] * with_claim]
        formulas += finite_divergences(assertion)
        nodes = [node for formula in formulas for node in tree.walk(formula)]
        self.unknowns = logic.unknowns(*formulas)
        self.functions = {name for name, one in self.unknowns.items() if one.sort in FUNCTION_SORTS}
        self.kinds: dict[str, set[str]] = {name: set() for name in self.functions}
        # The names that decide which members are meant, and so cannot be left unknown.
        self.deciding: set[str] = set()
        self.endless: set[str] = set()
        self._has_series = False
        for node in nodes:
            self._note(node)
        self.deciding &= set(assertion.variables)
        self.sizes = sorted(self.deciding - self.unknowns.keys())
        self.sizes += sorted(
            {choice_key(assertion, name) for name in _chosen(assertion, with_claim)}
        )
        self.has_vectors = any(
            getattr(node, "sort", None) in (Sort.VECTOR, Sort.FIELD) for node in nodes
        )
        self.everywhere = {
            name for one in assertion.hypotheses for name in _applied_throughout(one, True)
        }
        self.everywhere.update(_applied_throughout(assertion.formula, False) if with_claim else ())
        self.has_chance = chance.has_chance(assertion.formula, *formulas) or any(
            isinstance(node, tree.Divergence) for node in nodes
        )
        self.has_families = any(one.indices for one in self.unknowns.values())
        plain = (one for one in assertion.hypotheses if isinstance(one, Relation))
        self.domain = Domain(tuple(filter(tree.is_elementary, plain)), assertion.integers)
        self._landmarks = {
            node.value for node in nodes if isinstance(node, tree.Number) and node.value > 4
        }

    def _note(self, node: tree.Node) -> None:
        if isinstance(node, tree.Property):
            self.kinds[node.function.name].add(node.kind)
        elif isinstance(node, tree.Unknown):
            self.deciding.update(*map(tree.free_names, node.indices))
        elif isinstance(node, tree.Copies):
            self.deciding |= tree.free_names(node.count)
        elif isinstance(node, tree.Law) and LAWS[node.family].discrete:
            self.deciding.update(*map(tree.free_names, declared.support(node)))
        elif isinstance(node, tree.Slice) and node.lower == -tree.INFINITY:
            pass  # All the members of a family, given which a law is stated.
        elif isinstance(node, tree.Quantifier | tree.Fold | tree.Accumulation | tree.Slice):
            self.deciding |= tree.free_names(node.lower) | tree.free_names(node.upper)
            if is_endless(node):
                self._has_series |= isinstance(node, tree.Accumulation)
                self.endless |= {k for k, one in logic.unknowns(node).items() if one.indices}

    @property
    def numbers(self) -> Domain:
        """The hypotheses about plain numbers, with those that have connectives."""
        joined = (logic.as_comparisons(one) for one in self.assertion.hypotheses)
        extra = [
            Relation("==", tree.indicator(one), tree.ONE)
            for one in joined
            if tree.is_elementary(one) and one not in self.domain.conditions
        ]
        return Domain((*self.domain.conditions, *extra), self.domain.integers)

    def has_gradient(self, function: str) -> bool:
        return any(CLASSES[kind].has_gradient for kind in self.kinds[function])

    def plans(
        self, rng: random.Random | None = None, fixed: Mapping[str, str] | None = None
    ) -> Iterator[Plan]:
        """With `rng`, in an order that now and then puts a larger one first.

        The first ones have the values `fixed`, if that is given.
        """
        ways = ways_to_continue(tuple(map(_as_if_certain, self.assertion.hypotheses)))
        slacks = (0, 1, 2, 4, 8, 20) if self._has_series else (0, 1) if self.endless else (0,)
        # With no constant to settle on, more listed members change nothing.
        settling = [way for way in ways if self._has_series or self.endless - way.keys()]
        tails = [
            (way, slack, _TAILS[0]) for slack in slacks for way in (settling if slack else ways)
        ]
        tails += [(way, 0, tail) for way in settling[:1] for tail in _TAILS[1:]]
        # Where equations fix every family and nothing else speaks of the rest, they are the way.
        rules = [one for one in ways[0].values() if one.operator == "=="]
        is_fixed = (
            len(rules) == len(self.endless) == sum(map(is_endless, self.assertion.hypotheses))
        )
        detour = 5 if is_fixed else 0.9
        variants = [
            (
                1.6 * (dimension - 1) ** 0.7 + 0.7 * style[0] ** 0.7 + detour * tail[0],
                dimension,
                style[1],
                *tail[1],
            )
            for dimension in range(1, 1 + len(PLACES) if self.has_vectors else 2)
            for style in enumerate(self._styles())
            for tail in enumerate(tails)
            if dimension == 1 or style[1] in (POINTS, "parabola", "line")
        ]
        ranked = [
            ((1 + cost + variant[0]) * (rng.uniform(0.3, 1) if rng else 1), sizes, variant[1:])
            for cost, sizes in self._sizes()
            for variant in variants
        ]
        ranked.sort(key=lambda one: one[0])
        values = {name: exact_value(one) for name, one in (read_point(fixed or {}) or {}).items()}
        if known := {name: value for name, value in values.items() if value is not None}:
            sizes = dict.fromkeys(self.sizes, Fraction(1)) | known
            if (least := sizes | self._least_free_sizes()) != sizes:
                yield Plan(least, 1, self._styles()[0], is_uniform=True)
            yield Plan(sizes, 1, self._styles()[0], is_uniform=True)
            yield from (
                Plan(sizes, *variant[1:]) for variant in sorted(variants, key=lambda v: v[0])[:4]
            )
        for _, sizes, variant in ranked:
            if max(sizes.values(), default=0) > _LONG and self.has_families:
                yield Plan(sizes, *variant[:2], is_uniform=True)
            yield Plan(sizes, *variant)

    def _least_free_sizes(self) -> dict[str, Fraction]:
        """A size that no condition ties to another number need not be large because they are."""
        groups = map(tree.free_names, self.domain.conditions)
        tied = set[str]().union(*(names for names in groups if len(names) > 1))
        ladders = {name: self._ladder(name) for name in self.sizes if name not in tied}
        return {name: next(filter(None, one)) for name, one in ladders.items() if any(one)}

    def _styles(self) -> list[str]:
        if not self.functions:
            return [POINTS]
        fitting = [
            name
            for name, shape in SHAPES.items()
            if any(kinds.isdisjoint(shape.unfit) for kinds in self.kinds.values())
        ]
        return [*fitting[:1], POINTS, *fitting[1:]]

    def _sizes(self) -> list[tuple[float, dict[str, Fraction]]]:
        length = max(2, int(_MOST_SIZES ** (1 / max(len(self.sizes), 1))))
        ladders = [list(enumerate(self._ladder(name)[:length])) for name in self.sizes]
        joint = [
            one
            for one in self.domain.conditions
            if len(tree.free_names(one)) > 1 and tree.free_names(one) <= set(self.sizes)
        ]
        found = []
        for steps in itertools.islice(itertools.product(*ladders), 4 * _MOST_SIZES):
            sizes = {name: value for name, (_, value) in zip(self.sizes, steps, strict=True)}
            found.append((sum(rank for rank, _ in steps) ** 0.9, sizes))
        found.sort(key=lambda one: one[0])
        admitted = (one for one in found if _admits(joint, one[1]))
        return list(itertools.islice(admitted, 150))

    def _ladder(self, name: str) -> list[Fraction]:
        own = [one for one in self.domain.conditions if tree.free_names(one) == {name}]
        sides = (fold(side) for one in own for side in (one.left, one.right))
        marks = self._landmarks | {one.value for one in sides if isinstance(one, tree.Number)}
        if name in self.assertion.variables and name not in self.assertion.integers:
            values = [*map(Fraction, _FRACTIONS), *(k * m for m in sorted(marks) for k in (1, 2))]
            values += [mark / 2 for mark in sorted(marks)]
        else:
            near = {math.floor(mark) + k for mark in marks for k in (-1, 0, 1, 2)}
            values = sorted(map(Fraction, {*_SIZES, *near, -1}), key=lambda k: max(k, -2.5 * k))
        return [value for value in dict.fromkeys(values) if _admits(own, {name: value})]


def _as_if_certain(node: tree.N) -> tree.N:
    """Far enough along, each random variable is a function of the past, and so its own mean."""
    if isinstance(node, tree.Surely | tree.Expectation):
        return cast(tree.N, _as_if_certain(tree.children(node)[0]))
    return cast(tree.N, tree.map_children(node, _as_if_certain))


def _admits(conditions: list[Relation], sizes: Mapping[str, Fraction]) -> bool:
    values = {name: tree.Number(value) for name, value in sizes.items()}
    return all(holds(tree.substitute(one, values)) for one in conditions)


def _chosen(assertion: Assertion, with_claim: bool) -> Iterator[str]:
    """The indices over an infinite range at one value of which the search wants something."""
    pending: list[Formula] = list(map(logic.plain, assertion.hypotheses))
    pending += [logic.negated(assertion.formula)] * with_claim
    while pending:
        match formula := pending.pop():
            case tree.Quantifier(kind, body, name, sort, lower, upper):
                is_infinite = lower == -tree.INFINITY or upper == tree.INFINITY
                yield from [name] * (kind == "some" and sort is Sort.WHOLE and is_infinite)
                pending.append(body)
            case tree.Implication(premise, conclusion):
                pending += [logic.negated(premise), conclusion]
            case tree.Connective():
                pending += formula.parts


def _applied_throughout(formula: tree.Formula, truth: bool) -> Iterator[str]:
    """The functions of which something is wanted at every point, so that samples will not do."""
    match formula:
        case tree.Not(operand):
            yield from _applied_throughout(operand, not truth)
        case tree.Implication(premise, conclusion):
            yield from _applied_throughout(premise, not truth)
            yield from _applied_throughout(conclusion, truth)
        case tree.Equivalence(left, right):
            yield from (
                n for f in (left, right) for t in (True, False) for n in _applied_throughout(f, t)
            )
        case tree.Connective(_, parts):
            yield from (name for part in parts for name in _applied_throughout(part, truth))
        case tree.Quantifier(kind, body, variable, _, _, upper):
            yield from _applied_throughout(body, truth)
            for node in (
                tree.walk(body) if truth == (kind == "all") and upper == tree.INFINITY else ()
            ):
                if isinstance(node, tree.Applied | tree.Gradient):
                    argument = node.argument
                    is_direct = formula.sort is not Sort.WHOLE or tree.is_elementary(argument)
                    yield from [node.function.name] * (
                        is_direct and variable in tree.free_names(argument)
                    )
