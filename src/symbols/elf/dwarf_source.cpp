#include "symbols/elf/dwarf_source.hpp"

#include <dwarf.h>

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <unordered_map>

#include "symbols/elf/demangle.hpp"
#include "symbols/elf/dwarf_file.hpp"
#include "symbols/elf/dwarf_unit.hpp"
#include "symbols/elf/file_search.hpp"

namespace perfmill::symbols {
namespace {

CodeBounds code_bounds(const ElfFile& file) {
  CodeBounds bounds{std::numeric_limits<std::uint64_t>::max(), 0};
  for (const ElfSection& section : file.sections()) {
    if ((section.flags & SHF_EXECINSTR) == 0) continue;
    bounds = {std::min(bounds.start, section.address), std::max(bounds.end, section.address + section.size)};
  }
  return bounds;
}

std::string text_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

}  // namespace

class DwarfSource::Reader {
 public:
  Reader(std::unique_ptr<ElfFile> file, SymbolOptions options, std::string root, std::string binary_path)
      : options_(std::move(options)),
        root_(std::move(root)),
        binary_path_(std::move(binary_path)),
        code_(code_bounds(*file)),
        unopened_(std::move(file)) {}

  void find(std::uint64_t address, std::vector<Frame>& frames) {
    const std::lock_guard lock(mutex_);
    if (unopened_) open();
    const std::optional<std::size_t> number = by_address_.find(address);
    if (!number) return;
    Unit& unit = units_[*number];

    SourceLine where = options_.source_lines ? line_at(unit.entry, address) : SourceLine();
    std::optional<std::size_t> next = options_.inline_frames ? scopes_of(unit).innermost(address) : std::nullopt;
    if (!next && where.file != nullptr) frames.push_back({{}, path_of(unit, where.file), where.line});
    while (next) {
      const ScopeIndex::Scope& scope = (*unit.scopes)[*next];
      next = scope.caller;
      frames.push_back({shown(function_name(scope.entry)), path_of(unit, where.file), where.line, next.has_value()});
      if (next && options_.source_lines) where = call_site(unit.entry, scope.entry);
    }
  }

 private:
  struct Unit {
    Dwarf_Die entry{};
    std::optional<ScopeIndex> scopes;
  };

  void open() {
    if (auto shared = find_shared_debug_file(*unopened_, root_, options_)) shared_.emplace(std::move(shared));
    file_.emplace(std::move(unopened_));
    if (file_->get() == nullptr) return;
    if (shared_ && shared_->get() != nullptr) dwarf_setalt(file_->get(), shared_->get());

    // Clang writes no .debug_aranges, so each unit is asked for its own ranges.
    std::vector<RangeMap::Range> ranges;
    Dwarf_CU* unit = nullptr;
    for (Dwarf_Die entry; dwarf_get_units(file_->get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
      const std::size_t known = ranges.size();
      add_ranges(entry, units_.size(), code_, ranges);
      if (ranges.size() != known) units_.push_back({entry});
    }
    // Of several units that had a copy of one function, the linker kept the first's.
    std::ranges::reverse(units_);
    for (RangeMap::Range& range : ranges) range.number = units_.size() - 1 - range.number;
    by_address_ = RangeMap(std::move(ranges));
  }

  const ScopeIndex& scopes_of(Unit& unit) {
    if (unit.scopes) return *unit.scopes;
    Dwarf_Die split{};
    dwarf_cu_info(unit.entry.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    return unit.scopes.emplace(split.addr != nullptr ? split : unit.entry, code_);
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
      const std::string directory = text_of(unit.entry, DW_AT_comp_dir) + '/';
      const bool is_whole = directory == "/" || std::string_view(file).starts_with(directory);
      place->second = is_whole ? file : directory + file;
    }
    return place->second;
  }

  const SymbolOptions options_;
  const std::string root_;
  const std::string binary_path_;
  const CodeBounds code_;

  std::mutex mutex_;  ///< libdw fills its caches without locks.
  std::unique_ptr<ElfFile> unopened_;
  std::optional<DwarfFile> shared_;
  std::optional<DwarfFile> file_;
  std::vector<Unit> units_;
  RangeMap by_address_;
  std::unordered_map<const char*, std::string> demangled_;
  std::map<std::pair<const Unit*, const char*>, std::string> paths_;
};

DwarfSource::DwarfSource(std::unique_ptr<ElfFile> file, const SymbolOptions& options, std::string root,
                         std::string binary_path)
    : reader_(std::make_unique<Reader>(std::move(file), options, std::move(root), std::move(binary_path))) {}

DwarfSource::~DwarfSource() = default;

void DwarfSource::find(std::uint64_t address, std::vector<Frame>& frames) const { reader_->find(address, frames); }

}  // namespace perfmill::symbols
