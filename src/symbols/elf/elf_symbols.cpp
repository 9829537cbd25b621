#include "symbols/elf/elf_symbols.hpp"

#include <gelf.h>

#include <algorithm>
#include <cstring>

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

/// What a section's symbols may name.
enum class Holds : std::uint8_t { nothing, typed_symbols, labels_too };

Holds holds_of(const ElfSection& section) {
  if ((section.flags & SHF_ALLOC) == 0) return Holds::nothing;
  return contains(section.name, "text") || contains(section.name, "data") ? Holds::labels_too : Holds::typed_symbols;
}

bool names_code_or_data(const auto& raw, Holds holds) {
  const int type = GELF_ST_TYPE(raw.st_info);
  if (type != STT_NOTYPE)
    return holds != Holds::nothing && (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT);
  const int visibility = GELF_ST_VISIBILITY(raw.st_other);
  return holds == Holds::labels_too && visibility != STV_HIDDEN && visibility != STV_INTERNAL;
}

Symbol to_symbol(const auto& raw, std::uint16_t machine) {
  const int type = GELF_ST_TYPE(raw.st_info);
  Symbol symbol{raw.st_value, raw.st_size, {}, Symbol::Binding::local, type != STT_NOTYPE};
  if (GELF_ST_BIND(raw.st_info) == STB_GLOBAL) symbol.binding = Symbol::Binding::global;
  if (GELF_ST_BIND(raw.st_info) == STB_WEAK) symbol.binding = Symbol::Binding::weak;
  // The lowest bit marks Thumb code.
  symbol.is_thumb = machine == EM_ARM && (type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.start % 2 != 0;
  if (symbol.is_thumb) --symbol.start;
  return symbol;
}

/// Calls `visit(symbol, name_offset, section)`. Only the names of labels are read, as most names are never needed.
template <class Raw>
void visit_entries(const ElfFile& file, const Elf_Data& data, Bytes names, const auto& visit) {
  std::vector<Holds> holds;
  std::ranges::transform(file.sections(), std::back_inserter(holds), holds_of);
  holds.resize(std::min<std::size_t>(holds.size(), SHN_LORESERVE));
  for (std::size_t at = 0; at + sizeof(Raw) <= data.d_size; at += sizeof(Raw)) {
    Raw raw;
    std::memcpy(&raw, static_cast<const char*>(data.d_buf) + at, sizeof raw);
    if (raw.st_shndx >= holds.size() || raw.st_name == 0 || raw.st_name >= names.size()) continue;
    if (!names_code_or_data(raw, holds[raw.st_shndx])) continue;
    const Symbol symbol = to_symbol(raw, file.machine());
    const Bytes name_start = names.subspan(raw.st_name, std::min<std::size_t>(3, names.size() - raw.st_name));
    if (!symbol.has_type && is_mapping_symbol(file.machine(), detail::up_to_nul(name_start))) continue;
    visit(symbol, raw.st_name, file.sections()[raw.st_shndx]);
  }
}

/// Calls `start(names, count)` before the symbols of .symtab, and again before those of .dynsym.
void visit_tables(const ElfFile& file, const auto& start, const auto& visit) {
  for (const std::uint32_t type : {SHT_SYMTAB, SHT_DYNSYM}) {
    const ElfSection* const table = file.section_of_type(type);
    const Elf_Data* const data = table != nullptr ? elf_getdata(table->handle, nullptr) : nullptr;
    if (data == nullptr || data->d_buf == nullptr || table->link >= file.sections().size()) continue;
    const Bytes names = file.sections()[table->link].bytes();
    start(names, data->d_size / (file.is_64_bit() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)));
    if (file.is_64_bit()) {
      visit_entries<Elf64_Sym>(file, *data, names, visit);
    } else {
      visit_entries<Elf32_Sym>(file, *data, names, visit);
    }
    file.release(table->file_offset, table->size);
  }
}

}  // namespace

void for_each_symbol(const ElfFile& file, const std::function<void(const Symbol&, const ElfSection&)>& visit) {
  Bytes names;
  std::uint64_t budget = kMostNameSharing * file.bytes().size();
  const auto visit_with_name = [&](Symbol symbol, std::uint32_t name_offset, const ElfSection& section) {
    if (budget == 0) return;
    symbol.name = detail::up_to_nul(names.subspan(name_offset));
    budget -= std::min<std::uint64_t>(budget, symbol.name.size());
    if (!symbol.name.empty()) visit(symbol, section);
  };
  visit_tables(
      file, [&](Bytes strings, std::size_t /*count*/) { names = strings; }, visit_with_name);
}

void add_symbols(const ElfFile& file, SymbolTable& table) {
  visit_tables(
      file, [&](Bytes strings, std::size_t count) { table.use_strings(file, strings, count); },
      [&](const Symbol& symbol, std::uint32_t name_offset, const ElfSection&) { table.add(symbol, name_offset); });
}

}  // namespace perfmill::symbols
