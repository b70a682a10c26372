"""`--probe`: a claim with Python quantities, at points that its author did not list."""

from __future__ import annotations

import itertools
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

from verify.claims.claim import Claim
from verify.claims.evidence import Evidence, Measurement, Method, Outcome
from verify.claims.extent import counted
from verify.claims.faults import ClaimFault, Declined
from verify.claims.instances import Instance, as_text, describe, numbers_of
from verify.claims.result import Effort
from verify.limits import OutOfTime, alarm
from verify.pipeline import exact
from verify.pipeline.cases import has_python
from verify.pipeline.gathering import Gathering
from verify.pipeline.simulation import Simulator
from verify.pipeline.summaries import collect
from verify.refute.edges import edge_points
from verify.terms import tree

_POINTS = {Effort.QUICK: 6, Effort.STANDARD: 16, Effort.DEEP: 64}
_POINTS_PER_SIMULATED_POINT = 2
_TRIES_PER_POINT = 4
_DRAWS, _SHARE_OF_THE_AUTHORS_DRAWS = 2**12, 4
# The cost of the author's code at a new point is unknown, so only a clock can bound it.
_SHARE_OF_THE_TIME_LIMIT = 1 / 40
_SLOW_POINTS = 2

Target = tuple[int, str | None, tree.Relation]


def targets(claim: Claim) -> list[Target]:
    """Each part that calls Python, or else its routes that do."""
    statement = claim.statement
    if statement.is_general or statement.has_order:
        return []
    routes = list(zip(claim.wording.measured_by, statement.routes, strict=True))
    found: list[Target] = []
    for part, relation in enumerate(statement.relations):
        others = [(part, text, replace(relation, left=one)) for text, one in routes]
        found += [(part, None, relation)] if has_python(relation) else others
    return [one for one in found if has_python(one[2])]


def probe(run: Gathering, limit: float) -> list[Evidence]:
    """Spends `run`'s error budget once more, so the caller gives `run` half of the claim's."""
    is_settled = any(item.outcome in (Outcome.VIOLATED, Outcome.FAULT) for item in run.evidence)
    chosen = [] if is_settled or not run.instances else targets(run.claim)
    found = (_probed(run, target, len(chosen), limit) for target in chosen)
    return [evidence for evidence in found if evidence]


def _probed(run: Gathering, target: Target, among: int, limit: float) -> Evidence | None:
    (part, route, relation), settings, started = target, run.settings, time.monotonic()
    is_drawn = any(map(run.case(relation, {}).uses, ("sampler", "mechanism")))
    count = _POINTS[settings.effort] // (_POINTS_PER_SIMULATED_POINT if is_drawn else 1)
    draws = max(run.claim.draws // _SHARE_OF_THE_AUTHORS_DRAWS, 1) if run.claim.draws else _DRAWS
    simulator = Simulator(
        run.values, settings.seed, f"{run.claim.id} probe {part} {route}", settings.effort,
        settings.error_budget / (among * count), draws, run.map_chunks,
    )  # fmt: skip
    measured: list[Measurement] = []
    missed: dict[type, list[str]] = defaultdict(list)
    for point in itertools.islice(_in_time(_new_points(run, count), run.deadline - 1), count):
        seconds = min(limit * _SHARE_OF_THE_TIME_LIMIT, run.deadline - time.monotonic() - 1)
        if seconds <= 0 or len(missed[OutOfTime]) >= _SLOW_POINTS:
            break
        begun, case = time.monotonic(), run.case(relation, point)
        try:
            with alarm(seconds):
                case = case.unrolled()
                if is_drawn:
                    measured += simulator.measure([case], False, begun + seconds / 2)[0]
                else:
                    measured.append(exact.measure(case, run.values))
        except (ClaimFault, Declined, OutOfTime) as error:
            is_slow = time.monotonic() - begun >= seconds
            cause = f"It took over {seconds:.2g} s{case.where}." if is_slow else str(error)
            missed[OutOfTime if is_slow else type(error)].append(cause)
        if measured and measured[-1].outcome is Outcome.VIOLATED:
            break
    if failures := missed[ClaimFault]:
        run.warnings.append(
            f"`given` allows {counted(len(failures), 'probed point')} where the claim cannot be "
            f"evaluated. Narrow `given`, or mend the code. {failures[0]}"
        )
    causes = [cause for some in missed.values() for cause in some]
    if not measured and not causes:
        return None
    evidence = _summed_up(Method.SIMULATION if is_drawn else Method.EXACT, measured, causes)
    return replace(evidence, part=part, route=route, seconds=round(time.monotonic() - started, 3))


def _summed_up(method: Method, measured: list[Measurement], causes: list[str]) -> Evidence:
    evidence = collect(method, measured, causes, probed=True)
    if evidence.outcome is not Outcome.INCONCLUSIVE:
        return evidence
    held = sum(one.outcome is Outcome.HELD for one in measured)
    summary = (
        f"No violation at {counted(len(measured) + len(causes), 'probed point')}: it held at "
        f"{held}, was too close to decide at {len(measured) - held}, and was not measured at "
        f"{len(causes)}."
    )
    return replace(evidence, summary=" ".join([summary, *causes[:1]]))


def _in_time(points: Iterator[Instance], deadline: float) -> Iterator[Instance]:
    """Finding an edge of the domain can be slow, and must not outlast the claim's time limit."""
    with suppress(OutOfTime, StopIteration):
        while True:
            with alarm(deadline - time.monotonic()):
                point = next(points)
            yield point


def _new_points(run: Gathering, count: int) -> Iterator[Instance]:
    """A label stays as the author gave it, and so does a value that was set."""
    starts = [numbers_of(instance) for instance in run.instances]
    movable = sorted(set.intersection(*map(set, starts)) - set(run.pinned))
    rng = Random(f"{run.settings.seed} {run.claim.id}")
    points = edge_points(run.claim.statement.domain, starts, movable, rng)
    seen = {describe(as_text(instance)) for instance in run.instances}
    tries = itertools.islice(points, _TRIES_PER_POINT * count)
    for instance, point in zip(itertools.cycle(run.instances), tries):
        moved = {**instance, **point}
        if (text := describe(as_text(moved))) not in seen:
            seen.add(text)
            yield moved
