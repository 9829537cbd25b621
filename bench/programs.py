"""The programs that the benchmark runs, other than those in PATH."""

import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
GIVEN: dict[str, Path] = {}  # On the command line.


class MissingProgramError(Exception):
    """A peer is not installed."""


def build_rust_peer() -> Path:
    target = BUILD / "bench/rust-peer"
    command = ["cargo", "build", "--quiet", "--release", "--target-dir", str(target)]
    subprocess.run(command, cwd=ROOT / "bench/rust-peer", check=True)
    return target / "release/rust-peer"


@cache
def program(name: str) -> Path:
    if name == "rust_peer":
        return build_rust_peer()
    if name in ("new_perf", "hotspot_perfparser"):
        found = GIVEN.get(name) or next(Path("/usr/lib").glob("*/libexec/" + name.replace("_", "-")), None)
        if found is None:
            raise MissingProgramError(name)
        return found
    return BUILD / name if name == "perfmill" else BUILD / "bench" / name
