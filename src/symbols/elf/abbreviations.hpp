#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "symbols/elf/dwarf_value.hpp"

namespace perfmill::symbols {

/// The attributes that are read. Each stands for its GNU forerunner too.
enum class Attribute : std::uint8_t {
  linkage_name,
  mips_linkage_name,
  name,
  abstract_origin,
  specification,
  low_pc,
  high_pc,
  ranges,
  call_file,
  call_line,
  decl_line,
  sibling,
  stmt_list,
  comp_dir,
  dwo_name,
  dwo_id,
  addr_base,
  str_offsets_base,
  rnglists_base,
  gnu_ranges_base,
  other
};

struct DwarfEntry {
  std::array<DwarfValue, static_cast<std::size_t>(Attribute::other) + 1> values{};

  DwarfValue operator[](Attribute attribute) const { return values[static_cast<std::size_t>(attribute)]; }
};

/// A table of .debug_abbrev: the layouts of a unit's entries.
class Abbreviations {
 public:
  struct Layout {
    std::uint64_t code = 0;
    std::uint64_t tag = 0;
    bool has_children = false;
    bool has_code = false;  ///< Most functions are mere declarations.
    bool is_fixed = true;   ///< Whether `size` is that of all its values.
    std::uint64_t size = 0;
    std::size_t first_field = 0;
    std::size_t end_field = 0;
  };

  Abbreviations(Bytes table, DwarfFormat format);

  const Layout* find(std::uint64_t code) const {
    // Compilers count them from 1.
    return code - 1 < layouts_.size() && layouts_[code - 1].code == code ? &layouts_[code - 1] : search(code);
  }

  // These take the values that follow an entry's code.
  DwarfEntry read(DwarfCursor& in, const Layout& layout) const;
  void skip(DwarfCursor& in, const Layout& layout) const {
    layout.is_fixed ? static_cast<void>(in.take(layout.size)) : skip_each(in, layout);
  }
  /// Moves past the entry's children too. The cursor's offsets must be those in the unit.
  void skip_tree(DwarfCursor& in, const Layout& layout) const;

 private:
  static constexpr std::uint8_t kVaries = 0xff;

  struct Field {
    std::uint64_t constant = 0;
    std::uint32_t form = 0;
    Attribute attribute = Attribute::other;
    std::uint8_t size = kVaries;
  };

  const Layout* search(std::uint64_t code) const;
  void skip_each(DwarfCursor& in, const Layout& layout) const;
  void skip(DwarfCursor& in, const Field& field) const;
  bool skip_to_sibling(DwarfCursor& in, const Layout& layout) const;

  DwarfFormat format_;
  std::vector<Layout> layouts_;  ///< By their codes.
  std::vector<Field> fields_;
};

}  // namespace perfmill::symbols
