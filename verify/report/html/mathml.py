"""Typesetting the syntax tree as MathML, in pieces between which a line may break."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from markupsafe import Markup

from verify.errors import StatementError
from verify.language.builder import Vocabulary
from verify.language.parser import parse_formula
from verify.language.printing import (
    ATOM,
    EITHER,
    PRODUCT,
    RELATION,
    SUM,
    number_text,
    quantifiers,
    shown_draws,
    strength,
    to_text,
)
from verify.library import DIVERGENCES, FUNCTIONS
from verify.report.html.markup import element, greek, letter_and_index
from verify.terms import chance, tree

_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "-": "−", "<~": "≲"}
_CHAINS = ({"<", "<=", "=="}, {">", ">=", "=="})


def typeset(node: tree.Node, large: bool = False) -> Markup:
    style = "true" if large else None
    pieces = _Setter(_look_alikes(node)).pieces(node)
    lines = (element("math", piece, displaystyle=style) for piece in pieces)
    return element("span", Markup("<wbr>").join(lines), class_="math")


def typeset_text(formula: str, vocabulary: Vocabulary, large: bool = False) -> Markup:
    """Text that is no formula of the language is shown as it stands."""
    with suppress(StatementError):
        return typeset(parse_formula(formula, vocabulary), large)
    with suppress(StatementError):
        left, _, right = formula.partition(" = ")
        sides = [parse_formula(side, vocabulary) for side in (left, right)]
        return typeset(tree.Relation("==", *sides), large)  # type: ignore[arg-type]
    return element("code", formula)


@dataclass(frozen=True)
class _Setter:
    """`verbatim` names are set as they were typed."""

    verbatim: frozenset[str]

    def pieces(self, node: tree.Node) -> list[Markup]:
        match node:
            case tree.Relation(operator, left, right):
                return _joined(self.pieces(left), operator, self.pieces(right))
            case tree.Order(left, right):
                return _joined(self.pieces(left), "<~", self.pieces(right))
            case tree.Binary("+" | "-" as operator, left, right):
                first = [_fenced(self.node(left))] if _is_open_ended(left) else self.pieces(left)
                return _joined(first, operator, [self.operand(right, PRODUCT, signed=False)])
            case tree.Connective("and", (head, *rest)):
                is_plain = isinstance(head, tree.Relation)
                pieces = self.pieces(head) if is_plain else [_fenced(self.node(head))]
                for before, part in pairwise((head, *rest)):
                    if isinstance(part, tree.Relation) and _continues(before, part):
                        pieces = _joined(pieces, part.operator, self.pieces(part.right))
                    else:
                        pieces = _joined(pieces, "and", [self.operand(part, RELATION)])
                return pieces
            case tree.Implication(premise, conclusion) | tree.Equivalence(premise, conclusion):
                arrow = "⟹" if isinstance(node, tree.Implication) else "⟺"
                return _joined(self.clause(premise), arrow, self.clause(conclusion))
            case tree.Quantifier():
                covered, layers = quantifiers(node)
                return [*self.pieces(covered), *map(self.quantifier, layers)]
        return [self.node(node)]

    def clause(self, node: tree.Formula) -> list[Markup]:
        """Beside an arrow."""
        return self.pieces(node) if strength(node) >= EITHER else [_fenced(self.node(node))]

    def quantifier(self, node: tree.Quantifier) -> Markup:
        words = element("mtext", f"\u2002for\u00a0{node.kind}\u00a0")
        if node.sort is not tree.Sort.WHOLE:
            return _row(words, self.name(node.variable))
        return _row(words, self.span(node))

    def span(self, node: tree.Quantifier | tree.Fold | tree.Slice) -> Markup:
        index, comma = self.name(node.variable), element("mo", ",")
        if (node.lower, node.upper) == (-tree.INFINITY, tree.INFINITY):
            return _row(index, _infix("∈"), element("mi", "ℤ", mathvariant="normal"))
        ends = self.node(node.lower), comma, element("mo", "…"), comma, self.node(node.upper)
        return _row(index, _infix("=="), *ends)

    def operand(self, node: tree.Node, at_least: int, signed: bool = True) -> Markup:
        is_bare = strength(node) >= at_least and (signed or not _starts_with_minus(node))
        is_loose = at_least > SUM and (
            isinstance(node, tree.Binder | tree.Fold) or _is_by_cases(node)
        )
        return self.node(node) if is_bare and not is_loose else _fenced(self.node(node))

    def node(self, node: tree.Node) -> Markup:
        match node:
            case tree.Number(value):
                return _number(number_text(value))
            case tree.Name(name):
                return self.name(name)
            case tree.Constant(name):
                return element("mi", {"pi": "π", "inf": "∞"}.get(name, name), mathvariant="normal")
            case tree.Negative(operand):
                return _row(element("mo", "−"), self.operand(operand, PRODUCT, signed=False))
            case tree.Binary("/", tree.Negative(top), bottom):
                return _row(element("mo", "−"), element("mfrac", self.node(top), self.node(bottom)))
            case tree.Binary("/", top, bottom):
                return element("mfrac", self.node(top), self.node(bottom))
            case tree.Binary("^", base, exponent):
                is_plain = not _takes_a_power_wrongly(base)
                below = self.operand(base, ATOM) if is_plain else _fenced(self.node(base))
                return element("msup", below, self.node(exponent))
            case tree.Binary("*", left, right):
                first = self.operand(left, PRODUCT)
                second = self.operand(right, PRODUCT, signed=False)
                is_close = not _needs_a_dot(left, right, second, self.name)
                return _row(
                    first, element("mspace", width=".17em") if is_close else _infix("⋅"), second
                )
            case tree.Connective("or", parts):
                return _row(_infix("or").join(self.operand(part, RELATION) for part in parts))
            case tree.Binary() | tree.Relation() | tree.Connective() | tree.Order():
                return _row(*self.pieces(node))
            case tree.Call("sqrt", (argument,)):
                return element("msqrt", self.node(argument))
            case tree.Call("abs", (tree.Call("abs") as argument,)):
                return _fenced(_fenced(self.node(argument)), "||")  # Doubled bars are a norm.
            case tree.Call(name, (argument,)) if fences := FUNCTIONS[name].fences:
                return _fenced(self.node(argument), fences)
            case tree.Call(name, arguments):
                return self.applied(_symbol(name), *arguments)
            case tree.Law(name, arguments):
                return self.applied(element("mi", name), *arguments)
            case tree.External(name, arguments):
                head = self.name(name) if len(name) < 4 else element("mi", name)
                return self.applied(head, *arguments)
            case tree.Probability(event):
                head = element("mi", "ℙ", mathvariant="normal")
                return self.applied(head, event, *shown_draws(node))
            case tree.Moment(kind, operand):
                head = element("mi", "𝔼" if kind == "E" else kind, mathvariant="normal")
                return self.applied(head, operand, *shown_draws(node), fences="[]")
            case tree.Density(operand, point):
                head = element("msub", element("mi", "density"), self.node(operand))
                return self.applied(head, point, *shown_draws(node))
            case tree.Conditional(condition, tree.ONE, tree.ZERO):
                return self.applied(
                    element("mi", "𝟙", mathvariant="normal"), condition, fences="{}"
                )
            case tree.Conditional(condition, then, otherwise):
                rows = (
                    element("mtr", element("mtd", self.node(value)), element("mtd", *when))
                    for value, when in (
                        (then, (_infix("if"), self.node(condition))),
                        (otherwise, (_infix("otherwise"),)),
                    )
                )
                return _row(element("mo", "{"), element("mtable", *rows))
            case tree.Draw(name, law):
                return _row(self.name(name), element("mo", "∼"), self.node(law))
            case tree.Divergence(kind):
                between = DIVERGENCES[kind].separator
                return self.applied(element("mi", kind), *tree.children(node), between=between)
            case tree.Reach(term):
                return self.node(term)
            case tree.Mixture() | tree.Copies():
                return self.applied(element("mi", type(node).__name__), *tree.children(node))
        if isinstance(node, tree.Binder):
            return self.calculus(node)
        if isinstance(node, tree.Random):
            return self.general(node)
        if isinstance(node, tree.ChanceTerm | tree.OfLaws | tree.Categorical):
            return self.of_chance(node)
        return self.general(node)

    def of_chance(self, node: tree.ChanceTerm | tree.OfLaws | tree.Categorical) -> Markup:
        match node:
            case tree.Expectation(tree.Conditional(test) as operand) if chance.is_indicator(
                operand
            ):
                return self.conditioned("ℙ", self.node(test), node.given)
            case tree.Expectation(operand, given):
                pair = chance.as_covariance(node)
                name = "𝔼" if pair is None else "Var" if pair[0] == pair[1] else "Cov"
                listed = self.listed(*dict.fromkeys(pair or [operand]))
                return self.conditioned(name, listed, given, "[]")
            case tree.Information(left, right, given) if left == right != tree.NOTHING:
                return self.conditioned("H", self.members(left), given)
            case tree.Information(left, right, given):
                both = _row(self.members(left), element("mo", ";"), self.members(right))
                return self.conditioned("I", both, given)
            case tree.Joint(parts):
                return _fenced(self.listed(*parts))
            case tree.Slice() if not to_text(node).startswith("joint("):
                return self.sliced(node, {})
            case tree.Slice(body):
                return element("msub", _fenced(self.node(body)), self.span(node))
            case tree.Categorical(weights):
                return self.applied(element("mi", "Categorical"), weights)
            case tree.Surely(body):
                return _row(*self.clause(body), _words("almost surely"))
            case tree.Integrable(term):
                return _row(self.node(term), _words("integrable"))
            case tree.Independent(members):
                return _row(self.members(members), _words("independent"))
            case tree.Alike(left, right):
                return _row(self.listed(left, right), _words("identically distributed"))
            case tree.Determined(term, given):
                return _row(self.node(term), _words("determined by "), self.node(given))
            case tree.Distributed(variable, law):
                return _row(self.node(variable), element("mo", "∼"), self.node(law))
        return element("mtext", to_text(node))

    def sliced(self, node: tree.Expr, spans: dict[tree.Expr, Markup]) -> Markup:
        """A family with a range in place of each index that runs."""
        if isinstance(node, tree.Slice):
            span = _row(self.node(node.lower), element("mo", "…"), self.node(node.upper))
            return self.sliced(node.body, {**spans, tree.Name(node.variable): span})
        assert isinstance(node, tree.Unknown)
        below = element("mo", ",").join(spans.get(one) or self.node(one) for one in node.indices)
        return element("msub", self.name(node.name), _row(below))

    def listed(self, *nodes: tree.Node) -> Markup:
        return _row(element("mo", ",").join(map(self.node, nodes)))

    def members(self, several: tree.Expr) -> Markup:
        is_list = isinstance(several, tree.Joint) and several.parts
        return self.listed(*tree.children(several)) if is_list else self.node(several)

    def conditioned(self, head: str, inner: Markup, given: tree.Expr, fences: str = "()") -> Markup:
        if given != tree.NOTHING:
            bar = element("mo", "∣", lspace=".3em", rspace=".3em")
            inner = _row(inner, bar, self.members(given))
        return _row(element("mi", head, mathvariant="normal"), _fenced(inner, fences))

    def general(self, node: tree.GeneralTerm | tree.GeneralFormula) -> Markup:
        match node:
            case tree.Unknown(name, _, ()):
                return self.name(name)
            case tree.Unknown(name, _, indices):
                below = element("mo", ",").join(map(self.node, indices))
                return element("msub", self.name(name), _row(below))
            case tree.Applied(function, argument):
                return self.applied(self.node(function), argument)
            case tree.Gradient(function, argument):
                nabla = element("mi", "∇", mathvariant="normal")
                return self.applied(_row(nabla, self.node(function)), argument)
            case tree.Dot(left, right):
                return _fenced(_row(self.node(left), element("mo", ","), self.node(right)), "⟨⟩")
            case tree.Norm(operand):
                return _fenced(self.node(operand), "‖‖")
            case tree.Fold(kind, body):
                sign = element("munder", element("mo", kind), self.span(node))
                head = self.ranging("∏", node) if kind == "prod" else sign
                return _row(head, self.operand(body, PRODUCT, signed=False))
            case tree.Not(operand):
                return _row(element("mo", "¬"), _fenced(self.node(operand)))
            case tree.Property(kind, function, arguments):
                word = element("mtext", kind.replace("_", "\u00a0"))
                stated = self.applied(word, *arguments) if arguments else word
                return _row(self.node(function), _infix("is"), stated)
            case tree.Defined(term):
                return _row(self.node(term), _infix("is"), element("mtext", "defined"))
        return _row(*self.pieces(node))

    def ranging(self, sign: str, node: tree.Accumulation | tree.Fold) -> Markup:
        start = _row(self.name(node.variable), _infix("=="), self.node(node.lower))
        return element("munderover", element("mo", sign), start, self.node(node.upper))

    def calculus(self, node: tree.Binder) -> Markup:
        variable, d = self.name(node.variable), element("mi", "d", mathvariant="normal")
        if isinstance(node, tree.Derivative):
            slope = self.applied(element("mfrac", d, _row(d, variable)), node.body, fences="[]")
            if node.point == tree.Name(node.variable):
                return slope
            place = _row(variable, _infix("=="), self.node(node.point))
            return element("msub", _fenced(slope), place)
        body = self.operand(node.body, PRODUCT, signed=False)
        if isinstance(node, tree.Limit):
            below = _row(variable, element("mo", "→"), self.node(node.point))
            return _row(element("munder", element("mo", "lim"), below), body)
        if node.kind == "sum":
            return _row(self.ranging("∑", node), body)
        sign = element("msubsup", element("mo", "∫"), self.node(node.lower), self.node(node.upper))
        return _row(sign, body, element("mspace", width=".2em"), d, variable)

    def applied(
        self, head: Markup, *arguments: tree.Node, fences: str = "()", between: str = ","
    ) -> Markup:
        listed = element("mo", between).join(map(self.node, arguments))
        return _row(head, _fenced(listed, fences))

    def name(self, name: str) -> Markup:
        return element("mi", name) if name in self.verbatim else _name(name)


def _look_alikes(node: tree.Node) -> frozenset[str]:
    """Names that would be set alike, as eps and epsilon, or psi beside the digamma function."""
    parts = list(tree.walk(node))
    names = {part.name for part in parts if isinstance(part, tree.Name | tree.Unknown)}
    names.update(*map(tree.bound_names, parts))
    names.update(part.function for part in parts if isinstance(part, tree.External))
    counts = Counter(map(_name, names))
    counts.update({_symbol(part.function) for part in parts if isinstance(part, tree.Call)})
    # Beside a family x, a subscript of x_1 would pass for an index. So would a family's own.
    families = {part.name for part in parts if isinstance(part, tree.Unknown) and part.indices}
    stems = {greek(name) for name in families}
    lowered = {name: re.search("<msub><mi>(.*?)<", _name(name)) for name in names}
    clashing = {
        name for name, stem in lowered.items() if stem and (name in families or stem[1] in stems)
    }
    return frozenset(name for name in names if counts[_name(name)] > 1 or name in clashing)


def _symbol(function: str) -> Markup:
    symbol = FUNCTIONS[function].symbol
    return _name(symbol) if symbol else element("mi", function)


def _is_by_cases(node: tree.Node) -> bool:
    return isinstance(node, tree.Conditional) and node != tree.indicator(node.condition)


def _continues(before: tree.Event, after: tree.Relation) -> bool:
    """Whether the two make a chain. One that turns, or holds ≠, seems to say more than it does."""
    if not isinstance(before, tree.Relation) or before.right != after.left:
        return False
    return any({before.operator, after.operator} <= signs for signs in _CHAINS)


def _is_open_ended(node: tree.Node) -> bool:
    """Whether a term that follows could be taken as part of it."""
    is_sum = isinstance(node, tree.Accumulation) and node.kind == "sum"
    return is_sum or isinstance(node, tree.Limit | tree.Fold) or _is_by_cases(node)


def _takes_a_power_wrongly(base: tree.Expr) -> bool:
    """As 2×10³ does, and log(x + 1), whose power could be that of its argument."""
    if isinstance(base, tree.Number):
        return "e" in number_text(base.value)
    if not isinstance(base, tree.Call) or base.function == "sqrt":
        return False
    function = FUNCTIONS[base.function]
    return not (function.fences or len(base.arguments) > 1 or len(function.symbol or "") == 1)


def _starts_with_minus(node: tree.Node) -> bool:
    match node:
        case tree.Binary("*", left):
            return _starts_with_minus(left)
        case tree.Binary("/", top):
            return isinstance(top, tree.Negative)
    return isinstance(node, tree.Negative) or (isinstance(node, tree.Number) and node.value < 0)


def _needs_a_dot(
    left: tree.Expr, right: tree.Expr, second: Markup, name: Callable[[str], Markup]
) -> bool:
    """Whether, side by side, they could be one number, one name, a call or a differential."""
    while isinstance(left, tree.Negative) or (
        isinstance(left, tree.Binary) and left.operator == "*"
    ):
        left = left.operand if isinstance(left, tree.Negative) else left.right
    start = re.sub("<[^>]*>", " ", second).split()[0]
    if start[0].isdigit() or start == "|" or (start == "‖" and isinstance(left, tree.Norm)):
        return True
    if isinstance(left, tree.Call) and left.function == "abs":
        return True
    if isinstance(left, tree.Name | tree.Unknown) and (
        left.name == "d" or re.search(r"<mi>\w\w", name(left.name))
    ):
        return True
    if start == "(":
        return isinstance(
            left,
            tree.Name | tree.Call | tree.External | tree.Unknown | tree.Applied | tree.Gradient,
        )
    return len(start) > 1 and not isinstance(right, tree.Call)


def _joined(left: list[Markup], operator: str, right: list[Markup]) -> list[Markup]:
    return [*left, _infix(operator) + right[0], *right[1:]]


@cache
def _infix(operator: str) -> Markup:
    if operator.isalpha():
        return element("mtext", f"\u00a0{operator}\u00a0")
    return element("mo", _SIGNS.get(operator, operator), form="infix")


def _words(words: str) -> Markup:
    return element("mtext", f" {words}".replace(" ", "\u00a0"))


def _row(*parts: Markup) -> Markup:
    return Markup(f"<mrow>{''.join(parts)}</mrow>")


def _fenced(inner: Markup, fences: str = "()") -> Markup:
    # Stretched fences are set wide, which only tall contents need.
    is_tall = any(tag in inner for tag in ("<mfrac", "<munder", "<msubsup", "<mtable"))
    return _row(_fence(fences[0], is_tall), inner, _fence(fences[1], is_tall))


@cache
def _fence(sign: str, is_tall: bool) -> Markup:
    """At either end of a row, a fence stretches and has no space round it, unless it is told."""
    return element("mo", sign, stretchy=None if is_tall else "false")


def _number(text: str) -> Markup:
    if text.startswith("-"):
        return _row(element("mo", "−"), _number(text[1:]))
    if "/" in text:
        return element("mfrac", *map(_number, text.split("/")))
    digits, _, exponent = text.partition("e")
    if not exponent:
        return element("mn", digits)
    power = element("msup", element("mn", 10), _number(exponent))
    return power if digits == "1" else _row(element("mn", digits), _infix("×"), power)


@cache
def _name(name: str) -> Markup:
    plain = name.rstrip("'")
    letter, index = letter_and_index(plain)
    shown = element("mi", letter)
    if index:
        shown = element("msub", shown, element("mn" if index.isdigit() else "mi", index))
    primes = len(name) - len(plain)
    return element("msup", shown, element("mo", "′" * primes)) if primes else shown
