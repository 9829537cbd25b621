"""Reads Linux perf.data recordings, as records and as Arrow tables."""

from perfmill._errors import (
    ArgumentError,
    DamagedError,
    DamageWarning,
    Error,
    LossWarning,
    NotARecordingError,
    ReadError,
    RecordingWarning,
    UnsupportedError,
)
from perfmill._findings import BinaryProblem, Damage, Summary
from perfmill._options import Selection, Symbols
from perfmill._recording import Recording, open
from perfmill._table import Table

__all__ = [
    "ArgumentError",
    "BinaryProblem",
    "Damage",
    "DamageWarning",
    "DamagedError",
    "Error",
    "LossWarning",
    "NotARecordingError",
    "ReadError",
    "Recording",
    "RecordingWarning",
    "Selection",
    "Summary",
    "Symbols",
    "Table",
    "UnsupportedError",
    "open",
]
