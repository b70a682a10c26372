"""The divergences and informations that a goal names, and closing it with them as numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from verify.kernel.general import rules, sorting
from verify.kernel.general.leaves import is_open
from verify.kernel.reading import CertificateError
from verify.prove.general.pages import DIRECT, Data, Page, Proof, step_of
from verify.prove.general.writing import as_json
from verify.terms import chance, shapes, tree
from verify.terms.tree import Expr, Formula

IN_DENSITIES = "in densities"
_SETTLED = "quantities as numbers"


def is_quantity(node: tree.Node) -> bool:
    return isinstance(node, tree.Information | tree.Divergence) and chance.has_chance(node)


def quantities(*nodes: tree.Node) -> list[Expr]:
    """Also those under a binder."""
    parts = (part for node in nodes for part in tree.walk(node))
    return list(dict.fromkeys(one for one in parts if isinstance(one, Expr) and is_quantity(one)))


def closed_quantities(*nodes: tree.Node) -> list[Expr]:
    """Those that depend on no bound variable."""

    def of(node: tree.Node, bound: frozenset[str]) -> Iterator[Expr]:
        if isinstance(node, Expr) and is_quantity(node) and not bound & tree.free_names(node):
            yield node
        for child in tree.children(node):
            yield from of(child, bound.union(tree.bound_names(node)))

    return list(dict.fromkeys(one for node in nodes for one in of(node, frozenset())))


def stated(page: Page, is_wanted: Callable[[Expr], bool]) -> dict[str, Formula]:
    """What is known, with no quantifier, of such quantities."""
    return {
        label: one
        for label, one in page.state.known.items()
        if is_open(one) and any(map(is_wanted, quantities(one)))
    }


def settled(page: Page) -> Page:
    """A copy on which no more is looked up about the goal's quantities."""
    trial = page.copy()
    trial.mark((_SETTLED, page.state.goal))
    return trial


def as_numbers(page: Page, level: int) -> Proof | None:
    return settled(page).finish(min(level, DIRECT))


def is_settled(page: Page) -> bool:
    return page.is_marked((_SETTLED, page.state.goal))


def at_indices(page: Page, *nodes: tree.Node) -> None:
    """Apply what is known of each member of a family, at the indices that the nodes name."""
    names = page.state.names
    members = (part for node in nodes for part in tree.walk(node) if isinstance(part, tree.Unknown))
    indices = [one for member in members for one in member.indices if tree.free_names(one) <= names]
    indices = [one for one in indices if sorting.is_whole(one, page.state.integers)]
    for label, formula in list(page.state.known.items()):
        is_whole = isinstance(formula, tree.Quantifier) and formula.sort is tree.Sort.WHOLE
        if is_whole and quantities(formula):
            for index in dict.fromkeys(indices):
                with suppress(CertificateError):  # A random index, for a constant under a mean.
                    page.use(label, index)


def by_step(page: Page, data: Data, *names: str) -> dict[str, Formula]:
    """What a rule of the kernel makes known. A step that makes new `names` must stay."""
    after = rules.ON_THE_GOAL[data["rule"]](page.state, as_json(data) | {"as": "new"})
    said = [one for label, one in after.known.items() if step_of(label) == "new"]
    kept = {label: one for label, one in page.state.known.items() if label in after.known}
    page.state, count = replace(page.state, known=kept), len(page.entries)
    found = page.learn(Proof([data], names=frozenset(names)), shapes.joined("and", said))
    if names and len(page.entries) > count:
        page.entries[-1] = page.entries[-1]._replace(gives=None)
    return found
