"""What a declaration may say. Mathematics is text in the statement language.

A field that is left out means "not known", and the engine that needs it declines. The fields above
the line in each class are trusted; those below it only help a search, a simulation or a report.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple


class Need(NamedTuple):
    """A condition on the parameters, and what to say where it fails."""

    condition: str
    otherwise: str


class Expansion(NamedTuple):
    """For x > 0, `of` less one or more of the first `terms` has the strict sign of the next.

    As x grows it is also about as large as that one, which is a multiple of a negative power of x.
    A proof that uses it lists `name` in what it trusts.
    """

    of: str
    terms: tuple[str, ...]
    name: str


@dataclass(frozen=True, kw_only=True)
class Function:
    """A real function of real arguments, defined exactly where its `needs` hold."""

    name: str
    parameters: tuple[str, ...] = ("x",)
    spellings: tuple[str, ...] = ()  # Other names that are read as this one.
    variadic: bool = False  # f(a, b, c) is f(f(a, b), c).
    needs: tuple[Need, ...] = ()
    connected: bool = False  # Though it has needs, its domain is one interval.
    definition: str | None = None  # In other functions. The normal form writes it out.
    continuous: bool = False  # On its domain.
    derivative: str | None = None  # Wherever this text is defined, inside the domain.
    monotone: Literal[1, -1] | None = None  # Strictly, on each interval of its domain.
    even: bool = False  # Then `monotone` speaks of x >= 0.
    values: tuple[int | None, int | None] = (None, None)  # Bounds on every value.
    whole: bool = False  # Every value is a whole number.
    linear_growth: bool = False  # |f| is at most 1 plus the sum of the arguments' sizes.
    oscillates: bool = True  # False if it and its derivatives have finitely many zeros for x > 0.
    facts: tuple[str, ...] = ()  # Comparisons, joined by `or`, that hold on the domain.
    special: Mapping[str, str] = field(default_factory=dict)  # Values at rational points.
    inverts: tuple[str, str] | None = None  # g(y), and where it is defined and f(g(y)) is y.
    identities: tuple[str, ...] = ()  # Equations in x that hold wherever their sides are defined.
    undone: Mapping[str, str] = field(default_factory=dict)  # g(f(x)), by the name of g.
    reflection: str | None = None  # f(-x)
    inverted: str | None = None  # f(1/x), for every x but 0.
    mirror: str | None = None  # f(1 - x), wherever this text is defined.
    recurrence: tuple[str, str] | None = None  # A and B, where f(x + 1) = A*f(x) + B.
    at_infinity: str | None = None  # Its ratio to f tends to 1 as x grows.
    near: Mapping[str, str] = field(default_factory=dict)  # The same, near a point with no value.
    expansion: Expansion | None = None
    majorant: str | None = None  # At least |f(x)|, for x >= 0.
    complements: tuple[tuple[int, str], ...] = ()  # A limit of f, and f less that limit.
    exact: Callable[..., Fraction | None] | None = None  # The value at fractions, if rational.
    series: Callable[..., Any] | None = None  # At Arb's power series. NaN unless it is analytic.
    ball: Callable[..., Any] | None = None  # At Arb's real balls.
    analytic: Callable[..., Any] | None = None  # At complex balls and a flag, as Arb integrates.
    enclosure: Callable[..., Any] | None = None  # At intervals, in place of the general method.
    # ----------------------------------------------------------------------------------------------
    reserved: bool = False  # Its name cannot be a variable's.
    synonyms: tuple[str, ...] = ()  # Names that are refused, with this one as the suggestion.
    inverses: tuple[str, ...] = ()  # Guesses at the x for which f(x) = y.
    bounds: tuple[tuple[str, str], ...] = ()  # Bounds worth trying in a proof, each with its range.
    numpy: str | None = None  # The dotted name of a function of arrays.
    scalar: Callable[..., float] | None = None  # The same of floats, where that name is SciPy's.
    numpy_log: str | None = None  # That of log|f|, where f itself soon overflows.
    sympy: str | None = None  # Its name there.
    mpmath: str | None = None  # A template for the arguments' source text.
    fences: str | None = None  # Typeset between these two characters, and not as a call.
    symbol: str | None = None  # Typeset in place of its name.

    @property
    def direction(self) -> int:
        """1 or -1 if it rises or falls strictly from any point of its domain to any later one."""
        return (self.monotone or 0) * (not self.even and (self.connected or not self.needs))


@dataclass(frozen=True, kw_only=True)
class LawFamily:
    """`weight` is the density at x, or if `discrete` the mass, from `lower` to `upper`."""

    name: str
    parameters: tuple[str, ...]
    needs: tuple[Need, ...]
    weight: str
    lower: str = "-inf"
    upper: str = "inf"
    discrete: bool = False
    all_moments: bool = False  # Every power of the variable has a finite mean.
    gaussian_tails: bool = False  # exp(s*x) has a finite mean for every s.
    optional: Mapping[str, int] = field(default_factory=dict)  # Values of parameters left out.
    total: tuple[str, ...] = ()  # The family and the arguments of the sum of `copies` draws.
    sufficient: str | None = None  # That sum is sufficient for this one, if the others are known.
    # ----------------------------------------------------------------------------------------------
    synonyms: tuple[str, ...] = ()
    deviation: str | None = None  # The parameter in whose place papers write a variance.
    location_scale: bool = False  # A draw is linear in the parameters, so it has their moments.
    # Given NumPy's generator, a size and the parameters, which are its floats or arrays.
    draw: Callable[..., Any] | None = None
    cdf: str | None = None  # At a point x of the support, for a continuous law.
    centre: str | None = None  # Where quadrature should look for the mass.
    bulk: tuple[str, str] | None = None  # Ends that hold nearly all of it, for mpmath's sake.


@dataclass(frozen=True, kw_only=True)
class Divergence:
    """The mean of `statistic` under the first law, where p and q are the two laws' weights.

    The statistic depends on them only through their ratio.
    """

    name: str
    statistic: str
    parameters: tuple[str, ...] = ()  # Numbers that follow the two laws.
    needs: tuple[Need, ...] = ()
    outer: str = "mean"  # The divergence, where it is a function of that mean.
    # For arbitrary laws, p and q are densities, and may be 0. It is finite just where `integrand`
    # has a mean, `finite_if` holds almost surely, and `of_integral` is defined, which is its value.
    integrand: str
    finite_if: str = ""
    of_integral: str = "mean"
    copies: str | None = None  # That of n >= 1 copies of each law, where d is that of one.
    of_order_inf: bool = False  # If its parameter is inf, it is the essential supremum of log(p/q).
    # The name that a proof lists in `trusts`, and a function that encloses it for compound laws.
    oracle: tuple[str, str] | None = None
    otherwise: str = ""  # What to say where the statistic is undefined.
    values: tuple[int | None, int | None] = (0, None)
    # ----------------------------------------------------------------------------------------------
    separator: str = ","
    symmetric: bool = False  # A search may then exchange its two laws.


@dataclass(frozen=True, kw_only=True)
class Axiom:
    """A standard sum or integral, which is taken on trust wherever `given` holds."""

    name: str
    term: str
    value: str
    given: tuple[str, ...] = ()
    source: str


@dataclass(frozen=True, kw_only=True)
class FunctionClass:
    """A property that a function may be declared to have. What follows from it is a `Fact`."""

    name: str
    parameters: tuple[str, ...] = ()
    has_gradient: bool = False  # Or a subgradient, at every point.
    of_numbers: bool = False  # It says nothing of a function of a vector.


@dataclass(frozen=True, kw_only=True)
class Fact:
    """A general statement that is taken on trust. One about vectors also holds of numbers."""

    name: str
    statement: str
    given: str = ""
