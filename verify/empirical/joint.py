"""An author's sampler that returns several variables of one run, as a dict of arrays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from verify.empirical.arrays import rough_values
from verify.empirical.chunks import stream
from verify.empirical.sources import Draws, Floats, SamplerSource
from verify.terms import tree

_PILOT_RUNS = 2


@dataclass(frozen=True)
class JointSource(SamplerSource):
    """`axes` counts each variable's indices, and one more for a vector. `shapes` are of one run."""

    axes: Mapping[str, int] = field(default_factory=dict)
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)

    def with_shapes(self) -> JointSource:
        found = self._arrays(stream(0, "shapes"), _PILOT_RUNS)
        return replace(self, shapes={name: one.shape[1:] for name, one in found.items()})

    def columns(self, rng: np.random.Generator, size: int) -> dict[str, Floats]:
        """By the keys that a `Column` reads, with the runs along the last axis."""
        return {
            _key(self.call, name): np.ascontiguousarray(np.moveaxis(one, 0, -1))
            for name, one in self._arrays(rng, size).items()
        }

    def draw(self, rng: np.random.Generator, size: int) -> Draws:
        """One number for each run, on which the runs' independence is tested."""
        rows = (one.reshape(size, -1) for one in self._arrays(rng, size).values())
        summed = (np.arctan(one) @ np.sqrt(np.arange(one.shape[1]) + 2.0) for one in rows)
        return sum(summed, np.zeros(size)), None

    def _arrays(self, rng: np.random.Generator, size: int) -> dict[str, Floats]:
        returned = self.returned(rng, size)
        runs = [returned] if self.batched else returned
        found = {}
        for name, axes in self.axes.items():
            values = [self._item(run, name) for run in runs]
            array = self.finite(values[0] if self.batched else values, f"numbers for {name}")
            shape = self.shapes.get(name, array.shape[1:])
            if array.shape != (size, *shape) or len(shape) != axes:
                raise self.fault(self._misshapen(name, array.shape, size))
            found[name] = self.in_range(array) if array.size else array
        return found

    def _item(self, run: Any, name: str) -> Any:
        if isinstance(run, Mapping) and name in run:
            return run[name]
        if isinstance(run, Mapping) or len(self.axes) > 1:
            wanted = ", ".join(f'"{one}": ...' for one in self.axes)
            raise self.fault(f"returned no {name}. It must return a dict: {{{wanted}}}.")
        return run

    def _misshapen(self, name: str, shape: tuple[int, ...], size: int) -> str:
        got = f"{shape} at size={size}" if self.batched else str(shape[1:])
        first = "an axis for the `size` runs, and then " * self.batched
        return (
            f"returned {name} with the shape {got}. It must have {first}{self.axes[name]} for its "
            "indices and, last, a vector's coordinates, each as long at every call."
        )


@dataclass(frozen=True)
class Column:
    """One member, or one coordinate, of what a joint sampler returned."""

    call: str
    name: str
    place: tuple[int, ...]
    max_weight: None = None

    def draw_given(self, known: Mapping[str, Floats], size: int) -> Floats:
        found: Floats = known[_key(self.call, self.name)][self.place]
        return found


@dataclass(frozen=True)
class IndexedFormula:
    """A family with a formula, as a sampler gets it: a function of arrays of indices."""

    letters: tuple[str, ...]
    formula: tree.Expr

    def __call__(self, *indices: Any) -> Floats:
        if len(indices) != len(self.letters):
            raise TypeError(
                f"the family takes [{', '.join(self.letters)}], and got {indices!r:.80}"
            )
        arrays = np.broadcast_arrays(*(np.asarray(one, dtype=np.float64) for one in indices))
        found = rough_values(self.formula, dict(zip(self.letters, arrays, strict=True)))
        return np.array(np.broadcast_to(found, arrays[0].shape))


def _key(call: str, name: str) -> str:
    return f"{name} of {call}"
