"""The one rule that turns evidence into a verdict."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from verify.claims.bounds import disjoint, shown_apart
from verify.claims.evidence import Evidence, Measurement, Method, Outcome
from verify.claims.instances import describe
from verify.claims.result import Verdict

_GRAVEST_FIRST = (
    Verdict.ERROR, Verdict.REFUTED, Verdict.UNDECIDED, Verdict.SUPPORTED, Verdict.PROVED,
)  # fmt: skip


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    witness: dict[str, str] | None = None
    assumes: tuple[str, ...] = ()
    follows_from: tuple[str, ...] = ()


def judge(
    evidence: Sequence[Evidence],
    parts: int = 1,
    pinned: bool = False,
    granted: Mapping[str, Sequence[str]] | None = None,
) -> Judgement:
    """The gravest verdict among the statement's parts.

    With `pinned` values the engines saw only a slice of the domain, so a proof only supports.
    A proof counts only if each of its lemmas is `granted`, which gives the citations behind it.
    """
    judgements = [
        _with_lemmas([item for item in evidence if item.part == part], granted or {})
        for part in range(parts)
    ]
    gravest = min(judgements, key=lambda judgement: _GRAVEST_FIRST.index(judgement.verdict))
    assumes = tuple(sorted({name for one in judgements for name in one.assumes}))
    follows_from = tuple(sorted({name for one in judgements for name in one.follows_from}))
    gravest = replace(gravest, assumes=assumes, follows_from=follows_from)
    if gravest.verdict is not Verdict.PROVED:
        return gravest
    assuming = f", assuming {', '.join(assumes)}" * bool(assumes)
    if pinned:
        reason = f"Proved with the values that were set, and no others{assuming}."
        return replace(gravest, verdict=Verdict.SUPPORTED, reason=reason)
    return replace(gravest, reason=f"Proved{assuming}. " * bool(assumes) + gravest.reason)


def is_asymptotic(measurement: Measurement) -> bool:
    return any(estimate.kind == "asymptotic-mean" for estimate in measurement.estimates)


def deciding_routes(evidence: Sequence[Evidence], verdict: Verdict) -> list[str]:
    """The entries of `measured_by` without which a refutation or a support would fall."""
    outcome = {Verdict.REFUTED: Outcome.VIOLATED, Verdict.SUPPORTED: Outcome.HELD}.get(verdict)
    direct = [item for item in evidence if item.route is None and not item.lemmas]
    if outcome is None or _judge_part(direct).verdict in (verdict, Verdict.PROVED):
        return []
    decisive = [
        item.route
        for item in evidence
        if item.route and outcome in (item.outcome, *(one.outcome for one in item.measurements))
    ]
    return list(dict.fromkeys(decisive))


def _with_lemmas(evidence: list[Evidence], granted: Mapping[str, Sequence[str]]) -> Judgement:
    alone = _judge_part([item for item in evidence if not item.lemmas])
    used = sorted({name for item in evidence for name in item.lemmas})
    if not used or alone.verdict is Verdict.PROVED:
        return alone
    missing = tuple(name for name in used if name not in granted)
    assumes = tuple(sorted({cited for name in used for cited in granted.get(name, ())}))
    if alone.verdict is Verdict.REFUTED and (missing or assumes):
        doubted = " or ".join([*missing, *assumes])
        reason = f"{alone.reason} Yet it follows from its hints, so {doubted} is false too."
        return replace(alone, reason=reason, assumes=assumes, follows_from=missing)
    if not missing:
        return replace(_judge_part(evidence), assumes=assumes)
    verb = "is" if len(missing) == 1 else "are"
    follows = f"It follows from {', '.join(missing)}, which {verb} not proved."
    reason = follows if alone.verdict is Verdict.UNDECIDED else f"{alone.reason} {follows}"
    return replace(alone, reason=reason, assumes=assumes, follows_from=missing)


def _judge_part(evidence: list[Evidence]) -> Judgement:
    found: dict[Outcome, list[Evidence]] = defaultdict(list)
    for item in sorted(evidence, key=lambda item: item.method is Method.SIMULATION):
        found[item.outcome].append(item)
    proofs, violations = found[Outcome.PROOF], found[Outcome.VIOLATED]
    if found[Outcome.FAULT]:
        return Judgement(Verdict.ERROR, found[Outcome.FAULT][0].summary)
    # The statement failed at an instance that is not shown to meet the hypotheses.
    failures = [
        item
        for item in found[Outcome.INCONCLUSIVE]
        if any(one.outcome is Outcome.VIOLATED for one in item.measurements)
    ]
    if proofs and (violations or failures):
        both = f"{proofs[0].summary} But: {(violations or failures)[0].summary}"
        return Judgement(Verdict.ERROR, f"Two methods contradict each other. {both}")
    if disagreement := _disagreement(evidence):
        return Judgement(Verdict.ERROR, f"Two methods contradict each other. {disagreement}")
    if violations:
        witness = violations[0].witness
        return Judgement(Verdict.REFUTED, violations[0].summary, witness.point if witness else None)
    if proofs:
        return Judgement(Verdict.PROVED, proofs[0].summary)
    if failures:
        return Judgement(Verdict.UNDECIDED, failures[0].summary)
    if doubt := doubted_route(evidence):
        return Judgement(Verdict.UNDECIDED, doubt)
    if held := [item for item in found[Outcome.HELD] if not item.probed]:
        return Judgement(Verdict.SUPPORTED, held[0].summary)
    if _held_between_them([item for item in evidence if not item.probed]):
        return Judgement(Verdict.SUPPORTED, "Held at every instance, by one method or another.")
    # What fell short at the author's own instances matters most.
    open_ends = sorted(
        found[Outcome.INCONCLUSIVE], key=lambda item: item.probed or not item.measurements
    )
    summaries = [item.summary for item in (open_ends or found[Outcome.CONSISTENT])[:2]]
    is_repeated = len(summaries) == 2 and summaries[1] in summaries[0]
    reason = " ".join(summaries[:1] if is_repeated else summaries)
    return Judgement(Verdict.UNDECIDED, reason or "No method applied. Name instances with `at`.")


def _held_between_them(evidence: list[Evidence]) -> bool:
    measured = [one for item in evidence for one in item.measurements]
    named = [*(one.at for one in measured), *(at for item in evidence for at in item.skipped)]
    held = {frozenset(one.at.items()) for one in measured if one.outcome is Outcome.HELD}
    return bool(named) and all(frozenset(at.items()) in held for at in named)


def _by_instance(evidence: Sequence[Evidence]) -> dict[str, list[tuple[Evidence, Measurement]]]:
    groups: dict[str, list[tuple[Evidence, Measurement]]] = defaultdict(list)
    for item in evidence:
        for measurement in item.measurements:
            groups[describe(measurement.at)].append((item, measurement))
    return groups


def _disagreement(evidence: list[Evidence]) -> str | None:
    for point, group in _by_instance(evidence).items():
        trusted = [(item, one) for item, one in group if not is_asymptotic(one)]
        for (first, one), (second, other) in itertools.combinations(trusted, 2):
            for side, mine, theirs in (
                ("left", one.left, other.left),
                ("right", one.right, other.right),
            ):
                if disjoint(mine, theirs):
                    values = shown_apart(mine, theirs)
                    return (
                        f"The {side} side{f' at {point}' if point else ''} is {values[0]} by "
                        f"{_route(first)} and {values[1]} by {_route(second)}."
                    )
    return None


def doubted_route(evidence: Sequence[Evidence]) -> str | None:
    """Two routes to the left side that disagree, by draws too weak to make that an error."""
    for point, group in _by_instance(evidence).items():
        for (first, one), (second, other) in itertools.combinations(group, 2):
            if first.route == second.route or first.part != second.part:
                continue
            mine, theirs = one.seen or one.left, other.seen or other.left
            if (is_asymptotic(one) or is_asymptotic(other)) and disjoint(mine, theirs):
                values = shown_apart(mine, theirs)
                return (
                    f"Two methods disagree. The left side{f' at {point}' if point else ''} is "
                    f"{values[0]} by {_route(first)} and {values[1]} by {_route(second)}. Mend "
                    "`measured_by`, or give the sampler a range with `within` to settle it."
                )
    return None


def _route(evidence: Evidence) -> str:
    method = "simulation" if evidence.method is Method.SIMULATION else "exact computation"
    return f"{method} of {evidence.route}" if evidence.route else method
