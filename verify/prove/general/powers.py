"""Powers of one base whose exponents differ by a step, as in an induction."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import permutations

from verify.kernel.general import canonical
from verify.kernel.general.canonical import polynomial
from verify.prove.general.occurrences import occurrences
from verify.prove.general.pages import EVIDENT, LIGHT, Page
from verify.terms import tree
from verify.terms.tree import ZERO, Expr, Formula, Relation

_MOST_STEPS = 3


def add_power_facts(page: Page, formulas: Iterable[Formula]) -> None:
    """The normal form for numbers knows these already of a base that is positive."""
    found = (
        one.arguments for formula in formulas for one in occurrences(formula) if one.head == " ^"
    )
    powers = list(dict.fromkeys((base, exponent) for base, exponent in found if base and exponent))
    for (base, high), (other, low) in permutations(powers, 2):
        if base != other or not tree.free_names(base):
            continue
        step = canonical.constant(polynomial(high - low))
        is_next = step is not None and step.denominator == 1 and 0 < step <= _MOST_STEPS
        is_next = is_next and not _is_real(low, page.state.integers)
        if not (is_next or _is_double(high, low)) or page.attempt(Relation(">", base, ZERO), LIGHT):
            continue
        if is_next:
            for k in reversed(range(int(step or 0))):
                page.cite("next power", EVIDENT, x=base, n=canonical.canonical(low + k))
        else:
            page.cite("double power", LIGHT, x=base, y=low, z=high)
        page.show(Relation(">=", base**low, ZERO), LIGHT)


@lru_cache(maxsize=1 << 14)
def has_real_power(node: tree.Node, integers: frozenset[str]) -> bool:
    """Whether an exponent has a real variable, with which every search for numbers is dear."""
    powers = (
        one for one in tree.walk(node) if isinstance(one, tree.Binary) and one.operator == "^"
    )
    return any(_is_real(one.right, integers | _indices(node)) for one in powers)


def _indices(node: tree.Node) -> set[str]:
    return {name for part in tree.walk(node) for name in tree.bound_names(part)}


def _is_real(exponent: Expr, integers: frozenset[str]) -> bool:
    return tree.is_elementary(exponent) and not tree.free_names(exponent) <= integers


def _is_double(high: Expr, low: Expr) -> bool:
    match high, low:
        case tree.Binary("^", tree.Number(two), a), tree.Binary("^", base, b) if two == 2:
            return base == tree.number(2) and canonical.constant(polynomial(a - b)) == 1
    return not polynomial(high - low * 2)
