"""A mean under a named law, or a divergence of two, which the search for calculus derives."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel.context import Undefined
from verify.kernel.general import leaves
from verify.kernel.reading import CertificateError
from verify.prove.calculus.cases import context_of
from verify.prove.calculus.search import derive
from verify.prove.calculus.signals import NoMethod, Split
from verify.prove.general.pages import EVIDENT, Page, Proof, Verbatim, closing
from verify.prove.general.probability.moves import (
    add_instances,
    at_an_outcome,
    has_mean,
    sure_relations,
)
from verify.prove.general.reduction import Reduction
from verify.terms import shapes, tree
from verify.terms.sequent import Sequent
from verify.terms.tree import Expr, Relation

_CASES = "cases that an integral asked for"


def add_value(page: Page, moment: tree.Moment | tree.Divergence) -> bool:
    """Make known that it is defined, and its formula."""
    add_instances(page, moment)
    names = tree.free_names(moment)
    facts = {
        label: leaves.as_relation(one, ())
        for label, one in page.state.known.items()
        if isinstance(one, Relation) and tree.free_names(one) & names and not has_mean(one)
    }
    parameters = Relation(">", shapes.total(list(_members(moment))), tree.ZERO)
    problem = Reduction(page.beside(parameters), (), [], parameters, facts)
    with suppress(Undefined, NoMethod, CertificateError):
        page.prover.spend(5)
        plain = leaves.abstracted(moment, problem.names, True)
        context = context_of(Sequent(Relation("==", plain, tree.ZERO), problem.domain()))
        atoms = {min(tree.free_names(name)): atom for atom, name in problem.names.items()}
        try:
            found = derive(context, plain)
        except Split as split:
            test = Relation(split.operators[0], tree.substitute(split.term, atoms), tree.ZERO)
            page.prover.memory.setdefault(_CASES, {})[test] = None
            return False
        if found.bounds or context.constants:
            return False
        data, uses = problem.data("scalar")
        then = Verbatim({"rule": "derive", **found.derivation, "then": {"rule": "algebra"}})
        proof = closing(data | {"calculus": True, "then": then}, uses=uses)
        page.have(tree.Defined(moment), proof)
        page.have(Relation("==", moment, tree.substitute(found.result, atoms)), proof)
        return True
    return False


def by_its_cases(page: Page, level: int) -> Proof | None:
    """Where a mean has one formula on each side of a point, as at the ends of a law's range."""
    names = tree.free_names(page.state.goal)
    for test in page.prover.memory.get(_CASES, ()):
        if tree.free_names(test) <= names and page.is_undecided(test):
            return page.by_cases(test, level)
    return None


def add_random_value(page: Page, moment: tree.Moment) -> bool:
    """The same almost surely, where the law's parameters are random."""
    claims: list[tree.Formula] = [tree.Defined(moment)]

    def derived(inner: Page) -> Proof | None:
        if not add_value(inner, moment):
            return None
        values = [one for one in sure_relations(inner) if one.left == moment]
        claims.extend(one for one in values if one not in claims)
        return inner.finish(EVIDENT)

    for claim in claims:  # It grows.
        if (proof := at_an_outcome(page.beside(tree.Surely(claim)), derived)) is None:
            return False
        page.have(tree.Surely(claim), proof)
    return True


def _members(node: tree.Node) -> Iterator[Expr]:
    if isinstance(node, tree.Unknown):
        yield node
    else:
        yield from (one for child in tree.children(node) for one in _members(child))
