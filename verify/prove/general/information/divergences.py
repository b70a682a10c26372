"""Goals about divergences: by the library's lemmas, or by an inequality between densities."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import combinations, islice
from typing import cast

from verify.kernel.general import canonical
from verify.kernel.general.canonical import polynomial, written
from verify.language import shelf
from verify.library import DIVERGENCES
from verify.prove.general import ranges
from verify.prove.general.information import pointwise
from verify.prove.general.information.goals import (
    as_numbers,
    at_indices,
    quantities,
    stated,
)
from verify.prove.general.information.pointwise import divergences_in, is_supremum, laws_of
from verify.prove.general.monomials import grouped, ratio, tidy
from verify.prove.general.pages import DIRECT, LIGHT, Page, Proof, closing
from verify.terms import logic, shapes, tree
from verify.terms.tree import ONE, Divergence, Expr, Relation

_MOST_INSTANCES, _MOST_GAPS = 6, 4
_SYMMETRIC = [name for name, one in DIVERGENCES.items() if one.symmetric]
_Values = dict[str, Expr]


def close(page: Page, level: int) -> Proof | None:
    goal = page.state.goal
    at_indices(page, goal)
    own = divergences_in(goal)
    facts = stated(page, lambda one: isinstance(one, Divergence))
    terms = list(dict.fromkeys([*own, *divergences_in(*facts.values())])) if level > LIGHT else own
    if not terms:
        return None
    if level > LIGHT and (proof := as_numbers(page, LIGHT)):
        return proof
    for term in terms:  # It grows.
        one = pointwise.add_copies(page, term) or pointwise.add_inputs(page, term)
        if one and one not in terms:
            terms.append(one)
    _add_lemmas(page, terms, alone=True)
    if (proof := as_numbers(page, level)) or level <= LIGHT:
        return proof
    related = page.copy()
    terms += [one for one in _of_copies(related, terms) if one not in terms]
    if _add_lemmas(related, terms, alone=False):
        _add_lemmas(related, terms, alone=True)
        if proof := as_numbers(related, level):
            return proof
    if level <= DIRECT or not isinstance(goal, Relation) or goal.operator == "!=":
        return None
    gap = ranges.oriented(goal)
    if goal.operator in ("<=", ">=") and (proof := _by_one_bound(related, gap)):
        return proof
    for side in (gap, -gap) if goal.operator == "==" else (gap,):
        if not any(_show(page, one) for one in islice(_gaps(side, facts), _MOST_GAPS)):
            return None
    return as_numbers(page, level)


def _by_one_bound(page: Page, gap: Expr) -> Proof | None:
    """A lemma's bound stands in for a divergence, which leaves fewer unknowns."""
    for label, fact in list(page.state.known.items()):
        if label in page.given or not isinstance(fact, Relation) or fact.operator != "<=":
            continue
        size = polynomial(gap).get(((fact.left, 1),), 0)
        if size < 0 and isinstance(fact.left, Divergence) and _has_quantity(fact.right):
            others = canonical.canonical(gap - tree.number(size) * fact.left)
            claim = Relation(">=", others + tree.number(size) * fact.right, tree.ZERO)
            inner = page.beside(claim)
            inner.passing |= {
                k for k, one in inner.state.known.items() if fact.left in tree.walk(one)
            }
            if proof := as_numbers(inner, DIRECT):
                trial = page.copy()
                [shown] = trial.have(claim, proof)
                weights = [[shown, ONE, None], [label, tree.number(-size), None]]
                data = {"rule": "combination", "weights": weights}
                return trial.closed_by(closing(data, uses=[shown, label]))
    return None


def _of_copies(page: Page, terms: list[Divergence]) -> Iterator[Divergence]:
    """What is named of one copy says something of the same divergence of several."""
    for several in terms[:]:
        if isinstance(several.left, tree.Copies) and isinstance(several.right, tree.Copies):
            for one in terms[:]:
                if {one.left, one.right} == {several.left.law, several.right.law}:
                    first, second = (replace(several.left, law=x) for x in (one.left, one.right))
                    if pointwise.add_copies(page, term := replace(one, left=first, right=second)):
                        yield term


@cache
def _pattern(name: str) -> tuple[Divergence, ...]:
    """A lemma applies by itself if its divergences settle all its variables."""
    if " law" not in shelf.entries()[name]["given"]:
        return ()
    lemma = shelf.lemma(name)
    terms = divergences_in(lemma.formula, *lemma.hypotheses)
    if any(one.indices for one in logic.unknowns(*terms).values()):
        return ()
    names = tree.free_names(lemma.formula).union(*map(tree.free_names, lemma.hypotheses))
    return tuple(terms) if names <= set[str]().union(*map(tree.free_names, terms)) else ()


def _matched(pattern: tree.Node, node: tree.Node, values: _Values) -> _Values | None:
    if isinstance(pattern, tree.Name | tree.Unknown):
        fits = node != tree.INFINITY and values.get(pattern.name, node) == node
        return values | {pattern.name: cast(Expr, node)} if fits else None
    if isinstance(pattern, Expr) and isinstance(node, Expr) and not tree.free_names(pattern):
        return values if polynomial(pattern) == polynomial(node) else None
    if type(pattern) is not type(node) or getattr(pattern, "kind", "") != getattr(node, "kind", ""):
        return None
    found: _Values | None = values
    for mine, theirs in zip(tree.children(pattern), tree.children(node), strict=True):
        found = None if found is None else _matched(mine, theirs, found)
    return found


def _instances(
    patterns: tuple[Divergence, ...], terms: list[Divergence], values: _Values
) -> Iterator[_Values]:
    if not patterns:
        yield values
        return
    for term in terms:
        if (found := _matched(patterns[0], term, values)) is not None:
            yield from _instances(patterns[1:], [one for one in terms if one != term], found)


def _add_lemmas(page: Page, terms: list[Divergence], alone: bool) -> bool:
    """Those about one divergence `alone`, or else those that relate several."""
    count = len(page.state.known)
    if not alone:
        for term in terms[:]:
            is_swapped = any((one.right, one.left) == (term.left, term.right) for one in terms)
            if term.kind in _SYMMETRIC and is_swapped:
                terms += {replace(term, left=term.right, right=term.left)}.difference(terms)
    for name in list(shelf.entries()):
        if (patterns := _pattern(name)) and (len(patterns) == 1) == alone:
            for values in islice(_instances(patterns, terms, {}), _MOST_INSTANCES):
                page.apply({"library": name}, shelf.lemma(name), True, values, LIGHT)
    return len(page.state.known) > count


def _gaps(gap: Expr, facts: Mapping[str, tree.Formula]) -> Iterator[Expr]:
    """The goal's gap, less multiples of known gaps that take its other terms away."""
    known = (ranges.oriented(one) for one in facts.values() if isinstance(one, Relation))
    multiples = list(filter(None, (_multiple(gap, one) for one in known)))
    for count in range(len(multiples), 0, -1):
        for chosen in combinations(multiples, count):
            yield canonical.canonical(gap - shapes.total(list(chosen)))
    yield gap


def _multiple(gap: Expr, known: Expr) -> Expr | None:
    """Of a known bound on divergences, so that the bound cancels in the gap."""
    theirs = grouped(polynomial(known), _has_quantity)
    bound, rest = theirs.pop(ONE, None), grouped(polynomial(gap), _has_quantity).get(ONE)
    if not (bound and rest) or not all(map(pointwise.as_mean, theirs)):
        return None
    names = tree.free_names(bound)
    alike = {m: c for m, c in polynomial(rest).items() if names <= tree.free_names(written({m: c}))}
    size = ratio(alike, polynomial(bound), lambda atom: bool(names & tree.free_names(atom)))
    return (size or tidy(rest / bound)) * known


def _has_quantity(atom: Expr) -> bool:
    return bool(quantities(atom))


def _show(page: Page, gap: Expr) -> bool:
    """Make known that it is not negative."""
    terms = divergences_in(gap)
    if not all(map(is_supremum, terms)):
        return pointwise.show_linear(page, gap)
    for term in sorted(terms, key=lambda one: -len(laws_of(one))):
        size = polynomial(gap).get(((term, 1),), 0)
        bound = canonical.canonical(term - gap / tree.number(size)) if size < 0 else None
        if size and (bound or len(terms) == 1) and pointwise.show_supremum(page, term, bound):
            return True
    return False
