"""A divergence of named laws inside a general statement, whose formula calculus derives."""

from __future__ import annotations

from verify.kernel.general.leaves import is_open
from verify.prove.general.occurrences import closed_parts
from verify.prove.general.pages import Page, Proof
from verify.prove.general.probability.integrals import add_value
from verify.terms import chance, tree


def divergences(formula: tree.Formula) -> list[tree.Divergence]:
    """Those outside every mean. Their parameters may be random."""
    found = (one for one in closed_parts(formula) if isinstance(one, tree.Divergence))
    return [one for one in found if not any(map(chance.is_arbitrary_law, tree.walk(one)))]


def close(page: Page, level: int) -> Proof | None:
    goal = page.state.goal
    if not (is_open(goal) or isinstance(goal, tree.Defined)):
        return None
    terms = [one for one in divergences(goal) if not page.is_marked(("derived", one))]
    trial = page.copy()
    for term in terms:
        trial.mark(("derived", term))
    derived = [add_value(trial, term) for term in terms]
    return trial.finish(level) if any(derived) else None
