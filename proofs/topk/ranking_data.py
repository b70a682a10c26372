"""The comparisons on which Theorem 3.5 is tested.

Each edge of a public graph has L comparisons, and y_ij is the share that j won. P_ij = y_ij/d, and
rows sum to 1. Neighbouring data differ in one comparison. The theorem assumes a public rho < 1
that bounds the ergodicity coefficient of P.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from verify import InputError
from verify.models import ranking
from verify.models.ranking import Comparisons, exact

Pair = tuple[Comparisons, Comparisons]

# The graph, m, L, the wins on each edge, and the edge and step of the changed comparison.
EXAMPLES = {
    "pair": ("complete", 2, 2, [0], (0, 1)),
    "triangle": ("complete", 3, 2, [0, 0, 0], (0, 1)),
    "star": ("star", 4, 3, [0, 0, 0], (0, 1)),
    "league": ("complete", 6, 8, [6, 6, 4, 7, 6, 4, 6, 7, 6, 4, 5, 6, 5, 4, 5], (14, -1)),
    "ring": ("cycle", 6, 5, [3, 2, 4, 1, 5, 2], (0, 1)),
}


@cache
def edges(graph: str, m: int) -> NDArray[np.int64]:
    if graph == "complete":
        return ranking.complete_graph(m)
    if graph == "cycle":
        return ranking.cycle_graph(m)
    if graph == "star":
        return np.array([(0, item) for item in range(1, m)])
    if graph == "random":
        return ranking.random_graph(m, max(1, m * (m - 1) * 3 // 8), np.random.default_rng(m))
    raise InputError(f"graph is {graph!r}. Choose 'complete', 'cycle', 'star' or 'random'.")


def draw(graph: str, m: int, d: int, L: int, rng: Generator, copies: int = 1) -> Comparisons:
    """Bradley-Terry data with strengths from 1 to 3, on unconnected copies of the graph."""
    pairs = edges(graph, m) + m * np.arange(copies)[:, None, None]
    strengths = np.tile(np.linspace(1, 3, m), copies)
    return ranking.bradley_terry(strengths, pairs.reshape(-1, 2), L, rng, d)


def data_sets(graph: str, m: int, d: int, L: int) -> list[Comparisons]:
    """Every data set if there are at most 125, and otherwise five Bradley-Terry draws."""
    pairs = edges(graph, m)
    if (L + 1) ** len(pairs) <= 125:
        every = product(range(L + 1), repeat=len(pairs))
        return [Comparisons(m, pairs, wins, L, d) for wins in every]
    return [draw(graph, m, d, L, np.random.default_rng(seed)) for seed in range(5)]


def neighbours(data: Comparisons) -> Iterator[Comparisons]:
    return (data.changed(*change) for change in zip(*data.neighbours(), strict=True))


def example(name: str) -> Pair:
    """Data and a neighbour. The first three attain the sensitivity."""
    if name not in EXAMPLES:
        raise InputError(f"data is {name!r}. Choose from {', '.join(EXAMPLES)}.")
    graph, m, L, wins, change = EXAMPLES[name]
    data = Comparisons(m, edges(graph, m), wins, L, max(2, m - 1))
    return data, data.changed(*change)


def instance(name: str, *wanted: str) -> dict[str, object]:
    """The `wanted` values for a claim's `at`, as the model computes them from an example."""
    data, other = example(name)
    w, more = map(win_table, (data, other))
    (a, b), square = np.argwhere(more > w)[0] + 1, "[1..m, 1..m]"
    values = {
        "data": name,
        "m": data.items,
        "d": data.d,
        "L": int(data.totals[0]),
        "a": int(a),
        "b": int(b),
        "rho": exact.ergodicity_coefficient(data),
        f"w{square}": w.tolist(),
        f"P{square}": exact.transition_matrix(data),
        f"P'{square}": exact.transition_matrix(other),
        "score[1..m]": exact.stationary_law(data),
        "score'[1..m]": exact.stationary_law(other),
        "x[1..m]": shift((data, other)),
    }
    return {key: one for key, one in values.items() if key.split("[")[0] in wanted}


def win_table(data: Comparisons) -> NDArray[np.int64]:
    """How often j beat i, in row i and column j."""
    table, (i, j) = np.zeros((data.items, data.items), np.int64), data.edges.T
    table[i, j], table[j, i] = data.wins, data.totals - data.wins
    return table


def shift(pair: Pair) -> list[Fraction]:
    """π′ − π."""
    return [new - old for old, new in zip(*map(exact.stationary_law, pair), strict=True)]


def length(vector: Sequence[Fraction], norm: str) -> Fraction:
    sizes = [abs(entry) for entry in vector]
    return sum(sizes, Fraction()) if norm == "l1" else max(sizes)


def worst_pair(norm: str, graph: str, m: int, d: int, L: int, rho: Fraction | float) -> Pair:
    """The data set with τ₁ ≤ ρ, and its neighbour, whose stationary laws are furthest apart."""
    # Samplers get rho as a float, and must still find the same pair.
    limit = Fraction(rho).limit_denominator(10**12) if isinstance(rho, float) else rho
    return _worst_pair(norm, graph, m, d, L, limit)


@cache
def _worst_pair(norm: Any, graph: str, m: int, d: int, L: int, rho: Fraction) -> Pair:
    allowed = [one for one in data_sets(graph, m, d, L) if exact.ergodicity_coefficient(one) <= rho]
    if not allowed:
        raise InputError(f"None of the data on this graph has τ₁ ≤ {rho}. Raise rho.")
    data = max(allowed, key=lambda one: exact.largest_change(one, norm))
    pairs = [(data, other) for other in neighbours(data) if len(ranking.closed_classes(other)) == 1]
    return max(pairs, key=lambda pair: length(shift(pair), norm))


def walk(data: Comparisons, states: NDArray[Any], steps: int, rng: Generator) -> NDArray[Any]:
    """Where walks that start at `states` are after that many steps."""
    thresholds = ranking.transition_matrix(data).toarray().cumsum(axis=1).T[:-1]
    for _ in range(steps):
        uniform, here, states = rng.random(len(states)), states, np.zeros_like(states)
        for threshold in thresholds:
            states += uniform >= threshold[here]
    return states


def gap_of_long_walks(pair: Pair, reward: NDArray[Any], rng: Generator, size: int) -> NDArray[Any]:
    """The reward at the end of a walk on the neighbour, less that of a walk on the data."""
    # Walks that share their random numbers mostly end together, which cuts the variance.
    seed, steps = rng.integers(2**63), max(map(mixing_time, pair))
    start = np.zeros(size, int)
    before, after = (walk(data, start, steps, np.random.default_rng(seed)) for data in pair)
    return np.asarray(1.0 * reward[after] - reward[before])


def mixing_time(data: Comparisons) -> int:
    """Steps after which the start changes no probability by more than 1e-6."""
    matrix, power, steps = ranking.transition_matrix(data).toarray(), np.eye(data.items), 0
    while np.ptp(power, axis=0).sum() > 1e-6:
        power, steps = power @ matrix, steps + 1
    return steps
