"""The noise scale that each privacy guarantee demands of the one-shot top-k mechanism."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from verify.errors import InputError

# Far beyond any use, and it keeps every scale and plot within floats.
_LARGEST = 1e30


@dataclass(frozen=True)
class Request:
    """What is to be released, and how privately. Neighbours differ by `sensitivity` per count."""

    k: int
    epsilon: float
    delta: float = 0.0
    sensitivity: float = 1.0
    monotone: bool = False
    with_values: bool = False
    smallest: bool = False

    def __post_init__(self) -> None:
        for option, value in (("--epsilon", self.epsilon), ("--sensitivity", self.sensitivity)):
            if not 1 / _LARGEST <= value <= _LARGEST:
                raise InputError(
                    f"{option} is {value:g}. Give a positive number, from 1e-30 to 1e30."
                )
        if not 0 <= self.delta < 1:
            raise InputError(f"--delta is {self.delta:g}. Give a probability from 0 to below 1.")


# A test holds these to the verdicts of the bundled report.
_ONLY_SUPPORTED = ("topk.pure.sharp", "topk.approx.with-values")


@dataclass(frozen=True)
class Guarantee:
    """`scale` is None if the guarantee does not apply, and `reason` then says why.

    `claim` is the bundled claim that checks it. It holds for ε up to `largest_epsilon`.
    """

    name: str
    source: Literal["paper", "mended", "sharpened"]
    claim: str
    formula: str
    scale: float | None
    reason: str = ""
    delta: float = 0.0
    largest_epsilon: float | None = None

    @property
    def is_proved(self) -> bool:
        return self.claim not in _ONLY_SUPPORTED


def require_choice(k: int, items: int) -> None:
    if items < 2:
        raise InputError("There is only one item, so there is nothing to select. Give at least 2.")
    if not 1 <= k < items:
        raise InputError(f"-k is {k}, and there are {items:,} items. Give 1 to {items - 1:,}.")


def guarantees(request: Request, items: int) -> list[Guarantee]:
    k, unit = request.k, request.sensitivity / request.epsilon
    require_choice(k, items)
    if request.with_values:
        why = (
            "its proof covers the set alone, and its scale can be too small with values "
            "(verify show topk.pure.with-values)"
        )
        pure = [
            Guarantee("Theorem 2.1", "paper", "topk.pure.with-values", "2ks/ε", None, why),
            Guarantee(
                "Mended 2.1", "mended", "topk.pure.with-values.mended", "3ks/ε", 3 * k * unit
            ),
        ]
    else:
        pure = [Guarantee("Theorem 2.1", "paper", "topk.pure.set", "2ks/ε", 2 * k * unit)]
    return [*pure, _sharp(request, items), _approximate(request, items)]


def _sharp(request: Request, items: int) -> Guarantee:
    loss = min(request.k, items - request.k) * (1 if request.monotone else 2)
    formula = "min(k, m-k)" if request.monotone else "2 min(k, m-k)"
    if request.with_values:
        loss, formula = loss + request.k, f"({formula} + k)"
    scale = loss * request.sensitivity / request.epsilon
    return Guarantee("Sharpened", "sharpened", "topk.pure.sharp", f"{formula} s/ε", scale)


def _approximate(request: Request, items: int) -> Guarantee:
    epsilon, delta = request.epsilon, request.delta
    needs = []
    if epsilon > 0.2:
        needs.append(f"ε ≤ 0.2 (ε is {epsilon:.15g})")
    if not 0 < delta <= 0.05:
        needs.append(f"δ ≤ 0.05 (δ is {delta:.15g})" if delta else "a δ above 0 (pass --delta)")
    scale = None
    if not needs:
        logarithm = math.log(items) - math.log(delta)
        scale = 8 * request.sensitivity * math.sqrt(request.k * logarithm) / epsilon
    reason = "it needs " + " and ".join(needs) if needs else ""
    formula = "8s √(k log(m/δ))/ε"
    claim = "topk.approx.with-values" if request.with_values else "topk.approx"
    return Guarantee("Theorem 2.2", "paper", claim, formula, scale, reason, delta, 0.2)
