"""The moves that every tactic here is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from verify.claims.hints import body_of
from verify.kernel.general import canonical, lemmas, outcomes
from verify.kernel.general.canonical import polynomial
from verify.language import shelf
from verify.language.printing import quantifiers
from verify.prove.general.grounding import Grounding, pattern_of
from verify.prove.general.monomials import moving, ratio
from verify.prove.general.occurrences import normal
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page, Proof, step_of
from verify.terms import chance, logic, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import (
    NOTHING,
    ZERO,
    Expectation,
    Expr,
    Formula,
    Name,
    Relation,
    Template,
)

AT_AN_OUTCOME = "one outcome"


def at_an_outcome(page: Page, finish: Callable[[Page], Proof | None]) -> Proof | None:
    """Close the goal at an outcome at which all that holds almost surely does."""
    state = page.beside(page.state.goal).state
    fixed = {label: one for label, one in state.known.items() if not tree.is_random(one)}
    opened = {label: chance.opened(one) for label, one in fixed.items()}
    labels = {label: page.prover.label(one) for label, one in opened.items() if one != fixed[label]}
    state = outcomes.surely(state, {"open": labels})
    kept = {label: one for label, one in state.known.items() if not _is_of_laws(one)}
    names = tree.free_names(state.goal).union(*map(tree.free_names, kept.values()))
    kept |= {k: one for k, one in state.known.items() if not tree.free_names(one) <= names}
    inner = Page(page.prover, replace(state, known=kept))
    inner.mark(AT_AN_OUTCOME)
    if (proof := finish(inner)) is None:
        return None
    roots = {step_of(one) for one in proof.uses}
    used = {label: new for label, new in labels.items() if new in roots}
    outer = {one for one in proof.uses if step_of(one) not in used.values()}
    steps = [{"rule": "surely", "open": used}, *proof.steps]
    return page.closed_by(Proof(steps, frozenset(outer | used.keys()), proof.names))


def _is_of_laws(formula: tree.Node) -> bool:
    if isinstance(formula, tree.Quantifier):
        return _is_of_laws(formula.body)
    if isinstance(formula, tree.Implication):
        return _is_of_laws(formula.conclusion)
    if isinstance(formula, tree.Connective):
        return all(map(_is_of_laws, formula.parts))
    return isinstance(formula, tree.OfLaws)


def averaged(
    page: Page, term: Expr, operator: tree.Comparison, level: int, given: Expr = NOTHING
) -> bool:
    """Make known that its mean is 0 or not negative, because it is so almost surely."""
    if not tree.is_random(term):
        return False
    # With two sides, sampling can tell a rounding error from a gap.
    sides = ([one for one, own in shapes.summands(term) if own == sign] for sign in (1, -1))
    each = tree.Surely(Relation(operator, *map(shapes.total, sides)))
    is_new = page.find(each) is None
    if not page.show(each, level):
        return False
    name = "null" if operator == "==" else "nonnegative"
    values = {"X": term} if given == NOTHING else {"X": term, "H": given}
    name += " mean" if given == NOTHING else " conditional mean"
    found = page.cite(name, LIGHT, not is_vector(term), **values)
    page.keep(each, not is_new)
    for label, formula in (found or {}).items():
        page.keep(formula, isinstance(formula, Relation | tree.Surely) or label in page.given)
    return found is not None


def by_lemma(
    page: Page, name: str, level: int = LIGHT, /, **values: Expr | Template
) -> list[Formula] | None:
    """Apply a lemma of the library. Returns what it says."""
    if name not in shelf.entries():
        return None
    bodies = map(body_of, values.values())
    found = page.apply(
        {"library": name}, shelf.lemma(name), not any(map(is_vector, bodies)), values, level
    )
    return None if found is None else list(found.values())


def lacking(page: Page, name: str, level: int, **values: Expr | Template) -> list[Formula]:
    """The hypotheses of a lemma that are not shown."""
    formula = lemmas.substituted(lemmas.as_formula(shelf.lemma(name), True), values)
    premises = shapes.conjuncts(formula.premise) if isinstance(formula, tree.Implication) else ()
    return [one for one in premises if not (page.attempt(one, LIGHT) or page.attempt(one, level))]


def at_an_index(page: Page, lower: Expr, upper: Expr) -> tuple[Page, Expr]:
    """A page on which one index of the range is fixed."""
    inner = page.beside(logic.over_range(page.state.goal, "?", lower, upper))
    return inner, inner.fix()


def for_each(
    page: Page, lower: Expr, upper: Expr, work: Callable[[Page, Expr], Iterable[Formula]]
) -> list[Formula]:
    """Make known, for every index of the range, what `work` makes known for one."""
    inner, index = at_an_index(page, lower, upper)
    claims: list[Formula] = []
    for formula in dict.fromkeys(work(inner, index)):
        claim = logic.over_range(formula, min(tree.free_names(index)), lower, upper)
        trial = inner.copy()
        trial.state = trial.state.showing(formula)
        if not page.find(claim) and (proof := trial.finish(EVIDENT)):
            page.have(claim, proof)
            claims.append(claim)
    return claims


def add_instances(page: Page, *nodes: tree.Node) -> None:
    """Of the general facts, at the members and the rates that the nodes name."""
    for label, formula in list(page.state.known.items()):
        is_waiting = isinstance(formula, tree.Implication) and _is_of_laws(formula)
        if is_waiting and label not in page.passing:
            page.use(label)
    grounding = Grounding(page, 1)
    for node in nodes:
        grounding.note(node)
    grounding.run()
    exponents = [one for node in nodes for one in _exponents(normal(node))]
    for label, formula in list(page.state.known.items()) if exponents else ():
        pattern = pattern_of(formula)
        if [sort for _, sort in pattern.variables].count(tree.Sort.REAL) == 1:
            for mine in _exponents(pattern.body):
                for theirs in exponents:
                    if values := _rate(pattern.variables, mine, theirs):
                        for fact in (page.use(label, *values, level=DIRECT) or {}).values():
                            _add_shifted(page, fact, theirs)


def _add_shifted(page: Page, fact: Formula, wanted: Expr) -> None:
    """The same of an exponent that differs by a constant."""
    values: dict[str, Expr]
    match fact:
        case tree.Integrable(tree.Call("exp", (inside,))):
            name, values = "shifted-exponential", {}
        case Relation("<=", Expectation(tree.Call("exp", (inside,)), tree.NOTHING), bound) if (
            isinstance(bound, tree.Call) and bound.function == "exp"
        ):
            name, values = "shifted-mgf", {"w": bound.arguments[0]}
        case _:
            return
    if (shift := canonical.canonical(wanted - inside)) != ZERO and not tree.is_random(shift):
        by_lemma(page, "shifted-exponential", EVIDENT, X=inside, c=shift)
        by_lemma(page, name, EVIDENT, X=inside, c=shift, **values)


def _exponents(node: tree.Node) -> list[Expr]:
    calls = (one for one in tree.walk(node) if isinstance(one, tree.Call) and one.function == "exp")
    return list(dict.fromkeys(one.arguments[0] for one in calls if tree.is_random(one)))


def _rate(
    variables: tuple[tuple[str, tree.Sort], ...], mine: Expr, theirs: Expr
) -> list[Expr] | None:
    values: dict[str, Expr] = {}
    members = {one.name: one for one in variables_of(theirs)}
    for member in variables_of(mine):
        if member.name in members:
            pairs = zip(member.indices, members[member.name].indices, strict=False)
            values |= {a.name: b for a, b in pairs if isinstance(a, Name) and a.name[0] == "?"}
    rate = next(name for name, sort in variables if sort is tree.Sort.REAL)
    unit = polynomial(tree.substitute(mine, {**values, rate: tree.ONE}))
    values[rate] = ratio(moving(polynomial(theirs)), moving(unit)) or ZERO
    is_settled = values[rate] != ZERO and all(name in values for name, _ in variables)
    if not is_settled or any(
        name[0] == "#" for v in values.values() for name in tree.free_names(v)
    ):
        return None
    return [values[name] for name, _ in variables]


def variables_of(node: tree.Node) -> list[tree.Random]:
    """Those on which its value depends."""
    if isinstance(node, tree.Expectation):
        return variables_of(node.given)
    inner = [one for child in tree.children(node) for one in variables_of(child)]
    return [node, *inner] if isinstance(node, tree.Random) else inner


@lru_cache(maxsize=1 << 14)
def means(node: tree.Node) -> tuple[Expr, ...]:
    """The outermost means of its normal form, and the sums that hold some."""
    return tuple(dict.fromkeys(means_as_written(normal(node))))


def means_as_written(node: tree.Node) -> Iterator[Expr]:
    if isinstance(node, Expectation):
        yield node
    elif isinstance(node, tree.Accumulation | tree.Fold):
        yield from [node] * has_mean(node)
    elif isinstance(node, tree.Surely) or not isinstance(node, tree.Binding | tree.OverOutcomes):
        for child in tree.children(node):
            yield from means_as_written(child)


def has_mean(node: tree.Node) -> bool:
    return any(isinstance(part, Expectation) for part in tree.walk(node))


def sure_relations(page: Page) -> Iterator[Relation]:
    """What is known, surely or almost surely, with no quantifier."""
    for formula in page.state.known.values():
        body = formula.body if isinstance(formula, tree.Surely) else formula
        yield from (one for one in shapes.conjuncts(body) if isinstance(one, Relation))


def knows(page: Page, kind: type[Formula]) -> bool:
    return any(isinstance(quantifiers(one)[0], kind) for one in page.state.known.values())


def new_facts(page: Page, before: Iterable[str]) -> list[Formula]:
    old = set(before) | page.passing
    return [one for label, one in page.state.known.items() if label not in old]
