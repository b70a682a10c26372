import subprocess
import sys

import pytest

import verify
from verify import Figure, Paper, Series
from verify.report.html import render
from verify.report.html.claim_view import ClaimView
from verify.report.html.findings import findings
from verify.report.html.markup import prose
from verify.report.reproduction import reproduction

HOSTILE = '</title></svg></math>"><img src=x onerror=alert(1)><script>alert(1)</script>{{ 7*7 }}'


def test_the_users_words_stay_text(tmp_path, open_page):
    paper = Paper(HOSTILE, citation=HOSTILE, note=HOSTILE)

    def value(label):
        return 2

    value.__doc__ = HOSTILE
    paper.exact(value)

    def figure():
        return Figure(HOSTILE, HOSTILE, HOSTILE, [Series(HOSTILE, [1, 2], [3, 4])], HOSTILE)

    words = dict.fromkeys(("title", "where", "note", "finding", "unchecked"), HOSTILE)
    paper.claim(HOSTILE, "value(label) <= 1", at={"label": HOSTILE}, figure=figure, **words)
    paper.claim("theorem", "x^2 >= 0", uses=[HOSTILE])
    path = tmp_path / "index.html"
    path.write_text(render(verify.run(paper)), encoding="utf-8")
    page = open_page(path, width=375)
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    assert page.locator(".claim h3").first.text_content() == HOSTILE
    assert HOSTILE in page.locator(".plot svg").first.text_content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_findings_are_kept_apart_with_the_gravest_first():
    paper = Paper("test")
    paper.claim("slip", "1 > 2", consequence="misprint", caveat="transcription")
    paper.claim("typo", "1 > 2", consequence="misprint")
    paper.claim("step", "1 > 2")
    paper.claim("rebuilt", "1 > 2", caveat="reconstruction")
    paper.claim("theorem", "1 > 2", uses=["step"])
    paper.claim("fine", "1 < 2")
    groups = findings(verify.run(paper).claims)
    ids = [[claim.id for claim in group.claims] for group in groups]
    assert ids == [["theorem"], ["rebuilt"], ["step"], ["typo"], ["slip"]]


def test_greek_indices_and_powers_in_prose_are_set_and_the_rest_is_escaped():
    assert prose("<b> δ_adv^(1/κ) x^2") == "&lt;b&gt; δ<sub>adv</sub><sup>1/κ</sup> x^2"
    assert prose("q_i, n_max, my_x, a_b.py") == "q<sub>i</sub>, n_max, my_x, a_b.py"
    assert prose("`<q_i>`") == "<code>&lt;q_i&gt;</code>"


def test_the_hypotheses_are_grouped_and_each_bound_is_said_once():
    paper = Paper("Bounds")
    paper.claim("c", "k < m + a", given="m, k integer; 1 <= k < m; m >= 2; k < m + 1; a > 0")
    shown = [one.striptags() for one in ClaimView(verify.run(paper).claims[0]).hypotheses]
    assert shown == ["m, k integer", "m ≥ 2", "k < m + 1", "1 ≤ k < m", "a > 0"]


def test_results_render_in_a_notebook():
    assert "refuted" in verify.check("x^2 > 0")._repr_html_()


def test_values_beyond_floats_are_plotted_as_logarithms():
    paper = Paper("test")
    paper.claim("tiny", "exp(-n) <= 2^-n", "n > 0", at={"n": [1000, 5000]})
    assert "log₁₀ of exp(-n)" in render(verify.run(paper))


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("log(1 + x) < x", "x > -1"),
        ("x*log(x) > -exp(-1)", "x > 0"),
        ("log(cosh(x)) >= |x| - 0.693147180559", ""),
        ("sqrt(2*log(log(n))) <= 3", "n >= 3"),
        ("Phi(-lambda) >= exp(-lambda^2/2)/10^7", "lambda > 0"),
        ("floor(1/d)*d >= 1", "0 < d < 1"),
        ("(1/3)^x' <= 2^-2 - log2(ε)", "ε > 0"),
        ("P(S/1000 - 0.1 >= 0.073) <= 1e-12", "S ~ Binomial(1000, 0.1)"),
        ("P(X - Y <= -2) <= 0.13", "X, Y ~ Laplace(0, 1)"),
        ("density(X + Y, 1) >= 0.4", "X, Y ~ Exponential(1)"),
        ("Var[|X|] >= 0.37", "X ~ Normal(0, 1)"),
        ("KL(Poisson(2), Poisson(3)) <= 0.18", ""),
        ("integral(|x - 1/3|, x, 0, 1) <= 0.27", ""),
        ("sum(2^-i, i, 0, inf) <= 1.99", ""),
        ("limit((exp(x) - 1)/x, x, 0) == 0", ""),
        ("1 - Phi(30) <= exp(-460)", ""),
        ("P(X > 300) <= exp(-301)", "X ~ Laplace(0, 1)"),
        ("P(|X - 1| > 2) <= 0.16", "X ~ Normal(0, 1)"),
        ("P((X - 1/2)^2 <= 0.04) <= 0.3", "X ~ Uniform(0, 1)"),
        ("P(1 < X < 2) <= 0.1", "X ~ Normal(0, 1)"),
        ("diff(x^3, x) <= 1", "0 < x < 2"),
    ],
)
def test_a_refutation_has_a_script_that_reproduces_both_sides(statement, given):
    result = verify.check(statement, given, timeout=120)
    made = reproduction(result)
    assert made.trusted == []

    def run(script):
        return subprocess.run([sys.executable, "-I", "-c", script], capture_output=True, text=True)

    done = run(made.script)
    assert done.returncode == 0, done.stderr
    *_, left, right, conclusion = done.stdout.splitlines()
    printed = [float(left.removeprefix("left side:")), float(right.removeprefix("right side:"))]
    assert conclusion.endswith("so it fails here.")
    witness = next(one.witness for one in result.evidence if one.witness)
    for shown, stored in zip(printed, (witness.left, witness.right), strict=True):
        numerator, _, denominator = stored.lo.partition("/")
        assert shown == pytest.approx(float(numerator) / float(denominator or 1), rel=1e-9)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("integral(exp(-(x - 100)^2), x, -inf, inf) <= 1", ""),
        ("integral(floor(x), x, 0, 5.5) <= 12.49", ""),
        ("P(S <= 2) <= 0.9", "S ~ Binomial(10^9, 1e-9)"),
    ],
)
def test_a_term_that_mpmath_gets_wrong_or_never_ends_is_taken_from_the_run(statement, given):
    made = reproduction(verify.check(statement, given, timeout=120))
    assert len(made.trusted) == 1
    assert subprocess.run([sys.executable, "-I", "-c", made.script], timeout=60).returncode == 0
