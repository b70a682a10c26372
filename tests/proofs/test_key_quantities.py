"""No key quantity is merely typed in: scale its one definition, and a proved claim is refuted."""

import re
import shutil
from pathlib import Path

import pytest

from verify.claims.settings import Settings
from verify.pipeline.conclusion import check_claim
from verify.runner.catalog import load_catalog
from verify.runner.planning import job_for

PROOFS = Path(__file__).parents[2] / "proofs"
# The quantity, and the claim that ties it to its definition, or says that it is attained.
PINNED_BY = {
    "difference_density": "topk.density",
    "overtaking": "topk.density.tail",
    "bennett": "topk.bennett.chernoff",
    "ranking_sensitivity": "topk.ranking.sharp",
    "c": "sco.c-of-p",
    "gaussian_kl": "sco.gaussian-kl",
    "kl_constant": "sco.kl-order.constant.exact",
}


def verdicts(folder, *ids):
    catalog = load_catalog([folder, *ids])
    try:
        catalog.workspace.use(catalog.selected[0].roots)
        jobs = [job_for(entry, catalog, Settings()) for entry in catalog.selected]
        return {check_claim(job.entry.claim, job.settings, brief=True).verdict for job in jobs}
    finally:
        catalog.workspace.leave()


@pytest.mark.parametrize("factor", ["0.99", "1.01"])
@pytest.mark.parametrize(("quantity", "id"), PINNED_BY.items())
def test_a_quantity_that_is_one_percent_off_changes_a_verdict(quantity, id, factor, tmp_path):
    paper = id.partition(".")[0]
    folder = shutil.copytree(PROOFS / paper, tmp_path / paper)
    definition = re.compile(rf'(paper\.define\("{quantity}\([^)]*\) = )([^"]*)"')
    (home,) = [file for file in folder.glob("*.py") if definition.search(file.read_text())]
    home.write_text(definition.sub(rf'\g<1>{factor}*(\2)"', home.read_text()))
    assert verdicts(folder, id) == {"refuted"}


@pytest.mark.parametrize("paper", ["topk", "sco"])
def test_unaltered_the_same_claims_are_proved(paper):
    ids = [id for id in PINNED_BY.values() if id.startswith(paper)]
    assert verdicts(PROOFS / paper, *ids) == {"proved"}
