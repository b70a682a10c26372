"""Play your own protocol and your own adversary against the bundled ones.

python examples/own_adversary.py
"""

import numpy as np
from numpy.random import Generator

from verify.models.optimization import (
    Adversary,
    Ask,
    Floats,
    Learner,
    Setting,
    gaussian_noise,
    last_phase,
    maximum_likelihood,
    offsets,
    play,
    replicated_epoch_gd,
    two_stage,
)


def grid_search(ask: Ask, setting: Setting, rng: Generator) -> float:
    """A protocol that never adapts: it asks equally often at 50 points, and counts the signs."""
    points = (np.arange(50) + 0.5) / 50
    return sum(ask.mean(x, setting.budget // 50) < 0 for x in points) / 50


def wall_watcher(queries: Floats, setting: Setting, rng: Generator) -> float:
    """An adversary: an iterate that hits 0 more often than 1 is probably in the left half."""
    seen = offsets(queries, setting)
    if not len(seen):
        return rng.random()
    at_0, at_1 = np.sum(seen == 0), np.sum(np.isclose(seen, setting.delta_adv))
    candidates = setting.replicas(seen[-1])
    half = len(candidates) // 2
    return float(rng.choice(candidates[:half] if at_0 > at_1 else candidates[half:]))


def main(runs: int = 300) -> None:
    setting = Setting(T=200_000, delta_adv=0.1, eps_adv=0.04)
    protocols: list[Learner] = [replicated_epoch_gd, two_stage, grid_search]
    adversaries: list[Adversary] = [last_phase, maximum_likelihood, wall_watcher]
    rng = np.random.default_rng(0)
    print(f"Share of {runs} runs that each adversary wins. The target is {setting.delta_adv}.")
    print(f"{'':20}{'median error':>14}" + "".join(f"{one.__name__:>20}" for one in adversaries))
    for protocol in protocols:
        games = play(protocol, gaussian_noise, setting, adversaries, rng=rng, runs=runs)
        shares = "".join(f"{share:20.2f}" for share in games.wins.mean(axis=1))
        print(f"{protocol.__name__:20}{np.median(games.errors):14.4f}{shares}")


if __name__ == "__main__":
    main()
