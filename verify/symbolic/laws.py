"""Each law's density or mass function, and its support. Everything else is derived from these."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from verify.symbolic import operations
from verify.symbolic.context import Context
from verify.symbolic.failures import NoValue
from verify.symbolic.forms import ONE, ZERO, Form, apply, exp, normal_density, variable
from verify.symbolic.operations import factorial, log, substitute

ARGUMENT = "@"


@dataclass(frozen=True)
class Piece:
    """`weight`, a form in ARGUMENT, holds from `lo` to `hi`. A missing end is infinite."""

    lo: Form | None
    hi: Form | None
    weight: Form

    def at(self, context: Context, point: Form) -> Form:
        return substitute(context, self.weight, {ARGUMENT: point})


@dataclass(frozen=True)
class Spread:
    """A density, or if `whole` a mass function on the integers, in pieces from left to right."""

    pieces: tuple[Piece, ...]
    whole: bool = False


@dataclass(frozen=True)
class Finite:
    """Values and their probabilities, any of which may be zero."""

    masses: tuple[tuple[Form, Form], ...]


Distribution: TypeAlias = Spread | Finite


def distribution(context: Context, family: str, arguments: list[Form]) -> Distribution:
    """Raises `NoValue` for parameters that the law does not accept."""
    x = variable(ARGUMENT)

    def positive(form: Form, what: str) -> None:
        if not context.holds(form, ">"):
            raise NoValue(f"{what} is not positive")

    def probability(p: Form) -> None:
        if context.holds(p, "<") or context.holds(p - 1, ">"):
            raise NoValue("p is not between 0 and 1")

    match family, arguments:
        case "Bernoulli", [p]:
            probability(p)
            return Finite(((ZERO, 1 - p), (ONE, p)))
        case "Binomial", [n, p]:
            probability(p)
            if context.holds(n, "<"):
                raise NoValue("n is negative")
            n = operations.whole_number(context, n, "n")
            if context.is_zero(p) or context.is_zero(1 - p):
                return Finite(((ZERO if context.is_zero(p) else n, ONE),))
            ways = factorial(context, n) / (apply("factorial", x) * apply("factorial", n - x))
            mass = ways * exp(x * log(context, p) + (n - x) * log(context, 1 - p))
            return Spread((Piece(ZERO, n, mass),), whole=True)
        case "Poisson", [mean]:
            if context.holds(mean, "<"):
                raise NoValue("the mean is negative")
            if context.is_zero(mean):
                return Finite(((ZERO, ONE),))
            mass = exp(x * log(context, mean) - mean) / apply("factorial", x)
            return Spread((Piece(ZERO, None, mass),), whole=True)
        case "Uniform", [a, b]:
            positive(b - a, "the length of the range")
            return Spread((Piece(a, b, ONE / (b - a)),))
        case "Normal", [mean, sd]:
            positive(sd, "the standard deviation")
            return Spread((Piece(None, None, normal_density((x - mean) / sd) / sd),))
        case "Laplace", [loc, scale]:
            positive(scale, "the scale")
            left, right = (exp((x - loc) / scale * side) / (scale * 2) for side in (1, -1))
            return Spread((Piece(None, loc, left), Piece(loc, None, right)))
        case "Exponential", [rate]:
            positive(rate, "the rate")
            return Spread((Piece(ZERO, None, rate * exp(-rate * x)),))
        case "Gumbel", [loc, scale]:
            positive(scale, "the scale")
            z = (x - loc) / scale
            return Spread((Piece(None, None, exp(-z - exp(-z)) / scale),))
    raise ValueError(f"{family} with {len(arguments)} parameters is not a law")


def weight_at(context: Context, law: Distribution, point: Form) -> Form:
    """The mass at `point`, or the density there if `point` ranges over a real cell."""
    if isinstance(law, Finite):
        return sum((mass for value, mass in law.masses if context.is_zero(point - value)), ZERO)
    for piece in law.pieces:
        is_above = piece.lo is None or context.holds(point - piece.lo, ">=")
        if is_above and (piece.hi is None or context.holds(point - piece.hi, "<=")):
            return piece.at(context, point)
    return ZERO
