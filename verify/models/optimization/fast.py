"""Compiled runs of the protocols in `descent`, on lam*|x - x*|^kappa with additive noise.

They draw only the noise that the learner uses, so a seed gives other runs than it does there,
with the same law. Memory is a few blocks, unless the queries are asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from verify.models.optimization import descent, kernels
from verify.models.optimization.descent import EpochGD, Schedule, schedule
from verify.models.optimization.functions import Floats, Power
from verify.models.optimization.noise import Noise
from verify.models.optimization.setting import Setting

BLOCK = 1 << 15
LANES = 256


def descend_many(
    plan: Schedule,
    setting: Setting,
    minimisers: Floats,
    x1: float | Floats,
    end: float,
    noise: Noise,
) -> Floats:
    """Epoch-GD's output on [0, end] for each minimiser, when every gradient is recorded."""
    outputs = np.full(len(minimisers), x1, dtype=np.float64)
    scale = setting.lam * setting.kappa
    for first in range(0, len(minimisers), LANES):
        targets = minimisers[first : first + LANES]
        x = outputs[first : first + LANES].copy()
        block = np.empty((BLOCK // len(x), len(x)))
        for epoch in plan.epochs:
            low, high = np.maximum(x - epoch.radius, 0), np.minimum(x + epoch.radius, end)
            total = np.zeros(len(x))
            for done in range(0, epoch.length, len(block)):
                rows = block[: epoch.length - done]
                noise.fill(rows.reshape(-1))
                kernels.sweep(x, total, low, high, targets, rows, epoch.step, scale, setting.kappa)
            x = np.minimum(total / epoch.length, end)
        outputs[first : first + LANES] = x
    return outputs


def descend(
    state: EpochGD,
    setting: Setting,
    minimiser: float,
    phases: int,
    noise: Noise,
    *,
    covered: float = 1.0,
    path: Floats | None = None,
) -> float:
    """One run, with no gradient beyond `covered`. `path` gets x1 and every later iterate."""
    f = Power(minimiser, setting.kappa, setting.lam)
    function = (minimiser, setting.lam * setting.kappa, setting.kappa)
    block = np.empty(min(BLOCK, phases + 1))
    scratch = np.empty(len(block))
    unused = block[:0]
    done = 0
    while done <= phases and state.remaining:
        if not len(unused):
            unused = block[: phases + 1 - done]
            noise.fill(unused)
        out = scratch if path is None else path[done:]
        if done and state.missing > 0:
            epoch = state.remaining[0]
            used, after = kernels.walk(
                (state.x, state.newest, state.total, state.terms, state.missing),
                (epoch.length, epoch.step, state.low, state.high),
                *(covered, function, unused, out),
            )
            state.x, state.newest, state.total, state.terms, state.missing = after
        else:
            out[0] = x = state.next_point() if done else state.x
            if x <= covered or not done:
                state.record(f.gradient(x) + float(unused[0]))
            used = 1
        unused = unused[used:]
        done += used
    if path is not None:
        path[done:] = state.x
    return state.x


class Alone:
    """`epoch_gd`. `estimates` plays many runs at once, and `watched` one, with its queries."""

    def __init__(self, setting: Setting, noise: Noise) -> None:
        self.setting, self.noise = setting, noise
        self.plan = schedule(setting, self.phases())
        self.count = self.plan.K

    def phases(self) -> int:
        return self.setting.budget

    def estimates(self, minimisers: Floats) -> Floats:
        return descend_many(self.plan, self.setting, minimisers, self.setting.x1, 1.0, self.noise)

    def watched(self, minimiser: float) -> tuple[float, Floats]:
        path = np.empty(self.plan.K + 1)
        return self._run(minimiser, 1.0, path), path[:-1]

    def _run(self, minimiser: float, covered: float, path: Floats | None) -> float:
        state = EpochGD(self.plan, self.setting.x1)
        return descend(
            state, self.setting, minimiser, self.plan.K, self.noise, covered=covered, path=path
        )


class Replicated(Alone):
    """`replicated_epoch_gd`."""

    def __init__(self, setting: Setting, noise: Noise) -> None:
        super().__init__(setting, noise)
        self.count = self.plan.K * setting.S + 1

    def phases(self) -> int:
        return self.setting.budget // self.setting.S

    def estimates(self, minimisers: Floats) -> Floats:
        if self.setting.covered == 1:
            return super().estimates(minimisers)
        # Runs that miss gradients end their epochs at different times.
        return np.array([self._run(x, self.setting.covered, None) for x in minimisers.tolist()])

    def watched(self, minimiser: float) -> tuple[float, Floats]:
        path = np.empty(self.plan.K + 1)
        return self._run(minimiser, self.setting.covered, path), self._queries(path)

    def excerpts(self, minimisers: Floats) -> Iterator[tuple[float, Floats]]:
        """As `watched`, with only the queries of the first epoch and of the last phase.

        The later epochs are then not seen, and go many runs at a time.
        """
        length = self.plan.epochs[0].length
        later = replace(self.plan, epochs=self.plan.epochs[1:])
        for first in range(0, len(minimisers), LANES):
            targets = minimisers[first : first + LANES]
            paths = np.empty((len(targets), length + 1))
            for target, path in zip(targets.tolist(), paths, strict=True):
                state = EpochGD(self.plan, self.setting.x1)
                descend(state, self.setting, target, length, self.noise, path=path)
            paths[:, -1] = descend_many(later, self.setting, targets, paths[:, -1], 1.0, self.noise)
            yield from ((float(path[-1]), self._queries(path)) for path in paths)

    def _queries(self, path: Floats) -> Floats:
        """The query at x1, and a phase for each later iterate. `path` is used up."""
        S, width = self.setting.S, self.setting.delta_adv
        queries = np.empty((len(path) - 1) * S + 1)
        queries[0] = path[0]
        kernels.to_offsets(path, S, width, self.setting.covered)
        kernels.replicate(path[1:], S, width, queries[1:])
        return queries


class TwoStage(Alone):
    """`two_stage`."""

    def __init__(self, setting: Setting, noise: Noise) -> None:
        super().__init__(setting.tiled(), noise)
        self.count = self.plan.K * (2 * self.setting.S - 1)
        self.grid = np.array(self.setting.replicas(0)[1:])

    def phases(self) -> int:
        return descent.two_stage_phases(self.setting)

    def estimates(self, minimisers: Floats) -> Floats:
        width = self.setting.delta_adv
        starts = self._cells(minimisers) * width
        offsets = minimisers - starts
        return starts + descend_many(self.plan, self.setting, offsets, width / 2, width, self.noise)

    def watched(self, minimiser: float) -> tuple[float, Floats]:
        K, width = self.plan.K, self.setting.delta_adv
        start = float(self._cells(np.array([minimiser]))[0]) * width
        path = np.empty(K + 1)
        state = EpochGD(self.plan, width / 2, width)
        offset = descend(state, self.setting, minimiser - start, K, self.noise, path=path)
        queries = np.empty(self.count)
        first_stage = K * len(self.grid)
        queries[:first_stage].reshape(len(self.grid), K)[:] = self.grid[:, None]
        kernels.replicate(path[:-1], self.setting.S, width, queries[first_stage:])
        return start + offset, queries

    def _cells(self, minimisers: Floats) -> Floats:
        kappa, away = self.setting.kappa, self.grid - minimisers[:, None]
        means = np.empty(away.shape)
        self.noise.means(means.reshape(-1), self.plan.K)
        means += self.setting.lam * kappa * np.copysign(np.abs(away) ** (kappa - 1), away)
        return np.asarray((means < 0).sum(axis=1), dtype=np.float64)


Compiled: TypeAlias = Callable[[Setting, Noise], Alone]

TWINS: list[tuple[object, Compiled]] = [
    (descent.epoch_gd, Alone),
    (descent.replicated_epoch_gd, Replicated),
    (descent.two_stage, TwoStage),
]
