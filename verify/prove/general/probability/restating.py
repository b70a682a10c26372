"""A variable's stated law, at the member that a goal names and in the form that a lemma asks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel.general import channels
from verify.kernel.general.canonical import canonical
from verify.kernel.reading import CertificateError
from verify.prove.general.grounding import pattern_of
from verify.prove.general.pages import DIRECT, LIGHT, Page, Proof, closing
from verify.terms import tree
from verify.terms.tree import Distributed, Expr


def stated_laws(page: Page, variable: Expr) -> Iterator[tuple[str, Distributed]]:
    """Those that are known of it, each with its label."""
    variable = canonical(variable)
    if not isinstance(variable, tree.Random):
        return
    for label, formula in list(page.state.known.items()):
        pattern = pattern_of(formula)
        stated = pattern.body
        if not (isinstance(stated, Distributed) and pattern.variables):
            continue
        if getattr(stated.variable, "name", None) == variable.name:
            places = dict(zip(stated.variable.indices, variable.indices, strict=True))
            letters = [tree.Name(name) for name, _ in pattern.variables]
            if set(letters) <= places.keys():
                page.use(label, *(places[one] for one in letters))
    for label, formula in list(page.state.known.items()):
        if isinstance(formula, Distributed) and canonical(formula.variable) == variable:
            yield label, formula


def restated(page: Page, goal: Distributed) -> Proof | None:
    for label, known in stated_laws(page, goal.variable):
        with suppress(CertificateError):
            goals = channels.restating(known, goal)
            tries = (page.attempt(one, LIGHT) or page.attempt(one, DIRECT) for one in goals)
            if len(proofs := list(filter(None, tries))) == len(goals):
                data = {"rule": "restated", "known": label, "parts": proofs}
                return page.closed_by(closing(data, *proofs, uses=[label]))
    return None
