"""Each lower bound beside the queries that a working protocol makes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from verify import Figure, Series
from verify.models import optimization as models
from verify.models.optimization import HardPair, Learner, Oracle, Setting

from .searches import search

LEVELS = [1 / S for S in (2, 3, 4, 5, 6, 8, 10, 12)]


@lru_cache(maxsize=128)
def queries_used(protocol: Learner, oracle: Oracle, setting: Setting) -> int:
    """For a protocol whose number of queries is fixed in advance."""
    return int(models.play(protocol, oracle, setting, rng=np.random.default_rng(0)).query_counts[0])


def entropy(q: float) -> float:
    return -sum(x * math.log(x) for x in (q, 1 - q) if x)


def divergence(p: float, q: float) -> float:
    return sum(a * math.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)))


def sign_bound(per_query: Callable[[float], float]) -> Callable[[Setting], float]:
    return lambda s: (
        ((1 - s.delta) * math.log(s.eps_adv / s.eps) - math.log(2)) / (s.delta_adv * per_query(s.p))
    )


def convex_bound(s: Setting) -> float:
    kl = float(models.largest_kl(HardPair(kappa=s.kappa, eps=s.eps), s.sigma))
    return (math.log(2) - entropy(s.delta)) / (s.delta_adv * kl)


@dataclass(frozen=True)
class Comparison:
    theorem: str
    name: str
    protocol: Learner
    oracle: Oracle
    setting: Setting
    bounds: dict[str, Callable[[Setting], float]]
    fixed: tuple[str, ...]

    def over(self, variable: str, values: list[float]) -> Figure:
        settings = [replace(self.setting, **{variable: value}) for value in values]  # type: ignore[arg-type]
        used = [float(queries_used(self.protocol, self.oracle, one)) for one in settings]
        lines = [
            Series(label, values, list(map(bound, settings)), "dashed")
            for label, bound in self.bounds.items()
        ]
        names = ("eps", "eps_adv", "delta", "delta_adv", *self.fixed)
        held = (f"{name} = {getattr(self.setting, name):g}" for name in names if name != variable)
        return Figure(
            f"{self.theorem} and a working protocol, over {variable}",
            variable,
            "queries",
            [Series(self.name, values, used, "points"), *lines],
            f"The queries are counted in real runs, at {', '.join(held)}.",
            log_x=True,
            log_y=True,
        )


EXACT = Comparison(
    "Theorem 2", "replicated bisection", models.replicated_bisection, models.exact_sign, Setting(),
    {"lower bound": sign_bound(lambda p: math.log(2))}, (),
)  # fmt: skip
NOISY = Comparison(
    "Theorem 3", "noisy replicated bisection", models.noisy_replicated_bisection, models.noisy_sign,
    Setting(),
    {
        "lower bound, with the capacity": sign_bound(lambda p: math.log(2) - entropy(p)),
        "lower bound, with c(p)": sign_bound(lambda p: divergence(p, 1 - p)),
    },
    ("p",),
)  # fmt: skip
CONVEX = Comparison(
    "Theorem 4", "test at every centre", models.pair_test, models.gaussian_noise,
    Setting(eps=0.001, sigma=0.02), {"lower bound, mended": convex_bound}, ("kappa", "sigma"),
)  # fmt: skip


def bisection_over_eps() -> Figure:
    return EXACT.over("eps", [10.0**-k for k in range(3, 10)])


def bisection_over_level() -> Figure:
    return EXACT.over("delta_adv", LEVELS)


def noisy_over_eps() -> Figure:
    return NOISY.over("eps", [10.0**-k for k in range(3, 10)])


def noisy_over_level() -> Figure:
    return NOISY.over("delta_adv", LEVELS)


def convex_over_eps() -> Figure:
    return CONVEX.over("eps", [0.008 / 2**k for k in range(6)])


def convex_over_level() -> Figure:
    return CONVEX.over("delta_adv", LEVELS)


def information_between_bounds(rng: np.random.Generator) -> Figure:
    N, p, budgets = 8, 0.75, range(1, 9)
    searches = [search(N, T, p) for T in budgets]
    x = [float(T) for T in budgets]
    simulated = [math.log(N) * (1 - float(one.doubt(rng, 5000).mean())) for one in searches]
    fano = [(1 - float(one.error())) * math.log(N) - math.log(2) for one in searches]
    return Figure(
        "Information lies between Fano's bound and the sum of KLs",
        "queries",
        "nats",
        [
            Series("sum of KLs, eq. (23)", x, [float(one.kl_sum()) for one in searches], "dashed"),
            Series("exact information", x, [float(one.information()) for one in searches]),
            Series("from simulated transcripts", x, simulated, "points"),
            Series("Fano's bound, Lemma 2", x, fano, "dashed"),
        ],
        f"A posterior-median search among {N} points, with signs that are right with chance {p}.",
    )
