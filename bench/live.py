"""Pipes a running `perf record` into each command, and compares its loss with that of `cat >FILE`."""

import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.inputs import RECIPES
from bench.measure import expand
from bench.programs import program

SECONDS = 3
COPY = "cat"
# Each reads its standard input. The first is what the others are compared with.
CONSUMERS = {
    COPY: """sh -c 'exec cat >"$0"' {output}""",
    "convert": "{perfmill} convert -i - --to-ctf {output}",
    "convert-symbols": "{perfmill} convert -i - --to-ctf {output} --symbols",
    "convert-raw": "{perfmill} convert -i - --to-ctf {output} --raw",
    "script": "{perfmill} script -i -",
    "stats": "{perfmill} stats --json -i -",
}


@dataclass(frozen=True)
class Capture:
    kept: int
    lost: int
    peak_mb: float

    @property
    def share_lost(self) -> float:
        return self.lost / (self.kept + self.lost)


def counts_in_stats(text: str | bytes) -> tuple[int, int]:
    stats = json.loads(text)
    return sum(event["samples"] for event in stats["events"]), stats["lost"]["total"]


def number_after(words: str, text: str) -> int:
    found = re.search(words + r" (\d+)", text)
    return int(found[1]) if found else 0


def counts(name: str, output: Path, stdout: Path, stderr: str) -> tuple[int, int]:
    """The samples that were kept, and the records that were lost."""
    if name == COPY:
        return counts_in_stats(subprocess.check_output([program("perfmill"), "stats", "--json", output]))
    if name == "stats":
        return counts_in_stats(stdout.read_bytes())
    lost = number_after("it lost", stderr)
    if name == "script":
        with stdout.open("rb") as lines:
            return sum(1 for _ in lines), lost
    return number_after("wrote", stderr), lost


def capture(name: str, directory: Path) -> Capture:
    recipe = RECIPES["trace"]
    workload = [str(program("workload")), recipe.workload, "4", str(SECONDS)]
    recorder = ["perf", "record", "-q", "-N", "-m", "8M", "-o", "-", *recipe.options.split(), "--", *workload]
    with tempfile.TemporaryDirectory(prefix="output-", dir=directory) as scratch:
        output, stdout, peak = (Path(scratch, file) for file in ("output", "stdout", "peak"))
        argv = expand(CONSUMERS[name], {"output": output})
        with stdout.open("wb") as sink, subprocess.Popen(recorder, stdout=subprocess.PIPE) as perf:
            timed = ["time", "--format=%M", f"--output={peak}", *argv]
            result = subprocess.run(timed, stdin=perf.stdout, stdout=sink, stderr=subprocess.PIPE, check=False)
        stderr = result.stderr.decode(errors="replace")
        if perf.returncode != 0 or result.returncode != 0:
            statuses = f"{perf.returncode} | {result.returncode}"
            sys.exit(f"status {statuses}: {shlex.join(recorder)} | {shlex.join(argv)}\n{stderr}")
        kept, lost = counts(name, output, stdout, stderr)
        if kept == 0:
            sys.exit(f"no samples came through {shlex.join(argv)}\n{stderr}")
        return Capture(kept, lost, int(peak.read_text()) * 1024 / 1e6)


def capture_in_turns(names: list[str], directory: Path, runs: int) -> dict[str, list[Capture]]:
    """The captures of `cat` and of each of `names`. They take turns, so that noise hits them alike."""
    histories: dict[str, list[Capture]] = {name: [] for name in [COPY, *names]}
    for _ in range(runs):
        for name, history in histories.items():
            history.append(capture(name, directory))
    return histories


def share_lost(history: list[Capture]) -> float:
    return statistics.median(run.share_lost for run in history)
