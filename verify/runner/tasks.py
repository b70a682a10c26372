"""What is sent to a worker, what comes back, and what a set of workers offers."""

from __future__ import annotations

import queue
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from verify.runner.roots import Root
from verify.runner.sharing import Answer, Offer


@dataclass(frozen=True)
class Task:
    """`call` is a pickled function of a `ChunkMap`, which needs the files of `roots` loaded.

    Its process is killed after `limit` seconds. A chunk that was lent out does not lend in turn.
    With `loads_alone`, the files write as they load, so no two processes may load them at once.
    """

    roots: tuple[Root, ...]
    call: bytes
    limit: float | None
    is_chunk: bool = False
    loads_alone: bool = False


@dataclass(frozen=True)
class Preload:
    """What a new process imports and loads, for as long as no task has come."""

    modules: tuple[str, ...] = ()
    roots: tuple[Root, ...] = ()


@dataclass(frozen=True)
class Failure:
    """Why a task has no result. `frames` holds its files and lines, innermost first."""

    kind: Literal["raised", "crashed", "hung"]
    detail: str
    frames: tuple[tuple[str, int], ...] = ()
    seconds: float = 0.0


class Pending(Protocol):
    """The part of a future that those of Dask and of the standard library have in common."""

    def add_done_callback(self, fn: Callable[[Any], object], /) -> object: ...
    def cancel(self) -> object: ...


class Workers(Protocol):
    def submit(self, task: Task) -> Pending: ...

    def outcome(self, finished: Any) -> bytes | Failure:
        """The pickled result of a task that has finished."""

    def helpers(self) -> int:
        """How many idle workers each running claim may use."""


class Running:
    """Numbered tasks that were submitted and have not yet been collected."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._pending: dict[int, Pending] = {}
        self._finished: queue.SimpleQueue[int] = queue.SimpleQueue()

    def __len__(self) -> int:
        return len(self._pending)

    def submit(self, number: int, task: Task) -> None:
        self._pending[number] = self._workers.submit(task)
        self._pending[number].add_done_callback(lambda _: self._finished.put(number))

    def collect(self, wait: float) -> Iterator[tuple[int, bytes | Failure]]:
        """Those that have finished, after waiting this long for the first."""
        while True:
            try:
                number = self._finished.get(timeout=wait)
            except queue.Empty:
                return
            yield number, self._workers.outcome(self._pending.pop(number))
            wait = 0

    def cancel(self) -> None:
        for pending in self._pending.values():
            pending.cancel()


class Lender:
    """Answers one task's offers, by running its chunks on `workers`."""

    def __init__(self, workers: Workers, task: Task) -> None:
        self._workers = workers
        self._task = task
        self._running = Running(workers)

    def __call__(self, offer: Offer) -> Answer:
        for ticket, call in offer.calls.items():
            self._running.submit(ticket, replace(self._task, call=call, is_chunk=True))
        results = {
            ticket: None if isinstance(outcome, Failure) else outcome
            for ticket, outcome in self._running.collect(offer.wait)
            if ticket in offer.wanted or isinstance(outcome, Failure)
        }
        return Answer(results, self._workers.helpers(), len(self._running))

    def close(self) -> None:
        self._running.cancel()
