#pragma once

#include <cstddef>
#include <cstdint>

#include "perfmill/detail/layout.hpp"

namespace perfmill::format {

using detail::Layout;
using detail::Slot;

inline constexpr std::size_t kHeaderSize = 8;
/// The size of a field that does not fit. It exceeds any record, yet can be added to an offset without overflow.
inline constexpr std::uint64_t kOverrun = std::uint64_t{1} << 48;

/// `format` is the attr's sample format, or more for derived samples. Leaves `serial`, `event` and `tracepoint` unset.
Layout compile_layout(const Attr& attr, Flags<SampleField> format, bool has_branch_counters);

/// Reduces `common` to the fields that `other` has at the same offset. Returns whether their trailers matched.
bool intersect_layout(Layout& common, const Layout& other);

/// Whether samples store the slot. Unlike Layout::in_sample(), this is false for an id that only IDENTIFIER holds.
bool stores(const Layout& layout, Slot slot);

/// The size of the counter reading at the start of `rest`, or kOverrun.
std::uint64_t counters_size(Flags<ReadField> format, Bytes rest, bool swapped);

std::uint64_t uncommon_field_size(const Layout& layout, Slot slot, Bytes rest, bool swapped);

/// The size that the field at the start of `rest` claims, which may exceed `rest`.
inline std::uint64_t field_size(const Layout& layout, Slot slot, Bytes rest, bool swapped) {
  if (rest.size() >= 8) {
    if (slot == Slot::callchain) return 8 + 8 * std::min(detail::load<std::uint64_t>(rest.data(), swapped), kOverrun);
    if (slot == Slot::raw) return 4 + std::uint64_t{detail::load<std::uint32_t>(rest.data(), swapped)};
  }
  return uncommon_field_size(layout, slot, rest, swapped);
}

/// The size that a sample's header and fields need. It exceeds `sample.size()` if they do not fit.
inline std::uint64_t sample_size(const Layout& layout, Bytes sample, bool swapped) {
  std::uint64_t end = layout.fixed_size;
  // Most samples have a single variable field, a callchain or a payload, and need no loop.
  if (layout.walk_length == 1 && end <= sample.size()) [[likely]] {
    return end + field_size(layout, layout.walk[0], sample.subspan(end), swapped);
  }
  for (std::size_t step = 0; step < layout.walk_length && end <= sample.size(); ++step) {
    end += field_size(layout, layout.walk[step], sample.subspan(end), swapped);
  }
  return end;
}

}  // namespace perfmill::format
