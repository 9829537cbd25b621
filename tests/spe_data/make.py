"""Writes the recordings here, and what perf prints of them. From the root: python3 -m tests.spe_data.make PERF_7.2"""

import gzip
import random
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from bench import arm_spe as spe

HERE = Path(__file__).parent
# Neoverse V1, AmpereOne, HiSilicon HIP12, and a core whose data sources nobody knows.
CORES = [spe.NEOVERSE_V1, 0xC00FAC40, 0x480FD060, 0x410FD030]


def any_operation(choose: random.Random, number: int, tid: int | None) -> bytes:
    """All packets but the last one of a record."""
    data = spe.address(spe.PC, choose.choice([spe.CODE, spe.CODE, spe.KERNEL]) + 4 * choose.randrange(64))
    if tid is not None:
        data += spe.context(tid, choose.randrange(2))
    kind = choose.choice([spe.OTHER, spe.LOAD_STORE, spe.LOAD_STORE, spe.BRANCH])
    data += spe.operation(kind, choose.randrange(32 if kind == spe.BRANCH else 256))
    size = choose.choice([1, 2, 4, 4, 4, 8])
    data += spe.events(choose.getrandbits(8 * size) & choose.getrandbits(8 * size), size) + bytes(number % 3)
    data += spe.counter(1, 7) + choose.choice([b"", b"\x20"]) + spe.counter(0, choose.randrange(4096))
    data += b"\x21" + spe.counter(0, 9)
    if kind == spe.LOAD_STORE:
        data += spe.address(spe.DATA, choose.choice([0, 0x5A << 56, 0xFFFF << 48]) + choose.getrandbits(40))
        data += spe.counter(2, 1) + spe.address(spe.PHYSICAL, 1 << 63 | choose.getrandbits(36))
        data += spe.source(choose.randrange(20), choose.choice([1, 2]))
    if kind == spe.BRANCH:
        data += spe.address(spe.TARGET, spe.CODE + 4 * choose.randrange(64))
    if choose.randrange(3) == 0:
        data += spe.address(spe.PREVIOUS_TARGET, spe.CODE + 4 * choose.randrange(64))
    return data


def varied(recording: spe.Recording, start: bytes, count: int, has_context: bool) -> Iterable[bytes]:
    choose = random.Random(count)
    cpus = len(recording.cores)
    yield start
    for sweep in range(2):
        begin = spe.START + sweep * 100 * count
        for cpu in range(cpus):
            data = b""
            for number in range(count):
                ticks = begin + 100 * number + 10 * cpu
                tid = spe.PID + (cpu + number // 4) % (cpus + 1)
                if recording.is_timed and not has_context and number % 4 == 0:
                    yield recording.switch(cpu, spe.PID, tid, ticks - 1)
                data += any_operation(choose, number, tid if has_context else None)
                if number % 5 == 0:
                    data += b"\x21\x00" + bytes(-(len(data) + 2) % 4) if len(data) % 4 < 3 else b""
                data += spe.timestamp(ticks) if recording.is_timed else spe.END
            yield recording.trace(cpu, data, begin + 100 * count)
        if recording.is_timed and sweep == 1:
            yield recording.mapping(spe.CODE, "/opt/spe/later", begin + 50 * count + 5)


def tied(recording: spe.Recording) -> Iterable[bytes]:
    """Many equal times, and more samples than one batch holds."""
    choose = random.Random(1)
    yield recording.start()
    for cpu in range(len(recording.cores)):
        data, ticks = b"", spe.START
        for _ in range(100 + 10 * cpu):
            ticks += choose.randrange(2)
            data += spe.address(spe.PC, spe.CODE) + spe.events(0x73C, 2) + spe.timestamp(ticks)
        yield recording.trace(cpu, data, spe.START + 50)


def faulty(recording: spe.Recording) -> Iterable[bytes]:
    def load(number: int, middle: bytes = b"") -> bytes:
        begin = spe.address(spe.PC, spe.CODE + number) + spe.context(spe.PID) + spe.operation(spe.LOAD_STORE, 0)
        return begin + middle + spe.counter(0, number) + spe.timestamp(spe.START + number)

    unknown = b"\x1f" + spe.packet(0xC5, 8, 0x7171717171717171) + b"\x3f" + spe.packet(0x4F, 2, 0x0101)
    yield recording.start()
    yield recording.trace(0, load(1, unknown) + load(2)[:-9] + load(3) + load(4)[:-9], spe.START + 9, flags=1)
    cut = load(5) + load(6)[:3]
    yield recording.trace(0, bytes(-len(cut) % 8) + cut, spe.START + 10, flags=8)
    yield recording.trace(0, load(7), spe.START + 11)


def main() -> None:
    four, two, untimed = spe.Recording(CORES), spe.Recording(CORES[:2]), spe.Recording(CORES[:2], is_timed=False)
    four.write(HERE / "context.data", varied(four, four.start(event_filter=1 << 23), 60, True))
    four.write_pipe(HERE / "context-pipe.data", varied(four, four.start(event_filter=1 << 23), 60, True))
    two.write(HERE / "switches.data", varied(two, two.start(version=1), 16, False))
    untimed.write(HERE / "untimed.data", varied(untimed, untimed.start(), 8, False))
    seven = spe.Recording(CORES[:1] * 7)
    seven.write(HERE / "tied.data", tied(seven))
    one = spe.Recording(CORES[:1])
    one.write(HERE / "faulty.data", faulty(one))
    one.write(HERE / "coresight.data", [one.start(kind=3), one.trace(0, bytes(16), spe.START)])
    for line in (HERE / "cases.txt").read_text().splitlines():
        name, recording, *flags = line.split()
        command = [sys.argv[1], "script", "-i", str(HERE / recording), *flags]
        text = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        # Without times, perf starts each buffer with a sample that no record stands for.
        text = b"".join(row for row in text.splitlines(keepends=True) if b" 0 [unknown] ([unknown])" not in row)
        (HERE / f"{name}.txt.gz").write_bytes(gzip.compress(text, mtime=0))


if __name__ == "__main__":
    main()
