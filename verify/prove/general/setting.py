"""The lines of a proof, set as text: their formulas, their shorthand and their numbers."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, cast

from verify.claims.evidence import Step
from verify.kernel.general.definedness import conditions
from verify.language.printing import to_text
from verify.prove.general.vectors import norms
from verify.prove.legibility import tidy, with_plain_names
from verify.prove.shorthand import Folder, Shorthand, abbreviated, in_order, names_in
from verify.terms import shapes, tree

_LETTERS = "ijklmrs"
_LETTERED = (tree.Joint, tree.Accumulation, tree.Fold, tree.Quantifier, tree.Slice)


@dataclass(frozen=True, order=True)
class Label:
    """It becomes a line's number, if another line cites it."""

    serial: int


Words: TypeAlias = Sequence[str | Label | tree.Node]


@dataclass(frozen=True)
class Line:
    words: Words
    formula: tree.Node | None
    depth: int
    label: Label | None = None


@tree.remembered
def shown(node: tree.Node) -> str:
    """With a letter for each bound variable that the search named."""
    return to_text(Setter((), ()).shown(node))


class Setter:
    """`own` are the statement's variables."""

    def __init__(self, own: Collection[str], defined: Sequence[Shorthand]) -> None:
        self._own, self._defined, self._folder = frozenset(own), defined, Folder(defined)
        self._taken = self._own | {one.name for one in defined}
        self._shown: dict[tree.Node, tree.Node] = {}

    def shown(self, node: tree.Node) -> tree.Node:
        if node not in self._shown:
            self._shown[node] = self._plain(self._folder.folded(_unguarded(node)))
        return self._shown[node]

    def _plain(self, node: tree.Node) -> tree.Node:
        node = norms.as_written(node) if _has_norms(node) else node
        return tidy(_lettered(node, self._taken | tree.free_names(node)))

    def steps(self, lines: Sequence[Line]) -> list[Step]:
        """The formulas in `lines` are as `shown` gave them."""
        parts = [part for line in lines for part in (*line.words, line.formula)]
        nodes = [part for part in parts if not isinstance(part, str | Label | None)]
        used = frozenset[str]().union(*map(names_in, nodes))
        borrowed = self._borrowed(used)
        named = " ".join(part for part in parts if isinstance(part, str)).replace(",", " ").split()
        letters, short = abbreviated(nodes, self._taken, {*used, *self._taken, *named})
        texts = {node: to_text(one) for node, one in dict(zip(nodes, short, strict=True)).items()}
        cited = {part for part in parts if isinstance(part, Label)}
        labels = (line.label for line in lines if line.label in cited)
        numbers = {label: f"({number})" for number, label in enumerate(labels, start=1)}

        def text(part: str | Label | tree.Node) -> str:
            if isinstance(part, str):
                return part
            return numbers[part] if isinstance(part, Label) else texts[part]

        steps = [
            Step(f"Write {to_text(one.head)} for", to_text(one.body)) for one in borrowed + letters
        ]
        for line in lines:
            number = f"{numbers[line.label]} " if line.label in numbers else ""
            words = number + "".join(map(text, line.words))
            steps.append(Step(words, texts[line.formula] if line.formula else None, line.depth))
        return with_plain_names(steps, self._own)

    def _borrowed(self, used: frozenset[str]) -> list[Shorthand]:
        """The lemmas' definitions that the lines use, which the statement does not show."""
        found = []
        for place, one in reversed(list(enumerate(self._defined))):
            if one.is_new and one.name in used:
                before = [other for other in self._defined[:place] if other.parameters]
                found.append(replace(one, body=self._plain(Folder(before).folded(one.body))))
                used |= names_in(found[-1].body)
        return in_order(found[::-1])


@tree.remembered
def _has_norms(node: tree.Node) -> bool:
    """Whether `norms.as_written` could change it."""
    match node:
        case tree.Call("sqrt"):
            return True
        case tree.Binary("*", left, right) if left == right:
            return True
    return any(map(_has_norms, tree.children(node)))


def _unguarded(node: tree.N) -> tree.N:
    """Without the parts of an `and` that only say that its other parts are defined."""
    if not isinstance(node, tree.Formula):
        return node
    node = cast(tree.N, tree.map_children(node, _unguarded))
    if isinstance(node, tree.Connective) and node.operator == "and":
        parts = list(shapes.conjuncts(node))
        guards = {
            guard for part in parts for one in conditions(part) for guard in shapes.conjuncts(one)
        }
        return cast(tree.N, shapes.joined("and", [p for p in parts if p not in guards] or parts))
    return node


@tree.remembered
def _has_lettering(node: tree.Node) -> bool:
    return isinstance(node, _LETTERED) or any(map(_has_lettering, tree.children(node)))


def _lettered(node: tree.N, taken: frozenset[str]) -> tree.N:
    if not _has_lettering(node):
        return node
    if isinstance(node, tree.Joint) and tree.NOTHING in node.parts:
        node = cast(tree.N, tree.Joint(tuple(one for one in node.parts if one != tree.NOTHING)))
    if isinstance(node, tree.Accumulation | tree.Fold | tree.Quantifier | tree.Slice):
        name = node.variable
        if not name.isidentifier():
            name = next((one for one in _LETTERS if one not in taken), tree.fresh("i", taken))
        sort = node.sort if isinstance(node, tree.Quantifier) else tree.Sort.WHOLE
        body = tree.substitute(node.body, {node.variable: tree.variable(name, sort)})
        node, taken = cast(tree.N, replace(node, body=body, variable=name)), taken | {name}  # type: ignore[arg-type]
    return tree.map_children(node, lambda child: _lettered(child, taken))
