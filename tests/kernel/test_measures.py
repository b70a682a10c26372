"""Change of measure and conditioning on an independent variable, on random finite spaces."""

import random
from fractions import Fraction

import mpmath
import pytest

from verify.kernel.general import measures
from verify.kernel.general.states import State
from verify.kernel.reading import CertificateError
from verify.language.parser import parse_beside, parse_statement
from verify.language.printing import to_text
from verify.prove.general.writing import text
from verify.terms import shapes, tree

from .finite_spaces import HERE, OUTCOMES, Space

INTEGERS = frozenset("mnij")
CONTEXT = parse_statement("E[H] > 0", "m, n, i, j integer; X, Y, R, G, H random; f function")
OF_A_FAMILY = [
    "ind(u[i] <= a[i] for i in 1..2)", "u[1]*u[2] + H", "max(u[i]*H for i in 1..2)^2",
    "sum(ind(u[i] > u[j]), i, 1, 2)", "ind(u[1] > X[2])", "u[1]*u[3]", "prod(u[i] + 1, i, 1, 2)",
]  # fmt: skip
OF_A_NUMBER = [
    "ind(u == H) - 1/4", "1/2 - ind(u == H)", "(u - H)^2 - 1/4", "u*H", "-u*X[1]*X[2]",
    "sum(if(i == j, 0, (u - X[i])^2), i, 1, 2) - 1/4",
]  # fmt: skip


def read(written):
    return parse_beside(CONTEXT, written)


class Reals(Space):
    """A real `for all` runs over a grid that holds each value of each variable."""

    def truth(self, node, bound):
        if isinstance(node, tree.Quantifier) and node.sort is tree.Sort.REAL:
            columns = [one for one in self.table.values() if isinstance(one, dict)]
            points = {value for one in columns for value in one.values()} | {-99, 99}
            return all(self.truth(node.body, {**bound, node.variable: t}) for t in sorted(points))
        return super().truth(node, bound)

    def put(self, name, index, values):
        self.table[(name, *index, tree.Sort.REAL)] = {w: Fraction(values(w)) for w in OUTCOMES}


def with_two_families(seed):
    """Each member reads one coin, and R[i] is the ratio of the laws of Y[i] and X[i]."""
    space, rng = Reals(seed, INTEGERS), random.Random(seed)
    for i in (1, 2, 3):
        for name in "XY":
            coin, side = rng.choice([i - 1] * 4 + [0, 2]), rng.randrange(2)
            space.put(name, [i], lambda w, coin=coin, side=side: w[coin] == side)
        old, new = (space.table[name, i, tree.Sort.REAL] for name in "XY")
        was, now = space.law(old), space.law(new)
        ratios = {one: now.get(one, 0) / was[one] for one in was}
        space.put("R", [i], lambda w, old=old, ratios=ratios: ratios.get((old[w],), 0))
    space.put("H", [], lambda w, coin=rng.choice([2, 2, 0]): 1 + w[coin])  # noqa: B008
    space.put("G", [], lambda w, coin=rng.choice([2, 1, 0]): 1 + w[coin])  # noqa: B008
    return space


def triples():
    return tree.Slice(tree.Joint(tuple(map(read, ("X[i]", "Y[i]", "R[i]")))), "i", *map(read, "12"))


def tally(formulas):
    """How often the premises hold, and the kinds of premise whose failure alone lost the claim."""
    applied, needed = 0, set()
    for seed in range(60):
        space = with_two_families(seed)
        for formula in formulas:
            failed = [one for one in shapes.conjuncts(formula.premise) if not space.holds(one)]
            holds = space.holds(formula.conclusion)
            assert holds or failed, (seed, to_text(formula))
            applied += not failed
            needed |= {to_text(failed[0])} if len(failed) == 1 and not holds else set()
    return applied, needed


def test_a_change_of_measure_holds_and_needs_its_premises():
    applied, needed = tally(
        [measures.change_of_measure("u", read(f), triples()) for f in OF_A_FAMILY]
    )
    assert applied > 20
    assert {"X[i] independent for i in 1..2", "Y[i] independent for i in 1..2", "3 <= 2"} <= needed
    assert any("joint(H)" in one for one in needed)
    assert any("P(Y[i] <= t)" in one for one in needed)


def test_an_independent_variable_may_be_held_and_a_dependent_one_may_not():
    applied, needed = tally([measures.freezing("u", read(f), read("G")) for f in OF_A_NUMBER])
    assert applied > 20
    assert any("independent" in one for one in needed)


def test_equal_inputs_give_equal_values():
    term, compared = read("sum(if(i == j, u, ind(X[i] > u)*H), i, 1, 3)"), 0
    seen = tree.Joint(tuple(measures.inputs(term, "u")))
    for seed in range(30):
        space, bound = with_two_families(seed), {"u": Fraction(1, 2), "j": 1 + seed % 3}
        labels, values = space.labels(seen, bound), space.column(term, bound)
        assert len({(labels[w], values[w]) for w in OUTCOMES}) == len(set(labels.values()))
        compared += len(set(labels.values())) < len(OUTCOMES)
    assert compared > 10
    assert space.value(seen, {**bound, HERE: OUTCOMES[-1]})[0][bound["j"] - 1] == 0


def stated(law):
    [*_, found] = parse_statement("E[X] > 0", f"H random; X ~ {law}").assumptions
    return found


@pytest.mark.parametrize(
    ("law", "cdf"),
    [
        ("Laplace(1, 2)", lambda t: (1 - mpmath.sign(t - 1) * mpmath.expm1(-abs(t - 1) / 2)) / 2),
        ("Normal(1, 2)", lambda t: mpmath.ncdf(t, 1, 2)),
        ("Cauchy(1, 2)", lambda t: 1 / 2 + mpmath.atan((t - 1) / 2) / mpmath.pi),
    ],
)  # fmt: skip
def test_the_ratio_of_a_shift_gives_the_shifted_law(law, cdf):
    said = measures.translation(stated(law), read("3/2"), INTEGERS)
    ratio = to_text(said.conclusion.parts[1].term).replace("^", "**")
    weighed = eval(f"lambda X: {ratio}", vars(mpmath).copy())
    mass = mpmath.quad(lambda x: weighed(x) * mpmath.diff(cdf, x), [-mpmath.inf, -20, 1, 2.5, 3])
    assert float(mass) == pytest.approx(float(cdf(3 - 1.5)), abs=1e-6)


@pytest.mark.parametrize(
    ("law", "step"),
    [("Exponential(1)", "1"), ("Uniform(0, 1)", "c"), ("Laplace(H, 1)", "1"), ("Normal(0, 1)", "H"),
     ("DiscreteLaplace(1)", "1/2"), ("Mixture(1/2, Normal(0, 1), Bernoulli(1/2))", "1")],
)  # fmt: skip
def test_only_a_fixed_law_on_the_whole_line_is_shifted(law, step):
    with pytest.raises(CertificateError):
        measures.translation(stated(law), read(step), INTEGERS)


@pytest.mark.parametrize(
    ("rule", "name", "function"),
    [
        (measures.frozen, "u", "X[floor(u)]"),
        (measures.frozen, "u", "E[u*H]"),
        (measures.frozen, "u", "sum(X[i], i, 1, floor(u))"),
        (measures.frozen, "u", "sum(u*X[i], i, 1, floor(H))"),
        (measures.frozen, "u", "H*ind(f(u + v) > 0 for some v)"),
        (measures.frozen, "u", "H*integral(u*v, v, 0, 1)"),
        (measures.frozen, "u", "u[1]*H"),
        (measures.frozen, "G", "G*H"),
        (measures.frozen, "c", "c*H"),
        (measures.reweighed, "u", "u*H"),
        (measures.reweighed, "u", "u[1, 2]"),
        (measures.reweighed, "u", "u[floor(H)]"),
        (measures.reweighed, "u", "u[floor(u[1])]"),
        (measures.reweighed, "R", "R[1]"),
    ],
)
def test_a_forged_function_is_refused(rule, name, function):
    state = State({}, INTEGERS, read("c > 0"))
    data = {"function": [name, text(read(function))], "at": text(read("G")), "as": "k"}
    with pytest.raises(CertificateError):
        rule(state, data | {"of": text(triples())})
