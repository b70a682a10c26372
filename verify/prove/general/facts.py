"""Gathering the facts from which arithmetic may close a goal."""

from __future__ import annotations

from verify.kernel.general import canonical
from verify.kernel.general.leaves import is_open
from verify.prove.general import classes, minimisers, ranges
from verify.prove.general.grounding import Grounding, is_ground
from verify.prove.general.occurrences import Ranged, closed_parts, normal, occurrences, ranged_atoms
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page
from verify.prove.general.powers import add_power_facts
from verify.prove.general.reduction import choose_rewrites
from verify.prove.general.splits import is_guarded
from verify.terms import logic, tree
from verify.terms.tree import Formula, Relation

_ROUNDS = 4
_MOST_RANGES = 24


def gather(page: Page, level: int, is_frugal: bool = False) -> Grounding:
    """A light gathering looks only at what touches the goal. A frugal one sums what is known of
    each term, and does not open recurrences or classes of functions.
    """
    is_light, before = level <= LIGHT, page.state
    grounding = Grounding(page, 0 if is_frugal else 1 if is_light else 2)
    _pin_indices(page)
    done: list[Ranged] = []
    for _ in range(_ROUNDS):
        count = len(page.state.known)
        opened = _open_existentials(page)
        seeds = [*_seeds(page, is_light), *opened]
        for seed in seeds:
            grounding.note(seed, int(bool(done or grounding.tried)), if_new=True)
        if not (is_light or is_frugal or grounding.tried) and _has_bound_on_all_points(page):
            for value in minimisers.stated_values(page):
                grounding.note(value)
            minimisers.add_optimality(page, grounding.present)
            for value in classes.gradient_steps(page, grounding.present):
                grounding.note(value)
        grounding.run()
        terms = ranges.about([page.state.goal] if is_light else _seeds(page, False))[:_MOST_RANGES]
        if new := [term for term in terms if term not in done]:
            _add_for_ranges(page, new, terms, is_light)
            done += new
        for formula in _open_existentials(page):
            grounding.note(formula)
        grounding.run()
        ranges.add_single_terms(page, terms, grounding)
        if count == len(page.state.known):
            break
    if not is_light:
        grounding.guess()
        minimisers.add_vertices(page)
        _discharge_premises(page)
    has_function = any(isinstance(part, tree.Applied) for part in tree.walk(before.goal))
    if not is_frugal and (has_function or not is_light):
        classes.add_class_facts(page, (one for one, age in grounding.present.items() if age < 2))
    add_power_facts(page, _seeds(page, is_light))
    _add_counts(page)
    _add_squares(page)
    page.passing |= {
        label
        for label, formula in page.state.known.items()
        if label not in before.known and not _lasts(formula, before.names)
    }
    return grounding


def _lasts(formula: Formula, names: set[str]) -> bool:
    """The sign of a sum, and all that is known of an extreme, are not found a second time."""
    match formula:
        case Relation(">" | ">=", tree.Accumulation() | tree.Fold(), tree.ZERO):
            return True
        case tree.Quantifier("some") | tree.Defined():
            return True
        case Relation(_, left) if not tree.free_names(formula) <= names:
            return tree.is_elementary(formula) or isinstance(left, tree.Fold)
    return False


def _add_for_ranges(page: Page, new: list[Ranged], terms: list[Ranged], is_light: bool) -> None:
    ranges.add_ends(page, terms)
    ranges.add_only_terms(page, new)
    ranges.add_extremes(page, new)
    gone = {atom for atom, value in choose_rewrites(page)[0] if tree.free_names(value)}
    ranges.add_signs(page, [term for term in new if term not in gone])
    if not is_light:
        ranges.add_exchanges(page, terms)
        ranges.add_summed_facts(page, terms)


def _seeds(page: Page, is_light: bool) -> list[Formula]:
    goal = page.state.goal
    own = set(occurrences(goal))
    ground = [
        one for label, one in page.state.known.items() if is_open(one) and label not in page.passing
    ]
    if is_light:
        ground = [one for one in ground if own.intersection(occurrences(one))]
    rewrites = [
        Relation("==", *pair) for pair in choose_rewrites(page)[0] if isinstance(pair[0], tree.Name)
    ]
    moved = [
        tree.substitute(
            one, {name: rule.right for rule in rewrites for name in tree.free_names(rule.left)}
        )
        for one in (goal, *ground)
    ]
    return list(dict.fromkeys([goal, *ground, *moved]))


def _has_bound_on_all_points(page: Page) -> bool:
    return any(
        isinstance(one, tree.Quantifier)
        and one.sort is not tree.Sort.WHOLE
        and any(isinstance(part, tree.Applied) for part in tree.walk(one))
        for one in page.state.known.values()
    )


def _open_existentials(page: Page) -> list[Formula]:
    """Name each value that is known to exist. Returns what is then known of them."""
    before = page.state.known
    for label, formula in before.items():
        is_some = isinstance(formula, tree.Quantifier) and formula.kind == "some"
        if is_some and not page.is_marked(mark := ("opened", formula)):
            page.obtain(label)
            page.mark(mark)
    return [one for label, one in page.state.known.items() if label not in before]


def _discharge_premises(page: Page) -> None:
    for label, formula in list(page.state.known.items()):
        if isinstance(formula, tree.Implication) and is_ground(formula) and not is_open(formula):
            if page.use(label) is None and _shows_premise(page, formula):
                page.use(label)
        elif is_guarded(page, formula) and is_ground(formula):
            page.use(label, level=EVIDENT)


def _shows_premise(page: Page, formula: tree.Implication) -> bool:
    """The search for one premise takes up no other, or each would start that for all the rest."""
    if page.is_marked(mark := "a premise") or page.find(logic.negated(formula.premise)):
        return False
    aside = page.beside(formula.premise)
    aside.mark(mark)
    return (proof := aside.finish(DIRECT)) is not None and bool(page.have(formula.premise, proof))


def _pin_indices(page: Page) -> None:
    """An inequality of whole numbers that leaves no room is an equation, which rewrites."""
    for formula in list(page.state.known.values())[-4:]:
        if isinstance(formula, Relation) and formula.operator in ("<", ">", "<=", ">="):
            gap = ranges.oriented(formula) - (formula.operator in ("<", ">"))
            is_plain = tree.free_names(gap) and tree.free_names(gap) <= page.state.integers
            if is_plain and tree.is_elementary(gap):
                page.show(Relation("==", canonical.canonical(gap), tree.ZERO), EVIDENT)


def _add_counts(page: Page) -> None:
    for formula in [page.state.goal, *filter(is_open, page.state.known.values())]:
        sums = (part for part in tree.walk(formula) if isinstance(part, tree.Accumulation))
        for term in sums if ranged_atoms(formula) or "max" in str(occurrences(formula)) else ():
            ends = term.upper - term.lower
            counted = tree.Call("max", (tree.ZERO, canonical.canonical(ends + 1)))
            if tree.free_names(ends) <= page.state.names and counted in closed_parts(
                normal(formula)
            ):
                ranges.add_count(page, term.lower, term.upper)


def _add_squares(page: Page) -> None:
    """A norm is a root, which is defined as its square is not negative."""
    formulas = [page.state.goal, *filter(is_open, page.state.known.values())]
    for formula in formulas:
        for part in closed_parts(formula) if logic.unknowns(formula) else ():
            is_square = isinstance(part, tree.Dot) and part.left == part.right
            if isinstance(part, tree.Norm) or is_square:
                page.cite("square of a vector", of_numbers=False, x=tree.children(part)[0])  # type: ignore[arg-type]
