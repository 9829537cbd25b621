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
    // libdw trusts what it has checked once, so it must not go on in a file that has changed.
    if (notice_change(nullptr)) return;
    if (unopened_) open();
    const std::optional<std::size_t> number = by_address_.find(address);
    Unit* const unit = number ? &units_[*number] : nullptr;
    const std::size_t known = frames.size();
    if (unit != nullptr) read(*unit, address, frames);
    if (notice_change(unit)) frames.resize(known);
  }

  const Shortfall* shortfall(std::uint64_t address, std::span<const Frame> frames) {
    const std::lock_guard lock(mutex_);
    if (lack_of_all_ != nullptr) return lack_of_all_;
    const std::optional<std::size_t> number = by_address_.find(address);
    if (!number) return nullptr;
    if (units_[*number].lack != nullptr) return units_[*number].lack;
    // The directory of the compilation may be in the shared file too.
    const auto is_lacking = [](const Frame& frame) {
      return (frame.is_inlined && frame.function.empty()) || (!frame.file.empty() && !frame.file.starts_with('/'));
    };
    return std::ranges::any_of(frames, is_lacking) ? lack_of_shared_ : nullptr;
  }

 private:
  struct Unit {
    Dwarf_Die entry{};
    std::optional<ScopeIndex> scopes;
    std::optional<LineTable> lines;
    const ElfFile* split_file = nullptr;
    const Shortfall* lack = nullptr;
  };

  const Shortfall* lack(const std::string& reason) {
    return &shortfalls_.try_emplace(reason, Shortfall{BinaryStatus::incomplete, reason}).first->second;
  }

  /// Whether what is read now, of the unit if there is one, may be from other contents than before.
  bool notice_change(Unit* unit) {
    const auto check = [&](const ElfFile* file, const Shortfall*& result) {
      if (file == nullptr || !file->has_changed()) return false;
      result = lack(file->path() + " was changed while it was read, and was read no further");
      return true;
    };
    return check(file_ ? &file_->elf() : unopened_.get(), lack_of_all_) ||
           check(shared_file_ ? &shared_file_->elf() : nullptr, lack_of_all_) ||
           (unit != nullptr && check(unit->split_file, unit->lack));
  }

  void read(Unit& unit, std::uint64_t address, std::vector<Frame>& frames) {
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

  void open() {
    if (DebugFile shared = find_shared_debug_file(*unopened_, root_, options_); shared.file) {
      shared_dwarf_ = shared_file_.emplace(std::move(shared.file)).begin();
      if (!shared_dwarf_) lack_of_shared_ = lack("its dwz file " + shared_file_->elf().path() + " cannot be read");
    } else if (!shared.refusal.empty()) {
      lack_of_shared_ = lack("names in its DWARF are lacking, as its dwz file " + shared.refusal);
    }
    file_.emplace(std::move(unopened_));
    if (!places_.empty() && !relocate(*file_, places_)) return;
    dwarf_ = file_->begin();
    if (!dwarf_) {
      lack_of_all_ = lack("the DWARF of " + file_->elf().path() + " cannot be read");
      return;
    }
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
      const RangeVisitor add = [&](std::uint64_t start, std::uint64_t end) {
        if (start < end && code_.contains(start)) ranges.push_back({start, end, units_.size()});
      };
      read_ranges(entry, add);
      if (ranges.size() == known && options_.source_lines) read_ranges_of_lines(entry, add);
      if (ranges.size() != known) units_.push_back({entry});
    }
    // Of several units that had a copy of one function, the linker kept the first's.
    std::ranges::reverse(units_);
    for (RangeMap::Range& range : ranges) range.number = units_.size() - 1 - range.number;
    by_address_ = RangeMap(std::move(ranges));
  }

  /// For a unit that does not say where its code is, as those of `perf inject --jit`. dwz's partial units have no code,
  /// but point to the lines of a unit that has.
  void read_ranges_of_lines(Dwarf_Die unit, const RangeVisitor& visit) const {
    if (dwarf_tag(&unit) != DW_TAG_compile_unit || dwarf_hasattr(&unit, DW_AT_low_pc) != 0 ||
        dwarf_hasattr(&unit, DW_AT_ranges) != 0) {
      return;
    }
    const LineTable lines = lines_of(unit);
    for (const RangeMap::Range& range : lines.ranges()) visit(range.start, range.end);
    // Newer versions of libdw learn only by this of the files that the line program itself defines.
    Dwarf_Lines* rows = nullptr;
    std::size_t count = 0;
    if (!lines.ranges().empty()) dwarf_getsrclines(&unit, &rows, &count);
  }

  LineTable lines_of(Dwarf_Die unit) const {
    const Bytes section = file_->section(".debug_line");
    return {section, number_of(unit, DW_AT_stmt_list, section.size()), file_->elf().is_swapped(), code_};
  }

  const ScopeIndex& scopes_of(Unit& unit) {
    if (unit.scopes) return *unit.scopes;
    SplitUnits::Found split = split_units_->index(unit.entry, code_);
    unit.split_file = split.file;
    if (split.is_lacking) {
      unit.lack =
          lack("inlined functions are lacking, as " + (split.refusal.empty() ? absent_split_files() : split.refusal));
    }
    return split.scopes ? unit.scopes.emplace(std::move(*split.scopes))
                        : unit.scopes.emplace(unit.entry, code_, read_ranges);
  }

  /// One clause for all units, whichever of them is asked about first.
  const std::string& absent_split_files() {
    for (auto unit = units_.rbegin(); absent_split_files_.empty() && unit != units_.rend(); ++unit) {
      const std::string name = split_units_->absent_file_of(unit->entry);
      if (!name.empty())
        absent_split_files_ = ".dwo files such as " + name + " were not found, nor a .dwp that has them";
    }
    if (absent_split_files_.empty()) absent_split_files_ = "its .dwo files were not found";
    return absent_split_files_;
  }

  SourceLine line_at(Unit& unit, std::uint64_t address) {
    if (!unit.lines) unit.lines = lines_of(unit.entry);
    const std::optional<LineTable::Row> row = unit.lines->find(address);
    return row ? source_line(unit.entry, row->file, row->line) : SourceLine();
  }

  // Both give copies, as the file may change while its names are in use.
  std::string_view shown(std::string_view name) {
    const auto [place, is_new] = names_.try_emplace(name.data());
    if (is_new) place->second = options_.demangle ? demangle(name) : name;
    return place->second;
  }

  std::string_view path_of(const Unit& unit, const char* file) {
    if (file == nullptr) return {};
    const auto [place, is_new] = paths_.try_emplace({&unit, file});
    if (is_new) {
      const std::string directory = std::string(text_of(unit.entry, DW_AT_comp_dir)) + '/';
      const bool is_whole = *file == '/' || directory == "/" || std::string_view(file).starts_with(directory);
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
  std::unordered_map<const char*, std::string> names_;
  std::map<std::pair<const Unit*, const char*>, std::string> paths_;
  std::map<std::string, Shortfall> shortfalls_;
  const Shortfall* lack_of_all_ = nullptr;
  const Shortfall* lack_of_shared_ = nullptr;
  std::string absent_split_files_;
};

DwarfSource::DwarfSource(std::unique_ptr<ElfFile> file, const SymbolOptions& options, std::string root,
                         std::string binary_path, SectionPlaces places)
    : reader_(std::make_unique<Reader>(std::move(file), options, std::move(root), std::move(binary_path),
                                       std::move(places))) {}

DwarfSource::~DwarfSource() = default;

void DwarfSource::find(std::uint64_t address, std::vector<Frame>& frames) const { reader_->find(address, frames); }

const Shortfall* DwarfSource::shortfall(std::uint64_t address, std::span<const Frame> frames) const {
  return reader_->shortfall(address, frames);
}

}  // namespace perfmill::symbols
