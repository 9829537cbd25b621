"""What is compared with what, and the targets. A new comparison is a new Row."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """In a command, {input} and {output} are paths, and other names in braces are programs of programs.py."""

    name: str
    ours: str
    peer: str
    floors: dict[str, float]  # For each input, how many times faster perfmill has to be.
    size_limit: float | None = None  # Of our {output}, as a multiple of the peer's.
    same_stdout: bool = False


ROWS = [
    Row(
        "convert",
        ours="{perfmill} convert -i {input} --to-ctf {output}",
        peer="perf data convert -i {input} --to-ctf {output}",
        floors={"stacks": 50, "flat": 50, "trace": 50, "zstd": 25},
        size_limit=1.1,
    ),
    Row(
        "stats",
        ours="{perfmill} stats -i {input}",
        peer="perf report --stats -i {input}",
        floors={"stacks": 2, "flat": 2, "trace": 2, "zstd": 1},
    ),
    Row(
        "library",
        ours="{scan} {input}",
        peer="{rust_peer} {input}",
        floors={"stacks": 4, "flat": 4, "trace": 4},
        same_stdout=True,
    ),
]

# What a row with an {output} is also timed beside.
COPY = """sh -c 'cat "$0" >"$1"' {input} {output}"""

PEAK_LIMIT_MB = 100
PEAK_GROWTH_LIMIT = 1.25
# The memory of every row is also checked on these.
INPUTS_WITHOUT_ROUNDS = ["stacks-no-rounds", "zstd-no-rounds"]
