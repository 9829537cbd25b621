"""One recording's part of a Parquet data set.

Its files are named after the recording's location, so doing it again replaces them. Each is moved into place
when it is whole, and the row in `recordings/` comes last: it says that the work is done, and from what input.
"""

import hashlib
import json
import os
import posixpath
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, BinaryIO
from urllib.parse import quote

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq

from perfmill._errors import Error, InvalidArgumentError, LossWarning, UnsupportedError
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
    has_spans: bool

    def parts_of(self, locations: Sequence[Location]) -> list[list[str]]:
        """The files of each. Its row in `recordings/` may be gone, and its host may have changed."""
        parts: dict[str, list[str]] = defaultdict(list)
        for table in ("samples", "spans"):
            for path in self.filesystem.find(f"{self.root}/{table}"):
                *_, host, name = path.split("/")
                parts[name].append(f"{table}/{host}/{name}")
        return [parts[_name_of(location)] for location in locations]

    def add(self, location: Location, old_parts: Sequence[str]) -> Outcome:
        """Converts the recording, unless that has been done."""
        name = _name_of(location)
        fingerprint = self._fingerprint(location)
        old = self._row(f"recordings/{name}")
        if old and old["fingerprint"] == fingerprint and self._has_all_of(old["part"]):
            notes = [] if old["complete"] else [f"{location.name}: it was unfinished or damaged when it was converted"]
            return Outcome(False, old["samples"], old["lost"], old["complete"], notes)

        try:
            return self._convert(location, name, fingerprint, old_parts)
        except Error as error:
            # The failure may pass, so they are not given up.
            if old and self.filesystem.exists(f"{self.root}/{old['part']}"):
                raise Error(f"{error}; its {old['samples']} rows from an earlier run stay") from error
            raise

    def _has_all_of(self, part: str) -> bool:
        parts = [part, _spans_beside(part)] if self.has_spans else [part]
        return all(self.filesystem.exists(f"{self.root}/{path}") for path in parts)

    def _fingerprint(self, location: Location) -> str:
        """Options that are at their default are left out, so that one which a later release adds changes nothing."""
        chosen = {
            option.name: value
            for option in fields(self.symbols)
            if (value := getattr(self.symbols, option.name)) != option.default and value != []
        }
        if self.has_spans:
            chosen["spans"] = True
        return _digest(json.dumps([location.version(), self.columns, chosen], default=os.fspath, sort_keys=True))

    def _convert(self, location: Location, name: str, fingerprint: str, old_parts: Sequence[str]) -> Outcome:
        with location.open(self.symbols) as recording:
            host = recording.hostname
            part = f"samples/host={quote(host, safe='') if host else NO_HOST}/{name}"
            passes = {part: recording.samples(self.columns)._start()}
            if self.has_spans:
                passes[_spans_beside(part)] = recording.spans(recording.spans().available_columns)._start()
            with ExitStack() as drafts:
                written = [
                    write_parquet(reading, drafts.enter_context(self._publishing(path)), location.name)
                    for path, reading in passes.items()
                ]
                self._withdraw(f"recordings/{name}", *old_parts)

        summary, facts = written[0]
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
        # Loss has columns of its own.
        findings = [finding for reading in passes.values() for finding in reading.warnings(location.name)]
        notes = list(dict.fromkeys(_one_line(finding) for finding in findings if not isinstance(finding, LossWarning)))
        return Outcome(True, summary.rows, facts["lost"]["total"], facts["complete"], notes)

    def store_manifest(self) -> None:
        manifest = {"format_version": FORMAT_VERSION, "columns": self.columns}
        if self.has_spans:
            manifest["spans"] = True
        with self._publishing(MANIFEST) as file:
            file.write(json.dumps(manifest).encode() + b"\n")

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


def settle_tables(wished: Dataset, are_columns_chosen: bool) -> Dataset:
    """The first run decides the columns, as query engines need one schema in all files. Any run may add spans."""
    path = f"{wished.root}/{MANIFEST}"
    if not wished.filesystem.exists(path):
        _require_empty(wished.filesystem, wished.root)
        wished.store_manifest()
        return wished
    columns, has_spans = _tables_in(path, wished.filesystem.cat_file(path))
    if are_columns_chosen and wished.columns != columns:
        raise InvalidArgumentError(
            f"the data set has the columns {','.join(columns)}; for others, use another directory"
        )
    settled = replace(wished, columns=columns, has_spans=has_spans or wished.has_spans)
    if settled.has_spans != has_spans:
        settled.store_manifest()
    return settled


def _require_empty(filesystem: fsspec.AbstractFileSystem, root: str) -> None:
    """If the output is forgotten, the last source takes its place."""
    with suppress(FileNotFoundError):
        entries = {path.rstrip("/") for path in filesystem.ls(root, detail=False)}
        if entries - {root, f"{root}/{DRAFTS}"}:
            raise InvalidArgumentError(f"the output {root} is neither empty nor a data set")


def _tables_in(path: str, manifest: bytes) -> tuple[list[str], bool]:
    try:
        stored = json.loads(manifest)
        if (version := stored["format_version"]) != FORMAT_VERSION:
            raise UnsupportedError(f"{path} has the format version {version!r}, which needs a later perfmill")
        return list(stored["columns"]), bool(stored.get("spans"))
    except (ValueError, KeyError, TypeError) as error:
        raise Error(f"{path} is not the manifest of a data set") from error


def _spans_beside(part: str) -> str:
    return "spans" + part.removeprefix("samples")


def _one_line(finding: Warning) -> str:
    message, *details = str(finding).split("\n")
    return f"{message} {'; '.join(map(str.strip, details))}".rstrip()


def _name_of(location: Location) -> str:
    return _digest(location.name) + ".parquet"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
