#pragma once

#include <cstdint>
#include <vector>

#include "export/script/fields.hpp"
#include "export/script/text.hpp"
#include "io/path.hpp"
#include "perfmill/script.hpp"

namespace perfmill::script {

/// The fields that say something of an address.
inline constexpr Fields kLocationFields{Field::sym, Field::symoff, Field::dso, Field::dsoff, Field::srcline};

using io::file_name;

/// `name+0x1f`, or `[unknown]`.
void add_symbol(std::string_view name, const Location& location, bool with_offset, Text& out);
/// ` (path)`, if the fields ask for it.
void add_binary(const Location& location, Fields fields, Text& out);
/// Both, as the fields ask for them, each after a space.
void add_names(const Location& location, Fields fields, Text& out);

/// Keeps the finished text of the locations of one StackResolver, in one style.
class LocationTexts {
 public:
  struct Style {
    Fields fields;
    bool is_in_stack = false;  ///< Whole lines, rather than the column of a sample's own address.

    bool operator==(const Style&) const = default;
  };

  LocationTexts(Style style, const ScriptOptions& options) : style_(style), options_(options), texts_(options.escape) {}

  Style style() const { return style_; }

  void add(const Location& location, Text& out) {
    trim();
    out.add(text_of(slot_of(location)));
  }
  void add(std::span<const Location* const> locations, Text& out);

 private:
  static constexpr std::size_t kSlots = 1 << 15;
  static constexpr std::size_t kMostText = std::size_t{6} << 20;

  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  const Slot& slot_of(const Location& location) {
    Slot& slot = slots_[location.key % kSlots];
    if (slot.size == 0 || slot.key != location.key) [[unlikely]] {
      fill(slot, location);
    }
    return slot;
  }
  std::string_view text_of(const Slot& slot) const { return {texts_.view().data() + slot.start, slot.size}; }
  void trim() {
    if (texts_.size() <= kMostText) return;
    texts_.clear();
    std::ranges::fill(slots_, Slot());
  }

  void fill(Slot& slot, const Location& location);
  void write_stack_lines(const Location& location);
  void write_frame(const Location& location, const Frame& frame);
  void write_source_line(const Location& location, const Frame& frame);

  Style style_;
  const ScriptOptions& options_;
  std::vector<Slot> slots_ = std::vector<Slot>(kSlots);
  Text texts_;
  std::vector<Slot> found_;
};

}  // namespace perfmill::script
