"""Reads Linux perf.data recordings, as records and as Arrow tables. Start with `perfmill.open()`.

`perfmill.dask` and `perfmill.dataset` read many recordings at once. Only what is in `__all__`, here and there, is
public. `__version__` is that of the library and the command too.
"""

from perfmill import _core
from perfmill._errors import (
    DamagedError,
    DamageWarning,
    Error,
    InvalidArgumentError,
    LimitError,
    LossWarning,
    NotARecordingError,
    ReadError,
    RecordingWarning,
    SymbolWarning,
    UnsupportedError,
)
from perfmill._findings import BinaryProblem, Damage, SymbolSummary, TableSummary
from perfmill._options import Selection, SymbolOptions
from perfmill._recording import Recording, open
from perfmill._table import Table

__version__: str = _core.VERSION

__all__ = [
    "BinaryProblem",
    "Damage",
    "DamageWarning",
    "DamagedError",
    "Error",
    "InvalidArgumentError",
    "LimitError",
    "LossWarning",
    "NotARecordingError",
    "ReadError",
    "Recording",
    "RecordingWarning",
    "Selection",
    "SymbolOptions",
    "SymbolSummary",
    "SymbolWarning",
    "Table",
    "TableSummary",
    "UnsupportedError",
    "open",
]
