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
  /// `neighbours` are the paths of the binary and its debug file. `linked` and `options` must outlive this.
  SplitUnits(const DwarfFile& linked, std::vector<std::string> neighbours, std::string root,
             const SymbolOptions& options);

  struct Found {
    std::optional<ScopeIndex> scopes;  ///< Their names are views into `file`, which lives as long as this does.
    const ElfFile* file = nullptr;
    bool is_lacking = false;
    std::string refusal;  ///< As a clause, if a file was found and not used.
  };

  /// Has nothing unless `unit` is a skeleton.
  Found index(Dwarf_Die unit, CodeBounds code);
  /// The name of a skeleton's `.dwo`, if there is no such file; or else empty.
  std::string absent_file_of(Dwarf_Die unit) const;

 private:
  struct Package {
    DwarfFile file;
    /// By a unit's id, its part of each section.
    std::map<std::uint64_t, std::vector<std::pair<std::string_view, Bytes>>> parts;
  };

  static void read_table_of_contents(Package& package);
  void open_packages();
  std::vector<std::string> paths_of(std::string_view name, std::string_view compiled_in) const;
  std::optional<ScopeIndex> index_in(const DwarfFile& file, Dwarf_Die skeleton, CodeBounds code) const;

  const DwarfFile& linked_;
  std::vector<std::string> neighbours_;
  std::string root_;
  const SymbolOptions& options_;
  bool has_opened_packages_ = false;
  std::string package_refusal_;
  std::deque<Package> packages_;
  std::deque<DwarfFile> files_;
};

}  // namespace perfmill::symbols
