"""The normal form of sums and inner products: a polynomial in atoms, which are terms again.

Sums and means are linear, and inner products bilinear. What does not depend on an index leaves its
sum, a range of a known short length is written out, and bound variables get standard names. Equal
forms prove equal values; unequal ones prove nothing.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce
from typing import TypeAlias, cast

from verify.kernel.general.definedness import is_opaque
from verify.kernel.reading import need
from verify.language.printing import to_text
from verify.terms import shapes, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import ONE, ZERO, Binary, Expr, Formula, Name, Relation

Monomial: TypeAlias = tuple[tuple[Expr, int], ...]
Polynomial: TypeAlias = dict[Monomial, Fraction]  # Shared between callers, who never change one.

_MAX_PRODUCTS = 20_000
_MAX_POWER = 16
_LONGEST_WRITTEN_OUT = 24
_UNIT: Polynomial = {(): Fraction(1)}

_text = lru_cache(maxsize=1 << 16)(to_text)


def added(parts: Iterable[Polynomial]) -> Polynomial:
    total: Polynomial = {}
    for part in parts:
        for monomial, size in part.items():
            total[monomial] = total.get(monomial, 0) + size
    return {monomial: size for monomial, size in total.items() if size}


def scaled(value: Polynomial, factor: Fraction | int) -> Polynomial:
    return {monomial: size * factor for monomial, size in value.items() if factor}


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    need(len(left) * len(right) <= _MAX_PRODUCTS, "a product has too many terms")
    return added({_merged(a, b): p * q} for a, p in left.items() for b, q in right.items())


def _merged(left: Monomial, right: Monomial) -> Monomial:
    if not (left and right):
        return left or right
    powers = dict(left)
    for atom, k in right:
        is_indicator = isinstance(atom, tree.Conditional)
        powers[atom] = 1 if is_indicator else powers.get(atom, 0) + k
    return tuple(sorted(powers.items(), key=lambda pair: _text(pair[0])))


def _of_atom(atom: Expr) -> Polynomial:
    return {((atom, 1),): Fraction(1)}


def constant(value: Polynomial) -> Fraction | None:
    return None if any(value) else value.get((), Fraction(0))


def _order(monomial: Monomial) -> tuple[bool, list[tuple[str, int]]]:
    return not monomial, [(_text(atom), k) for atom, k in monomial]


def written(value: Polynomial) -> Expr:
    """A term with this normal form. Zero is `0`, also as a vector."""
    terms = []
    for monomial in sorted(value, key=_order):
        size = abs(value[monomial])
        factors = [atom**k if k > 1 else atom for atom, k in monomial]
        term = shapes.product([tree.number(size)] * (size != 1) + factors)
        terms.append(term if value[monomial] > 0 else -term)
    return shapes.total(terms)


def canonical(term: Expr) -> Expr:
    return written(polynomial(term))


@lru_cache(maxsize=1 << 16)
def polynomial(term: Expr) -> Polynomial:
    match term:
        case tree.Number(value):
            return scaled(_UNIT, value)
        case tree.Negative(operand):
            return scaled(polynomial(operand), -1)
        case Binary("+" | "-" as sign, left, right):
            return added([polynomial(left), scaled(polynomial(right), 1 if sign == "+" else -1)])
        case Binary("*", left, right):
            return times(polynomial(left), polynomial(right))
        case Binary("/", left, right):
            return times(polynomial(left), _inverse(polynomial(right)))
        case Binary("^", base, exponent) if (power := _power(base, exponent)) is not None:
            return power
        case tree.Conditional(test, then, otherwise):
            truth = _of_atom(tree.indicator(canonical_formula(test)))
            return added([polynomial(otherwise), times(truth, polynomial(then - otherwise))])
        case tree.Dot(left, right):
            return _dot(polynomial(left), polynomial(right))
        case tree.Norm(operand):
            return polynomial(tree.Call("sqrt", (tree.Dot(operand, operand),)))
        case tree.Expectation(operand, given):
            parts = polynomial(operand).items()
            return added(scaled(_averaged(m, observed(given)), size) for m, size in parts)
        case tree.Joint() | tree.Slice():
            several = observed(term)
            is_one = not isinstance(several, tree.Joint | tree.Slice)
            return polynomial(several) if is_one else _of_atom(several)
        case tree.Information():
            return _information(term)
        case _ if is_opaque(term):
            return _of_atom(term)
        case tree.Accumulation() | tree.Fold():
            return _over_range(term)
    return _of_atom(tree.map_children(term, lambda child: canonical(cast(Expr, child))))


def _power(base: Expr, exponent: Expr) -> Polynomial | None:
    k = constant(polynomial(exponent))
    if k is None or k.denominator > 1 or abs(k) > _MAX_POWER:
        return None
    if isinstance(base, tree.Norm) and k % 2 == 0:
        base, k = tree.Dot(base.operand, base.operand), k / 2
    value = polynomial(base) if k >= 0 else _inverse(polynomial(base))
    return reduce(times, [value] * abs(int(k)), _UNIT)


def _inverse(value: Polynomial) -> Polynomial:
    if not value:
        return {}
    first = min(value, key=_order)
    size = scaled(_UNIT, 1 / value[first])
    if len(value) > 1:
        return times(size, _of_atom(ONE / written(times(size, value))))
    for atom, k in first:
        is_inverse = isinstance(atom, Binary) and atom.operator == "/"
        inverse = polynomial(cast(Binary, atom).right) if is_inverse else _of_atom(ONE / atom)
        size = reduce(times, [inverse] * k, size)
    return size


def split_vector(monomial: Monomial) -> tuple[Monomial, Expr]:
    """Its scalar part, and its one vector."""
    vectors = [pair for pair in monomial if is_vector(pair[0])]
    need([k for _, k in vectors] == [1], "expected a vector")
    return tuple(pair for pair in monomial if pair not in vectors), vectors[0][0]


def _dot(left: Polynomial, right: Polynomial) -> Polynomial:
    need(len(left) * len(right) <= _MAX_PRODUCTS, "a product has too many terms")
    rows, columns = ([(*split_vector(m), size) for m, size in v.items()] for v in (left, right))
    return added(
        {_merged(_merged(a, b), ((tree.Dot(*sorted((u, v), key=_text)), 1),)): p * q}
        for a, u, p in rows
        for b, v, q in columns
    )


def _over_range(term: tree.Accumulation | tree.Fold) -> Polynomial:
    count = constant(polynomial(term.upper - term.lower + 1))
    if count is not None and count <= _LONGEST_WRITTEN_OUT:
        members = [
            tree.substitute(term.body, {term.variable: term.lower + step})
            for step in range(int(count))
        ]
        if term.kind in ("sum", "prod"):
            return polynomial((shapes.total if term.kind == "sum" else shapes.product)(members))
        if members:
            return polynomial(reduce(lambda a, b: tree.Call(term.kind, (a, b)), members))
    term = _renamed(term, "?")
    term = replace(term, lower=canonical(term.lower), upper=canonical(term.upper))
    if isinstance(term, tree.Fold):
        return _of_atom(_standard(replace(term, body=canonical(term.body))))
    return added(scaled(_summed(term, m), size) for m, size in polynomial(term.body).items())


def _summed(over: tree.Accumulation, monomial: Monomial) -> Polynomial:
    """The sum of one monomial over a range."""

    def varies(atom: Expr) -> bool:
        return over.variable in tree.free_names(atom)

    inside = tuple(pair for pair in monomial if varies(pair[0]))
    outside = {tuple(pair for pair in monomial if pair not in inside): Fraction(1)}
    if not inside:
        count = tree.Call("max", (ZERO, over.upper - over.lower + 1))
        return times(outside, polynomial(count))
    dots = [(atom, k) for atom, k in inside if isinstance(atom, tree.Dot)]
    if len(dots) == 1 and dots[0][1] == 1 and not any(is_vector(atom) for atom, _ in inside):
        fixed, moving = sorted((dots[0][0].left, dots[0][0].right), key=varies)
        if not varies(fixed):
            rest = _merged(tuple(pair for pair in inside if pair not in dots), ((moving, 1),))
            return times(outside, _dot(_of_atom(fixed), _summed(over, rest)))
    return times(outside, _of_atom(_standard(replace(over, body=written({inside: Fraction(1)})))))


def is_fixed_sum(term: Expr) -> bool:
    """Whether it is a finite sum, over the same range at every outcome."""
    is_sum = isinstance(term, tree.Accumulation) and not is_opaque(term)
    return is_sum and not any(map(tree.is_random, tree.children(term)[1:]))


def _averaged(monomial: Monomial, given: Expr) -> Polynomial:
    """The mean of one monomial."""
    inside = tuple(pair for pair in monomial if tree.is_random(pair[0]))
    outside = {tuple(pair for pair in monomial if pair not in inside): Fraction(1)}
    if not inside:
        return outside
    operand = written({inside: Fraction(1)})
    if isinstance(operand, tree.Accumulation) and is_fixed_sum(operand):
        over = _renamed(operand, tree.fresh("?", tree.free_names(operand.body + given)))
        return times(outside, polynomial(replace(over, body=tree.Expectation(over.body, given))))
    dots = [(atom, k) for atom, k in inside if isinstance(atom, tree.Dot)]
    if len(dots) == 1 and dots[0][1] == 1 and not is_vector(operand):
        fixed, moving = sorted((dots[0][0].left, dots[0][0].right), key=tree.is_random)
        if not tree.is_random(fixed):
            rest = _merged(tuple(pair for pair in inside if pair not in dots), ((moving, 1),))
            return times(outside, _dot(_of_atom(fixed), _averaged(rest, given)))
    return times(outside, _of_atom(tree.Expectation(operand, given)))


@lru_cache(maxsize=1 << 14)
def observed(several: Expr) -> Expr:
    """Variables that tell just what these do: in order, each once, and without constants."""
    if isinstance(several, tree.Slice):
        count = constant(polynomial(several.upper - several.lower + 1))
        if count is None or count > _LONGEST_WRITTEN_OUT or tree.INFINITY in tree.walk(several):
            return _members(several) if tree.is_random(several) else tree.NOTHING
        indices = (several.lower + step for step in range(int(count)))
        parts = [tree.substitute(several.body, {several.variable: one}) for one in indices]
    elif isinstance(several, tree.Joint):
        parts = list(several.parts)
    else:
        return value if tree.is_random(value := canonical(several)) else tree.NOTHING
    return _together(set[Expr]().union(*map(variables_of, parts)))


def variables_of(several: Expr) -> set[Expr]:
    found = observed(several)
    return set(found.parts) if isinstance(found, tree.Joint) else {found}


def _together(parts: set[Expr]) -> Expr:
    return next(iter(parts)) if len(parts) == 1 else tree.Joint(tuple(sorted(parts, key=_text)))


def _information(term: tree.Information) -> Polynomial:
    """It is symmetric, and what is given tells nothing more."""
    given = variables_of(term.given)
    sides = [_together(variables_of(side) - given) for side in (term.left, term.right)]
    if tree.NOTHING in sides:
        return {}
    left, right = sorted(sides, key=_text)
    return _of_atom(tree.Information(left, right, _together(given)))


def _members(members: tree.Slice) -> tree.Slice:
    return _standard(replace(members, lower=_end(members.lower), upper=_end(members.upper)))


_Bound = tree.Accumulation | tree.Fold | tree.Quantifier | tree.Slice


def _renamed(node: tree.N, name: str) -> tree.N:
    assert isinstance(node, _Bound)
    name = tree.fresh(name, tree.free_names(node.body) - {node.variable})
    value = tree.variable(name, node.sort) if isinstance(node, tree.Quantifier) else Name(name)
    body = tree.substitute(node.body, {node.variable: value})
    return cast(tree.N, replace(node, body=body, variable=name))  # type: ignore[arg-type]


def _standard(node: tree.N) -> tree.N:
    """A bound variable is named for the depth of the binders inside its own."""
    node = _renamed(node, f"#{_height(node)}")
    assert isinstance(node, _Bound)
    if isinstance(node, tree.Quantifier):
        return cast(tree.N, replace(node, body=canonical_formula(node.body)))
    return cast(tree.N, replace(node, body=canonical(node.body)))


@tree.remembered
def _height(node: tree.Node) -> int:
    return isinstance(node, _Bound) + max(map(_height, tree.children(node)), default=0)


def gap(relation: Relation) -> Expr:
    """A number that compares with 0 as the left side does with the right."""
    difference = relation.left - relation.right
    return tree.Dot(difference, difference) if is_vector(difference) else difference


@tree.remembered
@lru_cache(maxsize=1 << 14)
def canonical_formula(formula: Formula) -> Formula:
    match formula:
        case Relation(operator):
            value = polynomial(gap(formula))
            lead = value[min(value, key=_order)] if value else Fraction(1)
            operator = operator if lead > 0 else tree.FLIPPED[operator]
            return Relation(operator, written(scaled(value, 1 / lead)), ZERO)
        case tree.Quantifier():
            ends = replace(formula, lower=_end(formula.lower), upper=_end(formula.upper))
            return _standard(ends)
        case tree.Surely(body) if not tree.is_random(body):
            return canonical_formula(body)
        case tree.Independent(tree.Slice() as members):
            return tree.Independent(_members(members))
        case tree.Independent(members):
            return tree.Independent(tree.map_children(members, lambda p: observed(cast(Expr, p))))
        case tree.Property() | tree.Integrable() | tree.Alike() | tree.Determined():
            return tree.map_children(formula, lambda child: canonical(cast(Expr, child)))
        case tree.Defined(tree.Information() as term):
            value = _information(term)
            return tree.Defined(written(value)) if value else Relation("==", ZERO, ZERO)
        case tree.Defined() | tree.Distributed():
            return formula
    return tree.map_children(formula, lambda child: canonical_formula(cast(Formula, child)))


def _end(end: Expr) -> Expr:
    return end if shapes.infinity_sign(end) else canonical(end)
