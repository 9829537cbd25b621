#!/usr/bin/env python3
"""Writes src/analysis/spans/syscall_tables.hpp anew. Needs `pip install system-calls`, which follows Linux."""

import importlib
import importlib.metadata
import textwrap
from pathlib import Path

ABIS = ["x86_64", "x32", "i386", "arm", "arm64", "riscv64", "riscv32", "s390x", "s390", "powerpc64", "powerpc"]
X32_BIT = 1 << 30

Table = dict[int, str]


def load(abi: str) -> Table:
    numbers: dict[str, int] = getattr(importlib.import_module(f"system_calls.tables.{abi}"), f"syscalls_{abi}")
    return {number & ~X32_BIT: name for name, number in numbers.items()}


def words(table: Table, base: Table) -> str:
    result = []
    following = 0
    for number in sorted(table.keys() | base.keys()):
        if table.get(number) != base.get(number):
            result += [] if number == following else [str(number)]
            result.append(table.get(number, "-"))
            following = number + 1
    return " ".join(result)


def main() -> None:
    tables: dict[str, Table] = {"": {}}
    rows = ""
    for abi in ABIS:
        table = load(abi)
        text, base = min(((words(table, tables[base]), base) for base in tables), key=lambda way: len(way[0]))
        lines = "".join(f'\n  "{line} "' for line in textwrap.wrap(text, 114))
        rows += f'SyscallTable{{"{abi}", "{base}",{lines}}},\n'
        tables[abi] = table
    version = importlib.metadata.version("system-calls")
    path = Path(__file__).resolve().parent.parent / "src/analysis/spans/syscall_tables.hpp"
    path.write_text(f"""// Written by scripts/syscall_tables.py, with the numbers of Linux {version}.
#pragma once

#include <array>
#include <string_view>

namespace perfmill::analysis {{

struct SyscallTable {{
  std::string_view abi;
  std::string_view base;  ///< The ABI whose names hold where `words` has none.
  /// Names in the order of their numbers. A number is that of the next name, and `-` takes a name of the base away.
  std::string_view words;
}};

// clang-format off
inline constexpr std::array kSyscallTables{{
{rows}}};
// clang-format on

}}  // namespace perfmill::analysis
""")


if __name__ == "__main__":
    main()
