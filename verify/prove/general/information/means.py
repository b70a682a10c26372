"""A mean that an information bounds, by Donsker and Varadhan's inequality."""

from __future__ import annotations

from verify.kernel.general.canonical import canonical, polynomial
from verify.prove.general import ranges
from verify.prove.general.information.goals import (
    as_numbers,
    by_step,
    closed_quantities,
    quantities,
)
from verify.prove.general.pages import DIRECT, LIGHT, Page, Proof
from verify.prove.general.probability.dependence import as_function
from verify.prove.general.probability.moves import has_mean
from verify.prove.general.probability.outcomewise import tangents
from verify.terms import shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import NOTHING, Expr, Information, Relation, Template


def by_variation(page: Page, level: int) -> Proof | None:
    """For a goal that has one information on its larger side, and is linear in its means."""
    goal = page.state.goal
    if level <= DIRECT or not (isinstance(goal, Relation) and goal.operator in ("<=", ">=")):
        return None
    gap = ranges.oriented(goal)
    match closed_quantities(gap):
        case [Information(x, y, tree.NOTHING) as shared] if _is_number(x) and _is_number(y):
            size = polynomial(gap).get(((canonical(shared), 1),), 0)
        case _:
            return None
    if size <= 0 or not has_mean(gap):
        return None
    rest = as_function(gap, shared).at(tree.ZERO)
    for term in list(tangents(page, -rest / tree.number(size), NOTHING))[:1]:
        for first, second in ((x, y), (y, x)):
            inner = as_function(term, second)
            outer = as_function(inner.body, first)
            if tree.is_random(outer.body):
                return None
            function = Template((*outer.parameters, *inner.parameters), outer.body)
            trial, data = page.copy(), {"of": [first, second], "function": function}
            [label] = by_step(trial, {"rule": "variational", **data})
            if _discharged(trial, label, level) and (proof := as_numbers(trial, LIGHT)):
                return proof
    return None


def _discharged(page: Page, label: str, level: int) -> bool:
    """The premises about means are shown with no information in sight."""
    bound = page.state.known[label]
    assert isinstance(bound, tree.Implication)
    for premise in shapes.conjuncts(bound.premise):
        inner = page.beside(premise)
        inner.passing |= {k for k, one in inner.state.known.items() if quantities(one)}
        if (proof := inner.finish(level)) is None:
            return False
        page.have(premise, proof)
    return page.use(label) is not None


def _is_number(term: Expr) -> bool:
    return isinstance(term, tree.Random) and not is_vector(term)
