"""`verify lemmas`."""

from typing import Annotated

import typer

from verify.cli import options
from verify.cli.output import print_json
from verify.errors import InputError

Word = Annotated[
    str, typer.Argument(metavar="WORD", help="List only those whose name or title has this word.")
]


def command(word: Word = "", as_json: options.Json = False) -> None:
    """List the lemmas that a proof or a hint may use."""
    from verify.language.shelf import entries
    from verify.report.console import say

    found = [
        {"name": name, **{key: entry[key] for key in ("title", "statement", "given")}}
        for name, entry in entries().items()
        if word.casefold() in f"{name} {entry['title']}".casefold()
    ]
    if not found:
        raise InputError(f"No lemma has `{word}` in its name or title. `verify lemmas` lists all.")
    if as_json:
        print_json({"lemmas": found})
        return
    for lemma in found:
        say((lemma["name"], "bold"), f"  {lemma['title']}")
        say(f"  {lemma['statement']}")
        say((f"  given {lemma['given']}\n" if lemma["given"] else "", "dim"))
