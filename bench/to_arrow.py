"""Reads columns into a pyarrow table, and prints the seconds from opening the recording to having the table."""

import sys
import time

import pyarrow  # noqa: F401 - before the clock starts

import perfmill

if __name__ == "__main__":
    path, columns = sys.argv[1:]
    start = time.perf_counter()
    recording = perfmill.open(path, symbols=perfmill.SymbolOptions(inline_frames=False))
    table = recording.samples(columns.split(",")).to_arrow()
    print(time.perf_counter() - start)
    if table.num_rows != sum(event["samples"] for event in recording.statistics["events"]):
        sys.exit("the table does not have every sample")
