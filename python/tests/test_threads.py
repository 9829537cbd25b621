import io
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from support import PIPE, SCHED, samples_in

import perfmill


class Watched(io.BytesIO):
    def __init__(self, path):
        super().__init__(path.read_bytes())
        self.readers = set()

    def read(self, size):
        self.readers.add(threading.get_ident())
        return super().read(size)


def test_a_consumers_own_thread_can_read_a_file_object():
    file = Watched(SCHED)
    reader = pa.RecordBatchReader.from_stream(perfmill.open(file, threads=2).samples())
    assert len(ds.Scanner.from_batches(reader).to_table()) == 284
    assert file.readers - {threading.get_ident()}


def test_one_query_can_read_two_tables_of_a_file_object():
    recording = perfmill.open(Watched(SCHED))
    connection = duckdb.connect(config={"threads": 4})
    connection.register("switches", recording.tracepoint("sched:sched_switch"))
    connection.register("wakings", recording.tracepoint("sched:sched_waking"))
    query = "SELECT count(time) FROM (SELECT time FROM switches UNION ALL SELECT time FROM wakings)"
    assert connection.sql(query).fetchall() == [(102 + 47,)]


def test_threads_can_share_a_file_object():
    recording = perfmill.open(Watched(SCHED), threads=2)
    counts = [
        lambda: len(pl.DataFrame(recording.samples())),
        lambda: len(pa.table(recording.samples())),
        lambda: sum(record["type"] == "SAMPLE" for record in recording.records()),
    ]
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda count: count(), counts * 10)) == {284}


def test_the_gil_is_released_while_reading(tmp_path):
    """Otherwise the thread that fills the FIFO could never go on."""
    os.mkfifo(fifo := tmp_path / "fifo")

    def feed():
        data = PIPE.read_bytes()
        with fifo.open("wb", buffering=0) as file:
            for start in range(0, len(data), 100):
                file.write(data[start : start + 100])

    with ThreadPoolExecutor(1) as pool:
        pool.submit(feed)
        assert len(pl.DataFrame(perfmill.open(fifo).samples())) == samples_in(PIPE)


@pytest.mark.parametrize("source", ["'/dev/stdin'", "sys.stdin.buffer"])
@pytest.mark.parametrize(
    "work",
    [
        "recording.statistics",
        "table.to_arrow()",
        "table.to_parquet('/dev/null')",
        # Another library fails in its own way, and the KeyboardInterrupt comes with the next Python code.
        "with contextlib.suppress(OSError): pyarrow.table(table)",
    ],
)
def test_ctrl_c_ends_a_read_that_would_never_end(source, work):
    code = f"""
import contextlib, signal, sys, perfmill
{"import pyarrow.compute, pyarrow.parquet" if "table" in work else ""}
recording = perfmill.open({source})
table = recording.samples()
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    {work}
except KeyboardInterrupt:
    sys.exit({signal.SIGINT.value})"""
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as child:
        child.stdin.write(PIPE.read_bytes())
        child.stdin.flush()
        assert child.wait() == signal.SIGINT
