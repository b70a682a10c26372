"""The members that the hypotheses fix, by a law or by an equation, so that `at` need not."""

from __future__ import annotations

from collections.abc import Iterator

from verify.pipeline.supply import Body, Rule
from verify.terms import chance, tree
from verify.terms.tree import Expr, Formula, Quantifier


def stated_rules(
    formula: Formula, ranges: tuple[Quantifier, ...] = (), premises: tuple[Formula, ...] = ()
) -> Iterator[tuple[str, Rule]]:
    """Each is only a candidate: the hypothesis is still checked on what it gives."""
    pairs: list[tuple[Expr, Body]] = []
    match formula:
        case tree.Surely(body):
            yield from stated_rules(body, ranges, premises)
        case tree.Connective("and", parts):
            for part in parts:
                yield from stated_rules(part, ranges, premises)
        case Quantifier("all", body) if chance.is_countable(formula):
            yield from stated_rules(body, (*ranges, formula), premises)
        case tree.Implication(premise, conclusion) if not chance.has_chance(premise):
            yield from stated_rules(conclusion, ranges, (*premises, premise))
        case tree.Distributed(variable, law):
            pairs = [(variable, law)]
        case tree.Relation("==", left, right):
            pairs = [
                (member, value)
                for member, value in ((left, right), (right, left))
                if tree.is_random(member) or not tree.is_random(value)
            ]
    letters = {one.variable for one in ranges}
    for member, value in pairs:
        if isinstance(member, tree.Name | tree.Unknown) and member.name not in letters:
            forms = [_form(index, letters) for index in getattr(member, "indices", ())]
            rule = Rule(tuple(filter(None, forms)), value, ranges, premises)
            if None not in forms and sorted(rule.letters) == sorted(letters):
                yield member.name, rule


def _form(index: Expr, letters: set[str]) -> tuple[str | None, Expr] | None:
    if tree.is_random(index):
        return None
    match index:
        case _ if letters.isdisjoint(tree.free_names(index)):
            return None, index
        case tree.Name(letter):
            return letter, tree.ZERO
        case tree.Binary("+" | "-", tree.Name(letter), shift) if letters.isdisjoint(
            tree.free_names(shift)
        ):
            return letter, shift if index.operator == "+" else -shift
    return None
