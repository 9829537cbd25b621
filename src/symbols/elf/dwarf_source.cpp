#include "symbols/elf/dwarf_source.hpp"

#include <dwarf.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <unordered_map>

#include "symbols/elf/demangle.hpp"
#include "symbols/elf/dwarf_file.hpp"
#include "symbols/elf/file_search.hpp"
#include "symbols/elf/line_table.hpp"
#include "symbols/elf/split_units.hpp"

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

/// Fills in the addresses and offsets that the DWARF of a relocatable file lacks, as a linker would. Code that has no
/// place is put at the lowest addresses. False for an architecture that needs more than absolute relocations.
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

CodeBounds code_bounds(const ElfFile& file, const SectionPlaces& places) {
  CodeBounds bounds{std::numeric_limits<std::uint64_t>::max(), 0};
  for (std::size_t index = 0; index < file.sections().size(); ++index) {
    const ElfSection& section = file.sections()[index];
    if ((section.flags & SHF_EXECINSTR) == 0 || (!places.empty() && !places.contains(index))) continue;
    const std::uint64_t start = places.empty() ? section.address : places.at(index);
    bounds = {std::min(bounds.start, start), std::max(bounds.end, start + section.size)};
  }
  return bounds;
}

struct SourceLine {
  const char* file = nullptr;  ///< Perhaps relative to the directory of the compilation.
  std::uint32_t line = 0;
};

SourceLine source_line(Dwarf_Die unit, std::uint64_t file, std::uint32_t line) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  return {dwarf_filesrc(files, file, nullptr, nullptr), line};
}

}  // namespace

class DwarfSource::Reader {
 public:
  Reader(std::unique_ptr<ElfFile> file, SymbolOptions options, std::string root, std::string binary_path,
         SectionPlaces places)
      : options_(std::move(options)),
        root_(std::move(root)),
        binary_path_(std::move(binary_path)),
        places_(std::move(places)),
        code_(code_bounds(*file, places_)),
        unopened_(std::move(file)) {}

  void find(std::uint64_t address, std::vector<Frame>& frames) {
    const std::lock_guard lock(mutex_);
    if (unopened_) open();
    const std::optional<std::size_t> number = by_address_.find(address);
    if (!number) return;
    Unit& unit = units_[*number];

    SourceLine where = options_.source_lines ? line_at(unit, address) : SourceLine();
    std::optional<std::size_t> next = options_.inline_frames ? scopes_of(unit).innermost(address) : std::nullopt;
    if (!next && where.file != nullptr) frames.push_back({{}, path_of(unit, where.file), where.line});
    while (next) {
      const Scope& scope = unit.scopes->at(*next);
      next = scope.caller;
      frames.push_back({shown(scope.name), path_of(unit, where.file), where.line, next.has_value()});
      if (next && options_.source_lines) where = source_line(unit.entry, scope.call_file, scope.call_line);
    }
  }

 private:
  struct Unit {
    Dwarf_Die entry{};
    std::optional<ScopeIndex> scopes;
    std::optional<LineTable> lines;
  };

  void open() {
    if (auto shared = find_shared_debug_file(*unopened_, root_, options_)) {
      shared_dwarf_ = shared_file_.emplace(std::move(shared)).begin();
    }
    file_.emplace(std::move(unopened_));
    if (places_.empty() || relocate(*file_, places_)) dwarf_ = file_->begin();
    if (!dwarf_) return;
    if (shared_dwarf_) dwarf_setalt(dwarf_.get(), shared_dwarf_.get());
    split_units_.emplace(*file_, std::vector{binary_path_, file_->elf().path()}, root_, options_);
    index_units();
  }

  /// Clang writes no .debug_aranges, so each unit is asked for its own ranges.
  void index_units() {
    std::vector<RangeMap::Range> ranges;
    Dwarf_CU* unit = nullptr;
    for (Dwarf_Die entry; dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
      const std::size_t known = ranges.size();
      read_ranges(entry, [&](std::uint64_t start, std::uint64_t end) {
        if (start < end && code_.contains(start)) ranges.push_back({start, end, units_.size()});
      });
      if (ranges.size() != known) units_.push_back({entry});
    }
    // Of several units that had a copy of one function, the linker kept the first's.
    std::ranges::reverse(units_);
    for (RangeMap::Range& range : ranges) range.number = units_.size() - 1 - range.number;
    by_address_ = RangeMap(std::move(ranges));
  }

  const ScopeIndex& scopes_of(Unit& unit) {
    if (!unit.scopes) unit.scopes = split_units_->index(unit.entry, code_);
    if (!unit.scopes) unit.scopes.emplace(unit.entry, code_, read_ranges);
    return *unit.scopes;
  }

  SourceLine line_at(Unit& unit, std::uint64_t address) {
    if (!unit.lines) {
      const Bytes section = file_->section(".debug_line");
      const std::uint64_t offset = number_of(unit.entry, DW_AT_stmt_list, section.size());
      unit.lines.emplace(section, offset, file_->elf().is_swapped(), code_);
    }
    const std::optional<LineTable::Row> row = unit.lines->find(address);
    return row ? source_line(unit.entry, row->file, row->line) : SourceLine();
  }

  std::string_view shown(std::string_view name) {
    if (!options_.demangle || !looks_mangled(name)) return name;
    const auto [place, is_new] = demangled_.try_emplace(name.data());
    if (is_new) place->second = demangle(name);
    return place->second;
  }

  std::string_view path_of(const Unit& unit, const char* file) {
    if (file == nullptr) return {};
    if (*file == '/') return file;
    const auto [place, is_new] = paths_.try_emplace({&unit, file});
    if (is_new) {
      const std::string directory = std::string(text_of(unit.entry, DW_AT_comp_dir)) + '/';
      const bool is_whole = directory == "/" || std::string_view(file).starts_with(directory);
      place->second = is_whole ? file : directory + file;
    }
    return place->second;
  }

  const SymbolOptions options_;
  const std::string root_;
  const std::string binary_path_;
  const SectionPlaces places_;
  const CodeBounds code_;

  std::mutex mutex_;  ///< libdw fills its caches without locks.
  std::unique_ptr<ElfFile> unopened_;
  std::optional<DwarfFile> shared_file_;
  std::optional<DwarfFile> file_;
  DwarfHandle shared_dwarf_{nullptr, &dwarf_end};
  DwarfHandle dwarf_{nullptr, &dwarf_end};
  std::optional<SplitUnits> split_units_;
  std::vector<Unit> units_;
  RangeMap by_address_;
  std::unordered_map<const char*, std::string> demangled_;
  std::map<std::pair<const Unit*, const char*>, std::string> paths_;
};

DwarfSource::DwarfSource(std::unique_ptr<ElfFile> file, const SymbolOptions& options, std::string root,
                         std::string binary_path, SectionPlaces places)
    : reader_(std::make_unique<Reader>(std::move(file), options, std::move(root), std::move(binary_path),
                                       std::move(places))) {}

DwarfSource::~DwarfSource() = default;

void DwarfSource::find(std::uint64_t address, std::vector<Frame>& frames) const { reader_->find(address, frames); }

}  // namespace perfmill::symbols
