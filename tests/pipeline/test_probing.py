import itertools
import time
from fractions import Fraction
from random import Random

import pytest

import verify
from verify.claims.instances import read_value
from verify.kernel.points import contains
from verify.language.parser import parse_statement
from verify.pipeline.probing import _in_time
from verify.pipeline.recheck import recheck_claim
from verify.refute.edges import edge_points
from verify.terms import tree


def cells_paper(given, **options):
    """True where 1/width is whole, which is all that the author lists."""
    paper = verify.Paper("Cells")

    @paper.exact
    def cell(width):
        return Fraction(1, 1 // width)

    paper.claim("cell", "cell(width) <= width", given=given, at={"width": [0.1, 0.25]}, **options)
    return paper


def only(results):
    (result,) = results.claims
    assert not recheck_claim(result).failures
    return result


def test_a_claim_that_is_false_between_its_instances_is_refuted_only_by_probing():
    assert only(verify.run(cells_paper("0 < width <= 1"))).verdict == "supported"
    result = only(verify.run(cells_paper("0 < width <= 1"), probe=True))
    assert result.verdict == "refuted"
    assert (1 / Fraction(result.witness["width"])).denominator != 1


def test_a_true_claim_keeps_its_verdict_and_scope():
    paper = verify.Paper("Squares")

    @paper.exact
    def squares(n):
        return sum(i * i for i in range(n + 1))

    paper.claim("squares", "squares(n) <= n^3", given="n integer; 1 <= n <= 50", at={"n": 7})
    plain, probed = (only(verify.run(paper, probe=probe)) for probe in (False, True))
    assert (probed.verdict, probed.scope) == ("supported", plain.scope)
    points = [one.at["n"] for item in probed.evidence if item.probed for one in item.measurements]
    assert points[:2] == ["50", "1"]
    assert len(points) == len(set(points)) > 8


def test_a_sampler_is_refuted_at_a_corner_within_the_error_budget():
    paper = verify.Paper("Coins")

    @paper.sampler(within=(0, 1))
    def coin(p, side, rng, size):
        assert side == "heads"
        return rng.random(size) < p

    at = {"p": 0.3, "side": "heads"}
    paper.claim("coin", "E[coin(p, side)] <= 3/4", given="0 < p < 1", at=at)
    result = only(verify.run(paper, probe=True))
    assert (result.verdict, result.witness) == ("refuted", {"p": "0.986", "side": "heads"})


def test_code_that_fails_inside_given_is_a_warning_and_code_that_hangs_is_given_up():
    paper = verify.Paper("Partial")

    @paper.exact
    def ratio(n):
        while n == 9:
            pass
        return Fraction(1, n - 1)

    paper.claim("ratio", "ratio(n) <= 1", given="n integer; 1 <= n <= 9", at={"n": 3})
    result = only(verify.run(paper, probe=True, timeout=20))
    assert result.verdict == "supported"
    assert "ratio(n=1) failed" in result.warnings[0]
    assert "not measured at 2" in result.evidence[-1].summary


def test_a_value_that_was_set_stays():
    result = only(verify.run(cells_paper("0 < width <= 1"), probe=True, set={"width": 0.5}))
    assert result.verdict == "supported"


@pytest.mark.parametrize(
    ("given", "start", "reached"),
    [
        ("0 < a <= b; 2*b < c <= 1", {"a": "1/100", "b": "1/20", "c": "1/5"}, {"c": 1}),
        ("a integer; b integer; 1 <= a < b <= 12", {"a": 2, "b": 5}, {"a": 11, "b": 12}),
        ("a == 2*b/c; 0 < b <= 3; 1 <= c <= 2", {"a": 2, "b": 1, "c": 1}, {"a": 3, "b": 3}),
        ("a^2 + b^2 <= 2; b == sqrt(1/2 + a^2)", {"a": "1/2", "b": "sqrt(3/4)"}, {}),
        ("a >= 1; b < 0", {"a": 2, "b": -1}, {"a": 8, "b": Fraction(-1, 4)}),
    ],
)
def test_points_lie_in_the_domain_and_reach_its_corners(given, start, reached):
    domain = parse_statement("a <= b + 100", given).domain
    origin = {name: read_value(name, value) for name, value in start.items()}
    points = list(itertools.islice(edge_points(domain, [origin], list(start), Random(0)), 12))
    assert all(contains(domain, point) for point in points)
    assert len({tuple(point.items()) for point in points}) >= 5
    assert {name: points[0][name] for name in reached} == {
        name: tree.Number(Fraction(value)) for name, value in reached.items()
    }


def test_the_time_limit_ends_a_search_for_points():
    def endless():
        yield {"x": tree.ONE}
        while True:
            pass

    assert len(list(_in_time(endless(), time.monotonic() + 0.05))) <= 1
