"""A short document of headings, sentences and tables, for the terminal or as one HTML file."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TypeAlias

from rich.cells import cell_len, set_cell_size

from verify.claims.evidence import Figure
from verify.report.console import one_line, say
from verify.report.files import to_json, write_files
from verify.report.html.page import stylesheet
from verify.report.html.plot import draw_together
from verify.report.lock import locked

_WIDEST_CELL = 48

_STYLE = """
:root { color-scheme: light dark; --paper: #fff; --ink: #1c1e21; --soft: #5f6168; --rule: #d8dbdf;
  --sans: system-ui, sans-serif }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #17181b; --ink: #e7e5e0; --soft: #a3a5ac; --rule: #373940 } }
body { font: 16px/1.5 var(--sans); color: var(--ink); background: var(--paper);
  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.5rem } h2 { font-size: 1.15rem; margin: 2rem 0 .5rem }
p { margin: .5rem 0 } figcaption, .legend { font-size: .85rem; color: var(--soft) }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .5rem 0 1rem }
th, td { padding: .3rem .7rem; border-bottom: 1px solid var(--rule); text-align: left }
th { border-bottom-color: var(--ink) } .number { text-align: right; white-space: nowrap }
"""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Grid:
    """A table. `align` has `<` or `>` for each column."""

    header: list[str]
    rows: list[list[str]]
    align: str


@dataclass(frozen=True)
class Plots:
    """Figures side by side. The terminal leaves them out."""

    figures: list[Figure]


Block: TypeAlias = str | Heading | Grid | Plots


def print_page(title: str, blocks: Sequence[Block]) -> None:
    say((one_line(title), "bold"))
    width = min(shutil.get_terminal_size().columns, 100)
    for block in blocks:
        if isinstance(block, Heading):
            say()
            say((block.text, "bold"))
        elif isinstance(block, Grid):
            _print_grid(block)
        elif isinstance(block, str):
            text = one_line(block)
            if sys.stdout.isatty():
                text = textwrap.fill(text, width, subsequent_indent="  ", break_on_hyphens=False)
            say(text)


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
    lines = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>\n<style>{_STYLE}{stylesheet()}</style>",
        f"<h1>{_text(title)}</h1>",
        *map(_html, blocks),
        "</html>\n",
    ]
    with locked(path.parent):
        write_files({path: "\n".join(lines), path.with_suffix(".json"): to_json(analysis)})


def _text(text: str) -> str:
    return escape(one_line(text))


def _html(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h2>{_text(block.text)}</h2>"
    if isinstance(block, Plots):
        return f'<div class="plots">{"".join(draw_together(block.figures))}</div>'
    if isinstance(block, str):
        return f"<p>{_text(block)}</p>"
    rows = [_html_row("th", block.header, block.align)]
    rows += [_html_row("td", row, block.align) for row in block.rows]
    return '<div class="scroll"><table>\n' + "\n".join(rows) + "\n</table></div>"


def _html_row(tag: str, cells: list[str], align: str) -> str:
    classes = {"<": "", ">": ' class="number"'}
    pairs = zip(cells, align, strict=True)
    return "<tr>" + "".join(f"<{tag}{classes[side]}>{_text(cell)}</{tag}>" for cell, side in pairs)
