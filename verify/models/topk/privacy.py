"""The privacy of the mechanism on one pair of inputs, as rigorous enclosures.

Items that agree on both inputs are interchangeable, so outcomes are listed by how many they take
from each such kind. That covers small inputs, and large ones with few kinds.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import islice
from typing import NamedTuple

from flint import arb, ctx

from verify.errors import InputError
from verify.models.balls import PRECISION, Ball, Number, ball, fraction, fractions
from verify.models.topk.enclosure import Groups, counted, list_probability, set_probability
from verify.models.topk.inputs import (
    Output,
    failure_chance,
    output_mode,
    positive_fraction,
    whole_number,
)
from verify.models.topk.two_groups import possible_counts, two_group_probabilities
from verify.models.topk.values import Member, fresh_value_losses, same_values_loss

_MOST_KINDS = 64
_MOST_OUTCOMES = 5000
_LATTICE_CELLS = 2048
_BISECTIONS = 56
_TRIMS = 2


class _Pair(NamedTuple):
    """`sizes[i]` items lie at `before[i]` on one input and `after[i]` on the other, in scales."""

    before: tuple[Fraction, ...]
    after: tuple[Fraction, ...]
    sizes: tuple[int, ...]
    k: int
    output: Output


class _Outcome(NamedTuple):
    """The total chance of some interchangeable selections, and how far their members move."""

    before: Ball
    after: Ball
    shifts: Groups


def privacy_loss(
    x: Iterable[Number], x2: Iterable[Number], k: int, scale: Number, output: str = Output.SET
) -> Ball:
    """The least epsilon for which the outputs on `x` and `x2` are within a factor exp(epsilon).

    >>> privacy_loss([0, 0], [1, -1], 1, 2, "fresh-values").str(10, radius=False)
    '1.094534892'
    """
    with ctx.workprec(PRECISION):
        return _loss(_pair(x, x2, k, scale, output))


def privacy_delta(
    x: Iterable[Number],
    x2: Iterable[Number],
    k: int,
    scale: Number,
    epsilon: Number,
    output: str = Output.SET,
) -> Ball:
    """The most by which an event's chance on one input exceeds exp(epsilon) times the other's."""
    level = fraction(epsilon, "epsilon")
    if level < 0:
        raise InputError(f"epsilon is {epsilon}. It must be at least 0.")
    with ctx.workprec(PRECISION):
        return _profile(_pair(x, x2, k, scale, output))(ball(level))


def privacy_epsilon(
    x: Iterable[Number],
    x2: Iterable[Number],
    k: int,
    scale: Number,
    delta: Number,
    output: str = Output.SET,
) -> Ball:
    """The least epsilon at which `privacy_delta` is at most `delta`."""
    allowed = failure_chance(delta)
    pair = _pair(x, x2, k, scale, output)
    with ctx.workprec(PRECISION):
        if allowed == 0:
            return _loss(pair)
        return _crossing(_profile(pair), ball(allowed), _loss(pair).upper())


def _crossing(profile: Callable[[Ball], Ball], delta: Ball, most: Ball) -> Ball:
    """Where a falling profile, which is 0 from `most` on, first reaches `delta`."""
    if profile(arb(0)) <= delta:
        return arb(0)
    low, high = arb(0), most
    for _ in range(_BISECTIONS):
        middle = ((low + high) / 2).mid()
        excess = profile(middle)
        if excess > delta:
            low = middle
        elif excess <= delta:
            high = middle
        else:
            # The profile's own width now limits the answer, so only trim the two ends.
            for _ in range(_TRIMS):
                below, above = ((low + middle) / 2).mid(), ((high + middle) / 2).mid()
                low = below if profile(below) > delta else low
                high = above if profile(above) <= delta else high
            break
    return low.union(high)


def _pair(x: Iterable[Number], x2: Iterable[Number], k: int, scale: Number, output: str) -> _Pair:
    unit = positive_fraction(scale, "scale")
    first, second = fractions(x, "x"), fractions(x2, "x2")
    if len(first) != len(second):
        raise InputError(f"x has {len(first)} items and x2 has {len(second)}. They must match.")
    kinds = Counter(zip(first, second, strict=True))
    if len(kinds) > _MOST_KINDS:
        raise _too_large(f"{len(kinds)} kinds of item")
    return _Pair(
        tuple(before / unit for before, _ in kinds),
        tuple(after / unit for _, after in kinds),
        tuple(kinds.values()),
        whole_number(k, "k", 1, len(first)),
        output_mode(output),
    )


def _too_large(what: str) -> InputError:
    return InputError(
        f"This pair has {what}, too many to list every outcome. Use fewer items, or fewer distinct "
        "pairs (x[i], x2[i]); verify.audit bounds the loss of any pair from below."
    )


def _loss(pair: _Pair) -> Ball:
    losses = []
    if pair.output is Output.SAME_VALUES:
        for taken in _listed(_selections(pair.sizes, pair.k)):
            left = _left_over(pair, taken)
            for ends in ((pair.before, pair.after), (pair.after, pair.before)):
                losses.append(same_values_loss(list(map(Member, *ends, taken, left))))
    else:
        for before, after, shifts in _outcomes(pair):
            losses.append(abs((before / after).log()))
            if pair.output is Output.FRESH_VALUES:
                losses[-1] += sum(ball(shift) * items for shift, items in shifts)
    return reduce(arb.max, losses)


def _profile(pair: _Pair) -> Callable[[Ball], Ball]:
    """delta as a function of epsilon."""
    if pair.output is Output.SAME_VALUES:
        raise InputError(
            "delta has no exact method for the output 'same-values'. "
            "Use privacy_loss, or bound it from below with verify.audit."
        )
    forwards = _outcomes(pair)
    directions = (forwards, [_Outcome(after, before, shifts) for before, after, shifts in forwards])

    def without_values(outcomes: list[_Outcome], epsilon: Ball) -> Ball:
        factor = epsilon.exp()
        return sum((before - factor * after).max(0) for before, after, _ in outcomes)

    def with_values(outcomes: list[_Outcome], epsilon: Ball) -> Ball:
        low = high = arb(0)
        for before, after, shifts in outcomes:
            threshold = epsilon - (before / after).log()
            rounded_down, rounded_up = lattices[shifts]
            low += before * rounded_down.excess(threshold)
            high += before * rounded_up.excess(threshold)
        return low.union(high).nonnegative_part()

    excess = without_values
    if pair.output is Output.FRESH_VALUES:
        kinds = {outcome.shifts for outcome in forwards}
        cells = max(_LATTICE_CELLS // (pair.k * len(kinds)), 2)
        lattices = {shifts: fresh_value_losses(shifts, cells) for shifts in kinds}
        excess = with_values
    return lambda epsilon: arb.max(*(excess(outcomes, epsilon) for outcomes in directions))


def _outcomes(pair: _Pair) -> list[_Outcome]:
    inputs = (pair.before, pair.after)
    if pair.output is Output.ORDERED:
        orders = _listed(_orders(pair.sizes, pair.k))
        selections = [tuple(map(order.count, range(len(pair.sizes)))) for order in orders]
        laws = [
            [
                list_probability(
                    tuple(centres[kind] for kind in order),
                    counted(centres, _left_over(pair, taken)),
                )
                for order, taken in zip(orders, selections, strict=True)
            ]
            for centres in inputs
        ]
    elif len(pair.sizes) == 2:
        first, second = pair.sizes
        selections = [(j, pair.k - j) for j in possible_counts(first, second, pair.k)]
        laws = [list(two_group_probabilities(first, second, b - a, pair.k)) for a, b in inputs]
    else:
        selections = _listed(_selections(pair.sizes, pair.k))
        laws = [
            [
                set_probability(counted(centres, taken), counted(centres, _left_over(pair, taken)))
                for taken in selections
            ]
            for centres in inputs
        ]
    ways = math.perm if pair.output is Output.ORDERED else math.comb
    shifts = [abs(after - before) for before, after in zip(*inputs, strict=True)]
    outcomes = []
    for taken, before, after in zip(selections, *laws, strict=True):
        copies = math.prod(map(ways, pair.sizes, taken))
        outcomes.append(_Outcome(copies * before, copies * after, counted(shifts, taken)))
    return outcomes


def _left_over(pair: _Pair, taken: Sequence[int]) -> list[int]:
    return [size - count for size, count in zip(pair.sizes, taken, strict=True)]


def _listed(outcomes: Iterator[tuple[int, ...]]) -> list[tuple[int, ...]]:
    listed = list(islice(outcomes, _MOST_OUTCOMES + 1))
    if len(listed) > _MOST_OUTCOMES:
        raise _too_large(f"over {_MOST_OUTCOMES} different outcomes")
    return listed


def _selections(sizes: tuple[int, ...], k: int) -> Iterator[tuple[int, ...]]:
    """How many items of each kind a set of k can take."""
    if not sizes:
        yield ()
        return
    for count in possible_counts(sizes[0], sum(sizes[1:]), k):
        for rest in _selections(sizes[1:], k - count):
            yield (count, *rest)


def _orders(sizes: tuple[int, ...], k: int) -> Iterator[tuple[int, ...]]:
    """The kinds that a list of k can have, place by place."""
    pending: list[tuple[int, ...]] = [()]
    while pending:
        order = pending.pop()
        if len(order) == k:
            yield order
        else:
            pending += [(*order, kind) for kind, n in enumerate(sizes) if order.count(kind) < n]
