"""How a numbered result stands, on the page and in the terminal."""

import re
from dataclasses import replace

import pytest

import verify
from verify import Paper
from verify.claims.result import Verdict
from verify.report.folder import update_report
from verify.report.html import render
from verify.report.html.outline import filed
from verify.report.html.packing import packed
from verify.report.merging import Inventory
from verify.report.terminal import as_text, summary
from verify.report.theorems import numbered_results


@pytest.fixture(scope="module")
def results():
    paper = Paper("On Top-k Things")
    claim = paper.claim
    claim(
        "slip", "x^2 >= x", "x > 0", title="Euler's slip", where="Eq. (35)", consequence="misprint"
    )
    claim("reading", "x > 0", consequence="misreading", caveat="transcription", theorem="Lemma 9")
    paper.cite("gap", "g(n) >= 1", "g function; n integer; g(n) >= 2", source="Folklore")
    claim("square", "x^2 + 1 >= 2*x", title="A square", where="Proof of Theorem 3")
    claim("three", "x^2 + 2 > 2*x", theorem="Theorem 3", uses=["slip", "reading"], by=["square"])
    claim("three.sharp", "2 > 1")
    claim("fixed", "x^2 >= 0", uses=["slip"])
    claim("part", "x^4 >= 0", theorem="Theorem 3.5", uses=["three"])
    claim("false", "x^2 > 0", theorem="Theorem 3.5", mended_by="fixed", caveat="reconstruction")
    claim("changed", "x^6 >= 0", theorem="Theorem 10, mended")
    return verify.run(paper)


def standing(results):
    return {one.name: one for one in numbered_results(results)}


def changed(results, id, **fields):
    claims = [replace(one, **fields) if one.id == id else one for one in results.claims]
    return replace(results, claims=claims)


def test_a_result_is_as_weak_as_its_weakest_part_and_a_mend_is_never_the_theorem(results):
    found = {name: [one.words for one in r.labels] for name, r in standing(results).items()}
    assert list(found.items()) == [
        ("Theorem 3", ["proved"]),
        ("Theorem 3.5", ["false as reconstructed", "mended: proved"]),
        ("Theorem 10", ["mended: proved"]),
    ]


def test_a_run_that_leaves_out_the_false_part_does_not_call_the_theorem_proved(results):
    partial = replace(results, claims=[one for one in results.claims if one.id != "false"])
    assert [one.words for one in standing(partial)["Theorem 3.5"].labels] == ["not all checked"]


def test_the_printed_proof_stops_at_other_results_and_leaves_out_readings_and_mends(results):
    found = standing(results)
    assert [one.id for one in found["Theorem 3"].false_steps] == ["slip"]
    assert found["Theorem 3"].printed_label.words == "1 misprint"
    assert found["Theorem 3.5"].false_steps == []
    assert found["Theorem 10"].printed_label is None


def test_a_printed_proof_is_not_vouched_for_without_its_steps(results):
    partial = replace(results, claims=[one for one in results.claims if one.id != "slip"])
    assert standing(partial)["Theorem 3"].printed_label.words == "not all in this report"


def test_the_open_link_is_the_step_without_a_proof(results):
    assert standing(results)["Theorem 3"].open_links == []
    (proof,) = (one for one in results.claims[4].evidence if one.outcome == "proof")
    leaning = [replace(proof, lemmas=["square"])]
    results = changed(results, "three", verdict=Verdict.UNDECIDED, evidence=leaning)
    results = changed(results, "square", verdict=Verdict.SUPPORTED, evidence=[])
    assert [one.id for one in standing(results)["Theorem 3"].open_links] == ["square"]
    assert re.search('The open link: <a href="#square">“A square”</a>. The kernel', render(results))
    unjoined = changed(results, "three", evidence=[])
    assert [one.id for one in standing(unjoined)["Theorem 3"].open_links] == ["three", "square"]
    assert "The kernel has checked that the result follows" not in render(unjoined)


def test_readings_are_out_of_every_count(results):
    assert "2 refuted, 1 undecided (as expected), 1 reading that fails" in as_text(summary(results))
    page = re.sub("<[^>]*>", "", render(results))
    assert "Errors found: 1 false statement, 1 misprint." in page
    assert "Not counted as errors: 1 reading that fails." in page


def test_claims_are_filed_by_place_by_id_and_by_use(results):
    groups = filed(results.claims, numbered_results(results))
    ids = {name: {one.id for one in own} for name, own in groups.items()}
    assert ids["Theorem 3"] == {"three", "square", "three.sharp", "slip", "reading"}
    assert ids[None] == {"gap"}


def test_an_unchanged_report_is_not_drawn_again(results, tmp_path, monkeypatch):
    update_report(tmp_path, results, Inventory())
    page = (path := tmp_path / "index.html").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("verify.report.html.render", None)
        update_report(tmp_path, results, Inventory())
    path.write_bytes(page.replace(b"Theorem 10", b"Theorem 11"))
    update_report(tmp_path, results, Inventory())
    assert path.read_bytes() == page


def test_a_page_that_is_too_large_unpacks_to_the_same(results, tmp_path, open_page, monkeypatch):
    monkeypatch.setattr("verify.report.html.page.packed", lambda page: page)
    marked = render(results)
    plain, small = packed(marked), packed(marked, len(marked) - 8000)
    assert 'id="packed"' not in plain and len(small) < len(marked) - 8000
    texts = []
    for name, text in (("plain.html", plain), ("small.html", small)):
        (tmp_path / name).write_text(text, encoding="utf-8")
        page = open_page(tmp_path / name)
        page.wait_for_selector(".copy", state="attached")
        texts.append(page.locator(".claim").all_text_contents())
    assert texts[0] == texts[1]


def test_the_search_survives_a_reload_and_a_printout_names_it(results, tmp_path, open_page):
    (path := tmp_path / "index.html").write_text(render(results), encoding="utf-8")
    page = open_page(path, width=375)

    def shown():
        return page.locator("table.claims tbody tr:visible .id").all_text_contents()

    for query, ids in {
        "Theorem 3.5": ["fixed", "part", "false"],
        "theorem 3": ["slip", "reading", "square", "three", "three.sharp"],
        "Theorem 1": [],
        "equation 35": ["slip"],
        "misprint": ["slip"],
        "top‑k Euler’s": ["slip"],
    }.items():
        page.fill("#search", query)
        assert shown() == ids, query
    page.click("button[value=refuted]")
    page.reload()
    assert (shown(), page.input_value("#search")) == (["slip"], "top‑k Euler’s")
    page.click("#slip summary")
    page.click("#slip .witness .copy")
    page.wait_for_selector("text=Copied")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert not page.is_visible("#filtered")
    page.emulate_media(media="print")
    assert "filtered by refuted and “top‑k Euler’s”: it shows 1 of 10" in page.inner_text(
        "#filtered"
    )


def test_a_false_step_of_another_result_is_named_as_that_results():
    paper = Paper("Borrowed")
    paper.claim("slip", "x^2 > 0", title="A slip")
    paper.claim("typo", "x^2 > 1", consequence="misprint")
    paper.claim("lemma", "x^2 >= 0", theorem="Lemma 1", uses=["slip", "typo"])
    paper.claim("main", "x^2 + 1 > 0", theorem="Theorem 1", uses=["lemma"])
    found = standing(results := verify.run(paper))
    assert found["Lemma 1"].printed_label.words == "1 false step, 1 misprint"
    assert found["Theorem 1"].printed_label.words == "own steps proved"
    page = render(results)
    assert 'a step fails under <a href="#Lemma-1">Lemma 1</a>' in page
    assert page.count("printed proof rests on") == page.count("whose own printed proofs") == 1
