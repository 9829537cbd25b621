"""What a pass found besides its rows."""

from __future__ import annotations

import json
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from perfmill._errors import DamageWarning, LossWarning, RecordingWarning

if TYPE_CHECKING:
    from perfmill._core import _Summary


class Damage(NamedTuple):
    """A part of the input that could not be read, and was read past."""

    kind: str
    file: int  # An index into the metadata's `files`.
    offset: int
    skipped: int  # Bytes.
    message: str


class BinaryProblem(NamedTuple):
    """A binary that could not name its addresses, or may be the wrong one."""

    name: str
    status: str
    reason: str
    samples: int


@dataclass(frozen=True)
class Summary:
    """Of one whole pass over a table."""

    rows: int
    late_records: int  # They came too late to be put in order.
    statistics: dict[str, Any]  # As by `perfmill stats --json`.
    damage: list[Damage]
    binary_problems: list[BinaryProblem]


def summary_of(raw: _Summary) -> Summary:
    rows, late_records, statistics, damage, problems = raw
    return Summary(
        rows,
        late_records,
        json.loads(statistics),
        [Damage(*part) for part in damage],
        [BinaryProblem(*problem) for problem in problems],
    )


def warnings_of_reading(name: str, damage: Sequence[Damage], late_records: int = 0) -> Iterator[RecordingWarning]:
    if damage:
        more = f"; and damage in {len(damage) - 1} more places" if len(damage) > 1 else ""
        yield DamageWarning(f"{name}: at offset {damage[0].offset}, {damage[0].message}{more}")
    if late_records:
        yield RecordingWarning(f"{name}: {late_records} records came too late to be put in order")


def warnings_of_pass(name: str, summary: Summary) -> Iterator[RecordingWarning]:
    yield from warnings_of_reading(name, summary.damage, summary.late_records)
    if lost := summary.statistics["lost"]["total"]:
        yield LossWarning(f"{name}: {lost} records were lost while it was recorded")
    if unattributed := summary.statistics["unattributed_samples"]:
        yield RecordingWarning(f"{name}: the event of {unattributed} samples cannot be told, so they have no row")


def warn(findings: Iterable[RecordingWarning]) -> None:
    """Blames the nearest caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for finding in findings:
        warnings.warn(finding, stacklevel=level)
