"""The numbers of an instance that follow from its others, by a formula or by Python code."""

from __future__ import annotations

from collections.abc import Set
from contextlib import suppress

from verify.claims.claim import Claim, Quantity
from verify.claims.faults import ClaimFault, authors_code
from verify.claims.instances import Instance, numbers_of, read_value
from verify.errors import InputError, StatementError
from verify.intervals.enclosure import DomainError
from verify.kernel.points import enclose_constant, exact_value
from verify.language.parser import parse_beside
from verify.terms import tree


def with_derived(claim: Claim, instance: Instance, numeric: Set[str]) -> Instance:
    """Only the `numeric` names take a formula, since for another the text may be a label."""
    rules = {one.signature: one for one in claim.quantities.values() if one.kind == "exact"}
    found = dict(instance)
    pending = [
        name
        for name, value in instance.items()
        if isinstance(value, str) and (value in rules or name in numeric)
    ]
    for _ in pending:
        for name in (one for one in pending if isinstance(found[one], str)):
            text = str(found[name])
            known = {key: found[key] for key in found if key not in pending} | numbers_of(found)
            if text not in rules:
                found[name] = _by_formula(claim, text, known) or text
            elif known.keys() >= set(rules[text].parameters):
                found[name] = _by_code(claim, name, rules[text], known)
    for name in (one for one in pending if found[one] in rules):
        raise InputError(
            f"{claim.id}: {name} is {found[name]}, and `at` lacks a value for one of those "
            "parameters. Give each one. A sampler needs the parameter `rng`."
        )
    return found


def _by_formula(claim: Claim, text: str, known: Instance) -> tree.Expr | None:
    with suppress(StatementError):
        term = tree.substitute(parse_beside(claim.statement, text), numbers_of(known))
        if isinstance(term, tree.Expr) and tree.is_constant(term):
            return term if (value := exact_value(term)) is None else tree.Number(value)
    return None


def _by_code(claim: Claim, name: str, rule: Quantity, known: Instance) -> tree.Expr | str:
    try:
        arguments = {one: _as_python(known[one]) for one in rule.parameters}
        with authors_code(rule.function, rule.signature):
            returned = rule.function(**arguments)
        return read_value(name, returned)
    except (ClaimFault, DomainError, InputError) as error:
        raise InputError(f"{claim.id}: in `at`: {error}") from None


def _as_python(value: tree.Expr | str) -> object:
    if isinstance(value, str):
        return value
    if (exact := exact_value(value)) is None:
        return float(enclose_constant(value).lo)
    return int(exact) if exact.denominator == 1 else exact
