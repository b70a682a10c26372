"""A mean that does not exist, of one variable with a named law in a general statement."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from verify.claims.evidence import Evidence, Method, Outcome
from verify.claims.extent import NARROW_THE_RANGE
from verify.claims.instances import describe
from verify.claims.result import Effort
from verify.intervals.rational import fold
from verify.kernel.general.canonical import canonical
from verify.kernel.general.definedness import assumed_finite, conditions
from verify.kernel.points import holds, read_point
from verify.kernel.reading import CertificateError
from verify.language.printing import to_text
from verify.prove.general.probability.dependence import as_function, only_variable
from verify.terms import logic, tree
from verify.terms.sequent import Assertion, Domain, Sequent
from verify.terms.tree import Expr, Formula


def divergent_mean(assertion: Assertion, point: Mapping[str, str]) -> Evidence | None:
    """`point` meets the hypotheses. The fault is the one that calculus finds there."""
    from verify.pipeline.derived import derive_and_decide

    others = logic.unknowns(assertion.formula, *assertion.hypotheses)
    numbers = {k: text for k, text in point.items() if k in assertion.variables and k not in others}
    values = read_point(numbers) or {}
    for condition in conditions(assertion.formula):
        if isinstance(condition, tree.Integrable) and condition not in assumed_finite(assertion):
            with suppress(CertificateError):
                for variable, mean in _as_moment(assertion, condition.term, values):
                    problem = Sequent(tree.Relation("==", mean, mean), Domain())
                    found = derive_and_decide(problem, Effort.QUICK)
                    if found.outcome is Outcome.FAULT and "diverges" in found.summary:
                        place = f" at {describe(numbers)}" * bool(numbers)
                        summary = (
                            f"{to_text(tree.Expectation(condition.term))} is undefined{place}: it "
                            f"diverges, as {to_text(variable)} ~ {to_text(mean.draws[0].law)}. "
                            + NARROW_THE_RANGE
                        )
                        return Evidence(Method.CERTIFIED, Outcome.FAULT, summary)
    return None


def _as_moment(
    assertion: Assertion, term: Expr, values: Mapping[str, Expr]
) -> Iterator[tuple[Expr, tree.Moment]]:
    term = canonical(tree.substitute(term, values))
    if (variable := only_variable(term)) is None:
        return
    function = as_function(term, variable)
    for hypothesis in assertion.hypotheses:
        if law := _law_of(variable, tree.substitute(hypothesis, values)):
            mean = tree.Moment("E", function.body, (tree.Draw(function.parameters[0], law),))
            yield from [(variable, mean)] * (not tree.free_names(mean))


def _law_of(variable: tree.Random, formula: Formula) -> tree.Law | None:
    match formula:
        case tree.Distributed(own, tree.Law() as law) if canonical(own) == variable:
            return law
        case tree.Quantifier("all", body, index, tree.Sort.WHOLE, lower, upper):
            for value in filter(tree.is_elementary, variable.indices):
                inside = logic.within(fold(value), lower, upper)
                if all(not tree.free_names(one) and holds(one) for one in inside) and (
                    found := _law_of(variable, tree.substitute(body, {index: value}))
                ):
                    return found
    return None
