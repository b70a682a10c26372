"""The neighbouring inputs on which privacy is tested, and two routes to the loss on them."""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb
from numpy.random import Generator
from numpy.typing import NDArray

from verify import InputError
from verify.models import topk

from . import paper, reproductions

Inputs = tuple[list[Any], list[Any]]

LOSS = "loss(pair, queries, output, m, k, s, lambda)"
AUDITED = f"audited_{LOSS}"


def neighbours(pair: str, queries: str, output: str, m: int, k: int, s: Any, scale: Any) -> Inputs:
    """Some items rise by s. The others fall by s, or stay if the queries are monotone."""
    if queries not in ("any", "monotone"):
        raise InputError(f"queries is {queries!r}. Choose 'any' or 'monotone'.")
    risers = {"ordered": min(k, m // 2), "same-values": m}.get(output, k)
    rises = [item < risers for item in range(m)]
    if pair == "tied":
        x = [0 * s] * m
    elif pair == "far":
        x = [40 * scale * rising for rising in rises]
    elif pair == "staircase":
        x, rises = [item * s for item in range(m)], [item % 2 == 0 for item in range(m)]
    else:
        raise InputError(f"pair is {pair!r}. Choose 'tied', 'far' or 'staircase'.")
    fall = s if queries == "any" else 0
    return x, [value + (s if rising else -fall) for value, rising in zip(x, rises, strict=True)]


def both_inputs(
    pair: str, queries: str, output: str, m: int, k: int, s: float, scale: float
) -> list[Inputs]:
    return [neighbours(pair, queries, output, m, k, s, scale)]


@paper.exact(within=(0, None), reproduce=reproductions.loss)
def loss(pair: str, queries: str, output: str, m: int, k: int, s: Fraction, scale: Fraction) -> arb:
    """The largest log ratio of an outcome's probabilities on two neighbouring inputs."""
    return topk.privacy_loss(*neighbours(pair, queries, output, m, k, s, scale), k, scale, output)


@paper.mechanism(pairs=both_inputs)
def audited_loss(
    x: list[float],
    pair: str,
    queries: str,
    output: str,
    m: int,
    k: int,
    s: float,
    scale: float,
    rng: Generator,
    size: int,
) -> NDArray[Any]:
    """The same loss, as the auditor finds it in runs of the mechanism."""
    indices, values = topk.release(x, k, scale, rng, size, output)
    # The theorems are about real numbers, so drop the last bits, where floats leak on their own.
    return indices if values is None else np.hstack([indices, np.round(values / scale, 6)])
