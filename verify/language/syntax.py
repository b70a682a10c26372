"""The grammar, and syntax errors that point at the fault and show the mended text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, TypeAlias

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from verify.errors import StatementError
from verify.language import suggestions
from verify.language.keywords import Keywords
from verify.library import CLASSES, FUNCTIONS

MAX_LENGTH = 5000
MAX_DEPTH = 100
BRACKETED = ("E", "Var", "P")
FORMULAS = (
    "chain", "both", "either", "negation", "implication", "equivalence", "membership", "quantified",
    "surely", "integrable", "determined", "related",
)  # fmt: skip
_OPERATORS = {*BRACKETED, "d", "log_2"}.union(*(one.spellings for one in FUNCTIONS.values()))

Syntax: TypeAlias = Tree[Token]

_LETTERS = "A-Za-z_Α-ΡΣ-Ωα-ωϑϕϱϵ"
NAME = rf"[{_LETTERS}][{_LETTERS}0-9₀-₉]*'*"

_GRAMMAR = rf"""
?formula: quantified | related
?clause: related | declaration | declaration quantifier+ -> quantified
?declaration: equivalence
    | names INTEGER -> integers
    | names REAL -> reals
    | names VECTOR -> vectors
    | names RANDOM -> randoms
    | names LAW -> measures
    | names "~" sum -> laws
    | indexed "~" sum -> member_law
    | several COMPARISON sum -> shared_bound
    | several _IN span -> shared_range
    | (several | atom) PROPERTY ("(" sum ("," sum)* ")")? -> property
    | sum "=" sum -> definition
?names: several | NAME -> several
several: NAME ("," NAME)+
related: _LIST subjects word quantifier*
subjects: sum ("," sum)*
word: RELATED

?quantified: equivalence | equivalence quantifier+
quantifier: FOR (ALL | SOME)? indices (_IN span | COMPARISON sum)?
indices: NAME ("," NAME)*
span: sum ".." sum
?equivalence: implication (IFF implication)? | implication SURELY -> surely
?implication: either (IMPLIES implication)?
?either: both ("or" both)*
?both: negation ("and" negation)*
?negation: chain | NOT negation -> negation
?chain: sum (COMPARISON sum)* | sum _IN span -> membership
    | sum INTEGRABLE -> integrable
    | sum DETERMINED sum -> determined
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product (TIMES | OVER) signed -> binary
?signed: power | (PLUS | MINUS) signed -> sign
?power: atom | atom POWER signed -> binary
?atom: NUMBER -> number
    | NAME -> name
    | NAME "(" (quantified ("," (draw | quantified))* conditions?)? ")" -> call
    | indexed
    | indexed "(" quantified ("," quantified)* ")" -> indexed_call
    | "(" (quantified | related) ")"
    | "|" sum "|" -> bars
    | "‖" sum "‖" -> norm
    | "⟨" sum "," sum "⟩" -> dot
indexed: NAME "[" (span | quantified) ("," (draw | span | quantified))* conditions? "]"
conditions: _GIVEN quantified ("," (draw | quantified))*
draw: NAME "~" sum

%declare FOR ALL SOME _IN IFF IMPLIES NOT VECTOR PROPERTY
%declare RANDOM LAW _LIST RELATED SURELY INTEGRABLE DETERMINED _GIVEN
COMPARISON: "<~" | "≲" | "<=" | ">=" | "==" | "!=" | "<" | ">" | "≤" | "≥" | "≠"
POWER: "**" | "^"
PLUS: "+"
MINUS: "-"
TIMES: "*"
OVER: "/"
INTEGER: "integer"
REAL: "real"
NUMBER: /([0-9]+(\.(?!\.)[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?/
NAME: /{NAME}|∞|∈/
%ignore /\s+/
"""

# One character for one, so that a caret still points at the text as written.
_PLAIN = str.maketrans("−–×·⋅∗÷′’⩽⩾∼µ∥〈〉", "--****/''≤≥~μ‖⟨⟩")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_STARTS_OPERAND = {"NUMBER", "NAME", "LPAR"}


@dataclass(frozen=True)
class Source:
    """A piece of text that errors can point into."""

    text: str

    def error(self, position: int, problem: str, mended: str | None = None) -> StatementError:
        shown = "".join(letter if letter.isprintable() else " " for letter in self.text)
        start = max(0, position - 70)
        lead = "..." if start else ""
        excerpt = lead + shown[start : position + 70] + ("..." if shown[position + 70 :] else "")
        lines = [problem, f"  {excerpt}", "  " + " " * (len(lead) + position - start) + "^"]
        if mended is not None and len(mended) <= 300 and mended.isprintable():
            lines.append(f"Did you mean: {mended.strip()}")
        return StatementError("\n".join(lines))

    def spliced(self, start: int, end: int, replacement: str) -> str:
        return self.text[:start] + replacement + self.text[end:]

    def parse(self, start: Literal["formula", "clause"]) -> Syntax:
        if len(self.text) > MAX_LENGTH:
            raise StatementError(
                f"The text has {len(self.text):,} characters and the limit is {MAX_LENGTH:,}. "
                "Name its repeated parts with definitions such as `s = ...`."
            )
        if not self.text.strip():
            raise StatementError("The text is empty. Write a statement such as `1 + x <= exp(x)`.")
        try:
            syntax = _parsed(self.text.translate(_PLAIN), start)
        except UnexpectedCharacters as fault:
            raise self._strange_character(fault.pos_in_stream or 0) from None
        except UnexpectedToken as fault:
            raise self._misplaced(fault.token, start == "clause") from None
        self._limit_depth(syntax)
        return syntax

    def _limit_depth(self, syntax: Syntax) -> None:
        pending = [(syntax, 1)]
        while pending:
            node, depth = pending.pop()
            if depth > MAX_DEPTH:
                raise self.error(
                    position(node),
                    f"Operations are nested more than {MAX_DEPTH} deep. "
                    "Group a long sum with brackets, or split the statement.",
                )
            pending += [(child, depth + 1) for child in node.children if isinstance(child, Tree)]

    def _strange_character(self, at: int) -> StatementError:
        letter = self.text[at]
        if letter in _SUPERSCRIPTS:
            digits = re.split(f"[^{_SUPERSCRIPTS}]", self.text[at:])[0]
            power = "^" + "".join(str(_SUPERSCRIPTS.index(digit)) for digit in digits)
            return self.error(at, "Write powers with ^.", self.spliced(at, at + len(digits), power))
        if letter in "\\{}$":
            mended = suggestions.from_latex(self.text, FUNCTIONS)
            problem = "Statements are plain text, not LaTeX. For that, use --latex or from_latex."
            return self.error(at, problem, mended)
        advice = {
            "√": "Write sqrt(...).",
            "!": "Write n! as factorial(n); `!=` means not equal.",
            "&": "Join conditions with `and`.",
            ";": "Hypotheses go in `given`, apart from the statement.",
            "∀": "Write `... for i in 1..n`, or `... for all u`.",
            "∇": "Write grad(f, x).",
            ".": "A range of whole numbers is written 1..n.",
            "%": "Write a percentage as a fraction.",
        }.get(letter, "Statements use names, numbers, + - * / ^, brackets and comparisons.")
        return self.error(at, f"The character {letter!r} is not part of the language. {advice}")

    def _misplaced(self, token: Token, in_given: bool) -> StatementError:
        if token.type == "$END":
            return self._unfinished()
        at, end = token.start_pos or 0, token.end_pos or 0
        before = self.text[:at].rstrip()
        operand = re.search(rf"({NAME}|[0-9.)\]|‖⟩])$", before)
        if token == "~" and re.search(r"\b(iid|independent)\b", self.text[end:]):
            problem = "This is not understood. Variables with a law are independent already, as in"
            return self.error(at, f"{problem} `X[i] ~ Normal(0, 1) for i in 1..n`.")
        if token.type == "_GIVEN":
            problem = "`given` stands once in P, E, Var, Cov, entropy or information."
            return self.error(at, f"{problem} Hypotheses go apart from the statement.")
        if token.type in ("RANDOM", "LAW", "RELATED", "_LIST"):
            return self.error(at, suggestions.RANDOM)
        if token in ("in", "∈") or re.search(r"(\bin|∈)\b[^.]*$|∈[^.]*$", before):
            return self.error(at, suggestions.RANGES)
        if in_given and re.fullmatch(r"(is\s+(an\s+)?)?(int|integers?|whole)\s*", self.text[at:]):
            mended = re.sub(r"\[[^][]*\]", "", before) + " integer"
            return self.error(at, "Declare whole numbers as `n integer`.", mended)
        if advice := _on_prose(self.text, at, in_given):
            return self.error(at, advice)
        if token.type in _STARTS_OPERAND and operand:
            return self._side_by_side(operand[0], token, in_given)
        if token == "=":
            if self.text[end : end + 1] in ("<", ">"):
                mended = self.spliced(at, end + 1, self.text[end] + "=")
                return self.error(at, "The `=` comes second in a comparison.", mended)
            return self.error(at, "Equality is written `==`.", self.spliced(at, end, "=="))
        if token in ("<", ">") and before.endswith("="):
            mended = self.spliced(len(before) - 1, end, token + "=")
            return self.error(at, "The `=` comes second in a comparison.", mended)
        if token == ",":
            if before[-1:].isdigit() and self.text[end : end + 1].isdigit():
                return self.error(at, "Write a number without commas, as in 1000 or 0.5.")
            if in_given and re.fullmatch(
                rf"[^,]*[<≤]=?\s*{NAME}(\s*,\s*{NAME})+\s*[<≤].*", self.text
            ):
                return self.error(
                    at, "This can be read in two ways. Give each variable a range of its own."
                )
            if in_given:
                mended = self.spliced(at, end, ";")
                return self.error(at, "Separate hypotheses with `;`, each one whole.", mended)
        if token == "|" and operand:
            return self.error(
                at,
                "This `|` closes nothing. A product needs its `*`, "
                "and a condition stands in a functional, as in P(A given B).",
            )
        if token in ("[", "]"):
            problem = "Square brackets are for E[...], Var[...] and indices, as in Q[i, j]."
            return self.error(at, f"{problem} Group with ( ).")
        if token == ")" and before.count("(") <= before.count(")"):
            return self.error(at, "This bracket closes nothing.", self.spliced(at, end, ""))
        wanted = "an operator or a closing bracket" if operand else "a number, a name or a bracket"
        return self.error(at, f"Expected {wanted}, and found `{token}`.")

    def _side_by_side(self, first: str, second: Token, in_given: bool) -> StatementError:
        """Two operands with nothing between: a product, or else a function, a word or a slip."""
        at, end = second.start_pos or 0, second.end_pos or 0
        before, after = self.text[:at].rstrip(), self.text[end:]
        # A small Greek letter, as in `gamma x`, is more likely a factor than a function.
        if first in FUNCTIONS and not (first.islower() and suggestions.is_letter(first)):
            # In `log x + 1` and `sqrt 2 pi` the argument may reach further.
            is_whole = re.match(r"\s*($|[<>=!≤≥≠,)])", after) and second not in FUNCTIONS
            mended = self.spliced(len(before), end, f"({second})") if is_whole else None
            return self.error(at, f"{first} needs brackets round its argument.", mended)
        if second.startswith("_"):
            if before.endswith(("|", "‖")):
                return self.error(at, suggestions.OTHER_NORMS)
            if not first[-1].isdigit():
                return self.error(at, "A subscript belongs to a name, as in x_1.")
        if second.startswith("_") or (second.type == "NUMBER" and first in "0123456789."):
            return self.error(at, "Write a number without separators, as in 1000 or 0.5.")
        is_called = after.lstrip().startswith(("(", "["))
        is_factor = is_called and (second in (*FUNCTIONS, *BRACKETED) or not first[0].isalpha())
        names = [first] if is_factor else [first, second]
        for name in filter(re.compile(NAME).fullmatch, names):
            is_operator = name in _OPERATORS and name is first
            if is_operator or not suggestions.is_letter(name):
                problem = (
                    f"`{name}` is not understood here. A function needs its brackets, "
                    "and a product its `*`."
                )
                if in_given:
                    problem += f" {suggestions.HYPOTHESES}"
                return self.error(at, problem)
        if suggestions.has_unclear_reach(before):
            return self.error(
                at,
                "A product needs its `*`, and here brackets too: "
                "a/(b*c) or (a/b)*c, and a^(b*c) or (a^b)*c.",
            )
        if all(re.search("[<>≤≥~]", side) for side in (before, after)) and self.text[at - 1] == " ":
            return self.error(at, "A product needs its `*`, and two comparisons an `and` between.")
        mended = None if second.type == "NUMBER" else self.spliced(len(before), at, "*")
        return self.error(at, "A product needs its `*`.", mended)

    def _unfinished(self) -> StatementError:
        text = self.text.rstrip()
        opened = []
        for index, letter in enumerate(text):
            if letter in "([":
                opened.append(index)
            elif letter in ")]" and opened:
                opened.pop()
        if re.search(r"(\bin\b|∈)[^.]*$", text):
            return self.error(len(text), suggestions.RANGES)
        if not opened:
            missing = "a closing `|`" if text.count("|") % 2 else "a number, a name or a bracket"
            return self.error(len(text), f"The text ends where {missing} should follow.")
        closing = "".join(")" if text[index] == "(" else "]" for index in reversed(opened))
        comparison = re.search(r"\s*[<>=!≤≥≠]", text[opened[-1] :])
        is_event = text[: opened[-1]].endswith("P")
        at = opened[-1] + comparison.start() if comparison and not is_event else len(text)
        return self.error(
            opened[-1], "This bracket is never closed.", self.spliced(at, at, closing)
        )


def position(node: Syntax | Token) -> int:
    """Where the first name, number or operator of `node` stands."""
    while isinstance(node, Tree):
        node = node.children[0]
    return node.start_pos or 0


def _on_prose(text: str, at: int, in_given: bool) -> str | None:
    """Advice where mending the one token would change what the author meant."""
    before, after = text[:at], text[at:]
    words = {*re.findall(rf"({NAME})\s*$", before), *re.findall(rf"^({NAME})", after)}
    is_arrow = after.startswith(("=>", "==>")) or (after[0] == ">" and before.endswith(("=", "-")))
    has_two_comparisons = all(re.search("[<>≤≥]", part) for part in (before, after.lstrip("=>")))
    if is_arrow and has_two_comparisons:
        return "Write `A implies B`, or put A among the hypotheses in `given`."
    if "for" in words or re.search(r"\bfor\b", before):
        return suggestions.QUANTIFIERS
    if words & {"if", "when", "where", "with"}:
        return "Hypotheses go in `given`, each one whole, and separated by `;`."
    if "iff" in words:
        return "A chain of `iff` has two readings. Bracket it, or join its links with `and`."
    if in_given and words & {"positive", "nonnegative", "negative", "natural"}:
        return "Write a sign as a comparison, as in `n integer; n >= 1`."
    if words & {"random", "law", "independent", "iid"}:
        return suggestions.RANDOM
    if words & {"vector", "vectors", "function", *CLASSES}:
        return "A declaration is a clause of `given`, as in `x, y vector; f convex; f smooth(L)`."
    if "not" in words:
        return "`not` stands before a whole comparison, as in `not x > 1`."
    if in_given and re.search(r"\n\s*$", before):
        return "Separate hypotheses with `;`. A new line does not do it."
    if after[0] == "(" and re.search(rf"\b({'|'.join(FUNCTIONS)})\s*(\^|\*\*)\s*\w+\s*$", before):
        return "A power comes after the function's argument, as in log(x)^2."
    return None


@lru_cache(maxsize=4096)
def _parsed(text: str, start: str) -> Syntax:
    """Shared between callers, who never change it."""
    return _parser().parse(text, start=start)


@cache
def _parser() -> Lark:
    return Lark(
        _GRAMMAR, start=["formula", "clause"], parser="lalr", lexer="basic", postlex=Keywords()
    )
