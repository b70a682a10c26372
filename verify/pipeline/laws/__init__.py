"""Laws in `given` that may not fit together.

None would override another. Together they would rule out every size at which they clash, and a
proof would then cover only the sizes that are left.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from verify.errors import InputError
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import FORMAT, check_assertion
from verify.language.parser import Statement
from verify.pipeline.laws.members import Clash, Reader
from verify.pipeline.laws.order import uses_before_drawing
from verify.pipeline.laws.overlaps import overlaps

__all__ = ["possible_clashes", "refuse_clashing_laws"]


def possible_clashes(statement: Statement) -> Iterator[Clash]:
    """Those that the kernel does not rule out without a search."""
    reader = Reader(statement)
    for clash in chain(overlaps(reader), uses_before_drawing(reader)):
        try:
            check_assertion(clash.absence, {"format": FORMAT, "steps": [{"rule": "evident"}]})
        except CertificateError:
            yield clash


def refuse_clashing_laws(statement: Statement) -> None:
    """Unless the prover shows that no clash occurs."""
    for clash in possible_clashes(statement):
        from verify.prove.general import find_proof

        if find_proof(clash.absence).certificate is None:
            raise InputError(clash.complaint)
