"""The walk in exact rational arithmetic, straight from the definitions. For tens of items."""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations

from flint import arb, ctx, fmpq, fmpq_mat

from verify.models.ranking.chain import moves, only_closed_class
from verify.models.ranking.change import Norm, check_norm
from verify.models.ranking.data import Comparisons

__all__ = [
    "ergodicity_coefficient",
    "largest_change",
    "second_eigenvalue_modulus",
    "stationary_law",
    "transition_matrix",
]


def transition_matrix(data: Comparisons) -> list[list[Fraction]]:
    """The rows of P."""
    return [[_fraction(entry) for entry in row] for row in _matrix(data).tolist()]


def stationary_law(data: Comparisons) -> list[Fraction]:
    """The law π with πP = π. Raises `InputError` if there is more than one."""
    return [_fraction(score) for score in _only_law(data)]


def ergodicity_coefficient(data: Comparisons) -> Fraction:
    """τ₁(P), half the largest ℓ₁ distance between two rows."""
    pairs = combinations(_matrix(data).tolist(), 2)
    return _fraction(max(_distance(first, second, "l1") for first, second in pairs) / 2)


def largest_change(data: Comparisons, norm: Norm = "sup") -> Fraction:
    """The furthest that one changed comparison moves π, by one solve for each.

    A change after which π is not unique leaves it stationary, and counts as no move.
    """
    check_norm(norm)
    law = _only_law(data)
    others = (_law(data.changed(*change)) for change in zip(*data.neighbours(), strict=True))
    return _fraction(max(_distance(law, other or law, norm) for other in others))


def second_eigenvalue_modulus(data: Comparisons) -> arb:
    """An enclosure of the largest modulus of an eigenvalue of P, one eigenvalue 1 aside."""
    polynomial = _matrix(data).charpoly()
    rest = polynomial // type(polynomial)([-1, 1])
    largest = arb(0)
    with ctx.workprec(128):
        for root, _ in rest.complex_roots():
            largest = largest.max(abs(root))
    return largest


def _matrix(data: Comparisons) -> fmpq_mat:
    matrix = fmpq_mat(data.items, data.items)
    for item in range(data.items):
        matrix[item, item] = 1
    edges = zip(data.edges.tolist(), data.wins.tolist(), data.totals.tolist(), strict=True)
    for (i, j), wins, total in edges:
        for loser, winner, results in ((i, j, wins), (j, i, total - wins)):
            chance = fmpq(results, total * int(data.d))
            matrix[loser, winner] = chance
            matrix[loser, loser] -= chance
    return matrix


def _law(data: Comparisons) -> list[fmpq]:
    """π, or nothing if it is not unique."""
    system = _matrix(data).transpose()
    total = fmpq_mat(data.items, 1)
    for item in range(data.items):
        system[item, item] -= 1
        # The balance equations are dependent, so Σπ = 1 replaces the first.
        system[0, item] = 1
    total[0, 0] = 1
    try:
        return list(system.solve(total).entries())
    except ZeroDivisionError:
        return []


def _only_law(data: Comparisons) -> list[fmpq]:
    law = _law(data)
    if not law:
        only_closed_class(moves(data))  # Raises, naming the groups.
    return law


def _distance(first: list[fmpq], second: list[fmpq], norm: Norm) -> fmpq:
    gaps = [abs(a - b) for a, b in zip(first, second, strict=True)]
    return max(gaps) if norm == "sup" else sum(gaps)


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))
