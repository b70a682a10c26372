"""General statements, from text to verdict, to the stored file and back."""

import subprocess
import sys
from dataclasses import replace

import pytest

import verify
from verify import InputError, Paper
from verify.claims.claim import Claim
from verify.claims.evidence import Bounds, Evidence, Method, Outcome, Witness
from verify.claims.result import Effort, Wording
from verify.claims.settings import Settings
from verify.language.parser import parse_statement
from verify.language.variables import look_alikes, ranges
from verify.limits import OutOfTime
from verify.pipeline import general
from verify.pipeline.conclusion import check_claim
from verify.pipeline.recheck import recheck_claim
from verify.report.html import render
from verify.report.junit import to_junit
from verify.report.terminal import as_text, claim_in_full

SIGNS = "n integer; n >= 1; a[i] >= 1 for i in 1..n"
SMOOTH = "L > 0; x vector; f smooth(L); y = x - grad(f, x)/L"
DESCENT = "f(y) <= f(x) - norm(grad(f, x))^2/({}*L)"


def checked(statement, given, **settings):
    claim = Claim("c", Wording(statement, given), parse_statement(statement, given))
    result = check_claim(claim, Settings(**settings), brief=True)
    assert not recheck_claim(result).failures
    return result


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    paper, folder = Paper("General"), tmp_path_factory.mktemp("report")
    at = {"n": [1, 3], "a[i]": "i"}
    paper.claim("sum", "0 < n <= sum(a[i], i, 1, n)", SIGNS, at=at)
    paper.claim("sum.false", "2*n <= sum(a[i], i, 1, n)", SIGNS, at=at)
    paper.claim("each", "a[i]^2 >= a[i] for i in 1..n", SIGNS, at=at)
    paper.claim("descent", DESCENT.format(2), SMOOTH, at={"L": 2, "x": "(1, 0)", "f(u, v)": "u^2"})
    paper.claim("descent.false", DESCENT.format(1), SMOOTH)
    results = verify.run(paper, out=folder)
    return results, {claim.id: claim for claim in results.claims}, folder


def test_true_statements_are_proved_and_their_twins_refuted(run):
    for id, claim in run[1].items():
        assert claim.verdict == ("refuted" if id.endswith(".false") else "proved"), claim
    assert run[1]["sum.false"].witness.items() >= {"n": "1", "a[i]": "i"}.items()


def test_instances_give_sides_and_slack_and_a_tight_bound_can_fail(run):
    claim = run[1]["sum"]
    held = [one for item in claim.evidence if item.part == 1 for one in item.measurements]
    assert [(one.left.lo, one.right.lo) for one in held] == [("1", "1"), ("3", "6")]
    assert (claim.slack, claim.tightening.amount) == ("0", "1e-12")


def test_recheck_needs_no_search(run):
    code = (
        "import sys; sys.modules.update({'verify.prove': None, 'verify.refute': None})\n"
        "from verify.cli import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "recheck", run[2]], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "5 rechecked in full" in done.stdout


def test_recheck_refuses_what_was_altered(run):
    proved, refuted = run[1]["descent"], run[1]["descent.false"]
    assert recheck_claim(
        replace(proved, wording=refuted.wording, evidence=proved.evidence[1:])
    ).failures
    assert recheck_claim(replace(refuted, wording=proved.wording)).failures
    exact, proof = proved.evidence
    bare = {key: value for key, value in proof.certificate.items() if key != "member"}
    (failure,) = recheck_claim(
        replace(proved, evidence=[replace(proof, certificate=bare)])
    ).failures
    assert "satisfies the hypotheses" in failure
    (held,) = exact.measurements
    for altered in (
        replace(held, at=held.at | {"L": "1"}),
        replace(held, left=Bounds("7", "7")),
    ):
        evidence = [replace(exact, measurements=[altered]), proof]
        assert recheck_claim(replace(proved, evidence=evidence)).failures


def test_it_is_shown_everywhere(run):
    results, claims, _ = run
    text = as_text(claim_in_full(claims["descent.false"]))
    assert "f: function of a vector: smooth(L)" in text
    assert "x: vector" in text or "x: any vector" in text
    page = render(results)
    assert all(sign in page for sign in ("∇", "‖", "∑", "for\u00a0all"))
    assert to_junit(results).count("<failure") == 2


def test_set_values_narrow_the_statement():
    statement = "2 <= sum(a[i], i, 1, n)"
    assert checked(statement, SIGNS, pinned={"n": "3"}).verdict == "supported"
    assert checked(statement, SIGNS, pinned={"n": "1"}).witness["n"] == "1"
    paper = Paper("P")
    paper.claim("c", statement, SIGNS)
    with pytest.raises(InputError, match="only a single number can be set"):
        verify.run(paper, set={"a": 1})
    with pytest.raises(InputError, match="outside `given`"):
        verify.run(paper, set={"n": 0})


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ({"n": 2, "a[i]": "1/i"}, "not shown to lie in `given`"),
        ({"a[i]": "i"}, "no value for n"),
        ({"n": 2, "a": 1}, "as many indices"),
        ({"n": 2, "a[i]": "i", "m": 1}, "not a variable"),
    ],
)
def test_a_bad_instance_is_refused(at, message):
    paper = Paper("P")
    paper.claim("c", "a[1] >= 1", SIGNS, at=at)
    with pytest.raises(InputError, match=message):
        verify.run(paper)


def test_an_undefined_point_is_an_error():
    assert "undefined" in checked("log(a[1]) <= a[1]", "").reason
    assert checked("log(a[1]) <= a[1]", "a[1] > 0").verdict == "proved"


def test_contradictory_hypotheses_are_an_error(monkeypatch):
    absurd = checked("a[1] > 0", f"{SIGNS}; a[1] < 0")
    assert absurd.verdict == "error" and "are contradictory" in absurd.reason
    unknown = Evidence(Method.CERTIFIED, Outcome.INCONCLUSIVE, "No instance.")
    monkeypatch.setattr(general, "member_of", lambda _: unknown)
    assert checked("a[1] > 0", SIGNS, effort=Effort.QUICK).verdict == "undecided"


def test_a_proof_that_an_instance_contradicts_is_an_error(monkeypatch):
    false = Evidence(Method.CERTIFIED, Outcome.VIOLATED, "False.", witness=Witness({"n": "1"}))
    monkeypatch.setattr(general, "find_fault", lambda _, rounds: false if rounds.start else None)
    assert "contradict" in verify.check("a[1] > 0", SIGNS, 60, effort="deep").reason


def test_a_whole_variable_that_other_engines_leave_open_gets_an_induction():
    given = "n integer; n >= 1"
    result = checked("sum(1/sqrt(t*(t + 1)), t, 1, n) <= n", given)
    assert result.verdict == "proved"
    assert checked("sum(1/sqrt(t*(t + 1)), t, 1, n) <= n/2", given).verdict == "refuted"


def test_variables_have_their_kinds_and_look_alikes():
    statement = parse_statement(
        "Q[1, 2] + x_1 + eps[1] <= g(x[1]) + epsilon", "Q integer; g increasing; x[1] >= 0"
    )
    assert ranges(statement) == {
        "Q": "any family of integers, with 2 indices",
        "eps": "any family of reals",
        "epsilon": "any real",
        "g": "function of a real: increasing",
        "x": "family of reals",
        "x_1": "any real",
    }
    assert look_alikes(statement) == [
        "eps and epsilon are different variables. Are they meant as one?",
        "x_1 is a variable of its own, and not x[1].",
    ]


def test_a_proof_that_runs_out_of_time_shows_the_goal_that_is_left(monkeypatch):
    def late(*_):
        raise OutOfTime

    monkeypatch.setattr("verify.prove.general._in_rounds", late)
    result = verify.check("a[1] > 0", SIGNS, 60, effort="quick", by="a[n] > 0")
    assert "ran out of time" in result.reason
    assert "The goal that is left: a[n] > 0" in result.reason


def test_a_general_bound_is_tightened_at_its_own_instance_and_on_its_own_side():
    paper = verify.Paper("Tight")
    paper.define("roof(n) = 4*n")
    given = "n integer; n >= 5; 0 <= a[i] <= 3 for i in 1..n"
    paper.claim("sum", "sum(a[i], i, 1, n) <= roof(n)", given=given, at={"n": 5, "a[i]": "3"})
    (result,) = verify.run(paper, effort="quick").claims
    assert result.tightening.statement == "sum(a[i], i, 1, n) <= (1 - 0.26)*roof(n)"
