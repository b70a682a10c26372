import json
from fractions import Fraction

import pytest

from verify.cli import main
from verify.report.files import from_json

GAUSSIAN = "Phi(1/(2*s) - eps*s) - exp(eps)*Phi(-1/(2*s) - eps*s) <= delta"
NOISE = "s = sqrt(2*log(1.25/delta))/eps"


@pytest.fixture
def check(capsys):
    def run(*arguments):
        code = main(["check", "--timeout", "120", *arguments])
        captured = capsys.readouterr()
        return code, captured.out + captured.err

    return run


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["log(1+x) <= x", "--given", "x > -1"], 0, "proved"),
        (["-x^2 <= 0"], 0, "x: any real"),
        (["x*y > 0", "--given", "x > 0", "--given", "y > 0"], 0, "proved"),
        (["x*log(x) >= -0.367879441171", "--given", "x > 0"], 1, "-0.367879441171\n"),
        (["erfc(1e10) >= exp(-1e20)"], 1, "e-43429448190325182776"),
        (["log(x) <= x"], 2, "undefined"),
        (["2x <= 1"], 2, "2*x"),
        (["x <= 1", "--givn", "x < 0"], 2, "no option --givn"),
        (["x", "<=", "1"], 2, "in quotes"),
        (["x <= 1", "--sharpen", "c"], 2, "it has x"),
        (["x^2 >= 0", "--timeout", "0.001"], 3, "undecided"),
    ],
)
def test_exit_codes(check, arguments, code, words):
    found, output = check(*arguments)
    assert (found, words in output) == (code, True), output


def test_explain_adds_the_proof(check):
    _, brief = check("1 + x <= exp(x)")
    _, full = check("1 + x <= exp(x)", "--explain")
    assert full.count("\n") > brief.count("\n") + 2


def test_json_is_one_document_that_reads_back(check):
    _, output = check("log(1+x) < x", "--given", "x > -1", "--json")
    (claim,) = from_json(output).claims
    assert (claim.verdict, claim.witness) == ("refuted", {"x": "0"})


def test_sharpen_encloses_the_best_constant_from_both_sides(check):
    given = "x >= 0; c = 1.44"
    code, output = check("min(1, x) <= c*log(1+x)", "--given", given, "--sharpen", "c", "--json")
    (repair,) = json.loads(output)["repairs"]
    (boundary,), (stretch,) = repair["boundaries"], repair["stretches"]
    assert (code, boundary["false_at"], boundary["unrefuted_at"]) == (1, "1.44269", "1.4427")
    assert stretch["condition"] == "c = 1.4427"
    assert stretch["certificate"]


def test_range_of_the_classical_gaussian_mechanism(check):
    given = f"eps > 0; delta = 1e-5; {NOISE}"
    _, output = check(GAUSSIAN, "--given", given, "--range", "eps", "--json", "--timeout", "20")
    (boundary,) = json.loads(output)["repairs"][0]["boundaries"]
    assert (boundary["fails"], boundary["false_at"]) == ("above", "8.4198")
    assert Fraction(boundary["unrefuted_at"]) == Fraction("8.4197")


def test_range_says_which_side_is_certified(check):
    _, output = check("x^2 <= 2", "--range", "x")
    assert "certified by witness: false at x = -1.4143" in output
    assert "certified by witness: false at x = 1.4143" in output
    assert "certified by proof: true for -1.4142 <= x <= 1.4142" in output


@pytest.mark.parametrize(("claim", "words"), [("x^2 >= 0", "No value"), ("x^2 < 0", "every value")])
def test_range_without_a_boundary(check, claim, words):
    assert words in check(claim, "--range", "x")[1]
