"""A checked derivation in words."""

from __future__ import annotations

from collections.abc import Sequence

from verify.claims.evidence import Step
from verify.intervals.rational import fold
from verify.kernel import reading
from verify.kernel.rewriting import Piece, Rewrite
from verify.language.printing import to_text
from verify.library import AXIOMS
from verify.prove.legibility import tidy
from verify.terms import shapes, tree

_MOST_LINES = 30
_LONGEST_FORMULA = 400
_OF_TERMS = {
    "range": "Work out",
    "limit": "Take the limit",
    "reach": "Find whether it is infinite",
    "growth": "Find whether it is infinite, by its growth at the ends",
    "condition": "Condition on the first variable",
    "derivative": "Differentiate",
    "definition": "By its definition",
    "expectation": "Weigh by the laws, one variable at a time",
    "supremum": "Take the largest ratio of the weights, which is monotone on each part",
    "oracle": "Enclose with a named oracle",
    "cases": "Take each case of the comparison",
    "likely": "Take the likely values one by one",
    "chernoff": "Bound it by Chernoff's method",
    "weighted": "Bound it by comparing the weights with the slope of the bound",
    "density": "Differentiate the distribution function",
}
_OF_PIECES = {
    "unroll": "Add the terms one by one",
    "add": "Add the terms exactly",
    "series": "Enclose the sum, with a bound on its tail",
    "quadrature": "Enclose the integral by rigorous quadrature",
    "cubature": "Enclose the double integral by rigorous cubature",
    "euler-maclaurin": "Use the Euler-Maclaurin formula, with its remainder",
    "stairs": "Integrate between the steps of the floor, and add",
}


def narrated(rewrites: Sequence[Rewrite], depth: int) -> list[Step]:
    """Each outermost term with its value, and under it the steps that did the work."""
    steps, shown = list[Step](), 0
    for one in rewrites:
        if one.depth == 0:
            term = one.subject.term
            text = (
                "Convolve"
                if "variable" in one.data and one.data["rule"] == "density"
                else _OF_TERMS[one.data["rule"]]
            )
            steps.append(Step(f"{text}:", _equation(term, _value(one)) or _formula(term), depth))
            if isinstance(term, tree.Density):
                near = f"Work it out at w, and let w tend to {to_text(term.point)} from each side."
                steps += [Step(near, None, depth + 1)] * ("w" not in tree.free_names(term))
            shown = 0
        elif (line := _line(one)) and (step := Step(*line, depth + 1)) not in steps:
            shown += 1
            if shown <= _MOST_LINES:
                steps.append(step)
            elif shown == _MOST_LINES + 1:
                steps.append(Step("The other steps are in the certificate.", None, depth + 1))
    return steps


def _value(one: Rewrite) -> tree.Expr:
    return fold(one.result) if not tree.free_names(one.result) else one.result


def _equation(term: tree.Expr, value: tree.Expr) -> str | None:
    if not isinstance(term, tree.Reach):
        return _formula(term, value)
    if isinstance(value, tree.Number) and value.value:
        return _formula(term, tree.INFINITY if value.value > 0 else -tree.INFINITY)
    return (text := _formula(term)) and f"-inf < {text} < inf"


def _line(one: Rewrite) -> tuple[str, str | None] | None:
    piece, data = one.subject, one.data
    if not isinstance(piece, Piece):
        return None
    name, where = piece.range.name, " and ".join(map(to_text, piece.range.conditions))
    where = f"For {where}" if where else f"For all {name}"
    match data["rule"]:
        case "cut":
            return f"Cut the range of {name} at {to_text(reading.expression(data['at']))}.", None
        case "substitute":
            return f"Put {name} = {to_text(reading.expression(data['x']))}.", None
        case "antiderivative" | "telescope" if data["F"] == "0":
            return None
        case "antiderivative":
            slope = tree.Derivative(reading.expression(data["F"]), name, tree.Name(name))
            rest = [reading.expression(text) for text in data.get("rest", [])]
            return f"{where}, an antiderivative, checked:", _formula(
                shapes.total([slope, *rest]), piece.body
            )
        case "telescope":
            text = f"{where}, the terms telescope, as F({name} + 1) - F({name}) with F({name}):"
            return text, _formula(reading.expression(data["F"]))
        case "standard":
            axiom = AXIOMS[data["axiom"]]
            return f"By the library's axiom, {axiom.name}:", f"{axiom.term} == {axiom.value}"
        case "bracket":
            return (
                f"The terms are monotone, so an integral bounds {data['variable']}, which is:",
                _formula(piece.term),
            )
        case "quadrature" | "series" | "cubature":
            bounds = piece.context.constants[data["name"]].bounds()
            return (
                f"{_OF_PIECES[data['rule']]}: {data['name']} lies from {bounds.lo} to {bounds.hi}.",
                _formula(piece.term),
            )
        case rule if rule in _OF_PIECES:
            return f"{_OF_PIECES[rule]}:", _formula(piece.term)
    return None


def _formula(*sides: tree.Expr) -> str | None:
    text = " == ".join(to_text(tidy(side)) for side in sides)
    return text if len(text) <= _LONGEST_FORMULA else None
