"""Terms from a certificate must be as well formed as those that the parser makes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import cast

from verify.kernel.reading import CertificateError, need
from verify.language import declared
from verify.library import CLASSES, DIVERGENCES, LAWS
from verify.terms import chance, shapes, tree
from verify.terms.sorts import fits_vector, is_vector, mix_of_sorts
from verify.terms.tree import Expr, Sort

_OF_RANDOM = (Sort.WHOLE, Sort.REAL, Sort.VECTOR)
_OF_UNKNOWN = (*_OF_RANDOM, Sort.FUNCTION, Sort.FIELD, Sort.LAW)


def is_whole(term: Expr, integers: frozenset[str]) -> bool:
    return declared.sort(term, dict.fromkeys(integers, Sort.WHOLE)) is Sort.WHOLE


def require_sort(term: Expr, sort: Sort, integers: frozenset[str]) -> None:
    if sort is Sort.VECTOR:
        fits = fits_vector(term)
    elif sort is Sort.WHOLE:
        fits = is_whole(term, integers)
    elif sort is Sort.REAL:
        fits = not is_vector(term) and declared.sort(term, {}) in (Sort.WHOLE, Sort.REAL)
    else:
        fits = declared.sort(term, {}) is sort
    need(fits, f"expected {sort.value}")


def require_well_formed(
    node: tree.Node, integers: frozenset[str], bound: Mapping[str, Sort] | None = None
) -> None:
    _require_well_formed(node, frozenset(integers), frozenset((bound or {}).items()))


@lru_cache(maxsize=1 << 15)
def _require_well_formed(
    node: tree.Node, integers: frozenset[str], binders: frozenset[tuple[str, Sort]]
) -> None:
    bound = dict(binders)
    if problem := mix_of_sorts(node):
        raise CertificateError(problem)
    need(node != tree.INFINITY, "inf is not a number")
    inner, whole = dict(bound), integers.difference(tree.bound_names(node))
    match node:
        case tree.Name(name) | tree.Unknown(name) if name in bound:
            need(node == tree.variable(name, bound[name]), f"{name} is bound with another sort")
        case tree.Unknown(_, sort, indices):
            may_be = _OF_RANDOM if isinstance(node, tree.Random) else _OF_UNKNOWN
            need(sort in may_be, "no variable has this sort")
            are_whole = all(is_whole(index, integers) for index in indices)
            need(are_whole or sort is Sort.LAW, "an index is not whole")
        case tree.Property(kind, _, arguments):
            is_known = kind in CLASSES and len(arguments) == len(CLASSES[kind].parameters)
            need(is_known, "no such class of functions")
        case tree.Connective(_, parts):
            need(len(parts) > 1, "no such connective")
        case tree.Conditional(test):  # Equal terms could be swapped in it, and one be undefined.
            is_clear = not any(isinstance(part, tree.Defined) for part in tree.walk(test))
            need(is_clear, "what is defined cannot be asked inside a term")
        case tree.Law():
            need(_is_named(node), "no such law")
        case tree.Divergence(kind, _, _, arguments):
            is_known = kind in DIVERGENCES and len(arguments) == len(DIVERGENCES[kind].parameters)
            need(is_known, "no such divergence")
        case tree.Probability() | tree.Moment() | tree.Density():
            need(len(set(tree.bound_names(node))) == len(node.draws), "no such draws")
        case tree.Limit(whole=True) if shapes.infinity_sign(node.point):
            whole |= {node.variable}
        case tree.Independent(members):
            need(isinstance(members, tree.Joint | tree.Slice), "expected several variables")
        case tree.Categorical(weights):
            need(weights.lower == tree.ONE and weights.upper != tree.INFINITY, "no such law")
            require_sort(weights.body, Sort.REAL, integers)
        case tree.Distributed(variable, law):
            require_sort(variable, Sort.REAL, integers)
            inside = [one for part in tree.children(law) for one in tree.walk(part)]
            need(not any(map(chance.is_arbitrary_law, inside)), "no such law")
            need(chance.input_law(law) is None, "no such law")
            need(all(map(_is_named, tree.walk(law))), "no such law")
        case tree.Quantifier(sort=sort) if sort is not Sort.WHOLE:
            is_everywhere = (node.lower, node.upper) == (-tree.INFINITY, tree.INFINITY)
            need(is_everywhere and sort in (Sort.REAL, Sort.VECTOR), "no such quantifier")
        case tree.Quantifier() | tree.Accumulation("sum") | tree.Fold() | tree.Slice():
            for end, far in ((node.lower, -tree.INFINITY), (node.upper, tree.INFINITY)):
                is_far = end == far and not isinstance(node, tree.Fold)
                need(is_far or is_whole(end, integers), "an end of a range is not whole")
            whole |= {node.variable}
    for name in tree.bound_names(node):
        inner[name] = node.sort if isinstance(node, tree.Quantifier) else Sort.REAL
    first = (whole, frozenset(inner.items()))
    for place, child in enumerate(tree.children(node)):
        if not _is_far_end(node, place, child):
            _require_well_formed(child, *((integers, binders) if place else first))


def _is_far_end(node: tree.Node, place: int, child: tree.Node) -> bool:
    """Whether the child is inf or -inf, where one may stand."""
    if not (isinstance(child, tree.Expr) and shapes.infinity_sign(child)):
        return False
    if isinstance(node, tree.Divergence):
        return child == tree.INFINITY and place > 1 and DIVERGENCES[node.kind].of_order_inf
    has_ends = isinstance(node, tree.Accumulation | tree.Limit | tree.Quantifier | tree.Slice)
    return isinstance(node, tree.Reach) or (has_ends and place > 0)


def _is_named(node: tree.Node) -> bool:
    if isinstance(node, tree.Law):
        return node.family in LAWS and len(node.arguments) == len(LAWS[node.family].parameters)
    return not isinstance(node, tree.Copies)


def on_numbers(node: tree.N) -> tree.N:
    """What it says in dimension 1, with numbers for vectors."""
    changed: tree.Node = tree.map_children(node, on_numbers)
    match changed:
        case tree.Random(sort=Sort.VECTOR):
            changed = replace(changed, sort=Sort.REAL)
        case tree.Unknown(name, Sort.VECTOR, indices):
            changed = replace(changed, sort=Sort.REAL) if indices else tree.Name(name)
        case tree.Unknown(_, Sort.FIELD):
            changed = replace(changed, sort=Sort.FUNCTION)
        case tree.Quantifier(sort=Sort.VECTOR):
            changed = replace(changed, sort=Sort.REAL)
        case tree.Dot(left, right):
            changed = left * right
        case tree.Binary("^", tree.Call("abs", (inside,)), tree.Number(k)) if k == 2:
            changed = inside**2
        case tree.Norm(operand):
            changed = tree.Call("abs", (operand,))
    return cast(tree.N, changed)
