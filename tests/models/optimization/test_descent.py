import tracemalloc

import numpy as np
import pytest
from scipy import stats

from verify.errors import InputError
from verify.models.optimization import (
    Answer,
    Setting,
    bounded_noise,
    epoch_gd,
    fast,
    gaussian_noise,
    kernels,
    noise,
    play,
    replicated_epoch_gd,
    schedule,
    transcript,
    two_stage,
)

rng = np.random.default_rng

# kappa, K, T1, the first iterates and the output, on |x - 0.37|^kappa without noise from x1 = 0.6.
TRACES = [
    (2, 14, 4, [0.14, 0.6, 0.14] + [0.37] * 11, 0.37),
    (2, 10_000, None, [0.14, 0.6] * 7, 0.37),
    (
        3, 14, 4,
        [0.5326350939486216, 0.4989524196200765, 0.4777767561008052, 0.5273410674173758,
         0.5085958827186419, 0.4940511348457065, 0.4823989591904835, 0.4728329648616576,
         0.4648259570053036, 0.458017322703268, 0.4521513255495789] + [0.482526826786502] * 3,
        0.482526826786502,
    ),
    (
        3, 10_000, None,
        [0.5326350939486216, 0.4989524196200765, 0.4777767561008052, 0.4629847099802628,
         0.4519743601468216, 0.4434171123687118, 0.4365531857134098, 0.4309127099956355],
        0.3704726350881494,
    ),
]  # fmt: skip


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(("kappa", "K", "T1", "iterates", "output"), TRACES)
def test_algorithm_1_follows_the_reference_traces(compiled, kappa, K, T1, iterates, output):
    setting = Setting(T=4 * K, kappa=kappa, W=kappa + 0.3, sigma=0, x1=0.6, delta_adv=0.25, T1=T1)
    parts = replicated_epoch_gd, gaussian_noise, setting
    queries = transcript(*parts, 0.37, rng=rng(0), compiled=compiled)
    games = play(*parts, rng=rng(0), minimisers=0.37, compiled=compiled)
    phases = np.array(iterates)[:, None] % 0.25 + [0, 0.25, 0.5, 0.75]
    assert len(queries) == games.query_counts[0] == 4 * K + 1
    assert queries[: 1 + phases.size] == pytest.approx([0.6, *phases.flat], rel=1e-12)
    assert games.estimates[0] == pytest.approx(output, rel=1e-12)


@pytest.mark.parametrize(
    ("kappa", "lam", "W", "C1", "C2", "radius", "function_error"),
    [
        (1.5, 1, 1.8, 14.4, 9.1641038841776559, 0.405, 0.25774042174249657),
        (2, 1, 2.3, 2, 10.58, 0.575, 0.330625),
        (3, 0.5, 2, 1.2968395546510097, 6.7271713220297163, 0.9170040432046712, 0.3855527063519852),
    ],
)
def test_the_schedule_has_the_papers_constants(kappa, lam, W, C1, C2, radius, function_error):
    plan = schedule(Setting(kappa=kappa, lam=lam, W=W), 100_000)
    found = plan.C0, plan.C1, plan.C2, plan.radius, plan.function_error
    assert found == pytest.approx((1578.4240099224935, C1, C2, radius, function_error), rel=1e-12)
    assert [epoch.length for epoch in plan.epochs] == [3157 << e for e in range(5)]


class Tape:
    """Stands in for the noise of a compiled run. Its first stage has none."""

    def __init__(self, values):
        self.values = values

    def fill(self, out):
        out[:], self.values = self.values[: len(out)], self.values[len(out) :]

    def means(self, out, count):
        out[:] = 0


@pytest.mark.parametrize("kappa", [1.5, 2, 2.4, 3])
@pytest.mark.parametrize(
    ("protocol", "twin", "delta_adv", "minimiser"),
    [
        (epoch_gd, fast.Alone, 0.25, 0.37),
        (replicated_epoch_gd, fast.Replicated, 0.25, 0.03),
        (replicated_epoch_gd, fast.Replicated, 0.1, 0.98),
        (replicated_epoch_gd, fast.Replicated, 0.3, 0.37),
        (replicated_epoch_gd, fast.Replicated, 0.3, 0.89),
        (two_stage, fast.TwoStage, 0.3, 0.74),
    ],
)
def test_plain_and_compiled_take_the_same_path(
    monkeypatch, protocol, twin, delta_adv, minimiser, kappa
):
    monkeypatch.setattr(fast, "BLOCK", 17)
    setting = Setting(T=700, T1=9, kappa=kappa, delta_adv=delta_adv)
    tape = rng(1).normal(0, 0.1, 701)

    def plain(run, **options):
        asked = iter(range(10**6))

        def oracle(f, x, _setting, _rng, size):
            if size:
                return Answer(np.full(size, f.gradient(x)))
            i = next(asked)
            phase = {epoch_gd: i, replicated_epoch_gd: -(-i // setting.S), two_stage: i // 4}
            return Answer(f.gradient(x) + tape[phase[protocol]])

        return run(protocol, oracle, setting, rng=rng(0), **options)

    expected = plain(play, minimisers=minimiser).estimates[0]
    estimate, queries = twin(setting, Tape(tape)).watched(minimiser)
    assert queries == pytest.approx(plain(transcript, minimiser=minimiser), abs=1e-9)
    assert estimate == pytest.approx(expected, abs=1e-9)
    assert twin(setting, Tape(tape)).estimates(np.array([minimiser])) == pytest.approx(
        expected, abs=1e-9
    )


@pytest.mark.parametrize("oracle", [gaussian_noise, bounded_noise])
@pytest.mark.parametrize("protocol", [replicated_epoch_gd, two_stage])
def test_plain_and_compiled_have_the_same_law(protocol, oracle):
    setting = Setting(T=90, T1=10, delta_adv=1 / 3, sigma=0.5)
    plain, compiled = (
        play(protocol, oracle, setting, rng=rng(2), runs=600, minimisers=0.36, compiled=one)
        for one in (False, True)
    )
    assert stats.ks_2samp(plain.estimates, compiled.estimates).pvalue > 1e-3


@pytest.mark.parametrize("kappa", [1.01, 1.5, 1.7, 2, 3, 4.5, 40])
def test_the_vectorised_power_matches_numpy(kappa):
    away = np.concatenate(
        [[0, 1, -1, 1e-300], rng(0).uniform(-1, 1, 999), 10 ** -rng(0).uniform(0, 17, 999)]
    )
    out = np.empty(len(away))
    kernels.slopes(away, np.zeros(len(away)), float(kappa), out)
    assert out == pytest.approx(np.sign(away) * np.abs(away) ** (kappa - 1), rel=1e-12, abs=1e-300)


def test_the_noise_is_numpys_bit_stream():
    generator = np.random.SFC64(5)
    out = np.empty(100)
    noise._fill_uniform(out, 2.0**53, generator.state["state"]["state"].copy())
    assert out.tolist() == (generator.random_raw(100).view(np.int64) >> 10).tolist()


def test_the_ziggurats_strips_have_equal_areas():
    edges, heights = noise.ziggurat()
    assert edges[1:-1] * np.diff(heights[1:]) == pytest.approx(edges[0] * heights[1], rel=1e-8)


def test_the_noise_is_normal_into_the_tails():
    source, block = noise.Noise(2.0, rng(3)), np.empty(10**6)
    cuts = np.concatenate([[-np.inf], np.linspace(-4.6, 4.6, 47), [np.inf]])
    counts = 0
    for _ in range(12):
        source.fill(block)
        counts += np.histogram(block / 2, cuts)[0]
    assert stats.chisquare(counts, 12e6 * np.diff(stats.norm.cdf(cuts))).pvalue > 1e-3


@pytest.mark.parametrize(("delta_adv", "low", "high"), [(0.3, 0.64, 0.78), (0.25, 0, 0)])
def test_the_iterate_sticks_at_1_only_when_the_cells_fall_short(delta_adv, low, high):
    setting = Setting(T=10_000 * int(1 / delta_adv), delta_adv=delta_adv)
    games = play(replicated_epoch_gd, gaussian_noise, setting, rng=rng(4), runs=1000)
    assert low <= np.mean(games.estimates == 1) <= high


@pytest.mark.parametrize(
    ("compiled", "delta_adv", "T"),
    [(True, 0.25, 200_000), (True, 0.3, 200_000), (False, 0.25, 2000)],
)
def test_memory_does_not_grow_with_the_budget(compiled, delta_adv, T):
    peaks = []
    for budget in (T, T, 10 * T):
        setting = Setting(T=budget, T1=100, delta_adv=delta_adv)
        tracemalloc.start()
        play(replicated_epoch_gd, gaussian_noise, setting, rng=rng(0), compiled=compiled)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 10_000


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("values", "condition"),
    [
        ({"T": 10**6, "kappa": 1}, "kappa > 1"),
        ({"T": 10**6, "kappa": 1.001}, "kappa further from 1"),
        ({"T": 10**4}, "shorter than its first epoch"),
        ({"T": 3}, "shorter than its first epoch"),
        ({}, "budget"),
    ],
)
def test_epoch_gd_names_the_condition_it_needs(values, condition, compiled):
    with pytest.raises(InputError, match=condition):
        play(replicated_epoch_gd, gaussian_noise, Setting(**values), rng=rng(0), compiled=compiled)
