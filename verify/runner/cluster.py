"""Workers on a Dask cluster.

A Dask worker does not run a claim itself. It supervises a process like a local run's, so that
crashes and time limits end the same way, and a claim cannot take the Dask worker down.
"""

from __future__ import annotations

import os
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.runner.local import share_of_idle
from verify.runner.process import Processes
from verify.runner.roots import Root
from verify.runner.sources import Sources, run_versions
from verify.runner.tasks import Failure, Pending, Task

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 60
_CENSUS_SECONDS = 1.0
_ABANDONED_SECONDS = 60.0
_CLAIM_KEY = "verify-claim"


@dataclass(frozen=True)
class _Parcel:
    """The files of each of a task's roots, by relative path. No disk is assumed to be shared."""

    run: str
    files: dict[Root, dict[str, bytes]]


class _Submitter:
    """Submits tasks, from the user's machine or, for lent chunks, from a worker."""

    def __init__(self, client: Any, parcel: _Parcel) -> None:
        self._client = client
        self._parcel = parcel
        self._census = (-_CENSUS_SECONDS, 0)

    def submit(self, task: Task) -> Pending:
        parcel = _Parcel(self._parcel.run, {root: self._parcel.files[root] for root in task.roots})
        key = f"{'verify-chunk' if task.is_chunk else _CLAIM_KEY}-{uuid.uuid4().hex}"
        pending: Pending = self._client.submit(
            _Delivery(task, parcel), key=key, priority=-task.is_chunk
        )
        return pending

    def outcome(self, finished: Any) -> bytes | Failure:
        from distributed import KilledWorker

        try:
            outcome: bytes | Failure = finished.result()
        except KilledWorker:
            return Failure("crashed", "was lost with every Dask worker that took it")
        except Exception as error:
            first_line = str(error).partition("\n")[0].rstrip(".")
            raise InputError(
                f"The cluster failed ({type(error).__name__}: {first_line}). "
                "Check it, and go on with --resume."
            ) from None
        return outcome

    def helpers(self) -> int:
        if time.monotonic() - self._census[0] >= _CENSUS_SECONDS:
            keys = [key for keys in self._client.processing().values() for key in keys]
            claims = sum(str(key).startswith(_CLAIM_KEY) for key in keys)
            threads = sum(self._client.nthreads().values())
            self._census = (time.monotonic(), share_of_idle(threads, claims))
        return self._census[1]


class ClusterWorkers(_Submitter):
    def __init__(self, address: str, sources: Mapping[Root, Sources]) -> None:
        files = {
            root: {
                path.relative_to(root.folder).as_posix(): content
                for path, content in found.contents.items()
            }
            for root, found in sources.items()
        }
        super().__init__(_connect(address), _Parcel(uuid.uuid4().hex, files))

    def close(self) -> None:
        from distributed import Future

        client = self._client
        with suppress(Exception):
            client.cancel([Future(key, client) for key in list(client.futures)])
            client.run(_close_site, self._parcel.run, callback_timeout=1)
        with suppress(Exception):
            client.close(timeout=1)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask, which is not installed. "
            "Install this package with its `cluster` extra."
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        _check_workers(client)
    except BaseException:
        client.close(timeout=1)
        raise
    return client


def _check_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise InputError("The cluster has no worker. Start one with `dask worker`.") from None
    try:
        reports = client.run(run_versions)
    except Exception as error:
        raise InputError(
            f"The cluster's workers cannot import verify ({error}). Install it on each of them."
        ) from None
    ours = run_versions()
    for worker, theirs in reports.items():
        for name, version in ours.items():
            parts = 2 if name == "python" else None
            if version.split(".")[:parts] != theirs.get(name, "").split(".")[:parts]:
                raise InputError(
                    f"The worker at {worker} has {name} {theirs.get(name)}, and this machine has "
                    f"{version}, so their results could differ. Install the same on both."
                )


@dataclass(frozen=True)
class _Delivery:
    """What Dask runs. As one callable, it keeps Dask from looking for keys in the arguments."""

    task: Task
    parcel: _Parcel

    def __call__(self) -> bytes | Failure:
        from distributed import get_client, get_worker

        with _sites_lock:
            if self.parcel.run not in _sites:
                _sites[self.parcel.run] = _Site(self.parcel.run, get_worker().local_directory)
            site = _sites[self.parcel.run]
            site.tasks += 1
            copies = {site.unpack(root, files): root for root, files in self.parcel.files.items()}
        try:
            submitter = _Forwarder(get_client(), self.parcel, self.task.roots)
            outcome = site.processes.run(replace(self.task, roots=tuple(copies)), submitter)
        finally:
            with _sites_lock:
                site.tasks -= 1
                site.last_used = time.monotonic()
        if isinstance(outcome, Failure):
            frames = tuple((_original(file, copies), line) for file, line in outcome.frames)
            return replace(outcome, frames=frames)
        return outcome


class _Forwarder(_Submitter):
    """Lends chunks under the roots' own paths, since the copies exist on this machine only."""

    def __init__(self, client: Any, parcel: _Parcel, roots: tuple[Root, ...]) -> None:
        super().__init__(client, parcel)
        self._roots = roots

    def submit(self, task: Task) -> Pending:
        return super().submit(replace(task, roots=self._roots))

    def outcome(self, finished: Any) -> bytes | Failure:
        try:
            return super().outcome(finished)
        except InputError as error:
            return Failure("raised", str(error))


def _original(file: str, copies: Mapping[Root, Root]) -> str:
    for copy, root in copies.items():
        if copy.holds(file):
            return str(root.folder / Path(file).relative_to(copy.folder))
    return file


class _Site:
    """What one run keeps on one Dask worker: its processes and its copy of the user's files."""

    def __init__(self, run: str, scratch: str) -> None:
        self.processes = Processes()
        # Dask clears this folder even after a worker's death.
        self.folder = tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True)
        self.tasks = 0
        self.last_used = time.monotonic()
        self.closed = threading.Event()
        self._copies: dict[Root, Root] = {}
        threading.Thread(target=self._close_if_abandoned, args=(run,), daemon=True).start()

    def unpack(self, root: Root, files: Mapping[str, bytes]) -> Root:
        if root not in self._copies:
            folder = Path(os.path.realpath(self.folder.name), str(len(self._copies)))
            folder /= root.folder.name
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            self._copies[root] = replace(root, folder=folder, is_copy=True)
        return self._copies[root]

    def _close_if_abandoned(self, run: str) -> None:
        """The user's process may have been killed before it could close the site."""
        while not self.closed.wait(_ABANDONED_SECONDS / 4):
            with _sites_lock:
                if not self.tasks and time.monotonic() - self.last_used > _ABANDONED_SECONDS:
                    _close_site(run)


def _close_site(run: str) -> None:
    with _sites_lock:
        site = _sites.pop(run, None)
    if site is not None:
        site.closed.set()
        site.processes.close()
        site.folder.cleanup()


_sites: dict[str, _Site] = {}
_sites_lock = threading.RLock()
