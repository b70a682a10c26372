"""Rewriting under the sign of a sum: by equations, by exchanging sums, and by bounding sizes."""

from __future__ import annotations

from dataclasses import replace

from verify.kernel.general import canonical, leaves
from verify.kernel.general.canonical import polynomial, written
from verify.prove.general import ranges
from verify.prove.general.cancelling import cancelled
from verify.prove.general.facts import gather
from verify.prove.general.grounding import is_ground, pattern_of
from verify.prove.general.occurrences import (
    body_at,
    closed_parts,
    occurrences,
    ranged_atoms,
    replaced,
)
from verify.prove.general.pages import DIRECT, LIGHT, Page, Proof
from verify.prove.general.reduction import choose_rewrites
from verify.prove.general.termwise import gap_of, outer_sums
from verify.terms import logic, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import ZERO, Accumulation, Call, Expr, Relation

_ROUNDS = 3

_Line = tuple[str, tuple[bool, ...]]


def has_equations(page: Page) -> bool:
    """Whether a family under a sum of the goal is given by an equation for each index."""
    under = logic.unknowns(*ranged_atoms(page.state.goal)).keys()
    bodies = (pattern_of(one).body for one in page.given.values() if not is_ground(one))
    return any(
        isinstance(body, Relation)
        and body.operator == "=="
        and getattr(body.left, "name", "") in under
        for body in bodies
    )


def by_simplifying(page: Page, level: int) -> Proof | None:
    goal, trial = page.state.goal, page.copy()
    if not isinstance(goal, Relation):
        return None
    before = gap_of(page, goal)
    simplify(trial, ranges.oriented(goal))
    return trial.finish(level - 1) if gap_of(trial, goal) != before else None


def simplify(page: Page, term: Expr, exchanges: bool = True) -> Expr:
    """Add equations for the sums of `term`, and give what they make of it."""
    for _ in range(_ROUNDS):
        current = written(leaves.in_normal_form(term, choose_rewrites(page)[0]))
        changes = [
            _simplify(page, one) or (exchanges and _across(page, one))
            for one in outer_sums(current)
        ]
        if not any(changes):
            break
    return written(leaves.in_normal_form(term, choose_rewrites(page)[0]))


def _across(page: Page, term: Accumulation) -> bool:
    """Exchange a double sum, if that lets it be simplified."""
    trial = page.copy()
    other = ranges.exchange(trial, term)
    if other is None or not any(
        _simplify(trial, one) for one in outer_sums(canonical.canonical(other))
    ):
        return False
    page.state, page.entries = trial.state, trial.entries
    return True


def _simplify(page: Page, term: Accumulation) -> bool:
    if page.is_marked("under two sums"):
        return False
    inside = page.beside(
        logic.over_range(Relation("==", term.body, ZERO), term.variable, term.lower, term.upper)
    )
    index = inside.fix()
    note = "under two sums" if page.is_marked("under a sum") else "under a sum"
    inside.mark(note)
    body = body_at(term, index)
    gather(inside, LIGHT)
    simpler = simplify(inside, body, exchanges=False)
    simpler = written(cancelled(polynomial(_without_sizes(inside, simpler))))
    if simpler == canonical.canonical(body) or term in closed_parts(simpler):
        return False
    name = min(tree.free_names(index))
    claim = logic.over_range(Relation("==", body, simpler), name, term.lower, term.upper)
    again = page.beside(claim)
    again.mark(note)
    simplify(again, tree.substitute(body, {name: again.fix()}), exchanges=False)
    if (proof := again.finish(LIGHT)) is None:
        return False
    page.have(claim, proof)
    return ranges.cite_for(page, "equal terms", term, g=tree.Template((name,), simpler))


def _without_sizes(page: Page, term: Expr) -> Expr:
    """|a*b| as |a|*|b|, and |a| as a where that is not negative. So too log(a*b) and exp(a + b)."""
    for part in closed_parts(term):
        if (
            isinstance(part, Call)
            and part.function == "abs"
            and len(value := polynomial(part.arguments[0])) == 1
        ):
            ((monomial, size),) = value.items()
            sizes = (
                atom**k
                if k % 2 == 0 or page.attempt(Relation(">=", atom, ZERO), LIGHT)
                else Call("abs", (atom,)) ** k
                for atom, k in monomial
            )
            term = replaced(term, part, shapes.product([tree.number(abs(size)), *sizes]))
    return term


def by_exchanging(page: Page, level: int) -> Proof | None:
    goal = page.state.goal
    for term in outer_sums(gap_of(page, goal)) if isinstance(goal, Relation) else ():
        trial = page.copy()
        if ranges.exchange(trial, term) and (proof := trial.finish(level - 1)):
            return proof
    return None


def by_known_rows(page: Page, level: int) -> Proof | None:
    """Exchange a double sum, if its inner sum then runs along an index as a hypothesis's does."""
    bodies = (pattern_of(one).body for one in page.given.values() if not is_ground(one))
    known = set[_Line]().union(*map(_lines, bodies))

    def fits(term: Expr) -> bool:
        return any(known & _lines(one.body) for one in outer_sums(canonical.canonical(term)))

    goal = page.state.goal
    if not (known and isinstance(goal, Relation)):
        return None
    for term in outer_sums(gap_of(page, goal)):
        other, trial = ranges.exchanged(term), page.copy()
        if other and fits(other[1]) and not fits(term) and ranges.exchange(trial, term):
            swapped = replaced(gap_of(page, goal), term, other[1])
            if trial.show(Relation(ranges.sign_of(goal), swapped, ZERO), level):
                return trial.finish(DIRECT)
    return None


def _lines(node: tree.Node) -> set[_Line]:
    """Each matrix that is summed along a row or a column, and which of its indices run."""
    members = (one for one in occurrences(node) if not one.is_operator)
    found = ((one.head, tuple(at is None for at in one.arguments)) for one in members)
    return {(head, runs) for head, runs in found if len(set(runs)) == 2}


def by_triangles(page: Page, level: int) -> Proof | None:
    """Inside a sum on the smaller side, the size of a sum is at most the sum of the sizes."""
    goal = page.state.goal
    if not isinstance(goal, Relation) or goal.operator in ("==", "!="):
        return None
    gap = gap_of(page, goal)
    for term in outer_sums(gap):
        larger = _by_sizes(term.body)
        if larger == term.body or is_vector(term):
            continue
        trial, bound = page.copy(), replace(term, body=larger)
        stronger = Relation(
            ">" if goal.operator in "<>" else ">=", replaced(gap, term, bound), ZERO
        )
        if ranges.summed(trial, replace(term, body=larger - term.body), ">=", 2) and trial.show(
            stronger, level
        ):
            return trial.finish(DIRECT)
    return None


def _by_sizes(term: Expr) -> Expr:
    for part in closed_parts(term):
        if not (isinstance(part, Call) and part.function == "abs" and (sums := outer_sums(part))):
            continue
        index = tree.Name(tree.fresh("?k", tree.free_names(term)))
        body = part.arguments[0]
        for one in sums:
            body = replaced(body, one, body_at(one, index))
        total = Accumulation("sum", body, index.name, sums[0].lower, sums[0].upper)
        if polynomial(total) == polynomial(part.arguments[0]):
            term = replaced(term, part, replace(total, body=_size(body)))
    return term


def _size(term: Expr) -> Expr:
    """That of a product is written as a product, whose factors can leave a sum one by one."""
    if len(value := polynomial(term)) != 1:
        return Call("abs", (term,))
    ((monomial, size),) = value.items()
    return shapes.product([tree.number(abs(size)), *(Call("abs", (a,)) ** k for a, k in monomial)])
