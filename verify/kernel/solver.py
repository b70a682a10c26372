"""The one question that z3 is asked: do these polynomial sign conditions contradict each other?

For x > 1 and x^2 - x <= 0 it answers yes. Only a yes is ever used.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, lru_cache
from typing import TypeAlias

from flint import fmpz

from verify.kernel import trust
from verify.kernel.linear import Row, terms_of
from verify.kernel.ratios import Polynomial, Ratio
from verify.kernel.solver_process import ask
from verify.terms.tree import Comparison

Signs: TypeAlias = frozenset[int]

POSITIVE, NEGATIVE, NULL = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | NULL, NEGATIVE | NULL, POSITIVE | NEGATIVE
ANY = NONZERO | NULL
SIGNS: dict[Comparison, Signs] = {
    "<": NEGATIVE, "<=": NONPOSITIVE, "==": NULL, "!=": NONZERO, ">=": NONNEGATIVE, ">": POSITIVE,
}  # fmt: skip

# nlsat is given clauses as they are, and reads no strict comparison.
_LITERALS = {
    NEGATIVE: "(not (>= {} 0))", NONPOSITIVE: "(<= {} 0)", NULL: "(= {} 0)",
    NONZERO: "(not (= {} 0))", NONNEGATIVE: "(>= {} 0)", POSITIVE: "(not (<= {} 0))",
}  # fmt: skip
_RESOURCE_LIMIT = 100_000
_MAX_DEGREE = 130
_FRUITLESS: ContextVar[set[int] | None] = ContextVar("fruitless", default=None)


class Clause:
    """At least one of the ratios has one of the signs beside it. Every ratio is defined."""

    def __init__(self, *literals: tuple[Ratio, Signs]) -> None:
        self.literals = literals

    @cached_property
    def generators(self) -> set[int]:
        return set[int]().union(*(value.generators for value, _ in self.literals))

    @cached_property
    def rows(self) -> list[Row]:
        """What it says as inequalities on one polynomial, if it is that simple."""
        (value, signs), *others = self.literals
        if others or not value.bottom.is_one():
            return []
        terms = terms_of(value.top)
        return [
            Row({key: side * size for key, size in terms.items()}, 0 not in signs)
            for side in (1, -1)
            if -side not in signs
        ]

    @cached_property
    def text(self) -> str:
        """In SMT-LIB. A clause of very high degree is left out, which can only lose a proof."""
        options, lines = [], []
        for value, signs in self.literals:
            if max(value.top.total_degree(), value.bottom.total_degree()) > _MAX_DEGREE:
                return ""
            term, bottom = _terms(value)
            if bottom is not None:
                lines.append(_LITERALS[NONZERO].format(bottom))
                term = f"(* {term} {bottom})"
            options.append(_LITERALS[signs].format(term))
        lines.append(options[0] if len(options) == 1 else f"(or {' '.join(options)})")
        return "".join(f"(assert {line})" for line in lines)


@lru_cache(maxsize=4096)
def _terms(value: Ratio) -> tuple[str, str | None]:
    return _term(value.top), None if value.bottom.is_one() else _term(value.bottom)


def _term(polynomial: Polynomial) -> str:
    """A positive multiple of the polynomial, with whole coefficients."""
    parts = ["0"]
    for monomial, coefficient in terms_of(polynomial).items():
        # Through flint, because Python refuses to print very long integers.
        size = str(fmpz(abs(coefficient)))
        factors = "".join(f" g{index}" * k for index, k in monomial)
        signed = size if coefficient > 0 else f"(- {size})"
        parts.append(f"(* {signed}{factors})" if factors else signed)
    return f"(+ {' '.join(parts)})"


def contradictory(clauses: list[Clause], integers: Iterable[int] = ()) -> bool:
    """False means only that no contradiction was found."""
    used = sorted(set[int]().union(*(clause.generators for clause in clauses)))
    whole = set(integers) & set(used)
    declarations = "".join(
        f"(declare-const g{index} {'Int' if index in whole else 'Real'})" for index in used
    )
    script = declarations + "".join(c.text for c in clauses)
    digest, fruitless = zlib.crc32(script.encode()), _FRUITLESS.get()
    if digest not in (fruitless or ()) and _unsatisfiable(script, bool(whole)):
        trust.note("z3")
        return True
    if fruitless is not None:
        fruitless.add(digest)
    return False


@contextmanager
def sparing(fruitless: set[int]) -> Iterator[None]:
    """The questions with these digests are not asked, and each that gets no yes joins them.

    It is as if z3 had given up on them, so a wrong set can lose a proof and never make one.
    """
    token = _FRUITLESS.set(fruitless)
    try:
        yield
    finally:
        _FRUITLESS.reset(token)


@lru_cache(maxsize=4096)
def _unsatisfiable(script: str, with_integers: bool) -> bool:
    return ask(script, _RESOURCE_LIMIT, nlsat=not with_integers).status == "unsat"
