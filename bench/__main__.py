"""Times perfmill beside its peers, and prints Markdown tables. The status is 1 if a target is missed."""

import argparse
import fnmatch
import os
import shutil
import statistics
import sys
from pathlib import Path

from bench import live
from bench.inputs import NO_ROUNDS, input_path
from bench.measure import can_run, measure, run_once, warm
from bench.programs import BUILD, GIVEN, ROOT, MissingProgramError
from bench.rows import (
    COPY,
    INPUTS_WITHOUT_ROUNDS,
    PEAK_GROWTH_LIMIT,
    ROWS,
    SCALING_FILES,
    SCALING_FLOOR,
    STARTUP_COMMANDS,
    STARTUP_LIMIT_SECONDS,
    Row,
)

MISSED = " **missed**"
Cells = dict[str, str]


def judged(text: str, is_met: bool) -> str:
    return text if is_met else text + MISSED


def speed_cells(row: Row, name: str, options: argparse.Namespace) -> Cells:
    recording = input_path(options.inputs, name)
    peers = [peer for peer in row.peers if can_run(peer)]
    if not peers:
        raise MissingProgramError
    copies = [COPY] if row.size_limit else []
    ours, *others = measure(
        [row.ours, *peers, *copies], recording, options.runs, options.patience, row.same_stdout, row.times_itself
    )
    peer, copy = min(others[: len(peers)], key=lambda run: run.seconds), others[len(peers) :]
    if row.same_stdout and ours.stdout != peer.stdout:
        sys.exit(f"{row.name}/{name}: perfmill printed {ours.stdout!r}, but its peer {peer.stdout!r}")

    speedup = peer.seconds / ours.seconds
    size = ours.output_bytes / peer.output_bytes if peer.output_bytes else None
    peak_limit_mb = min(row.peak_limit_mb, peer.peak_mb) if row.peak_below_peer else row.peak_limit_mb
    return {
        "Work": f"{row.name}/{name}",
        "Input": f"{recording.stat().st_size / 1e6:.0f} MB",
        "perfmill": f"{ours.seconds:.3f} s",
        "Peer": f"{peer.seconds:.3f} s",
        "Times faster": judged(f"{speedup:.1f}", speedup >= row.floors[name]),
        "Floor": f"{row.floors[name]:g}",
        "Size / peer's": judged(f"{size:.2f}", size <= row.size_limit) if size and row.size_limit else "",
        "Time / copy's": f"{ours.seconds / copy[0].seconds:.1f}" if copy else "",
        "Peak": judged(f"{ours.peak_mb:.0f} MB", ours.peak_mb <= peak_limit_mb),
        "Peer's peak": f"{peer.peak_mb:.0f} MB",
    }


def memory_cells(row: Row, name: str, options: argparse.Namespace) -> Cells:
    recording = input_path(options.inputs, name)
    [small] = measure([row.ours], recording, options.runs, options.patience, times_itself=row.times_itself)
    cells = {
        "Work": f"memory/{row.name}/{name}",
        "Time": f"{small.seconds:.3f} s",
        "Peak": judged(f"{small.peak_mb:.0f} MB", small.peak_mb <= row.peak_limit_mb),
    }
    if options.scale == 1:
        return cells

    scaled = input_path(options.inputs, name, options.scale)
    [large] = measure([row.ours], scaled, options.runs, options.patience, times_itself=row.times_itself)
    growth = large.peak_mb / small.peak_mb
    return cells | {
        f"Peak at scale {options.scale}": f"{large.peak_mb:.0f} MB",
        "Growth of input": f"{scaled.stat().st_size / recording.stat().st_size:.1f}",
        "Growth of time": f"{large.seconds / small.seconds:.1f}",
        "Growth of peak": judged(f"{growth:.2f}", row.peak_may_grow or growth <= PEAK_GROWTH_LIMIT),
    }


def live_lines(names: list[str], options: argparse.Namespace) -> list[Cells]:
    histories = live.capture_in_turns(names, options.inputs, options.runs)
    most_lost = max(run.share_lost for run in histories[live.COPY])
    return [
        {
            "Work": f"live/{name}",
            "Samples kept": f"{statistics.median(run.kept for run in history):,.0f}",
            "Lost": judged(f"{live.share_lost(history):.2%}", live.share_lost(history) <= most_lost),
            "Lost at worst": f"{max(run.share_lost for run in history):.2%}",
            "Peak": f"{max(run.peak_mb for run in history):.0f} MB",
        }
        for name, history in histories.items()
    ]


def scaling_cells(options: argparse.Namespace) -> Cells:
    recording = input_path(options.inputs, "flat")
    warm(recording)
    command = f"{{python}} -m bench.scaling {{input}} {SCALING_FILES} {min(options.runs, 3)}"
    one, two = map(float, run_once(command, recording, keep_stdout=True).stdout.split())
    return {
        "Work": "scaling/flat",
        "Files": str(SCALING_FILES),
        "One worker": f"{one:.2f} s",
        "Two workers": f"{two:.2f} s",
        "Times faster": judged(f"{one / two:.2f}", one / two >= SCALING_FLOOR),
        "Floor": f"{SCALING_FLOOR:g}",
    }


def startup_cells(name: str, options: argparse.Namespace) -> Cells:
    command = f"{{perfmill}} {STARTUP_COMMANDS[name]} -i {{input}}"
    foreign = Path(shutil.copy(ROOT / "tests/recordings/x86_64-callgraph-fp.data", options.inputs / "foreign.data"))
    [bare], [named] = (
        measure([command], recording, 5 * options.runs, options.patience)
        for recording in (foreign, input_path(options.inputs, "tiny"))
    )
    return {
        "Work": f"startup/{name}",
        "No binaries": judged(f"{bare.seconds * 1000:.0f} ms", bare.seconds < STARTUP_LIMIT_SECONDS),
        "Recorded here": f"{named.seconds * 1000:.0f} ms",
    }


def print_line(cells: Cells, is_first: bool) -> None:
    if is_first:
        print("\n| " + " | ".join(cells) + " |\n|---" + "|---:" * (len(cells) - 1) + "|")
    print("| " + " | ".join(cells.values()) + " |", flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("--inputs", type=Path, default=BUILD / "bench/inputs", metavar="DIR", help="missing ones are recorded into it")
    add("--scale", type=positive, default=10, help="size of the memory checks' second input (10, about 30 GB in all)")
    add("--only", nargs="+", default=[""], metavar="START", help="such as live, stats/flat or 'memory/*/stacks'")
    add("--runs", type=positive, default=5, help="of each command (5); slow ones get fewer")
    add("--patience", type=positive, default=45, metavar="SECONDS", help="a command's runs stop after so long (45)")
    add("--new-perf", type=Path, metavar="PATH", help="a current perf, to time beside the one in PATH")
    options = parser.parse_args()
    if options.new_perf:
        GIVEN["new_perf"] = options.new_perf
    options.inputs.mkdir(parents=True, exist_ok=True)
    os.environ.pop("DEBUGINFOD_URLS", None)  # perf would wait for the network.

    def is_chosen(work: str) -> bool:
        return any(fnmatch.fnmatch(work, start + "*") for start in options.only)

    lines: list[Cells] = []
    for prefix, cells_of, more_inputs in (("", speed_cells, []), ("memory/", memory_cells, INPUTS_WITHOUT_ROUNDS)):
        printed = len(lines)
        for row in ROWS:
            for name in [*row.floors, *(name for name in more_inputs if name.removesuffix(NO_ROUNDS) in row.floors)]:
                if not is_chosen(f"{prefix}{row.name}/{name}"):
                    continue
                try:
                    lines.append(cells_of(row, name, options))
                except MissingProgramError:
                    print(f"skipped {row.name}/{name}, for lack of a peer", file=sys.stderr)
                    continue
                print_line(lines[-1], is_first=len(lines) == printed + 1)
    for index, name in enumerate(name for name in STARTUP_COMMANDS if is_chosen(f"startup/{name}")):
        lines.append(startup_cells(name, options))
        print_line(lines[-1], is_first=index == 0)
    if is_chosen("scaling/flat"):
        lines.append(scaling_cells(options))
        print_line(lines[-1], is_first=True)
    if consumers := [name for name in live.CONSUMERS if name != live.COPY and is_chosen(f"live/{name}")]:
        for index, cells in enumerate(live_lines(consumers, options)):
            lines.append(cells)
            print_line(cells, is_first=index == 0)
    if not lines:
        parser.error("--only matches nothing")
    return 1 if any(MISSED in cell for cells in lines for cell in cells.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
