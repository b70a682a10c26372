"""The roots that a process has loaded, of which one set at a time is importable."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

from verify.claims.claim import Claim
from verify.claims.paper import CREATED, Paper
from verify.errors import InputError
from verify.runner.roots import Namespace, Root, root_of
from verify.runner.sources import Sources, files_read, names_written


@dataclass
class Loaded:
    namespace: Namespace
    modules: list[ModuleType]
    papers: list[Paper]
    read: set[Path]
    wrote: bool

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.namespace.root, self.read)

    @cached_property
    def claims(self) -> dict[str, Claim]:
        return {claim.id: claim for paper in self.papers for claim in paper.claims}


class Workspace:
    def __init__(self) -> None:
        self.loaded: dict[Root, Loaded] = {}
        self._entered: list[Namespace] = []

    @property
    def roots(self) -> list[Root]:
        return [namespace.root for namespace in self._entered]

    def use(self, roots: Sequence[Root]) -> None:
        """Make these roots importable and no others, loading each the first time."""
        if self.roots == list(roots):
            return
        self.leave()
        try:
            for root in roots:
                self._enter(root)
        except BaseException:
            self.leave()
            raise

    def leave(self) -> None:
        while self._entered:
            self._entered.pop().leave()

    def _enter(self, root: Root) -> None:
        namespace = self.loaded[root].namespace if root in self.loaded else Namespace(root)
        namespace.enter()
        self._entered.append(namespace)
        if root.is_copy:
            os.chdir(root.folder)
        if root not in self.loaded:
            self.loaded[root] = _load(namespace)


def _load(namespace: Namespace) -> Loaded:
    created: list[Paper] = []
    token = CREATED.set(created)
    try:
        with files_read(namespace.root) as read, names_written() as written:
            modules = namespace.load()
    finally:
        CREATED.reset(token)
    # A paper may also come from a module that was imported long before.
    named = [one for module in modules for one in vars(module).values() if isinstance(one, Paper)]
    return Loaded(namespace, modules, list(dict.fromkeys(created + named)), read, bool(written))


workspace = Workspace()


def load_module(file: Path) -> ModuleType:
    """Import one file as a worker would. Its siblings stay importable."""
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    root = root_of(file)
    workspace.leave()
    workspace.loaded.pop(root, None)
    workspace.use([root])
    return workspace.loaded[root].modules[0]
