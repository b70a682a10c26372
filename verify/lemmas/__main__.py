"""`python -m verify.lemmas` proves the claim files here, and writes `library/lemmas.json`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from verify import library
from verify.claims.claim import Claim
from verify.claims.hints import Use
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import FORMAT, check_assertion
from verify.language import shelf
from verify.prove.general import find_proof

CHAPTERS = (
    "vectors",
    "weights",
    "moments",
    "coins",
    "conditioning",
    "sums",
    "concentration",
    "maximal",
    "counting",
    "measures",
    "divergences",
    "information",
    "fano",
    "privacy",
    "channels",
)


def claims() -> Iterator[Claim]:
    for chapter in CHAPTERS:
        yield from import_module(f"verify.lemmas.{chapter}").paper.claims


def described(claim: Claim) -> dict[str, Any]:
    wording = claim.wording
    return {"title": claim.notes.title, "statement": wording.statement, "given": wording.given}


def steps_for(claim: Claim, stored: dict[str, Any]) -> Any:
    """The stored proof, while the kernel still accepts it."""
    assertion = claim.statement.assertion
    with suppress(CertificateError):
        check_assertion(assertion, {"format": FORMAT, "steps": stored.get("steps")})
        return stored["steps"]
    hints = [replace(one, is_shipped=True) if isinstance(one, Use) else one for one in claim.hints]
    attempt = find_proof(assertion, hints)
    if attempt.certificate is None:
        raise CertificateError(attempt.left)
    check_assertion(assertion, attempt.certificate)
    return attempt.certificate["steps"]


def write(entries: dict[str, dict[str, Any]]) -> None:
    """One line for each lemma."""
    lines = (
        f"{json.dumps(k)}: {json.dumps(one, separators=(',', ':'))}" for k, one in entries.items()
    )
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    Path(library.__file__).with_name("lemmas.json").write_text(text, encoding="utf-8")


def main() -> None:
    entries = shelf.entries()
    stored = dict(entries)
    entries.clear()  # So that the search and the kernel know only the lemmas before each.
    for claim in claims():
        if claim.id in entries:
            sys.exit(f"Two lemmas are called {claim.id}. Rename one.")
        try:
            entries[claim.id] = described(claim) | {
                "steps": steps_for(claim, stored.get(claim.id, {}))
            }
        except CertificateError as error:
            sys.exit(f"{claim.id} was not proved. {error}")
    write(entries)


if __name__ == "__main__":
    main()
