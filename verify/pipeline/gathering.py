"""Which engines run on a claim, and in what order."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from verify.claims.claim import Claim
from verify.claims.evidence import Evidence, Method, Outcome
from verify.claims.faults import ClaimFault, Declined, brief_message
from verify.claims.instances import Instance, as_text, describe, read_value
from verify.claims.result import Effort
from verify.claims.settings import Settings
from verify.empirical.chunks import ChunkMap
from verify.errors import InputError
from verify.language.printing import to_text
from verify.pipeline import exact
from verify.pipeline.assertions import is_finite, pinned_assertion
from verify.pipeline.cases import Case, has_python, pinned_problem
from verify.pipeline.engines import decide_by_any_engine, decide_numbers
from verify.pipeline.recalling import recalled
from verify.pipeline.summaries import collect
from verify.pipeline.unused_laws import invalid_law
from verify.pipeline.values import Values
from verify.refute.decide import domain_points, find_counterexample
from verify.terms import tree
from verify.terms.sequent import Sequent

if TYPE_CHECKING:
    from verify.pipeline.simulation import Simulator

_PROBES_BESIDE_A_PROOF = 6
_PROBES_TO_REFUTE = 24
# The rest of the time is kept for summing up, and for a look that runs over.
_SIMULATION_SHARE = 0.8


@dataclass
class Gathering:
    """`evidence` grows as the work goes on, so a time limit loses only what was under way.

    With `brief`, a statement that is decided gets no further checks.
    """

    claim: Claim
    settings: Settings
    pinned: Instance
    instances: list[Instance]
    deadline: float
    map_chunks: ChunkMap
    brief: bool = False
    evidence: list[Evidence] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    values: Values = field(default_factory=Values)
    underway: Evidence = field(
        default_factory=lambda: Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, "")
    )

    def run(self) -> None:
        if fault := invalid_law(self.claim.statement, self.pinned):
            self.evidence += [
                replace(fault, part=part) for part in range(len(self.claim.statement.parts))
            ]
            return
        if self.claim.statement.has_order:
            self._with_orders()
            return
        if self.claim.statement.is_general:
            self._gather_in_general()
        elif self.claim.hints and not self._is_false_at_a_glance():
            self._follow_hints()
        for part, problem in enumerate(self.claim.statement.problems):
            self._gather(part, problem)

    def interrupt(self, reason: str) -> None:
        """Keep what the method under way had measured by then, which may already refute."""
        begun = self.underway
        self._record(collect(begun.method, begun.measurements, [reason], begun.probed))
        for part in range(begun.part + 1, len(self.claim.statement.parts)):
            self.evidence.append(Evidence(begun.method, Outcome.INCONCLUSIVE, reason, part))

    def case(self, relation: tree.Relation, instance: Instance) -> Case:
        return Case(relation, instance, self.claim.quantities)

    def simulator(self, key: str) -> Simulator:
        from verify.pipeline.simulation import Simulator

        statement, settings = self.claim.statement, self.settings
        runs = (len(statement.parts) + len(statement.routes)) * max(1, len(self.instances))
        return Simulator(
            self.values, settings.seed, f"{self.claim.id} {key}", settings.effort,
            settings.error_budget / runs, self.claim.draws, self.map_chunks,
        )  # fmt: skip

    def _with_orders(self) -> None:
        """Each part is taken by itself, since `<~` comes down to other statements."""
        from verify.pipeline.orders import OrderSearch

        statement, effort = self.claim.statement, self.settings.effort
        for part, formula in enumerate(statement.parts):
            if isinstance(formula, tree.Order):
                search = OrderSearch(formula, statement, self.pinned, effort, self._decide_alone)
                self._add(Method.SYMBOLIC, part, None, search.run)
            else:
                self.underway = replace(self.underway, part=part)
                (alone := self._alone(formula, effort)).run()
                self.evidence += [replace(item, part=part) for item in alone.evidence]

    def _alone(self, formula: tree.Formula, effort: Effort) -> Gathering:
        claim = replace(self.claim, statement=self.claim.statement.alone(formula))
        settings = replace(self.settings, effort=effort, stored=None)
        return replace(self, claim=claim, settings=settings, evidence=[])

    def _decide_alone(self, relation: tree.Relation, effort: Effort) -> Evidence:
        """A fault, a witness or a proof on the whole domain, by whichever engine takes it."""
        alone = replace(self._alone(relation, effort), instances=[], brief=True)
        for problem in () if self.claim.hints else alone.claim.statement.problems:
            return alone._decide(pinned_problem(problem, self.pinned))
        alone.run()
        decisive = (Outcome.FAULT, Outcome.VIOLATED, Outcome.PROOF)
        found = (one for outcome in decisive for one in alone.evidence if one.outcome is outcome)
        return next(found, Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, ""))

    def _gather_in_general(self) -> None:
        if not self.instances:
            self._follow_hints()
            return
        from verify.pipeline.general_instances import at_instances
        from verify.pipeline.supply import is_drawn

        drawn = [one for one in self.instances if is_drawn(self.claim, one)]
        points = [one for one in self.instances if one not in drawn]
        for part, assertion in enumerate(self.claim.statement.assertions if points else ()):
            sliced = pinned_assertion(assertion, self.pinned)
            self._add(Method.EXACT, part, None, partial(at_instances, sliced, points))
        parts = range(len(self.claim.statement.parts))
        if not (self._has_fault() or all(self._found(one, Outcome.VIOLATED) for one in parts)):
            self._follow_hints()
        if drawn or self.claim.statement.routes:
            self._simulate_in_general(drawn)

    def _simulate_in_general(self, drawn: list[Instance]) -> None:
        from verify.pipeline.drawn.running import Trials

        trials = Trials(self.claim, self.values, self.warnings)
        parts = range(len(self.claim.statement.parts) if drawn else 0)
        runs: list[tuple[int, str | None]] = [(part, None) for part in parts]
        runs += [(0, route) for route in self.claim.wording.measured_by]

        def simulated(part: int, route: str | None, left: int) -> Evidence | None:
            now = time.monotonic()
            return trials.evidence(
                (part, route), self.instances if route else drawn,
                self.simulator(route or str(part)), self._found(part, Outcome.PROOF),
                now + (self.deadline - now) * _SIMULATION_SHARE / left, self.underway.measurements,
            )  # fmt: skip

        for index, (part, route) in enumerate(runs):
            if not self._has_fault():
                work = partial(simulated, part, route, len(runs) - index)
                self._add(Method.SIMULATION, part, route, work)

    def _has_fault(self) -> bool:
        return any(item.outcome is Outcome.FAULT for item in self.evidence)

    def _is_false_at_a_glance(self) -> bool:
        problems = (pinned_problem(one, self.pinned) for one in self.claim.statement.problems)
        return any(
            tree.is_elementary(one.relation) and find_counterexample(one, thorough=False)
            for one in problems
        )

    def _follow_hints(self) -> None:
        """The general engines, on all the parts together, with the claim's hints if it has any."""
        from verify.pipeline.general import Decision, shorthand_of

        statement, stored = self.claim.statement, self.settings.stored
        whole, *parts = (
            pinned_assertion(one, self.pinned)
            for one in (statement.assertion, *statement.assertions)
        )
        # The engines for numbers search for their own counterexamples.
        searches = statement.is_general or (
            is_finite(whole) and not tree.is_elementary(whole.formula)
        )
        known = [recalled(self.claim, n, stored, searched=searches) for n in range(len(parts))]
        decision = Decision(
            whole, parts, self.claim.hints, self.settings.effort, self.deadline,
            searches=searches, proves=not self.claim.wording.cited,
            found={one.part: [one] for one in known if one},
            only_glances=bool(stored and stored.searched and all(known)),
            defined=lambda: shorthand_of(self.claim),
        )  # fmt: skip
        self.underway = Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, "")
        try:
            decision.run()
        except Exception as error:
            self.evidence += [
                replace(_bug(Method.CERTIFIED, error), part=n) for n in range(len(parts))
            ]
        finally:
            self.evidence += decision.evidence

    def _gather(self, part: int, problem: Sequent) -> None:
        relation = problem.relation
        if isinstance(relation.left, tree.Reach):  # Its sides are no numbers to measure.
            sliced = pinned_problem(problem, self.pinned)
            if not self._found(part, Outcome.PROOF):
                self._add(
                    Method.SYMBOLIC, part, None, partial(self._recall_or_decide, part, sliced)
                )
            return
        others = zip(self.claim.wording.measured_by, self.claim.statement.routes, strict=True)
        routes: dict[str | None, tree.Relation] = {None: relation}
        routes |= {text: replace(relation, left=route) for text, route in others}
        for route, stated in routes.items():
            case = self.case(stated, {})
            if self.instances and not case.uses("sampler") and not case.uses("mechanism"):
                self._add(Method.EXACT, part, route, partial(self._exact, stated, self.instances))
        probes = []
        if has_python(relation):
            if not self.instances:
                advice = "A Python quantity is checked only at instances. Name them with `at`."
                self.evidence.append(Evidence(Method.EXACT, Outcome.INCONCLUSIVE, advice, part))
        elif not self._found(part, Outcome.VIOLATED, Outcome.FAULT):
            probes = self._whole_domain(part, pinned_problem(problem, self.pinned), relation)
        for route, stated in routes.items():
            points = self.instances or probes[:1]
            if points and self._can_simulate(stated) and not self._found(part, Outcome.FAULT):
                self._add(
                    Method.SIMULATION, part, route, partial(self._simulate, part, stated, points)
                )

    def _whole_domain(self, part: int, sliced: Sequent, relation: tree.Relation) -> list[Instance]:
        """Try for a proof or a witness, then probe some points. Returns the points."""
        is_elementary = tree.is_elementary(relation)
        if self.pinned and self.instances and not sliced.variables:
            return []
        method = Method.CERTIFIED if is_elementary else Method.SYMBOLIC
        if not self._found(part, Outcome.PROOF):
            self._add(method, part, None, partial(self._recall_or_decide, part, sliced))
        proved = self._found(part, Outcome.PROOF)
        settled = proved or self._found(part, Outcome.VIOLATED)
        searched = is_elementary and (self.brief or not proved)
        if self._found(part, Outcome.FAULT) or searched or (settled and self.instances):
            return []
        if self.brief and settled and sliced.variables:
            return []
        witness = [item for item in self.evidence if item.part == part][-1].witness
        if witness is not None:
            probes = [{name: read_value(name, text) for name, text in witness.point.items()}]
        else:
            count = _PROBES_BESIDE_A_PROOF if proved else _PROBES_TO_REFUTE
            probes = [
                {**{name: tree.Number(value) for name, value in point.items()}, **self.pinned}
                for point in domain_points(sliced, count)
            ]
        if probes:
            self._add(Method.EXACT, part, None, partial(self._exact, relation, probes, probed=True))
        return probes

    def _recall_or_decide(self, part: int, problem: Sequent) -> Evidence:
        return recalled(self.claim, part, self.settings.stored) or self._decide(problem)

    def _decide(self, problem: Sequent) -> Evidence:
        if self.claim.hints or self.claim.wording.cited:
            found = decide_numbers(problem, self.settings.effort)
        else:
            found = decide_by_any_engine(problem, self.settings.effort, self.deadline)
        if found.witness is None:
            return found
        point = {**found.witness.point, **as_text(self.pinned)}
        return replace(found, witness=replace(found.witness, point=point))

    def _exact(
        self, relation: tree.Relation, instances: list[Instance], probed: bool = False
    ) -> Evidence:
        self.underway = replace(self.underway, probed=probed)
        measurements, declined = self.underway.measurements, []
        for instance in instances:
            try:
                case = self.case(relation, instance).unrolled()
                measurements.append(exact.measure(case, self.values))
            except Declined as reason:
                declined.append(str(reason))
            if probed and (
                len(declined) > 2 or Outcome.VIOLATED in (one.outcome for one in measurements)
            ):
                break
        return collect(Method.EXACT, measurements, declined, probed)

    def _can_simulate(self, relation: tree.Relation) -> bool:
        case = self.case(relation, {})
        drawn = [term for term in case.terms if isinstance(term, tree.Functional)]
        if drawn and all(isinstance(term, tree.Density) for term in drawn):
            from verify.pipeline.histogram import density_variable

            # A density at one point is not a frequency.
            drawn = [] if density_variable(case) in (None, *self.pinned) else drawn
        return bool(drawn) or case.uses("sampler") or case.uses("mechanism")

    def _simulate(self, part: int, relation: tree.Relation, instances: list[Instance]) -> Evidence:
        from verify.pipeline import histogram
        from verify.pipeline.reading import allows_a_tie
        from verify.pipeline.simulation import QUICK_CROSS_CHECKS

        variable = histogram.density_variable(self.case(relation, {}))
        # One histogram serves every z.
        by_rest: dict[str, list[Instance]] = {}
        for one in instances:
            by_rest.setdefault(describe(as_text({**one, variable or "": ""})), []).append(one)
        simulator = self.simulator(to_text(relation.left))
        self.underway = replace(self.underway, probed=not self.instances)
        measurements, declined, figures = self.underway.measurements, [], []
        for index, alike in enumerate(by_rest.values()):
            now = time.monotonic()
            deadline = now + (self.deadline - now) * _SIMULATION_SHARE / (len(by_rest) - index)
            try:
                case = self.case(relation, alike[-1]).unrolled()
                unknown = [
                    point
                    for point in (replace(case, instance=instance) for instance in alike)
                    if not self._is_known(part, point)
                ]
                cross_check = not unknown
                is_spare = index >= QUICK_CROSS_CHECKS and self.settings.effort is Effort.QUICK
                if cross_check and is_spare:
                    continue
                cases = [case]
                if variable and variable not in self.pinned:
                    domain = self.claim.statement.domain
                    cases, unjudged = histogram.bin_cases(case, domain, simulator, unknown)
                    declined += unjudged
                found, cut_short = simulator.measure(cases, cross_check, deadline)
            except Declined as reason:
                declined.append(str(reason))
                continue
            measurements += [replace(one, is_bin=cases[0] is not case) for one in found]
            if cases[0] is not case:
                figures.append(histogram.figure(case, found))
            if cut_short:
                self.warnings.append(
                    f"The time limit ended the simulation{case.where}, so another run may use "
                    "more or fewer draws. Set `draws`, or raise --timeout."
                )
        evidence = collect(Method.SIMULATION, measurements, declined, not self.instances)
        is_open = evidence.outcome is Outcome.INCONCLUSIVE
        if is_open and not allows_a_tie(relation) and any(one.tight for one in measurements):
            advice = f" If the sides can be equal, no draws will support `{relation.operator}`."
            evidence = replace(evidence, summary=evidence.summary + advice)
        return replace(evidence, figures=figures)

    def _is_known(self, part: int, case: Case) -> bool:
        """Whether a simulation here only stands beside a proof or an exact value."""
        return (
            any(
                one.part == part and one.outcome is Outcome.PROOF and not one.lemmas
                for one in self.evidence
            )
            or not self.instances
            or any(
                one.at == case.at and one.outcome is not Outcome.INCONCLUSIVE
                for item in self.evidence
                if item.part == part and item.method is Method.EXACT
                for one in item.measurements
            )
        )

    def _found(self, part: int, *outcomes: Outcome) -> bool:
        return any(item.part == part and item.outcome in outcomes for item in self.evidence)

    def _add(
        self, method: Method, part: int, route: str | None, work: Callable[[], Evidence | None]
    ) -> None:
        self.underway = Evidence(method, Outcome.INCONCLUSIVE, "", part, route)
        started = time.monotonic()
        try:
            found = work()
        except ClaimFault as fault:
            found = Evidence(method, Outcome.FAULT, str(fault))
        except InputError:
            raise
        except Exception as error:
            found = _bug(method, error)
        if found is not None:
            self._record(replace(found, seconds=round(time.monotonic() - started, 3)))

    def _record(self, found: Evidence) -> None:
        if found.outcome is Outcome.INCONCLUSIVE and found.measurements and not found.probed:
            seen = {describe(one.at) for one in found.measurements}
            skipped = [at for at in map(as_text, self.instances) if describe(at) not in seen]
            found = replace(found, skipped=skipped)
        self.evidence.append(replace(found, part=self.underway.part, route=self.underway.route))
        self.underway = replace(self.underway, measurements=[])


def _bug(method: Method, error: Exception) -> Evidence:
    """One engine's bug must not cost the other evidence."""
    summary = f"This method failed inside verify, which is a bug: {brief_message(error)}"
    return Evidence(method, Outcome.INCONCLUSIVE, summary)
