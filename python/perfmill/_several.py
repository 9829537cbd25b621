"""Several recordings: summed as one, or compared."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, TypeAlias

from perfmill import _core, _recording
from perfmill._errors import InvalidArgumentError
from perfmill._findings import warn, warnings_of_library
from perfmill._options import Names, Selection, StrPath, SymbolOptions, listed, reusable
from perfmill._results import Diff
from perfmill._source import open_options
from perfmill._summing import Summing, row_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

Run: TypeAlias = Summing | StrPath


class Recordings(Summing):
    """Several recordings as one, which only `perfmill.open_all()` makes. They are read one at a time.

    It has the methods of a Recording that sum. For a table of many recordings, see `perfmill.dask`.
    """


def open_all(
    paths: Iterable[StrPath],
    *,
    strict: bool = False,
    like: StrPath | None = None,
    tracefs: StrPath | None = None,
    symbols: SymbolOptions | None = None,
    threads: int = 0,
    itrace: str | None = None,
) -> Recordings:
    """Opens the `paths` as one. A duplicate, or a file that cannot be opened, is left out with a warning.

    The pieces of `perf record --switch-output` are joined. `strict`, `like`, `tracefs`, `symbols`, `threads` and
    `itrace` are as for `perfmill.open()`.
    """
    names = [os.fsdecode(path) for path in listed("paths", paths)]
    handle = _core.open_paths(names, open_options(strict, False, like, tracefs, itrace))
    name = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"
    warn(warnings_of_library(name, handle.left_out()))
    return Recordings(handle, name, symbols or SymbolOptions(), threads)


def diff(
    before: Run | Iterable[Run],
    after: Run | Iterable[Run],
    *,
    sort: Names = "symbol",
    threshold: float = 0.05,
    functions: Names | None = None,
    binaries: Names | None = None,
    inline: bool = False,
    **selection: Unpack[Selection],
) -> Diff:
    """What got slower or faster, as by `perfmill diff --check`.

    Args:
        before: A recording or its path; or a list of runs of the same work, whose spread then counts as noise too.
        after: Likewise.
        sort: As for `Recording.report()`, as are `functions`, `binaries` and `inline`.
        threshold: The fraction of its own cost that a row may gain without being a regression.
        selection: Of the samples of each.
    """
    if not threshold >= 0:
        raise InvalidArgumentError(f"`threshold` is a fraction such as 0.05, not {threshold!r}")
    rows = {**row_options(sort, functions, binaries, inline), "threshold": threshold}
    selection = reusable(selection)
    options: dict[str, object] = {}

    def read(run: Run) -> _core.Side:
        with nullcontext(run) if isinstance(run, Summing) else _recording.open(run) as source:
            options.update(source._options(selection, **rows))
            side = _core.side(source._handle, options)
            source._warn(side.warnings())
            if side.is_empty():  # Work that never ran would pass for a great gain.
                raise InvalidArgumentError(f"{source.name} has no samples to compare")
            return side

    sides = [[read(run) for run in listed(name, runs)] for name, runs in [("before", before), ("after", after)]]
    result = _core.diff(sides[0], sides[1], options)
    warn(warnings_of_library("diff", result.warnings()))
    return Diff(result)
