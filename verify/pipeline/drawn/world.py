"""The value of each member at an instance: from a sampler, from `at`, or from the hypotheses."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias, cast

from verify.claims.claim import Claim
from verify.claims.faults import ClaimFault, Declined
from verify.claims.instances import Instance
from verify.intervals.interval import Interval
from verify.kernel.instances.unrolling import TRUE
from verify.language.instances import key_text
from verify.pipeline.cases import Case
from verify.pipeline.drawn import ground
from verify.pipeline.drawn.averaging import Averager
from verify.pipeline.drawn.calls import Calls
from verify.pipeline.drawn.columns import Columns
from verify.pipeline.drawn.ground import Value
from verify.pipeline.drawn.stated import stated_rules
from verify.pipeline.drawn.unrolling import Bound, Unroller, is_continuous
from verify.pipeline.supply import AnyLaw, Body, Rule, Supply
from verify.pipeline.values import Values
from verify.terms import chance, logic, tree
from verify.terms.tree import Expr, Sort

Key: TypeAlias = tuple[str, tuple[int, ...]]

# A longer formula gets a column of its own, in floats, so that a recurrence stays small.
_LONGEST_FORMULA = 120
_LONGEST_FRACTION = 2000
_DEEPEST, _LONGEST_CHAIN = 8, 40_000
# A hypothesis is given up after so many clauses about members that the instance leaves out.
MOST_MISSED = 16


class Missing(ClaimFault):
    """Nothing gives a member its value. `name` is its family's, if nothing gives any member one."""

    name = ""


class _TooDeep(Exception):
    """Its argument must be worked out first, so that a recurrence does not fill the stack."""


class World(Unroller):
    """`approximations` says what was computed in floats or estimated, and so is not exact."""

    def __init__(
        self, claim: Claim, instance: Instance, values: Values, dimension: int = 0, seed: int = 0
    ) -> None:
        super().__init__()
        self.claim, self.supply = claim, Supply(claim, instance)
        self.columns = Columns(Case(TRUE, instance, claim.quantities), values)
        self.averager = Averager(self, self.columns)
        self.calls = Calls(claim, self.supply, self, self.columns)
        self.samplers = self.calls.sources
        self.members: dict[Key, Value] = {}
        self.approximations: dict[str, None] = {}
        self.reach = 0  # The last index at which an endless range is checked, once that is fixed.
        self._dimension, self.seed = dimension, seed
        self._missing: dict[Key, Missing] = {}
        self._open: dict[Key, None] = {}
        self.rounded = 0.0  # The size of the largest constant that was rounded.
        self._depth = 0
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        stated = [pair for one in claim.statement.hypotheses for pair in stated_rules(one)]
        stated.sort(key=lambda pair: not _is_law(pair[1].body))
        given = [(name, rule) for name, rules in self.supply.rules.items() for rule in rules]
        ranked = [(0 if not r.letters else 1 if n not in r.names else 3, n, r) for n, r in given]
        ranked += [(4 if rule.letters else 2, name, rule) for name, rule in stated]
        self._listed = {
            (name, tuple(int(cast(tree.Number, i).value) for _, i in rule.indices)): rule
            for rank, name, rule in ranked
            if rank == 0
        }
        for rank, name, rule in sorted(ranked, key=lambda one: one[0]):
            if rank == 3:  # A recurrence starts at 0 at the earliest.
                starts = (tree.Relation(">=", tree.Name(one), tree.ZERO) for one in rule.letters)
                rule = replace(rule, premises=tuple(starts))
            self._rules[name] += [rule] * bool(rank)

    def member(self, name: str, indices: tuple[int, ...]) -> Value:
        if (key := (name, indices)) in self.members:
            return self.members[key]
        if key in self._missing or key in self._open:
            raise self._missing.get(key) or self._no_value(key)
        if self._depth >= _DEEPEST:
            raise _TooDeep(key)
        if self._depth:
            return self._worked_out(key)
        try:
            self._open = {key: None}
            while self._open:
                if len(self._open) * _DEEPEST > _LONGEST_CHAIN:
                    raise Declined(
                        f"{key_text(*key)} needs over {_LONGEST_CHAIN:,} other members in turn. "
                        "Give its recurrence a member to start from, or use smaller sizes."
                    )
                try:
                    self._worked_out(wanted := self._open.popitem()[0])
                except _TooDeep as deeper:
                    self._open |= dict.fromkeys([wanted, deeper.args[0]])
                except Missing as missing:
                    self._missing[wanted] = missing
        finally:
            self._open = {}
        return self.member(name, indices)

    def law(self, law: AnyLaw, bound: Bound) -> tree.AnyLaw:
        """An arbitrary law at numbers that need not be whole takes them into its one formula."""
        if chance.input_law(law):
            raise Declined("A channel's output on a law cannot be simulated.")
        if not (isinstance(law, tree.Unknown) and any(map(is_continuous, law.indices))):
            return super().law(law, bound)
        rules = self.supply.rules.get(law.name, [])
        at = [one for index in law.indices for one in ground.coordinates(self.value(index, bound))]
        if len(rules) != 1 or not all(k and shift == tree.ZERO for k, shift in rules[0].indices):
            raise Declined(f'Give {law.name} as one formula, such as "p[m, x]": "Normal(m*x, 1)".')
        if len(at) != len(letters := rules[0].letters):
            raise Declined(f"{law.name} is simulated only at vectors of one coordinate.")
        return super().law(cast(AnyLaw, rules[0].body), dict(zip(letters, at, strict=True)))

    def applied(
        self, name: str, argument: Value, is_gradient: bool, indices: tuple[int, ...]
    ) -> Value:
        entries = sorted(self.supply.functions, key=lambda entry: bool(entry.letters))
        for entry in entries:
            pairs = list(zip(entry.indices, indices, strict=False))
            if (entry.name, entry.is_gradient) == (name, is_gradient) and all(
                index.letter or index.shift == at for index, at in pairs
            ):
                places = [cast(tree.Name, one).name for one in entry.point or ()]
                point = (tree.ZERO,) * len(places) if argument == tree.ZERO else argument
                if len(point := ground.coordinates(point)) != len(places):
                    raise ClaimFault(
                        f"The formula of {name} has {len(places)} coordinates, and it is applied "
                        f"to {len(point)}. Give all vectors the same number."
                    )
                bound = {i.letter: tree.number(at - i.shift) for i, at in pairs if i.letter}
                inner: Bound = bound | dict(zip(places, point, strict=True))
                if isinstance(entry.value, tuple):
                    return tuple(self.number(one, inner) for one in entry.value)
                return self.value(entry.value, inner)
        key = key_text(name, indices, tree.Name("u"), is_gradient)
        missing = Missing(f'The instance has no formula for {key}. Give one: "{key}": "...".')
        missing.name = name * all(entry.name != name for entry in entries)
        raise missing

    def range_of(self, term: Expr) -> Interval:
        return self.columns.range_of(term)

    def is_defined(self, term: Expr) -> bool:
        return self.columns.is_defined(term)

    def is_label(self, term: Expr) -> bool:
        return isinstance(term, tree.Name) and term.name in self.supply.labels

    def dimension(self) -> int:
        supply = self.supply
        written = (rule.body for rules in supply.rules.values() for rule in rules)
        returned = (self.calls.shape(name) for name, one in supply.sampled.items() if one.is_vector)
        counts = itertools.chain(
            [self._dimension] * bool(self._dimension),
            (len(body) for body in written if isinstance(body, tuple)),
            (shape[-1] for shape in returned),
        )
        return next(counts, 1)

    def _no_value(self, key: Key) -> Missing:
        name, indices = key
        head = key_text(name, "ijkl"[: len(indices)])
        if name in self.supply.sampled:
            advice = (
                f"Its sampler returns the shape {self.calls.shape(name)} for each run, and "
                f'indices start at 1 unless the key says otherwise, as in "{name}[0..n]".'
            )
        elif self.supply.is_random(name):
            advice = f'Give it a law, a formula or a sampler in `at`: "{head}": "Normal(0, 1)".'
        else:
            advice = f'Give it one in `at`, as in "{head}": "1/2".'
        missing = Missing(f"The instance has no value for {key_text(name, indices)}. {advice}")
        missing.name = name * (name not in (*self.supply.sampled, *self.supply.rules))
        return missing

    def _worked_out(self, key: Key) -> Value:
        self._open[key] = None
        self._depth += 1
        try:
            self.members[key] = value = self._first_value(key)
        finally:
            self._depth -= 1
            del self._open[key]
        self._require_sort(key, value)
        return value

    def _first_value(self, key: Key) -> Value:
        name, indices = key
        if name in self.supply.sampled and (found := self.calls.member(name, indices)):
            return found
        if key in self._listed:
            return self._by_rule(key, self._listed[key].body, {})
        missing = None
        for rule in self._rules[name]:
            if len(rule.indices) != len(indices):
                raise ClaimFault(
                    f"The instance reads {key_text(*key)}, and gives {name} another number of "
                    f"indices. Write it with {len(rule.indices)} everywhere in `at`."
                )
            try:
                if (bound := self._matched(rule, indices)) is not None:
                    return self._by_rule(key, rule.body, bound)
            except Missing as cause:
                is_own = any(rule.body is one.body for one in self.supply.rules.get(name, ()))
                missing = missing or (cause if is_own or name in rule.names else None)
            except Declined:
                if name in self.supply.rules or self.supply.is_random(name):
                    raise
        raise missing or self._no_value(key)

    def _matched(self, rule: Rule, indices: tuple[int, ...]) -> Bound | None:
        bound: dict[str, Value] = {}
        for (letter, shift), index in zip(rule.indices, indices, strict=True):
            rest = index - self.span(self.number(shift, {}), shift).start
            if letter:
                bound[letter] = tree.number(rest)
            elif rest:
                return None
        limits = [
            limit
            for one in rule.ranges
            for limit in logic.within(tree.Name(one.variable), one.lower, one.upper)
        ]
        is_met = all(self.event(one, bound) == TRUE for one in (*limits, *rule.premises))
        return bound if is_met else None

    def _by_rule(self, key: Key, body: Body | tuple[Body, ...], bound: Bound) -> Value:
        name, label = key[0], key_text(*key)
        if self.supply.sort(name) is Sort.LAW:
            return cast(Expr, self.law(cast(AnyLaw, body), bound))

        def written(one: Body) -> Value | tree.AnyLaw:
            return (
                self.law(cast(AnyLaw, one), bound)
                if _is_law(one)
                else self.value(cast(Expr, one), bound)
            )

        found: Any = tuple(map(written, body)) if isinstance(body, tuple) else written(body)
        if not isinstance(found, tuple):
            return self._kept(name, label, self.averager.settled(found))
        parts = [self.averager.settled(one) for one in found]
        return tuple(self._kept(name, f"{label}({k})", one) for k, one in enumerate(parts, 1))

    def _kept(self, name: str, label: str, value: Expr | tree.AnyLaw) -> Expr:
        if isinstance(value, tree.AnyLaw):
            return self.columns.drawn(label, value)
        if tree.free_names(value) and self.supply.is_constant(name):
            raise ClaimFault(
                f"{name} is not random, and the instance gives {label} a value that is. "
                f"Declare `{name} random` in `given`, or give it a number."
            )
        is_long = next(itertools.islice(tree.walk(value), _LONGEST_FORMULA, None), None) is not None
        if isinstance(value, tree.Number):
            is_long = value.value.denominator.bit_length() > _LONGEST_FRACTION
        if not is_long:
            return value
        self.approximations[f"the formula for {name}, to rounding"] = None
        if tree.free_names(value):
            return self.columns.computed(label, value)
        rounded = self.calls.as_float(label, value)
        self.rounded = max(self.rounded, abs(rounded))
        return tree.Number(Fraction(rounded))

    def _require_sort(self, key: Key, value: Value) -> None:
        name, sort = key[0], self.supply.sort(key[0])
        if name in self.supply.known and isinstance(value, tuple) != (sort is Sort.VECTOR):
            if value != tree.ZERO:
                wanted = "a vector, such as (1, 0)" if sort is Sort.VECTOR else "a number"
                raise ClaimFault(f"{key_text(*key)} must be {wanted}. Mend its value in `at`.")
        elif sort is Sort.WHOLE and not isinstance(value, tuple) and tree.is_constant(value):
            self.span(value, tree.Name(key_text(*key)))

    def may_lack(self, missing: Missing) -> bool:
        """A route stands in for the statement's variables, so that `at` may leave one out whole."""
        return bool(self.claim.statement.routes and missing.name)

    def is_plain_draw(self, key: Key) -> bool:
        """Whether the member is its own column, from a law with no random parameter."""
        law = self.columns.laws.get(key_text(*key))
        return law is not None and not tree.free_names(law)

    def whole_members(self) -> Iterator[tuple[str, Expr]]:
        """Those that are random, and declared whole."""
        for (name, _), value in self.members.items():
            if self.supply.sort(name) is Sort.WHOLE and not isinstance(value, tuple):
                yield name, value


def _is_law(body: object) -> bool:
    return isinstance(body, AnyLaw) or getattr(body, "sort", None) is Sort.LAW
