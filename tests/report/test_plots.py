"""Plots and tables of values: nothing is cut, unexplained or on the wrong side."""

import re
from dataclasses import replace

import pytest

import verify
from verify import Figure, Paper, Series
from verify.claims.evidence import Bounds, Estimate, Evidence, Measurement, Method, Outcome
from verify.language.parser import parse_statement
from verify.report.html import render
from verify.report.html.comparison import Comparison
from verify.report.html.comparison_plots import plots_of
from verify.report.html.plot import draw


def measured(left, right, outcome=Outcome.HELD, kind="bounded-mean", **at):
    """Each side is "value" or "low high"."""
    left, right = (Bounds(side.split()[0], side.split()[-1]) for side in (left, right))
    estimates = [Estimate("t", kind, 100, 0.01, {}, left)] * (left.lo != left.hi)
    return Measurement({k: str(v) for k, v in at.items()}, "", outcome, left, right, {}, estimates)


def simulated(*measurements, route=None, method=Method.SIMULATION):
    return Evidence(method, Outcome.HELD, "", route=route, measurements=list(measurements))


def compared(statement, *evidence):
    (relation,) = parse_statement(statement, "X ~ Normal(0, 1)").parts
    comparison = Comparison(relation, relation)
    for one in evidence:
        comparison.add(one)
    return comparison


def plotted(statement, *evidence):
    return [str(plot) for plot in plots_of(compared(statement, *evidence))]


def heights(svg, kind):
    outline = re.search(rf'<path d="([^"]*)" class="{kind}"', svg)[1]
    return [float(y) for y in re.findall(r"[\d.]+ ([\d.]+)", outline)]


def texts(svg):
    return re.findall("<text[^>]*>([^<]+)", svg)


@pytest.mark.parametrize("count", [1, 2, 6])
@pytest.mark.parametrize(("operator", "safe", "edge"), [("<=", max, "V208"), (">=", min, "V8")])
def test_a_simulated_bound_is_a_band_shaded_from_its_safe_end(count, operator, safe, edge):
    rows = [measured("0.1 0.45", "0.4 0.6", n=n) for n in range(count)]
    (svg,) = plotted(f"a {operator} b", simulated(*rows))
    band = heights(svg, "band")
    assert len(set(band)) == 2 and set(heights(svg, "allowed")) == {safe(band)}
    assert re.search(rf'{edge}H[\d.]+z" class="allowed"', svg)
    assert "lie in the orange band" in svg and "reaches the band shows no violation" in svg


def test_only_a_bar_that_reaches_the_bound_is_said_to():
    (crossing,) = plotted("a <= b", simulated(measured("0.4 0.7", "0.5")))
    (beyond,) = plotted("a <= b", simulated(measured("0.6 0.7", "0.5")))
    assert "reaches the bound" in crossing and "no violation" not in beyond


def test_an_interval_with_no_upper_end_is_no_value():
    (svg,) = plotted("a <= b", simulated(measured("0.1 inf", "0.5")))
    assert 'V8.0" class="whisker"' in svg and 'class="dots"' not in svg


def test_the_narrowest_bound_is_shown_and_the_others_are_kept():
    wide, narrow = measured("0.1 0.2", "0.3 0.7"), measured("0.1 0.2", "0.4 0.6")
    comparison = compared("a <= b", simulated(wide), simulated(narrow, route="f(n)"))
    (row,) = comparison.rows.values()
    assert comparison.bound(row) == narrow.right
    assert [comparison.other_bound(row, name) for name in row] == [wide.right, None]
    assert comparison.draws_only_the_bound(measured("0.1", "0.3 0.7"))
    assert not comparison.draws_only_the_bound(wide)


def test_a_method_keeps_its_colour_and_its_routes_are_named():
    draws, exact = measured("0.1 0.2", "1"), measured("0.15", "1")
    evidence = [simulated(draws, route=route) for route in (None, "exact_bound(n)")]
    evidence += [simulated(exact, route=route, method=Method.EXACT) for route in (None, "draws(n)")]
    (svg,) = plotted("a <= b", *evidence)
    assert re.findall(r'<i class="(c\d) points (\w+)"></i>(.*?)</li>', svg) == [
        ("c1", "disc", "simulated 1: as stated"),
        ("c1", "square", "simulated 2: <code>exact_bound(n)</code>"),
        ("c2", "diamond", "exact 1: as stated"),
        ("c2", "square", "exact 2: <code>draws(n)</code>"),
    ]


def test_a_long_quantity_is_written_whole_in_the_caption():
    term = "P(X + first_shift > second_shift + 1)"
    (alone,) = plotted(f"{term} <= b", simulated(measured("0.1 0.2", "1")))
    (added,) = plotted(f"b >= {term} + P(X > 0)", simulated(measured("1", "0.1")), simulated(
        measured("0.9 1", "0.1"), route="f"))  # fmt: skip
    assert "probability" in texts(alone) and "second_shift + 1) against its bound" in alone
    assert "right side" in texts(added) and "…" not in alone + added


def test_arrays_stay_off_the_axis_and_words_are_whole():
    names = ["count_projections", "maximum_likelihood", "last_phase", "ball_centre"]
    rows = [measured("1", "2", adversary=one, w=[[k, 0], [0, 1]]) for k, one in enumerate(names)]
    (svg,) = plotted("a <= b", simulated(*rows))
    assert {"adversary", "row", "maximum_", "likelihood"} <= set(texts(svg))
    assert "[" not in "".join(texts(svg)) and 'viewBox="-' in svg


def test_one_instance_is_plotted_only_if_it_has_an_interval():
    assert plotted("a <= b", simulated(measured("1", "2"), method=Method.EXACT)) == []
    (svg,) = plotted("a <= b", simulated(measured("1 1.5", "2")))
    assert "the one instance in the table" in texts(svg)


def test_a_violation_is_not_among_the_instances_left_out():
    rows = [measured("1", "2", n=n, k=n) for n in range(100, 139)]
    rows.append(measured("3", "2", Outcome.VIOLATED, n=139, k=139))
    plots = plotted("a <= b", simulated(*rows))
    assert len(plots) == 3 and "139" in texts(plots[-1]) and "8 of the 40 instances" in plots[-1]


def test_labels_along_the_axis_do_not_collide():
    svg = draw(Figure("t", "x", "y", [Series("s", [1.00001e-7, 1.00005e-7], [1, 2])]))
    (first, label), (second, _), *_ = re.findall(r'<text x="(\d+)" y="225">([^<]+)', svg)
    assert int(second) - int(first) > 7 * len(label)


@pytest.fixture(scope="module")
def wide_report(tmp_path_factory):
    paper = Paper("Wide")
    paper.claim(
        "wide", "(" + " + ".join(f"x^{k}" for k in range(2, 16, 2)) + ")/(x + 1) >= 0", "x > 0"
    )
    paper.claim("narrow", "1 < 2")
    results = verify.run(paper, effort="quick")
    rows = []
    for k in range(1, 4):
        at = {f"p{j}": f"{k}.23456e-{j + 10}" for j in range(12)} | {"w": [[k / 7] * 4] * 4}
        rows.append(measured("1.234e-9 5.678e-9", "0", **at))
    evidence = [simulated(*rows), simulated(*rows, route="f(x)")]
    claims = [replace(results.claims[0], evidence=evidence), results.claims[1]]
    path = tmp_path_factory.mktemp("wide") / "index.html"
    path.write_text(render(replace(results, claims=claims)), encoding="utf-8")
    return path


def test_a_printed_table_fits_the_page_and_breaks_no_number(wide_report, open_page):
    page = open_page(wide_report, width=700)
    page.emulate_media(media="print")
    table = page.locator("#wide .numbers")
    assert table.bounding_box()["width"] <= 700 and "[[" not in table.inner_text()
    lines = """cells => cells.map(cell => {
        const range = new Range(); range.selectNode(cell.firstChild);
        return range.getClientRects().length })"""
    assert set(table.locator("td").evaluate_all(lines)) == {1}
    told = page.locator("#wide details").inner_text()
    assert "Row 3 has" in told and "0.42857142857142855" in told and "simulated 2: f(x)" in told


def test_a_formula_that_scrolls_has_a_shaded_edge(wide_report, open_page):
    page = open_page(wide_report, width=260)
    page.add_style_tag(content="math { visibility: hidden }")

    def is_shaded(claim):
        box = page.locator(f"#{claim} .statement > .scroll")
        box.scroll_into_view_if_needed()
        at = box.bounding_box()
        strip = {"y": at["y"] + 5, "width": 3, "height": 3}
        edges = at["x"] + 1, at["x"] + at["width"] - 4
        return len({page.screenshot(clip=strip | {"x": x}) for x in edges}) == 2

    assert is_shaded("wide") and not is_shaded("narrow")


def test_a_profile_names_its_link_and_a_violation_too_small_to_see():
    paper = Paper("Chain")
    paper.claim("c", "x - 1 <= x <= (1 - 1e-6)*x", given="1 <= x <= 2")
    figures = {one.title: one.caption for one in verify.run(paper).claims[0].figures}
    assert "too little to see" in figures["The two sides of link 2 along x"]
    assert "too little" not in figures["The two sides of link 1 along x"]
