"""Which files a claim depends on: for its hash, and to send them to a cluster."""

from __future__ import annotations

import ast
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from verify.latex.document import SUFFIXES
from verify.report.files import versions
from verify.runner.roots import PACKAGE_FOLDER, Root

_OPENED: ContextVar[set[str] | None] = ContextVar("opened", default=None)
_WRITTEN: list[set[str]] = []


@contextmanager
def names_opened() -> Iterator[set[str]]:
    """Collect all that the block tries to open for reading."""
    _watch_opens()
    outer, opened = _OPENED.get(), set[str]()
    token = _OPENED.set(opened)
    try:
        yield opened
    finally:
        _OPENED.reset(token)
        if outer is not None:
            outer |= opened


@contextmanager
def files_read(root: Root) -> Iterator[set[Path]]:
    """Collect the files of `root` that the block opens for reading."""
    found: set[Path] = set()
    with names_opened() as opened:
        yield found
    for name in opened:
        path = Path(os.path.abspath(name))  # noqa: PTH100 (a link must keep its own name)
        if root.holds(path) and "__pycache__" not in path.parts and path.is_file():
            found.add(path)


@contextmanager
def names_written() -> Iterator[set[str]]:
    """Collect all that any thread tries to open for writing during the block."""
    _watch_opens()
    _WRITTEN.append(written := set[str]())
    try:
        yield written
    finally:
        _WRITTEN[:] = [one for one in _WRITTEN if one is not written]
        written.discard(os.devnull)


@cache
def _watch_opens() -> None:
    def hook(event: str, arguments: tuple[object, ...]) -> None:
        if event != "open":
            return
        name, _, flags = arguments
        if isinstance(flags, int) and isinstance(name, str | bytes | os.PathLike):
            for names in _WRITTEN if flags & (os.O_WRONLY | os.O_RDWR) else [_OPENED.get()]:
                if names is not None:
                    names.add(os.fsdecode(name))

    sys.addaudithook(hook)


class Sources:
    """The files of a root, as they were when it was loaded."""

    def __init__(self, root: Root, read: Iterable[Path]) -> None:
        self._root = root
        self.contents: dict[Path, bytes] = {}
        self._imports: dict[Path, set[Path]] = {}
        self._statements: dict[Path, list[tuple[int, int]]] = {}
        self._digests: dict[frozenset[Path], str] = {}
        reached = self._closure(root.folder / file for file in root.files)
        # Data, and modules imported by a computed name, could matter to any claim.
        common = self._closure(set(read) - reached)
        # What a claim takes from the LaTeX is in its wording.
        self._common = {path for path in common if path.suffix not in SUFFIXES}

    def digest(self, files: Iterable[Path]) -> str:
        """Changes with the code that `files` can reach, but not with other claims' wording."""
        start = frozenset(file for file in files if file in self.contents)
        if start not in self._digests:
            total = hashlib.sha256()
            for path in sorted(self._closure(start) | self._common):
                total.update(hashlib.sha256(self._without_claims(path)).digest())
            self._digests[start] = total.hexdigest()
        return self._digests[start]

    def statement_at(self, file: Path, line: int) -> bytes:
        """The `claim(...)` statement at this line, if it is one that `digest` leaves out."""
        for first, last in self._statements.get(file, []):
            if first <= line <= last:
                return b"\n".join(self.contents[file].splitlines()[first - 1 : last])
        return b""

    def _without_claims(self, path: Path) -> bytes:
        if path.suffix != ".py":
            return self.contents[path]
        dropped = {n for first, last in self._statements[path] for n in range(first, last + 1)}
        lines = self.contents[path].splitlines()
        return b"\n".join(line for n, line in enumerate(lines, 1) if n not in dropped)

    def _closure(self, start: Iterable[Path]) -> set[Path]:
        reached: set[Path] = set()
        waiting = list(start)
        while waiting:
            if (path := waiting.pop()) not in reached:
                reached.add(path)
                if path not in self.contents:
                    self._read(path)
                waiting += self._imports[path]
        return reached

    def _read(self, path: Path) -> None:
        self.contents[path] = path.read_bytes()
        self._imports[path], self._statements[path] = set(), []
        if path.suffix != ".py":
            return
        try:
            tree = ast.parse(self.contents[path])
        except (SyntaxError, ValueError):
            return  # It is reported if and when something imports it.
        self._statements[path] = [
            (node.lineno, node.end_lineno or node.lineno)
            for node, after in zip(tree.body, [*tree.body[1:], None], strict=False)
            if _is_claim(node) and not (after and after.lineno == node.end_lineno)
        ]
        candidates = [folder / "__init__.py" for folder in path.parents]
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                candidates += self._imported_by(node, path)
        self._imports[path] = {c for c in set(candidates) if c.is_file() and self._root.holds(c)}

    def _imported_by(self, node: ast.Import | ast.ImportFrom, path: Path) -> Iterator[Path]:
        """Every file that this import could mean, within a function or not."""
        base = self._root.folder.parent if self._root.is_package else self._root.folder
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        else:
            names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
            if node.level:
                base = path.parents[min(node.level, len(path.parents)) - 1]
        for name in names:
            folder = base
            for part in filter(None, name.split(".")):
                yield folder / f"{part}.py"
                folder /= part
                yield folder / "__init__.py"


def _is_claim(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="claim")), col_offset=0):
            return True
    return False


def run_versions() -> dict[str, str]:
    """The versions, with a digest that tells two states of one checkout apart."""
    total = hashlib.sha256()
    for path in sorted([*PACKAGE_FOLDER.rglob("*.py"), *PACKAGE_FOLDER.rglob("*.json")]):
        if path.relative_to(PACKAGE_FOLDER).parts[0] not in ("_proofs", "cli", "report"):
            total.update(path.read_bytes())
    return versions() | {"engine": total.hexdigest()[:16]}
