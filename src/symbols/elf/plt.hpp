#pragma once

#include "symbols/elf/elf_file.hpp"
#include "symbols/symbol_table.hpp"

namespace perfmill::symbols {

/// Names the stubs through which `binary` calls other files `NAME@plt`, and the rest of their section `.plt`.
/// The stub of an indirect function is named after its resolver, which is looked up in `own_symbols`.
void add_plt_symbols(const ElfFile& binary, const SymbolTable& own_symbols, SymbolTable& table);

/// Names the slots of the global offset table `NAME@got`. Rust, and C with -fno-plt, call through them directly.
void add_got_symbols(const ElfFile& binary, const SymbolTable& own_symbols, SymbolTable& table);

}  // namespace perfmill::symbols
