"""A checked proof in words. The kernel says what it checked, and no verdict rests on this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from verify.claims.evidence import Evidence, Method, Outcome, Step
from verify.kernel import reading
from verify.kernel.context import Context
from verify.kernel.derivation import Replay
from verify.kernel.goals import Inference
from verify.kernel.points import at_member
from verify.kernel.theorem import Theorem
from verify.language.printing import to_text
from verify.prove.coefficients import by_coefficients
from verify.prove.legibility import tidy, with_plain_names
from verify.prove.narration import narrated
from verify.prove.signs import as_comparison, by_algebra, in_numbers
from verify.terms import tree
from verify.terms.sequent import Sequent

_HEADINGS = {
    "lemma": "First", "rest": "With that", "then": "Then", "term": "Term", "factor": "Factor",
    "along": "Along the way", "derived": "What is left",
}  # fmt: skip
_OF_ONE_EXPRESSION = ("monotone", "concave", "sum", "product", "expansion")
_COMPARED = {"square": "square", "log": "take logarithms of", "exp": "exponentiate"}


def evidence_of(theorem: Theorem[Sequent], certificate: dict[str, Any]) -> Evidence:
    """The one way to a proof's evidence, and so to `proved`."""
    if not theorem.has_member:
        raise ValueError("a proof needs a point that satisfies its hypotheses")
    method = Method.CERTIFIED if tree.is_elementary(theorem.sequent.relation) else Method.SYMBOLIC
    derived = "Derived from the definitions, and holds" if method is Method.SYMBOLIC else "Holds"
    return Evidence(
        method,
        Outcome.PROOF,
        f"{derived} on the whole domain; the kernel accepted the certificate.",
        steps=explained(theorem.inferences),
        certificate=certificate,
        trusts=list(theorem.trusts),
    )


def explained(inferences: Sequence[Inference]) -> list[Step]:
    steps, above = [], list[Inference]()
    for one in inferences:
        del above[one.depth :]
        heading = _heading(one, above[-1]) if above else ""
        if one.data["rule"] == "derive":
            steps += [Step(f"{heading}:", None, one.depth)] * bool(heading)
            steps += narrated(one.rewrites, one.depth + bool(heading))
        else:
            first, *lines = _told(one, heading)
            is_again = one.role == "case" and one.data["rule"] == "cases"
            is_again = is_again and one.goal.expression == above[-1].goal.expression
            steps += [replace(first, formula=None) if is_again else first, *lines]
        above.append(one)
    goal = inferences[0].goal
    own = tree.free_names(goal.expression).union(*map(tree.free_names, goal.hypotheses))
    return with_plain_names(steps, own)


def _told(one: Inference, heading: str) -> list[Step]:
    """A step that speaks of one expression shows that, and any other the two sides."""
    goal, rule, lines = one.goal, one.data["rule"], list[Step]()
    if goal.operator is None:
        shown: tree.Node = tidy(goal.expression)
        reason = _reason(one)
    elif rule == "algebra":
        (reason, lines), shown = by_algebra(goal, one.depth + 1), as_comparison(goal)
    elif rule == "polynomial":
        (reason, lines), shown = by_coefficients(one), as_comparison(goal)
    elif rule in _OF_ONE_EXPRESSION:
        reason, shown = _reason(one), tidy(goal.claim)
    else:
        shown = relation = as_comparison(goal)
        reason = ": ".join(filter(None, (_reason(one), in_numbers(relation))))
    text = f"{heading}: {reason}" if heading else reason[0].upper() + reason[1:]
    return [Step(f"{text}.", to_text(shown), one.depth), *lines]


def derivation_of(problem: Sequent, point: Mapping[str, str], derivation: object) -> list[Step]:
    """How the sides were worked out at a witness."""
    replay = Replay(Context(), derivation)
    replay.run(at_member(problem, point) or problem.relation)
    return with_plain_names(narrated(replay.rewrites, 0), problem.variables)


def _shown(text: object) -> str:
    return to_text(tidy(reading.expression(text)))


def _heading(one: Inference, parent: Inference) -> str:
    data = parent.data
    match one.role:
        case "case":
            return f"If {to_text(tidy(one.goal.hypotheses[-1]))}"
        case "general":
            given = " and ".join(map(to_text, one.goal.hypotheses))
            return f"Whenever {given}" if given else "Always"
        case "inside" if data["rule"] == "concave":
            return "Minus the second derivative"
        case "inside":
            return "The derivative" if ">" in data["start"][0] else "Minus the derivative"
        case "base" | "far":
            end = data["start"] if one.role == "base" else data["until"][0]
            return f"At {data['variable']} = {_shown(end[1])}"
    return _HEADINGS.get(one.role, "")


def _reason(one: Inference) -> str:
    data, goal = one.data, one.goal
    match data["rule"]:
        case "algebra":
            return "every logarithm, root, power and quotient in it is defined"
        case "empty":
            return "no point satisfies the hypotheses"
        case "cases":
            return "take cases" if len(data["cases"]) > 1 else "only one case can occur"
        case "have":
            return f"use that {_shown(data['lemma'][0])} {data['lemma'][1]} 0"
        case "sum" | "product":
            return f"write it as a {data['rule']}"
        case "compare":
            sides = f"{_shown(data['larger'])} {goal.operator} {_shown(data['smaller'])}"
            return f"{_COMPARED[data['function']]} both sides of {sides}"
        case "eliminate":
            return f"put {data['variable']} = {_shown(data['value'])}"
        case "instance":
            names = [f"{name} for {_shown(value)}" for name, value in data["values"].items()]
            return f"write {', '.join(names)}" if names else "drop hypotheses"
        case "monotone":
            return _monotone(one)
        case "concave":
            return f"it is concave in {data['variable']}, so least at an end"
        case "expansion":
            return f"the series of {data['function']} leaves a remainder of the next term's sign"
        case "identity":
            return f"this is an identity of {data['function']}"
        case "intervals":
            count = (len(data["cuts"]) + 1) // 2
            method = "Taylor's theorem" if "order" in data else "interval arithmetic"
            zeros = (
                f", with a zero of order {k} at {_shown(at)}" for at, k in data.get("zeros", [])
            )
            return f"this holds by {method}" + (f" on {count} boxes" * (count > 1)) + "".join(zeros)
    return f"by the rule {data['rule']}"


def _monotone(one: Inference) -> str:
    data = one.data
    rises, end = ">" in data["start"][0], data["start"][1]
    start = _shown(end) if end is not None else "-inf" if rises else "inf"
    reason = f"it grows as {data['variable']} {'rises' if rises else 'falls'} from {start}"
    sign = ">" if one.goal.operator == ">" and not data.get("strictly") else ">="
    return reason if "base" in data else f"{reason}, where its limit is {sign} 0"
