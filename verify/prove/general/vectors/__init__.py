"""Goals that are a combination of known inequalities and squares, with weights to be found.

That covers inner products, functions known by their classes, and goals that are linear in many
numbers with symbolic coefficients. A semidefinite program is solved at samples of the parameters,
which shows whether there is such a combination and which facts it needs. The weights are then
recovered exactly, and the kernel checks one identity and their signs.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from verify.kernel.reading import CertificateError
from verify.prove.general import classes
from verify.prove.general.occurrences import atoms, closed_parts
from verify.prove.general.pages import Page, Proof
from verify.prove.general.reduction import Reduction, by_numbers, is_plausible, reduced, relevant
from verify.prove.general.vectors import cauchy_schwarz
from verify.prove.general.vectors.sheets import narrowed, read
from verify.terms import tree
from verify.terms.sorts import is_vector

__all__ = ["by_combination", "close", "is_geometric"]

_MANY_ATOMS, _FEW_FACTS, _FEW_TERMS = 4, 8, 60


def close(page: Page, problem: Callable[[], Reduction], steps: int, is_light: bool) -> Proof | None:
    """A proof of the goal from what is known. `problem` gives the page in numbers, at a cost."""
    goal, known = page.state.goal, page.state.known
    if not any(map(is_geometric, (goal, *known.values()))):
        return by_numbers(problem(), steps) if is_light else _of_numbers(problem(), steps)
    # What is stated, with no vector replaced and no class opened, is small and often enough.
    stated = [label for label in known if not _is_costly(page, label)]
    small = narrowed(page, goal, stated)
    if is_light and is_geometric(goal) and _size(small) > _FEW_TERMS:
        return by_combination(small)[0]
    if is_light or getattr(goal, "operator", "") in ("==", "!=") or not is_geometric(goal):
        if proof := by_numbers(relevant(reduced(small)), steps * is_light):
            return proof
    elif len(known) - len(stated) > _FEW_FACTS and (proof := by_combination(small)[0]):
        return proof
    if is_light:
        is_new = len(stated) < len(known) <= len(stated) + _FEW_FACTS
        return by_numbers(problem(), steps) if is_new and _size(page) <= _FEW_TERMS else None
    proof, seems_false = by_combination(page)
    if proof or seems_false:
        return proof
    if proof := by_numbers(problem(), steps):
        return proof
    trial = Page(page.prover, page.state)
    if not (steps and cauchy_schwarz.add_squared(trial)):
        return None
    return trial.closed_by(by_numbers(relevant(reduced(trial)), steps))


def _is_costly(page: Page, label: str) -> bool:
    fact = page.state.known[label]
    is_of_vectors = isinstance(fact, tree.Relation) and is_vector(fact.left - fact.right)
    return is_of_vectors or classes.is_class_fact(page, label)


def _size(page: Page) -> int:
    sheet, goal = read(page), page.state.goal
    own = sheet.gap(goal) if isinstance(goal, tree.Relation) else {}
    return len(own) + sum(len(one.value) for one in sheet.facts.values())


def _of_numbers(problem: Reduction, steps: int) -> Proof | None:
    """A goal in many atoms may be linear in them, with coefficients at which z3 gives up."""
    if not (steps and len(problem.names) >= _MANY_ATOMS and atoms(problem.goal)):
        return by_numbers(problem, steps)
    return (
        by_numbers(problem, 0)
        or (by_combination(problem.page)[0] if is_plausible(problem) else None)
        or by_numbers(problem, steps)
    )


@lru_cache(maxsize=1 << 14)
def is_geometric(node: tree.Node) -> bool:
    return any(is_vector(part) or isinstance(part, tree.Gradient) for part in closed_parts(node))


def by_combination(page: Page) -> tuple[Proof | None, bool]:
    """A proof, or else whether the goal seems not to follow."""
    import numpy as np

    from verify.prove.general.vectors.tactics import Tactics

    state, memory = page.state, page.prover.memory
    key = ("combination", state.goal, frozenset(state.known), state.integers)
    if key not in memory:
        tactics, proof = Tactics(), None
        with (
            suppress(CertificateError, OverflowError, np.linalg.LinAlgError),
            np.errstate(all="ignore"),
        ):
            proof = tactics.prove(read(Page(page.prover, state)))
        memory[key] = proof, tactics.seems_false
    return memory[key]  # type: ignore[no-any-return]
