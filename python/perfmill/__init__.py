"""Reads Linux perf.data recordings, as reports, flame graphs, Arrow tables and files for other tools.

Start with `perfmill.open()`. `perfmill.dask` and `perfmill.dataset` read many recordings at once. Only what is in
`__all__`, here and there, is public. `__version__` is that of the library and the command too.
"""

from perfmill import _core
from perfmill._errors import (
    DamagedError,
    DamageWarning,
    Error,
    ExistsError,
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
from perfmill._results import Diff, FlameGraph, Report
from perfmill._several import Recordings, diff, open_all
from perfmill._table import Table

__version__: str = _core.VERSION

__all__ = [
    "BinaryProblem",
    "Damage",
    "DamageWarning",
    "DamagedError",
    "Diff",
    "Error",
    "ExistsError",
    "FlameGraph",
    "InvalidArgumentError",
    "LimitError",
    "LossWarning",
    "NotARecordingError",
    "ReadError",
    "Recording",
    "RecordingWarning",
    "Recordings",
    "Report",
    "Selection",
    "SymbolOptions",
    "SymbolSummary",
    "SymbolWarning",
    "Table",
    "TableSummary",
    "UnsupportedError",
    "diff",
    "open",
    "open_all",
]
