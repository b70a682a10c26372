"""Names: letters with their fonts, accents, primes and subscripts, and members of families."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from verify.latex import notation, pieces
from verify.latex.context import Context, Survey
from verify.latex.pieces import Piece
from verify.latex.tokens import (
    Refusal,
    Stream,
    Token,
    Tokens,
    has,
    spelt,
    split,
    two_readings,
    walk,
)
from verify.latex.typesetting import PROSE, words_of

_MARKS = {"*": "star", "\\dagger": "dagger", "\\sharp": "sharp", "\\infty": "inf", "\\perp": "perp"}
_SIGNS = {"+": "plus", "-": "minus"}
_INDEX_LETTERS = frozenset("ijklmnpqrst")
_SHORT_WORDS = frozenset({
    "err", "opt", "reg", "gap", "val", "tol", "var", "dim", "est", "avg", "alg", "lip", "tr",
})  # fmt: skip
_BARE_FUNCTIONS = frozenset({
    "log", "ln", "exp", "max", "min", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc",
    "sgn",
})  # fmt: skip
_BARE_OPERATORS = frozenset({"Pr", "Var", "Cov", "KL", "TV"})
_LABELS = frozenset({"min", "max", "init", "in", "out", "inf", "sup", "opt", "tot", "lin", "crit"})


@dataclass
class Symbol:
    """A name as it is typed. Its `exponent` is a superscript that is no part of the name."""

    token: Token
    stem: str
    suffixes: list[str] = field(default_factory=list)
    primes: int = 0
    subscripts: list[Tokens] = field(default_factory=list)
    exponent: Tokens | None = None

    def spelling(self, labels: Iterable[str] = ()) -> str:
        return "_".join([self.stem, *self.suffixes, *labels]) + "'" * self.primes


def starts_name(token: Token) -> bool:
    return token.is_word or token.text in notation.LETTERS or token.text in notation.ACCENTS


def argument(stream: Stream) -> Tokens:
    """Of a script or a command. `\\sqrt\\frac2\\pi` takes the whole fraction, as TeX does."""
    before, token = stream.last, stream.take()
    if token.text == "{" and token.inner:
        return token.inner
    if token.text in ("", "{", "^", "_") or token.text in notation.RELATIONS:
        raise Refusal(before, f"`{before.text}` has nothing to act on.")
    if token.text in ("\\frac", "\\binom"):
        return [token, stream.take(), stream.take()]
    if token.text in notation.ACCENTS:
        return [token, token._replace(text="{", inner=tuple(argument(stream)))]
    after = stream.peek()
    if token.is_digit and after.is_digit and not after.spaced:
        shown, more = before.text + "{" + token.text, after.text
        raise two_readings(before, f"{shown}}} {more}", f"{shown}{more}}}", "Add braces.")
    return [token]


def is_one_name(tokens: Tokens) -> bool:
    """As `\\hat x_t` and `x^*` are, and `x^2` is not."""
    stream = Stream(tokens)
    while stream.peek().text in notation.ACCENTS:
        stream.take()
    first = stream.take()
    if not (starts_name(first) or (first.text == "{" and is_one_name(first.inner))):
        return False
    while mark := stream.accept("_", "^", "'"):
        script = stream.take() if mark.text != "'" else mark
        if mark.text == "^" and script.text not in (*_MARKS, "\\prime"):
            return False
    return not stream


class NameReader(ABC):
    """`earlier` is the survey of the first pass, which itself has none and refuses less."""

    def __init__(self, context: Context, earlier: Survey | None) -> None:
        self.context, self.earlier, self.survey = context, earlier, Survey()
        self.families = earlier.families if earlier else {}
        self.bound: list[str] = []
        self.abbreviations: dict[str, Piece] = {}

    @abstractmethod
    def expression(self, tokens: Tokens, after: Token) -> Piece:
        """All of `tokens`. If there are none, the refusal points at `after`."""

    @contextmanager
    def binding(self, *indices: str) -> Iterator[None]:
        self.bound += indices
        try:
            yield
        finally:
            del self.bound[len(self.bound) - len(indices) :]

    def stands_alone(self, name: str) -> bool:
        is_seen = self.earlier is not None and name in self.earlier.alone
        return is_seen or name in self.context.alone or name in self.bound

    def need_whole(self, *values: Piece) -> None:
        rounded = (one for one in values if not re.search(r"floor|ceil", one.text))
        self.survey.need("integer", pieces.names_in(rounded) - set(self.bound))

    def gather_word(self, stream: Stream) -> None:
        """Letters side by side are factors, unless they spell a name or a function."""
        if stream.peek().font or not stream.peek().is_word:
            return
        length = 1
        while (one := stream.peek(length)).is_word and not (one.spaced or one.font):
            length += 1
        word = "".join(stream.peek(n).text for n in range(length))
        if length == 1 or all(letter in self.context.alone for letter in word):
            return
        is_called = stream.peek(length).text in notation.GROUPING
        is_known = self.context.knows(word) and word not in ("in", "or", "pi", "for", "and")
        if is_known or word in _BARE_FUNCTIONS or (word in _BARE_OPERATORS and is_called):
            first, *_ = (stream.take() for _ in range(length))
            stream.push([first._replace(text=word, font="rm")])
        elif _looks_like_a_word(word):
            fix = f"Write \\mathrm{{{word}}} for a name, or put spaces between factors."
            raise two_readings(stream.peek(), word, "*".join(word), fix)

    def symbol(self, stream: Stream) -> Symbol:
        token = stream.take()
        if token.text in notation.ACCENTS:
            under = argument(stream)
            if not is_one_name(under):
                raise Refusal(token, f"{token.text} is read only on a name. Give this one a name.")
            symbol = self.symbol(Stream(under))
            symbol.suffixes.append(token.text[1:])
        elif token.text == "{":
            symbol = self.symbol(Stream(token.inner))
        elif starts_name(token):
            symbol = Symbol(token, token.text.lstrip("\\"))
        else:
            raise Refusal(token, "A name is needed here.")
        while mark := stream.accept("_", "^", "'"):
            if mark.text == "'":
                symbol.primes += 1
            elif mark.text == "_":
                self._subscript(symbol, argument(stream))
            else:
                self._superscript(symbol, mark, argument(stream))
        return symbol

    def _subscript(self, symbol: Symbol, script: Tokens) -> None:
        if [one.text for one in script] == ["*"]:
            symbol.suffixes.append("star")
        else:
            symbol.subscripts += split(script, (",",))[0]

    def _superscript(self, symbol: Symbol, mark: Token, script: Tokens) -> None:
        script = list(script)
        while script and script[0].text in ("\\prime", "'", "*", "\\dagger", "\\sharp", "\\perp"):
            if (first := script.pop(0).text) in _MARKS:
                symbol.suffixes.append(_MARKS[first])
            else:
                symbol.primes += 1
        if len(script) == 1 and script[0].font == "rm" and len(script[0].text) > 1:
            symbol.suffixes.append(script[0].text)
        elif script and symbol.exponent is not None:
            raise Refusal(mark, "This is a second superscript. Add brackets.")
        elif script:
            symbol.exponent = script

    def resolve(self, symbol: Symbol) -> tuple[str, list[Piece]]:
        """Its name, and its indices if it is a member of a family."""
        self._raised_index(symbol)
        parts = symbol.subscripts
        if not all(parts):
            raise Refusal(symbol.token, "A subscript is missing beside a comma.")
        fixed = [label for part in parts if (label := _label(part)) and _is_fixed(part)]
        varying = [part for part in parts if not (_label(part) and _is_fixed(part))]
        family, labels = symbol.spelling(fixed), list(map(_label, parts))
        is_indexed = any(label is None for label in labels) or any(map(self._has_index, varying))
        if not varying or not (is_indexed or self._count(family)):
            return self._checked(symbol, symbol.spelling(filter(None, labels))), []
        if all(labels) and (one := symbol.spelling(filter(None, labels))) in self.context.alone:
            if not is_indexed and family in self.context.families:
                return one, []
            member = f"{family}[{', '.join(filter(None, labels))}]"
            fix = f"The formula makes {family} a family, so write {member} in `given`."
            raise two_readings(symbol.token, one, member, fix)
        indices = [index for part in varying for index in self._indices(symbol, family, part)]
        if family in ("E", "Var", "Cov"):
            raise Refusal(symbol.token, f"{family}[...] is a functional. Rename this family.")
        self.survey.families.setdefault(family, len(indices))
        self.need_whole(*indices)
        return self._checked(symbol, family), indices

    def value(self, name: str, indices: list[Piece]) -> Piece:
        if name in ("e", "pi") and not indices:
            return Piece(name)
        if name in self.abbreviations and not indices and name not in self.bound:
            return self.abbreviations[name]
        whole = pieces.variable(name, name in self.context.of_kind("vector"))
        if not indices:
            return whole
        member = pieces.call(name, *indices, brackets="[]")
        return replace(whole, text=member.text, names=whole.names | member.names)

    def index_name(self, tokens: Tokens, after: Token) -> str:
        """The name that an operator or a quantifier binds."""
        if not is_one_name(tokens):
            raise Refusal(tokens[0] if tokens else after, "One variable is needed here.")
        symbol = self.symbol(Stream(tokens))
        name = symbol.spelling(_label(part) or "" for part in symbol.subscripts)
        if name in ("e", "pi"):
            raise Refusal(tokens[0], f"{name} is a constant of the language. Rename this variable.")
        return name

    def _count(self, family: str) -> int:
        return self.context.families.get(family) or self.families.get(family, 0)

    def _has_index(self, part: Tokens) -> bool:
        if is_one_name(part) and _label(part) in self.bound:
            return True
        letters = (one.text.lstrip("\\") for one in walk(part) if one.font != "rm")
        return any(letter in self.bound for letter in letters)

    def _raised_index(self, symbol: Symbol) -> None:
        """`x^{(t)}` and `x^t` are members only where `given` has the family."""
        script, name = symbol.exponent, symbol.spelling()
        if script is None or name in ("e", "pi"):
            return
        is_bracketed = len(script) == 1 and script[0].text == "("
        is_transposed = len(script) == 1 and script[0].text in ("\\top", "T")
        if len(script) == 1 and script[0].text in _SIGNS:
            symbol.suffixes.append(_SIGNS[script[0].text])
            symbol.exponent = None
            if not self.context.knows(marked := symbol.spelling()):
                part = f"max({script[0].text.strip('+')}{name}, 0)"
                fix = f"Write ({name})_+ for a positive part, or name {marked} in `given`."
                raise two_readings(symbol.token, part, marked, fix)
        elif self.context.families.get(name) == len(symbol.subscripts) + 1 and not is_transposed:
            if symbol.subscripts and not is_bracketed:
                return
            symbol.subscripts.append(script[0].inner if is_bracketed else script)
            symbol.exponent = None
        elif is_bracketed and self._may_be_index(symbol, script[0].inner):
            inner = self.expression(script[0].inner, script[0])
            fix = f"Drop the brackets of a power, or write {name}[...] in `given` for a family."
            raise two_readings(symbol.token, f"{name}^({inner})", f"{name}[{inner}]", fix)

    def _may_be_index(self, symbol: Symbol, script: Tokens) -> bool:
        if is_one_name(script) or all(one.is_digit for one in script):
            return True
        is_real = has(script, {"/", "\\frac", *notation.LETTERS} - {"\\ell", "\\tau"})
        is_number = symbol.spelling() in self.context.alone - self.context.of_kind("vector")
        return not (is_real or is_number)

    def _indices(self, symbol: Symbol, family: str, part: Tokens) -> list[Piece]:
        letters = [one.text.lstrip("\\") for one in part]
        is_run = len(part) > 1 and all(starts_name(one) or one.is_digit for one in part)
        count = self._count(family)
        if is_run and not any(one.text in notation.ACCENTS for one in part):
            is_product = part[0].is_digit and not part[-1].is_digit
            if count == len(part) and len(symbol.subscripts) == 1:
                return [self.expression([one], one) for one in part]
            if not (
                all(one.is_digit for one in part) or is_product or family in self.context.families
            ):
                if not all(x in _INDEX_LETTERS or x in self.bound or x.isdigit() for x in letters):
                    pair, product = f"{family}[{', '.join(letters)}]", "*".join(letters)
                    fix = "Put commas between indices, and a label in \\mathrm."
                    raise two_readings(symbol.token, pair, f"{family}[{product}]", fix)
                return [self.expression([one], one) for one in part]
        try:
            index = self.expression(part, symbol.token)
        except Refusal:
            problem = f"The subscript `{spelt(part).strip()}` is neither a label nor an index."
            raise Refusal(part[0], f"{problem} Give this quantity a plain name.") from None
        if "/" in index.text and not re.search(r"floor|ceil", index.text):
            problem = f"The subscript {index} is not a whole number."
            raise Refusal(part[0], f"{problem} Give this quantity a plain name.")
        return [index]

    def _checked(self, symbol: Symbol, name: str) -> str:
        """A name loses its font, so two fonts of one letter would become one variable."""
        font = symbol.token.font if symbol.token.font != "rm" else ""
        if font == "bb" or (font and name in ("e", "pi")) or name in ("inf", "sup"):
            raise Refusal(symbol.token, f"This `{symbol.stem}` is not a variable that can be read.")
        if self.survey.fonts.setdefault(name, font) != font:
            problem = (
                f"{name} is set in two fonts, which would be one variable. Rename one of them."
            )
            raise Refusal(symbol.token, problem)
        return name


def _looks_like_a_word(word: str) -> bool:
    if word.lower() in _SHORT_WORDS and len(word) > 2 and (word[1:].islower() or word.isupper()):
        return True
    is_ordered = list(word) == sorted(word)
    return bool(re.fullmatch(r"[A-Za-z](?=.*[aeiou])[a-z]{3,}", word)) and not is_ordered


def _is_fixed(part: Tokens) -> bool:
    """Whether this subscript is a word or a mark, and so never an index."""
    if len(part) == 1 and (part[0].font == "rm" or part[0].text in (*_MARKS, *_SIGNS, PROSE)):
        return True
    return "".join(one.text for one in part) in _LABELS


def _label(part: Tokens) -> str | None:
    """The subscript as a part of a name, unless it is computed."""
    if len(part) == 1 and part[0].text in _SIGNS:
        return _SIGNS[part[0].text]
    label, stream = "", Stream(part)
    while stream:
        token = stream.take()
        if token.is_word or token.is_digit or token.text in notation.LETTERS:
            label += token.text.lstrip("\\")
        elif token.text in _MARKS:
            label += "_" * bool(label and label[-1] != "_") + _MARKS[token.text]
        elif token.text == "_" or (token.text == "^" and stream.peek().text in _MARKS):
            label += "_"
        elif token.text == "'":
            label += "_prime"
        elif token.text in notation.ACCENTS and (under := _label([stream.take()])):
            label += f"{under}_{token.text[1:]}"
        elif token.text == "{" and (inner := _label(token.inner)):
            label += inner
        elif token.text == PROSE and re.fullmatch(r"[a-z0-9][-a-z0-9 .]*", words_of(token)):
            label += "_".join(re.findall(r"[A-Za-z0-9]+", spelt(token.inner)))
        else:
            return None
    return label or None
