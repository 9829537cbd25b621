"""The programs that the benchmark runs, other than those in PATH."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
GIVEN: dict[str, Path] = {}  # On the command line.
# Peers from crates.io: the program, and its crate.
CRATES = {"inferno_collapse_perf": "inferno@0.12.8", "samply": "samply@0.13.1"}


class MissingProgramError(Exception):
    """A peer is not installed."""


def build_rust_peer() -> Path:
    target = BUILD / "bench/rust-peer"
    command = ["cargo", "build", "--quiet", "--release", "--target-dir", str(target)]
    subprocess.run(command, cwd=ROOT / "bench/rust-peer", check=True)
    return target / "release/rust-peer"


def install_crate(name: str) -> Path:
    file_name = name.replace("_", "-")
    if found := shutil.which(file_name):
        return Path(found)
    root = Path(os.environ.get("PERFMILL_CACHE", BUILD)) / "cargo"
    path = root / "bin" / file_name
    command = ["cargo", "install", "--quiet", "--locked", "--root", str(root), "--bin", file_name, CRATES[name]]
    if not path.exists() and subprocess.run(command, check=False).returncode != 0:
        raise MissingProgramError(name)
    return path


@cache
def program(name: str) -> Path:
    if name == "rust_peer":
        return build_rust_peer()
    if name == "python":  # The one that scripts/bench builds the package for.
        return Path(os.environ["PERFMILL_CACHE"], "venv/bin/python")
    if name in CRATES:
        return install_crate(name)
    if name in ("new_perf", "hotspot_perfparser"):
        found = GIVEN.get(name) or next(Path("/usr/lib").glob("*/libexec/" + name.replace("_", "-")), None)
        if found is None:
            raise MissingProgramError(name)
        return found
    return BUILD / name if name == "perfmill" else BUILD / "bench" / name
