"""A proof by the rule `polynomial` in words: the polynomials whose coefficients end it.

The certificate's steps are followed again for the reader, and no verdict rests on this.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from verify.claims.evidence import Step
from verify.claims.extent import counted
from verify.kernel import reading
from verify.kernel.functions import refining
from verify.kernel.goals import Inference, Move
from verify.kernel.polynomial import system_of
from verify.kernel.solver import ANY, SIGNS
from verify.kernel.systems import Fact, Polynomial, System, by_powers, follow
from verify.language.printing import to_text
from verify.prove.legibility import tidy
from verify.terms import shapes, tree
from verify.terms.tree import ZERO, Expr, Relation

_MOST_TERMS, _LONGEST, _MOST_CASES, _MOST_LINES = 12, 200, 4, 12
_LETTERS = "uvwpqrstabcd"
_OPERATORS = {signs: operator for operator, signs in SIGNS.items()}
_MEANS = {
    "homogenise": "homogenise", "reduce": "use the equations", "shift": "substitute differences",
    "part": "remove roots", "cubes": "remove roots", "combine": "add squares and hypotheses",
}  # fmt: skip
# After these, a reader can still redo the work from the lines that are shown.
_BY_HAND = ("shift", "combine", "absurd")


def by_coefficients(one: Inference) -> tuple[str, list[Step]]:
    """A reason, and the lines that bear it out."""
    names = [step[0] for step in one.data["steps"]]
    means = ", ".join(["clear denominators", *dict.fromkeys(filter(None, map(_MEANS.get, names)))])
    count = names.count("absurd")
    where = f"in each of {count} cases, " if count > 1 else ""
    reason = f"suppose not, and {means}; then {where}the signs of the coefficients contradict that"

    def start(units: dict[str, Fraction]) -> System:
        return system_of(Move(one.goal, one.data, units))

    with suppress(Exception):  # A proof stands even if its reasons cannot be set out.
        system, steps = refining(start), one.data["steps"]
        teller = _Teller(one, [reading.expression(text) for text in one.data["unknowns"]])
        teller.say("Cleared of denominators, the opposite says that", system.facts[0])
        teller.recall(one.data["given"])
        opening = len(teller.lines)
        is_short = len(steps) <= _MOST_LINES and set(names) <= set(_BY_HAND)
        if not (is_short and teller.by_hand(system, steps)):
            del teller.lines[opening:]
            teller.in_outline(system, steps)
        return reason, teller.lines
    return reason, []


@dataclass
class _Teller:
    """`unknowns` are what the system's variables stand for."""

    inference: Inference
    unknowns: list[Expr]
    lines: list[Step] = field(default_factory=list)

    def add(self, text: str, node: tree.Node | None = None) -> bool:
        """Returns whether the formula is short."""
        formula = to_text(tidy(node)) if node else None
        self.lines.append(Step(text, formula, self.inference.depth + 1))
        return len(formula or "") <= _LONGEST

    def say(self, text: str, fact: Fact) -> bool:
        """Returns whether it was short enough to write out."""
        operator = _OPERATORS[fact.signs]
        if len(fact.polynomial) <= _MOST_TERMS:
            if self.add(text, Relation(operator, self.factored(fact.polynomial), ZERO)):
                return True
            self.lines.pop()
        self.add(f"{text} p {operator} 0, for a polynomial p {_size(fact.polynomial)}.")
        return False

    def recall(self, given: list[Any]) -> None:
        known = shapes.joined("and", list(map(reading.relation, given))) if given else None
        if known and not self.add("It is known that", known):
            self.lines.pop()

    def factored(self, polynomial: Polynomial) -> Expr:
        size, factors = polynomial.factor()
        if len(factors) < 2 or len({int(one) > 0 for one in polynomial.coeffs()}) == 1:
            return self.term(polynomial)
        powers = sorted((self.term(one) ** int(k) for one, k in factors), key=to_text, reverse=True)
        return shapes.product([tree.number(int(size)), *powers])

    def term(self, polynomial: Polynomial) -> Expr:
        terms = sorted(polynomial.to_dict().items(), key=lambda item: item[1] < 0)
        total: Expr = ZERO
        for powers, size in terms:
            factors = [x ** int(k) for x, k in zip(self.unknowns, powers, strict=True) if k]
            total += shapes.product([tree.number(int(size)), *factors])
        return tidy(total)

    def by_hand(self, system: System, steps: list[Any]) -> bool:
        """Every step of a proof with one case. Returns whether all of it is short."""
        goal = self.inference.goal
        taken = tree.free_names(goal.expression).union(*map(tree.free_names, goal.hypotheses))
        letters = [tree.Name(letter) for letter in _LETTERS if letter not in taken]
        for step in steps[:-1]:
            if step[0] == "shift" and letters:
                fact, x = system.fact(step[1]), system.unknown(step[2])
                slope = by_powers(fact.polynomial, x)[1]
                value = self.term(fact.polynomial) / self.term(slope * min(system.signs(slope)))
                old, self.unknowns[step[2]] = self.unknowns[step[2]], letters.pop(0)
                new = to_text(self.unknowns[step[2]])
                sign = f"{new} {_OPERATORS[fact.signs]} 0"
                is_short = self.add(
                    f"In place of {to_text(old)}, use {sign}, where {new} is", value
                )
            else:
                is_short = step[0] == "combine" and self._sum(system, step[1])
            if not is_short:
                return False
            [system] = follow(system, step)
        last, number = system.fact(steps[-1][1]), steps[-1][1]
        is_new = len(steps) > 1 or number
        if is_new and not self.say("It follows that", last):
            return False
        system = System(system.ring, system.facts[:number] + system.facts[number + 1 :])
        if last.signs & system.signs(last.polynomial) or not all(system.known):
            return False
        degrees = zip(self.unknowns, last.polynomial.degrees(), system.known, strict=True)
        known = [Relation(_OPERATORS[s], x, ZERO) for x, k, s in degrees if k > 0 and s != ANY]
        if not known:
            return self.add(f"But {_verdict(system, last)}.")
        return self.add(f"But {_verdict(system, last)}, since", shapes.joined("and", known))

    def _sum(self, system: System, items: list[Any]) -> bool:
        terms = []
        for factor, numbers, root in items:
            parts = [system.read(factor), *(system.fact(k).polynomial for k in numbers)]
            factors = [*map(self.term, parts), self.term(system.read(root)) ** 2]
            terms.append(shapes.product(factors))
        return self.add("No term is negative in the sum", shapes.total(terms))

    def in_outline(self, system: System, steps: list[Any]) -> None:
        """How each case ends."""
        pending, ends = [system], []
        for step in steps:
            if step[0] == "absurd":
                ends.append((pending[-1], pending[-1].fact(step[1])))
            pending += reversed(follow(pending.pop(), step))
        if len(ends) > _MOST_CASES:
            most = max((fact.polynomial for _, fact in ends), key=len)
            self.add(
                "Each case ends with a polynomial whose terms all have the sign that it must not "
                f"have, or vanish. The largest is one {_size(most)}."
            )
            return
        for number, (last, fact) in enumerate(ends, start=1):
            case = f"Case {number} ends" if len(ends) > 1 else "That ends"
            needs = (
                f"{case} with p {_OPERATORS[fact.signs]} 0 in the new unknowns, for a polynomial p"
            )
            self.add(f"{needs} {_size(fact.polynomial)}. But {_verdict(last, fact)}.")


def _size(polynomial: Polynomial) -> str:
    if polynomial.total_degree() <= 0:
        return "that is constant"
    return f"of degree {polynomial.total_degree()} with {counted(len(polynomial), 'term')}"


def _verdict(system: System, fact: Fact) -> str:
    """What the coefficients say against the fact."""
    signs = system.signs(fact.polynomial)
    if not fact.polynomial:
        return "all its terms have cancelled"
    side = "positive" if 1 in signs else "negative"
    return f"every coefficient is {side}, which makes it {side}{' or 0' * (0 in signs)}"
