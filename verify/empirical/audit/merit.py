"""A cautious forecast of the limit that an event will reach on the final draws.

This only steers the search. The approximations here cannot make a reported limit wrong.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from verify.empirical.audit.table import Floats


@dataclass(frozen=True)
class Goal:
    """The final test: its number of draws, its error, and the claim's delta."""

    draws: int
    alpha: float
    delta: float

    def forecast(
        self, hits: Floats, rival_hits: Floats, draws: float, caution: float | Floats
    ) -> Floats:
        """The log ratio, less `caution` standard errors, less what the final test will deduct."""
        p, q = (hits + 0.5) / (draws + 1), (rival_hits + 0.5) / (draws + 1)
        excess = np.maximum(p - self.delta, 1e-9 * p)
        leverage = p / excess
        doubt = _deduction(
            caution * leverage * np.sqrt((1 - p) / (hits + 0.5)),
            caution * np.sqrt((1 - q) / (rival_hits + 0.5)),
        )
        share = np.clip(1 / (1 + np.sqrt(p / q)), 0.02, 0.5)
        z = max(-NormalDist().inv_cdf(self.alpha), 0.5)
        final = _deduction(
            z * leverage / np.sqrt(p * share * self.draws),
            z / np.sqrt(q * (1 - share) * self.draws),
        )
        return np.asarray(np.log(excess / q) - doubt - final)

    def forecast_if_exclusive(self, hits: Floats, draws: float) -> Floats:
        """The limit for an event that the other input never produces."""
        expected = np.maximum(hits / draws - self.delta, 1e-300) * self.draws
        surprise = math.log(1 / self.alpha)
        return np.asarray(np.log(expected / surprise) - 2 * np.sqrt(surprise / expected))


def caution_for(log_choices: float) -> float:
    """How many standard errors the best of that many choices gains by luck."""
    return math.sqrt(2 * (log_choices + 1.5))


def _deduction(fall: Floats, rise: Floats) -> Floats:
    """The loss in a log ratio when its counts err by these shares, on the square-root scale."""
    lost = np.where(fall < 1.8, -2 * np.log1p(-np.minimum(fall, 1.8) / 2), 2.8 + fall)
    return np.asarray(np.hypot(lost, 2 * np.log1p(rise / 2)))
