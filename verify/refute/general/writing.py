"""A solved draft as an instance, and the certificate that the kernel needs to accept one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from verify.intervals.rational import fold
from verify.kernel.goals import Goal
from verify.kernel.instances.premises import Proofs
from verify.kernel.models import Finding, examine, require_hypotheses
from verify.kernel.points import holds
from verify.kernel.reading import CertificateError
from verify.language.instances import Value, key_text, read_entries, value_text
from verify.language.printing import to_text
from verify.prove import elementary as prover
from verify.refute.general.algebra import tidy
from verify.refute.general.drafts import Draft, Graph
from verify.refute.general.newton import Meter, Persistence, Solver
from verify.refute.general.systems import System
from verify.terms import logic, tree
from verify.terms.sequent import Assertion, Domain, Sequent
from verify.terms.sorts import FUNCTION_SORTS
from verify.terms.tree import ZERO, Expr, Number, Relation, Sort

LETTERS = "ijklmpqr"
_PROOF_STEPS = 120
_CHECK_WORK, _GOAL_WORK, _PROOF_WORK = 5_000, 30_000, 150_000


def instance_of(draft: Draft, values: Mapping[str, Expr]) -> dict[str, str]:
    def exact(value: Value) -> Value:
        if isinstance(value, tuple):
            return tuple(tidy(fold(tree.substitute(one, values))) for one in value)
        return tidy(fold(tree.substitute(value, values)))

    assertion, plan = draft.outline.assertion, draft.plan
    known = logic.unknowns(assertion.whole or assertion.formula, *assertion.hypotheses)
    found = {name: value_text(Number(size)) for name, size in plan.sizes.items()}
    names = sorted({*assertion.variables, *draft.members} - found.keys())
    for name in sorted(names, key=lambda name: name in known and bool(known[name].indices)):
        unknown, family = (
            known.get(name, tree.Unknown(name, Sort.REAL)),
            draft.members.get(name, {}),
        )
        if not (unknown.indices or family or unknown.sort in FUNCTION_SORTS):
            family = {(): draft.vector(ZERO) if unknown.sort is Sort.VECTOR else tree.ONE}
        for key in sorted(family, key=lambda key: (key is None, key)):
            indices = LETTERS[: len(unknown.indices)] if key is None else key
            found[key_text(name, indices)] = value_text(exact(family[key]))
        if rule := plan.recurrences.get(name):
            found[rule.key] = to_text(rule.body)
    for name, graphs in sorted(draft.graphs.items()):
        for key in sorted(graphs, key=lambda key: (key is None, key)):
            indices = LETTERS[: len(known[name].indices)] if key is None else key
            for point, is_gradient, value in _items(graphs[key], draft):
                text = key_text(name, indices, exact(point), is_gradient)
                found.setdefault(text, value_text(exact(value)))
    return found


def _items(graph: Graph, draft: Draft) -> Iterator[tuple[Value, bool, Value]]:
    samples = [tuple(one) for one in graph.samples.values()]
    if formula := graph.formula:
        needs_gradient = draft.outline.has_gradient(graph.function.name)
        places = tuple(map(tree.Name, formula.places))
        samples = [(places, formula.value, formula.gradient * needs_gradient)]
    sample: Any
    for sample in samples:
        point, value, gradient = sample
        yield point, False, value
        if gradient:
            is_field = graph.function.sort is Sort.FIELD
            yield (point, True, gradient) if is_field else (point[0], True, gradient[0])


@dataclass(frozen=True)
class Checked:
    """`finding` is None if only the hypotheses were checked."""

    point: dict[str, str]
    certificate: dict[str, Any]
    finding: Finding | None


class Certifier:
    """Finds the invariants and the proofs about numbers that the kernel asks for."""

    def __init__(self, assertion: Assertion, meter: Meter) -> None:
        self.assertion, self.meter = assertion, meter
        self.extra: Mapping[str, Any] = {}  # What every certificate starts from.
        self.proof_steps = _PROOF_STEPS
        self.lessons: list[Fraction] = []  # Values at which a goal seemed false.
        self._found: dict[Goal, object] = {}

    def check(self, point: dict[str, str], wanted: str) -> Checked:
        """`wanted` is "member", "fault" or "truth". Raises `CertificateError`."""
        guesses, asked = list(self._invariants(point)), list[Goal]()
        errors: list[CertificateError] = []
        for may_prove in (False, True):
            for invariants in guesses:
                used: list[object] = []
                count = len(asked)
                proofs = self._supplier(used, may_prove, asked)
                data = {**self.extra} | ({"invariants": invariants} if invariants else {})
                self.meter.left -= _CHECK_WORK
                try:
                    finding = None
                    if wanted == "member":
                        require_hypotheses(self.assertion, point, data, proofs)
                    else:
                        finding = examine(self.assertion, point, data, proofs, wanted == "fault")
                    return Checked(point, data | ({"proofs": used} if used else {}), finding)
                except CertificateError as error:
                    errors.append(error)
                    if len(asked) == count and not invariants:
                        raise  # No proof is lacking: the instance is wrong.
            if self.meter.left <= 0:
                break
        raise errors[0]

    def _supplier(self, used: list[object], may_prove: bool, asked: list[Goal]) -> Proofs:
        def proofs(goal: Goal) -> Iterator[object]:
            asked.append(goal)
            self.meter.left -= _GOAL_WORK
            if goal not in self._found and may_prove and self.meter.left > 0:
                self._found[goal] = None
                if (values := _seems_to_fail(goal, self.meter)) is not None:
                    self.lessons += values
                else:
                    self.meter.left -= _PROOF_WORK
                    self._found[goal] = _proof(goal, self.proof_steps)
            if proof := self._found.get(goal):
                used.append(proof)
                yield proof

        return proofs

    def _invariants(self, point: Mapping[str, str]) -> Iterator[dict[str, list[list[str]]]]:
        """None at first; then signs; then bounds by 1; then by the first member."""
        yield {}
        entries = read_entries(self.assertion, point)
        moving = {
            one.name
            for one in entries
            if one.letters and one.point is None and not isinstance(one.value, tuple)
            if logic.unknowns(one.value)
        }
        members: dict[str, list[Any]] = {}
        for entry in (one for one in entries if one.name in moving and not one.letters):
            members.setdefault(entry.name, []).append(entry.value)
        tried: list[object] = [{}]
        for ends in ((0,), (0, 1), (0, None)):
            guess = {name: _limits(values, ends) for name, values in members.items()}
            guess = {name: limits for name, limits in guess.items() if limits}
            if guess not in tried:
                tried.append(guess)
                yield guess


def _limits(values: list[Any], ends: tuple[int | None, ...]) -> list[list[str]]:
    if isinstance(values[0], tuple):
        return []
    found = []
    for end in ends:
        limit = values[0] if end is None else Number(Fraction(end))
        signs: tuple[tree.Comparison, ...] = (">", "<", ">=", "<=")
        fitting = [s for s in signs if all(holds(Relation(s, one, limit)) for one in values)]
        if fitting and isinstance(limit, Number):
            is_weak = end != 0 and len(values) > 1
            found.append([fitting[-1 if is_weak else 0], str(limit.value)])
    return found


def _seems_to_fail(goal: Goal, meter: Meter) -> list[Fraction] | None:
    """The values of its real variables at a point where it does. This costs less than a proof."""
    if goal.operator is None:
        return None
    conditions = [*goal.hypotheses, Relation(tree.NEGATED[goal.operator], goal.expression, ZERO)]
    names = sorted(set[str]().union(*map(tree.free_names, conditions)))
    system = System({name: name in goal.integers for name in names}, conditions)
    with np.errstate(all="ignore"):
        for margin in (0.1, 1e-3, 1e-6):
            found = Solver(system, meter).solutions(
                Persistence(300, 4, 6, (margin,)), np.random.default_rng(0)
            )
            for point, _ in found:
                if not (point[system.whole] % 1).any() and (abs(point) < 1e9).all():
                    return [Fraction(f"{value:.3g}") for value in point[~system.whole]]
    return None


def _proof(goal: Goal, steps: int) -> object:
    operator = goal.operator or ">="
    problem = Sequent(
        Relation(operator, goal.expression, ZERO), Domain(goal.hypotheses, goal.integers)
    )
    find = prover.find_certificate if goal.operator else prover.find_definedness
    certificate = find(problem, steps)
    return certificate and certificate["proof"]
