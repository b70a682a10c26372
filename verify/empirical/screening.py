"""Tests of laws and of independence, on draws. Each gives the logarithm of a p-value.

Under its hypothesis, each test's differences are symmetric about 0. Given their sizes, their sum is
then one of independent signs, so it exceeds x times their length with chance at most exp(-x^2/2)
(Hoeffding 1963, Theorem 2). That needs no range and no large sample.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from verify.empirical import confidence
from verify.empirical.sources import Floats

_CUTS = np.array([0.01, 0.1, 0.5, 0.9, 0.99])
_MOST_GIVEN, _MOST_MEMBERS, _MOST_CELLS = 12, 200, 32
_LEAST_REPEATS = 16
_ROUNDING, _LEAST_SIZE = 1e-11, 1e-3


def one_law(first: Floats, second: Floats) -> float:
    """That two samples of independent runs have one law."""
    return _log_chance(_contrasts(first, second), np.ones((1, len(first))))


def stated_law(drawn: Floats, twins: tuple[Floats, Floats], given: Sequence[Floats]) -> float:
    """That `drawn` has, given the others, the law from which both twins were drawn."""
    drawn, twin, third = _unrounded(np.array([drawn, *twins]))
    distances = _unrounded(np.abs([drawn - third, twin - third]))
    nearer = np.sign(distances[0] - distances[1])
    contrasts = np.vstack([_contrasts(drawn, twin), np.sign(drawn - twin), nearer])
    others = _summaries(given)
    features = (_features(one) for one in others)
    return _log_chance(contrasts, np.vstack([np.ones(len(drawn)), *features]))


def stated_laws(pairs: Sequence[tuple[Floats, Floats]]) -> float:
    """The same of independent members together, which shows a slighter fault in all of them."""
    contrasts = np.hstack([_contrasts(*pair) for pair in pairs])
    return _log_chance(contrasts, np.ones((1, contrasts.shape[1])))


def independent(members: Sequence[Sequence[Floats]]) -> tuple[float, int]:
    """Each against each earlier one, and against their sum and parity. Also names the worst."""
    # Each row is a feature of its owner, or with none, of all the members up to the latest.
    rows, owners, latest, count = list[Floats](), list[int](), list[int](), len(members[0][0])
    total, parity = np.zeros(count), np.ones(count)
    for place, member in enumerate(members):
        if (place and place < _MOST_MEMBERS) or place == len(members) - 1:
            rows += [total / place, parity] if place > 1 else []
            owners += [-1] * (len(rows) - len(owners))
            latest += [place - 1] * (len(rows) - len(latest))
        for column in list(member)[:_MOST_GIVEN]:
            features = _features(column)
            total, parity = total + features[0], parity * np.where(features[0] > 0, 1.0, -1.0)
            if place < _MOST_MEMBERS or place == len(members) - 1:
                rows += list(features)
                owners += [place] * len(features)
                latest += [place] * len(features)
    half, table = count // 2, np.array(rows)
    gaps = table[:, :half] - table[:, half : 2 * half]
    is_pair = np.array(owners)[:, None] > np.array(latest)[None, :]
    surprise = np.where(is_pair, _surprise(gaps, gaps), 0.0)
    worst = owners[int(np.argmax(surprise.max(axis=1)))]
    return math.log(2 * max(1, int(is_pair.sum()))) - float(surprise.max()), worst


def is_determined(terms: Sequence[Floats], given: Sequence[Floats]) -> bool | None:
    """Whether runs that agree on `given` agree on the terms. None if too few runs agree."""
    count = len(terms[0])
    order = np.lexsort(given) if given else np.arange(count)
    agree = np.ones(count - 1, dtype=bool)
    for column in given:
        agree &= np.diff(column[order]) == 0
    for column in (one[order] for one in terms):
        if not np.allclose(column[1:][agree], column[:-1][agree], 1e-9, 1e-9 * np.ptp(column)):
            return False
    return True if agree.sum() >= _LEAST_REPEATS else None


def conditional_means(
    values: Floats, given: Sequence[Floats], ends: tuple[float, float], alpha: float
) -> Iterator[tuple[float, float]]:
    """Intervals for the mean on events of `given`, which the first eighth of the draws choose."""
    spent = len(values) // 8
    events = [np.ones(len(values), dtype=bool)]
    for column in _summaries(given):
        levels = np.unique(column[:spent])
        if len(levels) <= _MOST_CELLS // 4:
            events += [column == level for level in levels]
        else:
            low, middle, high = np.quantile(column[:spent], [0.2, 0.5, 0.8])
            events += [column <= low, column <= middle, column > middle, column > high]
    if len(given) > 1:
        cell = sum(column * math.sqrt(k + 2) for k, column in enumerate(given))
        levels = np.unique(np.asarray(cell)[:spent])
        events += [cell == level for level in levels] if len(levels) <= _MOST_CELLS else []
    for event in events:
        if len(inside := values[spent:][event[spent:]]) >= _LEAST_REPEATS:
            yield mean_interval(inside, ends, alpha / len(events))


def mean_interval(values: Floats, ends: tuple[float, float], alpha: float) -> tuple[float, float]:
    mean = float(values.mean())
    statistics = {"mean": mean, "deviation": float(values.std(ddof=1))}
    if math.isfinite(ends[1] - ends[0]):
        kind, statistics = "bounded-mean", {**statistics, "low": ends[0], "high": ends[1]}
    else:
        kind, statistics["farthest"] = "asymptotic-mean", float(np.abs(values - mean).max())
    found = confidence.interval(kind, len(values), statistics, alpha)
    return float(found.lo), float(found.hi)


def _summaries(given: Sequence[Floats]) -> list[Floats]:
    """The last of many, others spread over the rest, and their sum."""
    half = _MOST_GIVEN // 2
    earlier = given[:-half]
    chosen = [*earlier[:: max(1, math.ceil(len(earlier) / half))], *given[-half:]]
    return chosen + [np.sum(given, axis=0)] * (len(given) > 1)


def _unrounded(values: Floats) -> Floats:
    """With one value for those that only rounding parts, as it does (x + 1) - x and 1."""
    levels, places = np.unique(values, return_inverse=True)
    starts = np.concatenate(
        [[True], ~(np.diff(levels) <= _ROUNDING * max(_LEAST_SIZE, _usual(values)))]
    )
    found: Floats = levels[starts][np.cumsum(starts) - 1][places].reshape(values.shape)
    return found


def _usual(values: Floats) -> float:
    """A size that a few huge values do not set, and that of an atom, however rare."""
    sizes = np.abs(values[np.isfinite(values)])
    return float(min(sizes.max(), max(1.0, np.quantile(sizes, 0.9)))) if sizes.size else 0.0


def _ranks(values: Floats) -> Floats:
    """From -1 to 1, and the same for values that are equal to rounding."""
    _, places, counts = np.unique(_unrounded(values), return_inverse=True, return_counts=True)
    found: Floats = ((2 * np.cumsum(counts) - counts) / len(values) - 1)[places]
    return found


def _features(values: Floats) -> Floats:
    ranks = _ranks(values)
    return np.array([ranks, ranks**2 - np.mean(ranks**2)])


def _contrasts(first: Floats, second: Floats) -> Floats:
    """Each changes its sign, and no other does, if one run's two values are swapped."""
    ranks = _ranks(np.concatenate([first, second]))
    features = np.vstack([ranks, ranks**2, ranks**4, ranks <= 2 * _CUTS[:, None] - 1])
    return features[:, : len(first)] - features[:, len(first) :]


def _surprise(differences: Floats, weights: Floats) -> Floats:
    lengths = np.square(differences) @ np.square(weights).T
    found: Floats = np.square(differences @ weights.T) / (2 * np.maximum(lengths, 1e-300))
    return found


def _log_chance(differences: Floats, weights: Floats) -> float:
    surprise = _surprise(differences, weights)
    return math.log(2 * surprise.size) - float(surprise.max())
