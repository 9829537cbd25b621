"""Options, and the plain form in which the extension takes them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, cast

from perfmill._errors import InvalidArgumentError

StrPath: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Iterable[str]
TimeRange: TypeAlias = tuple[int | None, int | None] | str


class Selection(TypedDict, total=False):
    """Keyword arguments that narrow samples to those which match one item of each.

    A sample that lacks the field does not match. An empty list is an error, and so is a field that no event records.
    None is as if the keyword were not given.

    Attributes:
        time: The first and the last nanosecond, both included; None leaves an end open. Or a text as for `--time`,
            such as "10%/2" or "0%-10%,30%-40%". Or a list of either.
        pids: Processes.
        tids: Threads.
        cpus: CPU numbers.
        comms: The thread's name at the time of the sample. The idle task is "swapper".
        events: Unless an event has just that name, "cycles" also stands for "cycles:u" and "cycles/period=9/".
    """

    time: TimeRange | Iterable[TimeRange] | None
    pids: int | Iterable[int] | None
    tids: int | Iterable[int] | None
    cpus: int | Iterable[int] | None
    comms: str | Iterable[str | bytes] | None
    events: str | Iterable[str] | None


@dataclass(frozen=True, kw_only=True)
class SymbolOptions:
    """Where binaries are looked for, and how addresses are named.

    Attributes:
        symfs: A copy of the recording machine's root. With None, this machine's own files and kernel are used.
        debug_directories: Also searched, by build id and by path. An unpacked `perf archive` is such a directory.
        build_id_cache: perf's cache. With None it is $PERF_BUILDID_DIR, or else ~/.debug.
        kallsyms: A copy of the recording machine's /proc/kallsyms. With None, one that fits is searched for.
        vmlinux: Its kernel's ELF file. With None, one that fits is searched for.
        debuginfod: Ask the servers in $DEBUGINFOD_URLS for what is not found here.
        demangle: Demangle C++ and Rust names.
        inline_frames: Give inlined functions frames of their own in stacks, which takes DWARF.
        max_stack: The most addresses of a stack; inlined functions do not count.
    """

    symfs: StrPath | None = None
    debug_directories: Sequence[StrPath] = ()
    build_id_cache: StrPath | None = None
    kallsyms: StrPath | None = None
    vmlinux: StrPath | None = None
    debuginfod: bool = False
    demangle: bool = True
    inline_frames: bool = True
    max_stack: int = 127


def listed(name: str, value: object) -> list[Any]:
    """To the library no items mean no restriction, which is not what an empty list says."""
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if not items:
        raise InvalidArgumentError(f"`{name}` is empty")
    return items


def listed_or_all(name: str, value: object) -> list[Any]:
    return [] if value is None else listed(name, value)


def texts(name: str, value: object) -> list[str]:
    items = listed_or_all(name, value)
    for item in items:
        if not isinstance(item, str):
            raise TypeError(f"`{name}` takes str, not {type(item).__name__}")
    return items


def plain_fields(fields: Names | None) -> list[str]:
    """The arguments of `-F`. Bare names are joined, as each would otherwise replace those before it."""
    arguments: list[str] = []
    for is_bare, group in groupby(texts("fields", fields), lambda item: ":" not in item and item[:1] not in "+-"):
        items = list(group)
        arguments += [",".join(items)] if is_bare else items
    return arguments


def plain_sources(
    source_directories: StrPath | Iterable[StrPath] | None, source_map: Mapping[StrPath, StrPath] | None
) -> dict[str, object]:
    def moved(recorded: bytes) -> StrPath:
        # A build outside its sources records paths such as `build/../src/main.c`.
        path = os.fsdecode(recorded)
        for old, new in (source_map or {}).items():
            for spelling in (Path(os.path.normpath(path)), Path(path)):
                if spelling.is_relative_to(old):
                    return Path(new, spelling.relative_to(old))
        return path

    function: Callable[[bytes], StrPath] | None = moved if source_map else None
    return {"source_directories": listed_or_all("source_directories", source_directories), "source_map": function}


def reusable(selection: Selection) -> Selection:
    """For several passes, of which only the first would get an iterator's items."""
    items = {name: list(value) if isinstance(value, Iterator) else value for name, value in selection.items()}
    return cast("Selection", items)


def plain_selection(selection: Selection) -> dict[str, object]:
    plain: dict[str, list[Any]] = {name: [] for name in Selection.__annotations__}
    for name, value in selection.items():
        if name not in plain:
            raise TypeError(f"unexpected keyword argument {name!r}")
        plain[name] = listed_or_all(name, value)
    times = plain.pop("time")
    if times and not any(isinstance(item, Iterable) for item in times):
        times = [times]
    ranges = [listed("time", item) for item in times if not isinstance(item, str)]
    if any(len(pair) != 2 for pair in ranges):
        raise InvalidArgumentError("`time` is a pair of the first and the last nanosecond, a text, or a list of those")
    return {**plain, "time_ranges": ranges, "time_texts": [item for item in times if isinstance(item, str)]}


def _debug_directories(symbols: SymbolOptions) -> list[StrPath]:
    return listed("debug_directories", symbols.debug_directories) if symbols.debug_directories else []


def with_absolute_paths(symbols: SymbolOptions) -> SymbolOptions:
    """For workers, which have working directories of their own."""

    def absolute(path: StrPath | None) -> Path | None:
        return Path(path).absolute() if path else None

    return replace(
        symbols,
        symfs=absolute(symbols.symfs),
        debug_directories=[Path(path).absolute() for path in _debug_directories(symbols)],
        build_id_cache=absolute(symbols.build_id_cache),
        kallsyms=absolute(symbols.kallsyms),
        vmlinux=absolute(symbols.vmlinux),
    )


def require_readable(symbols: SymbolOptions) -> None:
    """The library checks this too, but its error cannot be told from that of a bad recording."""
    for path in filter(None, [symbols.symfs, symbols.kallsyms, symbols.vmlinux, *_debug_directories(symbols)]):
        if not os.access(path, os.R_OK):
            raise InvalidArgumentError(f"`symbols` names {path}, which is missing or cannot be read")


def refuse_to_overwrite(path: Path, inputs: Sequence[os.stat_result]) -> None:
    for place in filter(Path.exists, [path, *path.parents]):
        if any(os.path.samestat(place.stat(), known) for known in inputs):
            harm = "overwrite" if place == path else "be inside"
            raise InvalidArgumentError(f"the output would {harm} the input {place}")


def plain_symbols(symbols: SymbolOptions) -> dict[str, object]:
    home = os.environ.get("HOME")
    perfs_cache = os.environ.get("PERF_BUILDID_DIR") or (home and Path(home, ".debug"))
    return {
        "symfs": symbols.symfs or "",
        "debug_directories": _debug_directories(symbols),
        "build_id_cache": symbols.build_id_cache or perfs_cache or "",
        "kallsyms": symbols.kallsyms or "",
        "vmlinux": symbols.vmlinux or "",
        "debuginfod": bool(symbols.debuginfod),
        "demangle": bool(symbols.demangle),
        "inline_frames": bool(symbols.inline_frames),
        "max_stack": symbols.max_stack,
    }
