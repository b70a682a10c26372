"""The library's inequalities for one tail or one exponential mean, fitted to a term."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from verify.kernel.general import canonical
from verify.kernel.general.canonical import polynomial, written
from verify.language import shelf
from verify.prove.general import monomials, ranges
from verify.prove.general.grounding import pattern_of
from verify.prove.general.matching import Values
from verify.prove.general.monomials import as_one_sum, tidy
from verify.prove.general.occurrences import body_at, summand
from verify.prove.general.pages import DIRECT, LIGHT, Page
from verify.prove.general.probability import moves
from verify.prove.general.probability.bounds import LOWER, UPPER, Bounds, total
from verify.prove.general.probability.identities import add_identities, past_of
from verify.prove.general.probability.moves import by_lemma, has_mean
from verify.prove.general.setting import shown
from verify.terms import logic, tree
from verify.terms.tree import (
    NOTHING,
    ONE,
    ZERO,
    Call,
    Expectation,
    Expr,
    Relation,
    Template,
)

# It makes a bound known, and says whether it did.
Way: TypeAlias = Callable[[Page], object]
NEAR_MISSES = "near misses"
LEVEL = DIRECT + 1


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
        if is_free and (found := by_lemma(self.page, name, LEVEL, **values)):
            return found
        if name in shelf.entries() and not self.page.prover.memory.get(NEAR_MISSES):
            match moves.lacking(self.page, name, LEVEL, **values):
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
                groups = monomials.grouped(polynomial(gain), lambda atom: atom == rate)
                if groups.keys() <= {rate, rate**2}:
                    return groups.get(rate, ZERO), tidy(groups.get(rate**2, ZERO) * 2)
    return None


def _subgaussian(page: Page, excess: Expr) -> object:
    term = written(monomials.moving(polynomial(excess)))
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
    return by_lemma(page, "subgaussian-tail", LEVEL, X=term - found[0], v=found[1], t=distance)


def subgaussian_maximum(page: Page, largest: tree.Fold) -> object:
    inner, index = moves.at_an_index(page, largest.lower, largest.upper)
    if not (found := _proxy(inner, body_at(largest, index))):
        return None
    values: Values = {"X": summand(largest), "m": largest.lower, "n": largest.upper, "v": found[1]}
    return by_lemma(page, "subgaussian-maximum", LEVEL, **values)


def _markov(page: Page, excess: Expr) -> object:
    term = written(monomials.moving(polynomial(excess)))
    is_nonnegative = page.attempt(tree.Surely(Relation(">=", term, ZERO)), LIGHT)
    if not (is_nonnegative or Bounds(page).limit(term, LOWER) == ZERO):
        return None
    return by_lemma(page, "markov", DIRECT, X=term, t=canonical.canonical(term - excess))


def _cantelli(page: Page, excess: Expr) -> object:
    term = written(monomials.moving(polynomial(excess)))
    if not page.show(tree.Integrable(term**2), LIGHT):
        return None
    add_identities(page, [Expectation(term)])
    return by_lemma(page, "cantelli", DIRECT, X=term, t=canonical.canonical(-Expectation(excess)))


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
    groups = monomials.grouped(polynomial(term))
    groups.pop(ONE, None)
    core, size = next(iter(groups.items())) if len(groups) == 1 else (term, ONE)
    return size * (ends[1] - ends[0]) if (ends := Bounds(page).both(core)) else None


def of_exponential(inside: Expr, given: Expr) -> Iterator[Way]:
    term, rate, rest = monomials.as_a_line(inside)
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


TAILS: tuple[Callable[[Page, Expr], object], ...] = (
    _subgaussian, _hoeffding, partial(_by_variance, name="bennett"),
    partial(_by_variance, name="bernstein"),
    partial(_by_variance, name="bernstein", centres=True),
    partial(_by_variance, name="bennett", centres=True), _markov, _cantelli,
)  # fmt: skip
