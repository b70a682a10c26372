"""Ranking from pairwise comparisons by the stationary law of a random walk.

The walk moves from an item towards the items that beat it. See docs/models-ranking.md.
"""

from verify.models.ranking import exact
from verify.models.ranking.chain import (
    closed_classes,
    ergodicity_coefficient,
    transition_matrix,
)
from verify.models.ranking.change import Change, largest_change, splitting_changes
from verify.models.ranking.data import Comparisons, bradley_terry
from verify.models.ranking.graphs import complete_graph, cycle_graph, random_graph
from verify.models.ranking.stationary import stationary_law

__all__ = [
    "Change",
    "Comparisons",
    "bradley_terry",
    "closed_classes",
    "complete_graph",
    "cycle_graph",
    "ergodicity_coefficient",
    "exact",
    "largest_change",
    "random_graph",
    "splitting_changes",
    "stationary_law",
    "transition_matrix",
]
