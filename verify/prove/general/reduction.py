"""From what a page knows to a problem about numbers, and its proof."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from verify.kernel.general import canonical, leaves
from verify.kernel.general.canonical import Polynomial, polynomial
from verify.kernel.general.definedness import conditions
from verify.kernel.general.leaves import Rewrites, as_relation, is_open
from verify.kernel.general.sorting import is_whole
from verify.kernel.reading import CertificateError
from verify.kernel.solver import SIGNS
from verify.prove import elementary
from verify.prove.general.chaining import by_chain
from verify.prove.general.occurrences import atoms, closed_parts
from verify.prove.general.pages import Data, Page, Proof, Verbatim, closing
from verify.prove.general.sampling import seems_false
from verify.terms import shapes, tree
from verify.terms.sequent import Domain, Sequent
from verify.terms.sorts import is_vector
from verify.terms.tree import Expr, Formula, Name, Relation

_MOST_VARIABLES = 44
_MOST_TO_TRY_WHOLE = 16


def choose_rewrites(page: Page) -> tuple[Rewrites, list[str]]:
    """Each equation that can be solved for a term, with its label."""
    equations = {
        label: one
        for label, one in page.state.known.items()
        if isinstance(one, Relation) and one.operator == "=="
    }
    key = ("rewrites", *equations)
    if key not in page.prover.memory:
        rewrites: Rewrites = ()
        labels = []
        for label in sorted(equations, key=lambda one: _turn(equations[one])):
            with suppress(CertificateError):
                if (atom := _subject(equations[label], rewrites, page)) is not None:
                    rewrites += (leaves.solved(equations[label], atom, rewrites),)
                    labels.append(label)
        page.prover.memory[key] = rewrites, labels
    return page.prover.memory[key]  # type: ignore[no-any-return]


def _turn(equation: Relation) -> int:
    """An equation for an index or a member comes early, as it changes the terms of others."""
    if tree.is_elementary(equation):
        return 0
    return (
        1
        if is_vector(shapes.difference(equation))
        else 2
        if isinstance(equation.left, tree.Unknown)
        else 3
    )


def _subject(equation: Relation, before: Rewrites, page: Page) -> Expr | None:
    value = leaves.in_normal_form(shapes.difference(equation), before)
    left = leaves.in_normal_form(equation.left, before)
    alone = [m[0][0] for m in value if len(m) == 1 and m[0][1] == 1]
    integers, of_vectors = page.state.integers, is_vector(shapes.difference(equation))

    def can_go(atom: Expr) -> bool:
        rest = canonical.written({m: size for m, size in value.items() if m != ((atom, 1),)})
        if atom in closed_parts(rest) or (of_vectors and not is_vector(atom)):
            return False
        if isinstance(atom, Name) and atom.name in integers:
            return abs(value[((atom, 1),)]) == 1 and is_whole(rest, integers)
        is_named = isinstance(atom, Name) and not conditions(rest)
        # Other arithmetic is kept as it is written, where a rewrite would miss it.
        is_count = isinstance(atom, tree.Call) and atom.function == "max" and atom == equation.left
        is_power = (
            isinstance(atom, tree.Binary) and atom.operator == "^" and left == {((atom, 1),): 1}
        )
        return (
            is_named
            or is_count
            or (is_power and bool(tree.free_names(tree.children(atom)[1])))
            or not leaves.is_arithmetic(atom)
        )

    def wish(atom: Expr) -> tuple[bool, bool]:
        names_a_sum = isinstance(atom, Name) and any(
            isinstance(a, tree.Accumulation) for a in alone
        )
        return not (names_a_sum and len(value) == 2), ((atom, 1),) not in left

    return min(filter(can_go, alone), key=wish, default=None)


@dataclass(frozen=True)
class Reduction:
    """The goal and the open facts of a page, rewritten by its equations."""

    page: Page
    rewrites: Rewrites
    equations: list[str]
    goal: Relation
    facts: dict[str, Relation]
    of_reals: bool = False  # Forget which variables are whole.

    @cached_property
    def names(self) -> dict[Expr, Expr]:
        """A variable for each atom. No text can hold these names."""
        found = (atom for one in (self.goal, *self.facts.values()) for atom in atoms(one))
        return {atom: Name(f"§{k}") for k, atom in enumerate(dict.fromkeys(found), start=1)}

    @cached_property
    def integers(self) -> frozenset[str]:
        known = frozenset() if self.of_reals else self.page.state.integers
        whole = (
            name for atom, name in self.names.items() if is_whole(atom, known) and not self.of_reals
        )
        return known.union(*map(tree.free_names, whole))

    def keeping(self, labels: Iterable[str]) -> Reduction:
        return replace(self, facts={label: self.facts[label] for label in labels})

    def domain(self) -> Domain:
        """The facts in variables, but for those that may be undefined."""
        facts = [leaves.abstracted(fact, self.names) for fact in self.facts.values()]
        defined = leaves.defined_facts(facts, self.integers)
        return Domain(tuple(defined), self.integers)

    def data(self, rule: str, *also: tree.Node) -> tuple[Data, list[str]]:
        """The start of a step that reads these facts, and the labels that it rests on.

        Only the equations that change the goal, a fact or one of `also` are listed.
        """
        known, needed = self.page.state.known, set[int]()
        nodes = [self.page.state.goal, *(known[label] for label in self.facts), *also]
        pending = [(node, len(self.rewrites)) for node in nodes]
        while pending:
            node, count = pending.pop()
            node = _as_number(node)
            for place in range(count):
                changed = leaves.rewritten(node, self.rewrites[place : place + 1])
                if changed != leaves.tidied(node) and place not in needed:
                    needed.add(place)
                    pending.append((known[self.equations[place]], place))
                node = changed
        rewrite = [[self.equations[place], self.rewrites[place][0]] for place in sorted(needed)]
        names = {min(tree.free_names(name)): atom for atom, name in self.names.items()}
        data: Data = {"rule": rule, "rewrite": rewrite, "atoms": names, "facts": list(self.facts)}
        data |= {"reals": self.of_reals}
        labels = [*self.facts, *(self.equations[place] for place in needed)]
        return {key: value for key, value in data.items() if value}, labels


def _as_number(node: tree.Node) -> tree.Node:
    """An equation of vectors as their difference, in which nothing can cancel unseen."""
    if isinstance(node, Relation) and is_vector(shapes.difference(node)):
        return tree.Dot(shapes.difference(node), shapes.difference(node))
    return node


def reduced(page: Page) -> Reduction:
    rewrites, equations = choose_rewrites(page)
    facts: dict[str, Relation] = {}
    seen = set[Formula]()
    for label, formula in page.state.known.items():
        is_spent = isinstance(formula, tree.Implication) and page.find(formula.conclusion)
        if (
            is_open(formula)
            and label not in equations
            and not (is_spent or is_about_a_power(formula))
        ):
            with suppress(CertificateError):
                fact = as_relation(formula, rewrites)
                if (form := canonical.canonical_formula(fact)) not in seen and not _is_true(fact):
                    seen.add(form)
                    facts[label] = fact
    goal = as_relation(page.state.goal, rewrites)
    return Reduction(page, rewrites, equations, goal, _without_weaker_bounds(facts))


def _without_weaker_bounds(facts: dict[str, Relation]) -> dict[str, Relation]:
    """Of the facts that compare one variable with a number, those that no other implies."""
    bounds: dict[str, tuple[Expr, tree.Comparison, Fraction]] = {}
    for label, fact in facts.items():
        form = canonical.canonical_formula(fact)
        assert isinstance(form, Relation)
        value = polynomial(form.left)
        match [m for m in value if m]:
            case [((atom, 1),)] if _variables(fact) == {atom} and (
                atom == fact.left or not conditions(fact)
            ):
                bounds[label] = atom, form.operator, -value.get((), Fraction(0))

    def implies(first: str, second: str) -> bool:
        (atom, sign, end), (other, wanted, at) = bounds[first], bounds[second]
        side = (end > at) - (end < at)
        signs = {one or side for one in SIGNS[sign]}
        return (
            first != second
            and atom == other
            and -side not in SIGNS[sign] - {0}
            and signs <= SIGNS[wanted]
        )

    return {
        label: fact
        for label, fact in facts.items()
        if label not in bounds or not any(implies(other, label) for other in bounds)
    }


def is_about_a_power(formula: Formula) -> bool:
    """Whether it only says that a power is defined, which the rules for numbers see anew."""
    match formula:
        case tree.Connective("or", (Relation("!=", _, tree.ZERO), Relation(">=", _, tree.ZERO))):
            return True
        case tree.Connective("or", (Relation(">="), Relation("==", tree.Call("floor")))):
            return True
    return False


def _is_true(fact: Relation) -> bool:
    value = canonical.constant(polynomial(shapes.difference(fact)))
    return value is not None and (value > 0) - (value < 0) in SIGNS[fact.operator]


def relevant(problem: Reduction) -> Reduction:
    """The facts that shared variables link to the goal, the nearest first, without loose ends."""
    variables = {label: _variables(fact) for label, fact in problem.facts.items()}
    wanted, labels = _variables(problem.goal), list(problem.facts)
    while loose := _loose_ends(problem, labels, wanted):
        labels = [label for label in labels if label not in loose]
    reached, kept = set(wanted), list[str]()
    while True:
        linked = [
            one
            for one in labels
            if one not in kept and (variables[one] & reached or not wanted or not variables[one])
        ]
        linked = [one for one in linked if len(reached | variables[one]) <= _MOST_VARIABLES]
        if not linked:
            return problem.keeping(kept)
        nearest = min(len(variables[label] - reached) for label in linked)
        for label in linked:
            if len(variables[label] - reached) <= nearest:
                kept.append(label)
                if nearest:
                    break
        reached = reached.union(*(variables[label] for label in kept))


def _variables(node: tree.Node) -> set[Expr]:
    if isinstance(node, Name):
        return {node}
    if isinstance(node, tree.Formula) or leaves.is_arithmetic(node):
        return set[Expr]().union(*map(_variables, tree.children(node)))
    return set(atoms(node))


def _loose_ends(problem: Reduction, labels: list[str], wanted: set[Expr]) -> set[str]:
    """The facts that some variable, which the goal lacks, can meet all by itself."""
    ways: dict[Expr, set[int]] = {}
    where: dict[Expr, set[str]] = {}
    for label in labels:
        fact = problem.facts[label]
        value = polynomial(shapes.difference(fact))
        for variable in _variables(fact) - wanted:
            ways.setdefault(variable, set()).update(_directions(value, fact.operator, variable))
            where.setdefault(variable, set()).add(label)
    return {
        label
        for variable, found in ways.items()
        if len(found - {0}) == 1 or (0 in found and len(found) == 1 == len(where[variable]))
        for label in where[variable]
        if 0 not in found or len(where[variable]) == 1
    }


def _directions(value: Polynomial, operator: tree.Comparison, variable: Expr) -> set[int]:
    """The ways in which it may move to meet the fact. 0 stands for an equation, or a `!=`."""
    own = [m for m in value if any(variable in _variables(atom) for atom, _ in m)]
    if own != [((variable, 1),)]:
        return {1, -1}
    if operator in ("==", "!="):
        return {0}
    return {1 if (value[own[0]] > 0) == (operator in (">", ">=")) else -1}


def is_plausible(problem: Reduction) -> bool:
    """Whether samples show no counterexample."""
    return bool(_worth_trying(problem))


def _worth_trying(problem: Reduction) -> list[tuple[tuple[str, ...], bool]]:
    memory = problem.page.prover.memory
    key = ("needed", problem.goal, *problem.facts.items(), problem.integers)
    if key not in memory:
        memory[key] = [] if _seems_false(problem) else _selections(problem)
    return memory[key]  # type: ignore[no-any-return]


def by_numbers(problem: Reduction, steps: int) -> Proof | None:
    """First with the facts that samples show to be needed: that is quicker, and reads better."""
    for number, (labels, of_reals) in enumerate(_worth_trying(problem)):
        fewer = replace(problem, of_reals=of_reals).keeping(labels)
        if (found := _certificate(fewer, steps // 16 if number else steps)) is not None:
            data, uses = fewer.data("scalar")
            return closing(data | {"then": Verbatim(found)}, uses=uses)
    return None


def _selections(problem: Reduction) -> list[tuple[tuple[str, ...], bool]]:
    """The facts to try, and whether over the reals, where z3 is far quicker."""
    nodes = (part for one in (problem.goal, *problem.facts.values()) for part in tree.walk(one))
    has_wholes = any(isinstance(part, Name) and part.name in problem.integers for part in nodes)
    relaxed = replace(problem, of_reals=True)
    of_reals = has_wholes and not _seems_false(relaxed, or_undefined=True)
    needed = _needed(relaxed if of_reals else problem)
    is_small = len(problem.facts) <= _MOST_TO_TRY_WHOLE
    return list(
        dict.fromkeys([(needed, of_reals), (tuple(problem.facts), of_reals)][: 1 + is_small])
    )


def _seems_false(problem: Reduction, or_undefined: bool = False) -> bool:
    problem.page.prover.spend(0.3)
    facts = tuple(leaves.abstracted(one, problem.names) for one in problem.facts.values())
    goal = leaves.abstracted(problem.goal, problem.names)
    return seems_false(Sequent(goal, Domain(facts, problem.integers)), or_undefined)


def _needed(problem: Reduction) -> tuple[str, ...]:
    """With every bound on a single variable that stays, and all that says a term is defined."""
    variables = {label: _variables(fact) for label, fact in problem.facts.items()}

    def completed(labels: list[str]) -> Reduction:
        used = _variables(problem.goal).union(*(variables[label] for label in labels))
        cheap = (label for label, own in variables.items() if own <= used and is_cheap(label))
        chosen = {*labels, *cheap}
        return problem.keeping(label for label in problem.facts if label in chosen)

    def is_cheap(label: str) -> bool:
        fact = problem.facts[label]
        # Samples need no identity, such as that of two powers, but a proof may.
        return len(variables[label]) == 1 or (fact.operator in ("!=", "==") and not atoms(fact))

    kept, pending = list[str](), [label for label in problem.facts if not is_cheap(label)]
    size = len(pending)
    while pending:
        if not _seems_false(completed(kept + pending[:-size]), or_undefined=True):
            pending = pending[:-size]
        elif size == 1:
            kept.append(pending.pop())
        size = max(1, min(size // 2, len(pending)))
    return tuple(completed(kept).facts)


def _certificate(problem: Reduction, steps: int) -> dict[str, Any] | None:
    prover = problem.page.prover
    key = (problem.goal, *problem.facts.values(), problem.integers)
    found, spent = prover.memory.get(key, (None, -1))
    if found is None and spent < steps:
        with suppress(CertificateError):
            sequent = Sequent(leaves.abstracted(problem.goal, problem.names), problem.domain())
            found = by_chain(sequent, steps) if is_transcendental(sequent.relation) else None
            found = found or (elementary.find_certificate(sequent, steps) or {}).get("proof")
        prover.memory[key] = found, steps
        prover.spend(1 if found else 2 + len(problem.facts) / 2 + steps / 10)
    return found  # type: ignore[no-any-return]


def is_transcendental(goal: Formula) -> bool:
    return any(
        isinstance(part, tree.Call) and part.function in ("exp", "log") for part in tree.walk(goal)
    )
