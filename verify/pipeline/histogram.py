"""Simulating a density: the share of draws in each bin, against the claimed density's integral."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from verify.claims.bounds import ends
from verify.claims.evidence import Figure, Measurement, Series
from verify.claims.faults import Declined
from verify.claims.instances import describe
from verify.intervals.decimals import to_fraction
from verify.intervals.enclosure import DomainError, enclose
from verify.intervals.interval import Interval
from verify.kernel.points import holds
from verify.language.printing import number_text, to_text
from verify.pipeline.cases import Case
from verify.pipeline.experiments import Design
from verify.pipeline.simulation import Simulator
from verify.terms import tree
from verify.terms.sequent import Domain

_Bin = tuple[Fraction, Fraction]

_BINS = 24
_PILOT_DRAWS = 1024
_CURVE_POINTS = 97
_HALVINGS = 8
# How many widths from zero a bin may lie, and its ends still be far apart as floats.
_FARTHEST = 10**9


def density_variable(case: Case) -> str | None:
    """The z of `density(expr, z) ~ formula`, if the relation has that form."""
    relation = tree.quantity_side(case.relation)
    left = relation.left
    if not (isinstance(left, tree.Density) and isinstance(left.point, tree.Name)):
        return None
    others = tree.free_names(replace(left, point=tree.number(0)))
    is_plain = tree.is_elementary(relation.right) and relation.operator != "!="
    return left.point.name if is_plain and left.point.name not in others else None


def bin_case(case: Case, low: Fraction, high: Fraction) -> Case:
    """The claim averaged over one bin, which follows from it when the bin is in its domain."""
    relation, variable = tree.quantity_side(case.relation), density_variable(case)
    assert isinstance(relation.left, tree.Density) and variable is not None
    start, stop, width = tree.Number(low), tree.Number(high), tree.Number(high - low)
    drawn = relation.left.operand
    inside = (tree.Relation("<", start, drawn), tree.Relation("<=", drawn, stop))
    averaged = tree.Relation(
        relation.operator,
        tree.Binary(
            "/", tree.Probability(tree.Connective("and", inside), relation.left.draws), width
        ),
        tree.Binary(
            "/", tree.Accumulation("integral", relation.right, variable, start, stop), width
        ),
    )
    label = f"{number_text(low)} to {number_text(high)}"
    return replace(case, relation=averaged, instance={**case.instance, variable: label})


def bin_cases(
    case: Case, domain: Domain, simulator: Simulator, named: Sequence[Case]
) -> tuple[list[Case], list[str]]:
    """Bins chosen from a pilot sample, and judged later on fresh draws.

    There is one at the point of each `named` case, or else a sentence that says why not.
    """
    import numpy as np

    from verify.empirical.arrays import values_of

    density = tree.quantity_side(case.relation).left
    assert isinstance(density, tree.Density)
    design = Design(case, simulator.values)
    operand = design.named(density.operand, density.draws)
    pilot = design.experiment([], simulator.seed, f"{simulator.key} pilot")
    draws = values_of(operand, pilot.draw(_PILOT_DRAWS)[0], _PILOT_DRAWS)
    low, high = map(float, np.quantile(draws, [0.01, 0.99]))
    bins: list[_Bin] = []
    declined = []
    if high > low:
        decade = Fraction(10) ** math.floor(math.log10((high - low) / _BINS))
        width = next(step * decade for step in (1, 2, 5, 10) if step * decade * _BINS >= high - low)
        steps = range(math.floor(low / width), math.ceil(high / width) + 1)
        edges = pairwise(step * width for step in steps)
        bins = [one for one in edges if covers(domain, case, *one)]
        for instance in named:
            if found := _bins_at(instance, domain, width):
                bins += found
            else:
                declined.append(f"No bin of the histogram fits inside `given`{instance.where}.")
    if not bins:
        raise Declined(f"No bin of the draws of {to_text(density.operand)} lies inside `given`.")
    return [bin_case(case, *one) for one in sorted(set(bins))], declined


def _bins_at(case: Case, domain: Domain, width: Fraction) -> list[_Bin]:
    """The widest that hold the case's point and lie in the domain: two, if it is on an edge."""
    enclosure = case.enclose(tree.Name(density_variable(case) or ""), {})
    point = enclosure.value if enclosure.value is not None else to_fraction(enclosure.lo)
    if point is None or abs(point) > _FARTHEST * width:
        return []
    for size in (width / 2**halving for halving in range(_HALVINGS)):
        starts = {math.floor(point / size) * size, (math.ceil(point / size) - 1) * size}
        # A hypothesis may end at the point, between the edges of every bin.
        for tried in (starts, {point - size, point} if enclosure.value is not None else ()):
            if found := [(at, at + size) for at in tried if covers(domain, case, at, at + size)]:
                return found
    return []


def covers(domain: Domain, case: Case, low: Fraction, high: Fraction) -> bool:
    variable = density_variable(case)
    assert variable is not None
    others = replace(case, instance={**case.instance, variable: ""})
    try:
        return variable not in domain.integers and all(
            _holds_throughout(others.closed(one), variable, low, high)
            for one in domain.conditions
            if variable in tree.free_names(one)
        )
    except DomainError:
        return False


def _holds_throughout(
    condition: tree.Relation, variable: str, low: Fraction, high: Fraction
) -> bool:
    # The ends of a bin have no weight, so a strict hypothesis may fail there.
    closure: dict[tree.Comparison, tree.Comparison] = {"<": "<=", ">": ">="}
    closed = replace(condition, operator=closure.get(condition.operator, condition.operator))
    sides = (closed.left, closed.right)
    if (
        closed.operator != "!="
        and tree.Name(variable) in sides
        and any(map(tree.is_constant, sides))
    ):
        # Exactly, since no enclosure shows that a bin which ends at 0.3 meets z <= 0.3.
        edges = ({variable: tree.Number(edge)} for edge in (low, high))
        return all(holds(tree.substitute(closed, edge)) for edge in edges)
    box = {variable: Interval.between(low, high)}
    left, right = (enclose(side, box, 128) for side in sides)
    is_met = left.compare(closed.operator, right) is True
    return is_met and not _is_flat(condition, variable, low, high)


def _is_flat(condition: tree.Relation, variable: str, low: Fraction, high: Fraction) -> bool:
    """Whether a strict hypothesis fails anywhere but within a hair of the bin's ends."""
    hair = (high - low) / 2**80
    box = {variable: Interval.between(low + hair, high - hair)}
    left, right = (enclose(side, box, 256) for side in (condition.left, condition.right))
    return left.compare(condition.operator, right) is not True


def bin_ends(label: str) -> tuple[Fraction, Fraction]:
    low, high = label.split(" to ")
    return Fraction(low), Fraction(high)


def figure(case: Case, measurements: list[Measurement]) -> Figure:
    relation, variable = tree.quantity_side(case.relation), density_variable(case)
    assert isinstance(relation.left, tree.Density) and variable is not None
    bins = [bin_ends(one.at[variable]) for one in measurements]
    heights = [
        one.estimates[0].statistics.get("hits", 0) / one.estimates[0].draws / float(high - low)
        + one.estimates[0].statistics.get("mean", 0) / float(high - low)
        for one, (low, high) in zip(measurements, bins, strict=True)
    ]
    lower, upper = ([float(ends(one.left)[end]) for one in measurements] for end in (0, 1))
    start, span = bins[0][0], bins[-1][1] - bins[0][0]
    curve = {}
    for step in range(_CURVE_POINTS):
        point = start + span * step / (_CURVE_POINTS - 1)
        moved = replace(case, instance={**case.instance, variable: tree.Number(point)})
        try:
            curve[float(point)] = float(enclose(moved.closed(relation.right), {}, 64).lo)
        except DomainError:
            continue
    others = describe({name: value for name, value in case.at.items() if name != variable})
    centres = [float(low + high) / 2 for low, high in bins]
    return Figure(
        f"Density of {to_text(relation.left.operand)}" + (f" at {others}" if others else ""),
        variable,
        "density",
        [
            Series(
                f"{measurements[0].estimates[0].draws:,} draws",
                centres,
                heights,
                "bars",
                lower,
                upper,
            ),
            Series("claimed", list(curve), list(curve.values())),
        ],
    )
