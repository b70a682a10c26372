"""Script text for what is random at an instance. A variable takes the outcome as its last index."""

from __future__ import annotations

from typing import Protocol

from verify.language import declared
from verify.language.instances import OUTCOME
from verify.library import DIVERGENCES, LAWS
from verify.report.reproduction_code import NoRecipe
from verify.terms import chance, tree

CHANCE_HELPERS = {
    "by_outcome": "def by_outcome(columns):  # A law's points are counted likewise.\n"
    "    return {(*i, w): x for i, xs in columns.items() for w, x in enumerate(xs, 1)}",
    "seen": "def seen(x):  # Equal for values that differ only by rounding.\n"
    "    if isinstance(x, (list, mp.matrix)):\n"
    "        return tuple(map(seen, x))\n"
    "    return mp.nstr(mpf(near(x)), mp.dps - 20)",
    "agreeing": "def agreeing(X, w):  # The outcomes at which X is as at w.\n"
    "    return [v for v in chance if seen(X(v)) == seen(X(w))]",
    "mass": "def mass(X, w):\n    return sum(chance[v] for v in agreeing(X, w))",
    "mean": "def mean(X, given=lambda w: 0, w=1):\n"
    "    return sum(chance[v] * X(v) for v in agreeing(given, w)) / mass(given, w)",
    "information": "def information(X, Y, Z):\n"
    "    def p(w, *Us):\n"
    "        return mass(lambda v: [U(v) for U in Us], w)\n\n"
    "    return mean(lambda w: mp.log(p(w, X, Y, Z) * p(w, Z) / (p(w, X, Z) * p(w, Y, Z))))",
    "independent": "def independent(Xs):\n"
    "    def apart(w):\n"
    "        return mp.fprod(mass(lambda v: Xs(v)[k], w) for k in range(len(Xs(w))))\n\n"
    "    return all(near(mass(Xs, w) - apart(w)) == 0 for w in chance)",
    "alike": "def alike(X, Y):\n"
    "    hits = [mean(lambda v: seen(Y(v)) == seen(X(w))) - mass(X, w) for w in chance]\n"
    "    return all(near(one) == 0 for one in hits)",
    "determined": "def determined(X, given):\n"
    "    return all(seen(X(v)) == seen(X(w)) for w in chance for v in agreeing(given, w))",
    "distributed": "def distributed(X, law, given):\n"
    "    def share(x, w):\n"
    "        return mean(lambda v: X(v) == x, lambda v: [given(v), [*law(v).values()]], w)\n\n"
    "    return all(near(share(x, w) - p) == 0 for w in chance for (x,), p in law(w).items())",
    "paired": "def paired(p, q):  # A law maps points to weights.\n"
    "    return {x: (p.get(x, mpf(0)), q.get(x, mpf(0))) for x in {*p, *q}}",
    "mixture": "def mixture(w, p, q):\n"
    "    return {x: w * a + (1 - w) * b for x, (a, b) in paired(p, q).items()}",
    "copies": "def copies(p, n):\n"
    "    rest = copies(p, n - 1) if n > 1 else {(): mpf(1)}\n"
    "    return {x + y: rest[x] * p[y] for x in rest for y in p} if n else rest",
}


class Coder(Protocol):
    points: int

    def name(self, name: str) -> str: ...
    def code(self, node: tree.Expr) -> str: ...
    def event(self, event: tree.Formula) -> str: ...
    def over(self, node: tree.Slice) -> str: ...


def chance_code(writer: Coder, node: tree.Node) -> str | None:
    """None if the node is not about chance."""
    w = writer.name(OUTCOME)

    def variables(*nodes: tree.Expr) -> str:
        return ", ".join(f"lambda {w}: {writer.code(one)}" for one in nodes)

    match node:
        case tree.Random(name, _, indices):
            return f"{writer.name(name)}({', '.join([*map(writer.code, indices), w])})"
        case tree.Joint(parts):
            return f"[{', '.join(map(writer.code, parts))}]"
        case tree.Slice(body, index):
            return f"[{writer.code(body)} for {writer.name(index)} in {writer.over(node)}]"
        case tree.Expectation(operand, given):
            if not tree.is_random(given):
                return f"mean({variables(operand)})"
            return f"mean({variables(operand, given)}, {w})"
        case tree.Information(left, right, given):
            return f"information({variables(left, right, given)})"
        case tree.Divergence():
            return _divergence(writer, node)
        case tree.Surely(body):
            return f"all({writer.event(body)} for {w} in chance)"
        case tree.Integrable(term):
            return f"mp.isfinite(mean(lambda {w}: norm({writer.code(term)})))"
        case tree.Independent(members):
            return f"independent({variables(members)})"
        case tree.Alike(left, right):
            return f"alike({variables(left, right)})"
        case tree.Determined(term, given):
            return f"determined({variables(term, given)})"
        case tree.Distributed(variable, law, given):
            stated = f"lambda {w}: {_law(writer, law)}"
            return f"distributed({variables(variable)}, {stated}, {variables(given)})"
    return None


def _divergence(writer: Coder, node: tree.Divergence) -> str:
    kind = DIVERGENCES[node.kind]
    p, q, mean = (tree.Name(tree.fresh(one, tree.free_names(node))) for one in ("u", "v", "total"))
    pairs = f"paired({_law(writer, node.left)}, {_law(writer, node.right)}).values()"
    each = f"for {writer.code(p)}, {writer.code(q)} in {pairs} if {writer.code(p)}"
    if node.arguments == (tree.INFINITY,):
        return f"mp.log(max({writer.code(p / q)} {each}))"
    total = f"sum({writer.code(p * declared.statistic(node.kind, node.arguments, p, q))} {each})"
    given = dict(zip(kind.parameters, node.arguments, strict=True))
    if (outer := declared.term(kind.outer, mean=mean, **given)) == mean:
        return total
    return f"(lambda {writer.code(mean)}: {writer.code(outer)})({total})"


def _law(writer: Coder, law: tree.Node) -> str:
    point = tree.Name(tree.fresh("x", tree.free_names(law)))
    x = writer.code(point)
    match law:
        case tree.Unknown(name, _, indices) if not chance.input_law(law):
            weight = f"{writer.name(name)}({', '.join([*map(writer.code, indices), x])} + 1)"
            return f"{{({x},): {weight} for {x} in range({writer.points})}}"
        case tree.Categorical(tree.Slice(body, index) as weights):
            j = writer.name(index)
            return f"{{({j},): {writer.code(body)} for {j} in {writer.over(weights)}}}"
        case tree.Law(family) if LAWS[family].discrete:
            ends = ", ".join(map(writer.code, declared.support(law)))
            return f"{{({x},): {writer.code(declared.weight(law, point))} for {x} in span({ends})}}"
        case tree.Mixture(share, first, second):
            return f"mixture({writer.code(share)}, {_law(writer, first)}, {_law(writer, second)})"
        case tree.Copies(one, count):
            return f"copies({_law(writer, one)}, {writer.code(count)})"
    raise NoRecipe
