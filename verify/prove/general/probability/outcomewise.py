"""A goal about means, from an inequality at one outcome.

A goal that is linear in its means is the mean of one term. Otherwise it is replaced by its tangent
plane, with the means as constants. That gives Markov's and Jensen's inequalities and their kin.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice

from verify.kernel.general import canonical
from verify.kernel.general.canonical import polynomial, written
from verify.prove.general import monomials, termwise
from verify.prove.general.cancelling import exponents
from verify.prove.general.monomials import tidy
from verify.prove.general.occurrences import body_at, closed_parts, replaced_outside_means
from verify.prove.general.pages import DIRECT, LIGHT, Page
from verify.prove.general.probability import moves
from verify.prove.general.probability.bounds import LOWER, UPPER, Bounds
from verify.prove.general.probability.moves import averaged, by_lemma, has_mean, means
from verify.prove.general.variation import NotSmooth, variation
from verify.terms import chance, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import NOTHING, ONE, ZERO, Call, Expectation, Expr, Formula, Name, Relation

_MOST_TERMS = 8


def terms_for(page: Page, gap: Expr, as_written: Expr, given: Expr = NOTHING) -> Iterator[Expr]:
    """Terms whose mean would close the goal, if they were not negative."""
    seen = set[Expr]()
    gaps = [gap, *_unwrapped(gap), *_less_known(page, gap)] if given == NOTHING else [gap]
    found = (one for part in (as_written, *gaps) for one in tangents(page, part, given))
    for term in islice((one for one in found if one not in seen), _MOST_TERMS):
        seen.add(term)
        yield term


def _inside(mean: Expr, given: Expr) -> Expr | None:
    """What it is the mean of."""
    if isinstance(mean, Expectation):
        return mean.operand if mean.given == given else None
    if not (isinstance(mean, tree.Accumulation) and canonical.is_fixed_sum(mean)):
        return None
    outer = list(moves.means_as_written(mean.body))
    direction = {one: inner - one for one in outer if (inner := _inside(one, given)) is not None}
    return replace(mean, body=mean.body + variation(mean.body, direction)) if direction else None


def tangents(page: Page, gap: Expr, given: Expr) -> Iterator[Expr]:
    outer = moves.means_as_written(gap)
    with suppress(NotSmooth):
        direction = {one: inner for one in outer if (inner := _inside(one, given)) is not None}
        step = variation(gap, {one: inner - one for one, inner in direction.items()})
        term = tidy(gap + step)
        if not tree.is_random(term):
            return
        yield term
        below = {part for one in _denominators(gap) for part in tree.walk(one)}
        if below & direction.keys():  # A mean that divides may serve as a plain number.
            above = {one: inner - one for one, inner in direction.items() if one not in below}
            yield tidy(gap + variation(gap, above))
        for variable, centre in _centres(page, term, given):
            slope = replaced_outside_means(
                variation(_without_means(term), {variable: ONE}), variable, centre
            )
            yield tidy(term - slope * (variable - centre))


def _denominators(term: Expr) -> list[Expr]:
    operations = (one for one in tree.walk(term) if isinstance(one, tree.Binary))
    return [one.right for one in operations if one.operator == "/"]


def _without_means(term: Expr) -> Expr:
    """Only its random terms, so that no constant mean is taken to move."""
    return written(monomials.moving(polynomial(term)))


def _centres(page: Page, term: Expr, given: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Its variables whose means are known, or are bounded."""
    for variable in closed_parts(term):
        if isinstance(variable, tree.Random) and not is_vector(variable) and given == NOTHING:
            mean, bounds = Expectation(variable), Bounds(page, has_mean)
            if any(mean in means(one) for one in moves.sure_relations(page)):
                ends = dict.fromkeys(bounds.limit(mean, side) for side in (UPPER, LOWER))
                yield from ((variable, one) for one in ends if one is not None)


def _unwrapped(gap: Expr) -> Iterator[Expr]:
    """Cleared of means as denominators, or with a logarithm of a mean undone."""
    inverses = {atom for monomial in polynomial(gap) for atom, _ in monomial if has_mean(atom)}
    bottoms = [
        one.right for one in inverses if isinstance(one, tree.Binary) and one.operator == "/"
    ]
    if bottoms:
        yield tidy(shapes.product([gap, *bottoms]))
    for monomial, size in polynomial(gap).items():
        match monomial:
            case ((Call("log", (inside,)) as atom, 1),) if has_mean(inside):
                yield canonical.canonical((inside - Call("exp", (atom - gap / size,))) * size)


def _less_known(page: Page, gap: Expr) -> Iterator[Expr]:
    """The gap, with a known bound on a mean taken to be tight."""
    changed = gap
    for fact in page.given.values():
        if not isinstance(fact, Relation) or fact.operator in ("==", "!=") or not has_mean(fact):
            continue
        known = polynomial(termwise.gap_of(page, fact))
        for monomial, size in known.items():
            rest = canonical.canonical(written({monomial: size}) - written(known)) / size
            if len(monomial) != 1 or has_mean(atom := monomial[0][0]):
                continue
            if isinstance(atom, Name) and monomial[0][1] == 1 and atom in closed_parts(gap):
                yield canonical.canonical(replaced_outside_means(gap, atom, rest))
                changed = canonical.canonical(replaced_outside_means(changed, atom, rest))
            elif own := {m: k for m, k in polynomial(gap).items() if monomial[0] in m}:
                other = tidy(written(own) / written({monomial: size})) * written(known)
                yield tidy(gap - other)
                changed = tidy(changed - other)
    yield changed


def add_ranges(page: Page, mean: Expr) -> list[Formula]:
    """That a mean lies between the bounds of its variable."""
    if page.is_marked(mark := ("range", mean)) or is_vector(mean):
        return []
    page.mark(mark)
    before = list(page.state.known)
    if isinstance(mean, tree.Accumulation | tree.Fold):

        def of_one(inner: Page, index: Expr) -> list[Formula]:
            members = means(body_at(mean, index))
            return [fact for one in members for fact in add_ranges(inner, one)]

        moves.for_each(page, mean.lower, mean.upper, of_one)
    elif isinstance(mean, Expectation):
        term, given = mean.operand, mean.given
        if isinstance(term, Call) and term.function == "exp" and given == NOTHING:
            by_lemma(page, "positive-mean", X=term)
        else:
            ends = Bounds(page).limit(term, LOWER), Bounds(page).limit(term, UPPER)
            is_simple = chance.is_indicator(term) or isinstance(term, tree.Random)
            averaged(page, term - (ends[0] or ZERO), ">=", LIGHT, given)
            if ends[1] is not None and is_simple:
                averaged(page, ends[1] - term, ">=", LIGHT, given)
    found = moves.new_facts(page, before)
    return [
        one
        for one in found
        if isinstance(one, Relation | tree.Surely | tree.Quantifier) and has_mean(one)
    ]


def add_moments(page: Page, found: list[Expr]) -> bool:
    """Cauchy-Schwarz for three means at hand, and the bound on a bounded variable's square."""
    count = len(page.state.known)
    terms = [one.operand for one in found if isinstance(one, Expectation) and one.given == NOTHING]
    terms = [one for one in dict.fromkeys(terms) if not is_vector(one)]
    for term in terms:
        match term:
            case tree.Binary("^", base, tree.Number(k)) if k == 2 and (
                ends := Bounds(page).both(base)
            ):
                averaged(page, (base - ends[0]) * (ends[1] - base), ">=", LIGHT)
            case tree.Dot(left, right) if left == right:
                averaged(page, tree.Norm(left - Expectation(left)) ** 2, ">=", LIGHT)
    sizes = {one: {} if chance.is_indicator(one) else exponents(one) for one in (ONE, *terms)}
    for (first, a), (second, b) in combinations(sizes.items(), 2):
        middle = {atom: (a.get(atom, 0) + b.get(atom, 0)) / 2 for atom in a | b}
        for third in terms if a != b else ():
            if sizes[third] == {atom: k for atom, k in middle.items() if k}:
                by_lemma(page, "geometric-mean", DIRECT, X=first, Y=second, Z=third)
    return len(page.state.known) > count


def signed_gaps(gap: Expr) -> list[Expr] | None:
    """The two gaps that the size of a mean stands for, where it must be small."""
    for monomial, size in polynomial(gap).items():
        for atom, k in monomial:
            if (
                isinstance(atom, Call)
                and atom.function == "abs"
                and has_mean(atom)
                and size < 0
                and k == 1
            ):
                inside = atom.arguments[0]
                return [
                    canonical.canonical(replaced_outside_means(gap, atom, one))
                    for one in (inside, -inside)
                ]
    return None


def add_root_mean_square(page: Page, gap: Expr, level: int) -> bool:
    """The mean size of a sum is bounded through the mean of its square."""
    groups = monomials.grouped(polynomial(gap), has_mean)
    bound = groups.pop(ONE, ZERO)
    match list(groups.items()):
        case [(Expectation(Call("abs", (inside,)) as size, tree.NOTHING), weight)]:
            square = inside**2
        case [(Expectation(Call("sqrt", (tree.Dot() as square,)) as size, tree.NOTHING), weight)]:
            pass
        case _:
            return False
    if not any(isinstance(one, tree.Accumulation) for one in tree.walk(size)):
        return False
    second = Relation("<=", Expectation(square), _without_roots(tidy((bound / weight) ** 2)))
    return (
        page.show(tree.Integrable(square), DIRECT)
        and page.show(second, level)
        and bool(by_lemma(page, "geometric-mean", DIRECT, X=ONE, Y=square, Z=size))
    )


def _without_roots(term: Expr) -> Expr:
    match term:
        case tree.Binary("^", Call("sqrt", (inside,)), tree.Number(k)) if k == 2:
            return inside
    return tree.map_children(term, _without_roots)  # type: ignore[arg-type]
