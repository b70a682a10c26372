"""Secure stochastic convex optimisation: oracles, functions, protocols and adversaries.

`play` combines them. See docs/models-optimization.md.
"""

from verify.models.optimization.adversaries import (
    ball_centre,
    count_projections,
    last_phase,
    maximum_likelihood,
    offsets,
    proportional,
    told_the_offset,
    unwrap_offsets,
)
from verify.models.optimization.descent import epoch_gd, replicated_epoch_gd, schedule, two_stage
from verify.models.optimization.enclosures import far_root, kl_at, largest_kl
from verify.models.optimization.functions import Floats, Function, HardPair, Power
from verify.models.optimization.game import Adversary, Games, Learner, play, transcript, transcripts
from verify.models.optimization.information import Experiment, median_gap
from verify.models.optimization.oracles import (
    Answer,
    Ask,
    Oracle,
    bounded_noise,
    exact_sign,
    gaussian_noise,
    noisy_sign,
)
from verify.models.optimization.search import (
    bisection,
    noisy_replicated_bisection,
    pair_test,
    replicated_bisection,
)
from verify.models.optimization.setting import Setting

__all__ = [
    "Adversary",
    "Answer",
    "Ask",
    "Experiment",
    "Floats",
    "Function",
    "Games",
    "HardPair",
    "Learner",
    "Oracle",
    "Power",
    "Setting",
    "ball_centre",
    "bisection",
    "bounded_noise",
    "count_projections",
    "epoch_gd",
    "exact_sign",
    "far_root",
    "gaussian_noise",
    "kl_at",
    "largest_kl",
    "last_phase",
    "maximum_likelihood",
    "median_gap",
    "noisy_replicated_bisection",
    "noisy_sign",
    "offsets",
    "pair_test",
    "play",
    "proportional",
    "replicated_bisection",
    "replicated_epoch_gd",
    "schedule",
    "told_the_offset",
    "transcript",
    "transcripts",
    "two_stage",
    "unwrap_offsets",
]
