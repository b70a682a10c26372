"""Independence of whole blocks of variables, and dependence that changes with the index."""

from __future__ import annotations

from verify.kernel.general.leaves import is_of_wholes
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page, Proof
from verify.prove.general.probability import dependence
from verify.prove.general.probability.moves import variables_of
from verify.terms import tree
from verify.terms.tree import Determined, Independent, Joint, Relation, Slice, Template


def independent(page: Page, goal: Independent) -> Proof | None:
    """A family whose members are drawn in turn is independent, and is so of what came before."""
    if not isinstance(goal.members, Joint):
        return None
    names, count = {one.name for one in variables_of(goal.members)}, len(page.state.known)
    if (order := _order(page, goal)) is not None:
        if page.is_undecided(order):
            return page.by_cases(order, DIRECT)
        page.show(Relation(">", order.left, order.right), LIGHT)
    for fact in list(page.state.known.values()):
        match fact:
            case tree.Quantifier("all", tree.Distributed(member, _, given), index) if (
                member.name in names and tree.INFINITY not in tree.walk(fact.lower + fact.upper)
            ):
                *past, _ = given.parts if isinstance(given, Joint) else (given,)
                if names == {member.name}:
                    page.show(Independent(Slice(member, index, fact.lower, fact.upper)), LIGHT)
                elif names & tree.free_names(before := Joint(tuple(past))):
                    family = Template((index,), member)
                    values = {"X": family, "H": before, "a": fact.lower, "b": fact.upper}
                    page.cite("independent of a past", LIGHT, True, **values)  # type: ignore[arg-type]
    return dependence.independent(page, goal) if len(page.state.known) > count else None


def _order(page: Page, goal: Independent) -> Relation | None:
    """Of two members of one family that are known to differ."""
    match list(dict.fromkeys(variables_of(goal.members))):
        case [tree.Random(name, _, (first,)), tree.Random(other, _, (second,))] if name == other:
            if page.find(Relation("!=", first, second)):
                return Relation("<", first, second)
    return None


def determined(page: Page, goal: Determined) -> Proof | None:
    """Take cases on a condition on indices. Two that differ lie in one order or the other."""
    match goal.term:
        case tree.Conditional(Relation(_, left, right) as test, then, otherwise) if is_of_wholes(
            test, page.state.integers
        ) and not tree.is_random(test):
            pass
        case _:
            return None
    for case in (Relation("<", left, right), Relation(">", left, right)):
        if page.is_undecided(case):
            return page.by_cases(case, DIRECT)
    value = then if page.attempt(test, EVIDENT) else otherwise
    page.cite("equal to a determined variable", LIGHT, X=goal.term, Y=value, H=goal.given)
    return page.finish(EVIDENT)
