"""Two clauses that each give one member of a family a law.

Neither overrides the other. Together they rule out every size at which they meet, and a proof
would then cover only the sizes that are left.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, islice, product

from verify.errors import InputError
from verify.intervals.rational import fold
from verify.language.parser import Statement
from verify.language.printing import to_text
from verify.terms import chance, tree

_SMALL, _MOST_SIZES, _LONGEST_RANGE, _MOST_MEMBERS = range(5), 200, 40, 200


def refuse_overlapping_laws(statement: Statement) -> None:
    """As far as small sizes, and those that the clauses name, show it."""
    clauses = [one for one in statement.assumptions if any(chance.laws_stated(one))]
    for pair in combinations(clauses, 2):
        first, second = (next(chance.laws_stated(one)).variable for one in pair)
        if first.name != second.name or not first.indices:
            continue
        for sizes in _sizes(statement, pair):
            members, others = (set(islice(_members(one, sizes), _MOST_MEMBERS)) for one in pair)
            for member in sorted(members & others, key=to_text):
                at = ", ".join(f"{name} = {to_text(size)}" for name, size in sizes.items())
                raise InputError(
                    f"Two clauses of `given` state a law for {to_text(member)}"
                    f"{f' at {at}' if at else ''}. Make their ranges disjoint, as in "
                    "`X[1] ~ ...; X[i] ~ ... for i in 2..n`."
                )


def _sizes(statement: Statement, pair: tuple[tree.Formula, ...]) -> Iterator[dict[str, tree.Expr]]:
    places = [place for clause in pair for place in _places(clause)]
    names = sorted(_names_in(pair) & _names_in(places))
    conditions = [one for one in statement.domain.conditions if tree.free_names(one) <= set(names)]
    parts = (part for node in (*places, *conditions) for part in tree.walk(node))
    named = {int(part.value) for part in parts if isinstance(part, tree.Number)}
    values = map(tree.number, sorted({*_SMALL, *named, *(one + 1 for one in named)}))
    for chosen in islice(product(values, repeat=len(names)), _MOST_SIZES):
        sizes: dict[str, tree.Expr] = dict(zip(names, chosen, strict=True))
        if all(_value(tree.indicator(one), sizes) == tree.ONE for one in conditions):
            yield sizes


def _names_in(nodes: Iterable[tree.Node]) -> set[str]:
    return set[str]().union(*map(tree.free_names, nodes))


def _places(clause: tree.Formula) -> list[tree.Expr]:
    """The terms that say which members it is about."""
    if isinstance(clause, tree.Quantifier):
        return [clause.lower, clause.upper, *_places(clause.body)]
    return list(clause.variable.indices) if isinstance(clause, tree.Distributed) else []


def _members(clause: tree.Formula, sizes: Mapping[str, tree.Expr]) -> Iterator[tree.Random]:
    """Of a long range, those near its ends."""
    if isinstance(clause, tree.Distributed):
        member = clause.variable
        indices = tuple(_value(index, sizes) for index in member.indices)
        if all(isinstance(index, tree.Number) for index in indices):
            yield tree.Random(member.name, member.sort, indices)
    elif isinstance(clause, tree.Quantifier):
        lower, upper = (_value(end, sizes) for end in (clause.lower, clause.upper))
        first = int(lower.value) if isinstance(lower, tree.Number) else None
        if first is not None and (isinstance(upper, tree.Number) or upper == tree.INFINITY):
            last = int(upper.value) if isinstance(upper, tree.Number) else first + _LONGEST_RANGE
            whole = range(first, last + 1)
            for index in {*whole[:_LONGEST_RANGE], *whole[-2:]}:
                yield from _members(clause.body, {**sizes, clause.variable: tree.number(index)})


def _value(term: tree.Expr, sizes: Mapping[str, tree.Expr]) -> tree.Expr:
    term = tree.substitute(term, sizes)
    return fold(term) if tree.is_elementary(term) else term
