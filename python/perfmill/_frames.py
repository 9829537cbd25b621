"""From Arrow to pandas."""

import pandas as pd
import pyarrow as pa


def _decoded(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return kind.value_type
    if pa.types.is_list(kind):
        return pa.list_(_decoded(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_decoded(field.type)) for field in kind])
    return kind


def _dtype(kind: pa.DataType) -> pd.api.extensions.ExtensionDtype:
    return pd.StringDtype("pyarrow") if pa.types.is_string(kind) else pd.ArrowDtype(kind)


def frame_of(table: pa.Table) -> pd.DataFrame:
    """Names become plain strings: each batch has its own dictionary, and categories that differ do not combine."""
    schema = pa.schema([field.with_type(_decoded(field.type)) for field in table.schema])
    return table.cast(schema).to_pandas(types_mapper=_dtype)
