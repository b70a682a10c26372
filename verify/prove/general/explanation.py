"""A checked proof about families, vectors or functions, in words. No verdict rests on this."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from verify.claims.evidence import Step
from verify.kernel import reading
from verify.kernel.general import shelf
from verify.kernel.general.definedness import conditions
from verify.kernel.general.states import Deduction
from verify.kernel.theorem import Theorem
from verify.language.printing import to_text
from verify.prove.general.vectors import cauchy_schwarz, norms
from verify.terms import shapes, tree
from verify.terms.sequent import Assertion

_LETTERS = "ijklmrs"
_HEADINGS = {"base": "The base:", "step": "The step:", "part": "Show that", "premise": "It needs"}
# A reader takes these for granted.
_ROUTINE_FACTS = ("square of a vector",)


@dataclass
class _Line:
    """A step, with the proofs of the goals that it opens."""

    deduction: Deduction
    branches: list[list[_Line]] = field(default_factory=list)


def explained(theorem: Theorem[Assertion]) -> list[Step]:
    """That the statement is defined, and what is evident of indices, go without saying."""
    teller = _Teller(set(conditions(theorem.sequent.formula)))
    return list(teller.proof(_nested(theorem.deductions), 0))


def _nested(deductions: Sequence[Deduction]) -> list[_Line]:
    proofs: list[list[_Line]] = [[]]
    for one in deductions:
        if one.role:
            del proofs[one.depth :]
            proofs[-1][-1].branches.append([])
            proofs.append(proofs[-1][-1].branches[-1])
        proofs[one.depth].append(_Line(one))
        del proofs[one.depth + 1 :]
    return proofs[0]


def shown(node: tree.Node) -> str:
    """With a letter for each bound variable that the search named."""
    return to_text(_lettered(norms.as_written(node), frozenset(tree.free_names(node))))


def _lettered(node: tree.N, taken: frozenset[str]) -> tree.N:
    if isinstance(node, tree.Joint) and tree.NOTHING in node.parts:
        node = cast(tree.N, tree.Joint(tuple(one for one in node.parts if one != tree.NOTHING)))
    if isinstance(node, tree.Accumulation | tree.Fold | tree.Quantifier | tree.Slice):
        name = node.variable
        if not name.rstrip("'").isidentifier():
            name = next((one for one in _LETTERS if one not in taken), tree.fresh("i", taken))
        sort = node.sort if isinstance(node, tree.Quantifier) else tree.Sort.WHOLE
        body = tree.substitute(node.body, {node.variable: tree.variable(name, sort)})
        node, taken = cast(tree.N, replace(node, body=body, variable=name)), taken | {name}  # type: ignore[arg-type]
    return tree.map_children(node, lambda child: _lettered(child, taken))


@dataclass
class _Teller:
    routine: set[tree.Formula]
    axioms: dict[str, str] = field(default_factory=dict)  # By the labels of their instances.

    def proof(self, lines: list[_Line], depth: int) -> Iterator[Step]:
        for line in lines:
            yield from self._line(line, depth)

    def _is_told(self, branch: list[_Line]) -> bool:
        first = branch[0].deduction
        if isinstance(first.before.goal, tree.Integrable | tree.Determined):
            return False
        if first.data["rule"] == "split" and not any(map(self._is_told, branch[0].branches)):
            return False
        return first.data["rule"] != "evident" and first.before.goal not in self.routine

    def _line(self, line: _Line, depth: int) -> Iterator[Step]:
        one, told = line.deduction, list(filter(self._is_told, line.branches))
        data, goal = one.data, one.before.goal
        match data["rule"]:
            case "fix":
                where = [shown(part) for part in _learnt(one) if part]
                within = f" with {' and '.join(where)}" if where else ""
                yield Step(f"Take any {data['name']}{within}.", None, depth)
            case "assume":
                yield Step("Assume that", shown(tree.children(goal)[0]), depth)
            case "suppose":
                yield Step("Suppose the opposite, and seek a contradiction.", None, depth)
            case "have" if _is_about_norms(reading.formula(data["formula"])):
                pass
            case "have" if told and not _is_a_count(claim := reading.formula(data["formula"])):
                yield Step("First show that", shown(claim), depth)
                yield from self.proof(told[0], depth + 1)
            case "use" if axiom := self.axioms.get(data.get("known", "").partition(".")[0]):
                said = [part for part in _learnt(one) if not isinstance(part, tree.Defined)]
                yield Step(f"By the fact “{axiom}”,", shown(shapes.joined("and", said)), depth)
            case "use" if data.get("fact") not in _ROUTINE_FACTS and _learnt(one):
                yield Step(_source(one), shown(shapes.joined("and", _learnt(one))), depth)
                yield from self._branches(told, depth + 1)
            case "surely" if data["open"]:
                yield Step(
                    "Take an outcome at which all that holds almost surely does.", None, depth
                )
            case "law":
                yield Step(
                    "By the law of the variable,", shown(shapes.joined("and", _learnt(one))), depth
                )
            case "integrable" | "determined" | "grouped":
                yield Step("By the variables that it is made of,", shown(goal), depth)
            case "densities":
                pairs = (f"{k} of {to_text(reading.law(law))}" for k, law in data["names"].items())
                draws = ", at each of the independent draws" * ("count" in data)
                taken = f"Take the densities {', '.join(pairs)}, against one law{draws}."
                yield Step(taken, None, depth)
            case "information":
                self.axioms[data["as"]] = data["axiom"]
            case "variational":
                self.axioms[data["as"]] = "variational bound"
            case "copies":
                self.axioms[data["as"]] = "copies"
            case "split" if len(told) == 1:
                yield from self.proof(told[0], depth)
            case "split":
                yield from self._branches(told, depth)
            case "induction":
                way = "downward induction" if data.get("down") else "induction"
                yield Step(f"By {way} on {getattr(goal, 'variable', '')}.", None, depth)
                yield from self._branches(line.branches, depth + 1)
            case "cases":
                for heading, branch in zip(("If", "Otherwise,"), line.branches, strict=True):
                    case = shapes.joined("and", _new(one, branch[0].deduction))
                    yield Step(heading, shown(case), depth)
                    yield from self.proof(branch, depth + 1)
            case "combination":
                yield from _combination(one, depth)
            case "scalar":
                yield Step(_by_arithmetic(one), shown(goal), depth)
            case "evident":
                yield Step("That is what was to be shown.", None, depth)

    def _branches(self, branches: list[list[_Line]], depth: int) -> Iterator[Step]:
        for branch in branches:
            first = branch[0].deduction
            is_short = len(branch) == 1 and first.data["rule"] == "scalar" and first.role == "part"
            if not is_short:
                yield Step(_HEADINGS[first.role], shown(first.before.goal), depth)
            yield from self.proof(branch, depth + (not is_short))


def _learnt(one: Deduction) -> list[tree.Formula]:
    label, known = one.data.get("as"), (one.after or one.before).known
    parts = [part for name, part in known.items() if name.partition(".")[0] == label]
    return [part for part in parts if not isinstance(part, tree.Integrable)] or parts


def _new(outer: Deduction, inner: Deduction) -> list[tree.Formula]:
    known = inner.before.known
    return [part for name, part in known.items() if name.partition(".")[0] in outer.data["as"]]


def _is_about_norms(claim: tree.Formula) -> bool:
    """Whether a reader knows it of norms, though the certificate derives it."""
    return claim in cauchy_schwarz.LEMMAS or norms.is_routine(claim)


def _is_a_count(formula: tree.Formula) -> bool:
    match formula:
        case tree.Relation("==", tree.Call("max", (tree.ZERO, count)), value):
            return count == value
    return False


def _source(one: Deduction) -> str:
    data = one.data
    if "fact" in data:
        return f"By the fact “{data['fact']}”,"
    if "lemma" in data:
        return f"By {data['lemma']},"
    if "library" in data:
        return f"By the lemma “{shelf.entries()[data['library']]['title']}”,"
    source = one.before.known[data["known"]]
    if source in cauchy_schwarz.LEMMAS:
        return "By the Cauchy-Schwarz inequality,"
    if isinstance(source, tree.Quantifier) and source.kind == "some":
        return f"So there is a {data['with'][0]} with"
    origin = "a hypothesis" if data["known"].startswith("h") else "what was shown"
    return f"From {origin},"


def _by_arithmetic(one: Deduction) -> str:
    if one.data.get("facts") or one.data.get("rewrite"):
        return "From these, by an inequality between numbers,"
    is_equation = getattr(one.before.goal, "operator", "") == "=="
    return "Multiplied out, both sides are the same in" if is_equation else "For all numbers,"


def _combination(one: Deduction, depth: int) -> Iterator[Step]:
    """That the square of a root is what is under it goes without saying."""
    known, goal = one.before.known, shown(one.before.goal)
    parts = [(reading.term(weight), known[label]) for label, weight, _ in one.data["weights"]]
    parts = [pair for pair in parts if not norms.is_a_square_of_a_root(pair[1])]
    if not parts:
        is_identity = "rest" not in one.data
        yield Step("Multiplied out, both sides agree in" if is_identity else "So", goal, depth)
        return
    yield Step("Add these multiples, whose signs are checked:", None, depth)
    for weight, fact in parts:
        yield Step(f"{shown(weight)} times", shown(fact), depth + 1)
    if (rest := reading.term(one.data.get("rest", "0"))) != tree.ZERO:
        yield Step("and, as it is not negative,", shown(rest), depth + 1)
    yield Step("Their sum says that", goal, depth)
