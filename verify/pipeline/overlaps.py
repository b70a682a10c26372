"""Clauses that may give one member of a family two laws.

Neither law would override the other. Together they would rule out every size at which they meet,
and a proof would then cover only the sizes that are left.
"""

from __future__ import annotations

from itertools import combinations_with_replacement
from typing import NamedTuple

from verify.errors import InputError
from verify.language.parser import Statement
from verify.language.printing import to_text
from verify.terms import chance, logic, shapes, tree
from verify.terms.sequent import Assertion


class _Member(NamedTuple):
    """Any one that a clause is about: its `indices`, in the names of `running` that meet `ends`."""

    indices: tuple[tree.Expr, ...]
    running: list[tree.Name]
    ends: list[tree.Formula]


def refuse_overlapping_laws(statement: Statement) -> None:
    """Unless the prover shows that they never meet."""
    clauses = [one for one in statement.assumptions if any(chance.laws_stated(one))]
    for first, second in combinations_with_replacement(clauses, 2):
        one, other = (next(chance.laws_stated(clause)).variable for clause in (first, second))
        if one.name == other.name and one.indices and _may_meet(statement, first, second):
            named = " and ".join(dict.fromkeys(map(to_text, (one, other))))
            raise InputError(
                f"`given` states laws for {named}, and may give one member two. Make the ranges "
                "plainly disjoint, as in `X[1] ~ ...; X[i] ~ ... for i in 2..n`."
            )


def _may_meet(statement: Statement, first: tree.Formula, second: tree.Formula) -> bool:
    from verify.prove.general import find_proof

    taken = set(statement.variables)
    one, other = _member(first, taken), _member(second, taken)
    if first is second and set(one.running) <= set(one.indices):
        return False
    facts: list[tree.Formula] = [*one.ends, *other.ends]
    facts += (tree.Relation("==", *pair) for pair in zip(one.indices, other.indices, strict=True))
    facts += (fact for fact in statement.hypotheses if not chance.has_chance(fact))
    pairs = zip(one.running, other.running, strict=True) if first is second else ()
    same = [tree.Relation("==", *pair) for pair in pairs] or [
        tree.Relation("<", tree.ONE, tree.ZERO)
    ]
    whole = statement.domain.integers.union(name.name for name in one.running + other.running)
    return (
        find_proof(Assertion(shapes.joined("and", same), tuple(facts), whole)).certificate is None
    )


def _member(clause: tree.Formula, taken: set[str]) -> _Member:
    running, ends = [], list[tree.Formula]()
    while isinstance(clause, tree.Quantifier):
        taken.add(name := tree.fresh(clause.variable, taken))
        running.append(tree.Name(name))
        ends += logic.within(running[-1], clause.lower, clause.upper)
        clause = tree.substitute(clause.body, {clause.variable: running[-1]})
    return _Member(next(chance.laws_stated(clause)).variable.indices, running, ends)
