"""A proof under construction: steps forward from a state, of which only the used ones are kept."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, TypeAlias

from verify.kernel.general import lemmas, rules
from verify.kernel.general.canonical import canonical_formula
from verify.kernel.general.leaves import is_open
from verify.kernel.general.states import State, labelled
from verify.library import FUNCTIONS
from verify.terms import logic, shapes, tree
from verify.terms.sequent import Assertion
from verify.terms.sorts import is_vector
from verify.terms.tree import Expr, Formula, Implication, Quantifier, Template

Data: TypeAlias = dict[str, Any]

# How hard a goal is tried. Each level above these allows one more tactic in a row.
EVIDENT, LIGHT, DIRECT = -2, -1, 0

_INDEX_LETTERS = "ijklmrs"
_TRUISM = tree.Defined(tree.ZERO)


class Proof(NamedTuple):
    """Steps that still hold terms and proofs, the labels they rest on, and the names they make."""

    steps: list[Data]
    uses: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()


def closing(data: Data, *inner: Proof, uses: Iterable[str] = ()) -> Proof:
    return Proof(
        [data],
        frozenset(uses).union(*(one.uses for one in inner)),
        frozenset[str]().union(*(one.names for one in inner)),
    )


class Prover(Protocol):
    steps: int  # What one call of the prover for numbers may spend.
    memory: dict[Any, Any]
    advised: list[str]
    stuck_step: Formula | None

    def prove(self, state: State, level: int) -> Proof | None: ...
    def by_induction(self, page: Page) -> Proof | None: ...
    def label(self, formula: object) -> str: ...
    def spend(self, work: float) -> None: ...


class _Entry(NamedTuple):
    step: Proof
    gives: frozenset[str] | None  # None, for a step that must stay.


@dataclass
class Page:
    """`doubts` are conditions on indices that would have given a fact, and may be worth a split.

    `given` is what was known at the top of the page. The `passing` facts served this goal, and
    would only clutter another.
    """

    prover: Prover
    state: State
    entries: list[_Entry] = field(default_factory=list)
    doubts: list[tree.Relation] = field(default_factory=list)
    passing: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.given = self.state.known

    def copy(self) -> Page:
        other = Page(self.prover, self.state, list(self.entries), list(self.doubts))
        other.given, other.passing = self.given, set(self.passing)
        return other

    def beside(self, goal: Formula) -> Page:
        """A new page for another goal, with all that is known here."""
        return Page(self.prover, self._lasting().showing(goal))

    def find(self, formula: Formula) -> str | None:
        wanted, known = canonical_formula(formula), self.state.known
        alike = (label for label, one in known.items() if type(one) is type(formula))
        return next((label for label in alike if canonical_formula(known[label]) == wanted), None)

    def new_name(self, wish: str, *beside: tree.Node) -> str:
        taken = self.state.names.union(*map(tree.free_names, beside))
        wishes = [wish] * wish.rstrip("_'").isidentifier() + list(_INDEX_LETTERS)
        return next((one for one in wishes if one not in taken), tree.fresh("i", taken))

    def attempt(self, formula: Formula, level: int) -> Proof | None:
        proof = self.prover.prove(self.state.showing(formula), EVIDENT)
        if proof is not None or level <= EVIDENT:
            return proof
        return self.prover.prove(self._lasting().showing(formula), level)

    def is_undecided(self, test: Formula) -> bool:
        """Whether neither it nor its opposite is evident."""
        return not (self.attempt(test, EVIDENT) or self.attempt(logic.negated(test), EVIDENT))

    def _lasting(self) -> State:
        known = {label: one for label, one in self.state.known.items() if label not in self.passing}
        return replace(self.state, known=known) if self.passing else self.state

    def keep(self, formula: Formula, lasts: bool = True) -> None:
        """Say whether a known fact is handed on to other goals."""
        if (label := self.find(formula)) is not None and label not in self.given:
            (self.passing.discard if lasts else self.passing.add)(label)

    def have(self, formula: Formula, proof: Proof) -> dict[str, Formula]:
        return self.learn(
            closing({"rule": "have", "formula": formula, "proof": proof}, proof), formula
        )

    def show(self, formula: Formula, level: int) -> bool:
        """Make it known, if it can be proved."""
        if self.find(formula) is None and (proof := self.attempt(formula, level)) is not None:
            self.have(formula, proof)
            return True
        return self.find(formula) is not None

    def use(self, label: str, *values: Expr, level: int = EVIDENT) -> dict[str, Formula] | None:
        """Apply what is known as `label` to `values`. Its premises are tried at `level`."""
        return self._apply({"known": label}, self.state.known[label], [label], values, level)

    def cite(
        self, name: str, level: int = EVIDENT, of_numbers: bool = True, **values: Expr | Template
    ) -> dict[str, Formula] | None:
        """Apply a fact of the library."""
        return self.apply({"fact": name}, lemmas.fact(name), of_numbers, values, level)

    def apply(
        self,
        source: Data,
        lemma: Assertion,
        of_numbers: bool,
        values: Mapping[str, Expr | Template],
        level: int,
    ) -> dict[str, Formula] | None:
        general = lemmas.as_formula(lemma, of_numbers)
        values = {name: _as_observed(general, name, one) for name, one in values.items()}
        is_changed = of_numbers and general != lemmas.as_formula(lemma, False)
        source = {**source, "values": dict(values), **({"of_numbers": True} if is_changed else {})}
        formula = lemmas.substituted(general, values)
        return self._apply(source, formula, [], (), level, must=bool(lemma.hypotheses))

    def _apply(
        self,
        source: Data,
        formula: Formula,
        uses: list[str],
        values: Iterable[Expr],
        level: int,
        must: bool = False,
    ) -> dict[str, Formula] | None:
        """An open premise that is not proved stays in the result, unless it `must` be."""
        items: list[Expr | Proof] = []
        pending = list(values)
        while True:
            if isinstance(formula, Quantifier) and formula.kind == "all" and pending:
                must = bool(rules.in_range(formula, pending[0]))
                items.append(pending.pop(0))
                formula = rules.specialised(formula, items[-1])  # type: ignore[arg-type]
                continue
            if not isinstance(formula, Implication):
                break
            # Past a claim's hypotheses, an implication is what the claim says.
            is_optional = not must and (is_open(formula) or ("lemma" in source and bool(items)))
            is_range = must and bool(items)
            effort = EVIDENT if is_optional or is_range else level
            if is_range and _has_rounding(formula.premise):
                effort = LIGHT
            proof = self.attempt(formula.premise, effort)
            if proof is None and is_optional:
                break
            if proof is None:
                self._doubt(formula.premise)
                return None
            items.append(proof)
            formula, must = formula.conclusion, False
        if "known" in source and not items:
            return None
        proofs = [item for item in items if isinstance(item, Proof)]
        return self.learn(
            closing({"rule": "use", **source, "with": items}, *proofs, uses=uses), formula
        )

    def _doubt(self, premise: Formula) -> None:
        parts = [part for part in shapes.conjuncts(premise) if not self.attempt(part, EVIDENT)]
        if len(parts) == 1 and isinstance(parts[0], tree.Relation) and parts[0] not in self.doubts:
            self.doubts.append(parts[0])

    def obtain(self, label: str) -> Expr:
        """Name the value that a known `for some` speaks of."""
        some = self.state.known[label]
        assert isinstance(some, Quantifier)
        name = self.new_name(some.variable, some)
        self.state, value = self.state.with_variable(name, some.sort, some)
        found = shapes.joined("and", [*rules.in_range(some, value), rules.body_at(some, value)])
        step = {"rule": "use", "known": label, "with": [Verbatim(name)]}
        self.learn(Proof([step], frozenset([label]), frozenset([name])), found)
        self.entries[-1] = self.entries[-1]._replace(gives=None)
        return value

    def mark(self, note: object) -> None:
        """Leave a note for the search below, as a truism that no proof rests on."""
        self.state = self.state.knowing(self.prover.label(note), _TRUISM)

    def is_marked(self, note: object) -> bool:
        return self.prover.label(note) in self.state.known

    def fix(self) -> Expr:
        goal = self.state.goal
        assert isinstance(goal, Quantifier)
        name = self.new_name(goal.variable)
        value = tree.variable(name, goal.sort)
        label = self.prover.label(shapes.joined("and", [*rules.in_range(goal, value), goal]))
        self._on_the_goal({"rule": "fix", "name": name, "as": label}, name)
        return value

    def assume(self) -> None:
        assert isinstance(self.state.goal, Implication)
        self._on_the_goal({"rule": "assume", "as": self.prover.label(self.state.goal.premise)})

    def suppose(self) -> None:
        self._on_the_goal({"rule": "suppose", "as": self.prover.label(tree.Not(self.state.goal))})

    def _on_the_goal(self, data: Data, *names: str) -> None:
        self.state = rules.ON_THE_GOAL[data["rule"]](self.state, data)
        self.entries.append(_Entry(Proof([data], frozenset(), frozenset(names)), None))

    def learn(self, step: Proof, formula: Formula) -> dict[str, Formula]:
        """Take a step of a rule that makes `formula` known."""
        label = step.steps[0]["as"] = self.prover.label(formula)
        found = labelled(label, formula)
        if not found.keys() <= self.state.known.keys():
            self.state = self.state.knowing(label, formula)
            self.entries.append(_Entry(step, frozenset(found)))
        return found

    def finish(self, level: int) -> Proof | None:
        """Hand the goal back to the search."""
        return self.closed_by(self.attempt(self.state.goal, level))

    def closed_by(self, proof: Proof | None) -> Proof | None:
        if proof is None:
            return None
        steps, uses, names = list(proof.steps), set(proof.uses), set(proof.names)
        for step, gives in reversed(self.entries):
            if gives is None or gives & uses:
                label = step.steps[0]["as"]
                uses = {one for one in uses if step_of(one) != label} | step.uses
                steps[:0] = step.steps
                names |= step.names
        return Proof(steps, frozenset(uses), frozenset(names))

    def by_cases(self, test: Formula, level: int) -> Proof | None:
        data: Data = {"rule": "cases", "on": test, "as": []}
        proofs = []
        for case, truth in ((test, tree.ONE), (logic.negated(test), tree.ZERO)):
            if not is_open(test):
                data["truth"] = True
                case = shapes.joined(
                    "and", [case, tree.Relation("==", tree.indicator(test), truth)]
                )
            data["as"].append(label := self.prover.label(case))
            if (proof := self.prover.prove(self._lasting().knowing(label, case), level)) is None:
                return None
            proofs.append(without(proof, label))
        return self.closed_by(closing(data | {"then": proofs[0], "otherwise": proofs[1]}, *proofs))


class Verbatim(NamedTuple):
    """A part of a certificate that is written already."""

    value: object


def without(proof: Proof, label: str) -> Proof:
    """Once `label` is supplied by the step around it."""
    outer = (one for one in proof.uses if step_of(one) != label)
    return proof._replace(uses=frozenset(outer))


def _has_rounding(formula: Formula) -> bool:
    """That `floor(2^n)` is in a range takes more than linear arithmetic."""
    calls = (part for part in tree.walk(formula) if isinstance(part, tree.Call))
    return any(FUNCTIONS[call.function].whole for call in calls)


def _as_observed(lemma: Formula, name: str, value: Expr | Template) -> Expr | Template:
    """A vector that a lemma only conditions on goes in as several variables."""
    if isinstance(value, Template) or not (is_vector(value) and tree.is_random(value)):
        return value
    theirs = logic.unknowns(lemma).get(name)
    is_number = isinstance(theirs, tree.Random) and theirs.sort is tree.Sort.REAL
    return tree.Joint((value,)) if is_number else value


def step_of(label: str) -> str:
    """The label of the step that gave this fact: `k3` for its part `k3.2`."""
    return label.partition(".")[0]
