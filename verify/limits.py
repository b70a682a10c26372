"""Time limits. Searches are budgeted in steps; the clock is only a backstop."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

# Libraries sometimes swallow an exception, so a missed alarm rings again.
_REPEAT_SECONDS = 0.25


class OutOfTime(BaseException):
    """Not an `Exception`, so that an `except Exception` in a library or a sampler lets it by."""

    def __init__(self, seconds: float = 0.0) -> None:
        super().__init__(seconds)
        self.seconds = seconds  # The limit that passed, where it is known.


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` inside the block once `seconds` have passed. Alarms nest.

    This interrupts Python code in the main thread of a POSIX process, and does nothing elsewhere.
    Only killing a process stops compiled code.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def ring(_signal: int, _frame: FrameType | None) -> None:
        raise OutOfTime(seconds)

    started = time.monotonic()
    outer, outer_repeat = signal.getitimer(signal.ITIMER_REAL)
    previous = signal.signal(signal.SIGALRM, ring)
    delay = min(seconds, outer) if outer else seconds
    signal.setitimer(signal.ITIMER_REAL, min(max(delay, 1e-3), 1e8), _REPEAT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
        if outer:
            left = outer - (time.monotonic() - started)
            signal.setitimer(signal.ITIMER_REAL, max(left, 1e-3), outer_repeat)
