"""Finding claims, sharing out seeds and time limits, and running them on workers."""

from verify.runner.api import chunk_map, run
from verify.runner.workspace import load_module

__all__ = ["chunk_map", "load_module", "run"]
