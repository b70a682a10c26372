"""Where a value lies in a plot, and which values get a tick."""

from __future__ import annotations

import math
from dataclasses import dataclass

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_ZERO_BAND = 0.13


@dataclass(frozen=True)
class Axis:
    """`low` and `high` are logarithms on a log axis. `start` and `stop` are positions.

    A log axis that `has_zero` keeps a band for it at its start, beyond a break.
    """

    low: float
    high: float
    log: bool
    start: float
    stop: float
    has_zero: bool = False

    @classmethod
    def covering(cls, values: list[float], log: bool, start: float, stop: float) -> Axis:
        values = [value for value in values if abs(value) < 1e290]
        scaled = [math.log10(value) for value in values if value > 0] if log else values
        low, high = min(scaled, default=0.0), max(scaled, default=1.0)
        is_flat = high - low <= 1e-9 * max(abs(low), abs(high), 1e-290)
        margin = (0.5 if log else abs(low) / 10 or 1) if is_flat else (high - low) * 0.07
        return cls(low - margin, high + margin, log, start, stop, len(scaled) < len(values))

    def place(self, value: float) -> float:
        if self.log and value <= 0:
            return self.at_share(_ZERO_BAND / 4)
        scaled = math.log10(value) if self.log else value
        share = min(max((scaled - self.low) / (self.high - self.low), 0.0), 1.0)
        return self.at_share(_ZERO_BAND + share * (1 - _ZERO_BAND) if self.has_zero else share)

    def at_share(self, share: float) -> float:
        return self.start + share * (self.stop - self.start)

    @property
    def gap(self) -> float:
        """The position of the break."""
        return self.at_share(_ZERO_BAND * 0.75)

    def ticks(self) -> dict[float, str]:
        return {value: _label(value) for value in [0.0] * self.has_zero + self._ticks()}

    def _ticks(self) -> list[float]:
        if self.log:
            decades = range(max(math.ceil(self.low), -307), min(math.floor(self.high), 307) + 1)
            if len(decades) >= 3:
                return [10.0**n for n in decades[:: math.ceil(len(decades) / 6)]]
            near = range(math.floor(self.low), math.ceil(self.high))
            marks = [step * 10.0**n for n in near for step in (1, 2, 5)]
            marks = [mark for mark in marks if self.low <= math.log10(mark) <= self.high]
            if len(marks) >= 2:
                return marks[:: math.ceil(len(marks) / 6)]
        low, high = (10**end if self.log else end for end in (self.low, self.high))
        decade = 10.0 ** math.floor(math.log10((high - low) / 6))
        step = next(size * decade for size in (1, 2, 5, 10, 20) if size * decade * 6 >= high - low)
        return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _label(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return f"{value:.10g}".replace("-", "−")
    digits, exponent = f"{value:.9e}".split("e")
    digits = digits.rstrip("0").rstrip(".").replace("-", "−")
    return ("" if digits == "1" else f"{digits}×") + "10" + str(int(exponent)).translate(_RAISED)
