"""Real runs of replicated bisection, exact and noisy, with x* on a grid or anywhere in [0, 1]."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from verify import InputError
from verify.models.optimization import (
    Adversary,
    Answer,
    Floats,
    Function,
    Learner,
    Oracle,
    Setting,
    exact_sign,
    noisy_replicated_bisection,
    noisy_sign,
    play,
    replicated_bisection,
    transcript,
)

from .figures_lower_bounds import queries_used

Runs: TypeAlias = dict[str, Any]

SMALLEST_EPS = Fraction(1, 20_000)
MOST_CELLS = 200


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


def exact_queries(eps: Fraction, delta_adv: Fraction) -> int:
    """The queries that replicated bisection makes, counted in a run. They do not depend on x*."""
    setting = Setting(eps=float(eps), delta_adv=float(delta_adv))
    return queries_used(replicated_bisection, exact_sign, setting)


def noisy_queries(eps: Fraction, delta: Fraction, delta_adv: Fraction, p: Fraction) -> int:
    """The queries that noisy replicated bisection makes, counted in a run. It never varies."""
    setting = Setting(eps=float(eps), delta=float(delta), delta_adv=float(delta_adv), p=float(p))
    return queries_used(noisy_replicated_bisection, noisy_sign, setting)


def _recorded(
    protocol: Learner, oracle: Oracle, setting: Setting, x_star: Floats, rng: Generator
) -> Runs:
    """The queries X, the answers Y as 0 or 1, and the estimate X_hat, in a run for each x*."""
    queries, signs = list[float](), list[int]()

    def noting(f: Function, x: Any, setting: Setting, rng: Generator, size: int | None) -> Answer:
        answer = oracle(f, x, setting, rng, size)
        queries.extend([x] * (size or 1))
        signs.extend(answer.gradient if size else [answer.gradient])
        return answer

    games = play(protocol, noting, setting, rng=rng, runs=len(x_star), minimisers=x_star)
    X, Y = (np.reshape(one, (len(x_star), -1)) for one in (queries, signs))
    return {"X": X, "Y": (Y > 0).astype(int), "X_hat": games.estimates}


def _queries(eps: float, delta_adv: float, x_star: Floats, rng: Generator) -> Any:
    setting = Setting(eps=eps, delta_adv=delta_adv)
    return _recorded(replicated_bisection, exact_sign, setting, x_star, rng)["X"]


def watched(eps: float, delta_adv: float, rng: Generator, size: int) -> Runs:
    """The queries of replicated bisection, as vectors, with x* uniform on [0, 1]."""
    x_star = rng.random(size)
    return {"X": _queries(eps, delta_adv, x_star, rng)[..., None], "x_star": x_star[:, None]}


def watched_on_grid(N: int, eps: float, delta_adv: float, rng: Generator, size: int) -> Runs:
    """The queries of replicated bisection, with x* the midpoint of the M-th of N equal steps."""
    M = rng.integers(N, size=size) + 1
    x_star = (2 * M - 1) / (2 * N)
    X = _queries(eps, delta_adv, x_star, rng)
    return {"X": X[..., None], "x_star": x_star[:, None], "M": M}


def _private_level(eps_adv: Fraction | float, delta_adv: Fraction | float) -> Fraction:
    """The widest cells at which no ball holds more than a share delta_adv of a phase's queries.

    Those of width 1/ceil(1/delta_adv) can be narrower than a ball, which then holds two replicas.
    """
    diameter, level = (Fraction(one).limit_denominator(10**9) for one in (2 * eps_adv, delta_adv))
    for cells in range(1, MOST_CELLS + 1):
        if math.ceil(diameter * cells) <= level * cells:
            return Fraction(1, cells)
    raise InputError(
        f"At eps_adv = {float(eps_adv):g} and delta_adv = {float(delta_adv):g}, replicated "
        f"bisection needs over {MOST_CELLS} cells to be private. Lower eps_adv, or raise delta_adv."
    )


def private_queries(eps: Fraction, eps_adv: Fraction, delta_adv: Fraction) -> int:
    """The queries that replicated bisection makes, with enough cells to be private."""
    return exact_queries(eps, _private_level(eps_adv, delta_adv))


def watched_in_balls(
    eps: float, eps_adv: float, delta_adv: float, rng: Generator, size: int
) -> Runs:
    """The queries of replicated bisection, with x* uniform on [0, 1] and in the ball K."""
    x_star = rng.random(size)
    K = (x_star // (2 * eps_adv)).astype(int) + 1
    X = _queries(eps, float(_private_level(eps_adv, delta_adv)), x_star, rng)
    return {"X": X, "x_star": x_star, "K": K}


def _on_hypotheses(
    protocol: Learner, oracle: Oracle, setting: Setting, rng: Generator, size: int
) -> Runs:
    """Nature draws one of the balls that lie in [0, 1], and one of its hypotheses."""
    if 2 * setting.eps_adv > 1:
        raise InputError(f"No ball of radius {setting.eps_adv} is in [0, 1]. Keep eps_adv <= 1/2.")
    eps, eps_adv = (Fraction(str(one)) for one in (setting.eps, setting.eps_adv))
    N = math.ceil(eps_adv / eps)
    K, M = (rng.integers(count, size=size) + 1 for count in (1 // (2 * eps_adv), N))
    x_star = (2 * K - 1) * setting.eps_adv + (2 * M - N - 1) * setting.eps
    return {"K": K, "M": M, **_recorded(protocol, oracle, setting, x_star, rng)}


def exact_runs(eps: float, eps_adv: float, delta_adv: float, rng: Generator, size: int) -> Runs:
    """Replicated bisection against the exact sign, on the hypotheses of eq. (25)."""
    setting = Setting(eps=eps, eps_adv=eps_adv, delta_adv=delta_adv)
    return _on_hypotheses(replicated_bisection, exact_sign, setting, rng, size)


def noisy_runs(
    eps: float, eps_adv: float, delta: float, delta_adv: float, p: float, rng: Generator, size: int
) -> Runs:
    """Noisy replicated bisection against the noisy sign, on the hypotheses of eq. (25)."""
    setting = Setting(eps=eps, eps_adv=eps_adv, delta=delta, delta_adv=delta_adv, p=p)
    return _on_hypotheses(noisy_replicated_bisection, noisy_sign, setting, rng, size)
