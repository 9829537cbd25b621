#include "symbols/elf/relocate.hpp"

#include <gelf.h>

#include <algorithm>
#include <array>

namespace perfmill::symbols {
namespace {

struct AbsoluteTypes {
  std::uint16_t machine;
  std::uint32_t wide;
  std::uint32_t narrow;
};

constexpr std::array<AbsoluteTypes, 4> kTypes{{{EM_X86_64, R_X86_64_64, R_X86_64_32},
                                               {EM_AARCH64, R_AARCH64_ABS64, R_AARCH64_ABS32},
                                               {EM_PPC64, R_PPC64_ADDR64, R_PPC64_ADDR32},
                                               {EM_S390, R_390_64, R_390_32}}};

std::uint64_t value_of(const GElf_Sym& symbol, const ElfFile& file, const SectionPlaces& places) {
  if (const auto place = places.find(symbol.st_shndx); place != places.end()) return place->second + symbol.st_value;
  // Not 0, which could end a list of ranges.
  const bool is_loaded =
      symbol.st_shndx < file.sections().size() && (file.sections()[symbol.st_shndx].flags & SHF_ALLOC) != 0;
  return symbol.st_value + (is_loaded ? 1 : 0);
}

}  // namespace

bool relocate(DwarfFile& file, const SectionPlaces& places) {
  const ElfFile& elf = file.elf();
  const auto types = std::ranges::find(kTypes, elf.machine(), &AbsoluteTypes::machine);
  const ElfSection* const table = elf.section_of_type(SHT_SYMTAB);
  if (types == kTypes.end() || table == nullptr) return false;
  Elf_Data* const symbols = elf_getdata(table->handle, nullptr);

  for (const ElfSection& section : elf.sections()) {
    if (section.type != SHT_RELA || !section.name.starts_with(".rela.debug_")) continue;
    // It is in a private mapping, or was unpacked.
    const Bytes target = file.section(section.name.substr(std::size(".rela") - 1));
    Elf_Data* const entries = elf_getdata(section.handle, nullptr);
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int index = 0; gelf_getrela(entries, index, &entry) != nullptr; ++index) {
      const std::uint64_t type = GELF_R_TYPE(entry.r_info);
      const std::size_t size = type == types->wide ? 8 : type == types->narrow ? 4 : 0;
      if (size == 0 || entry.r_offset > target.size() || size > target.size() - entry.r_offset) continue;
      if (gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(entry.r_info)), &symbol) == nullptr) continue;
      const std::uint64_t value = value_of(symbol, elf, places) + entry.r_addend;
      std::byte* const at = const_cast<std::byte*>(target.data()) + entry.r_offset;
      if (size == 8) detail::store(at, value, elf.is_swapped());
      if (size == 4) detail::store(at, static_cast<std::uint32_t>(value), elf.is_swapped());
    }
  }
  return true;
}

}  // namespace perfmill::symbols
