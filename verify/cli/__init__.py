"""The command line: one module per command, each with a function named `command`."""

from verify.cli.app import main

__all__ = ["main"]
