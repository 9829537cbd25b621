#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/symbols.hpp"
#include "symbols/elf/dwarf_file.hpp"
#include "symbols/elf/scope_index.hpp"

namespace perfmill::symbols {

/// Finds the units that `-gsplit-dwarf` kept out of a linked file: in its package (`.dwp`), or each in its `.dwo`.
class SplitUnits {
 public:
  /// `neighbours` are the paths of the binary and its debug file. `options` must outlive this.
  SplitUnits(std::vector<std::string> neighbours, std::string root, const SymbolOptions& options);

  struct Found {
    std::optional<ScopeIndex> scopes;  ///< Their names are views into `file`, which lives as long as this does.
    const ElfFile* file = nullptr;
    bool is_lacking = false;
    std::string refusal;  ///< As a clause, if a file was found and not used.
  };

  static bool is_skeleton(const DwarfUnit& unit) { return !unit.text_of(Attribute::dwo_name).empty(); }
  Found index(const DwarfUnit& skeleton, CodeBounds code);
  /// The name of a skeleton's `.dwo`, if there is no such file; or else empty.
  std::string absent_file_of(const DwarfUnit& unit) const;

 private:
  struct Package {
    explicit Package(std::unique_ptr<ElfFile> elf) : file(std::move(elf)) {}

    DwarfFile file;
    /// By a unit's id, its part of each section.
    std::map<std::uint64_t, std::map<std::string_view, Bytes>> parts;
  };

  static void read_table_of_contents(Package& package);
  void open_packages();
  std::vector<std::string> paths_of(std::string_view name, std::string_view compiled_in) const;

  std::vector<std::string> neighbours_;
  std::string root_;
  const SymbolOptions& options_;
  bool has_opened_packages_ = false;
  std::string package_refusal_;
  std::deque<Package> packages_;
  std::deque<DwarfFile> files_;
};

}  // namespace perfmill::symbols
