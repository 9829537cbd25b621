#include "symbols/elf/elf_symbols.hpp"

#include <gelf.h>

#include <algorithm>

namespace perfmill::symbols {
namespace {

/// Names may share their bytes, so that a small file could otherwise ask for copies of quadratic size.
constexpr std::uint64_t kMostNameSharing = 16;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Such as `$x` or `$d.1`, which tell code from data.
bool is_mapping_symbol(std::uint16_t machine, std::string_view name) {
  if (name.size() < 2 || name[0] != '$' || !contains("adtx", name.substr(1, 1))) return false;
  return machine == EM_RISCV || ((machine == EM_ARM || machine == EM_AARCH64) && (name.size() == 2 || name[2] == '.'));
}

bool names_code_or_data(const GElf_Sym& symbol, const ElfSection& section) {
  if ((section.flags & SHF_ALLOC) == 0) return false;
  const int type = GELF_ST_TYPE(symbol.st_info);
  if (type != STT_NOTYPE) return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
  const int visibility = GELF_ST_VISIBILITY(symbol.st_other);
  return visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
         (contains(section.name, "text") || contains(section.name, "data"));
}

Symbol to_symbol(const GElf_Sym& raw, std::string_view name, std::uint16_t machine) {
  const int type = GELF_ST_TYPE(raw.st_info);
  Symbol symbol{raw.st_value, raw.st_size, name, Symbol::Binding::local, type != STT_NOTYPE};
  if (GELF_ST_BIND(raw.st_info) == STB_GLOBAL) symbol.binding = Symbol::Binding::global;
  if (GELF_ST_BIND(raw.st_info) == STB_WEAK) symbol.binding = Symbol::Binding::weak;
  // The lowest bit marks Thumb code.
  if (machine == EM_ARM && (type == STT_FUNC || type == STT_GNU_IFUNC)) symbol.start &= ~std::uint64_t{1};
  return symbol;
}

void visit_table(const ElfFile& file, const ElfSection& table,
                 const std::function<void(const Symbol&, const ElfSection&)>& visit) {
  const std::vector<ElfSection>& sections = file.sections();
  if (table.link >= sections.size()) return;
  const Bytes names = sections[table.link].bytes();
  std::uint64_t budget = kMostNameSharing * file.bytes().size();

  Elf_Data* data = elf_getdata(table.handle, nullptr);
  GElf_Sym raw;
  for (int index = 0; gelf_getsym(data, index, &raw) != nullptr; ++index) {
    if (raw.st_shndx >= std::min<std::size_t>(sections.size(), SHN_LORESERVE) || raw.st_name >= names.size()) continue;
    const ElfSection& section = sections[raw.st_shndx];
    if (!names_code_or_data(raw, section)) continue;
    const std::string_view name = detail::up_to_nul(names.subspan(raw.st_name));
    if (name.size() > budget) return;
    budget -= name.size();
    if (!name.empty() && !is_mapping_symbol(file.machine(), name)) visit(to_symbol(raw, name, file.machine()), section);
  }
}

}  // namespace

void for_each_symbol(const ElfFile& file, const std::function<void(const Symbol&, const ElfSection&)>& visit) {
  if (const ElfSection* table = file.section_of_type(SHT_SYMTAB)) visit_table(file, *table, visit);
  if (const ElfSection* table = file.section_of_type(SHT_DYNSYM)) visit_table(file, *table, visit);
}

void add_symbols(const ElfFile& file, SymbolTable& table) {
  for_each_symbol(file, [&](const Symbol& symbol, const ElfSection&) { table.add(symbol); });
}

}  // namespace perfmill::symbols
