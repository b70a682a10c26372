"""Under which numbered result each claim is filed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verify.claims.result import ClaimResult
from verify.report.theorems import NumberedResult, result_name


def filed(
    claims: Sequence[ClaimResult], results: Sequence[NumberedResult]
) -> dict[str | None, list[ClaimResult]]:
    """The claims of one paper by the name of a result, its own first. The rest are under None."""
    home = {one.id: result.name for result in results for one in result.mends}
    home |= {
        one.id: name
        for one in claims
        if (name := result_name(one.notes.theorem)) in {result.name for result in results}
    }
    own = set(home)
    named = {one.id: _named_in(one.notes.where, results) for one in claims}
    home |= {id: names[0] for id, names in named.items() if len(names) == 1 and id not in own}
    kin = {one.id: list(_kin(one, claims)) for one in claims if one.id not in home}
    while found := {
        id: homes[0]
        for id, others in kin.items()
        if id not in home
        and (
            homes := [home[o] for o in others if o in home and home[o] in (named[id] or [home[o]])]
        )
    }:
        home |= found
    home = {id: names[0] for id, names in named.items() if names} | home
    topics = {_topic(id): name for id, name in reversed(home.items())}
    home = {one.id: topics[_topic(one.id)] for one in claims if _topic(one.id) in topics} | home
    groups: dict[str | None, list[ClaimResult]] = {result.name: [] for result in results}
    for claim in sorted(claims, key=lambda one: one.id not in own):
        groups.setdefault(home.get(claim.id), []).append(claim)
    return groups


def _topic(id: str) -> str:
    """What `sco.pair.roots` and `sco.pair.convex` share."""
    return ".".join(id.split(".")[:2])


def _named_in(where: str, results: Sequence[NumberedResult]) -> list[str]:
    """`Theorem 5` names both `Theorem 5, privacy` and `Theorem 5, accuracy`."""

    def occurs(name: str) -> bool:
        return bool(re.search(rf"{re.escape(name)}(?!\.?\d)", where))

    names = [result.name for result in results]
    stems = {name: re.sub(r"(?<=\d),.*", "", name) for name in names}
    return list(filter(occurs, names)) or [name for name in names if occurs(stems[name])]


def _kin(claim: ClaimResult, claims: Sequence[ClaimResult]) -> Iterator[str]:
    """The nearest first: the ids that its own extends, what rests on it, and what it rests on."""
    pieces = claim.id.split(".")
    yield from (".".join(pieces[:count]) for count in range(len(pieces) - 1, 0, -1))
    yield from (one.id for one in claims if claim.id in (*one.steps, one.notes.mended_by))
    yield from filter(None, (claim.notes.mended_by, *claim.steps))
