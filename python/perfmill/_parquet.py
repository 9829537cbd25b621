"""Parquet files, written by pyarrow."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from perfmill import _core
from perfmill._findings import TableSummary
from perfmill._table import Table

# Of the metadata and of a data set's layout. It rises only for a change that an earlier release must not write into.
FORMAT_VERSION = 1
NAME = pa.dictionary(pa.int32(), pa.string())


def with_constant(batch: pa.RecordBatch | pa.Table, column: str, text: str | None) -> pa.RecordBatch | pa.Table:
    if text is None:
        return batch.append_column(column, pa.nulls(len(batch), NAME))
    zeros = pa.repeat(pa.scalar(0, pa.int32()), len(batch))
    return batch.append_column(column, pa.DictionaryArray.from_arrays(zeros, pa.array([text])))


def write_parquet(table: Table, sink: BinaryIO, file: str | None = None) -> tuple[TableSummary, dict[str, Any]]:
    """Also returns the facts that it stored as metadata. With `file`, that is a column too."""
    reading = table._start()
    schema = reading.schema if file is None else reading.schema.append(pa.field("file", NAME))
    extremes: list[int] = []
    # Without the Arrow schema names read back as strings. pyarrow cannot read lists of dictionaries across row groups.
    with pq.ParquetWriter(sink, schema, compression="zstd", store_schema=False) as writer:
        for batch in reading:
            if "time" in schema.names:
                extremes += [time for time in pc.min_max(batch["time"]).as_py().values() if time is not None]
            writer.write_batch(batch if file is None else with_constant(batch, "file", file))
        summary, metadata = reading.summary, table._metadata()
        facts = {
            "format_version": FORMAT_VERSION,
            "perfmill_version": _core.VERSION,
            "hostname": metadata.get("hostname"),
            "sample_times": {"first_ns": min(extremes), "last_ns": max(extremes)}
            if extremes
            else metadata.get("sample_times"),
            "clock_data": metadata.get("clock_data"),
            "lost": summary.statistics["lost"],
            "events": summary.statistics["events"],
            "complete": summary.statistics["complete"],
        }
        writer.add_key_value_metadata({"perfmill": json.dumps(facts)})
    return summary, facts


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # A device or a FIFO is written to, not replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f".perfmill-{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
