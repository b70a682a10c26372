"""Noticing work that draws from a generator of its own, and not from the one it is given.

Another process would hold a copy of that generator and repeat its draws, which a confidence
interval would then count twice.
"""

from __future__ import annotations

import gc
import pickle
import random
from typing import Any


class Generators:
    """The random generators that this process held when the object was made."""

    def __init__(self) -> None:
        import numpy as np

        self._numpy_global = np.random.get_state
        kinds = (np.random.BitGenerator, random.Random)
        self._found: list[Any] = [
            one
            for one in gc.get_objects()
            if issubclass(type(one), kinds) and not isinstance(one, random.SystemRandom)
        ]

    def state(self) -> bytes:
        """Changes whenever one of them is used."""
        states = [
            one.getstate() if isinstance(one, random.Random) else one.state for one in self._found
        ]
        return pickle.dumps([random.getstate(), self._numpy_global(), *states])
