"""Writes recordings with an Arm SPE trace, for the benchmark and the tests, as no machine of ours has the hardware."""

import random
import struct
from collections.abc import Iterable, Sequence
from pathlib import Path

NEOVERSE_V1 = 0x411FD401
PMU_TYPE = 8
CODE = 0xAAAA_0000_0000
KERNEL = 0xFFFF_8000_8000_0000
PID = 1000
START = 25_000_000  # A reading of the counter, which runs at 25 MHz.

PC, TARGET, DATA, PHYSICAL, PREVIOUS_TARGET = range(5)
OTHER, LOAD_STORE, BRANCH = range(3)
END = b"\x01"


def packet(header: int, size: int, payload: int) -> bytes:
    return bytes([header | (size.bit_length() - 1) << 4]) + payload.to_bytes(size, "little")


def address(index: int, value: int) -> bytes:
    if index in (PC, TARGET, PREVIOUS_TARGET):
        value = value & (1 << 56) - 1 | 1 << 63 | (value >> 63) << 61
    return packet(0x80 | index, 8, value)


def counter(index: int, cycles: int) -> bytes:
    return packet(0x88 | index, 2, cycles)


def context(tid: int, level: int = 0) -> bytes:
    return packet(0x44 | level, 4, tid)


def operation(kind: int, subclass: int) -> bytes:
    return packet(0x48 | kind, 1, subclass)


def events(bits: int, size: int = 4) -> bytes:
    return packet(0x42, size, bits)


def source(value: int, size: int = 1) -> bytes:
    return packet(0x43, size, value)


def timestamp(ticks: int) -> bytes:
    return packet(0x41, 8, ticks)


def record(kind: int, body: bytes, misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def padded(data: bytes, unit: int = 8) -> bytes:
    return data + bytes(-len(data) % unit)


def text(value: str) -> bytes:
    data = padded(value.encode() + b"\0", 64)
    return struct.pack("<I", len(data)) + data


class Recording:
    """One process with a thread for each CPU. `cores` has their MIDRs. Not `is_timed` is `--per-thread`."""

    def __init__(self, cores: Sequence[int], is_timed: bool = True) -> None:
        self.cores = cores
        self.is_timed = is_timed
        self.offsets = [0] * len(cores)

    def side_band(
        self, kind: int, body: bytes, misc: int = 0, *, tid: int = PID, cpu: int = 0, ticks: int = 0
    ) -> bytes:
        place = struct.pack("<QQ", 40 * ticks, cpu) if self.is_timed else b""
        return record(kind, body + struct.pack("<II", PID, tid) + place + struct.pack("<Q", 1 + cpu), misc)

    def start(self, version: int = 2, event_filter: int = 0, kind: int = 4) -> bytes:
        words = [PMU_TYPE, 1]
        if version == 2:
            words = [2, 4, PMU_TYPE, len(self.cores)]
            for cpu, midr in enumerate(self.cores):
                words += [0x1010101010101010, cpu, 4, midr, PMU_TYPE, 1024, event_filter]
        data = record(79, struct.pack("<5Q2B6x", 20, 40 << 20, 0, 0, (1 << 56) - 1, 1, 1))
        data += record(70, struct.pack(f"<II{len(words)}Q", kind, 0, *words))
        for tid in range(PID, PID + len(self.cores)):
            data += self.side_band(3, struct.pack("<II", PID, tid) + padded(f"work-{tid - PID}\0".encode()))
        return data + self.mapping(CODE, "/opt/spe/program")

    def mapping(self, start: int, path: str, ticks: int = 0) -> bytes:
        body = struct.pack("<IIQQQ", PID, PID, start, 1 << 20, 0) + padded(path.encode() + b"\0")
        return self.side_band(1, body, 2, ticks=ticks)

    def switch(self, cpu: int, before: int, after: int, ticks: int) -> bytes:
        leaves = self.side_band(15, struct.pack("<II", PID, after), 1 << 13, tid=before, cpu=cpu, ticks=ticks)
        return leaves + self.side_band(15, struct.pack("<II", PID, before), tid=after, cpu=cpu, ticks=ticks)

    def trace(self, cpu: int, data: bytes, ticks: int, flags: int = 0) -> bytes:
        """The kernel's AUX record, and perf's copy of what that tells of."""
        data = padded(data)
        offset = self.offsets[cpu]
        self.offsets[cpu] += len(data)
        owner = (-1, cpu) if self.is_timed else (PID + cpu, -1)
        told = self.side_band(11, struct.pack("<QQQ", offset, len(data), flags), cpu=cpu, ticks=ticks)
        return told + record(71, struct.pack("<QQQIiiI", len(data), offset, ticks, cpu, *owner, 0)) + data

    def attr(self) -> bytes:
        sample_type = 0x98003 | (0x84 if self.is_timed else 0)  # IP, TID, DATA_SRC, IDENTIFIER, PHYS_ADDR; TIME, CPU
        return struct.pack("<IIQQQQQ", PMU_TYPE, 128, self.is_timed, 1024, sample_type, 4, 1 << 18).ljust(128, b"\0")

    def ids(self) -> bytes:
        return struct.pack(f"<{len(self.cores)}Q", *range(1, len(self.cores) + 1))

    def write_pipe(self, path: Path, records: Iterable[bytes]) -> None:
        declarations = record(64, self.attr() + self.ids()) + record(78, struct.pack("<QQ16s", 2, 1, b"arm_spe_0//"))
        path.write_bytes(struct.pack("<8sQ", b"PERFILE2", 16) + declarations + b"".join(records))

    def write(self, path: Path, records: Iterable[bytes]) -> None:
        attr, ids = self.attr(), self.ids()
        data_at = 104 + len(ids) + 144
        with path.open("wb") as out:
            out.write(bytes(104) + ids + attr + struct.pack("<QQ", 104, len(ids)))
            index = []
            for data in records:
                at = 0
                while at < len(data):
                    kind, size = struct.unpack_from("<I2xH", data, at)
                    if kind == 71:
                        index += [out.tell() + at, size]
                        size += struct.unpack_from("<Q", data, at + 8)[0]
                    at += size
                out.write(data)
            end = out.tell()
            features = {
                6: text("aarch64"),
                7: struct.pack("<II", len(self.cores), len(self.cores)),
                9: text(f"0x{self.cores[0]:016x}"),
                12: struct.pack("<II", 1, 128) + attr + struct.pack("<I", len(self.cores)) + text("arm_spe_0//") + ids,
                18: struct.pack(f"<{1 + len(index)}Q", len(index) // 2, *index),
            }
            at = end + 16 * len(features)
            for body in features.values():
                out.write(struct.pack("<QQ", at, len(body)))
                at += len(body)
            out.write(b"".join(features.values()))
            out.seek(0)
            sections = (104, 144, data_at - 144, 144, data_at, end - data_at, 0, 0)
            out.write(struct.pack("<8s9Q", b"PERFILE2", *sections, sum(1 << bit for bit in features)))


def write_accesses(path: Path, size: int) -> None:
    """About `size` bytes of what `perf mem record` gives: loads and stores on 8 CPUs, in records of 64 bytes."""
    cpus, count = 8, 8192
    choose = random.Random(1)
    recording = Recording([NEOVERSE_V1] * cpus)

    def access(cpu: int) -> bytes:
        bits, level = choose.choices([(0x16, 0), (0x1E, 8), (0x11E, 11), (0x33E, 14)], [80, 12, 5, 3])[0]
        data = address(PC, CODE + 4 * int(choose.expovariate(1 / 500))) + context(PID + cpu)
        data += operation(LOAD_STORE, choose.random() < 0.3) + events(bits, 2) + counter(1, 3)
        data += counter(0, 4 + level * choose.randrange(20)) + address(
            DATA, 0xFFFF_0000_0000 + 8 * choose.getrandbits(14)
        )
        return (data + counter(2, 1) + source(level)).ljust(55, b"\0") + timestamp(0)

    def pieces() -> Iterable[bytes]:
        yield recording.start()
        buffers = [bytearray(b"".join(access(cpu) for _ in range(count))) for cpu in range(cpus)]
        for sweep in range(max(1, size // (64 * count * cpus))):
            begin, end = START + sweep * count * cpus, START + (sweep + 1) * count * cpus
            for cpu, buffer in enumerate(buffers):
                times = struct.pack(f"<{count}Q", *range(begin + cpu, end, cpus))
                memoryview(buffer).cast("Q")[7::8] = memoryview(times).cast("Q")
                yield recording.trace(cpu, bytes(buffer), end)
            yield record(68, b"")

    recording.write(path, pieces())
