import json
from dataclasses import replace

import pytest

import verify
from verify.claims.evidence import Evidence, Method, Outcome
from verify.claims.result import Effort, Verdict
from verify.claims.settings import Settings
from verify.claims.stored import Stored, subject_of
from verify.kernel import solver
from verify.kernel.ratios import GENERATORS, Ratio
from verify.pipeline import general, recalling
from verify.pipeline.conclusion import check_claim
from verify.pipeline.recheck import recheck_claims
from verify.report.files import plain
from verify.runner.planning import Options
from verify.runner.session import run_session

PAPER = """
    from verify import Paper
    paper = Paper("Sums")
    RANGE = "n integer; n >= 1; a[i] <= {top} for i in 1..n"
    paper.claim("number", "log(1 + x) <= x", given="x > -1")
    paper.claim("lemma", "sum(a[i], i, 1, n) <= n", given=RANGE)
    paper.claim("theorem", "sum(a[i], i, 1, n)/n <= 1", given=RANGE, by="lemma")
    paper.claim("false", "sum(a[i], i, 1, n) <= 1", given=RANGE, expect="refuted")
"""


@pytest.fixture
def stored(write):
    file = write("sums.py", PAPER.format(top=1))
    results = run_session([file], Options(store=True)).results
    return file, file.parent / "certificates" / "sums.json", results


def timeless(value):
    if isinstance(value, dict):
        return {key: timeless(item) for key, item in value.items() if key != "seconds"}
    return [timeless(item) for item in value] if isinstance(value, list) else value


def verdicts(results):
    return {claim.id: str(claim.verdict) for claim in results.claims}


def test_a_later_run_gives_the_same_results_with_no_long_search(stored, monkeypatch):
    file, _, first = stored

    def search(*arguments):
        raise AssertionError("searched")

    monkeypatch.setattr(general, "find_proof", search)
    monkeypatch.setattr(general.Decision, "_look_closer", search)
    monkeypatch.setattr("verify.pipeline.gathering.decide_by_any_engine", search)
    monkeypatch.setattr("verify.refute.general.find_fault", search)
    again = verify.run(file)
    assert again
    assert timeless(plain(again.claims)) == timeless(plain(first.claims))
    assert not any(report.failures for report in recheck_claims(again.claims))


def test_a_certificate_is_checked_against_the_claim_as_it_is_now(stored, write):
    _, path, _ = stored
    old = json.loads(path.read_text())
    file = write("sums.py", PAPER.format(top=2).replace("<= x", "<= x/2"))
    run_session([file], Options(store=True))
    new = json.loads(path.read_text())
    subject = new["lemma"]["subject"]
    path.write_text(json.dumps({"lemma": old["lemma"] | {"subject": subject}}))
    assert set(verdicts(verify.run(file)).values()) == {"refuted"}


def test_a_witness_that_is_none_is_passed_over(stored):
    file, path, first = stored
    content = json.loads(path.read_text())
    content["lemma"] |= {"proofs": {}, "witnesses": content["false"]["witnesses"]}
    content["number"]["proofs"] = content["theorem"]["proofs"]
    content["theorem"] |= {"proofs": {}, "unproved": {"0": "No proof."}}
    path.write_text(json.dumps(content))
    assert verdicts(verify.run(file)) == verdicts(first)


def test_a_stored_proof_is_still_tried_at_small_instances(stored, write, monkeypatch):
    _, path, _ = stored
    old = json.loads(path.read_text())["lemma"]
    (theorem,) = verify.run(stored[0], "lemma").claims
    run_session([file := write("sums.py", PAPER.format(top=2))], Options(store=True))
    subject = json.loads(path.read_text())["lemma"]["subject"]
    path.write_text(json.dumps({"lemma": old | {"subject": subject}}))
    monkeypatch.setattr(recalling, "_proof", lambda *_: theorem.evidence[0])  # A faulty kernel.
    assert verdicts(verify.run(file, "lemma"))["lemma"] != "proved"


CASES = """
    from verify import Paper
    paper = Paper("Cases")
    paper.claim("cases", "|x*y - z^2| <= |x*y| + z^2")
"""


def test_z3_is_spared_the_questions_that_it_was_asked_in_vain(write, monkeypatch):
    run_session([file := write("cases.py", CASES)], Options(store=True))
    path = file.parent / "certificates" / "cases.json"
    answers, ask = [], solver._unsatisfiable

    def noted(*question):
        answers.append(ask(*question))
        return answers[-1]

    monkeypatch.setattr(solver, "_unsatisfiable", noted)
    assert verdicts(verify.run(file, effort="quick")) == {"cases": "proved"}
    assert all(answers)
    path.write_text(
        json.dumps({"cases": json.loads(path.read_text())["cases"] | {"fruitless": ""}})
    )
    assert verdicts(verify.run(file, effort="quick")) == {"cases": "proved"}
    assert not all(answers)


def test_a_question_that_is_spared_gets_no_yes():
    x = Ratio(GENERATORS[0])
    absurd, possible = [solver.Clause((x * x, solver.NEGATIVE))], [solver.Clause((x, solver.NULL))]

    class Every(set):
        def __contains__(self, _):
            return True

    with solver.sparing(fruitless := set()):
        assert [solver.contradictory(one) for one in (absurd, possible)] == [True, False]
    assert len(fruitless) == 1
    with solver.sparing(Every(fruitless)):
        assert not any(map(solver.contradictory, (absurd, possible)))


EVIDENT = [{"rule": "evident"}]
BY_THE_FALSE_CLAIM = [{"rule": "use", "lemma": "false", "as": "k"}, *EVIDENT]


@pytest.mark.parametrize(
    ("statement", "given", "steps"),
    [
        ("X > 1", "X random; X > 1; X < 0", EVIDENT),
        ("0*KL(Mixture(1/2, p, Bernoulli(1)), Bernoulli(0)) == 0", "p law", EVIDENT),
        ("X integrable", "X random", BY_THE_FALSE_CLAIM),
    ],
)
def test_a_proof_with_no_instance_or_by_an_unnamed_lemma_proves_nothing(statement, given, steps):
    paper = verify.Paper("Forged")
    paper.cite("false", "X integrable", given="X random", source="nobody")
    paper.claim("forged", statement, given=given)
    quick, certificate = Settings(effort=Effort.QUICK), {"format": 2, "steps": steps}
    cited, honest = (check_claim(one, quick) for one in paper.claims)
    entry = Stored(subject_of(honest.wording), searched=True, proofs={0: certificate})
    recalled = check_claim(paper.claims[1], replace(quick, stored=entry))
    assert recalled.verdict is honest.verdict is not Verdict.PROVED
    assert not recalled.follows_from
    proof = Evidence(Method.CERTIFIED, Outcome.PROOF, "", certificate=certificate)
    forged = replace(honest, verdict=Verdict.PROVED, evidence=[proof])
    assert [bool(one.failures) for one in recheck_claims([cited, forged])] == [False, True]


@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"lemma": 3}', b"\xff\xfe{"])
def test_a_damaged_file_costs_only_the_search(stored, damage):
    file, path, _ = stored
    path.write_bytes(damage)
    assert verdicts(verify.run(file, "lemma")) == {"lemma": "proved"}


def test_storing_some_claims_keeps_the_others(stored):
    file, path, _ = stored
    before = path.read_text()
    run_session([file, "number"], Options(store=True))
    assert path.read_text() == before


SAMPLED = """
    from verify import Paper
    paper = Paper("Coins")

    @paper.sampler(within=(0, 1))
    def coin(p, rng, size):
        return rng.random(size) < {chance}

    paper.claim("coin", "P(X == 1) == p", given="0 < p < 1; X ~ Bernoulli(p)", at={{"p": 0.3}},
                measured_by="E[coin(p)]")
"""


def test_quick_effort_simulates_beside_a_stored_proof_only_after_an_edit(write):
    file = write("coins.py", SAMPLED.format(chance="p"))
    run_session([file], Options(store=True))
    (alone,) = verify.run(file, effort="quick").claims
    assert (alone.verdict, len(alone.evidence)) == ("proved", 1)
    assert "stands alone" in alone.not_checked[-1]
    assert len(verify.run(file).claims[0].evidence) > 1
    write("coins.py", SAMPLED.format(chance="1 - p"))
    assert verify.run(file, effort="quick").claims[0].verdict == "error"


def test_a_proof_in_steps_still_says_that_its_instances_were_left_out(write):
    text = PAPER.format(top=1).replace('by="lemma"', 'by="lemma", at={"n": 2, "a[i]": "1"}')
    run_session([file := write("sums.py", text)], Options(store=True))
    result = verify.run(file, "theorem", effort="quick").claims[-1]
    assert result.verdict == "proved"
    assert "stands alone" in result.not_checked[-1]
