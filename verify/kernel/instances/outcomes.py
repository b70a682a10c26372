"""Terms and formulas about chance, written out on a finite space whose outcomes all can occur.

The outcome is one more bound variable, and one more index of each random variable. Likewise an
arbitrary law has one more index, for its points 0, 1, 2 and so on.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import TypeAlias, cast

from verify.kernel.instances.unrolling import (
    FALSE,
    TRUE,
    Bound,
    UndefinedAt,
    Unrolling,
    combined,
    whole_value,
)
from verify.kernel.reading import CertificateError, need
from verify.language import declared
from verify.language.instances import OUTCOME, Coordinates, Value
from verify.library import DIVERGENCES, LAWS
from verify.terms import chance, tree
from verify.terms.tree import ONE, ZERO, Event, Expr, Joint, Name, Relation, Slice

Labels: TypeAlias = Sequence[Hashable]  # Two outcomes have one label just if they look alike.
Masses: TypeAlias = dict[tuple[int, ...], Expr]

_MOST_POINTS = 1024
_P, _Q = Name("p"), Name("q")


def at_each_outcome(node: tree.N, count: int) -> tree.N:
    """No outcome has chance 0, so what holds almost surely holds at each."""
    node = tree.map_children(node, lambda child: at_each_outcome(child, count))
    if not isinstance(node, tree.Surely):
        return node
    ends = ONE, tree.number(count)
    return cast(tree.N, tree.Quantifier("all", node.body, OUTCOME, tree.Sort.WHOLE, *ends))


class Outcomes(Unrolling):
    chances: Sequence[Expr]
    points: int
    randoms: frozenset[str] = frozenset()
    _tables: dict[Hashable, list[Value]]

    def set_space(self, chances: Sequence[Expr], points: int, randoms: Iterable[str]) -> None:
        self.chances, self.points, self.randoms = chances, points, frozenset(randoms)
        self._tables = {}

    @abstractmethod
    def context(self) -> Hashable:
        """All that is supposed just now."""

    @abstractmethod
    def are_same(self, left: Value, right: Value) -> bool:
        """For values that are written differently. It declines if it cannot tell."""

    @abstractmethod
    def varying(self, node: Slice, bound: Bound) -> Iterable[int]:
        """Indices of a long slice, outside which each member is the same at all outcomes."""

    @abstractmethod
    def require(self, event: Event) -> None: ...

    def indices(self, node: tree.Unknown, bound: Bound) -> Coordinates:
        own = super().indices(node, bound)
        if node.name not in self.randoms:
            return own
        need(OUTCOME in bound, f"{node.name} has no value outside an outcome")
        return (*own, cast(Expr, bound[OUTCOME]))

    def term(self, node: Expr, bound: Bound) -> Value:
        match node:
            case tree.Expectation():
                need(OUTCOME in bound or not tree.is_random(node), "a mean needs an outcome")
                outcome = self._count(cast(Expr, bound.get(OUTCOME, ONE)), {})
                return self.table(node, bound)[outcome - 1]
            case tree.Information():
                return self._information(node, bound)
            case tree.Divergence():
                return self.divergence(node, bound)
        return super().term(node, bound)

    def event(self, formula: tree.Formula, bound: Bound) -> Event:
        match formula:
            case tree.Integrable(term):
                self.table(term, bound)
                return TRUE
            case tree.Defined(tree.Divergence() as term):  # Finite, unless it is ill formed.
                with suppress(UndefinedAt):
                    self.require_defined(self.divergence(term, bound))
                return TRUE
            case tree.Determined(term, given):
                coarse, fine = (self.labels(one, bound) for one in (given, Joint((term, given))))
                return TRUE if len(set(coarse)) == len(set(fine)) else FALSE
            case tree.Independent(members):
                return self.independent([self.labels(*one) for one in self.parts(members, bound)])
            case tree.Alike(left, right):
                return self.alike(self.table(left, bound), self.table(right, bound))
            case tree.Distributed():
                return self.distributed(formula, bound)
        return super().event(formula, bound)

    def table(self, node: Expr, bound: Bound) -> list[Value]:
        """Its value at each outcome, at all of which it is defined."""
        names = sorted(tree.free_names(node) & bound.keys())
        key = node, tuple((name, bound[name]) for name in names), self.context()
        if key not in self._tables:
            if isinstance(node, tree.Expectation):
                found = self._means(node, bound)
            else:
                found = [self.term(node, one) for one in self._outcomes(bound)]
            for value in dict.fromkeys(found):
                for one in self.vector(value):
                    self.require_defined(one)
            self._tables[key] = found
        return self._tables[key]

    def _outcomes(self, bound: Bound) -> list[Bound]:
        return [{**bound, OUTCOME: tree.number(k + 1)} for k in range(len(self.chances))]

    def parts(self, node: Joint | Slice, bound: Bound) -> list[tuple[Expr, Bound]]:
        """Its members, but for some that are constant."""
        if isinstance(node, Joint):
            return [(part, bound) for part in node.parts]
        span = self.span(node, bound)
        indices = self.varying(node, bound) if span is None else span
        return [(node.body, {**bound, node.variable: tree.number(k)}) for k in indices]

    def labels(self, node: Expr, bound: Bound) -> Labels:
        if isinstance(node, Joint | Slice):
            columns = [self.labels(*part) for part in self.parts(node, bound)]
            return list(zip([0] * len(self.chances), *columns, strict=True))
        values = self.table(node, bound)
        first: dict[Value, Value] = {}
        for value in dict.fromkeys(values):
            earlier = dict.fromkeys(first.values())
            first[value] = next((one for one in earlier if self.are_same(one, value)), value)
        return [first[value] for value in values]

    def chance(self, outcomes: Sequence[int]) -> Expr:
        is_all = len(outcomes) == len(self.chances)
        return ONE if is_all else combined("sum", [self.chances[k] for k in outcomes])

    def cell_chances(self, labels: Labels) -> list[Expr]:
        """For each outcome, the chance of those that look like it."""
        found = {label: self.chance(cell) for label, cell in cells(labels).items()}
        return [found[label] for label in labels]

    def mean(self, values: Sequence[Value], cell: Sequence[int]) -> Value:
        def of(*column: Expr) -> Expr:
            if len(set(column)) == 1:
                return column[0]
            terms = [_times(self.chances[k], one) for k, one in zip(cell, column, strict=True)]
            return _ratio(combined("sum", terms), self.chance(cell))

        return self._each(of, *(values[k] for k in cell))

    def _means(self, node: tree.Expectation, bound: Bound) -> list[Value]:
        values, labels = self.table(node.operand, bound), self.labels(node.given, bound)
        means = {label: self.mean(values, cell) for label, cell in cells(labels).items()}
        return [means[label] for label in labels]

    def _information(self, node: tree.Information, bound: Bound) -> Expr:
        x, y, z = node.left, node.right, node.given
        labels = [self.labels(Joint(one), bound) for one in ((x, y, z), (z,), (x, z), (y, z))]
        xyz, given, xz, yz = map(self.cell_chances, labels)
        terms = []
        for k, *_ in cells(labels[0]).values():
            ratio = _ratio(_times(xyz[k], given[k]), _times(xz[k], yz[k]))
            terms += [] if ratio == ONE else [_times(xyz[k], tree.Call("log", (ratio,)))]
        return combined("sum", terms)

    def independent(self, members: Sequence[Labels]) -> Event:
        """Where the products are right, they sum to 1, and so no combination is missing."""
        members = [one for one in members if len(set(one)) > 1]
        margins, joint = list(map(self.cell_chances, members)), list(zip(*members, strict=True))
        return self._all_equal(
            (self.chance(cell), combined("prod", [one[cell[0]] for one in margins]))
            for cell in cells(joint).values()
        )

    def alike(self, left: Sequence[Value], right: Sequence[Value]) -> Event:
        everything = range(len(self.chances))
        return self._all_equal(
            (self._share(left, value, everything), self._share(right, value, everything))
            for value in dict.fromkeys(left)
        )

    def distributed(self, node: tree.Distributed, bound: Bound) -> Event:
        """It says nothing where the parameters are not valid."""
        values, pairs = self.table(node.variable, bound), []
        labels = self.labels(Joint((node.given, _parameters(node.law))), bound)
        outcomes = self._outcomes(bound)
        for cell in cells(labels).values():
            with suppress(UndefinedAt):
                for point, mass in self.masses(node.law, outcomes[cell[0]]).items():
                    need(len(point) == 1, "a number cannot have the law of several")
                    pairs.append((self._share(values, tree.number(point[0]), cell), mass))
        return self._all_equal(pairs)

    def _share(self, values: Sequence[Value], value: Value, cell: Sequence[int]) -> Expr:
        """The chance of this value, given the cell."""
        hits = [k for k in cell if values[k] == value or self.are_same(values[k], value)]
        return _ratio(self.chance(hits), self.chance(cell))

    def _all_equal(self, pairs: Iterable[tuple[Expr, Expr]]) -> Event:
        return self.joined("and", [self.compared("==", a, b) for a, b in pairs if a != b])

    def masses(self, law: tree.Node, bound: Bound) -> Masses:
        """Of a law with finitely many points. A point of `Copies` has several coordinates."""
        if isinstance(law, tree.AnyLaw):
            for condition, cause in declared.needs(law):
                self.demanded(condition, law, cause, bound)
        match law:
            case tree.Unknown(indices=indices) if source := chance.input_law(law):
                parts: dict[tuple[int, ...], list[Expr]] = {}
                for point, weight in self.masses(source, bound).items():
                    need(len(point) == 1, "a channel is given at single numbers only")
                    row = replace(law, indices=(*indices[:-1], tree.number(point[0])))
                    for output, mass in self.masses(row, bound).items():
                        parts.setdefault(output, []).append(_times(weight, mass))
                return {output: combined("sum", terms) for output, terms in parts.items()}
            case tree.Unknown(name, sort):
                at = tuple(self._index_of_law(one, bound) for one in law.indices)
                keys = [(*at, tree.number(k + 1)) for k in range(self.points)]
                weights = [cast(Expr, self.member(name, sort, key)) for key in keys]
                self.require(self._is_law(weights))
                return {(k,): weight for k, weight in enumerate(weights)}
            case tree.Categorical(Slice(body, index) as listed):
                need((span := self.span(listed, bound)) is not None, "a law has too many points")
                inside = ({**bound, index: tree.number(k)} for k in span or ())
                weights = [self.number(body, one) for one in inside]
                self.checked(self._is_law(weights), law, "its weights are not chances", bound)
                return {(k,): weight for k, weight in zip(span or (), weights, strict=True)}
            case tree.Law(family) if LAWS[family].discrete:
                lower, upper = (self._count(end, bound) for end in declared.support(law))
                need(upper - lower < _MOST_POINTS, "a law has too many points")
                given = {k: self.number(one, bound) for k, one in declared.arguments(law).items()}
                mass, points = declared.term(LAWS[family].weight), range(lower, upper + 1)
                return {(k,): self.finite(mass, {**given, "x": tree.number(k)}) for k in points}
            case tree.Mixture(weight_of_first, first, second):
                w, rest = (self.number(x, bound) for x in (weight_of_first, ONE - weight_of_first))
                pairs = _paired(self.masses(first, bound), self.masses(second, bound)).items()
                return {x: combined("sum", [_times(w, a), _times(rest, b)]) for x, (a, b) in pairs}
            case tree.Copies(one, copies):
                single, count = self.masses(one, bound), self._count(copies, bound)
                is_small = count < 5000 and len(single) ** count <= _MOST_POINTS
                need(is_small, "a law has too many points")
                self.steps -= count * len(single) ** count
                return {
                    sum(draws, ()): combined("prod", [single[x] for x in sorted(draws)])
                    for draws in product(single, repeat=count)
                }
        raise CertificateError("a finite space has no room for a law with infinitely many values")

    def _index_of_law(self, node: Expr, bound: Bound) -> Expr:
        """It may be any number or vector, but an instance gives laws at whole numbers only."""
        value = self.term(node, bound)
        index, *others = value if isinstance(value, tuple) else (value,)
        need(not others, "a law is not given at a vector of several coordinates")
        self.require_defined(index)
        if (whole := whole_value(index)) is not None:
            return tree.number(whole)
        self.require(self.compared("==", tree.Call("floor", (index,)), index))
        return index

    def _count(self, node: Expr, bound: Bound) -> int:
        need(tree.INFINITY not in tree.walk(node), "a law has infinitely many values")
        need((count := whole_value(self.number(node, bound))) is not None, "a size is not known")
        return cast(int, count)

    def _is_law(self, weights: Sequence[Expr]) -> Event:
        signs = [self.compared(">=", one, ZERO) for one in weights]
        return self.joined("and", [*signs, self.compared("==", combined("sum", weights), ONE)])

    def demanded(self, condition: Event, node: tree.Node, cause: str, bound: Bound) -> None:
        self.checked(self.event(condition, bound), node, cause, bound)

    def checked(self, event: Event, node: tree.Node, cause: str, bound: Bound) -> None:
        """`node` is undefined unless the event holds."""
        if event == FALSE:
            raise UndefinedAt(cast(Expr, node), cause, bound)
        self.require(event)

    def divergence(self, node: tree.Divergence, bound: Bound) -> Expr:
        """It declines one that is infinite."""
        kind = DIVERGENCES[node.kind]
        pairs = _paired(self.masses(node.left, bound), self.masses(node.right, bound)).values()
        given: dict[str, Value] = {}
        if kind.of_order_inf and node.arguments == (tree.INFINITY,):
            how, part, outer = "max", _P / _Q, "log(mean)"
        else:
            how, part, outer = "sum", _P * declared.term(kind.statistic), kind.outer
            written = dict(zip(kind.parameters, node.arguments, strict=True))
            given = {name: self.number(one, bound) for name, one in written.items()}
            for value in given.values():
                self.require_defined(cast(Expr, value))
            for one in kind.needs:
                condition = declared.formula(one.condition, **written)
                self.demanded(condition, node, one.otherwise, bound)
        part = tree.Conditional(Relation(">", _P, ZERO), part, ZERO)
        parts = [self.finite(part, {**given, "p": p, "q": q}) for p, q in pairs]
        return self.finite(declared.term(outer), {**given, "mean": combined(how, parts)})

    def finite(self, formula: Expr, bound: Bound) -> Expr:
        """One of the library's formulas. That it is undefined is no fault of the statement."""
        try:
            return self.number(formula, bound)
        except UndefinedAt:
            raise CertificateError("a divergence or a weight is not finite") from None


def cells(labels: Labels) -> dict[Hashable, list[int]]:
    """The outcomes that have each label."""
    found: dict[Hashable, list[int]] = {}
    for outcome, label in enumerate(labels):
        found.setdefault(label, []).append(outcome)
    return found


def _parameters(law: tree.Node) -> Expr:
    is_law = isinstance(law, tree.AnyLaw | tree.Categorical)
    if is_law or getattr(law, "sort", None) is tree.Sort.LAW:
        return Joint(tuple(map(_parameters, tree.children(law))))
    return cast(Expr, law)


def _paired(left: Masses, right: Masses) -> dict[tuple[int, ...], tuple[Expr, Expr]]:
    need(len({len(point) for point in left | right}) == 1, "two laws are on different spaces")
    return {point: (left.get(point, ZERO), right.get(point, ZERO)) for point in left | right}


def _times(left: Expr, right: Expr) -> Expr:
    return right if left == ONE else left if right == ONE else combined("prod", [left, right])


def _ratio(top: Expr, bottom: Expr) -> Expr:
    """`bottom` is a chance that is not 0."""
    if isinstance(top, tree.Number) and isinstance(bottom, tree.Number):
        return tree.Number(top.value / bottom.value)
    return top if bottom == ONE else ONE if top == bottom else top / bottom
