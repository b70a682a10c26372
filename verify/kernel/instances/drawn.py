"""Variables with a stated law that an instance need not list, since they can always be drawn.

If no other hypothesis speaks of them, a finite space for the rest extends to one on which each is
drawn in turn from its law (Ionescu-Tulcea). That shows that the hypotheses can be met, and no more.
"""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import replace
from enum import IntEnum

from verify.kernel.general.definedness import assumed_finite, conditions, finite_divergences
from verify.kernel.reading import need
from verify.language import declared
from verify.library import LAWS
from verify.terms import tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Formula


class Tail(IntEnum):
    """How heavy a variable's tails are at most."""

    BOUNDED, GAUSSIAN, ALL_MOMENTS, UNKNOWN = range(4)


def hypotheses_left(assertion: Assertion, drawn: Set[str]) -> list[Formula]:
    """What must be checked: of the laws of the `drawn` variables, only that they are defined."""
    left, waiting, tails = [], set(drawn), {}
    for hypothesis in assertion.hypotheses:
        stated = _stated(hypothesis)
        if stated is None or (name := stated.variable.name) not in waiting:
            left.append(_determined_without(hypothesis, drawn))
            continue
        left += conditions(hypothesis)
        law, needed = stated.law, tree.free_names(stated.law)
        need(needed.isdisjoint(waiting), f"the law of {name} needs what is not yet drawn")
        is_whole = stated.variable.sort is tree.Sort.WHOLE
        need(not is_whole or _is_discrete(law), f"{name} is whole, and its law is not")
        waiting.remove(name)
        need(tree.free_names(stated.given).isdisjoint(waiting), f"{name} is drawn too early")
        tails[name] = _tail_of_law(law) if needed.isdisjoint(drawn) else Tail.UNKNOWN
    need(not waiting, "a drawn variable has no stated law")
    for condition in assumed_finite(assertion):
        while isinstance(condition, tree.Quantifier | tree.Surely | tree.Implication):
            is_implied = isinstance(condition, tree.Implication)
            condition = tree.children(condition)[is_implied]  # type: ignore[assignment]
        is_finite = _tail(tree.children(condition)[0], tails) < Tail.UNKNOWN
        need(is_finite, "what the statement assumes to be finite is not shown to be")
    for one in (*left, *finite_divergences(assertion)):
        need(tree.free_names(one).isdisjoint(drawn), "a drawn variable is constrained")
    return left


def _determined_without(formula: Formula, drawn: Set[str]) -> Formula:
    """What the listed variables determine, they also do together with the drawn ones."""
    if isinstance(formula, tree.Quantifier):
        return replace(formula, body=_determined_without(formula.body, drawn))
    if not isinstance(formula, tree.Determined):
        return formula
    parts = formula.given.parts if isinstance(formula.given, tree.Joint) else (formula.given,)
    kept = (one for one in parts if tree.free_names(one).isdisjoint(drawn) or conditions(one))
    return replace(formula, given=tree.Joint(tuple(kept)))


def _stated(formula: Formula) -> tree.Distributed | None:
    """The law that it states, if it names no member twice."""
    letters = []
    while isinstance(formula, tree.Quantifier) and formula.kind == "all":
        letters.append(tree.Name(formula.variable))
        formula = formula.body
    if not isinstance(formula, tree.Distributed) or len(set(letters)) < len(letters):
        return None
    return formula if set(letters) <= set(formula.variable.indices) else None


def _is_discrete(law: tree.Node) -> bool:
    if isinstance(law, tree.Mixture):
        return _is_discrete(law.first) and _is_discrete(law.second)
    if isinstance(law, tree.Law):
        return LAWS[law.family].discrete
    return isinstance(law, tree.Categorical)


def _tail_of_law(law: tree.Node) -> Tail:
    """Its parameters take finitely many values."""
    if not (isinstance(law, tree.Law) and LAWS[law.family].all_moments):
        return Tail.UNKNOWN
    if any(tree.INFINITY in tree.walk(end) for end in declared.support(law)):
        return Tail.GAUSSIAN if LAWS[law.family].gaussian_tails else Tail.ALL_MOMENTS
    return Tail.BOUNDED


def _tail(node: tree.Node, drawn: Mapping[str, Tail]) -> Tail:
    """What names no drawn variable takes finitely many values."""

    def is_listed(*parts: tree.Node) -> bool:
        return all(tree.free_names(part).isdisjoint(drawn) for part in parts)

    def worst(*parts: tree.Node) -> Tail:
        return max(_tail(part, drawn) for part in parts)

    def of_power(base: Tail) -> Tail:
        return Tail.ALL_MOMENTS if base is Tail.GAUSSIAN else base

    match node:
        case _ if is_listed(node):
            return Tail.BOUNDED
        case tree.Random(name, _, indices) if is_listed(*indices):
            return drawn[name]
        case tree.Negative() | tree.Binary("+" | "-") | tree.Norm():
            return worst(*tree.children(node))
        case tree.Call("abs" | "min" | "max", arguments):
            return worst(*arguments)
        case tree.Binary("*", left, right) | tree.Dot(left, right):
            lighter, heavier = sorted((worst(left), worst(right)))
            return heavier if lighter is Tail.BOUNDED else of_power(heavier)
        case tree.Binary("/", top, bottom) if is_listed(bottom):
            return worst(top)
        case tree.Binary("^", base, tree.Number(power)) if power >= 0:
            return of_power(worst(base))
        case tree.Call("exp", (argument,)) if (inner := worst(argument)) <= Tail.GAUSSIAN:
            return of_power(inner)
        case tree.Conditional(_, then, otherwise):
            return worst(then, otherwise)
        case tree.Information(left, right) if is_listed(left) or is_listed(right):
            return Tail.BOUNDED
        case tree.Expectation(operand):
            return worst(operand)
        case tree.Accumulation("sum", body, _, lower, upper) | tree.Fold(_, body, _, lower, upper):
            if tree.INFINITY not in tree.walk(lower + upper) and is_listed(lower, upper):
                return of_power(worst(body)) if node.kind == "prod" else worst(body)
    return Tail.UNKNOWN
