"""A lemma about random variables, applied to laws: a hint's `X = p` means the density of p.

`X[i] = p` means its density at the i-th of the draws that the statement's `Copies` make.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from verify.claims.hints import Use, body_of, is_law
from verify.kernel.general.definedness import conditions
from verify.prove.general.information.goals import IN_DENSITIES, by_step
from verify.prove.general.information.pointwise import (
    Densities,
    divergences_in,
    is_supremum,
)
from verify.prove.general.pages import LIGHT, Data, Page
from verify.prove.general.probability.moves import for_each
from verify.terms import logic, tree
from verify.terms.tree import Expr, Formula, Template


def in_densities(page: Page, hint: Use) -> Use:
    """Move the page to the space of the laws that the hint gives for random variables."""
    laws = _laws(hint)
    if not laws:
        return hint
    names = dict[tree.Node, str]()
    for law in dict.fromkeys(laws.values()):
        wish = f"d{getattr(law, 'name', 'm')}"
        names[law] = tree.fresh(wish, {*page.state.names, *names.values()})
    terms = divergences_in(page.state.goal, *page.state.known.values())
    data: Data = {"rule": "densities", "names": {name: law for law, name in names.items()}}
    spaces: list[set[tree.Node]] = [set(names)]
    if any(isinstance(hint.values[name], Template) for name in laws):
        counts = (one.left.count for one in terms if isinstance(one.left, tree.Copies))
        data["count"] = count = next(counts, tree.ONE)
        spaces.append({tree.Copies(cast(tree.AnyLaw, law), count) for law in names})
    data["of"] = [one for one in terms if any({one.left, one.right} <= own for own in spaces)]
    _open(page, by_step(page, data, *names.values()))
    page.mark(IN_DENSITIES)
    if "count" not in data:
        own = {law: tree.Random(name, tree.Sort.REAL) for law, name in names.items()}
        _add_guarded(Densities(page, dict(own.items()), data["of"]))
    values = {name: _density(hint.values[name], names[law]) for name, law in laws.items()}
    return replace(hint, values={**hint.values, **values})


def _laws(hint: Use) -> dict[str, Expr]:
    theirs = logic.unknowns(hint.lemma.formula, *hint.lemma.hypotheses)
    bodies = {k: body_of(one) for k, one in hint.values.items()}
    return {
        name: body
        for name, body in bodies.items()
        if is_law(body)
        if isinstance(theirs.get(name), tree.Random)
    }


def _density(value: Expr | Template, name: str) -> Expr | Template:
    if not isinstance(value, Template):
        return tree.Random(name, tree.Sort.REAL)
    indices = tuple(map(tree.Name, value.parameters))
    return Template(value.parameters, tree.Random(name, tree.Sort.REAL, indices))


def _open(page: Page, found: dict[str, Formula]) -> None:
    """Make known what each divergence is, as it is finite."""
    for label, formula in found.items():
        if isinstance(formula, tree.Implication):
            if not isinstance(formula.conclusion, tree.Defined):
                page.use(label, level=LIGHT)
            page.passing.add(label)
        elif isinstance(formula, tree.Quantifier) and divergences_in(formula.body):

            def at_a_draw(inner: Page, index: Expr, label: str = label) -> Iterable[Formula]:
                return (inner.use(label, index, level=LIGHT) or {}).values()

            is_of_draws = formula.sort is tree.Sort.WHOLE
            if is_of_draws and not isinstance(tree.children(formula.body)[-1], tree.Defined):
                for_each(page, formula.lower, formula.upper, at_a_draw)
            page.passing.add(label)


def _add_guarded(densities: Densities) -> None:
    """An integrand is 0 where the first density is, which a lemma has to write with `if`."""
    for term in densities.terms:
        if not is_supremum(term) and conditions(value := densities.integrand(term)):
            is_positive = tree.Relation(">", densities.of[term.left], tree.ZERO)
            page, guarded = densities.page, tree.Conditional(is_positive, value, tree.ZERO)
            gaps = guarded - value, value - guarded
            if all(densities.shows(page, tree.Relation(">=", one, tree.ZERO)) for one in gaps):
                page.cite("between integrable variables", LIGHT, X=guarded, Y=value, Z=value)
                for one in gaps:
                    page.cite("nonnegative mean", LIGHT, X=one)
