#pragma once

#include <functional>

#include "symbols/elf/elf_file.hpp"
#include "symbols/symbol_table.hpp"

namespace perfmill::symbols {

/// Visits the symbols of .symtab and then of .dynsym that name code or data, each with its section.
/// They start at link-time addresses; in a relocatable file, such as a module, at offsets into the section.
void for_each_symbol(const ElfFile& file, const std::function<void(const Symbol&, const ElfSection&)>& visit);

/// Adds them all to `table`, which is left to be finished. The file must outlive the table.
void add_symbols(const ElfFile& file, SymbolTable& table);

}  // namespace perfmill::symbols
