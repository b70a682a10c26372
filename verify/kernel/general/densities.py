"""What defines a divergence of arbitrary laws: it is a function of a mean of their densities."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

from verify.kernel import reading, trust
from verify.kernel.general.definedness import conditions, validity
from verify.kernel.general.sorting import require_sort, require_well_formed
from verify.kernel.general.states import State
from verify.kernel.reading import need
from verify.language import declared
from verify.library import DIVERGENCES
from verify.terms import chance, logic, shapes, tree
from verify.terms.tree import ONE, ZERO, Defined, Divergence, Expr, Formula, Relation, Surely


def densities(state: State, data: dict[str, Any]) -> State:
    """Move to the laws' own space, with their average as its chance, and name their densities.

    What is known of the random variables of the space before is forgotten. With a `count`, the
    space is that of so many independent draws, and each name is a family, with a member for each.
    """
    need(not chance.has_variables(state.goal), "the goal speaks of a random variable")
    named: dict[tree.Node, Expr] = {}
    for name, text in reading.typed(data.get("names"), dict).items():
        need(reading.name(name) not in state.names, f"{name} is not a new name")
        require_well_formed(law := reading.law(text), state.integers)
        named[law] = tree.Random(name, tree.Sort.REAL)
    terms = [_divergence(state, text) for text in reading.typed(data.get("of"), list)]
    for node in (*named, *terms):
        is_older = tree.free_names(node).isdisjoint(data["names"])
        need(is_older and not chance.has_variables(node), "a law depends on a random variable")
    if "count" in data:
        require_sort(count := state.term(data["count"]), tree.Sort.WHOLE, state.integers)
        is_older = tree.free_names(count).isdisjoint(data["names"])
        need(is_older and not chance.has_variables(count), "the count depends on a random variable")
        facts = _of_draws(named, terms, count)
    else:
        facts = _of_one_draw(named, terms)
    trust.note("densities")
    kept = {label: one for label, one in state.known.items() if not chance.has_variables(one)}
    return replace(state, known=kept).knowing(data.get("as"), shapes.joined("and", facts))


def _of_one_draw(named: Mapping[tree.Node, Expr], terms: list[Divergence]) -> list[Formula]:
    facts = [fact for law in named for fact in _of_law(law, named)]
    return facts + [fact for one in terms for fact in _of_divergence(one, named)]


def _of_draws(
    named: Mapping[tree.Node, Expr], terms: list[Divergence], count: Expr
) -> list[Formula]:
    """The density of copies of a law is the product of its densities at the draws."""
    taken = set[str]().union(*map(tree.free_names, (*named, *named.values(), *terms, count)))
    span = tree.fresh("i", taken), ONE, count
    members: dict[tree.Node, Expr] = {
        law: replace(cast(tree.Random, one), indices=(tree.Name(span[0]),))
        for law, one in named.items()
    }
    products: dict[tree.Node, Expr] = {
        tree.Copies(cast(tree.AnyLaw, law), count): tree.Fold("prod", one, *span)
        for law, one in members.items()
    }
    each = _of_one_draw(members, [one for one in terms if one.left not in products])
    return [
        tree.Independent(tree.Slice(tree.Joint(tuple(members.values())), *span)),
        *(logic.over_range(fact, *span) for fact in each),
        *(fact for one in terms if one.left in products for fact in _of_divergence(one, products)),
    ]


def _of_law(law: tree.Node, named: Mapping[tree.Node, Expr]) -> Iterator[Formula]:
    density = named[law]
    yield Surely(Relation(">=", density, ZERO))
    yield tree.Integrable(density)
    yield Relation("==", tree.Expectation(density), ONE)
    if isinstance(law, tree.Mixture) and law.first in named and law.second in named:
        mixed = law.weight * named[law.first] + (ONE - law.weight) * named[law.second]
        yield _given(validity(law), [Surely(Relation("==", density, mixed))])


def _of_divergence(term: Divergence, named: Mapping[tree.Node, Expr]) -> Iterator[Formula]:
    need(term.left in named and term.right in named, "a law has no density")
    p, q, valid, finite = named[term.left], named[term.right], validity(term), Defined(term)
    if tree.INFINITY in term.arguments:
        yield _given([*valid, finite], [Surely(Relation("<=", p, tree.Call("exp", (term,)) * q))])
        bound = tree.Name(tree.fresh("c", tree.free_names(term + p + q)))
        below = Surely(Relation("<=", p, tree.Call("exp", (bound,)) * q))
        least = _given([*valid, below], [finite, Relation("<=", term, bound)])
        yield tree.Quantifier(
            "all", least, bound.name, tree.Sort.REAL, -tree.INFINITY, tree.INFINITY
        )
        return
    declaration = DIVERGENCES[term.kind]
    values = dict(zip(declaration.parameters, term.arguments, strict=True))
    mean = tree.Expectation(declared.term(declaration.integrand, **values, p=p, q=q))
    outer = declared.term(declaration.of_integral)
    signs = (one for one in conditions(outer) if "mean" in tree.free_names(one))
    needs: list[Formula] = [tree.Integrable(mean.operand)]
    needs += [tree.substitute(one, {**values, "mean": mean}) for one in signs]
    if declaration.finite_if:
        needs.append(Surely(declared.formula(declaration.finite_if, **values, p=p, q=q)))
    value = Relation("==", term, tree.substitute(outer, {**values, "mean": mean}))
    yield _given([*valid, finite], [*needs, value])
    yield _given([*valid, *needs], [finite])


def copies(state: State, data: dict[str, Any]) -> State:
    """A divergence `of` n >= 1 copies of each law follows from that of one, finite or not."""
    term = _divergence(state, data.get("of"))
    first, second, formula = term.left, term.right, DIVERGENCES[term.kind].copies
    if not (isinstance(first, tree.Copies) and isinstance(second, tree.Copies) and formula):
        raise reading.CertificateError("expected a divergence of copies that has a formula")
    need(first.count == second.count, "expected equally many copies")
    one = replace(term, left=first.law, right=second.law)
    valid = [*validity(term), Relation(">=", first.count, ONE)]
    value = Relation("==", term, declared.term(formula, n=first.count, d=one))
    ways = (
        _given([*valid, Defined(a)], [Defined(b), value]) for a, b in ((term, one), (one, term))
    )
    trust.note("copies")
    return state.knowing(data.get("as"), shapes.joined("and", list(ways)))


def processed(state: State, data: dict[str, Any]) -> State:
    """A divergence `of` two outputs k[p] and k[q] of a channel is at most that of its inputs.

    Each is an f-divergence, or grows with one: Liese and Vajda, IEEE Trans. Inf. Theory 52 (2006).
    """
    trust.note("data processing")
    return state.knowing(data.get("as"), data_processing(_divergence(state, data.get("of"))))


def data_processing(after: Divergence) -> Formula:
    first, second = (chance.input_law(one) for one in (after.left, after.right))
    if first is None or second is None:
        raise reading.CertificateError("expected the outputs of a channel")
    left, right = cast(tree.Unknown, after.left), cast(tree.Unknown, after.right)
    need((left.name, left.indices[:-1]) == (right.name, right.indices[:-1]), "the channels differ")
    before = replace(after, left=first, right=second)
    return _given(
        [*validity(after), Defined(before)], [Defined(after), Relation("<=", after, before)]
    )


def _divergence(state: State, text: object) -> Divergence:
    need(isinstance(found := state.term(text), Divergence), "expected a divergence")
    term = cast(Divergence, found)
    need(term.kind in DIVERGENCES and not chance.has_variables(term), "no such divergence")
    declaration = DIVERGENCES[term.kind]
    need(len(term.arguments) == len(declaration.parameters), "no such divergence")
    need(declaration.of_order_inf or tree.INFINITY not in term.arguments, "no such divergence")
    need(chance.has_chance(term), "expected an arbitrary law")
    return term


def _given(premises: list[Formula], claims: list[Formula]) -> Formula:
    claim = shapes.joined("and", claims)
    return tree.Implication(shapes.joined("and", premises), claim) if premises else claim
