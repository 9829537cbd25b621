"""One recording's part of a Parquet data set.

Its two files are named after the recording's location, so doing it again replaces them. Each is moved into place
when it is whole, and the row in `recordings/` comes last: it says that the work is done, and from what input.
"""

import hashlib
import json
import os
import posixpath
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from typing import Any, BinaryIO
from urllib.parse import quote

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq

from perfmill._errors import Error, InvalidArgumentError, UnsupportedError
from perfmill._findings import warnings_of_names, warnings_of_reading
from perfmill._locations import Location
from perfmill._options import SymbolOptions
from perfmill._parquet import FORMAT_VERSION, write_parquet

DRAFTS = "_drafts"
MANIFEST = "_perfmill.json"
NO_HOST = "__HIVE_DEFAULT_PARTITION__"  # Query engines read it as null.
RECORDINGS = pa.schema(
    {
        "file": pa.string(),
        "host": pa.string(),
        "samples": pa.int64(),
        "lost": pa.int64(),
        "loss_is_exact": pa.bool_(),
        "complete": pa.bool_(),
        "first_time": pa.uint64(),
        "last_time": pa.uint64(),
        "part": pa.string(),
        "fingerprint": pa.string(),
    }
)


@dataclass(frozen=True)
class Outcome:
    is_new: bool
    samples: int
    lost: int
    complete: bool
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Dataset:
    filesystem: fsspec.AbstractFileSystem
    root: str
    columns: list[str]
    symbols: SymbolOptions

    def parts_of(self, locations: Sequence[Location]) -> list[list[str]]:
        """What each has in `samples/`. Its row in `recordings/` may be gone, and its host may have changed."""
        parts: dict[str, list[str]] = defaultdict(list)
        for path in self.filesystem.find(f"{self.root}/samples"):
            *_, host, name = path.split("/")
            parts[name].append(f"samples/{host}/{name}")
        return [parts[_name_of(location)] for location in locations]

    def add(self, location: Location, old_parts: Sequence[str]) -> Outcome:
        """Converts the recording, unless that has been done."""
        name = _name_of(location)
        fingerprint = self._fingerprint(location)
        old = self._row(f"recordings/{name}")
        if old and old["fingerprint"] == fingerprint and self.filesystem.exists(f"{self.root}/{old['part']}"):
            notes = [] if old["complete"] else [f"{location.name}: it was unfinished or damaged when it was converted"]
            return Outcome(False, old["samples"], old["lost"], old["complete"], notes)

        try:
            return self._convert(location, name, fingerprint, old_parts)
        except Error as error:
            # The failure may pass, so they are not given up.
            if old and self.filesystem.exists(f"{self.root}/{old['part']}"):
                raise Error(f"{error}; its {old['samples']} rows from an earlier run stay") from error
            raise

    def _fingerprint(self, location: Location) -> str:
        """Options that are at their default are left out, so that one which a later release adds changes nothing."""
        chosen = {
            option.name: value
            for option in fields(self.symbols)
            if (value := getattr(self.symbols, option.name)) != option.default and value != []
        }
        return _digest(json.dumps([location.version(), self.columns, chosen], default=os.fspath, sort_keys=True))

    def _convert(self, location: Location, name: str, fingerprint: str, old_parts: Sequence[str]) -> Outcome:
        with location.open(self.symbols) as recording:
            host = recording.hostname
            part = f"samples/host={quote(host, safe='') if host else NO_HOST}/{name}"
            with self._publishing(part) as file:
                summary, facts = write_parquet(recording.samples(self.columns)._start(), file, location.name)
                self._withdraw(f"recordings/{name}", *old_parts)

        times = facts["sample_times"] or {}
        row = {
            "file": location.name,
            "host": host or None,
            "samples": summary.rows,
            "lost": facts["lost"]["total"],
            "loss_is_exact": facts["lost"]["exact"],
            "complete": facts["complete"],
            "first_time": times.get("first_ns"),
            "last_time": times.get("last_ns"),
            "part": part,
            "fingerprint": fingerprint,
        }
        with self._publishing(f"recordings/{name}") as file:
            pq.write_table(pa.Table.from_pylist([row], RECORDINGS), file)
        notes = [str(finding) for finding in warnings_of_reading(location.name, summary.damage, summary.late_records)]
        if unattributed := summary.statistics["unattributed_samples"]:
            notes.append(f"{location.name}: the event of {unattributed} samples cannot be told, so they have no row")
        notes += map(str, warnings_of_names(location.name, summary.symbols))
        return Outcome(True, summary.rows, facts["lost"]["total"], facts["complete"], notes)

    def store_manifest(self) -> None:
        with self._publishing(MANIFEST) as file:
            file.write(json.dumps({"format_version": FORMAT_VERSION, "columns": self.columns}).encode() + b"\n")

    def remove_drafts(self) -> None:
        """A worker that is killed leaves its draft behind."""
        with suppress(FileNotFoundError):
            self.filesystem.rm(f"{self.root}/{DRAFTS}", recursive=True)

    def _row(self, path: str) -> dict[str, Any] | None:
        try:
            data = self.filesystem.cat_file(f"{self.root}/{path}")
            return dict(pq.ParquetFile(pa.BufferReader(data)).read().to_pylist()[0])
        except (FileNotFoundError, pa.ArrowInvalid):
            return None

    def _withdraw(self, *paths: str) -> None:
        for path in paths:
            with suppress(FileNotFoundError):
                self.filesystem.rm_file(f"{self.root}/{path}")

    @contextmanager
    def _publishing(self, path: str) -> Iterator[BinaryIO]:
        draft, target = f"{DRAFTS}/{uuid.uuid4().hex}", f"{self.root}/{path}"
        self.filesystem.makedirs(f"{self.root}/{DRAFTS}", exist_ok=True)
        try:
            with self.filesystem.open(f"{self.root}/{draft}", "wb") as file:
                yield file
            self.filesystem.makedirs(posixpath.dirname(target), exist_ok=True)
            self.filesystem.mv(f"{self.root}/{draft}", target)
        except BaseException:
            self._withdraw(draft)
            raise


def settle_columns(filesystem: fsspec.AbstractFileSystem, root: str, names: list[str], are_chosen: bool) -> list[str]:
    """The first run decides, as query engines need one schema in all files."""
    path = f"{root}/{MANIFEST}"
    if not filesystem.exists(path):
        _require_empty(filesystem, root)
        Dataset(filesystem, root, names, SymbolOptions()).store_manifest()
        return names
    stored = _columns_in(path, filesystem.cat_file(path))
    if are_chosen and names != stored:
        raise InvalidArgumentError(
            f"the data set has the columns {','.join(stored)}; for others, use another directory"
        )
    return stored


def _require_empty(filesystem: fsspec.AbstractFileSystem, root: str) -> None:
    """If the output is forgotten, the last source takes its place."""
    with suppress(FileNotFoundError):
        entries = {path.rstrip("/") for path in filesystem.ls(root, detail=False)}
        if entries - {root, f"{root}/{DRAFTS}"}:
            raise InvalidArgumentError(f"the output {root} is neither empty nor a data set")


def _columns_in(path: str, manifest: bytes) -> list[str]:
    try:
        stored = json.loads(manifest)
        if (version := stored["format_version"]) != FORMAT_VERSION:
            raise UnsupportedError(f"{path} has the format version {version!r}, which needs a later perfmill")
        return list(stored["columns"])
    except (ValueError, KeyError, TypeError) as error:
        raise Error(f"{path} is not the manifest of a data set") from error


def _name_of(location: Location) -> str:
    return _digest(location.name) + ".parquet"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
