"""Parsing a stored statement again, without the author's code."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias
from weakref import WeakValueDictionary

from verify.claims.result import Lemma, Wording
from verify.errors import StatementError
from verify.language.builder import Definition, Vocabulary
from verify.language.parser import Statement, parse_definition, parse_statement
from verify.terms.sequent import Assertion

_Texts: TypeAlias = tuple[str, str, tuple[str, ...], tuple[str, ...], tuple[str, ...]]
_LOADED: WeakValueDictionary[_Texts, Statement] = WeakValueDictionary()


def vocabulary_of(wording: Wording, local: Iterable[Definition] = ()) -> Vocabulary:
    return _vocabulary(wording.definitions, wording.quantities, local)


def _vocabulary(
    texts: Iterable[str], signatures: Iterable[str], local: Iterable[Definition] = ()
) -> Vocabulary:
    definitions = [*map(parse_definition, texts), *local]
    externals = {}
    for signature in signatures:
        name, _, parameters = signature.removesuffix(")").partition("(")
        externals[name] = tuple(parameters.replace(",", " ").split())
    return Vocabulary({definition.name: definition for definition in definitions}, externals)


def as_parsed(wording: Wording) -> Statement:
    """For judging it again, which text that would now be refused does not allow."""
    try:
        return _parsed(wording, expand=True, strict=True)
    except StatementError as error:
        raise StatementError(
            f"This version of verify refuses the stored statement, so its verdict cannot be relied "
            f"on. Mend the claim and run it again. {error}"
        ) from None


def lemma_as_parsed(lemma: Lemma) -> Assertion:
    return as_parsed(Wording(lemma.statement, lemma.given, lemma.definitions)).assertion


def as_stored(wording: Wording) -> Statement:
    """For showing its results, even if the text would now be refused as misleading."""
    return _LOADED.get(_texts(wording)) or _parsed(wording, expand=True, strict=False)


def note_loaded(wording: Wording, statement: Statement) -> None:
    """While its claim lives, `as_stored` need not parse it."""
    _LOADED[_texts(wording)] = statement


def as_written(wording: Wording) -> Statement:
    """With defined names kept, for display."""
    return _parsed(wording, expand=False, strict=False)


def _parsed(wording: Wording, *, expand: bool, strict: bool) -> Statement:
    return _from_texts(*_texts(wording), expand=expand, strict=strict)


def _texts(wording: Wording) -> _Texts:
    names = tuple(wording.definitions), tuple(wording.quantities), tuple(wording.measured_by)
    return wording.statement, wording.given, *names


@lru_cache(maxsize=2048)
def _from_texts(
    statement: str,
    given: str,
    definitions: tuple[str, ...],
    quantities: tuple[str, ...],
    routes: tuple[str, ...],
    *,
    expand: bool,
    strict: bool,
) -> Statement:
    """A run asks for one statement when it judges, merges and draws it."""
    return parse_statement(
        statement, given, _vocabulary(definitions, quantities), routes, expand, strict
    )
