#include "format/writer/sections.hpp"

#include <algorithm>

#include "base/hex.hpp"
#include "format/records/sample_layout.hpp"
#include "format/records/tool_layout.hpp"
#include "format/writer/byte_builder.hpp"

namespace perfmill::format {
namespace {

constexpr std::size_t kAttrSizeAt = 4;
constexpr std::size_t kAttrSampleTypeAt = 24;
constexpr std::size_t kAttrFlagsAt = 40;

using Formats = std::vector<const TracepointFormat*>;

void add_formats(ByteBuilder& out, const Formats& formats) {
  out.u32(formats.size());
  for (const TracepointFormat* const format : formats) out.u64(format->text().size()).text(format->text());
}

/// It describes ftrace's ring buffer, which samples do not come through. But readers take the size of `long` from it.
std::string page_header_text(const TracingData& data) {
  const auto field = [](const std::string& declaration, std::size_t offset, std::size_t size) {
    return "\tfield: " + declaration + ";\toffset:" + std::to_string(offset) + ";\tsize:" + std::to_string(size) +
           ";\tsigned:0;\n";
  };
  const std::size_t data_at = 8 + data.long_size;
  return field("u64 timestamp", 0, 8) + field("local_t commit", 8, data.long_size) + field("int overwrite", 8, 1) +
         field("char data", data_at, std::max<std::size_t>(data.page_size, data_at) - data_at);
}

std::string printk_text(const TracingData& data) {
  std::string text;
  for (const auto& [address, format] : data.printk_formats) {
    text += "0x";
    for (int shift = 60; shift >= 0; shift -= 4) text += base::hex_digit(address >> shift);
    text += " : \"" + format + "\"\n";
  }
  return text;
}

std::string saved_commands_text(const TracingData& data) {
  std::string text;
  for (const auto& [tid, name] : data.thread_names) text += std::to_string(tid) + " " + name + "\n";
  return text;
}

}  // namespace

Attr resized(const Attr& attr, std::size_t size) {
  const bool swapped = attr.byte_order() != std::endian::native;
  Body bytes(attr.bytes().begin(), attr.bytes().end());
  bytes.resize(size);
  if (stored_attr_size(detail::load<std::uint32_t>(&bytes[kAttrSizeAt], swapped)) != size) {
    detail::store(&bytes[kAttrSizeAt], static_cast<std::uint32_t>(size), swapped);
  }
  return {bytes, attr.byte_order()};
}

Attr without(const Attr& attr, AttrFlag flag) {
  if (!attr.flags().has(flag)) return attr;
  // In both byte orders the flags fill byte after byte, but big-endian compilers fill each from the top.
  const int bit = std::countr_zero(static_cast<std::uint64_t>(flag));
  Body bytes(attr.bytes().begin(), attr.bytes().end());
  bytes[kAttrFlagsAt + static_cast<std::size_t>(bit / 8)] ^=
      std::byte{1} << (attr.byte_order() == std::endian::big ? 7 - bit % 8 : bit % 8);
  return {bytes, attr.byte_order()};
}

Attr without(const Attr& attr, SampleField field) {
  Body bytes(attr.bytes().begin(), attr.bytes().end());
  const std::uint64_t fields = attr.sample_format().bits() & ~static_cast<std::uint64_t>(field);
  detail::store(&bytes[kAttrSampleTypeAt], fields, attr.byte_order() != std::endian::native);
  return {bytes, attr.byte_order()};
}

std::size_t common_attr_size(std::span<const EventEntry> events) {
  std::size_t size = kFirstAttrSize;
  for (const EventEntry& event : events) size = std::max(size, event.attr.bytes().size());
  return size;
}

Body encode_event_descriptions(std::span<const EventEntry> events, std::span<const std::string> names,
                               std::endian order) {
  const std::size_t attr_size = common_attr_size(events);
  ByteBuilder out(order);
  out.u32(events.size()).u32(attr_size);
  for (std::size_t i = 0; i < events.size(); ++i) {
    out.bytes(resized(events[i].attr, attr_size).bytes()).u32(events[i].ids.size()).string(names[i]);
    for (const std::uint64_t id : events[i].ids) out.u64(id);
  }
  return out.take();
}

Body encode_compression(const Compression& compression, std::endian order) {
  ByteBuilder out(order);
  out.u32(compression.version).u32(static_cast<std::uint32_t>(compression.method)).u32(compression.level);
  return out.u32(compression.ratio).u32(compression.ring_buffer_size).take();
}

Body encode_auxtrace_index(std::span<const AuxtraceIndexEntry> index, bool with_count, std::endian order) {
  ByteBuilder out(order);
  if (with_count) out.u64(index.size());
  for (const AuxtraceIndexEntry& entry : index) out.u64(entry.offset).u64(entry.size);
  return out.take();
}

Body encode_provenance(const Provenance& provenance, std::endian order) {
  ByteBuilder out(order);
  out.u32(1).string(provenance.doubt).u32(provenance.notes.size());
  for (const std::string& note : provenance.notes) out.string(note);
  return out.take();
}

Body encode_tracing_data(const TracingData& data, std::endian order) {
  std::map<std::string, Formats> systems;
  for (const auto& format : data.formats) systems[format->system()].push_back(format.get());

  ByteBuilder out(order);
  out.text("\x17\x08\x44tracing").c_string("0.6");
  out.number<std::uint8_t>(order == std::endian::big ? 1 : 0).number<std::uint8_t>(data.long_size).u32(data.page_size);
  const std::string page = page_header_text(data);
  out.c_string("header_page").u64(page.size()).text(page).c_string("header_event").u64(0);
  add_formats(out, systems["ftrace"]);
  systems.erase("ftrace");
  out.u32(systems.size());
  for (const auto& [system, formats] : systems) add_formats(out.c_string(system), formats);

  const std::string printk = printk_text(data);
  const std::string commands = saved_commands_text(data);
  out.u32(data.kallsyms.size()).text(data.kallsyms).u32(printk.size()).text(printk);
  return out.u64(commands.size()).text(commands).take();
}

Body encode_record_header(RecordType type, std::size_t body_size, std::endian order) {
  ByteBuilder out(order);
  return out.u32(static_cast<std::uint32_t>(type)).zeros(2).number<std::uint16_t>(kHeaderSize + body_size).take();
}

Body padded_record(Bytes record, std::endian order) {
  Body padded(record.begin(), record.end());
  if (const std::size_t size = (record.size() + 7) / 8 * 8; size <= 0xffff) {
    padded.resize(size);
    detail::store(&padded[6], static_cast<std::uint16_t>(size), order != std::endian::native);
  }
  return padded;
}

Body encode_build_ids(std::span<const BuildIdEntry> entries, std::endian order) {
  constexpr std::size_t kIdSize = 20;
  constexpr std::size_t kFixedSize = 36;
  constexpr std::size_t kLongestPath = 0xffff - kFixedSize - 64;
  constexpr unsigned kMiscHasIdSize = 1 << 15;
  ByteBuilder out(order);
  for (const BuildIdEntry& entry : entries) {
    const std::string_view path = std::string_view(entry.path).substr(0, kLongestPath);
    const std::size_t padding = 64 - path.size() % 64;
    out.u32(0).number<std::uint16_t>(static_cast<unsigned>(entry.cpu_mode) |
                                     (entry.has_exact_size ? kMiscHasIdSize : 0));
    out.number<std::uint16_t>(kFixedSize + path.size() + padding);
    out.u32(static_cast<std::uint32_t>(entry.machine_pid.value_or(-1)));
    out.bytes(entry.build_id).zeros(kIdSize - entry.build_id.size());
    out.number<std::uint8_t>(entry.has_exact_size ? entry.build_id.size() : 0).zeros(3).text(path).zeros(padding);
  }
  return out.take();
}

Body encode_sample_times(const SampleTimes& times, std::endian order) {
  return ByteBuilder(order).u64(times.first_ns).u64(times.last_ns).take();
}

void rewrite_counters(const Sample& sample, std::span<const std::uint64_t> values, Body& bytes) {
  const detail::RecordFrame& frame = frame_of(sample.record());
  const Flags<ReadField> format = frame.layout->read_format;
  const std::size_t times = 0U + format.has(ReadField::time_enabled) + format.has(ReadField::time_running);
  const std::size_t each = 1U + format.has(ReadField::id) + format.has(ReadField::lost);
  // No field before the counters varies in size.
  std::size_t at = frame.layout->in_sample(detail::Slot::read) + (format.has(ReadField::group) ? 8 * (1 + times) : 0);
  bytes.assign(sample.record().bytes().begin(), sample.record().bytes().end());
  for (const std::uint64_t value : values) {
    detail::store(&bytes[at], value, frame.swapped());
    at += 8 * each;
  }
}

}  // namespace perfmill::format
