"""Options, and the plain form in which the extension takes them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from perfmill._errors import ArgumentError

StrPath: TypeAlias = str | os.PathLike[str]


class Selection(TypedDict, total=False):
    """Keyword arguments that narrow samples to those which match one item of each."""

    time: tuple[int | None, int | None]  # Nanoseconds, both ends included; None leaves an end open.
    pids: int | Iterable[int]
    tids: int | Iterable[int]
    cpus: int | Iterable[int]
    comms: str | Iterable[str]
    events: str | Iterable[str]


@dataclass(frozen=True, kw_only=True)
class Symbols:
    """Where binaries are looked for, and how addresses are named."""

    symfs: StrPath | None = None  # A copy of the recording machine's root.
    debug_directories: Sequence[StrPath] = ()
    build_id_cache: StrPath | None = None  # perf's own, unless given.
    kallsyms: StrPath | None = None
    vmlinux: StrPath | None = None
    debuginfod: bool = False  # Ask the servers in DEBUGINFOD_URLS.
    demangle: bool = True
    inline_frames: bool = True
    max_stack: int = 127


def listed(name: str, value: object) -> list[Any]:
    """To the library no items mean no restriction, which is not what an empty list says."""
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if not items:
        raise ArgumentError(f"`{name}` is empty")
    return items


def plain_selection(selection: Selection) -> dict[str, object]:
    first, last = selection.get("time", (None, None))
    plain: dict[str, object] = {name: [] for name in Selection.__annotations__}
    for name, value in selection.items():
        if name not in plain:
            raise TypeError(f"unexpected keyword argument {name!r}")
        plain[name] = listed(name, value)
    return plain | {"first": first, "last": last}


def plain_symbols(symbols: Symbols) -> dict[str, object]:
    home = os.environ.get("HOME")
    perfs_cache = os.environ.get("PERF_BUILDID_DIR") or (home and Path(home, ".debug"))
    directories = symbols.debug_directories
    return {
        "symfs": symbols.symfs or "",
        "debug_directories": listed("debug_directories", directories) if directories else [],
        "build_id_cache": symbols.build_id_cache or perfs_cache or "",
        "kallsyms": symbols.kallsyms or "",
        "vmlinux": symbols.vmlinux or "",
        "debuginfod": bool(symbols.debuginfod),
        "demangle": bool(symbols.demangle),
        "inline_frames": bool(symbols.inline_frames),
        "max_stack": symbols.max_stack,
    }
