"""Failures of the author's own code, reported at the author's file and line."""

from __future__ import annotations

import inspect
import re
import sysconfig
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from verify.limits import OutOfTime

_NOT_THE_AUTHORS = (
    *{sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")},
    str(Path(__file__).parents[1]),
    "<frozen",
)
# A call that has used less of the time limit than this did not hang: the time went elsewhere.
_HANGING_SHARE = 0.1
_FOLDERS = re.compile(r"(?<![\w)\]])(?:[A-Za-z]:)?(?:[/\\][\w.-]+)+[/\\](?=[\w.-])")


class ClaimFault(Exception):
    """The claim is ill-posed, or its author's code failed. The verdict is `error`."""


class Declined(Exception):
    """A method does not apply. The message names the term, and says what to try."""


def place_of(function: Callable[..., Any]) -> str:
    file, line = _definition(function)
    return f"{Path(file).name}:{line}" if file else "compiled code"


@contextmanager
def authors_code(function: Callable[..., Any], call: str) -> Iterator[Callable[[], None]]:
    """Turn whatever `function` raises in the block, or its hanging, into a `ClaimFault`.

    A block that calls it many times says when each call has returned, with what is yielded.
    """
    started = time.monotonic()

    def call_returned() -> None:
        nonlocal started
        started = time.monotonic()

    try:
        yield call_returned
    except ClaimFault:
        raise
    except OutOfTime as error:
        if time.monotonic() - started < _HANGING_SHARE * error.seconds:
            raise
        raise ClaimFault(
            f"{call} was still running at the time limit, at {_place(function, error)}. "
            "Mend it if it hangs, or raise --timeout."
        ) from None
    except (Exception, SystemExit) as error:
        raise ClaimFault(
            f"{call} failed at {_place(function, error)} with {brief_message(error)}"
        ) from None


def brief_message(error: BaseException) -> str:
    """Reports are sent on, so this holds file names but no folders."""
    message = _FOLDERS.sub("", " ".join(str(error).split()))[:400]
    return f"{type(error).__name__}: {message}" if message else f"{type(error).__name__}."


def _definition(function: Callable[..., Any]) -> tuple[str, int]:
    while isinstance(function, partial):
        function = function.func
    code = getattr(inspect.unwrap(function), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else ("", 0)


def _place(function: Callable[..., Any], error: BaseException) -> str:
    own_file, _ = _definition(function)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        # Compiled libraries report relative paths, such as numpy/random/_common.pyx.
        is_library = frame.filename.startswith(_NOT_THE_AUTHORS) or not frame.filename.endswith(
            ".py"
        )
        if frame.filename == own_file or not is_library:
            return f"{Path(frame.filename).name}:{frame.lineno}"
    return place_of(function)
