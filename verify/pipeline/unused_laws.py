"""A law that the statement never draws from must still have valid parameters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from verify.claims.evidence import Evidence, Method, Outcome
from verify.claims.instances import Instance, describe, numbers_of
from verify.claims.result import Effort
from verify.language import declared
from verify.language.parser import Statement, parse_beside
from verify.language.printing import to_text
from verify.pipeline.engines import decide_numbers
from verify.terms import shapes, tree
from verify.terms.sequent import Sequent


def invalid_law(statement: Statement, pinned: Instance) -> Evidence | None:
    parts = [
        part for whole in (*statement.relations, *statement.routes) for part in tree.walk(whole)
    ]
    names = {part.name for part in parts if isinstance(part, tree.Draw)}
    families = {part.family for part in parts if isinstance(part, tree.Law)}
    compares = any(isinstance(part, tree.Divergence) for part in parts)
    for name, law in statement.domain.laws.items():
        # One with variables may be used under a binder or a parameter, and so at other values.
        is_used = name in names or (compares and getattr(law, "family", None) in families)
        if law in parts or (is_used and tree.free_names(law)):
            continue
        for part, need, cause in _needs(statement, law):
            problem = Sequent(need, replace(statement.domain, laws={}))
            found = decide_numbers(problem.substituted(numbers_of(pinned)), Effort.QUICK)
            if found.witness:
                place = f" at {describe(found.witness.point)}" if found.witness.point else ""
                summary = f"{to_text(part)} is undefined{place}: {cause}."
                advice = f"Narrow the range in `given`, or drop {name}."
                return Evidence(Method.CERTIFIED, Outcome.FAULT, f"{summary} {advice}")
            if found.outcome is Outcome.FAULT:
                return found
    return None


def _needs(
    statement: Statement, law: tree.AnyLaw
) -> Iterator[tuple[tree.AnyLaw, tree.Relation, str]]:
    """Of the law and of its components. A random parameter need only be valid almost surely."""
    for part in tree.children(law):
        yield from _needs(statement, part) if isinstance(part, tree.AnyLaw) else ()
    for formula, cause in declared.needs(law):
        for need in shapes.conjuncts(formula):
            if tree.free_names(need) & statement.domain.laws.keys():
                need = cast(tree.Relation, parse_beside(statement, f"P({to_text(need)}) == 1"))
            if isinstance(need, tree.Relation):
                yield law, need, cause
