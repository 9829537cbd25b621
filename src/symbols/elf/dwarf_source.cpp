#include "symbols/elf/dwarf_source.hpp"

#include <dwarf.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <mutex>
#include <unordered_map>

#include "symbols/elf/demangle.hpp"
#include "symbols/elf/dwarf_file.hpp"
#include "symbols/elf/file_search.hpp"
#include "symbols/elf/line_table.hpp"
#include "symbols/elf/split_units.hpp"
#include "symbols/elf/unit_addresses.hpp"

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

/// Those that are read and have relocations.
constexpr std::array<std::string_view, 7> kRelocatedSections{".debug_info",       ".debug_line",   ".debug_aranges",
                                                             ".debug_addr",       ".debug_ranges", ".debug_rnglists",
                                                             ".debug_str_offsets"};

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
    const std::string_view name = section.name.substr(std::size(".rela") - 1);
    if (std::ranges::find(kRelocatedSections, name) == kRelocatedSections.end()) continue;
    const std::span<std::byte> target = file.edit(name);
    Elf_Data* const entries = elf_getdata(section.handle, nullptr);
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int index = 0; gelf_getrela(entries, index, &entry) != nullptr; ++index) {
      const std::uint64_t type = GELF_R_TYPE(entry.r_info);
      const std::size_t size = type == types->wide ? 8 : type == types->narrow ? 4 : 0;
      if (size == 0 || entry.r_offset > target.size() || size > target.size() - entry.r_offset) continue;
      if (gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(entry.r_info)), &symbol) == nullptr) continue;
      const std::uint64_t value = value_of(symbol, elf, places) + entry.r_addend;
      std::byte* const at = target.data() + entry.r_offset;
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

DwarfUnits::Sections sections_of(const DwarfFile& file) {
  return [&file](std::string_view name) { return file.section(name); };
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
        elf_(*file),
        unopened_(std::move(file)) {}

  void find(std::uint64_t address, std::vector<Frame>& frames) {
    Unit* const unit = unit_at(address);
    const std::size_t known = frames.size();
    if (unit != nullptr && lack_of_all_ == nullptr) read(*unit, address, frames);
    if (is_spoiled(unit)) frames.resize(known);
  }

  const Shortfall* shortfall(std::uint64_t address, std::span<const Frame> frames) {
    const Unit* const unit = unit_at(address);
    if (lack_of_all_ != nullptr) return lack_of_all_;
    if (unit == nullptr) return code_.contains(address) ? lack_of_unlisted_ : nullptr;
    if (unit->lack != nullptr) return unit->lack;
    // The directory of the compilation may be in the shared file too.
    const auto is_lacking = [](const Frame& frame) {
      return (frame.is_inlined && frame.function.empty()) || (!frame.file.empty() && !frame.file.starts_with('/'));
    };
    return std::ranges::any_of(frames, is_lacking) ? lack_of_shared_ : nullptr;
  }

 private:
  struct Contents {
    std::optional<ScopeIndex> scopes;
    std::optional<LineTable> lines;
    std::unordered_map<std::uint32_t, std::string> paths;

    bool is_whole() const { return (!scopes || scopes->is_whole()) && (!lines || lines->is_readable()); }
  };

  struct Unit {
    std::uint64_t offset = 0;
    std::mutex mutex;
    std::unique_ptr<Contents> contents;
    std::atomic<const ElfFile*> split_file = nullptr;
    std::atomic<const Shortfall*> lack = nullptr;
  };

  struct UnitList {
    UnitAddresses addresses;
    std::deque<Unit> units;

    void assign(UnitAddresses found) {
      addresses = std::move(found);
      for (const std::uint64_t offset : addresses.offsets()) units.emplace_back().offset = offset;
    }

    Unit* find(std::uint64_t address) {
      const std::optional<std::size_t> number = addresses.find(address);
      return number ? &units[*number] : nullptr;
    }
  };

  const Shortfall* lack(const std::string& reason) {
    const std::lock_guard lock(texts_mutex_);
    return &shortfalls_.try_emplace(reason, Shortfall{BinaryStatus::incomplete, reason}).first->second;
  }

  const Shortfall* lack_of_unit() { return lack("a unit of the DWARF of " + elf_.path() + " cannot be read"); }

  /// Whether what was read, of the unit if there is one, may be from other contents than before, or from corrupt ones.
  bool is_spoiled(Unit* unit) {
    const auto check = [&](const ElfFile* file, std::atomic<const Shortfall*>& result) {
      if (file == nullptr || !file->has_changed()) return false;
      result = lack(file->path() + " was changed while it was read, and was read no further");
      return true;
    };
    if (check(&elf_, lack_of_all_) || check(shared_file_ ? &shared_file_->elf() : nullptr, lack_of_all_)) return true;
    if (lack_of_all_ == nullptr && has_failed()) lack_of_all_ = lack("the DWARF of " + elf_.path() + " cannot be read");
    return lack_of_all_ != nullptr || (unit != nullptr && check(unit->split_file, unit->lack));
  }

  bool has_failed() {
    if (!units_) return false;
    return file_->has_failed() || units_->section().has_failed() || units_->section().size() == 0 ||
           (lines_ && lines_->has_failed()) || (shared_units_ && shared_units_->section().has_failed());
  }

  Unit* unit_at(std::uint64_t address) {
    std::call_once(opening_, [this] { open(); });
    if (!units_ || lack_of_all_ != nullptr) return nullptr;
    if (Unit* const unit = listed_.find(address)) return unit;
    return code_.contains(address) ? unlisted().find(address) : nullptr;
  }

  void read(Unit& unit, std::uint64_t address, std::vector<Frame>& frames) {
    read_ahead(unit.offset);
    const std::lock_guard lock(unit.mutex);
    if (!unit.contents) unit.contents = read_contents(unit);
    Contents& contents = *unit.contents;
    Frame frame;
    const auto place_at = [&](std::uint32_t file, std::uint32_t line) {
      const auto [path, is_new] = contents.paths.try_emplace(file);
      if (is_new) path->second = contents.lines->path_of(file);
      frame.file = path->second.empty() ? std::string_view() : path->second;
      frame.line = line;
    };
    if (const auto row = contents.lines ? contents.lines->find(address) : std::nullopt) place_at(row->file, row->line);
    const Scope* scope = contents.scopes ? contents.scopes->innermost(address) : nullptr;
    if (!contents.is_whole() && unit.lack == nullptr) unit.lack = lack_of_unit();
    if (scope == nullptr && !frame.file.empty()) frames.push_back(frame);
    while (scope != nullptr) {
      const Scope* const caller = scope->caller();
      frames.push_back({shown(contents.scopes->name_of(*scope)), frame.file, frame.line, caller != nullptr,
                        contents.lines ? contents.scopes->start_line_of(*scope) : 0});
      if (caller != nullptr && contents.lines) place_at(scope->call_file, scope->call_line);
      scope = caller;
    }
  }

  /// A thread that would only wait for the stream to reach its unit indexes those that pass, as each would otherwise
  /// have to be unpacked again. Lines and split units take more than this stream, so they are left until needed.
  void read_ahead(std::uint64_t wanted) {
    constexpr std::size_t kMostBytes = 16 << 20;
    const std::vector<std::uint64_t>& offsets = listed_.addresses.offsets();
    while (options_.inline_frames && !lines_ && bytes_read_ahead_ < kMostBytes) {
      const std::optional<std::uint64_t> spare = units_->section().spare_unit_before(wanted);
      if (!spare) return;
      const auto found = std::ranges::lower_bound(offsets, *spare);
      if (found == offsets.end() || *found != *spare) continue;
      Unit& unit = listed_.units[found - offsets.begin()];
      const std::unique_lock lock(unit.mutex, std::try_to_lock);
      const std::optional<DwarfUnit> entries = lock && !unit.contents ? units_->read(*spare) : std::nullopt;
      if (!entries || SplitUnits::is_skeleton(*entries)) continue;
      ScopeIndex scopes(*entries, code_);
      bytes_read_ahead_ += scopes.packed_size();
      unit.contents = std::make_unique<Contents>(Contents{std::move(scopes)});
    }
  }

  void open() {
    if (DebugFile shared = find_shared_debug_file(*unopened_, root_, options_); shared.file) {
      const DwarfFile& file = shared_file_.emplace(std::move(shared.file));
      shared_units_.emplace(file.units(".debug_info"), sections_of(file));
      if (file.has_failed() || (shared_units_->section().size() == 0 && !shared_units_->has_strings())) {
        lack_of_shared_ = lack("its dwz file " + file.elf().path() + " cannot be read");
      }
    } else if (!shared.refusal.empty()) {
      lack_of_shared_ = lack("names in its DWARF are lacking, as its dwz file " + shared.refusal);
    }
    DwarfFile& file = file_.emplace(std::move(unopened_));
    if (!places_.empty() && !relocate(file, places_)) return;
    units_.emplace(file.units(".debug_info"), sections_of(file), shared_units_ ? &*shared_units_ : nullptr);
    if (options_.source_lines) lines_.emplace(file.units(".debug_line"));
    listed_.assign(UnitAddresses::listed_in(file.section(".debug_aranges"), elf_.is_swapped(), code_));
  }

  /// Clang writes no .debug_aranges, so each unit that is not listed there is asked for its own ranges.
  UnitList& unlisted() {
    std::call_once(listing_, [this] {
      std::vector<RangeMap::Range> ranges;
      std::uint64_t list_bytes_read = 0;
      for (std::uint64_t at = 0; at < units_->section().size(); at = units_->section().next(at)) {
        if (std::ranges::binary_search(listed_.addresses.offsets(), at)) continue;
        const std::optional<DwarfUnit> unit = units_->read(at);
        if (!unit || !add_ranges(*unit, list_bytes_read, ranges)) lack_of_unlisted_ = lack_of_unit();
      }
      unlisted_.assign(UnitAddresses(std::move(ranges)));
    });
    return unlisted_;
  }

  bool add_ranges(const DwarfUnit& unit, std::uint64_t& list_bytes_read, std::vector<RangeMap::Range>& ranges) {
    const auto add = [&](std::uint64_t start, std::uint64_t end) { ranges.push_back({start, end, unit.piece.offset}); };
    if (!unit.code.visit(unit.code.place_of(unit.root), code_, list_bytes_read, add)) return false;
    // The units of `perf inject --jit` do not say where their code is. dwz's partial units have no code, but point to
    // the lines of a unit that has.
    if (!lines_ || unit.root_layout.tag != DW_TAG_compile_unit || unit.root_layout.has_code) return true;
    const LineTable lines = lines_of(unit);
    for (const RangeMap::Range& range : lines.ranges()) add(range.start, range.end);
    return lines.is_readable();
  }

  LineTable lines_of(const DwarfUnit& unit) {
    return {lines_->at(unit.root[Attribute::stmt_list].number_or(lines_->size())).bytes, unit, code_};
  }

  std::unique_ptr<Contents> read_contents(Unit& unit) {
    auto contents = std::make_unique<Contents>();
    const std::optional<DwarfUnit> entries = units_->read(unit.offset);
    if (!entries) {
      unit.lack = lack_of_unit();
      return contents;
    }
    if (lines_) contents->lines = lines_of(*entries);
    if (!options_.inline_frames) return contents;
    if (SplitUnits::is_skeleton(*entries)) contents->scopes = split_scopes(*entries, unit);
    if (!contents->scopes) contents->scopes.emplace(*entries, code_);
    return contents;
  }

  std::optional<ScopeIndex> split_scopes(const DwarfUnit& skeleton, Unit& unit) {
    const std::lock_guard lock(split_mutex_);
    if (!split_units_) split_units_.emplace(std::vector{binary_path_, elf_.path()}, root_, options_);
    SplitUnits::Found split = split_units_->index(skeleton, code_);
    unit.split_file = split.file;
    if (split.is_lacking) {
      unit.lack =
          lack("inlined functions are lacking, as " + (split.refusal.empty() ? absent_split_files() : split.refusal));
    }
    return std::move(split.scopes);
  }

  /// One clause for all units, whichever of them is asked about first.
  const std::string& absent_split_files() {
    if (!absent_split_files_.empty()) return absent_split_files_;
    std::vector<std::uint64_t> offsets;
    std::ranges::merge(listed_.addresses.offsets(), unlisted().addresses.offsets(), std::back_inserter(offsets));
    for (const std::uint64_t offset : offsets) {
      const std::optional<DwarfUnit> unit = units_->read(offset);
      const std::string name = unit ? split_units_->absent_file_of(*unit) : "";
      if (name.empty()) continue;
      return absent_split_files_ = ".dwo files such as " + name + " were not found, nor a .dwp that has them";
    }
    return absent_split_files_ = "its .dwo files were not found";
  }

  /// A copy, as the file may change while its names are in use.
  std::string_view shown(Bytes name) {
    std::unique_lock lock(texts_mutex_);
    if (const auto known = names_.find(name.data()); known != names_.end()) return known->second;
    lock.unlock();
    std::string text(text_in(name));
    if (options_.demangle) text = demangle(text);
    lock.lock();
    return names_.try_emplace(name.data(), std::move(text)).first->second;
  }

  const SymbolOptions options_;
  const std::string root_;
  const std::string binary_path_;
  const SectionPlaces places_;
  const CodeBounds code_;
  const ElfFile& elf_;

  std::once_flag opening_;
  std::unique_ptr<ElfFile> unopened_;
  std::optional<DwarfFile> shared_file_;
  std::optional<DwarfFile> file_;
  std::optional<DwarfUnits> shared_units_;
  std::optional<DwarfUnits> units_;
  std::optional<UnitSection> lines_;
  const Shortfall* lack_of_shared_ = nullptr;
  UnitList listed_;
  std::atomic<std::size_t> bytes_read_ahead_ = 0;

  std::once_flag listing_;
  UnitList unlisted_;
  const Shortfall* lack_of_unlisted_ = nullptr;

  std::mutex split_mutex_;
  std::optional<SplitUnits> split_units_;
  std::string absent_split_files_;

  std::mutex texts_mutex_;
  std::unordered_map<const std::byte*, std::string> names_;
  std::map<std::string, Shortfall> shortfalls_;
  std::atomic<const Shortfall*> lack_of_all_ = nullptr;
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
