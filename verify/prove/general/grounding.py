"""Instances of quantified facts, at the indices and points that the goal speaks of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, islice, product
from typing import NamedTuple

from verify.kernel.general import canonical
from verify.kernel.general.canonical import polynomial
from verify.kernel.general.sorting import is_whole
from verify.kernel.reading import CertificateError
from verify.prove.general.cancelling import cancelled
from verify.prove.general.choosing import real_values
from verify.prove.general.occurrences import Occurrence, closed_parts, occurrences
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page
from verify.terms import logic, shapes, tree
from verify.terms.sorts import fits_vector, is_vector
from verify.terms.tree import Expr, Formula, Implication, Quantifier, Sort

_MOST_FOR_ONE_FACT = 24
_MOST_INSTANCES = 60
_LONGEST_DESCENT = 12


class Pattern(NamedTuple):
    """A fact's leading `for all` variables, renamed, and what follows them."""

    variables: tuple[tuple[str, Sort], ...]
    body: Formula
    triggers: tuple[Occurrence, ...]


@lru_cache(maxsize=4096)
def pattern_of(formula: Formula) -> Pattern:
    variables = list[tuple[str, Sort]]()
    while True:
        if isinstance(formula, Quantifier) and formula.kind == "all":
            variables.append((f"?{len(variables)}", formula.sort))
            value = tree.variable(*variables[-1])
            formula = tree.substitute(formula.body, {formula.variable: value})
        elif isinstance(formula, Implication) and _leads_to_all(formula):
            formula = formula.conclusion
        else:
            break
    names = {name for name, _ in variables}
    found = [one for one in occurrences(formula) if _names(one) & names]
    strong = [one for one in found if not one.is_operator or one.head == " sum"]
    is_enough = names <= set[str]().union(*map(_names, strong))
    return Pattern(tuple(variables), formula, tuple(strong if is_enough else found))


def _leads_to_all(formula: Formula) -> bool:
    while isinstance(formula, Implication):
        formula = formula.conclusion
    return isinstance(formula, Quantifier) and formula.kind == "all"


def _names(occurrence: Occurrence) -> set[str]:
    return set[str]().union(*(tree.free_names(one) for one in occurrence.arguments if one))


def is_ground(formula: Formula) -> bool:
    return not pattern_of(formula).variables


class Grounding:
    """Adds instances to a page. An instance that brings no new term is always taken; one that does
    is taken for `generations` rounds, or for as long as it unwinds a recurrence.
    """

    def __init__(self, page: Page, generations: int) -> None:
        self.page, self.generations = page, generations
        self.present: dict[Occurrence, int] = {}
        self.tried: set[tuple[str, tuple[Expr, ...]]] = set()
        self.waiting: set[tuple[str, tuple[Expr, ...]]] = set()
        self.count = 0

    def note(self, node: tree.Node, generation: int = 0, if_new: bool = False) -> None:
        for one in occurrences(node):
            before = self.present.get(one, generation)
            self.present[one] = before if if_new else min(generation, before)

    def run(self) -> None:
        for _ in range(_LONGEST_DESCENT):
            before = len(self.present), len(self.page.state.known), len(self.waiting)
            for label, formula in list(self.page.state.known.items()):
                if pattern_of(formula).variables and label not in self.page.passing:
                    self._instantiate(label, pattern_of(formula))
            if before == (len(self.present), len(self.page.state.known), len(self.waiting)):
                return

    def _instantiate(self, label: str, pattern: Pattern) -> None:
        for values, generation in list(self.candidates(pattern)):
            if (label, values) in self.tried or self.count >= _MOST_INSTANCES:
                continue
            names = (name for name, _ in pattern.variables)
            try:
                body = tree.substitute(pattern.body, dict(zip(names, values, strict=True)))
            except CertificateError:  # A random value, for a constant under a mean.
                continue
            own = [one for one in occurrences(body) if not one.is_operator]
            new = [one for one in own if one not in self.present]
            if own and new == own and not any(None in one.arguments for one in own):
                continue
            ascends = any(map(self._is_beyond, new))
            unwinds = self._unwinds(body)
            if self._leads_away(body):
                continue
            if new and not unwinds and generation + ascends >= self.generations:
                continue
            if (
                any(
                    tree.is_general(value) and is_whole(value, self.page.state.integers)
                    for value in values
                )
                and (label, values) not in self.waiting
            ):
                self.waiting.add((label, values))  # Its range may be among the facts of this round.
                continue
            self.tried.add((label, values))
            is_loose = all(one.is_operator for one in pattern.triggers)
            if (
                is_loose
                and isinstance(body, Implication)
                # A light goal must not open more of its own kind without end.
                and not self.page.show(body.premise, LIGHT if self.generations > 1 else EVIDENT)
            ):
                continue
            doubts = len(self.page.doubts)
            found = self.page.use(label, *values, level=LIGHT if self.generations < 2 else DIRECT)
            if ascends:
                del self.page.doubts[doubts:]
            self.count += found is not None
            for formula in (found or {}).values():
                if is_ground(formula):
                    self.note(formula, generation + (self.generations if ascends else not unwinds))

    def _unwinds(self, body: Formula) -> bool:
        """Whether it is an equation for a member that is present."""
        match body:
            case tree.Relation("==", tree.Unknown(indices=indices) as member) if indices:
                return self.present.get(occurrences(member)[0], self.generations) < self.generations
        return False

    def _leads_away(self, body: Formula) -> bool:
        """In a step from m to m + 1, the equation for the member at m leads away from what is
        known. Under a sum, that of a fixed point would be opened for ever.
        """
        match body:
            case tree.Relation("==", tree.Unknown(name, _, indices), right):
                is_recurrence = name in tree.free_names(right)
                marks = (("so far", canonical.canonical(index)) for index in indices)
                is_implicit = is_recurrence and self.page.is_marked("under a sum")
                if is_implicit and not any(
                    _offset(a, b)
                    for a, b in combinations(occurrences(body), 2)
                    if a.head == b.head == name
                ):
                    return True
                return is_recurrence and any(map(self.page.is_marked, marks))
        return False

    def _is_beyond(self, new: Occurrence) -> bool:
        """Whether it is a later member of its family than any that is present."""
        steps = [
            _offset(new, old)
            for old in self.present
            if old.head == new.head and "(" not in old.head
        ]
        known = [step for step in steps if step is not None]
        return bool(known) and min(known) > 0

    def candidates(self, pattern: Pattern) -> Iterator[tuple[tuple[Expr, ...], int]]:
        choices: dict[str, dict[Expr, int]] = {name: {} for name, _ in pattern.variables}
        sorts = dict(pattern.variables)
        for trigger in pattern.triggers:
            for ground, generation in self.present.items():
                if ground.head != trigger.head or len(ground.arguments) != len(trigger.arguments):
                    continue
                for name, value in _matched(trigger, ground, frozenset(sorts)):
                    if self._fits(value, sorts[name]):
                        choices[name][value] = min(generation, choices[name].get(value, generation))
        for values in islice(product(*choices.values()), _MOST_FOR_ONE_FACT):
            yield (
                values,
                max(one[value] for one, value in zip(choices.values(), values, strict=True)),
            )

    def _fits(self, value: Expr, sort: Sort) -> bool:
        if sort is Sort.WHOLE:
            return is_whole(value, self.page.state.integers)
        return fits_vector(value) if sort is Sort.VECTOR else not is_vector(value)

    def _is_allowed(self, fact: Quantifier, value: Expr) -> bool:
        """A guess must meet the fact's condition, but for a margin, which may go either way."""
        match fact.body:
            case Implication(premise, tree.Relation(_, left, right)) if fact.sort is Sort.REAL:
                is_margin = shapes.line(left - right, fact.variable) is not None
                wanted = tree.substitute(premise, {fact.variable: value})
                return is_margin or self.page.show(wanted, LIGHT)
        return True

    def guess(self) -> None:
        """A fact that nothing has set off is tried at its ends, or at the goal's names."""
        used = {label for label, _ in self.tried} | self.page.passing
        for label, formula in list(self.page.state.known.items()):
            if not (isinstance(formula, Quantifier) and formula.kind == "all"):
                continue
            if label not in used or (formula.sort is Sort.REAL and label not in self.page.passing):
                for values in islice(_plain_values(formula, self.page), 5):
                    if not self._is_allowed(formula, values[0]):
                        continue
                    for own, found in (self.page.use(label, *values, level=LIGHT) or {}).items():
                        self.note(found, self.generations)
                        if isinstance(found, Implication) and self.page.show(found.premise, LIGHT):
                            self.page.use(own)


def _plain_values(formula: Formula, page: Page) -> Iterable[tuple[Expr, ...]]:
    while isinstance(formula, Implication) and _leads_to_all(formula):
        formula = formula.conclusion
    if not (isinstance(formula, Quantifier) and formula.kind == "all"):
        return [()]
    is_small = isinstance(formula.body, tree.Event) and (
        len(pattern_of(formula).triggers) == 1 or tree.is_elementary(page.state.goal)
    )
    is_small = is_small and bool(
        tree.free_names(formula.body)
        & tree.free_names(page.state.goal) - logic.unknowns(formula).keys() - {formula.variable}
    )
    values = [formula.lower] * (is_small and not shapes.infinity_sign(formula.lower))
    if formula.sort is Sort.REAL and all(one.is_operator for one in pattern_of(formula).triggers):
        values += real_values(formula, page.state.goal)
    is_of_a_sum = any(None in one.arguments for one in pattern_of(formula).triggers)
    if is_of_a_sum or not pattern_of(formula).triggers:
        is_whole_only = formula.sort is Sort.WHOLE
        if formula.sort is Sort.VECTOR:
            norms = (one for one in closed_parts(page.state.goal) if isinstance(one, tree.Norm))
            values += [one.operand for one in norms if isinstance(one.operand, tree.Binary)]
        parts = tree.walk(page.state.goal)
        named = (
            one for one in parts if one == tree.variable(getattr(one, "name", ""), formula.sort)
        )
        values += [
            one
            for one in dict.fromkeys(named)
            if tree.free_names(one) <= tree.free_names(page.state.goal)
            and (not is_whole_only or tree.free_names(one) <= page.state.integers)
        ]
    return (
        (value, *rest)
        for value in values
        for rest in _plain_values(tree.substitute(formula.body, {formula.variable: value}), page)
    )


def _offset(new: Occurrence, old: Occurrence) -> int | None:
    total = 0
    for mine, theirs in zip(new.arguments, old.arguments, strict=False):
        if mine is not None and theirs is not None:
            if (step := canonical.constant(polynomial(mine - theirs))) is None:
                return None
            total += int(step)
    return total


@lru_cache(maxsize=1 << 15)
def _matched(
    trigger: Occurrence, ground: Occurrence, variables: frozenset[str]
) -> tuple[tuple[str, Expr], ...]:
    found = []
    for mine, theirs in zip(trigger.arguments, ground.arguments, strict=True):
        if mine is None or theirs is None:
            continue
        names = tree.free_names(mine) & variables
        if not names and mine != theirs and trigger.head != " sum":
            return ()
        if len(names) == 1 and (value := _solved(mine, theirs, min(names))) is not None:
            found.append((min(names), value))
    return tuple(found)


def _solved(pattern: Expr, ground: Expr, name: str) -> Expr | None:
    """The value of the variable at which the two are equal, if the pattern is a line in it."""
    value = polynomial(pattern)
    varying = [m for m in value if any(name in tree.free_names(atom) for atom, _ in m)]
    if len(varying) != 1:
        return None
    others = tuple(pair for pair in varying[0] if name not in tree.free_names(pair[0]))
    own = [pair for pair in varying[0] if pair not in others]
    if len(own) != 1 or own[0][1] != 1 or getattr(own[0][0], "name", None) != name:
        return None
    if any(is_vector(atom) for atom, _ in others):
        return None
    rest = canonical.written({m: size for m, size in value.items() if m not in varying})
    quotient = (ground - rest) / canonical.written({others: value[varying[0]]})
    return (
        canonical.written(cancelled(polynomial(quotient)))
        if others
        else canonical.canonical(quotient)
    )
