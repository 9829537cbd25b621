#include "format/records/sample_layout.hpp"

#include <algorithm>
#include <bit>

namespace perfmill::format {
namespace {

constexpr std::array<SampleField, detail::kSlotCount> kFieldOfSlot{
    SampleField::identifier,
    SampleField::ip,
    SampleField::tid,
    SampleField::time,
    SampleField::addr,
    SampleField::id,
    SampleField::stream_id,
    SampleField::cpu,
    SampleField::period,
    SampleField::read,
    SampleField::callchain,
    SampleField::raw,
    SampleField::branch_stack,
    SampleField::regs_user,
    SampleField::stack_user,
    SampleField::weight,
    SampleField::data_src,
    SampleField::transaction,
    SampleField::regs_intr,
    SampleField::phys_addr,
    SampleField::cgroup,
    SampleField::data_page_size,
    SampleField::code_page_size,
    SampleField::aux,
};

constexpr std::array kTrailerFromTheEnd{Slot::identifier, Slot::cpu, Slot::stream_id, Slot::id, Slot::time, Slot::tid};

constexpr std::size_t index(Slot slot) { return static_cast<std::size_t>(slot); }

bool is_one_word(Slot slot) {
  return (slot < Slot::read || slot > Slot::stack_user) && slot != Slot::regs_intr && slot != Slot::aux;
}

void place_sample_fields(Layout& layout) {
  layout.fixed_size = kHeaderSize;
  for (std::size_t number = 0; number < detail::kSlotCount; ++number) {
    const auto slot = static_cast<Slot>(number);
    if (!stores(layout, slot)) continue;
    layout.sample_at[number] = layout.walk_length == 0 ? layout.fixed_size : Layout::kFloating;
    if (layout.walk_length == 0 && is_one_word(slot)) {
      layout.fixed_size += 8;
    } else {
      layout.walk[layout.walk_length++] = slot;
    }
  }
}

void place_trailer_fields(Layout& layout, Flags<SampleField> format) {
  for (const Slot slot : kTrailerFromTheEnd) {
    if (format.has(kFieldOfSlot[index(slot)])) layout.trailer_at[index(slot)] = layout.trailer_size += 8;
  }
}

/// Reads the id from IDENTIFIER rather than ID: they are equal, but IDENTIFIER has the same offset in all events.
void prefer_identifier(std::array<std::uint8_t, detail::kSlotCount>& places) {
  if (places[index(Slot::identifier)] != Layout::kAbsent) places[index(Slot::id)] = places[index(Slot::identifier)];
}

std::uint64_t first_word(Bytes rest, bool swapped) {
  return rest.size() < 8 ? kOverrun : std::min(detail::load<std::uint64_t>(rest.data(), swapped), kOverrun);
}

std::uint64_t registers_size(std::uint64_t mask, Bytes rest, bool swapped) {
  const bool has_abi = first_word(rest, swapped) != 0;
  return 8 + (has_abi ? 8 * static_cast<std::uint64_t>(std::popcount(mask)) : 0);
}

}  // namespace

bool stores(const Layout& layout, Slot slot) {
  return layout.sample_format.has(kFieldOfSlot[index(slot)]) ||
         (slot == Slot::weight && layout.sample_format.has(SampleField::weight_struct));
}

Layout compile_layout(const Attr& attr, Flags<SampleField> format, bool has_branch_counters) {
  Layout layout;
  layout.sample_format = format;
  layout.read_format = attr.read_format();
  layout.has_branch_index = attr.branch_filter().has(BranchFilter::hw_index);
  layout.has_branch_counters = has_branch_counters;
  layout.user_register_mask = attr.user_register_mask();
  layout.interrupt_register_mask = attr.interrupt_register_mask();
  layout.default_period = attr.period().value_or(1);
  place_sample_fields(layout);
  if (attr.flags().has(AttrFlag::sample_id_all)) place_trailer_fields(layout, attr.sample_format());
  prefer_identifier(layout.sample_at);
  prefer_identifier(layout.trailer_at);
  return layout;
}

bool intersect_layout(Layout& common, const Layout& other) {
  const bool trailers_alike = common.trailer_at == other.trailer_at;
  common.fixed_size = kHeaderSize;
  for (std::size_t slot = 0; slot < detail::kSlotCount; ++slot) {
    std::uint8_t& at = common.sample_at[slot];
    if (at != other.sample_at[slot] || slot > index(Slot::period)) at = Layout::kAbsent;
    if (at != Layout::kAbsent) common.fixed_size = std::max(common.fixed_size, static_cast<std::uint8_t>(at + 8));
  }
  common.walk_length = 0;
  if (!trailers_alike) {
    common.trailer_at = {};
    common.trailer_size = 0;
  }
  return trailers_alike;
}

std::uint64_t counters_size(Flags<ReadField> format, Bytes rest, bool swapped) {
  const auto words = [format](ReadField a, ReadField b) { return 1U + format.has(a) + format.has(b); };
  const std::uint64_t head = words(ReadField::time_enabled, ReadField::time_running);
  const std::uint64_t each = words(ReadField::id, ReadField::lost);
  return 8 * (format.has(ReadField::group) ? head + each * first_word(rest, swapped) : head + each - 1);
}

std::uint64_t uncommon_field_size(const Layout& layout, Slot slot, Bytes rest, bool swapped) {
  const std::uint64_t count = first_word(rest, swapped);
  switch (slot) {
    case Slot::read:
      return counters_size(layout.read_format, rest, swapped);
    case Slot::callchain:
      return 8 + 8 * count;
    case Slot::raw:
      return rest.size() < 4 ? kOverrun : 4 + std::uint64_t{detail::load<std::uint32_t>(rest.data(), swapped)};
    case Slot::branch_stack:
      return (layout.has_branch_index ? 16 : 8) + (layout.has_branch_counters ? 32 : 24) * count;
    case Slot::regs_user:
      return registers_size(layout.user_register_mask, rest, swapped);
    case Slot::regs_intr:
      return registers_size(layout.interrupt_register_mask, rest, swapped);
    case Slot::stack_user:
      return count == 0 ? 8 : 16 + count;
    case Slot::aux:
      return 8 + count;
    default:
      return 8;
  }
}

}  // namespace perfmill::format

namespace perfmill::detail {

std::size_t walk_to(const Layout& layout, const std::byte* sample, bool swapped, Slot slot) noexcept {
  std::size_t offset = layout.fixed_size;
  for (const Slot* step = layout.walk.data(); *step != slot; ++step) {
    offset += format::field_size(layout, *step, {sample + offset, 8}, swapped);
  }
  return offset;
}

}  // namespace perfmill::detail
