"""Families whose independence an instance need not show, since it can always be arranged.

If each other hypothesis speaks of the law of one member at a time, it still holds when every
member is replaced by an independent draw from its own law. So two outcomes can stand for an
endless family of independent signs. That shows that the hypotheses can be met, and no more.
"""

from __future__ import annotations

from collections.abc import Set

from verify.kernel.general.definedness import assumed_finite, conditions, finite_divergences
from verify.kernel.reading import need
from verify.terms import tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Formula


def without_independence(assertion: Assertion, freed: Set[str]) -> list[Formula]:
    """What must be checked: of the independence of a `freed` family, only that it is defined."""
    left: list[Formula] = []
    for one in assertion.hypotheses:
        left += conditions(one) if independent_family(one) in freed else [one]
    for hypothesis in (*left, *finite_divergences(assertion)):
        need(_is_memberwise(hypothesis, freed), "a hypothesis ties a freed member to another")
    for node in (node for one in assumed_finite(assertion) for node in tree.walk(one)):
        if isinstance(node, tree.Integrable | tree.Defined) and tree.free_names(node) & freed:
            need(tree.INFINITY not in tree.walk(node), "a mean of endless members may be infinite")
    return left


def independent_family(formula: Formula) -> str | None:
    """The family of which it only says that distinct members are independent."""
    while isinstance(formula, tree.Quantifier) and formula.kind == "all":
        formula = formula.body
    match formula:
        case tree.Independent(
            tree.Slice(tree.Random(name, _, indices) as member, index) as members
        ):
            is_plain = _variables(members) == [member]
            return name if is_plain and tree.Name(index) in indices else None
    return None


def _is_memberwise(node: tree.Node, freed: Set[str]) -> bool:
    if tree.free_names(node).isdisjoint(freed):
        return True
    if isinstance(node, tree.Alike):
        return all(_is_of_one(side) for side in tree.children(node))
    if isinstance(node, tree.OverOutcomes):
        return _is_of_one(node)
    is_bare = isinstance(node, tree.Random)
    return not is_bare and all(_is_memberwise(child, freed) for child in tree.children(node))


def _is_of_one(node: tree.Node) -> bool:
    """Whether it names one random variable, which no binder inside it moves."""
    bound = {name for part in tree.walk(node) for name in tree.bound_names(part)}
    variables = _variables(node)
    return len(variables) <= 1 and all(tree.free_names(one).isdisjoint(bound) for one in variables)


def _variables(node: tree.Node) -> list[tree.Node]:
    return list(dict.fromkeys(one for one in tree.walk(node) if isinstance(one, tree.Random)))
