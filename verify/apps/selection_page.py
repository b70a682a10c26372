"""The top-k analysis in words and tables."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, Context

from verify.apps.page import Answer, Block, Grid, Heading, Plots
from verify.apps.selection import SelectionAnalysis, Utility, least_noise
from verify.apps.selection_figures import figures_against_epsilon

_LISTED = 20
_PAPER = "“Oneshot Differentially Private Top-k Selection” (Qiao, Su and Zhang, ICML 2021)"
_SOURCES = {
    "paper": "is the paper's",
    "mended": "is not in the paper, and adds ks/ε for the values",
    "sharpened": "is not in the paper, and meets the mechanism's worst case",
}


def selection_page(analysis: SelectionAnalysis) -> list[Block]:
    request = analysis.request
    delta = f", δ = {request.delta:g}" if request.delta else ""
    proviso = f", if one person moves each count by at most {request.sensitivity:g}"
    proviso += ", all the same way" * request.monotone
    return [
        Answer(answer(analysis, "count", proviso)),
        f"Releasing the {request.k:,} {'smallest' if request.smallest else 'largest'} of "
        f"{analysis.items:,} counts, {'with noisy values' if request.with_values else 'as a set'}, "
        f"at ε = {request.epsilon:g}{delta}. One person can move every count by "
        f"s = {request.sensitivity:g}, {'all the same way' if request.monotone else 'up or down'}.",
        *analysis.notes,
        *guarantee_blocks(analysis, "count"),
        Heading("The true set" + (f", first {_LISTED}" if request.k > _LISTED else "")),
        Grid(
            ["Label", "Count"],
            [[item.label, f"{item.count:,.15g}"] for item in analysis.top[:_LISTED]],
            "<>",
        ),
        Heading("Privacy"),
        analysis.notice,
    ]


def answer(analysis: SelectionAnalysis, noun: str, proviso: str = "") -> list[str]:
    """Which noise to add to each `noun`, and the accuracy to expect."""
    request, k = analysis.request, analysis.request.k
    offers = {one.guarantee: one.utility for one in analysis.guarantees if one.utility}
    best = least_noise(offers)
    utility = offers[best]
    budget = f"({request.epsilon:g}, {best.delta:g})" if best.delta else f"ε = {request.epsilon:g}"
    extreme = "smallest" if request.smallest else "largest"
    released = f"which {k:,} are {extreme}, in no order" if k > 1 else f"which is {extreme}"
    values = f", and each of those {noun}s with fresh noise of that scale" * request.with_values
    standing = "That is" if best.is_proved else "By checks at instances, and no proof, that is"
    accuracy = f"Expect a recall of {_share(utility.recall)} of the true top {k:,}"
    if utility.recall < min(1.25 * k / analysis.items, (1 + k / analysis.items) / 2):
        accuracy += f", where a random choice would give {_share(k / analysis.items)}"
    lines = [
        f"Add Laplace noise of scale λ = {_rounded_up(utility.scale)} to each {noun}, and release "
        f"only {released}{values}. {standing} differentially private with "
        f"{'(ε, δ) = ' * bool(best.delta)}{budget} ({best.name}){proviso}.",
        f"{accuracy}. The chance that the whole set is right is {_chance(utility.log_exact)}.",
    ]
    if not best.is_proved:
        other = least_noise(one for one in offers if one.is_proved)
        lines.append(
            f"For a proved guarantee, {other.name} gives λ = {_rounded_up(offers[other].scale)},"
            f" with a recall of {_share(offers[other].recall)}."
        )
    return lines


def guarantee_blocks(analysis: SelectionAnalysis, noun: str) -> list[Block]:
    return [
        Heading("What each guarantee demands, and what it gives"),
        _guarantee_grid(analysis),
        *_explanations(analysis, noun),
        Plots(figures_against_epsilon(analysis)),
        Heading("Where the scales come from"),
        f"The theorems are those of {_PAPER}. There are m = {analysis.items:,} {noun}s.",
        *(
            f"{one.name}: λ = {one.formula} {_SOURCES[one.source]}. It is "
            f"{'proved' if one.is_proved else 'checked at instances, not proved'} "
            f"(verify show {one.claim})."
            for one in (offer.guarantee for offer in analysis.guarantees if offer.utility)
        ),
    ]


def _share(share: float) -> str:
    return "over 99.9%" if share > 0.999 else f"{share:.1%}"


def _guarantee_grid(analysis: SelectionAnalysis) -> Grid:
    header = ["Guarantee", "Laplace scale λ", "Paper's bound", "Exact chance", "Simulated recall"]
    rows = [
        [
            offer.guarantee.name,
            _rounded_up(utility.scale),
            _chance(math.log(utility.bound)) if utility.bound else "0",
            _chance(utility.log_exact),
            f"{utility.recall:.4f} ± {utility.recall_standard_error:.4f}",
        ]
        for offer in analysis.guarantees
        if (utility := offer.utility)
    ]
    return Grid(header, rows, "<>>>>", stacks=True)


def _explanations(analysis: SelectionAnalysis, noun: str) -> Iterator[str]:
    utilities: list[Utility] = [offer.utility for offer in analysis.guarantees if offer.utility]
    for offer in analysis.guarantees:
        if offer.utility is None:
            yield f"{offer.guarantee.name} does not apply: {offer.guarantee.reason}."
    yield (
        "The bound (Theorem 2.3) and the exact chance are those of recovering the whole true set. "
        f"Recall is the share recovered, over {utilities[0].runs:,} runs, ± its standard error."
    )
    if analysis.tied:
        yield (
            f"{analysis.tied:,} {noun}s tie across place {analysis.request.k:,}, so the true set "
            "is not unique. Any of them counts as right."
        )
    if not any(utility.bound for utility in utilities):
        yield (
            f"The bound is 0 because it uses the least gap between any two {noun}s, here "
            f"{analysis.least_gap:,.6g}. The gap at the edge of the true set is "
            f"{analysis.boundary_gap:,.6g}."
        )
    if analysis.request.with_values:
        yield "Each released value must get fresh noise, and is then off by λ on average."


def _rounded_up(scale: float) -> str:
    """A scale that is copied from the table must not be too small."""
    shown = Context(prec=6, rounding=ROUND_CEILING).create_decimal(f"{scale:.14g}")
    return f"{float(shown):,.12g}"


def _chance(logarithm: float) -> str:
    """A probability that is never shown as 0 or 1."""
    if logarithm > math.log(0.9999):
        return "> 0.9999"
    if logarithm > math.log(0.001):
        return f"{math.exp(logarithm):.4f}"
    if logarithm < -1e9:
        return "< 1e-1000"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    mantissa, carry = f"{10**fraction:.1e}".split("e")
    return f"{mantissa}e{int(exponent) + int(carry)}"
