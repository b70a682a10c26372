"""The shapes of probability space to try.

An outcome is a string of digits. Each random variable reads some of them, and has one unknown
value for each reading. So variables that read different digits are independent by construction.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from verify.kernel.instances.unrolling import Bound
from verify.terms import tree

Member: TypeAlias = tuple[str, tuple[int, ...] | None]
Reading: TypeAlias = tuple[int, ...]

# For each member in turn, whether it is the first digit (1), the second (2) or their parity (3).
_PARITIES = (1, 2, 3), (1, 2, 1), (3, 1, 2), (1, 1, 2), (1, 2, 2), (1, 2, 3, 3)


class Layout(NamedTuple):
    """`arity` is how many values a digit takes, and how many points an arbitrary law has.

    | `shape` | A variable reads |
    | joint   | all digits, of which there are as few as the stated independence allows |
    | apart   | a digit of its own |
    | tree    | one digit for each time up to its own |
    | coded   | a function of two or three digits, chosen by `seed` |
    | invalid | nothing, and a stated law is to have parameters that are not valid |

    `linked` chances depend on the digits before. A family that is `shared` has one set of values.
    """

    shape: Literal["joint", "apart", "tree", "coded", "invalid"] = "joint"
    arity: int = 1
    chances: Literal["even", "free", "linked"] = "even"
    is_shared: bool = False
    is_symmetric: bool = False
    seed: int = 0
    is_mirrored: bool = False  # Of two with one law, the second reads the outcomes backwards.
    holes: tuple[int | None, ...] = ()  # For each arbitrary law in turn, a point that it misses.
    moving: frozenset[str] | None = None  # If some are named, the other variables are constant.


class Stated(NamedTuple):
    """A member's named law, with the values that it can take."""

    node: tree.Distributed
    bound: Bound
    support: tuple[int, ...]


@dataclass
class Survey:
    """What writing a statement out at one outcome shows of its random variables."""

    members: dict[Member, None] = field(default_factory=dict)
    rivals: dict[Member, set[Member]] = field(default_factory=dict)  # Independent of it.
    twins: dict[Member, Member] = field(default_factory=dict)  # One with the same law.
    stated: dict[Member, Stated] = field(default_factory=dict)
    sources: dict[Member, list[Member]] = field(default_factory=dict)  # What determines it.
    observed: set[str] = field(default_factory=set)  # What is conditioned on.
    predictable: set[str] = field(default_factory=set)  # Known a step before its index.


class Digit(NamedTuple):
    """Digits with one `tag` have the same chances. One that `draws` a member has that law."""

    arity: int
    tag: Hashable
    draws: Member | None = None


@dataclass(frozen=True)
class Frame:
    """`readings` are for each outcome in turn. Members with one `owner` share their values."""

    digits: tuple[Digit, ...]
    readings: Mapping[Member, tuple[Reading, ...]]
    owners: Mapping[Member, Hashable]

    @property
    def outcomes(self) -> list[Reading]:
        return list(itertools.product(*(range(one.arity) for one in self.digits)))

    @property
    def signature(self) -> Hashable:
        """Equal for two frames that differ only in names."""
        tags, owners = [one.tag for one in self.digits], list(self.owners.values())
        patterns = tuple(map(tags.index, tags)), tuple(map(owners.index, owners))
        return tuple(one.arity for one in self.digits), tuple(self.readings.items()), patterns


def layouts_of_variables(has_conditioning: bool) -> Iterator[tuple[float, Layout]]:
    """Each with its cost."""
    yield 0, Layout()
    yield 0.3, Layout("invalid")
    yield 0.6, Layout("joint", 2, "even", True, True)
    yield 0.8, Layout("joint", 2, "free", True)
    yield 1.6, Layout("joint", 2, "free")
    yield 1.7, Layout("joint", 2, "even")
    yield 1.9, Layout("apart", 2, "even", True, True)
    yield 1.5, Layout("joint", 3, "even", True, True)
    yield 2.0, Layout("apart", 2, "free", True)
    yield 2.2, Layout("joint", 3, "free", True, True)
    yield 2.4, Layout("joint", 3, "free")
    yield 3.0, Layout("joint", 3, "free", True)
    yield 3.1, Layout("joint", 2, "even", is_mirrored=True)
    yield 3.2, Layout("apart", 2, "free")
    yield 3.6, Layout("joint", 4, "even")
    yield 4.5, Layout("joint", 4, "free")
    yield 6.0, Layout("joint", 6, "free")
    extra = 0 if has_conditioning else 3
    yield 1.1 + extra, Layout("tree", 2, "even", False, True)
    yield 2.1 + extra, Layout("tree", 2, "linked")
    yield 2.3 + extra, Layout("apart", 2, "linked")
    yield 3.4 + extra, Layout("tree", 2, "even")
    yield 4.6 + extra, Layout("apart", 3, "linked")
    yield 5.0 + extra, Layout("tree", 3, "linked")
    for seed in range(len(_PARITIES)):
        yield 1.2 + 0.7 * extra + 0.15 * seed, Layout("coded", 2, "even", True, True, seed)
    for seed in range(len(_PARITIES), 40):
        chances: Literal["even", "linked"] = "linked" if seed % 2 else "even"
        yield 2 + extra / 2 + 0.25 * seed, Layout("coded", 2, chances, seed=seed)


def layouts_of_laws() -> Iterator[tuple[float, Layout]]:
    yield 0, Layout()
    holes: list[tuple[int | None, ...]]
    holes = [(), (0, None, None), (None, 0, None), (0, 1, None), (0, None, 0), (None, None, 0)]
    holes += [(None, 0, 0), (0, 0, None), (0, None, 1), (None, 0, 1)]
    for arity in (2, 3, 4):
        for rank, missed in enumerate(holes[: 4 if arity == 4 else None]):
            yield 1.4 * arity - 2.5 + 0.8 * rank**0.8, Layout("joint", arity, "free", holes=missed)


def frame_of(survey: Survey, layout: Layout, most: int) -> Frame | None:
    """None if it would have more than `most` outcomes."""
    free = [one for one in survey.members if one not in survey.stated]
    if layout.shape == "invalid":
        return Frame((), {}, {})
    places: dict[Member, Reading]
    places = _places(survey, layout, free) if layout.arity > 1 else dict.fromkeys(free, ())
    if layout.moving is not None:
        moving = [one for one in free if one[0] in layout.moving]
        places = dict.fromkeys(free, ()) | {one: (k,) for k, one in enumerate(moving)}
    owners = {one: _owner(survey, layout, one) for one in free}
    digits = []
    for place in range(1 + max((k for read in places.values() for k in read), default=-1)):
        tag = frozenset(owners[one] for one in free if places[one] == (place,))
        digits.append(Digit(layout.arity, tag or place))
    for member, (node, _, support) in survey.stated.items():
        earlier = tree.free_names(node.given) | tree.free_names(node.law)
        for one in (one for one in free if one[0] not in earlier and one not in survey.rivals):
            places[one] = (*places[one], len(digits))
        places[member] = (len(digits),)
        digits.append(Digit(len(support), member, member))
    for member, sources in survey.sources.items() if layout.shape in ("joint", "apart") else ():
        if member in free:
            places[member] = tuple(sorted({k for one in sources for k in places[one]}))
    count = 1
    for digit in digits:
        if (count := count * digit.arity) > most:
            return None
    outcomes = Frame(tuple(digits), {}, {}).outcomes
    readings = {
        member: tuple(tuple(outcome[k] for k in read) for outcome in outcomes)
        for member, read in places.items()
    }
    for member, twin in survey.twins.items() if layout.is_mirrored else ():
        readings[member] = readings[member][:: 1 if member == twin else -1]
    if layout.shape == "coded":
        for member, code in zip(free, _codes(layout.seed, outcomes), strict=False):
            readings[member] = code
    return Frame(tuple(digits), readings, owners)


def _owner(survey: Survey, layout: Layout, member: Member) -> Hashable:
    first = survey.twins.get(member, member)
    return first[0] if layout.is_shared else first


def _places(survey: Survey, layout: Layout, free: list[Member]) -> dict[Member, Reading]:
    """The digits that each member reads."""
    if layout.shape == "apart":
        return {member: (place,) for place, member in enumerate(free)}
    if layout.shape == "coded":
        return dict.fromkeys(
            free, (0, 1, 2) if layout.seed % 5 == 4 and layout.seed > 6 else (0, 1)
        )
    if layout.shape == "tree":
        return _tree(survey, free)
    found: dict[Member, Reading] = {}
    for member in (one for one in free if one in survey.rivals):
        taken = {found.get(other) for other in survey.rivals[member]}
        found[member] = next((k,) for k in itertools.count() if (k,) not in taken)
    everything = tuple(range(len(set(found.values())) or 1))
    return {member: found.get(member, everything) for member in free}


def _tree(survey: Survey, free: list[Member]) -> dict[Member, Reading]:
    """Single variables that are conditioned on come first, then families, and then the rest."""

    def time(member: Member) -> tuple[int, int]:
        name, key = member
        if key:
            return 1, key[0]
        return (0, free.index(member)) if name in survey.observed else (2, 0)

    times = sorted({time(one) for one in free if not (one[1] and one[0] in survey.predictable)})
    found = {}
    for member in free:
        is_early = bool(member[1]) and member[0] in survey.predictable
        read = [
            k for k, t in enumerate(times) if t < time(member) or (t == time(member)) > is_early
        ]
        found[member] = tuple(read[-1:] if member in survey.rivals else read)
    return found


def _codes(seed: int, outcomes: list[Reading]) -> Iterator[tuple[Reading, ...]]:
    """At first parities, which are independent in pairs but not together. Then any functions."""
    rng = random.Random(seed)
    for mask in itertools.cycle(_PARITIES[seed % len(_PARITIES)]):
        if seed < 2 * len(_PARITIES):
            yield tuple(((one[0] * (mask & 1) + one[1] * (mask >> 1)) % 2,) for one in outcomes)
        else:
            size = rng.choice((2, 2, 3))
            yield tuple((rng.randrange(size),) for _ in outcomes)
