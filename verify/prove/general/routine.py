"""Which steps of a checked proof a reader takes for granted. No verdict rests on this."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verify.kernel.general.definedness import conditions, demands
from verify.kernel.general.states import Deduction
from verify.prove.general.vectors import cauchy_schwarz, norms
from verify.prove.legibility import tidy
from verify.terms import chance, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Binary, Call, Formula, Relation

DEFINED, MEASURE, SIGN = "that terms are defined", "integrability or measurability", "plain signs"
RANGE, RESTATED, NORMS = "ranges", "facts that are only restated", "basic facts on norms"
KINDS = (DEFINED, MEASURE, SIGN, RANGE, RESTATED, NORMS)
OPENINGS = ("fix", "assume", "surely")
_OF_SIGNS = ("nonnegative terms", "nonnegative mean")
_OF_LOGIC = (*OPENINGS, "split", "evident", "scalar", "have")


@dataclass
class Move:
    """A step, with the proofs of the goals that it opens."""

    deduction: Deduction
    branches: list[list[Move]] = field(default_factory=list)

    @property
    def rule(self) -> str:
        return str(self.deduction.data["rule"])


def nested(deductions: Sequence[Deduction]) -> list[Move]:
    proofs: list[list[Move]] = [[]]
    for one in deductions:
        if one.role:
            del proofs[one.depth :]
            proofs[-1][-1].branches.append([])
            proofs.append(proofs[-1][-1].branches[-1])
        proofs[one.depth].append(Move(one))
        del proofs[one.depth + 1 :]
    return proofs[0]


def learnt(one: Deduction) -> list[Formula]:
    label, known = one.data.get("as", ""), (one.after or one.before).known
    if label in known:
        return [known[label]]
    parts = [part for name, part in known.items() if name.partition(".")[0] == label]
    return [part for part in parts if not isinstance(part, tree.Integrable)] or parts


def cores(formula: Formula) -> Iterator[Formula]:
    """What it concludes, under its quantifiers and premises."""
    match formula:
        case tree.Quantifier("all", inner) | tree.Surely(inner) | tree.Implication(_, inner):
            yield from cores(inner)
        case tree.Connective("and", parts):
            for part in parts:
                yield from cores(part)
        case _:
            yield formula


def is_a_count(formula: Formula) -> bool:
    match formula:
        case Relation("==", Call("max", (tree.ZERO, count)), value):
            return count == value
    return False


def _steps(proof: Sequence[Move]) -> Iterator[Deduction]:
    for move in proof:
        yield move.deduction
        for branch in move.branches:
            yield from _steps(branch)


class Routine:
    """Its methods give the kind of routine condition that a step is, or None if it is told."""

    def __init__(self, whole: Assertion) -> None:
        self.conditions = {*conditions(whole.formula), *demands(whole)}
        self._claimed = set(cores(whole.formula))
        self._signed: set[str] = set()  # The names that a hypothesis says are not negative.
        bounds = [
            one if "<" in one.operator else Relation(">=", one.right, one.left)
            for hypothesis in whole.hypotheses
            for one in cores(hypothesis)
            if isinstance(one, Relation) and one.operator not in ("==", "!=")
        ]
        for one in bounds * 2:
            if isinstance(one.right, tree.Name | tree.Unknown) and self._is_signed(one.left):
                self._signed.add(one.right.name)
        # Where the statement is itself such a condition, these steps are its argument.
        self._is_modest = any(map(self.by_shape, self._claimed))

    def of_proof(self, proof: Sequence[Move]) -> str | None:
        goal = proof[0].deduction.before.goal
        if goal in self.conditions:
            return DEFINED
        if goal in cauchy_schwarz.LEMMAS or (
            proof[0].deduction.role == "claim" and norms.is_routine(goal)
        ):
            return NORMS
        parts = list(cores(goal))
        if not self._claimed.isdisjoint(parts):
            return None
        if all(isinstance(part, tree.Integrable | tree.Determined) for part in parts):
            return MEASURE
        if is_a_count(goal):
            return RANGE
        steps = list(_steps(proof))
        uses = [one for one in steps if one.data["rule"] == "use"]
        if self._is_modest or any("lemma" in one.data or "library" in one.data for one in uses):
            return None
        kinds = list(map(self.by_shape, parts))
        if all(kinds):
            return kinds[-1]
        if all(one.data["rule"] in _OF_LOGIC or "known" in one.data for one in steps):
            known = {part for one in uses for part in learnt(one)}
            is_restated = all(
                kind or part in known for kind, part in zip(kinds, parts, strict=True)
            )
            return RESTATED if is_restated and all(map(_is_at_names, uses)) else None
        return None

    def of_use(self, one: Deduction) -> str | None:
        if one.data.get("fact") == "square of a vector":
            return NORMS
        if self._is_modest or not ("known" in one.data or one.data.get("fact") in _OF_SIGNS):
            return None
        kinds = [self.by_shape(part) for fact in learnt(one) for part in cores(fact)]
        return kinds[-1] if kinds and all(kinds) else None

    def by_shape(self, formula: Formula) -> str | None:
        match tidy(formula) if isinstance(formula, Relation) else formula:
            case tree.Defined():
                return DEFINED
            case tree.Integrable():
                return MEASURE
            case tree.Connective(
                "or", (Relation("!=", _, tree.ZERO), Relation(">=", _, tree.ZERO))
            ):
                return DEFINED  # A power of 0, and next one of a negative number.
            case tree.Connective(
                "or", (Relation(">=", _, tree.ZERO), Relation("==", Call("floor")))
            ):
                return DEFINED
            case Relation("==", Call("floor", (inner,)), tree.Name() | tree.Unknown() as value):
                return RANGE if inner == value else None
            case Relation(">" | ">=" | "!=", term, tree.ZERO) | Relation(
                "<" | "<=", tree.ZERO, term
            ):
                return SIGN if self._is_signed(term) else None
            case Relation(">=", tree.ONE, term) | Relation("<=", term, tree.ONE):
                return RANGE if _is_a_chance(term) else None
        return None

    def _is_signed(self, term: tree.Expr) -> bool:
        """Whether one sees at a glance that it is not negative."""
        match term:
            case tree.Number(value):
                return value >= 0
            case tree.Name(name) | tree.Unknown(name):
                return name in self._signed
            case Call("sqrt" | "exp"):
                return True
            # To think of the square of a difference is often the whole argument.
            case tree.Norm(inner) | Call("abs", (inner,)):
                return not isinstance(inner, Binary)
            case Binary("^", inner, tree.Number(power)) if power % 2 == 0:
                return isinstance(inner, tree.Name | tree.Unknown) or self._is_signed(inner)
            case Binary("-", tree.ONE, taken):
                return _is_a_chance(taken)
            case Binary("+" | "*" | "/", left, right) | tree.Conditional(_, left, right):
                return self._is_signed(left) and self._is_signed(right)
            case Binary("^", inner) | tree.Accumulation("sum", inner) | tree.Expectation(inner):
                return self._is_signed(inner)
        return False


def _is_a_chance(term: tree.Expr) -> bool:
    return chance.is_indicator(term.operand if isinstance(term, tree.Expectation) else term)


def _is_at_names(use: Deduction) -> bool:
    """Whether it takes a known fact at variables, and not at points that had to be chosen."""
    chosen = (one for one in use.data.get("with", []) if one and one != [{"rule": "evident"}])
    return "known" in use.data and all(isinstance(one, str) and " " not in one for one in chosen)
