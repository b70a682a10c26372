"""That a term is a function of some variables, and that terms are independent."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from verify.kernel.general import outcomes
from verify.kernel.general.canonical import canonical
from verify.kernel.reading import CertificateError
from verify.prove.general.grounding import pattern_of
from verify.prove.general.occurrences import replaced_outside_means
from verify.prove.general.pages import EVIDENT, LIGHT, Data, Page, Proof, closing
from verify.prove.general.probability.moves import add_instances, sure_relations, variables_of
from verify.prove.general.writing import as_json
from verify.terms import logic, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import Determined, Expr, Formula, Independent, Joint, Name, Slice, Template


def by_rule(
    page: Page, data: Data, goals: list[Formula], uses: tuple[str, ...] = ()
) -> Proof | None:
    proofs = []
    for goal in goals:
        if (proof := page.attempt(goal, LIGHT)) is None:
            return None
        proofs.append(proof)
    return page.closed_by(closing(data | {"parts": proofs}, *proofs, uses=uses))


def determined(page: Page, goal: Determined) -> Proof | None:
    def by(**more: Any) -> Proof | None:
        data = {"rule": "determined", **more}
        with suppress(CertificateError):
            return by_rule(page, data, outcomes.determining(page.state, as_json(data)))
        return None

    for path in _paths(goal.term, goal.given):
        if proof := by(within=path):
            return proof
    if not isinstance(goal.term, tree.Random):
        return by() or _by_an_equation(page, goal)
    add_instances(page, goal)
    for fact in list(page.state.known.values()):
        match fact:
            case Determined(term, given) if canonical(term) == canonical(goal.term):
                if proof := page.finish(EVIDENT) or by(through=given):
                    return proof
    return _by_an_equation(page, goal)


def _by_an_equation(page: Page, goal: Determined) -> Proof | None:
    """The other side is also tried as it is written, where its parts may be among those given."""
    for fact in [one for one in sure_relations(page) if one.operator == "=="]:
        for own, other in ((fact.left, fact.right), (fact.right, fact.left)):
            is_ours = canonical(own) == canonical(goal.term)
            for value in dict.fromkeys([canonical(other), other]) if is_ours else ():
                trial, values = page.copy(), {"X": goal.term, "Y": value, "H": goal.given}
                of_numbers = not is_vector(goal.term)
                if trial.cite("equal to a determined variable", LIGHT, of_numbers, **values):
                    return trial.finish(EVIDENT)
    return None


def _paths(term: Expr, given: Expr) -> Iterator[list[Any]]:
    """The ways to choose a member of `given` that may be the term."""
    if canonical(term) == canonical(given):
        yield []
    elif isinstance(given, Joint):
        for place, part in enumerate(given.parts):
            yield from ([place, *rest] for rest in _paths(term, part))
    elif isinstance(given, Slice) and not isinstance(term, Slice):
        for index in indices_for(given, term):
            member = tree.substitute(given.body, {given.variable: index})
            yield from ([index, *rest] for rest in _paths(term, member))


def indices_for(members: Slice, term: Expr) -> list[Expr]:
    """Those at which a member names a variable that the term does."""
    found = []
    for mine in variables_of(members.body):
        for theirs in variables_of(term):
            for a, b in zip(mine.indices, theirs.indices, strict=False):
                line = shapes.line(a, members.variable) if mine.name == theirs.name else None
                if (
                    line
                    and canonical(line[0]) == tree.ONE
                    and tree.free_names(b) <= tree.free_names(term)
                ):
                    found.append(canonical(b - line[1]))
    return list(dict.fromkeys(found))


def independent(page: Page, goal: Independent) -> Proof | None:
    add_instances(page, goal)
    if proof := page.finish(EVIDENT):
        return proof
    names = {one.name for one in variables_of(goal.members)}
    families = [
        one.members
        for one in page.state.known.values()
        if isinstance(one, Independent) and isinstance(one.members, Slice)
        if names <= tree.free_names(one)
    ]
    if isinstance(goal.members, Slice):
        return _of_family(page, goal.members, families)
    for family in families:
        _add_groups(page, _finite(page, family, goal), goal.members)
    for label, fact in list(page.state.known.items()):
        match fact:
            case Independent(Joint() as known) if proof := _by_groups(
                page, goal.members, label, known
            ):
                return proof
    return None


def _values(family: Slice) -> dict[str, Expr | Template]:
    member = Template((family.variable,), Joint((family.body,)))
    return {"X": member, "a": family.lower, "b": family.upper}


def _finite(page: Page, family: Slice, goal: Independent) -> Slice:
    """As much of an endless family as the goal can name."""
    if family.upper != tree.INFINITY:
        return family
    ends = [
        one.upper
        for one in tree.walk(goal)
        if isinstance(one, Slice | tree.Accumulation | tree.Fold)
    ]
    ends += indices_for(family, goal.members)
    last = next(
        (a for a in ends if all(page.attempt(tree.Relation(">=", a, b), EVIDENT) for b in ends)),
        family.lower,
    )
    part = Slice(family.body, family.variable, family.lower, last)
    page.cite("finitely many members", EVIDENT, True, **_values(part))
    return part


def _of_family(page: Page, wanted: Slice, families: list[Slice]) -> Proof | None:
    member = Template((wanted.variable,), Joint((wanted.body,)))
    for family in [*families, *_drawn_in_turn(page, wanted)]:
        trial = page.copy()
        values = _values(_finite(trial, family, Independent(wanted)))
        values |= {"Y": member, "c": wanted.lower, "d": wanted.upper}
        if trial.cite("functions of independent members", LIGHT, True, **values):
            return trial.finish(EVIDENT)
    return None


def _drawn_in_turn(page: Page, wanted: Slice) -> Iterator[Slice]:
    """Families of which each member is known to be independent of some other variables."""
    for formula in list(page.state.known.values()):
        if isinstance(formula, tree.Quantifier) and isinstance(
            pattern_of(formula).body, Independent
        ):
            for member in dict.fromkeys(variables_of(wanted.body)):
                family = Slice(member, wanted.variable, wanted.lower, wanted.upper)
                is_named = member.name in logic.unknowns(formula)
                if is_named and page.cite(
                    "independent of those before", LIGHT, True, **_values(family)
                ):
                    yield family


def _add_groups(page: Page, family: Slice, wanted: Joint) -> None:
    for part in wanted.parts:
        indices = indices_for(family, part)
        if len(indices) == 1:
            page.cite("one member and the others", EVIDENT, True, c=indices[0], **_values(family))
            continue
        spans = (
            one for one in tree.walk(part) if isinstance(one, Slice | tree.Accumulation | tree.Fold)
        )
        for end in dict.fromkeys([*indices, *(one.upper for one in spans)]):
            if tree.free_names(end) <= tree.free_names(part):
                page.cite("independent blocks", EVIDENT, True, c=end, **_values(family))


def _by_groups(page: Page, wanted: Joint, label: str, known: Joint) -> Proof | None:
    groups: list[list[int]] = []
    for part in wanted.parts:
        names = {one.name for one in variables_of(part)}
        free = [k for k in range(len(known.parts)) if not any(k in group for group in groups)]
        free = [k for k in free if names & tree.free_names(known.parts[k])]
        options = [[k] for k in free] + [free] * (len(free) != 1)
        sources = (Joint(tuple(known.parts[k] for k in option)) for option in options)
        fits = (page.attempt(Determined(part, source), LIGHT) for source in sources)
        if (group := next((o for o, fit in zip(options, fits, strict=True) if fit), None)) is None:
            return None
        groups.append(group)
    goals: list[Formula] = [
        Determined(part, Joint(tuple(known.parts[k] for k in group)))
        for part, group in zip(wanted.parts, groups, strict=True)
    ]
    return by_rule(page, {"rule": "grouped", "known": label, "groups": groups}, goals, (label,))


def are_independent(page: Page, first: Expr, second: Expr) -> bool:
    return page.show(Independent(Joint((first, second))), LIGHT)


def split_by(page: Page, factors: list[Expr], given: Expr) -> tuple[list[Expr], list[Expr]]:
    """The factors that `given` determines, and the others."""
    known = [one for one in factors if page.attempt(Determined(one, given), LIGHT)]
    return known, [one for one in factors if one not in known]


def twin(page: Page, term: Expr) -> tuple[Expr, Expr, Template] | None:
    """Its one random variable, another that has the same law, and the term as a function."""
    variables = list(dict.fromkeys(variables_of(term)))
    for fact in page.state.known.values() if len(variables) == 1 else ():
        if isinstance(fact, tree.Alike) and canonical(fact.left) == variables[0] != canonical(
            fact.right
        ):
            return variables[0], fact.right, as_function(term, variables[0])
    return None


def as_function(term: Expr, variable: Expr) -> Template:
    name = tree.fresh("u", tree.free_names(term))
    value = tree.Unknown(name, tree.Sort.VECTOR) if is_vector(variable) else Name(name)

    return Template((name,), replaced_outside_means(term, variable, value))


def only_variable(term: Expr) -> tree.Random | None:
    variables = set(variables_of(term))
    return variables.pop() if len(variables) == 1 else None
