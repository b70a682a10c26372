"""From a file's bytes to its text."""

from __future__ import annotations

import codecs
import sys
from pathlib import Path

from verify.errors import InputError

# UTF-32 comes first, because its mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF-": "a PDF",
    b"PAR1\x15": "a Parquet file",
    b"SQLite format 3\x00": "a SQLite database",
}


def read_text(path: Path, encoding: str | None, notes: list[str]) -> str:
    """The file's text, with plain line ends. The path `-` is standard input."""
    try:
        content = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise InputError(f"{error.strerror}. Give the path of a CSV file.") from None
    for signature, kind in _NOT_TEXT.items():
        if content.startswith(signature):
            raise InputError(f"The file is {kind}, not text. Save or unpack it as CSV.")
    chosen = encoding or _evident_encoding(content)
    if chosen is None:
        chosen = "cp1252"
        notes.append(
            "The file is not UTF-8, and was read as Windows-1252. "
            "If the labels look wrong, name its encoding with --encoding."
        )
    try:
        text = content.decode(chosen)
    except LookupError:
        raise InputError(
            f"The encoding {chosen!r} is unknown. Use a name such as utf-8, cp1251 or shift_jis."
        ) from None
    except UnicodeError as error:
        before = content[: getattr(error, "start", 0)].decode(chosen, errors="replace")
        row = before.count("\n") + 1
        raise InputError(
            f"Row {row} is not valid {chosen}. Name the file's encoding with --encoding, or save "
            "it as UTF-8."
        ) from None
    # A mark inside the text is left where files were joined.
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    start = content[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if abs(even - odd) > len(start) / 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return None
    return "utf-8"
