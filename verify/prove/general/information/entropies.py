"""Goals about entropy and information: the axioms are added up, and slices taken by induction."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, permutations

from verify.kernel.general import canonical, rules
from verify.kernel.general.canonical import canonical_formula, polynomial
from verify.prove.general import ranges
from verify.prove.general.information import chances, shannon
from verify.prove.general.information.goals import (
    as_numbers,
    at_indices,
    closed_quantities,
    settled,
    stated,
)
from verify.prove.general.information.shannon import Row
from verify.prove.general.information.variables import (
    Variables,
    axiom,
    parts_of,
    random_names,
    whole_range,
)
from verify.prove.general.monomials import grouped, tidy
from verify.prove.general.occurrences import body_at, ranged_atoms
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page, Proof, closing
from verify.prove.general.probability.bounds import shown_sign
from verify.terms import logic, shapes, tree
from verify.terms.tree import ONE, ZERO, Defined, Expr, Information, Relation

_MOST_VARIABLES, _MOST_COMPARED = 6, 4
_BOUND_COST = 30.0  # A bound with other terms in it loses something, so the program avoids it.
_INDUCTION = "induction over a slice"


def _informations(*nodes: tree.Node) -> list[Expr]:
    normal = (canonical_formula(one) if isinstance(one, tree.Formula) else one for one in nodes)
    return [one for one in closed_quantities(*normal) if isinstance(one, Information)]


@dataclass
class _Program:
    variables: Variables
    rows: list[Row]

    @classmethod
    def about(cls, page: Page, terms: list[Expr], is_light: bool = False) -> _Program | None:
        at_indices(page, *terms, *(_last(one) for one in parts_of(*terms)))
        if len(parts := _with_neighbours(page, parts_of(*terms))) > _MOST_VARIABLES:
            return None
        for guess in [] if is_light else list(chances.guesses(page, parts)):
            parts = _widened(parts, guess.parts)
            chances.add_values_left(page, guess)
        variables = Variables(page, parts)
        variables.add_values()
        variables.add_functions()
        variables.add_independence()
        known = page.state.known
        finite = (_informations(one) for one in known.values() if isinstance(one, Defined))
        seeds = [found for some in finite for one in some if (found := variables.triple(one))]
        named = frozenset(filter(None, [*seeds, *map(variables.triple, terms)]))
        links = shannon.chains(len(parts), named)
        page.prover.spend(len(links) / 200)
        variables.finite = shannon.finite_terms(links, seeds)
        rows = [*shannon.rows(links, variables.finite), Row(None, {(): Fraction(1)}, False)]
        for label, fact in known.items():
            if isinstance(fact, Relation) and fact.operator != "!=" and not tree.is_random(fact):
                value = variables.linear(ranges.oriented(fact))
                cost = 1.0 if all(map(shannon.is_triple, value)) else _BOUND_COST
                rows.append(Row(label, value, fact.operator == "==", cost))
        return cls(variables, rows)

    def show(self, gap: Expr, is_exact: bool = True) -> bool:
        """Make known that it is not negative, or if not `is_exact`, a bound on its informations."""
        page = self.variables.page
        page.prover.spend(1 + len(self.rows) / 200)
        if (found := shannon.multiples(self.variables.linear(gap), self.rows, is_exact)) is None:
            return False
        weights, total = [], list[Expr]()
        for row, size in found:
            if row.source is not None:
                if (label := self.variables.cite(row.source)) is None:
                    return False
                fact = page.state.known[label]
                assert isinstance(fact, Relation)
                weights.append([label, tree.number(size), None])
                total.append(tree.number(size) * ranges.oriented(fact))
        claim = Relation(">=", canonical.canonical(shapes.total(total)), ZERO)
        labels = [str(one[0]) for one in weights]
        shown = page.have(claim, closing({"rule": "combination", "weights": weights}, uses=labels))
        page.passing.update(label for label in labels if label not in page.given)
        page.passing.difference_update(shown)
        return True


def _last(part: Expr) -> Expr:
    is_slice = isinstance(part, tree.Slice)
    return tree.substitute(part.body, {part.variable: part.upper}) if is_slice else part  # type: ignore[union-attr]


def _with_neighbours(page: Page, parts: list[Expr]) -> list[Expr]:
    """And those that the known facts name beside them, as long as they are few."""
    facts = [*stated(page, lambda one: isinstance(one, Information)).values()]
    facts += [one for one in page.state.known.values() if isinstance(one, Defined)]
    if page.is_marked(_INDUCTION):  # The step's own facts come last, and must find room.
        facts.reverse()
    groups = [parts_of(*_informations(one)) for one in facts]
    groups += [
        parts_of(one.term, one.given)
        for one in page.state.known.values()
        if isinstance(one, tree.Determined)
    ]
    for group in chain(groups, groups):
        parts = _widened(parts, group)
    for group in list(_pieces(parts)):
        parts = _widened(parts, group)
    return parts


def _widened(parts: list[Expr], group: list[Expr]) -> list[Expr]:
    wider = list(dict.fromkeys([*parts, *group]))
    fits = len(wider) <= _MOST_VARIABLES and random_names(*group) & random_names(*parts)
    return wider if fits else parts


def _pieces(parts: list[Expr]) -> Iterator[list[Expr]]:
    """The member by which two slices differ, and the variables of which a term is made."""
    for first, second in permutations(parts, 2):
        longer = replace(first, upper=first.upper + 1) if isinstance(first, tree.Slice) else first
        if canonical.observed(longer) == second:
            yield parts_of(_last(second))
    for part in parts:
        if not any(isinstance(one, tree.Binding | tree.OverOutcomes) for one in tree.walk(part)):
            yield parts_of(*(one for one in tree.walk(part) if isinstance(one, tree.Random)))


def finite(page: Page, level: int) -> Proof | None:
    terms = _informations(page.state.goal)
    if proof := _by_few_values(page.copy(), terms):
        return proof
    trial = page.copy()
    if program := _Program.about(trial, terms, is_light=True):
        for term in filter(None, map(program.variables.triple, terms)):
            program.variables.show_finite(term)
    if (proof := trial.finish(EVIDENT)) or level <= DIRECT or page.is_marked(_INDUCTION):
        return proof
    return next(filter(None, _by_induction(page, page.state.goal)), None)


def _by_few_values(page: Page, terms: list[Expr]) -> Proof | None:
    """Nothing tells more of a variable than its entropy, however many the others are."""
    for term in terms:
        assert isinstance(term, Information)
        for x, y in ((term.left, term.right), (term.right, term.left)):
            is_one = not isinstance(x, tree.Joint)
            if is_one and (ends := whole_range(page, x)):
                others = tree.Joint((term.given, y))
                axiom(page, "number of values", x, *ends, level=LIGHT)
                axiom(page, "chain rule", x, x, others, tree.NOTHING, way=1)
                axiom(page, "chain rule", x, others, x, tree.NOTHING)
                axiom(page, "chain rule", x, term.given, y, tree.NOTHING)
                break
    return page.finish(EVIDENT)


def by_vanishing(page: Page) -> Proof | None:
    """Independence is having no information, and being determined is having no entropy."""
    match page.state.goal:
        case tree.Independent(tree.Joint((x, y))):
            name, term = "information of independent variables", Information(x, y, tree.NOTHING)
        case tree.Determined(x, y):
            name, term = "entropy of a determined variable", Information(x, x, y)
        case _:
            return None
    if page.show(Defined(term), LIGHT) and page.show(Relation("==", term, ZERO), DIRECT):
        axiom(page, name, x, y, way=1)
    return page.finish(EVIDENT)


def close(page: Page, level: int) -> Proof | None:
    goal = page.state.goal
    if level <= LIGHT:
        for term in _informations(goal):
            axiom(page, "nonnegative information", *tree.children(term))  # type: ignore[arg-type]
        return as_numbers(page, level)
    if proof := as_numbers(page, LIGHT) or _by_the_program(page.copy(), level):
        return proof
    if isinstance(goal, Relation) and not page.is_marked(_INDUCTION):
        proof = next(filter(None, _by_induction(page, goal)), None)
    if proof or level <= DIRECT:
        return proof
    summed = [chances.add_sum(page, term) for term in _informations(goal)]
    return settled(page).finish(level) if any(summed) else None


def _by_the_program(page: Page, level: int) -> Proof | None:
    goal = page.state.goal
    opened = _add_last_terms(page) if page.is_marked(_INDUCTION) else []
    facts = stated(page, lambda one: isinstance(one, Information)).values()
    terms = _informations(goal, *opened) or _informations(*facts)
    if not terms or (program := _Program.about(page, terms)) is None:
        return None
    if isinstance(goal, Relation) and goal.operator != "!=":
        gap = _unscaled(page, ranges.oriented(goal))
        gaps = (gap, -gap) if goal.operator == "==" else (gap,)
        for is_exact in (True, False):
            if all(program.show(one, is_exact) for one in gaps) and (
                proof := _by_sums(page, level)
            ):
                return proof
        if all(map(shannon.is_triple, program.variables.linear(gap))):
            return None
    # The goal is not linear, so it is given the signs of its terms, their bounds and their order.
    terms = list(dict.fromkeys([*terms, *_informations(*facts)]))[:_MOST_COMPARED]
    for term in terms:
        program.show(term)
        program.show(-term, is_exact=False)
        for side in tree.children(term)[:2]:
            program.show(Information(side, side, tree.NOTHING) - term)  # type: ignore[arg-type]
    for first, second in permutations(terms, 2):
        program.show(first - second)
    return _by_sums(page, level)


def _unscaled(page: Page, gap: Expr) -> Expr:
    """Without a factor, such as 1/log(N), that its first information has."""
    groups = grouped(polynomial(gap), lambda atom: isinstance(atom, Information))
    size = next((size for core, size in groups.items() if core != ONE), ONE)
    if tree.free_names(size) and len(polynomial(size)) == 1 and (sign := shown_sign(page, size)):
        return tidy(gap / size * sign)
    return gap


def _by_sums(page: Page, level: int) -> Proof | None:
    trial = page.copy()
    trial.passing |= {k for k, one in page.state.known.items() if isinstance(one, tree.Implication)}
    return as_numbers(trial, level)


def _add_last_terms(page: Page) -> list[tree.Formula]:
    found: list[tree.Formula] = []
    for total in ranged_atoms(canonical_formula(page.state.goal)):
        if isinstance(total, tree.Accumulation):
            name = page.new_name("i", total)
            member = tree.Template((name,), body_at(total, tree.Name(name)))
            found += (page.cite("last term", f=member, a=total.lower, b=total.upper) or {}).values()
    return found


def _by_induction(page: Page, goal: tree.Formula) -> Iterator[Proof | None]:
    """The same goal for each shorter slice, with the hypotheses as they are."""
    slices = (one for one in parts_of(*_informations(goal)) if isinstance(one, tree.Slice))
    for lower, upper in dict.fromkeys((one.lower, one.upper) for one in slices):
        if not isinstance(upper, tree.Name):
            continue
        name = page.new_name("k")
        finite = [Defined(one) for one in closed_quantities(goal) if isinstance(one, Information)]
        body = tree.substitute(shapes.joined("and", [*finite, goal]), {upper.name: tree.Name(name)})
        for start in (canonical.canonical(lower - 1), lower):
            claim = logic.over_range(body, name, start, upper)
            inner = page.beside(claim)
            inner.mark(_INDUCTION)
            base, step = (one.state.goal for one in rules.induction(inner.state, {}))
            if (first := inner.attempt(base, DIRECT)) and (later := inner.attempt(step, DIRECT)):
                trial = page.copy()
                data = {"rule": "induction", "base": first, "step": later}
                [label] = trial.have(claim, closing(data, first, later))
                trial.use(label, upper)
                yield trial.finish(EVIDENT)
