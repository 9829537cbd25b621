"""Makes the fuzzers' seeds from whole recordings: seeds.py RECORDINGS OUTPUT.

A seed keeps a few records of each kind, as small inputs run faster and their mutations hit more. OUTPUT gets a folder
for each target that wants seeds of its own, and `default` for the others.
"""

import gzip
import lzma
import re
import struct
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HEADER_ATTR, HEADER_TRACING_DATA, HEADER_FEATURE = 64, 66, 80
TRACING_DATA_FEATURE = 1
PIPE_HEADER_SIZE, FILE_HEADER_SIZE = 16, 104
MOST_OF_A_KIND = 4
LARGEST_FEATURE = 1500
ZSTD_MAGIC = bytes.fromhex("28b52ffd")
LONGEST_NAME_SEED = 4096


@dataclass
class Recording:
    data: bytes

    @property
    def order(self) -> str:
        return "<" if self.data.startswith(b"PERFILE2") else ">"

    def unpack(self, layout: str, offset: int) -> tuple[int, ...]:
        return struct.unpack_from(self.order + layout, self.data, offset)

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(self.order + layout, *values)

    def record(self, kind: int, body: bytes) -> bytes:
        return self.pack("IHH", kind, 0, 8 + len(padded(body))) + padded(body)

    def few_records(self, start: int, end: int) -> bytes:
        seen: Counter[int] = Counter()
        kept = b""
        while start + 8 <= end:
            kind, _, size = self.unpack("IHH", start)
            if size < 8:
                break
            if kind == HEADER_TRACING_DATA:
                size += self.unpack("I", start + 8)[0]
            seen[kind] += 1
            is_bulky = kind == HEADER_FEATURE and size > LARGEST_FEATURE
            if (seen[kind] <= MOST_OF_A_KIND or kind in (HEADER_ATTR, HEADER_FEATURE)) and not is_bulky:
                kept += self.data[start : start + size]
            start += size
        return kept

    def small_features(self, table: int) -> dict[int, bytes]:
        words = self.unpack("4Q", 72)
        features = {}
        for index, bit in enumerate(bit for bit in range(256) if words[bit // 64] >> bit % 64 & 1):
            offset, size = self.unpack("2Q", table + 16 * index)
            if size <= LARGEST_FEATURE or bit == TRACING_DATA_FEATURE:
                features[bit] = self.data[offset : offset + size]
        return features

    def as_file(self, start: int, records: bytes, features: dict[int, bytes]) -> bytes:
        bitmap = self.pack("4Q", *(sum(1 << bit % 64 for bit in features if bit // 64 == word) for word in range(4)))
        seed = self.data[:48] + self.pack("Q", len(records)) + self.data[56:72] + bitmap
        seed += self.data[FILE_HEADER_SIZE:start] + records
        offset = len(seed) + 16 * len(features)
        for body in features.values():
            seed += self.pack("2Q", offset, len(body))
            offset += len(body)
        return seed + b"".join(features.values())

    def as_pipe(self, records: bytes, features: dict[int, bytes]) -> bytes:
        seed = self.data[:8] + self.pack("Q", PIPE_HEADER_SIZE)
        stride, table, table_size = self.unpack("3Q", 16)
        for entry in range(table, table + table_size, stride):
            ids, ids_size = self.unpack("2Q", entry + stride - 16)
            seed += self.record(HEADER_ATTR, self.data[entry : entry + stride - 16] + self.data[ids : ids + ids_size])
        for bit, body in features.items():
            if bit == TRACING_DATA_FEATURE:
                seed += self.record(HEADER_TRACING_DATA, self.pack("I", len(padded(body)))) + padded(body)
            else:
                seed += self.record(HEADER_FEATURE, self.pack("Q", bit) + body)
        return seed + records

    def seeds(self) -> Iterator[tuple[str, bytes]]:
        """Pairs of a folder and a seed."""
        for text in re.findall(rb"name: \w+\nID: .*?\nprint fmt: [^\n]*\n", self.data, re.DOTALL):
            for folder in ("tracepoint", "printfmt"):
                yield folder, text + b"\0" + bytes([8, 0, 4, 0]) * 32
        if self.unpack("Q", 8)[0] == PIPE_HEADER_SIZE:
            pipe = self.data[:PIPE_HEADER_SIZE] + self.few_records(PIPE_HEADER_SIZE, len(self.data))
            yield from (("default", pipe), ("pipe", pipe), ("pipe", gzip.compress(pipe, mtime=0)))
            yield "pipe", lzma.compress(pipe, preset=0)
            return
        start, size = self.unpack("2Q", 40)
        is_whole = size != 0 and start + size < len(self.data)
        records = self.few_records(start, start + size if is_whole else len(self.data))
        features = self.small_features(start + size) if is_whole else {}
        yield "default", self.as_file(start, records, features)
        yield "pipe", self.as_pipe(records, features)


def padded(body: bytes) -> bytes:
    return body + bytes(-len(body) % 8)


def write_name_seeds(symbols: Path, output: Path) -> None:
    """The ends of the lists, as a kallsyms has its modules there, and the starts of the jitdumps."""
    output.mkdir(parents=True, exist_ok=True)
    for path in [*symbols.glob("kernel/*.kallsyms"), *symbols.rglob("perf-*.map")]:
        (output / path.name).write_bytes(path.read_bytes()[-LONGEST_NAME_SEED:])
    for path in symbols.rglob("jit-*.dump"):
        (output / path.name).write_bytes(path.read_bytes()[:LONGEST_NAME_SEED])


def write_packed_seeds(recording: Path, output: Path) -> None:
    """The last section of the frozen file without its envelope, and each of the compressed tables in it."""
    output.mkdir(parents=True, exist_ok=True)
    packed = Recording(recording.read_bytes())
    sections = int.from_bytes(packed.data[72:104], "little").bit_count()
    start, size = packed.unpack("2Q", sum(packed.unpack("2Q", 40)) + 16 * (sections - 1))
    contents = packed.data[start + 8 : start + size]
    (output / "contents").write_bytes(contents)
    for number, table in enumerate(contents.split(ZSTD_MAGIC)[1:]):
        # A table's stream has no end, so zstd fails once it has written all.
        unpacked = subprocess.run(["zstd", "-dc"], input=ZSTD_MAGIC + table, capture_output=True, check=False).stdout
        (output / f"table-{number}").write_bytes(unpacked)


def main(recordings: Path, output: Path) -> None:
    write_name_seeds(recordings / ".." / "symbols_data", output / "names")
    write_packed_seeds(recordings / ".." / "compat/stored/packed-1.data", output / "packed")
    for path in sorted((recordings / ".." / "spe_data").glob("*.data")):
        for folder in ("spe", "file"):
            (output / folder).mkdir(parents=True, exist_ok=True)
            (output / folder / f"spe-{path.stem}").write_bytes(path.read_bytes())
    for path in sorted(path for path in recordings.glob("*.data") if path.is_file()):
        for number, (folder, seed) in enumerate(Recording(path.read_bytes()).seeds()):
            (output / folder).mkdir(parents=True, exist_ok=True)
            (output / folder / f"{path.stem}-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
