"""A goal about sums, from an inequality for one term.

A goal G >= 0 that is linear in its sums is the sum of its terms. Otherwise it is replaced by its
tangent plane, with the whole sums as constants, and what is left over is shared out among the terms
by weights that sum to 1. That gives Jensen's inequality, the log-sum inequality and their kin.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice, permutations

from verify.kernel.general import canonical, leaves
from verify.kernel.general.canonical import polynomial, written
from verify.prove.general import ranges
from verify.prove.general.cancelling import cancelled, exponents
from verify.prove.general.monomials import coefficient
from verify.prove.general.occurrences import body_at, closed_parts, ranged_atoms, replaced, summand
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page, Proof
from verify.prove.general.reduction import choose_rewrites
from verify.prove.general.variation import NotSmooth, variation
from verify.terms import logic, shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import ONE, ZERO, Accumulation, Binary, Expr, Name, Relation

Span = tuple[Expr, Expr]


def gap_of(page: Page, relation: Relation) -> Expr:
    return written(leaves.in_normal_form(ranges.oriented(relation), choose_rewrites(page)[0]))


def outer_sums(term: tree.Node) -> list[Accumulation]:
    """The finite sums of a normal form that are inside no other."""
    if isinstance(term, tree.Binding):
        is_sum = isinstance(term, Accumulation) and term in ranged_atoms(term)
        return [term] if is_sum else []  # type: ignore[list-item]
    return list(dict.fromkeys(one for child in tree.children(term) for one in outer_sums(child)))


def by_terms(page: Page, level: int) -> Proof | None:
    goal = page.state.goal
    if not isinstance(goal, Relation) or goal.operator == "!=":
        return None
    operator = ranges.sign_of(goal)
    tried = set[Expr]()
    gap = gap_of(page, goal)
    if is_taken_apart(page, gap):
        return None
    for total in _totals(page, gap, operator):
        if (key := canonical.canonical(total.body)) in tried:
            continue
        tried.add(key)
        for sign in (operator, ">=")[: 1 + (operator == ">")]:
            trial = page.copy()
            for note in ("one term", *(("apart", term) for term in outer_sums(gap))):
                trial.mark(note)
            if ranges.summed(trial, total, sign, level - 1) and (proof := trial.finish(DIRECT)):
                return proof
    return None


def is_taken_apart(page: Page, gap: Expr) -> bool:
    """Whether this is a goal for one term, in which every sum is one of the constants."""
    return page.is_marked("one term") and all(
        page.is_marked(("apart", one)) for one in outer_sums(gap)
    )


def _totals(page: Page, gap: Expr, operator: tree.Comparison) -> Iterator[Accumulation]:
    gaps = [*_unwrapped(gap), gap, *_less_known(page, gap)]
    for part in gaps:
        spans = dict.fromkeys((term.lower, term.upper) for term in outer_sums(part))
        for span in spans if part is not gap or spans else _spans_of_weights(page):
            index = Name(page.new_name("i", part))
            try:
                for body in _terms(page, part, span, index, operator):
                    yield Accumulation(
                        "sum", written(cancelled(polynomial(body), [index.name])), index.name, *span
                    )
            except NotSmooth:
                continue


def _unwrapped(gap: Expr) -> Iterator[Expr]:
    """Forms with the same sign that are linear in the sums: cleared of them as denominators, or
    with a logarithm or an exponential undone.
    """
    value = polynomial(gap)
    wrapped = {
        atom: k for m in value for atom, k in m if outer_sums(atom) and atom not in outer_sums(gap)
    }
    bottoms = [
        atom.right**k
        for atom, k in wrapped.items()
        if isinstance(atom, Binary) and atom.operator == "/"
    ]
    if bottoms and len(bottoms) == len(wrapped):
        cleared = cancelled(polynomial(shapes.product([gap, *bottoms])))
        if all(sum(k for atom, k in m if outer_sums(atom)) < 2 for m in cleared):
            yield written(cleared)
    for atom in wrapped if len(wrapped) == 1 else ():
        size = value.get(((atom, 1),))
        if size and isinstance(atom, tree.Call) and atom.function == "log":
            rest = canonical.canonical(atom - gap / size)
            if not outer_sums(rest):
                yield canonical.canonical((atom.arguments[0] - tree.Call("exp", (rest,))) * size)


def _known_with_sums(page: Page) -> list[Relation]:
    """What is known of sums, but for what the search has added about single ones."""
    found = (one for one in page.given.values() if isinstance(one, Relation))
    return [one for one in found if one.operator != "!=" and ranged_atoms(one)]


def _spans_of_weights(page: Page) -> list[Span]:
    found = (
        term
        for fact in _known_with_sums(page)
        for term in outer_sums(canonical.canonical(ranges.oriented(fact)))
    )
    return list(dict.fromkeys((term.lower, term.upper) for term in found))[:2]


def _less_known(page: Page, gap: Expr) -> Iterator[Expr]:
    """The gap, less the multiple of a known one that takes a term out of it."""
    value = polynomial(gap)
    for fact in reversed([one for one in page.given.values() if isinstance(one, Relation)]):
        if fact.operator == "!=" or is_vector(shapes.difference(fact)):
            continue
        known = polynomial(gap_of(page, fact))
        if not outer_sums(written(known)) or len(known) < 2:
            continue
        for monomial in [m for m in known if m][:3]:
            factor = coefficient(value, monomial)
            if factor and not ranged_atoms(written(factor)):
                factor = canonical.scaled(factor, 1 / known[monomial])
                if fact.operator == "==" or any(size > 0 for size in factor.values()):
                    yield canonical.canonical(gap - written(factor) * written(known))
        for name in closed_parts(gap) if len(known) == 2 else ():
            if isinstance(name, Name) and name.name not in page.state.integers:
                size = known.get(((name, 1),))
                tight = name - written(canonical.scaled(known, 1 / size)) if size else name
                yield canonical.canonical(replaced(gap, name, tight))


def _terms(
    page: Page, gap: Expr, span: Span, index: Name, operator: tree.Comparison
) -> Iterator[Expr]:
    kinks = (part for part in closed_parts(gap) if _has_a_kink(part))
    fixed = {term for part in kinks for term in outer_sums(part)}
    sums = [one for one in outer_sums(gap) if (one.lower, one.upper) == span and one not in fixed]
    linear = variation(gap, {term: body_at(term, index) for term in sums})
    rest = written(cancelled(polynomial(gap - variation(gap, {term: term for term in sums}))))
    families = logic.unknowns(linear).keys()
    totals = [
        one
        for one in _totals_known(page, span, index)
        if not sums or logic.unknowns(one[0]).keys() <= families
    ]
    sign: tree.Comparison = "==" if operator == "==" else ">="
    if rest == ZERO or (sums and page.attempt(Relation(sign, rest, ZERO), LIGHT)):
        yield linear
    if rest != ZERO:
        weights = _weights(page, span, index, sums, totals, linear)
        for weight in islice(weights, 3 if operator == "==" else 5):
            yield linear + weight * rest
    for (first, total), (second, other) in permutations(totals[:3], 2):
        if total == other and rest == ZERO:
            yield linear - first + second
            yield from [linear - (first - second) / 2] * (operator == "==")
    count = span[1] - span[0] + 1
    for member, total in totals[:2] if operator != "==" else ():
        if isinstance(member, tree.Unknown) and not is_vector(member):
            mean = total / count
            slope = replaced(variation(linear, {member: ONE}), member, mean)
            yield linear + rest / count - slope * (member - mean)


def _has_a_kink(node: tree.Node) -> bool:
    is_piecewise = isinstance(node, tree.Call) and node.function in ("abs", "max", "min")
    return is_piecewise or isinstance(node, tree.Conditional)


def _totals_known(page: Page, span: Span, index: Name) -> Iterator[tuple[Expr, Expr]]:
    """The term and the value of each sum over this range that is known, or known to be bounded."""
    for fact in page.state.known.values():
        if not isinstance(fact, Relation) or fact.operator == "!=" or not ranged_atoms(fact):
            continue
        value = polynomial(shapes.difference(fact))
        sums = outer_sums(written(value))
        if len(sums) == 1 and (sums[0].lower, sums[0].upper) == span and not is_vector(sums[0]):
            size = value.get(((sums[0], 1),))
            total = canonical.canonical(sums[0] - written(value) / (size or 1))
            is_stated = fact.operator == "==" or (fact in page.given.values() and total != ZERO)
            is_stated = is_stated and (fact.operator == "==" or len(value) == 2)
            if size and is_stated and not ranged_atoms(total):
                yield canonical.canonical(body_at(sums[0], index)), total


def _weights(
    page: Page,
    span: Span,
    index: Name,
    sums: list[Accumulation],
    totals: list[tuple[Expr, Expr]],
    linear: Expr,
) -> Iterator[Expr]:
    """Terms whose sum is 1. Those that the terms at hand share come first."""
    shared = set(closed_parts(canonical.canonical(linear)))
    known = sorted((one for one in totals if one[1] != ZERO), key=lambda one: one[0] not in shared)
    yield from (member / total for member, total in known if member in shared)
    count = span[1] - span[0] + 1
    if page.attempt(Relation(">", count, ZERO), EVIDENT):
        yield ONE / count
    else:
        page.doubts.insert(0, Relation(">", count, ZERO))
    yield from (member / total for member, total in known if member not in shared)
    for name in sorted(
        page.state.integers
        & set[str]().union(*map(tree.free_names, page.given.values())) - tree.free_names(count)
    ):
        if page.attempt(shapes.joined("and", logic.within(Name(name), *span)), EVIDENT):
            yield tree.indicator(Relation("==", index, Name(name)))
    for term in sums if len(sums) > 1 else ():
        if not is_vector(term) and page.find(Relation(">", term, ZERO)):
            yield body_at(term, index) / term


def by_pairs(page: Page, level: int) -> Proof | None:
    """A goal that is quadratic in its sums is a double sum, whose terms are taken in pairs."""
    goal = page.state.goal
    if not isinstance(goal, Relation) or goal.operator not in ("<=", ">=", "=="):
        return None
    gap = gap_of(page, goal)
    sums = outer_sums(gap)
    if len(spans := {(term.lower, term.upper) for term in sums}) != 1 or any(map(is_vector, sums)):
        return None
    (span,) = spans
    i = Name(page.new_name("i", gap))
    j = Name(page.new_name("j", gap, i))
    count, terms, degrees = span[1] - span[0] + 1, list[Expr](), set[int]()
    units = [member / total for member, total in _totals_known(page, span, i) if total != ZERO]
    unit = tree.Template((i.name,), units[0] if units else ONE / count)
    for monomial, size in polynomial(gap).items():
        factors = [summand(atom) for atom, k in monomial if atom in sums for _ in range(k)]
        rest = written({tuple(pair for pair in monomial if pair[0] not in sums): size})
        if len(factors) > 2 or outer_sums(rest):
            return None
        degrees.add(len(factors))
        first, second = [*factors, unit, unit][:2]
        terms.append(rest * (first.at(i) * second.at(j) + first.at(j) * second.at(i)))
    trial, sign = page.copy(), "==" if goal.operator == "==" else ">="
    body = written(cancelled(polynomial(shapes.total(terms)), [i.name, j.name]))
    trial.mark("one term")
    if 2 in degrees and _double_sum(trial, body, i, j, span, sign, max(1, level - 1)):  # type: ignore[arg-type]
        return trial.finish(DIRECT)
    return None


def _double_sum(
    page: Page, body: Expr, i: Name, j: Name, span: Span, sign: tree.Comparison, level: int
) -> bool:
    inner = Accumulation("sum", body, j.name, *span)
    rows = page.beside(
        tree.Quantifier("all", Relation(sign, inner, ZERO), i.name, tree.Sort.WHOLE, *span)
    )
    row = tree.substitute(inner, {i.name: rows.fix()})
    if not ranges.summed(rows, row, sign, level) or not (proof := rows.finish(EVIDENT)):
        return False
    page.have(
        tree.Quantifier("all", Relation(sign, inner, ZERO), i.name, tree.Sort.WHOLE, *span), proof
    )
    return ranges.summed(page, Accumulation("sum", inner, i.name, *span), sign, EVIDENT)


def add_cauchy_schwarz(page: Page) -> bool:
    """For three sums at hand, one of whose terms is the geometric mean of the other two."""
    formulas = [page.state.goal, *_known_with_sums(page)]
    stated = (
        part for one in formulas for part in closed_parts(one) if isinstance(part, Accumulation)
    )
    sums = [one for one in dict.fromkeys([*stated, *ranges.about(formulas)]) if ranged_atoms(one)]
    count = len(page.state.known)
    for span in dict.fromkeys(
        (canonical.canonical(t.lower), canonical.canonical(t.upper)) for t in sums
    ):
        i = Name(page.new_name("i", *sums))
        j = Name(page.new_name("j", i, *sums))
        own = (
            t
            for t in sums
            if t.kind == "sum"
            and (canonical.canonical(t.lower), canonical.canonical(t.upper)) == span
        )
        bodies = {
            frozenset(exponents(b).items()): b
            for b in (ONE, *(body_at(t, i) for t in own))
            if not is_vector(b)
        }
        for (a, first), (b, second) in combinations(bodies.items(), 2):
            mean = {
                atom: (dict(a).get(atom, 0) + dict(b).get(atom, 0)) / Fraction(2)
                for atom in dict(a) | dict(b)
            }
            if (third := bodies.get(frozenset((atom, k) for atom, k in mean.items() if k))) is None:
                continue
            u, v, w = (tree.Template((i.name,), body) for body in (first, second, third))
            body = u.at(i) * v.at(j) + u.at(j) * v.at(i) - w.at(i) * w.at(j) * 2
            _double_sum(page, body, i, j, span, ">=", DIRECT)
    return len(page.state.known) > count
