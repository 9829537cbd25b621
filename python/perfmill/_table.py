"""A table that any consumer of Arrow streams can read."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from perfmill import _core
from perfmill._findings import TableSummary, summary_of, warn, warnings_of_pass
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

    def to_arrow(self) -> pa.Table:
        """All rows. Unlike `pyarrow.table()`, it raises perfmill's own exceptions."""
        reading = self._start()
        table = reading.read_all()
        self._finish(reading.summary)
        return table

    def to_pandas(self) -> pd.DataFrame:
        """All rows, in Arrow-backed columns, so that an address stays exact beside a null."""
        from perfmill._frames import frame_of

        return frame_of(self.to_arrow())

    def to_parquet(self, path: StrPath) -> TableSummary:
        """Writes batch by batch, with the recording's host name, times and loss under the metadata key `perfmill`.

        The file appears, and replaces any other, only when it is whole. Only its owner can read it.
        """
        from perfmill._parquet import replacing, write_parquet

        # The path of a directory's `data` opens the files beside it too.
        parts = [Path(name).stat() for name in metadata_of(self._handle).get("files", []) if Path(name).is_file()]
        with replacing(Path(path), [*self._inputs, *parts]) as file:
            summary, _ = write_parquet(self._start(), file)
            self._finish(summary)
        return summary

    def __repr__(self) -> str:
        return f"<perfmill.Table {self._options.get('event', self._options['table'])} of {self._name!r}>"

    def _start(self) -> Pass:
        return Pass(self._handle, self._options)

    def _finish(self, summary: TableSummary) -> None:
        self._summary = summary
        warn(warnings_of_pass(self._name, summary))


def _warn_of_findings(name: str, raw: _core._Summary) -> None:
    warn(warnings_of_pass(name, summary_of(raw)))
