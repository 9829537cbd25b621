"""Uses the Python package as its manual tells: tour.py RECORDINGS SYMFS SCRATCH"""

import io
import sys
import warnings
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import perfmill

# Tables may gain columns, so these are asked for by name.
COLUMNS = {
    "samples": (
        "time event pid tid cpu comm process period cpu_mode ip exact_ip binary build_id function offset "
        "source_file line stack_addresses stack_functions stack_binaries stack_inlined stack_files "
        "stack_lines stack_end callchain user_registers interrupt_registers counters branches branch_index "
        "time_enabled time_running addr phys_addr data_page_size code_page_size id stream_id cgroup weight "
        "instruction_latency third_weight data_src transaction raw aux user_stack "
    ),
    "losses": "cpu start_time end_time lost",
    "mappings": (
        "time pid tid comm cpu_mode start length file_offset readable writable executable flags major minor "
        "inode path binary build_id "
    ),
    "threads": "time change pid tid parent_pid parent_tid comm process",
    "switches": "time pid tid cpu comm is_out preempted other_pid other_tid",
}


def show(label: str, *values: object) -> None:
    print(f"{label}:", *values)


def show_table(label: str, table: perfmill.Table) -> None:
    rows = pa.table(table)
    show(label, rows.num_rows, [f"{field.name} {field.type}" for field in rows.schema], rows.slice(0, 1).to_pylist())


def read(recordings: Path) -> None:
    with perfmill.open(recordings / "x86_64-sched.data", strict=True, threads=2) as recording:
        show("metadata", recording.hostname, recording.metadata["arch"], recording.events[0]["name"])
        show("whole", recording.is_complete, recording.damage, recording.statistics["records"]["SAMPLE"])
        records = recording.records(order="time", events="sched:sched_waking", cpus=[1])
        show("records", [record["fields"]["pid"] for record in records if record["type"] == "SAMPLE"])
        switches = recording.tracepoint("sched:sched_switch", ["time", "next_comm"], time=(23_700_000_000, None))
        show_table("tracepoint", switches)
        show_table("selection", recording.samples(["time", "tid"], pids=253, tids=[253, 254], comms="life"))
        show_table("mappings", recording.mappings(["pid", "start"]))
        show_table("threads", recording.threads(["time", "tid"]))
    with (recordings / "x86_64-sideband.data").open("rb") as file:
        show_table("switches", perfmill.open(file, spool=True).switches(["time", "tid"]))


def describe(recordings: Path, symfs: Path) -> None:
    recording = perfmill.open(recordings / "x86_64-sideband.data", symbols=perfmill.SymbolOptions(symfs=symfs))
    for table, columns in COLUMNS.items():
        show(table, [f"{field.name} {field.type}" for field in pa.schema(getattr(recording, table)(columns.split()))])


def name(recordings: Path, symfs: Path, scratch: Path) -> None:
    symbols = perfmill.SymbolOptions(symfs=symfs, demangle=True, inline_frames=False, max_stack=8)
    table = perfmill.open(recordings / "x86_64-callgraph-fp.data", symbols=symbols).samples(["function", "period"])
    show("columns", {"time", "function", "binary"} <= set(table.available_columns))
    show("arrow", table.to_arrow()["function"].to_pylist().count("leaf_mix"))
    show("pandas", table.to_pandas()["period"].sum())
    summary = table.to_parquet(scratch / "samples.parquet")
    show("parquet", pq.read_table(scratch / "samples.parquet").num_rows, summary.rows, summary.late_records)
    show("problems", [(each.name, each.kind, each.status, each.samples) for each in summary.symbols.problems])


def meet_trouble(recordings: Path) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        lossy = perfmill.open(recordings / "x86_64-lost.data")
        show("loss", lossy.loss["total"], lossy.loss["exact"], lossy.samples(["time"]).to_arrow().num_rows)
        show_table("losses", lossy.losses(["cpu", "lost"]))
        killed = perfmill.open(recordings / "x86_64-killed-tracepoints.data", like=recordings / "x86_64-pipe.data")
        show("borrowed", killed.statistics["events"][0]["name"], [(each.kind, each.offset) for each in killed.damage])
    kinds = {warning.category for warning in caught}
    show("warnings", perfmill.LossWarning in kinds, perfmill.DamageWarning in kinds)

    try:
        perfmill.open(io.BytesIO(b"This is no recording at all."))
    except perfmill.NotARecordingError as error:
        show("refused", isinstance(error, perfmill.Error))
    try:
        list(perfmill.open(recordings / "x86_64-cut-in-half.data", strict=True).records())
    except perfmill.DamagedError as error:
        show("strict", isinstance(error, perfmill.Error))


if __name__ == "__main__":
    recordings, symfs, scratch = map(Path, sys.argv[1:])
    read(recordings)
    describe(recordings, symfs)
    name(recordings, symfs, scratch)
    meet_trouble(recordings)
