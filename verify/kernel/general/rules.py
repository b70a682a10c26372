"""Natural deduction. A proof is a list of steps, of which the last closes the goal or splits it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeAlias

from verify.kernel import reading, trust
from verify.kernel.general import (
    channels,
    densities,
    information,
    leaves,
    lemmas,
    measures,
    outcomes,
)
from verify.kernel.general.sorting import require_sort
from verify.kernel.general.states import FALSE, Branch, Deduction, State, opening
from verify.kernel.goals import Task
from verify.kernel.reading import CertificateError, need
from verify.language import shelf
from verify.terms import logic, shapes, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Expr, Formula, Implication, Quantifier, Relation, Sort

Data: TypeAlias = dict[str, Any]

_MAX_STEPS = 20_000


def in_range(quantifier: Quantifier, value: Expr) -> list[Formula]:
    return [*logic.within(value, quantifier.lower, quantifier.upper)]


def body_at(quantifier: Quantifier, value: Expr) -> Formula:
    return tree.substitute(quantifier.body, {quantifier.variable: value})


def specialised(quantifier: Quantifier, value: Expr) -> Formula:
    body = lemmas.substituted(quantifier.body, {quantifier.variable: value})
    inside = in_range(quantifier, value)
    return Implication(shapes.joined("and", inside), body) if inside else body


def fix(state: State, data: Data) -> State:
    """To show it of all, show it of one of which nothing else is known."""
    goal = state.goal
    if not (isinstance(goal, Quantifier) and goal.kind == "all"):
        raise CertificateError("the goal is not about all values")
    state, value = state.with_variable(data.get("name"), goal.sort, goal)
    if inside := in_range(goal, value):
        state = state.knowing(data.get("as"), shapes.joined("and", inside))
    return state.showing(body_at(goal, value))


def assume(state: State, data: Data) -> State:
    if not isinstance(goal := state.goal, Implication):
        raise CertificateError("the goal is no implication")
    return state.knowing(data.get("as"), goal.premise).showing(goal.conclusion)


def suppose(state: State, data: Data) -> State:
    """Suppose the opposite, and reach a contradiction."""
    return state.knowing(data.get("as"), logic.negated(state.goal)).showing(FALSE)


def split(state: State, data: Data) -> list[Branch]:
    """Each part of an `and` may use those before it, under the labels in `as`."""
    if not (isinstance(goal := state.goal, tree.Connective) and goal.operator == "and"):
        raise CertificateError("the goal is no conjunction")
    branches = []
    proofs, labels = (reading.row(data.get(key), len(goal.parts)) for key in ("parts", "as"))
    for part, proof, label in zip(goal.parts, proofs, labels, strict=True):
        branches.append(Branch(state.showing(part), proof, "part"))
        state = state.knowing(label, part)
    return branches


def cases(state: State, data: Data) -> list[Branch]:
    """With `truth`, each case also knows the value of the formula's indicator."""
    test, labels = state.formula(data.get("on")), reading.row(data.get("as"), 2)
    branches = []
    for label, case, truth, key in zip(
        labels,
        (test, logic.negated(test)),
        (tree.ONE, tree.ZERO),
        ("then", "otherwise"),
        strict=True,
    ):
        if "truth" in data:
            case = shapes.joined("and", [case, Relation("==", tree.indicator(test), truth)])
        branches.append(Branch(state.knowing(label, case), data.get(key), "case"))
    return branches


def absurd(state: State, data: Data) -> list[Branch]:
    """Any goal holds, once the opposite of something `known` is shown."""
    denial = logic.negated(state.fact(data.get("known")))
    return [Branch(state.showing(denial), data.get("then"), "part")]


def induction(state: State, data: Data) -> list[Branch]:
    """Upwards from the lower end, or with `down` downwards from the upper."""
    goal = state.goal
    if not (isinstance(goal, Quantifier) and goal.kind == "all" and goal.sort is Sort.WHOLE):
        raise CertificateError("the goal is not about all whole numbers of a range")
    way, index = -1 if data.get("down") else 1, tree.Name(goal.variable)
    start, end = (goal.lower, goal.upper)[::way]
    need(not shapes.infinity_sign(start), "an induction needs a start")
    last = end if shapes.infinity_sign(end) else end - 1 if way > 0 else end + 1
    onward = Implication(goal.body, body_at(goal, index + 1 if way > 0 else index - 1))
    step = logic.over_range(onward, goal.variable, *(start, last)[::way])
    base = body_at(goal, start)
    is_as_written = lemmas.substituted(goal.body, {goal.variable: start}) == base
    need(is_as_written, "the start goes into an integral or the like, and may be undefined")
    if not shapes.infinity_sign(end):
        base = Implication(Relation("<=", goal.lower, goal.upper), base)
    return [
        Branch(state.showing(base), data.get("base"), "base"),
        Branch(state.showing(step), data.get("step"), "step"),
    ]


ON_THE_GOAL: dict[str, Callable[[State, Data], State]] = {
    "fix": fix, "assume": assume, "suppose": suppose,
    "surely": outcomes.surely, "law": outcomes.law,
    "densities": densities.densities, "copies": densities.copies,
    "radius": channels.radius, "processed": densities.processed,
    "reweighed": measures.reweighed, "shifted": measures.shifted, "frozen": measures.frozen,
    "information": information.information, "variational": information.variational,
}  # fmt: skip
BRANCHING: dict[str, Callable[[State, Data], list[Branch]]] = {
    "split": split, "cases": cases, "absurd": absurd, "induction": induction,
    "evident": leaves.evident, "combination": leaves.combination,
    "integrable": outcomes.integrable, "determined": outcomes.determined,
    "grouped": outcomes.grouped, "restated": channels.restated,
}  # fmt: skip


class Checker:
    """`lemmas` may be used without proof. `assumed` names those that were.

    So may the package's own lemmas, once they are checked: those `before` this one, if it is one.
    """

    def __init__(
        self,
        lemmas: Mapping[str, Assertion],
        check_numbers: Callable[[list[Task]], object],
        before: str | None = None,
    ) -> None:
        self._before = before
        self._lemmas, self._check_numbers = lemmas, check_numbers
        self.deductions: list[Deduction] = []
        self.assumed: set[str] = set()

    def close(self, branch: Branch, depth: int = 0) -> None:
        """A missing proof says that the goal is evident."""
        state, role = branch.state, branch.role
        steps = reading.typed(branch.proof or [{"rule": "evident"}], list)
        for number, item in enumerate(steps, start=1):
            need(len(self.deductions) < _MAX_STEPS, "the certificate is too long")
            data = reading.typed(item, dict)
            rule, after = reading.typed(data.get("rule"), str), None
            branches: list[Branch] = []
            if number < len(steps):
                after = self.advance(state, data, branches)
            elif rule == "scalar":
                self._check_numbers(leaves.scalar(state, data))
            else:
                need(rule in BRANCHING, "a proof must end by closing its goal")
                branches = BRANCHING[rule](state, data)
            self.deductions.append(Deduction(depth, role, state, data, after))
            for inner in branches:
                self.close(inner, depth + 1)
            state, role = after or state, ""

    def advance(self, state: State, data: Data, branches: list[Branch]) -> State:
        if data["rule"] in ON_THE_GOAL:
            return ON_THE_GOAL[data["rule"]](state, data)
        if data["rule"] == "have":
            formula = state.formula(data.get("formula"))
            branches.append(Branch(state.showing(formula), data.get("proof"), "claim"))
            return state.knowing(data.get("as"), formula)
        need(data["rule"] == "use", "unknown rule")
        formula = self._source(state, data)
        for item in reading.typed(data.get("with", []), list):
            state, formula = _eliminated(state, formula, item, branches)
        return state.knowing(data.get("as"), formula)

    def _source(self, state: State, data: Data) -> Formula:
        if "known" in data:
            return state.fact(data["known"])
        if "fact" in data:
            lemma = lemmas.fact(name := reading.typed(data["fact"], str))
            trust.note(name)
        elif "library" not in data:
            name = reading.typed(data.get("lemma"), str)
            need(name in self._lemmas, f"no lemma is called {name}")
            lemma = self._lemmas[name]
            self.assumed.add(name)
        else:
            name = reading.typed(data["library"], str)
            need(name in shelf.names_before(self._before), f"the library has no lemma {name}")
            lemma = shelf.lemma(name)
            for trusted in check_lemma(name, self._check_numbers):
                trust.note(trusted)
        values = lemmas.read_values(data.get("values", {}))
        return lemmas.instance(lemma, bool(data.get("of_numbers")), values, state.integers)


@cache
def check_lemma(name: str, check_numbers: Callable[[list[Task]], object]) -> frozenset[str]:
    """What the proof of one of the package's lemmas trusts."""
    start = Branch(opening(shelf.lemma(name)), shelf.entries()[name]["steps"], "")
    with trust.noting() as trusted:
        Checker({}, check_numbers, before=name).close(start)
    return frozenset(trusted)


def _eliminated(
    state: State, formula: Formula, item: object, branches: list[Branch]
) -> tuple[State, Formula]:
    """`item` is a value, a new name, the proof of a premise, or the number of a part."""
    match formula:
        case Quantifier("all"):
            require_sort(value := state.term(item), formula.sort, state.integers)
            return state, specialised(formula, value)
        case Quantifier("some"):
            state, value = state.with_variable(item, formula.sort, formula)
            return state, shapes.joined("and", [*in_range(formula, value), body_at(formula, value)])
        case Implication(premise, conclusion):
            branches.append(Branch(state.showing(premise), item, "premise"))
            return state, conclusion
        case tree.Connective("and", parts) if reading.typed(item, int) in range(len(parts)):
            return state, parts[reading.typed(item, int)]
    raise CertificateError("nothing more follows from this formula")
