"""The ranking analysis in words and tables."""

from __future__ import annotations

from collections.abc import Iterator

from verify.apps.page import Answer, Block, Grid, Heading
from verify.apps.reading.rows import quoted
from verify.apps.selection_page import answer, guarantee_blocks
from verify.apps.standings import RankingAnalysis

_THEOREM = [
    "Theorem 3.5's private ranking, as reconstructed, is the mechanism on the scores at Theorem "
    "2.2's scale (verify show topk.ranking.private)."
]


def ranking_page(analysis: RankingAnalysis, listed: int, is_asked: bool) -> list[Block]:
    """`is_asked` says whether a private ranking was."""
    least, most = analysis.least_l, analysis.most_l
    failures = [failure.message for failure in analysis.failed_assumptions]
    return [
        Answer(_answer(analysis, is_asked)),
        f"Items: {analysis.items:,}. Comparisons: {analysis.comparisons:,}. Edges: "
        f"{analysis.edges:,}, each with L = {least:,}{f' to {most:,}' if most > least else ''}. "
        f"Largest degree: d = {analysis.d:,}.",
        *analysis.notes,
        Heading("Ranking" + (f", first {listed:,}" if analysis.items > listed else "")),
        _ranking_grid(analysis, listed),
        *(guarantee_blocks(analysis.private, "score") if analysis.private else []),
        *_THEOREM * bool(analysis.private),
        Heading("How far one changed comparison moves the scores"),
        Grid(["Quantity", "Value"], list(_figures(analysis)), "<>"),
        *_explanations(analysis),
        *([Heading("Theorem 3.5 does not apply")] if failures else []),
        *failures,
        Heading("Privacy"),
        analysis.notice,
    ]


def _answer(analysis: RankingAnalysis, is_asked: bool) -> list[str]:
    if analysis.private:
        s = f"{analysis.private.request.sensitivity:.6g}"
        rho = analysis.tau1 if analysis.rho is None else analysis.rho
        proviso = f", if ρ = {rho:.12g} is a public bound on the ergodicity coefficient τ₁"
        basis = f"One comparison on this graph moves a score by at most s = 2/(dL(1 - ρ)) = {s}."
        if analysis.rho is None:
            basis += (
                " Without --rho, ρ is this data's own τ₁, which is the best case and is not public."
                " A private release needs a ρ that is fixed in advance."
            )
        least = " L is the least of any edge, which is not in the paper."
        basis += least * (analysis.sensitivity is None)
        return [*answer(analysis.private, "score", proviso), basis]
    if analysis.sensitivity_least_l is None or is_asked:
        return [
            "No scale of Laplace noise is guaranteed to make this ranking private. "
            + analysis.failed_assumptions[-1].message
        ]
    return [
        "To release the top k privately, add Laplace noise of scale λ = 2ks/ε to each score, with "
        f"s at least {analysis.sensitivity_least_l:.6g} on this data. Pass -k, --epsilon and --rho "
        "for the scale to use and the recall to expect."
    ]


def _ranking_grid(analysis: RankingAnalysis, listed: int) -> Grid:
    header = ["Group", "Rank", "Item", "Score", "Won", "Lost"]
    rows = [
        [
            str(one.group),
            str(one.rank),
            one.label,
            f"{one.score:.4g}",
            f"{one.wins:,}",
            f"{one.losses:,}",
        ]
        for one in analysis.ranking[:listed]
    ]
    first = 0 if analysis.ranking[-1].group > 1 else 1
    return Grid(header[first:], [row[first:] for row in rows], ">><>>>"[first:])


def _figures(analysis: RankingAnalysis) -> Iterator[list[str]]:
    def shown(value: float | None) -> str:
        return "none" if value is None else f"{value:.6g}"

    # Rounding must not turn a τ₁ just below 1 into the 1 that voids the theorem.
    yield ["Ergodicity coefficient τ₁", f"{analysis.tau1:.{12 if analysis.tau1 > 0.9999 else 6}g}"]
    yield ["The paper's sensitivity, 2/(dL(1 - τ₁))", shown(analysis.sensitivity)]
    if analysis.sensitivity is None and analysis.sensitivity_least_l:
        yield ["The same with the least L (not in the paper)", shown(analysis.sensitivity_least_l)]
    for name, move in (
        ("True largest change of one score", analysis.largest_change),
        ("True largest change of all scores, in ℓ₁", analysis.largest_change_l1),
    ):
        yield [name, shown(move.size if move else None)]


def _explanations(analysis: RankingAnalysis) -> Iterator[str]:
    if move := analysis.largest_change:
        yield (
            f"A score moves most if a win of {quoted(move.winner)} over {quoted(move.loser)} is "
            "reversed. That is true of this data only, so it is not a safe sensitivity."
        )
        if bound := analysis.sensitivity_least_l:
            yield (
                f"The sensitivity is {bound / move.size:,.1f} times that change. Half of it would "
                "do for one score, which the paper does not say (verify show topk.ranking.half)."
            )
