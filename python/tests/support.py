"""The tests' inputs, and the command that they compare with. It is the one in the wheel."""

import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORDINGS = ROOT / "tests/recordings"
SYMFS = ROOT / "tests/symbols_data/x86_64"

SCHED = RECORDINGS / "x86_64-sched.data"
MIXED = RECORDINGS / "x86_64-mixed.data"
PIPE = RECORDINGS / "x86_64-pipe.data"
LOST = RECORDINGS / "x86_64-lost.data"  # Of 8000 system calls.
CUT = RECORDINGS / "x86_64-cut-in-half.data"
DIRECTORY = RECORDINGS / "x86_64-threads.data"


def command(*arguments):
    result = subprocess.run(["perfmill", *map(str, arguments)], capture_output=True, check=False)
    assert result.returncode in (0, 3), result.stderr
    return result.stdout


@cache
def stats(path):
    return json.loads(command("stats", "--json", path))


def samples_in(path):
    return sum(event["samples"] for event in stats(path)["events"])


def copy_as_host(source, target, host):
    """All the recordings are of a machine called `guest`, whose name is padded to 64 bytes."""
    data = source.read_bytes()
    old = b"guest".ljust(64, b"\0")
    assert data.count(old) == 1
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(data.replace(old, host.encode().ljust(64, b"\0")))
    return target


def make_fleet(root, copies=1):
    """Returns each recording's host, by path."""
    hosts = {}
    for host, source in {"web-1": SCHED, "web-2": MIXED, "db/../1 %": LOST}.items():
        for number in range(copies):
            hosts[copy_as_host(source, root / source.stem / f"{number}.data", host)] = host
    hosts[Path(shutil.copytree(DIRECTORY, root / "threads.data"))] = "guest"
    return hosts
