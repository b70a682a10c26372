"""What follows from the law that is stated for a variable."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel.general import outcomes
from verify.kernel.general.canonical import polynomial
from verify.kernel.reading import CertificateError
from verify.prove.general import monomials
from verify.prove.general.pages import DIRECT, LIGHT, Page, closing
from verify.prove.general.probability import dependence, moves
from verify.prove.general.probability.integrals import add_random_value, add_value
from verify.terms import chance, tree
from verify.terms.tree import Distributed, Expr, Formula, Template


def add_laws(page: Page) -> None:
    """The range of each variable, its chances, and that it is independent of those before it."""
    for label in list(page.state.known):
        list(_from(page, label))


def _from(page: Page, label: str) -> Iterator[Formula]:
    formula = page.state.known[label]
    if isinstance(formula, Distributed):
        with suppress(CertificateError):
            yield from _stated(page, label, None)
    elif isinstance(formula, tree.Quantifier) and any(
        isinstance(part, Distributed) for part in tree.walk(formula)
    ):

        def one_member(inner: Page, index: Expr) -> list[Formula]:
            return [one for new in inner.use(label, index) or {} for one in _from(inner, new)]

        yield from moves.for_each(page, formula.lower, formula.upper, one_member)


def _stated(page: Page, label: str, function: Template | None) -> list[Formula]:
    stated = page.state.known[label]
    assert isinstance(stated, Distributed)
    data = {"rule": "law", "known": label} | ({"function": function} if function else {})
    formula = outcomes.by_law(stated, function)
    if (
        function
        and tree.is_random(stated.law)
        and not page.show(tree.Integrable(function.at(stated.variable)), LIGHT)
    ):
        return []
    for moment in (one for one in tree.walk(formula) if isinstance(one, tree.Moment)):
        add = add_random_value if tree.is_random(moment) else add_value
        if not (page.find(chance.surely(tree.Defined(moment))) or add(page, moment)):
            return []
    found = page.learn(closing(data, uses=[label]), formula)
    if isinstance(formula, tree.Implication):
        found = page.use(next(iter(found)), level=DIRECT + 1) or {}
    return list(found.values())


def add_mean(page: Page, term: Expr) -> bool:
    """The mean of a function of one variable, as an integral or a sum over its law."""
    variable = dependence.only_variable(term)
    if variable is None or not moves.knows(page, Distributed):
        return False
    function = dependence.as_function(term, variable)
    for label, one in list(page.state.known.items()):
        if isinstance(one, Distributed) and monomials.tidy(one.variable) == variable:
            if isinstance(one.law, tree.Categorical):
                if _is_one_value(term):
                    return False  # The law gives its chance, and the sum would name it again.
                last = one.law.weights.upper
                found = (
                    moves.by_lemma(page, name, DIRECT, f=function, A=variable, m=tree.ONE, n=last)
                    for name in ("finitely-many-values", "mean-by-values")
                )
                return all(found)
            facts = _stated(page, label, function)
            for fact in facts:
                _evaluate(page, fact)
            return bool(facts)
    return False


def _is_one_value(term: Expr) -> bool:
    match term:
        case tree.Conditional(tree.Relation("==", gap)):
            return all(
                isinstance(one, tree.Random) or one == tree.ONE
                for one in monomials.grouped(polynomial(gap))
            )
    return False


def _evaluate(page: Page, fact: Formula) -> None:
    """In place of a mean's integral, its formula."""
    match fact.body if isinstance(fact, tree.Surely) else fact:
        case tree.Relation("==", mean, tree.Moment() as moment):
            for other in list(moves.sure_relations(page)):
                if other.left == moment and _show(page, tree.Relation("==", mean, other.right)):
                    page.keep(fact, False)


def _show(page: Page, equation: tree.Relation) -> bool:
    if not tree.is_random(equation):
        return page.show(equation, DIRECT)
    claim = tree.Surely(equation)
    proof = moves.at_an_outcome(page.beside(claim), lambda inner: inner.finish(DIRECT))
    return proof is not None and bool(page.have(claim, proof))
