#include "format/writer/edits.hpp"

#include "format/writer/byte_builder.hpp"

namespace perfmill::format {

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
