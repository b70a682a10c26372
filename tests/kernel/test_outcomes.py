import random
from dataclasses import replace

import numpy as np
import pytest

from verify.kernel.general import canonical, leaves, lemmas, outcomes
from verify.kernel.general.definedness import assumed_finite
from verify.kernel.general.states import State, opening
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import FORMAT, check_assertion
from verify.language import shelf
from verify.language.parser import parse_beside, parse_statement
from verify.language.printing import to_text
from verify.library import FACTS
from verify.prove.general.writing import text
from verify.terms import chance, tree

from .finite_spaces import HERE, OUTCOMES, Space

GIVEN = "m, n integer; X, Y, Z, D, N random; N integer; g random; g, x vector"
CONTEXT = parse_statement("E[X] > 0", GIVEN)
INTEGERS = frozenset("mn")


def read(written):
    return parse_beside(CONTEXT, written)


def bare(written):
    return chance.opened(read(written))


def is_of_variables(fact):
    parts = [part for one in (fact.formula, *fact.hypotheses) for part in tree.walk(one)]
    is_of_laws = any(isinstance(part, tree.Divergence | tree.Information) for part in parts)
    return chance.has_chance(*parts) and not is_of_laws


def written_term(rng, depth, index=""):
    leaves = ["X", "Y", "c", "2", "D[N]", "dot(g, x)", "norm(g)^2", f"D[{index or 'm'}]"]
    if not depth:
        return rng.choice(leaves + [f"a[{index}]"] * bool(index))
    a, b = (written_term(rng, depth - 1, index) for _ in "ab")
    each = written_term(rng, depth - 1, "i")
    given = rng.choice(
        ["Y", "Y, Z", "Z, Y, Y", "D[m..n]", "D[1..2]", "X + Y", f"D[1..{index or 0}]"]
    )
    return rng.choice([
        f"({a} + {b})", f"{a}*{b}", f"{a}*{b}", f"ind({a} > {b})", f"E[X + {a}]", f"E[{a}*Y]",
        f"E[{a}*X given {given}]", f"Var[{a} + Z]",
        f"sum({each}, i, m, n)", f"sum({each}, i, 1, N)",
        f"E[sum(D[i]*{each}, i, m, n) given {given}]", f"dot(E[{a}*g], x)", f"{a}/(1 + {b})",
    ])  # fmt: skip


@pytest.mark.parametrize("of_numbers", [False, True])
@pytest.mark.parametrize("name", [name for name in FACTS if is_of_variables(lemmas.fact(name))])
def test_an_axiom_holds_on_finite_spaces(name, of_numbers):
    fact = lemmas.fact(name)
    whole, applied = lemmas.as_formula(fact, of_numbers), 0
    if of_numbers and whole == lemmas.as_formula(fact, False):
        return
    for seed in range(300):
        space = Space(seed, fact.integers)
        if space.holds(whole.premise):
            assert space.holds(whole.conclusion)
            if (applied := applied + 1) == 15:
                break
    assert applied >= 5


@pytest.mark.parametrize(
    "false",
    ["E[X*Y] == E[X]*E[Y]", "E[Z*X given Y] == Z*E[X given Y]", "X, Y independent",
     "X determined by Y", "X, Y identical", "E[E[X given Y] given Z] == E[X given Z]"],
)  # fmt: skip
def test_the_spaces_tell_an_axiom_from_one_that_lacks_its_hypothesis(false):
    assert not all(Space(seed).holds(read(false)) for seed in range(40))


def test_the_normal_form_keeps_the_value_at_every_outcome():
    for seed in range(120):
        rng = random.Random(seed)
        term, space = read(written_term(rng, 2)), Space(seed, INTEGERS)
        normal = canonical.canonical(term)
        for outcome in rng.sample(OUTCOMES, 2):
            gap = space.value(term, {HERE: outcome}) - space.value(normal, {HERE: outcome})
            assert not np.any(gap), to_text(term)


def test_a_goal_of_determination_that_fails_leaves_one_that_fails():
    failing = 0
    for seed in range(200):
        rng = random.Random(seed)
        given = rng.choice(["Y", "joint(X, Y)", "D[m..n]", "joint(N, D[1..2], X)"])
        goal = read(f"X*0 + {written_term(rng, 1)} determined by {given}")
        goal, space = replace(goal, term=goal.term.right), Space(seed, INTEGERS)
        if space.holds(goal):
            continue
        index = text(read(rng.choice(["m", "n", "1"])))
        for data in ({}, {"through": text(read("Z"))}, {"within": [index]}, {"within": [0]}):
            try:
                goals = outcomes.determining(State({}, INTEGERS, goal), data)
            except CertificateError:
                continue
            if not any(tree.INFINITY in tree.walk(one) for one in goals):
                failing += 1
                assert not all(map(space.holds, goals)), to_text(goal)
    assert failing > 40


def test_groups_of_independent_variables_may_not_overlap():
    known = {"h": read("X, Y, Z independent")}
    state = State(known, INTEGERS, read("X + Y, Y*Z independent"))
    with pytest.raises(CertificateError, match="overlap"):
        outcomes.grouped(state, {"known": "h", "groups": [[0, 1], [1, 2]], "parts": [None] * 2})
    branches = outcomes.grouped(state, {"known": "h", "groups": [[0, 1], [2]], "parts": [None] * 2})
    assert to_text(branches[1].state.goal) == "Y*Z determined by joint(Z)"


def test_what_is_known_of_one_outcome_is_forgotten_at_the_next():
    known = {"case": bare("X >= 0"), "sure": read("Y >= 0"), "plain": read("c > 0")}
    state = State(known, INTEGERS, read("X >= 0"))
    after = outcomes.surely(state, {"open": {"sure": "opened"}})
    assert {label: to_text(one) for label, one in after.known.items()} == {
        "sure": "Y >= 0 almost surely", "plain": "c > 0", "opened": "Y >= 0",
    }  # fmt: skip
    with pytest.raises(CertificateError):
        outcomes.surely(state, {"open": {"case": "opened"}})
    with pytest.raises(CertificateError):
        outcomes.surely(state.showing(bare("Y >= 0")), {"open": {"sure": "opened"}})


def test_null_sets_are_joined_only_if_there_are_countably_many():
    each = tree.Surely(bare("X != c"))
    every = tree.Quantifier("all", each, "c", tree.Sort.REAL, -tree.INFINITY, tree.INFINITY)
    assert chance.opened(every) == every
    assert chance.opened(replace(every, sort=tree.Sort.WHOLE)).body == each.body


def test_an_equation_at_one_outcome_changes_no_mean():
    state = State({"h": bare("X == 1")}, INTEGERS, bare("X > 0"))
    rewrites = leaves.read_rewrites(state, {"rewrite": [["h", text(read("X"))]]})
    assert to_text(leaves.rewritten(read("X + E[X]"), rewrites)) == "1 + E[X]"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("integrable combination", {"a": "Z"}),
        ("one law", {"f": tree.Template(("u",), read("u*Z"))}),
        ("nonnegative mean", {"X": tree.Joint((read("X"), read("Y")))}),
        ("independent blocks", {"c": "N", "a": "1", "b": "n"}),
    ],
)
def test_a_fact_takes_no_value_that_changes_its_meaning(name, values):
    values = {key: read(one) if isinstance(one, str) else one for key, one in values.items()}
    with pytest.raises(CertificateError):
        lemmas.instance(lemmas.fact(name), True, values, INTEGERS)


def test_a_mean_that_is_not_named_must_be_shown_to_exist():
    assertion = parse_statement("E[X] >= 0", "X random; X >= 0").assertion
    assert list(map(to_text, assumed_finite(assertion))) == ["X integrable"]
    formula = lemmas.instance(lemmas.fact("nonnegative mean"), True, {"X": read("X^2")}, INTEGERS)
    assert read("X^2 integrable") in formula.premise.parts
    assert outcomes.linear_parts(read("c*X*Y + ind(X > 0) + 1")) == [read("X*Y integrable")]


def test_the_parameters_of_a_law_are_shown_valid_and_not_assumed():
    state = opening(parse_statement("0 < 1", "X[i] ~ Bernoulli(q) for i in 1..3").assertion)
    assert "q <= 1" in to_text(state.goal)
    with pytest.raises(CertificateError):
        check_assertion(
            parse_statement("0 < 1", "X[i] ~ Bernoulli(q) for i in 1..3").assertion,
            {"format": FORMAT, "steps": [{"rule": "evident"}]},
        )


def test_a_law_with_a_random_parameter_gives_no_independence():
    def said(given):
        [*_, stated] = parse_statement("E[X] > 0", given).assumptions
        return to_text(outcomes.by_law(stated))

    assert "independent" in said("Y random; Y > 0; X ~ Exponential(2)")
    assert "independent" not in said("Y random; Y > 0; X ~ Exponential(Y)")


def test_a_shipped_lemma_is_checked_before_it_is_used(monkeypatch):
    forged = {"statement": "E[X] >= 0", "given": "X random", "steps": [{"rule": "evident"}]}
    circular = forged | {
        "steps": [
            {"rule": "use", "library": "circular", "with": [None], "as": "k"},
            {"rule": "evident"},
        ]
    }
    monkeypatch.setitem(shelf.entries(), "forged", forged)
    monkeypatch.setitem(shelf.entries(), "circular", circular)
    assertion = parse_statement("E[X] >= 0", "X random").assertion
    for name in ("forged", "circular"):
        steps = [{"rule": "use", "library": name, "with": [None], "as": "k"}, {"rule": "evident"}]
        with pytest.raises(CertificateError):
            check_assertion(assertion, {"format": FORMAT, "steps": steps})
