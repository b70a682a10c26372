"""How large a proof's instance must be, where a hypothesis speaks of a variable with a stated law.

Laws imply an independence that the text does not show. A hypothesis can clash with it in ways that
no reading of its form finds, and then only sizes at which nothing interacts are left.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from verify.kernel.points import contains, read_point
from verify.pipeline.laws.members import Place, Reader, is_evident, subject
from verify.terms import chance, tree
from verify.terms.sequent import Assertion, Domain
from verify.terms.tree import Expr, Node, Relation


def least_sizes(assertion: Assertion) -> tuple[Relation, ...]:
    """That each range has two members, or else one, as far as the other hypotheses allow."""
    reader = Reader(assertion)
    drawn = {subject(one).name for one in reader.laws}
    others = (one for one in assertion.hypotheses if one not in reader.laws)
    if not any(drawn & tree.free_names(one) for one in others):
        return ()
    of_chance = filter(chance.has_chance, assertion.hypotheses)
    ranges = dict.fromkeys(ends for one in of_chance for ends in _ranges(one))
    sizes: dict[tuple[Expr, Expr], Relation] = {}
    for more in (0, 1):
        for lower, upper in ranges:
            size = Relation("<=", _next(lower) if more else lower, upper)
            together = Place(facts=(*sizes.values(), size))
            if tree.free_names(size) and not is_evident(reader.absence(together)):
                sizes[lower, upper] = size
    return tuple(dict.fromkeys(sizes.values()))


def is_large_enough(assertion: Assertion, point: Mapping[str, str]) -> bool:
    domain = Domain(least_sizes(assertion))
    values = read_point({name: point[name] for name in domain.variables & point.keys()})
    return values is not None and bool(contains(domain, values))


def _next(index: Expr) -> Expr:
    return tree.number(index.value + 1) if isinstance(index, tree.Number) else index + 1


def _ranges(clause: Node) -> Iterator[tuple[Expr, Expr]]:
    """Those of its `for`s. An inner one is taken where the outer one ends."""
    if isinstance(clause, tree.Quantifier) and chance.is_countable(clause):
        ends = clause.lower, clause.upper
        if all(tree.is_elementary(end) and tree.INFINITY not in tree.walk(end) for end in ends):
            yield ends
            yield from _ranges(tree.substitute(clause.body, {clause.variable: clause.upper}))
    elif isinstance(clause, tree.Connective | tree.Surely):
        for part in tree.children(clause):
            yield from _ranges(part)
