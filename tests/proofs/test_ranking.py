"""The ranking claims end as they should, and a slightly false version of each is refuted."""

import copy
from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest

from proofs.topk import (
    paper,
    ranking_data,
    ranking_eigenvalue,
    ranking_private,
)
from verify import InputError
from verify.claims.settings import Settings
from verify.pipeline.conclusion import check_claim


def check(name, old="", new=""):
    [claim] = [claim for claim in paper.claims if claim.id == f"topk.ranking.{name}"]
    wording = claim.wording
    assert old in wording.statement + wording.given
    draft = copy.copy(paper)
    draft.claims = []
    statement, given = (text.replace(old, new) for text in (wording.statement, wording.given))
    draft.claim(claim.id, statement, given, measured_by=wording.measured_by, draws=claim.draws)
    return check_claim(replace(draft.claims[0], instances=claim.instances), Settings())


def test_the_private_ranking_holds_exactly_and_in_simulation():
    result = check("private")
    assert result.verdict == "supported"
    held = {evidence.method for evidence in result.evidence if evidence.outcome == "held"}
    assert held >= {"exact", "simulation"}
    assert result.flags == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("matrix", "== 2/(d*L)", "== 1.999/(d*L)"),
        ("sensitivity", "<= ranking", "<= 0.999*ranking"),
        ("sensitivity.drawn", "<= ranking", "<= 0.999*ranking"),
        ("half", "rho)/2", "rho)/2.001"),
        ("contraction", "<= rho*", "<= 0.999*rho*"),
        ("perturbation", "<= gap/", "<= 0.999*gap/"),
        ("sharp", "== ranking", "== 1.001*ranking"),
        ("diameter", "/2 == 1", "/2 < 1"),
        ("private", "100*approx_scale", "approx_scale"),
    ],
)
def test_a_false_version_is_refuted(name, old, new):
    assert check(name, old, new).verdict == "refuted"


def test_the_misreading_fails_only_with_many_comparisons():
    assert check("eigenvalue").witness == {"m": "6", "L": "1000"}
    assert ranking_eigenvalue.upset_move(6, 1000) == Fraction(5, 2004)


def test_data_just_above_rho_are_left_out():
    with pytest.raises(InputError, match="Raise rho"):
        ranking_data.worst_pair("l1", "complete", 2, 2, 2, Fraction(1, 2) - Fraction(1, 10**20))


def test_the_stand_alone_versions_give_the_same_numbers():
    with mpmath.workdps(50):
        assert float(ranking_eigenvalue.plain_move(6, 1000)) == pytest.approx(5 / 2004)
        assert float(ranking_eigenvalue.plain_modulus(6, 1000)) == pytest.approx(0.5659313924863229)


def test_instances_beyond_the_claims():
    # Two scores move by 1/5 each. At scale 1 the set loses 1/5 to 2/5, and its value 1/5.
    loss = ranking_private.ranking_epsilon(
        "complete", 2, 1, 5, 0, 1, Fraction(1), Fraction(1, 10**9)
    )
    assert 0.4 < float(loss) < 0.6
