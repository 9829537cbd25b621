"""Tables of several batches work, as they come, in the usual operations of each consumer."""

import io
import struct

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import perfmill

THREADS, EACH, PAUSE_NS = 5, 40_000, 700
COUNTS = {f"thread-{number}": EACH for number in range(THREADS)}


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Threads that run one after the other, so that batches differ in their names. Each sleeps after each sample."""
    comm, sample, switch, attr, user, switch_out = 3, 9, 14, 64, 2, 1 << 13
    ip_tid_time, id_all_and_switches = 7, 1 << 18 | 1 << 26
    event = struct.pack("<IIQQQQQ", 1, 64, 0, 1000, ip_tid_time, 0, id_all_and_switches).ljust(64, b"\0")
    parts, time = [b"PERFILE2" + struct.pack("<Q", 16), record(attr, event)], 10**9
    for tid, name in enumerate(COUNTS, 100):
        ids = struct.pack("<II", 100, tid)
        parts.append(record(comm, ids + name.encode().ljust(16, b"\0") + ids + struct.pack("<Q", time)))
        for _ in range(EACH):
            time += 1000
            parts.append(record(sample, struct.pack("<Q", 0x1000) + ids + struct.pack("<Q", time), user))
            parts.append(record(switch, ids + struct.pack("<Q", time + 1), switch_out))
            parts.append(record(switch, ids + struct.pack("<Q", time + 1 + PAUSE_NS)))
    path = tmp_path_factory.mktemp("batches") / "perf.data"
    path.write_bytes(b"".join(parts))
    return perfmill.open(path)


@pytest.fixture(scope="module", params=["samples", "strings", "spans"])
def table(request, recording):
    columns = ["comm", "tid", "stack_functions"]
    table = recording.spans(columns) if request.param == "spans" else recording.samples(columns)
    return table.with_strings() if request.param == "strings" else table


def counts_in(rows):
    return dict(zip(*rows.group_by("comm").aggregate([("tid", "count")]).to_pydict().values(), strict=True))


def test_pyarrow_groups_joins_and_stores(table):
    rows = table.to_arrow()
    assert rows["comm"].num_chunks > 2
    assert rows.schema == pa.schema(table)
    assert counts_in(rows) == COUNTS
    assert len(rows.select(["comm"]).join(pa.table({"comm": ["thread-4"]}), "comm", join_type="inner")) == EACH
    file = io.BytesIO()
    with pa.ipc.new_file(file, rows.schema) as writer:
        writer.write_table(rows)
    assert counts_in(pa.ipc.open_file(file).read_all()) == COUNTS
    pq.write_table(rows, file := io.BytesIO(), row_group_size=EACH)
    assert pq.read_table(file)["comm"].to_pylist() == rows["comm"].to_pylist()


def test_strings_can_also_be_sorted_and_searched(table):
    rows = pa.table(table.with_strings())
    assert counts_in(rows) == COUNTS
    assert rows.sort_by([("comm", "descending")])["comm"][0].as_py() == "thread-4"
    assert pc.sum(pc.match_substring(rows["comm"], "-3")).as_py() == EACH
    assert len(pl.DataFrame(table.with_strings()).join(pl.DataFrame({"comm": ["thread-1"]}), on="comm")) == EACH


def test_the_others_group_and_store(table):
    assert dict(pl.DataFrame(table).group_by("comm").len().rows()) == COUNTS
    assert dict(duckdb.from_arrow(table).aggregate("comm, count(*)").fetchall()) == COUNTS
    frame = table.to_pandas()
    assert frame.groupby("comm").size().to_dict() == COUNTS
    frame[["comm"]].to_parquet(file := io.BytesIO())
    assert pd.read_parquet(file).comm.value_counts().to_dict() == COUNTS


def test_no_span_is_lost_between_batches(recording):
    batches = [
        list(pa.RecordBatchReader.from_stream(perfmill.open(recording.name, threads=threads).spans()))
        for threads in (1, 3)
    ]
    assert batches[0] == batches[1]
    rows = pa.Table.from_batches(batches[0])
    assert rows["duration_ns"].value_counts().to_pylist() == [{"values": PAUSE_NS, "counts": THREADS * EACH}]
