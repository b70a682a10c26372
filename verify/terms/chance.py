"""Terms and formulas about arbitrary random variables, which all live on one probability space."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from verify.terms import logic, shapes, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import NOTHING, Expectation, Expr, Formula, Quantifier, Sort, is_random


def probability(event: Formula, given: Expr = NOTHING) -> Expectation:
    return Expectation(tree.indicator(event), given)


def covariance(left: Expr, right: Expr, given: Expr = NOTHING) -> Expectation:
    first, second = (one - Expectation(one, given) for one in (left, right))
    return Expectation(first**2 if left == right else first * second, given)


def as_covariance(mean: Expectation) -> tuple[Expr, Expr] | None:
    """The two variables, if it is written as `covariance` writes it."""
    match mean.operand:
        case tree.Binary("^", tree.Binary("-", left)):
            right = left
        case tree.Binary("*", tree.Binary("-", left), tree.Binary("-", right)):
            pass
        case _:
            return None
    return (left, right) if covariance(left, right, mean.given) == mean else None


def is_indicator(term: tree.Node) -> bool:
    return isinstance(term, tree.Conditional) and term == tree.indicator(term.condition)


def is_arbitrary_law(node: tree.Node) -> bool:
    return isinstance(node, tree.Unknown) and node.sort is Sort.LAW


def input_law(node: tree.Node) -> tree.AnyLaw | None:
    """The p of k[p], which is the law of the output of k when its last index is drawn from p."""
    if not (isinstance(node, tree.Unknown) and node.sort is Sort.LAW and node.indices):
        return None
    last = tree.as_law(node.indices[-1])
    return last if is_arbitrary_law(last) or isinstance(last, tree.AnyLaw) else None


def has_chance(*nodes: tree.Node) -> bool:
    """Whether any speaks of an arbitrary random variable or an arbitrary law."""
    return any(
        isinstance(part, tree.Random | tree.OverOutcomes) or getattr(part, "sort", None) is Sort.LAW
        for node in nodes
        for part in tree.walk(node)
    )


def has_variables(node: tree.Node) -> bool:
    """Whether it names a random variable, even under a mean."""
    return any(isinstance(part, tree.Random) for part in tree.walk(node))


def bare_names(node: tree.Node) -> set[str]:
    """The random variables that stand outside every functional."""
    if isinstance(node, tree.OverOutcomes):
        return set()
    own = {node.name} if isinstance(node, tree.Random) else set()
    return own.union(*map(bare_names, tree.children(node)))


def surely(formula: Formula) -> Formula:
    """That it holds almost surely, with `Surely` as far inside as it can stand.

    A conditional mean has a value only almost everywhere. So where one depends on a real variable,
    `for all` means that each value has a null set of its own.
    """
    match formula:
        case _ if not is_random(formula):
            return formula
        case tree.Connective("and", parts):
            return shapes.joined("and", [surely(part) for part in parts])
        case tree.Implication(premise, conclusion) if not is_random(premise):
            return tree.Implication(premise, surely(conclusion))
        case Quantifier("all", body) if is_countable(formula) or conditions_on(formula):
            return replace(formula, body=surely(body))
    return tree.Surely(formula)


def opened(formula: Formula) -> Formula:
    """What holds at almost every outcome, if this formula, which is not random, is true."""
    match formula:
        case tree.Surely(body):
            return body
        case tree.Connective("and", parts):
            return tree.Connective("and", tuple(tree.as_event(opened(part)) for part in parts))
        case tree.Implication(premise, conclusion):
            return tree.Implication(premise, opened(conclusion))
        case Quantifier("all", body) if is_countable(formula):
            return replace(formula, body=opened(body))
    return formula


def is_countable(quantifier: Quantifier) -> bool:
    """Whether it runs over one set of whole numbers, the same at every outcome."""
    return quantifier.sort is Sort.WHOLE and not is_random(quantifier.lower + quantifier.upper)


def conditions_on(quantifier: Quantifier) -> bool:
    """Whether a conditional mean depends on its variable, and that is not whole."""
    return quantifier.sort is not Sort.WHOLE and any(
        isinstance(part, Expectation) and is_random(part)
        and quantifier.variable in tree.free_names(part)
        for part in tree.walk(quantifier.body)
    )  # fmt: skip


def laws_stated(formula: Formula) -> Iterator[tree.Distributed]:
    return (part for part in tree.walk(formula) if isinstance(part, tree.Distributed))


def arbitrary_names(assertion: Assertion) -> set[str]:
    """The random variables for which no named law is stated, and the arbitrary laws."""
    known = logic.unknowns(assertion.whole or assertion.formula, *assertion.hypotheses)
    laws = (law for one in assertion.hypotheses for law in laws_stated(one))
    stated = {one.variable.name for one in laws if not is_arbitrary_law(one.law)}
    return {
        name for name, one in known.items() if isinstance(one, tree.Random) or one.sort is Sort.LAW
    } - stated


def is_assumed_finite(term: tree.Node, arbitrary: set[str]) -> bool:
    """A statement assumes this of each mean, divergence and information of something arbitrary."""
    if isinstance(term, Expectation):
        return not is_indicator(term.operand) and bool(tree.free_names(term.operand) & arbitrary)
    is_quantity = isinstance(term, tree.Divergence | tree.Information)
    return is_quantity and bool(tree.free_names(term) & arbitrary)
