"""From one exponential bound to another, by comparing their exponents."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from verify.kernel.general import leaves
from verify.kernel.general.canonical import polynomial, written
from verify.prove import elementary
from verify.prove.general.monomials import grouped, tidy
from verify.prove.general.occurrences import atoms
from verify.prove.general.pages import EVIDENT, LIGHT, Page, Proof, Verbatim, closing
from verify.prove.general.probability.moves import by_lemma, has_mean
from verify.prove.general.reduction import Reduction, reduced
from verify.terms import shapes, tree
from verify.terms.sequent import Sequent
from verify.terms.tree import Call, Expr, Name, Relation

_MOST_BOUNDS = 3


def by_exponents(page: Page, compare: Callable[[Page], Proof | None]) -> Proof | None:
    goal, trial = page.state.goal, page.copy()
    if not isinstance(goal, Relation) or goal.operator == "==":
        return None
    facts = [one for one in page.state.known.values() if isinstance(one, Relation)]
    bounds = (one for fact in reversed(facts) if has_mean(fact) for one in _exponentials(fact))
    known, is_linked = list(islice(dict.fromkeys(bounds), _MOST_BOUNDS)), False
    for wanted in _exponentials(goal):
        for bound in known:
            x, y = bound.arguments[0], wanted.arguments[0]
            if bound != wanted and (proof := compare(trial.beside(Relation("<=", x, y)))):
                trial.have(Relation("<=", x, y), proof)
                is_linked |= bool(by_lemma(trial, "exp-increasing", EVIDENT, x=x, y=y))
    for size in (
        () if any(_exponentials(goal)) else islice(_confidences(page, goal), 2 * bool(known))
    ):
        for x in (bound.arguments[0] for bound in known):
            if proof := compare(trial.beside(claim := Relation("<=", x, -Call("log", (size,))))):
                trial.have(claim, proof)
                is_linked |= bool(by_lemma(trial, "exp-below", LIGHT, a=size, x=x))
    return trial.closed_by(_with_each_as_a_variable(reduced(trial))) if is_linked else None


def _confidences(page: Page, goal: Relation) -> Iterator[Expr]:
    """Each 2/delta whose logarithm is at hand, where the goal bounds a chance by delta."""
    allowed = grouped(polynomial(shapes.difference(goal)), has_mean).get(tree.ONE, tree.ONE)
    allowed = written({monomial: k for monomial, k in polynomial(allowed).items() if monomial})
    stated = (one for one in page.state.known.values() if isinstance(one, Relation))
    calls = (part for one in (goal, *stated) for part in tree.walk(one) if isinstance(part, Call))
    for inside in dict.fromkeys(one.arguments[0] for one in calls if one.function == "log"):
        if names := tree.free_names(inside) & tree.free_names(allowed):
            sizes = (inside, tree.ONE / inside)
            yield from (
                one for one in sizes if names.isdisjoint(tree.free_names(tidy(one * allowed)))
            )


def _exponentials(node: tree.Node) -> Iterator[Call]:
    if isinstance(node, Call) and node.function == "exp":
        yield node
    elif isinstance(node, tree.Formula) or leaves.is_arithmetic(node):
        for child in tree.children(node):
            yield from _exponentials(child)


def _with_each_as_a_variable(problem: Reduction) -> Proof | None:
    def is_wanted(fact: Relation) -> bool:
        is_of_chances = any(isinstance(one, tree.Expectation) for one in atoms(fact))
        return any(_exponentials(fact)) or is_of_chances or tree.is_elementary(fact)

    problem = problem.keeping(label for label, fact in problem.facts.items() if is_wanted(fact))
    found = (one for fact in (problem.goal, *problem.facts.values()) for one in _exponentials(fact))
    names: dict[Expr, Expr] = {one: Name(f"§e{k}") for k, one in enumerate(dict.fromkeys(found))}
    problem.names.update(names)
    problem.page.prover.spend(2)
    sequent = Sequent(leaves.abstracted(problem.goal, problem.names), problem.domain())
    if (certificate := elementary.find_certificate(sequent, 0)) is None:
        return None
    data, uses = problem.data("scalar")
    return closing(data | {"then": Verbatim(certificate["proof"])}, uses=uses)
