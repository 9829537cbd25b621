"""Many recordings as one Dask DataFrame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import dask.dataframe as dd
import distributed
import pandas as pd
import pyarrow as pa

from perfmill import _core
from perfmill._errors import Error, InvalidArgumentError, RecordingWarning
from perfmill._findings import warnings_of_names, warnings_of_pass
from perfmill._frames import frame_of
from perfmill._locations import Location, find_recordings
from perfmill._options import StrPath, SymbolOptions, listed, plain_symbols, require_readable, with_absolute_paths
from perfmill._parquet import with_constant
from perfmill._pass import Schema

__all__ = ["read_samples"]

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
    if errors not in ("warn", "raise"):
        raise InvalidArgumentError(f"`errors` is 'warn' or 'raise', not {errors!r}")
    symbols = with_absolute_paths(symbols or SymbolOptions())
    empty = _no_rows(None if columns is None else _stored(listed("columns", columns)), symbols)
    names = empty.column_names if columns is None else _stored(listed("columns", columns), or_else=[])
    meta = _frame(empty, [*names, *_ORIGIN], None, None)
    reader = _Reader(list(meta.columns), symbols, errors)
    frame: dd.DataFrame = dd.from_map(
        _read_partition, find_recordings(source, storage_options), reader=reader, meta=meta, label="read-samples"
    )
    return frame


@dataclass(frozen=True)
class _Reader:
    columns: list[str]
    symbols: SymbolOptions
    errors: str


def _stored(columns: Sequence[str], or_else: Sequence[str] = ("time",)) -> list[str]:
    """Those that come from the samples. Rows cannot be counted without one."""
    return [name for name in columns if name not in _ORIGIN] or list(or_else)


def _no_rows(columns: list[str] | None, symbols: SymbolOptions) -> pa.Table:
    """Raises for options that make no sense."""
    options = {"table": "samples", "columns": columns or [], "symbols": plain_symbols(symbols)}
    return pa.schema(Schema(_core.static_schema(options))).empty_table()


def _frame(table: pa.Table, columns: Sequence[str], file: str | None, host: str | None) -> pd.DataFrame:
    table = with_constant(with_constant(table, "file", file), "host", host)
    return frame_of(table.select(columns)) if columns else pd.DataFrame(index=pd.RangeIndex(len(table)))


def _read_partition(location: Location, reader: _Reader, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Dask passes the `columns` that it needs."""
    columns = reader.columns if columns is None else columns
    require_readable(reader.symbols)
    try:
        with location.open(reader.symbols) as recording:
            reading = recording.samples(_stored(columns))._start()
            table, host = reading.read_all(), recording.hostname
    except (Error, OSError) as error:
        if reader.errors == "raise":
            raise
        _warn(RecordingWarning(f"{location.name} is left out: {error}"))
        return _frame(_no_rows(_stored(columns), reader.symbols), columns, None, None)
    summary = reading.summary
    for finding in [*warnings_of_pass(location.name, summary), *warnings_of_names(location.name, summary.symbols)]:
        _warn(finding)
    return _frame(table, columns, location.name, host)


def _warn(finding: RecordingWarning) -> None:
    """From a worker, this reaches the clients too."""
    distributed.warn(str(finding), type(finding))
