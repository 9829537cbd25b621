"""Opening a recording, and what can be asked of it."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from perfmill import _core
from perfmill._findings import Damage, damage_of, warn, warnings_of_reading
from perfmill._options import (
    Names,
    Selection,
    StrPath,
    SymbolOptions,
    listed,
    listed_or_all,
    plain_fields,
    plain_selection,
    plain_sources,
    refuse_to_overwrite,
)
from perfmill._source import open_options
from perfmill._summing import Summing
from perfmill._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Recording(Summing):
    """An open recording, which only `perfmill.open()` makes. Any number of threads may use it, and take turns.

    What it gives stays valid after `close()`. Where a method takes `columns`, None means the table's default ones;
    `Table.available_columns` lists all. `selection` is the keywords of `Selection`. An output appears whole or
    not at all, and takes the place of another only with `replace=True`.
    """

    def __init__(
        self, handle: _core.Handle, name: str, inputs: Sequence[os.stat_result], symbols: SymbolOptions, threads: int
    ) -> None:
        super().__init__(handle, name, symbols, threads)
        self._inputs = inputs

    @property
    def metadata(self) -> dict[str, Any]:
        """What the recording says of itself, as by `perfmill info --json`. A pipe may say more after a pass."""
        return dict(json.loads(self._handle.info()))

    @property
    def hostname(self) -> str | None:
        """The name of the recording machine; None if it is not stored, as in a killed recording."""
        return self.metadata.get("hostname")

    @property
    def events(self) -> list[dict[str, Any]]:
        """The `events` of the metadata: each has a `name`, its attr, and a tracepoint's fields."""
        return list(self.metadata.get("events", []))

    @property
    def damage(self) -> list[Damage]:
        """What has been found unreadable so far; all of it once a pass has reached the end."""
        return damage_of(self._handle.damage())

    @property
    def is_complete(self) -> bool:
        """No damage has been found so far. Lost samples are no damage: see `loss`."""
        return not self.damage

    def records(
        self, order: Literal["file", "causal", "time"] = "time", **selection: Unpack[Selection]
    ) -> Iterator[dict[str, Any]]:
        """Every record as it is stored, as by `perfmill dump --json`, in one pass. A selection leaves out only samples.

        In causal order, any two records are in time order unless both are samples.
        """
        handle = self._handle
        records = handle.records(order, plain_selection(selection))

        def read() -> Iterator[dict[str, Any]]:
            while lines := records.next():
                yield from map(json.loads, io.BytesIO(lines))
            warn(warnings_of_reading(self.name, damage_of(handle.damage()), records.late_records()))

        return read()

    def samples(self, columns: Sequence[str] | None = None, **selection: Unpack[Selection]) -> Table:
        """A row for each sample, as perf counts them."""
        return self._table("samples", columns, selection=plain_selection(selection))

    def tracepoint(self, event: str, columns: Sequence[str] | None = None, **selection: Unpack[Selection]) -> Table:
        """A row for each sample of an event such as `sched:sched_switch`, with a column for each field."""
        return self._table("tracepoint", columns, event=event, selection=plain_selection(selection))

    def losses(self, columns: Sequence[str] | None = None) -> Table:
        """A row for each gap in which a CPU lost records."""
        return self._table("losses", columns)

    def mappings(self, columns: Sequence[str] | None = None) -> Table:
        """A row for each MMAP record."""
        return self._table("mappings", columns)

    def threads(self, columns: Sequence[str] | None = None) -> Table:
        """A row for each fork, exec, renaming and exit."""
        return self._table("threads", columns)

    def switches(self, columns: Sequence[str] | None = None) -> Table:
        """A row for each record of `perf record --switch-events`."""
        return self._table("switches", columns)

    def spans(
        self, columns: Sequence[str] | None = None, *, kinds: Names | None = None, **selection: Unpack[Selection]
    ) -> Table:
        """A row for each wait, system call, lock, block request, interrupt and probed call, as `latency()` sums them.

        `kinds` are those of `latency()`, and "running" for the times on a CPU, which only this argument adds.
        """
        return self._table("spans", columns, kinds=listed_or_all("kinds", kinds), selection=plain_selection(selection))

    def to_script(
        self,
        path: StrPath,
        fields: Names | None = None,
        *,
        nanoseconds: bool = False,
        callchains: bool = True,
        header: bool = False,
        replace: bool = False,
        **selection: Unpack[Selection],
    ) -> None:
        """Writes the text of `perf script`, with the `fields` of its `-F`: names, or a text such as "+pid,-period"."""
        flags = {"nanoseconds": bool(nanoseconds), "callchains": bool(callchains), "header": bool(header)}
        self._write(_core.script, path, replace, selection, fields=plain_fields(fields), **flags)

    def to_json(self, path: StrPath, *, replace: bool = False, **selection: Unpack[Selection]) -> None:
        """Writes the JSON of `perf data convert --to-json`."""
        self._write(_core.json, path, replace, selection)

    def to_perfetto(
        self, path: StrPath, *, all_tracepoints: bool = False, replace: bool = False, **selection: Unpack[Selection]
    ) -> None:
        """Writes a timeline for Perfetto. With `all_tracepoints`, system calls also have their fields."""
        self._write(_core.perfetto, path, replace, selection, all_tracepoints=bool(all_tracepoints))

    def to_ctf(
        self,
        directory: StrPath,
        *,
        names: bool = False,
        all_records: bool = False,
        time_of_day: bool = False,
        raw: bool = False,
        replace: bool = False,
        **selection: Unpack[Selection],
    ) -> None:
        """Writes a CTF trace. The options are `--symbols`, `--all`, `--tod` and `--raw` of `perfmill convert`."""
        flags = {"names": names, "all_records": all_records, "time_of_day": time_of_day, "raw": raw}
        self._write(_core.ctf, directory, replace, selection, **{name: bool(is_on) for name, is_on in flags.items()})

    def pack(
        self,
        path: StrPath,
        *,
        code: bool = False,
        source_directories: StrPath | Iterable[StrPath] | None = None,
        source_map: Mapping[StrPath, StrPath] | None = None,
        for_perf: str | None = None,
        replace: bool = False,
        **selection: Unpack[Selection],
    ) -> None:
        """Writes a small recording that has its names, as `perfmill pack` does. A pipe needs `spool=True`.

        `code` adds what `annotate()` needs, whose options the next two are. `for_perf` is as for `repair()`.
        """
        sources = plain_sources(source_directories, source_map)
        self._write(_core.pack, path, replace, selection, **sources, code=bool(code), for_perf=for_perf, compress=True)

    def filter(
        self, path: StrPath, *, compress: bool = False, replace: bool = False, **selection: Unpack[Selection]
    ) -> None:
        """Writes the selected samples as a recording of their own. A pipe needs `spool=True`."""
        self._write(_core.filter, path, replace, selection, compress=bool(compress))

    def repair(self, path: StrPath, *, for_perf: str | None = None, replace: bool = False) -> None:
        """Writes all that can be read as one whole file, which the perf of version `for_perf`, such as "6.1", opens."""
        self._write(_core.repair, path, replace, {}, for_perf=for_perf, compress=False)

    def _write(
        self, write: _core._Write, path: StrPath, replace: bool, selection: Selection, **options: object
    ) -> None:
        # The library cannot tell which file is behind a file object.
        if replace and (target := Path(os.fsdecode(path))).is_file():
            refuse_to_overwrite(target, self._inputs)
        super()._write(write, path, replace, selection, **options)

    def _table(self, table: str, columns: Sequence[str] | None, **options: object) -> Table:
        if columns is not None:
            options["columns"] = listed("columns", columns)
        return Table(self._handle, self.name, self._inputs, {"table": table, **self._pass_options, **options})


def open(
    source: StrPath | Readable,
    *,
    strict: bool = False,
    spool: bool = False,
    like: StrPath | None = None,
    tracefs: StrPath | None = None,
    symbols: SymbolOptions | None = None,
    threads: int = 0,
    itrace: str | None = None,
) -> Recording:
    """Opens a path, or a binary file object from its present position.

    Args:
        source: A file, a FIFO, the directory of `perf record --threads` or a raw CTF trace. A file object has to stay
            open while the recording, its tables or its iterators read from it.
        strict: Raise DamagedError at the first damage, rather than read past it and warn.
        spool: Copy a pipe to a temporary file, so that it can be read more than once.
        like: A recording of the same boot, to borrow missing event names and tracepoint formats from.
        tracefs: A tracefs or a copy of one, to borrow missing tracepoint formats from.
        symbols: How addresses are named; None is `SymbolOptions()`.
        threads: How many work on each pass. 0 chooses by the number of CPUs, and is 1 for a file object.
        itrace: The samples to make of an Arm SPE trace, by perf's letters, such as "M"; None for all.
    """
    options = open_options(strict, spool, like, tracefs, itrace)
    inputs: list[os.stat_result] = []  # What no output may replace.
    if isinstance(source, str | os.PathLike):
        name = os.fsdecode(source)
        inputs.append(Path(name).stat())
        handle = _core.open_path(name, options)
    else:
        name = str(getattr(source, "name", None) or "the file object")
        handle = _open_object(source, options)
        with suppress(AttributeError, NotImplementedError, OSError):
            inputs.append(os.fstat(source.fileno()))  # type: ignore[attr-defined]
        # Only the calling thread's reads can be interrupted, and other threads would queue for the GIL.
        threads = threads or 1
    symbols = symbols or SymbolOptions()
    others = (like, tracefs, symbols.kallsyms, symbols.vmlinux)
    inputs += [Path(other).stat() for other in others if other and Path(other).exists()]
    return Recording(handle, name, inputs, symbols, threads)


def _open_object(file: Any, options: Mapping[str, object]) -> _core.Handle:  # noqa: ANN401 - all but read() is optional
    if isinstance(file, io.TextIOBase) or not hasattr(file, "read"):
        raise TypeError(f"expected a path or a binary file object, not {type(file).__name__}")

    if not (hasattr(file, "seekable") and file.seekable()):
        read_some = file.read1 if isinstance(file, io.BufferedReader) else file.read
        return _core.open_pipe(lambda _offset, size: _checked(read_some(size)), options)

    start = file.tell()
    file.seek(0, os.SEEK_END)

    def read_at(offset: int, size: int) -> bytes:
        file.seek(start + offset)
        return _checked(file.read(size))

    return _core.open_file(read_at, max(file.tell() - start, 0), options)


def _checked(data: object) -> bytes:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"read() gave {type(data).__name__}, not bytes")
    return bytes(data)
