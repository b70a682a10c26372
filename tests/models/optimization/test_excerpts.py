"""The quicker ways to watch Algorithm 1 show what its whole transcript does."""

import numpy as np
import pytest

from verify import InputError
from verify.models.optimization import (
    Setting,
    gaussian_noise,
    last_phase,
    maximum_likelihood,
    play,
    replicated_epoch_gd,
    schedule,
    transcripts,
    two_stage,
)


def test_without_noise_an_excerpt_is_the_first_epoch_and_the_last_phase():
    setting, x, seen = Setting(T=230_000, sigma=0, W=2.3), [0.03, 0.37, 0.92], []

    def keeping(queries, setting, rng):
        seen.append(queries)
        return 0.5

    rng = np.random.default_rng(0)
    game = (replicated_epoch_gd, gaussian_noise, setting)
    play(*game, [keeping], rng=rng, runs=3, minimisers=x, excerpt=True)
    plan, S = schedule(setting, 23_000), setting.S
    assert len(plan.epochs) == 3
    first = 1 + (plan.epochs[0].length - 1) * S
    for excerpt, whole in zip(seen, transcripts(*game, x, rng=rng), strict=True):
        assert excerpt == pytest.approx(np.concatenate([whole[:first], whole[-S:]]), abs=1e-9)


@pytest.mark.parametrize(("protocol", "level"), [(two_stage, 0.1), (replicated_epoch_gd, 0.3)])
def test_an_excerpt_of_anything_else_is_refused(protocol, level):
    setting, rng = Setting(T=100_000, delta_adv=level), np.random.default_rng(0)
    with pytest.raises(InputError, match="excerpt"):
        play(protocol, gaussian_noise, setting, [last_phase], rng=rng, excerpt=True)


def test_a_misjudged_curvature_costs_the_adversary_wins():
    def misjudging(queries, setting, rng):
        return maximum_likelihood(queries, setting, rng, curvature=1.5)

    against, rng = [maximum_likelihood, misjudging], np.random.default_rng(0)
    games = play(
        replicated_epoch_gd,
        gaussian_noise,
        Setting(T=10**6),
        against,
        rng=rng,
        runs=60,
        excerpt=True,
    )
    right, wrong = games.wins.mean(axis=1)
    assert right > 0.9 and wrong < 0.7
