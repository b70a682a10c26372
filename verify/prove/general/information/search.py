"""The search about chance, with tactics for the goals that name a divergence or an information."""

from __future__ import annotations

from verify.kernel.general.leaves import is_open
from verify.prove.general.information import channels, divergences, entropies, named_laws, pointwise
from verify.prove.general.information.goals import IN_DENSITIES, is_quantity, is_settled, quantities
from verify.prove.general.information.means import by_variation
from verify.prove.general.linear import by_adding_up
from verify.prove.general.pages import LIGHT, Page, Proof
from verify.prove.general.probability.moves import AT_AN_OUTCOME, has_mean
from verify.prove.general.probability.search import ChanceSearch
from verify.terms import tree


class InformationSearch(ChanceSearch):
    def _by_logic(self, page: Page, level: int) -> Proof | None:
        goal = page.state.goal
        if (quantities(goal) or has_mean(goal)) and (proof := by_adding_up(page)):
            return proof
        if proof := named_laws.close(page, level):
            return proof
        if is_settled(page) or page.is_marked(AT_AN_OUTCOME) or page.is_marked(IN_DENSITIES):
            return super()._by_logic(page, level)
        match goal:
            case tree.Defined(tree.Information()):
                return entropies.finite(page, level)
            case tree.Defined(tree.Divergence() as term) if is_quantity(term):
                return pointwise.finite(page, term)
            case tree.Independent() | tree.Determined() if level > LIGHT:
                return super()._by_logic(page.copy(), level) or entropies.by_vanishing(page)
            case tree.Implication() | tree.Connective("and"):
                pass
            case _ if is_open(goal):
                named = quantities(goal) or quantities(*page.state.known.values())
                kinds = set(map(type, named if level > LIGHT else quantities(goal)))
                if level > LIGHT and (proof := channels.close(page.copy(), level)):
                    return proof
                if tree.Divergence in kinds and (proof := divergences.close(page.copy(), level)):
                    return proof
                if tree.Information in kinds and (proof := entropies.close(page.copy(), level)):
                    return proof
                if tree.Information in kinds and (proof := by_variation(page.copy(), level)):
                    return proof
        return super()._by_logic(page, level)
