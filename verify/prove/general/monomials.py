"""A normal form, taken apart by the atoms that vary: the random ones, unless others are named."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction

from verify.kernel.general import canonical
from verify.kernel.general.canonical import Monomial, Polynomial, polynomial, written
from verify.prove.general.cancelling import cancelled
from verify.prove.general.occurrences import body_at
from verify.terms import shapes, tree
from verify.terms.tree import (
    ONE,
    ZERO,
    Expr,
    Template,
)


def moving(value: Polynomial, varies: Callable[[Expr], bool] = tree.is_random) -> Polynomial:
    return {m: size for m, size in value.items() if any(varies(atom) for atom, _ in m)}


def grouped(value: Polynomial, varies: Callable[[Expr], bool] = tree.is_random) -> dict[Expr, Expr]:
    """Each product of atoms that vary, with its coefficient. That of the rest is 1."""
    groups: dict[Monomial, Polynomial] = {}
    for monomial, size in value.items():
        core = tuple(pair for pair in monomial if varies(pair[0]))
        groups.setdefault(core, {})[tuple(pair for pair in monomial if pair not in core)] = size
    return {written({core: Fraction(1)}): written(rest) for core, rest in groups.items()}


def ratio(
    top: Polynomial, bottom: Polynomial, varies: Callable[[Expr], bool] = tree.is_random
) -> Expr | None:
    """The one that does not vary, if there plainly is one."""
    above, below = grouped(top, varies), grouped(bottom, varies)
    if not above or above.keys() != below.keys():
        return None
    ratios = {tidy(above[core] / below[core]) for core in above}
    return ratios.pop() if len(ratios) == 1 else None


def as_a_line(term: Expr) -> tuple[Expr, Expr, Expr]:
    """Its random part, a constant factor of that, and the constant rest."""
    groups = grouped(polynomial(term))
    rest = groups.pop(ONE, ZERO)
    if len(groups) == 1:
        return *next(iter(groups.items())), rest
    return canonical.canonical(term - rest), ONE, rest


def tidy(term: Expr) -> Expr:
    return written(cancelled(polynomial(term)))


def factors_of(term: Expr) -> list[Expr]:
    """Those of a monomial in normal form, each as often as it occurs."""
    return [atom for monomial in polynomial(term) for atom, k in monomial for _ in range(k)]


def product(factors: Iterable[Expr]) -> Expr:
    return canonical.canonical(shapes.product(list(factors)))


def as_one_sum(term: Expr) -> tuple[Template, Expr, Expr, Expr] | None:
    """The random part as a sum over one range: its term, its ends, and the constant rest."""
    groups = grouped(polynomial(term))
    sums = [
        one for one in groups if isinstance(one, tree.Accumulation) and canonical.is_fixed_sum(one)
    ]
    if len({(one.lower, one.upper) for one in sums}) != 1 or len(groups.keys() - {ONE}) > len(sums):
        return None
    index = tree.Name(tree.fresh("i", tree.free_names(term)))
    body = shapes.total([groups[one] * body_at(one, index) for one in sums])
    member = Template((index.name,), canonical.canonical(body))
    return member, sums[0].lower, sums[0].upper, groups.get(ONE, tree.ZERO)


def coefficient(value: Polynomial, part: Monomial) -> Polynomial:
    own = ((m, size) for m, size in value.items() if set(part) <= set(m))
    return {tuple(pair for pair in m if pair not in part): size for m, size in own}
