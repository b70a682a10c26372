"""Whether an instance meets the hypotheses: shown exactly, checked on each draw, or tested."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from verify.claims.faults import ClaimFault, Declined
from verify.claims.instances import describe
from verify.empirical.arrays import as_float
from verify.empirical.experiment import AnySource, Experiment, Requirement
from verify.kernel.instances.unrolling import FALSE, TRUE
from verify.language import compounds, declared
from verify.language.printing import to_text
from verify.pipeline.drawn import ground, testing
from verify.pipeline.drawn.averaging import is_conditional
from verify.pipeline.drawn.clauses import Clause, clauses, is_conditioned
from verify.pipeline.drawn.columns import support
from verify.pipeline.drawn.estimands import Excess, estimand, mean_of
from verify.pipeline.drawn.ground import is_function_of
from verify.pipeline.drawn.testing import Batch, Test
from verify.pipeline.drawn.unrolling import has_means, is_endless
from verify.pipeline.drawn.world import MOST_MISSED, Missing, World
from verify.pipeline.reading import allows_a_tie
from verify.terms import shapes, tree
from verify.terms.tree import ONE, ZERO, Event, Expr, Formula, Relation

# The chance that the tests of one instance accuse it wrongly.
_FALSE_ALARM = 1e-9
_ROUNDING = 1e-11


class Checklist:
    """Raises `ClaimFault` at a hypothesis that is false. `tested` and `untested` are not shown."""

    def __init__(self, world: World) -> None:
        self.world, self.columns = world, world.columns
        self.required: list[Requirement] = []
        self.tested: dict[str, None] = {}
        self.untested: dict[str, None] = {}
        self._tests: list[tuple[str, Test]] = []
        self._pooled: dict[str, list[tuple[Expr, AnySource]]] = {}
        # What the members of one hypothesis say together shows a slighter fault in all of them.
        self._gaps: dict[tuple[str, str], list[Expr]] = {}
        self._dependent: dict[frozenset[str], frozenset[str]] = {}
        self._text, self._missed = "", 0

    def take(self, hypotheses: Sequence[Formula]) -> None:
        """Laws come last, since what they are independent of is all that the rest has used."""
        world = self.world
        world.reach = max([4, *(index for _, indices in world.members for index in indices)])
        for hypothesis in sorted(hypotheses, key=_lateness):
            self._text, self._dependent = to_text(hypothesis), {}
            self._missed = 0
            try:
                each = list(clauses(world, Clause(hypothesis, {})))
                if any(map(_is_sampled, tree.walk(hypothesis))):
                    (self.tested if each else self.untested)[self._text] = None
                for clause in each:
                    if isinstance(clause.formula, tree.Distributed) and clause.is_whole:
                        world.value(clause.formula.variable, clause.bound)
                for clause in each:
                    self._take(clause)
                    if self._missed == MOST_MISSED:
                        break
            except (Declined, Missing) as reason:
                self._pass_over(reason)
        for name, value in list(world.whole_members()):
            if not self.columns.is_whole(value):
                self._text = f"{name} integer"
                self._surely(Relation("==", tree.Call("floor", (value,)), value), "")
        self.tested |= world.approximations
        for label, law in self.columns.laws.items():
            if tree.free_names(law) and not self._is_valid(law):
                self.tested[f"that the law of {label} has valid parameters"] = None

    def test(self, experiment: Experiment, count: int) -> None:
        tests = [*self._tests]
        tests += [
            (text, partial(testing.laws, rows)) for text, rows in self._pooled.items() if rows[1:]
        ]
        for (text, operator), gaps in self._gaps.items():
            with suppress(Declined):
                term = mean_of(self.world, text, ground.total(*gaps) / len(gaps))
                tests += [(text, partial(testing.conditional, term, operator, []))] * (
                    len(gaps) > 1
                )
        if not (tests or self.required):
            return
        experiment.require_unseeded()
        values = experiment.draw(count, "hypotheses")[0]
        batch = Batch(experiment, values, count, _FALSE_ALARM / max(1, len(tests)))
        for self._text, test in tests:
            try:
                with np.errstate(all="ignore"):
                    found = test(batch)
            except Declined:
                self.untested[self._text] = None
                continue
            if found:
                raise ClaimFault(self._broken(f"on {count:,} draws, {found}"))

    def _take(self, clause: Clause) -> None:
        try:
            self._clause(clause)
        except (Declined, Missing) as reason:
            if clause.is_whole or not isinstance(reason, Missing):
                self._pass_over(reason)

    def _pass_over(self, reason: Exception) -> None:
        if isinstance(reason, Missing) and not self.world.may_lack(reason):
            raise reason
        self._missed += isinstance(reason, Missing)
        self.untested[self._text] = None

    def _clause(self, clause: Clause) -> None:
        formula, bound, world = clause.formula, clause.bound, self.world
        if isinstance(formula, Relation) and is_conditioned(formula):
            self._conditional(clause, formula)
        elif not isinstance(formula, tree.OfLaws):
            event = self._event(clause)
            means = [world.means[term] for term in tree.terms(event) if term in world.means]
            if tree.free_names(event) or not has_means(formula) or any(map(is_conditional, means)):
                self._surely(world.averager.settled(event), clause.text if bound else "")
            else:
                self._of_means(event)
        elif clause.guards:
            raise Declined("It holds only on an event.")
        elif isinstance(formula, tree.Distributed):
            self._distributed(clause, formula)
        elif isinstance(formula, tree.Independent):
            self._independent(clause, formula)
        elif isinstance(formula, tree.Alike):
            self._alike(
                clause, *(self._variables(one, clause) for one in (formula.left, formula.right))
            )
        elif isinstance(formula, tree.Determined):
            terms, given = (self._variables(one, clause) for one in (formula.term, formula.given))
            if not all(is_function_of(term, given) for term in terms):
                self._add(
                    partial(testing.determined, clause.text, self._named(terms), self._named(given))
                )
        elif isinstance(formula, tree.Integrable):
            for term in self._variables(formula.term, clause):
                is_bounded = self.columns.range_of(term, assumed=False).is_finite
                if not is_bounded and world.averager.averaged(term, frozenset()) is None:
                    raise Declined("No sample shows that a mean is finite.")

    def _event(self, clause: Clause) -> Event:
        event = self.world.event(clause.formula, clause.bound)
        if event != TRUE and self.world.rounded and self._is_tied(clause):
            return TRUE
        return ground.joined("or", [*map(ground.opposite, clause.guards), event])

    def _is_tied(self, clause: Clause) -> bool:
        """Whether it compares constants that differ by no more than the rounding of a long one."""
        formula = clause.formula
        if not (isinstance(formula, Relation) and allows_a_tie(formula)):
            return False
        sides = [self.world.value(one, clause.bound) for one in (formula.left, formula.right)]
        gaps = ground.coordinates(ground.coordinatewise(lambda a, b: a - b, *sides))
        if not all(map(tree.is_constant, gaps)):
            return False
        sizes = (abs(as_float(one)) for side in sides for one in ground.coordinates(side))
        slack = _ROUNDING * max(min(self.world.rounded, 1.0), *sizes)
        return all(abs(as_float(gap)) <= slack < np.inf for gap in gaps)

    def _variables(self, several: Expr, clause: Clause) -> list[Expr]:
        return [
            self.world.averager.settled(one) for one in self.world.variables(several, clause.bound)
        ]

    def _used(self, several: Expr, clause: Clause) -> list[Expr]:
        """A family that is declared whole counts as far as it is used. The rest may be anything."""
        if isinstance(several, tree.Joint):
            return [one for part in several.parts for one in self._used(part, clause)]
        if not (isinstance(several, tree.Slice) and is_endless(several)):
            return self._variables(several, clause)
        names = {one.name for one in tree.walk(several) if isinstance(one, tree.Random)}
        members = (value for key, value in self.world.members.items() if key[0] in names)
        return [one for value in members for one in ground.coordinates(value)]

    def _named(self, terms: Sequence[Expr]) -> list[Expr]:
        return [self.columns.design.named(one, ()) for one in terms]

    def _add(self, test: Test) -> None:
        self.tested[self._text] = None
        self._tests.append((self._text, test))

    def _broken(self, how: str) -> str:
        return (
            f"An instance does not meet the hypothesis `{self._text}`: {how}. "
            f"Mend `given`, or the instance: {describe(self.columns.case.at)}."
        )

    def _surely(self, event: Event, text: str) -> None:
        if event == TRUE or self.columns.always(event):
            return
        where = f"`{text}`" if text else "it"
        if event == FALSE or (
            not tree.free_names(event) and self.columns.always(ground.opposite(event))
        ):
            raise ClaimFault(self._broken(f"{where} is false"))
        fails = (
            self.world.averager.averaged(tree.indicator(ground.opposite(event)), frozenset(), False)
            if self._is_finite(event)
            else None
        )
        if fails == ZERO:
            return
        if isinstance(fails, tree.Number):
            raise ClaimFault(self._broken(f"{where} fails with chance {to_text(fails)}"))
        self.tested[self._text] = None
        before, _, after = self._broken(f"{where} fails at the draw \0").partition("\0")
        self.required.append(Requirement(self.columns.design.named(event, ()), before, after))

    def _is_finite(self, event: Event) -> bool:
        """Whether all that it reads is whole, so that its chance is a sum and needs no search."""
        return all(self.columns.is_whole(tree.Name(one)) for one in self.columns.roots([event]))

    def _of_means(self, event: Event) -> None:
        world, values = self.world, self.columns.values
        stand_ins = [term for term in tree.terms(event) if term in world.means]
        exact = {term: found for term in stand_ins if (found := world.averager.exact(term))}
        case = replace(self.columns.case, relation=Relation("==", tree.indicator(event), ONE))
        settled = replace(case, relation=tree.replace_terms(case.relation, exact))
        known = {one: values.of(case, one) for one in settled.terms if one not in world.means}
        if len(exact) == len(stand_ins):
            sides = {term: case.enclose(value, known) for term, value in exact.items()}
            try:
                truth = settled.truth(known)
            except ClaimFault:
                where = f", where {testing.values_text(sides)}" * bool(sides)
                raise ClaimFault(self._broken(f"it is undefined{where}")) from None
            if truth is False:
                raise ClaimFault(self._broken(testing.values_text(sides) or "it is false"))
            if truth:
                return
        terms = {one: estimand(world, one) for one in stand_ins}
        known |= {one: values.of(case, one) for one in case.terms if one not in world.means}
        self._add(partial(testing.means, case, known, terms))
        if isinstance(event, Relation) and event.operator != "!=":
            form = ground.linear(event.left - event.right)
            is_plain = all(one.kind in ("E", "P") for one in terms.values())
            if is_plain and all(one in terms or tree.is_constant(one) for one in form):
                with suppress(Declined):
                    inner = {one: world.averager.operand(world.means[one]) for one in terms}
                    gap = tree.replace_terms(ground.combined(form), inner)
                    self._gaps.setdefault((self._text, event.operator), []).append(gap)

    def _conditional(self, clause: Clause, relation: Relation) -> None:
        try:
            excess = Excess(self.world, relation, clause.bound, clause.guards)
        except Declined:
            self._surely(self.world.averager.settled(self._event(clause)), clause.text)
            return
        if (gaps := excess.exact()) is not None:
            holds = (self.world.compared(relation.operator, gap, ZERO) for gap in gaps)
            event = ground.joined(
                "or", [ground.opposite(excess.guard), ground.joined("and", holds)]
            )
            if event == TRUE or self.columns.always(event):
                return
        for operand in excess.operands():
            term = mean_of(self.world, clause.text, operand)
            self._gaps.setdefault((self._text, relation.operator), []).append(operand)
            self._add(
                partial(testing.conditional, term, relation.operator, self._named(excess.given))
            )

    def _independent(self, clause: Clause, formula: tree.Independent) -> None:
        world, several = self.world, formula.members
        if isinstance(several, tree.Slice) and is_endless(several):
            self.tested[self._text] = None
            indices = [
                key[-1] for name, key in world.members if name in tree.free_names(several) and key
            ]
            ends = map(tree.number, (min(indices, default=1), max(indices, default=0)))
            lower, upper = (
                cut if shapes.infinity_sign(end) else end
                for end, cut in zip((several.lower, several.upper), ends, strict=True)
            )
            several = replace(several, lower=lower, upper=upper)
        parts = [
            [world.averager.settled(one) for one in part]
            for part in world.parts(several, clause.bound)
        ]
        roots = [self.columns.roots(part) for part in parts]
        # Two samplers may share a state that their calls do not show.
        by_code = sum(not one.isdisjoint(world.samplers) for one in roots)
        if by_code > 1 or sum(map(len, roots)) > len(frozenset[str]().union(*roots)):
            self._add(partial(testing.independent, [self._named(part) for part in parts if part]))

    def _alike(self, clause: Clause, first: list[Expr], second: list[Expr]) -> None:
        if self._as_drawn(first) != self._as_drawn(second):
            for pair in zip(self._named(first), self._named(second), strict=False):
                self._add(partial(testing.alike, clause.text, pair))

    def _as_drawn(self, terms: list[Expr]) -> object:
        """The same for terms that are written alike in draws from the same laws."""
        laws, names = self.columns.laws, dict[str, Expr]()
        pending: list[tree.Node] = [*terms]
        for node in pending:
            for name in (one.name for one in tree.walk(node) if isinstance(one, tree.Name)):
                if name not in laws:
                    return terms
                if name not in names:
                    names[name] = tree.Name(f"#{len(names)}")
                    pending.append(laws[name])
        return [tree.substitute(node, names) for node in pending]

    def _distributed(self, clause: Clause, formula: tree.Distributed) -> None:
        world, columns = self.world, self.columns
        [drawn] = self._variables(formula.variable, clause)
        law = world.averager.settled(world.law(formula.law, clause.bound))
        is_own = isinstance(drawn, tree.Name) and columns.laws.get(drawn.name) == law
        if (
            is_own
            and to_text(drawn) == _variable_of(clause, formula)
            and self._is_apart(drawn, formula)
        ):
            return
        given = self._used(formula.given, clause)
        if is_own and cast(tree.Name, drawn).name not in columns.roots(given):
            return
        if len(parts := compounds.components(law)) == 1:
            lower, upper = support(parts[0][1])
            for pair in ((lower, drawn), (drawn, upper)):
                if not any(map(shapes.infinity_sign, pair)):
                    self._surely(world.compared("<=", *pair), "")
        [drawn], source = self._named([drawn]), columns.source_of(law)
        label = _variable_of(clause, formula)
        self._add(
            partial(testing.law, label, drawn, source, self._named([*given, *_random_parts(law)]))
        )
        if not tree.free_names(law):
            self._pooled.setdefault(self._text, []).append((drawn, source))

    def _is_apart(self, drawn: Expr, formula: tree.Distributed) -> bool:
        """Whether no other member of the families that it is given is made from it."""
        names = frozenset(
            one.name for one in tree.walk(formula.given) if isinstance(one, tree.Random)
        )
        members = self.world.members.items()
        if names not in self._dependent:
            self._dependent[names] = self.columns.roots(
                term
                for key, value in members
                if key[0] in names and not self.world.is_plain_draw(key)
                for term in ground.coordinates(value)
            )
        others = names - {formula.variable.name}
        is_used = others <= {key[0] for key, _ in members}
        is_ruled = any(one in self.world.supply.rules for one in names)
        return is_used and not is_ruled and to_text(drawn) not in self._dependent[names]

    def _is_valid(self, law: tree.AnyLaw) -> bool:
        parts = [one for one in tree.walk(law) if isinstance(one, tree.AnyLaw)]
        if any(getattr(one, "family", "") == "Categorical" for one in parts):
            return False
        return all(self.columns.always(need) for one in parts for need, _ in declared.needs(one))


def on_samplers(world: World) -> list[str]:
    """The hypotheses on the values or the law of what a sampler returns, which no draws show."""
    names, rules = set(world.supply.sampled), world.supply.rules
    for _ in rules:
        names |= {name for name in rules if any(rule.names & names for rule in rules[name])}

    def reads(node: tree.Node) -> bool:
        if isinstance(node, tree.Distributed):
            return node.variable.name in names
        if isinstance(node, tree.Relation | tree.Alike):
            return not names.isdisjoint(tree.free_names(node))
        is_by_form = isinstance(node, tree.Independent | tree.Determined | tree.Integrable)
        return not is_by_form and any(map(reads, tree.children(node)))

    return [to_text(one) for one in world.claim.statement.hypotheses if reads(one)]


def _variable_of(clause: Clause, formula: tree.Distributed) -> str:
    return replace(clause, formula=cast(Formula, formula.variable)).text


def _is_sampled(node: tree.Node) -> bool:
    """Whether it speaks of infinitely many points, of which only some are looked at."""
    return isinstance(node, tree.Property) or (
        isinstance(node, tree.Quantifier) and is_endless(node)
    )


def _lateness(hypothesis: Formula) -> tuple[bool, bool]:
    kinds = set(map(type, tree.walk(hypothesis)))
    return tree.Distributed in kinds, tree.Independent in kinds


def _random_parts(law: tree.AnyLaw) -> list[Expr]:
    arguments = (one for _, part in compounds.components(law) for one in part.arguments)
    return [one for one in arguments if tree.free_names(one)]
