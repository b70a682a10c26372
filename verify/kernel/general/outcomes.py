"""The rules about arbitrary random variables.

A state holds on every probability space, at every outcome. A known fact or a goal that is random
speaks of that one outcome, and only `surely` moves to another.

A mean given H is one fixed linear map from all random variables to the functions of H. It keeps
constants, and is the true one wherever there is one. So linearity has no conditions, and each other
fact asks that its variables be integrable. A function with no formula is taken to be measurable.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar, cast

from verify.kernel import reading
from verify.kernel.general import canonical
from verify.kernel.general.definedness import validity
from verify.kernel.general.sorting import require_sort, require_well_formed
from verify.kernel.general.states import Branch, State
from verify.kernel.reading import CertificateError, need
from verify.language import declared
from verify.library import LAWS
from verify.terms import chance, logic, shapes, tree
from verify.terms.tree import Determined, Expr, Formula, Joint, Name, Sort, is_random

Data: TypeAlias = dict[str, Any]
_Kind = TypeVar("_Kind")


def surely(state: State, data: Data) -> State:
    """Take an outcome outside the null sets of the facts in `open`, and forget the one before."""
    need(not is_random(state.goal), "the goal speaks of one outcome")
    kept = replace(state, known={k: one for k, one in state.known.items() if not is_random(one)})
    after = kept.showing(chance.opened(state.goal))
    for label, new in reading.typed(data.get("open", {}), dict).items():
        after = after.knowing(new, chance.opened(kept.fact(label)))
    return after


def integrable(state: State, data: Data) -> list[Branch]:
    """A linear combination of integrable terms is integrable, as is an indicator."""
    return branches(state, data, linear_parts(of_kind(state.goal, tree.Integrable).term))


def linear_parts(term: Expr) -> list[Formula]:
    found: list[Formula] = []
    for monomial in canonical.polynomial(term):
        inside = tuple(pair for pair in monomial if is_random(pair[0]))
        if all(chance.is_indicator(atom) for atom, _ in inside):
            continue
        match part := canonical.written({inside: Fraction(1)}):
            case tree.Accumulation("sum", body, index) if canonical.is_fixed_sum(part):
                found.append(logic.over_range(tree.Integrable(body), index, part.lower, part.upper))
            case tree.Dot(left, right) if not (is_random(left) and is_random(right)):
                found.append(tree.Integrable(left if is_random(left) else right))
            case _:
                found.append(tree.Integrable(part))
    return list(dict.fromkeys(found))


def determined(state: State, data: Data) -> list[Branch]:
    """The term is one of the given variables, or is a function of terms that are determined."""
    return branches(state, data, determining(state, data))


def determining(state: State, data: Data) -> list[Formula]:
    goal = of_kind(state.goal, Determined)
    if "through" in data:
        require_well_formed(between := Joint((reading.term(data["through"]),)), state.integers)
        return [Determined(goal.term, between.parts[0]), Determined(between.parts[0], goal.given)]
    if "within" not in data:
        return list(dict.fromkeys(_made_of(goal.term, goal.given))) if is_random(goal.term) else []
    member, goals = goal.given, list[Formula]()
    for choice in reading.typed(data["within"], list):
        if isinstance(member, Joint):
            member = _part(member, choice)
            continue
        members, index = of_kind(member, tree.Slice), state.term(choice)
        require_sort(index, Sort.WHOLE, state.integers)
        need(not is_random(index), "the index is random")
        goals += logic.within(index, members.lower, members.upper)
        member = tree.substitute(members.body, {members.variable: index})
    need(canonical.canonical(member) == canonical.canonical(goal.term), "it is another variable")
    return goals


def _made_of(node: tree.Node, given: Expr) -> Iterator[Formula]:
    """That each random part of it is determined. Only countably many make up a term."""
    parts = tree.children(node)
    if isinstance(node, tree.Expectation):
        parts = (node.given,)
    elif isinstance(node, tree.Binding):
        is_sum = isinstance(node, tree.Accumulation) and node.kind == "sum"
        is_whole = isinstance(node, tree.Quantifier) and node.sort is Sort.WHOLE
        need(is_sum or is_whole or isinstance(node, tree.Fold | tree.Slice), "it is not countable")
        body, *ends = parts
        index = tree.fresh(node.variable, tree.free_names(given) | tree.free_names(node))
        body = tree.substitute(body, {node.variable: Name(index)})
        body = tree.indicator(body) if isinstance(body, tree.Formula) else cast(Expr, body)
        span = (-tree.INFINITY, tree.INFINITY) if any(map(is_random, ends)) else ends
        yield logic.over_range(Determined(body, given), index, *cast(list[Expr], span))
        parts = tuple(ends)
    else:
        is_opaque = isinstance(node, tree.Derived | tree.Property | tree.Defined)
        need(not (is_opaque or isinstance(node, tree.Random)), "it has no parts")
    for part in filter(is_random, parts):
        is_function = getattr(part, "sort", None) in (Sort.FUNCTION, Sort.FIELD)
        if isinstance(part, tree.Expr) and not is_function:
            yield Determined(part, given)
        else:
            yield from _made_of(part, given)


def grouped(state: State, data: Data) -> list[Branch]:
    """Functions of disjoint groups of independent variables are independent."""
    wanted, known = (
        of_kind(of_kind(one, tree.Independent).members, Joint)
        for one in (state.goal, state.fact(data.get("known")))
    )
    groups = [
        reading.typed(one, list) for one in reading.row(data.get("groups"), len(wanted.parts))
    ]
    sources = [Joint(tuple(_part(known, place) for place in group)) for group in groups]
    places = [place for group in groups for place in group]
    need(len(set(places)) == len(places), "the groups overlap")
    return branches(state, data, list(map(Determined, wanted.parts, sources)))


def law(state: State, data: Data) -> State:
    """What a stated law says: of its variable, or of the mean of a `function` of it."""
    stated = of_kind(state.fact(data.get("known")), tree.Distributed)
    function = None
    if "function" in data:
        name, text = reading.row(data["function"], 2)
        function = tree.Template((reading.name(name),), reading.term(text))
        require_well_formed(function.body, state.integers - {name}, {name: Sort.REAL})
        require_sort(function.body, Sort.REAL, state.integers)
    return state.knowing(data.get("as"), by_law(stated, function))


def by_law(stated: tree.Distributed, function: tree.Template | None = None) -> Formula:
    variable, named = stated.variable, stated.law
    given = Joint((stated.given, *parameters(named)))
    premises, found = validity(named), list[Formula]()
    if function is not None:
        need(isinstance(named, tree.Law | tree.Mixture), "expected a named law")
        need(not is_random(function.body), "the function is random")
        draw = tree.Draw(function.parameters[0], cast(tree.Law, named))
        value, term = tree.Moment("E", function.body, (draw,)), function.at(variable)
        premises.append(chance.surely(tree.Defined(value)))
        (premises if is_random(named) else found).append(tree.Integrable(term))
        mean = tree.Expectation(term, given if is_random(named) else tree.NOTHING)
        found.append(chance.surely(tree.Relation("==", mean, value)))
    elif isinstance(named, tree.Categorical):
        weights = named.weights
        index = tree.fresh("j", tree.free_names(stated))
        each = chance.probability(
            tree.Relation("==", variable, Name(index)), given if is_random(named) else tree.NOTHING
        )
        weight = tree.substitute(weights.body, {weights.variable: Name(index)})
        masses = tree.Relation("==", each, weight)
        found += [*_support(variable, weights.lower, weights.upper, True)]
        found.append(chance.surely(logic.over_range(masses, index, weights.lower, weights.upper)))
    elif isinstance(named, tree.Law):
        found += _support(variable, *declared.support(named), LAWS[named.family].discrete)
    if function is None and not is_random(named):
        found.append(tree.Independent(Joint((variable, stated.given))))
    need(bool(found), "the law says nothing by itself")
    claim = shapes.joined("and", found)
    return tree.Implication(shapes.joined("and", premises), claim) if premises else claim


def parameters(named: tree.Node) -> Iterator[Expr]:
    """The random ones. Those of an arbitrary law are its indices."""
    for part in filter(is_random, tree.children(named)):
        yield from [part] if isinstance(part, tree.Expr) else parameters(part)


def _support(variable: Expr, lower: Expr, upper: Expr, is_whole: bool) -> list[Formula]:
    whole = [tree.Relation("==", tree.Call("floor", (variable,)), variable)]
    is_plain = declared.sort(variable, {}) is Sort.WHOLE
    found = logic.within(variable, lower, upper) + whole * (is_whole and not is_plain)
    return [chance.surely(one) for one in found]


def _part(several: Joint, place: object) -> Expr:
    need(reading.typed(place, int) in range(len(several.parts)), "there is no such part")
    return several.parts[cast(int, place)]


def of_kind(node: object, kind: type[_Kind]) -> _Kind:
    if not isinstance(node, kind):
        raise CertificateError(f"expected {kind.__name__}")
    return node


def branches(state: State, data: Data, goals: list[Formula]) -> list[Branch]:
    proofs = reading.row(data.get("parts", []), len(goals))
    return [
        Branch(state.showing(one), proof, "part") for one, proof in zip(goals, proofs, strict=True)
    ]
