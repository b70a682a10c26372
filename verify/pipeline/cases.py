"""A relation at one instance, and which instances a claim has."""

from __future__ import annotations

import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from flint import ctx

from verify.claims.claim import Claim, Quantity
from verify.claims.faults import ClaimFault, Declined
from verify.claims.instances import Instance, as_text, describe, distinct, numbers_of, read_value
from verify.errors import InputError
from verify.intervals.enclosure import DomainError, MaybeUndefined, Undefined, enclose
from verify.intervals.interval import REALS, Interval
from verify.intervals.rational import fold
from verify.kernel.points import contains, enclose_constant, exact_value, holds
from verify.language.printing import to_text
from verify.pipeline.instance_formulas import with_derived
from verify.pipeline.laws import refuse_clashing_laws
from verify.terms import tree
from verify.terms.sequent import Domain, Sequent

MAX_UNROLLED = 1000


@dataclass(frozen=True)
class Case:
    relation: tree.Relation
    instance: Instance
    quantities: Mapping[str, Quantity] = field(default_factory=dict)

    @cached_property
    def at(self) -> dict[str, str]:
        return as_text(self.instance)

    @property
    def where(self) -> str:
        return f" at {describe(self.at)}" if self.at else ""

    @cached_property
    def terms(self) -> list[tree.Expr]:
        return tree.terms(self.relation)

    def closed(self, node: tree.N, draws: tuple[tree.Draw, ...] = ()) -> tree.N:
        """`node` at the instance. It stands where `draws` are bound."""
        values = numbers_of(self.instance)
        hidden = {draw.name for draw in draws}
        return tree.substitute(node, {name: values[name] for name in values if name not in hidden})

    def uses(self, kind: str, node: tree.Node | None = None) -> bool:
        """Whether `node`, or the relation, calls a Python quantity of this kind."""
        return any(
            isinstance(part, tree.External) and self.quantities[part.function].kind == kind
            for part in tree.walk(node or self.relation)
        )

    def unrolled(self) -> Case:
        """With each finite sum over a Python quantity written out term by term."""
        return replace(self, relation=self._unroll(self.relation))

    def sides(
        self, values: Mapping[tree.Expr, Interval], precision: int = 256
    ) -> tuple[Interval, Interval]:
        return (
            self.enclose(self.relation.left, values, precision),
            self.enclose(self.relation.right, values, precision),
        )

    def enclose(
        self, expr: tree.Expr, values: Mapping[tree.Expr, Interval], precision: int = 256
    ) -> Interval:
        """`expr`, given its terms. Where they leave it possibly undefined, nothing is known."""
        elementary, box = self._with_values(expr, values)
        try:
            if box:
                return enclose(fold(elementary), box, precision)
            exact = exact_value(elementary)
            if exact is None:
                return enclose_constant(elementary, precision)
            return Interval.exact(exact, precision)
        except MaybeUndefined:
            return REALS
        except Undefined as error:
            raise ClaimFault(f"{to_text(expr)} is undefined{self.where}. {error.cause}") from None

    def truth(self, values: Mapping[tree.Expr, Interval], precision: int = 256) -> bool | None:
        left, right = self.sides(values, precision)
        with ctx.workprec(precision):
            answer = left.compare(self.relation.operator, right)
        elementary, box = self._with_values(self.relation, values)
        return holds(elementary) if answer is None and not box else answer

    def _with_values(
        self, node: tree.N, values: Mapping[tree.Expr, Interval]
    ) -> tuple[tree.N, dict[str, Interval]]:
        stand_ins: dict[tree.Expr, tree.Expr] = {}
        box = {}
        for index, term in enumerate(tree.terms(node)):
            value = values[term]
            if value.value is None:
                stand_ins[term], box[f"#{index}"] = tree.Name(f"#{index}"), value
            else:
                stand_ins[term] = tree.Number(value.value)
        return self.closed(tree.replace_terms(node, stand_ins)), box

    def _unroll(self, node: tree.N) -> tree.N:
        if not (isinstance(node, tree.Accumulation) and node.kind == "sum" and has_python(node)):
            return tree.map_children(node, self._unroll)
        ends = [self.closed(end) for end in (node.lower, node.upper)]
        lower, upper = (exact_value(end) if tree.is_constant(end) else None for end in ends)
        whole = lower is not None and upper is not None and lower % 1 == upper % 1 == 0
        if lower is None or upper is None or not whole or upper - lower >= MAX_UNROLLED:
            raise Declined(
                f"{to_text(node)} sums a Python quantity, so it needs whole ends and at most "
                f"{MAX_UNROLLED} terms{self.where}."
            )
        parts = [
            self._unroll(tree.substitute(node.body, {node.variable: tree.number(index)}))
            for index in range(math.floor(lower), math.floor(upper) + 1)
        ]
        return _total(parts)  # type: ignore[return-value]


def _total(parts: list[tree.Expr]) -> tree.Expr:
    if len(parts) < 2:
        return parts[0] if parts else tree.number(0)
    half = (len(parts) + 1) // 2
    return tree.Binary("+", _total(parts[:half]), _total(parts[half:]))


def has_python(node: tree.Node) -> bool:
    return any(isinstance(part, tree.External) for part in tree.walk(node))


def pinned_values(claim: Claim, pinned: Mapping[str, str]) -> Instance:
    return {name: read_value(name, pinned[name]) for name in claim.variables if name in pinned}


def pinned_problem(problem: Sequent, pinned: Instance) -> Sequent:
    """The slice of `problem` at the pinned values."""
    return problem.substituted(numbers_of(pinned))


def instances_of(claim: Claim, pinned: Instance) -> list[Instance]:
    """The author's instances, moved by `--set`. Raises `InputError` if one cannot be derived."""
    if claim.instances:
        numeric = _numeric(claim)
        return distinct(with_derived(claim, one | pinned, numeric) for one in claim.instances)
    needs_python = bool(claim.quantities or pinned) and not claim.statement.is_general
    return [dict(pinned)] if needs_python and set(claim.variables) <= set(pinned) else []


def validate_statement(claim: Claim) -> None:
    if any(map(has_python, claim.statement.domain.laws.values())):
        raise InputError(f"{claim.id}: the parameters of a law cannot be Python quantities.")
    refuse_clashing_laws(claim.statement)


def validate(claim: Claim, pinned: Mapping[str, str]) -> None:
    """Raise `InputError` unless each instance is a whole point of the claim's domain."""
    values = pinned_values(claim, pinned)
    validate_statement(claim)
    instances = instances_of(claim, values)
    if claim.statement.routes and not instances:
        raise InputError(f"{claim.id}: `measured_by` needs instances. Name them with `at`.")
    if claim.statement.is_general and instances and not claim.statement.has_order:
        from verify.pipeline.general_instances import require_instance

        for instance in instances:
            require_instance(claim, instance)
        return
    for instance in instances:
        _require_all_variables(claim, instance)
    for instance in instances or [values]:
        require_inside(claim, instance)


def _require_all_variables(claim: Claim, instance: Instance) -> None:
    for name in sorted(set(instance) - set(claim.variables)):
        nearest = difflib.get_close_matches(name, claim.variables, n=1)
        raise InputError(
            f"{claim.id}: `at` sets {name}, which is not a variable of the claim. "
            + (f"Did you mean {nearest[0]}?" if nearest else "")
            + f" Its variables are: {', '.join(claim.variables) or 'none'}."
        )
    if missing := sorted(set(claim.variables) - set(instance)):
        raise InputError(
            f"{claim.id}: the instance ({describe(as_text(instance))}) has no value for "
            f"{', '.join(missing)}. Give every variable a value in `at`."
        )


def require_inside(claim: Claim, instance: Instance) -> None:
    statement, numbers = claim.statement, numbers_of(instance)
    domain = statement.domain
    for name in sorted(_numeric(claim) & (set(instance) - set(numbers))):
        raise InputError(
            f"{claim.id}: {name} is {instance[name]!r}, and the statement needs a number there. "
            "Write one such as 0.25, 1/3 or sqrt(2)."
        )
    for name, value in numbers.items():
        try:
            enclose_constant(value)
        except DomainError as error:
            raise InputError(f"{claim.id}: the value of {name} is no number. {error}") from None
    hypotheses = {f"{name} integer": Domain(integers=frozenset({name})) for name in domain.integers}
    hypotheses |= {to_text(one): Domain((one,)) for one in domain.conditions}
    for text, alone in sorted(hypotheses.items()):
        if numbers and alone.variables <= set(numbers) and contains(alone, numbers) is not True:
            raise InputError(
                f"{claim.id}: the instance ({describe(as_text(instance))}) is outside `given`: it "
                f"does not meet {text}. Move the instance, or widen `given`."
            )


def labels_of(claim: Claim) -> set[str]:
    """The names to which some instance gives a label."""
    rules = {one.signature for one in claim.quantities.values()}
    texts = (pair for one in claim.instances for pair in one.items() if isinstance(pair[1], str))
    return {name for name, text in texts if text not in rules} - _numeric(claim)


def _numeric(claim: Claim) -> set[str]:
    """The variables that cannot be labels."""
    statement = claim.statement
    numeric = statement.domain.variables.union(
        *map(_numeric_names, (*statement.relations, *statement.routes))
    )
    own = set(statement.variables) if statement.is_general else set()
    return (numeric | own).intersection(claim.variables)


def _numeric_names(node: tree.Node) -> set[str]:
    """The free names but for those passed whole to Python, which may be labels."""
    if isinstance(node, tree.Name):
        return {node.name}
    parts = tree.children(node)
    if isinstance(node, tree.External):
        parts = tuple(part for part in parts if not isinstance(part, tree.Name))
    return set[str]().union(*map(_numeric_names, parts)) & tree.free_names(node)
