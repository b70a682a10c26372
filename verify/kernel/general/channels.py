"""What a variable can tell, if its law is stated given some others: a channel's output.

A stated law holds given the variables that it names and its own parameters. Those together are its
`inputs`. The parameters of an arbitrary law are its indices.
"""

from __future__ import annotations

from typing import Any, cast

from verify.kernel import reading, trust
from verify.kernel.general.canonical import canonical
from verify.kernel.general.definedness import validity
from verify.kernel.general.outcomes import branches, of_kind, parameters
from verify.kernel.general.sorting import require_sort, require_well_formed
from verify.kernel.general.states import Branch, State
from verify.kernel.reading import need
from verify.terms import chance, shapes, tree
from verify.terms.tree import Defined, Determined, Distributed, Expr, Formula, Joint, Relation


def inputs(stated: Distributed) -> Joint:
    return Joint((stated.given, *parameters(stated.law)))


def restated(state: State, data: dict[str, Any]) -> list[Branch]:
    """A `known` law holds as well with its parameters in another form, and given less."""
    wanted, known = (
        of_kind(one, Distributed) for one in (state.goal, state.fact(data.get("known")))
    )
    return branches(state, data, restating(known, wanted))


def restating(known: Distributed, wanted: Distributed) -> list[Formula]:
    need(canonical(known.variable) == canonical(wanted.variable), "it is another variable")
    need(normal_law(known.law) == normal_law(wanted.law), "it is another law")
    return [*validity(known.law), Determined(wanted.given, inputs(known))]


def normal_law(law: tree.Node) -> tree.Node:
    if isinstance(law, tree.Categorical):  # The normal form of a slice keeps only what it tells.
        return law
    return canonical(law) if isinstance(law, tree.Expr) else tree.map_children(law, normal_law)


def radius(state: State, data: dict[str, Any]) -> State:
    """The information radius: what the variable of a `known` law tells `about` X, `given` Z, is at
    most the mean divergence of its law from any `reference` that Z determines.

    Cover and Thomas, Elements of Information Theory (2006), Lemma 10.8.1, at each value of Z.
    """
    stated = of_kind(state.fact(data.get("known")), Distributed)
    about, given = (reading.term(data.get(key)) for key in ("about", "given"))
    require_well_formed(Joint((about, given)), state.integers)
    require_sort(bound := state.term(data.get("bound")), tree.Sort.REAL, state.integers)
    reference = cast(tree.AnyLaw, reading.law(data.get("reference")))
    require_well_formed(Distributed(stated.variable, reference, given), state.integers)
    trust.note("information radius")
    return state.knowing(data.get("as"), by_radius(stated, about, given, reference, bound))


def by_radius(
    stated: Distributed, about: Expr, given: Expr, reference: tree.AnyLaw, bound: Expr
) -> Formula:
    need(not isinstance(stated.law, tree.Categorical), "a categorical law has no divergence")
    gap = tree.Divergence("KL", cast(tree.AnyLaw, stated.law), reference)
    premises = [
        *validity(gap),
        Determined(Joint((about, given)), inputs(stated)),
        *(Determined(one, given) for one in parameters(reference)),
        chance.surely(Defined(gap)),
        chance.surely(Relation("<=", gap, bound)),
        tree.Integrable(bound),
    ]
    told = tree.Information(about, stated.variable, given)
    claim = shapes.joined("and", [Defined(told), Relation("<=", told, tree.Expectation(bound))])
    return tree.Implication(shapes.joined("and", list(dict.fromkeys(premises))), claim)
