"""The search: logic is taken apart, facts are gathered, and tactics are tried ever deeper."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from verify.kernel.general import canonical, leaves
from verify.kernel.general.leaves import is_open
from verify.kernel.general.states import State
from verify.kernel.reading import CertificateError
from verify.prove.general import events, induction, splits, vectors
from verify.prove.general.facts import gather
from verify.prove.general.linear import by_adding_up, by_adding_up_in_this_case
from verify.prove.general.occurrences import occurrences, ranged_atoms
from verify.prove.general.pages import (
    DIRECT,
    EVIDENT,
    LIGHT,
    Data,
    Page,
    Proof,
    Verbatim,
    closing,
    without,
)
from verify.prove.general.powers import has_real_power
from verify.prove.general.reduction import by_numbers, is_transcendental, reduced, relevant
from verify.prove.general.tactics import tactics
from verify.terms import tree
from verify.terms.tree import Formula, Implication, Quantifier, Relation

_LIGHT_STEPS = 60
_MOST_OPEN_GOALS = 50


class Exhausted(Exception):
    """The budget is spent."""


class Search:
    """`advised` are the variables that hints name for an induction."""

    def __init__(self, advised: list[str]) -> None:
        self.advised, self.steps, self.budget = advised, 0, 0.0
        self.stuck_step: Formula | None = None
        # Once the budget falls so low, this is asked whether the goal has been refuted.
        self.pause: tuple[float, Callable[[], bool]] | None = None
        self.memory: dict[Any, Any] = {}
        self._labels: dict[object, str] = {}
        self._proofs: dict[Any, list[Proof]] = {}
        self._failures: dict[Any, list[tuple[int, int]]] = {}
        self._pages: dict[Any, Page] = {}
        self._evident: set[Formula] = set()
        self._open: set[Any] = set()

    def label(self, formula: object) -> str:
        """A formula has one label, so that a proof can be used wherever its labels are known."""
        return self._labels.setdefault(formula, f"k{len(self._labels) + 1}")

    def by_induction(self, page: Page) -> Proof | None:
        return induction.over_range(page, DIRECT + 1)

    def spend(self, work: float) -> None:
        self.budget -= work
        if self.pause and self.budget < self.pause[0]:
            is_moot, self.pause = self.pause[1], None
            self.budget = -1 if is_moot() else self.budget
        if self.budget < 0:
            raise Exhausted

    def has_proved(self, formula: Formula) -> bool:
        return formula in self._evident or any(goal == formula for goal, _ in self._proofs)

    def prove(self, state: State, level: int) -> Proof | None:
        try:
            if (proof := _evident(state)) is not None:
                self._evident.add(state.goal)
            return proof or (self._remembered(state, level) if level > EVIDENT else None)
        except CertificateError:  # A term is too large for the normal form.
            return None

    def _remembered(self, state: State, level: int) -> Proof | None:
        goal = (state.goal, state.integers & tree.free_names(state.goal))
        for proof in self._proofs.get(goal, ()):
            if proof.uses <= state.known.keys() and not proof.names & state.names:
                return proof
        key = (goal, _bearing(state) if level <= LIGHT else frozenset(state.known))
        effort = (level, self.steps if level > LIGHT else 0)
        if (goal in self._open and level <= LIGHT) or len(self._open) > _MOST_OPEN_GOALS:
            return None
        if any(effort[0] <= a and effort[1] <= b for a, b in self._failures.get(key, ())):
            return None
        is_outermost = goal not in self._open
        self._open.add(goal)
        try:
            self.spend(0.3)
            found = _by_chaining(Page(self, state)) or self._by_logic(Page(self, state), level)
        finally:
            self._open -= {goal} if is_outermost else set()
        if found is None:
            self._failures.setdefault(key, []).append(effort)
        else:
            self._proofs.setdefault(goal, []).append(found)
        return found

    def _by_logic(self, page: Page, level: int) -> Proof | None:
        goal = page.state.goal
        match goal:
            case tree.Connective("and", parts):
                if (proof := self._by_parts(page, goal, level)) or level <= DIRECT:
                    return proof
                linked = sum(induction.follows_a_recurrence(page.beside(part)) for part in parts)
                return induction.on_a_variable(page, level) if linked > 1 else None
            case Implication():
                page.assume()
                return page.finish(level)
            case Quantifier("all"):
                return self._for_all(page, level)
            case tree.Connective("or") if proof := _by_one_part(page, goal):
                return proof
            case Relation("!=", tree.Norm() as size, tree.ZERO) if proof := _positive(page, size):
                return proof
            case _ if is_open(goal):
                return self._by_arithmetic(page, level)
            case Quantifier() if level > LIGHT and (proof := events.by_a_witness(page, level)):
                return proof
            case Quantifier() | tree.Connective():
                page.suppose()
                return page.finish(level)
        gather(page, level)
        return page.finish(EVIDENT)

    def _for_all(self, page: Page, level: int) -> Proof | None:
        """An induction outside the quantifier has the stronger hypothesis, so it goes first."""
        fixed = page.copy()
        fixed.fix()
        names = induction.variables(page) if level > DIRECT else []
        if not (names and induction.comes_first(page)):
            if (proof := fixed.finish(level)) or level <= DIRECT:
                return proof
            return induction.over_range(page, level) or induction.on_a_variable(page, level)
        if proof := fixed.finish(DIRECT) or induction.on_a_variable(page, level):
            return proof
        fixed = induction.tried(page)
        fixed.fix()
        return fixed.finish(level - bool(self.advised)) or induction.over_range(page, level)

    def _by_parts(self, page: Page, goal: tree.Connective, level: int) -> Proof | None:
        state, proofs, labels = page.state, list[Proof](), list[str]()
        for part in goal.parts:
            tries = (self.prove(state.showing(part), one) for one in dict.fromkeys((LIGHT, level)))
            if (proof := next(filter(None, tries), None)) is None:
                return None
            for label in labels:
                proof = without(proof, label)
            proofs.append(proof)
            labels.append(self.label(part))
            state = state.knowing(labels[-1], part)
        return closing({"rule": "split", "as": labels, "parts": proofs}, *proofs)

    def _frugally(self, start: Page) -> Proof | None:
        """In a proof by steps, most goals follow from the steps alone, whose terms stay small."""
        has_functions = any(
            isinstance(one, tree.Property)
            for formula in start.state.known.values()
            for one in tree.walk(formula)
        )
        if not (has_functions and ranged_atoms(start.state.goal)):
            return None
        gather(page := start.copy(), DIRECT, is_frugal=True)
        return page.closed_by(by_numbers(relevant(reduced(page)), _LIGHT_STEPS))

    def _past_real_powers(self, page: Page, level: int) -> Proof | None:
        """A goal that has them is first added up. One that has none is first tried without the
        facts about powers of norms, which are dear to sample.
        """
        state = page.state
        if has_real_power(state.goal, state.integers):
            return by_adding_up(page) or by_adding_up_in_this_case(page)
        plain = page.copy()
        plain.passing |= {
            label
            for label, one in state.known.items()
            if has_real_power(one, state.integers) and vectors.is_geometric(one)
        }
        if plain.passing == page.passing:
            return None
        return page.closed_by(self._by_arithmetic(plain.beside(state.goal), min(level, DIRECT)))

    def _by_arithmetic(self, start: Page, level: int) -> Proof | None:
        is_light = level <= LIGHT
        if not is_light and (proof := events.by_truth_values(start, level)):
            return start.closed_by(proof)
        if proof := self._past_real_powers(start, level):
            return proof
        key = (start.state.goal, frozenset(start.state.known), start.state.integers, is_light)
        if key not in self._pages and not is_light and (proof := self._frugally(start)):
            return proof
        if key not in self._pages:
            self._pages[key] = start.copy()
            gather(self._pages[key], level)
            self.spend(1 + len(self._pages[key].entries) / 3)
        page = self._pages[key].copy()
        if not is_light and (test := next(splits.between_equations(page), None)):
            return start.by_cases(test, level)
        problem = cache(lambda: relevant(reduced(page)))

        def directly(steps: int) -> Proof | None:
            return page.closed_by(vectors.close(page, problem, steps, is_light))

        if is_light:
            return directly(_LIGHT_STEPS) or _by_one_split(start, page)
        if level == DIRECT:
            tests = splits.in_the_goal(page)
            return directly(self.steps) or (start.by_cases(tests[0], level) if tests else None)
        # A power of n may keep the prover for numbers busy, where an induction is quick.
        has_power = any(one.head == " ^" for one in occurrences(start.state.goal))
        first = 0 if has_power and induction.variables(start) else self.steps
        proof = directly(first) or next(filter(None, tactics(start, page, level)), None)
        return proof or directly(self.steps)


def _by_chaining(page: Page) -> Proof | None:
    """Bounds with exponentials are dear to look into, and mostly follow by adding others up."""
    if not (isinstance(page.state.goal, Relation) and is_transcendental(page.state.goal)):
        return None
    if proof := by_adding_up(page) or by_adding_up_in_this_case(page):
        return proof
    return next(filter(None, (page.by_cases(one, LIGHT) for one in splits.settling(page))), None)


def _by_one_part(page: Page, goal: tree.Connective) -> Proof | None:
    trial = page.copy()
    return trial.finish(EVIDENT) if any(trial.show(part, LIGHT) for part in goal.parts) else None


def _positive(page: Page, size: tree.Norm) -> Proof | None:
    """A norm that is known to be positive is not 0, whatever is inside it."""
    wanted = Relation(">", size, tree.ZERO)
    if (label := next((k for k, one in page.state.known.items() if one == wanted), None)) is None:
        return None
    data: Data = {"rule": "scalar", "atoms": {page.new_name("size"): leaves.tidied(size)}}
    data |= {"facts": [label], "then": Verbatim({"rule": "algebra"})}
    return page.closed_by(closing(data, uses=[label]))


def _by_one_split(start: Page, page: Page) -> Proof | None:
    """A sign may be known of the first member in one way, and of the others in another."""
    if start.is_marked(mark := "split"):
        return None
    start = start.copy()
    start.mark(mark)
    return next(
        filter(None, (start.by_cases(test, LIGHT) for test in splits.on_indices(page)[:1])), None
    )


def _evident(state: State) -> Proof | None:
    if not leaves.is_evident(state, state.goal):
        return None
    parts = (one for one in tree.walk(state.goal) if isinstance(one, tree.Formula))
    forms = set(map(canonical.canonical_formula, parts))
    uses = [
        label
        for label, one in state.known.items()
        if canonical.canonical_formula(one) in forms
        or (isinstance(one, Relation) and leaves.is_of_wholes(one, state.integers))
    ]
    return Proof([{"rule": "evident"}], frozenset(uses))


def _bearing(state: State) -> frozenset[str]:
    """The labels of the facts that can bear on a small goal, and of the search's notes."""
    names = tree.free_names(state.goal)
    return frozenset(
        label
        for label, one in state.known.items()
        if not (names and (own := tree.free_names(one))) or own & names
    )
