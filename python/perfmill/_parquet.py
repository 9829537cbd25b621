"""Parquet files, written by pyarrow."""

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from perfmill import _core
from perfmill._findings import TableSummary
from perfmill._options import refuse_to_overwrite
from perfmill._pass import Pass, metadata_of

# Of the metadata and of a data set's layout. It rises only for a change that an earlier release must not write into.
FORMAT_VERSION = 1
NAME = pa.dictionary(pa.int32(), pa.string())


def with_constant(batch: pa.RecordBatch | pa.Table, column: str, text: str | None) -> pa.RecordBatch | pa.Table:
    if text is None:
        return batch.append_column(column, pa.nulls(len(batch), NAME))
    zeros = pa.repeat(pa.scalar(0, pa.int32()), len(batch))
    return batch.append_column(column, pa.DictionaryArray.from_arrays(zeros, pa.array([text])))


def write_parquet(reading: Pass, sink: BinaryIO, file: str | None = None) -> tuple[TableSummary, dict[str, Any]]:
    """Also returns the facts that it stored as metadata. With `file`, that is a column too."""
    schema = reading.schema if file is None else reading.schema.append(pa.field("file", NAME))
    has_times = reading.is_of_samples and "time" in schema.names
    extremes: list[int] = []
    # Without the Arrow schema names read back as strings. pyarrow cannot read lists of dictionaries across row groups.
    with pq.ParquetWriter(sink, schema, compression="zstd", store_schema=False) as writer:
        for batch in reading:
            if has_times:
                extremes += [time for time in pc.min_max(batch["time"]).as_py().values() if time is not None]
            writer.write_batch(batch if file is None else with_constant(batch, "file", file))
        summary, metadata = reading.summary, metadata_of(reading.handle)
        times = {"first_ns": min(extremes), "last_ns": max(extremes)} if extremes else None
        facts = {
            "format_version": FORMAT_VERSION,
            "perfmill_version": _core.VERSION,
            "hostname": metadata.get("hostname"),
            "sample_times": times if has_times else metadata.get("sample_times"),
            "clock_data": metadata.get("clock_data"),
            "lost": summary.statistics["lost"],
            "events": summary.statistics["events"],
            "complete": summary.statistics["complete"],
        }
        writer.add_key_value_metadata({"perfmill": json.dumps(facts)})
    return summary, facts


@contextmanager
def replacing(path: Path, inputs: Sequence[os.stat_result]) -> Iterator[BinaryIO]:
    """Like perf's files, the new one is private."""
    if path.exists() and not path.is_file():  # A device or a FIFO is written to, not replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    refuse_to_overwrite(path, inputs)
    try:
        descriptor, name = tempfile.mkstemp(prefix=".perfmill-", dir=path.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
