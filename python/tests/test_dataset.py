"""On a real cluster of worker processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import warnings

import dask.dataframe as dd
import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from fsspec.implementations.local import LocalFileSystem
from support import (
    CUT,
    DIRECTORY,
    MIXED,
    RECORDINGS,
    ROOT,
    SCHED,
    SYMFS,
    command,
    copy_as_host,
    make_fleet,
    samples_in,
    stats,
)

import perfmill
from perfmill.dask import read_samples
from perfmill.dataset import local_cluster, write_dataset

# Release 1.0 wrote it with add_by_relative_names(), of MIXED as a.data. It is never written again.
FROZEN = ROOT / "python/tests/dataset-1.0"


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as client:
        yield client


def counts_in(output):
    samples = f"read_parquet('{output}/samples/*/*.parquet', hive_partitioning = true)"
    return sorted(duckdb.sql(f"SELECT file, host, count(*) FROM {samples} GROUP BY ALL").fetchall())


def expected_counts(hosts):
    return sorted((str(path), host, samples_in(path)) for path, host in hosts.items())


def files_of(output):
    return {path: path.stat().st_mtime_ns for path in output.rglob("*") if path.is_file()}


def test_a_worker_that_is_killed_in_mid_write_costs_nothing(client, tmp_path):
    hosts, output, victim = make_fleet(tmp_path / "in", copies=4), tmp_path / "out", tmp_path / "victim"

    def die_in_second_file():
        write_batch, written = pq.ParquetWriter.write_batch, []

        def write_and_die(writer, batch):
            write_batch(writer, batch)
            written.append(batch)
            if len(written) == 2:
                try:
                    victim.symlink_to(str(os.getpid()))  # Only the first to come here dies.
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

        pq.ParquetWriter.write_batch = write_and_die
        return os.getpid()

    workers = client.run(die_in_second_file).values()
    report = write_dataset(tmp_path / "in", output, client)

    assert int(victim.readlink().name) in workers
    assert not report.failed
    assert counts_in(output) == expected_counts(hosts)
    lost = sum(stats(path)["lost"]["total"] for path in hosts)
    assert (report.samples, report.lost) == (sum(map(samples_in, hosts)), lost)
    totals = duckdb.sql(f"SELECT count(*), sum(lost) FROM '{output}/recordings/*.parquet'")
    assert totals.fetchall() == [(len(hosts), lost)]
    assert len(files_of(output)) == 2 * len(hosts) + 1
    assert set(ds.dataset(output / "samples", partitioning="hive").to_table()["host"].to_pylist()) == {*hosts.values()}


def test_another_run_does_only_what_is_missing_or_changed(client, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    hosts = make_fleet(source)
    write_dataset(source, output, client)
    before = files_of(output)
    (tmp_path / "link").symlink_to(source)
    report = write_dataset([tmp_path / "link", source / "**/*.data"], output, client)
    assert (report.converted, len(report.present), files_of(output)) == ([], len(hosts), before)

    new = copy_as_host(SCHED, source / "new.data", "web-3")
    changed = copy_as_host(SCHED, source / SCHED.stem / "0.data", "renamed")
    shutil.rmtree(output / "samples/host=web-2")
    report = write_dataset(source, output, client)
    assert set(report.converted) == {str(new), str(changed), str(source / MIXED.stem / "0.data")}
    hosts |= {new: "web-3", changed: "renamed"}
    assert counts_in(output) == expected_counts(hosts)

    assert len(write_dataset(source, output, client, symbols=perfmill.SymbolOptions(symfs=source)).converted) == len(
        hosts
    )
    assert counts_in(output) == expected_counts(hosts)


def test_converting_all_again_replaces_the_rows_under_another_host(client, tmp_path):
    path, output = tmp_path / "a.data", tmp_path / "out"
    path.write_bytes(SCHED.read_bytes()[: SCHED.stat().st_size // 2])  # The host's name is at the end.
    write_dataset(path, output, client)
    assert [host for _, host, _ in counts_in(output)] == [None]
    assert write_dataset(path, output, client).notes == [f"{path}: it was unfinished or damaged when it was converted"]
    shutil.copyfile(SCHED, path)
    shutil.rmtree(output / "recordings")
    write_dataset(path, output, client)
    assert counts_in(output) == [(str(path), "guest", 284)]


def test_an_output_that_holds_something_else_is_refused(client, tmp_path):
    output = shutil.copytree(DIRECTORY, tmp_path / "last.data")
    before = files_of(output)
    with pytest.raises(perfmill.InvalidArgumentError, match="neither empty nor a data set"):
        write_dataset(SCHED, output, client)
    assert files_of(output) == before

    (tmp_path / "killed/_drafts").mkdir(parents=True)
    assert write_dataset(SCHED, tmp_path / "killed", client).samples == 284


def test_relative_paths_of_symbols_are_the_callers(client, tmp_path, monkeypatch):
    monkeypatch.chdir(SYMFS.parent)
    path, symbols = RECORDINGS / "x86_64-callgraph-fp.data", perfmill.SymbolOptions(symfs=SYMFS.name)
    assert not write_dataset(path, tmp_path, client, symbols=symbols).failed
    assert "leaf_mix" in ds.dataset(tmp_path / "samples").to_table()["function"].to_pylist()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", perfmill.SymbolWarning)
        assert "leaf_mix" in set(read_samples(path, symbols=symbols).function.compute(scheduler=client).dropna())


def test_hosts_stay_text_in_pandas_and_dask(client, tmp_path):
    """As docs/python.md advises."""
    for host in ("007", "7"):
        copy_as_host(SCHED, tmp_path / f"in/{host}.data", host)
    shutil.copy(CUT, tmp_path / "in")
    write_dataset(tmp_path / "in", tmp_path / "out", client, ["time"])
    hosts = ds.partitioning(pa.schema({"host": pa.string()}), flavor="hive")
    for frame in (
        pd.read_parquet(tmp_path / "out/samples", partitioning=hosts),
        dd.read_parquet(tmp_path / "out/samples", dataset={"partitioning": hosts}).compute(scheduler="synchronous"),
    ):
        assert frame.host.fillna("").value_counts().to_dict() == {"007": 284, "7": 284, "": samples_in(CUT)}


def test_the_command_reports_bad_files_and_goes_on(client, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    hosts = make_fleet(source) | {shutil.copy(CUT, source / "cut.data"): None}
    (source / "bad.data").write_text("not a recording at all" * 9)
    arguments = [sys.executable, "-m", "perfmill.dataset", source, output, "--scheduler", client.scheduler.address]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert f"error: {source}/bad.data is not converted" in result.stderr
    assert f"warning: {source}/cut.data: at offset" in result.stderr
    assert result.stdout.startswith("5 converted, 0 already there, 1 failed;")
    assert counts_in(output) == expected_counts(hosts)


def test_a_data_frame_is_computed_by_workers_whose_warnings_reach_the_client(client, tmp_path):
    hosts = make_fleet(tmp_path)
    with pytest.warns(perfmill.LossWarning, match="6695"):
        counts = read_samples(tmp_path).groupby("host").size().compute(scheduler=client)
    assert counts.to_dict() == {host: samples_in(path) for path, host in hosts.items()}


def test_a_search_follows_links_and_passes_stray_files(client, tmp_path):
    source = tmp_path / "in"
    hosts = {copy_as_host(SCHED, source / "one/a.data", "one"): "one"}
    hosts[copy_as_host(MIXED, tmp_path / "elsewhere/b.data", "two")] = "two"
    (source / "two").symlink_to(tmp_path / "elsewhere")
    (source / "data").write_text("notes")
    (source / "one/a.data.tar.bz2").write_text("binaries")
    shutil.copy(SCHED, source / "one/.a.data.Ab12Cd")
    for number, sources in enumerate([source, source / "*/*.data", [*hosts, source / "gone.data"]]):
        report = write_dataset(sources, tmp_path / f"out{number}", client)
        assert counts_in(tmp_path / f"out{number}") == expected_counts(hosts)
        assert list(report.failed) == ([str(source / "gone.data")] if isinstance(sources, list) else [])


def test_the_first_run_settles_the_columns(client, tmp_path):
    output = tmp_path / "out"
    with pytest.raises(perfmill.InvalidArgumentError, match="needs one of the samples"):
        write_dataset(MIXED, output, client, ["file", "host"])
    report = write_dataset(MIXED, output, client, ["function", "source_file", "file", "host"])
    assert "names are missing" in report.notes[0]
    write_dataset(SCHED, output, client)
    assert {tuple(ds.dataset(part).schema.names) for part in output.glob("samples/*/*")} == {
        ("function", "source_file", "file")
    }
    with pytest.raises(perfmill.InvalidArgumentError, match="has the columns function,source_file"):
        write_dataset(SCHED, output, client, ["time"])


def test_it_is_said_that_the_rows_of_a_spoiled_recording_stay(client, tmp_path):
    path = copy_as_host(SCHED, tmp_path / "a.data", "one")
    write_dataset(path, tmp_path / "out", client)
    path.write_text("junk")
    report = write_dataset(path, tmp_path / "out", client)
    assert f"its {samples_in(SCHED)} rows from an earlier run stay" in report.failed[str(path)]


def add_by_relative_names(source, output, client):
    """A recording is known by its URL and its time, and these are the same in any checkout."""
    for path in source.iterdir():
        os.utime(path, (1_700_000_000, 1_700_000_000))
    options = {"path": str(source), "fs": LocalFileSystem()}
    symbols = perfmill.SymbolOptions(max_stack=20)
    return write_dataset("dir://*.data", output, client, symbols=symbols, storage_options=options)


def test_a_data_set_of_the_first_release_is_resumed(client, tmp_path):
    source, output = tmp_path / "in", shutil.copytree(FROZEN, tmp_path / "out")
    copy_as_host(MIXED, source / "a.data", "guest")
    copy_as_host(SCHED, source / "b.data", "other")
    before = files_of(output)
    summary = add_by_relative_names(source, output, client)

    assert (summary.present, summary.converted) == (["dir://a.data"], ["dir://b.data"])
    assert before.items() < files_of(output).items()
    assert counts_in(output) == [
        ("dir://a.data", "guest", samples_in(MIXED)),
        ("dir://b.data", "other", samples_in(SCHED)),
    ]
    for pattern in ("samples/*/*", "recordings/*"):
        old, new = (pq.read_schema(path) for path in sorted(output.glob(pattern), key=lambda path: path not in before))
        assert old.equals(new)
    old, new = (json.loads(pq.read_metadata(part).metadata[b"perfmill"]) for part in sorted(output.glob("samples/*/*")))
    assert old.keys() <= new.keys()


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [('{"format_version": 2}', "needs a later perfmill"), ("[]", "not the manifest"), ("", "not the manifest")],
)
def test_a_data_set_that_is_not_understood_is_left_alone(client, tmp_path, manifest, cause):
    (tmp_path / "_perfmill.json").write_text(manifest)
    before = files_of(tmp_path)
    with pytest.raises(perfmill.Error, match=cause):
        write_dataset(SCHED, tmp_path, client)
    assert files_of(tmp_path) == before


def test_spans_can_be_added_and_are_then_kept_up(client, tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    recording = copy_as_host(SCHED, source / "a.data", "old")
    write_dataset(source, output, client)
    assert not (output / "spans").exists()
    assert write_dataset(source, output, client, spans=True).converted == [str(recording)]
    assert write_dataset(source, output, client).present == [str(recording)]

    os.utime(copy_as_host(SCHED, recording, "new"), (0, 0))
    command("pack", "--symfs", SYMFS, RECORDINGS / "x86_64-callgraph-fp.data", "-o", source / "packed.data")
    assert len(write_dataset(source, output, client).converted) == 2
    total = sum(row["total_ns"] for row in json.loads(command("latency", "--json", SCHED))["rows"])
    assert duckdb.sql(f"SELECT host, sum(duration_ns) FROM '{output}/spans/*/*.parquet' GROUP BY host").fetchall() == [
        ("new", total)
    ]
    assert duckdb.sql(
        f"SELECT count(*) FROM '{output}/samples/*/*.parquet' WHERE function = 'leaf_mix'"
    ).fetchall() == [(73,)]
