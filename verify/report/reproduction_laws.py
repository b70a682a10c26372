"""The laws, and their sums and integrals, as mpmath source text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Protocol

from verify.language import compounds, declared
from verify.library import DIVERGENCES, LAWS
from verify.terms import shapes, tree


class Writer(Protocol):
    """Writes the terms inside a functional."""

    def name(self, name: str) -> str: ...
    def code(self, node: tree.Expr) -> str: ...
    def event(self, event: tree.Event) -> str: ...
    def kinks(self, body: tree.Node, variable: str) -> list[str]: ...


HELPERS = {
    "snapped": "def snapped(x):\n"
    "    return mp.nint(x) if mp.almosteq(x, mp.nint(x), 1e3 * mp.eps) else x",
    "plain": "def plain(x):\n    return int(x) if not isinstance(x, str) and x == int(x) else x",
    "root": "def root(line):\n    return line(mpf(0)) / (line(mpf(0)) - line(mpf(1)) or 1)",
    "total": (
        "def total(f, a, b):\n"
        "    if mp.isinf(a) or mp.isinf(b):\n"
        "        return mp.nsum(f, [a, b])\n"
        "    return mp.fsum(f(mpf(i)) for i in range(int(a), int(b) + 1))"
    ),
    "integral": (
        "def integral(f, a, b, bends):\n"
        "    inner = sorted((x for x in bends if min(a, b) < x < max(a, b)), reverse=a > b)\n"
        "    return mp.quad(f, [a, *inner, b])"
    ),
    "towards": (
        "def towards(f, a):  # A value very near the limit, on a side where f is real.\n"
        "    with mp.workdps(20 * mp.dps):\n"
        '        step = mpf("1e-60")\n'
        "        value = f(mp.sign(a) / step if mp.isinf(a) else a + step)\n"
        "        return f(a - step) if mp.im(value) else value"
    ),
}


_MAX_INTEGRALS = 1


def _ends(law: tree.Law) -> tuple[tree.Expr, ...]:
    bulk, values = LAWS[law.family].bulk, declared.arguments(law)
    return tuple(declared.term(end, **values) for end in bulk) if bulk else declared.support(law)


def _extended(inside: tree.Expr, x: tree.Expr, ends: Sequence[tree.Expr], above: int) -> tree.Expr:
    """0 below the ends, and `above` beyond them."""
    lower, upper = ends
    if not shapes.infinity_sign(upper):
        inside = tree.Conditional(tree.Relation(">", x, upper), tree.number(above), inside)
    if not shapes.infinity_sign(lower):
        inside = tree.Conditional(tree.Relation("<", x, lower), tree.ZERO, inside)
    return inside


def _weight(law: tree.Law, x: tree.Expr) -> tree.Expr:
    return _extended(declared.weight(law, x), x, declared.support(law), 0)


def _expectation(writer: Writer, law: tree.AnyLaw, name: str, body: str, bends: list[str]) -> str:
    if not isinstance(law, tree.Law):
        parts = (
            f"({writer.code(share)}) * {_expectation(writer, one, name, body, bends)}"
            for share, one in compounds.components(law)
        )
        return f"({' + '.join(parts)})"
    family, weight = LAWS[law.family], writer.code(declared.weight(law, tree.Name(name)))
    function = f"lambda {writer.name(name)}: ({weight}) * ({body})"
    ends = ", ".join(map(writer.code, _ends(law)))
    if family.discrete:
        return f"total({function}, {ends})"
    if family.centre:
        bends = [writer.code(declared.term(family.centre, **declared.arguments(law))), *bends]
    return f"integral({function}, {ends}, [{', '.join(bends)}])"


def divergence(writer: Writer, term: tree.Divergence) -> str | None:
    (left, n), (right, _) = compounds.single(term.left), compounds.single(term.right)
    one, each = replace(term, left=left, right=right), DIVERGENCES[term.kind].copies
    if compounds.is_supremum(term) or any(type(part) is tree.Copies for part in tree.walk(one)):
        return None
    if one != term:
        return each and f"({writer.code(declared.term(each, n=n, d=one))})"
    x, mean = (tree.Name(tree.fresh(name, tree.free_names(term))) for name in ("x", "mean"))
    means = []
    for share, law, statistic in compounds.statistics(term, x):
        weight = writer.code(declared.weight(law, x))
        body = f"({writer.code(statistic)}) if {weight} else 0"
        found = _expectation(writer, law, x.name, body, writer.kinks(statistic, x.name))
        means.append(found if share == tree.ONE else f"({writer.code(share)}) * {found}")
    outer, total = compounds.from_mean(term, mean), " + ".join(means)
    if outer == mean:
        return f"({total})"
    return f"(lambda {writer.name(mean.name)}: {writer.code(outer)})({total})"


def probability(writer: Writer, term: tree.Probability | tree.Moment | tree.Density) -> str | None:
    """Sums and integrals over the variables, with a distribution function for the last one."""
    inner = tree.children(term)[0]
    if any(isinstance(part, tree.Functional) for part in tree.walk(inner)):
        return None
    laws = {draw.name: draw.law for draw in term.draws}
    if tree.free_names(term) & set(laws):
        return None
    names = list(laws) if tree.parents(term.draws) else sorted(laws)
    continuous = [
        name
        for name in names
        if not all(LAWS[one.family].discrete for _, one in compounds.components(laws[name]))
    ]
    bending: tree.Node = inner
    if isinstance(term, tree.Moment):
        body = writer.code(term.operand)
    elif isinstance(term, tree.Probability) and not continuous:
        body = writer.event(term.event)
    else:
        solved = _solve_for(writer, term, continuous[-1]) if continuous else None
        if solved is not None:
            body, bending = solved
            names.remove(continuous.pop())
        elif isinstance(term, tree.Probability):
            body, bending = writer.event(term.event), _edges(term.event)
        else:
            return None
    if len(continuous) > _MAX_INTEGRALS:
        return None
    inner_first = sorted(names, key=lambda name: name not in continuous)
    for name in reversed(names) if tree.parents(term.draws) else inner_first:
        bends = writer.kinks(bending, name)
        body = _expectation(writer, laws[name], name, body, bends)
    return f"mpf({body})"


def _edges(event: tree.Event) -> tree.Expr:
    """An expression that bends where the event starts or stops, if that is plain to see."""
    lines: list[tree.Expr] = [
        tree.Call("abs", (tree.Binary("-", *pair),))
        for part in tree.walk(event)
        if isinstance(part, tree.Relation)
        for pair in _solutions(part.left, part.right)
        or _solutions(part.right, part.left)
        or [(part.left, part.right)]
    ]
    return reduce(lambda total, line: tree.Binary("+", total, line), lines)


def _solutions(side: tree.Expr, other: tree.Expr) -> list[tuple[tree.Expr, tree.Expr]]:
    """The two equations behind side = other, if `side` is an abs or a square."""
    match side:
        case tree.Call("abs", (inner,)):
            return [(inner, other), (inner, tree.Negative(other))]
        case tree.Binary("^", inner, power) if power == tree.number(2):
            root = tree.Call("sqrt", (tree.Call("abs", (other,)),))
            return [(inner, root), (inner, tree.Negative(root))]
    return []


def _solve_for(
    writer: Writer, term: tree.Probability | tree.Density, name: str
) -> tuple[str, tree.Expr] | None:
    """The term given the other variables, where it is linear in `name`, and where that bends."""
    law = next(draw.law for draw in term.draws if draw.name == name)
    if not isinstance(law, tree.Law) or name in tree.parents(term.draws):
        return None
    if isinstance(term, tree.Density):
        line: tree.Expr = tree.Binary("-", term.operand, term.point)
    elif isinstance(term.event, tree.Relation) and term.event.operator not in ("==", "!="):
        lower, upper = term.event.left, term.event.right
        line = tree.Binary("-", *((lower, upper) if "<" in term.event.operator else (upper, lower)))
    else:
        return None
    if shapes.line(line, name) is None or name not in tree.free_names(line):
        return None
    at_zero, at_one = (writer.code(tree.substitute(line, {name: tree.number(x)})) for x in (0, 1))
    x, cdf = tree.Name(name), LAWS[law.family].cdf
    if isinstance(term, tree.Density):
        given = f"{writer.code(_weight(law, x))} / abs(gap_slope)"
    elif cdf:
        below = _extended(declared.term(cdf, **declared.arguments(law), x=x), x, _ends(law), 1)
        given = f"abs((gap_slope < 0) - ({writer.code(below)}))"
    else:
        return None
    solved = f"(lambda {writer.name(name)}: {given})(-gap_at_0 / gap_slope)"
    sloped = f"(lambda gap_slope: {solved})(gap_at_1 - gap_at_0)"
    body = f"(lambda gap_at_0, gap_at_1: {sloped})({at_zero}, {at_one})"
    bends = [tree.substitute(line, {name: one}) for one in (*law.arguments, tree.number(0))]
    return body, tree.Call("max", (tree.number(0), *bends))
