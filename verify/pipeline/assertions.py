"""What the general engines are asked, which a run and a recheck must agree on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from verify.claims.instances import Instance, listed_singly, numbers_of, subject
from verify.language.instances import CHANCES
from verify.terms import shapes, tree
from verify.terms.sequent import Assertion, Sequent


def pinned_assertion(assertion: Assertion, pinned: Instance) -> Assertion:
    """The values are added as hypotheses, so that a hint may still name their variables."""
    values = sorted(numbers_of(pinned).items())
    equations = (tree.Relation("==", tree.Name(name), value) for name, value in values)
    return replace(assertion, hypotheses=(*assertion.hypotheses, *equations))


def as_assertion(problem: Sequent) -> Assertion:
    return Assertion(problem.relation, problem.domain.conditions, problem.domain.integers)


def is_finite(assertion: Assertion) -> bool:
    """Whether it has no probability, calculus or series, so that an instance is arithmetic."""
    return all(
        _is_finite_sum(node)
        for node in tree.walk(assertion.formula)
        if isinstance(node, tree.Derived)
    )


def own_values(assertion: Assertion, point: Mapping[str, str]) -> dict[str, str]:
    """The items of an instance of a whole statement that one of its parts speaks of."""
    return {
        key: text
        for key, text in listed_singly(point).items()
        if subject(key) in assertion.variables or key == CHANCES
    }


def _is_finite_sum(node: tree.Node) -> bool:
    if not (isinstance(node, tree.Accumulation) and node.kind == "sum"):
        return False
    return not (shapes.infinity_sign(node.lower) or shapes.infinity_sign(node.upper))
