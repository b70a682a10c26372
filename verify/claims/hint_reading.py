"""Hints, read from text: `lem:tail with t = 2*x`, `induction on n`, or a formula."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise
from typing import cast

from verify.claims.claim import Claim
from verify.claims.hints import Hint, Induct, Show, Use, is_law
from verify.errors import InputError, StatementError
from verify.language import declared, shelf
from verify.language.parser import Statement, parse_beside
from verify.language.printing import to_text
from verify.language.syntax import NAME, Source
from verify.terms import logic, tree
from verify.terms.sequent import Assertion
from verify.terms.sorts import FUNCTION_SORTS, fits_vector, is_vector
from verify.terms.tree import Expr, Sort, Template

MAX_HINTS = 20

_NAMES = rf"\s*{NAME}\s*(?:,\s*{NAME}\s*)*"
_TARGET = re.compile(
    rf"(?P<name>{NAME})\s*(?:\[(?P<indices>{_NAMES})\])?\s*(?:\(\s*(?P<argument>{NAME})\s*\))?"
    r"\s*=(?!=)\s*(?P<value>.*)",
    re.DOTALL,
)
_RANGE = re.compile(
    rf"\s+for\s+(?P<index>{NAME})\s+in\s+(?P<lower>.+?)\.\.(?P<upper>.+)", re.DOTALL
)
_INDUCTION = re.compile(r"induction\b\s*(?:on\b\s*)?(.*)", re.DOTALL)
_LIKE_A_FORMULA = re.compile(r"[<>=≤≥≠]|\.\.|\s(integrable|independent|determined)\b")
_FORMS = "A hint is an earlier claim's id, `ID with x = ...`, `induction on n`, or a formula."


def hint_texts(by: str | Iterable[str]) -> tuple[str, ...]:
    is_several = isinstance(by, Iterable) and not isinstance(by, str)
    texts = tuple(islice(by, MAX_HINTS + 1)) if is_several else (by,)
    if len(texts) > MAX_HINTS:
        raise InputError(
            f"There are more than {MAX_HINTS} hints, which is the limit. "
            "Make a part of the proof a claim of its own, and name that."
        )
    for text in texts:
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"A hint is {text!r}. Give a string. {_FORMS}")
    return tuple(cast(str, text).strip() for text in texts)


def read_hints(
    texts: Iterable[str], statement: Statement, known: Mapping[str, Claim], own_id: str = ""
) -> tuple[Hint, ...]:
    """`known` has all that a hint may name."""
    return tuple(_Reader(Source(text), statement, known, own_id).hint() for text in texts)


def _uses_python(statement: Statement) -> bool:
    return any(
        isinstance(one, tree.External) for part in statement.parts for one in tree.walk(part)
    )


@dataclass(frozen=True)
class _Reader:
    source: Source
    statement: Statement
    known: Mapping[str, Claim]
    own_id: str
    indices: tuple[str, ...] = ()  # Those over which the hint itself ranges.

    def hint(self) -> Hint:
        text = self.source.text
        if _uses_python(self.statement):
            raise self.source.error(
                0, "A statement with a Python quantity has no proof, so it takes no hint. "
                "Name its steps with `uses`.",
            )  # fmt: skip
        cuts = [(len(text), len(text)), *(one.span() for one in re.finditer(r"\s+with\b", text))]
        for end, rest in cuts:
            if text[:end] in self.known:
                return self._use(self.known[text[:end]], rest if end < len(text) else None)
            if text[:end] in shelf.entries():
                use = self._values(
                    text[:end], shelf.lemma(text[:end]), rest if end < len(text) else None
                )
                return replace(use, is_shipped=True)
        head = text[: min(cuts)[0]]
        if self.own_id and head == self.own_id:
            problem = f"{head} names itself, which is a cycle. Drop this hint"
            raise self.source.error(0, f"{problem}, or write `induction on n`.")
        if found := _INDUCTION.fullmatch(text):
            return self._induction(found[1], found.start(1))
        if head != text or not _LIKE_A_FORMULA.search(text):
            raise self._unknown(head)
        formula = self._parsed(text, self._bound)
        if not isinstance(formula, tree.Formula):
            raise self.source.error(0, f"This is a term, which says nothing. {_FORMS}")
        return Show(formula)

    @cached_property
    def _nodes(self) -> list[tree.Node]:
        wholes = (*self.statement.parts, *self.statement.hypotheses)
        return [node for whole in wholes for node in tree.walk(whole)]

    @cached_property
    def _bound(self) -> tuple[str, ...]:
        """The indices over which the statement ranges, which a hint may name as well."""
        indices = {
            node.variable
            for part in self.statement.parts
            for node in tree.walk(part)
            if isinstance(node, tree.Fold)
            or (isinstance(node, tree.Accumulation) and node.kind == "sum")
            or (isinstance(node, tree.Quantifier) and node.sort is Sort.WHOLE)
        }
        return tuple(sorted(indices.difference(self.statement.variables).union(self.indices)))

    def _unknown(self, name: str) -> StatementError:
        if not self.known:
            advice = "Only a claim in a file can name another, which must come before it."
        else:
            advice = "It must come before this one, so that hints can form no cycle."
        nearest = difflib.get_close_matches(name, [*self.known, *shelf.entries()], n=1)
        mended = self.source.spliced(0, len(name), nearest[0]) if nearest else None
        problem = f"No earlier claim or cited result is called `{name[:80]}`. {advice} {_FORMS}"
        return self.source.error(0, problem, mended)

    def _induction(self, name: str, at: int) -> Induct:
        whole = sorted({*self.statement.domain.integers, *self._bound})
        if name in whole:
            return Induct(name)
        if name in self.statement.variables:
            problem = f"An induction needs a whole number. If {name} is one, add `{name} integer`."
            raise self.source.error(at, problem)
        choices = (
            f"Choose among {', '.join(whole)}." if whole else "Declare one, as in `n integer`."
        )
        raise self.source.error(
            at,
            f"An induction is on one whole variable of the statement. {choices}",
            f"induction on {whole[0]}" if len(whole) == 1 else None,
        )

    def _use(self, claim: Claim, start: int | None) -> Use:
        if _uses_python(claim.statement):
            problem = f"{claim.id} has a Python quantity, so no proof can use it."
            raise self.source.error(0, f"{problem} Name it in `uses` instead.")
        if claim.statement.has_order:
            problem = f"{claim.id} has `<~`, whose constant has no name for a proof to use."
            raise self.source.error(0, f"{problem} State it with its constant.")
        return self._values(claim.id, claim.statement.assertion, start)

    def _values(self, id: str, lemma: Assertion, start: int | None) -> Use:
        if start is None:
            return Use(id, lemma)
        text, reader, ranges = self.source.text, self, list[tuple[str, Expr, Expr]]()
        cuts = [*_outer_fors(text, start), len(text)]
        for at, end in pairwise(cuts):
            ranges.append(reader._range(at, end))
            reader = replace(reader, indices=(*reader.indices, ranges[-1][0]))
        values = reader._listed(id, lemma, _items(text[: cuts[0]], start))
        return Use(id, lemma, values, ranges=tuple(ranges))

    def _range(self, at: int, end: int) -> tuple[str, Expr, Expr]:
        if not (found := _RANGE.fullmatch(self.source.text, at, end)):
            raise self.source.error(at + 1, "A range of indices is written `for i in 1..n`.")
        if (index := found["index"]) in (*self.statement.variables, *self.indices):
            problem = f"{index} is taken. Give the index another name."
            raise self.source.error(found.start("index"), problem)
        ends = []
        for side in ("lower", "upper"):
            value, place = self._parsed(found[side], self.indices), found.start(side)
            if isinstance(value, tree.Formula):
                raise self.source.error(place, "A range ends in a term, and this is a formula.")
            self._require_known(value, found[side], place)
            if value != tree.INFINITY or side == "lower":
                whole = tree.Unknown("The end of a range", Sort.WHOLE)
                self._require_sort(whole, value, self.indices, False, place)
            ends.append(value)
        return index, ends[0], ends[1]

    def _listed(
        self, id: str, lemma: Assertion, items: Iterable[tuple[int, str]]
    ) -> dict[str, Expr | Template]:
        values = dict[str, Expr | Template]()
        for at, item in items:
            if not (target := _TARGET.fullmatch(item)):
                problem = "A value is given as `t = 2*x`, `a[i] = b[i]^2` or `f(u) = u^2`."
                raise self.source.error(at, f"{problem} Separate several with commas.")
            if (name := target["name"]) not in lemma.variables:
                nearest = difflib.get_close_matches(name, lemma.variables, n=1)
                raise self.source.error(
                    at,
                    f"{id} has no variable {name}. "
                    f"Its variables are: {', '.join(lemma.variables) or 'none'}.",
                    self.source.spliced(at, at + len(name), nearest[0]) if nearest else None,
                )
            if name in values:
                raise self.source.error(at, f"{name} has a value already. Drop one of the two.")
            values[name] = self._value(_variable(lemma, name), target, at)
        return values

    def _value(self, variable: tree.Unknown, target: re.Match[str], at: int) -> Expr | Template:
        indices, argument, text = self._spelt_out(variable, target, at)
        at += target.start("value")
        if isinstance(variable, tree.Random) and (law := self._law(text)):
            return Template(indices, law) if indices else law
        # What holds of vectors holds of numbers, so a claim about numbers may give those.
        has_vectors = any(map(is_vector, self._nodes))
        vector = argument if variable.sort is Sort.FIELD and has_vectors else None
        whole = (*(name for name in self._bound if name != argument), *indices)
        value = self._parsed(text, whole, argument, vector)
        if isinstance(value, tree.Formula):
            raise self.source.error(at, f"{variable.name} needs a term, and this is a formula.")
        self._require_known(value, text, at, *indices, argument)
        self._require_sort(variable, value, whole, has_vectors, at)
        if argument is not None:
            is_named = isinstance(value, tree.Applied) and value.argument in (
                tree.Name(argument), tree.Unknown(argument, Sort.VECTOR),
            )  # fmt: skip
            if not is_named:
                return Template((*indices, argument), value)
            value = cast(tree.Applied, value).function
        return Template(indices, value) if indices else value

    def _require_known(self, value: Expr, text: str, at: int, *local: str | None) -> None:
        own = {*self.statement.variables, *self.indices, *local}
        own.update(*map(tree.bound_names, self._nodes))
        for name in sorted(tree.free_names(value) - own):
            listed = ", ".join(self.statement.variables) or "none"
            problem = f"This claim has no variable {name}. Its variables are: {listed}."
            raise self.source.error(at + max(0, text.find(name)), problem)

    def _spelt_out(
        self, variable: tree.Unknown, target: re.Match[str], at: int
    ) -> tuple[tuple[str, ...], str | None, str]:
        """The indices, the argument and the value, with `a = b` read as `a[i] = b[i]`."""
        indices = tuple(re.findall(NAME, target["indices"] or ""))
        argument, text = target["argument"], target["value"].strip()
        taken = {*self.statement.variables, *self._bound, *indices, text}
        letters = [
            tree.fresh("ijk"[n % 3] * (n // 3 + 1), taken) for n in range(len(variable.indices))
        ]
        is_function = variable.sort in FUNCTION_SORTS
        if letters and not indices and not argument and self._has_indices(text):
            indices, text = tuple(letters), f"{text}[{', '.join(letters)}]"
        if is_function and not argument and self._is_function(text):
            argument = tree.fresh("u", taken)
            text += f"({argument})"
        if len(indices) != len(letters) or is_function != bool(argument):
            form = variable.name + f"[{', '.join(letters)}]" * bool(letters) + "(u)" * is_function
            kind = "a family" if letters else variable.sort.value
            problem = f"There, {variable.name} is {kind}. Give its value as `{form} = ...`."
            raise self.source.error(at, problem)
        if len({*indices, argument}) <= len(indices):
            raise self.source.error(at, "Indices and arguments need distinct names.")
        return indices, argument, text

    def _law(self, text: str) -> Expr | None:
        """One that a divergence of the statement compares, or a part of that."""
        laws = (one for one in self._nodes if is_law(one))
        return next((cast(Expr, one) for one in laws if _bare(to_text(one)) == _bare(text)), None)

    def _has_indices(self, name: str) -> bool:
        reading = self.statement.reading
        assert reading is not None
        definition = reading.vocabulary.definitions.get(name)
        return bool(reading.indices.get(name) or (definition and definition.is_family))

    def _is_function(self, text: str) -> bool:
        head = re.fullmatch(rf"({NAME})(\[.*\])?", text)
        reading = self.statement.reading
        assert reading is not None
        return bool(head and (head[1] in reading.functions or head[1] not in reading.indices))

    def _require_sort(
        self,
        variable: tree.Unknown,
        value: Expr,
        whole: tuple[str, ...],
        has_vectors: bool,
        at: int,
    ) -> None:
        sorts = dict.fromkeys((*self.statement.domain.integers, *whole), Sort.WHOLE)
        if variable.sort is Sort.VECTOR:
            if has_vectors and not fits_vector(value):
                problem = f"{variable.name} is a vector, and this is a number."
                raise self.source.error(at, f"{problem} Give it a vector.")
        elif is_vector(value):
            problem = f"{variable.name} takes a number, and this is a vector."
            raise self.source.error(at, f"{problem} Use norm(x) or dot(x, y).")
        elif variable.sort is Sort.WHOLE and declared.sort(value, sorts) is not Sort.WHOLE:
            problem = f"{variable.name} must be a whole number by its form, as 2*n - 1 is."
            raise self.source.error(at, f"{problem} Round it with floor(...) or ceil(...).")

    def _parsed(
        self,
        text: str,
        whole: tuple[str, ...],
        argument: str | None = None,
        vector: str | None = None,
    ) -> Expr | tree.Formula:
        reading = self.statement.reading
        assert reading is not None
        hidden = {*whole, argument}
        reading = replace(
            reading,
            vectors=reading.vectors.difference(hidden).union([vector] if vector else []),
            integers=reading.integers - {argument},
            indices={name: count for name, count in reading.indices.items() if name != argument},
        )
        try:
            return parse_beside(replace(self.statement, reading=reading), text, whole)
        except StatementError as error:
            raise StatementError(f"In the hint `{self.source.text[:80]}`: {error}") from None


def _bare(text: str) -> str:
    return "".join(text.split())


def _variable(lemma: Assertion, name: str) -> tree.Unknown:
    sort = Sort.WHOLE if name in lemma.integers else Sort.REAL
    return logic.unknowns(lemma.formula, *lemma.hypotheses).get(name, tree.Unknown(name, sort))


def _outer_fors(text: str, start: int) -> Iterator[int]:
    """Where a `for` begins that no bracket holds."""
    for found in re.compile(r"\s+for\s").finditer(text, start):
        before = text[start : found.start()]
        if sum(map(before.count, "([⟨")) == sum(map(before.count, ")]⟩")):
            yield found.start()


def _items(text: str, start: int) -> Iterator[tuple[int, str]]:
    """What stands between the commas that no bracket holds, each with its place."""
    depth = 0
    for end, letter in enumerate(text[start:], start):
        depth += (letter in "([⟨") - (letter in ")]⟩")
        if letter == "," and depth == 0:
            yield _stripped(text, start, end)
            start = end + 1
    yield _stripped(text, start, len(text))


def _stripped(text: str, start: int, end: int) -> tuple[int, str]:
    return end - len(text[start:end].lstrip()), text[start:end].strip()
