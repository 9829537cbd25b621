"""Turns a tree of recordings into a Parquet data set that is partitioned by host."""

import argparse
import glob
import logging
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import distributed
import fsspec
import pyarrow as pa
from dask.system import CPU_COUNT
from fsspec.implementations.local import LocalFileSystem

from perfmill import _core
from perfmill._errors import ArgumentError, Error
from perfmill._locations import Location, find_recordings
from perfmill._options import StrPath, Symbols, listed
from perfmill._partition import DataSet, Outcome, settle_columns
from perfmill._table import Schema

__all__ = ["Report", "local_cluster", "write_dataset"]


@dataclass
class Report:
    """What became of each recording. The totals include those that were there already."""

    converted: list[str] = field(default_factory=list)
    present: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # With the reason.
    damaged: list[str] = field(default_factory=list)  # What could be read of them is in the data set.
    notes: list[str] = field(default_factory=list)
    samples: int = 0
    lost: int = 0


def write_dataset(
    source: StrPath | Sequence[StrPath],
    output: StrPath,
    client: distributed.Client,
    columns: Sequence[str] | None = None,
    *,
    symbols: Symbols | None = None,
    storage_options: Mapping[str, Any] | None = None,
    output_storage_options: Mapping[str, Any] | None = None,
) -> Report:
    """Adds the recordings that `output` lacks, or has in another version. `source` is as for `read_samples()`."""
    wanted = [] if columns is None else [name for name in listed("columns", columns) if name not in ("file", "host")]
    names = pa.schema(Schema(_core.static_schema({"table": "samples", "columns": wanted}))).names
    locations = find_recordings(source, storage_options)
    filesystem, root = fsspec.url_to_fs(str(output), **(output_storage_options or {}))
    if glob.has_magic(root) and not isinstance(filesystem, LocalFileSystem):
        raise ArgumentError(f"fsspec would take {output} for a pattern")
    filesystem.makedirs(root, exist_ok=True)
    names = settle_columns(filesystem, root, names, are_chosen=columns is not None)
    data_set = DataSet(filesystem, root, names, symbols or Symbols())

    futures = client.map(_add, locations, data_set=data_set, pure=False)
    outcomes: dict[object, Outcome | str] = {}
    # Each is fetched at once, as the death of its worker would lose it.
    for future in distributed.as_completed(futures, loop=client.loop):
        try:
            outcomes[future.key] = future.result()
        except distributed.KilledWorker:
            outcomes[future.key] = "every worker that tried it died"
    report = Report()
    for location, future in zip(locations, futures, strict=True):
        _enter(report, location.name, outcomes[future.key])
    data_set.remove_drafts()
    return report


def _add(location: Location, data_set: DataSet) -> Outcome | str:
    try:
        return data_set.add(location)
    except Exception as error:  # Each file system has exceptions of its own.
        return str(error) if isinstance(error, Error | OSError) else repr(error)


def _enter(report: Report, name: str, outcome: Outcome | str) -> None:
    if isinstance(outcome, str):
        report.failed[name] = outcome
        return
    (report.converted if outcome.is_new else report.present).append(name)
    if not outcome.complete:
        report.damaged.append(name)
    report.notes += outcome.notes
    report.samples += outcome.samples
    report.lost += outcome.lost


@contextmanager
def local_cluster(workers: int | None = None) -> Iterator[distributed.Client]:
    """Worker processes of one thread each, one for each CPU unless told. It listens only on loopback."""
    with (
        distributed.LocalCluster(
            n_workers=workers or CPU_COUNT,
            threads_per_worker=1,
            host="127.0.0.1",
            # With no address at all, the scheduler's health pages would still take the dashboard's usual port.
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.ERROR,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def _existing(text: str) -> str:
    """Absolute, because workers have working directories of their own."""
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return str(Path(text).absolute())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m perfmill.dataset", description=__doc__)
    add = parser.add_argument
    add("source", nargs="+", help="a directory to search for *.data and *.data.*, a pattern, or a recording")
    add("output", help="the data set's directory; both may be fsspec URLs")
    add("--columns", type=lambda text: text.split(","), metavar="NAME,...", help="of the samples")
    add("--symfs", type=_existing, metavar="DIR", help="a copy of the recording machines' root")
    add("--debug-dir", type=_existing, action="append", default=[], metavar="DIR", help="also look here for binaries")
    add("--debuginfod", action="store_true", help="ask the servers in the workers' DEBUGINFOD_URLS")
    cluster = parser.add_mutually_exclusive_group()
    cluster.add_argument("--scheduler", metavar="ADDRESS", help="of an existing cluster, such as tcp://HOST:8786")
    cluster.add_argument("--workers", type=_count, metavar="N", help="of the local cluster (one for each CPU)")
    return parser


def _complain(kind: str, text: str) -> None:
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    print(f"perfmill: {kind}: {shown}", file=sys.stderr)


def main() -> int:
    options = _parser().parse_args()
    symbols = Symbols(symfs=options.symfs, debug_directories=options.debug_dir, debuginfod=options.debuginfod)
    try:
        with distributed.Client(options.scheduler) if options.scheduler else local_cluster(options.workers) as client:
            report = write_dataset(options.source, options.output, client, options.columns, symbols=symbols)
    except (Error, OSError, ValueError, ImportError) as error:  # The last two are fsspec's, for a protocol.
        _complain("error", str(error))
        return 1
    except KeyboardInterrupt:
        _complain("error", "interrupted; another run does the rest")
        return 130
    for note in report.notes:
        _complain("warning", note)
    for name, reason in report.failed.items():
        _complain("error", f"{name} is not converted: {reason}")
    print(
        f"{len(report.converted)} converted, {len(report.present)} already there, {len(report.failed)} failed;",
        f"{report.samples} samples, {report.lost} lost, {len(report.damaged)} damaged",
    )
    return 1 if report.failed else 3 if report.damaged else 0


if __name__ == "__main__":
    # Under its own name, so that workers can find its functions.
    from perfmill import dataset

    sys.exit(dataset.main())
