"""Makes the inputs, by recording workload.cpp and the programs of scripts/run-real with the real perf."""

import mmap
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench import arm_spe
from bench.branch_stacks import write_branch_stacks
from bench.programs import ROOT, program


@dataclass(frozen=True)
class Recipe:
    megabytes: int  # The size is capped, so that it is the same on a fast and a slow machine. 0 for one second's worth.
    workload: str  # The mode of workload.cpp. If it is empty, run-real knows the input by its name.
    options: str


RECIPES = {
    "stacks": Recipe(250, "cpu", "-e cpu-clock -c 20000 --sample-cpu -g"),
    "flat": Recipe(64, "cpu", "-e cpu-clock -c 12000 --sample-cpu"),
    "trace": Recipe(250, "syscalls", "-e raw_syscalls:sys_enter,raw_syscalls:sys_exit,sched:sched_switch"),
    "dwarf": Recipe(250, "cpu", "-e cpu-clock -F 4000 --sample-cpu --call-graph dwarf"),
    "zstd": Recipe(25, "cpu", "-e cpu-clock -c 20000 --sample-cpu -g -z"),
    "tiny": Recipe(0, "cpu", "-e cpu-clock -F 99 -g"),
    "gcc": Recipe(250, "", "-e cpu-clock -F 2000 --call-graph dwarf"),
    "rustc": Recipe(250, "", "-e cpu-clock -F 2000 --call-graph dwarf"),
    "runtimes": Recipe(100, "", "-e cpu-clock -F 20000 -g"),
    "shell": Recipe(64, "", "-e cpu-clock -F 20000 -g"),
    "jvm": Recipe(250, "", "-e cpu-clock -F 2000 --call-graph dwarf"),
}

# These two are written, not recorded.
SPE = "spe"
BRANCHES = "branches"
WRITTEN_MEGABYTES = 250
NO_ROUNDS = "-no-rounds"
PACKED = "-packed"
FINISHED_ROUND = 68
DATA_SECTION_AT = 40
FEATURE_BITMAP = slice(72, 104)
SECTION = struct.Struct("=QQ")
RECORD_HEADER = struct.Struct("=IHH")


def input_path(directory: Path, name: str, scale: int = 1) -> Path:
    """Makes the input unless it is there. Its name may end in NO_ROUNDS or PACKED."""
    path = directory / (f"{name}.data" if scale == 1 else f"{name}-x{scale}.data")
    if not path.exists():
        print(f"making {path}", file=sys.stderr)
        partial = path.with_suffix(".partial")
        partial.unlink(missing_ok=True)
        if name.endswith(NO_ROUNDS):
            drop_rounds(input_path(directory, name.removesuffix(NO_ROUNDS), scale), partial)
        elif name.endswith(PACKED):
            original = input_path(directory, name.removesuffix(PACKED), scale)
            subprocess.run([program("perfmill"), "pack", "-i", original, "-o", partial], check=True)
        elif name == SPE:
            arm_spe.write_accesses(partial, WRITTEN_MEGABYTES * scale << 20)
        elif name == BRANCHES:
            write_branch_stacks(program("workload"), WRITTEN_MEGABYTES * scale, partial)
        else:
            record(name, scale, partial.resolve())
        partial.rename(path)
    return path


def record(name: str, scale: int, path: Path) -> None:
    recipe = RECIPES[name]
    megabytes = recipe.megabytes * scale
    command = ["perf", "record", "-N", "-m", "8M", f"--max-size={megabytes}M", "-o", str(path), *recipe.options.split()]
    if recipe.workload:
        workload = [str(program("workload")), recipe.workload, "4", "3600" if megabytes else "1"]
    else:
        workload = [str(ROOT / "scripts/run-real"), name]
    # perf ends the workload with a signal when the size is reached, and passes that on as its status.
    # What the workload has started ends by itself, and is waited for as it holds the pipes.
    with tempfile.TemporaryDirectory() as scratch:
        result = subprocess.run([*command, "--", *workload], cwd=scratch, capture_output=True, text=True, check=False)
    if not path.exists() or path.stat().st_size < megabytes << 20:
        sys.exit(f"perf did not record {megabytes} MB:\n{result.stderr}")


def drop_rounds(source: Path, target: Path) -> None:
    """Copies a file that perf wrote on this machine, without its FINISHED_ROUND records."""
    with source.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data, target.open("wb") as out:
        start, size = SECTION.unpack_from(data, DATA_SECTION_AT)
        position, copied, dropped = start, 0, 0
        while position < start + size:
            kind, _, length = RECORD_HEADER.unpack_from(data, position)
            if length < RECORD_HEADER.size:
                sys.exit(f"{source} is damaged at offset {position}")
            if kind == FINISHED_ROUND:
                out.write(data[copied:position])
                copied, dropped = position + length, dropped + length
            position += length
        out.write(data[copied:position])

        table_end = position + SECTION.size * int.from_bytes(data[FEATURE_BITMAP], "little").bit_count()
        for offset, length in SECTION.iter_unpack(data[position:table_end]):
            out.write(SECTION.pack(offset - dropped, length))
        out.write(data[table_end:])
        out.seek(DATA_SECTION_AT)
        out.write(SECTION.pack(start, size - dropped))
