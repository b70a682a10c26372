"""Sequential simulation of several terms on shared draws, in constant memory.

The draws are looked at only at doubling sample sizes, and the error budget is split between those
looks. So the intervals hold all at once, and the caller may stop at any of them.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np

from verify.claims.evidence import Estimate
from verify.claims.faults import ClaimFault, Declined
from verify.empirical import confidence, divergences, independence
from verify.empirical.arrays import failures, outcomes, rough_values, unmet, values_of, whole_values
from verify.empirical.chunks import ChunkMap, stream
from verify.empirical.dependent import CategoricalSource, DependentSource, FormulaSource
from verify.empirical.entropies import Cells
from verify.empirical.joint import Column, JointSource
from verify.empirical.sources import RANGE_TOLERANCE, Floats, SamplerSource, Source
from verify.language.printing import to_text
from verify.library import DIVERGENCES
from verify.terms import tree

_FIRST_LOOK = 32
_LARGEST_CHUNK = 2**14
_CHUNKS_PER_CALL = 256
_SHOWN_VALUES = 6
# Values that are this many times larger than their spread keep too few digits of it.
_OFF_CENTRE = 2**30

FromOthers: TypeAlias = DependentSource | CategoricalSource | FormulaSource | Column
AnySource: TypeAlias = Source | FromOthers


class Requirement(NamedTuple):
    """What every draw must meet, and what to say before and after a draw that does not."""

    event: tree.Event
    before: str
    after: str


@dataclass(frozen=True)
class Term:
    """A functional whose value is the mean of a statistic that lies from `low` to `high`.

    `operand` names its sources. A divergence names a source of log(q/p). An information has
    its two sides and its condition, and the kind `fails` an event that should always hold. The
    event of the kind `between` lies between the intersection and the union of its parts.
    """

    text: str
    kind: str
    operand: tree.Expr | tree.Event
    low: float
    high: float
    arguments: tuple[tree.Expr, ...] = ()
    description: str = ""


@dataclass(frozen=True)
class Tally:
    """Mergeable statistics. `squares` is the sum of squared deviations from the mean."""

    draws: int = 0
    total: float = 0.0
    squares: float = 0.0
    unclear: int = 0
    least: float = math.inf
    greatest: float = -math.inf

    def __add__(self, other: Tally) -> Tally:
        if not self.draws:
            return other
        draws = self.draws + other.draws
        shift = other.total / other.draws - self.total / self.draws
        between = shift * shift * self.draws * other.draws / draws
        squares = self.squares + other.squares + between
        extremes = min(self.least, other.least), max(self.greatest, other.greatest)
        unclear = self.unclear + other.unclear
        return Tally(draws, self.total + other.total, squares, unclear, *extremes)


@dataclass(frozen=True)
class Experiment:
    """`key` names the random streams: the same key gives the same draws."""

    sources: Mapping[str, AnySource]
    terms: tuple[Term, ...]
    seed: int
    key: str
    joint: tuple[JointSource, ...] = ()
    required: tuple[Requirement, ...] = ()
    largest_chunk: int = _LARGEST_CHUNK

    def looks(self, most: int, alpha: float, map_chunks: ChunkMap) -> Iterator[list[Estimate]]:
        """Ever narrower estimates. All of them together miss with chance at most `alpha`."""
        self.require_unseeded()
        doublings = max(0, math.ceil(math.log2(most / _FIRST_LOOK)))
        sizes = [min(most, _FIRST_LOOK * 2**look) for look in range(doublings + 1)]
        share = alpha / (len(sizes) * len(self.terms))
        tallies: list[Any] = [Tally()] * len(self.terms)
        for drawn, wanted in zip([0, *sizes], sizes, strict=False):
            step = min(_LARGEST_CHUNK, self.largest_chunk, max(_FIRST_LOOK, (wanted - drawn) // 4))
            for start in range(drawn, wanted, step * _CHUNKS_PER_CALL):
                starts = range(start, min(wanted, start + step * _CHUNKS_PER_CALL), step)
                chunks = [(first, min(step, wanted - first)) for first in starts]
                for found in map_chunks(self.tally, chunks):
                    tallies = [old + new for old, new in zip(tallies, found, strict=True)]
            yield [
                self._estimate(term, tally, share)
                for term, tally in zip(self.terms, tallies, strict=True)
            ]

    def tally(self, chunk: tuple[int, int]) -> list[Tally | Cells]:
        first, count = chunk
        values, weights = self.draw(count, first)
        # A variance is the mean of (X - X')^2/2, for an independent copy X'.
        copies = (
            self.draw(count, first, "copy")[0] if any(t.kind == "Var" for t in self.terms) else {}
        )
        return [self._tally(term, values, copies, weights, count) for term in self.terms]

    def draw(self, count: int, *chunk: object) -> tuple[dict[str, Floats], dict[str, Floats]]:
        values, weights = dict[str, Floats](), dict[str, Floats]()
        for sampler in self.joint:
            values |= sampler.columns(stream(self.seed, self.key, sampler.call, *chunk), count)
        for name, source in self.sources.items():
            if isinstance(source, Column | FormulaSource):
                values[name] = source.draw_given(values, count)
                continue
            rng = stream(self.seed, self.key, name, *chunk)
            if isinstance(source, DependentSource | CategoricalSource):
                values[name] = source.draw_given(values, rng, count)
                continue
            values[name], weight = source.draw(rng, count)
            if weight is not None:
                weights[name] = weight
        for event, before, after in self.required:
            if (fails := unmet(event, values, count)).any():
                names = [name for name in self.sources if name in tree.free_names(event)]
                drawn = [f"{name} = {values[name][fails.argmax()]:.6g}" for name in names]
                more = ["..."] * (len(drawn) > _SHOWN_VALUES)
                hint = _on_rounding(event, {name: values[name][fails.argmax()] for name in names})
                raise ClaimFault(before + ", ".join(drawn[:_SHOWN_VALUES] + more) + hint + after)
        return values, weights

    def estimate(self, term: Term, values: dict[str, Floats], count: int, alpha: float) -> Estimate:
        """From one batch of draws. A variance pairs its halves."""
        copies = {}
        if term.kind == "Var":
            count, names = count // 2, tree.free_names(term.operand)
            copies = {name: values[name][count : 2 * count] for name in names}
            values = {name: values[name][:count] for name in names}
        return self._estimate(term, self._tally(term, values, copies, {}, count), alpha)

    def require_unseeded(self) -> None:
        for source, streams in self._samplers():
            independence.require_unseeded(source, streams)

    def require_unshared_draws(self, draws: int) -> None:
        """Spend about `draws` more runs of each batched sampler on testing their independence."""
        for source, streams in self._samplers():
            if source.batched:
                independence.require_unshared(source, streams, draws)

    def _samplers(self) -> Iterator[tuple[SamplerSource, independence.Streams]]:
        joint = {id(one.function): (one.call, one) for one in reversed(self.joint)}
        for name, source in (*self.sources.items(), *joint.values()):
            if isinstance(source, SamplerSource):
                yield source, partial(stream, self.seed, self.key, name)

    def _tally(
        self,
        term: Term,
        values: dict[str, Floats],
        copies: dict[str, Floats],
        weights: dict[str, Floats],
        count: int,
    ) -> Tally | Cells:
        if isinstance(term.operand, tree.Joint):
            groups = [cast(tree.Joint, group).parts for group in term.operand.parts]
            return Cells.of([[_levels(one, values, count) for one in g] for g in groups], count)
        if term.kind == "fails":
            fails, may_fail = failures(cast(tree.Event, term.operand), values, count)
            hits = int(np.count_nonzero(fails))
            return Tally(count, hits, 0.0, int(np.count_nonzero(may_fail)) - hits)
        if term.kind == "between":
            events = cast(tree.Connective, term.operand).parts
            always, ever = zip(*(outcomes(one, values, count) for one in events), strict=True)
            hits = int(np.count_nonzero(np.all(always, axis=0)))
            return Tally(count, hits, 0.0, int(np.count_nonzero(np.any(ever, axis=0))) - hits)
        weighted = sorted(tree.free_names(term.operand) & set(weights))
        unclear = 0
        if isinstance(term.operand, tree.Event):
            surely, possibly = outcomes(term.operand, values, count)
            hits = int(np.count_nonzero(surely))
            unclear = int(np.count_nonzero(possibly)) - hits
            if not weighted:
                return Tally(count, hits, 0.0, unclear)
            statistic = surely.astype(np.float64)
        else:
            statistic = self._statistic(term, term.operand, values, copies, count)
        counts = statistic != 0
        for name in weighted:
            source, heaviest = self.sources[name], weights[name].max(where=counts, initial=0.0)
            assert isinstance(source, SamplerSource) and source.max_weight is not None
            if heaviest > source.max_weight * (1 + RANGE_TOLERANCE):
                raise source.fault(
                    f"gave the weight {heaviest:g} to a draw that counts in {term.text}, above its "
                    f"`max_weight` of {source.max_weight:g}. Tilt less, or raise `max_weight`."
                )
            statistic = statistic * weights[name]
        # Scaled, so that the squares of tiny weighted draws do not underflow to zero.
        statistic = statistic / self._unit(term)
        with np.errstate(over="ignore", invalid="ignore"):
            total = float(statistic.sum())
            squares = float(np.square(statistic - total / count).sum())
        if not math.isfinite(squares):
            raise Declined(f"The draws of {term.text} are too large for floats.")
        return Tally(count, total, squares, unclear, float(statistic.min()), float(statistic.max()))

    def _statistic(
        self,
        term: Term,
        operand: tree.Expr,
        values: dict[str, Floats],
        copies: dict[str, Floats],
        count: int,
    ) -> Floats:
        if term.kind in DIVERGENCES:
            gaps = values[min(tree.free_names(operand))]
            return divergences.statistic(term.kind, term.arguments, gaps)
        drawn = values_of(operand, values, count)
        if term.kind != "Var":
            return drawn
        if tree.free_names(operand) and 0 < _OFF_CENTRE * math.sqrt(term.high) < abs(drawn).max():
            raise Declined(f"Floats lose the spread of {to_text(operand)[:200]}. Centre it.")
        return (drawn - values_of(operand, copies, count)) ** 2 / 2

    def _max_weight(self, term: Term) -> float | None:
        weights = [self.sources[name].max_weight for name in sorted(tree.free_names(term.operand))]
        known = [weight for weight in weights if weight is not None]
        return math.prod(known) * (1 + 2 * RANGE_TOLERANCE) ** len(known) if known else None

    def _range(self, term: Term) -> tuple[float, float]:
        weight = self._max_weight(term)
        if weight is None:
            return term.low, term.high
        return min(0.0, weight * term.low), max(0.0, weight * term.high)

    def _unit(self, term: Term) -> float:
        size = max(map(abs, self._range(term)))
        return math.ldexp(1.0, math.frexp(size)[1] - 1) if 0 < size < math.inf else 1.0

    def _estimate(self, term: Term, tally: Tally | Cells, alpha: float) -> Estimate:
        if isinstance(tally, Cells):
            found = tally.statistics(int(cast(tree.Number, term.arguments[0]).value))
            found |= {"itself": 1.0} if term.kind == "entropy" else {}
            bounds = confidence.interval("information", tally.draws, found, alpha)
            return Estimate(term.text, "information", tally.draws, alpha, found, bounds)
        kind: Literal["proportion", "bounded-mean", "asymptotic-mean"]
        low, high = self._range(term)
        unit = self._unit(term)
        statistics = {
            "mean": tally.total / tally.draws * unit,
            "deviation": math.sqrt(tally.squares / max(1, tally.draws - 1)) * unit,
        }
        if term.kind in ("P", "fails", "between") and self._max_weight(term) is None:
            kind, statistics = "proportion", {"hits": tally.total}
        elif math.isfinite(high - low):
            kind, statistics = "bounded-mean", {**statistics, "low": low, "high": high}
        else:
            kind, mean = "asymptotic-mean", statistics["mean"]
            statistics["farthest"] = max(tally.greatest - mean, mean - tally.least)
            if term.kind in DIVERGENCES and DIVERGENCES[term.kind].outer != "mean":
                value, slope = divergences.linearised(term.kind, term.arguments, mean)
                if not math.isfinite(value * slope):
                    raise Declined(f"The draws of {term.text} are beyond the range of floats.")
                statistics = {name: size * abs(slope) for name, size in statistics.items()}
                statistics["mean"] = value
        if tally.unclear and kind != "asymptotic-mean":
            statistics["unclear"] = tally.unclear
        statistics = {name: float(value) for name, value in statistics.items()}
        bounds = confidence.interval(kind, tally.draws, statistics, alpha)
        how = "importance sampling" if self._max_weight(term) else term.description
        return Estimate(term.text, kind, tally.draws, alpha, statistics, bounds, how)


def _on_rounding(event: tree.Event, draw: Mapping[str, Any]) -> str:
    """A hint, if short floats or a cancellation in the author's code may explain the failure."""
    if not isinstance(event, tree.Relation):
        return ""
    gap = abs(float(rough_values(event.left - event.right, draw)))
    if not 0 < gap <= max(1e-6 * max(map(abs, draw.values()), default=0.0), 1e-14):
        return ""
    return f", by only {gap:.2g}. If that is rounding, compute in float64, or clip the value"


def _levels(term: tree.Expr, values: Mapping[str, Floats], count: int) -> Floats:
    """A formula's last digits are dropped, so that 0.1 + 0.2 and 0.3 are one value."""
    if isinstance(term, tree.Name):
        return values[term.name]
    rough = np.broadcast_to(rough_values(term, values), count)
    if np.all(rough == np.floor(rough)):
        return whole_values(term, values, count)
    mantissa, exponent = np.frexp(rough)
    found: Floats = np.ldexp(np.round(mantissa, 12), exponent)
    return found


def draw_from(
    source: AnySource, known: Mapping[str, Floats], rng: np.random.Generator, count: int
) -> Floats:
    """More draws of a law, whose parameters are those of the `known` draws."""
    if isinstance(source, DependentSource | CategoricalSource):
        return source.draw_given(known, rng, count)
    return cast(Source, source).draw(rng, count)[0]
