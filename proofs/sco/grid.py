"""Real runs of replicated bisection, exact and noisy, with x* on a grid or anywhere in [0, 1]."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from verify import InputError
from verify.models.optimization import (
    Adversary,
    Answer,
    Ask,
    Floats,
    Function,
    Setting,
    exact_sign,
    noisy_replicated_bisection,
    noisy_sign,
    play,
    replicated_bisection,
    transcript,
)

SMALLEST_EPS = Fraction(1, 20_000)


@lru_cache(maxsize=8)
def every_run(eps: Fraction, delta_adv: Fraction) -> dict[Fraction, list[Fraction]]:
    """The queries made for each hypothesis. The exact sign leaves nothing to chance."""
    if eps < SMALLEST_EPS:
        raise InputError(
            f"eps = {eps} has too many hypotheses to list. Keep eps >= {SMALLEST_EPS}."
        )
    setting = Setting(eps=float(eps), delta_adv=float(delta_adv))
    rng = np.random.default_rng(0)
    return {
        x: list(
            map(Fraction, transcript(replicated_bisection, exact_sign, setting, float(x), rng=rng))
        )
        for x in ((2 * i + 1) * eps for i in range(1 // (2 * eps)))
    }


def grid_games(
    adversary: Adversary, eps: float, eps_adv: float, delta_adv: float, rng: Generator, size: int
) -> Floats:
    """The adversary's errors in `size` real runs."""
    setting = Setting(eps=eps, eps_adv=eps_adv, delta_adv=delta_adv)
    x = (2 * rng.integers(int(1 / (2 * eps) + 1e-9), size=size) + 1) * eps
    games = play(
        replicated_bisection, exact_sign, setting, [adversary], rng=rng, runs=size, minimisers=x
    )
    return games.errors_of(0)


def recorded(
    setting: Setting, is_noisy: bool, T: int, minimisers: Floats, rng: Generator
) -> dict[str, Any]:
    """The queries X, the answers Y as 0 or 1, and the estimates X_hat, in a run for each minimiser.

    If the protocol needs fewer than T queries, it spends the rest on asking the same ones again.
    """
    protocol = noisy_replicated_bisection if is_noisy else replicated_bisection
    oracle = noisy_sign if is_noisy else exact_sign
    queries, signs = list[float](), list[int]()

    def noting(f: Function, x: Any, setting: Setting, rng: Generator, size: int | None) -> Answer:
        answer = oracle(f, x, setting, rng, size)
        queries.extend([x] * (size or 1))
        signs.extend(answer.gradient if size else [answer.gradient])
        return answer

    def learner(ask: Ask, setting: Setting, rng: Generator) -> float:
        first = len(queries)
        estimate = protocol(ask, setting, rng)
        if (used := len(queries) - first) > T:
            raise InputError(f"The protocol makes {used} queries here, and T = {T}. Raise T.")
        for place in range(first, first + T - used):
            ask(queries[place])
        return estimate

    games = play(learner, noting, setting, rng=rng, runs=len(minimisers), minimisers=minimisers)
    X, Y = np.reshape(queries, (-1, T)), np.reshape(signs, (-1, T)) > 0
    return {"X": X, "Y": Y.astype(int), "X_hat": games.estimates}


def watched(T: int, eps: float, delta_adv: float, rng: Generator, size: int) -> dict[str, Any]:
    """The queries of replicated bisection, as vectors, with x* uniform on [0, 1]."""
    x_star = rng.random(size)
    X = recorded(Setting(eps=eps, delta_adv=delta_adv), False, T, x_star, rng)["X"]
    return {"X": X[..., None], "x_star": x_star[:, None]}


def watched_on_grid(T: int, N: int, delta_adv: float, rng: Generator, size: int) -> dict[str, Any]:
    """The same with x* the midpoint of the M-th of N equal steps."""
    M = rng.integers(N, size=size) + 1
    x_star = (2 * M - 1) / (2 * N)
    X = recorded(Setting(eps=1 / (2 * N), delta_adv=delta_adv), False, T, x_star, rng)["X"]
    return {"X": X[..., None], "x_star": x_star[:, None], "M": M}


def watched_in_balls(
    T: int, eps: float, eps_adv: float, delta_adv: float, rng: Generator, size: int
) -> dict[str, Any]:
    """The queries of replicated bisection, with x* uniform on [0, 1] and in the ball K."""
    x_star = rng.random(size)
    X = recorded(Setting(eps=eps, delta_adv=delta_adv), False, T, x_star, rng)["X"]
    return {"X": X, "x_star": x_star, "K": (x_star // (2 * eps_adv)).astype(int) + 1}


def _on_hypotheses(
    setting: Setting, is_noisy: bool, T: int, rng: Generator, size: int
) -> dict[str, Any]:
    """Nature draws one of the balls that lie in [0, 1], and one of its hypotheses."""
    eps, eps_adv = (Fraction(str(one)) for one in (setting.eps, setting.eps_adv))
    if 2 * eps_adv > 1:
        raise InputError(
            f"No ball of radius {setting.eps_adv} lies in [0, 1]. Keep eps_adv <= 1/2."
        )
    N = math.ceil(eps_adv / eps)
    K, M = (rng.integers(count, size=size) + 1 for count in (1 // (2 * eps_adv), N))
    x_star = (2 * K - 1) * setting.eps_adv + (2 * M - N - 1) * setting.eps
    return {"K": K, "M": M, **recorded(setting, is_noisy, T, x_star, rng)}


def exact_runs(
    T: int, eps: float, eps_adv: float, rng: Generator, size: int, delta_adv: float = 0.5
) -> dict[str, Any]:
    """Replicated bisection against the exact sign, on the hypotheses of eq. (25)."""
    setting = Setting(eps=eps, eps_adv=eps_adv, delta_adv=delta_adv)
    return _on_hypotheses(setting, False, T, rng, size)


def noisy_runs(
    T: int,
    eps: float,
    eps_adv: float,
    delta: float,
    p: float,
    rng: Generator,
    size: int,
    delta_adv: float = 0.5,
) -> dict[str, Any]:
    """Noisy replicated bisection against the noisy sign, on the hypotheses of eq. (25)."""
    setting = Setting(eps=eps, eps_adv=eps_adv, delta=delta, delta_adv=delta_adv, p=p)
    return _on_hypotheses(setting, True, T, rng, size)
