"""Turns copies of a recording into a Parquet data set with one worker and with two, and prints the seconds of each.

The clusters are running, and have converted a file on each worker, before the clock starts.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import distributed

from perfmill.dataset import local_cluster, write_dataset


def seconds_of(client: distributed.Client, files: list[Path], scratch: Path) -> float:
    with tempfile.TemporaryDirectory(dir=scratch) as output:
        start = time.perf_counter()
        report = write_dataset(files, output, client)
        seconds = time.perf_counter() - start
    if len(report.converted) != len(files):
        sys.exit(f"not all were converted: {report.failed}")
    return seconds


def main(recording: Path, count: int, runs: int) -> None:
    with tempfile.TemporaryDirectory(prefix="output-", dir=recording.parent) as scratch:
        files = [Path(scratch, f"{number}.data") for number in range(count)]
        for file in files:
            file.hardlink_to(recording)
        for workers in (1, 2):
            with local_cluster(workers) as client:
                seconds_of(client, files[:workers], Path(scratch))
                print(statistics.median(seconds_of(client, files, Path(scratch)) for _ in range(runs)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]), int(sys.argv[3]))
