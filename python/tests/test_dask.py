import json
import warnings
from collections import Counter

import dask
import fsspec
import pytest
from support import DIRECTORY, MIXED, RECORDINGS, SCHED, SYMFS, command, make_fleet, samples_in

import perfmill
from perfmill.dask import read_samples, read_spans

CALLS = RECORDINGS / "i386-tracepoints.data"

pytestmark = pytest.mark.filterwarnings("ignore::perfmill.LossWarning", "ignore::perfmill.SymbolWarning")


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("pattern", ["**/*.data", "**/*", ""])
def test_each_recording_has_its_file_host_and_samples(tmp_path, pattern):
    hosts = make_fleet(tmp_path)
    counts = read_samples(tmp_path / pattern).groupby(["file", "host"]).size().compute()
    assert counts.to_dict() == {(str(path), host): samples_in(path) for path, host in hosts.items()}


def test_only_the_columns_in_use_are_read(monkeypatch):
    asked, samples = [], perfmill.Recording.samples
    monkeypatch.setattr(perfmill.Recording, "samples", lambda self, names: asked.append(names) or samples(self, names))
    frame = read_samples(SCHED)
    assert "function" in frame.columns
    assert frame.groupby("host").tid.count().compute().to_dict() == {"guest": 284}
    assert asked == [["tid"]]
    assert len(frame) == len(frame.host.compute()) == 284


def test_partitions_have_the_promised_types():
    frame = read_samples([MIXED, SCHED], ["ip", "comm", "stack_binaries"])
    computed = frame.compute()
    assert list(computed.columns) == ["ip", "comm", "stack_binaries", "file", "host"]
    assert computed.dtypes.to_dict() == frame.dtypes.to_dict()
    assert 0xFFFFFFFF8169A66F in computed.ip.tolist()  # See tests/script_texts/mixed.txt.


def test_files_and_directories_come_from_any_file_system():
    memory = fsspec.filesystem("memory")
    memory.put(str(SCHED), "/fleet/a/perf.data")
    memory.put(str(DIRECTORY), "/fleet/b/perf.data", recursive=True)
    files = read_samples("memory://fleet/**/*.data").file.compute()
    assert Counter(files) == {"memory:///fleet/a/perf.data": 284, "memory:///fleet/b/perf.data": samples_in(DIRECTORY)}


def test_a_bad_file_is_a_warning_or_on_request_an_error(tmp_path):
    (bad := tmp_path / "bad.data").write_text("not a recording at all" * 9)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert len(read_samples([bad, SCHED]).compute()) == 284
    assert any("bad.data is left out" in str(warning.message) for warning in caught)
    with pytest.raises(perfmill.NotARecordingError):
        read_samples([bad, SCHED], errors="raise").compute()


def test_no_match_and_no_such_column_are_errors_at_once(tmp_path):
    with pytest.raises(FileNotFoundError, match="no recording matches"):
        read_samples(tmp_path / "*.data")
    with pytest.raises(ValueError, match="colour"):
        read_samples(SCHED, ["colour"])


def test_a_wrong_option_is_not_taken_for_bad_files(tmp_path):
    with pytest.raises(perfmill.InvalidArgumentError, match="-1"):
        read_samples(SCHED, symbols=perfmill.SymbolOptions(max_stack=-1))
    with pytest.raises(perfmill.InvalidArgumentError, match="gone"):
        read_samples(SCHED, symbols=perfmill.SymbolOptions(symfs=tmp_path / "gone")).compute()


def test_missing_names_are_a_warning(tmp_path):
    with pytest.warns(perfmill.SymbolWarning, match="names are missing"):
        names = read_samples(MIXED, symbols=perfmill.SymbolOptions(symfs=tmp_path)).function.compute()
    assert names.isna().all()


def test_sources_may_come_from_a_generator():
    assert len(read_samples(SCHED.parent.glob(SCHED.name))) == 284
    with pytest.raises(perfmill.InvalidArgumentError, match="`source` is empty"):
        read_samples(SCHED.parent.glob("none"))


def test_spans_are_those_of_the_latency_report():
    spans = read_spans([SCHED, CALLS], kinds=["syscall", "runnable"])
    rows = json.loads(command("latency", "--json", "--kind", "syscall,runnable", SCHED, CALLS))["rows"]
    assert spans.groupby("name").duration_ns.sum().compute().to_dict() == {row["name"]: row["total_ns"] for row in rows}
    assert spans.compute().dtypes.equals(spans.dtypes)


def test_a_packed_recording_has_its_names_on_any_file_system(tmp_path):
    command("pack", "--symfs", SYMFS, RECORDINGS / "x86_64-callgraph-fp.data", "-o", tmp_path / "packed.data")
    fsspec.filesystem("memory").pipe_file("/packed/a.data", (tmp_path / "packed.data").read_bytes())
    for source in (tmp_path, "memory://packed"):
        assert read_samples(source, ["function"]).function.value_counts().compute()["leaf_mix"] == 73
