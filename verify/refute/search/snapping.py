"""From a point of the search to exact points: the same one, shorter ones, or a closed form."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TypeAlias

from flint import arb, ctx

from verify.intervals import decimals
from verify.intervals.rational import fold
from verify.refute.search import numbers
from verify.refute.search.solving import combine
from verify.refute.search.space import Points, Space
from verify.refute.search.tape import Tape
from verify.terms.tree import ZERO, Call, Expr, Number, free_names, substitute, walk

# For each axis, an expression in the variables before it.
Recipe: TypeAlias = list[Expr]

_PLAIN = [Fraction(text) for text in ("1", "0", "2", "1/2", "-1", "3", "-2", "-1/2", "1/4", "3/4")]
_MOST_BITS = 30
_DECADES = [*range(1, 11), 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200, 300, 500, 1000, 2000]
_DECADES += [step * 10**power for power in range(3, 15) for step in (3, 10)]


def realise(space: Space, recipe: Recipe) -> dict[str, Expr]:
    """The closed value of every variable, those solved from equalities included."""
    values: dict[str, Expr] = {}
    for axis, expr in zip(space.axes, recipe, strict=False):
        values[axis.name] = fold(substitute(expr, values))
    return values | {name: fold(substitute(expr, values)) for name, expr in space.solved.items()}


def balls(space: Space, recipe: Recipe) -> dict[str, arb]:
    values: dict[str, arb] = {}
    for axis, expr in zip(space.axes, recipe, strict=False):
        (values[axis.name],) = Tape([expr]).balls(values)
    return values


def literal(space: Space, points: Points, column: int) -> Recipe:
    return [
        _shifted(space, points, place, column, points.decade[place, column])
        for place in range(len(space.axes))
    ]


def shorten(space: Space, points: Points, column: int, accept: Callable[[Recipe], bool]) -> Recipe:
    """Make each variable in turn as plain as `accept` allows."""
    recipe = literal(space, points, column)
    for place in range(len(recipe)):
        for option in dict.fromkeys(_shorter(space, points, place, column, recipe)):
            trial = [*recipe[:place], option, *recipe[place + 1 :]]
            if accept(trial):
                recipe = trial
                break
    return recipe


def rationalised(space: Space, recipe: Recipe) -> Iterator[Recipe]:
    """`recipe` in decimals of more and more digits, unless it is rational already."""
    if all(isinstance(value, Number) for value in realise(space, recipe).values()):
        return
    with ctx.workprec(400):
        values = [decimals.to_fraction(ball.mid()) for ball in balls(space, recipe).values()]
    known = [value for value in values if value is not None]
    for digits in (3, 6, 9, 12, 16, 24, 40) if len(known) == len(values) else ():
        nearest = ([value, value, *numbers.roundings(value, digits)][-2] for value in known)
        yield [Number(value) for value in nearest]


def recognised(space: Space, points: Points, column: int, tolerance: float) -> Recipe | None:
    """The simplest exact point within a relative `tolerance`, where floats can express it."""
    values, offsets = space.floats(points.take([column]))
    recipe: Recipe = []
    for axis, distances in zip(space.axes, offsets, strict=True):
        value = float(values[axis.name][0][0])
        if not abs(value) < 1e300:
            return None
        if axis.whole:
            recipe.append(Number(Fraction(round(value))))
            continue
        anchor = axis.landmarks[points.landmark[len(recipe), column]]
        slack = tolerance * max(abs(value), 0.1)
        options = [numbers.recognise(value, slack, space.constants)]
        for landmark, distance in zip(axis.landmarks[1:], distances[1:, 0], strict=True):
            if abs(distance) <= slack:
                options.append((_cost(landmark), landmark))
            elif landmark == anchor and abs(distance) < 1e300:
                cost, offset = numbers.recognise(float(distance), slack, {})
                options.append((cost + _cost(landmark), combine(landmark, "+", offset)))
        cost, best = min(options, key=lambda option: option[0])
        if cost > _MOST_BITS:
            return None
        recipe.append(best)
    return recipe


def _cost(landmark: Expr) -> float:
    return 1.5 if free_names(landmark) else min(1.5 * len(list(walk(landmark))), 12)


def _shifted(
    space: Space, points: Points, place: int, column: int, decade: float, digits: int = 17
) -> Expr:
    axis, side = space.axes[place], points.side[place, column]
    base = axis.landmarks[points.landmark[place, column]]
    offset = numbers.power_of_ten(side, decade, digits) if side else ZERO
    if axis.whole:
        base = fold(Call("floor", (combine(base, "+", Number(Fraction(1, 2))),)))
        if isinstance(offset, Number):
            offset = Number(Fraction(round(offset.value)))
        elif decade < 0:
            offset = ZERO
    return combine(base, "+", offset)


def _shorter(
    space: Space, points: Points, place: int, column: int, recipe: Recipe
) -> Iterator[Expr]:
    whole, decade = space.axes[place].whole, points.decade[place, column]

    def allowed(values: list[Fraction]) -> list[Expr]:
        return [Number(value) for value in values if not whole or value.denominator == 1]

    def value_of(expr: Expr) -> Fraction | None:
        with ctx.workprec(400):
            found = balls(space, [*recipe[:place], expr])[space.axes[place].name]
        moderate = found.is_finite() and abs(int(found.mid().man_exp()[1])) < 8000
        return decimals.to_fraction(found.mid()) if moderate else None

    yield from allowed(_PLAIN)
    options = [_shifted(space, points, place, column, decade, digits) for digits in (1, 2, 4, 8)]
    for nearer in (step for step in _DECADES if step < abs(decade)):
        options.append(_shifted(space, points, place, column, math.copysign(nearer, decade)))
        options.append(numbers.power_of_ten(points.side[place, column] or 1, nearer))
    for option in options[4:]:
        if not isinstance(option, Number) and (near := value_of(option)) is not None:
            options += allowed([*numbers.roundings(near, 12)][-2:])
    if (value := value_of(recipe[place])) is not None:
        digits = [*numbers.roundings(value, 60)]
        options += allowed(digits[:36] + digits[-2:])
        options += allowed([value.limit_denominator(most) for most in (6, 12, 30)])
    if whole:
        options = [x for x in options if not isinstance(x, Number) or x.value.denominator == 1]
    yield from sorted([*options, recipe[place]], key=lambda option: length([option]))


def length(recipe: Recipe) -> float:
    """Roughly the digits that a reader has to take in."""
    total = 0.0
    for expr in recipe:
        if isinstance(expr, Number):
            total += numbers.digits_in(expr.value)
        else:
            parts = [node.value if isinstance(node, Number) else 1 for node in walk(expr)]
            total += 20 + sum(1 + numbers.digits_in(Fraction(part)) for part in parts)
    return total
