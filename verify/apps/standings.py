"""The ranking of a user's comparisons, and what Theorem 3.5 says about it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from verify.apps.reading.matches import Matches
from verify.apps.reading.rows import quoted
from verify.apps.selection import SelectionAnalysis
from verify.models import ranking
from verify.models.ranking.chain import least_overlap
from verify.models.ranking.change import Norm
from verify.models.ranking.data import Floats, Integers
from verify.models.ranking.elimination import DENSE_LIMIT

NOTICE = (
    "This analyses your data and is not a private release: τ₁ depends on the data, so it cannot "
    "stand in for the theorem's public ρ."
)

_SAME_SCORE = 1e-10


@dataclass(frozen=True)
class Standing:
    """Scores sum to 1 within a `group`. There is one group unless π is not unique."""

    rank: int
    label: str
    score: float
    wins: int
    losses: int
    group: int


@dataclass(frozen=True)
class Failure:
    assumption: Literal[
        "connected graph", "equal L", "tau1 < 1", "tau1 <= rho", "unique stationary law"
    ]
    message: str


@dataclass(frozen=True)
class Move:
    """The scores move by `size` if one win of `winner` over `loser` is reversed."""

    size: float
    winner: str
    loser: str


@dataclass(frozen=True, kw_only=True)
class RankingAnalysis:
    """`sensitivity` is the paper's 2/(dL(1 - τ₁)), or None if one of its assumptions fails.

    `sensitivity_least_l` is the same with the least L of any edge, which needs only τ₁ < 1.
    `largest_change` is in the sup norm. `private` has the noise and the recall of a private top k,
    if that was asked for and has a guarantee, and `rho` the bound on τ₁ that was given.
    """

    format: int = 1
    items: int
    edges: int
    comparisons: int
    d: int
    least_l: int
    most_l: int
    tau1: float
    sensitivity: float | None
    sensitivity_least_l: float | None
    largest_change: Move | None
    largest_change_l1: Move | None
    failed_assumptions: list[Failure]
    ranking: list[Standing]
    rho: float | None = None
    private: SelectionAnalysis | None = None
    notes: list[str]
    notice: str = NOTICE


def analyse_ranking(matches: Matches) -> RankingAnalysis:
    data, labels, notes = _tally(matches), matches.labels, list(matches.notes)
    links = sparse.coo_array((data.totals, tuple(data.edges.T)), (data.items, data.items))
    _, part = connected_components(links, directed=False)
    classes = ranking.closed_classes(data)
    overlap, *furthest = least_overlap(data)
    least, most = int(data.totals.min()), int(data.totals.max())
    bound = 2 / (data.d * least * overlap) if overlap else None
    standings = _standings(matches, data, part, classes)
    if zeros := data.items - sum(map(len, classes)):
        notes.append(
            f"Items that score 0: {zeros:,}. The walk leaves them for an item or a group "
            "that never lost to an outsider. They are listed by their share of wins."
        )
    moves = _largest_moves(data, labels, part, classes, notes)
    return RankingAnalysis(
        items=data.items,
        edges=len(data.edges),
        comparisons=len(matches.winners),
        d=data.d,
        least_l=least,
        most_l=most,
        tau1=1 - overlap,
        sensitivity=bound if least == most else None,
        sensitivity_least_l=bound,
        largest_change=moves.get("sup"),
        largest_change_l1=moves.get("l1"),
        failed_assumptions=list(
            _failures(data, labels, part, classes, [] if overlap else furthest)
        ),
        ranking=standings,
        notes=notes,
    )


def _tally(matches: Matches) -> ranking.Comparisons:
    items, winners, losers = (
        len(matches.labels),
        np.array(matches.winners),
        np.array(matches.losers),
    )
    pairs = np.minimum(winners, losers) * items + np.maximum(winners, losers)
    distinct, edge, totals = np.unique(pairs, return_inverse=True, return_counts=True)
    wins = np.bincount(edge[winners > losers], minlength=len(distinct))
    return ranking.Comparisons(items, np.column_stack(np.divmod(distinct, items)), wins, totals)


def _failures(
    data: ranking.Comparisons,
    labels: list[str],
    part: Integers,
    classes: list[Integers],
    disjoint_rows: list[int],
) -> Iterator[Failure]:
    def pair(items: Integers | list[int]) -> str:
        return " and ".join(quoted(labels[item]) for item in items)

    parts = int(part.max()) + 1
    if parts > 1:
        apart = pair([0, int(np.argmax(part != part[0]))])
        yield Failure(
            "connected graph",
            f"The graph is disconnected: it has {parts:,} parts, and no chain of comparisons "
            f"links {apart}. Each part is ranked on its own.",
        )
    if len(classes) > parts:
        crowded = np.bincount([part[members[0]] for members in classes]).argmax()
        leaders = [int(members[0]) for members in classes if part[members[0]] == crowded]
        yield Failure(
            "unique stationary law",
            f"The stationary law is not unique: {len(leaders):,} items or groups, such as those "
            f"of {pair(leaders[:2])}, never lost to an outsider. Each is scored on its own.",
        )
    fewest, most = data.totals.argmin(), data.totals.argmax()
    if data.totals[fewest] < data.totals[most]:
        yield Failure(
            "equal L",
            f"The edges have unequal L: from {data.totals[fewest]:,} ({pair(data.edges[fewest])}) "
            f"to {data.totals[most]:,} ({pair(data.edges[most])}). P uses each edge's own share "
            "of wins.",
        )
    if disjoint_rows:
        yield Failure(
            "tau1 < 1",
            f"τ₁ = 1, so no ρ < 1 exists: one step of the walk cannot lead from "
            f"{pair(sorted(disjoint_rows))} to the same item.",
        )


def _subsets(
    data: ranking.Comparisons, group: Integers
) -> Iterator[tuple[Integers, ranking.Comparisons]]:
    """The members of each group that has an edge inside it, with their own comparisons."""
    first, second = group[data.edges].T
    inside = np.flatnonzero((first == second) & (first >= 0))
    inside = inside[np.argsort(first[inside], kind="stable")]
    for edges in np.split(inside, np.flatnonzero(np.diff(first[inside])) + 1):
        if edges.size:
            members, ends = np.unique(data.edges[edges], return_inverse=True)
            wins, totals = data.wins[edges], data.totals[edges]
            yield members, ranking.Comparisons(len(members), ends.reshape(-1, 2), wins, totals)


def _scores(data: ranking.Comparisons, classes: list[Integers]) -> tuple[Floats, Integers]:
    """Each closed class's own stationary law, and each item's class, or -1."""
    member_of = np.full(data.items, -1)
    for number, members in enumerate(classes):
        member_of[members] = number
    scores = (member_of >= 0).astype(float)
    for members, own in _subsets(data, member_of):
        scores[members] = ranking.stationary_law(own)
    return scores, member_of


def _standings(
    matches: Matches, data: ranking.Comparisons, part: Integers, classes: list[Integers]
) -> list[Standing]:
    scores, member_of = _scores(data, classes)
    # Items that score 0 go with their part's closed class, or if it has several, after them.
    home = np.array([part[members[0]] for members in classes])
    fallback = len(classes) + np.arange(part.max() + 1)
    alone = np.flatnonzero(np.bincount(home)[home] == 1)
    fallback[home[alone]] = alone
    group = np.where(member_of >= 0, member_of, fallback[part])
    sizes = np.bincount(group, weights=member_of >= 0)
    wins = np.bincount(matches.winners, minlength=data.items)
    losses = np.bincount(matches.losers, minlength=data.items)

    order = np.lexsort((-scores, group, -sizes[group]))
    places = np.arange(data.items)
    new_group = np.diff(group[order], prepend=-1) != 0
    new_score = new_group | (scores[order] < np.roll(scores[order], 1) * (1 - _SAME_SCORE))
    tie_start = np.maximum.accumulate(places * new_score)
    ranks = 1 + tie_start - np.maximum.accumulate(places * new_group)
    order = order[np.lexsort((order, (losses / (wins + losses))[order], tie_start))]
    return [
        Standing(
            rank, matches.labels[at], float(scores[at]), int(wins[at]), int(losses[at]), number
        )
        for at, rank, number in zip(order, ranks.tolist(), new_group.cumsum().tolist(), strict=True)
    ]


def _largest_moves(
    data: ranking.Comparisons,
    labels: list[str],
    part: Integers,
    classes: list[Integers],
    notes: list[str],
) -> dict[Norm, Move]:
    if len(classes) > part.max() + 1:
        notes.append("Without a unique stationary law there is no largest change to compute.")
        return {}
    if np.bincount(part).max() > DENSE_LIMIT or len(classes) > DENSE_LIMIT:
        notes.append(f"The largest change is computed for up to {DENSE_LIMIT:,} linked items.")
        return {}
    if len(classes) > 1:
        notes.append("The largest change is that of the scores within one part.")
    found: dict[Norm, list[Move]] = {"sup": [], "l1": []}
    splitting = []
    for members, own in _subsets(data, part):
        names = [labels[member] for member in members]
        for norm, moves in found.items():
            change = ranking.largest_change(own, norm)
            moves.append(Move(change.size, *_reversed(own, names, change.edge, change.step)))
        splitting += [_reversed(own, names, *change) for change in ranking.splitting_changes(own)]
    if splitting:
        winner, loser = map(quoted, splitting[0])
        notes.append(
            f"Reversing the win of {winner} over {loser} would leave the stationary law not "
            "unique. Such changes are left out of the largest change."
        )
    return {norm: max(moves, key=lambda move: move.size) for norm, moves in found.items()}


def _reversed(data: ranking.Comparisons, names: list[str], edge: int, step: int) -> tuple[str, str]:
    """The winner and the loser of the comparison that this change reverses."""
    first, second = (names[item] for item in data.edges[edge])
    return (first, second) if step > 0 else (second, first)
