import json
import math
from pathlib import Path

import numpy as np
import pytest

import verify.apps
from verify.cli import main


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    """Runs a command line on `text`, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, text, code=0):
        Path("data.csv").write_text(text, encoding="utf-8")
        command, *options = line.split()
        assert main([command, "data.csv", *options]) == code
        printed = capsys.readouterr()
        if code:
            return printed.err
        return json.loads(printed.out) if "--json" in options else printed.out

    return run


def table(values):
    return "".join(f"item{index},{value}\n" for index, value in enumerate(values))


def offers(found):
    return {offer["guarantee"]["name"]: offer for offer in found["guarantees"]}


def games(*results):
    return "winner,loser\n" + "".join(f"{a},{b}\n" * times for (a, b), times in results)


def failed(found):
    return [failure["assumption"] for failure in found["failed_assumptions"]]


@pytest.mark.parametrize(("sign", "option"), [(-1, ""), (1, "--smallest")])
def test_equal_gaps_of_three_scales(run, sign, option):
    found = run(f"topk -k 3 --epsilon 6 --json {option}", table(range(0, sign * 30, sign * 3)))
    utility = offers(found)["Theorem 2.1"]["utility"]
    assert utility["scale"] == 1
    assert utility["bound"] == pytest.approx(0.439895, abs=1e-6)
    assert utility["exact"] == pytest.approx(0.933128001108177)
    assert utility["simulated"] == pytest.approx(0.933, abs=0.01)
    assert [item["label"] for item in found["top"]] == ["item0", "item1", "item2"]


@pytest.mark.parametrize(
    ("options", "scales"),
    [
        ("", {"Theorem 2.1": 70, "Sharpened": 30}),
        ("--monotone --sensitivity 2", {"Theorem 2.1": 140, "Sharpened": 30}),
        ("--with-values", {"Mended 2.1": 105, "Sharpened": 65}),
        ("--with-values --monotone", {"Mended 2.1": 105, "Sharpened": 50}),
        (
            "--delta 0.05",
            {"Theorem 2.1": 70, "Sharpened": 30, "Theorem 2.2": 40 * math.sqrt(7 * math.log(200))},
        ),
    ],
)
def test_each_guarantee_has_its_scale_or_a_reason(run, options, scales):
    found = offers(run(f"topk -k 7 --epsilon 0.2 --json {options}", table(range(10))))
    offered = {name: one["guarantee"]["scale"] for name, one in found.items() if one["utility"]}
    assert offered == pytest.approx(scales)
    assert all(one["guarantee"]["reason"] for one in found.values() if not one["utility"])


def test_any_of_the_tied_items_is_right(run):
    found = run("topk -k 2 --epsilon 1 --json", table([1000, 5, 5, 5, 4]))
    utility = offers(found)["Theorem 2.1"]["utility"]
    assert found["tied"] == 3
    assert 0.75 < utility["exact"] < 0.85
    assert utility["simulated"] == pytest.approx(utility["exact"], abs=0.015)
    assert utility["recall"] == pytest.approx((1 + utility["simulated"]) / 2)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_counts_at_the_limit_of_floats(run):
    found = run("topk -k 1 --epsilon 1 --json", table([1e308, 0, -1e308]))
    assert offers(found)["Theorem 2.1"]["utility"]["exact"] == pytest.approx(1)


def test_the_seed_decides_the_draws(run):
    first, again, other = (
        run(f"topk -k 2 --epsilon 1 --json --seed {seed}", table(range(5))) for seed in (1, 1, 2)
    )
    assert first == again
    assert first["curve"] != other["curve"]


def test_the_page_keeps_labels_as_text_and_leaves_a_claims_report_alone(run):
    Path("reports").mkdir()
    Path("reports/index.html").write_text("claims")
    labels = "<script>x</script>,9\n[bold]$x^2$,8\n\x1b[2Jc,7\nd,1\n"
    printed = run("topk -k 3 --epsilon 1 --delta 1e-6", labels)
    page = Path("reports/topk.html").read_text(encoding="utf-8")
    assert "Theorem 2.2 does not apply: it needs ε ≤ 0.2" in printed
    assert printed.count("not a private release") == page.count("not a private release") == 1
    assert "[bold]$x^2$" in printed
    assert "\x1b" not in printed + page
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert 'aria-label="Simulated recall"' in page
    assert Path("reports/index.html").read_text() == "claims"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-k 0 --epsilon 1", "Give 1 to 2"),
        ("-k 3 --epsilon 1", "Give 1 to 2"),
        ("-k 1 --epsilon 0", "--epsilon is 0"),
        ("-k 1 --epsilon nan", "--epsilon is nan"),
        ("-k 1 --epsilon 1 --delta 1", "--delta is 1"),
        ("-k 1 --epsilon 1 --example", "either a FILE or --example"),
        ("-k 1 --epsilon 1 --out data.csv", "Cannot write"),
    ],
)
def test_bad_options(run, options, message):
    assert message in run(f"topk {options}", table([3, 2, 1]), code=2)


def test_three_items_meet_every_assumption(run):
    results = [("BA", 3), ("AB", 7), ("CA", 6), ("AC", 4), ("CB", 5), ("BC", 5)]
    found = run("ranking --json", games(*results))
    assert [one["label"] for one in found["ranking"]] == ["C", "A", "B"]
    scores = [one["score"] for one in found["ranking"]]
    assert scores == pytest.approx([87 / 227, 83 / 227, 57 / 227])
    assert (found["tau1"], found["sensitivity"]) == pytest.approx((7 / 20, 2 / 13))
    assert failed(found) == []

    move = found["largest_change"]
    row = f"{move['winner']},{move['loser']}"
    after = run("ranking --json", games(*results).replace(row, row[::-1], 1))
    before = {one["label"]: one["score"] for one in found["ranking"]}
    moved = max(abs(one["score"] - before[one["label"]]) for one in after["ranking"])
    assert moved == pytest.approx(move["size"])


def test_a_path_has_no_sensitivity_but_a_largest_change(run):
    text = games(*((pair, 5) for pair in ("AB", "BA", "BC", "CB", "CD", "DC")))
    found = run("ranking --json", text)
    assert failed(found) == ["tau1 < 1"]
    assert found["sensitivity"] is None
    assert found["largest_change"]["size"] >= 1 / 20
    assert [one["rank"] for one in found["ranking"]] == [1, 1, 1, 1]
    assert "τ₁ = 1" in run("ranking", text)


def test_unequal_l_gets_the_bound_of_the_least(run):
    found = run("ranking --json", games(("AB", 1), ("BA", 1), ("BC", 3), ("CB", 1), ("AC", 5)))
    assert failed(found) == ["equal L"]
    assert found["sensitivity"] is None
    assert found["sensitivity_least_l"] == pytest.approx(2 / (2 * 2 * (1 - found["tau1"])))


def test_each_part_of_a_disconnected_graph_is_ranked(run):
    found = run("ranking --json", games(("AB", 3), ("BA", 1), ("DC", 4)))
    assert failed(found) == ["connected graph", "tau1 < 1"]
    rows = [(one["group"], one["rank"], one["label"], one["score"]) for one in found["ranking"]]
    assert rows == [(1, 1, "A", 0.75), (1, 2, "B", 0.25), (2, 1, "D", 1), (2, 2, "C", 0)]
    assert found["largest_change"]["size"] == pytest.approx(0.25)


def test_two_undefeated_items_leave_the_law_open(run):
    found = run("ranking --json", games(("AB", 2), ("CB", 2)))
    assert "unique stationary law" in failed(found)
    assert found["largest_change"] is None
    assert [one["label"] for one in found["ranking"]] == ["A", "C", "B"]


def test_a_change_that_would_leave_the_law_open_is_named(run):
    printed = run("ranking", games(("BA", 1), ("AB", 2), ("CB", 3), ("DC", 3)))
    assert "Reversing the win of 'B' over 'A' would leave" in printed
    assert printed.count("not a private release") == 1


@pytest.mark.parametrize(
    ("line", "name"), [("topk -k 5 --epsilon 1", "counts.csv"), ("ranking", "comparisons.csv")]
)
def test_the_examples_ship_with_the_package(line, name, tmp_path):
    assert main([*line.split(), "--example", "--out", str(tmp_path)]) == 0
    shipped = Path(verify.apps.__file__).parent / "examples" / name
    assert shipped.read_bytes() == (Path(__file__).parents[2] / "examples" / name).read_bytes()


TRIANGLE = games(("BA", 3), ("AB", 7), ("CA", 6), ("AC", 4), ("CB", 5), ("BC", 5))


def test_the_answer_comes_first_with_the_least_scale(run):
    first, accuracy, papers = run("topk -k 7 --epsilon 2", table(range(10))).splitlines()[1:4]
    assert "Laplace noise of scale λ = 3 " in first
    assert accuracy.startswith("Expect a recall of")
    assert "By checks at instances, and no proof, that is differentially private" in first
    assert "For a proved guarantee, Theorem 2.1 gives λ = 7," in papers


def test_a_private_ranking_is_the_selection_on_its_scores(run):
    found = run("ranking -k 1 --epsilon 0.2 --delta 0.01 --rho 0.5 --json", TRIANGLE)
    private, s = found["private"], 2 / (2 * 10 * (1 - 0.5))
    scales = {name: one["guarantee"]["scale"] for name, one in offers(private).items()}
    assert scales["Theorem 2.1"] == pytest.approx(2 * s / 0.2)
    assert scales["Theorem 2.2"] == pytest.approx(8 * s * math.sqrt(math.log(300)) / 0.2)
    noisy = np.array([87, 83, 57]) / 227 + np.random.default_rng(0).laplace(0, 2, (40_000, 3))
    recall = offers(private)[private["recommended"]]["utility"]["recall"]
    assert recall == pytest.approx(np.mean(noisy.argmax(axis=1) == 0), abs=0.015)


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        ("--rho 0.35", TRIANGLE, "Laplace noise of scale λ = 0.307693 to each score"),
        ("", TRIANGLE, "is the best case and is not public"),
        ("--rho 0.3", TRIANGLE, "guaranteed to make this ranking private. τ₁ = 0.35 is above ρ"),
        ("--rho 0.9", games(("AB", 3), ("DC", 4)), "No scale of Laplace noise is guaranteed"),
    ],
)
def test_rho_must_bound_the_data(run, options, text, words):
    assert words in run(f"ranking -k 1 --epsilon 1 {options}", text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-k 1", "needs --epsilon too"),
        ("--rho 0.5", "needs -k and --epsilon too"),
        ("-k 3 --epsilon 1", "Give 1 to 2"),
        ("-k 1 --epsilon 1 --rho 1", "--rho is 1"),
        ("-k 1 --epsilon 1 --rho nan", "--rho is nan"),
    ],
)
def test_bad_options_of_a_ranking(run, options, message):
    assert message in run(f"ranking {options}", TRIANGLE, code=2)
