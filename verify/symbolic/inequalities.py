"""Linear consequences of known signs, by Fourier-Motzkin elimination over monomials."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from verify.symbolic.forms import Form, Monomial, monomial_key

_MOST_ROWS = 200


class Row(NamedTuple):
    """`form > 0` if strict, and otherwise `form >= 0`."""

    form: Form
    strict: bool


def connected(rows: Iterable[Row], form: Form) -> list[Row]:
    """The rows that a chain of shared monomials links to `form`."""
    reached, pending, found = set(form.terms) - {()}, list(rows), []
    while linked := [row for row in pending if not reached.isdisjoint(row.form.terms)]:
        pending = [row for row in pending if row not in linked]
        found += linked
        reached.update(monomial for row in linked for monomial in row.form.terms if monomial)
    return found


def is_infeasible(rows: list[Row]) -> bool:
    """True only if no values of the monomials satisfy every row."""
    while len(rows) <= _MOST_ROWS:
        counts: dict[Monomial, list[int]] = {}
        for form, strict in rows:
            value = form.rational
            if value is not None and (value < 0 or (strict and value == 0)):
                return True
            for monomial, size in form.terms.items():
                if monomial:
                    counts.setdefault(monomial, [0, 0])[size > 0] += 1
        if not counts:
            break
        chosen = min(counts, key=lambda key: (counts[key][0] * counts[key][1], monomial_key(key)))
        above = [row for row in rows if row.form.terms.get(chosen, 0) > 0]
        below = [row for row in rows if row.form.terms.get(chosen, 0) < 0]
        rows = [row for row in rows if chosen not in row.form.terms]
        rows += [
            Row(a / a.terms[chosen] - b / b.terms[chosen], first or second)
            for a, first in above
            for b, second in below
        ]
    return False
