"""A goal that is a sum of constant multiples of what is known, however large its terms are.

After a few hints that is the usual case. Each product, power or norm counts as one unknown, so
that nothing is sampled and nothing is looked into.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from verify.kernel.general.canonical import Monomial, Polynomial, polynomial, scaled
from verify.kernel.reading import CertificateError
from verify.prove.general.pages import Page, Proof
from verify.prove.general.ranges import oriented, sign_of
from verify.prove.general.vectors.sheets import Sheet
from verify.prove.general.vectors.steps import PLAIN, Multiple, combined
from verify.terms import tree
from verify.terms.sorts import is_vector
from verify.terms.tree import Relation

_MOST_FACTS = 60
_SLACK = ""


def by_adding_up(page: Page) -> Proof | None:
    goal = page.state.goal
    if not isinstance(goal, Relation) or (target := _gap(goal)) is None or sign_of(goal) == ">":
        return None
    columns = _columns(page, only_equations=goal.operator == "==")
    while idle := _idle(columns, target):
        columns = {key: value for key, value in columns.items() if key not in idle}
    if len(columns) > _MOST_FACTS or (sizes := _weights([*columns.values()], target)) is None:
        return None
    used = [(label, side * size) for (label, side), size in zip(columns, sizes, strict=True)]
    multiples = [Multiple(label, tree.number(size)) for label, size in used if size and label]
    rest = tree.number(sum((size for label, size in used if label == _SLACK), Fraction(0)))
    return combined(Sheet(page, (), []), page, goal, multiples, (rest, PLAIN))


def by_adding_up_in_this_case(page: Page) -> Proof | None:
    """The same, with the conclusion of each known implication whose premise is known."""
    trial = page.copy()
    for label, fact in page.state.known.items():
        if isinstance(fact, tree.Implication) and page.find(fact.premise):
            trial.use(label)
    if len(trial.entries) == len(page.entries):
        return None
    return trial.closed_by(by_adding_up(trial))


def _gap(formula: tree.Formula) -> Polynomial | None:
    if isinstance(formula, Relation) and formula.operator != "!=":
        with suppress(CertificateError):
            return None if is_vector(gap := oriented(formula)) else polynomial(gap)
    return None


def _columns(page: Page, only_equations: bool) -> dict[tuple[str, int], Polynomial]:
    """What is known not to be negative. An equation stands once with each sign."""
    columns = {} if only_equations else {(_SLACK, 1): polynomial(tree.ONE)}
    for label, fact in page.state.known.items():
        if isinstance(fact, Relation) and (value := _gap(fact)):
            sides = (1, -1) if fact.operator == "==" else () if only_equations else (1,)
            columns |= {(label, side): scaled(value, side) for side in sides}
    return columns


def _idle(columns: dict[tuple[str, int], Polynomial], target: Polynomial) -> set[tuple[str, int]]:
    """Those with a term that no other fact can cancel."""
    holders: dict[tuple[Monomial, bool], set[str]] = {}
    for (label, _), value in columns.items():
        for monomial, size in value.items():
            holders.setdefault((monomial, size > 0), set()).add(label)
    return {
        key
        for key, value in columns.items()
        for monomial, size in value.items()
        if target.get(monomial, 0) * size <= 0
        and holders.get((monomial, size < 0), set()) <= {key[0]}
    }


def _weights(columns: Sequence[Polynomial], target: Polynomial) -> list[Fraction] | None:
    """The first phase of the simplex method, with Bland's rule."""
    values, zero = [*columns, target], Fraction(0)
    monomials = dict.fromkeys(monomial for value in values for monomial in value)
    rows = [[Fraction(value.get(monomial, 0)) for value in values] for monomial in monomials]
    rows = [row if row[-1] >= 0 else [-entry for entry in row] for row in rows]
    basis = [len(columns) + place for place in range(len(rows))]
    while True:
        open_rows = [row for row, one in zip(rows, basis, strict=True) if one >= len(columns)]
        if not any(row[-1] for row in open_rows):
            found = {one: row[-1] for row, one in zip(rows, basis, strict=True)}
            return [found.get(place, zero) for place in range(len(columns))]
        gains = (j for j in range(len(columns)) if sum(row[j] for row in open_rows) > 0)
        if (j := next(gains, None)) is None:
            return None
        *_, i = min((row[-1] / row[j], basis[i], i) for i, row in enumerate(rows) if row[j] > 0)
        pivot, basis[i] = [entry / rows[i][j] for entry in rows[i]], j
        rows = [
            [a - row[j] * b for a, b in zip(row, pivot, strict=True)] if row[j] else row
            for row in rows
        ]
        rows[i] = pivot
