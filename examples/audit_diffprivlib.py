"""Audit diffprivlib 0.6.6's linear regression, which its issue 105 reports as leaking.

Needs the `libraries` extra. Run this file, or:

    verify audit examples/audit_diffprivlib.py:slope --epsilon 1 --draws 400

A fit is slow, but the leak is large enough to refute the claim in a few hundred.
"""

from __future__ import annotations

import numpy as np
from diffprivlib.models import LinearRegression
from numpy.random import Generator

from verify import audit

EPSILON = 1.0
# The one feature of two people, whose targets are 0. The second person's feature changes.
PAIRS = [([0.0, 0.0], [0.0, 1.0])]


def slope(feature: list[float], rng: Generator) -> float:
    model = LinearRegression(
        epsilon=EPSILON,
        bounds_X=(0, 1),
        bounds_y=(0, 1),
        fit_intercept=False,
        random_state=int(rng.integers(2**32)),
    )
    with np.errstate(all="ignore"):  # The fit overflows on the first input, and that is the leak.
        model.fit(np.reshape(feature, (-1, 1)), np.zeros(len(feature)))
    return float(model.coef_[0])


if __name__ == "__main__":
    print(audit(slope, pairs=PAIRS, epsilon=EPSILON, draws=400))
