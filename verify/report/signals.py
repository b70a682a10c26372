"""Putting off a signal during a step that must not be left half done."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred(number: signal.Signals) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    previous = signal.signal(number, lambda _number, _frame: received.append(number))
    try:
        yield
    finally:
        signal.signal(number, previous)
    if received:
        signal.raise_signal(number)
