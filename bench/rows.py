"""What is compared with what, and the targets. A new comparison is a new Row."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """In a command, {input}, {unpacked} and {output} are paths; other names in braces are programs of programs.py."""

    name: str
    ours: str
    peers: list[str]  # The fastest counts.
    floors: dict[str, float]  # For each input, how many times faster perfmill has to be.
    size_limit: float | None = None  # Of our {output}, as a multiple of the peer's.
    same_stdout: bool = False  # Otherwise, standard output goes to /dev/null.
    peak_limit_mb: int = 100
    peak_may_grow: bool = False  # With the distinct stacks or addresses, of which a longer input has more.
    times_itself: bool = False  # Ours prints the seconds that count, which leave out Python's start and imports.
    peak_below_peer: bool = False


# What a row with a size limit is also timed beside.
COPY = """sh -c 'cat "$0" >"$1"' {input} {output}"""

REAL_INPUTS = ["gcc", "rustc", "runtimes", "shell"]
HOTSPOT = "{hotspot_perfparser} --input {input} --max-frames 127 --output /dev/null"
FLAMEGRAPH = "{perfmill} flamegraph -i {input} -o {output}.html"

ROWS = [
    Row(
        "convert",
        ours="{perfmill} convert -i {input} --to-ctf {output}",
        peers=["perf data convert -i {input} --to-ctf {output}"],
        floors={"stacks": 50, "flat": 50, "trace": 50, "zstd": 25},
        size_limit=1.1,
    ),
    Row(
        "folded",
        ours="{perfmill} convert --no-inline -i {input} --to-folded -",
        peers=["""sh -c 'perf script --no-inline -i "$0" | "$1"' {input} {inferno_collapse_perf}"""],
        floors={"stacks": 20},
        peak_limit_mb=400,
        peak_may_grow=True,
    ),
    Row(
        "pprof",
        ours="{perfmill} convert -i {input} --to-pprof {output}.pb.gz",
        peers=["{samply} import --save-only -o {output}.json.gz {input}"],
        floors={"stacks": 10},
        peak_limit_mb=400,
        peak_may_grow=True,
    ),
    Row(
        "json",
        ours="{perfmill} convert -i {input} --to-json /dev/null",
        peers=[
            "perf data convert -f -i {input} --to-json /dev/null",
            "{new_perf} data convert -f -i {input} --to-json /dev/null",
        ],
        floors={"stacks": 15},
        peak_limit_mb=150,
    ),
    Row(
        "convert-raw",
        ours="{perfmill} convert -i {input} --to-ctf {output} --raw",
        peers=[COPY],
        floors={"stacks": 1 / 1.5, "trace": 1 / 1.5},
    ),
    Row(
        "stats",
        ours="{perfmill} stats -i {input}",
        peers=["perf report --stats -i {input}"],
        floors={"stacks": 2, "flat": 2, "trace": 2, "zstd": 1},
    ),
    Row(
        "library",
        ours="{scan} {input}",
        peers=["{rust_peer} {input}"],
        floors={"stacks": 4, "flat": 4, "trace": 4},
        same_stdout=True,
    ),
    Row(
        "script",
        ours="{perfmill} script --no-inline -i {input}",
        peers=["perf script --no-inline -i {input}", "{new_perf} script --no-inline -i {input}"],
        floors={"stacks": 20, "zstd": 15, "flat": 10, "trace": 8},
        peak_limit_mb=150,
    ),
    Row(
        "script-inline",
        ours="{perfmill} script --inline -i {input}",
        peers=["{new_perf} script --inline -i {input}"],
        floors={"dwarf": 20},
        peak_limit_mb=150,
    ),
    Row(
        "script-hotspot",
        ours="{perfmill} script --inline -i {input}",
        peers=[HOTSPOT],
        floors={"dwarf": 1, "jvm": 1},
        peak_limit_mb=150,
    ),
    Row(
        "report",
        ours="{perfmill} report -i {input}",
        peers=["perf report --stdio -g none -i {input}"],
        floors={"stacks": 30},
        peak_limit_mb=150,
        peak_may_grow=True,
    ),
    Row(
        "spe-script",
        ours="{perfmill} script -i {input}",
        peers=["{new_perf} script -i {input}"],
        floors={"spe": 15},
        peak_limit_mb=150,
    ),
    Row(
        "spe-memory",
        ours="{perfmill} report --memory -i {input}",
        peers=["{new_perf} report --mem-mode --stdio -i {input}"],
        floors={"spe": 15},
        peak_limit_mb=150,
    ),
    Row(
        "latency",
        ours="{perfmill} latency -i {input}",
        peers=["perf trace -s -o /dev/null -i {input}", "{new_perf} trace -s -o /dev/null -i {input}"],
        floors={"trace": 10},
    ),
    Row(
        "perfetto",
        ours="{perfmill} convert -i {input} --to-perfetto {output}",
        peers=["{perfmill} convert -i {input} --to-ctf {output}"],
        floors={"trace": 1 / 4},
        peak_limit_mb=150,
    ),
    *(
        Row(
            tool,
            ours=f"{{perfmill}} convert -i {{input}} --to-{tool} {{output}}",
            peers=["perf script -F pid,brstack -i {input}", "{new_perf} script -F pid,brstack -i {input}"],
            floors={"branches": 30},
            peak_limit_mb=150,
        )
        for tool in ("llvm-profgen", "bolt", "autofdo")
    ),
    Row(
        "real-script",
        ours="{perfmill} script --no-inline -i {input}",
        peers=["perf script --no-inline -i {input}", "{new_perf} script --no-inline -i {input}"],
        floors=dict.fromkeys(REAL_INPUTS, 12),
        peak_limit_mb=150,
        peak_may_grow=True,
        peak_below_peer=True,
    ),
    Row(
        "real-report",
        ours="{perfmill} report --children --no-inline -i {input}",
        peers=[
            "perf report --stdio --children --no-inline -g none -i {input}",
            "{new_perf} report --stdio --children --no-inline -g none -i {input}",
        ],
        floors=dict.fromkeys(REAL_INPUTS, 12),
        peak_limit_mb=150,
        peak_may_grow=True,
        peak_below_peer=True,
    ),
    Row(
        "real-tree",
        ours="{perfmill} report --children -g --limit 0 -i {input}",
        peers=[
            "perf report --stdio --children --no-inline -g -i {input}",
            "{new_perf} report --stdio --children --no-inline -g -i {input}",
        ],
        floors=dict.fromkeys(REAL_INPUTS, 12),
        peak_limit_mb=300,
        peak_may_grow=True,
    ),
    Row(
        "real-annotate",
        ours="{perfmill} annotate --limit 0 --no-fold -i {input}",
        # perf 7.2 would take many minutes, and 6.1 longer. It is stopped, so the ratio is a lower bound.
        peers=["""sh -c 'timeout 120 "$0" annotate --stdio -i "$1" || [ $? = 124 ]' {new_perf} {input}"""],
        floors={"runtimes": 50},
        peak_limit_mb=300,
        peak_may_grow=True,
    ),
    Row(
        "real-pack",
        ours="{perfmill} pack -i {input} -o {output}",
        peers=["{new_perf} inject --convert-callchain -i {input} -o {output}"],
        floors={"gcc": 5, "rustc": 5},
        peak_limit_mb=200,
        peak_may_grow=True,
    ),
    Row(
        "real-packed-report",
        ours="{perfmill} report -i {input}",
        peers=["{perfmill} report -i {unpacked}"],
        floors={"rustc-packed": 3},
        peak_may_grow=True,
    ),
    Row(
        "real-flamegraph",
        ours=FLAMEGRAPH,
        peers=["{samply} import --save-only -o {output}.json.gz {input}"],
        floors=dict.fromkeys(REAL_INPUTS, 1),
        peak_limit_mb=400,
        peak_may_grow=True,
    ),
    Row(
        "real-firefox",
        ours="{perfmill} convert -i {input} --to-firefox {output}.json.gz",
        peers=["{samply} import --save-only -o {output}.json.gz {input}"],
        floors=dict.fromkeys(REAL_INPUTS, 2),
        peak_limit_mb=400,
        peak_may_grow=True,
    ),
    Row(
        "real-script-inline",
        ours="{perfmill} script --inline -i {input}",
        peers=["{new_perf} script --inline -i {input}"],
        floors={"jvm": 50},
        peak_limit_mb=150,
        peak_may_grow=True,
        peak_below_peer=True,
    ),
    Row(
        "real-flamegraph-inline",
        ours=FLAMEGRAPH,
        peers=["{new_perf} script --inline -i {input}"],
        floors={"jvm": 50},
        peak_limit_mb=400,
        peak_may_grow=True,
    ),
    Row(
        "real-flamegraph-hotspot",
        ours=FLAMEGRAPH,
        peers=[HOTSPOT],
        floors={"jvm": 1},
        peak_limit_mb=400,
        peak_may_grow=True,
    ),
    Row(
        "threads-script",
        ours="{perfmill} script -j2 -i {input}",
        peers=["{perfmill} script -j1 -i {input}"],
        floors=dict.fromkeys([*REAL_INPUTS, "jvm"], 1.6),
        peak_limit_mb=150,
        peak_may_grow=True,
    ),
    Row(
        "threads-report",
        ours="{perfmill} report --children -j2 -i {input}",
        peers=["{perfmill} report --children -j1 -i {input}"],
        floors=dict.fromkeys([*REAL_INPUTS, "jvm"], 1.6),
        peak_limit_mb=150,
        peak_may_grow=True,
    ),
    Row(
        "arrow",
        ours="{python} -m bench.to_arrow {input} time,pid,tid,cpu,ip,period",
        peers=["perf script -F time,pid,tid,cpu,ip,period -i {input}"],
        floors={"flat": 20},
        peak_limit_mb=400,  # With pyarrow, and the whole table.
        peak_may_grow=True,
        times_itself=True,
    ),
    Row(
        "arrow-names",
        ours="{python} -m bench.to_arrow {input} "
        "comm,tid,cpu,time,period,event,stack_addresses,stack_functions,stack_binaries",
        peers=["perf script --no-inline -i {input}"],
        floors={"stacks": 15},
        peak_limit_mb=800,
        peak_may_grow=True,
        times_itself=True,
    ),
]

# Two workers of one thread each against one, on so many copies of `flat`.
SCALING_FILES = 40
SCALING_FLOOR = 1.7

PEAK_GROWTH_LIMIT = 1.25
# The memory of a row is also checked on these, if it has the input that they are made from.
INPUTS_WITHOUT_ROUNDS = ["stacks-no-rounds", "zstd-no-rounds"]

# Each takes less than so long on a tiny recording from another machine. With the binaries at hand, their size decides.
STARTUP_LIMIT_SECONDS = 0.02
STARTUP_COMMANDS = {
    "info": "info",
    "stats": "stats",
    "doctor": "doctor",
    "dump": "dump",
    "script": "script",
    "script-no-inline": "script --no-inline",
    "report": "report",
    "annotate": "annotate",
    "diff": "diff {input}",
    "flamegraph": "flamegraph -o {output}",
    "convert": "convert --to-ctf {output}",
    "repair": "repair -o {output}",
    "filter": "filter --event cpu-clock -o {output}",
}
