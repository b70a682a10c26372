"""The clauses that declare random variables, where all of them share one probability space."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import cast

from lark import Token, Tree

from verify.language.builder import CONSTANTS, RESERVED_CALLS, Reading, branches
from verify.language.chance import ChanceBuilder
from verify.language.printing import to_text
from verify.language.syntax import Source, Syntax
from verify.library import LAWS
from verify.terms import chance, tree
from verify.terms.tree import INFINITY, Expr, Formula, Quantifier

Clauses = list[tuple[Source, Syntax]]


def is_law_clause(clause: Syntax) -> bool:
    return _under_quantifiers(clause).data in ("laws", "member_law")


def _under_quantifiers(clause: Syntax) -> Syntax:
    return branches(clause)[0] if clause.data == "quantified" else clause


def _names(clause: Syntax) -> list[Token]:
    listed = branches(_under_quantifiers(clause))[0]
    return cast(list[Token], listed.children[:1] if listed.data == "indexed" else listed.children)


def declare(clauses: Clauses, reading: Reading) -> None:
    """Note which names are random or laws, and which variables take whole values."""
    is_whole: dict[str, bool] = {}
    for source, clause in clauses:
        builder, inner = ChanceBuilder(source, reading), _under_quantifiers(clause)
        if inner.data in ("membership", "shared_range") and branches(inner)[0].data != "call":
            reading.discrete |= {str(one) for one in _names(inner) if isinstance(one, Token)}
        if not (inner.data in ("randoms", "measures") or is_law_clause(clause)):
            continue
        for name in _names(clause):
            known = reading.vocabulary
            if name in (*CONSTANTS, *RESERVED_CALLS):
                raise builder.error(name, f"`{name}` is part of the language. Choose another name.")
            if name in (*known.definitions, *known.externals):
                problem = f"`{name}` is defined already, and is random if its formula is."
                raise builder.error(name, f"{problem} Drop this clause, or choose another name.")
            if inner.data == "laws" and name in is_whole:
                raise builder.error(name, f"`{name}` is defined twice. Rename one of the two.")
            if inner.data == "measures":
                reading.measures |= {str(name)}
            else:
                reading.randoms |= {str(name)}
            if is_law_clause(clause):
                family = str(branches(inner)[1].children[0])
                is_discrete = family == "Categorical" or (family in LAWS and LAWS[family].discrete)
                is_whole[str(name)] = is_whole.get(name, True) and is_discrete
    reading.integers |= {name for name, whole in is_whole.items() if whole}


def stated_laws(clauses: Clauses, reading: Reading, others: Sequence[Formula]) -> Iterator[Formula]:
    """Each variable has its law given all that were declared before it."""
    later = [name for _, clause in clauses if is_law_clause(clause) for name in _names(clause)]
    with_laws, past = set(later), list[Expr]()
    before: dict[str, set[str]] = {}  # Those declared before each name first is.
    # All are read first, since a law's parameter may be the only use of an earlier variable.
    formulas = [
        _law_clause(ChanceBuilder(source, reading), clause, name)
        for source, clause in clauses
        for name in (_names(clause) if is_law_clause(clause) else ())
    ]
    for source, clause in clauses:
        builder = ChanceBuilder(source, reading)
        if clause.data == "randoms" or is_law_clause(clause):
            before = {str(name): set(before) for name in _names(clause)} | before
        if clause.data == "randoms":
            names = (name for name in _names(clause) if name not in with_laws)
            past += [_every_member(builder, name) for name in names if name in reading.indices]
        for name in _names(clause) if is_law_clause(clause) else ():
            later.remove(name)
            formula = formulas.pop(0)
            [stated] = chance.laws_stated(formula)
            drawn_later = set(later) - {name} if stated.variable.indices else {*later, name}
            for other in sorted(tree.free_names(stated.law) & drawn_later):
                problem = f"This law uses {other} before it is drawn. State {other}'s law first."
                raise builder.error(name, problem)
            own = [one for one in past if _name_of(one) in before[name] | with_laws]
            arbitrary, drawn = before[name] - with_laws, with_laws - set(later)
            for hypothesis in others:
                if tie := _tie(hypothesis, name, arbitrary, drawn):
                    raise builder.error(name, tie)
            yield _after(formula, own)
            past.append(_members(formula))


def _tie(hypothesis: Formula, name: str, earlier: Set[str], drawn: Set[str]) -> str | None:
    """A clause that makes an earlier variable follow a later draw can only leave it degenerate."""
    for part in tree.walk(hypothesis):
        if isinstance(part, tree.Determined):
            inner = (one for one in tree.walk(part) if isinstance(one, tree.Random))
            names = {one.name for one in inner}
        else:
            names = chance.bare_names(part.body) if isinstance(part, tree.Surely) else set()
        if name in names and names & earlier and names <= earlier | drawn:
            other = min(names & earlier)
            return (
                f"{name} is drawn independently of {other}, which is declared before it, and yet "
                f"`{to_text(hypothesis)}` ties them. Declare `{other} random` after this law."
            )
    return None


def _law_clause(builder: ChanceBuilder, clause: Syntax, name: Token) -> Formula:
    inner = _under_quantifiers(clause)
    subject, law = branches(inner)

    def one_member(under: ChanceBuilder) -> Formula:
        variable = under.expression(subject if inner.data == "member_law" else Tree("name", [name]))
        if not isinstance(variable, tree.Random) or variable.sort is tree.Sort.VECTOR:
            raise builder.error(name, "A named law is that of a number, as in X ~ Normal(0, 1).")
        if any(map(tree.is_random, variable.indices)):
            raise builder.error(subject, "A law is stated for members whose index is not random.")
        return tree.Distributed(variable, under.law_of_variable(law), tree.NOTHING)

    quantifiers = branches(clause)[1:] if clause is not inner else []
    formula = layer = builder.quantified(
        quantifiers, lambda one: one_member(cast(ChanceBuilder, one))
    )
    while isinstance(layer, Quantifier | tree.Implication):
        member = next(chance.laws_stated(layer)).variable
        is_range = isinstance(layer, Quantifier) and layer.kind == "all"
        layer = cast(Quantifier, layer)
        if not (
            is_range and chance.is_countable(layer) and layer.variable in tree.free_names(member)
        ):
            problem = (
                "A family has its law over a range, as in `X[i] ~ Normal(0, 1) for i in 1..n`."
            )
            raise builder.error(quantifiers[0], problem)
        layer = layer.body
    return formula


def _every_member(builder: ChanceBuilder, name: Token) -> Expr:
    letters = [f"k{'_' * place}" for place in range(builder.reading.indices[name])]
    letters = [letter + "'" * (name in letters) for letter in letters]
    whole: Expr = tree.Random(
        str(name), builder._declared_sort(name), tuple(map(tree.Name, letters))
    )
    for letter in reversed(letters):
        whole = tree.Slice(whole, letter, -INFINITY, INFINITY)
    return whole


def _members(formula: Formula) -> Expr:
    """All the variables whose laws a clause states."""
    if isinstance(formula, Quantifier):
        return tree.Slice(_members(formula.body), formula.variable, formula.lower, formula.upper)
    return cast(tree.Distributed, formula).variable


def _name_of(members: Expr) -> str:
    return next(one.name for one in tree.walk(members) if isinstance(one, tree.Random))


def _after(formula: Formula, past: list[Expr]) -> Formula:
    if not isinstance(formula, Quantifier):
        given = past[0] if len(past) == 1 else tree.Joint(tuple(past))
        return replace(cast(tree.Distributed, formula), given=given)
    taken = tree.free_names(formula).union(*map(tree.free_names, past))
    index = tree.Name(tree.fresh(formula.variable, taken))
    body = tree.substitute(formula.body, {formula.variable: index})
    letter = tree.fresh("k", tree.free_names(body))
    earlier = tree.substitute(_members(body), {index.name: tree.Name(letter)})
    before = tree.Slice(earlier, letter, formula.lower, index - 1)
    return replace(formula, body=_after(body, [*past, before]), variable=index.name)
