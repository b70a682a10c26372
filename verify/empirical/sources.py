"""Where draws come from: the built-in laws, and the author's samplers."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.claims.faults import ClaimFault, Declined, authors_code, place_of
from verify.empirical.chunks import seeded_globals
from verify.kernel.points import enclose_constant
from verify.language import declared
from verify.library import LAWS
from verify.terms import tree
from verify.terms.shapes import infinity_sign

Floats: TypeAlias = NDArray[np.float64]
Draws: TypeAlias = tuple[Floats, Floats | None]

# A range given as a formula, and the sampler's own arithmetic, may round differently.
RANGE_TOLERANCE = 1e-12
# Float log-masses, here and in NumPy's samplers, are off by about n*log(n)*1e-16.
_LARGEST_COUNT = 10**8
_FEW_LEVELS = 1024
_PILOT = 256


@dataclass(frozen=True)
class LawSource:
    family: str
    parameters: tuple[float, ...]
    max_weight: None = None

    @property
    def is_discrete(self) -> bool:
        return LAWS[self.family].discrete

    @property
    def law(self) -> tree.Law:
        return tree.Law(self.family, tuple(tree.Number(Fraction(one)) for one in self.parameters))

    def draw(self, rng: np.random.Generator, size: int) -> Draws:
        sampler = _sampler(self)
        return held(
            self.family, sampler(rng, size, *map(np.float64, self.parameters)), support(self)
        ), None


def held(family: str, drawn: Any, ends: Sequence[Any]) -> Floats:
    """The draws of a law with these ends, if floats hold them faithfully."""
    values, is_discrete = np.asarray(drawn, dtype=np.float64), LAWS[family].discrete
    if not (np.abs(values) < (2**53 if is_discrete else math.inf)).all():
        raise Declined(f"The draws of this {family} law are too large for floats.")
    if not is_discrete and any((values == end).any() for end in ends):
        raise Declined(f"This {family} law lies nearer to an end than floats can tell.")
    return values


def sampler_of(family: str, parameters: Sequence[Any]) -> Callable[..., Any]:
    if (sampler := LAWS[family].draw) is None:
        raise Declined(f"{family} has no sampler, and cannot be simulated.")
    if LAWS[family].discrete and any(np.any(np.abs(one) > _LARGEST_COUNT) for one in parameters):
        raise Declined(f"The parameters of {family} are too large to simulate.")
    return sampler


@lru_cache(maxsize=256)
def support(source: LawSource) -> tuple[float, ...]:
    return tuple(
        sign * math.inf if (sign := infinity_sign(end)) else float(enclose_constant(end, 64).lo)
        for end in declared.support(source.law)
    )


@dataclass(frozen=True)
class MixtureSource:
    """Named laws, each with its chance."""

    components: tuple[tuple[float, LawSource], ...]
    max_weight: None = None

    def draw(self, rng: np.random.Generator, size: int) -> Draws:
        shares, laws = zip(*self.components, strict=True)
        if len(laws) == 1:
            return self.components[0][1].draw(rng, size)
        chosen, values = rng.choice(len(laws), size, p=shares), np.empty(size)
        for index, law in enumerate(laws):
            values[chosen == index] = law.draw(rng, np.count_nonzero(chosen == index))[0]
        return values, None


@lru_cache(maxsize=256)
def _sampler(law: LawSource) -> Callable[..., Any]:
    """The declared one, if floats can hold what it draws."""
    sampler = sampler_of(law.family, law.parameters)
    if not law.is_discrete:
        with np.errstate(all="ignore"):
            pilot = sampler(np.random.default_rng(0), _PILOT, *law.parameters)
            low, middle, high = np.quantile(pilot, [0.25, 0.5, 0.75])
        if high - low <= 1e-7 * abs(middle) or high - low < 1e-290:
            raise Declined(f"This {law.family} law is too narrow for floats to simulate.")
    return sampler


@dataclass(frozen=True)
class SamplerSource:
    call: str
    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    batched: bool
    low: float
    high: float
    max_weight: float | None

    def draw(self, rng: np.random.Generator, size: int) -> Draws:
        returned = self.returned(rng, size)
        if self.max_weight is None:
            return self.in_range(self._numbers(returned, (size,))), None
        pairs = self._numbers(returned, (2, size) if self.batched else (size, 2))
        values, weights = pairs if self.batched else pairs.T
        if weights.min() < 0:
            raise self.fault(f"returned the weight {weights.min()}. A weight cannot be negative.")
        return self.in_range(values), weights

    def returned(self, rng: np.random.Generator, size: int) -> Any:
        """What the author's code gives: a batch, or a list of runs."""
        for_globals = rng.spawn(1)[0]
        if "numba" not in sys.modules:
            states = [(one, one.bit_generator.state) for one in (rng, for_globals)]
            draws = self._called(rng, for_globals, size)
            if "numba" not in sys.modules:
                return draws
            # The sampler itself imported Numba, too late for Numba's generators to be seeded.
            for one, state in states:
                one.bit_generator.state = state
        return self._called(rng, for_globals, size)

    def _called(self, rng: np.random.Generator, for_globals: np.random.Generator, size: int) -> Any:
        function, arguments = self.function, self.arguments
        guard = authors_code(function, f"The sampler {self.call}")
        with seeded_globals(for_globals), guard as call_returned:
            if self.batched:
                returned = function(**arguments, rng=rng, size=size)
            else:
                returned = []
                for _ in range(size):
                    returned.append(_copied(function(**arguments, rng=rng)))
                    call_returned()
        return returned

    def fault(self, what: str) -> ClaimFault:
        return ClaimFault(f"The sampler {self.call} at {place_of(self.function)} {what}")

    def _numbers(self, returned: Any, shape: tuple[int, ...]) -> Floats:
        wanted = "one number" if self.max_weight is None else "(value, weight)"
        wanted += " for each of its `size` runs" if self.batched else " for a run"
        found = self.finite(returned, wanted)
        if found.shape != shape:
            got = f"{found.shape}, not {shape}" if self.batched else f"{found.shape[1:]}"
            raise self.fault(f"returned an array of shape {got}. It must return {wanted}.")
        return found

    def finite(self, returned: Any, wanted: str) -> Floats:
        try:
            found = np.asarray(returned)
            if found.dtype.kind not in "biufO" or (found.dtype == object and None in found):
                raise TypeError
            found = _widened(found)
        except (TypeError, ValueError, OverflowError):
            shown = repr(returned if self.batched else returned[0])[:80]
            raise self.fault(f"returned {shown}. It must return {wanted}.") from None
        if not np.isfinite(found).all():
            bad = "NaN" if np.isnan(found).any() else "infinity"
            raise self.fault(f"returned {bad}. Every run must give a finite number.")
        return found

    def in_range(self, values: Floats) -> Floats:
        size = max((abs(end) for end in (self.low, self.high) if math.isfinite(end)), default=0.0)
        for extreme in (values.min(), values.max()):
            if (
                not self.low - RANGE_TOLERANCE * size
                <= extreme
                <= self.high + RANGE_TOLERANCE * size
            ):
                raise self.fault(
                    f"returned {extreme}, outside its stated range [{self.low:g}, {self.high:g}]. "
                    "Mend the sampler, or widen `within`."
                )
        return np.clip(values, self.low, self.high)


def _copied(run: Any) -> Any:
    """The author's code may fill the same array or dict again at its next call."""
    if isinstance(run, dict):
        return {name: _copied(one) for name, one in run.items()}
    return run.copy() if isinstance(run, np.ndarray | list) else run


def _widened(values: NDArray[Any]) -> Floats:
    """A short float, such as float32(0.7), stands for its simple fraction."""
    if values.dtype not in (np.float16, np.float32) or not np.isfinite(values).all():
        return values.astype(np.float64)
    levels, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    meant = levels.astype(np.float64)
    for index in range(len(levels)) if len(levels) <= _FEW_LEVELS else np.flatnonzero(counts > 2):
        simple = float(Fraction(meant[index]).limit_denominator(_FEW_LEVELS))
        if abs(simple - meant[index]) <= abs(float(np.spacing(levels[index]))):
            meant[index] = simple
    return meant[places].reshape(values.shape)


class Source(Protocol):
    @property
    def max_weight(self) -> float | None: ...

    def draw(self, rng: np.random.Generator, size: int) -> Draws: ...
