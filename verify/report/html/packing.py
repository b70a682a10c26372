"""Keeping a large report small: the longest evidence is compressed, and the page unpacks it."""

from __future__ import annotations

import base64
import gzip
import json
import re

MOST_BYTES = 2_800_000
# An author's words are escaped, so only the template can write these marks.
_EVIDENCE = re.compile("<!--evidence-->(.*?)<!--/evidence-->", re.DOTALL)
_PLACE = '<p class="packed aside">This evidence needs JavaScript. It is also in results.json.</p>'
_RATIO = 5  # Less than markup compresses, in base 64.


def packed(page: str, most_bytes: int = MOST_BYTES) -> str:
    """A page that is small enough stays plain text."""
    pieces = _EVIDENCE.split(page)
    sizes = [len(piece.encode(errors="replace")) for piece in pieces]
    excess, chosen = sum(sizes) - most_bytes, []
    for place in sorted(range(1, len(pieces), 2), key=lambda place: -sizes[place]):
        if excess > 0:
            excess -= sizes[place] - sizes[place] // _RATIO - len(_PLACE)
            chosen.append(place)
    bodies = [pieces[place] for place in sorted(chosen)]
    for place in chosen:
        pieces[place] = _PLACE
    if bodies:
        data = base64.b64encode(gzip.compress(json.dumps(bodies).encode(), 6, mtime=0)).decode()
        store = f'<template id="packed">{data}</template></main>'
        pieces[-1] = pieces[-1].replace("</main>", store, 1)
    return "".join(pieces)
