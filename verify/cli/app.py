"""Registers the commands, and turns whatever they raise into a message and an exit code."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from verify.cli.exits import ExitCode
from verify.cli.output import print_json
from verify.collecting import collect_less_often
from verify.errors import InputError

COMMANDS = (
    "all", "run", "list", "show", "check", "audit", "account", "topk", "ranking", "new", "scan",
    "recheck", "lemmas",
)  # fmt: skip

_EPILOG = (
    "Exit codes: 0 every claim ended as expected; 1 an unexpected refutation, an expected one that "
    "did not appear, or a warning under --strict; 2 bad input or an error; 3 something undecided."
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit code."""
    if arguments is None:
        atexit.register(gc.freeze)  # Collecting SymPy's objects would take longer than a check.
        collect_less_often()
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    app = _build(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)
    try:
        typer.main.get_command(app).main(arguments, prog_name="verify")
    except SystemExit as stop:
        # Typer has printed a usage error, but not as JSON.
        if "--json" in arguments and (usage := getattr(stop.__context__, "format_message", None)):
            _print_error_document(usage())
        return stop.code if isinstance(stop.code, int) else ExitCode.ERROR
    except InputError as error:
        _fail(str(error), as_json="--json" in arguments)
    except Exception:
        # Python's own exit code, 1, would be read as a refutation.
        import traceback

        _fail(f"this is a bug in verify.\n{traceback.format_exc()}", as_json="--json" in arguments)
    return ExitCode.ERROR


def _build(commands: Iterable[str]) -> typer.Typer:
    # Rich's formatting of the help would take longer than all the rest of it.
    app = typer.Typer(add_completion=False, rich_markup_mode=None, epilog=_EPILOG)
    app.callback(context_settings={"help_option_names": ["--help", "-h"]})(_root)
    for name in commands:
        module = importlib.import_module(f"verify.cli.{name}")
        # A statement may start with a minus sign.
        settings = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
        app.command(name, context_settings=settings if name == "check" else None)(module.command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from verify.report.files import version_of

        print(f"verify {version_of('verify-bounds')}")
        raise typer.Exit


def _root(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A test runner for the mathematics in a paper."""


def _fail(message: str, *, as_json: bool) -> None:
    from verify.report.console import say

    say(("error: ", "bold red"), message, stderr=True)
    if as_json:
        _print_error_document(message)


def _print_error_document(message: str) -> None:
    from verify.claims.result import FORMAT

    print_json({"format": FORMAT, "error": message, "claims": []})
