"""The proofs of each release keep checking. The files in tests/formats are never rewritten."""

from pathlib import Path

import pytest

import verify
from verify.pipeline import general
from verify.pipeline.recheck import recheck_claim, recheck_claims
from verify.report.files import read_results
from verify.report.html import render

FORMATS = Path(__file__).parents[1] / "formats"
PUBLISHED = read_results(FORMATS / "published-proofs-1.json").claims


def test_every_published_proof_is_kept():
    assert [claim.verdict for claim in PUBLISHED] == ["proved"] * 47


@pytest.mark.parametrize("claim", PUBLISHED, ids=lambda claim: claim.id)
def test_a_format_1_proof_rechecks(claim):
    report = recheck_claim(claim)
    assert not report.failures
    assert report.confirmed["certificate"] == len(claim.evidence)


def test_a_report_with_format_2_proofs_rechecks_and_is_drawn():
    results = read_results(FORMATS / "general")
    assert [claim.verdict for claim in results.claims].count("proved") == 6
    assert not any(report.failures for report in recheck_claims(results.claims))
    assert "Theorem 1" in render(results)


def test_a_stored_file_of_certificates_still_spares_the_search(monkeypatch):
    monkeypatch.delattr(general, "find_proof")
    monkeypatch.delattr("verify.pipeline.gathering.decide_by_any_engine")
    then, now = read_results(FORMATS / "general"), verify.run(FORMATS / "general" / "claims.py")
    assert [one.verdict for one in now.claims] == [one.verdict for one in then.claims]
