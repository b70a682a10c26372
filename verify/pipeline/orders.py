"""Decides `A <~ B`, by the engines that take ordinary comparisons."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from verify.claims.bounds import ends
from verify.claims.evidence import Evidence, Method, Outcome, Step, Witness
from verify.claims.instances import Instance, as_text, describe, numbers_of
from verify.claims.result import Effort
from verify.kernel import orders
from verify.kernel.points import write_point
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import FORMAT
from verify.language.parser import Statement
from verify.language.printing import number_text, to_text
from verify.pipeline.derived import derive_and_decide
from verify.prove.calculus.margins import Margins
from verify.refute import paths
from verify.terms import tree
from verify.terms.logic import unknowns
from verify.terms.sequent import Domain, Sequent

_QUICK_TRIES = 5
# How many paths each look takes, and where: by formulas, and by terms that cost more to evaluate.
_LOOKS = {True: ((16, 32, 200), (16, 64, 256)), False: ((4, 4, 12), (4, 8, 16))}
_MOST_LIMITS = 3


@dataclass
class OrderSearch:
    """`decide` takes a comparison, under the statement's hypotheses and with the pinned values."""

    order: tree.Order
    statement: Statement
    pinned: Instance
    effort: Effort
    decide: Callable[[tree.Relation, Effort], Evidence]
    largest: float = 0.0  # The logarithm of the largest ratio that has been seen, if above 1.

    def run(self) -> Evidence:
        """Larger and larger constants, with a longer look for a refutation after each."""
        constant, unrefuted, looks = Fraction(1), list[Fraction](), self._looks()
        for attempt in range(_QUICK_TRIES):
            last = self._with(constant, Effort.QUICK)
            if last.outcome in (Outcome.PROOF, Outcome.FAULT):
                return last
            right = last.witness and last.witness.right
            is_due = attempt == 1 or (attempt == 0 and right and ends(right)[1] <= 0)
            if found := (self._at_a_point(Effort.QUICK) if is_due else None) or next(looks, None):
                return found
            unrefuted += [constant] * (last.outcome is Outcome.INCONCLUSIVE)
            if len(unrefuted) > 1 and attempt > 1:
                break
            seen = Fraction(2) ** math.ceil(min(self.largest / math.log(2), 1000) + 0.5)
            constant = max(seen, constant * 2 ** (1 + attempt + len(unrefuted)))
        for roomy in (unrefuted[-2:] or [constant]) * (self.effort is not Effort.QUICK):
            if (last := self._with(roomy, self.effort)).outcome in (Outcome.PROOF, Outcome.FAULT):
                return last
        summary = (
            f"No constant was proved to do, up to C = {number_text(constant)}, and no path was "
            "found along which the ratio is unbounded. State the bound with a constant, to see why."
        )
        return self._at_a_point(self.effort) or Evidence(last.method, Outcome.INCONCLUSIVE, summary)

    def _with(self, constant: Fraction, effort: Effort) -> Evidence:
        """A proof with this constant, or else the evidence on the half that was not proved."""
        halves = []
        for relation in orders.with_constant(self.order, constant):
            halves.append(found := self.decide(relation, effort))
            if found.witness and found.witness.left and found.witness.right:
                above, below = ends(found.witness.left)[1], ends(found.witness.right)[0]
                if above.is_finite() and below > 0:
                    ratio = float(above.ln() - below.ln()) + math.log(constant)
                    self.largest = max(self.largest, ratio)
            if found.outcome is not Outcome.PROOF:
                return found
        shown = number_text(constant)
        return Evidence(
            halves[0].method,
            Outcome.PROOF,
            f"Holds on the whole domain with C = {shown}; the kernel accepted the certificate.",
            steps=[Step(f"Take C = {shown}.")] + [step for half in halves for step in half.steps],
            certificate={
                "format": FORMAT,
                "constant": str(constant),
                "halves": [half.certificate for half in halves],
            },
            trusts=sorted({name for half in halves for name in half.trusts}),
            lemmas=sorted({name for half in halves for name in half.lemmas}),
        )

    def _at_a_point(self, effort: Effort) -> Evidence | None:
        found = self.decide(orders.at_each_point(self.order), effort)
        if found.outcome is not Outcome.VIOLATED or found.witness is None or found.measurements:
            return None
        point = found.witness.point
        place = f" at {describe(point)}" if point else ""
        return replace(
            found,
            summary=f"No constant will do{place}, as {to_text(self.order.right)} is not positive.",
            witness=Witness(point),
        )

    def _looks(self) -> Iterator[Evidence | None]:
        """The outcome along each batch of paths."""
        try:
            order, domain = orders.in_numbers(self.statement.alone(self.order).assertion)
        except CertificateError:
            return
        if self.pinned and unknowns(self.order, *self.statement.assumptions):
            return
        values = numbers_of(self.pinned)
        order, domain = tree.substitute(order, values), domain.substituted(values)
        problem = Sequent(tree.Relation("<=", tree.Call("abs", (order.left,)), order.right), domain)
        s = next(name for name in _letters() if name not in self.statement.variables)
        margins, every = Margins(problem), paths.paths(problem, tree.Name(s))

        def size(point: paths.Path) -> float | None:
            if (margin := margins.at(write_point(point))) is None:
                return None
            self.largest = max(self.largest, -margin)
            return -margin

        batches, places = _LOOKS[margins.has_formulas]
        for batch in batches:
            rising = (one for one in islice(every, batch) if paths.rises(one, size, places))
            found = (self._along(order, domain, one, s) for one in islice(rising, _MOST_LIMITS))
            yield next(filter(None, found), None)

    def _along(
        self, order: tree.Order, domain: Domain, path: paths.Path, s: str
    ) -> Evidence | None:
        for sign in (1, -1):
            found = derive_and_decide(orders.unbounded(order, domain, path, sign), Effort.QUICK)
            if found.outcome is Outcome.PROOF:
                point = {name: to_text(value) for name, value in path.items()} | as_text(
                    self.pinned
                )
                summary = f"The ratio is unbounded along {describe(point)}, as {s} grows."
                if unknowns(self.order, *self.statement.assumptions):
                    summary += " A family's members are all equal, and vectors have one coordinate."
                return Evidence(
                    Method.SYMBOLIC,
                    Outcome.VIOLATED,
                    summary,
                    steps=found.steps,
                    certificate={"format": FORMAT, "sign": sign, "limit": found.certificate},
                    witness=Witness(point),
                )
            if found.outcome is not Outcome.VIOLATED:
                break
        return None


def _letters() -> Iterator[str]:
    yield from "stu"
    yield from (f"s_{k}" for k in range(10**6))
