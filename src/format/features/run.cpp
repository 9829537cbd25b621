#include "format/features/sections.hpp"

namespace perfmill::format {

std::vector<std::string> parse_command_line(Cursor cursor) {
  // hiperf writes one string in place of the list. In a list, the first item's length would put a NUL into that text.
  Cursor one_string = cursor;
  const std::uint32_t length = one_string.u32();
  const std::string_view text = detail::up_to_nul(one_string.rest());
  if (length == one_string.remaining() && text.size() + 1 == length) return {std::string(text)};
  return read_list(cursor, 4, read_string);
}

std::vector<EventDescription> parse_event_descriptions(Cursor cursor) {
  const std::size_t count = cursor.count(8);
  const std::uint32_t attr_size = cursor.u32();
  std::vector<EventDescription> events;
  while (events.size() < count) {
    EventDescription& event = events.emplace_back();
    event.attr = copy_of(cursor.bytes(attr_size));
    event.ids.resize(cursor.count(8));
    event.name = cursor.string();
    for (std::uint64_t& id : event.ids) id = cursor.u64();
  }
  return events;
}

std::vector<EventGroup> parse_groups(Cursor cursor) {
  return read_list(
      cursor, 12, [](Cursor& in) { return EventGroup{.name = read_string(in), .leader = in.u32(), .size = in.u32()}; });
}

std::optional<SampleTimes> parse_sample_times(Cursor cursor) {
  const SampleTimes times{.first_ns = cursor.u64(), .last_ns = cursor.u64()};
  // perf writes zeros when it has not looked.
  if (times.first_ns == 0 && times.last_ns == 0) return std::nullopt;
  return times;
}

std::optional<ClockData> parse_clock_data(Cursor cursor) {
  if (cursor.u32() != 1) return std::nullopt;
  return ClockData{.clock = Clock{cursor.read<std::int32_t>()}, .wall_ns = cursor.u64(), .clock_ns = cursor.u64()};
}

Compression parse_compression(Cursor cursor) {
  return {.version = cursor.u32(),
          .method = CompressionMethod{cursor.u32()},
          .level = cursor.u32(),
          .ratio = cursor.u32(),
          .ring_buffer_size = cursor.u32()};
}

std::vector<AuxtraceIndexEntry> parse_auxtrace_index(Cursor cursor) {
  constexpr std::size_t kEntrySize = 16;
  // simpleperf leaves out the count.
  const bool has_count = cursor.remaining() % kEntrySize != 0;
  std::vector<AuxtraceIndexEntry> index(has_count ? cursor.count<std::uint64_t>(kEntrySize)
                                                  : cursor.remaining() / kEntrySize);
  for (AuxtraceIndexEntry& entry : index) entry = {.offset = cursor.u64(), .size = cursor.u64()};
  return index;
}

Provenance parse_provenance(Cursor cursor) {
  cursor.u32();  // The version. Later ones may only add to the end.
  return {.doubt = read_string(cursor), .notes = read_list(cursor, 4, read_string)};
}

}  // namespace perfmill::format
