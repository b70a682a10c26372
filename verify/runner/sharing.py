"""Sharing the chunks of one simulation with idle workers.

The process that owns the simulation works through the chunks itself and lends out those further
ahead. It makes any chunk that has not come back by its turn. So a helper that is slow, fails or
dies costs only time, and every exception is raised by the owner, just as with no helper.
"""

from __future__ import annotations

import itertools
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

import cloudpickle

from verify.runner.generators import Generators

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_BEFORE_SHARING = 0.2
_SMALLEST_SHARED_SECONDS = 0.002
_BUNDLE_SECONDS = 0.02
_SECONDS_BETWEEN_ASKING = 0.25
_LOANS_PER_HELPER = 2


@dataclass(frozen=True)
class Offer:
    """Pickled calls by ticket, the tickets still `wanted`, and how long to wait for an answer."""

    calls: dict[int, bytes] = field(default_factory=dict)
    wanted: frozenset[int] = frozenset()
    wait: float = 0.0


@dataclass(frozen=True)
class Answer:
    """Pickled results by ticket, with `None` for a failure, and how many loans are unanswered."""

    results: dict[int, bytes | None]
    helpers: int
    unanswered: int


Exchange: TypeAlias = Callable[[Offer], Answer]


class SharedMap:
    """A `ChunkMap` that lends chunks through `exchange`, once that is worth the trouble."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._tickets = itertools.count()
        self._spent = 0.0
        self._asked = -_SECONDS_BETWEEN_ASKING
        self._answer = Answer({}, 0, 0)
        self._usable = True
        self._generators: Generators | None = None
        self._vetted: object = None  # The last work that was seen to use no generator of its own.
        self._last_seconds = self._chunk_seconds = _SMALLEST_SHARED_SECONDS

    def __call__(self, work: Callable[[T], R], chunks: Sequence[T], /) -> Iterator[R]:
        size = 1
        if self._usable and self._answer.helpers:
            worth_sending = int(_BUNDLE_SECONDS / max(self._chunk_seconds, 1e-6))
            size = min(worth_sending, len(chunks) // (4 * (self._answer.helpers + 1)))
        if size <= 1:
            yield from self._in_order(_Batch(work, chunks))
            return
        bundles = [chunks[start : start + size] for start in range(0, len(chunks), size)]
        made = self._in_order(_Batch(_Bundled(work), bundles, size))
        for bundle, results in zip(bundles, made, strict=True):
            yield from results
            yield from map(work, bundle[len(results) :])

    def _in_order(self, batch: _Batch[T, R]) -> Iterator[R]:
        for index in range(len(batch.chunks)):
            batch.frontier = max(batch.frontier, index + 1)
            self._lend(batch, index)
            while index in batch.loans.values() and batch.frontier < self._horizon(batch, index):
                self._work_ahead(batch)
                self._lend(batch, index)
            if index in batch.loans.values():
                self._await(batch, index)
            yield batch.made.pop(index) if index in batch.made else self._make(batch, index)

    def _horizon(self, batch: _Batch[T, R], index: int) -> int:
        # The reader may stop at any chunk, and what is made ahead is held in memory.
        return min(len(batch.chunks), index + 4 * _LOANS_PER_HELPER * (self._answer.helpers + 1))

    def _make(self, batch: _Batch[T, R], index: int) -> R:
        watched = self._generators if self._usable and batch.work != self._vetted else None
        before = watched and watched.state()
        started = time.monotonic()
        result = batch.work(batch.chunks[index])
        self._last_seconds = time.monotonic() - started
        self._chunk_seconds = self._last_seconds / batch.bundled
        self._spent += self._last_seconds
        if watched:
            self._usable, self._vetted = watched.state() == before, batch.work
        return result

    def _work_ahead(self, batch: _Batch[T, R]) -> None:
        index = batch.frontier
        batch.frontier += 1
        try:
            batch.made[index] = self._make(batch, index)
        except Exception:
            return  # It is raised again at its turn, if the reader gets that far.

    def _await(self, batch: _Batch[T, R], index: int) -> None:
        deadline = time.monotonic() + 1.5 * self._last_seconds
        while index in batch.loans.values() and (left := deadline - time.monotonic()) > 0:
            self._trade(batch, {}, left)
        batch.loans = {ticket: lent for ticket, lent in batch.loans.items() if lent != index}

    def _lend(self, batch: _Batch[T, R], turn: int) -> None:
        can_lend = self._answer.helpers and self._last_seconds >= _SMALLEST_SHARED_SECONDS
        worthwhile = (
            self._usable
            and self._spent >= _SECONDS_BEFORE_SHARING
            and batch.frontier < len(batch.chunks)
            and (can_lend or time.monotonic() - self._asked > _SECONDS_BETWEEN_ASKING)
        )
        if batch.loans or worthwhile:
            self._trade(batch, {})
        if not (worthwhile and can_lend and self._answer.helpers):
            return
        if batch.work != self._vetted:
            self._generators = self._generators or Generators()
            return
        helpers, left = self._answer.helpers, len(batch.chunks) - batch.frontier
        fair_share = -(-(left + len(batch.loans)) * helpers // (helpers + 1)) - len(batch.loans)
        room = min(_LOANS_PER_HELPER * helpers - self._answer.unanswered, fair_share)
        calls = {}
        for index in range(batch.frontier, min(batch.frontier + room, self._horizon(batch, turn))):
            try:
                call = cloudpickle.dumps(_Call(batch.pickled_work(), batch.chunks[index]))
            except Exception:
                self._usable = False
                break
            calls[ticket := next(self._tickets)] = call
            batch.loans[ticket] = index
            batch.frontier = index + 1
        if calls:
            self._trade(batch, calls)

    def _trade(self, batch: _Batch[T, R], calls: dict[int, bytes], wait: float = 0.0) -> None:
        self._answer = self._exchange(Offer(calls, frozenset(batch.loans), wait))
        self._asked = time.monotonic()
        for ticket, result in self._answer.results.items():
            index = batch.loans.pop(ticket, None)
            if result is None:
                self._usable = False
            elif index is not None:
                try:
                    batch.made[index] = pickle.loads(result)
                except Exception:
                    self._usable = False


@dataclass
class _Batch(Generic[T, R]):
    """One call of the map. Every chunk before `frontier` is made, lent, or left for its turn."""

    work: Callable[[T], R]
    chunks: Sequence[T]
    bundled: int = 1
    frontier: int = 0
    made: dict[int, R] = field(default_factory=dict)
    loans: dict[int, int] = field(default_factory=dict)
    _pickled: bytes = b""

    def pickled_work(self) -> bytes:
        self._pickled = self._pickled or cloudpickle.dumps(self.work)
        return self._pickled


@dataclass(frozen=True)
class _Bundled(Generic[T, R]):
    """Makes chunks that are too quick to send singly, up to the first that raises."""

    work: Callable[[T], R]

    def __call__(self, bundle: Sequence[T]) -> list[R]:
        results = []
        with suppress(Exception):
            for chunk in bundle:
                results.append(self.work(chunk))
        return results


@dataclass(frozen=True)
class _Call:
    work: bytes
    chunk: Any

    def __call__(self, _map_chunks: object) -> Any:
        # A function that Numba compiled would be compiled again each time it was unpickled.
        if self.work not in _latest_work:
            _latest_work.clear()
            _latest_work[self.work] = pickle.loads(self.work)
        return _latest_work[self.work](self.chunk)


_latest_work: dict[bytes, Callable[[Any], Any]] = {}
