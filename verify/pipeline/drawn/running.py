"""The evidence that a general claim's drawn instances, and its routes, give."""

from __future__ import annotations

import textwrap
import time
from dataclasses import dataclass, field, replace

from verify.claims.claim import Claim
from verify.claims.evidence import Evidence, Measurement, Method, Outcome
from verify.claims.extent import counted
from verify.claims.faults import Declined
from verify.claims.instances import Instance
from verify.claims.result import Effort
from verify.pipeline.drawn.trial import Trial
from verify.pipeline.simulation import QUICK_CROSS_CHECKS, Simulator
from verify.pipeline.summaries import collect
from verify.pipeline.supply import is_drawn
from verify.pipeline.values import Values

_LONGEST_HYPOTHESIS = 100


@dataclass
class Trials:
    """Each instance's hypotheses are checked once, for all parts and routes."""

    claim: Claim
    values: Values
    warnings: list[str]
    _trials: dict[int, Trial] = field(default_factory=dict)

    def evidence(
        self,
        key: tuple[int, str | None],
        instances: list[Instance],
        simulator: Simulator,
        cross_check: bool,
        deadline: float,
        measurements: list[Measurement],
    ) -> Evidence | None:
        """`measurements` grows as the work goes on. None if it is left to the routes."""
        declined = []
        if cross_check and simulator.effort is Effort.QUICK:
            instances = instances[:QUICK_CROSS_CHECKS]
        for index, instance in enumerate(instances):
            now = time.monotonic()
            share = now + (deadline - now) / (len(instances) - index)
            try:
                if key not in (trial := self._trial(instance, simulator.seed)).plans:
                    continue
                found, cut_short = trial.measure(key, simulator, cross_check, share)
            except Declined as reason:
                declined.append(str(reason))
                continue
            measurements += found
            if cut_short:
                self.warnings.append(
                    "The time limit ended a simulation, so another run may use more or fewer "
                    "draws. Set `draws`, or raise --timeout."
                )
        if not (measurements or declined):
            return None
        is_exact = not declined and not any(one.estimates for one in measurements)
        evidence = collect(
            Method.EXACT if is_exact else Method.SIMULATION, measurements, declined, False
        )
        if declined and cross_check:
            self.warnings.append(f"An instance was not simulated. {declined[0]}")
        elif cross_check and any(one.outcome is Outcome.INCONCLUSIVE for one in measurements):
            self.warnings.append(f"Beside its proof: {evidence.summary}")
        draws = min((one.tested_on for one in self._trials.values() if one.tested_on), default=0)
        return replace(
            evidence,
            summary=evidence.summary + _on_ranges(evidence) + _on_hypotheses(evidence, draws),
        )

    def _trial(self, instance: Instance, seed: int) -> Trial:
        if id(instance) not in self._trials:
            drawn = is_drawn(self.claim, instance)
            self._trials[id(instance)] = Trial(self.claim, instance, self.values, drawn, seed)
        return self._trials[id(instance)]


def _briefly(hypothesis: str) -> str:
    """The measurement has it in full."""
    return textwrap.shorten(hypothesis, _LONGEST_HYPOTHESIS, placeholder=" ...")


def _on_ranges(evidence: Evidence) -> str:
    count = sum(one.vacuous for one in evidence.measurements if one.estimates)
    return f" In {counted(count, 'comparison')}, any value would have passed." * bool(count)


def _on_hypotheses(evidence: Evidence, draws: int) -> str:
    measured = evidence.measurements
    if not measured or any(one.outcome is Outcome.VIOLATED for one in measured):
        return ""
    untested = dict.fromkeys(text for one in measured for text in one.untested)
    passed = f"hypotheses passed their tests, on at least {draws:,} draws."
    is_tested = any(one.tested for one in measured)
    if untested:
        others = f" The other {passed}" * is_tested
        return f" Not checked there: {'; '.join(map(_briefly, untested))}.{others}"
    return f" The {passed}" if is_tested else " The hypotheses hold there exactly."
