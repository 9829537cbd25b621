"""A table that any consumer of Arrow streams can read."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from perfmill import _core
from perfmill._extras import importing_extra
from perfmill._findings import TableSummary, warn, warnings_of_pass
from perfmill._options import StrPath
from perfmill._pass import Pass, metadata_of

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


class Table:
    """Columns of a recording. It holds no rows: each reading is a pass of its own, in batches.

    Only a Recording's methods make one, and it keeps the input open. Any consumer of Arrow streams reads it, such as
    `polars.DataFrame(table)` or a DuckDB query. What has been read is a copy, and outlives the table.
    """

    def __init__(
        self, handle: _core.Handle, name: str, inputs: Sequence[os.stat_result], options: Mapping[str, object]
    ) -> None:
        self._handle, self._name, self._inputs, self._options = handle, name, inputs, options
        self._summary: TableSummary | None = None
        self.__arrow_c_schema__()  # So that a wrong column is an error here, rather than inside a consumer.

    def __arrow_c_schema__(self) -> object:
        return _core.schema(self._handle, self._options)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """`requested_schema` is ignored, as the protocol allows."""
        return _core.stream(self._handle, self._options, partial(_warn_of_findings, self._name)).capsule()

    @property
    def summary(self) -> TableSummary | None:
        """Of the latest `to_arrow()`, `to_pandas()` or `to_parquet()` that reached the end; None before that."""
        return self._summary

    @property
    def available_columns(self) -> list[str]:
        """The names of all columns that a table of this kind can have."""
        return _core.columns(self._handle, self._options)

    def with_strings(self) -> Table:
        """The same table with names as plain strings, which pyarrow and Polars can also sort, search and join."""
        return Table(self._handle, self._name, self._inputs, {**self._options, "plain_names": True})

    def to_arrow(self) -> pa.Table:
        """All rows. Unlike `pyarrow.table()`, it gives each column one dictionary, and raises perfmill's exceptions."""
        return self._read_all().unify_dictionaries()

    def to_pandas(self) -> pd.DataFrame:
        """All rows, in Arrow-backed columns, so that an address stays exact beside a null."""
        with importing_extra("pandas"):
            from perfmill._frames import frame_of

        return frame_of(self._read_all())

    def to_parquet(self, path: StrPath) -> TableSummary:
        """Writes batch by batch, with the recording's host name, times and loss under the metadata key `perfmill`.

        The file appears, and replaces any other, only when it is whole. Only its owner can read it.
        """
        with importing_extra("arrow"):
            from perfmill._parquet import replacing, write_parquet

        # The path of a directory's `data` opens the files beside it too.
        parts = [Path(name).stat() for name in metadata_of(self._handle).get("files", []) if Path(name).is_file()]
        with replacing(Path(path), [*self._inputs, *parts]) as file:
            reading = self._start()
            summary, _ = write_parquet(reading, file)
            self._finish(reading)
        return summary

    def __repr__(self) -> str:
        return f"<perfmill.Table {self._options.get('event', self._options['table'])} of {self._name!r}>"

    def _start(self) -> Pass:
        return Pass(self._handle, self._options)

    def _read_all(self) -> pa.Table:
        reading = self._start()
        table = reading.read_all()
        self._finish(reading)
        return table

    def _finish(self, reading: Pass) -> None:
        self._summary = reading.summary
        warn(reading.warnings(self._name))


def _warn_of_findings(name: str, raw: _core._Summary) -> None:
    warn(warnings_of_pass(name, raw))
