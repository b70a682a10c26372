"""Bounds on the chances and the exponential means in a goal, from the library's lemmas."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from verify.kernel.general import canonical
from verify.kernel.general.canonical import polynomial, written
from verify.language import shelf
from verify.prove.general import ranges
from verify.prove.general.explanation import shown
from verify.prove.general.grounding import pattern_of
from verify.prove.general.occurrences import body_at, summand
from verify.prove.general.pages import DIRECT, LIGHT, Page
from verify.prove.general.probability import moves
from verify.prove.general.probability.bounds import LOWER, UPPER, Bounds, sign_of, total
from verify.prove.general.probability.identities import add_identities, past_of
from verify.prove.general.probability.moves import as_one_sum, averaged, by_lemma, has_mean, tidy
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

# It makes a bound known, and says whether it did.
Way: TypeAlias = Callable[[Page], object]
Values: TypeAlias = dict[str, Expr | Template]

NEAR_MISSES = "near misses"
_LEVEL = DIRECT + 1


def ways(page: Page, gap: Expr) -> Iterator[Way]:
    for mean, size in moves.grouped(polynomial(gap), has_mean).items():
        if (
            isinstance(mean, Expectation)
            and chance.is_indicator(mean.operand)
            and mean.given == NOTHING
        ):
            event = tree.children(mean.operand)[0]
            assert isinstance(event, tree.Formula)
            if sign_of(page, size) > 0:
                yield from _through(event, logic.negated(event), is_opposite=True)
            else:
                yield from _of_event(event)
    for mean in moves.means(gap):
        match mean:
            case Expectation(Call("exp", (inside,)), given):
                yield from _of_exponential(inside, given)
            case Expectation(tree.Fold("max") as largest, tree.NOTHING):
                yield partial(_subgaussian_maximum, largest=largest)


def _through(event: Formula, other: Formula, is_opposite: bool = False) -> Iterator[Way]:
    """Bound the chance of another event, which this one or its opposite implies."""
    own = ONE - tree.indicator(event) if is_opposite else tree.indicator(event)
    for way in _of_event(other):
        yield lambda page, way=way: way(page) and _implies(page, own, tree.indicator(other))  # type: ignore[misc]


def _implies(page: Page, own: Expr, others: Expr) -> bool:
    is_same = canonical.canonical(others - own) == ZERO
    return is_same or averaged(page, others - own, ">=", _LEVEL)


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
    groups = moves.grouped(polynomial(excess))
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
    for core, size in (groups := moves.grouped(polynomial(excess))).items():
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
                chances = [one for one in moves.grouped(value, has_mean) if one != mean]
                for other in chances:
                    if isinstance(other, Expectation) and chance.is_indicator(other.operand):
                        limit = limit - other + (_chained(page, other, depth - 1) or other)
                return canonical.canonical(limit)
    return None


def _tail(page: Page, event: Formula, excess: Expr, choice: int) -> object:
    """The event says that `excess` is positive, or not negative."""
    before = list(page.state.known)
    if not _TAILS[choice](page, excess):
        return None
    add_identities(
        page, [one for one in moves.new_facts(page, before) if isinstance(one, Relation)]
    )
    return _implies(page, tree.indicator(event), tree.indicator(Relation(">=", excess, ZERO)))


@dataclass(frozen=True)
class _Sum:
    """An excess that is a sum less a threshold, with a page for one of its terms."""

    page: Page
    inner: Page
    index: Expr
    member: Template
    lower: Expr
    upper: Expr
    threshold: Expr

    @property
    def term(self) -> Expr:
        return self.member.at(self.index)

    def family(self, term: Expr) -> Template:
        return Template(tuple(tree.free_names(self.index)), term)

    def total(self, term: Expr) -> Expr:
        return total(self.page, term, self.index, self.lower, self.upper)

    def spread(self, term: Expr) -> Expr:
        """Its total, or a bound on that where the total itself may be 0."""
        whole = self.total(term)
        if self.page.attempt(Relation(">", whole, ZERO), DIRECT):
            return whole
        return Bounds(self.page, lambda atom: isinstance(atom, tree.Accumulation)).stated(whole)

    def most(self, mean: Expr) -> Expr | None:
        """A bound on a mean of one term, or else that mean in its plainest form."""
        add_identities(self.inner, [mean])
        return Bounds(self.inner, has_mean).stated(mean)

    def apply(self, name: str, **values: Expr | Template) -> object:
        values |= {"X": self.member, "m": self.lower, "n": self.upper}
        members = tree.Slice(self.member.body, self.member.parameters[0], self.lower, self.upper)
        for term in (self.term, self.term**2)[: 1 + (name in ("bennett", "bernstein"))]:
            sums = tree.Accumulation(
                "sum", Expectation(term), min(tree.free_names(self.index)), self.lower, self.upper
            )
            add_identities(self.page, [sums])
        is_free = "H" in values or self.page.show(tree.Independent(members), LIGHT)
        if is_free and (found := by_lemma(self.page, name, _LEVEL, **values)):
            return found
        if name in shelf.entries() and not self.page.prover.memory.get(NEAR_MISSES):
            match moves.lacking(self.page, name, _LEVEL, **values):
                case [tree.Independent()]:
                    self.note(name, f"the {self.names} were independent")
                case [Relation() as one]:
                    self.note(name, f"{shown(one)} were shown")
        return None

    @property
    def names(self) -> str:
        unknowns = logic.unknowns(self.term).values()
        return " and ".join(shown(one) for one in unknowns if isinstance(one, tree.Random))

    def note(self, name: str, condition: str) -> None:
        """Only the first lemma that nearly applies is mentioned."""
        missed = self.page.prover.memory.setdefault(NEAR_MISSES, {})
        if not missed and name in shelf.entries():
            missed[name] = f"{shelf.entries()[name]['title']} would apply if {condition}."


def _as_sum(page: Page, excess: Expr) -> _Sum | None:
    if (found := as_one_sum(excess)) is None:
        return None
    member, lower, upper, rest = found
    page.show(Relation("<=", lower, upper), DIRECT)  # A sample size may be bounded by a formula.
    ranges.add_count(page, lower, upper)
    inner, index = moves.at_an_index(page, lower, upper)
    return _Sum(page, inner, index, member, lower, upper, -rest)


def _hoeffding(page: Page, excess: Expr) -> object:
    """Or Azuma's inequality, where conditional means are known."""
    if not (one := _as_sum(page, excess)):
        return None
    if not (ends := Bounds(one.inner).both(one.term)):
        if moves.knows(page, tree.Independent) and not moves.knows(page, tree.Distributed):
            one.note("hoeffding-general", f"the {one.names} were bounded")
        return None
    values: Values = {"a": one.family(ends[0]), "b": one.family(ends[1])}
    values["v"] = one.spread(tidy(_width(one.inner, one.term) or ends[1] - ends[0]) ** 2)
    past = past_of(page, one.member, one.lower, one.upper)
    mean = one.most(Expectation(one.term, past.at(one.index) if past else NOTHING))
    if mean is None or tree.is_random(mean):
        return None
    values |= {
        "u": one.family(mean),
        "t": tidy(one.threshold - one.total(mean)),
        "c": one.threshold,
    }
    return (
        one.apply("azuma", H=past, **values) if past else one.apply("hoeffding-general", **values)
    )


def _centred(one: _Sum) -> _Sum | None:
    """With each term less its mean, unless that is 0 already."""
    add_identities(one.inner, [mean := Expectation(one.term)])
    if (value := Bounds(one.inner, has_mean).plain(mean)) == ZERO:
        return None
    index = min(tree.free_names(one.index))
    shift = tree.Accumulation("sum", value, index, one.lower, one.upper)
    return replace(one, member=one.family(one.term - value), threshold=one.threshold - shift)


def _by_variance(page: Page, excess: Expr, name: str, centres: bool = False) -> object:
    one = _as_sum(page, excess)
    one = _centred(one) if one and centres else one
    if not one or not (most := Bounds(one.inner).limit(one.term, UPPER)):
        return None
    mean, square = one.most(Expectation(one.term)), one.most(Expectation(one.term**2))
    if mean is None or square is None:
        return None
    if has_mean(square) and not page.attempt(Relation(">", one.total(square), ZERO), DIRECT):
        return None
    if tree.free_names(one.index) <= tree.free_names(most):
        return None
    values: Values = {
        "u": one.family(mean),
        "t": tidy(one.threshold - one.total(mean)),
        "c": one.threshold,
    }
    return one.apply(f"{name}-general", b=most, v=one.spread(square), **values)


def _proxy(page: Page, term: Expr) -> tuple[Expr, Expr] | None:
    """The u and the v of a known bound exp(s*u + s^2*v/2) on the mean of exp(s*term)."""
    if not any(
        tree.Sort.REAL in dict(pattern_of(one).variables).values()
        for one in page.state.known.values()
    ):
        return None
    trial, rate = page.copy(), tree.Name(page.new_name("s", term))
    trial.state = trial.state.knowing(page.prover.label(sign := Relation(">", rate, ZERO)), sign)
    before = list(trial.state.known)
    moves.add_instances(trial, Expectation(Call("exp", (rate * term,))))
    for fact in moves.new_facts(trial, before):
        match fact:
            case Relation(
                "<=", Expectation(Call("exp", (inside,))), Call("exp", (bound,))
            ) | Relation("<=", Call("log", (Expectation(Call("exp", (inside,))),)), bound):
                gain = tidy(bound + rate * term - inside)
                groups = moves.grouped(polynomial(gain), lambda atom: atom == rate)
                if groups.keys() <= {rate, rate**2}:
                    return groups.get(rate, ZERO), tidy(groups.get(rate**2, ZERO) * 2)
    return None


def _subgaussian(page: Page, excess: Expr) -> object:
    term = written(moves.moving(polynomial(excess)))
    if (one := _as_sum(page, excess)) and (found := _proxy(one.inner, one.term)):
        values: Values = {
            "u": one.family(found[0]),
            "w": one.family(found[1]),
            "v": one.spread(found[1]),
        }
        distance = tidy(one.threshold - one.total(found[0]))
        return one.apply("subgaussian-sum", t=distance, c=one.threshold, **values)
    if not (found := _proxy(page, term)):
        return None
    distance = tidy(term - excess - found[0])
    return by_lemma(page, "subgaussian-tail", _LEVEL, X=term - found[0], v=found[1], t=distance)


def _subgaussian_maximum(page: Page, largest: tree.Fold) -> object:
    inner, index = moves.at_an_index(page, largest.lower, largest.upper)
    if not (found := _proxy(inner, body_at(largest, index))):
        return None
    values: Values = {"X": summand(largest), "m": largest.lower, "n": largest.upper, "v": found[1]}
    return by_lemma(page, "subgaussian-maximum", _LEVEL, **values)


def _markov(page: Page, excess: Expr) -> object:
    term = written(moves.moving(polynomial(excess)))
    if sign_of_variable(page, term) is None:
        return None
    return by_lemma(page, "markov", DIRECT, X=term, t=canonical.canonical(term - excess))


def sign_of_variable(page: Page, term: Expr) -> object:
    return (
        page.attempt(tree.Surely(Relation(">=", term, ZERO)), LIGHT)
        or Bounds(page).limit(term, LOWER) == ZERO
        or None
    )


def _cantelli(page: Page, excess: Expr) -> object:
    term = written(moves.moving(polynomial(excess)))
    if not page.show(tree.Integrable(term**2), LIGHT):
        return None
    add_identities(page, [Expectation(term)])
    return by_lemma(page, "cantelli", DIRECT, X=term, t=canonical.canonical(-Expectation(excess)))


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
    groups = moves.grouped(polynomial(ranges.oriented(event.body)))
    least = -groups.pop(ONE, ZERO)
    match list(groups.items()):
        case [(Call("abs", (tree.Accumulation("sum") as over,)), size)]:
            member = Template((over.variable,), size * over.body)
            values: Values = {"X": member, "m": over.lower, "n": event.upper, "c": least}
            return by_lemma(page, "kolmogorov", _LEVEL, **values)
        case [(tree.Fold("prod", _, _, lower) as over, tree.ONE)]:
            if past := past_of(page, summand(over), lower, event.upper):
                return by_lemma(
                    page, "ville", _LEVEL, X=summand(over), H=past, m=lower, n=event.upper, c=least
                )
    return None


def _exponential_of_sum(page: Page, inside: Expr) -> object:
    if not (one := _as_sum(page, inside)):
        return None
    past = past_of(page, one.member, one.lower, one.upper)
    if found := _proxy(one.inner, one.term):
        most = found[0] + found[1] / 2
    elif ends := _width(one.inner, one.term):
        mean = one.most(Expectation(one.term, past.at(one.index) if past else NOTHING))
        most = (mean or ZERO) + ends**2 / 8
    else:
        return None
    values: Values = {"w": one.family(tidy(most)), "s": ONE, "c": -one.threshold}
    if past:
        return one.apply("martingale-mgf", H=past, **values)
    return one.apply("independent-mgf", **values)


def _width(page: Page, term: Expr) -> Expr | None:
    """Of its range, up to the sign."""
    groups = moves.grouped(polynomial(term))
    groups.pop(ONE, None)
    core, size = next(iter(groups.items())) if len(groups) == 1 else (term, ONE)
    return size * (ends[1] - ends[0]) if (ends := Bounds(page).both(core)) else None


def _of_exponential(inside: Expr, given: Expr) -> Iterator[Way]:
    term, rate, rest = moves.as_a_line(inside)
    values: Values = {"X": term, "s": rate, "c": rest}

    def hoeffding(page: Page) -> object:
        if not (ends := Bounds(page).both(term)):
            return None
        if given != NOTHING:
            return by_lemma(
                page, "conditional-hoeffding-lemma", DIRECT, a=ends[0], b=ends[1], H=given, **values
            )
        return by_lemma(page, "hoeffding-lemma", DIRECT, a=ends[0], b=ends[1], **values)

    def bennett(page: Page) -> object:
        most = Bounds(page).limit(term, UPPER)
        return most and by_lemma(page, "bennett-lemma", DIRECT, b=most, **values)

    if given == NOTHING and as_one_sum(inside):
        yield partial(_exponential_of_sum, inside=inside)
    yield from (hoeffding, bennett) if given == NOTHING else (hoeffding,)


_TAILS: tuple[Callable[[Page, Expr], object], ...] = (
    _subgaussian, _hoeffding, partial(_by_variance, name="bennett"),
    partial(_by_variance, name="bernstein"),
    partial(_by_variance, name="bernstein", centres=True),
    partial(_by_variance, name="bennett", centres=True), _markov, _cantelli,
)  # fmt: skip
_WAYS = len(_TAILS)


def as_sums(mean: Expr) -> bool:
    """Whether it is a chance or an exponential mean of a sum, which one outcome seldom settles."""
    term = tree.children(mean)[0]
    is_bounded = chance.is_indicator(term) or (isinstance(term, Call) and term.function == "exp")
    return is_bounded and any(
        isinstance(part, tree.Accumulation | tree.Fold) for part in tree.walk(term)
    )
