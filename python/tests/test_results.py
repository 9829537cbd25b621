"""Reports and outputs from Python are those of the command, whose own tests compare them with perf."""

import filecmp
import html
import io
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import duckdb
import polars as pl
import pytest
from support import CUT, LOST, RECORDINGS, ROOT, SCHED, SYMFS, command

import perfmill
from perfmill._json import parse
from perfmill._rows import table_of

FP = RECORDINGS / "x86_64-callgraph-fp.data"
DWARF = RECORDINGS / "x86_64-callgraph-dwarf.data"
CALLS = RECORDINGS / "i386-tracepoints.data"
BRANCHES = ROOT / "tests/compat/inputs/branches-and-memory.data"
SPE = ROOT / "tests/compat/inputs/arm-spe.data"
SYMBOLS = perfmill.SymbolOptions(symfs=SYMFS)

pytestmark = pytest.mark.filterwarnings("ignore::perfmill.RecordingWarning")


def opened(path):
    return perfmill.open(path, symbols=SYMBOLS)


def printed(line, *paths):
    return command(*line.split(), "--symfs", SYMFS, *paths).decode()


@pytest.mark.parametrize(
    ("path", "line", "ask"),
    [
        (FP, "report", lambda it: it.report()),
        (FP, "report -s comm,srcline --children", lambda it: it.report("comm,srcline", children=True)),
        (FP, "report -S leaf_mix --time 10%-90%", lambda it: it.report(functions="leaf_mix", time="10%-90%")),
        (FP, "report -d spin --inline", lambda it: it.report(binaries=["spin"], inline=True)),
        (FP, "report --split-unnamed", lambda it: it.report(split_unnamed=True)),
        (FP, "report -s time --time-quantum 10ms", lambda it: it.report("time", time_quantum_ns=10**7)),
        (SCHED, "report -s next_comm", lambda it: it.report("next_comm")),
        (SCHED, "report -s comm --event off-cpu", lambda it: it.report("comm", events="off-cpu")),
        (FP, "report -g --limit 3", lambda it: it.call_trees(limit=3)),
        (
            FP,
            "report -g flat,callee,2 -S middle",
            lambda it: it.call_trees("middle", mode="flat", order="callee", threshold=0.02),
        ),
        (FP, "report --function middle", lambda it: it.calls("middle")),
        (BRANCHES, "report -b", lambda it: it.branches()),
        (BRANCHES, "report --memory", lambda it: it.memory()),
        (SPE, "report --memory", lambda it: it.memory()),
        (SPE, "report --memory -s cacheline", lambda it: it.cache_lines()),
        (FP, "annotate", lambda it: it.annotate()),
        (FP, "annotate -s leaf_mix -M intel", lambda it: it.annotate("leaf_mix", intel_syntax=True)),
        (SCHED, "latency", lambda it: it.latency()),
        (CALLS, "latency --kind syscall -s name,comm", lambda it: it.latency("syscall", sort=["name", "comm"])),
        (LOST, "doctor", lambda it: it.doctor()),
        (LOST, "doctor --ignore lost_records", lambda it: it.doctor(ignore="lost_records")),
    ],
)
def test_a_report_is_the_commands_and_any_consumer_reads_it(path, line, ask):
    with opened(path) as recording:
        report = ask(recording)
    assert report.data == json.loads(printed(f"{line} --json", path))
    count = len(report.rows)
    assert count == len(report.to_pandas()) == len(pl.DataFrame(report)) > 0
    assert duckdb.sql("SELECT count(*) FROM report").fetchall() == [(count,)]
    report.to_pandas().to_parquet(io.BytesIO())


def test_a_report_prints_as_the_command_does():
    report = opened(FP).report()
    assert str(report) == printed("report --no-split-unnamed", FP)
    assert report.to_csv() == printed("report --csv", FP)
    assert report.to_text(2) == printed("report --no-split-unnamed --limit 2", FP).replace("--limit 0", "to_text(None)")
    assert str(opened(FP).annotate("leaf_mix")) == printed("annotate -s leaf_mix", FP)
    assert report.rows[0].items() >= {"event": "cpu-clock", "symbol": "leaf_mix", "self_samples": 73}.items()


def test_moved_sources_are_found(tmp_path):
    (tmp_path / "spin.c").write_text("".join(f"line {number}\n" for number in range(1, 99)))
    for options in [{"source_map": {"/opt/w/src": tmp_path}}, {"source_directories": tmp_path}]:
        [function] = opened(FP).annotate("leaf_mix", **options).rows
        assert [line["text"] for line in function["lines"] if line["samples"]] == ["line 15"]


def test_a_diff_is_the_commands():
    diff = perfmill.diff(opened(FP), [opened(DWARF)], threshold=0.1)
    line = ["perfmill", "diff", "--check", "--threshold", "10", "--symfs", SYMFS, FP, DWARF]
    result = subprocess.run([*line, "--json"], capture_output=True, check=False)
    assert diff.data == json.loads(result.stdout)
    assert diff.has_regression == (result.returncode == 4)
    assert diff.to_markdown() == subprocess.run([*line, "--markdown"], capture_output=True, check=False).stdout.decode()
    assert not perfmill.diff(FP, FP).has_regression
    with pytest.raises(perfmill.InvalidArgumentError, match="no samples to compare"):
        perfmill.diff(FP, FP, pids=1)


def test_several_recordings_are_summed(tmp_path):
    other = RECORDINGS / "x86_64-callgraph-fp-perf61.data"
    with pytest.warns(perfmill.RecordingWarning, match="missing.data.*left out"):
        both = perfmill.open_all([FP, other, tmp_path / "missing.data"], symbols=SYMBOLS)
    assert both.report("file,symbol").data == json.loads(printed("report -s file,symbol --json", FP, other))
    assert both.statistics["events"] == json.loads(command("stats", "--json", FP, other))["events"]
    assert not both.statistics["complete"]
    with pytest.warns(perfmill.DamageWarning, match=re.escape(f"{CUT}: at offset")):
        perfmill.open_all([FP, CUT]).report("comm")


@pytest.mark.parametrize(
    ("path", "line", "write"),
    [
        (FP, "convert --weight samples --to-folded", lambda it, to: it.to_folded(to, weight="samples")),
        (FP, "convert --to-pprof", lambda it, to: it.to_pprof(to)),
        (SCHED, "convert --markers 5 --to-firefox", lambda it, to: it.to_firefox(to, max_markers=5)),
        (SCHED, "convert --cpu 1 --to-perfetto", lambda it, to: it.to_perfetto(to, cpus=1)),
        (FP, "convert --symbols --all --to-ctf", lambda it, to: it.to_ctf(to, names=True, all_records=True)),
        (FP, "convert --to-autofdo", lambda it, to: it.to_pgo(to, "autofdo")),
        (DWARF, "pack --code -o", lambda it, to: it.pack(to, code=True)),
    ],
)
def test_an_output_is_the_commands(tmp_path, path, line, write):
    command(*line.split(), tmp_path / "theirs", "--symfs", SYMFS, path)
    write(opened(path), tmp_path / "ours")
    assert subprocess.run(["diff", "-r", tmp_path / "theirs", tmp_path / "ours"], check=False).returncode == 0
    with pytest.raises(FileExistsError):
        write(opened(path), tmp_path / "ours")


def test_text_and_recordings_are_written_as_by_the_command(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    opened(FP).to_script(ours, "+pid", nanoseconds=True, header=True)
    assert ours.read_text() == printed("script -F +pid --ns --header", FP)
    opened(FP).to_json(ours, replace=True)
    assert json.loads(ours.read_text())["samples"] == json.loads(printed("convert --to-json -", FP))["samples"]
    opened(SCHED).filter(ours, cpus=1, replace=True)
    command("filter", "--cpu", 1, SCHED, "-o", theirs)
    assert filecmp.cmp(ours, theirs, shallow=False)
    opened(CUT).repair(ours, replace=True)
    command("repair", CUT, "-fo", theirs)
    assert filecmp.cmp(ours, theirs, shallow=False)


def test_no_output_replaces_its_input(tmp_path):
    path = shutil.copy(FP, tmp_path)
    recording = opened(path)
    for write in [recording.to_pprof, recording.to_script, recording.pack, recording.repair]:
        with pytest.raises(perfmill.InvalidArgumentError):
            write(path, replace=True)
    assert filecmp.cmp(path, FP, shallow=False)
    with pytest.raises(perfmill.ExistsError, match="replace=True replaces it"):
        opened(FP).to_pprof(path)


def test_a_flame_graph_is_the_commands_and_shows_in_a_notebook(tmp_path):
    graph = opened(FP).flamegraph(baseline=opened(DWARF))
    for name, text in [("graph.html", graph.to_html()), ("graph.svg", graph.to_svg())]:
        printed("flamegraph", FP, "--baseline", DWARF, "-o", tmp_path / name)
        assert text == (tmp_path / name).read_text()
    [page] = re.findall(r'^<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>$', graph._repr_html_())
    assert html.unescape(page) == graph.to_html()


@pytest.mark.parametrize("path", [SCHED, CALLS, RECORDINGS / "x86_64-off-cpu.data", RECORDINGS / "x86_64-probes.data"])
def test_the_spans_add_up_to_the_latency_report(path):
    table = opened(path).spans()
    spans, totals = table.to_arrow().to_pylist(), Counter()
    for span in spans:
        totals[span["kind"]] += span["duration_ns"]
    report, expected = json.loads(printed("latency --json", path)), Counter()
    for row in report["rows"]:
        expected[row["kind"]] += row["total_ns"]
    assert totals == expected != Counter()
    assert sum(table.summary.unmeasured.values()) == sum(entry["count"] for entry in report["unmeasured"])


def test_no_spans_are_an_answer_with_a_warning():
    with pytest.warns(perfmill.RecordingWarning, match="no such spans"):
        assert opened(FP).latency().rows == []


def test_system_calls_have_their_names():
    """In the kernel's table for i386, 295 is openat."""
    recording = opened(CALLS)
    entries = recording.tracepoint("raw_syscalls:sys_enter", ["time", "id"]).to_arrow().to_pylist()
    spans = recording.spans(["name", "begin_ns"], kinds="syscall").to_arrow().to_pylist()
    times = sorted(span["begin_ns"] for span in spans if span["name"] == "openat")
    assert times == [entry["time"] for entry in entries if entry["id"] == 295] != []


def test_missing_names_and_broken_stacks_warn(tmp_path):
    recording = perfmill.open(DWARF, symbols=perfmill.SymbolOptions(symfs=tmp_path))
    table = recording.samples(["stack_functions"])
    for ask in [recording.report, recording.flamegraph, table.to_arrow, lambda: pl.DataFrame(table)]:
        with pytest.warns(perfmill.SymbolWarning) as caught:
            ask()
        texts = "\n".join(str(warning.message) for warning in caught)
        assert "/opt/w/tmpl is missing" in texts
        assert "ended early" in texts


@pytest.mark.parametrize(
    ("ask", "error", "words"),
    [
        (lambda it: it.report("colour"), perfmill.InvalidArgumentError, "colour"),
        (lambda it: it.calls("no_such_function"), perfmill.InvalidArgumentError, "no_such_function"),
        (lambda it: it.call_trees(mode="bush"), perfmill.InvalidArgumentError, "fractal"),
        (lambda it: it.call_trees(threshold=5), perfmill.InvalidArgumentError, "fraction"),
        (lambda it: it.report(["comm", 5]), TypeError, "`sort` takes str"),
        (lambda it: it.flamegraph(baseline=FP), TypeError, "perfmill.open"),
        (lambda it: it.spans(kinds="nap"), perfmill.InvalidArgumentError, "blocked"),
        (lambda it: it.doctor().to_csv(), perfmill.InvalidArgumentError, "CSV"),
        (lambda it: it.branches(pids=1), perfmill.InvalidArgumentError, "matches the selection"),
        (lambda it: it.memory(pids=1), perfmill.InvalidArgumentError, "matches the selection"),
        (lambda it: it.cache_lines(pids=1), perfmill.InvalidArgumentError, "matches the selection"),
        (lambda it: it.branches(), perfmill.UnsupportedError, "record with -b"),
        (lambda it: it.cache_lines(), perfmill.UnsupportedError, "perf mem record"),
    ],
)
def test_what_cannot_be_done_is_named(ask, error, words):
    with pytest.raises(error, match=words):
        ask(opened(FP))


@pytest.mark.parametrize(
    ("code", "extra"),
    [
        ("perfmill.open(path).threads().to_arrow()", "arrow"),
        ("perfmill.open(path).threads().to_parquet('/dev/null')", "arrow"),
        ("perfmill.open(path).threads().to_pandas()", "pandas"),
        ("perfmill.open(path).report('comm').to_pandas()", "pandas"),
        ("import perfmill.dask", "dask"),
        ("import runpy; runpy.run_module('perfmill.dataset', run_name='__main__')", "dask"),
    ],
)
def test_a_missing_extra_is_named(code, extra):
    program = f"import perfmill; path = {str(FP)!r}; {code}"
    result = subprocess.run([sys.executable, "-S", "-c", program], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr.endswith(f"pip install 'perfmill[{extra}]'\n")


@pytest.mark.parametrize("method", ["to_folded", "to_script", "pack", "filter", "repair"])
def test_no_output_replaces_the_file_behind_a_file_object(tmp_path, method):
    path = Path(shutil.copy(FP, tmp_path))
    with path.open("rb") as file, pytest.raises(perfmill.InvalidArgumentError, match="would overwrite the input"):
        getattr(opened(file), method)(path, replace=True)
    assert filecmp.cmp(path, FP, shallow=False)


@pytest.mark.parametrize(
    ("fields", "flags"),
    [(["comm", "tid"], "-F comm,tid"), (["comm", "tid", "+pid", "sw:+time"], "-F comm,tid -F +pid -F sw:+time")],
)
def test_a_list_of_fields_gives_them_all(tmp_path, fields, flags):
    opened(FP).to_script(tmp_path / "text", fields)
    assert (tmp_path / "text").read_text() == printed(f"script {flags}", FP)


def test_a_tree_may_be_deeper_than_pythons_recursion():
    leaf = {"function": 'f<[{"\\, :é', "dso": None, "share": 1e-7, "period": 2**64 - 1, "is": [True, {}, []]}
    depth = 20_000
    node = parse('{"samples": 1, "children": [' * depth + json.dumps(leaf, indent=1) + "]}" * depth + "\n")
    for _ in range(depth):
        assert node["samples"] == 1
        [node] = node["children"]
    assert node == leaf


@pytest.mark.parametrize(
    ("path", "ask"),
    [
        (FP, lambda it, **selection: it.report("time,comm,pid,cpu,symbol,srcline", **selection)),
        (FP, lambda it, **selection: it.annotate(**selection)),
        (SCHED, lambda it, **selection: it.latency(sort="thread,stack", **selection)),
    ],
)
def test_a_report_without_rows_has_its_columns(path, ask):
    full, empty = ask(opened(path)), ask(opened(path), pids=999_999)
    assert set(empty.to_arrow().schema) == set(full.to_arrow().schema)
    assert duckdb.sql("SELECT count(*) FROM empty").fetchall() == [(0,)]


def test_a_clean_bill_and_no_shared_lines_have_their_columns():
    findings = opened(LOST).doctor()
    clean = opened(LOST).doctor(ignore=[row["kind"] for row in findings.rows]).to_arrow()
    assert (len(clean), clean.schema) == (0, findings.to_arrow().schema)
    lines = opened(SPE).cache_lines()
    alone = opened(SPE).cache_lines(cpus=1).to_arrow()
    assert (len(alone), alone.schema) == (0, lines.to_arrow().schema)


def test_a_tracepoints_field_keeps_its_values_whatever_its_name():
    rows = [{"errors": 1, "change": "up", "noise": 2**60 + 1, "ret": -1}, {"errors": 0, "ret": 2**64 - 1}]
    assert table_of(rows).to_pydict() == {
        "errors": [1, 0],
        "change": ["up", None],
        "noise": [2**60 + 1, None],
        "ret": ["-1", "18446744073709551615"],
    }


def test_an_iterator_selects_in_both_recordings():
    recording = opened(FP)
    diff = perfmill.diff(recording, recording, sort="comm, pid", comms=iter(["spin"]))
    assert [(row["comm"], row["self_change"]) for row in diff.rows] == [("spin", 0)]
    pages = [recording.flamegraph(baseline=recording, comms=comms).to_html() for comms in ["spin", iter(["spin"])]]
    assert pages[0] == pages[1]


def test_advice_names_pythons_arguments(tmp_path):
    assert str(opened(FP).call_trees(limit=2)).endswith(
        "limit=None shows all.\nLeft out: paths below 0.5%. threshold=0 shows all.\n"
    )
    with pytest.warns(perfmill.RecordingWarning, match="`pids` matches none of 225 samples"):
        opened(FP).report(pids=1)
    with pytest.warns(perfmill.RecordingWarning, match="narrow `time`, or raise `max_markers`"):
        opened(SCHED).to_firefox(tmp_path / "profile", max_markers=1)


@pytest.mark.parametrize("read", [pl.DataFrame, perfmill.Table.to_pandas])
def test_a_warning_blames_the_caller_and_not_the_reader(read):
    with pytest.warns(perfmill.LossWarning) as caught:
        read(opened(LOST).samples(["tid"]))
    assert [warning.filename for warning in caught] == [__file__]


def test_a_name_that_is_not_utf8_is_selected_by_its_bytes():
    recording = opened(RECORDINGS / "x86_64-comm-names.data")
    assert {row["comm"] for row in recording.report("comm", comms=[b"bad\xff\xfe\x80utf"]).rows} == {
        "bad\\xff\\xfe\\x80utf"
    }
