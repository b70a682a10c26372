"""A script for an instance of a general statement: its members, the hypotheses, and the failure."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from verify.language.instances import (
    OUTCOME,
    Entry,
    Value,
    choice_key,
    list_items,
    name_in,
    read_chances,
    read_entries,
)
from verify.language.printing import to_text
from verify.report.reproduction_chance import CHANCE_HELPERS, chance_code
from verify.report.reproduction_code import NoRecipe, Writer, closing_lines
from verify.report.reproduction_laws import HELPERS
from verify.report.reproduction_layout import in_steps
from verify.terms import chance, logic, tree
from verify.terms.sequent import Assertion
from verify.terms.sorts import is_vector
from verify.terms.tree import Formula, Sort

_HELPERS = {
    "near": "def near(x):  # What is left of rounding counts as 0.\n"
    "    return 0 if abs(x) < mpf(10) ** (15 - mp.dps) else x",
    "vector": "def vector(*x):\n    return mp.matrix(x)",
    "dot": "def dot(x, y):  # Of numbers too. Beside a vector, 0 is the zero vector.\n"
    "    if isinstance(x, mp.matrix) != isinstance(y, mp.matrix):\n"
    "        return mpf(0)\n"
    "    return (x.T * y)[0] if isinstance(x, mp.matrix) else x * y",
    "norm": "def norm(x):\n    return mp.sqrt(dot(x, x))",
    "span": "def span(a, b):\n"
    "    return [mpf(i) for i in range(int(mp.nint(a)), int(mp.nint(b)) + 1)]",
    "family": "def family(listed, rule=None):\n"
    "    def member(*i):\n"
    "        if i not in listed:\n"
    "            listed[i] = rule(*i)\n"
    "        return listed[i]\n\n"
    "    return member",
    "Graph": '''class Graph:
    """A function. A listed point comes before the formula, if there is one."""

    def __init__(self, values=(), gradients=(), formula=None, gradient=None, dimension=None):
        self.values, self.gradients, self.dimension = values, gradients, dimension
        self.formula, self.gradient, self.low, self.high = formula, gradient, None, None

    def at(self, x, listed, formula):
        x = x + mp.zeros(self.dimension, 1) if self.dimension else x
        for point, value in listed:
            if near(norm(x - point)) == 0:
                return value
        return formula(*x) if self.dimension else formula(x)

    def __call__(self, x):
        return self.at(x, self.values, self.formula)

    def grad(self, x):
        return self.at(x, self.gradients, self.gradient)

    def pairs(self):
        points = [x for x, _ in self.values] + samples(self.dimension) * bool(self.formula)
        return [(x, y) for x in points for y in points]

    def lipschitz(self, G):
        pairs = self.pairs()
        slopes = [norm(self.grad(x)) for x, _ in pairs if self.gradients or self.gradient]
        changes = [abs(self(y) - self(x)) - G * norm(y - x) for x, y in pairs]
        return all(near(one) <= 0 for one in changes + [slope - G for slope in slopes])

    def monotone(self, way):
        return all(near(way * (self(y) - self(x)) * (y - x)) >= 0 for x, y in self.pairs())

    def curved(self, low=None, high=None):
        """Whether its curvature can lie between these bounds, and those asked before."""
        low = self.low = max((k for k in (low, self.low) if k is not None), default=None)
        high = self.high = min((k for k in (high, self.high) if k is not None), default=None)
        slack = []
        for x, y in self.pairs():
            gap, turn = self(y) - self(x) - dot(self.grad(x), y - x), self.grad(y) - self.grad(x)
            if low is None:
                slack.append(-gap)
                continue
            gap -= low / 2 * norm(y - x) ** 2
            slack.append(gap)
            if high is not None:
                slack.append(2 * (high - low) * gap - norm(turn - low * (y - x)) ** 2)
        return all(near(one) >= 0 for one in slack)''',
    "samples": "def samples(dimension=None):  # They stand in for all points.\n"
    "    grid = [mpf(k) / 2 for k in (-20, -6, -3, -2, -1, 0, 1, 2, 3, 6, 20)]\n"
    "    if dimension is None:\n"
    "        return grid\n"
    "    return [mp.matrix([grid[(i + k * i) % 11] for k in range(dimension)]) for i in range(11)]",
}
_PROPERTIES = {
    "convex": "curved(low=0)", "concave": "curved(high=0)", "strongly_convex": "curved(low={0})",
    "smooth": "curved(-({0}), {0})", "lipschitz": "lipschitz({0})",
    "increasing": "monotone(1)", "decreasing": "monotone(-1)",
}  # fmt: skip
_BUILT_IN = ("all", "any", "abs", "bool", "max", "min")


@dataclass
class _InstanceWriter(Writer):
    """An infinite range is cut at `last`, and a real variable is sampled."""

    chosen: dict[str, str] = field(default_factory=dict)
    dimension: int = 1
    last: int = 0
    points: int = 1
    count: int = 0  # Of outcomes, if the statement is about chance.

    def name(self, name: str) -> str:
        return "w_" if name == OUTCOME else super().name(name)

    def code(self, node: tree.Expr) -> str:
        if self.count and (found := chance_code(self, node)):
            return found
        match node:
            case tree.Unknown(name, _, indices):
                return self.name(name) + (f"({self.listed(indices)})" if indices else "")
            case tree.Applied(function, argument):
                return f"{self.code(function)}({self.code(argument)})"
            case tree.Gradient(function, argument):
                return f"{self.code(function)}.grad({self.code(argument)})"
            case tree.Dot(left, right):
                return f"dot({self.listed((left, right))})"
            case tree.Norm(operand):
                return f"norm({self.code(operand)})"
            case tree.Accumulation("sum") | tree.Fold():
                each = f"{self.code(node.body)} for {self.name(node.variable)} in {self.over(node)}"
                kind = "mp.fprod" if node.kind == "prod" else node.kind
                return f"sum(({each}), mpf(0))" if kind == "sum" else f"{kind}({each})"
        return super().code(node)

    def listed(self, terms: tuple[tree.Expr, ...]) -> str:
        return ", ".join(map(self.code, terms))

    def given(self, value: Value) -> str:
        return f"vector({self.listed(value)})" if isinstance(value, tuple) else self.code(value)

    def event(self, event: Formula) -> str:
        if self.count and (found := chance_code(self, event)):
            return found
        match event:
            case tree.Relation(operator, left, right):
                gap = left if right == tree.ZERO else left - right
                return f"near({self.code(tree.Norm(gap) if is_vector(gap) else gap)}) {operator} 0"
            case tree.Connective(operator, parts):
                return "(" + f" {operator} ".join(map(self.event, parts)) + ")"
            case tree.Not(operand):
                return f"(not {self.event(operand)})"
            case tree.Implication(premise, conclusion):
                return f"(not {self.event(premise)} or {self.event(conclusion)})"
            case tree.Equivalence(left, right):
                return f"(({self.event(left)}) == ({self.event(right)}))"
            case tree.Quantifier(kind, body, variable):
                each = f"{self.event(body)} for {self.name(variable)} in {self.over(event)}"
                return f"{'all' if kind == 'all' else 'any'}({each})"
            case tree.Property(kind, function, arguments) if kind in _PROPERTIES:
                return (
                    f"{self.code(function)}.{_PROPERTIES[kind].format(*map(self.code, arguments))}"
                )
        raise NoRecipe

    def over(self, node: tree.Accumulation | tree.Fold | tree.Quantifier | tree.Slice) -> str:
        sort = node.sort if isinstance(node, tree.Quantifier) else Sort.WHOLE
        if node.lower != -tree.INFINITY and node.upper != tree.INFINITY:
            return f"span({self.listed((node.lower, node.upper))})"
        lower = "-3" if node.lower == -tree.INFINITY else self.code(node.lower)
        upper = str(self.last) if node.upper == tree.INFINITY else self.code(node.upper)
        values = f"samples({self.dimension if sort is Sort.VECTOR else ''})"
        values = f"span({lower}, {upper})" if sort is Sort.WHOLE else values
        is_chosen = isinstance(node, tree.Quantifier) and node.variable in self.chosen
        return f"{values} + [{self.chosen[node.variable]}]" if is_chosen else values


def instance_scripts(assertion: Assertion, point: Mapping[str, str], digits: int) -> Iterator[str]:
    """Candidates, from the one that checks and shows the most."""
    entries = read_entries(assertion, point)
    formulas = assertion.whole or assertion.formula, *assertion.hypotheses
    known, taken = logic.unknowns(*formulas), [*_HELPERS, *_BUILT_IN]
    has_chance = chance.has_chance(*formulas) or any(map(_has_divergence, formulas))
    taken += [
        *CHANCE_HELPERS,
        "chance",
        "w_",
        "len",
        "list",
        "map",
        "tuple",
        "dict",
        "enumerate",
    ] * has_chance
    writer = _InstanceWriter({}, {}, names={f" {one}": one for one in taken})
    writer.count = len(chances := read_chances(point)) * has_chance
    indices = (one.indices[: -1 if _is_spread(known.get(one.name)) else None] for one in entries)
    writer.last = max((i.shift for one in indices for i in one if not i.letter), default=3)
    laws = (key for key in point if getattr(known.get(name_in(key)), "sort", None) is Sort.LAW)
    writer.points = max((len(list_items(point[key])) for key in laws), default=1)
    for entry in entries:
        is_field = entry.point and known[entry.name].sort is Sort.FIELD
        if isinstance(size := entry.point if is_field else entry.value, tuple):
            writer.dimension = len(size)
    formulas = assertion.formula, *assertion.hypotheses
    for node in (node for formula in formulas for node in tree.walk(formula)):
        if (
            isinstance(node, tree.Quantifier)
            and (key := choice_key(assertion, node.variable)) in point
        ):
            writer.chosen[node.variable] = writer.name(key)
    names = dict.fromkeys(entry.name for entry in entries)
    values = [
        f"{writer.name(name)} = "
        + _definition(writer, [one for one in entries if one.name == name], known.get(name))
        for name in names
    ]
    if any(isinstance(one, tree.Random) for one in known.values()):
        values.insert(0, f"chance = dict(enumerate([{writer.listed(tuple(chances))}], 1))")
    for is_sampled in (True, False):
        checks = [_check(writer, one, is_sampled) for one in assertion.hypotheses]
        for failure in _failures(writer, assertion, assertion.formula):
            body = "\n\n".join("\n".join(part) for part in (values, checks, failure) if part)
            yield (
                "\n\n".join(
                    [
                        f"import mpmath\nfrom mpmath import mp, mpf\n\nmp.dps = {digits}",
                        *(helpers := _used(body)),
                        in_steps(body, "\n".join(helpers)),
                    ]
                )
                + "\n"
            )


def _has_divergence(formula: Formula) -> bool:
    return any(isinstance(node, tree.Divergence) for node in tree.walk(formula))


def _is_spread(use: tree.Unknown | None) -> bool:
    """Whether its entries have one more index, for the outcome or for a law's point."""
    return use is not None and (isinstance(use, tree.Random) or use.sort is Sort.LAW)


def _used(body: str) -> list[str]:
    wanted, helpers = body, HELPERS | _HELPERS | CHANCE_HELPERS
    for _ in range(6):  # Helpers call helpers.
        found = [text for name, text in helpers.items() if re.search(rf"\b{name}\(", wanted)]
        wanted = "\n".join([body, *found])
    return found


def _definition(writer: _InstanceWriter, entries: list[Entry], use: tree.Unknown | None) -> str:
    def place(entry: Entry) -> tuple[bool, list[int]]:
        return bool(entry.letters), [0 if one.letter else one.shift for one in entry.indices]

    listed: dict[tuple[int, ...], list[str]] = {}
    rule = ""
    for (is_rule, key), group in groupby(sorted(entries, key=place), place):
        first, *_ = own = list(group)
        shifts = {
            i.letter: tree.Name(i.letter) - i.shift for i in first.indices if i.letter and i.shift
        }
        if first.point is None:
            parts = first.value if isinstance(first.value, tuple) else (first.value,)
            moved = tuple(tree.substitute(one, shifts) for one in parts)
            value = writer.given(moved if isinstance(first.value, tuple) else moved[0])
        else:
            value = _graph(writer, own, use is not None and use.sort is Sort.FIELD)
        if not first.indices:
            return value
        if is_rule:
            rule = f", lambda {', '.join(map(writer.name, first.letters))}: {value}"
        else:
            listed.setdefault(tuple(key[:-1] if _is_spread(use) else key), []).append(value)
    if _is_spread(use):
        columns = "".join(f"    {key}: [{', '.join(xs)}],\n" for key, xs in listed.items())
        return f"family(by_outcome({{\n{columns}}}){rule})"
    return f"family({{{', '.join(f'{key}: {x}' for key, [x] in listed.items())}}}{rule})"


def _graph(writer: _InstanceWriter, entries: list[Entry], is_field: bool) -> str:
    lists: dict[str, list[str]] = {}
    parts = []
    for entry in entries:
        point, value = entry.point or (), writer.given(entry.value)
        if entry.is_formula:
            role = "gradient" if entry.is_gradient else "formula"
            parts.append(f"{role}=lambda {writer.listed(point)}: {value}")
        else:
            pair = f"({writer.given(point if is_field else point[0])}, {value})"
            lists.setdefault("gradients" if entry.is_gradient else "values", []).append(pair)
    parts += [f"{role}=[{', '.join(pairs)}]" for role, pairs in lists.items()]
    parts += [f"dimension={writer.dimension}"] * is_field
    return "Graph(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _check(writer: _InstanceWriter, hypothesis: Formula, is_sampled: bool) -> str:
    nodes = list(tree.walk(hypothesis))
    is_partial = tree.INFINITY in nodes
    if is_partial and not is_sampled:
        return f"# Not checked here: {to_text(hypothesis)}"
    is_partial = is_partial or any(isinstance(node, tree.Property) for node in nodes)
    remark = " (checked here at some points)" * is_partial
    return f"# {to_text(hypothesis)}{remark}\nassert {writer.event(hypothesis)}"


def _failures(
    writer: _InstanceWriter, assertion: Assertion, formula: Formula
) -> Iterator[list[str]]:
    """The lines that show the formula false: with the sides of a comparison, or as a whole."""
    match formula:
        case tree.Relation(operator, left, right) if not is_vector(left - right):
            yield [
                f"# {to_text(formula)}",
                f"left = {writer.code(left)}",
                f"right = {writer.code(right)}",
                *closing_lines(operator, f"not near(left - right) {operator} 0"),
            ]
        case tree.Quantifier("all", body, variable, sort, lower, upper) if (
            variable in writer.chosen
        ):
            value = tree.variable(choice_key(assertion, variable), sort)
            inside = [f"assert {writer.event(one)}" for one in logic.within(value, lower, upper)]
            for lines in _failures(writer, assertion, tree.substitute(body, {variable: value})):
                yield [*inside, *lines]
        case tree.Surely(body):
            for outcome in range(1, writer.count + 1):
                for lines in _failures(writer, assertion, body):
                    yield [f"{writer.name(OUTCOME)} = {outcome}  # The outcome.", *lines]
        case tree.Implication(premise, conclusion):
            for lines in _failures(writer, assertion, conclusion):
                yield [f"# {to_text(premise)}", f"assert {writer.event(premise)}", *lines]
        case tree.Connective("and", parts):
            for part in parts:
                yield from _failures(writer, assertion, part)
    if not isinstance(formula, tree.Relation) or is_vector(formula.left - formula.right):
        yield [
            f"# {to_text(formula)}",
            f'assert not {writer.event(formula)}, "not reproduced"',
            'print("The hypotheses hold here, and the claim fails.")',
        ]
