"""Writes a recording with branch stacks, which few machines can record, by a random walk through real code."""

import random
import re
import struct
import subprocess
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path

DEPTH = 32
STACKS = 30_000  # The samples are drawn from so many.
PROCESSES = 4
SPACING = 1 << 32  # Of the binaries in memory.
FIRST_BASE = 0x7F00_0000_0000

MMAP, SAMPLE, FINISHED_ROUND = 1, 9, 68
USER = 2
IP_TID_TIME_PERIOD_BRANCHES = 0x907
SAMPLE_ID_ALL = 1 << 18
ANY_USER_BRANCH = 9
MISPREDICTED, PREDICTED = 1, 2

BRANCH = re.compile(
    r"^ *([0-9a-f]+):\t(?:(?:bnd|notrack|repz) )?(j[a-z]+|call|ret)?\S* *([0-9a-f]+(?= <))?", re.MULTILINE
)


class Code:
    """The instructions of x86-64 binaries whose code has the same address as offset, as in Debian's libraries."""

    def __init__(self, binaries: list[Path]) -> None:
        self.instructions: list[tuple[int, str, int | None]] = []
        self.functions: list[int] = []
        for number, binary in enumerate(binaries):
            base = FIRST_BASE + number * SPACING
            command = ["objdump", "-d", "-j", ".text", "--no-show-raw-insn", str(binary)]
            text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
            for address, kind, target in BRANCH.findall(text):
                self.instructions.append((base + int(address, 16), kind, base + int(target, 16) if target else None))
            self.functions += [base + int(start, 16) for start in re.findall(r"^([0-9a-f]+) <", text, re.MULTILINE)]
            self.instructions.append((self.instructions[-1][0] + 1, "ret", None))
        self.index = {address: index for index, (address, _, _) in enumerate(self.instructions)}

    def walk(self, chance: random.Random) -> Iterator[tuple[int, int]]:
        """Taken branches. A few functions are hot, and each condition leans one way."""
        chance.shuffle(self.functions)
        weights = list(accumulate(1 / rank for rank in range(1, len(self.functions) + 1)))
        returns: list[int] = []
        at = self.index[self.functions[0]]
        while True:
            address, kind, target = self.instructions[at]
            at += 1
            is_conditional = kind not in ("jmp", "call", "ret")
            if not kind or (is_conditional and chance.random() > (0.9 if address % 3 == 0 else 0.1)):
                continue
            if kind == "call":
                returns = [*returns[-8:], self.instructions[at][0]]
            elif kind == "ret" and returns:
                target = returns.pop()
            if target is None or target not in self.index or chance.random() < 0.01:
                target = chance.choices(self.functions, cum_weights=weights)[0]
            at = self.index[target]
            yield address, target


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, USER, 8 + len(body)) + body


def write_branch_stacks(program: Path, megabytes: int, path: Path) -> None:
    """The code is that of the program's libraries."""
    listing = subprocess.run(["ldd", str(program)], check=True, capture_output=True, text=True).stdout
    binaries = [Path(found).resolve() for found in re.findall(r"=> (/\S+)", listing)]
    chance = random.Random(1)
    walk = Code(binaries).walk(chance)
    stacks = []
    for _ in range(STACKS):
        branches = list(islice(walk, DEPTH))[::-1]
        entries = (
            struct.pack("<3Q", *ends, MISPREDICTED if chance.random() < 0.03 else PREDICTED) for ends in branches
        )
        stacks.append((branches[0][1], struct.pack("<Q", DEPTH) + b"".join(entries)))

    attr = struct.pack("<II5Q24xQ", 0, 128, 0, 100_000, IP_TID_TIME_PERIOD_BRANCHES, 0, SAMPLE_ID_ALL, ANY_USER_BRANCH)
    attr = attr.ljust(128 + 16, b"\0")  # With an empty list of ids.
    header_size = 104
    start = header_size + len(attr)
    with path.open("wb") as out:
        out.seek(start)
        for pid in range(1, PROCESSES + 1):
            for number, binary in enumerate(binaries):
                name = bytes(binary).ljust(len(bytes(binary)) // 8 * 8 + 8, b"\0")
                place = struct.pack("<II3Q", pid, pid, FIRST_BASE + number * SPACING, binary.stat().st_size, 0)
                out.write(record(MMAP, place + name + struct.pack("<IIQ", pid, pid, 1)))
        time = 1
        while out.tell() < megabytes << 20:
            for ip, stack in chance.choices(stacks, k=1000):
                time += 25_000
                pid = chance.randint(1, PROCESSES)
                out.write(record(SAMPLE, struct.pack("<QIIQQ", ip, pid, pid, time, 100_000) + stack))
            out.write(record(FINISHED_ROUND, b""))
        sections = struct.pack("<6Q", header_size, len(attr), header_size, len(attr), start, out.tell() - start)
        out.seek(0)
        out.write((b"PERFILE2" + sections).ljust(header_size, b"\0") + attr)
