"""Differentiation, which is also the check on every antiderivative."""

from __future__ import annotations

from functools import lru_cache

from verify.symbolic.failures import NoMethod
from verify.symbolic.forms import Atom, Form, Rational, normal_density, of, single, total


@lru_cache(maxsize=20_000)
def differentiate(form: Form, name: str) -> Form:
    parts = []
    for monomial, coefficient in form.collect(lambda atom: name in atom.names).items():
        for index, (atom, power) in enumerate(monomial):
            others = single(monomial[:index] + monomial[index + 1 :])
            parts.append(coefficient * others * _of_power(atom, power, name))
    return total(parts)


def _of_power(atom: Atom, power: Rational, name: str) -> Form:
    lowered = of(atom, power - 1) * power if power != 1 else single(())
    if atom.kind == "variable":
        return lowered
    if atom.kind not in ("exp", "root", "inverse", "log", "Phi"):
        raise NoMethod(f"there is no rule to differentiate a {atom.kind} term")
    inner = differentiate(atom.argument, name)
    match atom.kind:
        case "exp":
            return of(atom) * inner
        case "root":
            return of(atom, power) * inner * power / atom.argument
        case "inverse":
            return of(atom, power + 1) * inner * -power
        case "log":
            return lowered * inner / atom.argument
    return lowered * inner * normal_density(atom.argument)
