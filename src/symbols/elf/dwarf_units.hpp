#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "symbols/elf/abbreviations.hpp"
#include "symbols/elf/code_ranges.hpp"
#include "symbols/elf/unit_section.hpp"

namespace perfmill::symbols {

class DwarfUnits;

/// A unit of .debug_info, with its first entry read.
struct DwarfUnit {
  DwarfUnits* owner = nullptr;
  UnitSection::Piece piece;
  DwarfFormat format;
  std::shared_ptr<const Abbreviations> abbreviations;
  Abbreviations::Layout root_layout;
  DwarfEntry root;
  std::uint64_t first_child = 0;
  std::uint64_t split_id = 0;  ///< A hash of the contents, which a skeleton and its split unit share.
  CodeRanges code;

  DwarfCursor cursor_at(std::uint64_t offset) const { return {piece.bytes, offset, format.swapped}; }
  /// From the start of a text to the end of its section, so that none of it is read yet; empty if it is not at hand.
  /// `container` is what the value was read from.
  Bytes place_of_text(DwarfValue value, Bytes container) const;
  std::string_view text_of(Attribute attribute) const { return text_in(place_of_text(root[attribute], piece.bytes)); }
  /// The entry that `reference` leads to, and its unit, which is null if it is not at hand.
  std::pair<const DwarfUnit*, DwarfEntry> follow(DwarfValue reference) const;
};

/// The units of a file. libdw would need all of .debug_info in memory, and allow one thread; here several may ask.
class DwarfUnits {
 public:
  /// Gives a section by its name, which for a split file lacks the `.dwo`. The bytes must outlive this.
  using Sections = std::function<Bytes(std::string_view name)>;

  /// `shared` has the units of the file that dwz moved common parts to.
  DwarfUnits(UnitSection::Contents info, const Sections& sections, DwarfUnits* shared = nullptr);

  UnitSection& section() { return info_; }
  bool has_strings() const { return !strings_.empty(); }
  /// Nothing if it is damaged.
  std::optional<DwarfUnit> read(std::uint64_t offset);

 private:
  friend DwarfUnit;

  const DwarfUnit* keep_holding(std::uint64_t offset);
  std::shared_ptr<const Abbreviations> abbreviations_at(std::uint64_t offset, DwarfFormat format);

  UnitSection info_;
  const bool swapped_;
  const Bytes abbreviations_;
  const Bytes strings_;
  const Bytes line_strings_;
  const Bytes string_offsets_;
  const Bytes addresses_;
  const Bytes ranges_;
  const Bytes range_lists_;
  DwarfUnits* const shared_;

  std::mutex mutex_;
  std::map<std::pair<std::uint64_t, DwarfFormat>, std::weak_ptr<const Abbreviations>> tables_;
  std::shared_ptr<const Abbreviations> last_table_;         ///< All units may have the same.
  std::map<std::uint64_t, std::optional<DwarfUnit>> kept_;  ///< Those that others refer to.
};

}  // namespace perfmill::symbols
