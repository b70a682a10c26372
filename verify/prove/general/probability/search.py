"""The general search, with tactics for the goals that speak of chance."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from verify.kernel.general.leaves import is_open
from verify.prove.general import ranges, termwise
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page, Proof
from verify.prove.general.probability import (
    blocks,
    conditioning,
    dependence,
    integrability,
    intersections,
    measures,
    moves,
    outcomewise,
    restating,
    tails,
)
from verify.prove.general.probability.exponents import by_exponents
from verify.prove.general.probability.identities import add_identities
from verify.prove.general.probability.integrals import by_its_cases
from verify.prove.general.probability.moves import AT_AN_OUTCOME, at_an_outcome, has_mean, means
from verify.prove.general.search import Search
from verify.terms import chance, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import NOTHING, ONE, ZERO, Expectation, Expr, Formula, Relation

_PLAIN = "as numbers"


class ChanceSearch(Search):
    def _by_logic(self, page: Page, level: int) -> Proof | None:
        goal = page.state.goal
        if page.is_marked(AT_AN_OUTCOME) or page.is_marked((_PLAIN, goal)):
            return None if isinstance(goal, tree.OfLaws) else super()._by_logic(page, level)
        match goal:
            case tree.Integrable():
                return integrability.integrable(page, goal)
            case tree.Determined():
                return dependence.determined(page, goal) or blocks.determined(page, goal)
            case tree.Independent():
                return dependence.independent(page, goal) or blocks.independent(page, goal)
            case tree.Distributed():
                return restating.restated(page, goal)
            case tree.Surely():
                return _almost_surely(page, goal, level)
            case _ if is_open(goal) and has_mean(goal) and not isinstance(goal, tree.Implication):
                if not (isinstance(goal, tree.Connective) and goal.operator == "and"):
                    start = page.copy()
                    proof = _of_means(page, level)
                    return proof or (by_its_cases(start, level) if level > LIGHT else None)
        proof = super()._by_logic(page, level)
        if proof is None and level > LIGHT and is_open(goal) and not tree.is_random(goal):
            return _through_the_hypotheses(page, level)
        return proof


def _as_numbers(page: Page, level: int) -> Proof | None:
    """With each mean as a number, of which no more is looked up."""
    trial = page.copy()

    def finish(inner: Page) -> Proof | None:
        inner.mark((_PLAIN, inner.state.goal))
        is_worth_it = level > LIGHT and has_mean(inner.state.goal)
        return (by_exponents(inner, compare) if is_worth_it else None) or inner.finish(level)

    def compare(inner: Page) -> Proof | None:
        inner.mark((_PLAIN, inner.state.goal))
        return inner.finish(min(level, DIRECT + 1))

    return (
        at_an_outcome(trial, finish) if isinstance(page.state.goal, tree.Surely) else finish(trial)
    )


def _through_the_hypotheses(page: Page, level: int) -> Proof | None:
    """A goal about constants may follow from what is known of a variable or of its means."""
    names = tree.free_names(page.state.goal)
    linked = [one for one in moves.sure_relations(page) if names & tree.free_names(one)]
    is_bound = any(map(tree.is_random, linked)) or moves.knows(page, tree.Surely)
    if is_bound and (proof := at_an_outcome(page, lambda inner: inner.finish(DIRECT))):
        return proof
    found = [mean for one in linked for mean in means(one)]
    if not found or level <= DIRECT:
        return None
    for mean in found:
        outcomewise.add_ranges(page, mean)
    outcomewise.add_moments(page, found)
    return _as_numbers(page, DIRECT)


def _conditional_means(goal: Formula) -> list[Expectation]:
    return [one for one in means(goal) if isinstance(one, Expectation) and tree.is_random(one)]


def _almost_surely(page: Page, goal: tree.Surely, level: int) -> Proof | None:
    moves.add_instances(page, goal)
    if proof := page.finish(EVIDENT):
        return proof
    if not _conditional_means(goal) and level > DIRECT and (proof := _by_vanishing(page, goal)):
        return proof
    if not means(goal):
        return _as_numbers(page, level)
    for mean in means(goal):
        outcomewise.add_ranges(page, mean)
    if not (conditional := _conditional_means(goal)):
        return _as_numbers(page, level)
    linked = [one for one in moves.sure_relations(page) if set(means(one)) & set(conditional)]
    add_identities(page, [*conditional, *linked])
    if (proof := _as_numbers(page, min(level, DIRECT))) or not isinstance(goal.body, Relation):
        return proof
    if level > DIRECT and not is_vector(shapes.difference(goal.body)):
        gap = termwise.gap_of(page, goal.body)
        trial = page.copy()
        if conditioning.add_tangent(trial, gap) and (proof := _as_numbers(trial, DIRECT)):
            return proof
        tries = _tactics(page, goal.body, gap, conditional[0].given, level)
        return next(filter(None, tries), None) or _as_numbers(page, level)
    return None


def _by_vanishing(page: Page, goal: tree.Surely) -> Proof | None:
    """What is not negative and has no positive mean is almost surely 0."""
    names = {one.name for one in moves.variables_of(goal.body)}
    stated = (one for one in moves.sure_relations(page) if one.operator in ("==", "<=", ">="))
    for fact in [one for one in stated if not tree.is_random(one)]:
        for mean in moves.means_as_written(fact):
            if not isinstance(mean, Expectation) or is_vector(term := mean.operand):
                continue
            if names != {one.name for one in moves.variables_of(term)}:
                continue
            term = ONE - term if chance.is_indicator(term) and ONE in tree.children(fact) else term
            trial = page.copy()
            if _as_numbers(trial.beside(Relation("<=", Expectation(term), ZERO)), LIGHT) and (
                trial.cite("vanishing mean", LIGHT, X=term)
                and (proof := _as_numbers(trial, DIRECT))
            ):
                return proof
    return None


def _of_means(page: Page, level: int) -> Proof | None:
    goal = page.state.goal
    moves.add_instances(page, goal)
    if level > LIGHT and measures.add_changes(page) and (proof := page.finish(EVIDENT)):
        return proof
    if proof := _as_numbers(page, min(level, DIRECT)):
        return proof
    names = tree.free_names(goal)
    stated = [one for one in page.given.values() if isinstance(one, Relation) and has_mean(one)]
    stated = [one for one in stated if level > LIGHT and tree.free_names(one) & names]
    if add_identities(page, [goal, *stated]) and (proof := _as_numbers(page, min(level, DIRECT))):
        return proof
    ranged = page.copy()
    for mean in means(goal):
        outcomewise.add_ranges(ranged, mean)
    if (proof := _as_numbers(ranged, min(level, DIRECT))) or level <= DIRECT:
        return proof
    if measures.add_bounds(ranged) and (proof := _as_numbers(ranged, DIRECT)):
        return proof
    if isinstance(goal, Relation) and goal.operator != "!=":
        gap = shapes.difference(goal)
        gap = gap if is_vector(gap) else termwise.gap_of(page, goal)
        trial = ranged.copy()
        if intersections.add_products(trial, goal) and (proof := _as_numbers(trial, level)):
            return proof
        trial = ranged.copy()
        if outcomewise.add_root_mean_square(trial, gap, level) and (
            proof := _as_numbers(trial, DIRECT)
        ):
            return proof
        trial = ranged.copy()
        if conditioning.add_averaged(trial, gap, level) and (proof := _as_numbers(trial, DIRECT)):
            return proof
        if proof := next(filter(None, _tactics(ranged, goal, gap, NOTHING, level)), None):
            return proof
        found = [mean for one in (goal, *stated) for mean in means(one)]
        if goal.operator in "<>" and (proof := _strictly(ranged, gap)):
            return proof
        trial = ranged.copy()
        for mean in found:
            outcomewise.add_ranges(trial, mean)
        found += [mean for one in (goal, *stated) for mean in moves.means_as_written(one)]
        if outcomewise.add_moments(trial, found) and (proof := _as_numbers(trial, DIRECT)):
            return proof
    return _as_numbers(ranged, level)


def _tactics(
    page: Page, goal: Relation, gap: Expr, given: Expr, level: int
) -> Iterator[Proof | None]:
    if given == NOTHING and (gaps := outcomewise.signed_gaps(gap)) and goal.operator != "==":
        trial, sign = page.copy(), ">=" if "=" in goal.operator else ">"
        is_shown = all(trial.show(Relation(sign, one, ZERO), level) for one in gaps)  # type: ignore[arg-type]
        yield _as_numbers(trial, DIRECT) if is_shown else None
    operator: tree.Comparison = "==" if goal.operator == "==" else ">="
    terms = outcomewise.terms_for(page, gap, ranges.oriented(goal), given)
    stated = ranges.oriented(goal)
    is_tail = operator != "==" and any(tails.is_about_a_sum(one) for one in means(stated))
    if is_tail:
        yield from _by_lemmas(page, stated, level)
    for term in terms:
        trial = page.copy()
        if moves.averaged(trial, term, operator, level - (not _has_range(term)), given):
            add_identities(trial, [Expectation(term, given)])
            yield _as_numbers(trial, DIRECT)
    if operator != "==" and not is_tail:
        yield from _by_lemmas(page, stated, level)


def _strictly(page: Page, gap: Expr) -> Proof | None:
    """A variable that is positive and has the mean 0 would vanish."""
    for term in islice(outcomewise.terms_for(page, gap, gap), 1):
        trial = page.copy()
        if trial.show(tree.Surely(Relation(">", term, ZERO)), DIRECT):
            trial.suppose()
            if trial.cite("vanishing mean", DIRECT, X=term):
                return at_an_outcome(trial, lambda inner: inner.finish(DIRECT))
    return None


def _has_range(term: Expr) -> bool:
    return any(isinstance(part, tree.Binding) for part in tree.walk(term))


def _by_lemmas(page: Page, gap: Expr, level: int) -> Iterator[Proof | None]:
    """Each bound is first compared with the goal directly, as a wrong one is slow to give up."""
    bounded = []
    for way in tails.ways(page, gap):
        if way(trial := page.copy()):
            bounded.append(trial)
            yield _as_numbers(trial, DIRECT)
    yield from (_as_numbers(trial, level) for trial in bounded)
