"""What the variables of a statement range over, in words."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterable

from verify.language import declared
from verify.language.misreadings import without_randomness
from verify.language.parser import Statement
from verify.language.printing import to_text
from verify.library import LAWS
from verify.terms import logic, tree
from verify.terms.tree import Sort

_SHORT_FORMS = {"eps": "epsilon", "lam": "lambda", "lamda": "lambda", "sig": "sigma"}
# One of each, and a family of them.
_KINDS = {
    Sort.WHOLE: ("integer", "integers"),
    Sort.REAL: ("real", "reals"),
    Sort.LAW: ("law", "laws"),
    Sort.VECTOR: ("vector", "vectors"),
    Sort.FUNCTION: ("function of a real", "functions of a real"),
    Sort.FIELD: ("function of a vector", "functions of a vector"),
}


def ranges(statement: Statement) -> dict[str, str]:
    domain = statement.domain
    unknowns = logic.unknowns(*statement.parts, *statement.assumptions)
    assumed = set[str]().union(*map(tree.free_names, statement.assumptions))
    found = {}
    for name in statement.variables:
        limits = _chained(name, [one for one in domain.conditions if name in tree.free_names(one)])
        free = "any " * (name not in assumed)
        if name in unknowns:
            free += "random " * isinstance(unknowns[name], tree.Random)
            found[name] = free + _kind(unknowns[name], statement)
        elif name in domain.integers:
            found[name] = "; ".join(["integer", *limits]) if limits else f"{free}integer"
        else:
            found[name] = "; ".join(limits) or f"{free}real"
    return found | {name: f"random, {to_text(law)}" for name, law in domain.laws.items()}


def look_alikes(statement: Statement) -> list[str]:
    """Warnings about distinct variables that may be meant as one, or as a product."""
    names = sorted({*statement.variables, *statement.domain.laws})
    in_relations = set[str]().union(*map(tree.free_names, statement.parts))
    restricted = statement.domain.variables.union(
        statement.domain.laws, *map(tree.free_names, statement.assumptions)
    )
    if (reading := statement.reading) and restricted:
        restricted |= {*reading.vectors, *reading.functions}.intersection(names)
    # A slip of the keys shows as a name that occurs only in the statement, or only in `given`.
    lonely = (in_relations ^ restricted) if restricted else set(names)
    families = {name for name, count in reading.indices.items() if count} if reading else set()
    warnings = []
    for first, second in itertools.combinations(names, 2):
        same_word = _spelling(first) == _spelling(second)
        is_lonely = bool({first, second} & lonely)
        same_but_case = first.lower() == second.lower() and bool(restricted)
        same_but_case &= (first in families) == (second in families)
        if same_word or (is_lonely and (same_but_case or _one_slip_apart(first, second))):
            warnings.append(f"{first} and {second} are different variables. Are they meant as one?")
    for first, second in itertools.product(names, repeat=2):
        if first + second in lonely and first + second in names and first != second:
            warnings.append(f"{first}{second} is one variable. A product is {first}*{second}.")
    unknowns = logic.unknowns(*statement.parts, *statement.assumptions)
    for name in names:
        found = re.fullmatch(r"(.+?)(?:_(\w+)|([0-9]+))", name)
        if found and found[1] in unknowns and len(unknowns[found[1]].indices) == 1:
            index = found[2] or found[3]
            if name not in unknowns and (index.isdigit() or len(index) == 1):
                warnings.append(f"{name} is a variable of its own, and not {found[1]}[{index}].")
    return warnings


def misreadings(statement: Statement) -> list[str]:
    """Warnings where the notation of papers means something else here."""
    domain, warnings = statement.domain, []
    names = {*domain.variables, *domain.laws, *(one.name for one in statement.definitions)}
    names = names.union(*map(tree.free_names, (*statement.parts, *statement.assumptions)))
    for whole in (
        *statement.parts,
        *statement.assumptions,
        *statement.routes,
        *domain.laws.values(),
    ):
        for term in without_randomness(whole):
            warnings.append(f"Nothing in {to_text(term)} is random. Is a law missing from `given`?")
        for node in tree.walk(whole):
            match node:
                case tree.Call(name) if name in names:
                    warnings.append(
                        f"{name}(...) is the built-in function, and not your {name}. "
                        f"A product is {name}*(...)."
                    )
                case tree.Law() if _has_squared_deviation(node):
                    warnings.append(
                        f"In {to_text(node)} the second parameter is the standard deviation, "
                        "and not the variance."
                    )
    return list(dict.fromkeys(warnings))


def _kind(unknown: tree.Unknown, statement: Statement) -> str:
    """As in "family of reals", or "function of a vector: convex, smooth(L)"."""
    one, several = _KINDS[unknown.sort]
    count = len(unknown.indices)
    kind = f"family of {several}" + f", with {count} indices" * (count > 1) if count else one
    properties = [
        to_text(fact).partition(" ")[2]
        for fact in statement.assumptions
        if isinstance(fact, tree.Property)
        and fact.function == tree.Unknown(unknown.name, unknown.sort)
    ]
    return f"{kind}: {', '.join(properties)}" if properties else kind


def _has_squared_deviation(law: tree.Law) -> bool:
    given = declared.arguments(law).get(LAWS[law.family].deviation or "")
    return isinstance(given, tree.Binary) and (given.operator, given.right) == ("^", tree.number(2))


def _chained(name: str, conditions: Iterable[tree.Relation]) -> list[str]:
    texts: list[str] = []
    previous = None
    for condition in conditions:
        if previous and _continues(previous, name, condition):
            texts[-1] += f" {condition.operator} {to_text(condition.right)}"
        else:
            texts.append(to_text(condition))
        previous = condition
    return texts


def _continues(first: tree.Relation, name: str, second: tree.Relation) -> bool:
    """Only bounds that run one way: `k <= m >= 2` and `a != x != b` would mislead."""
    directions = {first.operator[0], second.operator[0]}
    return first.right == second.left == tree.Name(name) and directions in ({"<"}, {">"})


def _spelling(name: str) -> str:
    """`ε_1`, `eps1` and `epsilon_1` have the same one."""
    plain = unicodedata.normalize("NFKC", name).replace("_", "")
    word = plain.rstrip("0123456789'")
    spelt = word
    if len(word) == 1 and not word.isascii():
        spelt = unicodedata.name(word).split()[-1].lower()
    spelt = _SHORT_FORMS.get(spelt, spelt)
    return (spelt.capitalize() if word.isupper() and not word.isascii() else spelt) + plain[
        len(word) :
    ]


def _one_slip_apart(first: str, second: str) -> bool:
    # Names that differ in an index, as x_i and x_j do, are meant to differ.
    if any(len(name) < 3 or re.search(r"(_.|[0-9'])$", name) for name in (first, second)):
        return False
    shortened = [
        {name, *(name[:index] + name[index + 1 :] for index in range(len(name)))}
        for name in (first, second)
    ]
    return bool(shortened[0] & shortened[1])
