"""How a claim is to be checked."""

from __future__ import annotations

from dataclasses import dataclass, field

from verify.claims.result import Effort
from verify.claims.stored import Stored


@dataclass(frozen=True)
class Settings:
    """`error_budget` is this claim's share of the chance of a false statistical refutation.

    `pinned` holds the values from `--set`. `timeout` is in seconds; None leaves it to the claim.
    `stored` is what an earlier run found for it, and with `probe` it is tried at further points.
    With `proofs_alone`, stored proofs of all its parts leave nothing more to do.
    """

    seed: int = 0
    effort: Effort = Effort.STANDARD
    error_budget: float = 1e-6
    pinned: dict[str, str] = field(default_factory=dict)
    timeout: float | None = None
    probe: bool = False
    stored: Stored | None = None
    proofs_alone: bool = False
