"""Runs commands, and takes their wall time, peak memory and output size."""

import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench.inputs import PACKED
from bench.programs import MissingProgramError, program


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_mb: float
    output_bytes: int
    stdout: bytes  # Its first few kilobytes.


def warm(path: Path) -> None:
    os.sync()  # So that writing a new input to the disk does not fall into the timing.
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


def expand(command: str, paths: dict[str, Path]) -> list[str]:
    def path_of(match: re.Match[str]) -> str:
        return str(paths.get(match[1]) or program(match[1]))

    return [re.sub(r"\{(\w+)\}", path_of, word) for word in shlex.split(command)]


def can_run(command: str) -> bool:
    try:
        expand(command, {"input": Path(), "unpacked": Path(), "output": Path()})
    except MissingProgramError as error:
        print(f"left out a peer, as there is no {error}", file=sys.stderr)
        return False
    return True


def run_once(command: str, recording: Path, keep_stdout: bool, times_itself: bool = False) -> Measurement:
    with tempfile.TemporaryDirectory(prefix="output-", dir=recording.parent) as scratch:
        output, stdout, peak = (Path(scratch, name) for name in ("output", "stdout", "peak"))
        unpacked = recording.with_name(recording.name.replace(PACKED, ""))
        argv = expand(command, {"input": recording, "unpacked": unpacked, "output": output})
        # A child's peak starts from that of the parent that forked it, so let the tiny GNU time be that parent.
        timed = ["time", "--format=%M", f"--output={peak}", *argv]
        with (stdout if keep_stdout or times_itself else Path(os.devnull)).open("w+b") as sink:
            start = time.perf_counter()
            result = subprocess.run(timed, stdout=sink, stderr=subprocess.PIPE, check=False)
            seconds = time.perf_counter() - start
            if result.returncode != 0:
                sys.exit(f"status {result.returncode}: {shlex.join(argv)}\n{result.stderr.decode(errors='replace')}")
            sink.seek(0)
            printed = sink.read(4096)
            seconds = float(printed) if times_itself else seconds
            return Measurement(seconds, int(peak.read_text()) * 1024 / 1e6, size_of(output), printed)


def measure(
    commands: list[str],
    recording: Path,
    runs: int,
    patience: int,
    keep_stdout: bool = False,
    times_itself: bool = False,
) -> list[Measurement]:
    """For each command its median time and highest peak. They take turns, so that noise hits them alike.

    A command is not run again once its runs have taken `patience` seconds. Slow ones vary little.
    With `times_itself`, the time of the first command is the one that it prints.
    """
    warm(recording)
    histories: list[list[Measurement]] = [[] for _ in commands]
    for _ in range(runs):
        for command, history in zip(commands, histories, strict=True):
            if sum(run.seconds for run in history) < patience:
                history.append(run_once(command, recording, keep_stdout, times_itself and command == commands[0]))
    return [
        Measurement(
            statistics.median(run.seconds for run in history),
            max(run.peak_mb for run in history),
            history[0].output_bytes,
            history[0].stdout,
        )
        for history in histories
    ]
