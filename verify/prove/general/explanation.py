"""A checked proof about families, vectors or functions, in words. No verdict rests on this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, cast

from verify.claims.evidence import Step
from verify.kernel import reading
from verify.kernel.general import measures
from verify.kernel.general.canonical import canonical_formula
from verify.kernel.general.definedness import conditions
from verify.kernel.general.lemmas import read_values
from verify.kernel.general.states import Deduction
from verify.kernel.theorem import Theorem
from verify.language import shelf
from verify.language.printing import SUM, strength, to_text
from verify.prove.general import routine
from verify.prove.general.routine import Move, Routine, learnt
from verify.prove.general.setting import Label, Line, Setter, Words
from verify.prove.general.vectors import cauchy_schwarz, norms
from verify.prove.shorthand import Shorthand, length
from verify.prove.signs import in_numbers
from verify.terms import shapes, tree
from verify.terms.sequent import Assertion

_LETTERS = "ijklmrsuvw"
_HEADINGS = {"base": "The base:", "step": "The step:", "premise": "It needs"}
_METHODS = {
    "monotone": "the sign of a derivative", "concave": "concavity", "cases": "cases",
    "intervals": "interval arithmetic", "polynomial": "the signs of polynomials",
    "derive": "calculus", "expansion": "a series with its remainder",
}  # fmt: skip
_AXIOMS = {
    "variational": "variational bound", "processed": "data processing",
    "radius": "information radius", "copies": "copies", **measures.NAMES,
}  # fmt: skip
_FIRST = "First show that"
_END = ["That gives what was to be shown:"]
_FROM_GIVEN = ["From a hypothesis,"]
_AT_AN_OUTCOME = ["Argue outcome by outcome, ignoring a set of chance 0."]
_GIVEN, _ROUTINE = "the hypotheses", "routine conditions"
_LONGEST_ASIDE, _MOST_NAMED = 130, 3


def explained(theorem: Theorem[Assertion], defined: Sequence[Shorthand] = ()) -> list[Step]:
    """The main line of the argument, and last the kinds of routine condition that it leaves out."""
    whole, deductions = theorem.sequent, theorem.deductions
    own = tree.free_names(whole.formula).union(*map(tree.free_names, whole.hypotheses))
    fixed = {one.data["name"] for one in deductions if one.data["rule"] == "fix"}
    setter = Setter(own, [one for one in defined if one.name not in own | fixed])
    teller = _Teller(setter, Routine(whole), deductions)
    lines = teller.proof(routine.nested(deductions), 0)
    if kinds := [kind for kind in routine.KINDS if kind in teller.left_out]:
        said = f"The kernel also checked routine conditions, left out here: {'; '.join(kinds)}."
        lines.append(Line([said], None, 0))
    return setter.steps(lines)


@dataclass
class _Teller:
    """`origins` has, by the kernel's label, the line that gave a fact, or else what kind it is."""

    setter: Setter
    routine: Routine
    deductions: Sequence[Deduction]
    origins: dict[str, Label | str] = field(default_factory=dict)
    axioms: dict[str, str] = field(default_factory=dict)  # By the labels of their instances.
    left_out: set[str] = field(default_factory=set)
    serials: Iterator[int] = field(default_factory=count)

    def proof(self, moves: Sequence[Move], depth: int) -> list[Line]:
        outside, lines = dict(self.origins), list[Line]()
        for move in moves:
            for line in self._move(move, depth):
                before = lines[-1].formula if lines and lines[-1].depth == depth else None
                if not (line.words is _END and before and line.formula in _parts(before)):
                    lines.append(line)
        self.origins = outside
        return lines

    def _is_told(self, branch: list[Move]) -> bool:
        *openings, last = branch
        only_opens = all(move.rule in routine.OPENINGS for move in openings)
        if only_opens and last.rule == "evident":
            return False
        if kind := self.routine.of_proof(branch):
            self.left_out.add(kind)
            return False
        if only_opens and last.rule == "split":
            self.routine.conditions.update(conditions(last.deduction.before.goal))
            return any(map(self._is_told, last.branches))
        return True

    def _line(self, words: str | Words, formula: tree.Node | None, depth: int) -> Line:
        words = [words] if isinstance(words, str) else words
        return Line(words, formula and self.setter.shown(formula), depth, Label(next(self.serials)))

    def _giving(self, label: str, *lines: Line) -> Sequence[Line]:
        """The first of the lines states the fact that the kernel knows by this label."""
        self.origins[label] = lines[0].label or _ROUTINE
        return lines

    def _learning(self, one: Deduction, words: str | Words, depth: int) -> Sequence[Line]:
        facts = learnt(one)
        facts = [fact for fact in facts if not isinstance(fact, tree.Defined)] or facts
        return self._giving(one.data["as"], self._line(words, shapes.joined("and", facts), depth))

    def _origin(self, label: str) -> Label | str:
        root = label.partition(".")[0]
        return self.origins.get(root, _GIVEN if root[0] in "hf" else "what was shown")

    def _grounds(self, one: Deduction, labels: Iterable[str]) -> Words:
        """Lines by their numbers, and the other facts in full if they are few."""
        facts = {k: one.before.known[k] for k in labels if self._origin(k) != routine.NORMS}
        origins = {k: self._origin(k) for k, fact in facts.items() if not routine.is_a_count(fact)}
        lines = sorted({one for one in origins.values() if isinstance(one, Label)})
        rest = {facts[k]: one for k, one in origins.items() if isinstance(one, str)}
        quoted = [self.setter.shown(fact) for fact in rest] if len(rest) <= _MOST_NAMED else None
        if quoted is None or sum(map(length, quoted)) > _LONGEST_ASIDE:
            kinds = sorted(set(rest.values()), reverse=True)
            return _listed([*([one] for one in lines), *([kind] for kind in kinds)])
        return _listed([[one] for one in (*lines, *quoted)])

    def _by_arithmetic(self, one: Deduction) -> Words:
        goal, grounds = one.before.goal, self._grounds(one, _cited(one))
        if not grounds and isinstance(goal, tree.Relation) and (values := in_numbers(goal)):
            return [f"In numbers, {values} in"]
        methods = dict.fromkeys(filter(None, map(_METHODS.get, _rules(one.data.get("then")))))
        by = f" by {' and '.join(methods)}," if methods else ""
        if grounds:
            return ["From ", *grounds, f",{by or ' by algebra,'}"]
        if getattr(goal, "operator", "") == "==" and not by:
            return ["Multiplied out, both sides are the same in"]
        return [f"For all numbers,{by}"]

    def _shown_that(self, heading: str, branch: list[Move], depth: int) -> list[Line]:
        """A goal and its proof. If that is one step, one line tells both."""
        head = self._line(heading, branch[0].deduction.before.goal, depth)
        assert head.formula is not None
        lines = self.proof(branch, depth + 1)
        fixed = sum(move.rule == "fix" for move in branch)
        steps = [line for line in lines if line.words is not _AT_AN_OUTCOME][fixed:]
        forms = _opened(head.formula)
        is_reached = steps and any(one in forms for one in _parts(steps[-1].formula))
        if is_reached and heading.endswith("how that") and (words := _in_one(steps)):
            return [replace(head, words=words)]
        ended = ["That gives what was to be shown."]
        return [head] + [
            Line(ended, None, one.depth) if one.words is _END and one.formula in forms else one
            for one in lines
        ]

    def _move(self, move: Move, depth: int) -> Iterator[Line]:
        one = move.deduction
        data, goal = one.data, one.before.goal
        match move.rule:
            case "fix":
                self.origins[data.get("as", "")] = _GIVEN
                yield Line([f"Take any {data['name']}", *self._range(one), "."], None, depth)
            case "assume":
                yield from self._learning(one, "Assume that", depth)
            case "suppose":
                yield from self._learning(one, "For a contradiction, suppose that", depth)
            case "have" if self._is_told(move.branches[0]):
                lines = self._shown_that(_FIRST, move.branches[0], depth)
                yield from self._giving(data["as"], *lines)
            case "have":
                self.origins[data["as"]] = _ROUTINE
            case "use":
                yield from self._use(move, depth)
            case "surely":
                opened = data.get("open", {})
                self.origins |= {new: self._origin(old) for old, new in opened.items()}
                yield from [Line(_AT_AN_OUTCOME, None, depth)] * bool(opened)
            case "law" if isinstance(learnt(one)[0], tree.Implication):
                self._to_be_used(data["as"], "the law of the variable")
            case "law":
                yield from self._learning(one, "By the law of the variable,", depth)
            case "integrable" | "determined" | "grouped":
                yield self._line("By the variables that it is made of,", goal, depth)
            case "densities":
                pairs = (f"{k} of {to_text(reading.law(law))}" for k, law in data["names"].items())
                draws = ", at each of the independent draws" * ("count" in data)
                taken = f"Take the densities {', '.join(pairs)}, against one law{draws}."
                yield Line([taken], None, depth)
            case rule if rule == "information" or rule in _AXIOMS:
                self._to_be_used(data["as"], f"the fact “{_AXIOMS.get(rule) or data['axiom']}”")
            case "restated":
                yield self._line("By the law of the variable,", goal, depth)
            case "split":
                yield from self._split(move, depth)
            case "absurd":
                yield Line(["This case cannot arise."], None, depth)
                yield from self._branches(filter(self._is_told, move.branches), depth + 1)
            case "induction":
                way = "downward induction" if data.get("down") else "induction"
                yield Line([f"By {way} on {getattr(goal, 'variable', '')}."], None, depth)
                yield from self._branches(move.branches, depth + 1)
            case "cases":
                yield from self._cases(move, depth)
            case "combination":
                yield from self._combination(move, depth)
            case "scalar":
                yield self._line(self._by_arithmetic(one), goal, depth)
            case "evident":
                yield self._ending(one, depth)
            case rule:
                yield self._line(f"By the rule “{rule}”,", (one.after or one.before).goal, depth)
                yield from self._branches(filter(self._is_told, move.branches), depth + 1)

    def _to_be_used(self, label: str, source: str) -> None:
        """It is told where a step draws a conclusion from it."""
        self.axioms[label] = self.origins[label] = source

    def _ending(self, one: Deduction, depth: int) -> Line:
        parts = list(shapes.conjuncts(one.before.goal))
        told = [part for part in parts if part not in self.routine.conditions]
        return self._line(_END, shapes.joined("and", told or parts), depth)

    def _range(self, fix: Deduction) -> Words:
        goal = fix.before.goal
        if not (learnt(fix) and isinstance(goal, tree.Quantifier)):
            return []
        return [" in ", self.setter.shown(goal.lower), "..", self.setter.shown(goal.upper)]

    def _branches(self, branches: Iterable[list[Move]], depth: int) -> Iterator[Line]:
        for branch in branches:
            role = branch[0].deduction.role
            if role == "premise" and branch[0].rule == "split":
                yield Line(["Of its hypotheses, these need a proof:"], None, depth)
                yield from self.proof(branch, depth + 1)
            else:
                yield from self._shown_that(_HEADINGS.get(role, "Show that"), branch, depth)

    def _split(self, move: Move, depth: int) -> Iterator[Line]:
        one = move.deduction
        self.routine.conditions.update(conditions(one.before.goal))
        told = list(map(self._is_told, move.branches))
        if not any(told):
            yield self._ending(one, depth)
        for label, branch, is_told in zip(one.data["as"], move.branches, told, strict=True):
            if not is_told:
                self.origins[label] = _ROUTINE
            elif sum(told) == 1 and one.role != "premise":
                yield from self.proof(branch, depth)
            else:
                yield from self._giving(label, *self._shown_that("Show that", branch, depth))

    def _cases(self, move: Move, depth: int) -> Iterator[Line]:
        labels = move.deduction.data["as"]
        for heading, label, branch in zip(("If", "Otherwise,"), labels, move.branches, strict=True):
            known = branch[0].deduction.before.known
            facts = [fact for name, fact in known.items() if name.partition(".")[0] == label]
            # The last fact is the value of the case's indicator.
            case = shapes.joined("and", facts[:-1] if "truth" in move.deduction.data else facts)
            yield from self._giving(label, self._line(heading, case, depth))
            yield from self.proof(branch, depth + 1)

    def _use(self, move: Move, depth: int) -> Iterator[Line]:
        one, data = move.deduction, move.deduction.data
        axiom = self.axioms.get(data.get("known", "").partition(".")[0])
        told = list(filter(self._is_told, move.branches))
        if not learnt(one):
            return
        if axiom and not told and self._is_idle(one):
            self.left_out |= {routine.DEFINED for fact in learnt(one) if type(fact) is tree.Defined}
            self.origins[data["as"]] = _ROUTINE
            return
        if not told and (kind := self.routine.of_use(one)):
            self.left_out.add(kind)
            otherwise = routine.NORMS if kind == routine.NORMS else _ROUTINE
            is_instance = "known" in data and not axiom
            self.origins[data["as"]] = self._origin(data["known"]) if is_instance else otherwise
            return
        words = f"By {axiom}," if axiom else self._source(one)
        premises = list(self._branches(told, depth + 1))
        yield from self._learning(one, words, depth)
        yield from premises

    def _is_idle(self, use: Deduction) -> bool:
        """Whether it compares informations, and no step draws on it: the search takes many."""
        fact, label = learnt(use)[-1], use.data["as"]
        if not (isinstance(fact, tree.Relation) and isinstance(fact.left, tree.Information)):
            return False
        for one in self.deductions:
            if label in one.before.known or f"{label}.1" in one.before.known:
                named = [*_cited(one), *(row[0] for row in one.data.get("weights", ()))]
                named += [*one.data.get("open", ()), one.data.get("known", "")]
                if any(name.partition(".")[0] == label for name in named):
                    return False
                goals = _parts(one.before.goal) if one.data["rule"] == "evident" else ()
                if canonical_formula(fact) in map(canonical_formula, goals):
                    return False
        return True

    def _source(self, one: Deduction) -> Words:
        data = one.data
        if "fact" in data:
            return [f"By the fact “{data['fact']}”,"]
        if "lemma" in data:
            return [f"By {data['lemma']}", *self._values(data), ","]
        if "library" in data:
            title = shelf.entries()[data["library"]]["title"]
            return [f"By the lemma “{title}”", *self._values(data), ","]
        source, origin = one.before.known[data["known"]], self._origin(data["known"])
        if source in cauchy_schwarz.LEMMAS:
            return ["By the Cauchy-Schwarz inequality,"]
        if isinstance(source, tree.Quantifier) and source.kind == "some":
            return [f"So there is some {data['with'][0]} with"]
        return _FROM_GIVEN if origin == _GIVEN else ["From ", origin, ","]

    def _values(self, data: Mapping[str, Any]) -> Words:
        """What a lemma's variables stand for, where that is not themselves."""
        pairs = []
        for name, value in read_values(data.get("values", {})).items():
            if isinstance(value, tree.Template):
                taken = tree.free_names(value.body).difference(value.parameters)
                free = (tree.Name(letter) for letter in _LETTERS if letter not in taken)
                letters = dict(zip(value.parameters, free, strict=False))
                indices = ", ".join(letter.name for letter in letters.values())
                name = f"{name}[{indices}]" if indices else name
                value = tree.substitute(value.body, letters)
            node = self.setter.shown(value)
            if to_text(node).replace("(", "[").replace(")", "]") != name:
                pairs.append((name, node))
        if not pairs or sum(length(node) for _, node in pairs) > _LONGEST_ASIDE:
            return []
        return [
            " with ",
            *[part for name, node in pairs for part in (", ", f"{name} = ", node)][1:],
        ]

    def _combination(self, move: Move, depth: int) -> Iterator[Line]:
        """That the square of a root is what is under it goes without saying."""
        one = move.deduction
        added, taken, has_signs = list[Words](), list[Words](), False
        for label, text, _ in one.data.get("weights", []):
            fact, origin = one.before.known[label], self._origin(label)
            if norms.is_a_square_of_a_root(fact):
                self.left_out.add(routine.NORMS)
                continue
            if isinstance(origin, str):
                words = "By hypothesis," if origin == _GIVEN else "Note that"
                yield (line := self._line(words, fact, depth))
                origin = line.label or origin
            weight = self.setter.shown(reading.term(text))
            is_taken = False
            if isinstance(weight, tree.Number):
                is_taken, weight = weight.value < 0, tree.Number(abs(weight.value))
            has_signs |= (
                not isinstance(weight, tree.Number) and getattr(fact, "operator", "") != "=="
            )
            size: Words = ["(", weight, ")"] if strength(weight) <= SUM else [weight]
            multiple = [origin] if weight == tree.ONE else [*size, " times ", origin]
            (taken if is_taken else added).append(multiple)
        if reading.term(one.data.get("rest", "0")) != tree.ZERO:
            rest = move.branches[0]
            lines = [self._line("Note that", rest[0].deduction.before.goal, depth)]
            lines = self._shown_that(_FIRST, rest, depth) if self._is_told(rest) else lines
            yield from lines
            added.append([lines[0].label or _ROUTINE])
        added, taken = (
            sorted(side, key=lambda words: cast(Label, words[-1])) for side in (added, taken)
        )
        goal, rewrites = one.before.goal, [label for label, _ in one.data.get("rewrite", [])]
        using: Words = [", using ", *self._grounds(one, rewrites)] if rewrites else []
        if not added and not taken:
            words = "Multiplied out, both sides agree in"
            yield self._line(["Multiplied out", *using, ","] if using else words, goal, depth)
        elif len(added + taken) == 1 and len((added + taken)[0]) == 1:
            yield self._line(["From ", *(added + taken)[0], *using, ","], goal, depth)
        else:
            both: Words = [", and subtracting ", *_listed(taken)] if taken else []
            summed = ["Adding ", *_listed(added), *both] if added else ["Subtracting ", *both[1:]]
            signs = ", where no inequality's multiplier is negative" * has_signs
            yield self._line([*summed, *using, f"{signs},"], goal, depth)


def _listed(items: Sequence[Words]) -> Words:
    words: list[str | Label | tree.Node] = []
    for place, item in enumerate(items):
        words += [" and " if place == len(items) - 1 else ", ", *item] if place else item
    return words


def _parts(formula: Any) -> list[tree.Formula]:
    return [*shapes.conjuncts(formula), formula] if formula else []


def _opened(formula: tree.Node) -> list[tree.Node]:
    """It, and what is left to show at any values and at an outcome."""
    is_closed = isinstance(formula, tree.Surely) or getattr(formula, "kind", "") == "all"
    return [formula, *(_opened(tree.children(formula)[0]) if is_closed else ())]


def _in_one(steps: Sequence[Line]) -> Words | None:
    """The words of the last, quoting the others, if they are short cases of hypotheses."""
    *before, last = steps
    quoted = {one.label: one.formula for one in before if one.formula and one.words is _FROM_GIVEN}
    is_short = sum(map(length, quoted.values())) <= _LONGEST_ASIDE
    if last.words is _END or len(quoted) < len(before) or not is_short:
        return None
    words = [quoted.pop(one, one) if isinstance(one, Label) else one for one in last.words]
    return None if quoted else words


def _cited(one: Deduction) -> list[str]:
    """The labels of the facts that a step by arithmetic is given."""
    return [*one.data.get("facts", []), *(label for label, _ in one.data.get("rewrite", []))]


def _rules(proof: object) -> Iterator[str]:
    if isinstance(proof, dict):
        yield proof.get("rule", "")
        proof = [] if proof.get("rule") == "derive" else list(proof.values())
    for part in proof if isinstance(proof, list) else ():
        yield from _rules(part)
