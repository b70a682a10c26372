"""One-shot top-k selection with Laplace noise. As in the paper, the k smallest values win."""

from verify.models.topk.enclosure import ordered_probability, selection_probability
from verify.models.topk.inputs import Output
from verify.models.topk.mechanism import Release, release, sample
from verify.models.topk.privacy import privacy_delta, privacy_epsilon, privacy_loss
from verify.models.topk.probability import log_selection_probability
from verify.models.topk.search import WorstPair, worst_pair

__all__ = [
    "Output",
    "Release",
    "WorstPair",
    "log_selection_probability",
    "ordered_probability",
    "privacy_delta",
    "privacy_epsilon",
    "privacy_loss",
    "release",
    "sample",
    "selection_probability",
    "worst_pair",
]
