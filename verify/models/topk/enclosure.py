"""Rigorous probabilities of a set and of an ordered list, by integration in closed form.

Between two neighbouring values every Laplace distribution function is a polynomial in exp(t) and
exp(-t). So is the whole integrand, and it is integrated term by term in ball arithmetic.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, arb_poly

from verify.errors import InputError
from verify.models.balls import Ball, Number, ball, fractions, sharpen
from verify.models.topk.inputs import distinct_indices, positive_fraction

# Each distinct value, in noise scales, with the number of items that have it.
Groups = tuple[tuple[Fraction, int], ...]
# sum of c u^p exp(n u), as {(n, p): c}.
_Series = dict[tuple[int, int], Ball]

_MOST_WORK = 3 * 10**7


class _Piece(NamedTuple):
    """The stretch t = origin + u between two values. An end of None is infinite."""

    origin: Fraction
    start: Ball | None
    end: Ball | None

    def is_above(self, centre: Fraction) -> bool:
        return self.start is not None and centre <= self.origin

    def tail(self, centre: Fraction) -> Ball:
        """The Laplace tail beyond the origin, on the side away from `centre`."""
        return (-ball(abs(centre - self.origin))).exp() / 2


def selection_probability(x: Iterable[Number], subset: Iterable[int], scale: Number) -> Ball:
    """An enclosure of the chance that the mechanism reports the set `subset`.

    >>> selection_probability([2, 2, 2, 2, 2], [1, 3], 1).str(10, radius=False)
    '0.1000000000'
    """
    chosen, others = _split(x, subset, scale)
    return set_probability(grouped(chosen), others)


def ordered_probability(x: Iterable[Number], order: Iterable[int], scale: Number) -> Ball:
    """An enclosure of the chance that the smallest noisy values are those of `order`, in turn."""
    return list_probability(*_split(x, order, scale))


def grouped(centres: Iterable[Fraction]) -> Groups:
    return tuple(sorted(Counter(centres).items()))


def _split(
    x: Iterable[Number], indices: Iterable[int], scale: Number
) -> tuple[tuple[Fraction, ...], Groups]:
    unit = positive_fraction(scale, "scale")
    centres = dict(enumerate(value / unit for value in fractions(x, "x")))
    chosen = tuple(centres.pop(int(index)) for index in distinct_indices(indices, len(centres)))
    return chosen, grouped(centres.values())


@lru_cache(maxsize=4096)
def set_probability(inside: Groups, outside: Groups) -> Ball:
    """The integral of F' R, where F is P(all inside below t) and R is P(all outside above t)."""
    if not outside:
        return arb(1)
    _require_small(inside + outside, passes=1)

    def enclose() -> Ball:
        total = arb(0)
        for piece in _pieces(centre for centre, _ in inside + outside):
            below, lowest = _all_on_one_side(inside, piece, below=True)
            above, shift = _all_on_one_side(outside, piece, below=False)
            density = arb_poly([c * n for n, c in enumerate(below.coeffs(), lowest)])
            for n, coefficient in enumerate((density * above).coeffs(), lowest + shift):
                if n:
                    ends = _at({(n, 0): arb(1)}, piece.end) - _at({(n, 0): arb(1)}, piece.start)
                    total += coefficient * ends / n
                elif piece.start is not None and piece.end is not None:
                    total += coefficient * piece.end
        return total

    return sharpen(enclose)


@lru_cache(maxsize=4096)
def list_probability(order: tuple[Fraction, ...], outside: Groups) -> Ball:
    """One integral per place: P(the first j are in order and below t) gives the same for j + 1."""
    _require_small(grouped(order) + outside, passes=len(order))

    def enclose() -> Ball:
        pieces = list(_pieces([*order, *(centre for centre, _ in outside)]))
        in_order: list[_Series] = [{(0, 0): arb(1)} for _ in pieces]
        for place, centre in enumerate(order, 1):
            reached = arb(0)
            for index, piece in enumerate(pieces):
                factor = {-1 if piece.is_above(centre) else 1: piece.tail(centre)}
                density = _times(in_order[index], factor)
                if place == len(order):
                    above, shift = _all_on_one_side(outside, piece, below=False)
                    density = _times(density, dict(enumerate(above.coeffs(), shift)))
                series = _antiderivative(density)
                offset = reached - _at(series, piece.start)
                reached = offset + _at(series, piece.end)
                in_order[index] = series if piece.start is None else {**series, (0, 0): offset}
        return reached

    return sharpen(enclose)


def _require_small(groups: Groups, passes: int) -> None:
    items = sum(count for _, count in groups)
    if passes * len(groups) * items * max(len(groups), items // 4) > _MOST_WORK:
        raise InputError(
            f"{items} items in {len(groups)} groups of equal values are too many for a rigorous "
            "enclosure. Use fewer, or log_selection_probability, which takes any size in floats."
        )


def _pieces(centres: Iterable[Fraction]) -> Iterator[_Piece]:
    kinks = sorted(set(centres))
    yield _Piece(kinks[0], None, arb(0))
    for left, right in pairwise(kinks):
        yield _Piece(left, arb(0), ball(right - left))
    yield _Piece(kinks[-1], arb(0), None)


def _all_on_one_side(groups: Groups, piece: _Piece, *, below: bool) -> tuple[Any, int]:
    """P(every noisy value is below t), or above: w^shift times a polynomial in w = exp(u)."""
    polynomial, shift = arb_poly([1]), 0
    for centre, count in groups:
        tail = piece.tail(centre)
        if piece.is_above(centre):
            factor = [-tail, 1] if below else [tail]
            shift -= count
        elif below:
            factor = [tail]
            shift += count
        else:
            factor = [1, -tail]
        polynomial *= arb_poly(factor) ** count
    return polynomial, shift


def _times(series: _Series, exponentials: dict[int, Ball]) -> _Series:
    product: _Series = defaultdict(arb)
    for (n, power), coefficient in series.items():
        for rate, factor in exponentials.items():
            product[n + rate, power] += coefficient * factor
    return product


def _antiderivative(series: _Series) -> _Series:
    """By parts. The result has no constant term."""
    result: _Series = defaultdict(arb)
    for (n, power), coefficient in series.items():
        if n == 0:
            result[0, power + 1] += coefficient / (power + 1)
            continue
        for lower in range(power, -1, -1):
            result[n, lower] += coefficient / n
            coefficient = -coefficient * lower / n
    return result


def _at(series: _Series, u: Ball | None) -> Ball:
    """On an unbounded piece every term decays, so an antiderivative is 0 at the infinite end."""
    if u is None:
        return arb(0)
    return sum((c * u**power * (n * u).exp() for (n, power), c in series.items()), arb(0))


def counted(centres: Sequence[Fraction], counts: Iterable[int]) -> Groups:
    """The groups that have `counts[i]` items at `centres[i]`."""
    tally: Counter[Fraction] = Counter()
    for centre, count in zip(centres, counts, strict=True):
        tally[centre] += count
    return tuple(sorted((+tally).items()))
