"""Guesses at the solutions of an equation in one variable. Some may be missed, and some false."""

from __future__ import annotations

from fractions import Fraction
from itertools import islice, zip_longest
from typing import TypeAlias

from verify.intervals import rational
from verify.language import declared
from verify.library import FUNCTIONS
from verify.terms.tree import (
    ONE,
    ZERO,
    Binary,
    Call,
    Conditional,
    Expr,
    Name,
    Negative,
    Number,
    Operator,
    free_names,
    number,
    walk,
)

TWO = number(2)

# Coefficients, lowest degree first.
_Polynomial: TypeAlias = list[Expr]
_MOST_SOLUTIONS = 6


class _NotQuadratic(Exception):
    pass


def combine(left: Expr, operator: Operator, right: Expr) -> Expr:
    """`left operator right`, without the clutter of zeros and ones."""
    expr = Binary(operator, left, right)
    if (value := rational.operate(expr)) is not None:
        return Number(value)
    if right == (ZERO if operator in "+-" else ONE):
        return left
    if operator == "+" and isinstance(right, Negative) and left != ZERO:
        return Binary("-", left, right.operand)
    if (operator, left) in (("+", ZERO), ("*", ONE)):
        return right
    if (operator, left) == ("-", ZERO):
        return right.operand if isinstance(right, Negative) else Negative(right)
    if (operator in "*/" and left == ZERO) or (operator, right) in (("*", ZERO), ("-", left)):
        return ZERO
    return expr


def apply(function: str, argument: Expr) -> Expr:
    return rational.fold(Call(function, (argument,)))


def solve(left: Expr, right: Expr, name: str) -> list[Expr]:
    """Expressions in the other variables at which `left` may equal `right`."""
    if name in free_names(right):
        if name not in free_names(left):
            return solve(right, left, name)
        if isinstance(left, Call) and isinstance(right, Call) and left.function == right.function:
            return solve(left.arguments[0], right.arguments[0], name)
        return _roots(Binary("-", left, right), name)
    if name not in free_names(left):
        return []
    if isinstance(left, Name):
        return [right]
    peeled = _peel(left, right, name)
    if not peeled:
        return _roots(Binary("-", left, right), name)
    found = [solution for inner, target in peeled for solution in solve(inner, target, name)]
    return list(dict.fromkeys(found))[:_MOST_SOLUTIONS]


def _peel(expr: Expr, target: Expr, name: str) -> list[tuple[Expr, Expr]]:
    """Equations that undo the outermost operation of `expr == target`."""
    opposite = combine(ZERO, "-", target)
    match expr:
        case Negative(operand):
            return [(operand, opposite)]
        case Binary("*", left, right) if target == ZERO:
            return [(left, ZERO), (right, ZERO)]
        case Binary("/" | "^", left, _) if target == ZERO:
            return [(left, ZERO)]
        case Binary("-", left, right) if target == ZERO:
            return [(left, right)]
        case Binary("^", base, exponent) if name not in free_names(exponent):
            whole = isinstance(exponent, Number) and exponent.value.denominator == 1
            root = combine(apply("abs", target), "^", combine(ONE, "/", exponent))
            root = apply("sqrt", target) if exponent == TWO else root
            return [(base, root), (base, combine(ZERO, "-", root))][: 1 + whole]
        case Binary(operator, left, right) if name not in free_names(right):
            inverse: dict[str, Operator] = {"+": "-", "-": "+", "*": "/", "/": "*"}
            return [(left, combine(target, inverse[operator], right))]
        case Binary(operator, left, right) if name not in free_names(left):
            solved = {
                "+": combine(target, "-", left),
                "-": combine(left, "-", target),
                "*": combine(target, "/", left),
                "/": combine(left, "/", target),
                "^": combine(apply("log", target), "/", apply("log", left)),
            }
            return [(right, solved[operator])]
        case Call(function, arguments):
            inverses = FUNCTIONS[function].inverses
            targets = [rational.fold(declared.term(text, y=target)) for text in inverses]
            return [(argument, value) for argument in arguments for value in targets]
        case Conditional(_, then, otherwise):
            return [(then, target), (otherwise, target)]
    return []


def _roots(expr: Expr, name: str) -> list[Expr]:
    try:
        coefficients, _ = _quotient(expr, name)
    except _NotQuadratic:
        return []
    while coefficients and coefficients[-1] == ZERO:
        coefficients.pop()
    match coefficients:
        case [constant, slope]:
            return [combine(combine(ZERO, "-", constant), "/", slope)]
        case [c, b, a]:
            middle = combine(b, "/", combine(Number(Fraction(-2)), "*", a))
            spread = apply("sqrt", combine(combine(middle, "^", TWO), "-", combine(c, "/", a)))
            return [combine(middle, "+", spread), combine(middle, "-", spread)]
    return []


def _quotient(expr: Expr, name: str) -> tuple[_Polynomial, _Polynomial]:
    if name not in free_names(expr):
        return [expr], [ONE]
    match expr:
        case Name():
            return [ZERO, ONE], [ONE]
        case Negative(operand):
            return _quotient(Binary("-", ZERO, operand), name)
        case Binary("^", base, exponent) if exponent == TWO:
            top, bottom = _quotient(base, name)
            return _times(top, top), _times(bottom, bottom)
        case Binary(operator, left, right) if operator != "^":
            (a, b), (c, d) = _quotient(left, name), _quotient(right, name)
            if operator in "*/":
                return (
                    (_times(a, c), _times(b, d))
                    if operator == "*"
                    else (_times(a, d), _times(b, c))
                )
            pairs = zip_longest(_times(a, d), _times(c, b), fillvalue=ZERO)
            return [combine(x, operator, y) for x, y in pairs], _times(b, d)
    raise _NotQuadratic


def _times(left: _Polynomial, right: _Polynomial) -> _Polynomial:
    product: _Polynomial = [ZERO] * (len(left) + len(right) - 1)
    if len(product) > 3 or not all(is_small(part) for part in left + right):
        raise _NotQuadratic
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            product[i + j] = combine(product[i + j], "+", combine(a, "*", b))
    return product


def is_small(expr: Expr, most: int = 120) -> bool:
    return next(islice(walk(expr), most, None), None) is None
