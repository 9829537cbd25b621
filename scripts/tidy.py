"""Runs clang-tidy in parallel, and skips what has passed before: tidy.py BUILD-DIRECTORY STAMP-DIRECTORY FILE..."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def fingerprint(source: Path, command: list[str], settings: bytes) -> str:
    """Covers all that the verdict depends on, but not where the project is checked out."""
    flags = command[: command.index("-o")]
    # Unlike plain -E, this keeps macros and NOLINT comments.
    text = subprocess.run([*flags, "-E", "-frewrite-includes", source], capture_output=True, check=False).stdout
    everything = b"\0".join([settings, shlex.join(flags).encode(), text])
    return hashlib.sha256(everything.replace(bytes(ROOT), b"")).hexdigest()


def main(build: Path, stamps: Path, sources: list[Path]) -> int:
    database = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): shlex.split(entry["command"]) for entry in database}
    stamps.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output(["clang-tidy", "--version"]).partition(b"Host CPU")[0]
    settings = version + (ROOT / ".clang-tidy").read_bytes()

    def passes(source: Path) -> bool:
        if source not in commands:
            print(f"{source}: no CMake target builds this file")
            return False
        stamp = stamps / fingerprint(source, commands[source], settings)
        if stamp.exists():
            return True
        result = subprocess.run(["clang-tidy", "--quiet", "-p", build, source], capture_output=True, check=False)
        if result.returncode != 0:
            print((result.stdout or result.stderr).decode(errors="replace"), flush=True)
            return False
        stamp.touch()
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, sources)).count(False)
    print(f"{len(sources) - failures} of {len(sources)} files pass")
    return 1 if failures else 0


if __name__ == "__main__":
    build_directory, stamp_directory, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    sys.exit(main(build_directory, stamp_directory, files))
