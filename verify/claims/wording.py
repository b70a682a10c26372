"""Parsing a stored statement again, without the author's code."""

from __future__ import annotations

from collections.abc import Iterable

from verify.claims.result import Wording
from verify.language.builder import Definition, Vocabulary
from verify.language.parser import Statement, parse_definition, parse_statement


def vocabulary_of(wording: Wording, local: Iterable[Definition] = ()) -> Vocabulary:
    definitions = [*map(parse_definition, wording.definitions), *local]
    externals = {}
    for signature in wording.quantities:
        name, _, parameters = signature.removesuffix(")").partition("(")
        externals[name] = tuple(parameters.replace(",", " ").split())
    return Vocabulary({definition.name: definition for definition in definitions}, externals)


def as_parsed(wording: Wording, expand: bool = True) -> Statement:
    vocabulary = vocabulary_of(wording)
    return parse_statement(
        wording.statement, wording.given, vocabulary, wording.measured_by, expand
    )


def as_written(wording: Wording) -> Statement:
    """With defined names kept, for display."""
    return as_parsed(wording, expand=False)
