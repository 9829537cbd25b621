"""What is open, and the one way in which the extension is asked about it."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from perfmill import _core
from perfmill._errors import InvalidArgumentError
from perfmill._findings import damage_of, warn, warnings_of_library, warnings_of_reading
from perfmill._options import Selection, StrPath, SymbolOptions, plain_selection, plain_symbols

if TYPE_CHECKING:
    from typing_extensions import Self


def open_options(
    strict: bool, spool: bool, like: StrPath | None, tracefs: StrPath | None, itrace: str | None
) -> dict[str, object]:
    return {
        "temp_directory": tempfile.gettempdir(),
        "strict": bool(strict),
        "spool": bool(spool),
        "like": like or "",
        "tracefs": tracefs or "",
        "itrace": itrace or "",
    }


class Source:
    def __init__(self, handle: _core.Handle, name: str, symbols: SymbolOptions, threads: int) -> None:
        self._name = name
        self._open_handle: _core.Handle | None = handle
        self._pass_options = {"symbols": plain_symbols(symbols), "threads": threads}
        self._statistics: str | None = None

    @property
    def name(self) -> str:
        """What warnings call it: the path as it was given, or the file object's `name`, or "the file object"."""
        return self._name

    @property
    def statistics(self) -> dict[str, Any]:
        """As by `perfmill stats --json`. The first use makes a pass, which uses up a pipe that is not spooled."""
        if self._statistics is None:
            self._statistics = self._handle.statistics()
            self._warn([])
        return dict(json.loads(self._statistics))

    @property
    def loss(self) -> dict[str, Any]:
        """The `lost` of the statistics: its `total`, whether that is `exact`, and the gaps of each CPU."""
        return dict(self.statistics["lost"])

    def close(self) -> None:
        """The input is let go once its tables and iterators are gone too. A file object is never closed."""
        self._open_handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<perfmill.{type(self).__name__} {self.name!r}>"

    @property
    def _handle(self) -> _core.Handle:
        if self._open_handle is None:
            raise InvalidArgumentError("the recording is closed")
        return self._open_handle

    def _options(self, selection: Selection, **options: object) -> dict[str, object]:
        return {**self._pass_options, "selection": plain_selection(selection), **options}

    def _ask(self, question: _core._Report, selection: Selection, **options: object) -> _core.Result:
        result = question(self._handle, self._options(selection, **options))
        self._warn(result.warnings())
        return result

    def _write(
        self, write: _core._Write, path: StrPath, replace: bool, selection: Selection, **options: object
    ) -> None:
        output = {"path": path, "replace": bool(replace), "temp_directory": tempfile.gettempdir()}
        self._warn(write(self._handle, self._options(selection, **output, **options)))

    def _warn(self, of_result: Iterable[_core._Warning], *, of_damage: bool = True) -> None:
        runs = self._handle.runs()
        for run, damage, of_trace in runs:
            name = run if len(runs) > 1 else self.name
            warn(warnings_of_reading(name, damage_of(damage if of_damage else [])))
            warn(warnings_of_library(name, of_trace))
        warn(warnings_of_library(self.name, of_result))
