"""Keeps stdout for one JSON document."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress


def print_json(document: object) -> None:
    """Print `Results`, or any dataclasses and containers, as strict JSON."""
    from verify.report.console import reader_may_leave
    from verify.report.files import to_json

    with reader_may_leave(sys.stdout):
        # Escapes keep the document valid whatever the encoding of stdout.
        sys.stdout.write(to_json(document, ascii_only=True))
        sys.stdout.flush()


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Send to stderr all that the block prints, its compiled code and child processes included."""
    _flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _flush()
        os.dup2(saved, 1)
        os.close(saved)


def _flush() -> None:
    import ctypes

    for stream in (sys.stdout, sys.__stdout__):
        if stream is not None:
            stream.flush()
    with suppress(OSError, TypeError, AttributeError):
        ctypes.CDLL(None).fflush(None)
