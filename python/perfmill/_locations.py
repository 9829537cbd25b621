"""Recordings at any location that fsspec knows."""

import fnmatch
import glob
import os
import posixpath
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

import perfmill
from perfmill._options import StrPath, Symbols

NAMES_IN_A_TREE = ("*.data", "*.data.*")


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
    def open(self, symbols: Symbols | None) -> Iterator[perfmill.Recording]:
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


def _is_recording_directory(filesystem: fsspec.AbstractFileSystem, path: str) -> bool:
    """That of `perf record --threads`."""
    return bool(filesystem.isfile(f"{path}/data"))


def _matches(filesystem: fsspec.AbstractFileSystem, path: str) -> list[str]:
    if not filesystem.exists(path):
        found = filesystem.glob(path, detail=True) if glob.has_magic(path) else {}
    elif filesystem.isdir(path) and not _is_recording_directory(filesystem, path):
        found = {
            name: info
            for name, info in filesystem.find(path, withdirs=True, detail=True).items()
            if any(fnmatch.fnmatchcase(posixpath.basename(name), pattern) for pattern in NAMES_IN_A_TREE)
        }
    else:
        return [path]
    directories = {name for name, info in found.items() if info["type"] == "directory"}
    recordings = {name for name in directories if _is_recording_directory(filesystem, name)}
    return [*recordings, *(name for name in found.keys() - directories if posixpath.dirname(name) not in recordings)]


def find_recordings(sources: StrPath | Sequence[StrPath], storage_options: Mapping[str, Any] | None) -> list[Location]:
    """Each source is a recording, a pattern, or a tree. A recording that several names lead to is listed once."""
    found: dict[str, Location] = {}
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        filesystem, path = fsspec.url_to_fs(os.fspath(source), **(storage_options or {}))
        matches = _matches(filesystem, path)
        if not matches:
            raise FileNotFoundError(f"no recording matches {source}")
        for match in matches:
            location = Location(
                filesystem, os.path.realpath(match) if isinstance(filesystem, LocalFileSystem) else match
            )
            found[location.name] = location
    return [found[name] for name in sorted(found)]
