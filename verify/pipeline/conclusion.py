"""Checking one claim from start to end."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verify.claims.claim import Claim
from verify.claims.evidence import Evidence, Figure, Method, Outcome
from verify.claims.extent import counted, not_checked, scope, without_spent_advice
from verify.claims.faults import ClaimFault, Declined, brief_message, place_of
from verify.claims.instances import as_text
from verify.claims.links import with_links
from verify.claims.result import ClaimResult, Effort, Flag, Verdict
from verify.claims.settings import Settings
from verify.claims.verdict import doubted_route, judge
from verify.claims.wording import as_written
from verify.empirical.chunks import ChunkMap, in_process, stream
from verify.errors import InputError
from verify.language.variables import look_alikes, misreadings, ranges
from verify.limits import OutOfTime, alarm
from verify.pipeline.cases import instances_of, labels_of, pinned_values, validate
from verify.pipeline.gathering import Gathering
from verify.pipeline.profile import profile
from verify.pipeline.recalling import recalled
from verify.terms import tree

_DEFAULT_SECONDS = {Effort.QUICK: 120.0, Effort.STANDARD: 120.0, Effort.DEEP: 1800.0}

_NOT_REPEATED = "Its instances: at quick effort, a stored proof of an unchanged claim stands alone."
_FINITE = "Each mean, variance, divergence and information that is named is assumed to be finite."


def time_limit(claim: Claim, settings: Settings) -> float:
    return settings.timeout or claim.timeout or _DEFAULT_SECONDS[settings.effort]


def check_claim(
    claim: Claim, settings: Settings, map_chunks: ChunkMap = in_process, brief: bool = False
) -> ClaimResult:
    """Never raises for a fault of the claim's own. `brief` stops at the verdict."""
    if claim.unfilled:
        return _unfilled(claim)
    started, limit = time.monotonic(), time_limit(claim, settings)
    if (result := _by_stored_proofs_alone(claim, settings)) is not None:
        return replace(result, seconds=round(time.monotonic() - started, 3))
    pinned = pinned_values(claim, settings.pinned)
    named = claim.instances
    with suppress(InputError):  # Validation reports it.
        named = instances_of(claim, pinned)
    instances = named[: claim.quick] if settings.effort is Effort.QUICK else named
    # The author's instances and the probed points each get half of the error budget.
    shared = replace(settings, error_budget=settings.error_budget / (1 + settings.probe))
    run = Gathering(claim, shared, pinned, instances, started + limit, map_chunks, brief)
    try:
        with alarm(limit):
            validate(claim, settings.pinned)
            run.run()
    except InputError as error:
        run.evidence.append(Evidence(run.underway.method, Outcome.FAULT, str(error)))
    except OutOfTime:
        run.interrupt(out_of_time(limit, run.underway.method).summary)
    probes = []
    if settings.probe:
        from verify.pipeline.probing import probe

        probes = probe(run, limit)
    result = conclude(claim, run.evidence + probes, as_text(pinned), len(instances), len(named))
    if not brief and result.verdict is not Verdict.ERROR:
        result = _examined(result, run)
    return replace(
        result,
        warnings=[*result.warnings, *run.warnings],
        error_budget=settings.error_budget,
        seconds=round(time.monotonic() - started, 3),
    )


def _by_stored_proofs_alone(claim: Claim, settings: Settings) -> ClaimResult | None:
    """Quick effort does not repeat the checks beside a proof of a claim that is as it was."""
    stored, parts = settings.stored, range(len(claim.statement.parts))
    if not (stored and settings.proofs_alone and stored.proofs.keys() >= set(parts)):
        return None
    proofs = []
    with suppress(OutOfTime), alarm(time_limit(claim, settings) / 2):
        found = (recalled(claim, part, stored) for part in parts)
        proofs = [one for one in found if one and one.outcome is Outcome.PROOF]
    if len(proofs) < len(parts):
        return None
    result = conclude(claim, proofs, {}, 0)
    skipped = [_NOT_REPEATED] * bool(claim.instances)
    return replace(
        result, not_checked=[*result.not_checked, *skipped], error_budget=settings.error_budget
    )


def _unfilled(claim: Claim) -> ClaimResult:
    """Without the author's hypotheses, a counterexample would say nothing about the paper."""
    guesses = "; ".join(claim.unfilled)
    reason = f"Unfilled, so not checked. In `given`, put the paper's hypotheses for: {guesses}"
    evidence = [Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, reason)]
    return ClaimResult(
        claim.id, Verdict.UNDECIDED, None, evidence, "unfilled", reason, claim.wording,
        claim.notes, claim.paper, typed=claim.typed, unfilled=list(claim.unfilled),
    )  # fmt: skip


def out_of_time(limit: float, method: Method, part: int = 0) -> Evidence:
    summary = f"The time limit of {limit:g} s passed. Raise --timeout, or narrow the statement."
    return Evidence(method, Outcome.INCONCLUSIVE, summary, part)


def conclude(
    claim: Claim, evidence: list[Evidence], pinned: dict[str, str], instances: int, named: int = 0
) -> ClaimResult:
    """`instances` were tried, of the `named` that the author gave."""
    evidence = without_spent_advice(claim, evidence)
    judgement = judge(evidence, len(claim.statement.parts), bool(pinned))
    extent = f"{instances:,} of " * (instances < named) + counted(max(instances, named), "instance")
    gaps = not_checked(claim, judgement, evidence)
    if instances < named and judgement.verdict is not Verdict.PROVED:
        gaps.append(f"The other instances: quick effort stops at {extent}.")
    where = scope(judgement, evidence, pinned, extent if instances else "")
    variables, labels = ranges(claim.statement), labels_of(claim)
    for name in claim.variables:
        if name in labels:
            variables[name] = "a label"
    warnings = [*look_alikes(claim.statement), *misreadings(claim.statement)]
    # A proof or a witness stands whatever a route says, but its author should know.
    if (doubt := doubted_route(evidence)) and doubt != judgement.reason:
        warnings.append(doubt)
    reason = judgement.reason
    if claim.wording.cited and judgement.verdict is Verdict.UNDECIDED:
        where, reason = "cited, and not refuted", f"Taken on trust from {claim.wording.cited}."
    result = ClaimResult(
        claim.id, judgement.verdict, judgement.witness, evidence,
        where, reason, claim.wording,
        claim.notes, claim.paper, variables, pinned,
        not_checked=gaps,
        trusts=sorted({name for item in evidence for name in item.trusts}),
        warnings=warnings,
        convention=_FINITE * claim.statement.assumes_finite,
        follows_from=list(judgement.follows_from),
    )  # fmt: skip
    return with_links(result, len(claim.statement.parts))


def _examined(result: ClaimResult, run: Gathering) -> ClaimResult:
    """Add what shows the strength of the check. None of it can change the verdict."""
    from verify.pipeline.tightening import refuted_in_general, slack, smallest_refuted

    try:
        with alarm(run.deadline - time.monotonic()):
            relations = run.claim.statement.relations
            stands = bool(result or result.follows_from) and result.verdict is not Verdict.REFUTED
            if stands and run.claim.statement.is_general:
                tightening = refuted_in_general(run, as_written(result.wording).parts)
                gap = slack(result.evidence, run.claim.statement.parts)
                result = replace(result, slack=gap, tightening=tightening)
            elif stands and not any(type(one.left) is tree.Reach for one in relations):
                tightening = None
                with suppress(Declined, ClaimFault):
                    tightening = smallest_refuted(run, as_written(result.wording).relations)
                can_move = any(relation.operator != "!=" for relation in relations)
                flags: list[Flag] = ["vacuous"] if _is_vacuous(result.evidence) else []
                flags += ["unfalsifiable"] if tightening is None and can_move else []
                gap = slack(result.evidence, relations)
                result = replace(result, slack=gap, tightening=tightening, flags=flags)
            result = replace(result, figures=_profiles(result, run))
            for function in run.claim.figures:
                result = replace(result, figures=[*result.figures, *_drawn(function, run)])
    except OutOfTime:
        run.warnings.append("The time limit passed before the tightening and figures were done.")
    except Exception as error:  # A bug in the extras must not cost the verdict.
        run.warnings.append(
            f"The tightening or a figure failed inside verify, a bug: {brief_message(error)}"
        )
    return result


def _profiles(result: ClaimResult, run: Gathering) -> list[Figure]:
    figures, problems = [], run.claim.statement.problems
    for part, problem in enumerate(problems):
        own = [item for item in result.evidence if item.part == part]
        witnesses = [item.witness.point for item in own if item.witness]
        points = witnesses or [one.at for item in own for one in item.measurements]
        if points and tree.is_elementary(problem.relation):
            link = part + 1 if len(problems) > 1 else None
            figures.append(profile(problem, points[0], bool(witnesses), link))
    return [figure for figure in figures if figure]


def _is_vacuous(evidence: list[Evidence]) -> bool:
    """Whether, at every instance tried, any value of the stated quantity would have passed."""
    measured = [one for item in evidence if item.route is None for one in item.measurements]
    return bool(measured) and all(one.vacuous for one in measured)


def _drawn(function: Callable[..., Figure], run: Gathering) -> list[Figure]:
    from verify.pipeline.privacy import call_with
    from verify.pipeline.values import instance_as_floats

    rng = stream(run.settings.seed, run.claim.id, "figure", run.claim.figures.index(function))
    instance = instance_as_floats(run.instances[0] if run.instances else run.pinned)
    try:
        figure = call_with(function, {**instance, "rng": rng, "effort": str(run.settings.effort)})
        return [_plain(figure)]
    except ClaimFault as fault:
        run.warnings.append(f"A figure is left out. {fault}")
    except (TypeError, ValueError, AttributeError, OverflowError):
        run.warnings.append(
            f"A figure is left out. The function at {place_of(function)} must return a Figure "
            "whose series have equally many numbers in x, y, lower and upper."
        )
    return []


def _plain(figure: Figure) -> Figure:
    """With plain floats and strings, and without the points that are not finite."""
    cleaned = []
    for series in figure.series:
        if series.style not in ("line", "dashed", "points", "bars"):
            raise ValueError(series.style)
        names = [name for name in ("x", "y", "lower", "upper") if getattr(series, name) is not None]
        rows = zip(*(map(float, getattr(series, name)) for name in names), strict=True)
        finite = [row for row in rows if all(map(math.isfinite, row))]
        columns: dict[str, Any] = {
            name: [row[index] for row in finite] for index, name in enumerate(names)
        }
        cleaned.append(replace(series, label=str(series.label), **columns))
    texts = map(str, (figure.title, figure.x_label, figure.y_label))
    caption = " ".join(str(figure.caption).split())
    return Figure(*texts, cleaned, caption, bool(figure.log_x), bool(figure.log_y))  # type: ignore[arg-type,call-arg]
