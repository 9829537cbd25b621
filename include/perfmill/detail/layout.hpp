#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "perfmill/event.hpp"

// Not part of the API: it is here so that the accessors of records can be inline.
namespace perfmill::detail {

/// The fields of a sample, in the order in which they are stored.
enum class Slot : std::uint8_t {
  identifier,
  ip,
  tid,
  time,
  addr,
  id,
  stream_id,
  cpu,
  period,
  read,
  callchain,
  raw,
  branch_stack,
  regs_user,
  stack_user,
  weight,
  data_src,
  transaction,
  regs_intr,
  phys_addr,
  cgroup,
  data_page_size,
  code_page_size,
  aux,
};
inline constexpr std::size_t kSlotCount = static_cast<std::size_t>(Slot::aux) + 1;

/// An event's attr, compiled into offsets. It never changes, and lives as long as its Event.
struct Layout {
  static constexpr std::uint8_t kAbsent = 0;
  static constexpr std::uint8_t kFloating = 1;  ///< Behind a field of varying size, so each sample must be walked.

  /// Offsets from the start of a sample. Slot::id is also set where only IDENTIFIER holds the id.
  std::array<std::uint8_t, kSlotCount> sample_at{};
  /// Distances from the end of any other record.
  std::array<std::uint8_t, kSlotCount> trailer_at{};
  /// The fields that follow the first `fixed_size` bytes of a sample; the first of them varies in size.
  std::array<Slot, kSlotCount> walk{};
  std::uint8_t walk_length = 0;
  std::uint8_t fixed_size = 0;
  std::uint8_t trailer_size = 0;

  bool has_branch_index = false;
  bool has_branch_counters = false;
  Flags<SampleField> sample_format;
  Flags<ReadField> read_format;
  std::uint64_t user_register_mask = 0;
  std::uint64_t interrupt_register_mask = 0;
  std::uint64_t default_period = 1;

  /// Numbers the layouts of one recording densely, for tables of whatever is compiled from them.
  std::uint32_t serial = 0;
  /// Empty in the layout that all events share, which serves records of no known event.
  std::optional<Event> event;
  /// The event's format, if it is a tracepoint that has one.
  const TracepointFormat* tracepoint = nullptr;

  std::uint8_t in_sample(Slot slot) const { return sample_at[static_cast<std::size_t>(slot)]; }
  std::uint8_t in_trailer(Slot slot) const { return trailer_at[static_cast<std::size_t>(slot)]; }
};

/// The offset of a floating field in a sample that has been checked.
std::size_t walk_to(const Layout& layout, const std::byte* sample, bool swapped, Slot slot) noexcept;

}  // namespace perfmill::detail
