"""Instances of the library's facts, and of statements that were proved or cited elsewhere."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache

from verify.kernel import reading
from verify.kernel.general.definedness import (
    assumed_finite,
    conditions,
    demands,
    guarded,
    is_opaque,
)
from verify.kernel.general.sorting import on_numbers, require_sort, require_well_formed
from verify.kernel.reading import need
from verify.language.parser import parse_statement
from verify.library import FACTS
from verify.terms import chance, logic, shapes, tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Expr, Formula, Sort, Template


@cache
def fact(name: str) -> Assertion:
    need(name in FACTS, f"the library has no fact called {name}")
    return parse_statement(FACTS[name].statement, FACTS[name].given).assertion


@lru_cache(maxsize=1024)
def as_formula(lemma: Assertion, of_numbers: bool) -> Formula:
    """Where its hypotheses are defined and true, so is its statement."""
    for part in (lemma.formula, *lemma.hypotheses):
        require_well_formed(part, lemma.integers)
    premises = [part for hypothesis in lemma.hypotheses for part in guarded(hypothesis)]
    premises += [*demands(lemma), *assumed_finite(lemma)]
    formula = shapes.joined("and", guarded(lemma.formula))
    formula = tree.Implication(shapes.joined("and", premises), formula) if premises else formula
    return on_numbers(formula) if of_numbers else formula


def instance(
    lemma: Assertion,
    of_numbers: bool,
    values: Mapping[str, Expr | Template],
    integers: frozenset[str],
) -> Formula:
    """A variable with no value stands for the one of the same name."""
    formula = as_formula(lemma, of_numbers)
    unknowns = logic.unknowns(formula)
    for name in sorted(tree.free_names(formula)):
        if name not in unknowns:
            sort = Sort.WHOLE if name in lemma.integers else Sort.REAL
            _require_value(
                formula, tree.Unknown(name, sort), values.get(name, tree.Name(name)), integers
            )
        elif name in values:
            _require_value(formula, unknowns[name], values[name], integers)
    require_well_formed(found := substituted(formula, values), integers)
    return found


def substituted(formula: Formula, values: Mapping[str, Expr | Template]) -> Formula:
    """The rules of calculus read a term as written, so what goes into one must be defined."""
    inside = (tree.free_names(part) for part in tree.walk(formula) if is_opaque(part))
    premises: list[Formula] = []
    for name in sorted(set[str]().union(*inside) & values.keys()):
        value = values[name]
        if isinstance(value, Template):
            need(not conditions(value.body), f"the value of {name} may be undefined")
        else:
            premises += dict.fromkeys([*conditions(value), *map(chance.surely, conditions(value))])
    found = tree.substitute(formula, values)
    return tree.Implication(shapes.joined("and", premises), found) if premises else found


def _require_value(
    formula: Formula, variable: tree.Unknown, value: Expr | Template, integers: frozenset[str]
) -> None:
    parameters, body = value if isinstance(value, Template) else ((), value)
    count, sort = len(variable.indices), variable.sort
    bound = dict.fromkeys(parameters[:count], Sort.WHOLE)
    if sort in (Sort.FUNCTION, Sort.FIELD) and len(parameters) == count + 1:
        by_name = (
            one for one in tree.walk(formula) if isinstance(one, tree.Gradient | tree.Property)
        )
        need(
            all(one.function.name != variable.name for one in by_name), "expected a function's name"
        )
        bound[parameters[-1]] = Sort.VECTOR if sort is Sort.FIELD else Sort.REAL
        count, sort = count + 1, Sort.REAL
    need(len(parameters) == len(bound) == count, f"{variable.name} has other parameters")
    whole = integers.difference(parameters).union(p for p in bound if bound[p] is Sort.WHOLE)
    require_well_formed(body, whole, bound)
    for stated in chance.laws_stated(formula) if sort is Sort.LAW else ():
        if variable.name in tree.free_names(stated.law):
            need(chance.is_arbitrary_law(body), "expected an arbitrary law")  # It is always valid.
            need(_keeps_inputs(stated, parameters, body), "expected a law with each random index")
    if any(chance.input_law(one) and one.name == variable.name for one in _unknowns(formula)):
        own, last = tree.children(body), tree.Name(parameters[-1])
        is_channel = chance.is_arbitrary_law(body) and own[-1:] == (last,)
        is_apart = all(last.name not in tree.free_names(one) for one in own[:-1])
        need(is_channel and is_apart, "expected a channel with the same last index")
    # Countably many variables carry just what some one real variable does.
    is_several = isinstance(body, tree.Joint | tree.Slice)
    if not (is_several and isinstance(variable, tree.Random) and sort is Sort.REAL):
        require_sort(body, sort, whole)


def _keeps_inputs(stated: tree.Distributed, parameters: tuple[str, ...], law: Expr) -> bool:
    """`Y ~ p[M]` holds given M. With q for p[m], it would no longer say that M tells nothing."""
    given = stated.given.parts if isinstance(stated.given, tree.Joint) else (stated.given,)
    return all(
        not tree.is_random(index) or index in given or tree.Name(name) in tree.children(law)
        for name, index in zip(parameters, tree.children(stated.law), strict=True)
    )


def _unknowns(formula: Formula) -> list[tree.Unknown]:
    return [one for one in tree.walk(formula) if isinstance(one, tree.Unknown)]


def read_values(data: object) -> dict[str, Expr | Template]:
    """Each is a term or a law, or a list of parameters that ends in one."""
    values: dict[str, Expr | Template] = {}
    for name, value in reading.typed(data, dict).items():
        items = value if isinstance(value, list) and value else [value]
        parameters, body = tuple(map(reading.name, items[:-1])), reading.term_or_law(items[-1])
        values[name] = Template(parameters, body) if parameters else body
    return values
