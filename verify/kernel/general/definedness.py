"""Formulas that say that a term or a formula, as it is written, is defined."""

from __future__ import annotations

from dataclasses import replace

from verify.intervals.rational import fold
from verify.language import declared
from verify.library import DIVERGENCES
from verify.terms import chance, logic, shapes, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import ZERO, Expr, Formula, Relation


def guarded(formula: Formula) -> list[Formula]:
    """Together they say that it is defined and true. Each is defined if those before it hold."""
    return [*conditions(formula), logic.plain(formula)]


def assumed_finite(assertion: Assertion) -> list[Formula]:
    """Those conditions of its statement which say that something arbitrary is finite."""
    arbitrary = chance.arbitrary_names(assertion)

    def is_assumed(condition: tree.Node) -> bool:
        match condition:
            case tree.Integrable(term):
                return chance.is_assumed_finite(tree.Expectation(term), arbitrary)
            case tree.Defined(term):
                return chance.is_assumed_finite(term, arbitrary)
            case tree.Implication(_, inner) | tree.Quantifier(_, inner) | tree.Surely(inner):
                return is_assumed(inner)
        return False

    return list(filter(is_assumed, conditions(assertion.whole or assertion.formula)))


def finite_divergences(assertion: Assertion) -> list[Formula]:
    """All else that a statement assumes to be finite is so on a finite space."""

    def is_divergence(node: tree.Node) -> bool:
        if isinstance(node, tree.Quantifier | tree.Surely | tree.Implication):
            return is_divergence(tree.children(node)[isinstance(node, tree.Implication)])
        return isinstance(node, tree.Defined) and isinstance(node.term, tree.Divergence)

    return list(filter(is_divergence, assumed_finite(assertion)))


def demands(assertion: Assertion) -> list[Formula]:
    """That the parameters of each stated law are valid, which is shown and not assumed."""

    def of(formula: tree.Node) -> list[Formula]:
        if isinstance(formula, tree.Quantifier):
            return [replace(formula, body=one) for one in of(formula.body)]
        return validity(formula.law) if isinstance(formula, tree.Distributed) else []

    return list(dict.fromkeys(one for formula in assertion.hypotheses for one in of(formula)))


def validity(law: tree.Node) -> list[Formula]:
    return [chance.surely(one) for one in _of_law(law)]


def _of_law(node: tree.Node) -> list[Formula]:
    """The conditions on the parameters of a law or a divergence."""
    if isinstance(node, tree.Categorical):
        body, span = node.weights.body, (node.weights.variable, tree.ONE, node.weights.upper)
        total = Relation("==", tree.Accumulation("sum", body, *span), tree.ONE)
        signs = logic.over_range(Relation(">=", body, ZERO), *span)
        return [*conditions(node.weights), signs, total]
    if isinstance(node, tree.Divergence):
        declaration = DIVERGENCES[node.kind]
        values = dict(zip(declaration.parameters, node.arguments, strict=False))
        needs = [declared.formula(one.condition, **values) for one in declaration.needs]
        needs *= tree.INFINITY not in node.arguments
    elif chance.input_law(node):
        needs = []
    elif isinstance(node, tree.AnyLaw):
        needs = [one for one, _ in declared.needs(node)]
    else:
        return conditions(node)
    inner = [one for child in tree.children(node) for one in _of_law(child)]
    own = (part for one in needs for part in shapes.conjuncts(one))
    return [*inner, *(one for one in own if not _is_plainly_true(one))]


def is_opaque(node: tree.Node) -> bool:
    """Whether only the rules of calculus look inside it."""
    if isinstance(node, tree.Accumulation) and node.kind == "sum":
        return any(map(shapes.infinity_sign, (node.lower, node.upper)))
    return isinstance(node, tree.Derived)


def conditions(node: tree.Node) -> list[Formula]:
    """It is defined just where all of these hold."""
    return list(_distinct_conditions(node))


@tree.remembered
def _distinct_conditions(node: tree.Node) -> tuple[Formula, ...]:
    return tuple(dict.fromkeys(_conditions(node)))


def _conditions(node: tree.Node) -> list[Formula]:
    match node:
        case tree.Implication(premise, conclusion):
            return [*conditions(premise), *_given(premise, conclusion)]
        case tree.Conditional(test, then, otherwise):
            return [*conditions(test), *_given(test, then), *_given(tree.Not(test), otherwise)]
        case tree.Quantifier(_, body):
            every = (replace(node, kind="all", body=one) for one in conditions(body))
            return [*conditions(node.lower), *conditions(node.upper), *every]
        case tree.Accumulation("sum", body, index, lower, upper) | tree.Fold(
            _, body, index, lower, upper
        ):
            terms = (logic.over_range(one, index, lower, upper) for one in conditions(body))
            found: list[Formula] = [*conditions(lower), *conditions(upper), *terms]
            if node.kind in ("max", "min"):
                found.append(Relation("<=", lower, upper))
            return [*found, tree.Defined(node)] if is_opaque(node) else found
        case tree.Slice(body, index, lower, upper):
            terms = (logic.over_range(one, index, lower, upper) for one in conditions(body))
            return [*conditions(lower), *conditions(upper), *terms]
        case tree.Distributed(variable):
            return conditions(variable)
        case _ if isinstance(node, tree.OverOutcomes):
            found = [chance.surely(one) for part in tree.children(node) for one in conditions(part)]
            if isinstance(node, tree.Expectation) and not chance.is_indicator(node.operand):
                found.append(tree.Integrable(node.operand))
            return [*found, tree.Defined(node)] if isinstance(node, tree.Information) else found
        case tree.Divergence() if chance.has_chance(node):
            return [*_of_law(node), tree.Defined(node)]
        case tree.Reach(term):  # What tends to inf is compared with it, and yet has no value.
            return [] if shapes.infinity_sign(term) else [tree.Defined(node)]
        case tree.External() | tree.Derivative() | tree.Limit() | tree.Accumulation():
            return [tree.Defined(node)]
        case tree.Probability() | tree.Moment() | tree.Density() | tree.Divergence():
            return [tree.Defined(node)]
    inner = [one for child in tree.children(node) for one in conditions(child)]
    return [*inner, *(one for one in _own(node) if not _is_plainly_true(one))]


def _given(premise: Formula, node: tree.Node) -> list[Formula]:
    return [tree.Implication(logic.plain(premise), one) for one in conditions(node)]


def _own(node: tree.Node) -> list[Formula]:
    match node:
        case tree.Binary("/", _, bottom):
            return [Relation("!=", bottom, ZERO)]
        case tree.Binary("^", base, exponent):
            return _of_power(base, exponent)
        case tree.Call():
            return [part for need, _ in declared.needs(node) for part in shapes.conjuncts(need)]
    return []


def _of_power(base: Expr, exponent: Expr) -> list[Formula]:
    if tree.is_elementary(exponent) and isinstance(power := fold(exponent), tree.Number):
        if power.value.denominator == 1:
            return [Relation("!=", base, ZERO)] if power.value < 0 else []
        return [Relation(">" if power.value < 0 else ">=", base, ZERO)]
    is_whole = Relation("==", tree.Call("floor", (exponent,)), exponent)
    return [
        shapes.joined("or", [Relation("!=", base, ZERO), Relation(">=", exponent, ZERO)]),
        shapes.joined("or", [Relation(">=", base, ZERO), is_whole]),
    ]


def _is_plainly_true(formula: Formula) -> bool:
    match formula:
        case Relation("!=" | ">" | ">=", tree.Number(value), tree.ZERO):
            return value > 0
        case tree.Connective("or", parts):
            return any(map(_is_plainly_true, parts))
    return False
