"""Means that named laws or the hypotheses give exactly, with no draws."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Set
from typing import cast

from verify.claims.faults import ClaimFault, Declined
from verify.intervals.rational import fold
from verify.kernel.points import exact_value
from verify.language import compounds, declared
from verify.language.printing import to_text
from verify.pipeline.drawn import ground
from verify.pipeline.drawn.columns import Columns, is_discrete, support
from verify.pipeline.drawn.unrolling import Mean, Unroller
from verify.terms import chance, shapes, tree
from verify.terms.tree import NOTHING, Expr

_MOST_ATOMS = 64
_MOST_INTEGRALS = 2


class Averager:
    """`stated` has the means that a hypothesis equates with a number, by their operands."""

    def __init__(self, unroller: Unroller, columns: Columns) -> None:
        self.unroller, self.columns = unroller, columns
        self.stated: dict[Expr, Expr] = {}

    def operand(self, mean: Mean) -> Expr:
        """What is averaged, with a number for each mean inside it."""
        if isinstance(mean.node, tree.Information):
            raise Declined(f"{to_text(mean.node)} cannot stand inside another random term.")
        if isinstance(mean.node, tree.Surely):
            fails = ground.opposite(self.unroller.event(mean.node.body, mean.bound))
            return self.settled(cast(Expr, ground.chosen(fails, tree.ONE, tree.ZERO)))
        value = self.unroller.value(mean.node.operand, mean.bound)
        return self.settled(value[mean.coordinate] if isinstance(value, tuple) else value)

    def settled(self, node: tree.N) -> tree.N:
        found = {}
        for term in (one for one in tree.terms(node) if one in self.unroller.means):
            if (value := self.exact(term, by_hypotheses=True)) is None:
                advice = " Name it in `given`, as in `E[X] == mu`, and give mu a value in `at`."
                raise Declined(
                    f"{cast(tree.External, term).function} stands inside another random term, and "
                    "no named law gives its value at this instance."
                    + advice
                    * (not is_conditional(self.unroller.means[term]))
                )
            found[term] = value
        return tree.replace_terms(node, found) if found else node

    def exact(self, term: Expr, by_hypotheses: bool = False) -> Expr | None:
        """The value of a stand-in, as a term that the engines for numbers can enclose."""
        mean = self.unroller.means[term]
        try:
            operand = self.operand(mean)
            if not is_conditional(mean):
                return self.averaged(operand, frozenset(), by_hypotheses)
            written = self.unroller.variables(cast(tree.Expectation, mean.node).given, mean.bound)
            given = [self.settled(one) for one in written]
        except Declined:
            return None
        # By the tower rule, the mean given more is the one wanted if it needs no more.
        found = self.averaged(operand, self.columns.roots(given))
        return found if found and ground.is_function_of(found, given) else None

    def is_finite(self, mean: Mean) -> bool:
        """Whether it is shown to be. A conditional mean may be 0 where no mean exists."""
        if not isinstance(mean.node, tree.Expectation) or chance.is_indicator(mean.node.operand):
            return True
        try:
            return all(
                self.columns.has_moments(part) or self.averaged(part, frozenset()) is not None
                for part in ground.linear(self.operand(mean))
            )
        except (ClaimFault, Declined):
            return False

    def averaged(self, term: Expr, kept: Set[str], by_hypotheses: bool = False) -> Expr | None:
        """Its mean given the `kept` draws, which hold all that they depend on themselves."""
        if by_hypotheses and term in self.stated:
            return self.stated[term]
        parts = []
        for part, factor in ground.linear(term).items():
            found = self.stated.get(part) if by_hypotheses else None
            if (found := found or self._of_one(part, kept)) is None:
                return None
            parts.append(ground.folded(tree.Number(factor) * found))
        form = ground.linear(ground.total(*parts))
        if all(factor or self.columns.is_defined(part) for part, factor in form.items()):
            return ground.combined(form)
        return None

    def _of_one(self, term: Expr, kept: Set[str]) -> Expr | None:
        columns = self.columns
        loose = columns.roots([term]) - kept
        if not loose:
            return term
        if isinstance(term, tree.Binary) and term.operator in ("*", "/"):
            mine, theirs = (columns.roots([side]) - kept for side in (term.left, term.right))
            if not (mine & theirs if term.operator == "*" else theirs):
                left, right = (self.averaged(side, kept) for side in (term.left, term.right))
                return left and right and ground.folded(tree.Binary(term.operator, left, right))
        if not loose <= columns.laws.keys() or len(loose) > _MOST_ATOMS.bit_length():
            return None
        order = [name for name in columns.laws if name in loose] if len(loose) > 1 else [*loose]
        laws = [columns.laws[name] for name in order]
        read = set[str]().union(*map(tree.free_names, (term, *laws)))
        if any(columns.roots([tree.Name(name)]) & loose for name in read - loose):
            return None  # It reads them through a column that is computed in floats.
        outcomes = list(itertools.islice(self._outcomes(order, {}, tree.ONE), _MOST_ATOMS + 1))
        if len(outcomes) <= _MOST_ATOMS and None not in outcomes:
            return ground.total(
                *(
                    ground.folded(weight * fold(tree.substitute(term, point)))
                    for point, weight in filter(None, outcomes)
                )
            )
        families = {one.family for law in laws for _, one in compounds.components(law)}
        if read - loose or len(loose) > _MOST_INTEGRALS or "Categorical" in families:
            return None
        # Plain names, so that members with one law share one computation.
        names = {name: tree.Name(f"X_{place}") for place, name in enumerate(order)}
        draws = (
            tree.Draw(names[name].name, cast(tree.Law, tree.substitute(law, names)))
            for name, law in zip(order, laws, strict=True)
        )
        operand, drawn = tree.substitute(term, names), tuple(draws)
        mean: Expr = tree.Moment("E", operand, drawn)
        if isinstance(operand, tree.Conditional) and chance.is_indicator(operand):
            mean = tree.Probability(operand.condition, drawn)
        try:
            value = columns.values.of(columns.case, mean).value
        except Declined:
            return None
        return mean if value is None else tree.Number(value)

    def _outcomes(
        self, names: list[str], point: dict[str, Expr], weight: Expr
    ) -> Iterator[tuple[dict[str, Expr], Expr] | None]:
        """Each joint value with its chance, and None if a law has too many."""
        if not names:
            yield point, weight
            return
        law = tree.substitute(self.columns.laws[names[0]], point)
        for share, one in compounds.components(law):
            ends = [
                None if shapes.infinity_sign(end) or not tree.is_constant(end) else exact_value(end)
                for end in support(one)
            ]
            if not is_discrete(one) or ends[0] is None or ends[1] is None:
                yield None
                return
            for value in range(int(ends[0]), int(ends[1]) + 1):
                is_listed = one.family == "Categorical"
                at = tree.number(value)
                mass = fold(one.arguments[value - 1] if is_listed else declared.weight(one, at))
                if (
                    joint := ground.folded(weight * ground.folded(fold(share) * mass))
                ) != tree.ZERO:
                    yield from self._outcomes(names[1:], {**point, names[0]: at}, joint)


def is_conditional(mean: Mean) -> bool:
    return isinstance(mean.node, tree.Expectation) and mean.node.given != NOTHING
