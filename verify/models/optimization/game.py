"""Play a protocol against an oracle, and show adversaries its queries and nothing else."""

from __future__ import annotations

import hashlib
import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from verify.errors import InputError
from verify.models.optimization import fast
from verify.models.optimization.functions import Floats, Function, Power
from verify.models.optimization.noise import Noise
from verify.models.optimization.oracles import Answer, Ask, Oracle, bounded_noise, gaussian_noise
from verify.models.optimization.setting import ROUNDING, Setting, require, require_count

Learner: TypeAlias = Callable[[Ask, Setting, Generator], float]
Adversary: TypeAlias = Callable[[Floats, Setting, Generator], float]
Family: TypeAlias = Callable[[float], Function]


@dataclass(frozen=True)
class Games:
    """One entry for each run. `guesses` and `wins` have a row for each adversary."""

    setting: Setting
    minimisers: Floats
    estimates: Floats
    query_counts: NDArray[np.int64]
    guesses: Floats

    @property
    def errors(self) -> Floats:
        return np.abs(self.estimates - self.minimisers)

    @property
    def wins(self) -> NDArray[np.bool_]:
        return np.abs(self.guesses - self.minimisers) <= self.setting.eps_adv

    def errors_of(self, adversary: int) -> Floats:
        """The errors of the adversary at this place in the list."""
        return np.asarray(np.abs(self.guesses[adversary] - self.minimisers))


def play(
    protocol: Learner,
    oracle: Oracle,
    setting: Setting,
    adversaries: Sequence[Adversary] = (),
    *,
    rng: Generator,
    runs: int = 1,
    minimisers: ArrayLike | None = None,
    family: Family | None = None,
    compiled: bool = True,
    excerpt: bool = False,
) -> Games:
    """Independent runs, each with x* uniform on [0, 1] unless `minimisers` gives it.

    `family` builds the function from x*; the default is lam*|x - x*|^kappa. The queries of a run
    are kept only if there is an adversary to see them. With `excerpt`, adversaries see only the
    first epoch and the last phase of Algorithm 1, which is quicker to simulate.
    """
    require_count(1, runs=runs)
    if callable(adversaries):
        raise InputError("`adversaries` is a single function. Put it in a list.")
    if adversaries:
        setting.require_private_range()
    targets = rng.random(int(runs)) if minimisers is None else _checked(minimisers, int(runs))
    twin = _twin(protocol, oracle, setting, rng) if compiled and family is None else None
    guesses = np.empty((len(adversaries), len(targets)))
    if twin and not adversaries:
        counts = np.full(len(targets), twin.count)
        return Games(setting, targets, twin.estimates(targets), counts, guesses)

    # A generator can be run backwards, so the adversaries' own is seeded through a hash.
    coins = np.random.default_rng(list(hashlib.sha256(rng.bytes(32)).digest()))
    estimates, counts = np.empty(len(targets)), np.empty(len(targets), dtype=np.int64)
    seen = _excerpts(twin, targets) if excerpt else None
    for run, target in enumerate(targets.tolist()):
        if twin:
            estimates[run], queries = next(seen) if seen else twin.watched(target)
            counts[run] = twin.count
        else:
            f = family(target) if family else Power(target, setting.kappa, setting.lam)
            log = _Log(f, oracle, setting, rng, keep=bool(adversaries))
            estimates[run], queries, counts[run] = log.run(protocol), log.queries, log.count
        for row, copy in enumerate(_copies(queries, len(adversaries))):
            adversary = adversaries[row]
            guesses[row, run] = _number(adversary(copy, setting, coins), adversary)
    return Games(setting, targets, estimates, counts, guesses)


def transcript(
    protocol: Learner,
    oracle: Oracle,
    setting: Setting,
    minimiser: float,
    *,
    rng: Generator,
    compiled: bool = True,
) -> Floats:
    """The queries of one run on lam*|x - minimiser|^kappa, in order."""
    target = _checked(minimiser, 1)
    return next(transcripts(protocol, oracle, setting, target, rng=rng, compiled=compiled))


def transcripts(
    protocol: Learner,
    oracle: Oracle,
    setting: Setting,
    minimisers: ArrayLike,
    *,
    rng: Generator,
    compiled: bool = True,
) -> Iterator[Floats]:
    """The same for each minimiser in turn, with one setting up."""
    twin = _twin(protocol, oracle, setting, rng) if compiled else None
    for target in _checked(minimisers, int(np.size(minimisers))).tolist():
        if twin:
            yield twin.watched(target)[1]
        else:
            log = _Log(Power(target, setting.kappa, setting.lam), oracle, setting, rng, keep=True)
            log.run(protocol)
            yield log.queries


class _Log:
    """The oracle's side of one run: it answers, counts, and holds the protocol to its budget."""

    def __init__(
        self, f: Function, oracle: Oracle, setting: Setting, rng: Generator, *, keep: bool
    ) -> None:
        self.f, self.oracle, self.setting, self.rng = f, oracle, setting, rng
        self.kept = array("d") if keep else None
        self.count = 0
        # Algorithm 1 does not count its query at x1.
        self.most = math.inf if setting.T is None else setting.T + 1

    @property
    def queries(self) -> Floats:
        return np.array(self.kept or [], dtype=np.float64)

    def run(self, protocol: Learner) -> float:
        return _number(protocol(Ask(self.answer), self.setting, self.rng), protocol)

    def answer(self, x: float, size: int | None) -> Answer:
        if not -ROUNDING <= x <= 1 + ROUNDING:
            raise InputError(f"The protocol queried x = {x}. Keep its queries within [0, 1].")
        self.count += size or 1
        if self.count > self.most:
            raise InputError(
                f"The protocol made more than T = {self.setting.T} queries. "
                "Raise T, or leave it out for a protocol that sets its own budget."
            )
        if self.kept is not None:
            self.kept.extend([x] * (size or 1))
        return self.oracle(self.f, x, self.setting, self.rng, size)


def _twin(protocol: Learner, oracle: Oracle, setting: Setting, rng: Generator) -> fast.Alone | None:
    for plain, twin in fast.TWINS:
        if protocol is plain and oracle in (gaussian_noise, bounded_noise):
            return twin(setting, Noise(setting.sigma, rng, bounded=oracle is bounded_noise))
    return None


def _excerpts(twin: fast.Alone | None, targets: Floats) -> Iterator[tuple[float, Floats]]:
    if not isinstance(twin, fast.Replicated) or twin.setting.covered < 1:
        raise InputError(
            "`excerpt` needs the compiled replicated_epoch_gd, with a whole 1/delta_adv. "
            "Leave it out."
        )
    return twin.excerpts(targets)


def _copies(queries: Floats, count: int) -> Iterator[Floats]:
    """Arrays that share nothing. The last is the original, which nothing else reads again."""
    for left in reversed(range(count)):
        yield queries.copy() if left or queries.base is not None else queries


def _checked(minimisers: ArrayLike, runs: int) -> Floats:
    given = np.asarray(minimisers, dtype=np.float64)
    require(
        given.shape in ((), (runs,)),
        "one minimiser, or one for each run",
        runs=runs,
        minimisers=f"an array of shape {given.shape}",
    )
    outside = given[~((given >= 0) & (given <= 1))]
    require(not outside.size, "0 <= x* <= 1", minimisers=outside[:3].tolist())
    return np.full(runs, given)


def _number(result: object, source: object) -> float:
    if not (isinstance(result, Real) and math.isfinite(result)):
        name = getattr(source, "__name__", source)
        raise InputError(f"{name} returned {result!r}. It must return its guess at x*, a number.")
    return float(result)
