"""A short document of headings, sentences and tables, for the terminal or as one HTML file."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from markupsafe import Markup
from rich.cells import cell_len, set_cell_size

from verify.claims.evidence import Figure
from verify.report.console import one_line, say
from verify.report.files import to_json, write_files
from verify.report.html.markup import element
from verify.report.html.page import render_document
from verify.report.html.plot import draw_together
from verify.report.lock import locked

_WIDEST_CELL = 48


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Answer:
    """What the reader came for. The first line stands out."""

    lines: list[str]


@dataclass(frozen=True)
class Grid:
    """A table. `align` has `<` or `>` for each column. On a phone, one that `stacks` is a list."""

    header: list[str]
    rows: list[list[str]]
    align: str
    stacks: bool = False


@dataclass(frozen=True)
class Plots:
    """Figures side by side. The terminal leaves them out."""

    figures: list[Figure]


Block: TypeAlias = str | Answer | Heading | Grid | Plots


def print_page(title: str, blocks: Sequence[Block]) -> None:
    say((one_line(title), "bold"))
    for block in blocks:
        if isinstance(block, Heading):
            say()
            say((block.text, "bold"))
        elif isinstance(block, Grid):
            _print_grid(block)
        elif isinstance(block, Answer):
            for line in block.lines:
                say((_filled(line), "bold" if line is block.lines[0] else ""))
            say()
        elif isinstance(block, str):
            say(_filled(block))


def _filled(text: str) -> str:
    if not sys.stdout.isatty():
        return one_line(text)
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(one_line(text), width, subsequent_indent="  ", break_on_hyphens=False)


def _print_grid(grid: Grid) -> None:
    rows = [[_shortened(one_line(cell)) for cell in row] for row in [grid.header, *grid.rows]]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for index, row in enumerate(rows):
        cells = []
        for cell, width, side in zip(row, widths, grid.align, strict=True):
            gap = " " * (width - cell_len(cell))
            cells.append(cell + gap if side == "<" else gap + cell)
        say(("  " + "  ".join(cells).rstrip(), "" if index else "dim"))


def _shortened(cell: str) -> str:
    return cell if cell_len(cell) <= _WIDEST_CELL else set_cell_size(cell, _WIDEST_CELL - 1) + "…"


def write_page(path: Path, title: str, blocks: Sequence[Block], analysis: object) -> None:
    """Write the page, and the analysis as JSON beside it."""
    page = render_document(one_line(title), list(map(_html, blocks)))
    with locked(path.parent):
        write_files({path: page, path.with_suffix(".json"): to_json(analysis)})


def _html(block: Block) -> Markup:
    if isinstance(block, Heading):
        return element("h2", one_line(block.text))
    if isinstance(block, Answer):
        return element("div", *map(_html, block.lines), class_="answer")
    if isinstance(block, Plots):
        return element("div", *draw_together(block.figures), class_="plots")
    if isinstance(block, str):
        return element("p", one_line(block))

    def row(tag: str, cells: list[str]) -> Markup:
        shown = (
            element(tag, one_line(cell), class_="number" if side == ">" else None, data_label=label)
            for cell, side, label in zip(cells, block.align, block.header, strict=True)
        )
        return element("tr", *shown)

    head = element("thead", row("th", block.header))
    body = element("tbody", *(row("td", cells) for cells in block.rows))
    table = element("table", head, body, class_="data stacks" if block.stacks else "data")
    return element("div", table, class_="scroll")
