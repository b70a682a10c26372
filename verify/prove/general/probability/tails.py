"""Bounds on the chances and the exponential means in a goal, from the library's lemmas."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from verify.kernel.general import canonical
from verify.kernel.general.canonical import polynomial, written
from verify.prove.general import monomials, ranges
from verify.prove.general.matching import Values
from verify.prove.general.occurrences import summand
from verify.prove.general.pages import DIRECT, LIGHT, Page
from verify.prove.general.probability import moves
from verify.prove.general.probability.bounds import shown_sign
from verify.prove.general.probability.concentration import (
    LEVEL,
    TAILS,
    Way,
    of_exponential,
    subgaussian_maximum,
)
from verify.prove.general.probability.identities import add_identities, past_of
from verify.prove.general.probability.moves import averaged, by_lemma, has_mean
from verify.terms import chance, logic, shapes, tree
from verify.terms.tree import (
    NOTHING,
    ONE,
    ZERO,
    Call,
    Expectation,
    Expr,
    Formula,
    Relation,
    Template,
)


def ways(page: Page, gap: Expr) -> Iterator[Way]:
    for mean, size in monomials.grouped(polynomial(gap), has_mean).items():
        if (
            isinstance(mean, Expectation)
            and chance.is_indicator(mean.operand)
            and mean.given == NOTHING
        ):
            event = tree.children(mean.operand)[0]
            assert isinstance(event, tree.Formula)
            if shown_sign(page, size) > 0:
                yield from _through(event, logic.negated(event), is_opposite=True)
            else:
                yield from _of_event(event)
    for mean in moves.means(gap):
        match mean:
            case Expectation(Call("exp", (inside,)), given):
                yield from of_exponential(inside, given)
            case Expectation(tree.Fold("max") as largest, tree.NOTHING):
                yield partial(subgaussian_maximum, largest=largest)


def _through(event: Formula, other: Formula, is_opposite: bool = False) -> Iterator[Way]:
    """Bound the chance of another event, which this one or its opposite implies."""
    own = ONE - tree.indicator(event) if is_opposite else tree.indicator(event)
    for way in _of_event(other):
        yield lambda page, way=way: way(page) and _implies(page, own, tree.indicator(other))  # type: ignore[misc]


def _implies(page: Page, own: Expr, others: Expr) -> bool:
    is_same = canonical.canonical(others - own) == ZERO
    return is_same or averaged(page, others - own, ">=", LEVEL)


def _of_event(event: Formula) -> Iterator[Way]:
    match event:
        case tree.Quantifier("some", _, _, tree.Sort.WHOLE):
            yield partial(_ever, event=event)
            yield partial(_counted, event=event)
            yield from (partial(_union, event=event, choice=k) for k in range(_WAYS))
        case tree.Connective("or", parts):
            yield from (partial(_each, event=event, parts=parts, choice=k) for k in range(_WAYS))
        case Relation("<" | "<=" | ">" | ">="):
            excess = canonical.canonical(ranges.oriented(event))
            yield from _of_parts(event, excess)
            yield from (partial(_tail, event=event, excess=excess, choice=k) for k in range(_WAYS))


def _of_parts(event: Relation, excess: Expr) -> Iterator[Way]:
    """A size or a maximum is large where one of its parts is."""
    groups = monomials.grouped(polynomial(excess))
    rest, sign = groups.pop(ONE, ZERO), ">=" if "=" in event.operator else ">"
    for core, size in groups.items() if len(groups) == 1 else ():
        match core:
            case Call("abs", (inside,)):
                yield partial(_chebyshev, event=event, term=size * inside, distance=-rest)
                sides = [Relation(sign, size * one + rest, ZERO) for one in (inside, -inside)]  # type: ignore[arg-type]
                yield from (
                    partial(_each, event=event, parts=sides, choice=k) for k in range(_WAYS)
                )
            case tree.Fold("max", body, index, lower, upper):
                one = Relation(sign, size * body + rest, ZERO)  # type: ignore[arg-type]
                yield from _through(
                    event, tree.Quantifier("some", one, index, tree.Sort.WHOLE, lower, upper)
                )


def _chosen(page: Page, event: Formula, choice: int) -> object:
    """The bound of one kind, for an event that is one comparison."""
    if not isinstance(event, Relation) or event.operator in ("==", "!="):
        return None
    excess = canonical.canonical(ranges.oriented(event))
    for core, size in (groups := monomials.grouped(polynomial(excess))).items():
        if isinstance(core, Call) and core.function == "abs" and len(groups.keys() - {ONE}) == 1:
            sign, rest = ">=" if "=" in event.operator else ">", groups.get(ONE, ZERO)
            sides = [Relation(sign, size * core.arguments[0] * s + rest, ZERO) for s in (1, -1)]  # type: ignore[arg-type]
            return _each(page, event, sides, choice)
    return _tail(page, event, excess, choice)


def _each(page: Page, event: Formula, parts: Sequence[Formula], choice: int) -> object:
    if not all(_chosen(page, part, choice) for part in parts):
        return None
    return _implies(page, tree.indicator(event), shapes.total(list(map(tree.indicator, parts))))


def _union(page: Page, event: tree.Quantifier, choice: int) -> object:
    def one_bound(inner: Page, index: Expr) -> list[Formula]:
        member = tree.substitute(event.body, {event.variable: index})
        if not _chosen(inner, member, choice):
            return []
        limit = _chained(inner, chance.probability(member))
        claim = Relation("<=", chance.probability(member), limit or ONE)
        return [claim] * bool(limit and inner.show(claim, DIRECT))

    if not moves.for_each(page, event.lower, event.upper, one_bound):
        return None
    return _counted(page, event)


def _counted(page: Page, event: tree.Quantifier) -> object:
    count = tree.Accumulation(
        "sum", tree.indicator(event.body), event.variable, event.lower, event.upper
    )
    return _implies(page, tree.indicator(event), count)


def _chained(page: Page, mean: Expr, depth: int = 3) -> Expr | None:
    """An upper bound on a chance, through the bounds that were shown last."""
    mean = canonical.canonical(mean)
    for fact in reversed(list(moves.sure_relations(page))) if depth else ():
        if fact.operator in ("<=", ">=") and not tree.is_random(fact):
            value = polynomial(ranges.oriented(fact))
            if value.get(((mean, 1),)) == -1:
                limit = written(value) + mean
                chances = [one for one in monomials.grouped(value, has_mean) if one != mean]
                for other in chances:
                    if isinstance(other, Expectation) and chance.is_indicator(other.operand):
                        limit = limit - other + (_chained(page, other, depth - 1) or other)
                return canonical.canonical(limit)
    return None


def _tail(page: Page, event: Formula, excess: Expr, choice: int) -> object:
    """The event says that `excess` is positive, or not negative."""
    before = list(page.state.known)
    if not TAILS[choice](page, excess):
        return None
    add_identities(
        page, [one for one in moves.new_facts(page, before) if isinstance(one, Relation)]
    )
    return _implies(page, tree.indicator(event), tree.indicator(Relation(">=", excess, ZERO)))


def _chebyshev(page: Page, event: Formula, term: Expr, distance: Expr) -> object:
    if not page.show(tree.Integrable(term**2), LIGHT):
        return None
    if not (found := by_lemma(page, "second-moment", DIRECT, X=term, t=distance)):
        return None
    add_identities(page, [one for one in found if isinstance(one, Relation)])
    wide = Relation(">=", Call("abs", (term,)), distance)
    return _implies(page, tree.indicator(event), tree.indicator(wide))


def _ever(page: Page, event: tree.Quantifier) -> object:
    """The chance that a running sum or product is ever large."""
    if not isinstance(event.body, Relation) or event.body.operator not in ("<=", ">="):
        return None
    groups = monomials.grouped(polynomial(ranges.oriented(event.body)))
    least = -groups.pop(ONE, ZERO)
    match list(groups.items()):
        case [(Call("abs", (tree.Accumulation("sum") as over,)), size)]:
            member = Template((over.variable,), size * over.body)
            values: Values = {"X": member, "m": over.lower, "n": event.upper, "c": least}
            return by_lemma(page, "kolmogorov", LEVEL, **values)
        case [(tree.Fold("prod", _, _, lower) as over, tree.ONE)]:
            if past := past_of(page, summand(over), lower, event.upper):
                return by_lemma(
                    page, "ville", LEVEL, X=summand(over), H=past, m=lower, n=event.upper, c=least
                )
    return None


_WAYS = len(TAILS)


def is_about_a_sum(mean: Expr) -> bool:
    """Whether it is a chance or an exponential mean of a sum, which one outcome seldom settles."""
    term = tree.children(mean)[0]
    is_bounded = chance.is_indicator(term) or (isinstance(term, Call) and term.function == "exp")
    return is_bounded and any(
        isinstance(part, tree.Accumulation | tree.Fold) for part in tree.walk(term)
    )
