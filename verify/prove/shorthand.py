"""Names for long terms: those that the author defined, and letters for others that recur.

A name stands only where its body matches exactly, up to the names of bound variables.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

from verify.errors import StatementError
from verify.language.builder import Binding, Definition, Reading
from verify.language.chance import ChanceBuilder
from verify.language.parser import Statement
from verify.terms import tree
from verify.terms.tree import Expr, Name, Node

_CAPITALS = "ABCDFGJKLMNQRSUVW"
_LONG_LINE, _LONG_TERM, _LEAST_SAVING = 90, 24, 50
_MOST_LETTERS, _MOST_PARAMETERS, _SHORT_CONSTANT = 8, 2, 12
_VARIABLES = (Name, tree.Unknown, tree.Random)


@dataclass(frozen=True)
class Shorthand:
    """`name(parameters)` stands for `body`. The statement does not show one that is `new`."""

    name: str
    parameters: tuple[str, ...]
    body: Node
    is_family: bool = False
    is_new: bool = True

    def at(self, arguments: Iterable[Expr]) -> Expr:
        if self.is_family:
            return tree.Unknown(self.name, tree.Sort.REAL, tuple(arguments))
        return tree.External(self.name, tuple(arguments)) if self.parameters else Name(self.name)

    @property
    def head(self) -> Expr:
        return self.at(map(Name, self.parameters))


def defined_in(statement: Statement, others: Iterable[str] = ()) -> list[Shorthand]:
    """Its definitions, and those of its paper whose texts are among `others`."""
    if (known := statement.reading) is None:
        return []
    own, texts, found = {one.name for one in statement.definitions}, set(others), list[Shorthand]()
    for one in known.vocabulary.definitions.values():
        if one.name in own or one.source.text in texts:
            with suppress(StatementError):  # It may make sense only beside the declarations.
                found += _read(one, known, is_new=one.name not in own)
    return found


def _read(definition: Definition, known: Reading, is_new: bool) -> Iterator[Shorthand]:
    reading = Reading(known.vocabulary, is_fragment=True, has_outcomes=known.has_outcomes)
    # A parameter must differ from any variable that the body has from another definition.
    marks = {name: Name(f"?{name}") for name in definition.parameters or ()}
    bound = {name: Binding(mark, definition) for name, mark in marks.items()}
    builder = ChanceBuilder(definition.source, reading, bound=bound, inside=(definition,))
    body = builder.finished(builder.value(definition.body))
    names = tree.free_names(body)
    is_telling = tree.children(body) and (names or length(body) > _SHORT_CONSTANT)
    if is_telling and all(mark.name in names and name not in names for name, mark in marks.items()):
        body = tree.substitute(body, {mark.name: Name(name) for name, mark in marks.items()})
        yield Shorthand(definition.name, tuple(marks), body, definition.is_family, is_new)


@tree.remembered
def length(node: Node) -> int:
    """About that of its text."""
    parts = tree.children(node)
    word = getattr(node, "name", None) or getattr(node, "function", None)
    own = len(word) + 2 * len(parts) if isinstance(word, str) else 2
    is_wordy = isinstance(node, tree.Binding | tree.Connective | tree.Implication | tree.Surely)
    return own + 8 * is_wordy + sum(map(length, parts))


@dataclass
class Folder:
    """Puts names for bodies, from the outside in, wherever that is shorter."""

    shorthands: Sequence[Shorthand]
    _done: dict[tuple[Node, frozenset[str]], Node] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._names = frozenset(one.name for one in self.shorthands)
        self._by_kind: dict[tuple[Any, ...], list[tuple[Shorthand, set[str]]]] = {}
        self._outer: set[str] = set()
        for one in sorted(self.shorthands, key=lambda one: -length(one.body)):
            needs = tree.free_names(one.body).difference(one.parameters) | {one.name}
            self._by_kind.setdefault(_kind(one.body), []).append((one, needs))
            self._outer |= needs
        self._least = min((length(one.body) // 2 for one in self.shorthands), default=0)

    def folded(self, node: Node) -> Node:
        return self._folded(node, self._names & tree.free_names(node)) if self._names else node

    def _folded(self, node: Node, hidden: frozenset[str]) -> Node:
        """The `hidden` names mean something else here."""
        if length(node) < self._least:
            return node
        if (found := self._done.get((node, hidden))) is None:
            found = self._named(node, hidden)
            if found is None:
                inside = hidden | self._outer.intersection(tree.bound_names(node))
                found = tree.map_children(node, lambda child: self._folded(child, inside))
            self._done[node, hidden] = found
        return found

    def _named(self, node: Node, hidden: frozenset[str]) -> Node | None:
        for one, needs in self._by_kind.get(_kind(node), ()):
            values: dict[str, Node | None] = dict.fromkeys(one.parameters)
            if needs.isdisjoint(hidden) and _matches(one.body, node, values, {}):
                arguments = cast(list[Expr], list(values.values()))
                if length(one.at(arguments)) < length(node):
                    return one.at(cast(Expr, self._folded(value, hidden)) for value in arguments)
        return None


@tree.remembered
def _kind(node: Node) -> tuple[Any, ...]:
    """All but its children, the name that it binds, and a variable's sort."""
    if isinstance(node, _VARIABLES):
        return Name, node.name, len(tree.children(node))
    values = (getattr(node, name) for name in node.__match_args__ if name != "variable")
    own = (
        one for one in values if not isinstance(one, tuple) and not hasattr(one, "__match_args__")
    )
    return type(node), len(tree.children(node)), *own


def _matches(
    pattern: Node, node: Node, values: dict[str, Node | None], bound: Mapping[str, str]
) -> bool:
    """Fills in `values`. `bound` maps the variables that the pattern binds to the node's."""
    if isinstance(pattern, _VARIABLES):
        name, is_bare = pattern.name, not tree.children(pattern)
        if name in bound:
            return is_bare and _kind(node) == (Name, bound[name], 0)
        if name in values:
            if values[name] is None:
                values[name] = node
            is_free = not bound or tree.free_names(node).isdisjoint(bound.values())
            return is_bare and is_free and values[name] == node
        if name in bound.values():
            return False
    if _kind(pattern) != _kind(node):
        return False
    inside = bound
    if isinstance(pattern, tree.Binding):
        variable = cast(tree.Binding, node).variable
        if variable in bound.values():
            return False
        inside = {**bound, pattern.variable: variable}
    elif tree.bound_names(pattern):
        return pattern == node and tree.free_names(pattern).isdisjoint(
            [*values, *bound, *bound.values()]
        )
    pairs = zip(tree.children(pattern), tree.children(node), strict=True)
    return all(_matches(p, n, values, bound if k else inside) for k, (p, n) in enumerate(pairs))


def abbreviated(
    nodes: Sequence[Node], own: Collection[str], taken: Collection[str]
) -> tuple[list[Shorthand], list[Node]]:
    """Letters for what recurs in long lines, each after those that it uses, and the new lines.

    A letter's parameters are the variables that are not the statement's `own`.
    """
    letters, lines, count = list[Shorthand](), list(nodes), len(nodes)
    for letter in [one for one in _CAPITALS if one not in taken][:_MOST_LETTERS]:
        fixed = {*own, *(one.name for one in letters)}
        if (body := _most_saving(lines, fixed)) is None:
            break
        letters.append(Shorthand(letter, tuple(sorted(tree.free_names(body) - fixed)), body))
        lines = [*map(Folder(letters[-1:]).folded, lines), body]
    pending = [replace(one, body=body) for one, body in zip(letters, lines[count:], strict=True)]
    return in_order(pending), lines[:count]


def in_order(shorthands: Sequence[Shorthand]) -> list[Shorthand]:
    pending, ordered = list(shorthands), []
    while pending:
        names = {one.name for one in pending}
        ready = (one for one in pending if names.isdisjoint(names_in(one.body)))
        ordered.append(next(ready, pending[0]))
        pending.remove(ordered[-1])
    return ordered


@tree.remembered
def names_in(node: Node) -> frozenset[str]:
    """Of variables, bound or free, and of defined functions."""
    own = [node.name] if isinstance(node, _VARIABLES) else tree.bound_names(node)
    called = [node.function] if isinstance(node, tree.External) else []
    return frozenset([*own, *called]).union(*map(names_in, tree.children(node)))


def _most_saving(lines: Sequence[Node], fixed: set[str]) -> Node | None:
    counts, wanted = Counter[Node](), set[Node]()
    for line in lines:
        parts = _long_parts(line)
        counts.update(parts)
        wanted.update(parts if length(line) > _LONG_LINE else ())
    savings = {one: (count - 1) * (length(one) - 16) for one, count in counts.items()}

    # An event reads best as a letter, and a stretch of arithmetic worst.
    def rank(one: Node) -> tuple[bool, bool, int]:
        return isinstance(one, tree.Expr), isinstance(one, tree.Binary), -savings[one]

    for one in sorted((one for one in savings if savings[one] >= _LEAST_SAVING), key=rank):
        loose = tree.free_names(one) - fixed
        if one in wanted and len(loose) <= _MOST_PARAMETERS:
            families = (part.name for part in tree.walk(one) if isinstance(part, tree.Unknown))
            if loose.isdisjoint(families):
                return one
    return None


def _long_parts(node: Node) -> list[Node]:
    """Terms, and the events of chances and indicators. What a line asserts is written out."""
    found = []
    for child in tree.children(node):
        if length(child) >= _LONG_TERM:
            is_event = isinstance(node, tree.Conditional) and isinstance(child, tree.Formula)
            is_term = isinstance(child, tree.Expr) and not isinstance(child, _UNNAMED)
            found += [child] * (is_event or (is_term and not _is_indicator(child)))
            found += _long_parts(child)
    return found


_UNNAMED = (tree.Joint, tree.Slice, tree.Information, tree.Unknown)


def _is_indicator(term: Node) -> bool:
    term = term.operand if isinstance(term, tree.Expectation) else term
    return isinstance(term, tree.Conditional) and (term.then, term.otherwise) == (
        tree.ONE,
        tree.ZERO,
    )
