"""A run as it goes: a line for each claim, above a progress bar if there is a terminal."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from verify.claims.result import ClaimResult
from verify.report.console import one_line, styled
from verify.report.terminal import claim_in_brief, print_lines

if TYPE_CHECKING:
    from rich.progress import Progress

_WIDEST_ID = 40


class RunProgress:
    """Without `lines` there is only the bar, which is on stderr and vanishes at the end."""

    def __init__(self, *, lines: bool) -> None:
        self._lines = lines
        self._selected: set[str] = set()
        self._id_width = 0
        self._bar: Progress | None = None

    def start(self, selected: Sequence[str], total: int) -> None:
        self._selected = set(selected)
        self._id_width = min(max(len(one_line(id)) for id in selected), _WIDEST_ID)
        if sys.stderr.isatty() and (sys.stdout.isatty() or not self._lines):
            self._bar = _new_bar()
            steps = total - len(selected)
            self._bar.add_task(
                "Checking, with the steps used" if steps else "Checking", total=total
            )
            self._bar.start()

    def finish(self, result: ClaimResult, *, resumed: bool) -> None:
        wanted = self._lines and result.id in self._selected
        lines = claim_in_brief(result, self._id_width, resumed=resumed) if wanted else []
        if self._bar is None:
            print_lines(lines)
            return
        self._bar.advance(self._bar.task_ids[0])
        for line in lines:
            self._bar.console.print(styled(line), soft_wrap=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


def _new_bar() -> Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        refresh_per_second=4,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
