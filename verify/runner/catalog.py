"""From targets to the claims that were loaded, and those among them that were asked for."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from verify.claims.paper import Paper
from verify.claims.result import PaperSummary
from verify.errors import InputError
from verify.runner.certificates import Certificates
from verify.runner.discovery import bundled_roots, find_roots
from verify.runner.entries import Entry
from verify.runner.latex import summarise
from verify.runner.roots import Root, shown_path
from verify.runner.structure import check_structure, nearest_ids
from verify.runner.workspace import Workspace

Target: TypeAlias = Paper | str | os.PathLike[str]


class NoClaims(InputError):
    """The targets loaded, and made no claim."""


@dataclass(frozen=True)
class Catalog:
    """`paths` are the targets that, given again, load the same claims.

    A report may show them. `reachable` has the same as paths that work from the working folder.
    """

    entries: dict[str, Entry]
    selected: list[Entry]
    papers: list[PaperSummary]
    paths: list[str]
    workspace: Workspace
    certificates: Certificates = field(default_factory=Certificates)
    reachable: list[str] = field(default_factory=list)


def load_catalog(targets: Sequence[Target]) -> Catalog:
    """With no paper and no path among the targets, ids and globs refer to the bundled claims."""
    given, paths, patterns = _sort_targets(targets)
    papers = dict.fromkeys(given)
    entries = [Entry(claim) for paper in papers for claim in paper.claims]
    workspace = Workspace()
    try:
        for root in find_roots(paths) if paths or given else bundled_roots():
            with chdir(Path.cwd()):  # A file may change the folder as it loads.
                workspace.use([root])
            loaded = workspace.loaded[root]
            papers |= dict.fromkeys(loaded.papers)
            entries += [Entry(claim, loaded) for paper in loaded.papers for claim in paper.claims]
    finally:
        workspace.leave()
    by_id = _by_id(entries)
    check_structure(by_id)
    resolved = [path.resolve() for path in paths]
    offered = [entry for entry in by_id.values() if _is_under(entry, resolved)]
    if not offered:
        where = ", ".join([*map(str, paths), *map(repr, given)]) or "the bundled papers"
        raise NoClaims(
            f"No claim found in {where}. A claim file makes `paper = Paper(...)` and calls "
            "`paper.claim(...)` as it is imported; `verify new FILE.py` writes one to start from."
        )
    selected = _select(offered, patterns) if patterns else offered
    chosen = {id(entry.claim) for entry in selected}
    summaries = [summarise(p) for p in papers if any(id(claim) in chosen for claim in p.claims)]
    shown = [shown_path(path).as_posix() for path in paths]
    return Catalog(
        by_id, selected, summaries, shown, workspace, reachable=list(map(_from_here, paths))
    )


def safe_to_preload(targets: Sequence[Target]) -> list[Root]:
    """Only the bundled papers: a user's file may write on its first load what later ones read."""
    given, paths, _ = _sort_targets(targets)
    return [] if paths or given else bundled_roots()


def _from_here(path: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve()) if path.is_absolute() else path).as_posix()
    except ValueError:  # It is on another drive.
        return path.as_posix()


def _sort_targets(targets: Sequence[Target]) -> tuple[list[Paper], list[Path], list[str]]:
    papers, paths, patterns = [], [], []
    for target in targets:
        if isinstance(target, Paper):
            papers.append(target)
        elif not isinstance(target, str | os.PathLike) or not target:
            raise InputError(f"A target is {target!r}. Give a Paper, a path, an id or a glob.")
        elif isinstance(target, str) and not _is_path(target):
            patterns.append(target)
        else:
            paths.append(Path(target))
    return papers, paths, patterns


def _is_path(target: str) -> bool:
    looks_like_one = target.endswith((".py", "/")) or target.startswith(("/", "./", "../"))
    return looks_like_one or os.path.lexists(target)


def _by_id(entries: Sequence[Entry]) -> dict[str, Entry]:
    by_id: dict[str, Entry] = {}
    for entry in entries:
        first = by_id.setdefault(entry.id, entry)
        # Two roots may import one file.
        same_place = (first.claim.file, first.claim.line) == (entry.claim.file, entry.claim.line)
        if first is not entry and not (same_place and first.loaded is not entry.loaded):
            raise InputError(
                f"Duplicate id {entry.id!r}: at {first.source} and at {entry.source}. "
                "Rename one of the two."
            )
    return by_id


def _is_under(entry: Entry, paths: Sequence[Path]) -> bool:
    """Of a package, which is loaded whole, a path may ask for only a part."""
    if not paths or not entry.roots or not entry.roots[0].is_package:
        return True
    folder, file = entry.roots[0].folder, Path(entry.claim.file)
    wanted = [path.parent if path.name == "__init__.py" else path for path in paths]
    return any(folder.is_relative_to(path) or file.is_relative_to(path) for path in wanted)


def _select(offered: list[Entry], patterns: Sequence[str]) -> list[Entry]:
    ids = dict.fromkeys(entry.id for entry in offered)
    wanted: set[str] = set()
    for pattern in patterns:
        found = [pattern] if pattern in ids else [i for i in ids if fnmatch.fnmatchcase(i, pattern)]
        if not found:
            group = any(id.startswith(f"{pattern}.") for id in ids)
            raise InputError(
                f"No claim, file or folder matches {pattern!r}. {nearest_ids(pattern, ids)}"
                + (f" For the whole group, write '{pattern}.*'." if group else "")
            )
        wanted.update(found)
    return [entry for entry in offered if entry.id in wanted]
