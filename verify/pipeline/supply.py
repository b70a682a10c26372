"""What an instance supplies: numbers, rules, laws and samplers, by the name that they are for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from verify.claims.claim import Claim
from verify.claims.instances import Instance, as_text, listed_singly, subject
from verify.errors import InputError, StatementError
from verify.language.chance import ChanceBuilder
from verify.language.instances import CHANCES, Entry, choice_key, list_items, read_entries
from verify.language.parser import Statement
from verify.language.syntax import NAME, Source
from verify.library import LAWS
from verify.terms import chance, logic, tree
from verify.terms.sorts import FUNCTION_SORTS
from verify.terms.tree import Expr, Sort

AnyLaw: TypeAlias = tree.AnyLaw | tree.Categorical
Body: TypeAlias = Expr | AnyLaw

OUTCOME = "outcome of the space"
PLACE = "comparison"  # The key that tells apart the comparisons of one `and`.
_HEAD = re.compile(rf"\s*({NAME})\s*(?:\[([^\]]+)\])?\s*")
_WHOLE = re.compile(r"\s*(-?[0-9]{1,18})\s*(?:\.\..*)?")
_LETTER = re.compile(rf"\s*({NAME})\s*(?:\+\s*([0-9]{{1,3}})\s*)?")
_CALLED = re.compile(rf"\s*({NAME})\s*\(")
_LAW_NAMES = {
    *LAWS, "Mixture", "Copies", "Categorical",
    *(synonym for law in LAWS.values() for synonym in law.synonyms),
}  # fmt: skip


@dataclass(frozen=True)
class Rule:
    """The members whose indices are of this form, where the `ranges` and `premises` hold.

    An index is a letter and what is added to it, or no letter and the index itself.
    """

    indices: tuple[tuple[str | None, Expr], ...]
    body: Body | tuple[Body, ...]
    ranges: tuple[tree.Quantifier, ...] = ()
    premises: tuple[tree.Formula, ...] = ()

    @property
    def letters(self) -> list[str]:
        return [letter for letter, _ in self.indices if letter]

    @property
    def names(self) -> set[str]:
        parts = self.body if isinstance(self.body, tuple) else (self.body,)
        return set[str]().union(*map(tree.free_names, parts)).difference(self.letters)


@dataclass(frozen=True)
class Sampled:
    """A variable that the Python quantity `sampler` returns under a `key` of the instance.

    `starts` are its first indices, and `letters` those of a key that is one rule, such as X[i].
    """

    sampler: str
    key: str
    letters: tuple[str, ...]
    starts: tuple[int, ...]
    is_vector: bool


def is_law(text: str) -> bool:
    return any(
        (called := _CALLED.match(one)) and called[1] in _LAW_NAMES
        for one in (text, *_coordinates(text))
    )


def index_keys(statement: Statement) -> set[str]:
    """The keys that a measurement adds to its instance, to say which comparison it is of."""
    nodes = (node for part in statement.parts for node in tree.walk(part))
    letters = (node.variable for node in nodes if isinstance(node, tree.Quantifier))
    return {PLACE, *(choice_key(statement.assertion, one) for one in letters)}


def is_drawn(claim: Claim, instance: Instance) -> bool:
    """Whether it needs draws, where another instance is a point or a finite space."""
    point, statement = as_text(instance), claim.statement
    if not statement.is_general or statement.has_order:
        return False
    if any(text in claim.wording.quantities or is_law(text) for text in point.values()):
        return True
    if CHANCES in point:
        return False
    known = logic.unknowns(*statement.parts, *statement.assumptions)
    left_out = {name for name, one in known.items() if isinstance(one, tree.Random)}
    left_out.difference_update(map(subject, point))
    stated = {law.variable.name for one in statement.assumptions for law in chance.laws_stated(one)}
    nodes = (node for part in statement.parts for node in tree.walk(part))
    return bool(left_out if statement.routes else left_out & stated) or any(
        isinstance(node, tree.Drawing) for node in nodes
    )


class Supply:
    """Raises `InputError` at an item that cannot be read."""

    def __init__(self, claim: Claim, instance: Instance) -> None:
        self.statement = statement = claim.statement
        self.known = logic.unknowns(*statement.parts, *statement.assumptions, *statement.routes)
        self.point = listed_singly(
            {
                key: text
                for key, text in as_text(instance).items()
                if text not in claim.wording.quantities
            }
        )
        self.rules: dict[str, list[Rule]] = defaultdict(list)
        self.labels: dict[str, str] = {}
        self.sampled: dict[str, Sampled] = {}
        self._variables = set(statement.variables)
        for key, text in as_text(instance).items():
            if text in claim.wording.quantities:
                self.sampled.update(self._returned(key, text.partition("(")[0]))
        formulas = {key: text for key, text in self.point.items() if self._is_function(key)}
        self.functions = self._functions(formulas)
        for key, text in self.point.items():
            if key not in formulas:
                self._read(key, text, isinstance(instance.get(key, ""), str))

    def is_random(self, name: str) -> bool:
        return isinstance(self.known.get(name), tree.Random)

    def is_constant(self, name: str) -> bool:
        return name in self._variables and not self.is_random(name)

    def sort(self, name: str) -> Sort:
        if name in self.known:
            return self.known[name].sort
        return Sort.WHOLE if name in self.statement.domain.integers else Sort.REAL

    def parsed(self, text: str, letters: tuple[str, ...] = (), as_law: bool = False) -> Body:
        """With the statement's definitions and declarations."""
        known = self.statement.reading
        assert known is not None
        counted = (
            subject(key)
            for key, law in self.point.items()
            if (called := _CALLED.match(law)) and subject(key) not in self._variables
            if called[1] == "Categorical" or (called[1] in LAWS and LAWS[called[1]].discrete)
        )
        vectors = (subject(key) for key, text in self.point.items() if _coordinates(text)[1:])
        reading = replace(
            known, integers=known.integers.union(letters, counted), fields=set(known.fields),
            indices={name: count for name, count in known.indices.items() if name not in letters},
            vectors=known.vectors.union(one for one in vectors if one not in self._variables),
            used={}, loose_ends=[], expansions=0, depth=0,
        )  # fmt: skip
        source = Source(text)
        syntax, builder = source.parse("formula"), ChanceBuilder(source, reading)
        if as_law:
            return builder._compared(syntax)
        if not is_law(text) or _coordinates(text):
            return builder.finished(builder.expression(syntax))
        return builder.law_of_variable(syntax)

    def _is_function(self, key: str) -> bool:
        return key != CHANCES and self.sort(subject(key)) in FUNCTION_SORTS

    def _functions(self, formulas: Mapping[str, str]) -> list[Entry]:
        if not formulas:
            return []
        from verify.refute.general.given import gradients

        whole = self.statement.assertion
        entries = read_entries(whole, formulas)
        for entry in (one for one in entries if not one.is_formula):
            raise InputError(
                f"{entry.name} is given at single points, and a draw may fall anywhere. "
                f'Give a formula, as in "{entry.name}(u)": "u^2".'
            )
        return entries + read_entries(whole, dict(gradients(whole, entries)))

    def _returned(self, key: str, sampler: str) -> Iterator[tuple[str, Sampled]]:
        for item in (items := list_items(f"[{key}]") or [key]):
            name, indices = self._head(item, may_be_bare=True)
            if self.is_constant(name):
                raise InputError(
                    f"{name} is not random, and `at` gives it a sampler. Declare `{name} random` "
                    "in `given`, or give it a value."
                )
            if name in self.sampled:
                raise InputError(f"Two samplers return {name}. Keep one.")
            count = len(self.known[name].indices) if name in self.known else len(indices)
            is_rule = len(items) == 1 and all(re.fullmatch(NAME, one.strip()) for one in indices)
            letters = tuple(one.strip() for one in indices) * is_rule
            for index in (one.strip() for one in indices):
                if not (_WHOLE.fullmatch(index) or re.fullmatch(NAME, index)):
                    raise InputError(
                        f"In `{key}`, `{index}` does not say where the sampler's members start. "
                        f"Write the first index as a number, as in {name}[0..n]."
                    )
            starts = [int(found[1]) if (found := _WHOLE.fullmatch(i)) else 1 for i in indices]
            yield (
                name,
                Sampled(
                    sampler,
                    key,
                    letters,
                    tuple(starts or [1] * count),
                    self.sort(name) is Sort.VECTOR,
                ),
            )

    def _head(self, key: str, may_be_bare: bool = False) -> tuple[str, list[str]]:
        if not (found := _HEAD.fullmatch(key)):
            raise InputError(
                f"`{key}` is not understood. Write it as n, a[1], a[i] or a[1..n]. Only a sampler "
                "gives several variables together."
            )
        name, indices = found[1], found[2].split(",") if found[2] else []
        count = len(self.known[name].indices) if name in self.known else 0
        if name in self._variables and len(indices) != count and (indices or not may_be_bare):
            raise InputError(f"In `{key}`, give {name} as many indices as the statement does.")
        return name, indices

    def _read(self, key: str, text: str, is_text: bool) -> None:
        if key == CHANCES:
            weights = tuple(map(self.parsed, list_items(text)))
            self.rules[OUTCOME].append(Rule((), tree.Law("Categorical", weights)))  # type: ignore[arg-type]
            return
        name, written = self._head(key, may_be_bare=is_law(text))
        if is_law(text) and not written and name in self.known:
            written = [f"index_{place}" for place in range(len(self.known[name].indices))]
        if is_text and not written and name not in self._variables and not is_law(text):
            self.labels[name] = text
        rule = Rule(tuple(_index(key, one) for one in written), tree.ZERO)
        if is_law(text) and self.is_constant(name) and self.sort(name) is not Sort.LAW:
            raise InputError(
                f"{name} is not random, and `at` gives it a law. Declare `{name} random` in "
                "`given`, or give it a value."
            )
        try:
            body = self._body(name, text, tuple(rule.letters))
        except StatementError as error:
            if name in self.labels:
                return
            raise InputError(f"{key} is {text}, which cannot be read. {error}") from None
        rule = replace(rule, body=body)
        # Text that is no formula in the instance's other names, or is its own name, is a label.
        is_formula = rule.names <= {*map(subject, self.point), *self._variables, *self.sampled}
        if is_formula and not (isinstance(body, tree.Name) and body.name == name):
            self.labels.pop(name, None)
        self.rules[name].append(rule)

    def _body(self, name: str, text: str, letters: tuple[str, ...]) -> Body | tuple[Body, ...]:
        if self.sort(name) is Sort.LAW:
            return self.parsed(text, letters, as_law=True)
        if (items := list_items(text)) and CHANCES in self.point:
            if len(items) != len(list_items(self.point[CHANCES])):
                raise InputError(f"{name} is {text}. Give one value for each chance in {CHANCES}.")
            return self._by_outcome([self._body(name, item, letters) for item in items])
        parts = _coordinates(text)
        if len(parts) > 1 or (parts and self.sort(name) is Sort.VECTOR):
            return tuple(self.parsed(part, letters) for part in parts)
        return self.parsed(parts[0] if parts else text, letters)

    def _by_outcome(self, values: list[Body | tuple[Body, ...]]) -> Body | tuple[Body, ...]:
        if all(isinstance(one, tuple) for one in values):
            return tuple(self._by_outcome(list(row)) for row in zip(*values, strict=True))  # type: ignore[misc]
        found = values[-1]
        for place, value in enumerate(values[:-1], 1):
            is_here = tree.Relation("==", tree.Name(OUTCOME), tree.number(place))
            found = tree.Conditional(is_here, value, found)  # type: ignore[arg-type]
        return found

    def require_used(self, claim: Claim) -> None:
        texts = [one for at in claim.instances for one in as_text(at).values()]
        texts += claim.wording.definitions
        taken = {*claim.variables, *self.known, *re.findall(NAME, " ".join(texts)), OUTCOME}
        given = {*self.rules, *self.labels, *self.sampled}
        for name in sorted(given & index_keys(self.statement)):
            raise InputError(
                f"`at` sets {name}, which names a comparison of the statement. Each one is "
                "simulated, so drop the item or rename it."
            )
        for name in sorted(given - taken):
            raise InputError(
                f"`at` sets {name}, which is not a variable of the claim, and which no other item "
                f"or sampler uses. Its variables are: {', '.join(sorted(self._variables))}."
            )


def _index(key: str, text: str) -> tuple[str | None, Expr]:
    if (found := _WHOLE.fullmatch(text)) and ".." not in text:
        return None, tree.number(int(found[1]))
    if found := _LETTER.fullmatch(text):
        return found[1], tree.number(int(found[2] or 0))
    raise InputError(
        f"In `{key}`, an index must be a whole number, a letter, or as in t + 1. A slice takes a "
        "list or a sampler."
    )


def _coordinates(text: str) -> list[str]:
    text = text.strip()
    return list_items(f"[{text[1:-1]}]") if text[:1] + text[-1:] == "()" else []
