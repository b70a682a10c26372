"""The columns of draws of an instance: where each comes from, and where its values lie."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import cast

from verify.claims.faults import ClaimFault, Declined
from verify.empirical.dependent import CategoricalSource, DependentSource, FormulaSource
from verify.empirical.experiment import AnySource
from verify.intervals.enclosure import DomainError, enclose
from verify.intervals.interval import REALS, Interval
from verify.kernel.points import holds
from verify.language import compounds, declared
from verify.language.printing import to_text
from verify.library import FUNCTIONS, LAWS
from verify.pipeline.cases import Case
from verify.pipeline.drawn import ground
from verify.pipeline.experiments import Design
from verify.pipeline.values import Values
from verify.terms import shapes, tree
from verify.terms.tree import Expr


class Columns:
    """They are added in the order in which they can be drawn.

    `laws` has the columns that are drawn from one. What the hypotheses say of a term's range is
    kept apart from what the laws show, so that no hypothesis is established from itself.
    """

    def __init__(self, case: Case, values: Values) -> None:
        self.case, self.values = case, values
        self.design = Design(case, values)
        self.laws: dict[str, tree.AnyLaw] = {}
        self._shown: dict[str, Interval] = {}
        self._assumed: dict[Expr, Interval] = {}
        self._roots: dict[str, frozenset[str]] = {}
        self._whole: set[str] = set()

    @property
    def sources(self) -> dict[str, AnySource]:
        return self.design.sources

    def sampled(self, label: str, source: AnySource, sampler: str, within: Interval) -> Expr:
        self._assumed[tree.Name(label)] = within
        return self._add(label, source, REALS, frozenset({sampler}))

    def drawn(self, label: str, law: tree.AnyLaw) -> Expr:
        source, roots = self.source_of(law), self.roots([law]) | {label}
        self.laws[label] = law
        if all(is_discrete(one) for _, one in compounds.components(law)):
            self._whole.add(label)
        self._assumed[tree.Name(label)] = self._support(law, assumed=True)
        return self._add(label, source, self._support(law, assumed=False), roots)

    def computed(self, label: str, formula: Expr) -> Expr:
        self._assumed[tree.Name(label)] = self.range_of(formula)
        if self.is_whole(formula):
            self._whole.add(label)
        source = FormulaSource(self.design.named(formula, ()))
        return self._add(label, source, self.range_of(formula, False), self.roots([formula]))

    def source_of(self, law: tree.AnyLaw) -> AnySource:
        law = self.design.named(law, ())
        if isinstance(law, tree.Law) and law.family == "Categorical":
            return CategoricalSource(law.arguments)
        if tree.free_names(law):
            return DependentSource(law)
        for part in (one for one in tree.walk(law) if isinstance(one, tree.AnyLaw)):
            for need, cause in declared.needs(part):
                if holds(need) is False:
                    raise ClaimFault(f"{to_text(part)} is no law{self.case.where}: {cause}.")
        return self.design.mixture(law)

    def roots(self, nodes: Iterable[tree.Node]) -> frozenset[str]:
        """The draws from laws, and the samplers, on which they depend."""
        names = set[str]().union(*map(tree.free_names, nodes))
        return frozenset[str]().union(*(self._roots[name] for name in names))

    def is_whole(self, term: tree.Node) -> bool:
        match term:
            case tree.Name(name):
                return name in self._whole
            case tree.Number(value):
                return value.denominator == 1
            case tree.Call(function) if FUNCTIONS[function].whole:
                return True
            case tree.Conditional(_, then, otherwise):
                return self.is_whole(then) and self.is_whole(otherwise)
            case tree.Negative() | tree.Binary("+" | "-" | "*") | tree.Call("abs" | "min" | "max"):
                return all(map(self.is_whole, tree.children(term)))
        return False

    def has_moments(self, term: Expr) -> bool:
        """Whether its form shows that each of its powers has a finite mean."""
        match term:
            case _ if self.range_of(term).is_finite:
                return True
            case tree.Name(name) if name in self.laws:
                return all(
                    LAWS[law.family].all_moments
                    and (LAWS[law.family].location_scale or not tree.free_names(law))
                    and all(map(self.has_moments, law.arguments))
                    for _, law in compounds.components(self.laws[name])
                    if law.family != "Categorical"
                )
            case tree.Conditional(_, then, otherwise):
                return self.has_moments(then) and self.has_moments(otherwise)
            case tree.Binary("/", left, right):
                return self.has_moments(left) and self.range_of(tree.ONE / right).is_finite
            case tree.Binary("^", base, tree.Number(power)):
                return power >= 0 and self.has_moments(base)
            case tree.Binary("+" | "-" | "*") | tree.Call("abs" | "min" | "max" | "sqrt"):
                return all(self.has_moments(cast(Expr, one)) for one in tree.children(term))
            case tree.Negative(operand):
                return self.has_moments(operand)
        return False

    def may_tie(self, node: tree.Node) -> bool:
        """Whether it may have atoms, as far as its form shows."""
        laws = [self.laws.get(name) for name in tree.free_names(node)]
        if not all(
            law and not any(is_discrete(p) for _, p in compounds.components(law)) for law in laws
        ):
            return True
        inner = [one for child in tree.children(node) for one in tree.walk(child)]
        called = [one.function for one in inner if isinstance(one, tree.Call)]
        return (
            any(isinstance(one, tree.Conditional) for one in inner)
            or called.count("abs") > 1
            or any(name in ("min", "max") or not FUNCTIONS[name].continuous for name in called)
        )

    def assume(self, term: Expr, within: Interval) -> None:
        if tree.free_names(term) and (found := self.range_of(term).intersection(within)):
            self._assumed[term] = found
            if isinstance(term, tree.Call) and term.function == "abs":
                self.assume(term.arguments[0], found.hull(-found))

    def range_of(self, term: Expr, assumed: bool = True) -> Interval:
        """Wherever it is defined."""
        with suppress(DomainError, Declined):
            return self._enclosed(term, assumed, where_defined=True)
        return REALS

    def is_defined(self, term: Expr) -> bool:
        with suppress(DomainError, Declined):
            return bool(self._enclosed(term, False, where_defined=False))
        return False

    def always(self, event: tree.Event) -> bool:
        """Whether the supports of the laws show that it holds."""
        with suppress(DomainError, Declined):
            return bool(self._enclosed(tree.indicator(event), False, where_defined=False).lo > 0)
        return False

    def _enclosed(self, term: Expr, assumed: bool, where_defined: bool) -> Interval:
        box: dict[str, Interval] = {}

        def boxed(node: tree.Node) -> tree.Node:
            if isinstance(node, tree.Number):
                return node
            if assumed and node in self._assumed:
                found = self._assumed[node]
            elif isinstance(node, tree.Name):
                found = self._shown.get(node.name, REALS)
            elif isinstance(node, tree.Derived):
                found = self._value(node)
            else:
                return tree.map_children(node, boxed)
            box[name := f"#{len(box)}"] = found
            return tree.Name(name)

        return enclose(boxed(term), box, 128, where_defined=where_defined)  # type: ignore[arg-type]

    def _value(self, term: Expr) -> Interval:
        calls = (one for one in tree.walk(term) if isinstance(one, tree.External))
        if tree.free_names(term) or any(one.function not in self.case.quantities for one in calls):
            raise Declined(f"{to_text(term)} has no known value.")
        return self.values.of(self.case, term)

    def _add(self, label: str, source: AnySource, shown: Interval, roots: frozenset[str]) -> Expr:
        self.sources[label], self._shown[label], self._roots[label] = source, shown, roots
        return tree.Name(label)

    def _support(self, law: tree.AnyLaw, assumed: bool) -> Interval:
        found = []
        for _, one in compounds.components(law):
            low, high = (
                REALS if shapes.infinity_sign(end) else self.range_of(end, assumed)
                for end in support(one)
            )
            found.append(Interval(min(low.lo, high.hi), max(low.lo, high.hi)))
        return reduce(Interval.hull, found)


def is_discrete(law: tree.Law) -> bool:
    return law.family == "Categorical" or LAWS[law.family].discrete


def support(law: tree.Law) -> tuple[Expr, Expr]:
    if law.family == "Categorical":
        return tree.ONE, tree.number(len(law.arguments))
    lower, upper = declared.support(law)
    return ground.folded(lower), ground.folded(upper)
