"""Equations for the means at hand, from independence, conditioning and laws."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from verify.kernel.general import canonical, leaves
from verify.kernel.general.canonical import polynomial, written
from verify.prove.general import monomials, ranges
from verify.prove.general.monomials import as_one_sum, factors_of, product
from verify.prove.general.occurrences import body_at, summand
from verify.prove.general.pages import DIRECT, LIGHT, Page
from verify.prove.general.probability import dependence, laws, moves
from verify.prove.general.probability.integrability import conditions_at_hand, halves
from verify.prove.general.probability.moves import by_lemma, means
from verify.prove.general.probability.peeling import peeled
from verify.prove.general.reduction import choose_rewrites
from verify.terms import chance, logic, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import NOTHING, ONE, Accumulation, Expectation, Expr, Formula, Template

_MOST_MEANS = 24


def add_identities(page: Page, nodes: Iterable[tree.Node]) -> list[Formula]:
    """For the means in these nodes, and then for those that the new equations bring."""
    pending, found = [one for node in nodes for one in means(node)], list[Formula]()
    for mean in pending:
        if page.is_marked(("equations", mean)) or pending.index(mean) >= _MOST_MEANS:
            continue
        page.mark(("equations", mean))
        moves.add_instances(page, mean)
        before = list(page.state.known)
        if isinstance(mean, Expectation):
            _of_mean(page, mean)
        elif isinstance(mean, Accumulation | tree.Fold):
            _of_members(page, mean)
        for fact in moves.new_facts(page, before):
            if _is_equation(fact):
                found.append(fact)
                pending += means(fact)
    return found


def _is_equation(formula: Formula) -> bool:
    if isinstance(formula, tree.Surely | tree.Quantifier):
        return _is_equation(formula.body)
    return isinstance(formula, tree.Relation) and moves.has_mean(formula)


def _of_members(page: Page, over: Accumulation | tree.Fold) -> None:
    if canonical.is_fixed_sum(over) or isinstance(over, tree.Fold):
        ranges.add_count(page, over.lower, over.upper)
        moves.for_each(
            page, over.lower, over.upper, lambda one, i: _of_member(one, body_at(over, i))
        )


def _of_member(page: Page, term: Expr) -> list[Formula]:
    """A function of means that have values gets one too, since no equation rewrites in a sum."""
    found = add_identities(page, [term])
    if not isinstance(term, Expectation):
        value = written(leaves.in_normal_form(term, choose_rewrites(page)[0]))
        equation = tree.Relation("==", term, value)
        found += [equation] * (not moves.has_mean(value) and page.show(equation, DIRECT))
    return found


def _of_mean(page: Page, mean: Expectation) -> bool:
    term, is_free = mean.operand, moves.knows(page, tree.Independent)
    if mean.given != NOTHING:
        return _given(page, term, mean.given, is_free)
    _add_opposite(page, term)
    if (plain := monomials.tidy(term)) != term and moves.averaged(page, term - plain, "==", LIGHT):
        return True
    if (shorter := peeled(page, term)) is not None:
        return moves.averaged(page, term - shorter, "==", LIGHT)
    return (
        _of_a_conditional_mean(page, term)
        or _of_a_twin(page, term)
        or _by_its_law(page, term)
        or _of_sums(page, term, is_free)
        or (is_free and _of_a_product(page, term))
        or _by_conditioning(page, term)
        or _by_its_formula(page, term)
    )


def _add_opposite(page: Page, term: Expr) -> None:
    """Where something is known of the chance of the opposite event."""
    if chance.is_indicator(term):
        other = tree.indicator(logic.negated(tree.children(term)[0]))  # type: ignore[arg-type]
        mean = canonical.canonical(Expectation(other))
        if any(mean in means(fact) for fact in moves.sure_relations(page)):
            moves.averaged(page, term + other - ONE, "==", LIGHT)


def _given(page: Page, term: Expr, given: Expr, is_free: bool) -> bool:
    for known, other in _known_and_other(page, term, given):
        if page.cite("known factor", LIGHT, not is_vector(other), Z=known, X=other, H=given):
            return True
    numbers = not is_vector(term)
    if isinstance(term, Expectation):
        return bool(page.cite("tower rule", LIGHT, numbers, X=term.operand, H=term.given, G=given))
    return is_free and bool(page.cite("independent condition", LIGHT, numbers, X=term, H=given))


def _known_and_other(page: Page, term: Expr, given: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The term as a product, or an inner product, whose first factor `given` determines."""
    if isinstance(term, tree.Dot):
        known, others = dependence.split_by(page, [term.left, term.right], given)
        yield from zip(known, others, strict=False)
    if not is_vector(term):
        known, others = dependence.split_by(page, factors_of(term), given)
        yield from [(product(known), product(others))] * bool(known)


def _of_a_conditional_mean(page: Page, term: Expr) -> bool:
    factors = [term.left, term.right] if isinstance(term, tree.Dot) else factors_of(term)
    for place, factor in enumerate(factors):
        if isinstance(factor, Expectation):
            values = {"X": factor.operand, "H": factor.given}
            if len(factors) == 1:
                return bool(page.cite("total expectation", LIGHT, not is_vector(term), **values))
            rest = product(factors[:place] + factors[place + 1 :])
            if rest == factor:
                by_lemma(page, "conditioning-narrows", **values)
                moves.averaged(page, (factor - Expectation(factor)) ** 2, ">=", LIGHT)
            if page.attempt(tree.Determined(rest, factor.given), LIGHT):
                return bool(by_lemma(page, "conditioning", Z=rest, **values))
    return False


def _by_conditioning(page: Page, term: Expr) -> bool:
    """Where something is known of the conditional mean of a factor."""
    stated = {one for fact in moves.sure_relations(page) for one in means(fact)}
    for given in conditions_at_hand(page):
        if canonical.canonical(Expectation(term, given)) in stated:
            _with_what_is_known(page, ONE, Expectation(term, given))
            return bool(page.cite("total expectation", LIGHT, not is_vector(term), X=term, H=given))
        for known, other in _known_and_other(page, term, given):
            if canonical.canonical(Expectation(other, given)) in stated:
                found = by_lemma(page, "conditioning", Z=known, X=other, H=given)
                return bool(found) and _with_what_is_known(page, known, Expectation(other, given))
    return False


def _with_what_is_known(page: Page, weight: Expr, mean: Expectation) -> bool:
    """Average what is known of a conditional mean, times a weight."""
    for fact in list(moves.sure_relations(page)):
        if canonical.canonical(mean) in means(fact) and fact.operator != "!=":
            is_equation, gap = fact.operator == "==", ranges.oriented(fact)
            term = tree.Dot(weight, gap) if is_vector(weight) else weight * gap
            moves.averaged(page, term, "==" if is_equation else ">=", LIGHT)
    return True


def _by_its_law(page: Page, term: Expr) -> bool:
    """A law with random parameters gives the mean given those, which is then averaged."""
    before = list(page.state.known)
    if not laws.add_mean(page, term):
        return False
    if any(isinstance(one, tree.Surely) and means(one) for one in moves.new_facts(page, before)):
        _by_conditioning(page, term)
    return True


def _by_its_formula(page: Page, term: Expr) -> bool:
    """For a variable that a hypothesis gives in terms of others."""
    for fact in list(moves.sure_relations(page)) if isinstance(term, tree.Random) else ():
        is_formula = fact.operator == "==" and canonical.canonical(fact.left) == term
        if is_formula and tree.free_names(fact.right).isdisjoint([getattr(term, "name", "")]):
            return moves.averaged(page, term - fact.right, "==", LIGHT)
    return False


def _of_a_twin(page: Page, term: Expr) -> bool:
    if (found := dependence.twin(page, term)) is None:
        return False
    variable, other, function = found
    if is_vector(term):
        return bool(page.cite("one law of vectors", LIGHT, False, X=other, Y=variable))
    values: dict[str, Expr | Template] = {"X": other, "Y": variable, "f": function}
    return bool(page.cite("one law", LIGHT, not is_vector(variable), **values))


def past_of(page: Page, member: Template, lower: Expr, upper: Expr) -> Template | None:
    """What each member's mean is known given."""
    inner, index = moves.at_an_index(page, lower, upper)
    moves.add_instances(inner, member.at(index))
    names = tree.free_names(member.body) - page.state.integers
    for fact in moves.sure_relations(inner):
        for mean in means(fact) if tree.free_names(index) <= tree.free_names(fact) else ():
            if (
                tree.is_random(mean)
                and isinstance(mean, Expectation)
                and names & tree.free_names(mean.operand)
            ):
                return Template(tuple(tree.free_names(index)), tree.Joint((mean.given,)))
    return None


def _of_sums(page: Page, term: Expr, is_free: bool) -> bool:
    match [term.left, term.right] if isinstance(term, tree.Dot) else factors_of(term):
        case [Accumulation() as first, Accumulation() as second]:
            span = {"m": first.lower, "n": first.upper}
            if (first.lower, first.upper) != (second.lower, second.upper):
                return False
            ranges.add_count(page, first.lower, first.upper)
            if first == second and (past := past_of(page, summand(first), *span.values())):
                return bool(
                    by_lemma(
                        page, "orthogonal-increments", DIRECT, X=summand(first), H=past, **span
                    )
                )
            values: dict[str, Expr | Template] = {"X": summand(first), "Y": summand(second), **span}
            return is_free and bool(by_lemma(page, "covariance-of-sums", **values))
        case [tree.Call("exp", (inside,))] if is_free and (found := as_one_sum(inside)):
            member, lower, upper, rest = found
            return bool(by_lemma(page, "mgf-of-sum", X=member, m=lower, n=upper, c=rest))
        case [tree.Fold("prod", _, _, lower, upper) as over] if is_free:
            return bool(by_lemma(page, "mean-of-product", X=summand(over), m=lower, n=upper))
    return False


def _of_a_product(page: Page, term: Expr) -> bool:
    for first, second in halves(term):
        if dependence.are_independent(page, first, second):
            return bool(page.cite("product rule", LIGHT, not is_vector(first), X=first, Y=second))
    for first, second in _as_product(term):
        if dependence.are_independent(page, first, second):
            return moves.averaged(page, term - first * second, "==", DIRECT)
    return False


def _as_product(term: Expr) -> Iterator[tuple[Expr, Expr]]:
    """An exponential of a sum, or the indicator of an intersection, as two factors."""
    match term:
        case tree.Call("exp", (inside,)) if len(own := monomials.moving(polynomial(inside))) > 1:
            for monomial, size in own.items():
                first = written({monomial: size})
                yield tree.Call("exp", (first,)), tree.Call("exp", (inside - first,))
        case tree.Conditional(tree.Connective("and", (head, *rest))):
            yield tree.indicator(head), tree.indicator(shapes.joined("and", rest))
