"""Recovery and recall against ε."""

from __future__ import annotations

import math

import numpy as np

from verify.apps.guarantees import Guarantee
from verify.apps.selection import SelectionAnalysis, Utility, recovery_bound
from verify.claims.evidence import Figure, Series

_BOUND_POINTS = 200


def figures_against_epsilon(analysis: SelectionAnalysis) -> list[Figure]:
    epsilon, curves = analysis.request.epsilon, _curves(analysis)
    chances, recalls, bounds = [], [], []
    for own, alike in curves.items():
        name = " = ".join(one.name for one in alike)
        limit = min(one.largest_epsilon or math.inf for one in alike) * (1 + 1e-9)
        # A guarantee's scale is inversely proportional to ε.
        product = epsilon * own.scale
        points = [point for point in analysis.curve if product / point.scale <= limit]
        x = [product / point.scale for point in points]
        chances.append(Series(name, x, [point.exact for point in points]))
        recalls.append(Series(name, x, [point.recall for point in points]))
        scales = np.geomspace(points[0].scale, points[-1].scale, _BOUND_POINTS).tolist()
        floor = [recovery_bound(analysis.items, analysis.least_gap, scale) for scale in scales]
        if any(floor):
            x = [product / scale for scale in scales]
            bounds.append(Series(f"Bound for {name}", x, floor, "dashed"))
    label, at = f"Your ε = {epsilon:g}", [epsilon] * len(curves)
    chances.append(Series(label, at, [own.exact for own in curves], "points"))
    recalls.append(Series(label, at, [own.recall for own in curves], "points"))
    caption = (
        "The chance is at least Theorem 2.3's bound."
        if bounds
        else "Theorem 2.3's bound is 0 throughout."
    )
    return [
        Figure("Chance of the true set", "ε", "chance", chances + bounds, caption, log_x=True),
        Figure("Simulated recall", "ε", "share of the true set", recalls, log_x=True),
    ]


def _curves(analysis: SelectionAnalysis) -> dict[Utility, list[Guarantee]]:
    """Guarantees that demand the same scale share one curve."""
    curves: dict[Utility, list[Guarantee]] = {}
    for offer in analysis.guarantees:
        if offer.utility:
            curves.setdefault(offer.utility, []).append(offer.guarantee)
    return curves
