"""A tempting misreading of Theorem 3.5, not the paper's: ρ as the second eigenvalue modulus.

On a cycle, every item always loses to the next, but item 0 never loses. In the neighbouring data
it loses once to item 1, and the walk must then go all the way round.
"""

from fractions import Fraction
from typing import Any

import mpmath
from flint import arb

from verify.models import ranking
from verify.models.ranking import exact

from . import paper
from .ranking_data import Pair, length, shift


def upset(m: int, L: int) -> Pair:
    data = ranking.Comparisons(m, ranking.cycle_graph(m), [0] + [L] * (m - 1), L)
    return data, data.changed(0, 1)


def plain_move(m: int, L: int) -> Any:
    def law(upsets: int) -> Any:
        balance = mpmath.zeros(m)
        for i in range(m):
            share = mpmath.mpf(L if i else upsets) / L
            for source, target, y in ((i, (i + 1) % m, share), ((i + 1) % m, i, 1 - share)):
                balance[target, source] += y / 2
                balance[source, source] -= y / 2
        return mpmath.lu_solve(balance + mpmath.ones(m), mpmath.ones(m, 1))

    return mpmath.norm(law(1) - law(0), mpmath.inf)


def plain_modulus(m: int, L: int) -> Any:
    def modulus(upsets: int) -> Any:
        matrix = mpmath.eye(m)
        for i in range(m):
            forth = mpmath.mpf(L if i else upsets) / (2 * L)
            j, back = (i + 1) % m, 1 / mpmath.mpf(2) - forth
            matrix[i, j], matrix[i, i] = forth, matrix[i, i] - forth
            matrix[j, i], matrix[j, j] = back, matrix[j, j] - back
        return sorted(map(abs, mpmath.eig(matrix, right=False)))[-2]

    return max(modulus(0), modulus(1))


@paper.exact(within=(0, 1), reproduce=plain_move)
def upset_move(m: int, L: int) -> Fraction:
    """The largest change of one entry of π, on a cycle whose unbeaten item loses once."""
    return length(shift(upset(m, L)), "sup")


@paper.exact(within=(0, 1), reproduce=plain_modulus)
def upset_modulus(m: int, L: int) -> arb:
    """The larger of the two chains' second eigenvalue moduli."""
    before, after = map(exact.second_eigenvalue_modulus, upset(m, L))
    return before.max(after)


paper.claim(
    "topk.ranking.eigenvalue",
    "upset_move(m, L) <= 2/(d*L*(1 - upset_modulus(m, L)))",
    given="m, L integer; m >= 3; L >= 1; d = 2",
    at={"m": 6, "L": [10, 100, 1000]},
    expect="refuted",
    consequence="misreading",
    mended_by="topk.ranking.sensitivity",
    title="The sensitivity with ρ read as the second eigenvalue modulus",
    where="Theorem 3.5, misread",
    finding="The bound 2/(dL(1 − ρ)) fails on a cycle of six items with many comparisons an edge "
    "if ρ bounds only the second eigenvalue modulus of both chains. The paper's ρ bounds the "
    "ergodicity coefficient, so Theorem 3.5 is not affected.",
)
