"""What `all`, `run` and `show` share: the run itself, its files and its exit code."""

from __future__ import annotations

import logging
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from verify.claims.result import ClaimResult
from verify.cli.exits import ExitCode, exit_code
from verify.cli.output import print_json, prints_to_stderr
from verify.errors import InputError
from verify.report import files
from verify.report.console import say
from verify.report.folder import PREVIOUS_NAMES, update_report
from verify.report.junit import to_junit
from verify.report.progress import RunProgress
from verify.report.terminal import print_lines, summary
from verify.runner.journal import Journal
from verify.runner.local import default_jobs
from verify.runner.planning import Options
from verify.runner.session import Interrupted, Run, run_session


@dataclass(frozen=True)
class Outputs:
    folder: Path
    junit: Path | None
    as_json: bool
    strict: bool


class _Preparing(RunProgress):
    """Begins the page while the workers are busy, since one process has to finish it."""

    def finish(self, result: ClaimResult, *, resumed: bool) -> None:
        super().finish(result, resumed=resumed)
        if not resumed:
            from verify.report.html.page import prepare

            prepare(result)


def run_and_report(targets: Sequence[str], options: Options, outputs: Outputs, resume: bool) -> int:
    """All but the report's folder speaks only of the claims that were run."""
    require_writable(outputs)
    journal = Journal(outputs.folder, resume=resume)
    try:
        run = checked(targets, options, journal, lines=not outputs.as_json, quiet=outputs.as_json)
    except Interrupted as interruption:
        run = interruption.run
        if not run.results.claims:  # An earlier report is worth more than an empty one.
            raise
    results, notices = run.results, write_outputs(run, outputs, journal)
    if outputs.as_json:
        print_json(results)
    else:
        print_lines(summary(results))
    for notice in notices:
        say(notice, stderr=outputs.as_json)
    if not outputs.as_json:
        say(f"Report: {outputs.folder / files.PAGE_NAME}")
    if results.unfinished:
        left = len(results.unfinished)
        say(f"Interrupted with {left} still to check. Add --resume to go on.", stderr=True)
        return ExitCode.INTERRUPTED
    return exit_code(results.claims, results.papers, strict=outputs.strict)


def require_writable(outputs: Outputs) -> None:
    folder, junit = outputs.folder, outputs.junit
    report = [folder / name for name in (*PREVIOUS_NAMES, *PREVIOUS_NAMES.values())]
    if junit and junit.resolve() in [path.resolve() for path in report]:
        raise InputError(f"--junit {junit} is a file of the report. Choose another name.")
    files.ensure_writable(*report, *([junit] if junit else []))


def write_outputs(run: Run, outputs: Outputs, journal: Journal) -> list[str]:
    """Returns what there is to say about the report that was there."""
    notices = update_report(outputs.folder, run.results, run.inventory)
    journal.discard(run.inventory.checked)
    if outputs.junit:
        files.write_files({outputs.junit: to_junit(run.results, strict=outputs.strict)})
    return notices


def checked(
    targets: Sequence[str], options: Options, journal: Journal | None, *, lines: bool, quiet: bool
) -> Run:
    """With `quiet`, nothing that users' code prints reaches stdout."""
    if options.scheduler is not None:
        # Dask logs tracebacks for failures that are reported here in a sentence.
        logging.getLogger("distributed.client").disabled = True
    with (
        termination_as_interruption(),
        prints_to_stderr() if quiet else nullcontext(),
        closing(_Preparing(lines=lines)) as progress,
    ):
        options = replace(options, jobs=options.jobs or default_jobs())
        return run_session(targets, options, progress, journal)


@contextmanager
def termination_as_interruption() -> Iterator[None]:
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
            restore.callback(signal.signal, signal.SIGTERM, previous)
        yield
