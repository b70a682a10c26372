"""The life of a worker process: take a task, run it, send back the result."""

from __future__ import annotations

import faulthandler
import gc
import importlib
import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import redirect_stdout, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn, TextIO

import cloudpickle

from verify.empirical.chunks import in_process
from verify.errors import InputError
from verify.report.signals import deferred
from verify.runner.sharing import Answer, Offer, SharedMap
from verify.runner.tasks import Failure, Task
from verify.runner.workspace import workspace

STARTED = "started"


def serve(
    parent: Connection, lifeline: Connection, trace: str, preload: tuple[str, ...]
) -> NoReturn:
    die_with_parent(lifeline)
    multiprocessing.current_process().daemon = False  # A sampler may start processes.
    os.dup2(2, 1)  # Whatever users' code prints must stay out of `--json`.
    trace_file = Path(trace).open("a")  # noqa: SIM115 (open for the life of the process)
    Path(trace).unlink()
    faulthandler.enable(trace_file, all_threads=False)
    for module in preload:
        if not parent.poll():
            with suppress(Exception):  # The task that needs it reports the fault.
                importlib.import_module(module)
    gc.freeze()
    with suppress(EOFError, OSError):
        while True:
            outcome = _run(parent.recv(), parent, trace_file)
            sys.stdout.flush()
            parent.send(outcome)
    os._exit(0)


def _run(task: Task, parent: Connection, trace_file: TextIO) -> bytes | Failure:
    try:
        # What the files print as they load was shown when the parent loaded them.
        with redirect_stdout(io.StringIO()):
            workspace.use(task.roots)
        call = pickle.loads(task.call)
        parent.send(STARTED)
        if task.limit is not None:
            # This needs no interpreter lock, so it also ends a loop in compiled code.
            faulthandler.dump_traceback_later(min(task.limit, 1e8), exit=True, file=trace_file)
        result = call(in_process if task.is_chunk else SharedMap(partial(_exchange, parent)))
        return bytes(cloudpickle.dumps(result))
    except BaseException as error:
        frames = [(f.filename, f.lineno or 0) for f in traceback.extract_tb(error.__traceback__)]
        detail = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Failure("raised", detail, tuple(reversed(frames)))
    finally:
        faulthandler.cancel_dump_traceback_later()


def _exchange(parent: Connection, offer: Offer) -> Answer:
    with deferred(signal.SIGALRM):  # An alarm between the two would leave a stray answer.
        parent.send(offer)
        answer: Answer = parent.recv()
    return answer


def die_with_parent(lifeline: Connection) -> None:
    """End this process, and all that it starts, when the parent's end of `lifeline` closes."""
    import fcntl

    os.setsid()  # Ctrl-C then reaches only the parent, which decides what to keep.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    # On Linux the kernel does it, with SIGIO, even while compiled code holds the lock.
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(lifeline.fileno(), fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline.fileno(), fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        lifeline.poll(None)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
