"""Guesses at constants that bound a term, from the bounds that are known of its parts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from verify.kernel.general import canonical, leaves
from verify.kernel.general.canonical import Polynomial, polynomial, written
from verify.library import FUNCTIONS
from verify.prove.general import monomials, ranges
from verify.prove.general.monomials import grouped, moving, tidy
from verify.prove.general.occurrences import body_at
from verify.prove.general.pages import EVIDENT, LIGHT, Page
from verify.prove.general.probability import moves
from verify.prove.general.reduction import choose_rewrites
from verify.terms import chance, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import ONE, ZERO, Call, Expr, Relation

UPPER, LOWER = 1, -1


def shown_sign(page: Page, term: Expr) -> int:
    """1 or -1 if it is not negative or not positive, and otherwise 0."""
    if (value := canonical.constant(polynomial(term))) is not None:
        return 1 if value >= 0 else -1
    first = -1 if isinstance(canonical.canonical(term), tree.Negative) else 1
    signs = (s for s in (first, -first) if page.attempt(Relation(">=", term * s, ZERO), LIGHT))
    return next(signs, 0)


def total(page: Page, body: Expr, index: Expr, lower: Expr, upper: Expr) -> Expr:
    """A sum, or a multiple where its terms are all the same."""
    name, count = min(tree.free_names(index)), upper - lower + 1
    if name in tree.free_names(body) or not page.attempt(Relation(">=", count, ZERO), EVIDENT):
        return tree.Accumulation("sum", body, name, lower, upper)
    ranges.add_count(page, lower, upper)
    return tidy(body * count)


@dataclass(frozen=True)
class Bounds:
    """The bounds have nothing in them that `varies`."""

    page: Page
    varies: Callable[[Expr], bool] = tree.is_random

    def both(self, term: Expr) -> tuple[Expr, Expr] | None:
        lower = self.limit(term, LOWER)
        upper = lower and self.limit(term, UPPER)
        return (lower, upper) if lower and upper else None

    def limit(self, term: Expr, side: int) -> Expr | None:
        moves.add_instances(self.page, term)
        value = self._normal(term)
        if found := self._known(value, side):
            return found
        parts = []
        for core, size in grouped(value, self.varies).items():
            if core == ONE:
                parts.append(size)
            elif sign := shown_sign(self.page, size):
                if (bound := self._of_core(core, side * sign)) is None:
                    return None
                parts.append(size * bound)
            elif ends := self.both(core):
                parts.append(Call("max" if side > 0 else "min", tuple(size * one for one in ends)))
            else:
                return None
        return tidy(shapes.total(parts))

    def stated(self, mean: Expr) -> Expr:
        """An upper bound that is known of a mean, or else the mean in its plainest form."""
        moves.add_instances(self.page, mean)
        value = self._normal(mean)
        plain = written(value)
        return self._known(value, UPPER) or plain

    def plain(self, mean: Expr) -> Expr:
        return written(self._normal(mean))

    def _normal(self, term: Expr) -> Polynomial:
        if self.varies is tree.is_random:
            return polynomial(term)
        return leaves.in_normal_form(term, choose_rewrites(self.page)[0])

    def _known(self, value: Polynomial, side: int) -> Expr | None:
        own = moving(value, self.varies)
        for gap in self._gaps() if own else ():
            theirs = moving(gap, self.varies)
            factor = monomials.ratio(own, theirs, self.varies)
            if factor is not None and shown_sign(self.page, factor) == -side:
                return tidy(
                    written(value) - written(own) - factor * (written(gap) - written(theirs))
                )
        return None

    def _gaps(self) -> Iterator[Polynomial]:
        """What is known not to be negative."""
        for fact in list(moves.sure_relations(self.page)):
            if fact.operator == "!=" or is_vector(shapes.difference(fact)):
                continue
            gap = self._normal(ranges.oriented(fact))
            yield from (gap, canonical.scaled(gap, -1))[: 1 + (fact.operator == "==")]
            for monomial, size in gap.items():
                match monomial:
                    case ((Call("abs", (inside,)) as atom, 1),) if size < 0 and self.varies(atom):
                        rest = written(gap) - atom * size
                        yield from (polynomial(rest + inside * size * s) for s in (1, -1))

    def _of_core(self, core: Expr, side: int) -> Expr | None:
        if found := self._known(polynomial(core), side):
            return found
        factors = monomials.factors_of(core)
        if all(map(chance.is_indicator, factors)):
            return ONE if side > 0 else ZERO
        if len(factors) == 1:
            return self._of_atom(factors[0], side)
        if side < 0 and all(factors.count(one) % 2 == 0 for one in factors):
            return ZERO
        ends = [self.both(one) for one in factors]
        if not all(ends):
            return None
        if all(shown_sign(self.page, one[0]) > 0 for one in ends if one):
            return shapes.product([one[side > 0] for one in ends if one])
        return shapes.product([_size(*one) for one in ends if one]) * side

    def _of_atom(self, atom: Expr, side: int) -> Expr | None:
        match atom:
            case tree.Expectation(operand):
                return Bounds(self.page).limit(operand, side)
            case tree.Accumulation("sum") if canonical.is_fixed_sum(atom):
                inner, index = moves.at_an_index(self.page, atom.lower, atom.upper)
                each = Bounds(inner, self.varies).limit(body_at(atom, index), side)
                return each and total(self.page, each, index, atom.lower, atom.upper)
            case Call("abs" | "exp" | "sqrt") if side < 0:
                return ZERO
            case Call("abs", (inside,)):
                return (ends := self.both(inside)) and _size(*ends)
            case Call("max" | "min" as name, arguments):
                found = [self.limit(one, side) for one in arguments]
                known = tuple(one for one in found if one is not None)
                if len(known) == len(found):
                    return Call(name, known)
                return known[0] if known and (name == "min") == (side > 0) else None
            case Call(name, (inside,)):
                function = FUNCTIONS[name]
                end = self.limit(inside, side * function.direction) if function.direction else None
                value = function.values[side > 0]
                return Call(name, (end,)) if end else None if value is None else tree.number(value)
            case tree.Binary("/", _, bottom) if (least := self.limit(bottom, LOWER)) is not None:
                if self.page.attempt(Relation(">", least, ZERO), LIGHT):
                    return ONE / least if side > 0 else ZERO
        return None


def _size(lower: Expr, upper: Expr) -> Expr:
    return upper if canonical.canonical(lower + upper) == ZERO else Call("max", (-lower, upper))
