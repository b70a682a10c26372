import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.models import ranking
from verify.models.ranking import Comparisons, change, exact
from verify.models.ranking.chain import moves
from verify.models.ranking.stationary import sparse_law

CASES = json.loads(Path(__file__).with_name("reference.json").read_text())


def closely(values):
    return pytest.approx(values, rel=1e-12, abs=0)


def path(wins, total):
    return Comparisons(len(wins) + 1, [(i, i + 1) for i in range(len(wins))], wins, total)


def drawn(items, edges, total=10, seed=0):
    rng = np.random.default_rng(seed)
    graph = ranking.random_graph(items, edges, rng)
    return ranking.bradley_terry(rng.uniform(1, 4, items), graph, total, rng)


@st.composite
def small_data(draw):
    """Few comparisons on few edges, so that most of these walks are reducible."""
    items = draw(st.integers(2, 7))
    tree = {(draw(st.integers(0, j - 1)), j) for j in range(1, items)}
    pairs = [tuple(edge) for edge in ranking.complete_graph(items).tolist()]
    edges = sorted(tree | draw(st.sets(st.sampled_from(pairs))))
    totals = [draw(st.integers(1, 3)) for _ in edges]
    return Comparisons(items, edges, [draw(st.integers(0, total)) for total in totals], totals)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_values(case):
    before = Comparisons(case["m"], case["edges"], case["wins"], case["L"], case["d"])
    both = [before, before.changed(case["flip"], 1)]
    laws = [case["pi"], case["pi2"]]
    for data, law, tau, modulus in zip(both, laws, case["tau1"], case["slem"], strict=True):
        expected = [Fraction(score) for score in law]
        assert exact.stationary_law(data) == expected
        assert ranking.stationary_law(data) == pytest.approx(expected, rel=1e-13, abs=0)
        assert exact.ergodicity_coefficient(data) == Fraction(tau)
        assert ranking.ergodicity_coefficient(data) == pytest.approx(Fraction(tau))
        assert float(exact.second_eigenvalue_modulus(data)) == pytest.approx(float(modulus))


@settings(max_examples=80)
@given(small_data())
def test_floats_agree_with_rationals(data):
    matrix = np.array(exact.transition_matrix(data), dtype=float)
    assert ranking.transition_matrix(data).toarray() == pytest.approx(matrix, rel=1e-14, abs=0)
    tau = exact.ergodicity_coefficient(data)
    assert ranking.ergodicity_coefficient(data) == pytest.approx(tau)
    assert (ranking.ergodicity_coefficient(data) == 1) == (tau == 1)
    if len(ranking.closed_classes(data)) > 1:
        for solve in (ranking.stationary_law, ranking.largest_change, exact.stationary_law):
            with pytest.raises(InputError, match="not unique"):
                solve(data)
        return
    assert ranking.stationary_law(data) == closely(exact.stationary_law(data))
    for norm in ("sup", "l1"):
        found = ranking.largest_change(data, norm)
        assert found.size == pytest.approx(exact.largest_change(data, norm))
    changes = zip(*data.neighbours(), strict=True)
    splitting = [c for c in changes if len(ranking.closed_classes(data.changed(*c))) > 1]
    assert ranking.splitting_changes(data) == sorted(splitting)


def test_a_change_can_make_the_law_ambiguous():
    assert ranking.splitting_changes(path([1, 3, 3], 3)) == [(0, -1)]


@pytest.mark.parametrize(("norm", "order"), [("sup", np.inf), ("l1", 1)])
def test_largest_change_equals_one_solve_per_change(norm, order, monkeypatch):
    monkeypatch.setattr(change, "_CHUNK_ENTRIES", 700)
    data = drawn(70, 300)

    def law(data):
        system = ranking.transition_matrix(data).toarray().T - np.eye(70) + 1
        return np.linalg.solve(system, np.ones(70))

    before = law(data)
    sizes = {
        neighbour: np.linalg.norm(law(data.changed(*neighbour)) - before, order)
        for neighbour in zip(*data.neighbours(), strict=True)
    }
    found = ranking.largest_change(data, norm)
    assert found.size == pytest.approx(max(sizes.values()), rel=1e-9)
    assert found.size == pytest.approx(sizes[found.edge, found.step], rel=1e-9)


@pytest.mark.parametrize(
    "data", [drawn(200, 2000), Comparisons(40, ranking.complete_graph(40), 5, 10)]
)
def test_a_walk_that_mixes_needs_no_fresh_solve(data, monkeypatch):
    solves = []
    monkeypatch.setattr(
        change, "stationary_law", lambda other: solves.append(1) or ranking.stationary_law(other)
    )
    assert ranking.largest_change(data).size > 0
    assert not solves


def test_two_leaders_joined_by_a_chance_of_1e_minus_30():
    data = path([1] * 10 + [999] * 9 + [998], 1000)
    assert ranking.stationary_law(data) == closely(exact.stationary_law(data))
    assert ranking.largest_change(data).size == pytest.approx(exact.largest_change(data))


def test_scores_that_span_more_than_floats_can():
    law = ranking.stationary_law(path([999_999] * 30 + [500_000] * 5 + [999_000] * 90, 10**6))
    assert law[-1] == pytest.approx(998 / 999)
    assert law[-50] / law[-51] == pytest.approx(999)


def test_a_crossing_too_rare_for_floats_is_refused():
    with pytest.raises(InputError, match="floats cannot hold"):
        ranking.stationary_law(path([1] * 60 + [999_999] * 60, 10**6))


@pytest.mark.parametrize("data", [drawn(150, 1500), path([500, 501, 499] * 400, 1000)])
def test_the_sparse_solver_agrees_with_elimination(data):
    assert sparse_law(moves(data)) == pytest.approx(ranking.stationary_law(data), rel=1e-7)


@pytest.mark.parametrize(("items", "edges"), [(200, 3700), (200, 600), (70, 2000)])
def test_ergodicity_coefficient_follows_its_definition(items, edges):
    data = drawn(items, edges)
    rows = ranking.transition_matrix(data).toarray()
    plain = max(np.abs(rows - row).sum(axis=1).max() for row in rows) / 2
    assert ranking.ergodicity_coefficient(data) == pytest.approx(plain, rel=1e-12)


def test_bradley_terry_scores_approach_the_strengths():
    strengths = np.array([1, 2, 3, 4, 10])
    data = ranking.bradley_terry(strengths, ranking.cycle_graph(5), 10**8, np.random.default_rng(0))
    assert ranking.stationary_law(data) == pytest.approx(strengths / 20, rel=2e-3)


def test_a_random_graph_with_every_edge_is_complete():
    edges = ranking.random_graph(9, 36, np.random.default_rng(0))
    assert sorted(edges.tolist()) == ranking.complete_graph(9).tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, [(0, 1), (1, 0)], 1, 2), "twice"),
        ((3, [(0, 3)], 1, 2), "from 0 to 2"),
        ((3, [(1, 1)], 1, 2), "different items"),
        ((3, [], 1, 2), "at least one pair"),
        ((3, [(0, 1)], 3, 2), "3 wins in 2"),
        ((3, [(0, 1)], 0.5, 2), "whole numbers"),
        ((3, [(0, 1)], [1, 1], 2), "one per edge"),
        ((3, [(0, 1)], 0, 0), "at least one"),
        ((3, [(0, 1), (0, 2)], 1, 2, 1), "d >= 2"),
    ],
)
def test_bad_data_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Comparisons(*arguments)
