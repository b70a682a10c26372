"""Trying each plan with each layout of a probability space, from the smallest."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import cast

from verify.kernel.general.definedness import demands
from verify.kernel.instances.drawn import hypotheses_left
from verify.kernel.instances.freed import independent_family, without_independence
from verify.kernel.reading import CertificateError
from verify.library import LAWS
from verify.refute.general.drafts import Draft
from verify.refute.general.newton import Solver
from verify.refute.general.plans import Outline, Plan
from verify.refute.general.search import DECLINED, NODE_WORK, Round, Search
from verify.refute.general.spaces.drafts import SpaceDraft, Surveyor
from verify.refute.general.spaces.events import EventSolver, EventSystem
from verify.refute.general.spaces.layouts import (
    Layout,
    Survey,
    frame_of,
    layouts_of_laws,
    layouts_of_variables,
)
from verify.terms import chance, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Event, Expr

_MOST_PLANS = 60
_LONGER_GLANCE = 1.5
_LONGEST_CHEAP = 100
_PROOF_STEPS = 600  # As a bound on a moment generating function needs.
_NODES_AN_OUTCOME = 60


class SpaceSearch(Search):
    def __init__(self, outline: Outline, budget: Round, number: int) -> None:
        super().__init__(outline, budget, number)
        self.meter.left *= 1 if number else _LONGER_GLANCE
        self.most_outcomes = min(budget.nodes // _NODES_AN_OUTCOME, 256)
        self.certifier.proof_steps = _PROOF_STEPS

    def _drafts(self, plans: Iterator[Plan]) -> Iterator[Draft]:
        listed, layouts = list(islice(plans, _MOST_PLANS)), list(self._layouts())
        ranked = [
            (_cost(plan, place, layout) + cost, place, layout)
            for place, plan in enumerate(listed)
            for cost, layout in layouts
        ]
        surveys: dict[int, Survey | None] = {}
        seen: set[Hashable] = set()
        for _, place, layout in sorted(ranked, key=lambda one: one[:2]):
            if self.meter.left <= 0:
                return
            if place not in surveys:
                surveys[place] = self._survey(listed[place])
            survey = surveys[place] or (Survey() if layout.shape == "invalid" else None)
            self.meter.left -= 60
            if survey is None or not (frame := frame_of(survey, layout, self.most_outcomes)):
                continue
            kind = layout.chances if len(frame.digits) > 1 else layout.chances == "even"
            key: Hashable = frame.signature, layout.is_symmetric, kind
            if not any(one.draws is None for one in frame.digits):
                key = layout.shape == "invalid"
            if (key := (place, key, self._has_laws and layout)) not in seen:
                seen.add(key)
                self._space = survey, layout, frame
                yield from super()._drafts(iter([listed[place]]))

    def _layouts(self) -> Iterator[tuple[float, Layout]]:
        assertion, known = self.outline.assertion, self.outline.unknowns.values()
        formulas = assertion.formula, *assertion.hypotheses
        nodes = [node for formula in formulas for node in tree.walk(formula)]
        self._has_laws = any(one.sort is tree.Sort.LAW for one in known)
        if not any(isinstance(one, tree.Random) for one in known):
            yield from layouts_of_laws()
            return
        has_conditioning = any(
            isinstance(one, tree.Information | tree.Determined)
            or (isinstance(one, tree.Expectation) and one.given != tree.NOTHING)
            for one in nodes
        )
        if not self.outline.with_claim and (moving := _with_stated_means(assertion)):
            yield 0.2, Layout("joint", 2, moving=moving)
        can_be_invalid = self.outline.with_claim and demands(assertion)
        for cost, layout in layouts_of_variables(has_conditioning):
            yield from [(cost, layout)] * bool(layout.shape != "invalid" or can_be_invalid)

    def _survey(self, plan: Plan) -> Survey | None:
        surveyor = Surveyor(self.outline, plan, self.budget.nodes)
        try:
            return surveyor.surveyed()
        except DECLINED:
            return None
        finally:
            self.meter.left -= 300 + NODE_WORK * (self.budget.nodes - surveyor.steps)

    def _draft(self, plan: Plan) -> Draft:
        lessons = self.certifier.lessons
        return SpaceDraft(self.outline, plan, self.budget.nodes, self.draws, lessons, self._space)

    def _solver(self, draft: Draft, conditions: Sequence[Event]) -> Solver:
        odds = cast(SpaceDraft, draft).odds
        return EventSolver(EventSystem(draft.unknowns, conditions, odds), self.meter)

    def _instance(self, draft: Draft, values: Mapping[str, Expr]) -> dict[str, str]:
        return cast(SpaceDraft, draft).instance(values)


def _with_stated_means(assertion: Assertion) -> frozenset[str]:
    """The variables of which a hypothesis gives a chance or a mean. A member may need no others."""
    nodes = (node for one in assertion.hypotheses for node in tree.walk(one))
    equations = (one for one in nodes if isinstance(one, tree.Relation) and one.operator == "==")
    means = (one.left for one in equations if isinstance(one.left, tree.Expectation))
    return frozenset[str]().union(*map(tree.free_names, means))


def _cost(plan: Plan, place: int, layout: Layout) -> float:
    """A family whose members are all one variable is cheap, and as dependent as can be."""
    is_cheap = plan.is_uniform and max(plan.sizes.values(), default=0) <= _LONGEST_CHEAP
    has_signs = layout.is_symmetric and layout.chances == "even"  # These leave few unknowns.
    return float(place**0.85 * (0.45 if is_cheap else 0.6 if has_signs else 1.1))


def without_drawn(assertion: Assertion) -> tuple[Assertion, list[str]]:
    """The hypotheses that a member must meet, and the variables that it may leave to be drawn."""
    stated = [law for one in assertion.hypotheses for law in chance.laws_stated(one)]
    names = list(dict.fromkeys(one.variable.name for one in stated))
    endless = {one.variable.name for one in stated if not _is_discrete(one.law)}
    for drawn in [*(names[k:] for k in range(len(names))), sorted(endless)]:
        with suppress(CertificateError):
            left = hypotheses_left(assertion, set(drawn))
            valid = [one for one in demands(assertion) if tree.free_names(one).isdisjoint(drawn)]
            return replace(assertion, hypotheses=(*left, *valid)), drawn
    return assertion, []


def without_freed(assertion: Assertion) -> tuple[Assertion, list[str]] | None:
    """Likewise, where a member need not show that some families are independent."""
    names = sorted(set(filter(None, map(independent_family, assertion.hypotheses))))
    with suppress(CertificateError):
        left = without_independence(assertion, set(names))
        return (replace(assertion, hypotheses=tuple(left)), names) if names else None
    return None


def _is_discrete(law: tree.Node) -> bool:
    return all(LAWS[one.family].discrete for one in tree.walk(law) if isinstance(one, tree.Law))
