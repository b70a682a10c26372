"""Bounds that hold of all points: where they say most, and what follows if one is attained."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from verify.kernel.general import canonical, leaves, rules
from verify.kernel.general.canonical import polynomial, written
from verify.kernel.reading import CertificateError
from verify.prove.general import classes, vectors
from verify.prove.general.monomials import coefficient
from verify.prove.general.occurrences import Occurrence, closed_parts, occurrences
from verify.prove.general.pages import LIGHT, Page, Proof
from verify.prove.general.ranges import oriented
from verify.prove.general.reduction import choose_rewrites
from verify.prove.general.vectors.steps import by_naming
from verify.terms import shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import ONE, ZERO, Applied, Dot, Expr, Implication, Quantifier, Relation, Sort

_MOST_POINTS = 4


def _bounds(page: Page) -> Iterator[tuple[str, Quantifier]]:
    for label, one in list(page.state.known.items()):
        match one:
            case Quantifier("all", Relation("<=" | ">="), _, Sort.REAL | Sort.VECTOR):
                yield label, one


def stated_values(page: Page) -> list[Expr]:
    """The values of functions that the bounds compare with, such as that at a minimiser."""
    parts = (part for _, bound in _bounds(page) for part in closed_parts(bound))
    return [part for part in parts if isinstance(part, Applied)]


def add_vertices(page: Page) -> None:
    """A bound that is a parabola in its vector says most at the vertex."""
    for label, bound in _bounds(page):
        u = tree.variable(bound.variable, bound.sort)
        if not is_vector(u) or any(isinstance(one, Applied) for one in tree.walk(bound)):
            continue
        value = polynomial(_gap_at(bound, u))
        curvature = written(coefficient(value, ((Dot(u, u), 1),)))
        products = {atom: None for m in value for atom, _ in m if isinstance(atom, Dot)}
        slope = [
            written(coefficient(value, ((one, 1),))) * (one.right if one.left == u else one.left)
            for one in products
            if tree.children(one).count(u) == 1
        ]
        vertex = -shapes.total(slope) / (curvature * 2)
        if slope and curvature != ZERO and bound.variable not in tree.free_names(vertex):
            page.use(label, canonical.canonical(vertex))


def add_optimality(page: Page, present: Iterable[Occurrence]) -> None:
    """A smooth function has gradient 0 there, and a strongly convex one grows quadratically."""
    present, known = list(present), classes.properties(page)
    for label, bound in _bounds(page):
        u = tree.variable(bound.variable, bound.sort)
        value = polynomial(_gap_at(bound, u))
        functions = [one for one in known if coefficient(value, ((Applied(one, u), 1),))]
        points = dict.fromkeys(p for one in functions for p in classes.points_of(one, present))
        for best in (one for one in list(points)[:_MOST_POINTS] if _is_attained(page, bound, one)):
            with suppress(CertificateError):
                _add_for(page, label, functions, best, [one for one in points if one != best])


def _gap_at(bound: Quantifier, point: Expr) -> Expr:
    return oriented(rules.body_at(bound, point))  # type: ignore[arg-type]


def _is_attained(page: Page, bound: Quantifier, point: Expr) -> bool:
    return not leaves.in_normal_form(_gap_at(bound, point), choose_rewrites(page)[0])


def _add_for(
    page: Page, label: str, functions: list[tree.Unknown], best: Expr, others: list[Expr]
) -> None:
    bound, known = page.state.known[label], classes.properties(page)
    assert isinstance(bound, Quantifier)
    u = tree.variable(bound.variable, bound.sort)
    value = polynomial(_gap_at(bound, u))
    curvature = written(coefficient(value, next(iter(polynomial(_square(u))))))
    if len(functions) == 1 and curvature == ZERO and "smooth" in known[f := functions[0]]:
        slope, size = tree.Gradient(f, best), known[f]["smooth"].arguments[0]
        claim = Relation("==", slope, ZERO)
        is_positive = page.attempt(Relation(">", size, ZERO), LIGHT)
        way = coefficient(value, ((Applied(f, u), 1),))
        step = slope / (size if is_positive else size + 1) * (1 if min(way.values()) > 0 else -1)
        inner = Page(page.prover, page.state.showing(claim))
        if not page.find(claim) and (proof := _from_points(inner, label, [f], best - step, best)):
            page.have(claim, proof)
        return
    for f in (one for one in functions if "strongly_convex" in known[one]):
        weight = written(coefficient(value, ((Applied(f, u), 1),)))
        curvature += weight * known[f]["strongly_convex"].arguments[0] / 2
    for point in others[:_MOST_POINTS] if polynomial(curvature) else ():
        _add_growth(page, label, functions, best, point, canonical.canonical(curvature))


def _square(term: Expr) -> Expr:
    return tree.Norm(term) ** 2 if is_vector(term) else term**2


def _from_points(
    page: Page, label: str, functions: list[tree.Unknown], *points: Expr
) -> Proof | None:
    """From the bound at the first point, and the functions' classes at all of them."""
    memory, key = page.prover.memory, ("optimality", page.state.goal, label)
    old, state = memory.get(key), page.state
    is_stale = old and not (old.uses <= state.known.keys() and old.names.isdisjoint(state.names))
    if key not in memory or is_stale:
        page.use(label, points[0])
        values = (Applied(f, point) for f in functions for point in points)
        classes.add_class_facts(page, (one for value in values for one in occurrences(value)[:1]))
        memory[key] = page.closed_by(vectors.by_combination(page)[0])
    return memory[key]  # type: ignore[no-any-return]


def _add_growth(
    page: Page, label: str, functions: list[tree.Unknown], best: Expr, point: Expr, curvature: Expr
) -> None:
    """The bound at a share t of the way gives all but that share, and t may be small."""
    bound = page.state.known[label]
    assert isinstance(bound, Quantifier)
    gap, least = _gap_at(bound, point), curvature * _square(point - best)
    claim, name = Relation(">=", gap, least), page.new_name("t")
    if page.find(claim):
        return
    t = tree.Name(name)
    inside = shapes.joined("and", [Relation("<", ZERO, t), Relation("<=", t, ONE)])
    nearly = Implication(inside, Relation(">=", gap, (ONE - t) * least))
    every = Quantifier("all", nearly, name, Sort.REAL, -tree.INFINITY, tree.INFINITY)
    inner = Page(page.prover, page.state.showing(every))
    share = inner.fix()
    inner.assume()
    proof = _from_points(inner, label, functions, best + share * (point - best), best, point)
    if proof is None:
        return
    outer = Page(page.prover, page.state.showing(claim))
    (general,) = outer.have(every, proof)
    outer.suppose()
    labels = [outer.find(Relation("<", gap, least)) or ""]
    labels += [*(outer.use(general, ONE) or ())]
    labels += [*(outer.use(general, ONE / 2 - gap / (least * 2)) or ())]
    if proof := outer.closed_by(by_naming(outer, outer.state.goal, [gap, least], labels)):  # type: ignore[arg-type]
        page.have(claim, proof)
