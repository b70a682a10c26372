"""What defines information. The entropy of X given Z is the information of X with itself given Z.

An information lies in [0, inf], and is `Defined` where it is finite. These facts also say when it
is, which no statement can. Its symmetry, and that what is given tells nothing, are in the normal
form.
"""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature
from typing import Any

from verify.kernel import reading, trust
from verify.kernel.general.sorting import require_sort, require_well_formed
from verify.kernel.general.states import State
from verify.kernel.reading import need
from verify.terms import shapes, tree
from verify.terms.tree import (
    NOTHING,
    ZERO,
    Defined,
    Expr,
    Formula,
    Implication,
    Information,
    Joint,
    Relation,
    Surely,
)


def _all(*parts: Formula) -> Formula:
    return shapes.joined("and", parts)


def _nonnegative(x: Expr, y: Expr, z: Expr) -> Formula:
    return Implication(Defined(term := Information(x, y, z)), Relation(">=", term, ZERO))


def _chain(x: Expr, y: Expr, w: Expr, z: Expr) -> Formula:
    whole = Information(x, Joint((y, w)), z)
    first, second = Information(x, y, z), Information(x, w, Joint((y, z)))
    equation, parts = Relation("==", whole, first + second), _all(Defined(first), Defined(second))
    return _all(
        Implication(Defined(whole), _all(parts, equation)),
        Implication(parts, _all(Defined(whole), equation)),
    )


def _is_zero_just_if(term: Information, formula: Formula) -> Formula:
    is_zero = _all(Defined(term), Relation("==", term, ZERO))
    return _all(Implication(formula, is_zero), Implication(is_zero, formula))


def _independent(x: Expr, y: Expr) -> Formula:
    return _is_zero_just_if(Information(x, y, NOTHING), tree.Independent(Joint((x, y))))


def _determined(x: Expr, z: Expr) -> Formula:
    return _is_zero_just_if(Information(x, x, z), tree.Determined(x, z))


def _values(x: Expr, lower: Expr, upper: Expr) -> Formula:
    is_whole = Relation("==", tree.Call("floor", (x,)), x)
    within = _all(*map(Surely, (Relation("<=", lower, x), Relation("<=", x, upper), is_whole)))
    entropy, count = Information(x, x, NOTHING), upper - lower + 1
    bound = Relation("<=", entropy, tree.Call("log", (count,)))
    return Implication(within, _all(Defined(entropy), Relation("<=", lower, upper), bound))


AXIOMS: dict[str, Callable[..., Formula]] = {
    "nonnegative information": _nonnegative,
    "chain rule": _chain,
    "information of independent variables": _independent,
    "entropy of a determined variable": _determined,
    "number of values": _values,
}


def variational(state: State, data: dict[str, Any]) -> State:
    """Donsker and Varadhan's bound, `of` two real variables and for a `function` of two numbers."""
    x, y = map(state.term, reading.row(data.get("of"), 2))
    *names, text = reading.row(data.get("function"), 3)
    function = tree.Template(tuple(map(reading.name, names)), reading.term(text))
    bound = dict.fromkeys(function.parameters, tree.Sort.REAL)
    need(len(bound) == 2 and not tree.is_random(function.body), "expected a function of numbers")
    require_well_formed(function.body, state.integers - bound.keys(), bound)
    for one in (x, y, function.body):
        require_sort(one, tree.Sort.REAL, state.integers)
    require_well_formed(function.at(x, y), state.integers)  # No event runs over the reals.
    trust.note("variational bound")
    return state.knowing(data.get("as"), variational_bound(function, x, y))


def variational_bound(function: tree.Template, x: Expr, y: Expr) -> Formula:
    """If exp(f(X, u)) has a mean of at most 1 for each u, then E[f(X, Y)] is at most I(X; Y)."""
    u = tree.Name(tree.fresh("u", tree.free_names(function.body + x + y)))
    weight, term = tree.Call("exp", (function.at(x, u),)), function.at(x, y)
    each = _all(tree.Integrable(weight), Relation("<=", tree.Expectation(weight), tree.ONE))
    every = tree.Quantifier("all", each, u.name, tree.Sort.REAL, -tree.INFINITY, tree.INFINITY)
    shared = Information(x, y, NOTHING)
    premises = _all(Defined(shared), tree.Integrable(term), every)
    return Implication(premises, Relation("<=", tree.Expectation(term), shared))


def information(state: State, data: dict[str, Any]) -> State:
    """An instance of an `axiom` is known, `of` terms that may each stand for several variables."""
    need((name := reading.typed(data.get("axiom"), str)) in AXIOMS, f"no axiom is called {name}")
    axiom = AXIOMS[name]
    terms = list(map(reading.term, reading.row(data.get("of"), len(signature(axiom).parameters))))
    require_well_formed(Joint(tuple(terms)), state.integers)
    if axiom is _values:
        require_sort(terms[0], tree.Sort.REAL, state.integers)
        for end in terms[1:]:
            require_sort(end, tree.Sort.REAL, state.integers)
            need(not tree.is_random(end) and not shapes.infinity_sign(end), "expected a constant")
    trust.note(name)
    return state.knowing(data.get("as"), axiom(*terms))
