import math
import re
import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from verify.errors import InputError
from verify.models import optimization as models
from verify.models.optimization import Setting, gaussian_noise, likelihood, play, transcript

rng = np.random.default_rng
ROOT = Path(__file__).parents[3]
ADVERSARIES = [
    models.proportional, models.ball_centre, models.last_phase, models.unwrap_offsets,
    models.count_projections, models.maximum_likelihood,
]  # fmt: skip


@pytest.mark.parametrize(
    ("values", "condition"),
    [
        ({"kappa": 0.5}, "kappa > 1"),
        ({"p": 0.5}, "1/2 < p < 1"),
        ({"delta": 0.6}, "delta <= 1/2"),
        ({"delta_adv": 0}, "0 < delta_adv <= 1"),
        ({"sigma": math.nan}, "finite"),
        ({"eps": "small"}, "finite"),
        ({"T": 10.5}, "whole number"),
        ({"x1": 2}, "x1 <= 1"),
    ],
)
def test_a_setting_names_the_condition_it_breaks(values, condition):
    with pytest.raises(InputError, match=condition):
        Setting(**values)


@pytest.mark.parametrize("S", range(1, 120))
def test_a_whole_number_of_cells_survives_rounding(S):
    setting = Setting(delta_adv=1 / S)
    assert (setting.S, setting.tiled().S, setting.cell_of(1.0)) == (S, S, S - 1)


@pytest.mark.parametrize(
    ("protocol", "options", "message"),
    [
        (lambda ask, *_: ask(1.5), {}, r"within \[0, 1\]"),
        (lambda ask, *_: ask(math.nan), {}, r"within \[0, 1\]"),
        (lambda ask, *_: ask.mean(0.5, 100), {}, "more than T = 10"),
        (lambda ask, *_: ask.mean(0.5, 0), {}, "times"),
        (lambda *_: None, {}, "must return its guess"),
        (lambda *_: 0.5, {"adversaries": [lambda *_: math.nan]}, "must return its guess"),
        (lambda *_: 0.5, {"adversaries": models.last_phase}, "in a list"),
        (lambda *_: 0.5, {"minimisers": 1.5}, r"0 <= x\* <= 1"),
        (lambda *_: 0.5, {"minimisers": [0.1, 0.2]}, "one for each run"),
        (lambda *_: 0.5, {"runs": 0}, "at least 1"),
    ],
)
def test_a_faulty_part_gets_a_clear_error(protocol, options, message):
    with pytest.raises(InputError, match=message):
        play(protocol, gaussian_noise, Setting(T=10), rng=rng(0), **options)


def test_privacy_needs_a_ball_narrower_than_a_cell():
    with pytest.raises(InputError, match=r"2\*eps_adv < delta_adv"):
        play(models.bisection, models.exact_sign, Setting(eps_adv=0.05), ADVERSARIES, rng=rng(0))


@pytest.mark.parametrize("compiled", [False, True])
def test_an_adversary_gets_its_own_copy_of_the_queries_and_its_own_coins(compiled):
    setting, source, seen = Setting(T=100, T1=5), rng(0), []

    def scribbler(queries, public, coins):
        assert queries.base is None and public is setting and coins is not source
        seen.append(queries.copy())
        queries[:] = -1
        return 0.5

    play(models.epoch_gd, gaussian_noise, setting, [scribbler] * 3, rng=source, compiled=compiled)
    assert len(seen[0]) == 100 and seen[0].min() >= 0
    assert np.array_equal(seen[0], seen[1]) and np.array_equal(seen[0], seen[2])


@pytest.mark.parametrize("adversary", ADVERSARIES)
@pytest.mark.parametrize("queries", [[], [0.3], np.linspace(0, 1, 50_001)])
def test_our_adversaries_guess_on_any_transcript(adversary, queries):
    assert 0 <= adversary(np.array(queries), Setting(), rng(0)) <= 1


@pytest.mark.parametrize(("eps", "queries"), [(1e-3, 69), (1e-4, 99), (1e-6, 169)])
def test_replicated_bisection_is_accurate_with_the_known_budget(eps, queries):
    games = play(
        models.replicated_bisection, models.exact_sign, Setting(eps=eps), rng=rng(0), runs=100
    )
    assert set(games.query_counts) == {queries} and games.errors.max() < eps


def test_plain_bisection_gives_its_minimiser_away():
    games = play(
        models.bisection, models.exact_sign, Setting(), [models.last_phase], rng=rng(0), runs=200
    )
    assert games.errors.max() < 1e-4 and games.wins.mean() > 0.8


def test_noisy_bisection_matches_the_reference_protocol():
    protocol = partial(models.noisy_replicated_bisection, votes=7, rounds=30)
    games = play(protocol, models.noisy_sign, Setting(p=0.9), rng=rng(0), runs=1000)
    assert set(games.query_counts) == {363}
    assert np.mean(games.errors >= 1e-4) == pytest.approx(0.0367, abs=0.02)


def test_algorithm_1_leaks_to_adversaries_who_read_its_first_epoch():
    setting = Setting(T=10**5)
    players = [models.maximum_likelihood, models.count_projections, models.last_phase]
    games = play(models.replicated_epoch_gd, gaussian_noise, setting, players, rng=rng(0), runs=200)
    likeliest, counting, naive = games.wins.mean(axis=1)
    assert min(likeliest, counting) > 0.9 and naive < 0.18


def test_the_plain_algorithm_leaks_too():
    games = play(
        models.replicated_epoch_gd, gaussian_noise, Setting(T=10_000, T1=300),
        [models.maximum_likelihood], rng=rng(0), runs=15, compiled=False,
    )  # fmt: skip
    assert games.wins.sum() >= 10


def test_unwrapping_follows_an_iterate_that_moves_slowly():
    setting = Setting(T=10**5, kappa=3, W=3000, sigma=0.01)
    games = play(
        models.replicated_epoch_gd,
        gaussian_noise,
        setting,
        [models.unwrap_offsets],
        rng=rng(0),
        runs=20,
    )
    assert games.guesses[0] == pytest.approx(games.estimates)


@pytest.mark.parametrize("kappa", [2, 3])
def test_the_filter_sums_over_every_path_of_cells(kappa):
    setting, step = Setting(delta_adv=1 / 3, sigma=0.4, kappa=kappa), 0.7
    offsets, candidates = [0.1, 0.0, 0.25, 1 / 3, 0.05], np.array([0.2, 0.53, 0.87])

    def chance(x, minimiser, later):
        if not later:
            return 1.0
        law = stats.norm(x - step * models.Power(minimiser, kappa).gradient(x), step * 0.4)
        walls = {0.0: [(0, law.cdf(0))], 1 / 3: [(1, law.sf(1))]}
        moves = walls.get(later[0], [(y, law.pdf(y)) for y in setting.replicas(later[0])])
        return sum(weight * chance(y, minimiser, later[1:]) for y, weight in moves)

    expected = np.log([chance(0.5, minimiser, offsets) for minimiser in candidates])
    found = likelihood.log_likelihoods(np.array(offsets), candidates, step, setting)
    assert found - found[0] == pytest.approx(expected - expected[0], abs=1e-7)


def test_the_repair_holds_every_adversary_near_one_in_ten():
    games = play(
        models.two_stage, gaussian_noise, Setting(T=60_000), ADVERSARIES, rng=rng(0), runs=800
    )
    assert games.wins.mean(axis=1).max() < 0.14 and np.median(games.errors) < 0.02


@pytest.mark.parametrize(("bias", "guess"), [(0, 0.01), (0.1, 0.51)])
def test_knowing_the_offset_exposes_a_wrong_cell(bias, guess):
    def oracle(f, x, setting, source, size):
        return models.Answer(np.full(size, f.gradient(x) + bias) if size else f.gradient(x))

    setting = Setting(T=19 * 30, T1=2)
    queries = transcript(models.two_stage, oracle, setting, 0.31, rng=rng(0))
    assert models.told_the_offset(queries, setting, 0.01) == pytest.approx(guess)


def test_the_example_plays_a_new_protocol_and_a_new_adversary(capsys):
    runpy.run_path(str(ROOT / "examples" / "own_adversary.py"))["main"](runs=100)
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    table = {name: list(map(float, numbers)) for name, *numbers in rows}
    assert table["replicated_epoch_gd"][2] > 0.9 and table["replicated_epoch_gd"][3] > 0.12
    assert table["grid_search"][0] < 0.01 and max(table["grid_search"][1:]) < 0.2


def test_the_manual_names_everything_public():
    page = (ROOT / "docs" / "models-optimization.md").read_text()
    assert [name for name in models.__all__ if not re.search(rf"\b{name}\b", page)] == []
