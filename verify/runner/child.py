"""The life of a worker process: take a task, run it, send back the result."""

from __future__ import annotations

import faulthandler
import gc
import importlib
import io
import os
import pickle
import sys
import traceback
from contextlib import redirect_stdout, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn, TextIO

import cloudpickle

from verify.collecting import collect_less_often
from verify.empirical.chunks import in_process
from verify.errors import InputError
from verify.limits import alarm_signal
from verify.report.signals import deferred
from verify.runner.lifetime import die_with_parent
from verify.runner.roots import Root
from verify.runner.sharing import Answer, Offer, SharedMap
from verify.runner.tasks import Failure, Preload, Task
from verify.runner.workspace import workspace

STARTED = "started"


def serve(parent: Connection, lifeline: Connection, trace: str, preload: Preload) -> NoReturn:
    die_with_parent(lifeline)
    os.dup2(2, 1)  # Whatever users' code prints must stay out of `--json`.
    trace_file = Path(trace).open("a")  # noqa: SIM115 (open for the life of the process)
    with suppress(OSError):  # Windows removes no open file, so there the parent does it.
        Path(trace).unlink()
    faulthandler.enable(trace_file, all_threads=False)
    collect_less_often()
    for module in preload.modules:
        if not parent.poll():
            with suppress(Exception):  # The task that needs it reports the fault.
                importlib.import_module(module)
    gc.freeze()  # Before any file loads: it would hide a user's generator from `Generators`.
    if preload.roots and not parent.poll():
        with suppress(BaseException):
            _use(preload.roots)
    with suppress(EOFError, OSError):
        while True:
            outcome = _run(parent.recv(), parent, trace_file)
            sys.stdout.flush()
            parent.send(outcome)
    os._exit(0)


def _run(task: Task, parent: Connection, trace_file: TextIO) -> bytes | Failure:
    try:
        _use(task.roots)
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


def _use(roots: tuple[Root, ...]) -> None:
    """What the files print as they load is shown when the parent loads them."""
    with redirect_stdout(io.StringIO()):
        workspace.use(roots)


def _exchange(parent: Connection, offer: Offer) -> Answer:
    with deferred(alarm_signal()):  # An alarm between the two would leave a stray answer.
        parent.send(offer)
        answer: Answer = parent.recv()
    return answer
