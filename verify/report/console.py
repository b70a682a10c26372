"""Printing. Text stays text: it is never read as markup, and control characters are escaped."""

from __future__ import annotations

import os
import re
import sys
from typing import TypeAlias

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


def say(*parts: Part, stderr: bool = False) -> None:
    """Print one line: in colour on a terminal, and plain anywhere else."""
    stream = sys.stderr if stderr else sys.stdout
    pieces = [(part, "") if isinstance(part, str) else part for part in parts]
    pieces = [(printable(text), style) for text, style in pieces]
    try:
        if stream.isatty() and any(style for _, style in pieces):
            from rich.console import Console
            from rich.text import Text

            Console(file=stream).print(Text.assemble(*pieces), soft_wrap=True)
        else:
            print("".join(text for text, _ in pieces), file=stream, flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has left. The report and the exit code are still wanted.
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
