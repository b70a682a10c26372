"""A lemma about numbers that a hint applies to random variables holds almost surely."""

from __future__ import annotations

from dataclasses import replace

from verify.claims.hints import Use, body_of
from verify.kernel.general import lemmas
from verify.prove.general.lemmas import random_namesakes
from verify.prove.general.pages import DIRECT, EVIDENT, Page, Proof
from verify.prove.general.probability.moves import at_an_outcome
from verify.terms import chance, shapes, tree
from verify.terms.sorts import is_vector


def is_at_an_outcome(hint: Use) -> bool:
    bodies = map(body_of, hint.values.values())
    is_plain = not chance.has_chance(hint.lemma.formula, *hint.lemma.hypotheses)
    return is_plain and any(map(tree.is_random, bodies))


def apply(page: Page, hint: Use) -> bool:
    families = random_namesakes(page, hint, lambda mine, _: bool(mine.indices))
    hint = replace(hint, values=families | dict(hint.values))
    bodies = map(body_of, hint.values.values())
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
