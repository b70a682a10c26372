"""Induction on a whole number of the goal, with the goal itself as the invariant."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import cast

from verify.kernel.general import canonical, rules
from verify.kernel.general.canonical import polynomial
from verify.kernel.general.definedness import conditions
from verify.kernel.general.sorting import is_whole
from verify.prove.general import ranges
from verify.prove.general.cancelling import exponents
from verify.prove.general.grounding import is_ground, pattern_of
from verify.prove.general.occurrences import (
    Ranged,
    closed_parts,
    occurrences,
    ranged_atoms,
    replaced,
)
from verify.prove.general.pages import DIRECT, EVIDENT, Page, Proof, closing
from verify.prove.general.reduction import is_about_a_power
from verify.terms import logic, shapes, tree
from verify.terms.tree import ZERO, Expr, Formula, Name, Quantifier, Relation, Sort


def over_range(page: Page, level: int) -> Proof | None:
    """For a goal about all whole numbers of a range."""
    goal = page.state.goal
    if not (isinstance(goal, Quantifier) and goal.sort is Sort.WHOLE):
        return None
    if not _is_promising(page, goal.body, goal.variable):
        return None
    for down in (False, True):
        if shapes.infinity_sign(goal.upper if down else goal.lower) or (down and level < 2):
            continue
        data = {"rule": "induction", **({"down": True} if down else {})}
        proofs = []
        for branch in rules.induction(page.state, data):
            inner = Page(page.prover, branch.state)
            if branch.role == "step":
                index = inner.fix()
                for note in ("step", ("so far", index), ("induction", min(tree.free_names(index)))):
                    inner.mark(note)
            if (proof := inner.finish(level - 1)) is None:
                if branch.role == "step" and not down and page.prover.advised:
                    page.prover.stuck_step = page.prover.stuck_step or branch.state.goal
                break
            proofs.append(proof)
        else:
            page.prover.stuck_step = None
            return page.closed_by(closing(data | {"base": proofs[0], "step": proofs[1]}, *proofs))
    return None


def variables(page: Page) -> list[str]:
    goal = page.state.goal
    names = sorted(tree.free_names(goal) & page.state.integers)
    names = [
        one
        for one in names
        if not page.is_marked(("induction", one)) and _is_promising(page, goal, one)
    ]
    names.sort(key=lambda name: not _indexes_a_recurrence(page, goal, name))
    return sorted(names, key=lambda name: name not in page.prover.advised)


def follows_a_recurrence(page: Page) -> bool:
    return any(_indexes_a_recurrence(page, page.state.goal, name) for name in variables(page))


def comes_first(page: Page) -> bool:
    """Whether an induction is likelier to work than a bound on each term."""
    is_explicit = not logic.unknowns(page.state.goal)
    is_advised = bool(set(page.prover.advised).intersection(variables(page)))
    sums = ranged_atoms(page.state.goal)
    is_running = any(_ends_a_range(term.body, term.variable) for term in sums)
    has_potential = any(_potential(page, name) for name in variables(page))
    is_one_step = _speaks_of_two_steps(page.state.goal)
    is_recurrent = follows_a_recurrence(page) and not is_one_step
    return is_advised or is_explicit or is_running or has_potential or is_recurrent


def _speaks_of_two_steps(goal: Formula) -> bool:
    """A goal that links a member to the next is often the recurrence itself, in other words."""
    members = [one for one in occurrences(goal) if not one.is_operator]
    return any(
        first.head == second.head
        and a
        and b
        and tree.free_names(a)
        and canonical.constant(polynomial(a - b))
        for first, second in permutations(members, 2)
        for a, b in zip(first.arguments, second.arguments, strict=False)
    )


def _is_promising(page: Page, formula: Formula, name: str) -> bool:
    if name in page.prover.advised or _indexes_a_recurrence(page, formula, name):
        return True
    return _ends_a_range(formula, name) and not _fixes_a_total(page, name)


def _fixes_a_total(page: Page, name: str) -> bool:
    """Whether a sum that ends there is given a value, which a shorter one would not have."""
    for fact in page.state.known.values():
        match pattern_of(fact).body:
            case Relation("==", tree.Accumulation() as total, tree.Number()):
                shared = logic.unknowns(total).keys() & logic.unknowns(page.state.goal).keys()
                if _ends_a_range(total, name) and (shared or not is_ground(fact)):
                    return True
    return False


def _ends_a_range(formula: tree.Node, name: str) -> bool:
    for part in tree.walk(formula):
        if isinstance(part, tree.Accumulation | tree.Fold):
            if name in tree.free_names(part.lower + part.upper):
                return True
        elif (
            isinstance(part, tree.Binary)
            and part.operator == "^"
            and name in tree.free_names(part.right)
        ):
            return True
    return False


def _indexes_a_recurrence(page: Page, formula: Formula, name: str) -> bool:
    return any(
        (one.head, place) in recurrences(page)
        for one in occurrences(formula)
        for place, index in enumerate(one.arguments)
        if index and name in tree.free_names(index)
    )


def recurrences(page: Page) -> dict[tuple[str, int], Quantifier]:
    """Each family, with the place of an index, in which a fact links one member to the next."""
    found: dict[tuple[str, int], Quantifier] = {}
    for formula in page.state.known.values():
        seen: dict[tuple[str, int], Expr] = {}
        for trigger in pattern_of(formula).triggers:
            for place, index in enumerate(trigger.arguments):
                before = index and seen.setdefault((trigger.head, place), index)
                is_step = before and index and canonical.constant(polynomial(index - before))
                if is_step and isinstance(formula, Quantifier) and not trigger.is_operator:
                    found.setdefault((trigger.head, place), formula)
    return found


def tried(page: Page) -> Page:
    """A copy on which these inductions are not tried again."""
    other = page.copy()
    for name in variables(page):
        other.mark(("induction", name))
    return other


def on_a_variable(page: Page, level: int) -> Proof | None:
    names = variables(page)[:2] if level > DIRECT else []
    return next(filter(None, (_on_variable(page, name, level) for name in names)), None)


def _on_variable(page: Page, name: str, level: int) -> Proof | None:
    """The hypotheses keep their n, and the goal is shown for each m up to it."""
    if (start := next(_lower_bounds(page, name), None)) is None:
        return None
    options = [(start, stronger) for stronger in _invariants(page, name)]
    is_from_zero = any(
        ZERO in one.arguments
        for fact in page.state.known.values()
        for one in occurrences(fact)
        if not one.is_operator
    )
    is_from_zero = is_from_zero or any(one.lower == ZERO for one in recurrences(page).values())
    if start == tree.ONE and is_from_zero and _indexes_a_recurrence(page, page.state.goal, name):
        options.insert(level < 2, (ZERO, page.state.goal))
    for start, stronger in options:
        defined = [one for one in conditions(stronger) if name in tree.free_names(one)]
        defined = [one for one in defined if not is_about_a_power(one)]
        index = page.new_name("m", stronger)
        invariant = tree.substitute(shapes.joined("and", [*defined, stronger]), {name: Name(index)})
        claim = logic.over_range(invariant, index, start, Name(name))
        inner = page.beside(claim)
        inner.mark(("induction", name))
        if (proof := over_range(inner, level)) is None:
            continue
        trial = page.copy()
        trial.use(next(iter(trial.have(claim, proof))), Name(name))
        trial.keep(claim, False)
        if proof := trial.finish(DIRECT):
            return proof
    return None


def _invariants(page: Page, name: str) -> Iterator[Formula]:
    """The goal; with the next case too, for a recurrence of two steps; and with a potential."""
    goal, linked = page.state.goal, recurrences(page)
    if any(_order(fact) > 1 for fact in linked.values()):
        yield shapes.joined("and", [goal, tree.substitute(goal, {name: Name(name) + 1})])
    if not isinstance(goal, Relation) or goal.operator not in ("<=", ">="):
        yield goal
        return
    gap = ranges.oriented(goal)
    potential = [Relation(">=", gap, one) for one in filter(None, [_potential(page, name)])]
    yield from [goal, *potential][:: 1 if _indexes_a_recurrence(page, goal, name) else -1]
    for term in ranged_atoms(goal):
        if term.kind == "sum" and name in tree.free_names(term.upper):
            yield from (Relation(">=", gap, tail) for tail in _tails(gap, term))


def _potential(page: Page, name: str) -> Expr | None:
    """What the bound says of the start of a recurrence, said of its end."""
    goal, moved = page.state.goal, list[Expr]()
    if not isinstance(goal, Relation):
        return None
    if _indexes_a_recurrence(page, goal, name) and not _ends_a_sum(goal, name):
        return None
    lengths = (ranges.count_of(term) for term in ranged_atoms(goal))
    length = next((one for one in lengths if name in tree.free_names(one)), Name(name))
    for term, sign in shapes.summands(ranges.oriented(goal)):
        later = _advanced(term, recurrences(page).keys(), length)
        moved += [later if sign > 0 else -later] * (later != term)
    return shapes.total(moved) if moved else None


def _tails(gap: Expr, term: Ranged) -> Iterator[Expr]:
    """What a bound that holds for every length keeps in hand for the terms yet to come."""
    value = polynomial(gap)
    bound = canonical.written(
        {m: size for m, size in value.items() if not ranged_atoms(canonical.written({m: size}))}
    )
    if tree.free_names(term.upper) & tree.free_names(bound):
        return
    for factor, power in exponents(term.body).items():
        if factor == Name(term.variable) and power < -1:
            weight = canonical.written({m: -size for m, size in value.items() if (term, 1) in m})
            yield replaced(weight, term, term.upper ** (power + 1) / (-power - 1))
        is_geometric = isinstance(factor, tree.Binary) and factor.operator == "^"
        if is_geometric and term.variable not in tree.free_names(tree.children(factor)[0]):
            later, now = (
                tree.substitute(factor, {term.variable: one})
                for one in (term.upper + 1, term.lower)
            )
            first, last = canonical.canonical(now), canonical.canonical(later)
            yield (
                replaced(bound, first, last)
                if first in closed_parts(bound) and first != tree.ONE
                else bound * last / first
            )


def _ends_a_sum(goal: Formula, name: str) -> bool:
    return any(name in tree.free_names(term.upper) for term in ranged_atoms(goal))


def _advanced(node: tree.N, families: Container[tuple[str, int]], steps: Expr) -> tree.N:
    """With the first member of each recurrence replaced by the one that so many steps give."""
    if not isinstance(node, tree.Unknown):
        return tree.map_children(node, lambda child: _advanced(child, families, steps))
    indices = (
        canonical.canonical(index + steps)
        if (node.name, place) in families and not tree.free_names(index)
        else index
        for place, index in enumerate(node.indices)
    )
    return cast(tree.N, replace(node, indices=tuple(indices)))


def _order(fact: Formula) -> Fraction:
    """How many steps apart its members lie."""
    triggers = [one for one in pattern_of(fact).triggers if not one.is_operator]
    gaps = (
        canonical.constant(polynomial(a - b))
        for first, second in permutations(triggers, 2)
        for a, b in zip(first.arguments, second.arguments, strict=False)
        if first.head == second.head and a and b
    )
    return max(filter(None, gaps), default=Fraction(0))


def _lower_bounds(page: Page, name: str) -> Iterator[Expr]:
    """The sharpest first."""
    found: list[Expr] = []
    for fact in page.state.known.values():
        if isinstance(fact, Relation) and fact.operator not in ("==", "!="):
            gap = ranges.oriented(fact) - (fact.operator in ("<", ">"))
            bound = canonical.canonical(Name(name) - gap)
            if name not in tree.free_names(bound) and is_whole(bound, page.state.integers):
                found.append(bound)

    def rank(bound: Expr) -> int:
        return -sum(bool(page.attempt(Relation(">=", bound, other), EVIDENT)) for other in found)

    mentioned = tree.free_names(page.state.goal)
    yield from sorted(found, key=lambda b: (not tree.free_names(b) <= mentioned, rank(b)))


def add_signs(page: Page) -> bool:
    """That the members of a recurrence keep their sign, where a plain induction shows it."""
    count = len(page.state.known)
    for (head, place), fact in recurrences(page).items():
        member = logic.unknowns(fact).get(head)
        if member is None or member.sort is Sort.VECTOR or member.sort is Sort.FIELD:
            continue
        uses = [
            one for one in tree.walk(fact) if isinstance(one, tree.Unknown) and one.name == head
        ]
        steps = [
            canonical.constant(polynomial(one.indices[place] - Name(fact.variable))) for one in uses
        ]
        known = [step for step in steps if step is not None]
        if len(known) < 2:
            continue
        indices = tuple(
            Name(fact.variable) if k == place else one for k, one in enumerate(member.indices)
        )
        upper = (
            fact.upper
            if fact.upper == tree.INFINITY
            else canonical.canonical(fact.upper + max(known))
        )
        lower = (
            fact.lower
            if shapes.infinity_sign(fact.lower)
            else canonical.canonical(fact.lower + min(known))
        )
        for sign in (">", ">="):
            each: Formula = Relation(sign, tree.Unknown(head, member.sort, indices), ZERO)
            if isinstance(fact.body, Quantifier):
                each = logic.over_range(each, fact.body.variable, fact.body.lower, fact.body.upper)
            claim = logic.over_range(each, fact.variable, lower, upper)
            if (
                tree.free_names(claim) <= page.state.names
                and not page.find(claim)
                and (proof := over_range(page.beside(claim), DIRECT + 1))
            ):
                page.have(claim, proof)
                break
    return len(page.state.known) > count
