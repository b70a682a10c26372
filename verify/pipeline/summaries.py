"""From measurements at instances to one piece of evidence, with its sentence."""

from __future__ import annotations

from verify.claims.bounds import disjoint, shown_apart
from verify.claims.evidence import Evidence, Measurement, Method, Outcome, Witness
from verify.claims.extent import counted
from verify.claims.instances import describe
from verify.claims.verdict import is_asymptotic
from verify.empirical.confidence import is_heavy_tailed
from verify.pipeline.privacy import assess_ceiling


def collect(
    method: Method, measurements: list[Measurement], declined: list[str], probed: bool
) -> Evidence:
    """`declined` gives the reason for each instance that this method could not measure."""
    by_outcome = {
        outcome: [one for one in measurements if one.outcome is outcome] for outcome in Outcome
    }
    witness = None
    first = min(by_outcome[Outcome.VIOLATED], key=lambda one: bool(one.doubts), default=None)
    if first and first.doubts:
        outcome, summary = Outcome.INCONCLUSIVE, _unconfirmed(first)
    elif first:
        witness = Witness(first.at, first.left, first.right)
        outcome, summary = Outcome.VIOLATED, _violated(first)
    elif by_outcome[Outcome.INCONCLUSIVE]:
        outcome, summary = Outcome.INCONCLUSIVE, _open(by_outcome[Outcome.INCONCLUSIVE][0])
    elif declined:
        outcome, summary = Outcome.INCONCLUSIVE, declined[0]
    elif by_outcome[Outcome.CONSISTENT]:
        outcome, summary = Outcome.CONSISTENT, _consistent(measurements, probed)
    else:
        outcome, summary = Outcome.HELD, _held(measurements, probed)
    return Evidence(
        method, outcome, summary, probed=probed, witness=witness, measurements=measurements
    )


def _draws(measurement: Measurement) -> int:
    return max((estimate.draws for estimate in measurement.estimates), default=0)


def _is_audit(measurement: Measurement) -> bool:
    return any(estimate.kind == "privacy-loss" for estimate in measurement.estimates)


def _sides(measurement: Measurement) -> str:
    left, right = shown_apart(measurement.left, measurement.right)
    verbs = ["lies in" if side.startswith("[") else "is" for side in (left, right)]
    where = f"At {describe(measurement.at)} the" if measurement.at else "The"
    draws = f", on {_draws(measurement):,} draws" if measurement.estimates else ""
    return f"{where} left side {verbs[0]} {left} and the right side {verbs[1]} {right}{draws}."


def _violated(measurement: Measurement) -> str:
    events = [one.description for one in measurement.estimates if one.kind == "privacy-loss"]
    events += [
        f"The left side is {one.term} {one.description}."
        for one in measurement.estimates
        if one.description.startswith("on the event")
    ]
    look_equal = len(set(shown_apart(measurement.left, measurement.right))) == 1
    hidden = ["They differ in later digits."] * (look_equal and not measurement.tight)
    return " ".join([_sides(measurement), *hidden, *events])


def _unconfirmed(measurement: Measurement) -> str:
    return (
        f"The statement fails at an instance. {_sides(measurement)} That is a counterexample only "
        f"if the instance meets what was not established: {'; '.join(measurement.doubts)}."
    )


def _open(measurement: Measurement) -> str:
    sides = _sides(measurement)
    if not measurement.estimates:
        return f"The enclosures cannot tell the two sides apart. {sides}"
    if _is_audit(measurement):
        if (assessed := assess_ceiling(measurement)) and assessed.outcome is Outcome.INCONCLUSIVE:
            return f"{assessed.summary} {sides}"
        return f"An audit bounds a privacy loss only from below. {sides}"
    if any(is_heavy_tailed(one.draws, one.statistics) for one in measurement.estimates):
        return (
            f"One draw dominates the rest, so their mean cannot be trusted. {sides} "
            "Give the sampler a range with `within`, or bound the quantity with min and max."
        )
    if unclear := max(one.statistics.get("unclear", 0) for one in measurement.estimates):
        return (
            f"{counted(int(unclear), 'draw')} lay within rounding of the event's edge, and counted "
            f"both ways. {sides} Return a whole count, and do the arithmetic in the statement."
        )
    if is_asymptotic(measurement):
        crosses = disjoint(measurement.left, measurement.right) and not measurement.tight
        lead = "The draws point against the claim" if crosses else "The draws do not decide"
        return (
            f"{lead}, and their interval is only asymptotic, so it cannot refute. {sides} "
            "Give the sampler a range with `within`, or bound the quantity with min and max."
        )
    seen = f" Only a violation above {measurement.resolution} would have been seen."
    return (
        f"The simulation is too weak to decide. {sides}{seen * bool(measurement.resolution)} "
        "Try --effort deep, more `draws`, an importance sampler or an exact quantity."
    )


def _extent(measurements: list[Measurement], probed: bool) -> str:
    is_histogram = any(one.is_bin for one in measurements)
    noun = "bin" if is_histogram else "probed point" if probed else "instance"
    where = f"{'in' if is_histogram else 'at'} {counted(len(measurements), noun)}"
    draws = sorted(filter(None, map(_draws, measurements))) or [0]
    many = f"{draws[0]:,}" + (f" to {draws[-1]:,}" if draws[-1] > draws[0] else "")
    return f"{where}, on {many} draws" if draws[-1] else where


def _limits(measurements: list[Measurement]) -> str:
    sentences = ""
    if unseen := [float(one.resolution) for one in measurements if one.tight and one.resolution]:
        sentences += f" A violation below {max(unseen):.2g} could have been missed."
    return sentences + " The intervals are asymptotic." * any(map(is_asymptotic, measurements))


def _consistent(measurements: list[Measurement], probed: bool) -> str:
    return f"Consistent with the claim {_extent(measurements, probed)}.{_limits(measurements)}"


def _held(measurements: list[Measurement], probed: bool) -> str:
    where = _extent(measurements, probed)
    if any(map(_is_audit, measurements)):
        assessed = assess_ceiling(measurements[0])
        first = " Of the first:" * (len(measurements) > 1)
        limits = f"{first} {assessed.could_have_seen}" if assessed else ""
        return f"An audit found no violation {where}. That is no proof of privacy.{limits}"
    if any(one.estimates for one in measurements):
        return f"Held within the statistical error {where}.{_limits(measurements)}"
    agreeing = sum(one.resolution is not None for one in measurements)
    ties = f" At {agreeing} of them the two sides agree as far as they were enclosed."
    return f"Held {where}, by exact values or rigorous enclosures.{ties * bool(agreeing)}"
