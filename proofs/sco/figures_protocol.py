"""Algorithm 1 and its repair: how the error falls, and what the queries give away."""

import numpy as np
from numpy.random import Generator

from verify import Figure, Series
from verify.models import optimization as models
from verify.models.optimization import Learner, Setting, gaussian_noise, play

from .players import ADVERSARIES

PROTOCOLS: dict[str, Learner] = {
    "Algorithm 1": models.replicated_epoch_gd,
    "two-stage repair": models.two_stage,
}
LEAK = Setting(T=10**6)
AT_LEAK = "f = (x - x*)^2, sigma = 0.1, S = 10, eps_adv = 0.04 and T = 10^6."
# Runs for each point, and the most epochs.
EFFORT = {"quick": (16, 6), "standard": (32, 8), "deep": (256, 10)}


def phases_for(epochs: int) -> int:
    """Just enough for that many full epochs, since the first is never longer than 3,323 here."""
    return 3330 * ((1 << epochs) - 1)


def median_error(
    protocol: Learner, setting: Setting, rng: Generator, runs: int, at: float | None = None
) -> float:
    games = play(protocol, gaussian_noise, setting, rng=rng, runs=runs, minimisers=at)
    return float(np.median(games.errors))


def error_against_budget(rng: Generator, effort: str) -> Figure:
    runs, most = EFFORT[effort]
    budgets = [10 * phases_for(epochs) for epochs in range(1, most + 1)]
    fitted = slice(min(5, most - 3), None)
    series = []
    for kappa in (1.5, 2, 3):
        errors = [
            median_error(models.replicated_epoch_gd, Setting(T=T, kappa=kappa), rng, runs)
            for T in budgets
        ]
        slope = np.polyfit(np.log(budgets[fitted]), np.log(errors[fitted]), 1)[0]
        label = f"kappa = {kappa}: slope {slope:.2f}, against {-1 / (2 * kappa - 2):g}"
        series.append(Series(label, list(map(float, budgets)), errors))
    return Figure(
        "Algorithm 1's error against its budget",
        "T",
        "median error",
        series,
        f"{runs} runs a point. The slopes are fitted from T = {budgets[fitted][0]:,} on, and are a "
        "diagnostic only. They settle between 2e6 and 3e7, which --effort deep covers.",
        log_x=True,
        log_y=True,
    )


def cost_of_the_repair(rng: Generator, effort: str) -> Figure:
    runs, most = EFFORT[effort]
    budgets = [19 * phases_for(epochs) for epochs in range(2, most)]
    cases = [(name, protocol, None) for name, protocol in PROTOCOLS.items()]
    series = [
        Series(
            name,
            list(map(float, budgets)),
            [median_error(protocol, Setting(T=T), rng, runs, at) for T in budgets],
        )
        for name, protocol, at in [*cases, ("repair, x* at a cell's edge", models.two_stage, 0.3)]
    ]
    return Figure(
        "What the repair costs in accuracy",
        "T",
        "median error",
        series,
        f"kappa = 2, sigma = 0.1, S = 10 and W = 2.3 for both, with {runs} runs a point. Nearly "
        "half of the repair's queries go to its first stage, and at an edge projection biases it.",
        log_x=True,
        log_y=True,
    )


def guesses_against_truth(rng: Generator, effort: str) -> Figure:
    series, rates, runs = [], [], 30 if effort == "quick" else 80
    for name, protocol in PROTOCOLS.items():
        games = play(
            protocol, gaussian_noise, LEAK, [models.maximum_likelihood], rng=rng, runs=runs
        )
        series.append(Series(name, games.minimisers.tolist(), games.guesses[0].tolist(), "points"))
        rates.append(int(games.wins.sum()))
    return Figure(
        "Algorithm 1's queries give x* away",
        "the secret minimiser x*",
        "the adversary's guess",
        series,
        "Each point is a run, and a guess on the diagonal is right. From the queries alone, the "
        f"adversary wins {rates[0]} of {runs} runs against Algorithm 1, where the theorem allows "
        f"{runs // 10} on average, and {rates[1]} against the repair. {AT_LEAK}",
    )


def projections_against_truth(rng: Generator) -> Figure:
    setting, x = Setting(T=40_000), np.linspace(0.01, 0.99, 50).tolist()
    runs = (
        models.transcript(models.replicated_epoch_gd, gaussian_noise, setting, one, rng=rng)
        for one in x
    )
    seen = np.array([models.offsets(queries, setting)[:2000] for queries in runs])
    return Figure(
        "Why: the first phases hit the walls at rates that depend on x*",
        "the secret minimiser x*",
        "phases, of the first 2,000",
        [
            Series("offset 0: projected onto 0", x, np.sum(seen == 0, axis=1).tolist(), "points"),
            Series(
                "offset delta_adv: projected onto 1",
                x,
                np.sum(np.isclose(seen, setting.delta_adv, rtol=1e-9), axis=1).tolist(),
                "points",
            ),
        ],
        "One run a point. If the cells were symmetric, both counts would repeat every 0.1.",
    )


def wins_before_and_after(rng: Generator, effort: str) -> Figure:
    setting, runs = Setting(T=100_000), 60 if effort == "quick" else 400
    numbers = [float(i) for i in range(1, len(ADVERSARIES) + 1)]
    series = []
    for name, protocol in PROTOCOLS.items():
        games = play(protocol, gaussian_noise, setting, [*ADVERSARIES.values()], rng=rng, runs=runs)
        series.append(Series(name, numbers, games.wins.mean(axis=1).tolist(), "bars"))
    key = ", ".join(f"{i} {name}" for i, name in enumerate(ADVERSARIES, 1))
    return Figure(
        "Every adversary, before and after the repair",
        "adversary",
        "share of runs won",
        [*series, Series("1/S", [0.5, numbers[-1] + 0.5], [0.1, 0.1], "dashed")],
        f"{key}. {runs} runs each, at kappa = 2 and T = {setting.T:,}.",
    )
