"""The programs of this project that the benchmark runs."""

import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def build_rust_peer() -> Path:
    target = BUILD / "bench/rust-peer"
    command = ["cargo", "build", "--quiet", "--release", "--target-dir", str(target)]
    subprocess.run(command, cwd=ROOT / "bench/rust-peer", check=True)
    return target / "release/rust-peer"


@cache
def program(name: str) -> Path:
    if name == "rust_peer":
        return build_rust_peer()
    return BUILD / name if name == "perfmill" else BUILD / "bench" / name
