"""The one-shot mechanism: add Laplace noise to every value and report the k smallest."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verify.errors import InputError
from verify.models.compiled import kernel
from verify.models.topk.inputs import (
    Floats,
    Indices,
    Output,
    finite_values,
    output_mode,
    positive_number,
    whole_number,
)

# No two float Laplace draws differ by this many scales.
_UNBRIDGEABLE_GAP = 200.0
# Below these sizes, preparing the screen costs more than it saves.
_FEWEST_SCREENED_RUNS = 8
_FEWEST_SCREENED_DRAWS = 20_000


class Release(NamedTuple):
    """One row per run. `values` lines up with `indices`, and is None if no value is released."""

    indices: Indices
    values: Floats | None


def sample(x: ArrayLike, k: int, scale: float, rng: np.random.Generator, size: int) -> Indices:
    """`size` runs of the mechanism, as a `(size, k)` array of indices.

    Each row is sorted by index, so it shows the set and nothing of the noisy order.

    >>> sample([900, 0, 500, 1], 2, 1.0, np.random.default_rng(0), 1)
    array([[1, 3]])
    """
    return release(x, k, scale, rng, size).indices


def release(
    x: ArrayLike,
    k: int,
    scale: float,
    rng: np.random.Generator,
    size: int,
    output: str = Output.SET,
) -> Release:
    """`size` runs in any output mode. Only `ordered` lists a row from the smallest noisy value."""
    values = finite_values(x)
    k = whole_number(k, "k", 1, len(values))
    scale = positive_number(scale, "scale")
    size = whole_number(size, "size", 0)
    mode = output_mode(output)
    if not isinstance(rng, np.random.Generator):
        raise InputError(f"rng is {rng!r}. Pass a generator, such as numpy.random.default_rng(0).")

    order = np.argsort(values, kind="stable")
    centres = standardise(values[order], k, scale)
    if size < _FEWEST_SCREENED_RUNS or size * len(values) < _FEWEST_SCREENED_DRAWS:
        ranks, noisy = smallest_plainly(centres, k, rng, size)
    else:
        ranks, noisy = smallest_by_screening(centres, k, rng, size, screen_level(centres, k))
    indices = order[ranks]

    if mode is Output.ORDERED:
        return Release(np.take_along_axis(indices, np.argsort(noisy, axis=1), axis=1), None)
    if mode is Output.SAME_VALUES:
        by_index = np.argsort(indices, axis=1)
        released = values[indices] + scale * (noisy - centres[ranks])
        return Release(
            np.take_along_axis(indices, by_index, axis=1),
            np.take_along_axis(released, by_index, axis=1),
        )
    indices.sort(axis=1)
    if mode is Output.SET:
        return Release(indices, None)
    return Release(indices, values[indices] + rng.laplace(0.0, scale, indices.shape))


def standardise(ascending: Floats, k: int, scale: float) -> Floats:
    """Values in noise scales from the k-th, kept small so that adding noise rounds none away."""
    with np.errstate(over="ignore"):
        gaps = np.minimum(np.diff(ascending) / scale, _UNBRIDGEABLE_GAP)
    below = -np.cumsum(gaps[: k - 1][::-1])[::-1]
    return np.concatenate([below, [0.0], np.cumsum(gaps[k - 1 :])])


def smallest_plainly(
    centres: Floats, k: int, rng: np.random.Generator, size: int
) -> tuple[Indices, Floats]:
    """The definition: the positions and values of the k smallest of all noisy values."""
    noisy = centres + rng.laplace(size=(size, len(centres)))
    ranks = np.argpartition(noisy, k - 1, axis=1)[:, :k]
    return ranks, np.take_along_axis(noisy, ranks, axis=1)


def screen_level(centres: Floats, k: int) -> float:
    """A level that k noisy values nearly always fall below. It affects speed, never the law."""
    # A run with too few values below the level costs m, so aim to have one in about m / k runs.
    return _lowest_level(centres, k, math.log(len(centres) / k) + 1)


def smallest_by_screening(
    centres: Floats, k: int, rng: np.random.Generator, size: int, level: float
) -> tuple[Indices, Floats]:
    """The same law as `smallest_plainly`, drawing only the noisy values below `level`."""
    tails = np.exp(-np.abs(level - centres)) / 2
    chances = np.where(centres > level, tails, 1 - tails)
    with np.errstate(divide="ignore", over="ignore"):
        mean_skips = 1 / np.abs(np.log1p(-chances))
    ranks, noisy = np.empty((size, k), dtype=np.int64), np.empty((size, k))
    _screen(centres, chances, mean_skips, rng, ranks, noisy)
    return ranks, noisy


@kernel
def _lowest_level(centres: Floats, k: int, exponent: float) -> float:
    """Where Bennett's bound on the chance of under k values below it falls to exp(-exponent)."""
    low, high = -32.0, 32.0
    for _ in range(12):
        level = (low + high) / 2
        mean, variance = 0.0, 1e-300
        for centre in centres:
            if centre > level + 30:
                break
            tail = math.exp(-abs(level - centre)) / 2
            mean += tail if centre > level else 1 - tail
            variance += tail * (1 - tail)
        spare = max(mean - (k - 1), 0.0)
        if (variance + spare) * math.log1p(spare / variance) - spare >= exponent:
            high = level
        else:
            low = level
    return high


@kernel
def _screen(
    centres: Floats,
    chances: Floats,
    mean_skips: Floats,
    rng: np.random.Generator,
    ranks: Indices,
    noisy: Floats,
) -> None:
    """Item i is below the level when its uniform draw is under chances[i], which falls with i."""
    m = len(centres)
    size, k = ranks.shape
    items = np.empty(m, dtype=np.int64)
    keys = np.empty(m)
    for run in range(size):
        found = item = 0
        while item < m:
            # Jump to the next item whose uniform draw is under this item's chance.
            ceiling = chances[item]
            if ceiling > 0.5:
                ceiling = 1.0
            else:
                skip = rng.standard_exponential() * mean_skips[item]
                if not skip < m - item:
                    break
                item += int(skip)
            uniform = ceiling * (1 - rng.random())
            items[found] = item
            keys[found] = uniform
            found += int(uniform < chances[item])
            item += 1
        if found < k:
            # Draw the others too, given that they are above the level.
            screened, seen = found, 0
            for item in range(m):
                if seen < screened and items[seen] == item:
                    seen += 1
                else:
                    items[found] = item
                    keys[found] = chances[item] + (1 - chances[item]) * rng.random()
                    found += 1
        for slot in range(found):
            uniform = keys[slot]
            depth = math.log(2 * min(uniform, 1 - uniform))
            keys[slot] = centres[items[slot]] + math.copysign(depth, uniform - 0.5)
        _move_smallest_first(keys, items, found, k)
        for slot in range(k):
            ranks[run, slot] = items[slot]
            noisy[run, slot] = keys[slot]


@kernel
def _move_smallest_first(keys: Floats, items: Indices, count: int, k: int) -> None:
    """Quickselect. The inner loop has no branch, because random keys defeat branch prediction."""
    low, high = 0, count
    while low < k < high:
        # The keys tend to rise, so the pivot at k is usually near the k-th smallest.
        last = high - 1
        keys[k], keys[last] = keys[last], keys[k]
        items[k], items[last] = items[last], items[k]
        pivot, split = keys[last], low
        for slot in range(low, high):
            key, item = keys[slot], items[slot]
            keys[slot], items[slot] = keys[split], items[split]
            keys[split], items[split] = key, item
            split += int(key < pivot)
        # The pivot went through the loop last, so it now sits at `split`.
        if split < k:
            low = split + 1
        else:
            high = split
