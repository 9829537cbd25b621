"""From a report's rows in JSON to Arrow."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

_NESTED = frozenset({"tree", "errors", "histogram", "files", "lines", "instructions", "offsets"})
# JSON writes a share of 1 as an integer, and gives no type for nulls and empty lists. The first match counts.
_TYPES = {
    r"(.*_)?share|(self|total)_(change|noise)|mean_latency": pa.float64(),
    r".*_exceeds_noise|idle|false_sharing": pa.bool_(),
    r"stack|details|remarks": pa.list_(pa.string()),
    r"tids": pa.list_(pa.int64()),
    r"(.*_)?(pid|tid|cpu|line|samples|period|total|count|ns)|latency_.*": pa.int64(),
    r"time|socket|(mis)?predicted|cycles|loads|stores|contended": pa.int64(),
    r".*": pa.string(),
}


def table_of(rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row.get(name) for row in rows] for name in names}
    return pa.table({name: _column(name, values) for name, values in columns.items() if not _is_nested(name, values)})


def empty_table(names: Iterable[str]) -> pa.Table:
    return pa.schema({name: _type_of(name) for name in names if name not in _NESTED}).empty_table()


def _is_nested(name: str, values: Sequence[object]) -> bool:
    """A tracepoint's field may have the same name."""
    return name in _NESTED and any(isinstance(value, list | dict) for value in values)


def _type_of(name: str) -> pa.DataType:
    return next(kind for pattern, kind in _TYPES.items() if re.fullmatch(pattern, name))


def _column(name: str, values: list[Any]) -> pa.Array:
    usual = _type_of(name)
    if usual == pa.float64() and not any(isinstance(value, str) for value in values):
        return pa.array([None if value is None else float(value) for value in values], usual)
    try:
        try:
            column = pa.array(values)
        except OverflowError:
            column = pa.array(values, pa.uint64())
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):  # A field has a type of its own in each tracepoint.
        return pa.array([None if value is None else str(value) for value in values])
    return pa.array(values, usual) if column.type in (pa.null(), pa.list_(pa.null())) else column
