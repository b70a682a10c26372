"""The main job, run once: its verdicts, its page, its scripts and its recheck."""

import ast
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from verify.apps.guarantees import Request, guarantees
from verify.claims.wording import as_stored
from verify.pipeline.recheck import recheck_claims
from verify.report.files import read_results
from verify.report.reproduction import reproduction
from verify.report.stamp import PageCheck, check_page
from verify.report.theorems import numbered_results

ROOT = Path(__file__).parents[2]
REQUIRED = json.loads((Path(__file__).parent / "required_verdicts.json").read_text())
THEOREMS = [
    "topk.bennett", "topk.bennett.tail", "topk.bennett.delta", "topk.utility", "topk.pure.set",
    "topk.pure.with-values.mended", "topk.ranking.sensitivity", "topk.close-vectors",
    "topk.approx", "sco.sampling", "sco.fano", "sco.information", "sco.bisection",
    "sco.noisy-bisection", "sco.kl-order.mended", "sco.convex-lower", "sco.two-stage.privacy",
    "sco.protocol.accuracy",
]  # fmt: skip
ALLOWED = {
    "holds": {"proved", "supported"},
    "any": {"proved", "supported", "refuted", "undecided"},
    "proved": {"proved"},
    "refuted": {"refuted"},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if made_just_now := os.environ.get("BUNDLED_REPORT"):
        return Path(made_just_now)
    place = tmp_path_factory.mktemp("bundled")
    command = [sys.executable, "-m", "verify", "all", "--out", str(place)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return place


@pytest.fixture(scope="module")
def claims(folder):
    return {claim.id: claim for claim in read_results(folder).claims}


@pytest.mark.parametrize(("id", "wanted"), REQUIRED.items())
def test_each_required_claim_ends_as_it_must(claims, id, wanted):
    assert claims[id].verdict in ALLOWED[wanted]


@pytest.mark.parametrize("id", THEOREMS)
def test_each_theorem_is_proved_with_nothing_cited_and_is_simulated(claims, id):
    assert (claims[id].verdict, claims[id].assumes) == ("proved", [])
    # A bound on T has no random term: there the real runs test that they meet its hypotheses.
    measured = [one for item in claims[id].evidence for one in item.measurements]
    assert any(one.estimates or one.tested for one in measured)


def test_every_check_could_have_failed(claims):
    assert {id: claim.flags for id, claim in claims.items() if claim.flags} == {}
    held = [claim for claim in claims.values() if claim.verdict in ALLOWED["holds"]]
    # A general step may have no bound to move: it may say that two variables are independent.
    bounds = [one for one in held if one.id in THEOREMS or not as_stored(one.wording).is_general]
    assert [claim.id for claim in bounds if claim.tightening is None] == []


def test_no_claim_warns_or_meets_a_bug(claims):
    assert {id: claim.warnings for id, claim in claims.items() if claim.warnings} == {}
    summaries = [one.summary for claim in claims.values() for one in claim.evidence]
    assert [text for text in summaries if "is a bug" in text or "time limit" in text] == []


def test_each_refutation_has_a_finding_a_consequence_and_a_repair_that_holds(claims):
    for claim in claims.values():
        if claim.verdict == "refuted":
            assert claim.witness is not None and claim.notes.finding and claim.notes.consequence
            mend = claim.notes.mended_by
            assert mend is None or claims[mend].verdict in ALLOWED["holds"]


def test_each_exact_refutation_is_reproduced_by_mpmath_alone(claims):
    for claim in claims.values():
        if any(one.witness and one.method != "simulation" for one in claim.evidence):
            made = reproduction(claim)
            assert made is not None and made.trusted == [], claim.id
            assert not re.search(r"(import|from) +(verify|flint|numpy|sympy)", made.script)
            done = subprocess.run([sys.executable, "-I", "-c", made.script], capture_output=True)
            assert done.returncode == 0, (claim.id, done.stderr)


def test_each_reconstructed_theorem_says_so(folder):
    results = numbered_results(read_results(folder))
    rebuilt = [one for one in results if one.parts[0].id.startswith("sco.")]
    assert rebuilt and [one.name for one in rebuilt if not one.is_reconstructed] == []


def test_the_stored_evidence_passes_the_recheck(claims):
    assert {one.id: one.failures for one in recheck_claims(claims.values()) if one.failures} == {}


def test_the_new_page_and_the_published_one_belong_to_their_results(folder):
    for place in (folder, ROOT / "reports" / "published"):
        stored = json.loads((place / "results.json").read_bytes())["checksum"]
        found = check_page(place / "index.html", read_results(place), stored, is_due=True)
        assert (place / "index.html").exists() and found == PageCheck()


def test_the_files_are_small_and_name_no_local_path(folder):
    assert (folder / "index.html").stat().st_size < 3_000_000
    for name in ("index.html", "results.json"):
        text = (folder / name).read_text(encoding="utf-8")
        assert not any(str(path) in text for path in (ROOT, folder, Path.home(), sys.prefix))


def test_the_page_filters_searches_and_links(folder, claims, open_page):
    page = open_page(folder / "index.html")
    rows = page.locator("table.claims tbody tr:visible")
    assert rows.count() == len(claims)
    page.click("button[value=refuted]")
    assert rows.count() == sum(claim.verdict == "refuted" for claim in claims.values())
    found = []
    for spelling in ("ε", "eps", "epsilon"):
        page.fill("#search", spelling)
        found.append(rows.count())
    assert found == [found[0]] * 3 and 0 < found[0] < len(claims)
    page.fill("#search", "Topk.Pure.With-Values")
    assert rows.count() == 1
    page.wait_for_selector(".copy", state="attached")
    rows.locator("a").click()
    assert page.locator(":target .witness").is_visible()
    targets = "[...document.querySelectorAll('a')].map(a => a.getAttribute('href').slice(1))"
    assert page.evaluate(f"{targets}.filter(id => !document.getElementById(id))") == []


def test_the_page_fits_a_phone_and_follows_dark_mode(folder, open_page):
    page = open_page(folder / "index.html", width=375, color_scheme="dark")
    page.wait_for_selector(".copy", state="attached")
    page.add_style_tag(content=".claim { content-visibility: visible !important }")
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 60


def test_the_papers_and_examples_use_only_the_public_api():
    for path in [*ROOT.glob("proofs/**/*.py"), *ROOT.glob("examples/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("verify"):
                assert re.fullmatch(r"verify(\.models(\.\w+)?)?", node.module), path


@pytest.mark.parametrize("with_values", [False, True])
def test_a_guarantee_is_called_proved_just_where_its_claim_is(claims, with_values):
    offered = guarantees(Request(5, 0.1, 1e-6, with_values=with_values), 100)
    assert len(offered) > 2
    for one in filter(lambda one: one.scale is not None, offered):
        assert one.is_proved == (claims[one.claim].verdict == "proved"), one.claim
