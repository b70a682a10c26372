"""The lemmas that ship with the package. None is believed until its certificate is checked."""

from __future__ import annotations

import json
from functools import cache
from importlib.resources import files
from typing import Any

from verify.language.parser import parse_statement
from verify.terms.sequent import Assertion


@cache
def entries() -> dict[str, dict[str, Any]]:
    """Each has a `statement`, its `given` and `steps`, which may use only the lemmas before it."""
    text = files("verify.library").joinpath("lemmas.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


@cache
def lemma(name: str) -> Assertion:
    return parse_statement(entries()[name]["statement"], entries()[name]["given"]).assertion


def names_before(name: str | None) -> list[str]:
    names = list(entries())
    return names if name is None else names[: names.index(name)]
