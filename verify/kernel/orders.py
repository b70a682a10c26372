"""What proves `A <~ B`, and what refutes it, each as an ordinary statement."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import cast

from verify.kernel.general.definedness import finite_divergences
from verify.kernel.reading import CertificateError, need
from verify.terms import shapes, tree
from verify.terms.logic import unknowns
from verify.terms.sequent import Assertion, Domain, Sequent
from verify.terms.tree import ZERO, Call, Expr, Order, Relation, free_names


def with_constant(order: Order, constant: Fraction) -> tuple[Relation, Relation]:
    """Together they say that |A| <= C*B."""
    need(constant > 0, "the constant is not positive")
    bound = tree.Number(constant) * order.right
    return Relation("<=", order.left, bound), Relation("<=", -order.left, bound)


def at_each_point(order: Order) -> Relation:
    """It fails just where no positive constant will do."""
    excess = Call("abs", (order.left,)) - order.right
    return Relation("<=", tree.Conditional(Relation("<=", order.right, ZERO), excess, ZERO), ZERO)


def in_numbers(assertion: Assertion) -> tuple[Order, Domain]:
    """Its special case in one dimension, where each family's members all equal one number."""

    def plain(node: tree.Node) -> tree.Node:
        need(families.keys().isdisjoint(tree.bound_names(node)), "a name has two meanings")
        match node := tree.map_children(node, plain):
            case tree.Unknown(name, tree.Sort.WHOLE | tree.Sort.REAL | tree.Sort.VECTOR, indices):
                need(all(map(_is_polynomial, indices)), "an index may be undefined")
                return tree.Name(name)
            case tree.Norm(vector):
                return Call("abs", (vector,))
            case tree.Dot(left, right):
                return left * right
        return node

    def conditions(formula: tree.Formula) -> list[Relation]:
        """They imply the hypothesis."""
        match formula:
            case tree.Quantifier("all", body, index, _, lo, hi) if index not in free_names(body):
                need(
                    all(shapes.infinity_sign(end) or _is_polynomial(end) for end in (lo, hi)),
                    "an end may be undefined",
                )
                return conditions(body)
            case tree.Connective("and", parts):
                return [one for part in parts for one in conditions(part)]
            case Relation() if tree.is_elementary(formula):
                return [formula]
        raise CertificateError("a path cannot be shown to meet a hypothesis")

    need(not finite_divergences(assertion), "a path cannot be shown to keep a divergence finite")
    families = unknowns(assertion.formula, *assertion.hypotheses)
    order, *given = (
        cast(tree.Formula, plain(one)) for one in (assertion.formula, *assertion.hypotheses)
    )
    if not isinstance(order, Order) or tree.is_general(order.left + order.right):
        raise CertificateError("it has no special case in numbers")
    whole = {name for name, one in families.items() if one.sort is tree.Sort.WHOLE}
    stated = tuple(one for hypothesis in given for one in conditions(hypothesis))
    return order, Domain(stated, assertion.integers | whole)


def unbounded(order: Order, domain: Domain, path: Mapping[str, Expr], sign: int) -> Sequent:
    """That as its one whole parameter grows, the path stays in the domain and sign*A/B -> inf."""
    variables = tree.free_names(order) | domain.variables
    need(variables <= path.keys(), "the path does not give each variable a value")
    parameters = set[str]().union(*(tree.free_names(path[name]) for name in variables))
    need(len(parameters) == 1 and sign in (1, -1), "expected a path with one parameter")
    need(all(map(tree.is_elementary, path.values())), "the path is not elementary")
    inside = [Relation("==", path[name], path[name]) for name in sorted(variables)]
    inside += [Relation("==", Call("floor", (path[k],)), path[k]) for k in sorted(domain.integers)]
    inside += [tree.substitute(condition, path) for condition in domain.conditions]
    ratio = tree.substitute(order.left * sign / order.right, path)
    body = tree.Conditional(tree.as_event(shapes.joined("and", inside)), ratio, ZERO)
    limit = tree.Limit(body, parameters.pop(), tree.INFINITY, whole=True)
    return Sequent(Relation("==", tree.Reach(limit), tree.Reach(tree.INFINITY)))


def _is_polynomial(term: Expr) -> bool:
    return all(
        isinstance(part, tree.Name | tree.Number | tree.Negative)
        or (isinstance(part, tree.Binary) and part.operator in "+-*")
        for part in tree.walk(term)
    )
