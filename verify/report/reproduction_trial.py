"""Trying a generated script, since mpmath's sums, limits and integrals can be silently wrong.

Only text made from a parsed statement is run here, and never an author's code.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from verify.claims.bounds import context, ends
from verify.claims.evidence import Bounds, Witness
from verify.limits import OutOfTime, alarm

_MOST_EVALUATIONS = 30_000
_BACKSTOP_SECONDS = 15
_RELATIVE_ERROR = Decimal("1e-4")
_NEAR_ZERO = Decimal("1e-25")


class _TooLong(Exception):
    pass


def reproduces(script: str, witness: Witness) -> bool:
    sides = _sides(script)
    return sides is not None and all(map(_agrees, sides, (witness.left, witness.right)))


def _agrees(value: Decimal, stored: Bounds | None) -> bool:
    if stored is None:
        return True
    wide, (low, high) = context(130), ends(stored)
    size = max(low.copy_abs(), high.copy_abs())
    room = _NEAR_ZERO if low <= 0 <= high else wide.multiply(size, _RELATIVE_ERROR)
    return wide.subtract(low, room) <= value <= wide.add(high, room)


@lru_cache(maxsize=256)
def _sides(script: str) -> tuple[Decimal, ...] | None:
    """What the script prints, if it ends soon and its assertion holds."""
    from mpmath import mp

    printed: list[str] = []
    names: dict[str, Any] = {"print": lambda *shown: printed.extend(shown[1:])}
    limited = _limiter()
    try:
        with mp.workprec(mp.prec), alarm(_BACKSTOP_SECONDS):
            for statement in ast.parse(script).body:
                exec(compile(ast.Module([statement], []), "<script>", "exec", optimize=0), names)
                if isinstance(statement, ast.FunctionDef) and statement.name in (
                    "total",
                    "integral",
                ):
                    names[statement.name] = limited(statement.name, names[statement.name])
        sides = tuple(map(Decimal, printed))
    except (Exception, OutOfTime):  # Whatever goes wrong, a reader would have met it too.
        return None
    return sides if all(side.is_finite() for side in sides) else None


def _limiter() -> Callable[[str, Callable[..., Any]], Callable[..., Any]]:
    """Makes the helpers that sum and integrate share one budget of evaluations."""
    left = _MOST_EVALUATIONS

    def limited(name: str, helper: Callable[..., Any]) -> Callable[..., Any]:
        def call(function: Callable[[Any], Any], start: Any, stop: Any, *rest: Any) -> Any:
            if name == "total" and left < stop - start < float("inf"):
                raise _TooLong

            def counted(point: Any) -> Any:
                nonlocal left
                if (left := left - 1) < 0:
                    raise _TooLong
                return function(point)

            return helper(counted, start, stop, *rest)

        return call

    return limited
