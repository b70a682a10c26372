"""Python's garbage collector, in the processes that are verify's own."""

import gc


def collect_less_often() -> None:
    """Terms and their caches live long, and a full collection walks all of them.

    Young objects are still collected soon, since a sampler's cycles may hold large arrays.
    """
    gc.set_threshold(3000, 10, 200)
