"""A checked proof about families, vectors or functions, in words. No verdict rests on this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from verify.claims.evidence import Step
from verify.kernel import reading
from verify.kernel.general import measures
from verify.kernel.general.definedness import conditions
from verify.kernel.general.lemmas import read_values
from verify.kernel.general.states import Deduction
from verify.kernel.theorem import Theorem
from verify.language import shelf
from verify.language.printing import ATOM, quantifiers, strength, to_text
from verify.prove.general.vectors import cauchy_schwarz, norms
from verify.prove.legibility import LONG_TERM, tidy, with_abbreviations, with_plain_names
from verify.prove.signs import in_numbers
from verify.terms import shapes, tree
from verify.terms.sequent import Assertion

_LETTERS = "ijklmrs"
_LETTERED = (tree.Joint, tree.Accumulation, tree.Fold, tree.Quantifier, tree.Slice)
_HEADINGS = {"base": "The base:", "step": "The step:", "part": "Show that", "premise": "It needs"}
# A reader takes these for granted.
_ROUTINE_FACTS = ("square of a vector",)
_OPENINGS = ("fix", "assume", "surely")
_METHODS = {
    "monotone": "the sign of a derivative", "concave": "concavity", "cases": "cases",
    "intervals": "interval arithmetic", "polynomial": "sums of squares and products of these",
    "derive": "calculus", "expansion": "a series with its remainder",
}  # fmt: skip
_FIRST, _END = "First show that", "That gives what was to be shown:"
_LONGEST_ASIDE, _MOST_NAMED = 160, 3


@dataclass
class _Line:
    """A step, with the proofs of the goals that it opens."""

    deduction: Deduction
    branches: list[list[_Line]] = field(default_factory=list)


def explained(theorem: Theorem[Assertion]) -> list[Step]:
    """That the statement is defined, and what is evident of indices, go without saying."""
    whole, lines = theorem.sequent, _nested(theorem.deductions)
    cited = {fact for one in theorem.deductions for fact in _facts(one)}
    teller = _Teller(set(conditions(whole.formula)), cited)
    own = tree.free_names(whole.formula).union(*map(tree.free_names, whole.hypotheses))
    steps = with_plain_names(_without_repeats(teller.proof(lines, 0)), own)
    return with_abbreviations(steps, _terms_of([whole.formula, *whole.hypotheses], own))


def _terms_of(formulas: Sequence[tree.Formula], own: set[str]) -> Iterator[str]:
    """Those that mean the same wherever they stand."""
    nodes = {node for formula in formulas for node in tree.walk(formula)}
    fixed = own.difference(*map(tree.bound_names, nodes))
    for node in nodes:
        is_term = isinstance(node, tree.Expr) and not isinstance(node, tree.Joint | tree.Slice)
        if is_term and tree.free_names(node) <= fixed and len(to_text(node)) >= LONG_TERM:
            term = _as_shown(node)
            yield to_text(term) if strength(term) == ATOM else f"({to_text(term)})"


def _without_repeats(steps: Iterable[Step]) -> list[Step]:
    """A goal is not shown again by the one line that proves it, nor by a line that only ends."""
    kept: list[Step] = []
    for step in steps:
        last = kept[-1] if kept else Step("")
        if step.formula != last.formula or step.formula is None:
            kept.append(step)
        elif last.text.endswith(_FIRST) and step.text.startswith(("From ", "For all numbers")):
            kept[-1] = replace(last, text=last.text.removesuffix(_FIRST) + step.text)
        elif step.text != _END:
            kept.append(step)
    return kept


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


@tree.remembered
def shown(node: tree.Node) -> str:
    """With a letter for each bound variable that the search named."""
    return to_text(_as_shown(node))


def _as_shown(node: tree.Node) -> tree.Node:
    node = norms.as_written(_unguarded(node))
    return tidy(_lettered(node, frozenset(tree.free_names(node))))


def _unguarded(node: tree.N) -> tree.N:
    """Without the parts of an `and` that only say that its other parts are defined."""
    if not isinstance(node, tree.Formula):
        return node
    node = cast(tree.N, tree.map_children(node, _unguarded))
    if isinstance(node, tree.Connective) and node.operator == "and":
        parts = list(shapes.conjuncts(node))
        guards = {
            guard for part in parts for one in conditions(part) for guard in shapes.conjuncts(one)
        }
        return cast(tree.N, shapes.joined("and", [p for p in parts if p not in guards] or parts))
    return node


@tree.remembered
def _has_lettering(node: tree.Node) -> bool:
    return isinstance(node, _LETTERED) or any(map(_has_lettering, tree.children(node)))


def _lettered(node: tree.N, taken: frozenset[str]) -> tree.N:
    if not _has_lettering(node):
        return node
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
    """A line gets a number if it gives a fact that is `cited`."""

    routine: set[tree.Formula]
    cited: set[tree.Formula]
    count: int = 0
    numbers: dict[tree.Formula, int] = field(default_factory=dict)
    axioms: dict[str, str] = field(default_factory=dict)  # By the labels of their instances.

    def proof(self, lines: list[_Line], depth: int) -> Iterator[Step]:
        outside = dict(self.numbers)
        for line in lines:
            yield from self._line(line, depth)
        self.numbers = outside

    def _is_told(self, branch: list[_Line]) -> bool:
        first = branch[0].deduction
        is_measure = isinstance(
            quantifiers(first.before.goal)[0], tree.Integrable | tree.Determined
        )
        if is_measure or first.before.goal in self.routine:
            return False
        *openings, last = branch
        if all(line.deduction.data["rule"] in _OPENINGS for line in openings):
            rule = last.deduction.data["rule"]
            return any(map(self._is_told, last.branches)) if rule == "split" else rule != "evident"
        return True

    def _giving(self, words: str, facts: Sequence[tree.Formula], depth: int) -> Step:
        if self.cited.intersection(facts):
            self.count += 1
            self.numbers |= dict.fromkeys(facts, self.count)
            words = f"({self.count}) {words}"
        return Step(words, shown(shapes.joined("and", facts)), depth)

    def _grounds(self, one: Deduction) -> str:
        """What a step by arithmetic uses: lines by their numbers, and the rest in full."""
        facts = [fact for fact in _facts(one) if not _is_a_count(fact)]
        numbers = sorted({self.numbers[fact] for fact in facts if fact in self.numbers})
        rest = dict.fromkeys(fact for fact in facts if fact not in self.numbers)
        others = ", ".join(map(shown, rest)) if len(rest) <= _MOST_NAMED else None
        if others is None or len(others) > _LONGEST_ASIDE:
            others = "the hypotheses"
        listed = ", ".join(f"({number})" for number in numbers)
        return " and ".join(filter(None, (listed, others)))

    def _by_arithmetic(self, one: Deduction) -> str:
        goal, grounds = one.before.goal, self._grounds(one)
        if isinstance(goal, tree.Relation) and (values := in_numbers(goal)) and not grounds:
            return f"In numbers, {values} in"
        methods = dict.fromkeys(filter(None, map(_METHODS.get, _rules(one.data.get("then")))))
        by = f" by {' and '.join(methods)}," if methods else ""
        if grounds:
            return f"From {grounds},{by or ' by algebra,'}"
        if getattr(goal, "operator", "") == "==" and not by:
            return "Multiplied out, both sides are the same in"
        return f"For all numbers,{by.replace(' and products of these', '')}"

    def _line(self, line: _Line, depth: int) -> Iterator[Step]:
        one = line.deduction
        data, goal = one.data, one.before.goal
        if data["rule"] == "split":
            self.routine.update(conditions(goal))
        told = list(filter(self._is_told, line.branches))
        match data["rule"]:
            case "fix":
                where = [shown(part) for part in _learnt(one) if part]
                within = f" with {' and '.join(where)}" if where else ""
                yield Step(f"Take any {data['name']}{within}.", None, depth)
            case "assume":
                yield self._giving("Assume that", _learnt(one), depth)
            case "suppose":
                yield Step("Suppose the opposite, and seek a contradiction.", None, depth)
            case "have" if _is_about_norms(reading.formula(data["formula"])):
                pass
            case "have" if told and not _is_a_count(reading.formula(data["formula"])):
                if last := _by_arithmetic_alone(told[0]):
                    yield self._giving(self._by_arithmetic(last), _learnt(one), depth)
                else:
                    yield self._giving(_FIRST, _learnt(one), depth)
                    yield from self.proof(told[0], depth + 1)
            case "use" if axiom := self.axioms.get(data.get("known", "").partition(".")[0]):
                said = [part for part in _learnt(one) if not isinstance(part, tree.Defined)]
                yield self._giving(f"By the fact “{axiom}”,", said, depth)
            case "use" if data.get("fact") not in _ROUTINE_FACTS and _learnt(one):
                yield self._giving(_source(one, self.numbers), _learnt(one), depth)
                yield from self._branches(told, depth + 1)
            case "surely" if data["open"]:
                yield Step(
                    "Take an outcome at which all that holds almost surely does.", None, depth
                )
            case "law":
                yield self._giving("By the law of the variable,", _learnt(one), depth)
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
            case "processed":
                self.axioms[data["as"]] = "data processing"
            case "radius":
                self.axioms[data["as"]] = "information radius"
            case "restated":
                yield Step("By the law of the variable,", shown(goal), depth)
            case "copies":
                self.axioms[data["as"]] = "copies"
            case "split" if len(told) == 1:
                yield from self.proof(told[0], depth)
            case "split":
                yield from self._branches(told, depth)
            case "absurd":
                yield Step("This case cannot arise.", None, depth)
                yield from self._branches(told, depth + 1)
            case "reweighed" | "shifted" | "frozen":
                self.axioms[data["as"]] = measures.NAMES[data["rule"]]
            case "induction":
                way = "downward induction" if data.get("down") else "induction"
                yield Step(f"By {way} on {getattr(goal, 'variable', '')}.", None, depth)
                yield from self._branches(line.branches, depth + 1)
            case "cases":
                for heading, branch in zip(("If", "Otherwise,"), line.branches, strict=True):
                    yield self._giving(heading, _new(one, branch[0].deduction), depth)
                    yield from self.proof(branch, depth + 1)
            case "combination":
                yield from _combination(one, depth)
            case "scalar":
                yield Step(self._by_arithmetic(one), shown(goal), depth)
            case "evident":
                yield Step(_END, shown(goal), depth)
            case "have" | "use" | "surely":
                pass
            case rule:
                yield Step(f"By the rule “{rule}”,", shown((one.after or one.before).goal), depth)
                yield from self._branches(told, depth + 1)

    def _branches(self, branches: list[list[_Line]], depth: int) -> Iterator[Step]:
        for branch in branches:
            first = branch[0].deduction
            if first.role == "premise" and first.data["rule"] == "split":
                yield Step("Of its hypotheses, these need a proof:", None, depth)
                yield from self._branches(
                    list(filter(self._is_told, branch[0].branches)), depth + 1
                )
            elif first.role == "part" and (last := _by_arithmetic_alone(branch)):
                yield Step(self._by_arithmetic(last), shown(first.before.goal), depth)
            else:
                yield Step(_HEADINGS.get(first.role, "Show that"), shown(first.before.goal), depth)
                yield from self.proof(branch, depth + 1)


def _learnt(one: Deduction) -> list[tree.Formula]:
    label, known = one.data.get("as"), (one.after or one.before).known
    parts = [part for name, part in known.items() if name.partition(".")[0] == label]
    return [part for part in parts if not isinstance(part, tree.Integrable)] or parts


def _by_arithmetic_alone(branch: list[_Line]) -> Deduction | None:
    """Its last step, if that is arithmetic and the others only open the goal."""
    *openings, last = (line.deduction for line in branch)
    is_plain = all(one.data["rule"] in _OPENINGS for one in openings)
    return last if is_plain and last.data["rule"] == "scalar" else None


def _facts(one: Deduction) -> list[tree.Formula]:
    """Those that a step names."""
    data = one.data
    labels = [data["known"]] if data["rule"] == "use" and "known" in data else []
    if data["rule"] == "scalar":
        labels = [*data.get("facts", []), *(label for label, _ in data.get("rewrite", []))]
    return [one.before.known[label] for label in labels]


def _rules(proof: object) -> Iterator[str]:
    if isinstance(proof, dict):
        yield proof.get("rule", "")
        proof = [] if proof.get("rule") == "derive" else list(proof.values())
    for part in proof if isinstance(proof, list) else ():
        yield from _rules(part)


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


def _source(one: Deduction, numbers: Mapping[tree.Formula, int]) -> str:
    data = one.data
    if "fact" in data:
        return f"By the fact “{data['fact']}”,"
    if "lemma" in data:
        return f"By {data['lemma']}{_values(data)},"
    if "library" in data:
        return f"By the lemma “{shelf.entries()[data['library']]['title']}”{_values(data)},"
    source = one.before.known[data["known"]]
    if source in cauchy_schwarz.LEMMAS:
        return "By the Cauchy-Schwarz inequality,"
    if isinstance(source, tree.Quantifier) and source.kind == "some":
        return f"So there is a {data['with'][0]} with"
    origin = "a hypothesis" if data["known"].startswith("h") else "what was shown"
    return f"From ({numbers[source]})," if source in numbers else f"From {origin},"


def _values(data: Mapping[str, Any]) -> str:
    """What a lemma's variables stand for, where that is not themselves."""
    pairs = []
    for name, value in read_values(data.get("values", {})).items():
        if isinstance(value, tree.Template):
            letters = dict(
                zip(value.parameters, map(tree.Name, _free_letters(value)), strict=False)
            )
            indices = ", ".join(letter.name for letter in letters.values())
            name, value = (
                f"{name}[{indices}]" if indices else name,
                tree.substitute(value.body, letters),
            )
        if (text := shown(value)).replace("(", "[").replace(")", "]") != name:
            pairs.append(f"{name} = {text}")
    listed = ", ".join(pairs)
    return f" with {listed}" if 0 < len(listed) <= _LONGEST_ASIDE else ""


def _free_letters(template: tree.Template) -> Iterator[str]:
    taken = tree.free_names(template.body).difference(template.parameters)
    return (letter for letter in _LETTERS + "uvw" if letter not in taken)


def _combination(one: Deduction, depth: int) -> Iterator[Step]:
    """That the square of a root is what is under it goes without saying."""
    known, goal = one.before.known, shown(one.before.goal)
    parts = [(reading.term(weight), known[label]) for label, weight, _ in one.data["weights"]]
    parts = [pair for pair in parts if not norms.is_a_square_of_a_root(pair[1])]
    if not parts:
        is_identity = "rest" not in one.data
        yield Step("Multiplied out, both sides agree in" if is_identity else "So", goal, depth)
        return
    if len(parts) == 1 and "rest" not in one.data and shown(parts[0][1]) == goal:
        yield Step(_END, goal, depth)
        return
    yield Step("Add these multiples, whose signs are checked:", None, depth)
    for weight, fact in parts:
        yield Step(f"{shown(weight)} times", shown(fact), depth + 1)
    if (rest := reading.term(one.data.get("rest", "0"))) != tree.ZERO:
        yield Step("and, as it is not negative,", shown(rest), depth + 1)
    yield Step("Their sum says that", goal, depth)
