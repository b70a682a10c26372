"""Laws in `given` that may not fit together.

None would override another. Together they would rule out every size at which they clash, and a
proof would then cover only the sizes that are left.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from verify.errors import InputError
from verify.language.parser import Statement
from verify.pipeline.laws.members import Clash, Reader, is_evident, is_proved
from verify.pipeline.laws.order import uses_before_drawing
from verify.pipeline.laws.overlaps import overlaps
from verify.pipeline.laws.sizes import is_large_enough, least_sizes

__all__ = ["is_large_enough", "least_sizes", "possible_clashes", "refuse_clashing_laws"]


def possible_clashes(statement: Statement) -> Iterator[Clash]:
    """Those that the kernel does not rule out without a search."""
    reader = Reader(statement.assertion)
    clashes = chain(overlaps(reader), uses_before_drawing(reader))
    return (clash for clash in clashes if not is_evident(clash.absence))


def refuse_clashing_laws(statement: Statement) -> None:
    """Unless the kernel accepts a proof that no clash occurs."""
    for clash in possible_clashes(statement):
        from verify.prove.general import find_proof

        if not is_proved(clash.absence, find_proof(clash.absence).certificate):
            raise InputError(clash.complaint)
