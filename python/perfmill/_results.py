"""Results that are held in memory, and show themselves in a terminal or a notebook."""

from __future__ import annotations

import csv
import html
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from perfmill import _core
from perfmill._advice import in_report
from perfmill._extras import importing_extra
from perfmill._json import parse

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_SCREENFUL = 30
# Of rows that CSV does not have, by their key in JSON.
_COLUMNS = {
    "findings": "kind,subject,count,total,unit,message,details,remedy",
    "functions": "function,dso,event,samples,period,share,remarks",
    "lines": "cacheline,pid,recording,false_sharing,loads,stores,contended,mean_latency,cpus,tids",
}


class Report:
    """What `report`, `annotate`, `latency` or `doctor` found. It is a copy, and outlives the recording.

    Printed, it is the command's text, with the first 30 rows of each table.
    """

    def __init__(self, result: _core.Result, rows_key: str = "events", limit: int = 0) -> None:
        self._result, self._rows_key, self._limit = result, rows_key, limit

    @cached_property
    def data(self) -> dict[str, Any]:
        """The object that the command writes with `--json`."""
        return parse(self._result.text("json", self._limit))

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows, functions or findings of `data`. Where each event has a table, they are joined and name it."""
        if self._rows_key != "events":
            return list(self.data[self._rows_key])
        return [{"event": event["name"], **row} for event in self.data["events"] for row in event["rows"]]

    def to_text(self, limit: int | None = _SCREENFUL) -> str:
        """As the command prints it, with at most `limit` rows in a table; None for all."""
        rows = self._fewer(limit)
        return in_report(self._result.text("text", rows), "limit=None" if rows == self._limit else "to_text(None)")

    def to_csv(self) -> str:
        """As with `--csv`, where the command has that flag."""
        return self._result.text("csv", self._limit)

    def to_arrow(self) -> pa.Table:
        """The `rows`, without what is nested in them, such as trees and instructions."""
        with importing_extra("arrow"):
            from perfmill._rows import empty_table, table_of

        if rows := self.rows:
            return table_of(rows)
        heading = _COLUMNS.get(self._rows_key) or self.to_csv()
        return empty_table(next(csv.reader(heading.splitlines())))

    def to_pandas(self) -> pd.DataFrame:
        """The same as `to_arrow()`, in Arrow-backed columns."""
        with importing_extra("pandas"):
            from perfmill._frames import frame_of

        return frame_of(self.to_arrow())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return self.to_text()

    def _fewer(self, limit: int | None) -> int:
        return min(filter(None, [limit, self._limit]), default=0)


class Diff(Report):
    """What got slower or faster. Only `perfmill.diff()` makes one."""

    @property
    def has_regression(self) -> bool:
        """The whole or a row got slower, beyond noise and the threshold: the verdict of `diff --check`."""
        return bool(self.data["regression"])

    def to_markdown(self, limit: int | None = _SCREENFUL) -> str:
        """For a pull request, with at most `limit` rows in a table; None for all."""
        return self._result.text("markdown", self._fewer(limit))


class FlameGraph:
    """A flame graph, which shows inline in a notebook. It is a copy, and outlives the recording."""

    def __init__(self, graph: _core.Graph, baseline: _core.Graph | None, options: Mapping[str, object]) -> None:
        self._graph, self._baseline, self._options = graph, baseline, options
        self._page = self._draw(svg=False)  # So that a baseline that does not fit is an error here.

    def to_html(self) -> str:
        """The whole page, which needs no network. Save it as UTF-8."""
        return self._page

    def to_svg(self) -> str:
        """A picture of the event on which the page opens."""
        return self._draw(svg=True)

    def __repr__(self) -> str:
        return f"<perfmill.FlameGraph of {self._options['name']!r}>"

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and keys apart from the notebook's.
        style = "width: 100%; height: 720px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self._page)}"></iframe>'

    def _draw(self, *, svg: bool) -> str:
        return self._graph.draw(self._baseline, {**self._options, "svg": svg})
