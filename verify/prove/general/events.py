"""A goal about the indicators of events that hold a quantifier, by their truth values."""

from __future__ import annotations

from verify.kernel.general import rules
from verify.kernel.general.canonical import canonical, polynomial
from verify.kernel.general.leaves import is_open
from verify.kernel.general.states import State
from verify.prove.general import ranges
from verify.prove.general.occurrences import closed_parts
from verify.prove.general.pages import EVIDENT, LIGHT, Page, Proof, closing, without
from verify.prove.general.writing import as_json
from verify.terms import logic, shapes, tree
from verify.terms.tree import ONE, ZERO, Formula, Relation

_MOST_EVENTS = 3


def by_truth_values(page: Page, level: int) -> Proof | None:
    """The events that count against the goal are supposed first, and the others then shown."""
    goal = page.state.goal
    if not isinstance(goal, Relation) or goal.operator == "!=":
        return None
    tests = [one.condition for one in closed_parts(goal) if isinstance(one, tree.Conditional)]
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
        proof = _absurd(page.state, inner, label, case, EVIDENT) or inner.finish(LIGHT)
        if proof is None and others:
            proof = _by_cases(inner, others, level)
        elif proof is None:
            proof = _absurd(page.state, inner, label, case, level) or inner.finish(level)
        if proof is None:
            return None
        proofs.append(without(proof, label))
    return closing(data | {"then": proofs[0], "otherwise": proofs[1]}, *proofs)


def _absurd(before: State, page: Page, label: str, case: Formula, level: int) -> Proof | None:
    """The case cannot arise, since what was known before it denies one of its parts."""
    for number, part in enumerate(shapes.conjuncts(case), start=1):
        if proof := page.prover.prove(before.showing(logic.negated(part)), level):
            own = f"{label}.{number}"
            return closing({"rule": "absurd", "known": own, "then": proof}, proof, uses=[own])
    return None
