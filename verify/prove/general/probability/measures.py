"""Means of one function: under another product law, or with one variable held at a value."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple, cast

from verify.kernel.general import measures
from verify.kernel.general.canonical import canonical, polynomial
from verify.kernel.general.leaves import abstracted
from verify.kernel.general.rules import ON_THE_GOAL
from verify.kernel.reading import CertificateError
from verify.language import declared
from verify.prove.elementary import find_certificate
from verify.prove.general import monomials
from verify.prove.general.occurrences import closed_parts
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Data, Page, Proof, Verbatim, closing
from verify.prove.general.probability import moves
from verify.prove.general.probability.moves import by_lemma
from verify.prove.general.reduction import reduced, relevant
from verify.prove.general.writing import as_json
from verify.terms import chance, shapes, tree
from verify.terms.sequent import Sequent
from verify.terms.sorts import is_vector
from verify.terms.tree import (
    NOTHING,
    Expectation,
    Expr,
    Formula,
    Name,
    Quantifier,
    Relation,
    Template,
)

_LEVEL = DIRECT + 1
_STEPS_FOR_A_SIGN = 60


class _Change(NamedTuple):
    """`function` at the `new` members has the mean that it has at the `old`, once weighed."""

    function: Template
    old: tree.Slice
    new: Expr

    def at(self, member: Expr, index: Expr) -> Expr:
        return tree.substitute(member, {self.old.variable: index})


def add_changes(page: Page) -> bool:
    """Make known what a change of measure, or a bound for each value, says of the goal's means."""
    goal, before = page.state.goal, len(page.state.known)
    add_reweighed(page, goal)
    for label, fact in list(page.state.known.items()) if isinstance(goal, Relation) else ():
        if isinstance(fact, Quantifier) and fact.sort is tree.Sort.REAL and fact.kind == "all":
            _freeze(page, label, fact, cast(Relation, goal))
    return len(page.state.known) > before


def add_reweighed(page: Page, formula: Formula) -> bool:
    """That one of its means, with a product of ratios in it, is finite and equal to another."""
    return any(
        ratio and _reweigh(page, change, ratio)
        for first, second in _pairs(formula)
        if any(isinstance(part, tree.Fold) for part in tree.children(second.operand))
        and not page.find(Relation("==", first, second))
        for change, ratio in _changes(page, first.operand, second.operand)
    )


def add_bounds(page: Page) -> bool:
    """That a mean of shifted variables is at most a multiple of the mean before the shift."""
    goal = page.state.goal
    return any(
        not ratio and _bound(page, change, second.operand)
        for first, second in _pairs(goal)
        if _is_smaller(first, cast(Relation, goal))
        for change, ratio in _changes(page, first.operand, second.operand)
    )


def _pairs(formula: Formula) -> Iterator[tuple[Expectation, Expectation]]:
    means = moves.means_as_written(formula) if isinstance(formula, Relation) else ()
    return permutations(dict.fromkeys(cast(Expectation, m) for m in means if _is_plain(m)), 2)


def _is_plain(mean: Expr) -> bool:
    return isinstance(mean, Expectation) and mean.given == NOTHING and not is_vector(mean)


def _is_smaller(mean: Expr, goal: Relation) -> bool:
    """Whether the goal bounds it from above, and has room for a factor."""
    smaller = goal.left if goal.operator in ("<", "<=") else goal.right
    return mean in tree.walk(smaller) and not all(map(_is_plain, (goal.left, goal.right)))


def _changes(page: Page, new: Expr, old: Expr) -> Iterator[tuple[_Change, Expr | None]]:
    """Ways to read `new` as `old` at other members. `old` may have a product of ratios."""
    ratios: list[tuple[tree.Slice, Expr | None]] = [(one, None) for one in _drawn(page)]
    match old:
        case tree.Binary("*", rest, tree.Fold("prod") as over) | tree.Binary(
            "*", tree.Fold("prod") as over, rest
        ) if len(members := set(moves.variables_of(over.body))) == 1:
            family = tree.Slice(members.pop(), over.variable, over.lower, over.upper)
            old, ratios = rest, [(family, over.body)]
    for family, ratio in ratios:
        member, name = family.body, _argument(page, new, old)
        if not (isinstance(member, tree.Random) and member.indices == (Name(family.variable),)):
            continue
        function = Template((name,), _with_argument(old, member.name, name))
        for value in dict.fromkeys(_values(new, old, member, family.variable)):
            with suppress(CertificateError):
                moved = tree.substitute(function.body, {name: Template((family.variable,), value)})
                if value != member and canonical(moved) == canonical(new):
                    yield _Change(function, family, value), ratio


def _argument(page: Page, *nodes: tree.Node) -> str:
    """A name that nothing has, bound or free."""
    bound = (tree.bound_names(part) for node in nodes for part in tree.walk(node))
    return tree.fresh("u", page.state.names.union(*bound, *map(tree.free_names, nodes)))


def _drawn(page: Page) -> Iterator[tree.Slice]:
    for fact in page.state.known.values():
        if isinstance(fact, Quantifier) and isinstance(fact.body, tree.Distributed):
            yield tree.Slice(fact.body.variable, fact.variable, fact.lower, fact.upper)


def _with_argument(node: tree.N, family: str, name: str) -> tree.N:
    if isinstance(node, tree.Random) and node.name == family:
        return tree.Unknown(name, tree.Sort.REAL, node.indices)  # type: ignore[return-value]
    if isinstance(node, tree.OverOutcomes):
        return node
    return tree.map_children(node, lambda child: _with_argument(child, family, name))


def _side_by_side(first: tree.Node, second: tree.Node) -> Iterator[tuple[tree.Node, tree.Node]]:
    """The parts that stand at one place in both, outer ones first."""
    yield first, second
    mine, theirs = tree.children(first), tree.children(second)
    if isinstance(first, Relation) and isinstance(second, Relation):
        yield shapes.difference(first), shapes.difference(second)
    if type(first) is type(second) and len(mine) == len(theirs):
        for pair in zip(mine, theirs, strict=True):
            yield from _side_by_side(*pair)


def _values(new: Expr, old: Expr, member: tree.Random, index: str) -> Iterator[Expr]:
    """What `new` may have in the place of each member: another family, or the member moved."""
    for mine, theirs in _side_by_side(new, old):
        if not (isinstance(mine, tree.Expr) and isinstance(theirs, tree.Expr)) or is_vector(mine):
            continue
        own = {one for one in moves.variables_of(theirs) if one.name == member.name}
        if len(own) != 1 or not isinstance(place := (one := own.pop()).indices[0], Name):
            continue
        size = monomials.grouped(polynomial(theirs)).get(one)
        if size is not None and not tree.is_random(step := canonical(mine - theirs)):
            value = one + (step if chance.is_indicator(size) else monomials.tidy(step / size))
        elif theirs == one:
            value = mine
        else:
            continue
        if index == place.name or index not in tree.free_names(value):
            yield tree.substitute(value, {place.name: Name(index)})


def _by_rule(page: Page, data: Data, *uses: str) -> list[Formula] | None:
    """Take a step that gives an implication, and show its premises."""
    with suppress(CertificateError):
        after = ON_THE_GOAL[data["rule"]](page.state, as_json(data | {"as": "said"}))
        [label] = page.learn(closing(data, uses=uses), said := after.known["said"])
        if data["rule"] == "shifted":
            *_, is_positive = shapes.conjuncts(cast(tree.Implication, said).premise)
            _show_positive(page, is_positive)
        found = page.use(label, level=_LEVEL)
        page.keep(said, lasts=False)
        return None if found is None else list(found.values())
    return None


def _show_positive(page: Page, everywhere: Formula) -> None:
    """Far out a density underflows, so samples would call this false."""
    inner = page.beside(everywhere)
    moves.add_instances(inner, everywhere)
    inner.fix()
    problem = relevant(reduced(inner))
    sequent = Sequent(abstracted(problem.goal, problem.names), problem.domain())
    if found := find_certificate(sequent, _STEPS_FOR_A_SIGN):
        data, uses = problem.data("scalar")
        proof = inner.closed_by(closing(data | {"then": Verbatim(found["proof"])}, uses=uses))
        page.have(everywhere, cast(Proof, proof))


def _law_at(page: Page, member: Expr) -> tuple[str, tree.Distributed] | None:
    moves.add_instances(page, member)
    for label, fact in page.state.known.items():
        if isinstance(fact, tree.Distributed) and fact.variable == member:
            return label, fact
    return None


def _is_density(page: Page, old: Expr, new: Expr, ratio: Expr) -> bool:
    """Of a shift, or of one variable with the values 0 and 1 against another."""
    *others, alike = measures.is_density(old, new, ratio)
    step = canonical(new - old)
    if tree.is_random(step) or not (stated := _law_at(page, old)):
        moves.add_instances(page, old + new)
        moves.averaged(page, old * old - old, "==", DIRECT)
        by_lemma(page, "ratio-of-coins", _LEVEL, X=old, Y=new, R=ratio)
    elif said := _by_rule(page, {"rule": "shifted", "known": stated[0], "by": step}, stated[0]):
        own = next(one.term for one in said if isinstance(one, tree.Integrable))
        if canonical(own) != canonical(ratio):
            by_lemma(page, "equal-ratios", _LEVEL, X=old, Y=new, Q=own, R=ratio)
    return page.find(alike) is not None and all(page.show(one, LIGHT) for one in others)


def _reweigh(page: Page, change: _Change, ratio: Expr) -> bool:
    family = change.old

    def of_one(inner: Page, index: Expr) -> list[Formula]:
        triple = [change.at(one, index) for one in (family.body, change.new, ratio)]
        return measures.is_density(*triple) if _is_density(inner, *triple) else []

    if not moves.for_each(page, family.lower, family.upper, of_one):
        return False
    triple = tree.Joint((family.body, change.new, ratio))
    triples = tree.Slice(triple, family.variable, family.lower, family.upper)
    return bool(_by_rule(page, {"rule": "reweighed", "function": change.function, "of": triples}))


def _bound(page: Page, change: _Change, term: Expr) -> bool:
    """Where the density's logarithm has a slope of at most 1/scale, as Laplace's has."""
    family, step = change.old, canonical(change.new - change.old.body)
    laws = (
        one.body.law
        for one in page.state.known.values()
        if isinstance(one, Quantifier) and isinstance(one.body, tree.Distributed)
        if one.body.variable == family.body
    )
    law = next((one for one in laws if isinstance(one, tree.Law)), None)
    if law is None or tree.is_random(step) or not (scale := declared.arguments(law).get("scale")):
        return False
    ratio = declared.weight(law, family.body - step) / declared.weight(law, family.body)
    cost = tree.Call("abs", (step,)) / scale
    ratios, costs = (Template((family.variable,), one) for one in (ratio, cost))
    span = {"m": family.lower, "n": family.upper}
    if not (
        _reweigh(page, change, ratio)
        and by_lemma(page, "bounded-ratios", _LEVEL, X=term, R=ratios, w=costs, **span)
    ):
        return False
    total = tree.Accumulation("sum", cost, family.variable, family.lower, family.upper)
    for part in closed_parts(page.state.goal):
        if isinstance(part, tree.Call) and part.function == "exp":
            page.show(Relation("<=", total, part.arguments[0]), _LEVEL + 1)
    moves.averaged(page, term, ">=", DIRECT)
    return True


def _freeze(page: Page, label: str, fact: Quantifier, goal: Relation) -> None:
    """The goal may be the fact, with a random variable in the place of its number."""
    argument = Name(fact.variable)
    for part in shapes.conjuncts(fact.body):
        if not isinstance(part, Relation) or part.operator not in ("<=", ">=", "=="):
            continue
        values = {theirs for mine, theirs in _side_by_side(part, goal) if mine == argument}
        if len(values) != 1 or not tree.is_random(value := values.pop()):
            continue
        name = _argument(page, fact)
        gap = tree.substitute(_unaveraged(shapes.difference(part)), {fact.variable: Name(name)})
        for term in [gap] * (part.operator != "<=") + [-gap] * (part.operator != ">="):
            _hold(page, label, Template((name,), term), value)


def _hold(page: Page, label: str, function: Template, value: tree.Node) -> None:
    name = function.parameters[0]
    each = Relation(">=", Expectation(function.body), tree.ZERO)
    every = Quantifier("all", each, name, tree.Sort.REAL, -tree.INFINITY, tree.INFINITY)
    inner = page.beside(every)
    inner.use(label, inner.fix())
    if proof := inner.finish(EVIDENT) or inner.finish(DIRECT):
        page.have(every, proof)
        _by_rule(page, {"rule": "frozen", "function": function, "at": value})


def _unaveraged(term: Expr) -> Expr:
    if isinstance(term, Expectation):
        return term.operand
    return tree.map_children(term, lambda part: _unaveraged(cast(Expr, part)))
