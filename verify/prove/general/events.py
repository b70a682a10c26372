"""Goals about events that hold a quantifier: by their truth values, or by a witness."""

from __future__ import annotations

from verify.kernel.general import rules
from verify.kernel.general.canonical import canonical, polynomial
from verify.kernel.general.leaves import is_open
from verify.kernel.general.states import State
from verify.prove.general import ranges
from verify.prove.general.occurrences import body_at, closed_parts, ranged_atoms
from verify.prove.general.pages import DIRECT, EVIDENT, Page, Proof, closing, without
from verify.prove.general.reduction import by_numbers, reduced, relevant
from verify.prove.general.writing import as_json
from verify.terms import logic, shapes, tree
from verify.terms.tree import ONE, ZERO, Formula, Relation

_MOST_EVENTS = 3
_STEPS = 60


def by_truth_values(page: Page, level: int) -> Proof | None:
    """The events that count against the goal are supposed first, and the others then shown."""
    goal = page.state.goal
    tests = [one.condition for one in closed_parts(goal) if isinstance(one, tree.Conditional)]
    has_range = any(isinstance(part, tree.Binding) for one in tests for part in tree.walk(one))
    if has_range and (proof := _by_values(page.beside(goal))):
        return proof
    if not isinstance(goal, Relation) or goal.operator == "!=":
        return None
    events = [one for one in tests if not is_open(one) and _is_unsettled(page, one)]
    events += [
        one for one in tests if is_open(one) and any(one in tree.children(e) for e in events)
    ]
    if not 0 < len(events) <= _MOST_EVENTS:
        return None
    gap = polynomial(ranges.oriented(goal))

    def turn(event: Formula) -> tuple[bool, int]:
        helps = gap.get(((canonical(tree.indicator(event)), 1),), 0) > 0
        return helps and goal.operator != "==", len(list(tree.walk(event)))

    return _by_cases(page.beside(goal), sorted(events, key=turn), level)


def by_a_witness(start: Page, level: int) -> Proof | None:
    """A goal about some index may hold of one that a known `for some` names."""
    goal = start.state.goal
    if not (isinstance(goal, tree.Quantifier) and goal.sort is tree.Sort.WHOLE):
        return None
    if not any(getattr(one, "kind", "") == "some" for one in start.state.known.values()):
        return None
    _name_witnesses(page := start.copy())
    named = page.state.integers & page.state.names - tree.free_names(goal.lower + goal.upper)
    for value in map(tree.Name, sorted(named, key=lambda one: (one in start.state.names, one))):
        if all(page.attempt(one, EVIDENT) for one in rules.in_range(goal, value)):
            trial = page.copy()
            if trial.show(rules.body_at(goal, value), level):
                return _with_witness(trial, goal, value)
    return None


def _name_witnesses(page: Page) -> None:
    """Name what each `for some` speaks of, and draw the conclusions that are evident of it."""
    for _ in range(_MOST_EVENTS):
        for label, fact in list(page.state.known.items()):
            if getattr(fact, "kind", "") == "some" and not page.is_marked(("opened", fact)):
                value = page.obtain(label)
                page.mark(("opened", fact))
                for other, rule in list(page.state.known.items()):
                    is_all = isinstance(rule, tree.Quantifier) and rule.kind == "all"
                    if is_all and isinstance(tree.children(rule)[0], tree.Implication):
                        page.use(other, value)


def _with_witness(page: Page, goal: tree.Quantifier, value: tree.Expr) -> Proof | None:
    page.suppose()
    denials = page.use(page.find(logic.negated(goal)) or "", value) or {}
    for label, denial in denials.items():
        if proof := page.attempt(logic.negated(denial), EVIDENT):
            step = {"rule": "absurd", "known": label, "then": proof}
            return page.closed_by(closing(step, proof, uses=[label]))
    return None


def _is_unsettled(page: Page, event: Formula) -> bool:
    values = (Relation("==", tree.indicator(event), one) for one in (ZERO, ONE))
    return not any(map(page.find, values))


def _by_cases(page: Page, events: list[Formula], level: int) -> Proof | None:
    event, *others = events
    labels = [page.prover.label((event, truth)) for truth in (True, False)]
    data = {"rule": "cases", "on": event, "truth": True, "as": labels}
    cases, proofs = (event, logic.negated(event)), list[Proof]()
    for branch, label, case in zip(
        rules.cases(page.state, as_json(data)), labels, cases, strict=True
    ):
        inner = Page(page.prover, branch.state)
        proof = _absurd(page.state, inner, label, case, EVIDENT) or _by_values(inner)
        if proof is None and others:
            proof = _by_cases(inner, others, level)
        elif proof is None:
            _count_witness(inner, f"{label}.1")
            proof = _by_values(inner) or _absurd(page.state, inner, label, case, level)
        if proof is None and not others:
            _name_witnesses(inner)
            proof = inner.finish(level)
        if proof is None:
            return None
        proofs.append(without(proof, label))
    return closing(data | {"then": proofs[0], "otherwise": proofs[1]}, *proofs)


def _count_witness(page: Page, label: str) -> None:
    """If one of some events happens, then the sum of their indicators is at least 1."""
    some = page.state.known[label]
    if not (isinstance(some, tree.Quantifier) and some.kind == "some"):
        return
    count = tree.Accumulation(
        "sum", tree.indicator(some.body), some.variable, some.lower, some.upper
    )
    if canonical(count) in ranged_atoms(page.state.goal):
        value = page.obtain(label)
        page.mark(("opened", some))
        page.show(Relation("==", body_at(count, value), ONE), DIRECT)
        ranges.cite_for(page, "sum above a term", count, DIRECT, c=value)


def _by_values(page: Page) -> Proof | None:
    """With each indicator and each sum as a number, of which nothing is looked up."""
    return page.closed_by(by_numbers(relevant(reduced(page)), _STEPS))


def _absurd(before: State, page: Page, label: str, case: Formula, level: int) -> Proof | None:
    """The case cannot arise, since what was known before it denies one of its parts."""
    for number, part in enumerate(shapes.conjuncts(case), start=1):
        if proof := page.prover.prove(before.showing(logic.negated(part)), level):
            own = f"{label}.{number}"
            return closing({"rule": "absurd", "known": own, "then": proof}, proof, uses=[own])
    return None
