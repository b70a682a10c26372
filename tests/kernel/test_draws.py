"""The densities of copies, and the variational bound on information, on random finite spaces."""

import math
from fractions import Fraction

import pytest

from verify.kernel.general import densities, information
from verify.kernel.reading import CertificateError
from verify.prove.general.writing import text
from verify.terms import tree

from .finite_spaces import HERE, OUTCOMES
from .test_information import DIVERGENCES, EMPTY, INTEGERS, Laws, Rounded, read, unknown

NAMES = {"A": unknown("p"), "B": unknown("q")}
WRITTEN = {name: text(law) for name, law in NAMES.items()}


class Draws(Laws):
    """Laws on two points. Each of an outcome's three coins is a draw from their average."""

    def __init__(self, seed):
        super().__init__(seed, NAMES)
        heads = {name: Fraction(self.rng.choice([0, 1, 2, 3, 4]), 4) for name in "pq"}
        self.masses = {name: [1 - one, one] for name, one in heads.items()}
        self.average = [sum(pair) / 2 for pair in zip(*self.masses.values(), strict=True)]
        self.chance = {w: math.prod(self.average[side] for side in w) for w in OUTCOMES}
        self.likely = [one for one in OUTCOMES if self.chance[one]]

    def value(self, node, bound):
        if not isinstance(node, tree.Random):
            return super().value(node, bound)
        side = bound[HERE][int(self.value(node.indices[0], bound)) - 1]
        chance = self.average[side]
        return self.weights(NAMES[node.name], bound)[side] / chance if chance else -1

    def truth(self, node, bound):
        if isinstance(node, tree.Quantifier) and node.sort is tree.Sort.REAL:
            return all(self.truth(node.body, {**bound, node.variable: c}) for c in range(-1, 4))
        return super().truth(node, bound)


@pytest.mark.parametrize("written", DIVERGENCES)
def test_what_the_densities_of_copies_say_holds(written):
    for seed in range(12):
        count = seed % 4
        pairs = ("p", "q"), (f"Copies(p, {count})", f"Copies(q, {count})")
        terms = [text(read(written.format(*pair))) for pair in pairs]
        data = {"names": WRITTEN, "of": terms, "count": str(count), "as": "k"}
        assert all(map(Draws(seed).holds, densities.densities(EMPTY, data).known.values()))


@pytest.mark.parametrize(
    ("term", "count"),
    [
        ("TV(Copies(p, m), Copies(q, m))", "n"),
        ("TV(Copies(p, n), Copies(q, m))", "n"),
        ("TV(Copies(p, n), Copies(r, n))", "n"),
        ("TV(p, q)", "N"),
        ("TV(p, q)", "n/2"),
    ],
)
def test_copies_that_are_not_the_draws_are_refused(term, count):
    data = {"names": WRITTEN, "of": [text(read(term))], "count": text(read(count)), "as": "k"}
    with pytest.raises(CertificateError):
        densities.densities(EMPTY, data)


def variational(body, of=("X", "Y"), names="ab"):
    data = {"of": [text(read(one)) for one in of], "function": [*names, text(body)], "as": "k"}
    return information.variational(EMPTY, data).known["k"]


def test_the_variational_bound_holds_and_needs_its_premise():
    is_near = is_needed = False
    for seed in range(60):
        space = Rounded(seed, INTEGERS)
        shift = Fraction(space.rng.randrange(8), 4)
        bound = variational(read(f"2*ind(a == b) - 1 - {shift}"))
        every = bound.premise.parts[-1]
        values = {*space.column(read("X"), {}).values(), Fraction(1, 97)}
        is_met = all(
            space.truth(every.body, {HERE: OUTCOMES[0], every.variable: u}) for u in values
        )
        holds = space.holds(bound.conclusion)
        assert holds or not is_met
        is_near |= is_met and space.holds(tree.Relation(">", bound.conclusion.left, tree.ZERO))
        is_needed |= not holds
    assert is_near
    assert is_needed


@pytest.mark.parametrize(
    ("body", "more"),
    [
        ("ind(Y == b)", {}),  # Almost surely 0 at each b, if Y has no atoms.
        ("P(X > b)", {}),
        ("ind(a + v^2 == b for some v)", {}),  # A projection need not be measurable.
        ("a*b", {"names": "aa"}),
        ("f[m]", {"names": "mb"}),
    ],
)
def test_the_variational_bound_takes_only_a_function_of_two_numbers(body, more):
    with pytest.raises(CertificateError):
        variational(read(body), **more)
