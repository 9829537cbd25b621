"""Turns a tree of recordings into a Parquet data set that is partitioned by host."""

import argparse
import glob
import logging
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from perfmill import _core
from perfmill._errors import Error, InvalidArgumentError
from perfmill._extras import importing_extra
from perfmill._options import StrPath, SymbolOptions, listed, with_absolute_paths
from perfmill._pass import Schema

with importing_extra("dask", exits=__name__ == "__main__"):
    import distributed
    import fsspec
    import pyarrow as pa
    from dask.system import CPU_COUNT
    from fsspec.implementations.local import LocalFileSystem

    from perfmill._locations import Location, find_recordings
    from perfmill._partition import Dataset, Outcome, settle_tables

__all__ = ["DatasetSummary", "local_cluster", "write_dataset"]


@dataclass(kw_only=True)
class DatasetSummary:
    """What became of each recording, by its absolute path or URL, as in the `file` column.

    Attributes:
        converted: Those that this run added or replaced.
        present: Those that were there already.
        failed: Those that could not be converted, each with the reason.
        damaged: Those of `converted` and `present` that are unfinished or damaged. What could be read is in the set.
        notes: Warnings about those of `converted` and `damaged`, as sentences.
        samples: The rows of `converted` and `present`.
        lost: The records that these lost while they were made.
    """

    converted: list[str] = field(default_factory=list)
    present: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    damaged: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    samples: int = 0
    lost: int = 0


def write_dataset(
    source: StrPath | Iterable[StrPath],
    output: StrPath,
    client: distributed.Client,
    columns: Sequence[str] | None = None,
    *,
    symbols: SymbolOptions | None = None,
    storage_options: Mapping[str, Any] | None = None,
    output_storage_options: Mapping[str, Any] | None = None,
    spans: bool = False,
) -> DatasetSummary:
    """Adds the recordings that `output` lacks, or that have changed. One that fails does not stop the others.

    Args:
        source: As for `perfmill.dask.read_samples()`.
        output: The data set's directory or fsspec URL, which is new or empty at first. Make one run at a time on it.
        client: Of a cluster whose workers have perfmill and see both locations, such as `local_cluster()`.
        columns: Of the samples. None means those that the data set has, or for a new one the default ones.
        symbols: How addresses are named; None is `SymbolOptions()`. Other options convert all again.
        storage_options: For fsspec, to open `source`.
        output_storage_options: For fsspec, to open `output`.
        spans: Also write all columns of `Recording.spans()`. A data set that has them keeps them.
    """
    wanted = [] if columns is None else [name for name in listed("columns", columns) if name not in ("file", "host")]
    if columns is not None and not wanted:
        raise InvalidArgumentError("`columns` needs one of the samples; `file` and `host` are always there")
    names = pa.schema(Schema(_core.static_schema({"table": "samples", "columns": wanted}))).names
    locations = find_recordings(source, storage_options)
    filesystem, root = fsspec.url_to_fs(str(output), **(output_storage_options or {}))
    if glob.has_magic(root) and not isinstance(filesystem, LocalFileSystem):
        raise InvalidArgumentError(f"fsspec would take {output} for a pattern")
    filesystem.makedirs(root, exist_ok=True)
    wished = Dataset(filesystem, root, names, with_absolute_paths(symbols or SymbolOptions()), bool(spans))
    dataset = settle_tables(wished, are_columns_chosen=columns is not None)

    futures = client.map(_add, locations, dataset.parts_of(locations), dataset=dataset, pure=False)
    outcomes: dict[object, Outcome | str] = {}
    # Each is fetched at once, as the death of its worker would lose it.
    for future in distributed.as_completed(futures, loop=client.loop):
        try:
            outcomes[future.key] = future.result()
        except distributed.KilledWorker:
            outcomes[future.key] = "every worker that tried it died"
    summary = DatasetSummary()
    for location, future in zip(locations, futures, strict=True):
        _enter(summary, location.name, outcomes[future.key])
    dataset.remove_drafts()
    return summary


def _add(location: Location, old_parts: Sequence[str], dataset: Dataset) -> Outcome | str:
    try:
        return dataset.add(location, old_parts)
    except Exception as error:  # Each file system has exceptions of its own.
        return str(error) if isinstance(error, Error | OSError) else repr(error)


def _enter(summary: DatasetSummary, name: str, outcome: Outcome | str) -> None:
    if isinstance(outcome, str):
        summary.failed[name] = outcome
        return
    (summary.converted if outcome.is_new else summary.present).append(name)
    if not outcome.complete:
        summary.damaged.append(name)
    summary.notes += outcome.notes
    summary.samples += outcome.samples
    summary.lost += outcome.lost


@contextmanager
def local_cluster(workers: int | None = None) -> Iterator[distributed.Client]:
    """A client of worker processes that live as long as the `with` block, and listen only on loopback.

    Each has one thread. With `workers` None, there is one for each CPU.
    """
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
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return text


def _parser() -> argparse.ArgumentParser:
    example = "example: %(prog)s recordings/ fleet --columns time,function"
    parser = argparse.ArgumentParser(prog="python -m perfmill.dataset", description=__doc__, epilog=example)
    add = parser.add_argument
    add("source", nargs="+", help="a directory to search for *.data and *.data.*, a pattern, or a recording")
    add("output", help="the data set's directory; both may be fsspec URLs")
    add("--columns", type=lambda text: text.split(","), metavar="NAME,...", help="of the samples")
    add("--spans", action="store_true", help="also write waits, system calls and locks, into spans/")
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


def _main() -> int:
    options = _parser().parse_args()
    symbols = SymbolOptions(symfs=options.symfs, debug_directories=options.debug_dir, debuginfod=options.debuginfod)
    try:
        with distributed.Client(options.scheduler) if options.scheduler else local_cluster(options.workers) as client:
            summary = write_dataset(
                options.source, options.output, client, options.columns, symbols=symbols, spans=options.spans
            )
    except (Error, OSError, ValueError, ImportError) as error:  # The last two are fsspec's, for a protocol.
        _complain("error", str(error))
        return 1
    except KeyboardInterrupt:
        _complain("error", "interrupted; another run does the rest")
        return 130
    for note in summary.notes:
        _complain("warning", note)
    for name, reason in summary.failed.items():
        _complain("error", f"{name} is not converted: {reason}")
    print(
        f"{len(summary.converted)} converted, {len(summary.present)} already there, {len(summary.failed)} failed;",
        f"{summary.samples} samples, {summary.lost} lost, {len(summary.damaged)} damaged",
    )
    return 1 if summary.failed else 3 if summary.damaged else 0


if __name__ == "__main__":
    # Under its own name, so that workers can find its functions.
    from perfmill import dataset

    sys.exit(dataset._main())
