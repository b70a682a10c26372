"""That a term has a mean: it is bounded, or made of terms that are known to have one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count

from verify.kernel.general import canonical, outcomes
from verify.kernel.general.canonical import canonical_formula, polynomial
from verify.prove.general import monomials, ranges
from verify.prove.general.monomials import factors_of, product
from verify.prove.general.occurrences import closed_parts, summand
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page, Proof
from verify.prove.general.probability import dependence, laws, moves
from verify.prove.general.probability.bounds import Bounds
from verify.prove.general.probability.moves import by_lemma
from verify.prove.general.probability.peeling import peeled
from verify.terms import shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import ONE, ZERO, Call, Expectation, Expr, Integrable, Relation

_DEEPEST = 9
_Way = Callable[[Page], object]


def integrable(page: Page, goal: Integrable) -> Proof | None:
    depth = next(k for k in count() if not page.is_marked(("integrable", k)))
    if depth > _DEEPEST or page.is_marked(begun := ("begun", canonical_formula(goal))):
        return None
    page.mark(begun)
    page.mark(("integrable", depth))
    moves.add_instances(page, goal)
    if proof := page.finish(EVIDENT):
        return proof
    if proof := _as_a_multiple(page.copy(), goal.term):
        return proof
    parts = outcomes.linear_parts(goal.term)
    is_single = list(map(canonical_formula, parts)) == [canonical_formula(goal)]
    if not is_single and (proof := dependence.by_rule(page, {"rule": "integrable"}, parts)):
        return proof
    term = canonical.canonical(goal.term)
    last: _Way = partial(_between, term=term)
    for way in chain(_by_stated_bounds(page, term), _ways(page, term) if is_single else (), [last]):
        trial = page.copy()
        if way(trial) and (proof := trial.finish(EVIDENT)):
            return proof
    return None


def _as_a_multiple(page: Page, term: Expr) -> Proof | None:
    """A sum may be integrable though its terms are not."""
    value = polynomial(term)
    for known in list(page.state.known.values()) if len(value) > 1 else ():
        if isinstance(known, Integrable) and (
            size := monomials.ratio(value, polynomial(known.term))
        ):
            _cite("integrable combination", term, a=size, X=known.term, b=ZERO, Y=known.term)(page)
            return page.finish(EVIDENT)
    return None


def _cite(name: str, of: Expr, **values: Expr | tree.Template) -> _Way:
    return lambda page: page.cite(name, LIGHT, not is_vector(of), **values)


def _lemma(name: str, **values: Expr | tree.Template) -> _Way:
    return lambda page: by_lemma(page, name, LIGHT, **values)


def _by_stated_bounds(page: Page, term: Expr) -> Iterator[_Way]:
    """Where the term is known to equal another, or to be no larger in size."""
    if not page.is_marked("squared"):
        peeled(page, term)
    size = tree.Norm(term) if is_vector(term) else Call("abs", (term,))
    for fact in reversed(list(moves.sure_relations(page))):
        if not tree.is_random(fact) or fact.operator == "!=":
            continue
        if fact.operator == "==":
            gap, (left, right) = (
                shapes.difference(fact),
                map(canonical.canonical, (fact.left, fact.right)),
            )
            # A member gives way to its recurrence, and a term to the conditional mean that it is.
            old, new = (right, left) if isinstance(left, Expectation) else (left, right)
            is_replaced = isinstance(left, tree.Random | Expectation) and tree.is_random(old)
            if is_replaced and old != term and old in closed_parts(term):
                value = dependence.as_function(term, old).at(new)
                yield partial(_between_two, term=term, lower=value, upper=value)
            for own in (gap, -gap):
                if _is_part(term, own):
                    yield partial(_between_two, term=term, lower=term - own, upper=term - own)
            continue
        gap = ranges.oriented(fact)
        if _is_part(-size, gap):
            yield partial(_between_two, term=term, lower=-(gap + size), upper=gap + size)
        elif _is_part(-term, gap) and tree.is_random(upper := canonical.canonical(gap + term)):
            yield partial(_between_two, term=term, lower=-upper, upper=upper)


def _is_part(term: Expr, whole: Expr) -> bool:
    return bool(polynomial(term)) and polynomial(term).items() <= polynomial(whole).items()


def _between_two(page: Page, term: Expr, lower: Expr, upper: Expr) -> object:
    lower, upper = canonical.canonical(lower), canonical.canonical(upper)
    if not is_vector(term):
        return page.cite("between integrable variables", DIRECT, X=term, Y=lower, Z=upper)
    size = tree.Norm(upper) if is_vector(upper) else upper
    page.cite("between integrable variables", DIRECT, X=tree.Norm(term), Y=ZERO, Z=size)
    return page.cite("integrable by size", EVIDENT, False, X=term)


def _ways(page: Page, term: Expr) -> Iterator[_Way]:
    known = [one.term for one in page.state.known.values() if isinstance(one, Integrable)]
    [monomial] = polynomial(term)
    for other in known:
        if size := polynomial(other).get(monomial):
            values = {"a": tree.number(1 / size), "X": other, "b": ONE}
            yield _cite(
                "integrable combination", term, **values, Y=canonical.canonical(term - other / size)
            )
    yield from _by_form(term)
    yield partial(_bounded_exponential, term=term)
    yield partial(_by_twin, term=term)
    yield partial(laws.add_mean, term=term)
    factors = factors_of(term)
    stated = (side for one in moves.sure_relations(page) for side in (one.left, one.right))
    parts = [factors_of(one) for one in dict.fromkeys(stated) if len(polynomial(one)) == 1]
    parts = [one for one in parts if len(one) > 1] + [[one] for one in dict.fromkeys(factors)]
    for part in parts if not is_vector(term) and len(factors) > 1 else ():
        if Counter(part) < Counter(factors):
            rest = (Counter(factors) - Counter(part)).elements()
            yield partial(_bounded, factor=product(part), rest=product(rest))
    for first, second in halves(term):
        for weight, mean in ((first, second), (second, first)):
            if isinstance(mean, Expectation):
                yield _lemma("conditioning-integrable", Z=weight, X=mean.operand, H=mean.given)
        if moves.knows(page, tree.Independent):
            yield _cite("integrable product", first, X=first, Y=second)
        if first != second:
            yield _lemma("product-integrable", X=first, Y=second)
    for given in conditions_at_hand(page) if len(factors) > 1 else ():
        yield partial(_with_a_known_factor, factors=factors, given=given)
    for other in known if not is_vector(term) else ():
        if tree.free_names(term) <= tree.free_names(other) and not is_vector(other):
            yield partial(_dominated, term=term, other=other)
    if not page.is_marked("squared"):
        yield partial(_by_its_square, term=term)


def _by_form(term: Expr) -> Iterator[_Way]:
    match term:
        case Expectation(operand, given):
            yield _cite("integrable conditional mean", term, X=operand, H=given)
        case Call("abs", (inside,)) | Call("sqrt", (tree.Dot(inside, _),)):
            yield _cite("integrable size", inside, X=inside)
        case Call("max" | "min" as kind, (first, second)):
            yield _lemma(f"{kind}-of-two", X=first, Y=second)
        case Call("exp", (inside,)) if found := monomials.as_one_sum(inside):
            yield _lemma("exponential-of-sum", X=found[0], m=found[1], n=found[2], c=found[3])
        case tree.Fold("prod", _, _, lower, upper):
            yield _lemma("product-of-independent", X=summand(term), m=lower, n=upper)
        case tree.Fold("max" | "min" as kind, _, _, lower, upper):
            yield _lemma(f"{kind}-integrable", X=summand(term), m=lower, n=upper)
        case tree.Binary("^", Expectation(operand, given), tree.Number(k)) if k == 2:
            yield _lemma("conditional-variance", X=operand, H=given)
        case tree.Binary("^", tree.Accumulation("sum") as total, tree.Number(k)) if k == 2:
            yield _lemma("square-of-sum", X=summand(total), m=total.lower, n=total.upper)
        case tree.Dot(tree.Accumulation("sum") as total, other) if other == total:
            yield _lemma("square-of-sum", X=summand(total), m=total.lower, n=total.upper)


def halves(term: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Ways to write a monomial as a product, or an inner product, of two."""
    if isinstance(term, tree.Dot):
        yield term.left, term.right
    factors = [] if is_vector(term) else factors_of(term)
    for atom in dict.fromkeys(factors) if len(set(factors)) > 1 else ():
        own = [one for one in factors if one == atom]
        yield product(own), product(one for one in factors if one != atom)
        if len(set(factors)) == 2:
            return


def conditions_at_hand(page: Page) -> list[Expr]:
    parts = (part for one in moves.sure_relations(page) for part in moves.means(one))
    found = (one.given for one in parts if isinstance(one, Expectation) and tree.is_random(one))
    return list(dict.fromkeys(found))


def _by_twin(page: Page, term: Expr) -> bool:
    if is_vector(term) or (found := dependence.twin(page, term)) is None:
        return False
    variable, other, function = found
    values = {"X": other, "Y": variable, "f": function}
    both = page.cite("integrable with one law", EVIDENT, not is_vector(variable), **values)
    return bool(both and page.use(next(iter(both)), level=LIGHT))


def _bounded(page: Page, factor: Expr, rest: Expr) -> object:
    if (ends := Bounds(page).both(factor)) is None:
        return None
    return by_lemma(page, "bounded-factor", DIRECT + 1, Y=factor, X=rest, a=ends[0], b=ends[1])


def _bounded_exponential(page: Page, term: Expr) -> object:
    if not (isinstance(term, Call) and term.function == "exp"):
        return None
    variable, rate, rest = monomials.as_a_line(term.arguments[0])
    if (ends := Bounds(page).both(variable)) is None:
        return None
    return by_lemma(page, "bounded-exponential", X=variable, s=rate, c=rest, a=ends[0], b=ends[1])


def _with_a_known_factor(page: Page, factors: list[Expr], given: Expr) -> object:
    known, others = map(product, dependence.split_by(page, factors, given))
    if ONE in (known, others):
        return None
    return page.cite("integrable with a known factor", LIGHT, Z=known, X=others, H=given)


def _dominated(page: Page, term: Expr, other: Expr) -> object:
    if not page.show(
        tree.Surely(Relation("<=", Call("abs", (term,)), Call("abs", (other,)) + 1)), LIGHT
    ):
        return None
    size = Call("abs", (other,)) + 1
    return page.cite("between integrable variables", LIGHT, X=term, Y=-size, Z=size)


def _by_its_square(page: Page, term: Expr) -> object:
    aside = page.beside(Integrable(tree.Dot(term, term) if is_vector(term) else term**2))
    aside.mark("squared")
    if (proof := aside.finish(LIGHT)) is None:
        return None
    page.have(aside.state.goal, proof)
    return by_lemma(page, "square-integrable", X=term)


def _between(page: Page, term: Expr) -> object:
    """Where it is almost surely equal to a constant, or no larger than 1."""
    if is_vector(term):
        return page.cite("integrable by size", LIGHT, False, X=term)
    ends = Bounds(page).both(term) or (-ONE, ONE)
    if page.find(tree.Surely(Relation("==", term, ZERO))):
        ends = (ZERO, ZERO)
    return page.cite("between integrable variables", LIGHT, X=term, Y=ends[0], Z=ends[1])
