#include "format/salvage/salvage.hpp"

#include <algorithm>

#include "format/limits.hpp"
#include "format/salvage/sniff.hpp"

namespace perfmill::format {
namespace {

using Status = Inspection::Status;

constexpr int kRecordsInARow = 3;
/// Enough for the records that confirm a position, at their largest size, and for text between them.
constexpr std::size_t kLookahead = 256 << 10;
constexpr std::size_t kLongestTextInARow = 8 << 10;

bool is_zero(std::byte byte) { return byte == std::byte{0}; }

bool is_plausible_time(const Record& record, std::uint64_t recent) {
  constexpr std::uint64_t kMonth = 30ULL * 24 * 3600 * 1'000'000'000;
  constexpr std::uint64_t kFirstOffCpuTotal = 0xffffffff00000000;
  const std::optional<std::uint64_t> time = record.time();
  if (!time || *time >= kFirstOffCpuTotal) return true;
  if (*time == 0) return record.type() != RecordType::sample;
  return recent == 0 || recent >= kFirstOffCpuTotal || std::max(*time, recent) - std::min(*time, recent) < kMonth;
}

bool is_plausible_task(std::optional<std::int32_t> id) {
  constexpr std::int32_t kPidLimit = 1 << 22;
  return !id || (*id >= -1 && *id <= kPidLimit);
}

/// Tests whether records start at an offset in the window.
class Prospector {
 public:
  Prospector(const io::Window& window, const Catalog& catalog, std::uint64_t recent_time)
      : window_(window), bytes_(window.bytes()), catalog_(catalog), recent_time_(recent_time) {}

  bool records_start_at(std::size_t at) const {
    bool is_vouched = false;
    for (int count = 0; count < kRecordsInARow; ++count) {
      if (count > 0) at = skip_text(at);
      const Bytes rest = bytes_.subspan(at);
      if (rest.size() < kHeaderSize || (count > 0 && is_zero_tail(rest))) return is_vouched;
      if (!starts_like_a_record(rest, catalog_.swapped())) return false;
      const Inspection next = inspect(rest, catalog_, {.offset = window_.offset() + at});
      if (next.status == Status::partial) return is_vouched;
      if (next.status == Status::invalid || !is_plausible(next, catalog_, recent_time_)) return false;
      // Most of perf's own records have little to check, so alone they prove nothing.
      const RecordType type = next.record.type();
      is_vouched = is_vouched || is_kernel_type(type) || is_compressed(type) || next.size == kHeaderSize;
      at += next.size;
    }
    return true;
  }

 private:
  /// Skips the workload's output, which can be so frequent that no three records are adjacent.
  std::size_t skip_text(std::size_t at) const {
    const std::size_t limit = std::min(bytes_.size(), at + kLongestTextInARow);
    while (at < limit && is_text_byte(bytes_[at]) && !starts_like_a_record(bytes_.subspan(at), catalog_.swapped()))
      ++at;
    return at;
  }

  static bool is_zero_tail(Bytes rest) {
    return std::ranges::all_of(rest.first(std::min<std::size_t>(rest.size(), kSectorSize)), is_zero);
  }

  const io::Window& window_;
  Bytes bytes_;
  const Catalog& catalog_;
  std::uint64_t recent_time_;
};

void look_ahead(io::Window& window) {
  if (window.bytes().size() <= kLookahead) window.fill(2 * kLookahead);
}

bool starts_with_known_type(Bytes bytes, bool swapped) {
  return bytes.size() >= 4 && !name_of(RecordType{detail::load<std::uint32_t>(bytes.data(), swapped)}).empty();
}

/// Starts a Gap with what its first bytes show.
Gap start_gap(const io::Window& window, bool swapped) {
  const Bytes first = window.bytes().first(std::min(window.bytes().size(), kHeaderSize));
  Gap gap{.offset = window.offset(), .starts_with_a_type = starts_with_known_type(first, swapped)};
  if (first.size() == kHeaderSize && std::ranges::count(first, first[0]) == kHeaderSize) gap.fill = first[0];
  const auto is_ascii = [](std::byte byte) { return byte < std::byte{0x80} && is_text_byte(byte); };
  const bool is_text = first.size() > 1 && std::ranges::all_of(first, is_ascii);
  if (gap.fill == std::byte{0}) {
    gap.kind = DamageKind::zeroed;
  } else if (is_text) {
    gap.kind = DamageKind::text;
  } else if (first.size() < kHeaderSize || starts_like_a_record(first, swapped)) {
    gap.kind = DamageKind::truncated;
    gap.starts_with_a_type = true;
  }
  return gap;
}

}  // namespace

bool starts_like_a_record(Bytes bytes, bool swapped) {
  if (bytes.size() < kHeaderSize) return false;
  const RecordType type{detail::load<std::uint32_t>(bytes.data(), swapped)};
  if (type == RecordType{} || type > RecordType::simpleperf_debug || name_of(type).empty()) return false;
  return type >= RecordType::simpleperf_kernel_symbol || is_sane_misc(detail::load<std::uint16_t>(&bytes[4], swapped));
}

bool is_plausible(const Inspection& inspection, const Catalog& catalog, std::uint64_t recent_time) {
  const Record& record = inspection.record;
  if (inspection.fit != Fit::exact || !starts_like_a_record(record.bytes(), frame_of(record).swapped())) return false;
  const IdMap& ids = catalog.attribution().ids();
  if (const std::uint64_t id = record.id().value_or(0); id != 0 && ids.size() != 0 && ids.find(id) == nullptr)
    return false;
  return is_plausible_time(record, recent_time) && is_plausible_task(record.pid()) && is_plausible_task(record.tid()) &&
         record.cpu().value_or(0) + 1 <= kCpuLimit.most;
}

bool hides_records(const Record& record, const Catalog& catalog) {
  constexpr std::size_t kLargest = 0xffff;
  const Bytes body = record.bytes().subspan(kHeaderSize);
  for (std::size_t size = kHeaderSize; size <= std::min(body.size(), kLargest); size += 8) {
    const Bytes tail = body.last(size);
    if (detail::load<std::uint16_t>(&tail[6], catalog.swapped()) != size) continue;
    const Inspection inner = inspect(tail, catalog, {.offset = record.offset()});
    if (inner.status == Status::whole && is_plausible(inner, catalog, 0)) return true;
  }
  return false;
}

bool records_start_within(std::size_t size, io::Window& window, const Catalog& catalog, std::uint64_t recent_time) {
  look_ahead(window);
  const Prospector prospector(window, catalog, recent_time);
  for (std::size_t at = 1; at + kHeaderSize <= std::min(size, kLookahead); ++at) {
    if (prospector.records_start_at(at)) return true;
  }
  return false;
}

Gap skip_gap(io::Window& window, const Catalog& catalog, std::uint64_t recent_time) {
  look_ahead(window);
  Gap gap = start_gap(window, catalog.swapped());
  const Bytes start = window.bytes().first(std::min<std::size_t>(window.bytes().size(), 64));
  const bool is_sparse = 4 * static_cast<std::size_t>(std::ranges::count_if(start, is_zero)) >= start.size();
  const std::uint64_t first_size = start.size() >= kHeaderSize ? stated_size(start, catalog.swapped()) : 0;
  for (bool found = false; !found && !window.bytes().empty(); look_ahead(window)) {
    const Bytes bytes = window.bytes();
    const std::size_t end = bytes.size() - (window.at_last_bytes() ? 0 : kLookahead);
    const Prospector prospector(window, catalog, recent_time);
    std::size_t at = window.offset() == gap.offset ? 1 : 0;
    while (at < end && !(found = prospector.records_start_at(at))) ++at;
    gap.is_only_text = gap.is_only_text && std::ranges::all_of(bytes.first(at), is_text_byte);
    gap.is_only_fill =
        gap.is_only_fill && std::ranges::all_of(bytes.first(at), [&](std::byte b) { return b == gap.fill; });
    if (at != 0) gap.ends_a_line = bytes[at - 1] == std::byte{'\n'};
    window.consume(at);
  }
  gap.size = window.offset() - gap.offset;
  gap.resembles_records = is_sparse && gap.size != first_size;
  gap.reaches_end = window.bytes().empty();
  if (gap.kind == DamageKind::truncated && !gap.reaches_end) gap.kind = DamageKind::garbage;
  if (gap.is_only_text && gap.kind != DamageKind::truncated) gap.kind = DamageKind::text;
  return gap;
}

std::string explain(const Gap& gap) {
  switch (gap.kind) {
    case DamageKind::truncated:
      return "the input ends inside a record: the recorder was killed or ran out of disk, or the copy is incomplete";
    case DamageKind::zeroed:
      return gap.reaches_end ? "the records end in zeros, as after a crash before the data reached the disk"
                             : "a block of records is zeroed, as by a crash or a failing disk";
    case DamageKind::text:
      return gap.reaches_end ? "text follows the last record, as when perf's messages go into the pipe with 2>&1"
                             : "text stands between the records, as when the workload prints into perf's pipe";
    default:
      return "bytes that are no records stand among the records: they were overwritten, or other output got mixed in";
  }
}

}  // namespace perfmill::format
