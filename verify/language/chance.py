"""The builder for arbitrary random variables and laws, conditioning, entropy and information."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from lark import Token, Tree

from verify.language.builder import Binding, branches
from verify.language.general import GeneralBuilder
from verify.language.printing import to_text
from verify.language.syntax import FORMULAS, Syntax
from verify.library import FUNCTIONS, LAWS
from verify.terms import chance, logic, shapes, tree
from verify.terms.tree import NOTHING, Expr, Sort, is_random

_MEANS = {"P": ("event",), "E": ("expr",), "Var": ("expr",), "Cov": ("X", "Y")}
_OF_LAWS = (*LAWS, "Mixture", "Copies")
_OF_VARIABLES = ("entropy", "information", "joint")


def needs_outcomes(texts: Iterable[Syntax], own_names: Iterable[str]) -> bool:
    """Whether they say more than a functional can that holds the laws of its own variables."""
    calls = {*_OF_VARIABLES, "Categorical"} - set(own_names)
    for node in (node for text in texts for node in text.iter_subtrees()):
        first = node.children[0]
        if node.data in ("randoms", "measures", "member_law", "related", "integrable", "surely"):
            return True
        if node.data == "determined" or (node.data == "call" and first in calls):
            return True
        if node.data == "conditions" and _variables_among(branches(node)):
            return True
    return False


def _variables_among(nodes: list[Syntax]) -> list[Syntax]:
    return [one for one in nodes if one.data not in (*FORMULAS, "draw")]


@dataclass(frozen=True)
class ChanceBuilder(GeneralBuilder):
    def formula(self, node: Syntax) -> tree.Formula:
        parts = branches(node)
        match node.data:
            case "surely":
                match body := self.formula(parts[0]):
                    case tree.Implication(premise, conclusion) if not is_random(premise):
                        return tree.Implication(premise, tree.Surely(conclusion))
                return tree.Surely(body)
            case "integrable":
                return self.sorted(tree.Integrable(self.expression(parts[0])), node)
            case "determined":
                return tree.Determined(self._variables(parts[:1]), self._variables(parts[1:]))
            case "related":
                return self._related(parts)
        match built := super().formula(node):
            case tree.Relation("<", tree.Expectation(term, tree.NOTHING), tree.INFINITY):
                return tree.Integrable(term)
        return built

    def value(self, node: Syntax) -> Expr:
        """An expression, or several variables together."""
        is_slice = node.data == "indexed" and any(one.data == "span" for one in branches(node))
        is_joint = node.data == "call" and node.children[0] == "joint"
        is_several = self.reading.has_outcomes and (is_slice or is_joint)
        return self._variables([node]) if is_several else self.expression(node)

    def stated(self, formula: tree.Formula, place: Syntax) -> tree.Formula:
        """A whole clause or statement, which holds almost surely if it is random."""
        if not (self.reading.has_outcomes and self.reading.knows_sorts):
            return formula
        if problem := _two_readings(formula):
            raise self.error(place, problem)
        formula = chance.surely(formula)
        for part in tree.walk(logic.plain(formula)):
            if isinstance(part, tree.Quantifier) and (problem := _unclear(part)):
                raise self.error(place, problem)
        return formula

    def law(self, node: Syntax) -> tree.Law | tree.Mixture:
        if node.data == "name" and node.children[0] in self.reading.measures:
            problem = f"{node.children[0]} is an arbitrary law, which stands only in a divergence,"
            raise self.error(node, f"{problem} or alone in a clause such as `X ~ p` in `given`.")
        if node.data == "call" and node.children[0] == "Categorical":
            raise self.error(
                node,
                "Categorical is stated in `given`: A ~ Categorical(p, k). Write a divergence "
                "as its sum, such as sum(p[j]*log(p[j]/q[j]), j, 1, k), or declare `p, q law`.",
            )
        return super().law(node)

    def law_of_variable(self, node: Syntax) -> tree.AnyLaw | tree.Categorical:
        if node.data in ("name", "indexed") and node.children[0] in self.reading.measures:
            if chance.input_law(law := self._compared(node)):
                problem = "A channel's output on a law stands only in a divergence. Draw its input"
                raise self.error(node, f"{problem} first, as in `X ~ p; Y ~ k[X]`.")
            return law
        if node.data != "call" or node.children[0] != "Categorical":
            return self.law(node)
        self._count(cast(Token, node.children[0]), branches(node), ("p", "k"))
        family, count = branches(node)
        if family.data not in ("name", "indexed"):
            problem = "Name the family of the chances, as in Categorical(p, k), and give them in"
            raise self.error(family, f"{problem} a clause, such as `p[j] = 1/k` or `p[1] == 1/3`.")
        one = Tree("number", [cast(Token, family.children[0]).update(value="1")])
        span = Tree[Token]("span", [one, count])
        return tree.Categorical(self._slice(Tree("indexed", [*family.children, span]), span))

    def _compared(self, node: Syntax) -> tree.AnyLaw:
        name = node.children[0]
        if node.data == "name" and name in self.reading.measures and name not in self.bound:
            return tree.as_law(tree.Unknown(str(name), Sort.LAW))
        if node.data == "indexed" and name in self.reading.measures:
            return self._law_at(cast(Token, name), branches(node))
        if node.data == "name" and self.reading.is_fragment and name not in self.reading.laws:
            return tree.as_law(tree.Unknown(str(name), Sort.LAW))
        return super()._compared(node)

    def _law_at(self, head: Token, given: list[Syntax]) -> tree.AnyLaw:
        """It may depend on any numbers and vectors, as p[M, X[t]] does, and last on a law."""
        self._note_use(head, len(given))
        *others, last = given
        word = last.children[0] if last.data in ("name", "indexed", "call") else None
        is_law = word in self.reading.measures or (last.data == "call" and word in _OF_LAWS)
        source = self._compared(last) if is_law else self.expression(last)
        indices = (*map(self.expression, others), cast(Expr, source))
        return tree.as_law(tree.Unknown(str(head), Sort.LAW, indices))

    def _declared_sort(self, name: str) -> Sort:
        return Sort.LAW if name in self.reading.measures else super()._declared_sort(name)

    def _bind(self, name: Token, sort: Sort) -> tuple[str, GeneralBuilder]:
        self._require_plain(name)
        return super()._bind(name, sort)

    def _binder(self, name: str, body: Syntax, variable: Syntax, *ends: Syntax) -> Expr:
        if variable.data == "name":
            self._require_plain(cast(Token, variable.children[0]))
        return super()._binder(name, body, variable, *ends)

    def _require_plain(self, name: Token) -> None:
        if name in self.reading.randoms | self.reading.measures:
            raise self.error(name, f"`{name}` has another meaning here. Rename this variable.")

    def _name(self, token: Token, infinite: bool) -> Expr:
        if token not in self.bound:
            self._refuse_law(token)
            if token in self.reading.randoms:
                self._note_use(token, 0)
                return tree.Random(str(token), self._declared_sort(token))
        return super()._name(token, infinite)

    def _member(self, head: Token, given: list[Syntax]) -> Expr:
        self._refuse_law(head)
        member = super()._member(head, given)
        if head in self.reading.randoms and isinstance(member, tree.Unknown):
            return tree.Random(member.name, member.sort, member.indices)
        return member

    def _refuse_law(self, name: Token) -> None:
        if name in self.reading.measures:
            problem = f"{name} is a law, and not a number. It stands in a divergence, such as KL."
            raise self.error(name, problem)

    def _expression(self, node: Syntax, infinite: bool) -> Expr:
        parts, head = branches(node), cast(Token, node.children[0])
        match node.data:
            case "span":
                problem = "A slice stands for several variables, and not for a number. It may come"
                raise self.error(node, f"{problem} after `given`, and in entropy and information.")
            case "conditions":
                problem = "Only P, E, Var, Cov, entropy and information take `given`."
                raise self.error(node, problem)
            case "restricted":
                test, value = self.event(parts[0]), self.expression(parts[1])
                return tree.Conditional(test, value, tree.ZERO)
            case "call" | "indexed" if head in _MEANS and self._is_mean(node):
                return self.sorted(self._mean(head, parts), head)
            case "call" if head in _OF_VARIABLES and not self._is_own(head):
                return self._information(head, parts)
            case "name":  # Straight there, as for a call, or deep definitions overflow the stack.
                return self._name(head, infinite)
        if node.data == "call":
            built = self.sorted(self._call(head, parts), head)
        else:
            built = super()._expression(node, infinite)
        if isinstance(built, tree.Drawing) and chance.has_chance(built):
            problem = f"This {head} states laws of its own, beside variables that `given` declares."
            raise self.error(head, f"{problem} Declare them all there, and use P, E or Var.")
        return built

    def _is_own(self, name: str) -> bool:
        known = self.reading.vocabulary
        return name in (*known.definitions, *known.externals, *self.reading.functions)

    def _is_mean(self, node: Syntax) -> bool:
        """Whether it is a functional that the builder for named laws cannot take as it is."""
        head, parts = str(node.children[0]), branches(node)
        if self._is_own(head) or not parts:
            return False
        if head == "P" and node.data == "indexed" and parts[0].data not in FORMULAS:
            return False
        is_plain = head != "Cov" and parts[-1].data != "conditions"
        has_draws = any(one.data == "draw" for one in parts)
        return not is_plain or (self.reading.has_outcomes and not has_draws)

    def _mean(self, head: Token, parts: list[Syntax]) -> Expr:
        parts, conditions = _split(parts)
        draws = [one for one in (*parts, *conditions) if one.data == "draw"]
        parts, conditions = (
            [one for one in row if one.data != "draw"] for row in (parts, conditions)
        )
        self._count(head, parts, _MEANS[head])
        variables = _variables_among(conditions)
        if variables and (draws or len(variables) < len(conditions)):
            problem = "Condition on events, or on variables that `given` declares, but not on both."
            raise self.error(variables[0], problem)
        if head == "P" and conditions and not variables:
            return self._chance_given(head, parts[0], conditions, draws)
        if not variables and (conditions or draws or not self.reading.has_outcomes):
            return self.expression(_written_out(head, parts, conditions, draws))
        given = self._variables(variables)
        if head == "P":
            values = [self.sorted(tree.indicator(self.event(parts[0])), head)]
        else:
            values = [self.expression(one) for one in parts]
        for value in values:
            self._refuse_outer_draws(head, value, False)
            self._require_random(value, head, is_mean=True)
        if head in ("P", "E"):
            built = tree.Expectation(values[0], given)
        else:
            built = chance.covariance(values[0], values[-1], given)
            self.sorted(built.operand, head)
        return self._sealed(built, head)

    def _chance_given(
        self, head: Token, event: Syntax, conditions: list[Syntax], draws: list[Syntax]
    ) -> Expr:
        """The event of P(log(X) > 0 given X > 0) need be defined only under its conditions."""
        built = self.expression(_written_out(head, [event], conditions, draws))
        joint = tree.children(built)[0]
        drawn = set(tree.bound_names(joint))
        if not any(_may_be_undefined(part, drawn) for part in tree.walk(tree.children(joint)[0])):
            return built
        guarded = Tree[Token]("implication", [Tree[Token]("both", [*conditions]), event])
        return self.expression(_written_out(head, [guarded], conditions, draws))

    def _information(self, head: Token, parts: list[Syntax]) -> Expr:
        if head == "joint":
            raise self.error(head, "joint(...) stands for several variables, and not for a number.")
        parts, conditions = _split(parts)
        given = self._variables(conditions)
        if head == "information":
            self._count(head, parts, ("X", "Y"))
            left, right = (self._variables([one]) for one in parts)
        else:
            self._count(head, parts[:1], ("X",))
            left = right = self._variables(parts)
            if self.reading.knows_sorts and not self._is_discrete(left):
                problem = "Entropy needs discrete variables. Give each a range, as in `X in 1..N`."
                raise self.error(parts[0], problem)
        return self._sealed(tree.Information(left, right, given), head)

    def _is_discrete(self, term: tree.Node) -> bool:
        if isinstance(term, tree.Random):
            return term.sort is Sort.WHOLE or term.name in self.reading.discrete
        if not is_random(term) or self._is_whole(cast(Expr, term)):
            return True
        return all(map(self._is_discrete, tree.children(term)))

    def _sealed(self, built: tree.N, head: Token) -> tree.N:
        """The t of `F(t) = P(X <= t)` is a number, also in F(Y), which P must not average over."""
        for name, binding in self.bound.items():
            owner = binding.function
            if owner is None or not is_random(binding.value):
                continue
            words = set(owner.body.scan_values(lambda one: one not in self.bound))
            has_others = name not in self.reading.randoms and words & self.reading.randoms
            is_number = owner.is_family or not name[0].isupper() or has_others
            if is_number and binding.value in tree.walk(built):
                raise self.error(
                    head,
                    f"{name} is given a random value, which this {head} may or may not average "
                    "over. If it does, use a function whose parameter has a capital letter "
                    "and is declared random.",
                )
        return built

    def _require_random(self, value: Expr, place: Syntax | Token, is_mean: bool = False) -> None:
        if not self.reading.knows_sorts or is_random(value):
            return
        names = sorted(one for one in _outer_names(value) if one.isidentifier())
        if names and (self.reading.strict or not is_mean):
            name = min(names, key=lambda name: not name[0].isupper())
            problem = f"Nothing here is random: {name} is a constant, even if it has a range."
            raise self.error(place, f"{problem} Declare `{name} random`, or give it a law.")

    def _variables(self, nodes: list[Syntax]) -> Expr:
        """Those of a list together. Each may be a slice."""
        found: list[Expr] = []
        for node in nodes:
            span = next((one for one in branches(node) if one.data == "span"), None)
            if node.data == "call" and node.children[0] == "joint" and not self._is_own("joint"):
                found.append(self._variables(branches(node)))
            elif node.data == "quantified" and branches(node)[0].data not in FORMULAS:
                body, *layers = branches(node)
                covered = self.quantified(layers, partial(_marked, subjects=[body]))
                found.append(self._as_slice(covered, node))
            elif node.data == "indexed" and span is not None:
                found.append(self._slice(node, span))
            else:
                found.append(self.expression(node))
            self._require_random(found[-1], node)
        return found[0] if len(found) == 1 else tree.Joint(tuple(found))

    def _as_slice(self, covered: tree.Formula, place: Syntax) -> Expr:
        if isinstance(covered, tree.Determined):
            return covered.term
        if not (isinstance(covered, tree.Quantifier) and chance.is_countable(covered)):
            raise self.error(place, "Variables run over a range, as in joint(X[i] for i in 1..n).")
        body = self._as_slice(covered.body, place)
        return tree.Slice(body, covered.variable, covered.lower, covered.upper)

    def _slice(self, node: Syntax, span: Syntax) -> tree.Slice:
        self.reading.letters += 1
        index = cast(Token, node.children[0]).update(value=f"k {self.reading.letters}")
        at = [Tree("name", [index]) if one is span else one for one in node.children]
        self.reading.whole_letters.add(str(index))
        bound = {**self.bound, str(index): Binding(tree.Name(str(index)))}
        inner, member = replace(self, bound=bound), Tree("indexed", at)
        rest = next((one for one in branches(member) if one.data == "span"), None)
        body = inner._slice(member, rest) if rest else inner.expression(member)
        ends = self._span(span)
        name = tree.fresh("k", tree.free_names(body).union(*map(tree.free_names, ends)))
        body = tree.substitute(body, {str(index): tree.Name(name)})
        return self.sorted(tree.Slice(body, name, *ends), span)

    def _related(self, parts: list[Syntax]) -> tree.Formula:
        listed, word, *quantifiers = parts
        subjects, kind = branches(listed), str(word.children[0])
        if quantifiers and (len(subjects) == 1 or kind != "identical"):
            if len(subjects) > 1:
                problem = "This has two readings. For pairs that are independent of one another, "
                problem += f"write `joint(X[i], Y[i]) {kind} for i in 1..n`. For each pair's two "
                raise self.error(subjects[1], f"{problem}members, bracket what comes before `for`.")
            covered = self.quantified(quantifiers, partial(_marked, subjects=subjects))
            return self._along_the_last(covered, kind, quantifiers[-1])
        if quantifiers:
            return self.quantified(
                quantifiers, lambda inner: inner.formula(Tree("related", [*parts[:2]]))
            )
        if len(subjects) == 1:
            problem = f"Name two variables, as in `X, Y {kind}`, or a family and its range, as in"
            raise self.error(word, f"{problem} `X[i] {kind} for i in 1..n`.")
        members = [self._variables([one]) for one in subjects]
        facts: list[tree.Formula] = [tree.Independent(tree.Joint(tuple(members)))]
        facts = facts * (kind != "identical")
        if kind != "independent":
            facts += [self.sorted(tree.Alike(one, members[0]), word) for one in members[1:]]
        return shapes.joined("and", facts)

    def _along_the_last(self, covered: tree.Formula, kind: str, place: Syntax) -> tree.Formula:
        is_range = isinstance(covered, tree.Quantifier) and chance.is_countable(covered)
        if not (isinstance(covered, tree.Quantifier) and is_range and covered.kind == "all"):
            raise self.error(place, f"A family is {kind} over a range, as in `for i in 1..n`.")
        if not isinstance(covered.body, tree.Determined):
            return replace(covered, body=self._along_the_last(covered.body, kind, place))
        member, index = covered.body.term, covered.variable
        if index not in tree.free_names(member):
            raise self.error(place, f"This does not change with {index}. Write it as X[{index}].")
        members = tree.Slice(member, index, covered.lower, covered.upper)
        facts: list[tree.Formula] = [tree.Independent(members)] * (kind != "identical")
        if kind != "independent":
            first = tree.ZERO if shapes.infinity_sign(covered.lower) else covered.lower
            if first != covered.lower and not shapes.infinity_sign(covered.upper):
                first = covered.upper
            alike = tree.Alike(member, tree.substitute(member, {index: first}))
            facts.append(replace(covered, body=self.sorted(alike, place)))
        return shapes.joined("and", facts)


def _marked(builder: GeneralBuilder, subjects: list[Syntax]) -> tree.Formula:
    """A formula that only carries the member out from under its quantifiers."""
    return tree.Determined(cast(ChanceBuilder, builder)._variables(subjects), NOTHING)


def _split(parts: list[Syntax]) -> tuple[list[Syntax], list[Syntax]]:
    """What stands before `given`, and what after it."""
    if parts and parts[-1].data == "conditions":
        return parts[:-1], branches(parts[-1])
    return parts, []


def _written_out(
    head: Token, parts: list[Syntax], events: list[Syntax], draws: list[Syntax]
) -> Syntax:
    """A covariance, or a functional given events, in plain means and chances."""

    def call(name: str, operand: Syntax) -> Syntax:
        return Tree("call", [head.update(value=name), operand, *draws])

    def binary(left: Syntax, sign: str, right: Syntax) -> Syntax:
        return Tree("binary", [left, head.update(value=sign), right])

    def mean(operand: Syntax) -> Syntax:
        if not events:
            return call("E", operand)
        return binary(call("E", Tree("restricted", [event, operand])), "/", call("P", event))

    event = Tree[Token]("both", [*events])
    if head == "P":
        return binary(call("P", Tree("both", [*events, *parts])), "/", call("P", event))
    if head == "E":
        return mean(parts[0])
    product = binary(mean(parts[0]), "*", mean(parts[-1]))
    return binary(mean(binary(parts[0], "*", parts[-1])), "-", product)


def _outer_names(node: tree.Node) -> set[str]:
    if isinstance(node, tree.OverOutcomes | tree.Functional):
        return set()
    if isinstance(node, tree.Name | tree.Unknown):
        return {node.name}
    return set[str]().union(*map(_outer_names, tree.children(node))) & tree.free_names(node)


def _may_be_undefined(node: tree.Node, drawn: set[str]) -> bool:
    """Whether it is an operation that some outcomes may take outside its domain."""
    match node:
        case tree.Binary("^", _, tree.Number(power)) if power >= 0 and power.denominator == 1:
            return False
        case tree.Binary("/", _, operand) | tree.Binary("^", operand):
            pass
        case tree.Call(function) if FUNCTIONS[function].needs:
            operand = node
        case _:
            return False
    return is_random(operand) or bool(tree.free_names(operand) & drawn)


def _two_readings(formula: tree.Node) -> str | None:
    """Why a paper might not mean that this holds almost surely as a whole."""
    if not (isinstance(formula, tree.Formula) and is_random(formula)):
        return None
    whole = "If it is meant at each outcome, put all of it in brackets, and then `almost surely`."
    if isinstance(formula, tree.Implication | tree.Equivalence):
        sides = tree.children(formula)
        for one, other in (sides, sides[::-1])[: 1 + isinstance(formula, tree.Equivalence)]:
            if not chance.bare_names(other) and chance.bare_names(one) & _averaged_names(other):
                return (
                    "This has two readings, since one side is random and the other averages over "
                    f"it. Write `({to_text(one)} almost surely)` for that side. {whole}"
                )
    is_some = isinstance(formula, tree.Quantifier) and formula.kind == "some"
    if is_some and cast(tree.Quantifier, formula).sort is not Sort.WHOLE:
        return (
            "This has two readings, since the value that `for some` asks for may change with the "
            f"outcome. For one constant, put `almost surely` before `for some`. {whole}"
        )
    return next(filter(None, map(_two_readings, tree.children(formula))), None)


def _averaged_names(node: tree.Node) -> set[str]:
    """Those that a functional speaks of, and does not condition on."""
    if isinstance(node, tree.Expectation):
        return tree.free_names(node.operand) - tree.free_names(node.given)
    if isinstance(node, tree.OverOutcomes):
        return tree.free_names(node)
    return set[str]().union(*map(_averaged_names, tree.children(node)))


def _unclear(quantifier: tree.Quantifier) -> str | None:
    """Why a quantifier over infinitely many values cannot stand where it does."""
    name = quantifier.variable
    if is_random(quantifier) and chance.conditions_on(quantifier):
        return (
            f"A conditional mean depends on {name}, and has a value only almost surely. "
            f"Let `for all {name}` be the first quantifier of the whole clause."
        )
    is_endless = any(map(shapes.infinity_sign, (quantifier.lower, quantifier.upper)))
    arbitrary = tree.free_names(quantifier.body)
    if quantifier.kind == "some" and is_endless and any(
        chance.is_assumed_finite(part, arbitrary) and chance.has_chance(part)
        and name in tree.free_names(part)
        for part in tree.walk(quantifier.body)
    ):  # fmt: skip
        return (
            f"Each mean that is named is assumed finite, which here would be for every {name}. "
            f"Drop `for some`, and make {name} a variable of the statement."
        )
    return None
