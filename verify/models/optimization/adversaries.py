"""Adversaries: functions from the queries, the public setting and their own coins to a guess."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from verify.errors import InputError
from verify.models.optimization import fast
from verify.models.optimization.descent import EpochGD, Schedule, schedule
from verify.models.optimization.functions import Floats
from verify.models.optimization.likelihood import log_likelihoods
from verify.models.optimization.noise import Noise
from verify.models.optimization.setting import ROUNDING, Setting


def proportional(queries: Floats, setting: Setting, rng: Generator) -> float:
    """One of the queries, at random."""
    return float(queries[rng.integers(len(queries))]) if len(queries) else rng.random()


def ball_centre(queries: Floats, setting: Setting, rng: Generator) -> float:
    """Eq. (4): the centre of a ball of radius eps_adv, drawn in proportion to its queries."""
    diameter = 2 * setting.eps_adv
    last = math.ceil(1 / diameter - ROUNDING) - 1
    return (min(int(proportional(queries, setting, rng) / diameter), last) + 0.5) * diameter


def last_phase(queries: Floats, setting: Setting, rng: Generator) -> float:
    """One of the last S queries, at random."""
    return proportional(queries[-setting.S :], setting, rng)


def unwrap_offsets(queries: Floats, setting: Setting, rng: Generator) -> float:
    """Follow the iterate from x1, taking each move to be the shortest that explains the offsets."""
    seen = offsets(queries, setting)
    if not len(seen):
        return last_phase(queries, setting, rng)
    wraps = np.rint(np.diff(seen, prepend=setting.x1) / setting.delta_adv).sum()
    return setting.replicas(seen[-1])[int(np.clip(-wraps, 0, setting.S - 1))]


def count_projections(queries: Floats, setting: Setting, rng: Generator) -> float:
    """Count the first epoch's projections onto 0 and 1, and take the replica that fits them.

    An offset of exactly 0, or of a whole cell, can only be a projection.
    """
    seen, plan = offsets(queries, setting), _plan(queries, setting)
    if plan is None or len(seen) < plan.epochs[0].length:
        return last_phase(queries, setting, rng)
    first = seen[: plan.epochs[0].length - 1]
    counts = np.sum(first == 0), np.sum(first > setting.delta_adv - ROUNDING)
    candidates = setting.replicas(seen[-1])
    grid, expected = _expected_projections(setting, plan)
    misfit = sum(
        (np.sqrt(np.interp(candidates, grid, means)) - math.sqrt(count)) ** 2
        for count, means in zip(counts, expected, strict=True)
    )
    return candidates[int(np.argmin(misfit))]


def maximum_likelihood(
    queries: Floats,
    setting: Setting,
    rng: Generator,
    *,
    phases: int | None = None,
    curvature: float = 1.0,
) -> float:
    """The last phase's replica under which Algorithm 1's first offsets are the most likely.

    It reads the first epoch, or the first `phases` of it. It takes f to be `curvature` times as
    steep as it is.
    """
    seen, plan = offsets(queries, setting), _plan(queries, setting)
    if plan is None or not len(seen):
        return last_phase(queries, setting, rng)
    epoch = plan.epochs[0]
    candidates = np.array(setting.replicas(seen[-1]))
    first = seen[: min(epoch.length - 1, phases or epoch.length)]
    believed = setting if curvature == 1 else replace(setting, lam=curvature * setting.lam)
    return float(candidates[np.argmax(log_likelihoods(first, candidates, epoch.step, believed))])


def told_the_offset(queries: Floats, setting: Setting, offset: float) -> float:
    """A guess against `two_stage` by one who is also told x* modulo the cell's width.

    Only a wrong cell gives anything away. It sends the iterate to the far wall, and it cannot
    happen when x* lies near the outer end of an outer cell.
    """
    setting = setting.tiled()
    half = setting.delta_adv / 2
    astray = abs(queries[-setting.S] - offset) > half
    outer = 0 if offset < half else setting.S - 1
    return setting.replicas(offset)[setting.S // 2 if astray else outer]


def offsets(queries: Floats, setting: Setting) -> Floats:
    """The offset of each phase in the unbroken run of replicated phases that ends the queries."""
    S = setting.S
    rows = queries[len(queries) % S :].reshape(-1, S)
    found = rows[:, 0].copy()
    broken = np.flatnonzero(np.abs(rows[:, -1] - found - (S - 1) * setting.delta_adv) > ROUNDING)
    return found[broken[-1] + 1 :] if len(broken) else found


def _plan(queries: Floats, setting: Setting) -> Schedule | None:
    """The schedule that Algorithm 1 follows with this budget, if it can run at all."""
    try:
        return schedule(setting, (setting.T or len(queries)) // setting.S)
    except InputError:
        return None


@lru_cache(maxsize=8)
def _expected_projections(setting: Setting, plan: Schedule) -> tuple[Floats, Floats]:
    """The mean counts at 0 and at 1 over a grid of x*, from the adversary's own rehearsals."""
    grid, rehearsals = np.linspace(0, 1, 51), 8
    noise = Noise(setting.sigma, np.random.default_rng(0))
    path = np.empty(plan.epochs[0].length)
    counts = np.zeros((2, len(grid)))
    for column, minimiser in enumerate(grid.tolist()):
        for _ in range(rehearsals):
            state = EpochGD(plan, setting.x1)
            fast.descend(state, setting, minimiser, len(path) - 1, noise, path=path)
            counts[:, column] += np.sum(path == 0), np.sum(path == 1)
    return grid, counts / rehearsals
