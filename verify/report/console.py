"""Printing. Text stays text: it is never read as markup, and control characters are escaped."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO, TypeAlias

if TYPE_CHECKING:
    from rich.text import Text

# A piece of a line, alone or with the name of a Rich style.
Part: TypeAlias = str | tuple[str, str]

# Control characters but the newline, and those that reorder or split a line.
_UNPRINTABLE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", " "))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def unstyled(parts: Iterable[Part]) -> str:
    return printable("".join(part if isinstance(part, str) else part[0] for part in parts))


def styled(parts: Iterable[Part]) -> Text:
    from rich.text import Text

    pieces = [(part, "") if isinstance(part, str) else part for part in parts]
    return Text.assemble(*((printable(text), style) for text, style in pieces))


def say(*parts: Part, stderr: bool = False) -> None:
    """Print one line: in colour on a terminal, and plain anywhere else."""
    stream = sys.stderr if stderr else sys.stdout
    with reader_may_leave(stream):
        if stream.isatty() and not all(isinstance(part, str) for part in parts):
            from rich.console import Console

            Console(file=stream).print(styled(parts), soft_wrap=True)
        else:
            print(unstyled(parts), file=stream, flush=True)


@contextmanager
def reader_may_leave(stream: TextIO) -> Iterator[None]:
    """After a reader such as `head` has left, the report and the exit code are still wanted."""
    try:
        yield
    except BrokenPipeError:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
