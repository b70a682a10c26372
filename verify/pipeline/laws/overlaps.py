"""Clauses that may give one member of a family two laws."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations_with_replacement

from verify.language.printing import to_text
from verify.pipeline.laws.members import Clash, Reader, later, subject


def overlaps(reader: Reader) -> Iterator[Clash]:
    for first, second in combinations_with_replacement(reader.laws, 2):
        written = subject(first), subject(second)
        if written[0].name != written[1].name:
            continue
        (one, here), (other, there) = reader.law(first), reader.law(second)
        if first is second and set(here.running) <= set(one.variable.indices):
            continue
        named = " and ".join(dict.fromkeys(map(to_text, written)))
        complaint = (
            f"`given` states laws for {named}, and may give one member two. Drop a repeat, or make "
            "the ranges plainly disjoint, as in `X[1] ~ ...; X[i] ~ ... for i in 2..n`."
        )
        both = here.meeting(one.variable, there, other.variable)
        for way in later(here, there) if first is second else [[]]:
            yield Clash(reader.absence(both.where(way)), complaint)
