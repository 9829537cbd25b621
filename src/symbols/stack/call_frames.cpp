#include "symbols/stack/call_frames.hpp"

#include <dwarf.h>

#include <algorithm>
#include <string>

namespace perfmill::symbols {
namespace {

constexpr std::size_t kPairSize = 8;

/// A CIE or an FDE, after its length.
struct FrameRecord {
  DwarfCursor body;
  unsigned id_size = 4;
};

FrameRecord take_record(DwarfCursor& in, bool is_eh_frame) {
  const std::uint64_t length = in.fixed(4);
  if (length != DWARF3_LENGTH_64_BIT) return {in.take(length)};
  return {in.take(in.fixed(8)), is_eh_frame ? 4U : 8U};
}

}  // namespace

CallFrames::CallFrames(const Source& source) : source_(source) {
  // Linkers write only this form of the table: version 1, a 32-bit pointer to the section, a 32-bit count, and pairs.
  const Bytes table = source.search_table.bytes;
  DwarfCursor in(table, 0, source.is_swapped);
  if (in.fixed(1) != 1 || (in.fixed(1) & 7U) != DW_EH_PE_udata4 || in.fixed(1) != DW_EH_PE_udata4 ||
      in.fixed(1) != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
    return;
  }
  in.take(4);
  const std::uint64_t size = in.fixed(4) * kPairSize;
  if (!in.has_failed() && size <= table.size() - in.offset()) sorted_pairs_ = table.subspan(in.offset(), size);
}

std::uint64_t CallFrames::section_address(const Source& source) {
  DwarfCursor in(source.search_table.bytes, 1, source.is_swapped);
  const auto encoding = static_cast<std::uint8_t>(in.fixed(1));
  in.take(2);
  return CallFrames({.section = source.search_table, .word_size = source.word_size}).read_pointer(in, encoding);
}

std::optional<FrameEntry> CallFrames::last_entry_at(std::uint64_t address) const {
  if (sorted_pairs_.empty()) {
    std::call_once(listing_, [this] { list_entries(); });
    const auto next = std::ranges::upper_bound(listed_, address, {}, &Listed::start);
    return next != listed_.begin() ? read_entry(std::prev(next)->offset) : std::nullopt;
  }
  const auto pointer_at = [this](std::size_t pair, std::size_t place) {
    const auto distance =
        detail::load<std::int32_t>(sorted_pairs_.data() + pair * kPairSize + place, source_.is_swapped);
    return source_.search_table.address + static_cast<std::uint64_t>(std::int64_t{distance});
  };
  std::size_t first = 0;
  for (std::size_t count = sorted_pairs_.size() / kPairSize; count > 1; count -= count / 2) {
    if (pointer_at(first + count / 2, 0) <= address) first += count / 2;
  }
  std::optional<FrameEntry> entry = read_entry(pointer_at(first, 4) - source_.section.address);
  return entry && entry->start <= address ? entry : std::nullopt;
}

void CallFrames::list_entries() const {
  for (DwarfCursor in(source_.section.bytes, 0, source_.is_swapped); !in.at_end();
       take_record(in, source_.is_eh_frame)) {
    // The entries of functions that the linker discarded stay behind at address 0.
    const std::optional<FrameEntry> entry = read_entry(in.offset());
    if (entry && entry->start != 0 && entry->end > entry->start) listed_.push_back({entry->start, in.offset()});
  }
  std::ranges::stable_sort(listed_, {}, &Listed::start);
}

std::optional<FrameEntry> CallFrames::read_entry(std::uint64_t offset) const {
  DwarfCursor section(source_.section.bytes, offset, source_.is_swapped);
  auto [in, id_size] = take_record(section, source_.is_eh_frame);
  const std::uint64_t id_offset = in.offset();
  const std::uint64_t id = in.fixed(id_size);
  FrameEntry entry;
  bool has_augmentation_data = false;
  const bool is_common_entry = id == (source_.is_eh_frame ? 0 : ~std::uint64_t{0} >> (64 - 8 * id_size));
  if (is_common_entry || !read_common_entry(source_.is_eh_frame ? id_offset - id : id, entry, has_augmentation_data)) {
    return std::nullopt;
  }
  entry.start = read_pointer(in, entry.pointer_encoding);
  entry.end = entry.start + read_pointer(in, entry.pointer_encoding & 0x0fU);
  if (has_augmentation_data) in.take(in.leb128());
  entry.instructions = in;
  return in.has_failed() ? std::nullopt : std::optional(entry);
}

bool CallFrames::read_common_entry(std::uint64_t offset, FrameEntry& entry, bool& has_augmentation_data) const {
  constexpr std::size_t kLongestAugmentation = 15;
  DwarfCursor section(source_.section.bytes, offset, source_.is_swapped);
  auto [in, id_size] = take_record(section, source_.is_eh_frame);
  in.take(id_size);
  const std::uint64_t version = in.fixed(1);
  std::string augmentation;
  while (const std::uint64_t letter = in.fixed(1)) {
    if (augmentation.size() == kLongestAugmentation) return false;
    augmentation += static_cast<char>(letter);
  }
  if (version == 4) in.take(2);  // The sizes of an address and of a segment selector.
  entry.code_alignment = in.leb128();
  entry.data_alignment = static_cast<std::int64_t>(in.leb128(/*is_signed=*/true));
  entry.return_column = version == 1 ? in.fixed(1) : in.leb128();
  has_augmentation_data = augmentation.starts_with('z');
  DwarfCursor data = in.take(has_augmentation_data ? in.leb128() : 0);
  for (const char letter : augmentation) {
    if (letter == 'R') entry.pointer_encoding = static_cast<std::uint8_t>(data.fixed(1));
    if (letter == 'P') read_pointer(data, static_cast<std::uint8_t>(data.fixed(1)));
    if (letter == 'L') data.take(1);
    if (letter == 'S') entry.is_signal_frame = true;
  }
  entry.initial_instructions = in;
  const bool is_understood = has_augmentation_data || augmentation.empty() || augmentation == "S";
  return is_understood && (version == 1 || version == 3 || version == 4) && !in.has_failed();
}

std::uint64_t CallFrames::read_pointer(DwarfCursor& in, std::uint8_t encoding) const {
  const std::uint64_t base = (encoding & 0x70U) == DW_EH_PE_pcrel ? source_.section.address + in.offset() : 0;
  const bool is_signed = (encoding & DW_EH_PE_signed) != 0;
  const unsigned form = encoding & 7U;
  const unsigned size = form == DW_EH_PE_absptr ? source_.word_size : 1U << (std::min(form, 4U) - 1);
  const std::uint64_t value = form == DW_EH_PE_uleb128 ? in.leb128(is_signed)
                              : is_signed              ? in.fixed_signed(size)
                                                       : in.fixed(size);
  return (base + value) & ~std::uint64_t{0} >> (64 - 8 * source_.word_size);
}

}  // namespace perfmill::symbols
