"""One-shot top-k selection with Laplace noise. As in the paper, the k smallest values win."""

from verify.models.topk.inputs import Output
from verify.models.topk.mechanism import Release, release, sample
from verify.models.topk.probability import log_selection_probability

__all__ = ["Output", "Release", "log_selection_probability", "release", "sample"]
