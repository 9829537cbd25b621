import gc
import io
import json
import shutil
import weakref
from collections import Counter

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import CUT, DIRECTORY, LOST, MIXED, RECORDINGS, SCHED, SYMFS, samples_in, stats

import perfmill


def by_duckdb(table):
    result = duckdb.from_arrow(table)
    return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]


READERS = {
    "pyarrow": lambda table: pa.table(table).to_pylist(),
    "polars": lambda table: pl.DataFrame(table).to_dicts(),
    "duckdb": by_duckdb,
    "pandas": lambda table: pa.Table.from_pandas(table.to_pandas()).to_pylist(),
}
each_reader = pytest.mark.parametrize("read", READERS.values(), ids=READERS)


@each_reader
def test_counts_are_those_of_stats(read):
    rows = read(perfmill.open(MIXED).samples())
    assert Counter(row["event"] for row in rows) == {
        event["name"]: event["samples"] for event in stats(MIXED)["events"] if event["samples"]
    }


@each_reader
def test_a_stack_is_the_one_that_perf_prints(read):
    """See tests/script_texts/inline.txt."""
    recording = perfmill.open(RECORDINGS / "x86_64-cxx-inline.data", symbols=perfmill.SymbolOptions(symfs=SYMFS))
    columns = ["comm", "tid", "cpu", "stack_addresses", "stack_functions"]
    [row] = read(recording.samples(columns, time=(47_532_000_000, 47_533_000_000)))
    assert (row["comm"], row["tid"], row["cpu"]) == ("tmpl", 344, None)
    assert row["stack_addresses"][3:5] == [0x5633EE28C315, 0x7FA4E58DEFBA]
    assert row["stack_functions"][0] == "geo::Vec<unsigned long, 4>::at(int) const"
    assert row["stack_functions"][4] is None


@each_reader
def test_a_tracepoint_is_the_one_that_perf_prints(read):
    """See tests/script_texts/mixed.txt."""
    table = perfmill.open(MIXED).tracepoint("sched:sched_switch", time=(8_992_460_000, 8_992_460_999), cpus=1)
    [row] = read(table)
    assert (row["prev_comm"], row["next_comm"], row["next_pid"]) == ("spin-nopie", "kworker/1:2", 137)


@each_reader
@pytest.mark.parametrize("kind", ["samples", "mappings", "threads", "switches", "losses"])
def test_every_column_reaches_every_reader(read, kind):
    make = getattr(perfmill.open(RECORDINGS / "x86_64-sideband.data"), kind)
    table = make(make().available_columns)
    expected = table.to_arrow()
    expected.validate(full=True)
    assert (len(expected) == 0) == (kind == "losses")
    assert read(table) == expected.to_pylist()


@pytest.mark.skipif(not hasattr(pd.DataFrame, "from_arrow"), reason="it came with pandas 3")
def test_pandas_reads_the_stream_itself():
    assert pd.DataFrame.from_arrow(perfmill.open(SCHED).samples()).event.value_counts()["sched:sched_switch"] == 102


@each_reader
def test_damage_and_loss_warn_whoever_reads(read):
    with pytest.warns(perfmill.DamageWarning):
        assert len(read(perfmill.open(CUT).samples())) == samples_in(CUT)
    with pytest.warns(perfmill.LossWarning, match="6695"):
        assert sum(row["lost"] for row in read(perfmill.open(LOST).losses())) == 6695


def test_a_warning_that_is_made_an_error_fails_the_stream():
    with pytest.raises(OSError, match="DamageWarning"):
        pa.table(perfmill.open(CUT).samples())


def test_the_summary_names_missing_binaries(tmp_path):
    table = perfmill.open(MIXED, symbols=perfmill.SymbolOptions(symfs=tmp_path)).samples()
    table.to_arrow()
    assert table.summary.rows == samples_in(MIXED)
    problems = [(problem.name, problem.kind, problem.status) for problem in table.summary.symbols.problems]
    assert ("/opt/w/spin-nopie", "file", "missing") in problems


def test_the_summary_counts_how_stacks_end(tmp_path):
    path = RECORDINGS / "x86_64-callgraph-dwarf.data"
    table = perfmill.open(path, symbols=perfmill.SymbolOptions(symfs=tmp_path)).samples(["stack_end"])
    assert table.summary is None
    ends = Counter(table.to_arrow()["stack_end"].to_pylist())
    assert ends["no_binary"] > 0
    assert (table.summary.symbols.samples, table.summary.symbols.stack_ends) == (samples_in(path), ends)


class Failing(io.BytesIO):
    is_broken = False

    def read(self, size):
        if self.is_broken:
            raise ConnectionResetError("the line is dead")
        return super().read(size)


def broken_table():
    file = Failing(SCHED.read_bytes())
    table = perfmill.open(file).samples()
    file.is_broken = True
    return table


@each_reader
def test_a_file_objects_error_reaches_every_reader(read):
    with pytest.raises(Exception, match="the line is dead"):
        read(broken_table())


@pytest.mark.parametrize(
    "read", [perfmill.Table.to_arrow, lambda table: pa.RecordBatchReader.from_stream(table).read_all()]
)
def test_a_failed_pass_is_collected(read):
    table = broken_table()
    alive = weakref.ref(table)
    with pytest.raises(OSError, match="the line is dead"):
        read(table)
    del table
    gc.collect()
    assert alive() is None


def test_parquet_has_the_rows_and_the_recordings_facts(tmp_path):
    table = perfmill.open(LOST).samples(["time", "comm", "stack_binaries"])
    with pytest.warns(perfmill.LossWarning):
        table.to_parquet(tmp_path / "out.parquet")
        rows = table.to_arrow().to_pylist()
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.to_pylist() == rows
    facts = json.loads(written.schema.metadata[b"perfmill"])
    assert (facts["hostname"], facts["lost"]["total"] + len(rows), facts["complete"]) == ("guest", 8000, True)
    assert facts["sample_times"] == {"first_ns": rows[0]["time"], "last_ns": rows[-1]["time"]}


def test_parquet_has_only_the_times_of_samples(tmp_path):
    def times_of(table):
        table.to_parquet(tmp_path / "out.parquet")
        return json.loads(pq.read_metadata(tmp_path / "out.parquet").metadata[b"perfmill"])["sample_times"]

    recording = perfmill.open(SCHED)
    assert times_of(recording.samples(["time"], time=(1, 2))) is None
    assert times_of(recording.mappings()) == recording.metadata.get("sample_times")


def test_a_parquet_file_is_private(tmp_path):
    perfmill.open(SCHED).threads().to_parquet(tmp_path / "out.parquet")
    assert (tmp_path / "out.parquet").stat().st_mode & 0o777 == 0o600


def test_a_missing_directory_is_reported_by_the_outputs_name(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"gone/out\.parquet"):
        perfmill.open(SCHED).threads().to_parquet(tmp_path / "gone/out.parquet")


def test_parquet_never_replaces_an_input(tmp_path):
    path, directory = tmp_path / "a.data", shutil.copytree(DIRECTORY, tmp_path / "b.data")
    shutil.copy(SCHED, path)
    (tmp_path / "link").symlink_to(path)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    with path.open("rb") as file:
        for recording, output in [
            (perfmill.open(path), tmp_path / "link"),
            (perfmill.open(file), path),
            (perfmill.open(SCHED, like=path), path),
            (perfmill.open(directory), directory / "new"),
            (perfmill.open(directory / "data"), directory / "data.0"),
        ]:
            with pytest.raises(perfmill.InvalidArgumentError, match="the input"):
                recording.samples().to_parquet(output)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


def test_none_selects_nothing_away():
    recording = perfmill.open(SCHED)
    assert len(recording.samples(["time"], time=None, pids=None, events=None).to_arrow()) == 284
    with pytest.raises(perfmill.InvalidArgumentError, match="`time` is a pair"):
        recording.samples(time=5)


def test_time_takes_percentages_and_several_ranges():
    recording = perfmill.open(SCHED)

    def times(time):
        return recording.samples(["time"], time=time).to_arrow()["time"].to_pylist()

    every = times(None)
    middle = (every[0] + every[-1]) / 2
    assert times("50%/2") == [time for time in every if time >= middle]
    assert times(["50%/1", "50%-100%"]) == every
    assert times([(None, every[2]), (every[-2], None)]) == every[:3] + every[-2:]
    with pytest.raises(perfmill.InvalidArgumentError, match="beyond 100%"):
        times("50%/3")


def test_a_failure_leaves_the_old_parquet_file(tmp_path):
    path = tmp_path / "out.parquet"
    path.write_text("old")
    with pytest.raises(ConnectionResetError):
        broken_table().to_parquet(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_build_ids_that_perf_inject_gave_to_a_guest_are_the_hosts():
    recording = perfmill.open(RECORDINGS / "x86_64-inject-buildid.data")
    rows = recording.samples(["binary", "build_id"]).to_arrow().to_pylist()
    assert {row["build_id"] is None for row in rows if "/libc.so" in row["binary"]} == {False}


def test_parquet_never_replaces_a_kallsyms_file(tmp_path):
    kallsyms = tmp_path / "kallsyms"
    kallsyms.write_text("ffffffff81000000 T _text\n")
    recording = perfmill.open(SCHED, symbols=perfmill.SymbolOptions(kallsyms=kallsyms))
    with pytest.raises(perfmill.InvalidArgumentError, match="would overwrite the input"):
        recording.threads().to_parquet(kallsyms)
    assert kallsyms.read_text() == "ffffffff81000000 T _text\n"
