"""Applying a lemma at each index of a range, as in `lem:step with x = a[i] for i in 1..n`."""

from __future__ import annotations

from dataclasses import replace

from verify.claims.hints import Use
from verify.prove.general import lemmas
from verify.prove.general.pages import Page
from verify.prove.general.probability import hints as hints_of_chance
from verify.prove.general.probability.moves import for_each
from verify.terms import tree
from verify.terms.tree import Expr, Formula, Template


def apply(page: Page, hint: Use) -> list[Formula]:
    """Make known what the lemma says, for every index. Returns the hypotheses that are missing."""
    missing: list[Formula] = []

    def concluded(inner: Page, fixed: dict[str, Expr]) -> list[Formula]:
        if len(fixed) < len(hint.ranges):
            name, lower, upper = hint.ranges[len(fixed)]
            ends = tree.substitute(lower, fixed), tree.substitute(upper, fixed)
            return for_each(inner, *ends, lambda one, at: concluded(one, fixed | {name: at}))
        use = replace(hint, values={name: _at(one, fixed) for name, one in hint.values.items()})
        if hints_of_chance.is_at_an_outcome(use):
            before = inner.state.known
            hints_of_chance.apply(inner, use)
            return [one for label, one in inner.state.known.items() if label not in before]
        lacking, found = lemmas.at_values(
            inner, use, lemmas.whole_namesakes(inner, use) | dict(use.values)
        )
        missing.extend(lacking)
        return found

    concluded(page, {})
    return missing


def _at(value: Expr | Template, fixed: dict[str, Expr]) -> Expr | Template:
    if not isinstance(value, Template):
        return tree.substitute(value, fixed)
    taken = set[str]().union(*map(tree.free_names, fixed.values()))
    avoided = taken | tree.free_names(value.body) | set(value.parameters)
    names = {one: tree.fresh(one, avoided) if one in taken else one for one in value.parameters}
    moves = {name: one for name, one in fixed.items() if name not in names}
    moves |= {old: tree.Name(new) for old, new in names.items() if old != new}
    return Template(tuple(names.values()), tree.substitute(value.body, moves))
