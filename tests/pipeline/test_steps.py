"""Proofs in steps: what a claim may take from those that its hints name."""

import re
from dataclasses import replace

import pytest

import verify
from verify import Paper
from verify.claims.chains import settled_in_order
from verify.claims.result import Lemma
from verify.pipeline.recheck import recheck_claims
from verify.report.files import read_results
from verify.report.html import render
from verify.report.terminal import as_text, claim_in_brief, claim_in_full
from verify.runner.catalog import load_catalog

CUBES = "x^3 + y^3 != z^3"
WHOLE = "x, y, z integer; x >= 1; y >= 1; z >= 1"


def fermat(cite=True, power=3):
    """Each step needs the one before it."""
    paper = Paper("Steps")
    with paper.given(WHOLE):
        statement = CUBES.replace("3", str(power))
        if cite:
            paper.cite("euler", statement, source="Euler (1770)")
        else:
            paper.claim("euler", statement)
        paper.claim("gap", f"|x^{power} + y^{power} - z^{power}| > 0", by="euler")
    paper.claim(
        "twice",
        f"|a[1]^{power} + a[2]^{power} - a[3]^{power}| > 0",
        "a integer; a[i] >= 1 for i in 1..3",
        by="gap with x = a[1], y = a[2], z = a[3]",
    )
    return paper


@pytest.fixture(scope="module")
def cited():
    return verify.run(fermat(), "twice", effort="quick")


def failures(claims):
    return {one.id: " ".join(one.failures) for one in recheck_claims(claims) if one.failures}


def test_a_citation_is_assumed_at_any_depth(cited):
    euler, gap, twice = cited.claims
    assert (euler.verdict, euler.reason) == ("undecided", "Taken on trust from Euler (1770).")
    for claim in (gap, twice):
        assert (claim.verdict, claim.assumes, claim.follows_from) == ("proved", ["euler"], [])
    assert cited
    assert not failures(cited.claims)
    for shown in (as_text(claim_in_full(twice)), as_text(claim_in_brief(twice)), render(cited)):
        assert "proved, assuming euler" in shown
    (tree,) = re.findall('<ul class="tree">.*', render(cited))
    assert re.findall('href="#(.*?)"', tree) == ["twice", "gap", "euler"]


def test_an_open_step_proves_nothing(cited):
    euler, *rest = cited.claims
    claims = settled_in_order([replace(euler, wording=replace(euler.wording, cited="")), *rest])
    assert [one.verdict for one in claims] == ["undecided"] * 3
    assert [one.follows_from for one in claims] == [[], ["euler"], ["gap", "euler"]]
    assert not failures(claims)
    assert settled_in_order([euler, *claims[1:]]) == cited.claims


def test_a_refuted_citation_proves_nothing():
    results = verify.run(fermat(power=1), effort="quick")
    assert [one.verdict for one in results.claims] == ["refuted"] * 3
    assert results.claims[2].rests_on_refuted == ["gap", "euler"]
    assert not results.claims[0].is_as_expected


def test_recheck_refuses_a_broken_chain(cited):
    euler, gap, twice = cited.claims
    assert "missing" in failures([gap, twice])["gap"]
    assert "failed its own" in failures([gap, twice])["twice"]
    weaker = replace(euler, wording=replace(euler.wording, statement="x >= 1"))
    assert "does not say" in failures([weaker, gap])["gap"]
    agreed = replace(gap, wording=replace(gap.wording, lemmas={"euler": Lemma("x >= 1", WHOLE)}))
    assert "gap" in failures([weaker, agreed])
    uncited = replace(euler, wording=replace(euler.wording, cited=""))
    assert "is undecided" in failures([uncited, gap])["gap"]
    assert "not what is stored" in failures([euler, replace(gap, assumes=[])])["gap"]
    hidden = [replace(one, lemmas=[]) for one in gap.evidence]
    assert "no lemma" in failures([euler, replace(gap, evidence=hidden, assumes=[])])["gap"]


def test_recheck_refuses_a_circle(cited):
    euler, gap, _ = cited.claims
    itself = replace(gap.wording, statement=euler.wording.statement)
    assert (
        "comes after it"
        in failures(
            [
                replace(
                    gap, id="euler", wording=itself, assumes=[], evidence=_proof_of_itself(itself)
                )
            ]
        )["euler"]
    )


def _proof_of_itself(wording):
    paper = Paper("P")
    paper.cite("euler", wording.statement, wording.given, source="S", timeout=0.01)
    paper.claim("again", wording.statement, wording.given, by="euler")
    return verify.run(paper, effort="quick").claims[1].evidence


def small(bound, c="1"):
    paper = Paper("Small")
    paper.define(f"c = {c}")
    paper.claim("lem", f"Phi(x)*Phi(-x) <= {bound}")
    paper.claim("thm", "Phi(a[1])*Phi(-a[1]) <= x", "x >= 1/4", by="lem with x = c*a[1]")
    return paper


def test_the_hash_covers_hints_and_what_they_name():
    papers = [small("1/4"), small("1/4"), small("1/5"), small("1/4", "2")]
    first, same, *others = (load_catalog([one]).entries["thm"].hash for one in papers)
    assert first == same
    assert len({first, *others}) == 3


def test_a_lemma_is_whole_whatever_is_set_and_a_report_follows_its_changes(tmp_path):
    lemma, theorem = verify.run(small("1/4"), set={"x": 1}, effort="quick").claims
    assert (lemma.verdict, lemma.pinned, theorem.verdict) == ("proved", {}, "supported")
    assert verify.run(small("1/4"), out=tmp_path, effort="quick").claims[1].verdict == "proved"
    verify.run(small("1/5"), "lem", out=tmp_path, effort="quick")
    stored = read_results(tmp_path).claims
    assert (stored[1].verdict, stored[1].follows_from) == ("undecided", ["lem"])
    assert not failures(stored)


def test_a_lemma_about_a_law_serves_a_bound_with_no_named_constant():
    paper, law = Paper("Tails"), "X ~ Exponential(1)"
    paper.claim("tail", "P(X > t) <= 1/t", f"t > 0; {law}")
    paper.claim("order", "P(X > 2*s) <~ 1/s", f"s > 0; {law}", by="tail with t = 2*s")
    tail, order = verify.run(paper, effort="quick").claims
    assert (order.verdict, order.evidence[0].lemmas) == ("proved", ["tail"])
    assert not failures([tail, order])
    assert "missing" in failures([order])["order"]
    with pytest.raises(verify.StatementError, match="State it with its constant"):
        paper.claim("next", "x <= x", by="order")


def test_a_chain_that_uses_a_lemma_still_names_its_failing_link():
    paper = Paper("Steps")
    paper.cite("euler", CUBES, WHOLE, source="Euler (1770)")
    paper.claim(
        "chain",
        "0 < |a[1]^3 + a[2]^3 - a[3]^3| < 1",
        "a integer; a[i] >= 1 for i in 1..3",
        by="euler with x = a[1], y = a[2], z = a[3]",
    )
    chain = verify.run(paper, "chain", effort="quick").claims[-1]
    assert chain.assumes == ["euler"]
    assert chain.reason.startswith("Link 2 of 2") and chain.reason.count("Link") == 1
