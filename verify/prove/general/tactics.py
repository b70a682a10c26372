"""What to try, and in which order, on a goal that the facts at hand do not close."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from verify.kernel.general import canonical
from verify.kernel.general.canonical import polynomial
from verify.kernel.general.leaves import is_open
from verify.prove.general import induction, ranges, simplifying, splits, termwise
from verify.prove.general.occurrences import closed_parts, ranged_atoms, replaced
from verify.prove.general.pages import DIRECT, Page, Proof
from verify.terms import tree
from verify.terms.tree import ZERO, Relation

_MOST_SPLITS = 3


def tactics(start: Page, page: Page, level: int) -> Iterator[Proof | None]:
    """`page` has the facts that were gathered, and `start` does not."""
    goal = page.state.goal
    if isinstance(goal, Relation) and goal.operator == "!=":
        for sign in (">", "<"):
            trial = start.copy()
            is_shown = trial.show(Relation(sign, goal.left, goal.right), level)
            yield trial.finish(DIRECT) if is_shown else None
    by_cases = (
        _on_an_index(start, page, test, level)
        for test in islice(splits.on_indices(page), _MOST_SPLITS)
    )
    if isinstance(goal, Relation) and termwise.is_taken_apart(page, termwise.gap_of(page, goal)):
        yield from by_cases
        yield (
            induction.on_a_variable(start, level) if induction.follows_a_recurrence(start) else None
        )
        return
    if induction.comes_first(start):
        yield induction.on_a_variable(start, level)
        start, page = induction.tried(start), induction.tried(page)
        if (level := level - bool(start.prover.advised)) == DIRECT:
            return
    facts = filter(is_open, page.state.known.values())
    if isinstance(goal, Relation) and any(map(ranged_atoms, (goal, *facts))):
        yield from _on_sums(page, goal, level)
    yield induction.on_a_variable(start, level)
    yield from (
        _on_an_index(start, page, test, level) for test in splits.on_indices(page)[:_MOST_SPLITS]
    )
    yield from (start.by_cases(test, level - 1) for test in splits.between_quantifiers(start))
    yield from (start.by_cases(test, level - 1) for test in splits.at_guards(page)[:1])
    if level > 1:
        yield simplifying.by_exchanging(page, level)


def _on_an_index(start: Page, page: Page, test: tree.Formula, level: int) -> Proof | None:
    """The place of an extreme has a name only on the page where the facts were gathered."""
    return (start if tree.free_names(test) <= start.state.names else page).by_cases(test, level - 1)


def _on_sums(page: Page, goal: Relation, level: int) -> Iterator[Proof | None]:
    has_equations = simplifying.has_equations(page)
    yield _by_signs(page, goal, level)
    yield simplifying.by_triangles(page, level)
    yield simplifying.by_known_rows(page, level)
    yield simplifying.by_simplifying(page, level) if has_equations else None
    yield termwise.by_terms(page, level)
    trial = page.copy()
    yield trial.finish(DIRECT) if termwise.add_cauchy_schwarz(trial) else None
    yield termwise.by_pairs(page, level)
    yield None if has_equations else simplifying.by_simplifying(page, level)
    trial = page.copy()
    products = [ranges.add_logarithm(trial, term) for term in ranged_atoms(goal)]
    yield trial.finish(level) if any(products) else None


def _by_signs(page: Page, goal: Relation, level: int) -> Proof | None:
    """The size of a sum is the sum, or minus it."""
    gap = termwise.gap_of(page, goal)
    operator = ranges.sign_of(goal)
    for part in closed_parts(gap):
        if not (
            isinstance(part, tree.Call) and part.function == "abs" and termwise.outer_sums(part)
        ):
            continue
        sizes = [size for monomial, size in polynomial(gap).items() if (part, 1) in monomial]
        if sizes and min(sizes) > 0:
            continue
        trial, inside = page.copy(), part.arguments[0]
        gaps = (canonical.canonical(replaced(gap, part, value)) for value in (inside, -inside))
        is_shown = all(trial.show(Relation(operator, one, ZERO), level) for one in gaps)
        return trial.finish(DIRECT) if is_shown else None
    return None
