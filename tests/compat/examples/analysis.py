"""Uses the Python package's reports, spans and outputs as its manual tells: analysis.py RECORDINGS SYMFS SCRATCH"""

import sys
import warnings
from pathlib import Path

import pyarrow as pa

import perfmill
import perfmill.dask

SPAN_COLUMNS = (
    "kind name begin_ns duration_ns cpu detail state error address idle pid tid comm stack_functions "
    "waker_pid waker_tid waker_comm waker_stack_functions"
)
INPUTS = Path(__file__).parents[1] / "inputs"


def first(report: perfmill.Report, *keys: str) -> list[object]:
    return [report.rows[0][key] for key in keys]


def ask(recording: perfmill.Recording) -> None:
    rows = {"functions": "leaf_mix", "binaries": "spin", "inline": False}
    report = recording.report(sort="comm,symbol", children=True, split_unnamed=True, time_quantum_ns=1000, **rows)
    print("report:", first(report, "event", "symbol", "self_samples"), report.data["events"][0]["samples"])
    print("forms:", "leaf_mix" in report.to_text(limit=1), report.to_csv().count("leaf_mix") == len(report.rows))
    print("tables:", len(report.to_arrow()) == len(report.to_pandas()) == len(pa.table(report)))
    shape = {"mode": "graph", "order": "callee", "threshold": 0.01, "limit": 1}
    trees = recording.call_trees(sort="symbol", children=False, split_unnamed=False, **shape, **rows)
    print("trees:", first(trees, "symbol"), trees.rows[0]["tree"][0]["samples"])
    print("calls:", first(recording.calls(function="leaf_mix", inline=False), "relation", "samples"))
    sources = {"source_directories": [INPUTS], "source_map": {"/opt/w": INPUTS}}
    code = recording.annotate(functions="leaf_mix", limit=1, binaries="spin", intel_syntax=True, **sources)
    print("annotate:", first(code, "function", "samples"))
    graph: perfmill.FlameGraph = recording.flamegraph(baseline=recording, code=True, max_frames=100, **sources)
    print("flamegraph:", "<html" in graph.to_html(), "<svg" in graph.to_svg())
    diff: perfmill.Diff = perfmill.diff(before=[recording], after=recording, sort="symbol", threshold=0.1, **rows)
    print("diff:", diff.has_regression, "cpu-clock" in diff.to_markdown(limit=1))


def ask_of_others(recordings: Path) -> None:
    hardware = perfmill.open(INPUTS / "branches-and-memory.data")
    print("hardware:", first(hardware.branches(sort="address"), "count"), first(hardware.memory(sort="dso"), "samples"))
    print("lines:", perfmill.open(INPUTS / "arm-spe.data", itrace="M").cache_lines().data["accesses"] > 0)
    findings = perfmill.open(recordings / "x86_64-lost.data").doctor(ignore=["mismatched_binary"])
    print("doctor:", first(findings, "kind", "count"))
    paths = [recordings / "i386-tracepoints.data", recordings / "x86_64-sched.data"]
    options = {"strict": True, "like": None, "tracefs": None, "symbols": None, "threads": 1, "itrace": None}
    with perfmill.open_all(paths=paths, **options) as both:
        calls = both.latency(kinds="syscall", sort="name", longest=1)
        print("several:", isinstance(both, perfmill.Recordings), both.loss["total"], len(calls.data["longest"]))
    spans = perfmill.open(paths[0]).spans(columns=SPAN_COLUMNS.split(), kinds=["syscall"])
    print("spans:", [f"{field.name} {field.type}" for field in spans.to_arrow().schema])
    print("unmeasured:", all(kind == "syscall" for kind, _ in spans.summary.unmeasured))
    frame = perfmill.dask.read_spans(source=paths, columns=["name"], kinds="syscall", errors="raise")
    print("dask:", frame.name.value_counts().compute()["openat"])
    print("strings:", pa.schema(perfmill.open(paths[0]).samples(["comm"]).with_strings()).types)


def write(recording: perfmill.Recording, scratch: Path) -> None:
    recording.to_folded(path=scratch / "folded", weight="samples", replace=True)
    recording.to_pprof(path=scratch / "pprof", replace=True)
    recording.to_firefox(path=scratch / "firefox", max_markers=1, max_bytes=10**8, replace=True)
    recording.to_pgo(directory=scratch / "pgo", tool="autofdo", replace=True)
    recording.to_script(path=scratch / "script", fields="+pid", nanoseconds=True, callchains=False, header=True)
    recording.to_json(path=scratch / "json", replace=True)
    recording.to_perfetto(path=scratch / "perfetto", all_tracepoints=True, replace=True)
    recording.to_ctf(directory=scratch / "ctf", names=True, all_records=True, time_of_day=False, raw=False)
    recording.pack(path=scratch / "packed", code=True, source_directories=None, source_map=None, for_perf="6.1")
    recording.filter(path=scratch / "filtered", compress=True, replace=True, time="0%-50%")
    recording.repair(path=scratch / "repaired", for_perf="6.1", replace=True)
    print("written:", sorted(path.name for path in scratch.iterdir()))
    print("packed:", first(perfmill.open(scratch / "packed").report(), "symbol", "self_samples"))
    try:
        recording.to_pprof(scratch / "pprof")
    except perfmill.ExistsError as error:
        print("refused:", isinstance(error, perfmill.Error), isinstance(error, FileExistsError))


if __name__ == "__main__":
    warnings.simplefilter("ignore", perfmill.RecordingWarning)
    recordings, symfs, scratch = map(Path, sys.argv[1:])
    recording = perfmill.open(recordings / "x86_64-callgraph-fp.data", symbols=perfmill.SymbolOptions(symfs=symfs))
    ask(recording)
    ask_of_others(recordings)
    write(recording, scratch)
