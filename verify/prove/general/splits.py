"""Conditions on which to take cases."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from verify.kernel.general.canonical import canonical_formula
from verify.kernel.general.definedness import conditions
from verify.kernel.general.leaves import is_open
from verify.prove.general.occurrences import closed_parts, occurrences
from verify.prove.general.pages import EVIDENT, Page
from verify.prove.general.reduction import is_about_a_power
from verify.terms import logic, shapes, tree
from verify.terms.tree import Formula, Implication


def in_the_goal(page: Page) -> list[Formula]:
    """Those of its indicators that compare indices, or that hold a quantifier."""
    parts = (part for part in closed_parts(page.state.goal) if isinstance(part, tree.Conditional))
    tests = (
        part.condition
        for part in parts
        if tree.free_names(part.condition) <= page.state.integers or not is_open(part.condition)
    )
    return [test for test in tests if page.is_undecided(test)]


def on_indices(page: Page) -> list[Formula]:
    doubts = (test for test in page.doubts if page.is_undecided(test))
    return list(dict.fromkeys([*in_the_goal(page), *doubts]))


def between_equations(page: Page) -> Iterator[Formula]:
    """An undecided part of each known `or` of equations, which rewrite only when they are alone."""
    at_hand = {
        one for formula in (page.state.goal, *page.given.values()) for one in occurrences(formula)
    }
    for formula in page.state.known.values():
        if (
            isinstance(formula, tree.Connective)
            and is_open(formula)
            and at_hand.issuperset(occurrences(formula))
        ):
            signs = {one.operator for one in shapes.comparisons(logic.as_comparisons(formula))}  # type: ignore[arg-type]
            if "==" in signs and tree.is_general(formula) and not is_about_a_power(formula):
                undecided = [part for part in formula.parts if page.is_undecided(part)]
                yield from undecided[
                    : not any(page.attempt(part, EVIDENT) for part in formula.parts)
                ]


def between_quantifiers(page: Page) -> Iterator[Formula]:
    """What decides between the parts of an `or` or an implication that has a quantifier."""
    for formula in page.state.known.values():
        match formula:
            case tree.Connective(_, (first, *_)) | Implication(first):
                if not is_open(formula) and page.is_undecided(first):
                    yield first


def settling(page: Page) -> list[Formula]:
    """The first undecided comparison under which the goal is known already."""
    goal = canonical_formula(page.state.goal)
    tests = (
        one.premise
        for one in page.state.known.values()
        if isinstance(one, Implication) and isinstance(one.premise, tree.Relation)
        if goal in map(canonical_formula, shapes.conjuncts(one.conclusion))
    )
    return list(islice((test for test in tests if page.is_undecided(test)), 1))


def at_guards(page: Page) -> list[Formula]:
    """The premise of each known implication that `is_guarded`."""
    known = (one for one in page.state.known.values() if isinstance(one, Implication))
    tests = (one.premise for one in known if is_open(one) and is_guarded(page, one))
    return [test for test in dict.fromkeys(tests) if page.is_undecided(test)]


def is_guarded(page: Page, formula: Formula) -> bool:
    """As `x != 0 implies 1/x > 0` is, whose conclusion is of no use outside its case."""
    if not isinstance(formula, Implication) or not conditions(formula.conclusion):
        return False
    return not tree.free_names(formula.premise) <= page.state.integers
