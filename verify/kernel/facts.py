"""What is known on a domain, and the signs that follow from it.

Each generator is an atom: a variable, or a function of earlier generators, such as `exp(x)`. The
solver sees an atom as a real number of which it knows only the few clauses recorded here.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from itertools import combinations
from typing import Any

from flint import arb, ctx, fmpq

from verify.kernel.linear import Row, is_infeasible
from verify.kernel.ratios import (
    CAPACITY,
    GENERATORS,
    ZERO,
    Monomial,
    Polynomial,
    Ratio,
    factored,
    generators,
    grouped,
    monic_text,
    monomials,
    single,
    text,
)
from verify.kernel.reading import need
from verify.kernel.solver import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NULL,
    POSITIVE,
    Clause,
    Signs,
    contradictory,
)
from verify.library import FUNCTIONS

_PRECISION = 512
_SOLVER_BITS = 48
_MAX_ORDERED = 8
_NAMES = tuple(map(text, GENERATORS))
_ENCLOSURES: dict[str, Any] = {
    **{name: function.ball for name, function in FUNCTIONS.items() if function.ball},
    "pi": arb.pi,
    "root": lambda base, order: base ** (1 / order),
    "power": lambda base, exponent: base**exponent,
}


@dataclass
class Atom:
    """`kind` is a function of the library, or one of the normal form's own.

    Those are `variable`, `pi`, `root` (of an order), `power` (of a base that may not be positive),
    `alternating` (-1 to a whole power), and a comparison with 0, which is 1 if it holds and else 0.
    """

    kind: str
    arguments: tuple[Ratio, ...]
    value: Ratio
    support: set[int]  # Itself, and every generator inside it.
    name: str = ""
    whole: bool = False
    enclosure: Any = None  # An Arb ball, if it is a constant.
    clauses: list[Clause] = field(default_factory=list)


@lru_cache(maxsize=4096)
def _ordered_alike(x: Ratio, y: Ratio, u: Ratio, v: Ratio) -> tuple[Clause, ...]:
    """For two points on the graph of a strictly increasing function."""
    run, rise = x - u, y - v
    return tuple(Clause((run, ANY - sign), (rise, sign)) for sign in (POSITIVE, NEGATIVE, NULL))


@lru_cache(maxsize=4096)
def _replaced(clause: Clause, x: Ratio, image: Ratio) -> Clause:
    return Clause(*((value.replacing(x.top, image.top), s) for value, s in clause.literals))


@cache
def _product(left: Signs, right: Signs, times: int = 1) -> Signs:
    return frozenset(a * b**times for a in left for b in right)


def _sign(value: Any) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL


class Facts:
    """Unless `thorough`, z3 is not asked what linear arithmetic has all but settled."""

    def __init__(self, thorough: bool) -> None:
        self._thorough = thorough
        self.atoms: list[Atom] = []
        self._hypotheses: list[Clause] = []
        self._graphs: dict[str, dict[Ratio, Ratio]] = {}
        self._known: dict[str, Signs] = {}
        self._asked: set[str] = set()
        self._plain: dict[str, Signs] = {}
        self._reductions: list[tuple[int, int, Polynomial]] = []

    def add_atom(self, kind: str, *arguments: Ratio) -> Atom:
        index = len(self.atoms)
        need(index < CAPACITY, "too many different functions in one step")
        atom = Atom(kind, arguments, Ratio(GENERATORS[index]), {index} | self.support(*arguments))
        self.atoms.append(atom)
        if kind == "alternating":
            self._reductions.append((index, 2, atom.value.top**2 - 1))
        elif kind == "root" and arguments[0].bottom.is_one():
            degree = int(arguments[1].constant or 0)
            self._reductions.append((index, degree, atom.value.top**degree - arguments[0].top))
        if kind in _ENCLOSURES and all(self._is_closed(a.generators) for a in arguments):
            with ctx.workprec(_PRECISION):
                balls = [self._ball(a.top) / self._ball(a.bottom) for a in arguments]
                self._enclose(atom, _ENCLOSURES[kind](*balls))
        return atom

    def _enclose(self, atom: Atom, ball: Any) -> None:
        atom.enclosure = ball
        with ctx.workprec(_PRECISION):
            atom.clauses += _between(atom.value, ball)
        self._plain.clear()

    def support(self, *values: Ratio) -> set[int]:
        return set[int]().union(*(self.atoms[i].support for v in values for i in v.generators))

    def reduced(self, value: Ratio) -> Ratio:
        """With `r^k` replaced by `a`, wherever `r` is a k-th root of a polynomial `a`."""
        for index, degree, rule in reversed(self._reductions):
            if index in value.generators and any(
                powers.get(index, 0) >= degree
                for part in (value.top, value.bottom)
                for _, powers in monomials(part)
            ):
                value = Ratio(value.top % rule, value.bottom % rule)
        return value

    def equal(self, left: Ratio, right: Ratio) -> bool:
        return self.is_zero(self.reduced(left - right).top)

    def is_zero(self, polynomial: Polynomial) -> bool:
        """Also where products of exponentials differ, and the sums of their exponents do not."""
        exponentials = [i for i in generators(polynomial) if self.atoms[i].kind == "exp"]
        if len(exponentials) < 2 or len(polynomial) < 2:
            return bool(polynomial.is_zero())
        sums: dict[Ratio, Ratio] = {}
        for monomial, size in grouped(polynomial, exponentials).items():
            exponent = self.exponent(monomial)
            sums[exponent] = sums.get(exponent, ZERO) + size
        return not any(sums.values())

    def exponent(self, exponentials: Monomial) -> Ratio:
        parts = (self.atoms[index].arguments[0] * Ratio.of(k) for index, k in exponentials)
        return self.reduced(sum(parts, ZERO))

    def assume(self, value: Ratio, signs: Signs) -> None:
        self._hypotheses.append(Clause((value, signs)))
        self._asked.clear()
        self.remember(value, signs)

    def remember(self, value: Ratio, signs: Signs) -> None:
        if value.bottom.is_one() and value.constant is None:
            key, lead = monic_text(value.top), value.top.leading_coefficient()
            self._known[key] = self._known.get(key, ANY) & _product(signs, _sign(lead))
            self._plain.clear()

    def record(self, function: str, point: Ratio, value: Ratio) -> None:
        """Note a point on the graph of a strictly increasing function. The first is its origin."""
        self._graphs.setdefault(function, {}).setdefault(point, value)

    def holds(self, value: Ratio, signs: Signs) -> bool:
        """Whether the sign of `value` is shown to be among `signs` on the whole domain."""
        value = self.reduced(value)
        evident = _product(self._evident(value.top), self._evident(value.bottom) - NULL)
        if evident <= signs or (0 in signs and self.is_zero(value.top)):
            return True
        if not evident & signs and not (self._thorough and self._hypotheses):
            return False
        scale, factors = self.factors(self.in_roots(value))
        composite = sum(len(f) > 1 or len(self._evident(f)) == 3 for f, _ in factors) > 1
        for sign_of in (self._evident, self.signs)[: 1 + composite]:
            possible = _sign(scale)
            for factor, times in factors:
                found = sign_of(factor) - NULL if times < 0 else sign_of(factor)
                possible = _product(possible, found, abs(times))
            if possible <= signs:
                return True
        return self.refutes(Clause((value, ANY - signs)))

    def possible(self, value: Ratio) -> Signs:
        """The signs that could not be ruled out, factor by factor."""
        value = self.reduced(value)
        found = _product(self._evident(value.top), self._evident(value.bottom) - NULL)
        if len(found) <= 1 or self.is_zero(value.top):
            return found if len(found) <= 1 else NULL
        scale, factors = self.factors(self.in_roots(value))
        each = _sign(scale)
        for factor, times in factors:
            each = _product(
                each, self.signs(factor) - NULL if times < 0 else self.signs(factor), abs(times)
            )
        found &= each
        if len(found) > 1 and sum(len(self.signs(factor)) > 1 for factor, _ in factors) > 1:
            found &= _product(self.signs(value.top), self.signs(value.bottom) - NULL)
        return found

    def factors(self, value: Ratio) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
        """A rational number, and irreducible polynomials with their exponents."""
        if max(value.top.total_degree(), value.bottom.total_degree()) > 300:
            return Fraction(1), [(value.top, 1), (value.bottom, -1)]
        (above, upper), (below, lower) = factored(value.top), factored(value.bottom)
        return above / below, upper + [(factor, -k) for factor, k in lower]

    def signs(self, polynomial: Polynomial) -> Signs:
        """The signs that could not be ruled out."""
        found, key = self._evident(polynomial), text(polynomial)
        if len(found) > 1 and key not in self._asked:
            self._asked.add(key)
            value = Ratio(polynomial)
            for sign in (NEGATIVE, POSITIVE, NULL):
                if len(found) > 1 and sign <= found and self.refutes(Clause((value, sign))):
                    found -= sign
            self.remember(value, found)
        return found

    def _evident(self, polynomial: Polynomial) -> Signs:
        """The signs that remain without asking the solver."""
        if polynomial.is_constant():
            return NULL if polynomial.is_zero() else _sign(polynomial.leading_coefficient())
        if (found := self._plain.get(key := text(polynomial))) is None:
            found = self._plain[key] = self._by_terms(polynomial)
        return found

    def _by_terms(self, polynomial: Polynomial) -> Signs:
        if self._is_closed(set(generators(polynomial))):
            with ctx.workprec(_PRECISION):
                ball = self._ball(polynomial)
            if ball > 0 or ball < 0:
                return POSITIVE if ball > 0 else NEGATIVE
        terms = []
        for coefficient, powers in monomials(polynomial):
            term = _sign(coefficient)
            for index, k in powers.items():
                term = _product(term, self._known.get(_NAMES[index], ANY), k)
            terms.append(term)
        found = frozenset[int]().union(*terms)
        if {1, -1} <= found:
            found = ANY
        elif any(0 not in term for term in terms):
            found -= NULL
        lead = polynomial.leading_coefficient()
        return found & _product(self._known.get(monic_text(polynomial), ANY), _sign(lead))

    def refutes(self, *clauses: Clause) -> bool:
        """Whether no point of the domain satisfies all of `clauses`. Small questions go first."""
        if (answer := self._by_linear_arithmetic(list(clauses))) is not None:
            return answer
        needed = self.support(*(value for clause in clauses for value, _ in clause.literals))
        variables = {index for index, atom in enumerate(self.atoms) if not atom.arguments}
        near = [h for h in self._hypotheses if h.generators <= needed | variables]
        first = self._with_atoms([*clauses, *near], ordered=False)
        if contradictory(self._compressed(first)):
            return True
        second = self._with_atoms([*clauses, *self._hypotheses], ordered=True)
        whole = [index for index, atom in enumerate(self.atoms) if atom.whole]
        return (len(second) > len(first) and contradictory(self._compressed(second))) or (
            bool(whole) and contradictory(second, whole)
        )

    def _by_linear_arithmetic(self, clauses: list[Clause]) -> bool | None:
        """On the hypotheses that shared generators link to the clauses. None leaves it to z3."""
        pending, is_asked = list(self._hypotheses), bool(clauses)
        reached = set[int]().union(*(self.atoms[i].support for c in clauses for i in c.generators))
        while linked := [h for h in pending if h.generators & reached or not is_asked]:
            clauses, pending = clauses + linked, [h for h in pending if h not in linked]
            reached = reached.union(*(self.atoms[i].support for h in linked for i in h.generators))
        clauses += [clause for index in sorted(reached) for clause in self.atoms[index].clauses]
        rows = [row for clause in clauses for row in clause.rows]
        products = {key for row in rows for key in row.terms if sum(k for _, k in key) > 1}
        for key in sorted(products):
            signs = self._evident(single(key).top)
            rows += [Row({key: side}, 0 not in signs) for side in (1, -1) if -side not in signs]
        whole = {index for index in reached if self.atoms[index].whole}
        if (found := is_infeasible(rows, whole)) is not False:
            return found
        is_linear = not products and all(clause.rows for clause in clauses)
        is_plain = all(self.atoms[i].kind in ("variable", "floor") for i in reached)
        return False if is_linear and is_plain and not self._thorough else None

    def _powers_of_roots(self, used: set[int]) -> list[tuple[Ratio, Ratio]]:
        """Each generator x whose k-th root r is used, with `r^k`, which equals it."""
        roots = (self.atoms[index] for index in sorted(used) if self.atoms[index].kind == "root")
        return [
            (root.arguments[0], root.value ** int(root.arguments[1].constant or 0))
            for root in roots
            if root.arguments[0].bottom.is_one() and root.arguments[0].top in GENERATORS
        ]

    def in_roots(self, value: Ratio) -> Ratio:
        """A form with more factors: beside sqrt(x), x is a square."""
        for x, power in self._powers_of_roots(value.generators):
            value = value.replacing(x.top, power.top)
        return value

    def _compressed(self, clauses: list[Clause]) -> list[Clause]:
        """The same clauses in fewer unknowns."""
        for x, power in self._powers_of_roots(set[int]().union(*(c.generators for c in clauses))):
            clauses = [
                _replaced(c, x, power) if x.generators <= c.generators else c for c in clauses
            ]
        return clauses

    def _with_atoms(self, clauses: list[Clause], *, ordered: bool) -> list[Clause]:
        used = set[int]().union(*(self.atoms[i].support for c in clauses for i in c.generators))
        found = clauses + [clause for index in sorted(used) for clause in self.atoms[index].clauses]
        for graph in self._graphs.values():
            origin, *others = graph.items()
            points = [(x, y) for x, y in others if x.generators | y.generators <= used]
            for x, y in points:
                if not self._is_closed(x.generators | y.generators):
                    found += _ordered_alike(x, y, *origin)
            if ordered and len(points) <= _MAX_ORDERED:
                for (x, y), (u, v) in combinations(points, 2):
                    found += _ordered_alike(x, y, u, v)
        return found

    def _is_closed(self, indices: set[int]) -> bool:
        return all(self.atoms[index].enclosure is not None for index in indices)

    def _ball(self, polynomial: Polynomial) -> Any:
        total = arb(0)
        for coefficient, powers in monomials(polynomial):
            term = arb(fmpq(coefficient.numerator, coefficient.denominator))
            for index, k in powers.items():
                term *= self.atoms[index].enclosure ** k
            total += term
        return total


def _between(value: Ratio, ball: Any) -> list[Clause]:
    """Short rational bounds on a constant of moderate size."""
    if not (arb(2) ** -300 < abs(ball) < arb(2) ** 300):
        return []
    mantissa, exponent = ball.mid().man_exp()
    scale = Fraction(2) ** (_SOLVER_BITS - int(exponent) - mantissa.bit_length())
    scaled = ball * fmpq(scale.numerator, scale.denominator)
    middle = int(scaled.mid().floor().unique_fmpz())
    if not (middle - 1 < scaled < middle + 2):
        return []
    return [
        Clause((value - Ratio.of((middle - 1) / scale), NONNEGATIVE)),
        Clause((value - Ratio.of((middle + 2) / scale), NONPOSITIVE)),
    ]
