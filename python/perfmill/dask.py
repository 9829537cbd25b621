"""Many recordings as one Dask DataFrame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from perfmill import _core
from perfmill._errors import Error, InvalidArgumentError, RecordingWarning
from perfmill._extras import importing_extra
from perfmill._options import (
    Names,
    StrPath,
    SymbolOptions,
    listed_or_all,
    plain_symbols,
    require_readable,
    with_absolute_paths,
)
from perfmill._pass import Schema
from perfmill._recording import Recording
from perfmill._table import Table

with importing_extra("dask"):
    import dask.dataframe as dd
    import distributed
    import pandas as pd
    import pyarrow as pa

    from perfmill._frames import frame_of
    from perfmill._locations import Location, find_recordings
    from perfmill._parquet import with_constant

__all__ = ["read_samples", "read_spans"]

_ORIGIN = ("file", "host")


def read_samples(
    source: StrPath | Iterable[StrPath],
    columns: Sequence[str] | None = None,
    *,
    symbols: SymbolOptions | None = None,
    errors: Literal["warn", "raise"] = "warn",
    storage_options: Mapping[str, Any] | None = None,
) -> dd.DataFrame:
    """The samples of all recordings that match, with a partition for each, and `file` and `host` as last columns.

    The recordings are listed now, and read by each computation, for only the columns that it uses. `host` is null
    where `Recording.hostname` is None.

    Args:
        source: A recording, a pattern such as `fleet/**/*.data`, a directory to search for `*.data` and `*.data.*`, or
            a list of these; each may be an fsspec URL.
        columns: Of the samples; None means the default ones.
        symbols: How addresses are named; None is `SymbolOptions()`.
        errors: With "warn", a file that cannot be read gives a warning and no rows.
        storage_options: For fsspec, to open `source`.
    """
    return _read(
        source, columns, _Reader("samples", with_absolute_paths(symbols or SymbolOptions()), errors), storage_options
    )


def read_spans(
    source: StrPath | Iterable[StrPath],
    columns: Sequence[str] | None = None,
    *,
    kinds: Names | None = None,
    symbols: SymbolOptions | None = None,
    errors: Literal["warn", "raise"] = "warn",
    storage_options: Mapping[str, Any] | None = None,
) -> dd.DataFrame:
    """The spans of all recordings that match, with the `columns` and `kinds` of `Recording.spans()`.

    `source`, `symbols`, `errors` and `storage_options` are as for `read_samples()`.
    """
    reader = _Reader("spans", with_absolute_paths(symbols or SymbolOptions()), errors, listed_or_all("kinds", kinds))
    return _read(source, columns, reader, storage_options)


@dataclass(frozen=True)
class _Reader:
    table: Literal["samples", "spans"]
    symbols: SymbolOptions
    errors: str
    kinds: Sequence[str] = ()
    columns: Sequence[str] = ()

    def stored(self, columns: Sequence[str]) -> list[str]:
        """Those that come from the table. Rows cannot be counted without one."""
        return [name for name in columns if name not in _ORIGIN] or ["tid"]

    def table_of(self, recording: Recording, columns: Sequence[str]) -> Table:
        if self.table == "samples":
            return recording.samples(self.stored(columns))
        return recording.spans(self.stored(columns), kinds=self.kinds or None)

    def no_rows(self, columns: Sequence[str]) -> pa.Table:
        """Raises for options that make no sense."""
        options = {"table": self.table, "columns": columns, "kinds": self.kinds, "symbols": plain_symbols(self.symbols)}
        return pa.schema(Schema(_core.static_schema(options))).empty_table()


def _read(
    source: StrPath | Iterable[StrPath],
    columns: Sequence[str] | None,
    reader: _Reader,
    storage_options: Mapping[str, Any] | None,
) -> dd.DataFrame:
    if reader.errors not in ("warn", "raise"):
        raise InvalidArgumentError(f"`errors` is 'warn' or 'raise', not {reader.errors!r}")
    wanted = listed_or_all("columns", columns)
    empty = reader.no_rows(reader.stored(wanted) if wanted else [])
    names = [name for name in wanted or empty.column_names if name not in _ORIGIN]
    meta = _frame(empty, [*names, *_ORIGIN], None, None)
    reader = replace(reader, columns=list(meta.columns))
    frame: dd.DataFrame = dd.from_map(
        _read_partition,
        find_recordings(source, storage_options),
        reader=reader,
        meta=meta,
        label=f"read-{reader.table}",
    )
    return frame


def _frame(table: pa.Table, columns: Sequence[str], file: str | None, host: str | None) -> pd.DataFrame:
    table = with_constant(with_constant(table, "file", file), "host", host)
    return frame_of(table.select(columns)) if columns else pd.DataFrame(index=pd.RangeIndex(len(table)))


def _read_partition(location: Location, reader: _Reader, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Dask passes the `columns` that it needs."""
    columns = reader.columns if columns is None else columns
    require_readable(reader.symbols)
    try:
        with location.open(reader.symbols) as recording:
            reading = reader.table_of(recording, columns)._start()
            table, host = reading.read_all(), recording.hostname
    except (Error, OSError) as error:
        if reader.errors == "raise":
            raise
        _warn(RecordingWarning(f"{location.name} is left out: {error}"))
        return _frame(reader.no_rows(reader.stored(columns)), columns, None, None)
    for finding in reading.warnings(location.name):
        _warn(finding)
    return _frame(table, columns, location.name, host)


def _warn(finding: RecordingWarning) -> None:
    """From a worker, this reaches the clients too."""
    distributed.warn(str(finding), type(finding))
