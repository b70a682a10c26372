"""What a variable with a stated law tells, from a divergence of that law that is named."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.general import channels
from verify.kernel.general.channels import normal_law
from verify.kernel.general.outcomes import parameters
from verify.prove.general.information import entropies
from verify.prove.general.information.goals import as_numbers, closed_quantities
from verify.prove.general.pages import DIRECT, LIGHT, Data, Page, Proof, closing
from verify.prove.general.probability import moves
from verify.prove.general.probability.restating import stated_laws
from verify.terms import chance, tree
from verify.terms.tree import Distributed, Divergence, Expr, Information


def close(page: Page, level: int) -> Proof | None:
    goal = page.state.goal
    if not moves.knows(page, Distributed):
        return None
    terms = [one for one in closed_quantities(goal) if isinstance(one, Information)]
    is_bounded = [
        _add_radius(page, about, told, term.given)
        for term in terms
        for about, told in ((term.left, term.right), (term.right, term.left))
    ]
    if not any(is_bounded):
        return None
    return (
        as_numbers(page, DIRECT) or entropies.close(page.copy(), level) or as_numbers(page, level)
    )


def _add_radius(page: Page, about: Expr, told: Expr, given: Expr) -> bool:
    for label, stated in stated_laws(page, told):
        moves.add_instances(page, told)
        for gap, bound in _bounds(page, stated):
            wanted = Distributed(stated.variable, gap.left, stated.given)
            if not page.show(wanted, DIRECT):
                continue
            known = page.find(wanted) or label
            told_too = _with_parameters(page, given, gap.right)
            data: Data = {"rule": "radius", "known": known, "about": about, "given": told_too}
            data |= {"reference": gap.right, "bound": bound}
            formula = channels.by_radius(wanted, about, told_too, gap.right, bound)
            [rule] = page.learn(closing(data, uses=[known]), formula)
            page.passing.add(rule)
            if page.use(rule, level=DIRECT + 1):
                return True
    return False


def _with_parameters(page: Page, given: Expr, reference: tree.Node) -> Expr:
    """The reference law must be known, so what it depends on is given as well."""
    needed = (tree.Determined(one, given) for one in parameters(reference))
    others = [one.term for one in needed if not page.attempt(one, LIGHT)]
    return tree.Joint((given, *others)) if others else given


def _bounds(page: Page, stated: Distributed) -> Iterator[tuple[Divergence, Expr]]:
    """Divergences of its law, each with what is known to bound it, or else with itself."""

    def is_of_the_law(term: tree.Node) -> bool:
        is_kl = isinstance(term, Divergence) and term.kind == "KL"
        return is_kl and normal_law(tree.children(term)[0]) == normal_law(stated.law)

    for fact in reversed(list(moves.sure_relations(page))):
        for gap, sign, bound in (
            (fact.left, fact.operator, fact.right),
            (fact.right, tree.FLIPPED[fact.operator], fact.left),
        ):
            if isinstance(gap, Divergence) and is_of_the_law(gap) and sign in ("<", "<=", "=="):
                yield gap, bound
    for gap in closed_quantities(page.state.goal):
        if isinstance(gap, Divergence) and is_of_the_law(gap) and chance.has_chance(gap):
            yield gap, gap
