"""The noise that a private ranking needs, and how much of the true top k it keeps."""

from __future__ import annotations

from dataclasses import dataclass, replace

from verify.apps.guarantees import Request, require_choice
from verify.apps.reading.counts import Counts
from verify.apps.selection import analyse_selection
from verify.apps.standings import Failure, RankingAnalysis
from verify.errors import InputError

# τ₁ is computed in floats, and a ρ that equals it must pass.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class RankingRequest:
    """`rho` is the public bound on τ₁. Without it, the data's own τ₁ shows the best case."""

    release: Request
    rho: float | None

    def __post_init__(self) -> None:
        if self.rho is not None and not 0 <= self.rho < 1:
            raise InputError(f"--rho is {self.rho:g}. Give a bound on τ₁ from 0 to below 1.")


def ranking_request(
    k: int | None, epsilon: float | None, delta: float | None, rho: float | None
) -> RankingRequest | None:
    if k is not None and epsilon is not None:
        return RankingRequest(Request(k, epsilon, delta or 0.0), rho)
    if any(option is not None for option in (k, epsilon, delta, rho)):
        missing = [name for name, value in (("-k", k), ("--epsilon", epsilon)) if value is None]
        raise InputError(
            f"A private ranking needs {' and '.join(missing)} too, as in -k 3 --epsilon 1."
        )
    return None


def with_private(analysis: RankingAnalysis, request: RankingRequest, seed: int) -> RankingAnalysis:
    """The one-shot mechanism on the scores, with the sensitivity 2/(dL(1 - ρ))."""
    require_choice(request.release.k, analysis.items)
    analysis = replace(analysis, rho=request.rho)
    if analysis.sensitivity_least_l is None:
        return analysis
    rho = analysis.tau1 if request.rho is None else request.rho
    if rho < analysis.tau1 - _ROUNDING:
        failure = Failure(
            "tau1 <= rho",
            f"τ₁ = {analysis.tau1:.12g} is above ρ = {rho:.12g}, so the theorem says nothing of "
            "this data. ρ must bound τ₁ for every data set that can occur.",
        )
        return replace(analysis, failed_assumptions=[*analysis.failed_assumptions, failure])
    sensitivity = analysis.sensitivity_least_l
    if request.rho is not None:
        sensitivity = 2 / (analysis.d * analysis.least_l * (1 - rho))
    # Items of one rank tie, though their scores may differ by rounding.
    by_rank = {one.rank: one.score for one in analysis.ranking}
    scores = Counts(
        [one.label for one in analysis.ranking], [by_rank[one.rank] for one in analysis.ranking], []
    )
    release = replace(request.release, sensitivity=sensitivity)
    return replace(analysis, private=analyse_selection(scores, release, seed))
