"""The terms that occur in a formula, which say where a general fact is worth applying."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias, cast

from verify.kernel.general.canonical import canonical, canonical_formula
from verify.kernel.general.definedness import is_opaque
from verify.kernel.general.leaves import is_arithmetic
from verify.terms import tree
from verify.terms.tree import Expr

Ranged: TypeAlias = tree.Accumulation | tree.Fold


class Occurrence(NamedTuple):
    """A family, a function or an operator, at arguments. One that a sum binds is None."""

    head: str
    arguments: tuple[Expr | None, ...]

    @property
    def is_operator(self) -> bool:
        """Its head then starts with a space, as no name can."""
        return self.head.startswith(" ")


def normal(node: tree.Node) -> tree.Node:
    if isinstance(node, tree.Formula):
        return canonical_formula(node)
    return canonical(cast(Expr, node))


@lru_cache(maxsize=1 << 14)
def occurrences(node: tree.Node) -> tuple[Occurrence, ...]:
    found = []
    for part, bound in _parts(normal(node), frozenset()):
        match part:
            case tree.Unknown(head, _, arguments) if arguments:
                pass
            case tree.Applied(function, argument) | tree.Gradient(function, argument):
                head, arguments = f"{function.name}()", (*function.indices, argument)
            case tree.Call(function, arguments):
                head = f" {function}"
            case tree.Binary("^", base, exponent) if not isinstance(exponent, tree.Number):
                head, arguments = " ^", (base, exponent)
            case tree.Accumulation() | tree.Fold():
                head, arguments = f" {part.kind}", (part.lower, part.upper)
            case _:
                continue
        closed = (None if bound & tree.free_names(one) else one for one in arguments)
        found.append(Occurrence(head, tuple(closed)))
    return tuple(dict.fromkeys(found))


def _parts(
    node: tree.Node, bound: frozenset[str], whole: Any = ()
) -> Iterator[tuple[tree.Node, frozenset[str]]]:
    """It does not look inside the kinds of node that stay `whole`."""
    yield node, bound
    if isinstance(node, whole):
        return
    inner = bound.union(tree.bound_names(node))
    for place, child in enumerate(tree.children(node)):
        yield from _parts(child, bound if place else inner, whole)


@lru_cache(maxsize=1 << 14)
def closed_parts(node: tree.Node) -> tuple[tree.Node, ...]:
    """Those that name no variable which is bound around them, as written, outer ones first."""
    found = _parts(node, frozenset(), tree.OverOutcomes)
    parts = (part for part, bound in found if not bound & tree.free_names(part))
    return tuple(dict.fromkeys(parts))


@lru_cache(maxsize=1 << 14)
def ranged_atoms(node: tree.Node) -> tuple[Ranged, ...]:
    """The finite sums, products and extremes of its normal form."""
    parts = closed_parts(normal(node))
    return tuple(part for part in parts if isinstance(part, Ranged) and not is_opaque(part))


@lru_cache(maxsize=1 << 14)
def atoms(node: tree.Node) -> tuple[Expr, ...]:
    """In a tidied node, the outermost terms that are no arithmetic."""
    if isinstance(node, tree.Formula) or is_arithmetic(node):
        return tuple(dict.fromkeys(atom for child in tree.children(node) for atom in atoms(child)))
    return (cast(Expr, node),)


def body_at(term: Ranged, index: Expr) -> Expr:
    return tree.substitute(term.body, {term.variable: index})


def summand(term: Ranged) -> tree.Template:
    return tree.Template((term.variable,), term.body)


def replaced(node: tree.N, old: Expr, new: Expr) -> tree.N:
    if node == old:
        return new  # type: ignore[return-value]
    return tree.map_children(node, lambda child: replaced(child, old, new))


def replaced_outside_means(node: tree.N, old: Expr, new: Expr) -> tree.N:
    if node == old or isinstance(node, tree.OverOutcomes):
        return cast(tree.N, new) if node == old else node
    return tree.map_children(node, lambda child: replaced_outside_means(child, old, new))
