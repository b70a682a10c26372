from fractions import Fraction

import pytest

from verify import InputError, Paper, run
from verify.report.files import read_results


@pytest.fixture
def paper():
    paper = Paper("Notebook")

    @paper.sampler(within=(0, 1))
    def coin(p, rng, size):
        return rng.random(size) < p

    paper.claim("coin", "E[coin(p)] <= 1/2", given="0 < p < 1", at={"p": 0.25})
    paper.claim("square", "x^2 >= 0")
    return paper


@pytest.mark.parametrize("value", [0.75, "3/4", Fraction(3, 4)])
def test_set_moves_only_the_claims_that_have_the_name(paper, value):
    assert [c.verdict for c in run(paper, set={"p": value}).claims] == ["refuted", "proved"]


def test_a_paper_gives_the_same_draws_here_alone_and_on_a_worker(paper, tmp_path):
    here = run(paper, seed=1).claims[0]
    sent = run(paper, "coin", seed=1, jobs=1, out=tmp_path)
    assert sent.claims[0].evidence[0].measurements == here.evidence[0].measurements != []
    assert run(paper, seed=2).claims[0].evidence[0].measurements != here.evidence[0].measurements
    assert read_results(tmp_path) == sent


def test_a_step_outside_the_set_value_is_checked_as_stated():
    paper = Paper("Steps")
    paper.claim("step", "x <= 1/2", given="0 < x < 1", expect="refuted")
    paper.claim("main", "x^2 >= 0", uses="step")
    (main,) = run(paper, "main", set={"x": 5}).claims
    assert main.rests_on_refuted == ["step"]


def test_an_instance_outside_the_domain_stops_the_run(paper):
    paper.claim("outside", "x >= 0", given="x > 0", at={"x": -1})
    with pytest.raises(InputError, match=r"test_api.py:\d+: outside: .* outside `given`"):
        run(paper)


@pytest.mark.parametrize(
    "keywords",
    [{"seed": -1}, {"effort": "fast"}, {"jobs": 0}, {"timeout": "1"}, {"error_budget": 0}],
)
def test_bad_options_are_named(paper, keywords):
    with pytest.raises(InputError, match=f"^{next(iter(keywords))} is"):
        run(paper, **keywords)
