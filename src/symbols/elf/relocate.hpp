#pragma once

#include "symbols/elf/dwarf_file.hpp"
#include "symbols/elf/dwarf_source.hpp"

namespace perfmill::symbols {

/// Fills in the addresses and offsets that the DWARF of a relocatable file lacks, as a linker would. Code that has no
/// place is put at the lowest addresses. False for an architecture that needs more than absolute relocations.
bool relocate(DwarfFile& file, const SectionPlaces& places);

}  // namespace perfmill::symbols
