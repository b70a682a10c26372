"""A lemma about numbers that a hint applies to random variables holds almost surely."""

from __future__ import annotations

from dataclasses import replace

from verify.claims.hints import Use
from verify.kernel.general import lemmas
from verify.prove.general.pages import DIRECT, EVIDENT, Page, Proof
from verify.prove.general.probability.moves import at_an_outcome
from verify.terms import chance, logic, shapes, tree
from verify.terms.sorts import is_vector


def is_at_an_outcome(hint: Use) -> bool:
    bodies = (one.body if isinstance(one, tree.Template) else one for one in hint.values.values())
    is_plain = not chance.has_chance(hint.lemma.formula, *hint.lemma.hypotheses)
    return is_plain and any(map(tree.is_random, bodies))


def _namesakes(page: Page, hint: Use) -> dict[str, tree.Expr | tree.Template]:
    """A random family is another term than the lemma's constant one of the same name."""
    ours = logic.unknowns(page.state.goal, *page.state.known.values())
    found: dict[str, tree.Expr | tree.Template] = {}
    for name, theirs in logic.unknowns(hint.lemma.formula, *hint.lemma.hypotheses).items():
        mine = ours.get(name)
        if isinstance(mine, tree.Random) and len(mine.indices) == len(theirs.indices) > 0:
            letters = tuple(f"{name}_{place}" for place in range(len(mine.indices)))
            member = replace(mine, indices=tuple(map(tree.Name, letters)))
            found[name] = tree.Template(letters, member)
    return found


def apply(page: Page, hint: Use) -> bool:
    hint = replace(hint, values=_namesakes(page, hint) | dict(hint.values))
    bodies = (one.body if isinstance(one, tree.Template) else one for one in hint.values.values())
    of_numbers = not any(map(is_vector, bodies))
    formula = lemmas.instance(hint.lemma, of_numbers, hint.values, page.state.integers)
    formula = formula.conclusion if hint.lemma.hypotheses else formula  # type: ignore[union-attr]
    *conditions, said = shapes.conjuncts(formula)
    finite = [one for one in conditions if isinstance(one, tree.Defined)]
    claim = chance.surely(shapes.joined("and", [*finite, said])) if finite else tree.Surely(said)

    def finish(inner: Page) -> Proof | None:
        inner.apply(hint.source, hint.lemma, of_numbers, hint.values, DIRECT + 1)
        return inner.finish(EVIDENT)

    proof = at_an_outcome(page.beside(claim), finish)
    return proof is not None and bool(page.have(claim, proof))
