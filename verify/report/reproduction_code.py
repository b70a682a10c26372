"""Expressions as mpmath source text."""

from __future__ import annotations

import itertools
import keyword
import re
import unicodedata
from dataclasses import dataclass, field

from verify.claims.instances import read_value
from verify.language import declared
from verify.language.printing import ATOM, POWER, number_text, strength, to_text
from verify.language.syntax import NAME
from verify.library import FUNCTIONS
from verify.report.reproduction_laws import HELPERS, divergence, probability
from verify.terms import tree
from verify.terms.shapes import comparisons

_RESERVED = {"left", "right", "mp", "mpf", "mpmath", "print", "gap_at_0", "gap_at_1", "gap_slope"}
_RESERVED |= {"range", "int", "sum", "sorted", "str", "isinstance", *HELPERS}
_RESERVED |= {one.mpmath.partition("(")[0] for one in FUNCTIONS.values() if one.mpmath}


def closing_lines(operator: str, test: str) -> list[str]:
    """They show both sides, and say that the claim fails if `test` bears that out."""
    return [
        'print("left side: ", mp.nstr(left, 20))',
        'print("right side:", mp.nstr(right, 20))',
        f'assert {test}, "not reproduced"',
        f'print("The claim needs left {operator} right, so it fails here.")',
    ]


class NoRecipe(Exception):
    """mpmath has no plain way to compute this term."""


@dataclass
class Writer:
    reproductions: dict[str, str]
    stored: dict[str, str]
    trusted: list[str] = field(default_factory=list)
    called: set[str] = field(default_factory=set)
    names: dict[str, str] = field(default_factory=dict)

    def name(self, name: str) -> str:
        if not re.fullmatch(NAME, name):
            raise NoRecipe
        if name not in self.names:
            plain = re.sub(r"[₀-₉]", lambda digit: str(ord(digit[0]) - 0x2080), name)
            plain = plain.replace("'", "_prime").replace("ϵ", "eps").replace("ϕ", "phi")
            plain = unicodedata.normalize("NFKC", plain)  # As Python reads it.
            taken = {*_RESERVED, *self.reproductions, *self.names.values()}
            while keyword.iskeyword(plain) or plain in taken:
                plain += "_"
            self.names[name] = plain
        return self.names[name]

    def value(self, name: str, text: str) -> str:
        value = read_value(name, text)
        return repr(value) if isinstance(value, str) else self.code(value)

    def side(self, expr: tree.Expr, computes: bool) -> str:
        """Falls back on the values that the run stored: those of terms, or else the side's."""
        lacking = [term for term in tree.terms(expr) if not (computes and self._has_recipe(term))]
        taken = [to_text(term) for term in lacking]
        if not set(taken) <= set(self.stored):
            taken = [to_text(expr)]
        if not set(taken) <= set(self.stored):
            raise NoRecipe
        self.trusted += [text for text in taken if text not in self.trusted]
        return self.code(expr)

    def _has_recipe(self, term: tree.Expr) -> bool:
        called = set(self.called)
        try:
            self.code(term)
        except NoRecipe:
            return False
        finally:
            self.called = called
        return True

    def code(self, node: tree.Expr) -> str:
        # A built-in gamma(3), as in a law's weight, is not the author's gamma(3).
        if self.trusted and to_text(node) in self.trusted and not tree.is_elementary(node):
            return f'mpf("{self.stored[to_text(node)]}")'
        match node:
            case tree.Number(value):
                text = number_text(value)
                return f"mpf({text})" if re.fullmatch(r"-?\d{1,99}", text) else f'mpf("{text}")'
            case tree.Name(name):
                return self.name(name)
            case tree.Constant(name):
                return f"mp.{name}"
            case tree.Negative(operand):
                return "-" + self._operand(operand, POWER)
            case tree.Binary("^", base, exponent):
                return f"{self._operand(base, ATOM)} ** {self._beside(exponent, base, ATOM)}"
            case tree.Binary(operator, left, right):
                level = strength(node)
                second = self._operand(right, level + 1)
                first = self._beside(left, right, level)
                if first.startswith("mpf(") or not isinstance(left, tree.Number):
                    second = self._beside(right, left, level + 1)
                return f"{first} {operator} {second}"
            case tree.Call(name, arguments) if template := FUNCTIONS[name].mpmath:
                return template.format(", ".join(map(self.code, arguments)))
            case tree.Call() if written := declared.written_out(node):
                return f"({self.code(written)})"
            case tree.Conditional(test, then, otherwise):
                return f"({self.code(then)} if {self.event(test)} else {self.code(otherwise)})"
            case tree.External(function, arguments) if function in self.reproductions:
                self.called.add(function)
                return (
                    f"mpf({function}({', '.join(f'plain({self.code(one)})' for one in arguments)}))"
                )
            case tree.Derivative() | tree.Limit() | tree.Accumulation():
                return self._calculus(node)
            case tree.Probability() | tree.Moment() | tree.Density() | tree.Divergence():
                return self._functional(node)
        raise NoRecipe

    def event(self, event: tree.Event) -> str:
        if isinstance(event, tree.Connective):
            return "(" + f" {event.operator} ".join(map(self.event, event.parts)) + ")"
        return f"mp.chop({self.code(tree.Binary('-', event.left, event.right))}) {event.operator} 0"

    def _beside(self, node: tree.Expr, other: tree.Expr, at_least: int) -> str:
        """A whole number beside an mpf needs no wrapping."""
        is_whole = isinstance(node, tree.Number) and re.fullmatch(r"\d{1,99}", to_text(node))
        is_safe = is_whole and (not isinstance(other, tree.Number) or at_least == ATOM)
        return to_text(node) if is_safe else self._operand(node, at_least)

    def _operand(self, node: tree.Expr, at_least: int) -> str:
        is_bare = isinstance(node, tree.Number) or strength(node) >= at_least
        return self.code(node) if is_bare else f"({self.code(node)})"

    def _calculus(self, node: tree.Binder) -> str:
        function = f"lambda {self.name(node.variable)}: {self.code(node.body)}"
        if isinstance(node, tree.Derivative):
            return f"mp.diff({function}, {self.code(node.point)})"
        if isinstance(node, tree.Limit):
            return f"towards({function}, {self.code(node.point)})"
        limits = f"{self.code(node.lower)}, {self.code(node.upper)}"
        if node.kind == "sum":
            return f"total({function}, {limits})"
        return (
            f"integral({function}, {limits}, [{', '.join(self.kinks(node.body, node.variable))}])"
        )

    def kinks(self, body: tree.Node, variable: str) -> list[str]:
        """Where a kink or a jump lies, if it is set by something linear in `variable`."""
        inner: list[tree.Expr] = []
        for part in tree.walk(body):
            match part:
                case tree.Call(name, arguments) if name == "abs" or FUNCTIONS[name].variadic:
                    inner += [a - b for a, b in itertools.combinations(arguments, 2)] or arguments
                case tree.Conditional(condition):
                    inner += [one.left - one.right for one in comparisons(condition)]
        return [
            f"root(lambda {self.name(variable)}: {self.code(one)})"
            for one in dict.fromkeys(inner)
            if variable in tree.free_names(one) and tree.is_elementary(one)
        ]

    def _functional(self, node: tree.Functional) -> str:
        found: str | None
        if isinstance(node, tree.Divergence):
            found = divergence(self, node)
        elif isinstance(node, tree.Moment) and node.kind == "Var":
            mean = self._functional(tree.Moment("E", node.operand, node.draws))
            square = self._functional(
                tree.Moment("E", tree.Binary("^", node.operand, tree.number(2)), node.draws)
            )
            found = f"({square} - {mean} ** 2)"
        else:
            found = probability(self, node)
        if found is None:
            raise NoRecipe
        return found
