"""The random variables that a clause or a term speaks of, with the conditions on their indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verify.kernel.reading import CertificateError
from verify.kernel.theorem import FORMAT, check_assertion
from verify.terms import chance, logic, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Formula, Name, Node

_FALSE = tree.Relation("<", tree.ONE, tree.ZERO)


class Place(NamedTuple):
    """Any values of the whole variables in `running` that meet `facts`."""

    running: tuple[Name, ...] = ()
    facts: tuple[Formula, ...] = ()

    def where(self, facts: Iterable[Formula]) -> Place:
        """What depends on chance is left out, and so may be true or false."""
        known = (fact for fact in facts if not chance.has_chance(fact))
        return Place(self.running, (*self.facts, *known))

    def meeting(self, one: tree.Random, place: Place, other: tree.Random) -> Place:
        """Where `one` is the same member as `other` is at that other place."""
        both = Place(self.running + place.running, self.facts + place.facts)
        return both.where(equal(one.indices, other.indices))


class Clash(NamedTuple):
    absence: Assertion
    complaint: str


class Reader:
    """Each reading of a clause gives its bound variables names that no other has."""

    def __init__(self, assertion: Assertion) -> None:
        self.hypotheses, self._integers = assertion.hypotheses, assertion.integers
        self.laws = [one for one in self.hypotheses if any(chance.laws_stated(one))]
        self._taken = set(assertion.variables)

    def absence(self, place: Place) -> Assertion:
        """That the hypotheses allow no such place."""
        whole = self._integers.union(name.name for name in place.running)
        return Assertion(_FALSE, place.where(self.hypotheses).facts, whole)

    def law(self, clause: Formula) -> tuple[tree.Distributed, Place]:
        [(stated, place)] = self.parts(clause, Place())
        assert isinstance(stated, tree.Distributed)
        return stated, place

    def parts(self, clause: Node, place: Place) -> Iterator[tuple[Node, Place]]:
        """All that a clause asserts, under `for`, `and` and `implies`."""
        match clause:
            case tree.Quantifier("all") if chance.is_countable(clause):
                yield from self.parts(*self._inside(clause, place))
            case tree.Implication(premise, conclusion):
                yield from self.parts(conclusion, place.where([premise]))
            case tree.Connective("and") | tree.Surely():
                for part in tree.children(clause):
                    yield from self.parts(part, place)
            case _:
                yield clause, place

    def read_by(self, node: Node, place: Place) -> Iterator[tuple[tree.Random, Place]]:
        """The random variables of which it is a function."""
        if isinstance(node, tree.Random):
            yield node, place
        inner: list[tuple[Node, Place]]
        match node:
            case tree.Expectation(given=given):
                inner = [(given, place)]
            case tree.Information():
                inner = []
            case tree.Conditional(condition, then, otherwise):
                inner = [
                    (condition, place),
                    (then, place.where([condition])),
                    (otherwise, place.where([logic.negated(condition)])),
                ]
            case _ if isinstance(node, tree.Binding):
                inner = [self._inside(node, place), *((n, place) for n in tree.children(node)[1:])]
            case _:
                inner = [(child, place) for child in tree.children(node)]
        for one in inner:
            yield from self.read_by(*one)

    def _inside(self, binder: tree.Binding, place: Place) -> tuple[Node, Place]:
        self._taken.add(name := tree.fresh(binder.variable, self._taken))
        sort = binder.sort if isinstance(binder, tree.Quantifier) else tree.Sort.WHOLE
        body = tree.substitute(binder.body, {binder.variable: tree.variable(name, sort)})
        if isinstance(binder, tree.Derivative | tree.Limit):
            return body, place
        if sort is not tree.Sort.WHOLE or getattr(binder, "kind", "") == "integral":
            return body, place
        ends = logic.within(Name(name), binder.lower, binder.upper)
        return body, Place((*place.running, Name(name)), place.facts).where(ends)


def is_evident(assertion: Assertion) -> bool:
    """Whether the kernel sees it without a search."""
    return is_proved(assertion, {"format": FORMAT, "steps": [{"rule": "evident"}]})


def is_proved(assertion: Assertion, certificate: object) -> bool:
    try:
        check_assertion(assertion, certificate)
    except CertificateError:
        return False
    return True


def subject(clause: Formula) -> tree.Random:
    """What a clause states the law of, as it is written."""
    return next(chance.laws_stated(clause)).variable


def equal(first: Sequence[tree.Expr], second: Sequence[tree.Expr]) -> list[Formula]:
    return [tree.Relation("==", *pair) for pair in zip(first, second, strict=True)]


def later(first: Place, second: Place) -> Iterator[list[Formula]]:
    """The ways in which `second` comes after `first` in one clause. The first `for` is slowest."""
    for count, pair in enumerate(zip(first.running, second.running, strict=True)):
        yield [*equal(first.running[:count], second.running[:count]), tree.Relation("<", *pair)]
