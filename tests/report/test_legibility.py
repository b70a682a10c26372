"""Proofs, formulas and plots as a reader meets them."""

import random
import re
from fractions import Fraction

import pytest

import verify
from verify import Figure, Paper, Series
from verify.claims.evidence import Step
from verify.intervals.rational import fold
from verify.language.parser import parse_statement
from verify.prove.legibility import tidy, with_plain_names
from verify.report.html import render
from verify.report.html.inline import inline, italic
from verify.report.html.mathml import typeset
from verify.report.html.plot import draw
from verify.terms import tree


@pytest.mark.parametrize(
    ("statement", "given", "said"),
    [
        ("log(3) >= 1.098", "", "left side is 1.09861 and the right side is 1.098"),
        ("1/v > 1/(b + v)", "b > 0; v > 0", "difference of the sides is b/(v*(v + b))"),
        ("1/ceil(1/d) <= d", "0 < d < 1", "d*ceil(1/d) - 1 >= 0"),
        ("KL(Normal(a, 1), Normal(0, 1)) == a^2/2", "", "For all x, an antiderivative"),
        ("sum(l[t], t, 1, T) <= T*B", "T integer; T >= 1; l[t] <= B for t in 1..T", "From (1)"),
    ],
)
def test_a_proof_shows_its_values_and_no_raw_name(statement, given, said):
    steps = [step for one in verify.check(statement, given).evidence for step in one.steps]
    told = " ".join(f"{step.text} {step.formula}" for step in steps)
    assert said in told
    assert not re.search(r"_\b", told)


def test_a_new_name_takes_no_letter_that_is_in_use():
    (step,) = with_plain_names([Step("For all u_,", "u_ + u + x + own_")], ["own_"])
    assert step == Step("For all y,", "y + u + x + own_")


def test_hypotheses_are_set_in_italics():
    assert italic("f < n") == '<span class="f"><i>f</i> &lt; <i>n</i></span>'


def test_tidying_keeps_the_value():
    rng, values = random.Random(0), {"x": tree.number(Fraction(3, 7)), "y": tree.number(-5)}

    def term(depth):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice([*map(tree.Name, "xxyy"), *map(tree.number, (0, 1, -1, 2))])
        if rng.random() < 0.25:
            return tree.Negative(term(depth - 1))
        return tree.Binary(rng.choice("++--**/^"), term(depth - 1), term(depth - 1))

    compared = 0
    for one in (term(4) for _ in range(2000)):
        if isinstance(value := fold(tree.substitute(one, values)), tree.Number):
            assert fold(tree.substitute(tidy(one), values)) == value, one
            compared += 1
    assert compared > 1000


@pytest.mark.parametrize(
    ("formula", "seen"),
    [
        ("2^-n*x[i + 1]^(a + b) <= eps_adv", "2^{−n}·x_{i + 1}^{a + b} ≤ ε_{adv}"),
        ("a^b^c/sqrt(x)^2", "a^{b^{c}}/(√(x))^{2}"),
        ("sum(a[i], i, 1, n)^2 - E[abs(X)]", "(∑_{i=1…n}[a_{i}])^{2} − 𝔼[|X|]"),
        ("eps + epsilon + x_1 + x[1]", "eps + epsilon + x_1 + x_{1}"),
        ("<b>(", "&lt;b&gt;("),
    ],
)
def test_a_formula_as_running_text(formula, seen):
    shown = str(inline(formula)).replace("<sup>", "^{").replace("<sub>", "_{")
    assert re.sub("</?span.*?>", "", re.sub("</su[bp]>", "}", shown)) == seen


def test_arbitrary_random_variables_are_typeset():
    statement = parse_statement("P(X > 0 given Y) <= E[X^2 given Y]", "X, Y random")
    seen = re.sub("<[^>]*>", "", str(typeset(statement.assertion.formula)))
    assert seen.startswith("ℙ(X&gt;0∣Y)≤𝔼[X2∣Y]")
    given = "n integer; n >= 1; X, Y random; X determined by Y[1..n, 1..2]"
    assumed = map(typeset, parse_statement("E[X] <= 1", given).assumptions)
    assert "Y1…n,1…2" in re.sub("<[^>]*>", "", "".join(assumed))


def test_zero_has_a_tick_of_its_own_on_a_log_axis_and_markers_are_filled():
    figure = Figure(
        "t", "x", "y", [Series("simulated", [1, 2, 3], [1, 1e-70, 0], "points")], log_y=True
    )
    svg = draw(figure)
    zero = float(re.search(r'y="([\d.]+)" class="end">0<', svg)[1]) - 4
    heights = [float(y) for y in re.findall(r"M[\d.]+ ([\d.]+)m", svg)]
    assert heights[2] == pytest.approx(zero, abs=1) and heights[2] > heights[1] + 15
    assert "h0" not in svg


def test_a_plot_names_its_parameters_and_the_allowed_side():
    paper = Paper("P")

    @paper.exact
    def size(n, kind):
        return n

    paper.claim("one", "size(n, 1) >= n/2", "n > 0", at={"n": [1, 2, 4]})
    paper.claim("two", "2*n >= size(n, kind)", "n > 0", at={"n": [1, 2], "kind": ["a", "b"]})
    one, two = re.findall("<figure.*?</figure>", render(verify.run(paper)))
    assert "allowed: above it" in one and ">n</text>" in one and ">size(n, 1)</text>" in one
    assert "allowed: below it" in two and ">kind</text>" in two and ">b</text>" in two


def test_a_claim_with_instances_is_not_told_to_name_some():
    paper = Paper("P")
    given = "n integer; n >= 1; t > 0; S ~ Binomial(n, 1/2)"
    paper.claim("c", "P(S - n/2 >= t) <= exp(-2*t^2/n)", given, at={"n": 4, "t": 1})
    (claim,) = verify.run(paper, effort="quick").claims
    assert claim.verdict == "supported"
    assert not any("`at`" in one.summary for one in claim.evidence)
