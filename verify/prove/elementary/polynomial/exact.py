"""From floating-point solutions to rational ones."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from verify.prove.elementary.polynomial.margins import Floats


def corrected(rows: Sequence[Sequence[int]], right: Sequence[int], near: Floats, bits: int) -> Any:
    """The exact solution that is nearest to the rounded one, as a list, if there is any."""
    start = fmpq_mat(len(near), 1, [fmpq(round(float(x) * 2**bits), 2**bits) for x in near])
    whole = fmpz_mat([list(row) for row in rows])
    miss = fmpq_mat(len(right), 1, list(right)) - whole * start
    gram = (whole * whole.transpose()).tolist()
    solved, rank = fmpq_mat([[*row, x] for row, x in zip(gram, miss.entries(), strict=True)]).rref()
    weights = fmpq_mat(len(right), 1)
    for row in solved.tolist()[:rank]:
        if (pivot := next(k for k, x in enumerate(row) if x)) == len(right):
            return None
        weights[pivot, 0] = row[-1]
    return (start + whole.transpose() * weights).entries()


def whole_complement(null: Floats, error: float) -> list[list[int]]:
    """Short whole vectors that seem orthogonal to the columns, by lattice reduction.

    If the columns are irrational, the vectors are orthogonal to their conjugates too.
    """
    count = len(null)
    lattice = np.hstack([np.eye(count), null / error]) * 100
    reduced = fmpz_mat([[round(x) for x in row] for row in lattice.tolist()]).lll().tolist()
    vectors = np.array([list(map(int, row[:count])) for row in reduced]) // 100
    lengths, misses = (np.linalg.norm(part, axis=1) for part in (vectors, vectors @ null))
    is_sure = (misses <= error * lengths) & (lengths < 0.7 * error**-0.4)
    return [list(map(int, row)) for row in vectors[is_sure]]


def squares_of(gram: list[list[Any]]) -> list[tuple[Any, list[Any]]] | None:
    """Positive weights w and vectors v such that the matrix is the sum of w*v*v^T, if it is one."""
    found = []
    for k, row in enumerate(gram):
        if row[k] < 0 or (row[k] == 0 and any(row)):
            return None
        if row[k]:
            found.append((row[k], vector := [x / row[k] for x in row]))
            for other, size in zip(gram[k + 1 :], row[k + 1 :], strict=True):
                other[:] = [x - size * y for x, y in zip(other, vector, strict=True)]
    return found


def simple(value: float, tolerance: float) -> Fraction | None:
    near = Fraction(value).limit_denominator(int(0.01 / tolerance**0.5))
    return near if abs(near - value) <= tolerance else None
