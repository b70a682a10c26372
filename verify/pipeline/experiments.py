"""From the random terms of a case to something that can be simulated."""

from __future__ import annotations

import math
from collections.abc import Sequence

from verify.claims.faults import ClaimFault, Declined
from verify.empirical.dependent import DependentSource
from verify.empirical.divergences import GapSource, range_of_statistic
from verify.empirical.experiment import AnySource, Experiment, Term
from verify.empirical.sources import LawSource, MixtureSource, SamplerSource, Source
from verify.intervals import decimals
from verify.intervals.interval import REALS, Interval
from verify.kernel.points import holds
from verify.language import compounds, declared
from verify.language.compounds import is_supremum
from verify.language.printing import to_text
from verify.library import DIVERGENCES, LAWS
from verify.pipeline.cases import Case
from verify.pipeline.ranges import range_of_draws
from verify.pipeline.values import Values, amount, as_float, as_floats, call_text, stated_range
from verify.terms import tree

_MOST_COPIES = 32


def is_random(term: tree.Expr) -> bool:
    return isinstance(term, tree.Probability | tree.Moment | tree.Divergence)


class Design:
    """Collects the sources that the terms of one case draw from."""

    def __init__(self, case: Case, values: Values) -> None:
        self._case = case
        self._values = values
        self.sources: dict[str, AnySource] = {}

    def experiment(self, terms: Sequence[tree.Expr], seed: int, key: str) -> Experiment:
        planned = tuple(map(self.term, terms))
        return Experiment(self.sources, planned, seed, key)

    def named(self, node: tree.N, draws: tuple[tree.Draw, ...]) -> tree.N:
        """`node` at the instance, with a name for each source and a number for each inner term."""
        drawn: dict[str, tree.Expr] = {}
        for place, draw in enumerate(draws):
            source: Source | DependentSource
            if tree.free_names(draw.law) & drawn.keys():
                source = DependentSource(self._with_sources(draw.law, draws[:place], drawn))
            else:
                source = (
                    self._law(draw.law) if type(draw.law) is tree.Law else self.mixture(draw.law)
                )
            drawn[draw.name] = self._name_for(draw.name, source)
        return self._with_sources(node, draws, drawn)

    def _with_sources(
        self, node: tree.N, draws: tuple[tree.Draw, ...], drawn: dict[str, tree.Expr]
    ) -> tree.N:
        case = self._case
        stand_ins: dict[tree.Expr, tree.Expr] = {}
        for term in tree.terms(node):
            if isinstance(term, tree.External) and case.quantities[term.function].kind == "sampler":
                source = self._sampler(term)
                stand_ins[term] = self._name_for(source.call, source)
            elif tree.free_names(term) & {draw.name for draw in draws}:
                raise Declined(f"{to_text(term)} depends on a draw, and cannot be simulated.")
            else:
                stand_ins[term] = _as_number(term, self._values.of(case, term))
        return tree.substitute(case.closed(tree.replace_terms(node, stand_ins), draws), drawn)

    def _name_for(self, label: str, source: Source | DependentSource) -> tree.Name:
        """Two sources may share a label: a call's text is rounded, and a name's law can vary."""
        while self.sources.setdefault(label, source) != source:
            label += "′"
        return tree.Name(label)

    def term(self, term: tree.Expr) -> Term:
        text = to_text(term)
        if isinstance(term, tree.Probability):
            return Term(text, "P", self.named(term.event, term.draws), 0.0, 1.0)
        if isinstance(term, tree.Divergence):
            return self._divergence(term)
        assert isinstance(term, tree.Moment)
        operand = self.named(term.operand, term.draws)
        low, high = float_ends(range_of_draws(self._case, term.operand, term.draws, self._values))
        laws = [law for draw in term.draws for _, law in compounds.components(draw.law)]
        random = tree.parents(term.draws)
        heavy = [
            one for one in laws if not LAWS[one.family].all_moments or tree.free_names(one) & random
        ]
        if heavy and math.isinf(high - low):
            raise Declined(
                f"{text} may be infinite under {to_text(heavy[0])}, which no sample shows."
            )
        if term.kind == "E":
            return Term(text, "E", operand, low, high)
        if any(self.sources[name].max_weight for name in tree.free_names(operand)):
            raise Declined(f"{text} cannot be estimated by importance sampling. Use E[...].")
        return Term(text, "Var", operand, 0.0, (high - low) * (high - low) / 2 * (1 + 1e-12))

    def _divergence(self, term: tree.Divergence) -> Term:
        text = to_text(term)
        if is_supremum(term):
            raise Declined(f"{text} is a supremum, which no sample shows.")
        (left, n), (right, others) = compounds.single(term.left), compounds.single(term.right)
        copies = self._enclosed(n).value
        if copies != self._enclosed(others).value or copies not in range(1, _MOST_COPIES + 1):
            raise Declined(f"{text} is simulated only for 1 to {_MOST_COPIES} copies of each law.")
        source = GapSource(self.mixture(left), self.mixture(right), int(copies or 1))
        laws = [law for _, law in (*source.own.components, *source.other.components)]
        if len({law.is_discrete for law in laws}) > 1:
            raise Declined(f"{text} compares a discrete law with a continuous one.")
        given = tuple(self.named(one, ()) for one in term.arguments)
        declaration = DIVERGENCES[term.kind]
        named = dict(zip(declaration.parameters, given, strict=True))
        if not all(holds(declared.formula(one.condition, **named)) for one in declaration.needs):
            raise Declined(f"{text} cannot be simulated{self._case.where}.")
        is_mean = declaration.outer == "mean"
        low, high = float_ends(range_of_statistic(term.kind, given) if is_mean else REALS)
        return Term(text, term.kind, self._name_for(text, source), low, high, given)

    def _enclosed(self, term: tree.Expr) -> Interval:
        inner = {one: self._values.of(self._case, one) for one in tree.terms(term)}
        return self._case.enclose(term, inner)

    def mixture(self, law: tree.AnyLaw) -> MixtureSource:
        if any(isinstance(part, tree.Copies) for part in tree.walk(law)):
            raise Declined(f"{to_text(law)} is a mixture of copies, which is not simulated.")
        parts = compounds.components(law)
        shares = [as_float("w", self._enclosed(share)) for share, _ in parts]
        if min(shares) < 0:
            raise Declined(f"{to_text(law)} cannot be simulated{self._case.where}.")
        return MixtureSource(tuple(zip(shares, (self._law(one) for _, one in parts), strict=True)))

    def _law(self, law: tree.Law) -> LawSource:
        found = map(self._enclosed, law.arguments)
        parameters = tuple(map(as_float, LAWS[law.family].parameters, found))
        source = LawSource(law.family, parameters)
        if not all(holds(need) for need, _ in declared.needs(source.law)):
            raise Declined(f"{to_text(law)} cannot be simulated{self._case.where}.")
        return source

    def _sampler(self, call: tree.External) -> SamplerSource:
        quantity = self._case.quantities[call.function]
        arguments = self._values.arguments(self._case, call)
        text, max_weight = call_text(quantity, arguments), None
        if quantity.max_weight is not None:
            max_weight = float_ends(amount(quantity.max_weight, arguments))[1]
            if not 1e-300 < max_weight < 1e300:
                raise ClaimFault(f"`max_weight` of {text} must lie between 1e-300 and 1e300.")
        low, high = float_ends(stated_range(quantity, arguments))
        return SamplerSource(
            text, quantity.function, as_floats(arguments), quantity.batched, low, high, max_weight
        )


def float_ends(interval: Interval) -> tuple[float, float]:
    """Rounded outwards."""
    low, high = float(interval.lo), float(interval.hi)
    return (
        low if interval.lo >= low else math.nextafter(low, -math.inf),
        high if interval.hi <= high else math.nextafter(high, math.inf),
    )


def _as_number(term: tree.Expr, value: Interval) -> tree.Expr:
    if value.value is not None:
        return tree.Number(value.value)
    low, high = float_ends(value)
    near = decimals.to_fraction(value.lo)
    if near is None or not high - low <= 1e-14 * max(abs(low), abs(high), 1e-16):
        raise Declined(f"{to_text(term)} is not known well enough to stand inside a simulation.")
    return tree.Number(near)
