"""Worker processes, seen from outside. Each has a supervisor, so that it can fail alone."""

from __future__ import annotations

import multiprocessing
import os
import re
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from verify.isolation import cause_of_death
from verify.report.signals import deferred
from verify.runner import child
from verify.runner.lifetime import kill_tree, spawn
from verify.runner.roots import Root
from verify.runner.sharing import Offer
from verify.runner.tasks import Failure, Lender, Preload, Task, Workers

_THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in _THREAD_LIMITS} | {
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # SymPy's choices can follow the order of a set.
}
_START_SECONDS = 600.0
_POLL_SECONDS = 0.5
_FRAME = re.compile(r'^\s*File "(.*)", line (\d+)', re.MULTILINE)


class WorkerProcess:
    """One persistent process."""

    def __init__(self, preload: Preload | None = None) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._trace, self._trace_name = tempfile.mkstemp(prefix="verify-")
        self._killed = False
        self.loaded: set[Root] = set()
        with far_end, lifeline:
            arguments = (far_end, lifeline, self._trace_name, preload or Preload())
            self._process = spawn(child.serve, arguments, _ENVIRONMENT)

    @property
    def alive(self) -> bool:
        return not self._killed and bool(self._process.is_alive())

    def run(self, task: Task, workers: Workers, on_loaded: Callable[[], object]) -> bytes | Failure:
        """Wait for the task's result, meanwhile passing on the chunks that it lends."""
        started = time.monotonic()
        deadline = started + _START_SECONDS
        with closing(Lender(workers, task)) as lender, suppress(EOFError, OSError):
            self._pipe.send(task)
            while time.monotonic() < deadline:
                if not self._pipe.poll(_POLL_SECONDS):
                    # A process that it forked could hold the pipe open after its death.
                    if not self._process.is_alive():
                        break
                    continue
                message = self._pipe.recv()
                if isinstance(message, bytes | Failure):
                    return message
                if isinstance(message, Offer):
                    self._pipe.send(lender(message))
                else:
                    self.loaded.update(task.roots)
                    on_loaded()
                    # The process ends itself at the limit, after it has said where it was.
                    started = time.monotonic()
                    deadline = started + (task.limit or float("inf")) + 1
        return self._post_mortem(started, overdue=time.monotonic() >= deadline)

    def _post_mortem(self, started: float, *, overdue: bool) -> Failure:
        seconds = time.monotonic() - started
        self._process.join(0.2)
        self.kill()
        trace = os.read(self._trace, 1 << 16).decode(errors="replace")
        main_thread = trace.strip().rpartition("\nThread 0x")[2]
        frames = tuple((file, int(line)) for file, line in _FRAME.findall(main_thread))
        if overdue or trace.startswith("Timeout"):
            return Failure("hung", "", frames, seconds)
        return Failure("crashed", cause_of_death(self._process.exitcode), frames, seconds)

    def kill(self) -> None:
        """End the process and all that it started. Any thread may call this."""
        if not self._killed:
            self._killed = True
            kill_tree(self._process)
        self._process.join(5)

    def close(self) -> None:
        self.kill()
        self._pipe.close()
        self._lifeline.close()
        os.close(self._trace)
        with suppress(OSError):
            Path(self._trace_name).unlink()


class Processes:
    """Worker processes that are started as needed, reused, and replaced when they die."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loading = threading.Lock()
        self._idle: list[WorkerProcess] = []
        self._busy: set[WorkerProcess] = set()
        self._closed = False

    def warm_up(self, preload: Preload) -> None:
        with self._lock:
            self._idle.append(WorkerProcess(preload))

    def run(self, task: Task, workers: Workers) -> bytes | Failure:
        with self._lock:
            if self._closed:
                return Failure("crashed", "was stopped")
            while self._idle and not self._idle[-1].alive:  # No fault of this task's.
                self._idle.pop().close()
            process = self._idle.pop() if self._idle else WorkerProcess()
            self._busy.add(process)
        try:
            with ExitStack() as turn:
                if task.loads_alone and not process.loaded.issuperset(task.roots):
                    turn.enter_context(self._loading)
                return process.run(task, workers, turn.close)
        except BaseException:
            process.kill()
            raise
        finally:
            with self._lock:
                self._busy.remove(process)
                if process.alive:
                    self._idle.append(process)
                else:
                    process.close()

    def close(self) -> None:
        with deferred(signal.SIGINT), self._lock:
            self._closed = True
            for process in self._busy:
                process.kill()
            while self._idle:
                self._idle.pop().close()
