"""One instance, from its hypotheses to a measurement of each part of the statement."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import cast

from verify.claims.claim import Claim, Quantity
from verify.claims.evidence import Measurement, Outcome
from verify.claims.faults import ClaimFault, Declined
from verify.claims.instances import Instance, as_text, subject
from verify.empirical.experiment import Experiment, Term
from verify.errors import CertificateError, InputError
from verify.intervals.interval import Interval
from verify.kernel.general.definedness import finite_divergences
from verify.kernel.instances.unrolling import TRUE
from verify.language.printing import to_text
from verify.library import DIVERGENCES
from verify.pipeline import exact
from verify.pipeline.assertions import own_values
from verify.pipeline.cases import Case
from verify.pipeline.drawn import ground
from verify.pipeline.drawn.assuming import assume_ranges
from verify.pipeline.drawn.clauses import Clause
from verify.pipeline.drawn.comparisons import Comparison, comparisons, exact_means, outcome_of
from verify.pipeline.drawn.estimands import Excess, estimand, mean_of
from verify.pipeline.drawn.hypotheses import Checklist, on_samplers
from verify.pipeline.drawn.piloting import worst_event
from verify.pipeline.drawn.world import Missing, World
from verify.pipeline.experiments import is_random
from verify.pipeline.privacy import is_loss
from verify.pipeline.simulation import Simulator
from verify.pipeline.supply import is_law
from verify.pipeline.values import Values
from verify.terms import chance, tree
from verify.terms.tree import Expr, Relation

_TO_TEST, _LEAST_TO_TEST = 2**14, 2**11
_NUMBERS_TO_TEST, _NUMBERS_IN_A_CHUNK = 2**20, 2**22


@dataclass
class Plan:
    """`known` has the stand-ins that have exact values, and `terms` those that are simulated."""

    comparisons: list[Comparison]
    known: dict[Expr, Interval] = field(default_factory=dict)
    terms: dict[Expr, Term] = field(default_factory=dict)


class Trial:
    """Raises `ClaimFault` if the instance is shown not to meet a hypothesis."""

    def __init__(
        self, claim: Claim, instance: Instance, values: Values, with_statement: bool, seed: int = 0
    ) -> None:
        self.claim, self.instance = claim, instance
        self.world = world = World(claim, instance, values, seed=seed)
        statement = claim.statement
        hypotheses, passed_over = list(statement.hypotheses), list[tree.Formula]()
        if _leaves_all_to_routes(world):
            passed_over = [one for one in hypotheses if chance.has_variables(one)]
            hypotheses = [one for one in hypotheses if one not in passed_over]
            with_statement &= not any(map(chance.has_variables, statement.parts))
        assume_ranges(world, hypotheses)
        self.plans: dict[tuple[int, str | None], Plan | Declined] = {}
        wanted: list[tuple[int, str | None, Expr | None]] = [
            (part, None, None) for part in range(len(statement.parts)) if with_statement
        ]
        wanted += [
            (0, *one) for one in zip(claim.wording.measured_by, statement.routes, strict=True)
        ]
        for part, text, route in wanted:
            try:
                self.plans[part, text] = self._plan(comparisons(world, part, route), bool(text))
            except Declined as reason:
                self.plans[part, text] = reason
            except Missing as missing:
                if text or not world.may_lack(missing):
                    raise
        self.checklist = Checklist(world)
        self.checklist.take(hypotheses)
        self.checklist.untested |= dict.fromkeys(map(to_text, passed_over))
        self.tested_on = 0  # How many draws the hypotheses were tested on.

    def measure(
        self, key: tuple[int, str | None], simulator: Simulator, cross_check: bool, deadline: float
    ) -> tuple[list[Measurement], bool]:
        """Also says whether the clock cut it short."""
        if isinstance(plan := self.plans[key], Declined):
            raise plan
        quantities = self._quantities(plan)
        cases = [Case(one.relation, one.at(self.instance), quantities) for one in plan.comparisons]
        shared = {one.name: getattr(simulator, one.name) for one in fields(Simulator)}
        own = replace(
            _Simulator(**shared, trial=self, plan=plan),
            values=simulator.values.knowing(plan.known),
            alpha=simulator.alpha / len(cases),
            width=self._width(plan) if plan.terms else 1,
            is_compared=bool(self.claim.statement.routes),
        )
        if not self.tested_on:
            width, streams = self._width(plan), f"{self.claim.id}{cases[0].where}"
            usual = max(_LEAST_TO_TEST, min(_TO_TEST, _NUMBERS_TO_TEST // width))
            self.tested_on = max(8, min(own.to_cross_check(cases[0]), usual))
            self.checklist.test(self.experiment((), own.seed, streams, width), self.tested_on)
        terms = [term for case in cases for term in case.terms]
        if any(own.is_simulated(term) or is_loss(cases[0], term) for term in terms):
            # No draws settle that a formula never fails, so it gets a fixed number.
            is_fixed = cross_check or any(term.kind == "fails" for term in plan.terms.values())
            found, cut_short = own.measure(cases, is_fixed, deadline)
        else:
            found, cut_short = [exact.measure(case, own.values) for case in cases], False
        return list(map(self._finished, plan.comparisons, found)), cut_short

    def experiment(self, terms: Sequence[Term], seed: int, key: str, width: int) -> Experiment:
        world = self.world
        return Experiment(
            dict(world.columns.sources), tuple(terms), seed, key, tuple(world.samplers.values()),
            tuple(self.checklist.required), max(32, _NUMBERS_IN_A_CHUNK // width),
        )  # fmt: skip

    @cached_property
    def doubts(self) -> list[str]:
        """The hypotheses that are not established, even by the kernel's check of an instance."""
        from verify.refute.general import evaluate

        whole, checklist = self.claim.statement.assertion, self.checklist
        doubts = checklist.tested | checklist.untested | dict.fromkeys(on_samplers(self.world))
        point = {k: text for k, text in self.world.supply.point.items() if not is_law(text)}
        fixed = tuple(one for one in whole.hypotheses if not chance.has_chance(one))
        if doubts.keys() & (texts := set(map(to_text, fixed))):
            alone = replace(whole, formula=TRUE, hypotheses=fixed)
            with suppress(CertificateError, InputError):
                evaluate(alone, own_values(alone, point))
                doubts = {text: None for text in doubts if text not in texts}
        if not all(_is_bounded(plan) for (_, route), plan in self.plans.items() if not route):
            doubts["that each mean of the statement is finite"] = None
        if not (doubts or self._has_finite_divergences()):
            doubts["that each divergence of the statement is finite"] = None
        for term, mean in () if doubts else list(self.world.means.items()):
            if not self.world.averager.is_finite(mean):
                doubts[f"that {cast(tree.External, term).function} is finite"] = None
        return list(doubts)

    def _has_finite_divergences(self) -> bool:
        """The statement assumes so, also of those that the violated comparison does not name."""
        checklist, assumed = (
            Checklist(self.world),
            finite_divergences(self.claim.statement.assertion),
        )
        if not assumed:
            return True
        try:
            checklist.take([_as_comparison(one) for one in assumed])
        except (ClaimFault, Declined, Missing):
            return False
        return not (checklist.tested or checklist.untested)

    def _plan(self, found: list[Comparison], has_route: bool) -> Plan:
        world = self.world
        plan = Plan(found, exact_means(world, found, has_route))
        for one in found:
            if one.excess:
                plan.terms[one.relation.left] = self._excess(one.relation, one.excess)
            for term in tree.terms(one.relation):
                if term in world.means and term not in plan.known and term not in plan.terms:
                    plan.terms[term] = estimand(world, term)
        return plan

    def _excess(self, weaker: Relation, clause: Clause) -> Term:
        """A conditional bound implies the same of the mean on any event of what is given."""
        world, text = self.world, cast(tree.External, weaker.left).function
        relation = cast(Relation, clause.formula)
        try:
            excess = Excess(world, relation, clause.bound)
            operand, given = ground.total(*excess.operands()), excess.given
        except Declined:
            gaps = world.variables(relation.left - relation.right, clause.bound)
            given = [operand := world.averager.settled(ground.total(*gaps))]
        event = worst_event(world, operand, given, weaker.operator)
        term = mean_of(world, text, cast(Expr, ground.chosen(event, operand, tree.ZERO)))
        return replace(term, description=f"on the event {to_text(event)[:200]}" * (event != TRUE))

    def _quantities(self, plan: Plan) -> dict[str, Quantity]:
        """Each stand-in is a quantity, which has the range that it has before any draw."""
        is_batched = all(one.batched for one in self.world.samplers.values())
        quantities = dict(self.claim.quantities)
        for stand_in in (one for one in (*plan.terms, *plan.known) if not is_random(one)):
            name, term = cast(tree.External, stand_in).function, plan.terms.get(stand_in)
            low, high = (
                tree.Number(Fraction(end)) if math.isfinite(end) else None
                for end in ((term.low, term.high) if term else (-math.inf, math.inf))
            )
            quantities[name] = Quantity(name, "sampler", float, (), "", (low, high), is_batched)
        return quantities

    def _width(self, plan: Plan) -> int:
        """About how many numbers one draw costs."""
        nodes = [term.operand for term in plan.terms.values()]
        nodes += [one.event for one in self.checklist.required]
        shapes = (shape for one in self.world.samplers.values() for shape in one.shapes.values())
        columns = max(len(self.world.columns.sources), sum(map(math.prod, shapes)))
        return 1 + columns + sum(1 for node in nodes for _ in tree.walk(node)) // 4

    def _finished(self, comparison: Comparison, found: Measurement) -> Measurement:
        checklist, outcome = self.checklist, outcome_of(comparison, found)
        doubts = (
            self.doubts if outcome is Outcome.VIOLATED else checklist.tested | checklist.untested
        )
        return replace(
            found,
            at=as_text(comparison.at(self.instance)),
            relation=comparison.text,
            outcome=outcome,
            values={text.removesuffix("()"): value for text, value in found.values.items()},
            tested=[one for one in doubts if one not in checklist.untested],
            untested=[one for one in doubts if one in checklist.untested],
        )


def _as_comparison(node: tree.N) -> tree.N:
    """With a comparison for each `Defined` divergence, unless all of its kind are finite."""
    match node:
        case tree.Defined(tree.Divergence(kind) as term):
            may_be_infinite = bool(DIVERGENCES[kind].finite_if)
            return cast(tree.N, Relation("<", term, term + 1) if may_be_infinite else TRUE)
    return cast(tree.N, tree.map_children(node, _as_comparison))


def _is_bounded(plan: Plan | Declined) -> bool:
    return isinstance(plan, Plan) and all(
        math.isfinite(t.high - t.low) for t in plan.terms.values()
    )


def _leaves_all_to_routes(world: World) -> bool:
    """Whether there are routes, and nothing says what any random variable is."""
    supply, statement = world.supply, world.claim.statement
    is_given = supply.sampled or any(supply.is_random(subject(key)) for key in supply.point)
    has_laws = any(any(chance.laws_stated(one)) for one in statement.assumptions)
    return bool(statement.routes) and not (is_given or has_laws)


@dataclass(frozen=True, kw_only=True)
class _Simulator(Simulator):
    trial: Trial
    plan: Plan

    def is_simulated(self, term: Expr) -> bool:
        return term in self.plan.terms or (is_random(term) and term not in self.plan.known)

    def experiment(self, case: Case, terms: Sequence[Expr], key: str) -> Experiment:
        if not self.plan.terms:
            return super().experiment(case, terms, key)
        design = self.trial.world.columns.design
        planned = [self.plan.terms.get(term) or design.term(term) for term in terms]
        return self.trial.experiment(planned, self.seed, key, self.width)
