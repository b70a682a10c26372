"""Whole runs against the real oracles, as the variables of Lemma 3 and Theorem 4."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from verify.models.optimization import (
    Floats,
    Function,
    HardPair,
    Power,
    Setting,
    exact_sign,
    gaussian_noise,
    noisy_sign,
)


def _by_groups(keys: Sequence[np.ndarray], answer: Callable[..., np.ndarray]) -> Floats:
    """One call of `answer(*key, size)` for all the runs that share a key."""
    distinct, group = np.unique(np.column_stack(keys), axis=0, return_inverse=True)
    found = [answer(*key, int((group == k).sum())) for k, key in enumerate(distinct)]
    return np.concatenate(found)[np.argsort(np.argsort(group, kind="stable"))]


def bisection(T: int, N: int, p: float, rng: Generator, size: int) -> dict[str, np.ndarray]:
    """Two balls of N minimisers each. The learner believes each sign, but wastes query U at 1."""
    K, M, U = (rng.integers(1, top + 1, size) for top in (2, N, T))
    A = (K - 1 + (M - 0.5) / N) / 2
    oracle, setting = (exact_sign, Setting()) if p == 1 else (noisy_sign, Setting(p=p))
    low, high = np.zeros(size), np.ones(size)
    X, Y = np.empty((size, T)), np.empty((size, T))

    def sign(a: float, x: float, count: int) -> np.ndarray:
        return np.asarray(oracle(Power(a), x, setting, rng, count).gradient > 0)

    for t in range(T):
        is_real = t + 1 != U
        X[:, t] = np.where(is_real, (low + high) / 2, 1)
        Y[:, t] = _by_groups([A, X[:, t]], sign)
        low = np.where(is_real & (Y[:, t] == 0), X[:, t], low)
        high = np.where(is_real & (Y[:, t] == 1), X[:, t], high)
    return {"K": K, "M": M, "U": U, "A": A, "X": X, "Y": Y, "Z": (low + high) / 2}


def exact_bisection(T: int, N: int, rng: Generator, size: int) -> dict[str, np.ndarray]:
    return bisection(T, N, 1, rng, size)


def bisection_on_a_line(
    T: int, N: int, chance: float, rng: Generator, size: int
) -> dict[str, np.ndarray]:
    """The same, with each query as a vector."""
    run = bisection(T, N, chance, rng, size)
    del run["A"]
    return run | {"X": run["X"][..., None]}


def signed_descent(
    T: int, N: int, sigma: float, rng: Generator, size: int
) -> dict[str, np.ndarray]:
    """Steps of 1/8 against the noisy gradient of (x - M/(N + 1))^2, from 1/2. There is one ball."""
    M, x = rng.integers(1, N + 1, size), np.full(size, 0.5)
    X, Y = np.empty((size, T)), np.empty((size, T, 2))

    def answers(m: int, query: float, count: int) -> np.ndarray:
        f = Power(m / (N + 1), 2)
        return np.column_stack(gaussian_noise(f, query, Setting(sigma=sigma), rng, count))

    for t in range(T):
        X[:, t], Y[:, t] = x, _by_groups([M, x], answers)
        x = x - np.sign(Y[:, t, 0]) / 8
    away, from_centre = X - M[:, None] / (N + 1), X - 0.5
    values = {"M": M, "Y": Y, "Z": x, "F": away**2, "F0": from_centre**2}
    vectors = {"X": X, "G": 2 * away, "G0": 2 * from_centre}
    return values | {name: one[..., None] for name, one in vectors.items()}


def centre_test(
    T: int, S: int, d: int, kappa: float, sigma: float, gap: float, rng: Generator, size: int
) -> dict[str, np.ndarray]:
    """The pair, `gap` either way from one of S centres on the diagonal. The learner asks at each
    centre in turn. It takes the one with the least mean gradient, and goes against that gradient.
    """
    K, M, J = (rng.integers(1, top + 1, size) for top in (S, 2, T))
    places, u = (np.arange(S) + 0.5) / S, np.full(d, d**-0.5)
    asked = np.arange(T) % S

    def function(k: int, m: int) -> Function:
        return HardPair(kappa=kappa, eps=gap, d=d, centre=places[k - 1]).functions[m - 1]

    def answers(k: int, m: int, count: int) -> np.ndarray:
        f, setting = function(k, m), Setting(sigma=sigma)
        each = (gaussian_noise(f, np.full(d, x), setting, rng, count) for x in places[asked])
        return np.stack([np.column_stack(one) for one in each], axis=1)

    Y = _by_groups([K, M], answers)
    slopes = np.stack([Y[:, asked == k, :d].mean(axis=1) @ u for k in range(S)], axis=1)
    chosen = abs(slopes).argmin(axis=1)
    side = -np.sign(slopes[np.arange(size), chosen])
    X = np.broadcast_to(places[asked, None], (size, T, d))
    Z = places[chosen, None] + side[:, None] * gap * u
    return {"K": K, "M": M, "J": J, "X": X, "C": X, "Y": Y, "Z": Z}
