"""A stored measurement of a general statement, as the case that it measured."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple, cast

from verify.claims.claim import Claim
from verify.claims.evidence import Evidence, Measurement, Outcome
from verify.claims.instances import as_text, describe, read_value, subject
from verify.intervals.interval import Interval
from verify.kernel.reading import need
from verify.language.printing import to_text
from verify.pipeline.cases import Case
from verify.pipeline.drawn.comparisons import comparisons, exact_means, outcome_of
from verify.pipeline.drawn.hypotheses import Checklist, on_samplers
from verify.pipeline.drawn.trial import Trial
from verify.pipeline.drawn.world import World
from verify.pipeline.supply import index_keys, is_drawn
from verify.pipeline.values import Values
from verify.terms import chance, tree

_COORDINATE = ", coordinate "


class Restored(NamedTuple):
    """`stored` names its terms as `case` does. `is_shown` says that it meets the hypotheses."""

    case: Case
    stored: Measurement
    kinds: dict[tree.Expr, tuple[str, ...]]
    is_shown: bool


def restored(claim: Claim, evidence: Evidence, stored: Measurement) -> Restored:
    """Raises `CertificateError` at what does not fit the statement. No sampler is called."""
    statement, where = claim.statement, describe(stored.at)
    own = index_keys(statement)
    vectors = statement.reading.vectors if statement.reading else ()
    instance = {
        key: text
        if text in claim.wording.quantities or subject(key) in vectors
        else read_value(key, text)
        for key, text in stored.at.items()
    }
    shared = {key: value for key, value in instance.items() if key not in own}
    labels = [*stored.values, *(one.term for one in stored.estimates)]
    axes = [int(label.rpartition(_COORDINATE)[2]) for label in labels if _COORDINATE in label]
    world = World(claim, shared, Values(), max(axes, default=0))
    routes = dict(zip(claim.wording.measured_by, statement.routes, strict=True))
    found = comparisons(world, evidence.part, routes[evidence.route] if evidence.route else None)
    mine = [one for one in found if as_text(one.at(shared)) == stored.at]
    need(bool(mine) and mine[0].text == stored.relation, "A measurement is of another statement.")
    case = Case(mine[0].relation, instance)
    points = [one.at for one in evidence.measurements]
    is_whole = all(as_text(one.at(shared)) in points for one in found)
    need(is_whole, f"A comparison that the statement makes beside {where} has no measurement.")
    if mine[0] is found[0]:
        Checklist(world).take([one for one in statement.hypotheses if not chance.has_chance(one)])
    stand_ins = {
        cast(tree.External, term).function: term
        for term in case.terms
        if term in world.means or (mine[0].excess and term == case.relation.left)
    }
    if given := stand_ins.keys() & stored.values.keys():
        exact = exact_means(world, mine, has_route=True)
        for label in given:
            value = exact.get(stand_ins[label])
            is_right = value and value.overlaps(Interval.from_bounds(stored.values[label]))
            need(bool(is_right), f"The stored value of {label} is wrong at {where}.")
    outcome = stored.outcome
    need(not (mine[0].is_weaker and outcome is Outcome.HELD), f"It is not shown at {where}.")
    undecided = replace(stored, outcome=Outcome.CONSISTENT)
    if outcome is Outcome.HELD and outcome_of(mine[0], undecided) is Outcome.HELD:
        outcome = Outcome.CONSISTENT

    def renamed(label: str) -> str:
        return to_text(stand_ins[label]) if label in stand_ins else label

    stored = replace(
        stored,
        outcome=outcome,
        values={renamed(label): value for label, value in stored.values.items()},
        estimates=[replace(one, term=renamed(one.term)) for one in stored.estimates],
    )
    means = ("proportion", "bounded-mean", "asymptotic-mean")
    kinds: dict[tree.Expr, tuple[str, ...]] = {
        term: ("information",) if isinstance(mean and mean.node, tree.Information) else means
        for term in stand_ins.values()
        for mean in [world.means.get(term)]
    }
    refutes = outcome is Outcome.VIOLATED and not stored.doubts
    is_shown = refutes and not world.supply.sampled
    if refutes:
        doubts = on_samplers(world)
        if is_shown:
            doubts = Trial(claim, shared, Values(), is_drawn(claim, shared)).doubts
        need(not doubts, f"The instance {where} is not shown to meet {'; '.join(doubts)}.")
    return Restored(case, stored, kinds, is_shown)
