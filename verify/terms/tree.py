"""Terms and formulas. Nodes are immutable, and nothing is ever simplified: `x/x` stays `x/x`.

A term means the same wherever it stands: a functional holds the laws of the variables that it
draws. A node that binds names binds them in its first child, and nowhere else, but that a
draw is also bound in the laws of the draws after it.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction
from functools import wraps
from itertools import islice
from operator import is_
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, cast, dataclass_transform

from verify.errors import CertificateError

Operator: TypeAlias = Literal["+", "-", "*", "/", "^"]
Comparison: TypeAlias = Literal["<", "<=", "==", "!=", ">=", ">"]

FLIPPED: dict[Comparison, Comparison] = {
    "<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<",
}  # fmt: skip
NEGATED: dict[Comparison, Comparison] = {
    "<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<=",
}  # fmt: skip


class Sort(Enum):
    """A whole number may stand wherever a real one does. All vectors lie in one space."""

    WHOLE = "a whole number"
    REAL = "a real number"
    VECTOR = "a vector"
    FUNCTION = "a function of a number"
    FIELD = "a function of a vector"
    FORMULA = "a formula"
    LAW = "a law"
    JOINT = "several variables together"


class _Node:
    def __reduce__(self: Any) -> tuple[type, tuple[object, ...]]:
        """Without what it has remembered: its hash is another in another process."""
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)


class _Term(_Node):
    """Python's arithmetic on terms builds terms."""

    def _with(self, operator: Operator, other: Expr | int | Fraction) -> Expr:
        right = number(other) if isinstance(other, int | Fraction) else other
        return Binary(operator, cast(Expr, self), right)

    def __add__(self, other: Expr | int | Fraction) -> Expr:
        return self._with("+", other)

    def __sub__(self, other: Expr | int | Fraction) -> Expr:
        return self._with("-", other)

    def __mul__(self, other: Expr | int | Fraction) -> Expr:
        return self._with("*", other)

    def __truediv__(self, other: Expr | int | Fraction) -> Expr:
        return self._with("/", other)

    def __pow__(self, other: Expr | int | Fraction) -> Expr:
        return self._with("^", other)

    def __neg__(self) -> Expr:
        return Negative(cast(Expr, self))


_Kind = TypeVar("_Kind", bound=_Node)
_Answer = TypeVar("_Answer")


def remembered(work: Callable[[_Kind], _Answer]) -> Callable[[_Kind], _Answer]:
    """For what depends on the node alone. It is kept with the node, so no caller may change it."""

    @wraps(work)
    def recalled(node: _Kind) -> _Answer:
        known: dict[Any, _Answer] = node.__dict__
        if key not in known:
            known[key] = work(node)
        return known[key]

    key = sys.intern(f"{work.__module__} {work.__qualname__}")
    return recalled


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _node(kind: type[_Kind]) -> type[_Kind]:
    kind = dataclass(frozen=True)(kind)
    kind.__hash__ = remembered(kind.__hash__)  # type: ignore[assignment,method-assign,type-var]
    return kind


@_node
class Number(_Term):
    value: Fraction


@_node
class Name(_Term):
    """A variable: free, random, or bound by a sum, an integral or a limit."""

    name: str


@_node
class Constant(_Term):
    """`inf` occurs only as an end of a sum or an integral, or as the point of a limit."""

    name: Literal["pi", "e", "inf"]


@_node
class Negative(_Term):
    operand: Expr


@_node
class Binary(_Term):
    """`a^b` is defined for a > 0; for a = 0 and b >= 0, with 0^0 = 1; for a < 0 and whole b."""

    operator: Operator
    left: Expr
    right: Expr


@_node
class Call(_Term):
    """A function that the library declares."""

    function: str
    arguments: tuple[Expr, ...]


@_node
class Conditional(_Term):
    """Only the branch that is taken need be defined."""

    condition: Event
    then: Expr
    otherwise: Expr


@_node
class External(_Term):
    """A call of a quantity that the author wrote in Python."""

    function: str
    arguments: tuple[Expr, ...]


@_node
class Law(_Node):
    family: str
    arguments: tuple[Expr, ...]


@_node
class Mixture(_Node):
    """`first` with chance `weight`, and otherwise `second`."""

    weight: Expr
    first: AnyLaw
    second: AnyLaw


@_node
class Copies(_Node):
    """The joint law of `count` independent draws."""

    law: AnyLaw
    count: Expr


@_node
class Relation(_Node):
    operator: Comparison
    left: Expr
    right: Expr


@_node
class Connective(_Node):
    operator: Literal["and", "or"]
    parts: tuple[Event, ...]


@_node
class Not(_Node):
    operand: Formula


@_node
class Implication(_Node):
    """The conclusion need only be defined where the premise holds."""

    premise: Formula
    conclusion: Formula


@_node
class Equivalence(_Node):
    left: Formula
    right: Formula


@_node
class Quantifier(_Node):
    """Only a whole variable has ends that are finite. A vector is bound as an `Unknown`."""

    kind: Literal["all", "some"]
    body: Formula
    variable: str
    sort: Sort
    lower: Expr
    upper: Expr


@_node
class Order(_Node):
    """`left <~ right`: one positive constant C has |left| <= C*right on the whole domain."""

    left: Expr
    right: Expr


@_node
class Property(_Node):
    """`function` is of a class that the library declares, such as `smooth(L)`."""

    kind: str
    function: Unknown
    arguments: tuple[Expr, ...] = ()


@_node
class Defined(_Node):
    """The term has a value: an integral converges, say. Only the kernel writes this."""

    term: Expr


@_node
class Draw(_Node):
    """A random variable that a functional binds, independent of those before it given its law.

    `is_declared` says only that `given` declares it just so, and printing may leave it out.
    """

    name: str
    law: Law | Mixture
    is_declared: bool = field(default=False, compare=False)


@_node
class Probability(_Term):
    event: Event
    draws: tuple[Draw, ...] = ()


@_node
class Moment(_Term):
    kind: Literal["E", "Var"]
    operand: Expr
    draws: tuple[Draw, ...] = ()


@_node
class Density(_Term):
    operand: Expr
    point: Expr
    draws: tuple[Draw, ...] = ()


@_node
class Divergence(_Term):
    kind: str
    left: AnyLaw
    right: AnyLaw
    arguments: tuple[Expr, ...] = ()


@_node
class Derivative(_Term):
    """The derivative of `body` in the bound `variable`, taken at `point`.

    `diff(f, x)` has the free `x` as its point, so substituting for `x` moves only the point.
    """

    body: Expr
    variable: str
    point: Expr


@_node
class Limit(_Term):
    """With `whole`, a limit at infinity runs through the whole numbers."""

    body: Expr
    variable: str
    point: Expr
    whole: bool = False


@_node
class Accumulation(_Term):
    kind: Literal["integral", "sum"]
    body: Expr
    variable: str
    lower: Expr
    upper: Expr


@_node
class Reach(_Term):
    """1 if `term` is inf, -1 if it is -inf, and 0 if it is a number.

    `f == inf` is read as Reach(f) == Reach(inf), and this stands nowhere else.
    """

    term: Expr


@_node
class Fold(_Term):
    """Over a range of whole numbers. On an empty one a product is 1, and the others undefined."""

    kind: Literal["prod", "max", "min"]
    body: Expr
    variable: str
    lower: Expr
    upper: Expr


@_node
class Unknown(_Term):
    """A member of a family, a vector or a function: a variable that no `Name` can stand for."""

    name: str
    sort: Sort
    indices: tuple[Expr, ...] = ()


@_node
class Applied(_Term):
    function: Unknown
    argument: Expr


@_node
class Gradient(_Term):
    """Where the function has several subgradients, this is any one of them, fixed for the point."""

    function: Unknown
    argument: Expr


@_node
class Dot(_Term):
    left: Expr
    right: Expr


@_node
class Norm(_Term):
    operand: Expr


@_node
class Random(Unknown):
    """A random variable. All live on one probability space, and nothing else depends on chance."""


@_node
class Joint(_Term):
    """Several variables together. It stands only where no number is needed, as after `given`."""

    parts: tuple[Expr, ...]


@_node
class Slice(_Term):
    """The same for the members over a range, whose ends are not random."""

    body: Expr
    variable: str
    lower: Expr
    upper: Expr


@_node
class Expectation(_Term):
    """Over the whole space. It is random if `given` is. Chances and variances are written in it."""

    operand: Expr
    given: Expr = Joint(())


@_node
class Information(_Term):
    """The mutual information, in nats. That of a discrete variable with itself is its entropy."""

    left: Expr
    right: Expr
    given: Expr


@_node
class Categorical(_Node):
    """Each index of the slice, which starts at 1, with its member as its chance."""

    weights: Slice


@_node
class Surely(_Node):
    """It holds outside a set of chance 0."""

    body: Formula


@_node
class Integrable(_Node):
    """Its size has a finite mean."""

    term: Expr


@_node
class Independent(_Node):
    """The parts of the `Joint`, or the members of the `Slice`, are mutually independent."""

    members: Joint | Slice


@_node
class Alike(_Node):
    """The two have one law."""

    left: Expr
    right: Expr


@_node
class Determined(_Node):
    """`term` is almost surely a measurable function of `given`."""

    term: Expr
    given: Expr


@_node
class Distributed(_Node):
    """Given `given` and the law's parameters, `variable` has this law, wherever they are valid."""

    variable: Random
    law: AnyLaw | Categorical
    given: Expr


OfLaws: TypeAlias = Surely | Integrable | Independent | Alike | Determined | Distributed
OverOutcomes: TypeAlias = Expectation | Information | OfLaws
ChanceTerm: TypeAlias = Random | Joint | Slice | Expectation | Information
Elementary: TypeAlias = Number | Name | Constant | Negative | Binary | Call | Conditional
Drawing: TypeAlias = Probability | Moment | Density
Functional: TypeAlias = Drawing | Divergence
Binder: TypeAlias = Derivative | Limit | Accumulation
GeneralTerm: TypeAlias = Fold | Unknown | Applied | Gradient | Dot | Norm | ChanceTerm
Derived: TypeAlias = External | Functional | Binder | Reach
Expr: TypeAlias = Elementary | Derived | GeneralTerm
Event: TypeAlias = Relation | Connective
GeneralFormula: TypeAlias = (
    Not | Implication | Equivalence | Quantifier | Property | Defined | OfLaws | Order
)
Formula: TypeAlias = Event | GeneralFormula
Binding: TypeAlias = Binder | Fold | Quantifier | Slice
AnyLaw: TypeAlias = Law | Mixture | Copies
Node: TypeAlias = Expr | Formula | AnyLaw | Categorical | Draw

N = TypeVar("N", bound=Node)


class Template(NamedTuple):
    """What a family or a function is replaced by. Its indices come before its argument."""

    parameters: tuple[str, ...]
    body: Expr

    def at(self, *arguments: Expr) -> Expr:
        return substitute(self.body, dict(zip(self.parameters, arguments, strict=True)))


def number(value: int | Fraction) -> Number:
    return Number(Fraction(value))


ZERO, ONE, INFINITY = number(0), number(1), Constant("inf")
NOTHING = Joint(())


def as_event(formula: Formula) -> Event:
    """Any formula may stand where a node holds an event. The engines for numbers, which know only
    comparisons and connectives, are given no node that `is_general`.
    """
    return cast(Event, formula)


def as_law(unknown: Expr) -> AnyLaw:
    """An arbitrary law is an `Unknown` of that sort, which likewise makes its node general."""
    return cast(AnyLaw, unknown)


def indicator(condition: Formula) -> Expr:
    return Conditional(as_event(condition), ONE, ZERO)


@remembered
def children(node: Node) -> tuple[Node, ...]:
    if type(node) is Binary:
        return node.left, node.right
    found: list[Any] = []
    for name in node.__match_args__:
        value = getattr(node, name)
        if isinstance(value, _Node):
            found.append(value)
        elif isinstance(value, tuple):
            found.extend(value)
    return tuple(found)


def map_children(node: N, change: Callable[[Node], Node]) -> N:
    """`node` with `change` applied to each child, in the order of `children`."""
    old = children(node)
    new = tuple(map(change, old))
    if all(map(is_, old, new)):
        return node
    pending, values = iter(new), []
    for name in node.__match_args__:
        value = getattr(node, name)
        if isinstance(value, _Node):
            value = next(pending)
        elif isinstance(value, tuple):
            value = tuple(islice(pending, len(value)))
        values.append(value)
    return type(node)(*values)


def walk(node: Node) -> Iterator[Node]:
    """Every node, parents first."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending += children(current)[::-1]


@remembered
def is_elementary(node: Node) -> bool:
    """Whether `node` is free of functionals, calculus and Python quantities."""
    return all(isinstance(part, Elementary | Event) for part in walk(node))


def is_constant(node: Node) -> bool:
    """Whether it is elementary, and has no variable."""
    return not _free(node) and is_elementary(node)


@remembered
def is_general(node: Node) -> bool:
    """Whether it speaks of families, vectors or unknown functions, or has logic beyond events'."""
    return any(isinstance(part, GeneralTerm | GeneralFormula) for part in walk(node))


@remembered
def is_random(node: Node) -> bool:
    """Whether, as it is written, its value may change with the outcome."""
    inside: tuple[Node, ...] = (node.given,) if isinstance(node, Expectation) else ()
    inside = inside if isinstance(node, OverOutcomes) else children(node)
    return isinstance(node, Random) or any(map(is_random, inside))


def terms(node: Node) -> list[Expr]:
    """The outermost sub-expressions that are not elementary, each once."""
    if isinstance(node, Derived):
        return [node]
    return list(dict.fromkeys(term for child in children(node) for term in terms(child)))


def bound_names(node: Node) -> tuple[str, ...]:
    """The names that `node` binds in its first child."""
    if isinstance(node, Binding):
        return (node.variable,)
    return tuple(draw.name for draw in node.draws) if isinstance(node, Drawing) else ()


def free_names(node: Node) -> set[str]:
    return set(_free(node))


@remembered
def _free(node: Node) -> frozenset[str]:
    if type(node) is Binary:
        return _free(node.left) | _free(node.right)
    first, *others = [_free(child) for child in children(node)] or [frozenset()]
    if isinstance(node, Drawing):
        for draw in reversed(node.draws):
            first = first - {draw.name} | _free(draw.law)
        return first | _free(node.point) if isinstance(node, Density) else first
    found = first.difference(bound_names(node)).union(*others)
    return found | {node.name} if isinstance(node, Name | Unknown) else found


def fresh(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def substitute(node: N, values: Mapping[str, Expr | Template]) -> N:
    """Replace free names, all at once, renaming a bound variable that would capture one."""
    if _free(node).isdisjoint(values):
        return node
    if isinstance(node, OverOutcomes | Slice):
        _require_constants(node, values)
    if isinstance(node, Name | Unknown | Applied):
        return cast(N, _replaced(node, values))
    if isinstance(node, Draw):
        law = substitute(node.law, values)
        return cast(N, node if law == node.law else Draw(node.name, law))
    if isinstance(node, Drawing):
        return cast(N, _in_drawing(node, values))
    if not isinstance(node, Binding):
        return map_children(node, lambda child: substitute(child, values))
    body, bound = children(node)[0], bound_names(node)
    inner = {name: values[name] for name in _free(body) if name in values and name not in bound}
    arriving = frozenset[str]().union(*map(_names_of, inner.values()))
    taken, renamed = {*arriving, *_free(body), *bound}, {}
    for name in bound:
        if name in arriving:
            renamed[name] = fresh(name, taken)
            taken.add(renamed[name])
    sort = node.sort if isinstance(node, Quantifier) else Sort.REAL
    bodies = [substitute(body, inner | {old: variable(new, sort) for old, new in renamed.items()})]
    changed = map_children(node, lambda c: bodies.pop() if bodies else substitute(c, values))
    return cast(N, replace(changed, variable=renamed.get(node.variable, node.variable)))


def _require_constants(node: OverOutcomes | Slice, values: Mapping[str, Expr | Template]) -> None:
    """The c of P(X > c) cannot take a random value, which P would then average over."""
    for name in _free(node).intersection(values):
        value = values[name]
        if is_random(value.body if isinstance(value, Template) else value) and any(
            type(part) in (Name, Unknown) and cast(Name, part).name == name for part in walk(node)
        ):
            raise CertificateError(f"{name} is not random, and is given a value that is")


def variable(name: str, sort: Sort) -> Expr:
    return Name(name) if sort in (Sort.WHOLE, Sort.REAL) else Unknown(name, sort)


def _names_of(value: Expr | Template) -> frozenset[str]:
    return (
        _free(value.body) - set(value.parameters)
        if type(value) is Template
        else _free(cast(Expr, value))
    )


def _replaced(node: Name | Unknown | Applied, values: Mapping[str, Expr | Template]) -> Expr:
    head = node.function if isinstance(node, Applied) else node
    value = values.get(head.name)
    indices = [substitute(index, values) for index in getattr(head, "indices", ())]
    if isinstance(node, Applied):
        argument = substitute(node.argument, values)
        if isinstance(value, Template) and len(value.parameters) > len(indices):
            return value.at(*indices, argument)
        return Applied(substitute(node.function, values), argument)
    if value is None:
        return replace(cast(Unknown, node), indices=tuple(indices))
    if not indices and not isinstance(value, Template):
        return value
    return (value if isinstance(value, Template) else Template((), value)).at(*indices)


def _in_drawing(node: Drawing, values: Mapping[str, Expr | Template]) -> Drawing:
    """Each draw is a binder, around the later ones and the operand."""
    body, inner, parts = children(node)[0], dict(values), list[Node]()
    for place, draw in enumerate(node.draws):
        changed, after = substitute(draw, inner), node.draws[place + 1 :]
        later = _free(Moment("E", cast(Expr, body), after))
        inner = {name: inner[name] for name in later - {draw.name} if name in inner}
        arriving = frozenset[str]().union(*map(_names_of, inner.values()))
        if draw.name in arriving:
            taken = {*arriving, *later, *bound_names(node), *(cast(Draw, d).name for d in parts)}
            changed = Draw(fresh(draw.name, taken), changed.law)
            inner[draw.name] = Name(changed.name)
        parts.append(changed)
    point = [substitute(node.point, values)] if isinstance(node, Density) else []
    pending = [substitute(body, inner), *point, *parts]
    return map_children(node, lambda _: pending.pop(0))


def parents(draws: tuple[Draw, ...]) -> set[str]:
    """The draws on which a later one's law depends."""
    return {
        draw.name
        for place, draw in enumerate(draws)
        if any(draw.name in _free(later.law) for later in draws[place + 1 :])
    }


def are_plain(draws: tuple[Draw, ...]) -> bool:
    """Whether they are independent, and each has a named law."""
    return not parents(draws) and all(isinstance(draw.law, Law) for draw in draws)


def replace_terms(node: N, replacements: Mapping[Expr, Expr]) -> N:
    """Swap the outermost non-elementary terms that `replacements` names."""
    if isinstance(node, Derived):
        return cast(N, replacements.get(node, node))
    return map_children(node, lambda child: replace_terms(child, replacements))


def quantity_side(relation: Relation) -> Relation:
    """The same relation, with the measured quantity on the left and the bound on the right."""
    left, right = relation.left, relation.right
    if is_general(left):
        return relation
    has_only_right = terms(right) and not terms(left)
    is_numeral_left = not (free_names(left) or terms(left)) and free_names(right)
    if has_only_right or is_numeral_left:
        return Relation(FLIPPED[relation.operator], right, left)
    return relation
