"""Runs clang-tidy, and compiles each file alone: tidy.py BUILD-DIRECTORY STAMP-DIRECTORY FILE...

Most of clang-tidy's time goes into headers, so it is given the units of the unity build. What has passed is skipped.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Up to so many files of a unit take less time than the whole unit.
FEW_FILES = 2
# The flags that load CMake's precompiled header, which only the compiler that made it can read.
PRECOMPILED = re.compile(r" -Xclang -include-pch -Xclang \S+ -Xclang -include -Xclang \S+")


@dataclass
class Check:
    source: Path
    flags: list[str]  # Without a precompiled header. The first is the compiler.
    command: list[str]


def files_of(unit: Path) -> list[Path]:
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name).resolve() for name in re.findall(r'^#include "(.*)"', unit.read_text(), re.MULTILINE)]


def flags_of(command: str) -> list[str]:
    words = shlex.split(command)
    return words[: words.index("-o")]


def checks_of(unit: Path, command: str, wanted: list[Path]) -> Iterator[Check]:
    flags = flags_of(PRECOMPILED.sub("", command))

    def tidy(source: Path) -> Check:
        options = ["--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
        # clang-tidy's newer Clang would warn of more than the compiler does, in the standard library too.
        return Check(source, flags, ["clang-tidy", *options, str(source), "--", *flags[1:], "-Wno-error"])

    as_unit = len(wanted) > FEW_FILES
    if as_unit:
        yield tidy(unit)
    for source in wanted:
        # misc-unused-alias-decls does not look into included files.
        if not as_unit or re.search(r"\bnamespace \w+ =", source.read_text()):
            yield tidy(source)
        # In a unit a file may lean on those before it, and the compiler does not warn of its unused constants.
        yield Check(source, flags, [*flags_of(command), "-fsyntax-only", str(source)])


def fingerprint(check: Check, settings: bytes) -> str:
    """Covers all that the verdict depends on, but not where the project is checked out."""
    # Unlike plain -E, this keeps macros and NOLINT comments.
    preprocess = [*check.flags, "-E", "-frewrite-includes", str(check.source)]
    text = subprocess.run(preprocess, capture_output=True, check=False).stdout
    everything = b"\0".join([settings, shlex.join(check.command).encode(), text])
    return hashlib.sha256(everything.replace(bytes(ROOT), b"")).hexdigest()


def main(build: Path, stamps: Path, sources: list[Path]) -> int:
    database = json.loads((build / "compile_commands.json").read_text())
    unchecked = set(sources)
    checks: list[Check] = []
    for entry in database:
        unit = Path(entry["file"]).resolve()
        wanted = [source for source in files_of(unit) if source in unchecked]
        unchecked.difference_update(wanted)
        checks += checks_of(unit, entry["command"], wanted)
    for source in sorted(unchecked):
        print(f"{source}: no CMake target builds this file")

    for entry in database:
        if "-emit-pch" in entry["command"] and any("-include-pch" in check.command for check in checks):
            subprocess.run(shlex.split(entry["command"]), cwd=entry["directory"], check=True)

    stamps.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output(["clang-tidy", "--version"]).partition(b"Host CPU")[0]
    settings = version + (ROOT / ".clang-tidy").read_bytes()

    def passes(check: Check) -> bool:
        stamp = stamps / fingerprint(check, settings)
        if stamp.exists():
            return True
        result = subprocess.run(check.command, capture_output=True, check=False)
        if result.returncode != 0:
            print((result.stdout or result.stderr).decode(errors="replace"), flush=True)
            return False
        stamp.touch()
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, checks)).count(False)
    print(f"{len(checks) - failures} of {len(checks)} checks pass")
    return 1 if failures or unchecked else 0


if __name__ == "__main__":
    build_directory, stamp_directory, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    sys.exit(main(build_directory, stamp_directory, files))
