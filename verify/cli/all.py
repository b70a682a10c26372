"""`verify all`: `verify run` with no target."""

import inspect
from typing import Any

from verify.cli import run


def command(**options: Any) -> None:
    """Check the bundled papers and write the report."""
    run.command([], **options)


# Typer reads the options from the signature, so the two commands cannot drift apart.
_, *_options = inspect.signature(run.command).parameters.values()
command.__signature__ = inspect.Signature(_options)  # type: ignore[attr-defined]
command.__annotations__ = {option.name: option.annotation for option in _options}
