#include "format/framing/framing.hpp"

#include "format/records/tool_record_check.hpp"
#include "format/salvage/salvage.hpp"

#include <utility>

namespace perfmill::format {
namespace {

using detail::load;
using Status = Inspection::Status;

constexpr std::uint32_t kFirstSimpleperfType = 32768;
constexpr std::uint32_t kLastSimpleperfType = 65535;

/// The size of the payload that follows some records, beyond the size in their header. `record` excludes it.
std::uint64_t payload_size(RecordType type, Bytes record, bool swapped) {
  if (type == RecordType::auxtrace && record.size() >= 16) {
    return std::min(load<std::uint64_t>(&record[8], swapped), kOverrun);
  }
  // Old simpleperf has the blob inside a larger record.
  const bool blob_follows = type == RecordType::header_tracing_data && record.size() >= 12 && record.size() <= 16;
  return blob_follows ? load<std::uint32_t>(&record[8], swapped) : 0;
}

void take_time(RecordFrame& frame, std::size_t offset) {
  frame.time = frame.at<std::uint64_t>(offset);
  frame.marks |= RecordFrame::kTimed;
}

Fit inspect_sample(RecordFrame& frame, const Catalog& catalog) {
  const Bytes bytes(frame.data, frame.size);
  frame.marks |= RecordFrame::kSample;
  frame.layout = catalog.attribution().of_sample(bytes, frame.offset);
  Fit fit = Fit::loose;
  if (frame.layout != nullptr) {
    const std::uint64_t used = sample_size(*frame.layout, bytes, frame.swapped());
    if (used > frame.size) return Fit::none;
    const bool has_unknown_fields =
        frame.layout->sample_format.bits() >= 2 * static_cast<std::uint64_t>(SampleField::weight_struct);
    if (used == frame.size || has_unknown_fields) fit = Fit::exact;
  } else if (const Layout* common = catalog.common_sample_layout(); common != nullptr) {
    if (common->fixed_size <= frame.size) frame.layout = common;
  }
  if (frame.layout != nullptr && frame.layout->in_sample(Slot::time) != Layout::kAbsent) {
    take_time(frame, frame.layout->in_sample(Slot::time));
  }
  return fit;
}

Fit inspect_side_band(RecordType type, RecordFrame& frame, const Catalog& catalog) {
  const Bytes bytes(frame.data, frame.size);
  frame.layout = catalog.attribution().of_other(type, bytes, frame.offset);
  if (frame.layout == nullptr) frame.layout = catalog.common_trailer_layout();
  if (frame.layout != nullptr && frame.layout->trailer_size + kHeaderSize <= frame.size) {
    const Bytes body = bytes.first(frame.size - frame.layout->trailer_size);
    if (const Fit fit = kernel_record_fit(type, body, frame.layout, frame.swapped()); fit != Fit::none) {
      const std::size_t from_end = frame.layout->in_trailer(Slot::time);
      if (from_end != Layout::kAbsent) take_time(frame, frame.size - from_end);
      return fit;
    }
  }
  frame.marks |= RecordFrame::kNoTrailer;
  return std::min(kernel_record_fit(type, bytes, frame.layout, frame.swapped()), Fit::loose);
}

Fit inspect_tool_record(RecordType type, const Record& record) {
  if (!tool_record_fits(type, record.bytes(), frame_of(record).swapped())) return Fit::none;
  const bool is_bare = type == RecordType::finished_round || type == RecordType::finished_init;
  return name_of(type).empty() || (is_bare && record.bytes().size() != kHeaderSize) ? Fit::loose : Fit::exact;
}

/// The hot loop: frames samples of known events up to the first other record. Returns the bytes consumed.
template <bool Swapped>
std::size_t frame_samples(Bytes bytes, const Attribution& attribution, Origin origin, Position& position,
                          std::span<Record>& room) {
  constexpr std::size_t kLookAhead = 1024;
  const auto marks = static_cast<std::uint16_t>(RecordFrame::kSample | (Swapped ? RecordFrame::kSwapped : 0) |
                                                (origin.is_packed ? RecordFrame::kCompressed : 0));
  const auto timed_marks = static_cast<std::uint16_t>(marks | RecordFrame::kTimed);
  const std::uint64_t offset_mask = origin.is_packed ? 0 : ~std::uint64_t{0};
  Position next = position;
  std::size_t taken = 0;
  std::size_t last_size = 0;
  Record* out = room.data();
  for (const Record* const end = out + room.size(); out != end && bytes.size() - taken >= kHeaderSize;) {
    const std::byte* const data = &bytes[taken];
    const std::uint16_t size = load<std::uint16_t>(data + 6, Swapped);
    if (RecordType{load<std::uint32_t>(data, Swapped)} != RecordType::sample || size > bytes.size() - taken) break;
    // Each record's offset depends on the one before, so without prefetching the cache misses would not overlap.
    __builtin_prefetch(data + kLookAhead);
    __builtin_prefetch(data + kLookAhead + 64);
    const std::uint64_t offset = origin.offset + (taken & offset_mask);
    const Layout* const layout = attribution.of_sample({data, size}, offset);
    if (layout == nullptr || sample_size(*layout, {data, size}, Swapped) != size) break;

    const std::size_t time_at = layout->in_sample(Slot::time);
    if (time_at != Layout::kAbsent) next.time = load<std::uint64_t>(data + time_at, Swapped);
    const auto own_marks = static_cast<std::uint16_t>((time_at != Layout::kAbsent ? timed_marks : marks) | next.marks);
    frame_of(*out++) = {data, layout, next.time, next.sequence++, offset, size, origin.file, own_marks};
    next.marks = 0;
    taken += size;
    if (std::exchange(last_size, size) != size || layout->walk_length != 0 || time_at == Layout::kAbsent) continue;

    // More of the same fixed size can be framed without waiting for each one's header.
    for (; out != end && bytes.size() - taken >= size; taken += size) {
      const std::byte* const like = &bytes[taken];
      const std::uint64_t like_offset = origin.offset + (taken & offset_mask);
      if (load<std::uint16_t>(like + 6, Swapped) != size ||
          RecordType{load<std::uint32_t>(like, Swapped)} != RecordType::sample ||
          attribution.of_sample({like, size}, like_offset) != layout) {
        break;
      }
      next.time = load<std::uint64_t>(like + time_at, Swapped);
      frame_of(*out++) = {like, layout, next.time, next.sequence++, like_offset, size, origin.file, timed_marks};
    }
  }
  position = next;
  room = room.subspan(out - room.data());
  return taken;
}

}  // namespace

void Position::stamp(Record& record) {
  RecordFrame& frame = frame_of(record);
  if (frame.has(RecordFrame::kTimed)) time = frame.time;
  frame.time = time;
  frame.sequence = sequence++;
  frame.marks = (frame.marks & ~kInheritedMarks) | marks;

  const RecordType type = record.type();
  if (is_kernel_type(type)) {
    marks = type == RecordType::lost ? RecordFrame::kFollowsLost : 0;
    if (type == RecordType::lost_samples) marks = frame.marks & RecordFrame::kAfterRounds;
  } else {
    marks &= RecordFrame::kFollowsLost;
    if (type == RecordType::finished_round || type == RecordType::finished_init) marks |= RecordFrame::kAfterRounds;
  }
}

std::uint64_t stated_size(Bytes bytes, bool swapped) {
  const auto number = load<std::uint32_t>(bytes.data(), swapped);
  std::uint64_t size = load<std::uint16_t>(&bytes[6], swapped);
  if (number >= kFirstSimpleperfType && number <= kLastSimpleperfType) {
    size += std::uint64_t{load<std::uint16_t>(&bytes[4], swapped)} << 16;
  }
  return size <= bytes.size() ? size + payload_size(RecordType{number}, bytes.first(size), swapped) : size;
}

Inspection inspect(Bytes bytes, const Catalog& catalog, Origin origin) {
  if (bytes.size() < kHeaderSize) return {Status::partial, kHeaderSize};
  const bool swapped = catalog.swapped();
  const auto number = load<std::uint32_t>(bytes.data(), swapped);
  const RecordType type{number};
  const std::uint64_t size = stated_size(bytes, swapped);
  if (number == 0 || size < kHeaderSize) return {};
  // Unknown types are passed on, but garbage also looks like an unknown type, so the header must be sane.
  if (number > kLastSimpleperfType && (!is_sane_misc(load<std::uint16_t>(&bytes[4], swapped)) || size % 8 != 0))
    return {};
  if (size > bytes.size()) return {Status::partial, size};

  const auto marks = static_cast<std::uint16_t>((swapped ? RecordFrame::kSwapped : 0) |
                                                (origin.is_packed ? RecordFrame::kCompressed : 0));
  Record record({bytes.data(), nullptr, 0, 0, origin.offset, static_cast<std::uint32_t>(size), origin.file, marks});
  const Fit fit = type == RecordType::sample ? inspect_sample(frame_of(record), catalog)
                  : is_kernel_type(type)     ? inspect_side_band(type, frame_of(record), catalog)
                                             : inspect_tool_record(type, record);
  const bool is_noise = fit == Fit::loose && number < kFirstSimpleperfType && !is_sane_misc(record.misc());
  return {fit == Fit::none || is_noise ? Status::invalid : Status::whole, size, fit, record};
}

Framed frame_records(Bytes bytes, const Catalog& catalog, Origin origin, Position& position,
                     std::vector<Record>& records) {
  const auto samples = catalog.swapped() ? frame_samples<true> : frame_samples<false>;
  const auto origin_at = [origin](std::size_t taken) {
    return Origin{origin.file, origin.offset + (origin.is_packed ? 0 : taken), origin.is_packed};
  };
  Framed framed;
  std::span<Record> room;
  const std::size_t first = records.size();
  for (;;) {
    if (room.empty()) {
      // Grow by what this call has framed: each declaration ends a call, and unused slots cost time to initialize.
      const std::size_t used = records.size();
      const std::size_t wanted = 2 * used - first + 16;
      records.resize(used < records.capacity() ? std::min(wanted, records.capacity()) : wanted);
      room = std::span(records).subspan(used);
    }
    framed.size += samples(bytes.subspan(framed.size), catalog.attribution(), origin_at(framed.size), position, room);
    if (room.empty()) continue;

    Inspection next = inspect(bytes.subspan(framed.size), catalog, origin_at(framed.size));
    if (next.fit == Fit::loose && !origin.is_packed && hides_records(next.record, catalog))
      next.status = Status::invalid;
    framed.status = next.status;
    framed.needed = next.size;
    if (next.status != Status::whole) break;
    position.stamp(next.record);
    room.front() = next.record;
    room = room.subspan(1);
    framed.size += next.size;
    framed.has_wrappers |= is_wrapper(next.record.type());
    framed.has_trace |= next.record.type() == RecordType::auxtrace;
    if (Catalog::is_declaration(next.record.type())) break;
  }
  records.resize(records.size() - room.size());
  return framed;
}

}  // namespace perfmill::format
