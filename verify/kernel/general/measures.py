"""The rules about any function of independent variables, which no one statement can express.

The function is a term in a new name, which stands for its argument. The term's other random parts
are its `inputs`. It is a measurable function of them and of the argument, jointly.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias, cast

from verify.kernel import reading, trust
from verify.kernel.general.definedness import is_opaque, validity
from verify.kernel.general.sorting import require_sort, require_well_formed
from verify.kernel.general.states import State
from verify.kernel.reading import CertificateError, need
from verify.language import declared
from verify.library import LAWS
from verify.terms import logic, shapes, tree
from verify.terms.tree import (
    INFINITY,
    ZERO,
    Expectation,
    Expr,
    Formula,
    Implication,
    Independent,
    Integrable,
    Joint,
    Name,
    Relation,
    Slice,
    Sort,
    Template,
    is_random,
)

Data: TypeAlias = dict[str, Any]

# What a proof that uses each rule lists in its `trusts`.
NAMES = {
    "reweighed": "change of measure",
    "shifted": "translation",
    "frozen": "independent argument",
}
_POINTWISE = (
    tree.Elementary | tree.Event | tree.Not | Implication | tree.Equivalence
    | tree.Applied | tree.Dot | tree.Norm
)  # fmt: skip


def reweighed(state: State, data: Data) -> State:
    """A mean under one product law is a mean under another, times the product of the ratios.

    `of` is a slice of triples: a member of the old family, one of the new, and the density of the
    new one's law against the old one's, as a function of the old one.
    """
    name, term = _function(state, data)
    require_well_formed(triples := reading.term(data.get("of")), state.integers)
    if not (isinstance(triples, Slice) and isinstance(triples.body, Joint)):
        raise CertificateError("expected a slice of triples")
    need(len(triples.body.parts) == 3, "expected a slice of triples")
    for part in (*triples.body.parts, triples.lower, triples.upper):
        need(not shapes.infinity_sign(part), "expected a finite range")
        require_sort(part, Sort.REAL, state.integers)
    need(not is_random(triples.lower + triples.upper), "the range is random")
    need(name not in tree.free_names(triples), f"{name} is not a new name")
    trust.note(NAMES["reweighed"])
    return state.knowing(data.get("as"), change_of_measure(name, term, triples))


def change_of_measure(name: str, term: Expr, triples: Slice) -> Formula:
    index, span = triples.variable, (triples.lower, triples.upper)
    old, new, ratio = cast(Joint, triples.body).parts
    premises = [*_within(term, name, *span)]
    for member in (old, new):
        premises.append(Independent(family := Slice(member, index, *span)))
        premises += _apart(family, term, name)
    premises += [logic.over_range(one, index, *span) for one in is_density(old, new, ratio)]
    at_old, at_new = (tree.substitute(term, {name: Template((index,), one)}) for one in (old, new))
    weighed = at_old * tree.Fold("prod", ratio, index, *span)
    equation = Relation("==", Expectation(at_new), Expectation(weighed))
    return _given([*premises, Integrable(at_new)], [Integrable(weighed), equation])


def is_density(old: Expr, new: Expr, ratio: Expr) -> list[Formula]:
    """Two finite measures on the line that agree on the half-lines are equal."""
    point = tree.fresh("t", tree.free_names(old + new + ratio))
    was, now = (tree.indicator(Relation("<=", one, Name(point))) for one in (old, new))
    alike = _for_all(Relation("==", Expectation(now), Expectation(ratio * was)), point)
    return [tree.Determined(ratio, old), Integrable(ratio), alike]


def shifted(state: State, data: Data) -> State:
    """A translation keeps lengths, so a variable moved `by` a constant has the density moved."""
    if not isinstance(stated := state.fact(data.get("known")), tree.Distributed):
        raise CertificateError("expected a stated law")
    formula = translation(stated, state.term(data.get("by")), state.integers)
    trust.note(NAMES["shifted"])
    return state.knowing(data.get("as"), formula)


def translation(stated: tree.Distributed, step: Expr, integers: frozenset[str]) -> Formula:
    variable, law = stated.variable, stated.law
    if not (isinstance(law, tree.Law) and declared.support(law) == (-INFINITY, INFINITY)):
        raise CertificateError("expected a named law on the whole line")
    need(not (is_random(law) or is_random(step)), "the law or the shift is random")
    require_sort(step, Sort.WHOLE if LAWS[law.family].discrete else Sort.REAL, integers)
    point = tree.fresh("t", tree.free_names(law))
    is_positive = _for_all(Relation(">", declared.weight(law, Name(point)), ZERO), point)
    ratio = declared.weight(law, variable - step) / declared.weight(law, variable)
    return _given([*validity(law), is_positive], is_density(variable, variable + step, ratio))


def frozen(state: State, data: Data) -> State:
    """Fubini's theorem: a variable that is independent of the others may be held `at` a value."""
    name, term = _function(state, data)
    require_sort(variable := state.term(data.get("at")), Sort.REAL, state.integers)
    trust.note(NAMES["frozen"])
    return state.knowing(data.get("as"), freezing(name, term, variable))


def freezing(name: str, term: Expr, variable: Expr) -> Formula:
    need(name not in logic.unknowns(term), "the argument is a number")
    value = tree.substitute(term, {name: variable})
    at_each = _for_all(Relation(">=", Expectation(term), ZERO), name)
    premises = [*_apart(variable, term, name), _for_all(Integrable(term), name), at_each]
    return _given([*premises, Integrable(value)], [Relation(">=", Expectation(value), ZERO)])


def _function(state: State, data: Data) -> tuple[str, Expr]:
    name, text = reading.row(data.get("function"), 2)
    need(reading.name(name) not in state.names, f"{name} is not a new name")
    require_well_formed(term := reading.term(text), state.integers - {name})
    require_sort(term, Sort.REAL, state.integers - {name})
    for part in tree.walk(term):
        need(name not in tree.bound_names(part), f"{name} is bound again")
        if name in tree.free_names(part):
            need(_is_measurable(part, name), "the function is not known to be measurable")
    return name, term


def _is_measurable(node: tree.Node, name: str) -> bool:
    """Whether it is, at each outcome, a function of countably many parts that is."""
    if isinstance(node, tree.Quantifier | tree.Accumulation | tree.Fold):
        is_whole = getattr(node, "sort", Sort.WHOLE) is Sort.WHOLE and not is_opaque(node)
        return is_whole and _is_fixed(node.lower + node.upper, name)
    if isinstance(node, tree.Unknown):
        is_argument = node.sort is Sort.REAL and all(_is_fixed(i, name) for i in node.indices)
        return not isinstance(node, tree.Random) and (node.name != name or is_argument)
    return isinstance(node, _POINTWISE)


def _is_fixed(node: tree.Node, name: str) -> bool:
    return not is_random(node) and name not in tree.free_names(node)


def _within(node: tree.Node, name: str, lower: Expr, upper: Expr) -> Iterator[Formula]:
    """That it looks only at the members in this range."""
    if isinstance(node, Name | tree.Unknown) and node.name == name:
        need(len(indices := tree.children(node)) == 1, "the argument is a family with one index")
        yield from logic.within(cast(Expr, indices[0]), lower, upper)
    elif isinstance(node, tree.Binding) and name in tree.free_names(node):
        index = tree.fresh(node.variable, tree.free_names(node) | tree.free_names(lower + upper))
        body, *span = tree.children(node)
        for one in _within(tree.substitute(body, {node.variable: Name(index)}), name, lower, upper):
            yield logic.over_range(one, index, *cast(list[Expr], span))
    else:
        yield from (
            one for part in tree.children(node) for one in _within(part, name, lower, upper)
        )


def _apart(variables: Expr, term: Expr, name: str) -> list[Formula]:
    others = tuple(dict.fromkeys(inputs(term, name)))
    return [Independent(Joint((variables, Joint(others))))] if others else []


def inputs(node: tree.Node, name: str) -> Iterator[Expr]:
    """Its largest random parts without the argument. One that it does not look at counts as 0."""
    if not is_random(node):
        return
    is_function = getattr(node, "sort", None) in (Sort.FUNCTION, Sort.FIELD)
    if name not in tree.free_names(node) and not is_function:
        yield tree.indicator(node) if isinstance(node, tree.Formula) else cast(Expr, node)
    elif isinstance(node, tree.Quantifier | tree.Accumulation | tree.Fold):
        for one in inputs(node.body, name):
            varies = node.variable in tree.free_names(one)
            yield Slice(one, node.variable, node.lower, node.upper) if varies else one
    elif isinstance(node, tree.Conditional) and _is_fixed(test := node.condition, name):
        for one in inputs(node.then, name):
            yield one if isinstance(one, Slice) else tree.Conditional(test, one, ZERO)
        for one in inputs(node.otherwise, name):
            yield one if isinstance(one, Slice) else tree.Conditional(test, ZERO, one)
    else:
        yield from (one for part in tree.children(node) for one in inputs(part, name))


def _for_all(body: Formula, name: str) -> Formula:
    return tree.Quantifier("all", body, name, Sort.REAL, -INFINITY, INFINITY)


def _given(premises: list[Formula], claims: list[Formula]) -> Formula:
    return Implication(
        shapes.joined("and", list(dict.fromkeys(premises))), shapes.joined("and", claims)
    )
