import gc
import gzip
import io
import json
import os
import pickle
import subprocess
import sys
import weakref

import pytest
from support import CUT, DIRECTORY, LOST, MIXED, PIPE, RECORDINGS, SCHED, command, samples_in, stats

import perfmill


class Unseekable:
    def __init__(self, path):
        self._file = io.BytesIO(path.read_bytes())

    def read(self, size):
        return self._file.read(min(size, 1000))


def test_metadata_and_events():
    recording = perfmill.open(LOST)
    assert recording.hostname == "guest"
    assert recording.metadata["os_release"] == "7.2.13+deb14-amd64"
    assert [event["name"] for event in recording.events] == ["syscalls:sys_enter_getppid", "syscalls:sys_enter_getuid"]


def test_kept_and_lost_add_up_to_the_calls_that_were_made():
    recording = perfmill.open(LOST)
    assert [event["samples"] + event["lost"] for event in recording.statistics["events"]] == [6000, 2000]
    assert recording.loss == stats(LOST)["lost"]


@pytest.mark.parametrize("order", ["file", "causal", "time"])
@pytest.mark.parametrize("path", [SCHED, DIRECTORY, RECORDINGS / "x86_64-comm-names.data"])
def test_records_are_those_of_dump(path, order):
    expected = [json.loads(line) for line in command("dump", "--json", "--order", order, path).splitlines()]
    assert list(perfmill.open(path).records(order)) == expected


def test_records_can_be_selected_and_interleaved_with_other_passes():
    recording = perfmill.open(SCHED)
    records = recording.records(events="sched:sched_switch")
    assert next(records)["type"] != "SAMPLE"
    assert len(recording.samples().to_arrow()) == 284
    assert sum(record["type"] == "SAMPLE" for record in records) == 102


def after_a_prefix(path):
    file = io.BytesIO(b"prefix" + path.read_bytes())
    file.seek(6)
    return file


@pytest.mark.parametrize("path", [MIXED, PIPE])
@pytest.mark.parametrize(
    "wrap", [after_a_prefix, Unseekable, lambda path: io.BytesIO(gzip.compress(path.read_bytes()))]
)
def test_file_objects_read_like_paths(path, wrap):
    table = perfmill.open(wrap(path)).samples().to_arrow()
    assert len(table) == samples_in(path)
    assert table.to_pylist() == perfmill.open(path).samples().to_arrow().to_pylist()


def test_a_pipe_is_read_once_unless_spooled():
    recording = perfmill.open(Unseekable(PIPE))
    recording.samples().to_arrow()
    with pytest.raises(perfmill.Error):
        recording.samples().to_arrow()
    spooled = perfmill.open(Unseekable(PIPE), spool=True)
    assert len(spooled.samples().to_arrow()) == len(spooled.samples().to_arrow()) == samples_in(PIPE)


def test_a_path_need_not_be_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"\xff.data")
    path.write_bytes(b"something else, and long enough to be judged" * 9)
    with pytest.raises(perfmill.NotARecordingError):
        perfmill.open(path)
    path.write_bytes(SCHED.read_bytes())
    assert perfmill.open(path).hostname == "guest"


def test_bad_arguments_name_their_cause(tmp_path):
    with pytest.raises(FileNotFoundError):
        perfmill.open(tmp_path / "absent")
    with pytest.raises(TypeError, match="binary file object"):
        perfmill.open(io.StringIO("text"))
    recording = perfmill.open(SCHED)
    with pytest.raises(ValueError, match="colour"):
        recording.samples(["colour"])
    with pytest.raises(perfmill.InvalidArgumentError, match="no:such"):
        recording.tracepoint("no:such")
    with pytest.raises(ValueError, match="file, causal, time"):
        recording.records("random")
    with pytest.raises(ValueError, match="`pids` is empty"):
        recording.samples(pids=[])
    with pytest.raises(ValueError, match="-1 is not"):
        recording.samples(cpus=-1)
    with pytest.raises(TypeError, match="'pid'"):
        recording.samples(pid=1)
    recording.close()
    with pytest.raises(ValueError, match="closed"):
        recording.samples()


def test_damage_is_a_warning_or_in_strict_mode_an_error():
    recording = perfmill.open(CUT)
    with pytest.warns(perfmill.DamageWarning, match="cut-in-half") as caught:
        assert list(recording.records())
    assert caught[0].filename == __file__
    assert (recording.damage[0].kind, recording.is_complete) == ("truncated", False)
    with pytest.raises(perfmill.DamagedError) as raised:
        list(perfmill.open(CUT, strict=True).records())
    assert pickle.loads(pickle.dumps(raised.value)).offset == raised.value.offset > 0


def test_what_is_made_of_a_recording_keeps_its_input_alive_and_no_longer():
    file = Unseekable(MIXED)
    alive = weakref.ref(file)
    with perfmill.open(io.BytesIO(MIXED.read_bytes())) as recording:
        table, records = recording.samples(["comm"]), recording.records()
    del recording
    gc.collect()
    column = table.to_arrow()["comm"]
    assert sum(record["type"] == "SAMPLE" for record in records) == samples_in(MIXED)
    del table, records
    gc.collect()
    assert "spin-nopie" in column.to_pylist()

    perfmill.open(file).samples().to_arrow()
    del file
    gc.collect()
    assert alive() is None


def test_the_package_needs_no_other():
    code = f"""
import sys
sys.modules.update(pyarrow=None, pandas=None, dask=None, typing_extensions=None)
import perfmill
recording = perfmill.open({str(LOST)!r})
recording.samples().__arrow_c_stream__()
print(recording.loss["total"])"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (result.stdout, result.stderr) == ("6695\n", "")
