"""A claim together with where it came from."""

from __future__ import annotations

import hashlib
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from verify.claims.claim import Claim
from verify.claims.hints import Hint, Show, Use, body_of
from verify.claims.result import Typed
from verify.language.printing import to_text
from verify.report.files import plain
from verify.runner.roots import Root
from verify.runner.workspace import Loaded

# Where these are empty, a claim keeps the hash that the first release gave it.
_NEWER = ("by", "lemmas", "cited")


@dataclass(frozen=True)
class Entry:
    """`loaded` is None for the claims of a `Paper` that was passed as an object."""

    claim: Claim
    loaded: Loaded | None = None

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def roots(self) -> tuple[Root, ...]:
        return (self.loaded.namespace.root,) if self.loaded else ()

    @property
    def source(self) -> str:
        return f"{self.show(self.claim.file)}:{self.claim.line}"

    def show(self, file: str) -> str:
        return self.roots[0].show(file) if self.roots else Path(file).name

    @property
    def typed(self) -> Typed | None:
        """With its file named as `source` is, so that an editor finds it."""
        if (typed := self.claim.typed) is None or not self.roots:
            return typed
        return replace(typed, file=self.roots[0].beside(Path(self.claim.file).parent / typed.file))

    def is_authors(self, file: str) -> bool:
        return file == self.claim.file or any(root.holds(file) for root in self.roots)

    @cached_property
    def hash(self) -> str:
        """Covers the wording, the hints, the instances and any Python that it can reach."""
        claim = self.claim
        instances = [
            {
                name: [value] if isinstance(value, str) else to_text(value)
                for name, value in at.items()
            }
            for at in claim.instances
        ]
        parts = [
            claim.id,
            {
                key: value
                for key, value in plain(claim.wording).items()
                if value or key not in _NEWER
            },
            instances,
            claim.draws,
            claim.timeout,
            self._code(),
            *map(_hint_text, claim.hints),
        ]
        parts += claim.unfilled
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def _code(self) -> list[str]:
        claim = self.claim
        functions = [*(quantity.function for quantity in claim.quantities.values()), *claim.figures]
        if self.loaded is None or not functions:
            return [_source_text(function) for function in functions]
        sources = self.loaded.sources
        homes = [(function, _file_of(function)) for function in functions]
        return [
            sources.digest([Path(claim.file), *(file for _, file in homes)]),
            sources.statement_at(Path(claim.file), claim.line).hex(),
            *(_source_text(function) for function, file in homes if file not in sources.contents),
        ]


def _hint_text(hint: Hint) -> list[str]:
    """With its definitions expanded, since the wording has only those of the statement."""
    if isinstance(hint, Use):
        return [to_text(body_of(one)) for one in hint.values.values()]
    return [to_text(hint.formula)] if isinstance(hint, Show) else []


def _file_of(function: Callable[..., Any]) -> Path:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return Path(code.co_filename if code else "")


def _source_text(function: Callable[..., Any]) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return getattr(function, "__qualname__", type(function).__qualname__)
