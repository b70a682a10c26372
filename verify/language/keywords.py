"""Words that are keywords only where a name could not stand, so that any may name a variable."""

from __future__ import annotations

from collections.abc import Iterator

from lark import Token
from lark.lark import PostLex

from verify.library import CLASSES

_AFTER_AN_OPERAND = {
    "for": "FOR", "in": "_IN", "∈": "_IN", "implies": "IMPLIES", "iff": "IFF",
    "vector": "VECTOR", "vectors": "VECTOR", **dict.fromkeys(["function", *CLASSES], "PROPERTY"),
    "random": "RANDOM", "law": "LAW", "laws": "LAW", "given": "_GIVEN", "integrable": "INTEGRABLE",
    **dict.fromkeys(["independent", "iid", "identical"], "RELATED"),
}  # fmt: skip
_AFTER_FOR = {"all": "ALL", "every": "ALL", "some": "SOME"}
_TWO_WORDS = {("almost", "surely"): "SURELY", ("determined", "by"): "DETERMINED"}
_ENDS_AN_OPERAND = {
    "NAME", "NUMBER", "RPAR", "RSQB", "PROPERTY", "INTEGER", "REAL", "VECTOR",
    "RANDOM", "LAW", "RELATED", "SURELY", "INTEGRABLE",
}  # fmt: skip
_CONDITIONED = ("P", "E", "Var", "Cov", "entropy", "information")
_BARS = ("|", "‖")


class Keywords(PostLex):
    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return iter(_with_lists(list(self._typed(list(stream)))))

    def _typed(self, tokens: list[Token]) -> Iterator[Token]:
        after_operand, previous, bars = False, "", [0]  # How many are open, in each bracket.
        words = list(map(str, tokens))  # Tokens are slow to compare.
        for place, (token, following) in enumerate(zip(words, [*words[1:], None], strict=False)):
            kind = tokens[place].type
            if (words[place - 1], token) in _TWO_WORDS and previous in _TWO_WORDS.values():
                previous = ""
                continue
            if token in ("(", "[", ")", "]"):
                bars = [*bars, 0] if token in "([" else bars[:-1] or [0]
            if token == "|" and after_operand and not bars[-1] and _may_condition(tokens, place):
                kind, after_operand = "_GIVEN", False
            elif token == "|":
                bars[-1] += -1 if after_operand else 1
            elif after_operand and (token, following) in _TWO_WORDS:
                kind = _TWO_WORDS[token, following or ""]
            elif kind == "NAME" and (after_operand or token == "∈"):
                kind = _AFTER_AN_OPERAND.get(token, kind)
            elif kind == "NAME" and previous == "FOR":
                kind = _AFTER_FOR.get(token, kind)
            elif token == "not" and following is not None and _starts_an_operand(tokens[place + 1]):
                kind = "NOT"
            if token not in _BARS:  # A bar after an operand closes, and any other opens.
                after_operand = kind in _ENDS_AN_OPERAND or token == "⟩"
            previous = kind
            yield tokens[place] if kind == tokens[place].type else tokens[place].update(type=kind)


def _may_condition(tokens: list[Token], place: int) -> bool:
    """Whether this bar is directly inside a functional, and the bars after it there pair off."""
    start, depth, after = _bracket_start(tokens, place), 0, 0
    for token in tokens[place + 1 :]:
        if (depth := depth + (token in ("(", "[")) - (token in (")", "]"))) < 0:
            break
        after += token == "|" and not depth
    return start > 1 and tokens[start - 2] in _CONDITIONED and after % 2 == 0


def _bracket_start(tokens: list[Token], place: int) -> int:
    """The first place inside the brackets round this one."""
    depth = 0
    while place and (depth or tokens[place - 1] not in ("(", "[")):
        place -= 1
        depth += (tokens[place] in (")", "]")) - (tokens[place] in ("(", "["))
    return place


def _with_lists(tokens: list[Token]) -> list[Token]:
    """The grammar must know at its start that `X, Y[1] independent` is a list of terms."""
    starts = {_bracket_start(tokens, k) for k, one in enumerate(tokens) if one.type == "RELATED"}
    for start in sorted(starts, reverse=True):
        tokens.insert(start, tokens[start].update(type="_LIST"))
    return tokens


def _starts_an_operand(token: Token) -> bool:
    return token.type in ("NAME", "NUMBER") or token in ("(", "-", "⟨", *_BARS)
