"""A statement about chance written out for one layout, with unknown values and chances."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import cast

from verify.intervals.rational import fold
from verify.kernel.general.definedness import demands, finite_divergences
from verify.kernel.instances.outcomes import Labels, Outcomes, at_each_outcome, cells
from verify.kernel.instances.unrolling import TRUE, Bound, combined, whole_value
from verify.kernel.points import exact_value
from verify.kernel.reading import need
from verify.language.instances import CHANCES, OUTCOME, Coordinates, Value, key_text, value_text
from verify.refute.general.algebra import tidy
from verify.refute.general.drafts import Draft, Unfit
from verify.refute.general.plans import Outline, Plan
from verify.refute.general.spaces.layouts import Frame, Layout, Member, Reading, Stated, Survey
from verify.refute.general.writing import LETTERS, instance_of
from verify.terms import chance, shapes, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import ONE, ZERO, Event, Expr, Number, Relation, Sort

_WIDEST_SAMPLE = 10  # Further out, a moment generating function overflows.


class SpaceDraft(Outcomes, Draft):
    """Values that are written differently are taken to differ."""

    def __init__(
        self,
        outline: Outline,
        plan: Plan,
        steps: int,
        rng: random.Random,
        lessons: list[Fraction],
        space: tuple[Survey, Layout, Frame],
    ) -> None:
        super().__init__(outline, plan, steps, rng, lessons)
        self.survey, self.layout, self.frame = space
        self.outcomes = self.frame.outcomes
        self.odds: set[str] = set()  # The unknowns from which chances are made.
        self.columns: dict[Member, list[Value]] = {}
        self.laws: dict[Member, list[Expr]] = {}
        self._symbols: dict[Hashable, Value] = {}
        self._weights: dict[Hashable, list[Expr]] = {}
        self._finite: dict[Hashable, Expr] = {}
        randoms = (name for name, one in outline.unknowns.items() if isinstance(one, tree.Random))
        stated = (law for one in outline.assertion.hypotheses for law in chance.laws_stated(one))
        is_drawn_from = any(chance.is_arbitrary_law(one.law) for one in stated)
        self.set_space(
            [ONE] * len(self.outcomes), 2 if is_drawn_from else self.layout.arity, randoms
        )

    def write(self) -> None:
        self.chances = [self.chance([k]) for k in range(len(self.outcomes))]
        super().write()

    @property
    def assertion(self) -> Assertion:
        is_invalid = self.layout.shape == "invalid"
        return _on_outcomes(self.outline.assertion, len(self.outcomes), is_invalid)

    def context(self) -> Hashable:
        return self._path, self._in_claim

    def require(self, event: Event) -> None:
        """Each arbitrary law is one by construction."""

    def checked(self, event: Event, node: tree.Node, cause: str, bound: Bound) -> None:
        self._needing(event)

    def event(self, formula: tree.Formula, bound: Bound) -> Event:
        """That a divergence is finite does not say that it is well formed."""
        if not isinstance(formula, tree.Defined):
            return super().event(formula, bound)
        self._in_claim, flaws = True, list(self.flaws)
        try:
            return super().event(formula, bound)
        finally:
            self._in_claim, self.flaws = False, flaws

    def are_same(self, left: Value, right: Value) -> bool:
        """Where a hypothesis conditions on a tree, it does no harm if two branches merge."""
        if self._in_claim or self.layout.shape != "tree":
            pairs = zip(self.vector(left), self.vector(right), strict=True)
            apart = self.joined("or", [self.compared("!=", a, b) for a, b in pairs if a != b])
            if all(isinstance(one, tree.Name | tree.Negative | Number) for one in _sides(apart)):
                self._add(apart)
        return False

    def varying(self, node: tree.Slice, bound: Bound) -> Iterable[int]:
        return self._head(cast(tree.Quantifier, node), bound)

    def _samples(self, node: tree.Quantifier) -> list[Value]:
        found = super()._samples(node)
        return [x for x in found if not isinstance(x, Number) or abs(x.value) <= _WIDEST_SAMPLE]

    def member(self, name: str, sort: Sort, indices: Coordinates) -> Value:
        if name not in self.randoms and sort is not Sort.LAW:
            return super().member(name, sort, indices)
        member, place = (name, self._own_key(name, indices[:-1])), cast(Number, indices[-1])
        if sort is Sort.LAW:
            if member not in self.laws:
                self.laws[member] = self._law()
            return self.laws[member][int(place.value) - 1]
        if (later := self.continued(name, sort, indices[:-1], {OUTCOME: place})) is not None:
            return later
        if member not in self.columns:
            readings = self.frame.readings.get(member) or [()] * len(self.outcomes)
            is_sliced = self.outline.with_claim or name in _sliced(self.outline.assertion)
            is_endless = name in self.outline.endless or sort is Sort.VECTOR
            if member[1] is None and is_endless and is_sliced:
                readings = [()] * len(self.outcomes)
            self.columns[member] = [self._value(member, sort, one) for one in readings]
        return self.columns[member][int(place.value) - 1]

    def _value(self, member: Member, sort: Sort, reading: Reading) -> Value:
        if stated := self.survey.stated.get(member):
            return tree.number(stated.support[reading[0] if reading else 0])
        if member[0] in _made_whole(self.outline.assertion):
            sort = Sort.WHOLE
        if (span := self._whole_values(member[0], sort)) is not None:
            index = tree.number(span[(reading[-1] if reading else 0) % len(span)])
            return self.vector(index) if sort is Sort.VECTOR else index
        is_signed = self.layout.is_symmetric and bool(reading)
        key = self.frame.owners.get(member, member), reading[:-1] if is_signed else reading
        if key not in self._symbols:
            is_whole = sort is Sort.WHOLE
            coordinates = tuple(
                self.unknown() for _ in range(self.dimension * (sort is Sort.VECTOR))
            )
            self._symbols[key] = coordinates or self.unknown(is_whole)
        value = self._symbols[key]
        if is_signed and reading[-1]:
            return self._each(lambda x: -x if reading[-1] == 1 else ZERO, value)
        return value

    def _whole_values(self, name: str, sort: Sort) -> range | None:
        """Those to give a variable that is an index, or is whole and has a least value."""
        ends: dict[bool, int] = {}
        sizes = {key: Number(value) for key, value in self.plan.sizes.items()}
        for is_lower, end in _ends(self.outline.assertion, name) if sort is Sort.WHOLE else ():
            if (value := whole_value(fold(tree.substitute(end, sizes)))) is not None:
                ends[is_lower] = value
        if True not in ends and name not in self.outline.deciding:
            return None
        first = ends.get(True, 1)
        return range(first, max(ends.get(False, first + 9), first) + 1)

    def _law(self) -> list[Expr]:
        holes = self.layout.holes
        if not holes or (hole := holes[len(self.laws) % len(holes)]) is None:
            return self._simplex(self.points)
        weights = self._simplex(self.points - 1)
        return [*weights[:hole], ZERO, *weights[hole:]]

    def _simplex(self, size: int, is_symmetric: bool = False) -> list[Expr]:
        """By odds against the last, which may be any positive numbers."""
        if size == 1 or self.layout.chances == "even" or (is_symmetric and size == 2):
            return [Number(Fraction(1, size))] * size
        odds = [self.unknown() for _ in range(1 if is_symmetric else size - 1)]
        for one in odds:
            self.odds |= tree.free_names(one)
            self._add(Relation(">", one, ZERO))
        odds = [*odds * (2 if is_symmetric else 1), ONE]
        return [one / combined("sum", odds) for one in odds]

    def _branches(self, level: int, first: int) -> list[Expr]:
        """The chances of a digit's values, after the earlier digits of the outcome `first`."""
        digit = self.frame.digits[level]
        is_linked = digit.draws or self.layout.chances == "linked"
        key = (level, self.outcomes[first][:level]) if is_linked else digit.tag
        if key not in self._weights:
            if digit.draws:
                node, bound, support = self.survey.stated[digit.draws]
                state = self._path, self._in_claim
                self._path, self._in_claim = (), False
                masses = self.masses(node.law, {**bound, OUTCOME: tree.number(first + 1)})
                self._path, self._in_claim = state
                self._weights[key] = [tidy(masses.get((k,), ZERO)) for k in support]
            else:
                self._weights[key] = self._simplex(digit.arity, self.layout.is_symmetric)
        return self._weights[key]

    def _integral(self, values: Mapping[int, Expr], level: int = 0) -> Expr:
        """One digit at a time, so that those on which the values do not depend drop out."""
        if level == len(self.frame.digits):
            return next(iter(values.values()))
        self.steps -= 1
        groups: dict[int, dict[int, Expr]] = {}
        for outcome, value in values.items():
            groups.setdefault(self.outcomes[outcome][level], {})[outcome] = value
        parts = {digit: self._integral(group, level + 1) for digit, group in groups.items()}
        if len(parts) == self.frame.digits[level].arity and len(set(parts.values())) == 1:
            return parts[0]
        weights = self._branches(level, next(iter(values)))
        terms = [(weights[digit], part) for digit, part in parts.items() if part != ZERO]
        return combined("sum", [w if x == ONE else combined("prod", [w, x]) for w, x in terms])

    def chance(self, outcomes: Sequence[int]) -> Expr:
        return self._integral(dict.fromkeys(outcomes, ONE)) if outcomes else ZERO

    def mean(self, values: Sequence[Value], cell: Sequence[int]) -> Value:
        size = self.chance(cell)

        def of(*column: Expr) -> Expr:
            if len(set(column)) == 1:
                return column[0]
            total = self._integral(dict(zip(cell, column, strict=True)))
            return total if size == ONE else fold(total / size)

        return self._each(of, *(values[k] for k in cell))

    def independent(self, members: Sequence[Labels]) -> Event:
        """If the readings combine freely and the digits are not linked, no equation is needed."""
        counts = [len(set(one)) for one in members]
        joint = cells(list(zip(*members, strict=True)))
        if math.prod(counts) > len(joint) > 0:
            return Relation("!=", ZERO, ZERO)
        is_plain = self.layout.chances != "linked" and self.layout.shape != "coded"
        return TRUE if is_plain and not self._in_claim else super().independent(members)

    def distributed(self, node: tree.Distributed, bound: Bound) -> Event:
        self.table(node.variable, bound)
        return TRUE

    def finite(self, formula: Expr, bound: Bound) -> Expr:
        """A weight that is not written as 0 is taken to be positive."""
        key = formula, tuple(bound.items())
        if key not in self._finite:
            values = {name: cast(Expr, value) for name, value in bound.items()}
            if isinstance(formula, tree.Conditional):
                values |= {name: tidy(values[name]) for name in "pq"}
                formula = ZERO if values["p"] == ZERO else formula.then
            self.steps -= 6
            self._finite[key] = found = tidy(tree.substitute(formula, values))
            for node in tree.walk(found) if values.get("q") == ZERO else ():
                match node:
                    case tree.Binary("/", _, tree.ZERO):
                        raise Unfit
                    case tree.Binary("^", tree.ZERO, power):
                        self._add(self.compared(">", power, ZERO))
        return self._finite[key]

    def instance(self, values: Mapping[str, Expr]) -> dict[str, str]:
        """Outcomes of chance 0 are left out, and those that look alike are merged."""

        def exact(value: Value) -> Value:
            return self._each(lambda one: tidy(fold(tree.substitute(one, values))), value)

        def key_of(member: Member) -> str:
            name, key = member
            return key_text(name, LETTERS[: len(known[name].indices)] if key is None else key)

        values = {name: _plainest(value) for name, value in values.items()}
        known, found = self.outline.unknowns, instance_of(self, values)
        members = sorted(self.columns, key=lambda one: (one[0], one[1] is None, one[1]))
        rows: dict[tuple[Value, ...], Expr] = {}
        for k, mass in enumerate(self.chances):
            row = tuple(exact(self.columns[one][k]) for one in members)
            rows[row] = cast(Expr, exact(rows.get(row, ZERO) + mass))
        rows = {row: chance for row, chance in rows.items() if chance != ZERO}
        lists: dict[str, Sequence[Value]] = {CHANCES: list(rows.values())} if members else {}
        lists |= dict(zip(map(key_of, members), zip(*rows, strict=True), strict=True))
        even = [Number(Fraction(1, self.points))] * self.points
        lists |= {n: even for n, one in known.items() if one.sort is Sort.LAW and not one.indices}
        lists |= {key_of(one): list(map(exact, weights)) for one, weights in self.laws.items()}
        found = {key: text for key, text in found.items() if key not in lists}
        for name in sorted(self.randoms) if self.survey.stated else ():
            is_open = known[name].indices and name not in self.plan.recurrences
            if is_open and not any(one[0] == name for one in self.survey.stated):
                found.setdefault(key_of((name, None)), "0")  # A law is stated given all members.
        return found | {key: _list_text(column) for key, column in lists.items()}


class Surveyor(SpaceDraft):
    """A draft with one outcome, which only takes notes."""

    def __init__(self, outline: Outline, plan: Plan, steps: int) -> None:
        space = Survey(), Layout(), Frame((), {}, {})
        super().__init__(outline, plan, steps, random.Random(0), [], space)
        self._read: list[Member] = []

    def surveyed(self) -> Survey:
        self.write()
        formulas = self.outline.assertion.formula, *self.outline.assertion.hypotheses
        for node in (node for formula in formulas for node in tree.walk(formula)):
            match node:
                case tree.Expectation(operand, given):
                    self.survey.observed |= tree.free_names(given)
                    self.survey.predictable |= tree.free_names(given) - tree.free_names(operand)
                case tree.Surely(Relation("==", tree.Random(name))):
                    self.survey.predictable.add(name)
        self.survey.members = dict.fromkeys(self.columns)
        return self.survey

    def _add(self, event: Event) -> None:
        if event != TRUE and self._is_about_sizes:
            super()._add(event)

    def _assume(self, formula: tree.Formula, bound: Bound) -> None:
        self._is_about_sizes = tree.is_elementary(formula)
        super()._assume(formula, bound)
        self._is_about_sizes = False

    _is_about_sizes = False

    def table(self, node: Expr, bound: Bound) -> list[Value]:
        self._tables.clear()  # So that each member is seen to be read.
        return super().table(node, bound)

    def member(self, name: str, sort: Sort, indices: Coordinates) -> Value:
        if name in self.randoms:
            self._read.append((name, self._own_key(name, indices[:-1])))
        return super().member(name, sort, indices)

    def _members_of(self, node: Expr, bound: Bound) -> list[Member]:
        self._read = []
        self.labels(node, bound)
        return self._read

    def event(self, formula: tree.Formula, bound: Bound) -> Event:
        survey = self.survey
        match formula:
            case tree.Independent(members) if not self._in_claim:
                groups = [self._members_of(*part) for part in self.parts(members, bound)]
                need(len(groups) < 200, "too many independent variables")
                for group, other in itertools.permutations(groups, 2):
                    for member in group:
                        survey.rivals.setdefault(member, set()).update(other)
            case tree.Determined(tree.Random() as term, given) if not self._in_claim:
                member = self._members_of(term, bound)[-1]
                survey.sources.setdefault(member, list(self._members_of(given, bound)))
            case tree.Alike(tree.Random() as left, tree.Random() as right) if not self._in_claim:
                a, b = (self._members_of(one, bound)[-1] for one in (left, right))
                survey.twins[a] = survey.twins.get(b, b)
            case tree.Distributed(variable, law):
                member = self._members_of(variable, bound)[-1]
                need(member[1] is not None, "too many variables have a stated law")
                masses = self.masses(law, {**bound, OUTCOME: ONE})
                is_fixed = not tree.is_random(law)
                support = [x[0] for x, mass in masses.items() if not (is_fixed and mass == ZERO)]
                survey.stated[member] = Stated(formula, bound, tuple(support))
        return super().event(formula, bound)


@lru_cache(maxsize=64)
def _on_outcomes(assertion: Assertion, count: int, is_invalid: bool) -> Assertion:
    claim = shapes.joined("and", demands(assertion)) if is_invalid else assertion.formula
    given = *assertion.hypotheses, *finite_divergences(assertion)
    hypotheses = tuple(at_each_outcome(one, count) for one in given)
    return replace(assertion, formula=at_each_outcome(claim, count), hypotheses=hypotheses)


@lru_cache(maxsize=64)
def _ends(assertion: Assertion, name: str) -> list[tuple[bool, Expr]]:
    """The bounds that hypotheses put on a random variable, each with whether it is a lower one."""
    found = []
    for node in (node for one in assertion.hypotheses for node in tree.walk(one)):
        match node:
            case tree.Surely(Relation("<=" | ">=" as sign, tree.Random(other), end)) if (
                other == name
            ):
                found.append((sign == ">=", end))
            case tree.Surely(Relation("<=" | ">=" as sign, end, tree.Random(other))) if (
                other == name
            ):
                found.append((sign == "<=", end))
    return [one for one in found if tree.is_elementary(one[1])]


@lru_cache(maxsize=64)
def _made_whole(assertion: Assertion) -> set[str]:
    """The random families whose members a hypothesis such as `Y[i] in 1..k` makes whole."""
    found = set()
    for node in (node for one in assertion.hypotheses for node in tree.walk(one)):
        match node:
            case Relation("==", tree.Call("floor", (tree.Random(name) as inside,)), other):
                found |= {name} if other == inside else set()
    return found


@lru_cache(maxsize=64)
def _sliced(assertion: Assertion) -> set[str]:
    """The families that a hypothesis takes together, whose late members must be constant."""
    nodes = (node for one in assertion.hypotheses for node in tree.walk(one))
    return set[str]().union(*(tree.free_names(one) for one in nodes if isinstance(one, tree.Slice)))


def _plainest(value: Expr) -> Expr:
    return value if (rational := exact_value(value)) is None else Number(rational)


def _sides(event: Event) -> Iterator[Expr]:
    relations = (one for one in tree.walk(event) if isinstance(one, Relation))
    return (side for one in relations for side in (one.left, one.right))


def _list_text(values: Sequence[Value]) -> str:
    def text(value: Value) -> str:
        is_short = isinstance(value, Number) and value.value.denominator < 10**4 > abs(value.value)
        return str(cast(Number, value).value) if is_short else value_text(value)

    return f"[{', '.join(map(text, values))}]"
