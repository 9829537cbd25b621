"""Hands a table's schema and batches to pyarrow."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from perfmill import _core
from perfmill._errors import RecordingWarning
from perfmill._extras import importing_extra
from perfmill._findings import TableSummary, summary_of, warnings_of_pass

if TYPE_CHECKING:
    import pyarrow as pa


def metadata_of(handle: _core.Handle) -> dict[str, Any]:
    return dict(json.loads(handle.info()))


class Schema:
    """Hands a schema's capsule to pyarrow."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_schema__(self) -> object:
        return self._capsule


class Pass:
    """One reading by pyarrow. It raises the very exception that ended it, and leaves warnings to its caller."""

    def __init__(self, handle: _core.Handle, options: Mapping[str, object]) -> None:
        with importing_extra("arrow"):
            import pyarrow as pa

        self.handle = handle
        self.is_of_samples = options["table"] in ("samples", "tracepoint")
        self._stream = _core.stream(handle, options, None)
        self._reader = pa.RecordBatchReader.from_stream(self)
        self.schema = self._reader.schema

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._stream.capsule()

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        try:
            yield from self._reader
        except Exception as error:
            failure = error
        else:
            return
        self._stream.raise_failure()
        raise failure

    def read_all(self) -> pa.Table:
        import pyarrow as pa

        return pa.Table.from_batches(list(self), self.schema)

    @property
    def summary(self) -> TableSummary:
        return summary_of(self._ending)

    def warnings(self, name: str) -> Iterator[RecordingWarning]:
        return warnings_of_pass(name, self._ending)

    @property
    def _ending(self) -> _core._Summary:
        raw = self._stream.summary()
        assert raw is not None, "the pass has not ended"
        return raw
