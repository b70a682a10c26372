"""From the tree back to text that parses to the same value."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from verify.terms import chance, tree

MAX_EXPONENT = 3000
QUANTIFIED, EQUIVALENCE, IMPLICATION, EITHER, BOTH, NEGATION = range(-4, 2)
RELATION, SUM, PRODUCT, SIGNED, POWER, ATOM = range(2, 8)
_OF_FORMULAS = {
    tree.Quantifier: QUANTIFIED, tree.Equivalence: EQUIVALENCE, tree.Implication: IMPLICATION,
    tree.Not: NEGATION, tree.Property: RELATION, tree.Defined: RELATION, tree.Order: RELATION,
    tree.Surely: EQUIVALENCE, tree.Integrable: RELATION, tree.Determined: RELATION,
    tree.Independent: QUANTIFIED, tree.Alike: QUANTIFIED, tree.Distributed: RELATION,
}  # fmt: skip
_STRENGTH = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "^": POWER}


@lru_cache(maxsize=1024)
def number_text(value: Fraction) -> str:
    """The exact value: a decimal where that is as short as a fraction, roughly."""
    denominator = value.denominator
    twos = (denominator & -denominator).bit_length() - 1
    rest, fives = denominator >> twos, 0
    while rest % 5 == 0:
        rest, fives = rest // 5, fives + 1
    # Decimal prints integers of any length, which str() refuses to.
    fraction = f"{Decimal(value.numerator)}/{Decimal(denominator)}"
    if rest != 1:
        return fraction
    places = max(twos, fives)
    digits = str(Decimal(abs(value.numerator) * 10**places // denominator))
    significant = digits.rstrip("0") or "0"
    exact = Decimal(f"{'-' * (value < 0)}{significant}e{len(digits) - len(significant) - places}")
    plain = -7 < exact.adjusted() < 7 or len(significant) > exact.adjusted() - 5 > 0
    decimal = f"{exact:f}" if plain else f"{exact:e}".replace("e+", "e")
    return decimal if len(decimal) <= len(fraction) + 3 else fraction


def _literal(value: Fraction) -> str:
    """With a power of 10 for an exponent that would not be read back."""
    digits, _, exponent = (text := number_text(value)).partition("e")
    return f"{digits}*10^({exponent})" if abs(int(exponent or 0)) > MAX_EXPONENT else text


def strength(node: tree.Node) -> int:
    """How tightly the printed form of `node` binds."""
    match node:
        case tree.Number(value):
            return PRODUCT if {"/", "*"} & set(_literal(value)) else SIGNED if value < 0 else ATOM
        case tree.Negative():
            return SIGNED
        case tree.Binary(operator):
            return _STRENGTH[operator]
        case tree.Relation():
            return RELATION
        case tree.Connective(operator):
            return EITHER if operator == "or" else BOTH
    return _OF_FORMULAS.get(type(node), ATOM)


def to_text(node: tree.Node) -> str:
    match node:
        case tree.Number(value):
            return _literal(value)
        case tree.Name(name) | tree.Constant(name):
            return name
        case tree.Negative(operand):
            return "-" + _operand(operand, POWER)
        case tree.Binary("^", left, right):
            return f"{_operand(left, ATOM)}^{_operand(right, ATOM)}"
        case tree.Binary(operator, left, right):
            level = _STRENGTH[operator]
            sign = f" {operator} " if level == SUM else operator
            second = _operand(right, level + 1)
            return _operand(left, level) + sign + (f"({second})" if second[0] == "-" else second)
        case (
            tree.Call(name, arguments) | tree.External(name, arguments) | tree.Law(name, arguments)
        ):
            return _call(name, *arguments)
        case tree.Relation(operator, left, right):
            return f"{to_text(left)} {operator} {to_text(right)}"
        case tree.Connective(operator, parts):
            return f" {operator} ".join(_operand(part, RELATION) for part in parts)
        case tree.Conditional(condition, tree.ONE, tree.ZERO):
            return _call("ind", condition)
        case tree.Conditional():
            return _call("if", *tree.children(node))
        case tree.Draw(name, law):
            return f"{name} ~ {to_text(law)}"
        case tree.Probability(event):
            return _call("P", event, *shown_draws(node))
        case tree.Moment(kind, operand):
            return f"{kind}[{', '.join(map(to_text, (operand, *shown_draws(node))))}]"
        case tree.Density(operand, point):
            return _call("density", operand, point, *shown_draws(node))
        case tree.Divergence(kind):
            return _call(kind, *tree.children(node))
        case tree.Mixture() | tree.Copies():
            return _call(type(node).__name__, *tree.children(node))
        case tree.Derivative(body, variable, point):
            return _derivative(body, variable, point)
        case tree.Limit(body, variable, point):
            return _call("limit", body, tree.Name(variable), point)
        case tree.Accumulation(kind, body, variable, lower, upper):
            return _call(kind, body, tree.Name(variable), lower, upper)
        case tree.Reach(term):
            return to_text(term)
    return _general(node)


def _general(node: tree.GeneralTerm | tree.GeneralFormula | tree.Categorical) -> str:
    match node:
        case tree.Unknown(name, _, indices):
            return f"{name}[{', '.join(map(to_text, indices))}]" if indices else name
        case tree.Applied(function, argument):
            return _call(to_text(function), argument)
        case tree.Gradient() | tree.Dot() | tree.Norm():
            name = {tree.Gradient: "grad", tree.Dot: "dot", tree.Norm: "norm"}[type(node)]
            return _call(name, *tree.children(node))
        case tree.Fold("prod", body, variable, lower, upper):
            return _call("prod", body, tree.Name(variable), lower, upper)
        case tree.Fold(kind, body, variable, lower, upper):
            return f"{kind}({to_text(body)} for {variable} in {to_text(lower)}..{to_text(upper)})"
        case tree.Not(operand):
            return f"not {_operand(operand, NEGATION)}"
        case tree.Implication(premise, conclusion):
            return f"{_operand(premise, EITHER)} implies {_operand(conclusion, IMPLICATION)}"
        case tree.Equivalence(left, right):
            return f"{_operand(left, IMPLICATION)} iff {_operand(right, IMPLICATION)}"
        case tree.Quantifier():
            covered, layers = quantifiers(node)
            is_list = isinstance(covered, tree.Independent | tree.Alike)
            text = f"({to_text(covered)})" if is_list else to_text(covered)
            return " ".join([text, *map(_quantifier, layers)])
        case tree.Property(kind, function, arguments):
            return f"{to_text(function)} {_call(kind, *arguments) if arguments else kind}"
        case tree.Order(left, right):
            return f"{to_text(left)} <~ {to_text(right)}"
        case tree.Defined(term):
            return f"{to_text(term)} is defined"
    return _of_chance(node)


def _of_chance(node: tree.ChanceTerm | tree.OfLaws | tree.Categorical) -> str:
    match node:
        case tree.Expectation(tree.Conditional(test) as operand) if chance.is_indicator(operand):
            return f"P({to_text(test)}{_given(node.given)})"
        case tree.Expectation(operand, given):
            pair = chance.as_covariance(node)
            name = "E" if pair is None else "Var" if pair[0] == pair[1] else "Cov"
            listed = ", ".join(map(to_text, dict.fromkeys(pair or [operand])))
            return f"{name}[{listed}{_given(given)}]"
        case tree.Information(left, right, given) if left == right != tree.NOTHING:
            return f"entropy({_listed(left)}{_given(given)})"
        case tree.Information(left, right, given):
            return f"information({to_text(left)}, {to_text(right)}{_given(given)})"
        case tree.Joint(parts):
            return _call("joint", *parts)
        case tree.Slice():
            return _slice(node)
        case tree.Categorical(weights):
            chances = _slice(weights).replace(f"1..{to_text(weights.upper)}]", "]")
            chances = chances.replace(", ]", "]").removesuffix("[]")
            return f"Categorical({chances}, {to_text(weights.upper)})"
        case tree.Surely(body):
            return f"{_operand(body, IMPLICATION)} almost surely"
        case tree.Integrable(term):
            return f"{to_text(term)} integrable"
        case tree.Independent(tree.Slice(body, index, lower, upper)):
            return f"{to_text(body)} independent for {index} in {to_text(lower)}..{to_text(upper)}"
        case tree.Independent(members):
            return f"{_listed(members)} independent"
        case tree.Alike(left, right):
            return f"{to_text(left)}, {to_text(right)} identical"
        case tree.Determined(term, given):
            return f"{to_text(term)} determined by {to_text(given)}"
        case tree.Distributed(variable, law):
            return f"{to_text(variable)} ~ {to_text(law)}"
    return _general(node)


def _given(given: tree.Expr) -> str:
    return f" given {_listed(given)}" * (given != tree.NOTHING)


def _listed(several: tree.Expr) -> str:
    return ", ".join(map(to_text, several.parts if isinstance(several, tree.Joint) else [several]))


def _slice(node: tree.Slice) -> str:
    """As `X[1..n]`, where each index that runs stands once and alone."""
    layers, member = [node], node.body
    while isinstance(member, tree.Slice):
        layers, member = [*layers, member], member.body
    spans = {one.variable: f"{to_text(one.lower)}..{to_text(one.upper)}" for one in layers}
    if isinstance(member, tree.Unknown):
        running = [one for one in member.indices if tree.free_names(one) & spans.keys()]
        ends = (tree.free_names(one.lower + one.upper) for one in layers[1:])
        if running == [tree.Name(one.variable) for one in layers] and not any(
            names & spans.keys() for names in ends
        ):
            texts = map(to_text, member.indices)
            return f"{member.name}[{', '.join(spans.get(text, text) for text in texts)}]"
    return f"joint({to_text(node.body)} for {node.variable} in {spans[node.variable]})"


def quantifiers(formula: tree.Formula) -> tuple[tree.Formula, list[tree.Quantifier]]:
    """What they cover, and the quantifiers from the outermost."""
    layers = []
    while isinstance(formula, tree.Quantifier):
        layers.append(formula)
        formula = formula.body
    return formula, layers


def _quantifier(node: tree.Quantifier) -> str:
    if (node.lower, node.upper) == (-tree.INFINITY, tree.INFINITY) and node.sort != tree.Sort.WHOLE:
        return f"for {node.kind} {node.variable}"
    word = "for some" if node.kind == "some" else "for"
    return f"{word} {node.variable} in {to_text(node.lower)}..{to_text(node.upper)}"


def shown_draws(node: tree.Drawing) -> tuple[tree.Draw, ...]:
    """A functional lists its laws unless they are just those that `given` declares."""
    return () if all(draw.is_declared for draw in node.draws) else node.draws


def _derivative(body: tree.Expr, variable: str, point: tree.Expr) -> str:
    if point == tree.Name(variable):
        return _call("diff", body, point)
    has_draws = any(isinstance(part, tree.Draw) for part in tree.walk(body))
    if isinstance(point, tree.Name) and not has_draws and point.name not in tree.free_names(body):
        return _call("diff", tree.substitute(body, {variable: point}), point)
    return _call("diff", body, tree.Name(variable), point)


def _operand(node: tree.Node, at_least: int) -> str:
    return to_text(node) if strength(node) >= at_least else f"({to_text(node)})"


def _call(name: str, *arguments: tree.Node) -> str:
    return f"{name}({', '.join(map(to_text, arguments))})"
