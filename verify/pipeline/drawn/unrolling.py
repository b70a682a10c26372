"""A general term or formula, written out at an instance in the terms that arrays can evaluate."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TypeAlias, cast

from verify.claims.faults import ClaimFault, Declined
from verify.intervals.interval import Interval
from verify.kernel.instances.unrolling import FALSE, TRUE
from verify.kernel.points import exact_value, holds
from verify.language.instances import value_text
from verify.language.printing import to_text
from verify.pipeline.drawn import ground
from verify.pipeline.drawn.ground import Value, coordinatewise, folded, opposite
from verify.pipeline.supply import AnyLaw
from verify.terms import chance, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import NOTHING, ONE, ZERO, Event, Expr, Formula, Number, Relation, Sort

Bound: TypeAlias = Mapping[str, Value]
Ranged: TypeAlias = tree.Accumulation | tree.Fold | tree.Quantifier | tree.Slice

_MOST_STEPS = 1_000_000
_LONGEST_RANGE = 20_000
_LARGEST_SCALE = 2**24


@dataclass(frozen=True)
class Mean:
    """What a stand-in stands for: a mean, an information, or the chance that a formula fails."""

    node: tree.Expectation | tree.Information | tree.Surely
    bound: Bound
    coordinate: int = 0


class Unroller(ABC):
    """What averages over the outcomes becomes a stand-in, which `means` explains."""

    def __init__(self) -> None:
        self.means: dict[Expr, Mean] = {}
        self._steps = 0
        self._ranges: dict[object, Value] = {}

    @abstractmethod
    def member(self, name: str, indices: tuple[int, ...]) -> Value: ...

    @abstractmethod
    def applied(
        self, name: str, argument: Value, is_gradient: bool, indices: tuple[int, ...]
    ) -> Value: ...

    @abstractmethod
    def range_of(self, term: Expr) -> Interval: ...

    @abstractmethod
    def is_defined(self, term: Expr) -> bool:
        """Whether it is shown to be, at every outcome."""

    @abstractmethod
    def is_label(self, term: Expr) -> bool: ...

    @abstractmethod
    def dimension(self) -> int: ...

    def number(self, node: Expr, bound: Bound) -> Expr:
        if isinstance(found := self.value(node, bound), tuple):
            raise ClaimFault(f"{to_text(node)} is a number, and the instance makes it a vector.")
        return found

    def value(self, node: Expr, bound: Bound) -> Value:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise Declined("The instance is too large to write out. Use smaller sizes in `at`.")
        match node:
            case Number() | tree.Constant():
                return node
            case tree.Name(name) | tree.Unknown(name, _, ()):
                return bound[name] if name in bound else self.member(name, ())
            case tree.Unknown(name, _, indices):
                return self._selected(indices, bound, partial(self.member, name))
            case tree.Applied(function, argument) | tree.Gradient(function, argument):
                at, is_gradient = self.value(argument, bound), isinstance(node, tree.Gradient)
                one = partial(self.applied, function.name, at, is_gradient)
                return self._selected(function.indices, bound, one)
            case tree.Negative(operand):
                return coordinatewise(lambda a: folded(-a), self.value(operand, bound))
            case tree.Binary(operator, left, right):
                sides = self.value(left, bound), self.value(right, bound)
                return coordinatewise(lambda a, b: folded(tree.Binary(operator, a, b)), *sides)
            case tree.Call(function, arguments):
                return folded(tree.Call(function, tuple(self.number(a, bound) for a in arguments)))
            case tree.Conditional(condition, then, otherwise):
                if (event := self.event(condition, bound)) in (TRUE, FALSE):
                    return self.value(then if event == TRUE else otherwise, bound)
                return ground.chosen(event, self.value(then, bound), self.value(otherwise, bound))
            case tree.Dot(left, right):
                return _dot(self.value(left, bound), self.value(right, bound))
            case tree.Norm(operand):
                return _norm(self.value(operand, bound))
            case tree.Accumulation("sum") | tree.Fold() if not _is_series(node):
                key = (node, *(bound.get(name) for name in sorted(tree.free_names(node))))
                if key not in self._ranges:
                    self._ranges[key] = self._over_range(node, bound)
                return self._ranges[key]
            case tree.Expectation():
                return self._mean(node, bound)
            case tree.Information():
                return self.stand_in(Mean(node, bound))
            case tree.External(function, arguments):
                given = (a if self.is_label(a) else self.number(a, bound) for a in arguments)
                return tree.External(function, tuple(given))
        if isinstance(node, tree.Divergence) and not has_means(node):
            return self._by_cases(node, bound)
        if isinstance(node, tree.Drawing | tree.Binder) and not chance.has_chance(node):
            return self._inside(node, bound)
        raise Declined(f"{to_text(node)} cannot be simulated.")

    def event(self, formula: Formula, bound: Bound) -> Event:
        match formula:
            case Relation(sign, left, right):
                sides = self.value(left, bound), self.value(right, bound)
                gaps = coordinatewise(lambda a, b: cast(Expr, self.compared(sign, a, b)), *sides)
                parts = cast(tuple[Event, ...], ground.coordinates(gaps))
                return ground.joined("or" if sign == "!=" else "and", parts)
            case tree.Connective(operator, parts):
                return ground.joined(operator, [self.event(part, bound) for part in parts])
            case tree.Not(operand):
                return opposite(self.event(operand, bound))
            case tree.Implication(premise, conclusion):
                return self._implied(self.event(premise, bound), conclusion, bound)
            case tree.Equivalence(left, right):
                truths = (self.number(tree.indicator(one), bound) for one in (left, right))
                return self.compared("==", *truths)
            case tree.Quantifier("all", body) if formula.sort is Sort.WHOLE:
                each = self.indices(formula, bound)
                return ground.joined("and", [self._implied(is_in, body, b) for is_in, b in each])
            case tree.Quantifier("some", body) if formula.sort is Sort.WHOLE:
                return opposite(
                    self.event(replace(formula, kind="all", body=tree.Not(body)), bound)
                )
            case tree.Surely():
                return Relation("<=", self.stand_in(Mean(formula, bound)), ZERO)
        raise Declined(f"{to_text(formula)} cannot be simulated.")

    def compared(self, operator: tree.Comparison, left: Expr, right: Expr) -> Event:
        """In whole numbers where it can be, so that rounding decides no tie between counts."""
        relation = Relation(operator, left, right)
        if not isinstance(left, Number) and left == right and self.is_defined(left):
            return TRUE if operator in ("<=", "==", ">=") else FALSE
        if tree.is_constant(relation):
            return relation if (truth := holds(relation)) is None else TRUE if truth else FALSE
        if not tree.free_names(relation) or _is_choice(left) or _is_choice(right):
            return relation
        form = ground.linear(left - right)
        scale = math.lcm(*(factor.denominator for factor in form.values()))
        if not all(factor or term == ONE or self.is_defined(term) for term, factor in form.items()):
            return relation
        scale = scale if scale <= _LARGEST_SCALE else 1
        limit = Number(-form.pop(ONE, Fraction(0)) * scale)
        whole = ground.combined({term: factor * scale for term, factor in form.items()})
        if tree.is_constant(whole):
            return self.compared(operator, whole, limit)
        is_plain = isinstance(left, tree.Name) and isinstance(right, tree.Name)
        return relation if is_plain else Relation(operator, whole, limit)

    def law(self, law: AnyLaw, bound: Bound) -> tree.AnyLaw:
        """A categorical law has its chances as its arguments."""
        match law:
            case tree.Categorical(weights):
                return tree.Law("Categorical", tuple(self.variables(weights, bound)))
            case tree.Law(family, arguments):
                return tree.Law(family, tuple(self.number(one, bound) for one in arguments))
            case tree.Mixture(weight, first, second):
                parts = self.law(first, bound), self.law(second, bound)
                return tree.Mixture(self.number(weight, bound), *parts)
            case tree.Copies(one, count):
                return tree.Copies(self.law(one, bound), self.number(count, bound))
        return _blended(self.number(law, bound))

    def variables(self, several: Expr, bound: Bound) -> list[Expr]:
        """The numbers of which it consists."""
        return [one for part in self.parts(several, bound) for one in part]

    def parts(self, several: Expr, bound: Bound) -> list[list[Expr]]:
        if isinstance(several, tree.Joint):
            return [self.variables(part, bound) for part in several.parts]
        if not isinstance(several, tree.Slice):
            return [list(ground.coordinates(self.value(several, bound)))]
        return [self.variables(several.body, b) for _, b in self.indices(several, bound)]

    def indices(self, node: Ranged, bound: Bound) -> Iterator[tuple[Event, Bound]]:
        """Each index that the range may hold, with the event that it does."""
        if is_endless(node):
            raise Declined(f"{to_text(node)} has no end, and cannot be simulated.")
        lower, upper = self.number(node.lower, bound), self.number(node.upper, bound)
        first, last = self.span(lower, node.lower).start, self.span(upper, node.upper).stop
        if last - first > _LONGEST_RANGE:
            raise Declined(f"{to_text(node)} has too many terms to write out. Use smaller sizes.")
        for index in map(tree.number, range(first, last)):
            ends: list[tuple[Expr, Expr]] = [(lower, index)] * bool(tree.free_names(lower))
            ends += [(index, upper)] * bool(tree.free_names(upper))
            is_in = ground.joined("and", [self.compared("<=", *pair) for pair in ends])
            yield is_in, {**bound, node.variable: index}

    def span(self, index: Expr, written: Expr) -> range:
        """The values that a whole term may take."""
        if not tree.free_names(index):
            value = exact_value(index) if tree.is_constant(index) else None
            if value is None or value.denominator > 1:
                raise ClaimFault(f"{to_text(written)} must be whole, and is {to_text(index)}.")
            return range(int(value), int(value) + 1)
        reach = self.range_of(index)
        if not reach.is_finite or float(reach.hi - reach.lo) > _LONGEST_RANGE:
            raise Declined(
                f"{to_text(written)} is a random index with no small range, so it cannot be "
                "simulated. Give it one in `given`, as in `M in 1..n`."
            )
        return range(math.ceil(float(reach.lo)), math.floor(float(reach.hi)) + 1)

    def stand_in(self, mean: Mean, suffix: str = "") -> Expr:
        text = shown(mean.node, mean.bound)
        if isinstance(mean.node, tree.Surely):
            text = f"P(not ({shown(mean.node.body, mean.bound)}))"
        for name in sorted(tree.free_names(mean.node) & mean.bound.keys()):
            if isinstance(vector := mean.bound[name], tuple):
                text += f" at {name} = {value_text(vector)}"
        self.means.setdefault(term := tree.External(text + suffix, ()), mean)
        return term

    def _mean(self, node: tree.Expectation, bound: Bound) -> Value:
        if is_vector(node):
            return tuple(
                self.stand_in(Mean(node, bound, place), f", coordinate {place + 1}")
                for place in range(self.dimension())
            )
        pair = chance.as_covariance(node)
        if pair and pair[0] != pair[1]:
            both = (pair[0] + pair[1], pair[0] - pair[1])
            wide, narrow = (chance.covariance(one, one, node.given) for one in both)
            return self.value((wide - narrow) / 4, bound)
        return self.stand_in(Mean(node, bound))

    def _implied(self, premise: Event, conclusion: Formula, bound: Bound) -> Event:
        """The conclusion need be defined only where the premise holds."""
        if premise == FALSE or (then := self.event(conclusion, bound)) == TRUE:
            return TRUE
        if premise == TRUE or then == FALSE:
            return then if premise == TRUE else opposite(premise)
        if all(self.is_defined(one.left - one.right) for one in shapes.comparisons(then)):
            return ground.joined("or", [opposite(premise), then])
        return Relation("==", tree.Conditional(premise, tree.indicator(then), ONE), ONE)

    def _selected(
        self, indices: tuple[Expr, ...], bound: Bound, at: Callable[[tuple[int, ...]], Value]
    ) -> Value:
        """A random index chooses by halving its range."""
        values = [self.number(one, bound) for one in indices]
        spans = list(map(self.span, values, indices))

        def among(spans: list[range]) -> Value:
            place = next((k for k, span in enumerate(spans) if len(span) > 1), None)
            if place is None:
                return at(tuple(span.start for span in spans))
            span, half = spans[place], len(spans[place]) // 2
            low, high = (
                among([*spans[:place], part, *spans[place + 1 :]])
                for part in (span[:half], span[half:])
            )
            return ground.chosen(Relation("<", values[place], tree.number(span[half])), low, high)

        return among(spans)

    def _over_range(self, node: tree.Accumulation | tree.Fold, bound: Bound) -> Value:
        is_fixed = not tree.is_random(node.lower + node.upper)
        if node.kind == "sum" and is_fixed and (operand := _under_the_mean(node.body)):
            # One interval for the total is far narrower than the sum of one for each term.
            return self.value(tree.Expectation(replace(node, body=operand)), bound)
        each = [(is_in, self.value(node.body, b)) for is_in, b in self.indices(node, bound)]
        if node.kind == "sum":
            return coordinatewise(ground.total, *(ground.chosen(*one, ZERO) for one in each))
        if node.kind == "prod":
            factors = [cast(Expr, ground.chosen(*one, ONE)) for one in each]
            return ground.balanced(lambda a, b: a * b, factors or [ONE])
        always = [value for is_in, value in each if is_in == TRUE]
        if not each:
            raise ClaimFault(f"{shown(node, bound)} is undefined, since its range is empty.")
        if not always:
            raise Declined(f"{to_text(node)} has a random range, and cannot be simulated.")
        terms = [cast(Expr, ground.chosen(*one, always[0])) for one in each]
        return ground.balanced(lambda a, b: tree.Call(node.kind, (a, b)), terms)

    def _by_cases(self, node: tree.Divergence, bound: Bound) -> Value:
        """A divergence of laws with random indices, as a choice among those of their members."""
        laws = [one for one in tree.walk(node) if getattr(one, "sort", None) is Sort.LAW]
        written = (one for law in laws for one in tree.children(law) if tree.is_random(one))
        indices = cast(tuple[Expr, ...], tuple(dict.fromkeys(written)))

        if any(map(is_continuous, indices)):
            raise Declined(f"{to_text(node)} has a random parameter, and cannot be simulated.")

        def at(values: tuple[int, ...]) -> Value:
            fixed = ground.replaced(node, dict(zip(indices, map(tree.number, values), strict=True)))
            if tree.is_random(fixed):
                raise Declined(f"{to_text(node)} has a random parameter, and cannot be simulated.")
            return self._inside(fixed, bound)

        return self._selected(indices, bound, at)

    def _inside(self, node: tree.N, bound: Bound) -> tree.N:
        """A term that the engines for numbers take, with the instance put into its parts."""
        inner = {**bound, **{name: tree.Name(name) for name in tree.bound_names(node)}}
        first = tree.children(node)[0]

        def written(child: tree.Node) -> tree.Node:
            if isinstance(child, tree.Draw):
                return replace(child, law=cast(tree.Law, self.law(child.law, inner)))
            if isinstance(child, tree.AnyLaw):
                return self.law(child, bound)
            if isinstance(child, tree.Formula):
                return self.event(child, inner)
            return self.number(cast(Expr, child), inner if child is first else bound)

        return tree.map_children(node, written)


def is_continuous(index: Expr) -> bool:
    """Whether it is a random index that need not be whole, as only a law can have."""
    parts = (one for one in tree.walk(index) if isinstance(one, tree.Random))
    return any(one.sort is not Sort.WHOLE for one in parts)


def has_means(node: tree.Node) -> bool:
    return any(isinstance(one, tree.OverOutcomes) for one in tree.walk(node))


def is_endless(node: Ranged) -> bool:
    return bool(shapes.infinity_sign(node.lower) or shapes.infinity_sign(node.upper))


def shown(node: tree.Node, bound: Bound) -> str:
    numbers = {name: value for name, value in bound.items() if not isinstance(value, tuple)}
    return to_text(tree.substitute(node, numbers))


def _blended(law: tree.Node) -> tree.AnyLaw:
    """A random choice between laws, as one law with random parameters or a random weight."""
    if not isinstance(law, tree.Conditional):
        return cast(tree.AnyLaw, law)
    first, second = _blended(law.then), _blended(law.otherwise)
    if (
        isinstance(first, tree.Law)
        and isinstance(second, tree.Law)
        and ((first.family, len(first.arguments)) == (second.family, len(second.arguments)))
    ):
        pairs = zip(first.arguments, second.arguments, strict=True)
        arguments = (a if a == b else tree.Conditional(law.condition, a, b) for a, b in pairs)
        return replace(first, arguments=tuple(arguments))
    return tree.Mixture(tree.indicator(law.condition), first, second)


def _is_series(node: tree.Accumulation | tree.Fold) -> bool:
    return isinstance(node, tree.Accumulation) and is_endless(node)


def _is_choice(term: Expr) -> bool:
    return isinstance(term, tree.Conditional) or getattr(term, "function", "") in ("min", "max")


def _dot(left: Value, right: Value) -> Expr:
    products = coordinatewise(lambda a, b: folded(a**2 if a == b else a * b), left, right)
    return ground.total(*ground.coordinates(products))


def _norm(vector: Value) -> Expr:
    if len(parts := ground.coordinates(vector)) == 1:
        return folded(tree.Call("abs", parts))
    return folded(tree.Call("sqrt", (_dot(vector, vector),)))


def _under_the_mean(term: Expr) -> Expr | None:
    """That of which it is the mean, if it is one mean times constants."""
    match term:
        case tree.Expectation(operand, given) if given == NOTHING:
            return None if chance.as_covariance(term) else operand
        case tree.Binary("*" | "/", left, right) if not chance.has_chance(right):
            inner = _under_the_mean(left)
            return inner and replace(term, left=inner)
        case tree.Binary("*", left, right) if not chance.has_chance(left):
            inner = _under_the_mean(right)
            return inner and replace(term, right=inner)
    return None
