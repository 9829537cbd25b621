"""What a pass found besides its rows."""

from __future__ import annotations

import json
import logging
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from perfmill._advice import in_warning
from perfmill._errors import DamageWarning, LossWarning, RecordingWarning, SymbolWarning

if TYPE_CHECKING:
    from perfmill._core import _Damage, _Summary, _Symbols, _Warning

_BLAMELESS = (__package__, "duckdb", "pandas", "polars", "pyarrow")


@dataclass(frozen=True, kw_only=True)
class Damage:
    """A part of the input that could not be read, and was read past.

    Attributes:
        kind: "unfinished", "truncated", "zeroed", "text", "garbage", "compression", "feature" or "missing_file".
        file: Which file of a directory it is in, as an index into `metadata["files"]`; else 0.
        offset: Where it starts in that file.
        skipped: Bytes that are there but were of no use.
        message: What happened and the likely cause, as a sentence.
    """

    kind: str
    file: int
    offset: int
    skipped: int
    message: str


@dataclass(frozen=True, kw_only=True)
class BinaryProblem:
    """A binary that samples fell in, and that could not name them or may be the wrong one.

    Attributes:
        name: As in the `binary` column.
        kind: "file", "vdso", "jit", "kernel", "module" or "kernel_code".
        status: "missing", "mismatched", "stripped" or "suspect". Only a suspect one gave names.
        reason: Why, as a clause.
        samples: Those with an address in it.
    """

    name: str
    kind: str
    status: str
    reason: str
    samples: int


@dataclass(frozen=True, kw_only=True)
class SymbolSummary:
    """How well samples could be named. All is 0 or empty if no column needed symbols.

    Attributes:
        samples: Those whose function or stack was asked for.
        problems: The most sampled binary first.
        stack_ends: How many stacks ended in each way, by the values of the `stack_end` column.
    """

    samples: int
    problems: list[BinaryProblem]
    stack_ends: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class TableSummary:
    """What one whole pass over a table met. It is a copy, and outlives the recording.

    Attributes:
        rows: How many were delivered.
        late_records: Those that came too late to be put in order, in a pipe or compressed data. They were delivered.
        statistics: The object of `perfmill stats --json`.
        symbols: How well the rows could be named.
        damage: All that was read past.
        unmeasured: In the table of spans, how many have no row, by kind and reason, such as `("syscall", "no_end")`.
    """

    rows: int
    late_records: int
    statistics: dict[str, Any]
    symbols: SymbolSummary
    damage: list[Damage]
    unmeasured: dict[tuple[str, str], int] = field(default_factory=dict)


def damage_of(raw: Iterable[_Damage]) -> list[Damage]:
    return [
        Damage(kind=kind, file=file, offset=offset, skipped=skipped, message=message)
        for kind, file, offset, skipped, message in raw
    ]


def _symbol_summary_of(raw: _Symbols) -> SymbolSummary:
    named_samples, raw_problems, stack_ends = raw
    problems = [
        BinaryProblem(name=name, kind=kind, status=status, reason=reason, samples=samples)
        for name, kind, status, reason, samples in raw_problems
    ]
    return SymbolSummary(samples=named_samples, problems=problems, stack_ends=stack_ends)


def summary_of(raw: _Summary) -> TableSummary:
    rows, late_records, statistics, damage, symbols, unmeasured, _ = raw
    return TableSummary(
        rows=rows,
        late_records=late_records,
        statistics=json.loads(statistics),
        symbols=_symbol_summary_of(symbols),
        damage=damage_of(damage),
        unmeasured={(kind, reason): count for kind, reason, count in unmeasured},
    )


def warnings_of_reading(name: str, damage: Sequence[Damage], late_records: int = 0) -> Iterator[RecordingWarning]:
    if damage:
        more = f"; and damage in {len(damage) - 1} more places" if len(damage) > 1 else ""
        yield DamageWarning(f"{name}: at offset {damage[0].offset}, {damage[0].message}{more}")
    if late_records:
        yield RecordingWarning(f"{name}: {late_records} records came too late to be put in order")


def warnings_of_library(name: str, raw: Iterable[_Warning]) -> Iterator[RecordingWarning]:
    """What the command would give as a mere note is logged."""
    for kind, for_command in raw:
        text = in_warning(for_command)
        if kind == "note":
            logging.getLogger("perfmill").info("%s: %s", name, text)
        elif kind == "names":
            yield SymbolWarning(f"{name}: names are missing or doubtful; {text}")
        else:
            yield {"stacks": SymbolWarning, "loss": LossWarning}.get(kind, RecordingWarning)(f"{name}: {text}")


def warnings_of_pass(name: str, raw: _Summary) -> Iterator[RecordingWarning]:
    _, _, _, damage, _, _, others = raw
    yield from warnings_of_reading(name, damage_of(damage))
    yield from warnings_of_library(name, others)


def warn(findings: Iterable[RecordingWarning]) -> None:
    """Blames the nearest caller outside this package and the readers of its tables."""
    level, frame = 1, sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__package__")).partition(".")[0] in _BLAMELESS:
        level, frame = level + 1, frame.f_back
    for finding in findings:
        warnings.warn(finding, stacklevel=level)
