"""Recordings at any location that fsspec knows."""

import fnmatch
import glob
import os
import posixpath
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

import perfmill
from perfmill._options import StrPath, SymbolOptions, listed

NAMES_IN_A_TREE = ("*.data", "*.data.*")
# Copies in the making, as rsync names them, and what `perf archive` writes.
NAMES_PASSED_OVER = (".*", "*.tar", "*.tar.bz2", "*.tar.gz", "*.tar.xz", "*.tar.zst")


@dataclass(frozen=True)
class Location:
    filesystem: fsspec.AbstractFileSystem
    path: str

    @property
    def is_local(self) -> bool:
        return isinstance(self.filesystem, LocalFileSystem)

    @property
    def name(self) -> str:
        """A path or a URL, as valid UTF-8."""
        name = self.path if self.is_local else self.filesystem.unstrip_protocol(self.path)
        return os.fsencode(name).decode(errors="backslashreplace")

    def version(self) -> str:
        """Changes when the recording does."""
        return " ".join(_version_of(self.filesystem, path) for path in sorted(self._files()))

    @contextmanager
    def open(self, symbols: SymbolOptions | None) -> Iterator[perfmill.Recording]:
        """With one thread, as the cluster decides how much runs at once."""
        if self.is_local:
            yield perfmill.open(self.path, symbols=symbols, threads=1)
        elif self.filesystem.isdir(self.path):
            with tempfile.TemporaryDirectory() as copy:
                for path in self._files():
                    self.filesystem.get_file(path, str(Path(copy, posixpath.basename(path))))
                yield perfmill.open(copy, symbols=symbols, threads=1)
        else:
            with self.filesystem.open(self.path, "rb") as file:
                yield perfmill.open(file, symbols=symbols, threads=1)

    def _files(self) -> list[str]:
        return list(self.filesystem.find(self.path, maxdepth=1)) or [self.path]


def _version_of(filesystem: fsspec.AbstractFileSystem, path: str) -> str:
    info = filesystem.info(path)
    # File systems have no common name for it.
    marks = ("ETag", "etag", "mtime", "LastModified", "last_modified", "updated", "created")
    return f"{info['size']}@{next((info[mark] for mark in marks if info.get(mark)), '')}"


def _has_a_recordings_name(path: str) -> bool:
    matches = partial(fnmatch.fnmatchcase, posixpath.basename(path))
    return any(map(matches, NAMES_IN_A_TREE)) and not any(map(matches, NAMES_PASSED_OVER))


def _is_recording_directory(filesystem: fsspec.AbstractFileSystem, path: str) -> bool:
    """That of `perf record --threads` or `--kcore`, even if it is damaged."""
    if filesystem.isfile(f"{path}/data.0"):
        return True
    if not filesystem.isfile(f"{path}/data"):
        return False
    return _has_a_recordings_name(path) or filesystem.cat_file(f"{path}/data", 0, 8) in (b"PERFILE2", b"2ELIFREP")


def _local_tree(root: str) -> dict[str, bool]:
    """Unlike fsspec, this follows links. A directory that cannot be listed passes for a file, and so is reported."""
    found: dict[str, bool] = {}
    unlisted: list[OSError] = []
    seen: set[str] = set()
    for directory, directories, files in os.walk(root, onerror=unlisted.append, followlinks=True):
        if (real := os.path.realpath(directory)) in seen:
            directories.clear()
            continue
        seen.add(real)
        for name in filter(_has_a_recordings_name, [*directories, *files]):
            found[f"{directory}/{name}"] = name in directories
    return found | {error.filename: False for error in unlisted}


def _candidates(filesystem: fsspec.AbstractFileSystem, path: str) -> dict[str, bool]:
    """What a tree or a pattern holds, and whether each is a directory."""
    is_local = isinstance(filesystem, LocalFileSystem)
    if filesystem.isdir(path):
        if is_local:
            return _local_tree(path)
        found = filesystem.find(path, withdirs=True, detail=True)
        return {name: info["type"] == "directory" for name, info in found.items() if _has_a_recordings_name(name)}
    if is_local:
        return {name: filesystem.isdir(name) for name in glob.iglob(path, recursive=True)}  # noqa: PTH207
    return {name: info["type"] == "directory" for name, info in filesystem.glob(path, detail=True).items()}


def _matches(filesystem: fsspec.AbstractFileSystem, path: str) -> list[str]:
    if filesystem.exists(path) and (not filesystem.isdir(path) or _is_recording_directory(filesystem, path)):
        return [path]
    found = _candidates(filesystem, path)
    directories = {name for name, is_directory in found.items() if is_directory}
    recordings = {name for name in directories if _is_recording_directory(filesystem, name)}
    return [*recordings, *(name for name in found.keys() - directories if posixpath.dirname(name) not in recordings)]


def find_recordings(sources: StrPath | Iterable[StrPath], storage_options: Mapping[str, Any] | None) -> list[Location]:
    """Each source is a recording, a pattern, or a tree. A recording that several names lead to is listed once."""
    found: dict[str, Location] = {}
    all_sources = [sources] if isinstance(sources, str | os.PathLike) else listed("source", sources)
    for source in all_sources:
        filesystem, path = fsspec.url_to_fs(os.fspath(source), **(storage_options or {}))
        matches = _matches(filesystem, path)
        if len(all_sources) > 1 and not glob.has_magic(path) and not filesystem.exists(path):
            matches = [path]  # It fails on its own, like any bad file.
        if not matches:
            raise FileNotFoundError(f"no recording matches {source}")
        for match in matches:
            location = Location(
                filesystem, os.path.realpath(match) if isinstance(filesystem, LocalFileSystem) else match
            )
            found[location.name] = location
    return [found[name] for name in sorted(found)]
