"""Algorithms 1 and 2 and the two-stage repair, query by query. `fast` runs the same, compiled."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

from numpy.random import Generator

from verify.errors import InputError
from verify.models.optimization.oracles import Ask
from verify.models.optimization.setting import Setting, require


@dataclass(frozen=True)
class Epoch:
    length: int
    step: float
    radius: float


@dataclass(frozen=True)
class Schedule:
    """The constants of Algorithm 2 for K gradients, and the epochs that fit in full.

    The guarantee is an error of at most `radius`, R_(E+1), and a function error of at most
    `function_error`, C2*eta_(E+1), with probability 1 - delta.
    """

    K: int
    C0: float
    C1: float
    C2: float
    epochs: tuple[Epoch, ...]
    radius: float
    function_error: float


@lru_cache(maxsize=64)
def schedule(setting: Setting, K: int) -> Schedule:
    kappa, lam, W = setting.kappa, setting.lam, setting.gradient_bound
    require(kappa > 1, "kappa > 1, which Epoch-GD's step sizes need", kappa=kappa)
    C0 = 288 * math.log(math.floor(math.log(max(K, 1)) + 1) / setting.delta)
    T1 = setting.T1 or math.ceil(2 * C0)
    if K < T1:
        raise InputError(
            f"T = {setting.T} gives Epoch-GD K = {K} gradients, a budget shorter than its first "
            f"epoch of T1 = {T1}. Raise T until K >= T1."
        )
    try:
        shrink = 2 ** (kappa / (2 * kappa - 2))
        C1 = W ** ((2 - kappa) / (kappa - 1)) * 2 ** (kappa / (2 * (kappa - 1) ** 2))
        C1 /= lam ** (1 / (kappa - 1))
        C2 = shrink * W**2
    except (OverflowError, ZeroDivisionError):
        C1 = C2 = math.inf
    require(0 < C1 * C2 < math.inf, "kappa further from 1, so that C1 fits a float", kappa=kappa)

    def epoch(e: int) -> Epoch:
        step = C1 * shrink**-e
        return Epoch(T1 * 2 ** (e - 1), step, (C2 * step / lam) ** (1 / kappa))

    E = (K // T1 + 1).bit_length() - 1
    after = epoch(E + 1)
    return Schedule(
        K, C0, C1, C2, tuple(map(epoch, range(1, E + 1))), after.radius, C2 * after.step
    )


class EpochGD:
    """Algorithm 2 on [0, end]. It keeps its state between calls, and of G only size and newest."""

    x: float
    low: float
    high: float
    total: float  # Of the epoch's first `terms` iterates
    terms: int
    missing: int  # The gradients that the epoch still needs

    def __init__(self, plan: Schedule, x1: float, end: float = 1.0) -> None:
        self.remaining = list(plan.epochs)
        self.end = end
        self.newest = 0.0
        self._begin_epoch(x1)

    def record(self, gradient: float) -> None:
        self.newest = gradient
        self.missing -= 1

    def next_point(self) -> float:
        if not self.remaining:  # Line 18
            return self.x
        epoch = self.remaining[0]
        if self.missing > 0:  # Lines 4 to 9
            self.x = min(max(self.x - epoch.step * self.newest, self.low), self.high)
            if self.terms < epoch.length:
                self.total += self.x
                self.terms += 1
        else:  # Lines 11 to 15
            del self.remaining[0]
            self._begin_epoch(self.total / epoch.length)
        return self.x

    def _begin_epoch(self, start: float) -> None:
        # Rounding can put a mean just beyond the points that it averages.
        self.x = self.total = min(start, self.end)
        self.terms = 1
        if self.remaining:
            epoch = self.remaining[0]
            self.missing = epoch.length
            self.low = max(0.0, start - epoch.radius)
            self.high = min(self.end, start + epoch.radius)


def epoch_gd(ask: Ask, setting: Setting, rng: Generator) -> float:
    """Algorithm 2 alone, with no privacy: every query is an iterate."""
    descent = EpochGD(schedule(setting, setting.budget), setting.x1)
    for _ in range(setting.budget):
        descent.record(ask(descent.x).gradient)
        descent.next_point()
    return descent.x


def replicated_epoch_gd(ask: Ask, setting: Setting, rng: Generator) -> float:
    """Algorithm 1 as printed: each iterate is queried at the same offset in all S cells.

    With the query at x1 that is K*S + 1 queries. An iterate beyond the last cell has no replica,
    so nothing is recorded and the next step reuses the gradient before.
    """
    K = setting.budget // setting.S
    descent = EpochGD(schedule(setting, K), setting.x1)
    descent.record(ask(setting.x1).gradient)
    for _ in range(K):
        x = descent.next_point()
        own = setting.cell_of(x)
        for cell, query in enumerate(setting.replicas(x - own * setting.delta_adv)):
            answer = ask(query)
            if cell == own:
                descent.record(answer.gradient)
    return descent.x


def find_cell(ask: Ask, setting: Setting, times: int) -> int:
    """Query every interior grid point, whatever the answers, and count those left of x*."""
    return sum(ask.mean(point, times) < 0 for point in setting.replicas(0)[1:])


def ask_replicas(ask: Ask, setting: Setting, offset: float, own: int) -> float:
    """Query `offset` in every cell, and return the gradient from the learner's own."""
    answers = [ask(query) for query in setting.replicas(offset)]
    return float(answers[own].gradient)


def two_stage_phases(setting: Setting) -> int:
    return setting.budget // (2 * setting.tiled().S - 1)


def two_stage(ask: Ask, setting: Setting, rng: Generator) -> float:
    """The repair: find the cell without adapting, then run replicated Epoch-GD inside it.

    The iterate is an offset that never leaves its cell, so its path is the same in every cell.
    """
    setting = setting.tiled()
    K, width = two_stage_phases(setting), setting.delta_adv
    descent = EpochGD(schedule(setting, K), width / 2, width)
    own = find_cell(ask, setting, K)
    for _ in range(K):
        descent.record(ask_replicas(ask, setting, descent.x, own))
        descent.next_point()
    return own * width + descent.x
