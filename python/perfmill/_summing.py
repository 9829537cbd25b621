"""What can be asked of one recording or of several alike."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from perfmill import _core
from perfmill._errors import InvalidArgumentError
from perfmill._options import Names, Selection, StrPath, listed, listed_or_all, plain_sources, reusable, texts
from perfmill._results import FlameGraph, Report
from perfmill._source import Source

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PGO_TOOLS = ("llvm-profgen", "bolt", "autofdo")  # In the order of the library's PgoFormat.


def row_options(
    sort: Names | None,
    functions: Names | None = None,
    binaries: Names | None = None,
    inline: bool = False,
    split_unnamed: bool = False,
) -> dict[str, object]:
    return {
        "sort": [key.strip() for keys in texts("sort", sort) for key in keys.split(",")],
        "functions": listed_or_all("functions", functions),
        "binaries": listed_or_all("binaries", binaries),
        "inline": bool(inline),
        "split_unnamed": bool(split_unnamed),
    }


class Summing(Source):
    """Each method makes a pass of its own, and warns as the command does."""

    def report(
        self,
        sort: Names = "symbol",
        *,
        children: bool = False,
        functions: Names | None = None,
        binaries: Names | None = None,
        inline: bool = False,
        split_unnamed: bool = False,
        time_quantum_ns: int = 100_000_000,
        **selection: Unpack[Selection],
    ) -> Report:
        """Where the samples fell, as by `perfmill report`. With `events="off-cpu"` or "wall-clock", where time went.

        Args:
            sort: Keys, as in "comm,symbol": comm, pid, tid, cpu, dso, symbol, srcline, srcfile, address, vaddr, file,
                host, time, socket, cgroup, data_address, trace, or a tracepoint's field.
            children: Order by total share rather than by self.
            functions: Only the code of these counts.
            binaries: Likewise, by path or file name.
            inline: Inlined functions count by themselves.
            split_unnamed: Tell functions without a symbol apart, as in `app+0x1a2b30`.
            time_quantum_ns: The step of the key time.
        """
        if time_quantum_ns < 1:
            raise InvalidArgumentError("`time_quantum_ns` is at least 1")
        rows = {**row_options(sort, functions, binaries, inline, split_unnamed), "time_quantum_ns": time_quantum_ns}
        return Report(self._ask(_core.costs, selection, **rows, children=bool(children)))

    def call_trees(
        self,
        functions: Names | None = None,
        *,
        mode: Literal["graph", "fractal", "flat", "folded"] = "graph",
        order: Literal["caller", "callee"] = "caller",
        threshold: float = 0.005,
        limit: int | None = 30,
        sort: Names = "symbol",
        children: bool = False,
        binaries: Names | None = None,
        inline: bool = False,
        split_unnamed: bool = False,
        **selection: Unpack[Selection],
    ) -> Report:
        """The first `limit` rows of `report()`, each with the paths to it as its `tree`, as by `perfmill report -g`.

        A node with a share below `threshold`, which is a fraction, is left out.
        """
        if not 0 <= threshold <= 1:
            raise InvalidArgumentError(f"`threshold` is a fraction such as 0.005, not {threshold!r}")
        rows = row_options(sort, functions, binaries, inline, split_unnamed)
        tree = {"mode": mode, "order": order, "threshold": threshold, "limit": limit or 0}
        return Report(self._ask(_core.trees, selection, **rows, **tree, children=bool(children)), limit=limit or 0)

    def calls(self, function: str, *, inline: bool = False, **selection: Unpack[Selection]) -> Report:
        """The callers and callees of a function, as by `perfmill report --function`."""
        return Report(self._ask(_core.calls, selection, **row_options("symbol", inline=inline), function=function))

    def branches(self, sort: Names = "dso,address,symbol,srcline", **selection: Unpack[Selection]) -> Report:
        """The taken branches, as by `perfmill report --branches`."""
        return Report(self._ask(_core.branches, selection, **row_options(sort)))

    def memory(self, sort: Names | None = None, **selection: Unpack[Selection]) -> Report:
        """Loads and stores by level of the memory hierarchy, as by `perfmill report --memory`."""
        return Report(self._ask(_core.memory, selection, **row_options(sort)))

    def cache_lines(self, **selection: Unpack[Selection]) -> Report:
        """The lines that CPUs fight over, as by `perfmill report --memory --sort cacheline`."""
        return Report(self._ask(_core.cache_lines, selection, temp_directory=tempfile.gettempdir()), "lines")

    def annotate(
        self,
        functions: Names | None = None,
        *,
        limit: int | None = 5,
        binaries: Names | None = None,
        intel_syntax: bool = False,
        source_directories: StrPath | Iterable[StrPath] | None = None,
        source_map: Mapping[StrPath, StrPath] | None = None,
        **selection: Unpack[Selection],
    ) -> Report:
        """Source lines and instructions with their shares, as by `perfmill annotate`.

        Args:
            functions: Those to show; None for the hottest.
            limit: Without `functions`, so many of the hottest for each event; None for all.
            binaries: Only functions of these, by path or file name.
            intel_syntax: For x86, instead of AT&T's.
            source_directories: Also searched for source files, by the ends of their paths.
            source_map: From the folders that source files were in, to those that they are in now.
        """
        result = self._ask(
            _core.annotate,
            selection,
            functions=listed_or_all("functions", functions),
            binaries=listed_or_all("binaries", binaries),
            limit=limit or 0 if functions is None else 0,
            intel_syntax=bool(intel_syntax),
            **plain_sources(source_directories, source_map),
        )
        return Report(result, "functions")

    def latency(
        self,
        kinds: Names | None = None,
        *,
        sort: Names | None = None,
        longest: int = 10,
        **selection: Unpack[Selection],
    ) -> Report:
        """What threads waited for, as by `perfmill latency`. `data["longest"]` has the `longest` single spans.

        Args:
            kinds: Of "blocked", "runnable", "syscall", "lock", "block_io", "irq" and "probe"; None for all.
            sort: Of "name", "thread", "comm", "stack", "detail" and "address".
        """
        options = {"kinds": listed_or_all("kinds", kinds), "sort": row_options(sort)["sort"], "longest": longest}
        return Report(self._ask(_core.latency, selection, **options), "rows")

    def doctor(self, *, ignore: Names = (), **selection: Unpack[Selection]) -> Report:
        """Reasons to distrust the recording, but for the kinds in `ignore`, as by `perfmill doctor`."""
        result = _core.doctor(self._handle, self._options(selection, ignore=listed("ignore", ignore) if ignore else []))
        self._warn(result.warnings(), of_damage=False)
        return Report(result, "findings")

    def flamegraph(
        self,
        *,
        baseline: Summing | None = None,
        code: bool = False,
        max_frames: int = 50_000,
        source_directories: StrPath | Iterable[StrPath] | None = None,
        source_map: Mapping[StrPath, StrPath] | None = None,
        **selection: Unpack[Selection],
    ) -> FlameGraph:
        """The page of `perfmill flamegraph`.

        Args:
            baseline: An earlier recording: show what has changed since.
            code: Add the source lines and instructions of the hottest functions. A pipe needs `spool=True` for it.
            max_frames: Keep so many of the widest frames of each graph.
            source_directories: As for `annotate()`.
            source_map: Likewise.
        """
        if max_frames < 1:
            raise InvalidArgumentError("a graph needs at least one frame")
        if not isinstance(baseline, Summing | None):
            raise TypeError(f"`baseline` takes what perfmill.open() gives, not {type(baseline).__name__}")
        sources, selection = plain_sources(source_directories, source_map), reusable(selection)

        def read(source: Summing, *, code: bool) -> _core.Graph:
            # A page gets passed around, so it does not tell of the recording's folder.
            title = Path(source.name).name
            graph = _core.flamegraph(source._handle, source._options(selection, **sources, code=code, name=title))
            source._warn(graph.warnings())
            return graph

        earlier = None if baseline is None else read(baseline, code=False)
        return FlameGraph(
            read(self, code=bool(code)), earlier, self._options({}, max_frames=max_frames, name=self.name)
        )

    def to_folded(
        self,
        path: StrPath,
        *,
        weight: Literal["period", "samples"] = "period",
        replace: bool = False,
        **selection: Unpack[Selection],
    ) -> None:
        """Writes one event's folded stacks, whose lines sum the `weight`."""
        if weight not in ("period", "samples"):
            raise InvalidArgumentError(f"`weight` is 'period' or 'samples', not {weight!r}")
        self._write(_core.folded, path, replace, selection, by_samples=weight == "samples")

    def to_pprof(self, path: StrPath, *, replace: bool = False, **selection: Unpack[Selection]) -> None:
        """Writes a gzipped pprof profile, which `go build -pgo` takes too."""
        self._write(_core.pprof, path, replace, selection)

    def to_firefox(
        self,
        path: StrPath,
        *,
        max_markers: int = 250_000,
        max_bytes: int = 500_000_000,
        replace: bool = False,
        **selection: Unpack[Selection],
    ) -> None:
        """Writes a profile for the Firefox Profiler, gzipped if `path` ends in `.gz`.

        Only the `max_markers` longest spans are marked. A profile of more than `max_bytes` is a LimitError.
        """
        self._write(_core.firefox, path, replace, selection, max_markers=max_markers, max_bytes=max_bytes)

    def to_pgo(
        self,
        directory: StrPath,
        tool: Literal["llvm-profgen", "bolt", "autofdo"],
        *,
        replace: bool = False,
        **selection: Unpack[Selection],
    ) -> None:
        """Writes each binary's branch counts, for the `tool` that makes a compiler's profile of them."""
        if tool not in _PGO_TOOLS:
            raise InvalidArgumentError(f"{tool!r} is not one of {', '.join(_PGO_TOOLS)}")
        self._write(_core.pgo, directory, replace, selection, format=_PGO_TOOLS.index(tool))
