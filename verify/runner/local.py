"""Workers on this machine."""

from __future__ import annotations

import threading
from concurrent.futures import Future, ThreadPoolExecutor

from verify.runner.process import Processes
from verify.runner.tasks import Failure, Preload, Task


def default_jobs() -> int:
    """The cores that this process may use, within a container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


class LocalWorkers:
    """Up to `jobs` processes. Each takes the next task as soon as it is free."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._processes = Processes()
        self._supervisors = ThreadPoolExecutor(jobs, thread_name_prefix="verify")
        self._lock = threading.Lock()
        self._claims = 0
        self.has_loaded_files = False

    def warm_up(self, preload: Preload) -> None:
        """Start the first process now, and have it get ready until work comes."""
        self._processes.warm_up(preload)

    def submit(self, task: Task) -> Future[bytes | Failure]:
        self.has_loaded_files |= bool(task.roots)
        future = self._supervisors.submit(self._processes.run, task, self)
        if not task.is_chunk:
            self._count(1)
            future.add_done_callback(lambda _: self._count(-1))
        return future

    def outcome(self, finished: Future[bytes | Failure]) -> bytes | Failure:
        return Failure("crashed", "was stopped") if finished.cancelled() else finished.result()

    def helpers(self) -> int:
        return share_of_idle(self._jobs, self._claims)

    def close(self) -> None:
        self._supervisors.shutdown(wait=False, cancel_futures=True)
        self._processes.close()
        self._supervisors.shutdown()

    def _count(self, change: int) -> None:
        with self._lock:
            self._claims += change


def share_of_idle(workers: int, claims: int) -> int:
    """The idle workers per running claim, rounded up."""
    return max(0, -((claims - workers) // max(claims, 1)))
