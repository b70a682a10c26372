"""The top-k claims can fail: each is changed a little, and the same checks refute the change."""

import copy
import inspect
import math
from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import stats

from proofs.topk import (
    approximate,
    bennett,
    bennett_lemma,
    cdf_ratio,
    close_vectors,
    close_vectors_loss,
    close_vectors_worst,
    density,
    inclusion,
    neighbours,
    paper,
    pure,
    reproductions,
    sharp,
    trials,
    utility,
)
from verify.claims.evidence import Method, Outcome
from verify.claims.settings import Settings
from verify.models import topk
from verify.pipeline import general
from verify.pipeline.conclusion import check_claim
from verify.prove.general import Attempt

MODULES = (
    approximate,
    bennett,
    bennett_lemma,
    cdf_ratio,
    close_vectors_loss,
    close_vectors,
    density,
    pure,
    sharp,
    utility,
)
CLAIMS = {
    claim.id: claim for claim in paper.claims if claim.file in {one.__file__ for one in MODULES}
}


def check_changed(id, old, new):
    claim = CLAIMS[id]
    statement, given, routes = (
        claim.wording.statement,
        claim.wording.given,
        claim.wording.measured_by,
    )
    assert (statement + given).count(old) == 1
    draft = copy.copy(paper)
    draft.claims = []
    draft.claim(
        id,
        statement.replace(old, new),
        given.replace(old, new),
        measured_by=routes,
        draws=claim.draws,
    )
    return check_claim(replace(draft.claims[0], instances=claim.instances), Settings())


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("topk.density", "== difference_density", "== 1.001*difference_density"),
        ("topk.density.tail", "overtaking(Delta,", "overtaking(1.001*Delta,"),
        ("topk.utility.sharp", "recovery_bound(2,", "recovery_bound(2.001,"),
        ("topk.utility.remark.mended", "882119", "882120"),
        ("topk.pure.sharp.limit", "== 2*s", "== 1.999*s"),
        ("topk.pure.inclusion", "2*s", "1.999*s"),
        ("topk.pure.density-ratio", "exp(-2*s", "exp(-1.999*s"),
        ("topk.cdf-ratio", "2*a*exp(a)", "1.99*a*exp(a)"),
        ("topk.bennett.constant", "1.099", "1.0994"),
        ("topk.bennett.chain", "1.099", "1.0994"),
        ("topk.bennett.chernoff", "== bennett(v", "== bennett(1.001*v"),
        ("topk.close-vectors.range.mended", "1.0073", "1.003"),
        ("topk.close-vectors.variance", "1.509", "1.508"),
    ],
)
def test_a_slightly_false_version_is_refuted(id, old, new):
    result = check_changed(id, old, new)
    assert result.verdict == "refuted", result.reason


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("topk.density.tail", "== overtaking", "== 1.05*overtaking"),
        ("topk.bennett", "<= bennett", "<= 0.94*bennett"),
        ("topk.bennett.tail", "<= exp", "<= 0.9*exp"),
        ("topk.pure.with-values", "<= eps", "<= 1.05*eps"),
    ],
)
def test_the_simulation_refutes_it_on_its_own(id, old, new):
    found = {(item.method, item.outcome) for item in check_changed(id, old, new).evidence}
    assert (Method.SIMULATION, Outcome.VIOLATED) in found


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("topk.utility", ">= recovery_bound", ">= 1.05*recovery_bound"),
        ("topk.pure.set", "exp(eps)", "exp(eps/4)"),
        ("topk.approx", "exp(eps)", "exp(-eps)"),
        ("topk.pure.with-values.mended", "exp(eps)", "exp(eps/4)"),
    ],
)
def test_the_simulation_of_a_general_theorem_can_fail(id, old, new, monkeypatch):
    monkeypatch.setattr(general, "find_proof", lambda *_: Attempt(None, "No proof was sought."))
    monkeypatch.setattr(general, "find_fault", lambda *_: None)
    found = {(item.method, item.outcome) for item in check_changed(id, old, new).evidence}
    assert (Method.SIMULATION, Outcome.VIOLATED) in found


@pytest.mark.parametrize(("output", "loss"), [("set", 2), ("fresh-values", 3)])
def test_the_scales_of_the_pure_theorems_cannot_be_lowered(output, loss):
    assert neighbours.loss("far", "any", output, 3, 1, 1, 1) > 0.9999 * loss


def test_the_figures_quoted_in_the_findings():
    assert float(utility.recovery(10, 3, 3, 1)) == pytest.approx(0.933128, abs=1e-6)
    assert float(pure.region_mass(2, 1, 0, 2, 1)) == pytest.approx(0.8647, abs=1e-4)
    assert float(neighbours.loss("tied", "any", "fresh-values", 2, 1, 1, 2)) == pytest.approx(
        1.5 + math.log(2 / 3)
    )
    assert trials.at_most("equal", 10, 6, 1) == Fraction("0.0016777216")


def test_every_refuted_claim_is_explained_and_mended():
    refuted = [claim.notes for claim in CLAIMS.values() if claim.notes.expect == "refuted"]
    assert refuted
    for notes in refuted:
        assert notes.finding and notes.consequence
        assert CLAIMS[notes.mended_by].notes.expect is None


def test_the_close_vector_search_beats_every_single_group_on_a_grid():
    m, k, eps, tau = 1000, 151, 0.2, 0.00265
    q, move = np.meshgrid(np.linspace(0.01, 0.6, 2000), [-1, 1])
    moved = q + move * tau * q * (1 - q)
    best = (stats.binom.pmf(k, m, q) - math.exp(eps) * stats.binom.pmf(k, m, moved)).max()
    assert close_vectors_worst.excess(m, k, Fraction("0.2"), Fraction("0.00265")) > 0.99 * best > 0
    assert all(abs(group.move) <= 1 for group in inclusion.worst_groups(m, k, eps, tau))


def test_the_simulated_excess_matches_the_exact_one_where_it_is_large():
    exact = float(close_vectors_worst.excess(30, 10, Fraction("0.2"), Fraction("0.5")))
    shares = close_vectors_worst.excess_share(30, 10, 0.2, 0.5, np.random.default_rng(0), 200_000)
    assert exact > 0.02
    assert shares.mean() == pytest.approx(exact, abs=5 * stats.sem(shares))


@pytest.mark.parametrize("gap", [Fraction(1, 5), 1])
def test_recovery_among_many_items_encloses_the_whole_integral(gap):
    whole = topk.selection_probability([i * gap for i in range(120)], range(55), 1)
    assert utility.recovery(120, 55, gap, 1).contains(whole)
    assert utility.recovery(10**6, 55, 1, 1).rad() < 1e-10


def test_the_stand_alone_versions_agree_with_the_models():
    for plain, quantity, arguments in [
        (reproductions.region_mass, pure.region_mass, (5, 2, 1, 2, 3)),
        (reproductions.loss, neighbours.loss, ("tied", "any", "fresh-values", 3, 2, 1, 2)),
        (reproductions.at_most, trials.at_most, ("equal", 10, 6, 2)),
    ]:
        script = {"mpmath": mpmath}
        exec(inspect.getsource(plain), script)
        found = script[plain.__name__](*arguments)
        assert float(found) == pytest.approx(float(quantity(*arguments)), rel=1e-10)
